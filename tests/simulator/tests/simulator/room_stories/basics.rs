//! One short story for each of the main things that players do.

use contra_machine::buttons;
use contra_netplay::{Pad, room::Role};
use contra_player::{
    GameOnScreen, Notice,
    ui::{Action, PersonStatus},
};
use contra_simulator::{
    ANN, BEN, CAT, Game, World, secs,
    toy::{SAVE_BUTTON, times_saved},
};

#[test]
fn a_guest_joins_by_the_code_and_both_play_one_game() {
    let mut world = World::new(2, Game::ARCADE);
    world.host(ANN).join(BEN).play_until(|world| world[BEN].game_on_screen() == GameOnScreen::Match(Role::Guest));
    world.hold(ANN, buttons::LEFT).hold(BEN, buttons::UP).play(secs(1));
    for who in [ANN, BEN] {
        assert_eq!(world[who].memory().pads[..2], [Pad::holding(buttons::LEFT), Pad::holding(buttons::UP)]);
    }
    assert!(
        world[ANN].was_told(|notice| matches!(notice, Notice::PlayerJoined { name, .. } if name.as_str() == "Ben"))
    );
    world.check().unwrap();
}

#[test]
fn the_earliest_guest_hosts_when_the_host_leaves() {
    let mut world = World::in_match(3, Game::ARCADE);
    world.press_at_random(0.1).leave(ANN).play(secs(3));
    assert_eq!([BEN, CAT].map(|who| world[who].role_in_match()), [Some(Role::Host), Some(Role::Guest)]);
    world.join(ANN).play(secs(3)).converges().unwrap();
    world.check().unwrap();
}

#[test]
fn what_a_guest_saves_in_a_match_goes_to_the_hosts_save_alone() {
    let mut world = World::in_match(2, Game::QUEST);
    world.tap(BEN, SAVE_BUTTON).play(secs(1)).leave(BEN).play(secs(1));
    assert!(times_saved(world[ANN].stored_save()) > 0);
    assert_eq!(times_saved(world[BEN].stored_save()), 0);
    world.check().unwrap();
}

#[test]
fn friends_from_one_match_invite_each_other_to_the_next() {
    let mut world = World::in_match(2, Game::ARCADE);
    for (who, friend) in [(ANN, BEN), (BEN, ANN)] {
        world[who].settings.presence = true;
        world.act(who, Action::AddFriend(world[friend].key())).start(who);
    }
    world.play(secs(1));
    assert_eq!(world[ANN].scene().people[0].status, PersonStatus::Online { is_invited: false });
    world.act(ANN, Action::InviteFriend(world[BEN].key()));
    world.play_until(|world| world[BEN].was_told(|notice| matches!(notice, Notice::Invited { .. })));
    world.act(BEN, Action::JoinFriend(world[ANN].key()));
    world.play_until(|world| world[BEN].role_in_match() == Some(Role::Guest)).check().unwrap();
}
