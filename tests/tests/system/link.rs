//! Contra Link in real RetroArch.

use std::{fs, process::Command};

use contra_tests::{
    link::{self, FREE_SNES_CORE, TEST_CORE, test_ram},
    remote::Setup,
    retroarch::RetroArch,
    room_screen::{A, AtThePad, L2},
    run,
};
use libretro_rs::sys::{RETRO_DEVICE_ID_JOYPAD_A, RETRO_DEVICE_ID_JOYPAD_B};

use crate::retroarch::report;

fn zipped(setup: Setup) -> Setup {
    let archive = setup.folder.path().join("set.zip");
    run(Command::new("zip").arg("--junk-paths").arg("--move").arg(&archive).arg(&setup.game));
    Setup { game: archive, ..setup }
}

#[test]
fn two_retroarchs_play_a_snes_game_one_of_them_from_a_zip_and_its_replay_opens_as_content() {
    let (host, guest, _) = Setup::on_loopback();
    let [host, guest] = [host, guest].map(|setup| setup.with_link(FREE_SNES_CORE, "pads.sfc", &link::pads_game()));
    let host = RetroArch::start(&host, "host", &[], &[]);
    host.wait_to_hear("is open");
    let guest = RetroArch::start(&zipped(guest), "join", &[], &[]);
    guest.wait_to_hear("You joined");
    // The game counts each pad's presses of A in its save.
    let hosts_save = host.setup.folder.path().join("pads.srm");
    let presses = || fs::read(&hosts_save).ok().and_then(|save| save.get(1).copied());
    for _ in 0..2 {
        let before = presses();
        guest.tap(A);
        host.wait(|| (presses() != before).then_some(()));
    }
    for _ in 0..100 {
        guest.next_frame();
    }
    guest.tap(L2);
    guest.wait_to_hear("Room screen: ");
    let [guest, host] = [guest.quit(), host.quit()];
    for report in [&guest, &host].map(report) {
        assert!(report["hashes_compared"].as_u64() >= Some(2) && report["desyncs"] == 0, "{report:#}");
    }

    let recorded = fs::read_dir(guest.folder.path().join("contra/replays")).unwrap().next().unwrap().unwrap();
    let viewer =
        RetroArch::start(&guest.with_game("sent.replay", &fs::read(recorded.path()).unwrap()), "off", &[], &[]);
    viewer.wait_to_hear("Room screen: ").choose("Yes").wait_to_hear("Room screen: closed");
    assert!(!viewer.log().contains("Can't"), "{}", viewer.log());
    assert!(!viewer.quit().folder.path().join("sent.srm").exists());
}

#[test]
fn retroarch_gives_each_consoles_namesake_its_own_save_when_it_sorts_saves_by_core() {
    let snes = Setup::on_loopback().0.with_link(FREE_SNES_CORE, "Namesake.sfc", &link::pads_game());
    let other = snes.clone().with_link(TEST_CORE, "Namesake.testgame", b"battery");
    let save = snes.folder.path().join("Contra Link/Namesake.srm");
    // Both games count the presses of A in their save's first byte.
    for (setup, presses, len) in [(&snes, 1, 0x800), (&other, 1, 64), (&snes, 2, 0x800), (&other, 2, 64)] {
        let player = RetroArch::start(setup, "off", &[("sort_savefiles_enable", "true")], &[]);
        // The SNES has RAM at that address too.
        player.wait(|| player.read(test_ram::MAPPED_AT, 1));
        player.press(RETRO_DEVICE_ID_JOYPAD_A as i32, true);
        player.wait(|| fs::read(&save).ok().filter(|save| save.len() == len && save[0] == presses));
        player.quit_as_by_ctrl_c();
    }
}

#[test]
fn the_inner_cores_options_carry_over_and_retroarchs_second_instance_runs_ahead() {
    let setup = Setup::on_loopback().0.with_link(TEST_CORE, "game.testgame", b"exact");
    let config = setup.folder.path().join("my options");
    fs::create_dir_all(config.join("Contra Test Core")).unwrap();
    fs::write(config.join("Contra Test Core/Contra Test Core.opt"), "test_step = \"3\"\n").unwrap();
    let settings = [
        ("rgui_config_directory", config.to_str().unwrap()),
        ("run_ahead_enabled", "true"),
        ("run_ahead_secondary_instance", "true"),
    ];
    let player = RetroArch::start(&setup, "off", &settings, &[]);
    player.wait_for_byte(test_ram::MAPPED_AT + test_ram::STEP_OPTION, 3);
    player.press(RETRO_DEVICE_ID_JOYPAD_B as i32, true);
    player.wait_for_byte(test_ram::MAPPED_AT + test_ram::PADS, 1);
    assert_eq!(player.log().matches("[Contra] Loaded game").count(), 2, "{}", player.log());
    player.quit_as_by_ctrl_c();
    assert!(fs::read_to_string(setup.folder.path().join("core.opt")).unwrap().contains("test_step = \"3\""));
}
