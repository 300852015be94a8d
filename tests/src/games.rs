//! The games that the tests play, and the other core that they compare with.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use crate::{project_file, run};

/// Where `cartridges/witness.s` keeps things.
pub mod witness {
    pub const PADS: usize = 0x04;
    pub const PORT_2: usize = 0x06;
    pub const RESETS: usize = 0x07;
    pub const DIGEST: usize = 0x08;
    pub const CONSTANT: usize = 0x0C;
    pub const CHANGES: usize = 0x0E;
    pub const FOUR_SCORE_PADS: usize = 0x10;
    pub const FAMICOM_PADS: usize = 0x12;
    pub const LANDMARK: usize = 0x700;
    /// The byte of the landmark that goes into the digest.
    pub const DIGESTED: usize = 7;
    /// In battery RAM.
    pub const SAVED_PADS: usize = 0x04;
    pub const KEEPSAKE: usize = 0x10;
    /// Where the file has the byte that [`CONSTANT`] is read from.
    pub const CONSTANT_IN_FILE: usize = 16 + 0x3E00;
    /// Makes [`CONSTANT`] 0x55.
    pub const CHEAT: &str = "FE00:55";

    pub fn frame(ram: &[u8]) -> u32 {
        ram.first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes))
    }

    /// Through a Four Score.
    pub fn four_pads(ram: &[u8]) -> [u8; 4] {
        [PADS, PADS + 1, FOUR_SCORE_PADS, FOUR_SCORE_PADS + 1].map(|at| ram[at])
    }

    pub fn landmark() -> Vec<u8> {
        (0..16).map(|index| index << 3 ^ 0xC5).collect()
    }
}

pub static WITNESS: LazyLock<Vec<u8>> =
    LazyLock::new(|| assemble("tests/cartridges/witness.s", "tests/cartridges/layout.cfg"));

pub fn assemble(source: &str, layout: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (object, rom) = (folder.path().join("game.o"), folder.path().join("game.nes"));
    run(Command::new("ca65").arg(project_file(source)).arg("-o").arg(&object));
    run(Command::new("ld65").arg("-C").arg(project_file(layout)).arg(&object).arg("-o").arg(&rom));
    std::fs::read(rom).unwrap()
}

pub fn built_in() -> PathBuf {
    project_file("machine/nes/game/star-scramble.nes")
}

pub(crate) fn file_of_package(package: &str, ending: &str) -> PathBuf {
    run(Command::new("dpkg").args(["-L", package])).lines().find(|path| path.ends_with(ending)).unwrap().into()
}

/// Escape from Pong, from Debian's `efp` package.
pub fn efp() -> PathBuf {
    file_of_package("efp", "/efp.nes")
}

pub fn nestopia() -> PathBuf {
    file_of_package("libretro-nestopia", "libretro.so")
}

pub fn patched(rom: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&rom[..at], bytes, &rom[at + bytes.len()..]].concat()
}

/// An IPS, a BPS and a UPS patch, each with its file ending, that change one byte of `rom`.
pub fn patches_for(rom: &[u8], at: usize, byte: u8) -> [(&'static str, Vec<u8>); 3] {
    fn number(value: usize) -> Vec<u8> {
        let low = value as u8 & 0x7F;
        if value < 0x80 { vec![low | 0x80] } else { [vec![low], number((value >> 7) - 1)].concat() }
    }
    let crc = |bytes: &[u8]| crc32fast::hash(bytes).to_le_bytes();
    let (len, target) = (number(rom.len()), patched(rom, at, &[byte]));
    let sealed = |magic: &[u8], changes: &[u8]| {
        let patch = [magic, &len, &len, changes, &crc(rom), &crc(&target)].concat();
        [&patch[..], &crc(&patch)].concat()
    };
    let unchanged = |len: usize| number((len - 1) << 2);
    let bps_changes = [number(0), unchanged(at), number(1), vec![byte], unchanged(rom.len() - at - 1)];
    [
        ("ips", [b"PATCH", &(at as u32).to_be_bytes()[1..], &[0, 1, byte], b"EOF"].concat()),
        ("bps", sealed(b"BPS1", &bps_changes.concat())),
        ("ups", sealed(b"UPS1", &[number(at), vec![rom[at] ^ byte, 0]].concat())),
    ]
}

/// Every `.nes` file below `folder`, in order.
pub fn in_folder(folder: &Path) -> Vec<PathBuf> {
    with_extensions(folder, &["nes"])
}

/// The same for other consoles' files.
pub fn with_extensions(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let mut entries: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    let is_game = |path: &PathBuf| {
        path.extension().is_some_and(|ending| extensions.iter().any(|known| ending.eq_ignore_ascii_case(known)))
    };
    entries
        .into_iter()
        .flat_map(|path| if path.is_dir() { with_extensions(&path, extensions) } else { vec![path] })
        .filter(is_game)
        .collect()
}
