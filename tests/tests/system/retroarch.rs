//! Matches, saves and hotkeys in real RetroArch.

use std::{fs, path::PathBuf};

use contra_tests::{
    games::{self, WITNESS, witness},
    remote::{Setup, free_address},
    retroarch::RetroArch,
    room_screen::AtThePad,
};

const A: i32 = 8;
const UP: i32 = 4;
const ON_EXIT_AND_START: &[(&str, &str)] = &[("savestate_auto_save", "true"), ("savestate_auto_load", "true")];

fn join(host: &Setup, guest: &Setup, settings: &[(&str, &str)]) -> [RetroArch; 2] {
    let host = RetroArch::start(host, "host", settings, &[]);
    host.wait_to_hear("Room K7QM-2XWD is open");
    let guest = RetroArch::start(guest, "join", settings, &[]);
    guest.wait_to_hear("You joined Ada's game");
    [host, guest]
}

/// The guest's press shows on the host, and the host's on the guest.
pub(crate) fn trade_presses(host: &RetroArch, guest: &RetroArch) {
    for (seat, presser, watcher) in [(1, guest, host), (0, host, guest)] {
        for down in [true, false] {
            presser.press(A, down);
            watcher.wait_for_byte(witness::PADS + seat, down.into());
        }
    }
}

pub(crate) fn report(setup: &Setup) -> serde_json::Value {
    serde_json::from_slice(&fs::read(setup.records("match-").pop().unwrap()).unwrap()).unwrap()
}

#[test]
fn two_retroarchs_play_the_built_in_game_and_efp() {
    for game in [PathBuf::new(), games::efp()] {
        let (host, guest, _) = Setup::on_loopback();
        let [host, guest] = join(&Setup { game: game.clone(), ..host }, &Setup { game, ..guest }, &[]);
        for step in 0..200 {
            // efp reads only pad 1, so no one guesses wrong unless the guest is ahead when the host presses.
            if step % 40 == 0 {
                host.process.signal(libc::SIGSTOP);
                for _ in 0..6 {
                    guest.next_frame();
                }
            }
            [&host, &guest][step % 2].press([A, UP][step / 2 % 2], step % 8 < 4);
            host.process.signal(libc::SIGCONT);
            for _ in 0..2 {
                host.next_frame();
            }
        }
        let guest = guest.quit();
        host.wait_to_hear("Ben left");
        let host = host.quit();
        let reports = [&host, &guest].map(report);
        assert!(
            reports.iter().all(|report| report["hashes_compared"].as_u64() >= Some(5) && report["desyncs"] == 0),
            "{reports:?}"
        );
        assert!(reports.iter().any(|report| report["rollbacks"].as_u64() > Some(0)), "{reports:?}");
        assert!(fs::read_to_string(host.folder.path().join("core.opt")).unwrap().contains("contra_netplay = \"off\""));
    }
}

#[test]
fn a_patched_game_in_a_zip_joins_a_plain_one_with_the_same_patch_in_another_format() {
    let (host, guest, _) = Setup::on_loopback();
    let [_, (_, bps), (_, ups)] = games::patches_for(&WITNESS, witness::CONSTANT_IN_FILE, 0x55);
    fs::write(host.game.with_extension("bps"), bps).unwrap();
    let archive = guest.folder.path().join("set.zip");
    fs::write(archive.with_extension("ups"), ups).unwrap();
    contra_tests::run(std::process::Command::new("zip").arg("-jm").arg(&archive).arg(&guest.game));
    let [host, guest] = join(&host, &Setup { game: archive, ..guest }, &[]);
    host.wait_for_byte(witness::CONSTANT, 0x55);
    trade_presses(&host, &guest);
}

