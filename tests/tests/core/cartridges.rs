//! Games as they are found in collections.

use contra_nes::Cartridge;
use contra_tests::{
    games::{self, WITNESS, patched},
    scripts,
};

use crate::{frontend, load};

/// A CRC-32 in the engine's database.
const LISTED_AS_MAPPER_66: u32 = 0x14F4_77C3;

fn nes2(rom: &[u8]) -> Vec<u8> {
    patched(rom, 7, &[0x08, 0, 0, if rom[6] & 2 == 0 { 0x07 } else { 0x70 }, if rom[5] == 0 { 0x07 } else { 0 }])
}

/// `rom` has one bank of program.
pub(crate) fn same_games(rom: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let (header, body) = rom.split_at(16);
    let with_trainer_flag = patched(header, 6, &[header[6] | 4]);
    vec![
        ("DiskDude", patched(rom, 7, b"DiskDude!")),
        ("a signature that looks like NES 2.0", patched(rom, 7, b"hacked by")),
        ("a signature that looks like a mapper", patched(rom, 7, b"aster")),
        ("a signed tail", patched(rom, 12, b"Ni03")),
        ("a title block", [rom, &[b'T'; 127]].concat()),
        ("padding", [rom, &[0xFF; 0x4000]].concat()),
        ("a doubled program", [&patched(header, 4, &[2]), &body[..0x4000], body].concat()),
        ("an empty trainer", [&with_trainer_flag[..], &[0; 512], body].concat()),
        ("a trainer's flag alone", [&with_trainer_flag, body].concat()),
        ("NES 2.0", nes2(rom)),
        ("NES 2.0 with a signed tail", patched(&nes2(rom), 12, b"Ni03")),
        ("an exponent for a size", patched(&patched(&nes2(rom), 4, &[14 << 2]), 9, &[0x0F])),
    ]
}

#[test]
fn every_form_of_a_game_plays_the_same_and_is_the_same_game() {
    let frontend = frontend();
    let play = |rom: &[u8]| {
        assert!(load(&frontend, rom), "{}", frontend.take_messages());
        (Cartridge::parse(rom, "").unwrap().id(), frontend.av_info().timing.fps, scripts::play(&frontend, 0..50))
    };
    for clean in [WITNESS.clone(), std::fs::read(games::built_in()).unwrap()] {
        let expected = play(&clean);
        for (form, rom) in same_games(&clean).iter() {
            assert_eq!(play(rom), expected, "{form}");
        }
    }
}

#[test]
fn another_revision_or_mapper_is_another_game() {
    let id = |rom: &[u8]| Cartridge::parse(rom, "").unwrap().id();
    for (at, byte) in [(16, 1), (WITNESS.len() - 1, 1), (6, 0x32)] {
        assert_ne!(id(&patched(&WITNESS, at, &[byte])), id(&WITNESS));
    }
}

#[test]
fn the_region_comes_from_the_option_then_the_header_then_the_name() {
    let frontend = frontend();
    let hertz = |name: &str, rom: &[u8]| {
        assert!(frontend.load(Some((name.as_ref(), rom))));
        frontend.av_info().timing.fps.round()
    };
    let pal = patched(&nes2(&WITNESS), 12, &[1]);
    assert_eq!(
        [hertz("a.nes", &pal), hertz("a.nes", &patched(&WITNESS, 9, &[1])), hertz("a (Europe).nes", &WITNESS)],
        [50.0; 3]
    );
    assert_eq!([hertz("a (USA, Europe).nes", &WITNESS), hertz("a (Europe).nes", &nes2(&WITNESS))], [60.0; 2]);
    let in_archives = ["a (E).zip#a.nes", "a (1991)(-)(EU).7z#roms/a.nes", "set (U).zip#a (Sweden).nes"];
    assert_eq!(in_archives.map(|name| hertz(name, &WITNESS)), [50.0; 3]);
    assert_eq!(["set (Europe).zip#a (USA).nes", "roms (Europe)/a.nes"].map(|name| hertz(name, &WITNESS)), [60.0; 2]);
    frontend.set_option("contra_region", "ntsc");
    assert_eq!(hertz("a (Europe).nes", &pal), 60.0);
}

