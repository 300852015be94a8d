//! Contra Link's part of `make bench`: what it adds to a frame, and its lag beside RetroArch's own netplay.
//! `docs/link.md` gives the methods.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use contra_tests::{
    frontend::Frontend,
    introspection,
    lag::median,
    link::{self, Computer, TESTED_SYSTEMS, pads},
    network::{GUEST, HOST, Network},
    project_file,
    remote::Setup,
    retroarch::RetroArch,
    scripts,
    switch::Link,
};
use libretro_rs::sys::RETRO_DEVICE_ID_JOYPAD_A;
use rand::{RngExt, SeedableRng, rngs::StdRng};

const GAMES_OF_EACH_SYSTEM: usize = 4;
const TURNS: usize = 5;
const UNTIMED_FRAMES: u32 = 200;
const TIMED_FRAMES: u32 = 400;

/// The time of each frame of scripted play from power-on, in microseconds.
fn time_frames(frontend: &Frontend, game: &Path) -> Vec<f64> {
    frontend.load_file(game);
    frontend.desk(|desk| desk.drops_picture = true);
    let timed = |frame| {
        let began = Instant::now();
        scripts::play_frame(frontend, frame);
        began.elapsed().as_secs_f64() * 1e6
    };
    (0..UNTIMED_FRAMES + TIMED_FRAMES).map(timed).collect::<Vec<_>>().split_off(UNTIMED_FRAMES as usize)
}

/// The mean over the frames, of each frame's best turn. That leaves out what else the computer was doing.
fn mean_of_best(turns: &[Vec<f64>]) -> f64 {
    let best = |frame: usize| turns.iter().map(|turn| turn[frame]).fold(f64::MAX, f64::min);
    (0..TIMED_FRAMES as usize).map(best).sum::<f64>() / f64::from(TIMED_FRAMES)
}

pub(crate) fn pass_through_cost(core: &Path, folders: &[String]) {
    println!("| System | Core | Game | By itself, µs | In Contra Link, µs | More |\n|---|---|---|---|---|---|");
    for system in &TESTED_SYSTEMS {
        let computer = Computer::with(&[system.core]);
        for game in system.games(folders, GAMES_OF_EACH_SYSTEM) {
            let (mut direct, mut linked) = (Vec::new(), Vec::new());
            for _ in 0..TURNS {
                let frontend = computer.direct(system.core);
                frontend.desk(|desk| desk.allows_extra_pictures = true);
                direct.push(time_frames(&frontend, &game));
                drop(frontend);
                let frontend = Frontend::new(core, &computer.folder());
                frontend.set_option("contra_run_ahead", "off");
                linked.push(time_frames(&frontend, &game));
            }
            let (direct, linked) = (mean_of_best(&direct), mean_of_best(&linked));
            let (name, more) = (game.file_stem().unwrap().display(), (linked / direct - 1.0) * 100.0);
            println!("| {} | {} | {name} | {direct:.0} | {linked:.0} | {more:.1}% |", system.name, system.core);
        }
    }
    println!();
}

const SNES_CORE: &str = "snes9x";
const PORT: u16 = 55435;
const PRESSES: usize = 120;

/// A frame that RetroArch showed.
struct ShownFrame {
    ended: Duration,
    /// Whether the game saw a button held, on each of the two pads.
    is_held: [bool; 2],
}

/// A change of one player's button, as it was sent to their RetroArch.
struct Press {
    seat: usize,
    sent: Duration,
    is_down: bool,
}

fn trace_path(setup: &Setup) -> PathBuf {
    setup.folder.path().join("trace")
}

/// Puts `tap.c` in front of that core, under Contra Link's name.
fn with_tap(setup: Setup, core: &Path) -> Setup {
    let tap = setup.folder.path().join("cores/contra_link_libretro.so");
    let mut gcc = Command::new("gcc");
    gcc.args(["-shared", "-fPIC", "-O2"]).arg(format!("-DTRACE={:?}", trace_path(&setup)));
    // The core may be known to the loader by a name of its own, which it then looks for in that folder.
    gcc.arg(project_file("tests/src/lab/tap.c"))
        .arg(core)
        .arg(format!("-Wl,-rpath,{}", core.parent().unwrap().display()));
    contra_tests::run(gcc.arg("-o").arg(&tap));
    Setup { core: tap, ..setup }
}

