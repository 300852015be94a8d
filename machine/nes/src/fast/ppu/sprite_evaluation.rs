//! The search, during a line's visible dots, for the sprites of the next line.

use tetanes_core::ppu::Ppu;

use super::position::{LAST_SPRITE_FETCH_DOT, LAST_VISIBLE_DOT, MAX_LINES};

pub(super) const SPRITES: usize = 64;
/// A line has room for this many sprites.
pub(super) const SLOTS: usize = 8;
/// The search starts on this dot, and takes a step on each even dot up to 256.
pub(super) const FIRST_DOT: u16 = 65;
const STEPS: usize = 96;
/// Looking at a sprite takes one step, and copying one that is on the line takes three more.
const EXTRA_STEPS_TO_COPY: usize = 3;

/// A sprite's four bytes: y, tile, attributes and x.
pub(super) type OamEntry = [u8; 4];

/// Which sprites each line's search finds. It is built again only when they have changed, usually once a frame.
pub(super) struct SpriteIndex {
    oam: [u8; SPRITES * 4],
    height: u16,
    /// For each line, a bit for each sprite.
    found_on: Box<[u64; MAX_LINES]>,
}

impl SpriteIndex {
    pub(super) fn new() -> Self {
        Self { oam: [0; _], height: 0, found_on: Box::new([0; _]) }
    }

    pub(super) fn refresh(&mut self, ppu: &Ppu) {
        if self.oam == *ppu.oamdata && self.height == ppu.ctrl_spr_height {
            return;
        }
        self.oam = *ppu.oamdata;
        self.height = ppu.ctrl_spr_height;
        self.found_on.fill(0);
        for (number, [y, ..]) in self.oam.as_chunks::<4>().0.iter().enumerate() {
            for sprites in &mut self.found_on[usize::from(*y)..][..self.height.into()] {
                *sprites |= 1 << number;
            }
        }
    }

    pub(super) fn entry(&self, number: usize) -> OamEntry {
        self.oam.as_chunks().0[number % SPRITES]
    }

    pub(super) fn finds_sprite_0(&self, line: u16) -> bool {
        self.found_on[usize::from(line)] & 1 == 1
    }

    /// The numbers of the sprites that get a slot, in order.
    pub(super) fn chosen(&self, line: u16) -> impl Iterator<Item = usize> {
        let mut found = self.found_on[usize::from(line)];
        let next = move || {
            let number = (found != 0).then_some(found.trailing_zeros() as usize);
            found &= found.wrapping_sub(1);
            number
        };
        std::iter::from_fn(next).take(SLOTS)
    }

    /// Whether that line's search sets the overflow flag.
    pub(super) fn overflows(&self, line: u16) -> bool {
        let eighth = self.chosen(line).nth(SLOTS - 1);
        eighth.is_some_and(|eighth| OverflowSearch::run(self, line, eighth, 0).has_found)
    }
}

/// The first line whose search is yet to start, if it is sure to start at sprite 0 as the index assumes. Each busy line
/// zeroes OAMADDR while it fetches sprites.
pub(super) fn first_usual_line(ppu: &Ppu) -> Option<u16> {
    match ppu.cycle {
        LAST_VISIBLE_DOT..LAST_SPRITE_FETCH_DOT => Some(ppu.scanline + 1),
        _ if ppu.oamaddr != 0 => None,
        _ if ppu.is_prerender_scanline => Some(ppu.scanline + 1),
        // The dot before the search clears the slots.
        dot if dot < FIRST_DOT - 1 => Some(ppu.scanline),
        ..LAST_VISIBLE_DOT => None,
        _ => Some(ppu.scanline + 1),
    }
}

/// Dots 1 to 256 of a search that starts at sprite 0. It always ends before the last of them, and then goes on counting
/// sprites, so the addresses that it leaves follow from how many steps it had to spare.
#[inline(always)]
pub(super) fn run(ppu: &mut Ppu, index: &SpriteIndex) {
    let slots = ppu.secondary_oamdata.as_chunks_mut().0;
    slots.fill([0xFF; 4]);
    let (mut count, mut last_chosen) = (0, 0);
    for number in index.chosen(ppu.scanline) {
        slots[count] = index.entry(number);
        count += 1;
        last_chosen = number;
    }
    if count < SLOTS {
        // Each sprite's y goes into the next free slot before it is tested.
        if last_chosen != SPRITES - 1 {
            slots[count][0] = index.entry(SPRITES - 1)[0];
        }
        let spare_steps = STEPS - SPRITES - EXTRA_STEPS_TO_COPY * count;
        ppu.oamaddr_hi = spare_steps as u8;
        ppu.oamaddr_lo = 0;
        ppu.oam_fetch = index.entry(spare_steps - 1)[0];
        ppu.spr_in_range = false;
        ppu.oam_eval_done = true;
    } else {
        let search = OverflowSearch::run(index, ppu.scanline, last_chosen, ppu.overflow_count);
        ppu.oamaddr_hi = search.sprite as u8;
        ppu.oamaddr_lo = search.byte as u8;
        ppu.oam_fetch = slots[0][0];
        ppu.spr_in_range = search.has_found;
        ppu.oam_eval_done = search.is_done;
        ppu.overflow_count = search.bytes_to_read;
        ppu.status_spr_overflow |= search.has_found;
    }
    ppu.oamaddr = ppu.oamaddr_hi << 2 | ppu.oamaddr_lo;
    ppu.secondary_oamaddr = 4 * count as u8;
    ppu.spr_count = count as u8;
    ppu.spr_zero_in_range = index.finds_sprite_0(ppu.scanline);
    ppu.spr_zero_visible = ppu.spr_zero_in_range;
}

/// The search for a ninth sprite. By a fault in the hardware it moves on a byte as well as a sprite with each miss, so it
/// takes tiles, attributes and x for y.
struct OverflowSearch {
    sprite: usize,
    byte: usize,
    has_found: bool,
    /// After a find, the PPU reads three more bytes.
    bytes_to_read: u8,
    is_done: bool,
}

impl OverflowSearch {
    fn run(index: &SpriteIndex, line: u16, eighth: usize, bytes_to_read: u8) -> Self {
        let sprite = (eighth + 1) % SPRITES;
        let mut search = Self { sprite, byte: 0, has_found: false, bytes_to_read, is_done: sprite == 0 };
        let mut steps_left = STEPS - (eighth + 1) - EXTRA_STEPS_TO_COPY * SLOTS;
        while steps_left > 0 && !search.is_done {
            search.step(index, line);
            steps_left -= 1;
        }
        search.sprite = (search.sprite + steps_left) % SPRITES;
        search
    }

    fn step(&mut self, index: &SpriteIndex, line: u16) {
        self.has_found |= line.wrapping_sub(index.entry(self.sprite)[self.byte].into()) < index.height;
        self.byte = (self.byte + 1) % 4;
        if !self.has_found || self.byte == 0 {
            self.sprite = (self.sprite + 1) % SPRITES;
        }
        if !self.has_found {
            self.is_done = self.sprite == 0;
            return;
        }
        self.bytes_to_read = self.bytes_to_read.checked_sub(1).unwrap_or(3);
        if self.bytes_to_read == 0 {
            self.is_done = true;
            self.byte = 0;
        }
    }
}
