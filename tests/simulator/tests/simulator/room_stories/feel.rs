//! Delay and resimulation, on bad links and slow computers.

use contra_machine::{Machine, Rollback, Runner, buttons::RIGHT};
use contra_netplay::{
    Frame, FrameCost, Pad,
    session::{Culprit, Game as _, Input, Visibility},
    wire::Sync,
};
use contra_player::{Notice, ui::Fitness};
use contra_simulator::{ANN, BEN, Computer, Game, Toy, World, ms, secs};

use super::{
    notices::{link_lost, name, pad, you_joined},
    steps::{Steps, times_told},
};

/// The input delay that the player was last told of.
fn delay(computer: &Computer) -> u8 {
    let delay_in = |notice: &Notice| if let Notice::InputDelay(frames) = notice { Some(*frames) } else { None };
    computer.notices.iter().rev().find_map(delay_in).unwrap_or(0)
}

fn match_with_a_slow_guest(frame_ms: u64) -> World {
    let mut world = World::new(2, Game::ARCADE);
    world[BEN].frame_cost = FrameCost { shown: ms(frame_ms), hidden: ms(frame_ms) };
    world.start(BEN).start_match([BEN]);
    world
}

#[test]
fn a_blackout_of_300_ms_is_resimulated_with_no_hold() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.press_at_random(0.3).play(secs(1)).network.link.bursts = Some((ms(300), ms(1500)));
    world.play(secs(7)).kept_every_press().unwrap();
    world.check().unwrap();
    for who in world.everyone() {
        let report = world.quit_for_report(who);
        assert!(report["rollback_frames"]["max"].as_u64() >= Some(15), "{report}");
        assert_eq!(report["held_frames"]["late_input"], 0);
    }
}

#[test]
fn a_link_that_turns_bad_gets_a_warning_and_a_longer_delay() {
    let is_warning = |notice: &Notice| matches!(notice, Notice::LinkTurnedBad(_));
    let mut world = World::in_match(2, Game::ARCADE);
    world.play(secs(4));
    assert!(delay(&world[ANN]) == 0 && !world[ANN].was_told(is_warning));
    world.network.link.round_trip = ms(300);
    for who in world.everyone() {
        world.play_until(|world| world[who].count(is_warning) == 1 && delay(&world[who]) >= 6);
    }
}

#[test]
fn a_lockstep_delay_that_is_announced_into_a_dying_link_comes_again_on_the_next() {
    let mut world = World::new(2, Game::ARCADE);
    for computer in &mut world.computers {
        computer.settings.sync = Sync::Lockstep;
    }
    world.start_match([BEN]).press_at_random(0.2).play(secs(2));
    assert_eq!([ANN, BEN].map(|who| delay(&world[who])), [5, 5]);
    world.split(&[BEN])[ANN].settings.input_delay = Some(9);
    world.hears(BEN, link_lost("Ann")).kill_link(ANN, BEN).heal().hears(BEN, Notice::InputDelay(9));
    world.play(secs(2)).kept_every_press().unwrap();
    world.check().unwrap();
    for who in world.everyone() {
        assert_eq!(world.quit_for_report(who)["rollbacks"], 0);
    }
}

#[test]
fn a_computer_too_slow_for_the_game_is_named_before_it_takes_a_seat() {
    let mut world = match_with_a_slow_guest(20);
    let ben_joined = Notice::PlayerJoined { name: name("Ben"), pads: pad(2) };
    for (who, whose, joined) in [(BEN, None, you_joined("Ann", 2)), (ANN, Some(name("Ben")), ben_joined)] {
        let place = |wanted: Notice| world[who].notices.iter().position(|notice| *notice == wanted).unwrap();
        assert!(place(Notice::SlowComputer { whose, fitness: Fitness::TooSlow, frame_ms: 20 }) < place(joined));
    }
    world.hears(ANN, Notice::Slowed(name("Ben"), Culprit::TheirComputer)).assert_in_sync(&[ANN, BEN]);
}

#[test]
fn a_guest_whose_frames_cost_10_ms_plays_at_full_speed() {
    let mut world = match_with_a_slow_guest(10);
    let warning = Notice::SlowComputer { whose: Some(name("Ben")), fitness: Fitness::SlowForRollback, frame_ms: 10 };
    assert_eq!(times_told(&world[ANN], &warning), 1);
    world.press_at_random(0.17).play(secs(1))[ANN].steps.clear();
    world.play(secs(10));
    let (holds, frames) = (world[ANN].holds(), world[ANN].steps.len());
    assert!(holds * 50 <= frames, "the host held {holds} of {frames} frames for it");
    assert!(delay(&world[ANN]) >= 3 && delay(&world[ANN]) == delay(&world[BEN]));
    world.assert_in_sync(&[ANN, BEN]);
}

/// A match's game, with no session or player around it.
struct BareGame {
    rollback: Rollback<Toy>,
    runner: Runner<Toy>,
}

impl BareGame {
    /// Its computer has no time to spare for resimulation.
    fn after_ten_frames_of(input: &Input) -> Self {
        let mut world = World::switched_off(1, 1);
        world[ANN].frame_cost = FrameCost { shown: ms(9), hidden: ms(9) };
        let runner = world[ANN].spare_runner();
        let mut game = Self { rollback: Rollback::new(runner.machine()), runner };
        for _ in 0..10 {
            game.advance(input);
        }
        game
    }

    fn advance(&mut self, input: &Input) {
        self.rollback.as_game(&mut self.runner).advance(input, Visibility::Shown);
    }

    fn on_screen(&self) -> u64 {
        self.runner.machine().memory().hash()
    }

    fn corrected_to(&mut self) -> Frame {
        self.rollback.as_game(&mut self.runner).corrected_to()
    }
}

#[test]
fn a_resimulation_that_does_not_fit_goes_on_in_slices_while_the_predicted_game_is_shown() {
    const STEER: Input =
        Input { pads: [Pad::holding(RIGHT), Pad::holding(0), Pad::holding(0), Pad::holding(0)], command: None };
    const SHORTEST_SLICE: u32 = 2;
    let mut right = BareGame::after_ten_frames_of(&STEER);
    let mut predicted = BareGame::after_ten_frames_of(&Input::default());
    let mut game = BareGame::after_ten_frames_of(&Input::default());

    game.rollback.as_game(&mut game.runner).resimulate(Frame(0), &[STEER; 10]);
    for slices_done in 0..9 {
        assert_eq!(game.on_screen(), predicted.on_screen());
        assert_ne!(game.on_screen(), right.on_screen());
        assert_eq!(game.corrected_to(), Frame(SHORTEST_SLICE * slices_done));
        for game in [&mut game, &mut right, &mut predicted] {
            game.advance(&Input::default());
        }
    }
    assert_eq!((game.corrected_to(), game.on_screen()), (Frame(19), right.on_screen()));
    for frame in (0..=19).map(Frame) {
        assert_eq!(Toy::hash(game.rollback.state(frame)), Toy::hash(right.rollback.state(frame)));
    }
}
