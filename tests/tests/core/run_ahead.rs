//! Run-ahead, judged from the picture of cartridges with a known lag. The simulator tests what depends on time.

use contra_tests::{
    frontend::{Frontend, SAVE_RAM, SYSTEM_RAM},
    games::{self, WITNESS, witness},
    laggard::{self, FRAMES_OF_EACH_LAG, Shown},
    pair::Pair,
    remote::Setup,
    room_screen::A,
    scripts,
};

use crate::{frontend, load};

const OPTION: &str = "contra_run_ahead";

fn start(frontend: &Frontend, rom: &[u8]) {
    frontend.desk(|desk| desk.pads = [0; 4]);
    assert!(load(frontend, rom));
    frontend.run_frames(10);
}

fn frames_ahead(frontend: &Frontend) -> u8 {
    frontend.desk(|desk| Shown::on(desk)).frame.wrapping_sub(frontend.memory(SYSTEM_RAM)[0])
}

/// What came of a change of the pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Reaction {
    /// How many runs didn't show it.
    runs_late: usize,
    /// How many frames after the one that read it is the first that was shown with it. If that is more than the game's lag,
    /// a part of the reaction was skipped.
    first_frame: u8,
}

/// Presses A or lets it go, and plays eight frames.
fn change_pad(frontend: &Frontend) -> Reaction {
    let pad = frontend.desk(|desk| {
        desk.pads[0] ^= A;
        desk.pads[0] as u8
    });
    let read_on = frontend.memory(SYSTEM_RAM)[0].wrapping_add(1);
    let pictures = [(); 8].map(|()| {
        frontend.run();
        frontend.desk(|desk| Shown::on(desk))
    });
    let runs_late = pictures.iter().position(|shown| shown.pads[0] == pad).expect("the change shows");
    Reaction { runs_late, first_frame: pictures[runs_late].frame.wrapping_sub(read_on) }
}

fn last_of_twenty_changes(frontend: &Frontend) -> Reaction {
    [(); 20].map(|()| change_pad(frontend))[19]
}

#[test]
fn each_number_of_frames_takes_that_much_lag_out() {
    let frontend = frontend();
    for lag in 0..=3 {
        start(&frontend, &laggard::with_lag(lag));
        for (frames, value) in (0..).zip(["off", "1", "2", "3"]) {
            frontend.set_option(OPTION, value);
            assert_eq!(change_pad(&frontend).runs_late, usize::from(lag.saturating_sub(frames)));
            assert_eq!(frames_ahead(&frontend), frames);
        }
    }
}

#[test]
fn by_default_it_starts_from_0_and_then_a_press_shows_on_the_run_that_is_given_it() {
    let frontend = frontend();
    for lag in 0..=4 {
        start(&frontend, &laggard::with_lag(lag));
        let reactions = [(); 20].map(|()| change_pad(&frontend));
        assert_eq!(reactions[0].runs_late, usize::from(lag));
        assert!(reactions.iter().all(|reaction| reaction.first_frame == lag), "{reactions:?}");
        assert_eq!((reactions[19].runs_late, frames_ahead(&frontend)), (usize::from(lag == 4), lag.min(3)));
    }
}

#[test]
fn auto_follows_a_lag_that_changes_and_never_skips_a_frame_of_a_reaction() {
    let frontend = frontend();
    let lags = [3, 1];
    start(&frontend, &laggard::with_lags_in_turn(lags));
    let frame = || witness::frame(&frontend.memory(SYSTEM_RAM));
    for turn in 0..3 {
        let (lag, end) = (lags[turn as usize % 2], (turn + 1) * FRAMES_OF_EACH_LAG);
        let mut reactions = Vec::new();
        while frame() + 8 < end {
            reactions.push(change_pad(&frontend));
        }
        assert!(reactions.iter().all(|reaction| reaction.first_frame == lag), "{reactions:?}");
        assert_eq!(reactions.last().unwrap().runs_late, 0);
        frontend.run_frames(end - frame());
    }
}

#[test]
fn it_changes_no_state_memory_or_sound() {
    let frontend = frontend();
    let built_in = std::fs::read(games::built_in()).unwrap();
    for rom in [&laggard::with_lag(2), &WITNESS, &crate::flash::FLASHER, &built_in] {
        let [off, auto, three] = ["off", "auto", "3"].map(|value| {
            frontend.set_option(OPTION, value);
            start(&frontend, rom);
            let play = |frame| {
                scripts::play_frame(&frontend, frame);
                let sound = frontend.desk(|desk| desk.sound.clone());
                (frontend.memory(SYSTEM_RAM), frontend.peek_mapped(0), frontend.memory(SAVE_RAM), sound)
            };
            (Vec::from_iter((200..350).map(play)), frontend.save_state())
        });
        assert!(auto == off && three == off);
    }
}

#[test]
fn auto_stays_off_while_the_frontend_runs_ahead() {
    let frontend = frontend();
    start(&frontend, &laggard::with_lag(1));
    assert_eq!(last_of_twenty_changes(&frontend).runs_late, 0);

    frontend.desk(|desk| desk.state_context = 1);
    for _ in 0..20 {
        assert!(frontend.load_state(&frontend.save_state().unwrap()));
        assert_eq!((change_pad(&frontend).runs_late, frames_ahead(&frontend)), (1, 0));
    }
    frontend.run_frames(120);
    assert_eq!(last_of_twenty_changes(&frontend).runs_late, 0);

    // The frontend's second copy of the core is given a state only when the buttons change.
    frontend.desk(|desk| desk.state_context = 2);
    assert!(frontend.load_state(&frontend.save_state().unwrap()));
    frontend.run_frames(120);
    assert_eq!(last_of_twenty_changes(&frontend).runs_late, 1);
}

#[test]
fn the_overlay_shows_what_it_takes() {
    let frontend = crate::witness();
    let plain = frontend.hashes().1;
    frontend.set_option("contra_overlay", "on");
    let [off, one, two] = ["off", "1", "2"].map(|value| {
        frontend.set_option(OPTION, value);
        frontend.run();
        frontend.hashes().1
    });
    assert!(off == plain && one != plain && two != plain && one != two);
}

#[test]
fn each_player_in_a_match_runs_ahead_as_they_choose() {
    for sync in ["rollback", "lockstep"] {
        let (host, guest, _) = Setup::on_loopback();
        let [host, guest] = [host, guest].map(|setup| setup.with_game("laggard.nes", &laggard::with_lag(1)));
        let pair = Pair::load(&host, &guest).set("sync", sync);
        pair.guest.set("run_ahead", "3");
        let pair = pair.join();
        for (player, frames) in pair.mash(5.0).both().into_iter().zip([1, 3]) {
            player.wait(|view| view.laggard_frame.wrapping_sub(view.ram[0]) == frames);
        }
        pair.host.set("overlay", "on").play(30);
        pair.host.photograph("run-ahead");
        pair.assert_in_sync();
    }
}
