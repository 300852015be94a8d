//! Which files can be a NES game's battery save.

use contra_nes::Console;

use crate::save_file::{SaveError, unpack_save};

/// Cartridges have their RAM in banks of this size, and an emulator that knows of fewer banks saves fewer.
const BANK_LEN: usize = 0x2000;
/// The memories inside some boards' own chips, which some emulators save alone: an EEPROM's, the MMC6's and the X1-017's.
const CHIP_LENS: [usize; 4] = [128, 256, 0x400, 0x1400];

/// The save that the game in `console` should find in that file, if it can be one of its saves.
pub fn decode_save(file: Vec<u8>, console: &Console) -> Result<Vec<u8>, SaveError> {
    fit_save(&unpack_save(file)?, console)
}

/// The same for a file that has been unpacked.
pub fn fit_save(save: &[u8], console: &Console) -> Result<Vec<u8>, SaveError> {
    let (len, expected) = (save.len(), console.battery().len());
    match len {
        _ if len >= expected => Ok(console.save_format().read(save)),
        _ if console.saves_to_flash() => Err(SaveError::NotWholeFlash { len, expected }),
        _ if len.is_multiple_of(BANK_LEN) || CHIP_LENS.contains(&len) => Ok(console.save_format().read(save)),
        _ => Err(SaveError::TooShort { len, expected }),
    }
}
