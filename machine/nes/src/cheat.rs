//! Game Genie, Action Replay and raw cheat codes.

use serde::{Deserialize, Serialize};
use tetanes_core::{bus::Bus, genie::GenieCode, patch::Patch};

use crate::address::{PRG_ROM_START, RAM_END, RAM_LEN};

/// The most cheats at once. A state file has room for this many.
pub const MAX_CHEATS: usize = 128;

/// Makes reads of one address give another value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cheat {
    pub(crate) address: u16,
    pub(crate) value: u8,
    pub(crate) only_if: Option<u8>,
}

/// Why a code can't be used. Each text is for the player.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CheatError {
    #[error(
        "The cheat \"{0}\" is not a Game Genie code (SXIOPO), an Action Replay code (00075A09) or a raw one (075A:09 or \
         91D9?CE:AD). Check its spelling."
    )]
    UnknownForm(String),
    #[error("The cheat \"{0}\" has blanks. Edit it, and put the value that you want in place of each * or ?.")]
    HasBlanks(String),
}

impl Cheat {
    /// Reads one entry of a cheat file, which may join several codes with `+`.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, CheatError> {
        let fault = |code: &str| {
            let has_blanks = code.contains('*') || code.contains("??") || code.contains('?') && !code.contains(':');
            let shown = code.chars().take(24).collect();
            if has_blanks { CheatError::HasBlanks(shown) } else { CheatError::UnknownForm(shown) }
        };
        text.split(|c: char| "+,;._".contains(c) || c.is_whitespace())
            .filter(|code| !code.is_empty())
            .map(|code| Self::parse(&code.to_ascii_uppercase()).ok_or_else(|| fault(code)))
            .collect()
    }

    /// Game Genie codes have no digits, and the others no I or O, so a code that mixes them up has only one meaning.
    fn parse(code: &str) -> Option<Self> {
        let with_letters = code.replace('0', "O").replace('1', "I");
        let with_digits = code.replace('O', "0").replace('I', "1");
        Self::game_genie(code)
            .or_else(|| Self::action_replay(code))
            .or_else(|| Self::game_genie(&with_letters))
            .or_else(|| Self::action_replay(&with_digits).filter(|_| has_digit(code)))
            .or_else(|| Self::raw(&with_digits))
    }

    fn game_genie(code: &str) -> Option<Self> {
        let genie = code.is_ascii().then(|| GenieCode::new(code.replace('-', "")))?.ok()?;
        Some(Self { address: genie.addr(), value: genie.data(), only_if: genie.compare() })
    }

    /// `00AAAAVV`. Many in libretro's database have lost their leading zeros, and one starts with a Super NES's `7E`.
    /// Eight digits that start otherwise are for the Pro Action Rocky, which enciphers its codes.
    fn action_replay(code: &str) -> Option<Self> {
        let is_number = code.bytes().all(|digit| digit.is_ascii_hexdigit()) && has_digit(code);
        let number = u32::from_str_radix(code, 16).ok().filter(|_| is_number && (3..=8).contains(&code.len()))?;
        let [0x00 | 0x7E, high, low, value] = number.to_be_bytes() else { return None };
        Some(Self::at(u16::from_be_bytes([high, low]), value, None))
    }

    /// `AAAA:VV`, or with a value to compare, `AAAA?CC:VV` or `AAAA:VV:CC`.
    fn raw(code: &str) -> Option<Self> {
        let (target, rest) = code.split_once(':')?;
        let (address, value, only_if) = match (target.split_once('?'), rest.split_once(':')) {
            (Some((address, only_if)), _) => (address, rest, Some(only_if)),
            (None, Some((value, only_if))) => (target, value, Some(only_if)),
            (None, None) => (target, rest, None),
        };
        let byte = |hex| u8::from_str_radix(hex, 16);
        Some(Self::at(u16::from_str_radix(address, 16).ok()?, byte(value).ok()?, only_if.map(byte).transpose().ok()?))
    }

    fn at(address: u16, value: u8, only_if: Option<u8>) -> Self {
        // RAM repeats four times, and the engine patches only the first.
        Self { address: if address < RAM_END { address % RAM_LEN as u16 } else { address }, value, only_if }
    }

    pub(crate) fn put_in(self, bus: &mut Bus) {
        bus.patches.insert(Patch::new(self.address, self.value, self.only_if));
    }
}

fn has_digit(code: &str) -> bool {
    code.bytes().any(|symbol| symbol.is_ascii_digit())
}

