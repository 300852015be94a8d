//! Saves that other cores and earlier releases have written.

use std::path::Path;

use contra_nes::{Cartridge, Console, Controls, Output, Region};
use contra_tests::{
    board_cases::{eeprom_script, serial},
    built_core,
    frontend::{Frontend, SAVE_RAM, SYSTEM_RAM},
    games,
    probe::{Header, Probe},
};

const SXROM: Header = Header::nes2(1, 0, 0x90).with_rom(512, 0);
const MMC6: Header = Header::nes2(4, 1, 0x40);
const UNLOCK_MMC6: &str = "8000=20 A001=F0";

fn file_with(len: usize, bytes: &[(usize, u8)]) -> Vec<u8> {
    let mut file = vec![0; len];
    for &(at, byte) in bytes {
        file[at] = byte;
    }
    file
}

/// Plays as a frontend does that has this save under that name, and returns the file that it would write.
#[track_caller]
fn play_on(core: &Path, name: &str, header: Header, script: &str, file: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), file).unwrap();
    let (frontend, probe) = (Frontend::new(core, folder.path()), Probe::new(header, script));
    assert!(frontend.load(Some((&folder.path().join("game.nes"), &probe.rom))));
    frontend.poke(SAVE_RAM, 0, &file[..file.len().min(frontend.memory(SAVE_RAM).len())]);
    assert_eq!(probe.run(&frontend), Ok(()));
    frontend.memory(SAVE_RAM)
}

#[track_caller]
fn play(header: Header, script: &str, file: &[u8]) -> Vec<u8> {
    play_on(&built_core(), "game.srm", header, script, file)
}

#[test]
fn an_mmc6_save_goes_to_nestopia_and_back() {
    let in_nestopia = |script: &str, file: &[u8]| {
        play_on(&games::nestopia(), "game.srm", MMC6, &format!("{UNLOCK_MMC6} {script}"), file)
    };
    let first = in_nestopia("7010=11", &[]);
    assert_eq!(first.len(), 0x400);
    let second = play(MMC6, &format!("{UNLOCK_MMC6} 7010?11 7210=22"), &first);
    let third = in_nestopia("7010?11 7210?22 7010=33", &second);
    play(MMC6, &format!("{UNLOCK_MMC6} 7010?33 7210?22"), &third);
}

#[test]
fn an_mmc6_save_from_fceumm_or_the_first_release_is_found_and_stays_where_they_look() {
    let stale_copy = (0x10, 0x99);
    let file = play(MMC6, &format!("{UNLOCK_MMC6} 7010?11 7210=22"), &file_with(0x2000, &[stale_copy, (0x1010, 0x11)]));
    assert_eq!([file[0x10], file[0x1010], file[0x1210]], [0x11, 0x11, 0x22]);
}

#[test]
fn a_banked_game_finds_its_unbanked_save_in_whichever_bank_it_looks() {
    let old = file_with(0x2000, &[(0x10, 0x77)]);
    let script = "A000<00 6010?77 A000<04 6010?77 A000<0C 6010?77 A000<08 6010?77 6010=00";
    // The core can't know the length of a file that it doesn't find.
    for name in ["game.srm", "elsewhere.srm"] {
        let new = play_on(&built_core(), name, SXROM, script, &old);
        assert_eq!(new.len(), 0x8000);
        play(SXROM, "A000<00 6010?77 A000<08 6010?00", &new);
    }
    play(Header::nes2(1, 0, 0x77).with_rom(256, 0), "A000<08 6010?77", &old);
}

#[test]
fn a_save_that_is_longer_than_the_boards_ram_is_found_where_the_game_wrote_it() {
    play(Header::nes2(0, 0, 0x50), "7010?77", &file_with(0x2000, &[(0x1010, 0x77)]));
    let mmc5 = Header::nes2(5, 0, 0x70);
    let file = play(mmc5, "5102=02 5103=01 5113=02 6010?77 6010=88", &file_with(0x10000, &[(0x4010, 0x77)]));
    play(mmc5, "5113=02 6010?88", &file);
}

