//! How long a game takes to show a press, with run-ahead and without, beside Nestopia. `docs/performance.md` gives the
//! method.

use std::{path::Path, thread, time::Duration};

use contra_tests::{
    frontend::Frontend,
    games,
    lag::{median, own_and_others_lag_ms},
    laggard,
    network::{GUEST, HOST, Network},
    pair::Pair,
    player::{Order, Run},
    remote::Setup,
    room_screen::{A, B, DOWN, LEFT, RIGHT, UP},
    switch::Link,
};

use crate::in_play::{InPlay, screenshot_folder};

const BUTTONS: [u16; 6] = [RIGHT, A, LEFT, B, DOWN, UP];
/// Auto starts from 0, so the first presses don't count.
const UNCOUNTED_PRESSES: usize = 12;
const PRESSES: usize = UNCOUNTED_PRESSES + 48;
const FRAMES_HELD: usize = 8;
const FRAMES_AT_REST: u32 = 16;

/// The pictures of that many runs with `pad` held.
fn pictures(frontend: &Frontend, pad: u16, runs: usize) -> Vec<u64> {
    frontend.desk(|desk| desk.pads[0] = pad);
    let picture = |_| {
        frontend.run();
        frontend.hashes().1
    };
    (0..runs).map(picture).collect()
}

/// Starts the game and makes every press. `press` is given each button, and holds it for [`FRAMES_HELD`].
fn play<T>(frontend: &Frontend, game: &InPlay, mut press: impl FnMut(u16) -> T) -> Vec<T> {
    game.start(frontend);
    let press_and_rest = |button| {
        let result = press(button);
        frontend.desk(|desk| desk.pads[0] = 0);
        frontend.run_frames(FRAMES_AT_REST);
        result
    };
    BUTTONS.into_iter().cycle().take(PRESSES).map(press_and_rest).collect::<Vec<_>>().split_off(UNCOUNTED_PRESSES)
}

/// The pictures after a press, and those that there would have been without it.
struct Futures {
    pressed: Vec<u64>,
    unpressed: Vec<u64>,
}

impl Futures {
    /// For each press. The core must not be running ahead.
    fn of(frontend: &Frontend, game: &InPlay) -> Vec<Self> {
        play(frontend, game, |button| {
            let state = frontend.save_state().unwrap();
            let unpressed = pictures(frontend, 0, FRAMES_HELD + contra_machine::MAX_FRAMES_AHEAD);
            assert!(frontend.load_state(&state));
            Self { pressed: pictures(frontend, button, FRAMES_HELD), unpressed }
        })
    }

    /// Which of the `shown` pictures is the first that only the press can explain.
    fn reaction_in(&self, shown: &[u64]) -> Option<usize> {
        shown.iter().position(|picture| !self.unpressed.contains(picture))
    }

    fn lag(&self) -> Option<usize> {
        self.reaction_in(&self.pressed)
    }
}

fn median_ms(lags: impl Iterator<Item = usize>, frontend: &Frontend) -> String {
    let period_ms = 1000.0 / frontend.av_info().timing.fps;
    let times = Vec::from_iter(lags.map(|runs| runs as f64 * period_ms));
    if times.is_empty() { "-".into() } else { format!("{:.0}", median(times)) }
}

/// The table's columns for this core.
fn measure_contra(core: &Path, game: &InPlay) -> String {
    let frontend = Frontend::new(core, &screenshot_folder());
    frontend.set_option("contra_run_ahead", "off");
    let futures = Futures::of(&frontend, game);
    frontend.set_option("contra_run_ahead", "auto");
    let shown = play(&frontend, game, |button| pictures(&frontend, button, FRAMES_HELD));

    let (mut lags, mut lags_with_auto, mut skipped) = (Vec::new(), Vec::new(), 0);
    for (futures, shown) in futures.iter().zip(shown) {
        let Some(lag) = futures.lag() else { continue };
        let lag_with_auto = futures.reaction_in(&shown).unwrap_or(FRAMES_HELD);
        skipped += usize::from(shown.get(lag_with_auto) != Some(&futures.pressed[lag]));
        lags.push(lag);
        lags_with_auto.push(lag_with_auto);
    }
    let answered = lags.len();
    let [off, auto] = [lags, lags_with_auto].map(|lags| median_ms(lags.into_iter(), &frontend));
    format!("{off} | {auto} | {skipped} of {answered}")
}

pub(crate) fn alone(core: &Path, games: &[InPlay]) {
    println!("| Game | Nestopia, ms | Run-ahead off, ms | Auto, ms | Reactions cut short |\n|---|---|---|---|---|");
    for game in games {
        let nestopia = {
            let frontend = Frontend::new(&games::nestopia(), &screenshot_folder());
            median_ms(Futures::of(&frontend, game).iter().filter_map(Futures::lag), &frontend)
        };
        println!("| {} | {nestopia} | {} |", game.name(), measure_contra(core, game));
    }
    println!();
}

/// The cartridge with two frames of lag, over the 80 ms link.
pub(crate) fn in_a_match(core: &Path) {
    println!("| Run-ahead | Own press, ms | Other's press, ms |\n|---|---|---|");
    for run_ahead in ["off", "auto"] {
        let network = Network::new(Link::GATE, 1);
        network.rules().carries_multicast = true;
        let [host, guest] = [HOST, GUEST].map(|machine| {
            let setup = Setup { core: core.into(), seed: machine as u64, ..network.player(machine, &[]) };
            setup.with_game("laggard.nes", &laggard::with_lag(2))
        });
        let pair = Pair::load(&host, &guest).set("network", "lan").set("run_ahead", run_ahead).join();
        pair.mash(5.0).host.play(300);
        for player in pair.both() {
            player.order(Order::Watch { traces: true });
        }
        thread::sleep(Duration::from_secs(20));
        let by_picture = |run: Run| Run { seen: run.laggard_pads, ..run };
        let [host, guest] =
            pair.both().map(|player| Vec::from_iter(player.order(Order::TakeTrace).trace.into_iter().map(by_picture)));
        let (own, other) = own_and_others_lag_ms(&host, &guest);
        println!("| {run_ahead} | {own:.0} | {other:.0} |");
    }
    println!();
}
