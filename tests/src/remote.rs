//! A test's hold on a player's process.

use std::{
    cell::RefCell,
    fs,
    io::BufReader,
    net::{SocketAddr, UdpSocket},
    os::{
        fd::AsRawFd,
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr as UnixAddress, UnixDatagram},
    },
    path::{Path, PathBuf},
    process::{ChildStdin, ChildStdout, Command, Stdio},
    rc::Rc,
    time::Duration,
};

use tempfile::TempDir;

use crate::{
    PATIENCE, Process,
    games::WITNESS,
    player::{self, Order, View},
    poll_for,
    room_screen::AtThePad,
};

pub const CODE: &str = "K7QM2XWD";
pub const NTSC: f64 = 60.0988;
/// A, B, Up and Left: none cancels another, and none pauses a game.
pub const SAFE_BUTTONS: u16 = 0x53;

/// Everything about a player that is fixed before its process starts. Clones share the folder.
#[derive(Clone)]
pub struct Setup {
    pub name: String,
    pub core: PathBuf,
    pub game: PathBuf,
    pub folder: Rc<TempDir>,
    pub namespace: Option<String>,
    pub seed: u64,
    pub environment: Vec<(&'static str, String)>,
}

impl Setup {
    /// It plays the witness cartridge. A `config` must keep the player off the real network.
    pub fn new(name: &str, config: &str) -> Self {
        let folder = Rc::new(tempfile::tempdir().unwrap());
        fs::write(folder.path().join("contra.toml"), config).unwrap();
        skip_the_hint(folder.path());
        let (core, seed) = (crate::built_core(), name.bytes().map(u64::from).sum());
        Self { name: name.into(), core, game: PathBuf::new(), folder, namespace: None, seed, environment: Vec::new() }
            .with_game("witness.nes", &WITNESS)
    }

    /// A host and a guest on loopback, and the host's address.
    pub fn on_loopback() -> (Self, Self, SocketAddr) {
        let address = free_address();
        (Self::new("Ada", &format!("bind = '{address}'")), Self::guest_of("Ben", address), address)
    }

    pub fn guest_of(name: &str, address: SocketAddr) -> Self {
        Self::new(name, &format!("bind = '127.0.0.1'\nhost_address = '{address}'"))
    }

    pub fn with_game(mut self, file_name: &str, rom: &[u8]) -> Self {
        self.game = self.folder.path().join(file_name);
        fs::write(&self.game, rom).unwrap();
        self
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        crate::network::command_in(self.namespace.as_deref(), program.as_ref())
    }

    /// With the game loaded and the code entered, but no frame run.
    pub fn load(&self) -> Remote {
        let remote = self.start();
        remote.enter_code(CODE).order(Order::Load(self.game.clone()));
        remote
    }

    /// With nothing loaded.
    pub fn start(&self) -> Remote {
        let mut command = self.command(crate::lab_program());
        command.arg("player").arg(&self.core).arg(self.folder.path()).arg(self.seed.to_string());
        // So that no test opens the real microphone of whoever runs it.
        command.env("ALSA_CONFIG_PATH", "/dev/null");
        command.envs(self.environment.clone());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let pipes = RefCell::new((child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap())));
        let remote = Remote { setup: self.clone(), process: Process(child), pipes };
        remote.order(Order::Name(self.name.clone()));
        remote
    }

    /// The files that matches have left, oldest first.
    pub fn records(&self, prefix: &str) -> Vec<PathBuf> {
        let paths =
            fs::read_dir(self.folder.path().join("contra")).into_iter().flatten().map(|entry| entry.unwrap().path());
        let mut paths: Vec<_> =
            paths.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with(prefix)).collect();
        paths.sort();
        paths
    }
}

/// Makes it the folder of a player who has started the core before.
pub fn skip_the_hint(folder: &Path) {
    fs::create_dir_all(folder.join("contra")).unwrap();
    fs::write(folder.join("contra/player.json"), r#"{"format": 1, "has_seen_hint": true}"#).unwrap();
}

/// A frontend's folder in which Contra draws nothing over the game.
pub fn folder_without_hint() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    skip_the_hint(folder.path());
    folder
}