#[test]
fn a_compressed_save_in_another_cores_folder_is_offered_and_copied() {
    let settings = [("sort_savefiles_enable", "true"), ("save_file_compression", "true")];
    let keepsake = 0x6000 + witness::KEEPSAKE;
    let earlier = RetroArch::start(&Setup::on_loopback().0, "off", &settings, &[]);
    earlier.play(5);
    earlier.command(&format!("WRITE_CORE_MEMORY {keepsake:x} AA"));
    earlier.wait_for_byte(keepsake, 0xAA);
    earlier.play(5);
    let setup = earlier.quit();
    let other_folder = setup.folder.path().join("Nestopia");
    fs::rename(setup.folder.path().join("Contra"), &other_folder).unwrap();
    let other_path = other_folder.join(setup.game.with_extension("srm").file_name().unwrap());
    let other_save = fs::read(&other_path).unwrap();
    assert!(other_save.starts_with(b"#RZIP"));

    let retroarch = RetroArch::start(&setup, "off", &settings, &[]);
    retroarch.wait_to_hear("Found the save Nestopia/").open_screen().choose("Other saves").choose("Nestopia");
    retroarch.wait_to_hear("restarts from a copy").wait_for_byte(keepsake, 0xAA);
    let later = RetroArch::start(&retroarch.quit(), "off", &settings, &[]);
    later.wait_for_byte(keepsake, 0xAA);
    assert!(!later.log().contains("Found the save") && fs::read(other_path).unwrap() == other_save);
}

#[test]
fn a_game_from_a_zip_joins_the_plain_file() {
    let (host, guest, _) = Setup::on_loopback();
    let guest = guest.with_game("ÉDITION.NES", &WITNESS);
    let archive = guest.folder.path().join("set.zip");
    contra_tests::run(std::process::Command::new("zip").arg("-j").arg(&archive).arg(&guest.game));
    let [host, guest] = join(&host, &Setup { game: archive, ..guest }, &[]);
    trade_presses(&host, &guest);
}

/// The witness cartridge writes the first six bytes whenever it runs, and reads the keepsake.
fn give_save(setup: &Setup, mark: u8, len: usize) -> PathBuf {
    let path = setup.folder.path().join("witness.srm");
    fs::write(&path, vec![mark; len]).unwrap();
    path
}

#[test]
fn the_guests_srm_is_its_own_however_the_match_ends() {
    for ending in ["guest quits", "guest is killed", "host quits", "host is killed"] {
        let (host, guest, _) = Setup::on_loopback();
        let (hosts, guests) = (give_save(&host, 0xAA, 0x2000), give_save(&guest, 0xBB, 0x8000));
        let [host, guest] = join(&host, &guest, ON_EXIT_AND_START);
        guest.wait_for_byte(0x6000 + witness::KEEPSAKE, 0xAA);
        guest.press(A, true);
        host.wait(|| fs::read(&hosts).ok().filter(|save| save.get(witness::SAVED_PADS + 1) == Some(&1)));
        // RetroArch saves every second, so by now the file has all that the guest's own game wrote.
        host.play(150);
        let own = fs::read(&guests).unwrap();
        assert!(own.len() == 0x8000 && own[6..].iter().all(|&byte| byte == 0xBB) && own[witness::SAVED_PADS + 1] != 1);
        match ending {
            "guest quits" => {
                let again = RetroArch::start(&guest.quit(), "off", ON_EXIT_AND_START, &[]);
                again.wait_to_hear("This is your own game").wait_for_byte(0x6000 + witness::KEEPSAKE, 0xBB);
                again.play(150);
                again.quit();
                let later = fs::read(&guests).unwrap();
                assert!(later[..6] != own[..6] && later[6..] == own[6..], "its own game saves again");
                continue;
            }
            "guest is killed" => drop(guest),
            "host quits" => {
                host.quit();
                guest.wait_to_hear("Back to your own game").wait_for_byte(0x6000 + witness::KEEPSAKE, 0xBB);
                guest.quit();
                assert!(fs::read(&guests).unwrap()[6..] == own[6..]);
                continue;
            }
            _ => {
                drop(host);
                guest.wait_to_hear("Lost the link");
                guest.quit();
            }
        }
        assert!(fs::read(&guests).unwrap() == own, "{ending}");
    }
}