/// Changes the last four bytes of `rom` so that its body has this CRC-32, by which the engine's database knows games.
pub(crate) fn with_crc(rom: &[u8], crc: u32) -> Vec<u8> {
    const POLYNOMIAL: u32 = 0xEDB8_8320;
    let kept = &rom[..rom.len() - 4];
    let forward = |sum: u32, _| (sum >> 1) ^ ((sum & 1) * POLYNOMIAL);
    let so_far = kept[16..].iter().fold(!0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), forward));
    let needed = (0..32).fold(!crc, |sum, _| if sum >> 31 == 1 { (sum ^ POLYNOMIAL) << 1 | 1 } else { sum << 1 });
    [kept, &(so_far ^ needed).to_le_bytes()].concat()
}

#[test]
fn the_library_knows_a_game_by_the_id_that_it_has_in_play_whatever_its_header() {
    for rom in [WITNESS.clone(), with_crc(&patched(&WITNESS, 6, &[0x20]), LISTED_AS_MAPPER_66)] {
        for (form, rom) in same_games(&rom) {
            assert_eq!(Cartridge::id_of(&rom).unwrap(), Cartridge::parse(&rom, "").unwrap().id(), "{form}");
        }
    }
}

#[test]
fn the_engines_database_never_overrules_a_correct_header() {
    const LISTED_AS_PAL: u32 = 0xD9F0_749F;
    let frontend = frontend();
    let mapper_of = |rom: &[u8]| {
        assert!(load(&frontend, rom) && frontend.av_info().timing.fps > 60.0);
        // After the header, a section's tag and length, the revision, the game and two flags.
        frontend.save_state().unwrap()[22 + 8 + 2 + 16 + 2]
    };
    assert_eq!(mapper_of(&with_crc(&WITNESS, LISTED_AS_PAL)), 0);
    let listed = with_crc(&patched(&WITNESS, 6, &[0x20]), LISTED_AS_MAPPER_66);
    assert_eq!(mapper_of(&listed), 2);
    assert_eq!(mapper_of(&patched(&listed, 7, b"DiskDude!")), 66, "it does supply what a signature destroyed");
}

#[test]
fn a_file_that_cannot_be_played_is_refused_with_the_cause() {
    let frontend = frontend();
    let refusals = [
        (vec![], "empty"),
        (WITNESS[..10].to_vec(), "truncated"),
        (WITNESS[..WITNESS.len() - 1].to_vec(), "truncated"),
        (patched(&patched(&nes2(&WITNESS), 4, &[0xFF]), 9, &[0x0F]), "truncated"),
        (patched(&WITNESS, 4, &[0]), "no PRG"),
        (patched(&WITNESS, 6, &[0xA0, 0x50]), "mapper 90"),
        (b"FDS\x1a\x01".to_vec(), "disk image"),
        (b"\x01*NINTENDO-HVC*".to_vec(), "disk image"),
        (b"NESM\x1a".to_vec(), "music"),
        (b"UNIF".to_vec(), "UNIF"),
        (b"PK\x03\x04".to_vec(), "archive"),
        (vec![7; 40_000], "not a NES game"),
        ([&WITNESS[..], &vec![0; 64 << 20]].concat(), "64 MiB"),
    ];
    for (file, cause) in refusals {
        assert!(!load(&frontend, &file));
        let message = frontend.take_messages();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn no_header_makes_the_core_fail_in_silence() {
    let frontend = frontend();
    let roomy = [&WITNESS[..], &[0; 0x20000]].concat();
    for (at, byte) in (4..13).flat_map(|at| (0..=255).step_by(17).map(move |byte| (at, byte))) {
        if load(&frontend, &patched(&nes2(&roomy), at, &[byte])) {
            frontend.run_frames(2);
            assert!(frontend.load_state(&frontend.save_state().unwrap()));
            assert_eq!(frontend.take_messages(), "");
        } else {
            assert!(frontend.take_messages().starts_with("This "), "byte {at} as {byte}");
        }
    }
}