/// The cheats that share an address in ROM. Each is meant for another bank, which it knows by its value to compare.
pub(crate) fn sharing_an_address(cheats: &[Cheat]) -> Vec<Cheat> {
    let has_rival = |cheat: &Cheat| cheats.iter().any(|other| other.address == cheat.address && other != cheat);
    cheats.iter().filter(|cheat| cheat.address >= PRG_ROM_START && has_rival(cheat)).copied().collect()
}

/// The engine holds one cheat for each address, so it is given the one that fits the bank there now. Call this whenever
/// banks may have been switched.
#[inline]
pub(crate) fn choose_for_banks(sharing_an_address: &[Cheat], bus: &mut Bus) {
    for cheat in sharing_an_address {
        if cheat.only_if.is_none_or(|byte| byte == bus.memory.prg_peek(cheat.address)) {
            cheat.put_in(bus);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cartridge, Console, Controls, Output, Region};

    #[track_caller]
    fn assert_means(codes: &[&str], raw: &str) {
        for code in codes {
            assert_eq!(Cheat::parse_all(code), Ok(Cheat::parse_all(raw).unwrap()), "{code}");
        }
    }

    #[test]
    fn every_form_of_one_code_means_the_same() {
        let plain = Cheat { address: 0x91D9, value: 0xAD, only_if: None };
        assert_eq!(Cheat::parse_all("SXIOPO+sxi-opo 91d9:ad_0091D9AD.SXIOPO--+"), Ok(vec![plain; 5]));
        let guarded = Cheat { only_if: Some(0xCE), ..plain };
        assert_eq!(Cheat::parse_all("91D9?CE:AD;91D9:AD:CE"), Ok(vec![guarded; 2]));
    }

    #[test]
    fn an_action_replay_code_needs_no_leading_zeros() {
        assert_means(&["00000509", "509", "0509"], "0005:09");
        assert_means(&["00061503", "61503", "061503", "7E061503", "000E1503"], "0615:03");
        assert_means(&["0060a0ff", "60A0FF"], "60A0:FF");
    }

    #[test]
    fn a_code_of_letters_alone_is_for_the_game_genie() {
        assert_means(&["AAAAAA"], "8000:00");
        assert_means(&["AAEAAAAA"], "8000?00:00");
    }

    #[test]
    fn look_alike_letters_and_digits_may_be_mixed_up() {
        assert_means(&["SX10P0"], "SXIOPO");
        assert_means(&["00066EID", "O66E:ID"], "066E:1D");
    }

    #[test]
    fn a_misspelt_code_is_named() {
        for code in ["SXIOP", "AEAEA", "QQQQQQ", "12345:00", "0008:100", "ééé", ":", "03", "15C93C0A", "007-76B-F76"]
        {
            assert_eq!(Cheat::parse_all(code), Err(CheatError::UnknownForm(code.into())));
        }
        for code in ["*EEUSPAA", "??POZV", "00004C0?", "0032:??"] {
            assert_eq!(Cheat::parse_all(code), Err(CheatError::HasBlanks(code.into())));
        }
    }

    #[test]
    fn two_codes_for_one_address_each_work_in_their_own_bank() {
        // For each of UNROM's banks, from the last: switches to it, and copies its first byte to RAM.
        let program = [0xA2, 3, 0x8A, 0x9D, 0x20, 0xFF, 0xAD, 0x00, 0x80, 0x95, 0x10, 0xCA, 0x10, 0xF4, 0x30, 0xF0];
        let mut file = b"NES\x1a\x04\0\x20\0\0\0\0\0\0\0\0\0".to_vec();
        for number in 0..4 {
            let mut bank = [number; 0x4000];
            bank[0x3F00..][..program.len()].copy_from_slice(&program);
            bank[0x3F20..][..4].copy_from_slice(&[0, 1, 2, 3]);
            bank[0x3FFC..][..2].copy_from_slice(&0xFF00u16.to_le_bytes());
            file.extend(bank);
        }
        let mut console = Console::new(&Cartridge::parse(&file, "").unwrap(), Region::Ntsc).unwrap();
        console.set_cheats(&Cheat::parse_all("8000?01:AA+8000?02:BB").unwrap());
        console.run_frame(Controls::default(), Output::default()).unwrap();
        assert_eq!(console.ram()[0x10..0x14], [0, 0xAA, 0xBB, 3]);
    }
}
