//! Debian's RetroArch, headless, driven through its network commands.

use std::{fs, net::UdpSocket, path::PathBuf, process::Stdio, time::Duration};

use contra_tests::{
    PATIENCE, Process,
    games::{self, WITNESS, witness},
    network::assert_isolated,
    poll_for, project_file,
    remote::{CODE, Setup, free_address},
};

const A: i32 = 8;
const UP: i32 = 4;
const ON_EXIT_AND_START: &[(&str, &str)] = &[("savestate_auto_save", "true"), ("savestate_auto_load", "true")];

struct RetroArch {
    setup: Setup,
    process: Process,
    commands: UdpSocket,
    pad: UdpSocket,
}

impl RetroArch {
    fn start(setup: &Setup, netplay: &str, settings: &[(&str, &str)], arguments: &[&str]) -> Self {
        assert_isolated();
        let folder = setup.folder.path();
        let line = |key: &str, value: &str| format!("{key} = \"{value}\"\n");
        let [commands, pad] = [(); 2].map(|()| {
            let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
            socket
                .connect(free_address())
                .and_then(|()| socket.set_read_timeout(Some(Duration::from_millis(200))))
                .unwrap();
            socket
        });
        let mut config: String = settings.iter().map(|(key, value)| line(key, value)).collect();
        config += &fs::read_to_string(project_file("scripts/retroarch.cfg")).unwrap();
        config.extend(
            ["video_driver", "audio_driver", "input_driver", "input_joypad_driver"].map(|key| line(key, "null")),
        );
        config.extend(
            ["network_cmd_enable", "network_remote_enable", "network_remote_enable_user_p1"]
                .map(|key| line(key, "true")),
        );
        let folders = [
            "system_directory",
            "savefile_directory",
            "savestate_directory",
            "libretro_directory",
            "libretro_info_path",
            "cache_directory",
        ];
        config.extend(folders.map(|key| line(key, folder.to_str().unwrap())));
        config.extend(
            [("network_cmd_port", &commands), ("network_remote_base_port", &pad)]
                .map(|(key, socket)| line(key, &socket.peer_addr().unwrap().port().to_string())),
        );
        config += &(line("netplay_nickname", &setup.name)
            + &line("core_options_path", folder.join("core.opt").to_str().unwrap()));
        fs::write(folder.join("retroarch.cfg"), config + &line("autosave_interval", "1")).unwrap();
        let code: String = (1..)
            .zip(CODE.chars())
            .map(|(place, symbol)| line(&format!("contra_room_{place}"), &symbol.to_string()))
            .collect();
        fs::write(folder.join("core.opt"), code + &line("contra_netplay", netplay)).unwrap();
        fs::copy(project_file("contra_libretro.info"), folder.join("contra_libretro.info")).unwrap();
        let core = folder.join("contra_libretro.so");
        if !core.exists() {
            // RetroArch finds the info file by the core's real name, so a symbolic link won't do.
            fs::copy(&setup.core, &core).unwrap();
        }

        let mut command = setup.command("retroarch");
        command
            .arg("--verbose")
            .arg("--config")
            .arg(folder.join("retroarch.cfg"))
            .arg("--libretro")
            .arg(core)
            .args(arguments);
        command.args((setup.game != PathBuf::new()).then_some(&setup.game));
        command
            .env("HOME", folder)
            .env("XDG_CONFIG_HOME", folder)
            .env("TMPDIR", folder)
            .env("DBUS_FATAL_WARNINGS", "0");
        let process = Process(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(fs::File::create(folder.join("log")).unwrap())
                .spawn()
                .unwrap(),
        );
        let retroarch = Self { setup: setup.clone(), process, commands, pad };
        retroarch.wait_to_hear("Loaded");
        retroarch
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.setup.folder.path().join("log")).unwrap()).into()
    }

    #[track_caller]
    fn wait<T>(&self, ask: impl FnMut() -> Option<T>) -> T {
        let Some(answer) = poll_for(PATIENCE, ask) else {
            panic!("{} waited in vain:\n{}", self.setup.name, self.log())
        };
        answer
    }

    #[track_caller]
    fn wait_to_hear(&self, words: &str) -> &Self {
        self.wait(|| self.log().lines().any(|line| line.contains("[Contra]") && line.contains(words)).then_some(self))
    }

    fn command(&self, command: &str) {
        let _ = self.commands.send(command.as_bytes());
    }

    /// Through the core's memory map.
    fn read(&self, address: usize, len: usize) -> Option<Vec<u8>> {
        self.command(&format!("READ_CORE_MEMORY {address:x} {len}"));
        let mut reply = [0; 1024];
        let reply_len = self.commands.recv(&mut reply).ok()?;
        let mut words = str::from_utf8(&reply[..reply_len]).ok()?.split_whitespace().skip(1);
        (usize::from_str_radix(words.next()?, 16) == Ok(address))
            .then(|| words.map(|byte| u8::from_str_radix(byte, 16).ok()).collect())?
    }

    #[track_caller]
    fn wait_for_byte(&self, address: usize, value: u8) {
        self.wait(|| self.read(address, 1).filter(|bytes| bytes == &[value]));
    }

    fn frame(&self) -> u32 {
        witness::frame(&self.wait(|| self.read(0, 4).filter(|bytes| bytes.len() == 4)))
    }

    /// For any game: RetroArch answers commands once a frame, and two that are a moment apart get different frames.
    fn next_frame(&self) {
        let mut answers = 0;
        self.wait(|| {
            answers += usize::from(self.read(0, 1).is_some());
            (answers == 2).then_some(())
        });
    }

    fn play(&self, frames: u32) {
        let end = self.frame() + frames;
        self.wait(|| (self.frame() >= end).then_some(()));
    }

    fn press(&self, button: i32, down: bool) {
        let message = [0, 1, 0, button, down.into()].map(i32::to_le_bytes);
        self.pad.send(message.as_flattened()).unwrap();
    }

    fn quit(mut self) -> Setup {
        // RetroArch can miss a hotkey that comes by network.
        let status = poll_for(PATIENCE, || {
            self.command("QUIT");
            self.read(0, 1);
            self.process.0.try_wait().unwrap()
        });
        assert!(status.is_some_and(|status| status.success()), "{status:?}\n{}", self.log());
        self.setup
    }
}

