//! Three and four players, several pads at one computer, and taking turns.

use contra_machine::buttons::{A, B, LEFT, UP};
use contra_netplay::Seats;
use contra_player::Notice;
use contra_simulator::{ANN, BEN, CAT, Game, World, secs};

use super::{
    notices::{name, pad},
    steps::{Steps, times_told},
};

fn two_sofas(room_size: u8) -> World {
    let mut world = World::new(2, Game::ARCADE);
    world[ANN].settings.players = room_size;
    for who in world.everyone() {
        world[who].settings.local_pads = 2;
    }
    world.start_match([BEN]);
    world
}

#[test]
fn two_on_a_sofa_play_two_elsewhere() {
    let mut world = two_sofas(4);
    world.hears(BEN, Notice::YouJoined { host: name("Ann"), pads: pad(3) | pad(4) });
    world[ANN].hands.held = [A, B, 0, 0];
    world[BEN].hands.held = [UP, LEFT, 0, 0];
    world.sees_pads(ANN, [A, B, UP, LEFT]).sees_pads(BEN, [A, B, UP, LEFT]);
    world.press_at_random(0.25).play(secs(2)).assert_in_sync(&[ANN, BEN]);
}

#[test]
fn a_room_that_is_too_small_for_a_sofa_says_so() {
    let world = two_sofas(2);
    assert_eq!(times_told(&world[ANN], &Notice::HostKeepsSeatForGuest { seats: 1, pads: 2 }), 1);
    assert_eq!(times_told(&world[BEN], &Notice::TooFewSeats { seats: 1, pads: 2 }), 1);
}

#[test]
fn the_host_shares_pad_one_or_passes_it_round() {
    let mut world = World::in_match(3, Game::ARCADE);
    world.hold(BEN, UP).hold(CAT, LEFT);
    for (row, pads) in
        [("Share pad 1", [UP | LEFT, 0, 0, 0]), ("Pass pad 1 Cat", [LEFT, 0, 0, 0]), ("A pad each", [0, UP, LEFT, 0])]
    {
        world.choose(ANN, &["Seats", row]);
        for who in world.everyone() {
            world.sees_pads(who, pads);
        }
    }
    world.hears(BEN, Notice::YourPads(Seats::NONE)).assert_in_sync(&[ANN, BEN, CAT]);
}
