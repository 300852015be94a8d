//! A light gun in a match.

use contra_netplay::{Aim, wire::Sync};
use contra_simulator::{ANN, BEN, Game, PERIOD, World, ms, secs};

/// Ben moves his gun on every frame, and pulls or lets go of the trigger on every tenth. Returns his last aim.
fn sweep(world: &mut World, frames: u8) -> Option<Aim> {
    for frame in 0..frames {
        world[BEN].input.light_gun = Some(Aim { at: Some((frame, 100)), trigger: frame / 10 % 2 == 1 });
        world.play(PERIOD);
    }
    world[BEN].input.light_gun
}

#[test]
fn every_shot_of_a_guest_is_played_through_blackouts() {
    let mut world = World::in_match(3, Game::ARCADE);
    world.press_at_random(0.3).network.link.bursts = Some((ms(300), ms(1500)));
    let last_aim = sweep(&mut world, 210);
    world.kept_every_press().unwrap();
    world.check().unwrap();
    let aims = Vec::from_iter(world[ANN].history.frames().filter_map(|frame| frame.input.pads[1].light_gun));
    assert_eq!(aims.windows(2).filter(|pair| pair[1].trigger && !pair[0].trigger).count(), 10);
    assert_eq!(aims.last().copied(), last_aim);
}

#[test]
fn a_gun_that_keeps_moving_does_not_fall_behind_after_a_hold() {
    let mut world = World::new(2, Game::ARCADE);
    world[ANN].settings.sync = Sync::Lockstep;
    world[ANN].settings.input_delay = Some(5);
    world.start_match([BEN]).play(secs(1))[ANN].is_paused = true;
    sweep(&mut world, 30);
    world[ANN].is_paused = false;
    let aimed_at = sweep(&mut world, 200).unwrap().at.unwrap().0;
    let played_at = world[BEN].history.frames().last().unwrap().input.pads[1].light_gun.unwrap().at.unwrap().0;
    assert!(aimed_at - played_at <= 7, "the game is {} frames behind the gun", aimed_at - played_at);
}
