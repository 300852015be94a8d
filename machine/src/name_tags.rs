//! What the tags in a game's file name say about it, in the styles of the three common collections.
//!
//! | Collection | A name |
//! |---|---|
//! | GoodNES | `Elite (E) [!]` |
//! | No-Intro | `Elite (Europe) (En,Fr,De)` |
//! | TOSEC | `Elite (1991)(Imagineer)(EU)(M3)` |

use std::collections::BTreeSet;

use Television::{Ntsc, Pal};

/// The kind of television that a game is timed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Television {
    /// 60 pictures a second.
    Ntsc,
    /// 50 pictures a second.
    Pal,
}

/// Somewhere that games were sold.
struct Place {
    /// As No-Intro writes it.
    name: &'static str,
    /// As GoodNES and TOSEC write it.
    codes: &'static [&'static str],
    /// None if games of both kinds were sold there.
    television: Option<Television>,
}

const fn place(name: &'static str, codes: &'static [&'static str], television: Option<Television>) -> Place {
    Place { name, codes, television }
}

const PLACES: &[Place] = &[
    place("World", &["W"], Some(Ntsc)),
    place("USA", &["U", "US"], Some(Ntsc)),
    place("Japan", &["J", "JP"], Some(Ntsc)),
    place("Brazil", &["B", "BR"], Some(Ntsc)),
    place("Canada", &["CA", "FC"], Some(Ntsc)),
    place("Korea", &["K", "KR"], Some(Ntsc)),
    place("Taiwan", &["TW"], Some(Ntsc)),
    place("Europe", &["E", "EU"], Some(Pal)),
    place("Australia", &["A", "AU"], Some(Pal)),
    place("Austria", &["AT"], Some(Pal)),
    place("Belgium", &["BE"], Some(Pal)),
    place("Denmark", &["DK"], Some(Pal)),
    place("Finland", &["FN", "FI"], Some(Pal)),
    place("France", &["F", "FR"], Some(Pal)),
    place("Germany", &["G", "DE"], Some(Pal)),
    place("Greece", &["Gr", "GR"], Some(Pal)),
    place("Ireland", &["IE"], Some(Pal)),
    place("Italy", &["I", "IT"], Some(Pal)),
    place("Netherlands", &["H", "Nl", "NL"], Some(Pal)),
    place("New Zealand", &["NZ"], Some(Pal)),
    place("Norway", &["No", "NO"], Some(Pal)),
    place("Poland", &["PL"], Some(Pal)),
    place("Portugal", &["PT"], Some(Pal)),
    place("Scandinavia", &[], Some(Pal)),
    place("Spain", &["S", "ES"], Some(Pal)),
    place("Sweden", &["Sw", "SE"], Some(Pal)),
    place("Switzerland", &["CH"], Some(Pal)),
    place("United Kingdom", &["UK", "GB"], Some(Pal)),
    place("Asia", &["As", "AS"], None),
    place("China", &["Ch", "CN"], None),
    place("Hong Kong", &["HK"], None),
    place("Russia", &["R", "RU"], None),
];

/// Only case tells most codes of two letters from a language: `(FR)` is France, and `(Fr)` and `(fr)` are French. These
/// are no language's.
const CODES_IN_ANY_CASE: [&str; 7] = ["AU", "EU", "GB", "JP", "Sw", "UK", "US"];

/// What a file's name says about the game in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameTags {
    /// The letters and digits before the first tag, in lower case.
    pub title: String,
    /// Where the game was sold.
    pub places: BTreeSet<&'static str>,
    /// A game that was also sold where televisions are NTSC is an NTSC game, unless a tag says "PAL" outright.
    pub television: Option<Television>,
}

impl NameTags {
    /// Reads a name without its folder.
    pub fn parse(name: &str) -> Self {
        let tags_between =
            |open: char, close: char| name.split(open).skip(1).filter_map(move |rest| Some(rest.split_once(close)?.0));
        let all_tags = || tags_between('(', ')').chain(tags_between('[', ']'));
        // Letters in square brackets describe the dump: `[a]` is an alternative, and `[f]` a fixed one.
        let coded = tags_between('(', ')').filter_map(places_by_code).flatten();
        let places: Vec<&Place> = all_tags().flat_map(places_by_name).chain(coded).collect();
        let stated = ntsc_if_any(all_tags().filter_map(stated_television));
        let title = name.split(['(', '[']).next().unwrap_or(name);
        Self {
            title: title.to_lowercase().chars().filter(|symbol| symbol.is_alphanumeric()).collect(),
            television: stated.or(ntsc_if_any(places.iter().filter_map(|place| place.television))),
            places: places.iter().map(|place| place.name).collect(),
        }
    }
}

