//! Game Genie and raw cheat codes.

use serde::{Deserialize, Serialize};
use tetanes_core::genie::GenieCode;

/// The most cheats at once. A state file has room for this many.
pub const MAX_CHEATS: usize = 128;

/// Makes reads of one address give another value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cheat {
    pub(crate) address: u16,
    pub(crate) value: u8,
    pub(crate) only_if: Option<u8>,
}

/// A code in no known form.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "The cheat \"{0}\" is not a Game Genie code (SXIOPO) or a raw one (075A:09 or 91D9?CE:AD). Check its spelling."
)]
pub struct CheatError(String);

impl Cheat {
    /// Reads one entry of a cheat file, which may join several codes with `+`.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, CheatError> {
        text.split(|c: char| "+,;".contains(c) || c.is_whitespace())
            .filter(|code| !code.is_empty())
            .map(|code| Self::parse(code).ok_or_else(|| CheatError(code.chars().take(24).collect())))
            .collect()
    }

    fn parse(code: &str) -> Option<Self> {
        let Some((target, rest)) = code.split_once(':') else {
            let letters = code.replace('-', "").to_ascii_uppercase();
            let genie = letters.is_ascii().then(|| GenieCode::new(letters))?.ok()?;
            return Some(Self { address: genie.addr(), value: genie.data(), only_if: genie.compare() });
        };
        let (address, value, only_if) = match (target.split_once('?'), rest.split_once(':')) {
            (Some((address, only_if)), _) => (address, rest, Some(only_if)),
            (None, Some((value, only_if))) => (target, value, Some(only_if)),
            (None, None) => (target, rest, None),
        };
        let byte = |hex| u8::from_str_radix(hex, 16);
        let address = u16::from_str_radix(address, 16).ok()?;
        Some(Self {
            // RAM repeats four times, and the engine patches only the first.
            address: if address < 0x2000 { address & 0x7FF } else { address },
            value: byte(value).ok()?,
            only_if: only_if.map(byte).transpose().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_one_code_means_the_same() {
        let plain = Cheat { address: 0x91D9, value: 0xAD, only_if: None };
        assert_eq!(Cheat::parse_all("SXIOPO+sxi-opo 91d9:ad"), Ok(vec![plain; 3]));
        let guarded = Cheat { only_if: Some(0xCE), ..plain };
        assert_eq!(Cheat::parse_all("91D9?CE:AD;91D9:AD:CE"), Ok(vec![guarded; 2]));
    }

    #[test]
    fn a_misspelt_code_is_named() {
        for code in ["SXIOP", "QQQQQQ", "12345:00", "0008:100", "ééé", ":"] {
            assert_eq!(Cheat::parse_all(code), Err(CheatError(code.into())));
        }
    }
}