#[test]
fn the_hosts_srm_has_only_confirmed_frames() {
    let (host, guest, _) = Setup::on_loopback();
    let save = give_save(&host, 0xAA, 0x2000);
    let [host, guest] = join(&host, &guest, &[]);
    trade_presses(&host, &guest);
    guest.process.signal(libc::SIGSTOP);
    host.play(8);
    host.press(A, true);
    host.wait_to_hear("Lost the link").wait_for_byte(witness::PADS, 1);
    let shown = host.wait(|| host.read(witness::DIGEST, 4));
    host.quit();
    let save = fs::read(save).unwrap();
    assert!(save[..4] != shown && save[witness::SAVED_PADS] == 0 && save[witness::KEEPSAKE] == 0xAA);
}

#[test]
fn hotkeys_and_run_ahead_neither_desync_a_match_nor_open_a_second_room() {
    for second_instance in ["false", "true"] {
        let settings = [
            ("run_ahead_enabled", "true"),
            ("run_ahead_frames", "2"),
            ("run_ahead_secondary_instance", second_instance),
        ];
        let (host, guest, _) = Setup::on_loopback();
        let [host, guest] = join(&host, &guest, &settings);
        for player in [&host, &guest] {
            for hotkey in ["SAVE_STATE", "FAST_FORWARD", "RESET", "LOAD_STATE", "SLOWMOTION", "SLOWMOTION"] {
                player.command(hotkey);
                trade_presses(&host, &guest);
            }
        }
        guest.wait_to_hear("Ada loaded a state").wait_to_hear("Only the host can load a state").command("PAUSE_TOGGLE");
        host.wait_to_hear("Ben paused");
        guest.command("PAUSE_TOGGLE");
        host.play(120);
        for player in [&host, &guest] {
            assert_eq!(
                (player.log().matches("Run-ahead is off during").count(), player.log().matches("desync").count()),
                (1, 0)
            );
        }
        assert_eq!(host.log().matches("is open.").count(), 1);
    }
}

#[test]
fn alone_rewind_and_both_kinds_of_run_ahead_work() {
    let (setup, ..) = Setup::on_loopback();
    let player = RetroArch::start(&setup, "off", &[("rewind_enable", "true")], &[]);
    player.play(120);
    let reached = player.frame();
    player.wait(|| {
        for _ in 0..4 {
            player.command("REWIND");
        }
        (player.frame() < reached).then_some(())
    });
    player.quit();
    for second_instance in ["false", "true"] {
        let settings = [
            ("run_ahead_enabled", "true"),
            ("run_ahead_frames", "2"),
            ("run_ahead_secondary_instance", second_instance),
        ];
        let player = RetroArch::start(&setup, "off", &settings, &[]);
        player.play(10);
        for down in [true, false, true] {
            player.press(A, down);
            player.wait_for_byte(witness::PADS, down.into());
        }
        player.wait_for_byte(witness::CHANGES, 3);
        assert!(
            !player.log().contains("Run-Ahead has been disabled") && !player.log().contains("Can't"),
            "{}",
            player.log()
        );
        player.quit_as_by_ctrl_c();
    }
}

#[test]
fn retroarchs_own_netplay_works_and_keeps_ours_off() {
    let (host, guest, _) = Setup::on_loopback();
    let port = free_address().port().to_string();
    let host = RetroArch::start(&host, "host", &[], &["--host", "--port", &port]);
    host.wait_to_hear("RetroArch's own netplay is on");
    let guest = RetroArch::start(&guest, "off", &[], &["--connect", "127.0.0.1", "--port", &port]);
    guest.wait(|| guest.log().contains("joined as player 2").then_some(()));
    trade_presses(&host, &guest);
    assert!(!host.log().contains("is open."));
}