#[test]
fn fceumms_saves_for_taito_and_the_datach_are_found_and_keep_their_layout() {
    let file = play(Header::nes2(80, 0, 0x10), "7EF8=A3 7F90?77 7F91=88", &file_with(256, &[(0x90, 0x77)]));
    assert_eq!(file, file_with(256, &[(0x90, 0x77), (0x91, 0x88)]));

    let (start, address, read) = (serial::START, serial::send(&[0xA0, 0x40]), serial::send(&[0xA1]));
    let script = format!("{start} {address} {start} {read} {} {}", serial::receive(0x77), eeprom_script(false));
    let file = play(Header::ines(157), &script, &file_with(512, &[(3, 0x35), (0x140, 0x77)]));
    assert_eq!(file, file_with(512, &[(3, 0x35), (0x140, 0x77), (0x112, 0xC5)]));
}

#[test]
fn fceumms_flash_save_changes_only_the_sectors_that_it_wrote_and_keeps_its_layout() {
    const COUNTS_LEN: usize = 512;
    let write_33_to_bank_2 = "C000=01 9555=AA C000=00 AAAA=55 C000=01 9555=A0 C000=02 8005=33";
    let old = file_with(COUNTS_LEN + 0x80000, &[(4 * 4, 9), (COUNTS_LEN + 0x4010, 0x77)]);
    let header = Header::ines(30).with_flags(3);
    let new = play(header, &format!("C000=01 8010?77 A180?03 {write_33_to_bank_2}"), &old);
    assert_eq!([new[4 * 4], new[4 * 8], new[4 * 9], new[COUNTS_LEN + 0x8005]], [9, 1, 0, 0x33]);
    play(header, "C000=01 8010?77 C000=02 8005?33 8180?04", &new);
}

#[test]
fn a_game_whose_header_has_lost_its_battery_flag_uses_and_keeps_its_save() {
    for header in [Header::ines(1), Header::ines(2), Header::ines(4), Header::nes2(4, 0, 0x07)] {
        let file = play(header, "6010?77 6011=88", &file_with(0x2000, &[(0x10, 0x77)]));
        assert!(file == file_with(0x2000, &[(0x10, 0x77), (0x11, 0x88)]), "{header:?}");
    }
    let stray = file_with(0x2000, &[(0x10, 0x77)]);
    assert!(play(Header::nes2(7, 0, 0), "6010?60", &stray).is_empty(), "a board that has no RAM gets none");
}

/// A state as emulation revision 1 made it, after that script. That revision knew nothing of the sizes of RAM.
fn state_from_revision_1(header: Header, script: &str) -> Vec<u8> {
    const BODY: usize = 22;
    let rom = Probe::new(Header { nes2: None, ..header }, script).rom;
    let mut console = Console::new(&Cartridge::parse(&rom, "").unwrap(), Region::Ntsc).unwrap();
    console.set_emulation_revision(1);
    for _ in 0..6 {
        console.run_frame(Controls::default(), Output::default()).unwrap();
    }
    let mut state = console.pack_state(&console.snapshot());
    // The revision comes first in the first section, and the body's checksum just before the body.
    state[BODY + 8] = 1;
    let checksum = xxhash_rust::xxh3::xxh3_64(&state[BODY..]);
    state[BODY - 8..BODY].copy_from_slice(&checksum.to_le_bytes());
    state
}

#[test]
fn a_state_from_revision_1_goes_on_with_its_ram_in_place_and_with_the_chips_that_it_lacked() {
    let frontend = crate::frontend();
    let wait = "run:A520F0FC";
    for (header, script) in [
        (SXROM, format!("A000<08 6010=77 A000<00 6010?77 {wait} A000<08 6010?77 6010=00 A000<04 6010?77")),
        (Header::nes2(7, 0, 0), format!("6010?00 {wait} 6010?60")),
        (MMC6, format!("{UNLOCK_MMC6} 7010=77 7410?00 {wait} {UNLOCK_MMC6} 7410?77")),
        (Header::nes2(16, 1, 0x10), format!("8008=02 {wait} 8180?04 {}", eeprom_script(true))),
    ] {
        let probe = Probe::new(header, &script);
        assert!(crate::load(&frontend, &probe.rom) && frontend.load_state(&state_from_revision_1(header, &script)));
        frontend.poke(SYSTEM_RAM, 0x20, &[1]);
        assert_eq!(probe.run(&frontend), Ok(()), "{header:?}");
    }
}
