//! Debian's RetroArch, headless, driven through its network commands.

use std::{fs, net::UdpSocket, path::PathBuf, process::Stdio, time::Duration};

use crate::{
    PATIENCE, Process,
    frontend::BUTTONS,
    games::witness,
    link,
    network::{assert_isolated, in_namespace},
    poll_for, project_file,
    remote::{CODE, Setup, free_address},
    room_screen::AtThePad,
};

pub struct RetroArch {
    pub setup: Setup,
    pub process: Process,
    commands: UdpSocket,
    pad: UdpSocket,
    /// Where the log of the game that is loaded starts.
    log_from: usize,
}

impl RetroArch {
    pub fn start(setup: &Setup, netplay: &str, settings: &[(&str, &str)], arguments: &[&str]) -> Self {
        let retroarch = Self::launch(setup, netplay, settings, arguments);
        retroarch.wait_to_hear("Loaded");
        retroarch
    }

    /// The same for any core, with no wait for its game.
    pub fn launch(setup: &Setup, netplay: &str, settings: &[(&str, &str)], arguments: &[&str]) -> Self {
        assert_isolated();
        let folder = setup.folder.path();
        let line = |key: &str, value: &str| format!("{key} = \"{value}\"\n");
        let [commands, pad] = [(); 2].map(|()| {
            let socket = in_namespace(setup.namespace.as_deref(), || UdpSocket::bind("127.0.0.1:0").unwrap());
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
        let is_link = link::is_link(&setup.core);
        let core = folder.join(if is_link { "cores/contra_link_libretro.so" } else { "contra_libretro.so" });
        config += &line("libretro_directory", core.parent().unwrap().to_str().unwrap());
        let folders =
            ["system_directory", "savefile_directory", "savestate_directory", "libretro_info_path", "cache_directory"];
        config.extend(folders.map(|key| line(key, folder.to_str().unwrap())));
        config.extend(
            [("network_cmd_port", &commands), ("network_remote_base_port", &pad)]
                .map(|(key, socket)| line(key, &socket.peer_addr().unwrap().port().to_string())),
        );
        config += &(line("netplay_nickname", &setup.name)
            + &line("core_options_path", folder.join("core.opt").to_str().unwrap()));
        fs::write(folder.join("retroarch.cfg"), config + &line("autosave_interval", "1")).unwrap();
        let code: String = (1..)
            .zip(CODE.chars().filter(|_| netplay != "off"))
            .map(|(place, symbol)| line(&format!("contra_room_{place}"), &symbol.to_string()))
            .collect();
        fs::write(folder.join("core.opt"), code + &line("contra_netplay", netplay)).unwrap();
        for info in ["contra_libretro.info", "contra_link_libretro.info"] {
            fs::copy(project_file(info), folder.join(info)).unwrap();
        }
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
        Self { setup: setup.clone(), process, commands, pad, log_from: 0 }
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.setup.folder.path().join("log")).unwrap()[self.log_from..]).into()
    }

    #[track_caller]
    pub fn wait<T>(&self, ask: impl FnMut() -> Option<T>) -> T {
        let Some(answer) = poll_for(PATIENCE, ask) else {
            panic!("{} waited in vain:\n{}", self.setup.name, self.log())
        };
        answer
    }

    #[track_caller]
    pub fn wait_to_hear(&self, words: &str) -> &Self {
        self.wait(|| self.log().lines().any(|line| line.contains("[Contra]") && line.contains(words)).then_some(self))
    }

    pub fn command(&self, command: &str) {
        let _ = self.commands.send(command.as_bytes());
    }

    /// Through the core's memory map.
    pub fn read(&self, address: usize, len: usize) -> Option<Vec<u8>> {
        self.command(&format!("READ_CORE_MEMORY {address:x} {len}"));
        let mut reply = [0; 1024];
        let reply_len = self.commands.recv(&mut reply).ok()?;
        let mut words = str::from_utf8(&reply[..reply_len]).ok()?.split_whitespace().skip(1);
        (usize::from_str_radix(words.next()?, 16) == Ok(address))
            .then(|| words.map(|byte| u8::from_str_radix(byte, 16).ok()).collect())?
    }

    #[track_caller]
    pub fn wait_for_byte(&self, address: usize, value: u8) {
        self.wait(|| self.read(address, 1).filter(|bytes| bytes == &[value]));
    }

    pub fn frame(&self) -> u32 {
        witness::frame(&self.wait(|| self.read(0, 4).filter(|bytes| bytes.len() == 4)))
    }

    /// For any game: RetroArch answers commands once a frame, and two that are a moment apart get different frames.
    pub fn next_frame(&self) {
        let mut answers = 0;
        self.wait(|| {
            answers += usize::from(self.read(0, 1).is_some());
            (answers == 2).then_some(())
        });
    }

    pub fn play(&self, frames: u32) {
        let end = self.frame() + frames;
        self.wait(|| (self.frame() >= end).then_some(()));
    }

    pub fn press(&self, button: i32, down: bool) {
        let message = [0, 1, 0, button, down.into()].map(i32::to_le_bytes);
        self.pad.send(message.as_flattened()).unwrap();
    }

    /// Closes the content, and loads the first game in the history through the menu.
    pub fn close_and_load_again(mut self) -> Self {
        self.log_from = fs::metadata(self.setup.folder.path().join("log")).unwrap().len() as usize;
        self.command("CLOSE_CONTENT");
        self.wait(|| self.log().contains("Unloading game").then_some(()));
        self.wait(|| {
            self.command("MENU_A");
            for _ in 0..4 {
                self.read(0, 1);
            }
            self.log().contains("[Contra] Loaded").then_some(())
        });
        self
    }

    pub fn quit(mut self) -> Setup {
        // RetroArch can miss a hotkey that comes by network.
        let status = poll_for(PATIENCE, || {
            self.command("QUIT");
            self.read(0, 1);
            self.process.0.try_wait().unwrap()
        });
        assert!(status.is_some_and(|status| status.success()), "{status:?}\n{}", self.log());
        self.setup
    }

    /// RetroArch shuts down as cleanly as for [`Self::quit`], whose command it can miss for good while it runs ahead.
    pub fn quit_as_by_ctrl_c(mut self) {
        self.process.signal(libc::SIGINT);
        let status = poll_for(PATIENCE, || self.process.0.try_wait().unwrap());
        assert!(status.is_some_and(|status| status.success()), "{status:?}\n{}", self.log());
        assert!(self.log().contains("Unloading core"), "{}", self.log());
    }
}

impl AtThePad for RetroArch {
    /// RetroArch takes one pad message a frame.
    fn tap(&self, button: u16) {
        let button = BUTTONS[button.trailing_zeros() as usize] as i32;
        self.next_frame();
        for down in [true, false] {
            self.press(button, down);
        }
        for _ in 0..2 {
            self.next_frame();
        }
    }

    fn log_lines(&self) -> Vec<String> {
        self.log().lines().map(String::from).collect()
    }
}
