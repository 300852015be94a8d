//! Boards behave as the real ones do.

use std::path::Path;

use contra_tests::{
    board_cases::{self, boards_with_battery_ram, eeprom_script, unlock_ram},
    frontend::SAVE_RAM,
    games::{WITNESS, patched},
    probe::{Header, Probe},
};

use crate::{cartridges::with_crc, frontend, load};

#[test]
fn every_board_case_reads_what_the_hardware_would() {
    let frontend = frontend();
    let cases = board_cases::groups().into_iter().flat_map(|(_, cases)| cases);
    let failure = |case: board_cases::Case| {
        case.probe.play(&frontend, Path::new("game.nes")).err().map(|why| format!("{}: {why}", case.name))
    };
    assert_eq!(cases.filter_map(failure).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn on_every_board_what_the_game_saves_reaches_the_frontend_and_comes_back() {
    let frontend = frontend();
    for header in boards_with_battery_ram() {
        let probe = Probe::new(header, &format!("{} 6001?5A 6002=A5", unlock_ram(header.mapper)));
        assert!(load(&frontend, &probe.rom));
        frontend.poke(SAVE_RAM, 1, &[0x5A]);
        assert_eq!(probe.run(&frontend), Ok(()), "{header:?}");
        assert_eq!(frontend.memory(SAVE_RAM)[..4], [0, 0x5A, 0xA5, 0], "{header:?}");
    }
}

#[test]
fn an_eeprom_is_saved_in_the_chips_own_order() {
    let frontend = frontend();
    for (mapper, is_24c01) in [(16, false), (157, false), (159, true)] {
        Probe::new(Header::ines(mapper), &eeprom_script(is_24c01)).play(&frontend, Path::new("game.nes")).unwrap();
        assert_eq!(frontend.memory(SAVE_RAM)[0x11..0x14], [0, 0xC5, 0], "mapper {mapper}");
    }
}

#[test]
fn a_known_game_gets_the_ram_and_the_battery_that_its_header_leaves_out() {
    const FINAL_FANTASY_1_AND_2: u32 = 0xC955_6B36;
    const STARTROPICS: u32 = 0x8891_29CB;
    const LOW_G_MAN: u32 = 0x9399_1433;
    let frontend = frontend();
    for (crc, mapper, script, save_len) in [
        (FINAL_FANTASY_1_AND_2, 1, "A000<04 6000=A1 A000<00 6000=A0 A000<04 6000?A1", 0x8000),
        (STARTROPICS, 4, "8000=20 A001=F0 7001=A5 7401?A5", 0x2000),
        (LOW_G_MAN, 4, "A001=80 6000=00 6000?60", 0),
    ] {
        let probe = Probe::new(Header::ines(mapper), script);
        assert!(load(&frontend, &with_crc(&probe.rom, crc)));
        assert_eq!((probe.run(&frontend), frontend.memory(SAVE_RAM).len()), (Ok(()), save_len), "{crc:08X}");
    }
}

#[test]
fn a_trainer_gets_ram_on_a_board_that_has_none() {
    let frontend = frontend();
    let probe = Probe::new(Header::ines(2).with_flags(4), "7000?77 71FF?77");
    assert!(load(&frontend, &[&probe.rom[..16], &[0x77; 512], &probe.rom[16..]].concat()));
    assert_eq!(probe.run(&frontend), Ok(()));
}

#[test]
fn hardware_that_would_play_wrongly_is_refused_by_name() {
    const VS_SUPER_SKY_KID: u32 = 0x21A6_53C7;
    let frontend = frontend();
    let rom = |header| Probe::new(header, "").rom;
    for (file, name) in [
        (patched(&WITNESS, 7, &[0x01]), "Vs. System"),
        (patched(&WITNESS, 7, &[0x09]), "Vs. System"),
        (rom(Header::ines(99)), "Vs. System"),
        (with_crc(&rom(Header::ines(4)), VS_SUPER_SKY_KID), "Vs. System"),
        (patched(&WITNESS, 7, &[0x0B, 0, 0, 0, 0, 0, 0x07]), "Famiclone"),
        (rom(Header::nes2(4, 5, 0)), "T9552"),
        (rom(Header::nes2(68, 1, 0)), "Dual Cartridge"),
    ] {
        assert!(!load(&frontend, &file));
        let message = frontend.take_messages();
        assert!(message.contains(name), "{message}");
    }
    assert!(load(&frontend, &patched(&WITNESS, 7, &[0x02])), "the PlayChoice-10 runs the NES's own games");
}
