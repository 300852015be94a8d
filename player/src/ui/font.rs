//! The glyphs of Latin, Greek, Cyrillic and Japanese text, on a grid of equal cells.

use embedded_graphics::{
    mono_font::{self, MonoFont, MonoTextStyle, mapping::Mapping},
    pixelcolor::Rgb888,
    prelude::*,
    text::{Baseline, Text},
};
use u8g2_fonts::{
    FontRenderer,
    fonts::u8g2_font_b10_t_japanese1,
    types::{FontColor, VerticalPosition},
};
use unicode_normalization::{UnicodeNormalization, char::decompose_canonical};

/// One size of the X11 "fixed" typeface, which embedded-graphics has as a font for each part of ISO 8859.
pub(crate) struct Font(&'static [(Mapping, &'static MonoFont<'static>)]);

macro_rules! every_alphabet {
    ($size:ident) => {
        Font(&[
            (Mapping::Iso8859_1, &mono_font::iso_8859_1::$size),
            (Mapping::Iso8859_2, &mono_font::iso_8859_2::$size),
            (Mapping::Iso8859_3, &mono_font::iso_8859_3::$size),
            (Mapping::Iso8859_4, &mono_font::iso_8859_4::$size),
            (Mapping::Iso8859_5, &mono_font::iso_8859_5::$size),
            (Mapping::Iso8859_7, &mono_font::iso_8859_7::$size),
            (Mapping::Iso8859_14, &mono_font::iso_8859_14::$size),
            (Mapping::Iso8859_16, &mono_font::iso_8859_16::$size),
        ])
    };
}

pub(crate) const SMALL: Font = every_alphabet!(FONT_5X8);
pub(crate) const BODY: Font = every_alphabet!(FONT_6X10);
/// It shows codes and Contra's own words, and never a player's.
pub(crate) const HEADING: Font = Font(&[(Mapping::Iso8859_1, &mono_font::iso_8859_1::FONT_9X15_BOLD)]);

/// Kana and a thousand common kanji, ten pixels square. Each takes two cells, as it does in a terminal.
const JAPANESE: FontRenderer = FontRenderer::new::<u8g2_font_b10_t_japanese1>();

#[derive(Clone, Copy)]
enum Glyph {
    Narrow(char, &'static MonoFont<'static>),
    Japanese(char),
}

impl Glyph {
    fn cells(self) -> usize {
        match self {
            Self::Narrow(..) => 1,
            Self::Japanese(_) => 2,
        }
    }
}

impl Font {
    pub(crate) const fn cell_size(&self) -> Size {
        self.0[0].1.character_size
    }

    /// How many cells the text takes.
    pub(crate) fn cells(&self, text: &str) -> usize {
        self.glyphs(text).map(Glyph::cells).sum()
    }

    /// In pixels.
    pub(crate) fn width(&self, text: &str) -> u32 {
        self.cells(text) as u32 * self.cell_size().width
    }

    /// The longest start of the text that fits in that many cells.
    pub(crate) fn start_of<'a>(&self, text: &'a str, cells: usize) -> &'a str {
        if self.cells(text) <= cells {
            return text;
        }
        let ends = text.char_indices().map(|(end, _)| end);
        &text[..ends.take_while(|&end| self.cells(&text[..end]) <= cells).last().unwrap_or(0)]
    }

    /// Breaks lines between words, and inside any word that is longer than a line.
    pub(crate) fn wrapped(&self, text: &str, columns: usize) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for mut rest in text.split(' ') {
            while !rest.is_empty() {
                let part = self.start_of(rest, columns);
                rest = &rest[part.len()..];
                match lines.last_mut().filter(|line| self.cells(line) + self.cells(part) < columns) {
                    Some(line) => *line += &format!(" {part}"),
                    None => lines.push(part.into()),
                }
            }
        }
        lines
    }

    /// One line, with its top left corner at the origin.
    pub(crate) fn draw<T: DrawTarget<Color = Rgb888>>(&self, text: &str, colour: Rgb888, target: &mut T) {
        let mut corner = Point::zero();
        for glyph in self.glyphs(text) {
            // Neither fails: the font has the glyph, and a canvas clips what lies outside it.
            match glyph {
                Glyph::Narrow(character, font) => {
                    let style = MonoTextStyle::new(font, colour);
                    _ = Text::with_baseline(character.encode_utf8(&mut [0; 4]), corner, style, Baseline::Top)
                        .draw(target);
                }
                Glyph::Japanese(character) => {
                    let foot = corner + Point::new(0, self.cell_size().height as i32 - 2);
                    _ = JAPANESE.render(
                        character,
                        foot,
                        VerticalPosition::Baseline,
                        FontColor::Transparent(colour),
                        target,
                    );
                }
            }
            corner.x += glyph.cells() as i32 * self.cell_size().width as i32;
        }
    }

    /// Normalising joins each letter to its accents, and turns half-width kana and full-width letters into the usual ones.
    fn glyphs(&self, text: &str) -> impl Iterator<Item = Glyph> {
        text.nfkc().map(|character| {
            let question_mark = Glyph::Narrow('?', self.0[0].1);
            self.glyph(character).or_else(|| self.glyph(without_accents(character))).unwrap_or(question_mark)
        })
    }

    fn glyph(&self, character: char) -> Option<Glyph> {
        // Searching a mapping is slow, and each of them starts with ASCII.
        let has_it = |mapping: Mapping| character.is_ascii() || mapping.glyph_mapping().contains(character);
        if let Some((_, font)) = self.0.iter().find(|(mapping, _)| has_it(*mapping)) {
            return Some(Glyph::Narrow(character, font));
        }
        let is_japanese =
            JAPANESE.get_rendered_dimensions(character, Point::zero(), VerticalPosition::Baseline).is_ok();
        is_japanese.then_some(Glyph::Japanese(character))
    }
}