fn join(host: &Setup, guest: &Setup, settings: &[(&str, &str)]) -> [RetroArch; 2] {
    let host = RetroArch::start(host, "host", settings, &[]);
    host.wait_to_hear("Room K7QM-2XWD is open");
    let guest = RetroArch::start(guest, "join", settings, &[]);
    guest.wait_to_hear("You joined Ada's game");
    [host, guest]
}

/// The guest's press shows on the host, and the host's on the guest.
fn trade_presses(host: &RetroArch, guest: &RetroArch) {
    for (seat, presser, watcher) in [(1, guest, host), (0, host, guest)] {
        for down in [true, false] {
            presser.press(A, down);
            watcher.wait_for_byte(witness::PADS + seat, down.into());
        }
    }
}

fn report(setup: &Setup) -> serde_json::Value {
    serde_json::from_slice(&fs::read(setup.records("match-").pop().unwrap()).unwrap()).unwrap()
}

#[test]
fn two_retroarchs_play_the_built_in_game_and_efp() {
    for game in [PathBuf::new(), games::efp()] {
        let (host, guest, _) = Setup::on_loopback();
        let [host, guest] = join(&Setup { game: game.clone(), ..host }, &Setup { game, ..guest }, &[]);
        for step in 0..200 {
            [&host, &guest][step % 2].press([A, UP][step / 2 % 2], step % 8 < 4);
            (0..2).for_each(|_| host.next_frame());
        }
        let guest = guest.quit();
        host.wait_to_hear("Ben left");
        let host = host.quit();
        let reports = [&host, &guest].map(report);
        assert!(
            reports.iter().all(|report| report["hashes_compared"].as_u64() >= Some(5) && report["desyncs"] == 0),
            "{reports:?}"
        );
        assert!(reports.iter().any(|report| report["rollbacks"].as_u64() > Some(0)));
        assert!(fs::read_to_string(host.folder.path().join("core.opt")).unwrap().contains("contra_netplay = \"off\""));
    }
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
                again.wait_to_hear("private copy").wait_for_byte(0x6000 + witness::KEEPSAKE, 0xAA);
                again.play(150);
                again.quit();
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
        (0..4).for_each(|_| player.command("REWIND"));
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
        // It is killed, since RetroArch can miss every QUIT command while it runs ahead.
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
