//! The builds for ARM and for Windows against the one for x86-64 Linux, under qemu-user and Wine.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    ops::Range,
    path::{Path, PathBuf},
    process::{ChildStdin, ChildStdout, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use contra_tests::{
    PATIENCE, Process,
    games::{self, witness},
    network::assert_isolated,
    remote::{CODE, NTSC, SAFE_BUTTONS, Setup},
    scripts::pads_at,
};

const FRAMES: u32 = 10_000;
const SAVED_AT: u32 = 5_000;
const FRAMES_AFTER_A_LOAD: u32 = 500;
const FRAMES_OF_A_MATCH: u32 = 1_500;

#[derive(Clone, Copy, Debug)]
enum Platform {
    Linux,
    Arm64,
    Arm32,
    Windows,
}

/// `contra-portable` with the core, both built for one platform.
struct Machine {
    _process: Process,
    orders: ChildStdin,
    answers: BufReader<ChildStdout>,
    heard: String,
}

impl Machine {
    fn start(platform: Platform, setup: &Setup) -> Self {
        assert_isolated();
        let builds = PathBuf::from(env::var_os("CONTRA_BUILDS").expect("run this through `make test-platforms`"));
        let (target, runner, program, core, name) = match platform {
            Platform::Linux => ("x86_64-unknown-linux-gnu", "env", "contra-portable", "core.so", "x86_64 linux"),
            Platform::Arm32 => ("armv7-unknown-linux-gnueabihf", "qemu-arm", "contra-portable", "core.so", "arm linux"),
            Platform::Arm64 => {
                ("aarch64-unknown-linux-gnu", "qemu-aarch64", "contra-portable", "core.so", "aarch64 linux")
            }
            Platform::Windows => ("x86_64-pc-windows-gnu", "wine", "contra-portable.exe", "core.dll", "x86_64 windows"),
        };
        let built = builds.join(target).join("release");
        let mut command = Command::new(runner);
        command.args([&built.join(program), &built.join(core), setup.folder.path()]);
        command.env("WINEPREFIX", builds.join("wine")).env("WINEDEBUG", "-all");
        // So that Wine fetches neither Mono nor Gecko, and no real microphone or window opens.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe,winepulse.drv=");
        command.env("ALSA_CONFIG_PATH", "/dev/null").env_remove("DISPLAY");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (orders, answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let mut machine = Self { _process: Process(child), orders, answers, heard: String::new() };
        assert_eq!(machine.order("platform"), name);
        // What Auto takes depends on the computer's speed, and pictures are compared.
        machine.order("option\tcontra_run_ahead\toff");
        machine
    }

    fn order(&mut self, order: &str) -> String {
        self.orders.write_all(format!("{order}\n").as_bytes()).unwrap();
        let mut answer = String::new();
        assert!(self.answers.read_line(&mut answer).unwrap() > 0, "the frontend died on {order:?}");
        answer.trim_end().into()
    }

    fn with_file(&mut self, order: &str, file: &Path) {
        self.order(&format!("{order}\t{}", file.display()));
    }

    /// The hashes of RAM and picture after each frame.
    fn play(&mut self, frames: Range<u32>) -> Vec<String> {
        let play_frame = |[first, second]: [u16; 2]| {
            self.order(&format!("run\t{first}\t{second}"));
            self.order("hashes")
        };
        frames.map(pads_at).map(play_frame).collect()
    }

    fn has_heard(&mut self, words: &str) -> bool {
        let news = self.order("messages");
        self.heard += &news;
        self.heard.contains(words)
    }
}

/// The witness cartridge is the setup's game.
fn all_games(setup: &Setup) -> Vec<PathBuf> {
    let more = env::var("CONTRA_GAMES").unwrap_or_default();
    [games::built_in(), games::efp(), setup.game.clone()].into_iter().chain(more.lines().map(PathBuf::from)).collect()
}

#[track_caller]
fn assert_same(ours: &[String], theirs: &[String], what: &str) {
    assert_eq!(ours.len(), theirs.len());
    let first_difference = ours.iter().zip(theirs).enumerate().find(|(_, (ours, theirs))| ours != theirs);
    assert_eq!(first_difference, None, "{what}");
}

fn emulates_as_linux_does(platform: Platform) {
    let (first, second, _) = Setup::on_loopback();
    let mut machines = [Machine::start(Platform::Linux, &first), Machine::start(platform, &second)];
    let states = [&first, &second].map(|setup| setup.folder.path().join("halfway.state"));
    for game in all_games(&first) {
        let name = game.file_name().unwrap().display();
        let [ours, theirs] = [0, 1].map(|side| {
            machines[side].with_file("load", &game);
            let before = machines[side].play(0..SAVED_AT);
            machines[side].with_file("save-state", &states[side]);
            [before, machines[side].play(SAVED_AT..FRAMES)].concat()
        });
        assert_same(&ours, &theirs, &format!("{name} from power-on"));

        let expected = &ours[SAVED_AT as usize..][..FRAMES_AFTER_A_LOAD as usize];
        for (machine, others_state) in machines.iter_mut().zip(states.iter().rev()) {
            machine.with_file("load", &game);
            machine.with_file("load-state", others_state);
            let played = machine.play(SAVED_AT..SAVED_AT + FRAMES_AFTER_A_LOAD);
            assert_same(expected, &played, &format!("{name} from {}", others_state.display()));
        }
        let changes = ours.windows(2).filter(|pair| pair[0] != pair[1]).count();
        assert!(changes > FRAMES as usize / 2, "{name} stands still, so it proves nothing");
        println!("{platform:?}, {name}: {FRAMES} frames agree, and each loads the other's state");
    }
}

/// A host and a guest.
struct Match([Machine; 2]);

impl Match {
    /// A frame on each, no faster than a NES.
    fn run(&mut self, pads: [u16; 2]) {
        let due = Instant::now() + Duration::from_secs_f64(NTSC.recip());
        for (machine, pad) in self.0.iter_mut().zip(pads) {
            machine.order(&format!("run\t{pad}\t0"));
        }
        thread::sleep(due.saturating_duration_since(Instant::now()));
    }

    #[track_caller]
    fn run_until(&mut self, pads: [u16; 2], holds: impl Fn(&mut [Machine; 2]) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !holds(&mut self.0) {
            assert!(Instant::now() < deadline, "waited in vain: {:#?}", self.0.each_ref().map(|side| &side.heard));
            self.run(pads);
        }
    }
}

fn play_a_match(platforms: [Platform; 2]) {
    let (host, guest, _) = Setup::on_loopback();
    let setups = [host, guest];
    let mut game = Match([0, 1].map(|side| Machine::start(platforms[side], &setups[side])));
    for (machine, setup) in game.0.iter_mut().zip(&setups) {
        for (place, symbol) in (1..).zip(CODE.chars()) {
            machine.order(&format!("option\tcontra_room_{place}\t{symbol}"));
        }
        // With no delay, each press is a rollback for the other.
        machine.order("option\tcontra_input_delay\t0");
        machine.with_file("load", &setup.game);
    }
    game.0[0].order("option\tcontra_netplay\thost");
    game.run_until([0; 2], |[host, _]| host.has_heard("is open"));
    game.0[1].order("option\tcontra_netplay\tjoin");
    game.run_until([0; 2], |[_, guest]| guest.has_heard("You joined"));

    for frame in 0..FRAMES_OF_A_MATCH {
        game.run(pads_at(frame).map(|pad| pad & SAFE_BUTTONS));
    }
    let pads = [0x41, 0x12];
    let shows_both = |machine: &mut Machine| {
        (0..2).all(|seat| machine.order(&format!("peek\t{}", witness::PADS + seat)) == pads[seat].to_string())
    };
    game.run_until(pads, |machines| machines.iter_mut().all(shows_both));

    for machine in game.0.iter_mut() {
        machine.order("unload");
    }
    let reports = setups.map(|setup| {
        let file = setup.records("match-").pop().expect("a report");
        serde_json::from_slice::<serde_json::Value>(&std::fs::read(file).unwrap()).unwrap()
    });
    for (report, platform) in reports.iter().zip(platforms) {
        let [compared, rollbacks, desyncs] =
            ["hashes_compared", "rollbacks", "desyncs"].map(|key| report[key].as_u64().unwrap());
        assert!(compared >= 20 && rollbacks > 0 && desyncs == 0, "{platform:?}: {report:#}");
        println!("{platform:?} as {}: {compared} hashes agree, over {rollbacks} rollbacks", report["role"]);
    }
}

#[test]
fn arm64_gives_the_same_hashes_and_trades_states() {
    emulates_as_linux_does(Platform::Arm64);
}

#[test]
fn arm32_gives_the_same_hashes_and_trades_states() {
    emulates_as_linux_does(Platform::Arm32);
}

#[test]
fn windows_gives_the_same_hashes_and_trades_states() {
    emulates_as_linux_does(Platform::Windows);
}

#[test]
fn arm64_hosts_and_joins_a_match() {
    play_a_match([Platform::Arm64, Platform::Linux]);
    play_a_match([Platform::Linux, Platform::Arm64]);
}

#[test]
fn arm32_hosts_and_joins_a_match() {
    play_a_match([Platform::Arm32, Platform::Linux]);
    play_a_match([Platform::Linux, Platform::Arm32]);
}

#[test]
fn windows_hosts_and_joins_a_match() {
    play_a_match([Platform::Windows, Platform::Linux]);
    play_a_match([Platform::Linux, Platform::Windows]);
}
