//! The Zapper in a match. `options.rs` tests it alone, and `replays.rs` in a replay.

use contra_nes::{Aim, Cartridge, Console, Controls, Output};
use contra_tests::{
    games::{WITNESS, witness},
    group::{self, gather, setups},
    player::Order,
    remote::Remote,
};
use libretro_rs::sys::*;

const TRIGGER: u8 = 0x10;
const NO_LIGHT: u8 = 0x08;

/// Aims at light and at darkness, and waits each time until `watcher`'s game has seen that. The witness reads its ports just
/// after the last line, so it sees light only at the bottom of the screen.
pub(crate) fn shoot_around(shooter: &Remote, watcher: &Remote) {
    for (y, trigger, port) in [(32_000, 1, TRIGGER), (-32_000, 1, TRIGGER | NO_LIGHT), (32_000, 0, 0)] {
        shooter.order(Order::Point(RETRO_DEVICE_LIGHTGUN, RETRO_DEVICE_ID_LIGHTGUN_SCREEN_Y, y));
        shooter.order(Order::Point(RETRO_DEVICE_LIGHTGUN, RETRO_DEVICE_ID_LIGHTGUN_TRIGGER, trigger));
        let has_seen_it = |view: &contra_tests::player::View| view.ram[witness::PORT_2] & (TRIGGER | NO_LIGHT) == port;
        shooter.wait(has_seen_it);
        watcher.wait(has_seen_it);
    }
}

#[test]
fn the_zapper_of_a_guest_or_of_the_host_reaches_every_game_through_rollbacks() {
    let [ada, ben, cy] = setups().map(|setup| setup.load());
    let [ada, ben] = gather([ada, ben]);
    cy.go("watch").wait_to_hear("You are watching");
    for shooter in [&ben, &ada] {
        shooter.mash(20.0).order(Order::PlugIn(RETRO_DEVICE_LIGHTGUN));
        shoot_around(shooter, &cy);
        shooter.order(Order::PlugIn(RETRO_DEVICE_JOYPAD));
    }
    for view in group::assert_in_sync([&ada, &ben, &cy]) {
        assert_eq!(view.times_said("A player has a Zapper"), 1);
    }
}

#[test]
fn a_zapper_that_is_plugged_in_sees_the_same_whether_or_not_the_frames_before_were_drawn() {
    let cartridge = Cartridge::parse(&WITNESS, "").unwrap();
    let [drawn, hidden] = [true, false].map(|picture| {
        let mut console = Console::new(&cartridge, cartridge.region()).unwrap();
        let output = Output { picture, ..Output::default() };
        for _ in 0..10 {
            console.run_frame(Controls::default(), output).unwrap();
        }
        let zapper = Some(Aim { at: Some((128, 236)), trigger: false });
        [(); 2].map(|()| {
            console.run_frame(Controls { zapper, ..Controls::default() }, output).unwrap();
            (console.ram()[witness::PORT_2] & NO_LIGHT, console.snapshot().hash())
        })
    });
    assert_eq!(drawn, hidden);
    assert_eq!(drawn.map(|(port, _)| port), [NO_LIGHT, 0]);
}