/// RetroArch's netplay runs earlier frames again without showing them. The game's own count of frames tells those apart.
fn shown_frames(setup: &Setup) -> Vec<ShownFrame> {
    let trace = fs::read(trace_path(setup)).unwrap();
    let (mut frames, mut latest) = (Vec::new(), 0);
    for record in trace.as_chunks::<32>().0 {
        let (time, ram) = record.split_first_chunk().unwrap();
        let frame = u16::from_le_bytes([ram[0], ram[1]]);
        // Only a rollback goes back by so little. A guest's count jumps when it joins.
        if !matches!(u16::wrapping_sub(latest, frame), 0..30) {
            latest = frame;
            let is_held = [0, 1].map(|seat| ram[pads::PADS + 2 * seat..][..2] != [0, 0]);
            frames.push(ShownFrame { ended: Duration::from_nanos(u64::from_le_bytes(*time)), is_held });
        }
    }
    frames
}

/// The median time until that seat's presses show in those frames.
fn lag_ms(presses: &[Press], seat: usize, frames: &[ShownFrame]) -> f64 {
    let lag = |press: &Press| {
        let shown = frames.iter().find(|frame| frame.ended > press.sent && frame.is_held[seat] == press.is_down);
        (shown.expect("every press shows").ended - press.sent).as_secs_f64() * 1000.0
    };
    median(presses.iter().filter(|press| press.seat == seat).map(lag).collect())
}

/// Prints the lag of a player's own press, for whoever is worse off, and the mean lag of the other's.
fn measure_lag(name: &str, players: [RetroArch; 2]) {
    let (mut dice, mut presses) = (StdRng::seed_from_u64(1), Vec::new());
    // The match finds its pace.
    thread::sleep(Duration::from_secs(6));
    for step in 0..2 * PRESSES {
        let (seat, is_down) = (step % 2, step % 4 < 2);
        presses.push(Press { seat, sent: introspection::now(), is_down });
        players[seat].press(RETRO_DEVICE_ID_JOYPAD_A as i32, is_down);
        thread::sleep(Duration::from_micros(dice.random_range(100_000..150_000)));
    }
    thread::sleep(Duration::from_secs(1));
    let [host, guest] = players.each_ref().map(|player| shown_frames(&player.setup));
    let own = lag_ms(&presses, HOST, &host).max(lag_ms(&presses, GUEST, &guest));
    let other = (lag_ms(&presses, HOST, &guest) + lag_ms(&presses, GUEST, &host)) / 2.0;
    println!("| {name} | {own:.0} | {other:.0} |");
}

pub(crate) fn lag_in_retroarch(core: &Path) {
    println!("| In RetroArch, with Snes9x | Own press, ms | Other's press, ms |\n|---|---|---|");
    let address = Network::address(HOST);
    let setups = |network: &Network, core: &Path| {
        [HOST, GUEST].map(|machine| {
            let setup = network.player(machine, &[]).with_link(SNES_CORE, "pads.sfc", &link::pads_game());
            let key = if machine == HOST { "bind" } else { "host_address" };
            fs::write(setup.folder.path().join("contra.toml"), format!("{key} = '{address}:{PORT}'")).unwrap();
            with_tap(setup, core)
        })
    };

    let network = Network::new(Link::GATE, 1);
    let [host, guest] = setups(&network, core);
    let host = RetroArch::start(&host, "host", &[], &[]);
    host.wait_to_hear("is open");
    let guest = RetroArch::start(&guest, "join", &[], &[]);
    guest.wait_to_hear("You joined");
    measure_lag("Contra Link", [host, guest]);

    let network = Network::new(Link::GATE, 1);
    let [host, guest] = setups(&network, &link::library(SNES_CORE));
    let host = RetroArch::launch(&host, "off", &[], &["--host", "--port", &PORT.to_string()]);
    host.wait(|| host.log().contains("joined as player 1").then_some(()));
    let guest =
        RetroArch::launch(&guest, "off", &[], &["--connect", &address.to_string(), "--port", &PORT.to_string()]);
    guest.wait(|| guest.log().contains("joined as player 2").then_some(()));
    measure_lag("RetroArch's netplay", [host, guest]);
    println!();
}

pub(crate) fn run(core: &Path, folders: &[String]) {
    pass_through_cost(core, folders);
    lag_in_retroarch(core);
}
