//! Contra Link finds the core for a game, or says which to get.

use std::{ffi::CString, fs, os::unix::fs::symlink, path::Path};

use contra_tests::{
    built_core,
    frontend::Frontend,
    games,
    link::{self, Computer, FREE_SNES_CORE, TEST_CORE},
};

const TEST_INFO: &str = "corename = \"Test\"\nsupported_extensions = \"testgame\"\n";

fn loaded_in(frontend: &Frontend) -> String {
    let log = frontend.desk(|desk| desk.log.concat());
    log.rsplit_once("Loaded ").and_then(|(_, line)| line.lines().next()?.split_once(" in ")).expect(&log).1.into()
}

#[track_caller]
fn refusal(frontend: &Frontend, name: &str, game: &[u8]) -> String {
    assert!(!frontend.load(Some((Path::new(name), game))));
    frontend.take_messages()
}

fn choose_core(frontend: &Frontend, id: &str) {
    frontend.desk(|desk| desk.options.insert("contra_link_core".into(), CString::new(id).unwrap()));
}

/// The test core under another id, with an info file that says so.
fn install_as(computer: &Computer, id: &str, info: &str) {
    computer.write(&format!("cores/{id}_libretro.info"), info);
    symlink(link::library(TEST_CORE), computer.folder().join("cores").join(link::file_name(id))).unwrap();
}

#[test]
fn the_snes_game_is_what_its_source_assembles_to() {
    let assembled = games::assemble("tests/cores/game/pads.s", "tests/cores/game/lorom.cfg");
    assert!(assembled == link::pads_game(), "pads.s says how to build it");
}

#[test]
fn the_extension_picks_the_core_in_any_case() {
    let computer = Computer::with(&[TEST_CORE, FREE_SNES_CORE]);
    let frontend = computer.link();
    frontend.load_file(&computer.write("Pads (World).SFC", link::pads_game()));
    assert!(loaded_in(&frontend).starts_with("bsnes-mercury"));
    frontend.load_file(&computer.write("game.testgame", ""));
    assert_eq!(loaded_in(&frontend), "Contra Test Core 1");
}

#[test]
fn a_recommended_core_comes_first_and_the_option_overrides_that() {
    let computer = Computer::with(&[FREE_SNES_CORE]);
    install_as(&computer, "another", "supported_extensions = \"sfc\"");
    symlink(built_core(), computer.folder().join("cores/contra_libretro.so")).unwrap();
    let frontend = computer.link();
    assert_eq!(frontend.desk(|desk| desk.declared["contra_link_core"].clone()), ["auto", FREE_SNES_CORE, "another"]);
    // The SNES core takes any file that is long enough, and the test core any of spaces.
    let game = computer.write("game.sfc", [b' '; 0x8000]);
    frontend.load_file(&game);
    assert!(loaded_in(&frontend).starts_with("bsnes-mercury"));
    frontend.set_option("contra_link_core", "another");
    frontend.run();
    assert!(frontend.take_messages().contains("next time that you open a game"));
    frontend.load_file(&game);
    assert_eq!(loaded_in(&frontend), "Contra Test Core 1");
}

#[test]
fn a_chosen_core_that_is_gone_or_for_another_console_gives_way_and_the_player_is_told() {
    let computer = Computer::with(&[TEST_CORE, FREE_SNES_CORE]);
    let frontend = computer.link();
    for (chosen, why) in [("gone", "gone, which is not installed"), (FREE_SNES_CORE, "opens no .testgame files")] {
        choose_core(&frontend, chosen);
        frontend.load_file(&computer.write("game.testgame", ""));
        frontend.run();
        let said = frontend.take_messages();
        assert!(said.contains(why) && said.contains("runs in Contra Test Core instead"), "{said}");
    }
    // No core lists this extension, so only the choice can say.
    choose_core(&frontend, TEST_CORE);
    frontend.load_file(&computer.write("game.odd", ""));
}

#[test]
fn info_files_are_found_wherever_frontends_keep_them_and_however_they_were_saved() {
    let windows = "\u{FEFF}supported_extensions=\"Other|ODD\"\r\n# corename = \"No\"\r\ncorename = \"Odd One\"\r\n";
    for (cores, info) in [
        ("cores", "cores"),
        ("cores", "info"),
        ("usr/lib/libretro", "usr/share/libretro/info"),
        ("usr/lib/x86_64-linux-gnu/libretro", "usr/share/libretro/info"),
    ] {
        let computer = Computer::with(&[]);
        let own_path = computer.write(&format!("{cores}/contra_link_libretro.so"), "");
        symlink(link::library(TEST_CORE), own_path.with_file_name("odd_libretro.so")).unwrap();
        computer.write(&format!("{info}/odd_libretro.info"), windows);
        let frontend = computer.link();
        frontend.desk(|desk| desk.core_path = CString::new(own_path.to_str().unwrap()).unwrap());
        frontend.load_file(&computer.write("game.odd", ""));
    }
}