/// Below the ports that the system hands out, so that nothing takes it meanwhile. A name that lasts as long as this
/// process keeps other tests, in any process, from choosing it.
pub fn free_address() -> SocketAddr {
    let claim = |port: u16| {
        let name = UnixAddress::from_abstract_name(format!("contra-test-port-{port}")).unwrap();
        let claim = UnixDatagram::bind_addr(&name).ok()?;
        let address = UdpSocket::bind(("127.0.0.1", port)).ok()?.local_addr().unwrap();
        std::mem::forget(claim);
        Some(address)
    };
    (10_000..30_000).find_map(claim).expect("a free port")
}

/// Dropping it is `kill -9`.
pub struct Remote {
    pub setup: Setup,
    pub process: Process,
    pipes: RefCell<(ChildStdin, BufReader<ChildStdout>)>,
}

impl Remote {
    pub fn order(&self, order: Order) -> View {
        self.order_within(PATIENCE, order)
    }

    pub fn order_within(&self, time: Duration, order: Order) -> View {
        let (input, output) = &mut *self.pipes.borrow_mut();
        player::send(input, &order);
        let mut answer = libc::pollfd { fd: output.get_ref().as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: it is given one `pollfd`.
        let ready = unsafe { libc::poll(&mut answer, 1, time.as_millis() as i32) };
        assert!(ready != 0, "{}'s frontend hung for {time:?} on {order:?}", self.setup.name);
        player::receive(output).unwrap_or_else(|| panic!("{}'s frontend died on {order:?}", self.setup.name))
    }

    pub fn look(&self) -> View {
        self.order(Order::Look)
    }

    pub fn set(&self, option: &str, value: &str) -> &Self {
        self.order(Order::Option(format!("contra_{option}"), value.into()));
        self
    }

    pub fn enter_code(&self, code: &str) -> &Self {
        (1..)
            .zip(code.chars())
            .fold(self, |remote, (place, symbol)| remote.set(&format!("room_{place}"), &symbol.to_string()))
    }

    /// Sets `contra_netplay`, and runs frames.
    pub fn go(&self, netplay: &str) -> &Self {
        self.set("netplay", netplay).order(Order::Pace(Some(NTSC)));
        self
    }

    /// Leaves a picture in `target/screenshots`, for a person to look at.
    pub fn photograph(&self, name: &str) -> &Self {
        let folder = crate::project_file("target/screenshots");
        fs::create_dir_all(&folder).unwrap();
        self.order(Order::Screenshot(folder.join(format!("screen-{name}.png"))));
        self
    }

    pub fn type_keys(&self, text: &str) -> &Self {
        self.order(Order::Type(text.into()));
        self
    }

    pub fn mash(&self, rate: f64) -> &Self {
        self.order(Order::Mash { buttons: SAFE_BUTTONS, rate });
        self
    }

    pub fn watch(&self) -> &Self {
        self.order(Order::Watch { traces: false });
        self
    }

    #[track_caller]
    pub fn wait_within(&self, time: Duration, holds: impl Fn(&View) -> bool) -> View {
        let Some(view) = poll_for(time, || Some(self.look()).filter(&holds)) else {
            let view = self.look();
            panic!(
                "{} waited {time:?} in vain, at frame {}, and was told {:#?}",
                self.setup.name,
                view.frame(),
                view.messages
            );
        };
        view
    }

    #[track_caller]
    pub fn wait(&self, holds: impl Fn(&View) -> bool) -> View {
        self.wait_within(PATIENCE, holds)
    }

    #[track_caller]
    pub fn wait_to_hear(&self, words: &str) -> View {
        self.wait(|view| view.times_said(words) > 0)
    }

    /// Waits for that many more runs.
    #[track_caller]
    pub fn play(&self, runs: u32) -> View {
        let end = self.look().tally.runs + runs;
        self.wait_within(PATIENCE + Duration::from_millis(25) * runs, |view| view.tally.runs >= end)
    }

    /// Unloads the game, and returns the report of its last match.
    pub fn finish(&self) -> serde_json::Value {
        self.order(Order::Unload);
        serde_json::from_slice(&fs::read(self.setup.records("match-").last().expect("a report")).unwrap()).unwrap()
    }
}

impl AtThePad for Remote {
    fn tap(&self, button: u16) {
        self.order(Order::Tap(button));
    }

    fn log_lines(&self) -> Vec<String> {
        self.look().log
    }
}
