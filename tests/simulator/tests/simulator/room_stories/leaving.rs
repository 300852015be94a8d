//! The end of a match of two.

use contra_machine::{Machine, buttons::A};
use contra_netplay::{room::Role, wire::CloseReason};
use contra_player::{GameOnScreen, Request};
use contra_simulator::{ANN, BEN, Game, World, secs};

use super::{
    notices::{ended_by, guest_left, you_joined},
    steps::Steps,
};

#[test]
fn when_the_guest_leaves_the_host_plays_on_and_the_room_stays_open() {
    let mut world = World::in_match(2, Game::ARCADE);
    let before = world.hold(BEN, A).sees_pads(ANN, [0, A, 0, 0])[ANN].memory().frames;
    world.request(BEN, Request::Leave).hears(ANN, guest_left("Ben")).sees_pads(ANN, [0; 4]).play(secs(1));
    assert!(world[ANN].memory().frames > before + 60 && world[ANN].game_on_screen() == GameOnScreen::Own);
    world.join(BEN).hears_again(BEN, you_joined("Ann", 2)).assert_in_sync(&[ANN, BEN]);
}

#[test]
fn when_the_host_leaves_the_guest_is_told_and_has_its_own_game_back() {
    let mut world = World::new(2, Game::ARCADE);
    world.set_cheats(ANN, &[7]).play(secs(4)).start(BEN).reset(BEN).start_match([BEN]);
    let in_match = *world[BEN].memory();
    assert!(in_match.resets == 0 && world[BEN].player().machine().cheats() == [7]);

    world.quit(ANN).hears(BEN, ended_by("Ann", Role::Guest, CloseReason::Left)).check().unwrap();
    assert_eq!(world[BEN].role_changes, [Some(Role::Guest), None]);
    let own = world[BEN].memory();
    assert!(own.resets == 1 && own.frames < in_match.frames && world[BEN].player().machine().cheats().is_empty());
}