fn without_accents(character: char) -> char {
    let mut first = None;
    decompose_canonical(character, |part| _ = first.get_or_insert(part));
    first.unwrap_or(character)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use embedded_graphics::mock_display::MockDisplay;

    use super::*;

    fn pixels(font: &Font, text: &str) -> Vec<Point> {
        let mut display = MockDisplay::new();
        display.set_allow_out_of_bounds_drawing(true);
        font.draw(text, Rgb888::WHITE, &mut display);
        display.affected_area().points().filter(|&point| display.get_pixel(point).is_some()).collect()
    }

    #[test]
    fn each_letter_of_each_alphabet_has_a_glyph_of_its_own() {
        for letters in ["łőșčžıāœŵ", "αβγδεζηθλξπσφψωΩά", "бвгджзийлфцчшщыэюяїђЖ", "あいうかがぱんアイウカガパンー山田"]
        {
            let drawn = letters.chars().chain(['?']).map(|letter| pixels(&BODY, &letter.to_string()));
            assert_eq!(drawn.collect::<BTreeSet<_>>().len(), letters.chars().count() + 1, "{letters}");
            assert!(letters.chars().all(|letter| pixels(&SMALL, &letter.to_string()) != pixels(&SMALL, "?")));
        }
    }

    #[test]
    fn a_name_looks_the_same_however_it_was_typed() {
        for (typed, usual) in
            [("Zoe\u{308}", "Zoë"), ("ｶﾞｸ", "ガク"), ("Ｋｅｎ", "Ken"), ("Việt", "Viet"), ("\u{1F600}", "?")]
        {
            assert_eq!(pixels(&BODY, typed), pixels(&BODY, usual), "{typed}");
        }
    }

    #[test]
    fn kana_take_two_cells() {
        assert_eq!(BODY.cells("Kenさん"), 7);
        assert_eq!([3, 4, 5, 9].map(|cells| BODY.start_of("Kenさん", cells)), ["Ken", "Ken", "Kenさ", "Kenさん"]);
    }
}