fn ntsc_if_any(televisions: impl Iterator<Item = Television>) -> Option<Television> {
    televisions.reduce(|first, second| if first == second { first } else { Ntsc })
}

/// As in `(USA, Europe)`.
fn places_by_name(tag: &str) -> impl Iterator<Item = &'static Place> {
    tag.split(',').filter_map(|name| PLACES.iter().find(|place| place.name.eq_ignore_ascii_case(name.trim())))
}

/// As in `(E)`, `(JUE)` and `(EU-US)`. A tag with anything else in it names no place.
fn places_by_code(tag: &str) -> Option<Vec<&'static Place>> {
    let listed = tag.split([',', '-']).map(|code| place_with_code(code.trim())).collect::<Option<_>>();
    let is_run_of_initials = tag.chars().all(|initial| "JUE".contains(initial.to_ascii_uppercase()));
    listed.or_else(|| is_run_of_initials.then(|| tag.split("").filter_map(place_with_code).collect()))
}

fn place_with_code(text: &str) -> Option<&'static Place> {
    let is_meant = |code: &&str| {
        let has_any_case = code.len() == 1 || CODES_IN_ANY_CASE.contains(code);
        *code == text || has_any_case && code.eq_ignore_ascii_case(text)
    };
    PLACES.iter().find(|place| place.codes.iter().any(is_meant))
}

/// As in `(PAL)`, `(PAL-NTSC)` and `[f PAL]`. PAL-60 and Brazil's PAL-M have NTSC's timing.
fn stated_television(tag: &str) -> Option<Television> {
    let is = |text: &str| tag.trim().eq_ignore_ascii_case(text);
    // Among other words only capitals count, since "Pal" may be part of a name.
    let says = |word: &str| is(word) || tag.split(|symbol: char| !symbol.is_alphanumeric()).any(|part| part == word);
    if says("NTSC") || is("PAL-60") || is("PAL-M") { Some(Ntsc) } else { says("PAL").then_some(Pal) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_all(television: Option<Television>, tags: &[&str]) {
        for tags in tags {
            assert_eq!(NameTags::parse(&format!("Game {tags}")).television, television, "{tags}");
        }
    }

    #[test]
    fn each_collections_pal_tags_are_known() {
        let good_nes = ["(E) [!]", "(e)", "(A)", "(F)", "(G) [a1]", "(I)", "(S)", "(Sw)", "(SW)", "(UK)", "(Nl)"];
        assert_all(Some(Pal), &good_nes);
        let no_intro = ["(Europe) (En,Fr,De)", "(EUROPE)", "(Europe, Hong Kong)", "(United Kingdom)", "(Scandinavia)"];
        assert_all(Some(Pal), &no_intro);
        let tosec = ["(1991)(Ocean)(EU)", "(1993)(Capcom)(FR)(fr)", "(19xx)(HES)(AU)[a]", "(1990)(-)(DE-GB)"];
        assert_all(Some(Pal), &tosec);
    }

    #[test]
    fn a_game_that_was_also_sold_for_ntsc_is_ntsc() {
        assert_all(Some(Ntsc), &["(USA, Europe)", "(UE)", "(JUE) [!]", "(JE)", "(1991)(Panesian)(EU-US)", "(W)"]);
    }

    #[test]
    fn a_stated_television_outweighs_the_place() {
        assert_all(Some(Pal), &["(USA) (Proto) (PAL)", "(Asia) (pal)", "(1988)(Konami)(US)[f PAL]", "(PAL-MA-0)"]);
        assert_all(Some(Ntsc), &["(Europe) (NTSC)", "(EU)(PAL-NTSC)", "(BR)(PAL-M)", "(E) [f NTSC]"]);
    }

    #[test]
    fn languages_publishers_and_notes_on_the_dump_are_no_places() {
        assert_all(None, &["(Fr)", "(de)", "(En,It)", "(Rev A)", "[a][f][h]", "(1990)(Pal Soft)", "(Smith, A)", "()"]);
        assert_all(None, &["Europe Tour", "PAL", "(Europe", "(Asia)"]);
    }

    #[test]
    fn three_collections_names_for_one_game_read_the_same() {
        let [good_nes, no_intro, tosec] =
            ["ice_hockey (UE) [!]", "Ice Hockey (USA, Europe)", "Ice Hockey (1988)(Nintendo)(EU-US)"]
                .map(NameTags::parse);
        assert_eq!((&good_nes, &tosec), (&no_intro, &no_intro));
    }
}