#[test]
fn a_frontend_that_names_no_folder_gets_the_cores_beside_contra_link_and_the_distributions() {
    let computer = Computer::with(&[TEST_CORE]);
    let frontend = Frontend::new(
        &computer.write("cores/contra_link_libretro.so", fs::read(link::built_link()).unwrap()),
        &computer.folder(),
    );
    frontend.desk(|desk| desk.core_path = CString::default());
    frontend.load_file(&computer.write("game.testgame", ""));
    frontend.load_file(&computer.write("pads.sfc", link::pads_game()));
}

#[test]
fn a_core_with_no_info_file_is_asked_and_a_broken_one_is_passed_over() {
    let computer = Computer::with(&[TEST_CORE]);
    fs::remove_file(computer.folder().join("cores/contra_test_libretro.info")).unwrap();
    computer.write("cores/a_libretro.so", "not a library");
    computer.write("cores/b_libretro.so", "not a library");
    computer.write("cores/b_libretro.info", TEST_INFO);
    let frontend = computer.test_game("");
    frontend.run();
    assert!(frontend.take_messages().contains("Can't load b_libretro.so"));
}

#[test]
fn with_no_core_for_the_game_it_names_one_to_get() {
    let computer = Computer::with(&[TEST_CORE]);
    computer.write("cores/handy_libretro.info", "corename = \"Handy\"\nsupported_extensions = \"lnx|o\"");
    let frontend = computer.link();
    for (name, advice) in [
        ("game.sfc", "Get Snes9x"),
        ("game.MD", "Get Genesis Plus GX"),
        ("game.sms", "Get Genesis Plus GX"),
        ("game.pce", "Get Beetle PCE Fast"),
        ("game.lnx", "Get Handy"),
        ("game.nes", "with the core Contra"),
        ("game.zip", "Unpack it"),
        ("game.what", "No installed core opens .what files"),
        ("game", "no extension"),
    ] {
        let said = refusal(&frontend, name, b"game");
        assert!(said.contains(advice), "{name}: {said}");
    }
    assert!(!frontend.load(None) && frontend.take_messages().contains("no game of its own"));
}

#[test]
fn a_core_that_needs_hardware_rendering_is_refused_by_name() {
    let computer = Computer::with(&[TEST_CORE]);
    let said = refusal(&computer.link(), "game.testgame", b"hardware");
    assert!(said.contains("Contra Test Core needs hardware rendering"), "{said}");
}

#[test]
fn the_inner_core_finds_its_bios_in_the_system_folder_or_says_that_it_is_missing() {
    let computer = Computer::with(&[TEST_CORE]);
    let said = refusal(&computer.link(), "game.testgame", b"bios");
    assert!(said.contains("test.bios is missing"), "{said}");
    computer.write("test.bios", "");
    computer.test_game("bios");
}

#[test]
fn the_inner_core_is_granted_no_microphone_and_no_network() {
    let computer = Computer::with(&[TEST_CORE]);
    let frontend = computer.test_game("nosy");
    frontend.run();
    assert!(frontend.take_messages().contains("granted 0"));
}

#[test]
fn a_game_loads_from_a_path_alone_and_from_an_archive_whether_or_not_the_core_needs_a_file() {
    let pc_engine = link::pc_engine_game();
    let computer = Computer::with(&[TEST_CORE, link::PC_ENGINE_CORE]);
    let frontend = computer.link();
    for (name, game) in [("game.testgame", &b"exact"[..]), ("game.pce", &pc_engine)] {
        let play = || {
            frontend.run_frames(3);
            frontend.hashes()
        };
        assert!(frontend.load_by_path(&computer.write(name, game)), "{}", frontend.take_messages());
        let from_file = play();
        let in_archive = computer.folder().join(format!("set.zip#folder/{name}"));
        assert!(frontend.load(Some((&in_archive, game))), "{}", frontend.take_messages());
        assert_eq!(play(), from_file);
    }
    assert!(!frontend.load_by_path(&computer.folder().join("gone.testgame")));
    assert!(frontend.take_messages().contains("Can't read the game"));
}
