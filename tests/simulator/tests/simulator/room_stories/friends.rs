//! What presence lets a friend do.

use contra_machine::buttons::{A, L};
use contra_netplay::room::Role;
use contra_player::{
    Notice,
    ui::{Action, PersonStatus, Question},
};
use contra_simulator::{ANN, BEN, CAT, DAN, Game, World, secs};

use super::{
    notices::{name, you_joined},
    steps::Steps,
};

/// Four friends with presence on, and no room.
fn friends() -> World {
    let mut world = World::in_match(4, Game::ARCADE);
    for who in world.everyone().rev() {
        world[who].settings.presence = true;
        for person in world[who].scene().people {
            world.act(who, Action::AddFriend(person.key));
        }
    }
    world.play(secs(1));
    for who in world.everyone().rev() {
        world.leave(who);
    }
    world.play(secs(1));
    world
}

/// What `who` sees of that friend, once presence has caught up.
fn status_of(world: &mut World, friend: usize, who: usize) -> PersonStatus {
    let key = world.play(secs(2))[friend].key();
    world[who].scene().people.into_iter().find(|person| person.key == key).unwrap().status
}

fn may_join(world: &mut World, who: usize, host: usize) -> bool {
    matches!(status_of(world, host, who), PersonStatus::Hosting { may_join: true, .. })
}

#[test]
fn only_the_friend_who_is_invited_gets_a_way_in() {
    let mut world = friends();
    let [ann, ben] = [ANN, BEN].map(|who| world[who].key());
    assert!(matches!(status_of(world.host(ANN), ANN, BEN), PersonStatus::Hosting { may_join: false, .. }));
    assert!(world.act(BEN, Action::JoinFriend(ann)).play(secs(2))[BEN].scene().room.is_none());

    world.act(ANN, Action::InviteFriend(ben));
    world.hears_any(BEN, |notice| matches!(notice, Notice::Invited { by, .. } if *by == name("Ann")));
    assert!(!may_join(&mut world, CAT, ANN));
    world.act(BEN, Action::JoinFriend(ann)).hears_again(BEN, you_joined("Ann", 2));
    assert_eq!(status_of(&mut world, BEN, CAT), PersonStatus::Online { is_invited: false });
    world.check().unwrap();
}

#[test]
fn a_room_that_is_open_to_friends_is_so_for_the_next_game_but_not_when_locked_or_under_another_host() {
    let mut world = friends();
    world.start_match([BEN, CAT]).act(ANN, Action::OpenToFriends(true));
    assert!(may_join(&mut world, DAN, ANN) && !may_join(&mut world, DAN, BEN));
    assert!(!may_join(world.act(ANN, Action::ToggleLock), DAN, ANN));
    world.act(ANN, Action::ToggleLock).act(ANN, Action::ChangeGame).play(secs(1)).start(ANN).play(secs(4));
    assert!(may_join(&mut world, DAN, ANN));

    let has_new_host = |world: &World| [BEN, CAT].iter().any(|&who| world[who].role_in_match() == Some(Role::Host));
    world.leave(ANN).play_until(has_new_host);
    assert!([ANN, BEN, CAT].into_iter().all(|host| !may_join(&mut world, DAN, host)));
    world.check().unwrap();
}

#[test]
fn a_friend_who_is_removed_gets_no_way_in_until_the_host_invites_them() {
    let mut world = friends();
    let [ann, ben] = [ANN, BEN].map(|who| world[who].key());
    let peer = world.start_match([BEN]).network.peer_of(BEN);
    world.act(ANN, Action::OpenToFriends(true)).act(ANN, Action::Remove(peer));
    assert!(may_join(&mut world, CAT, ANN) && !may_join(&mut world, BEN, ANN));
    assert!(may_join(world.act(ANN, Action::InviteFriend(ben)), BEN, ANN));
    world.act(BEN, Action::JoinFriend(ann)).hears_again(BEN, you_joined("Ann", 2)).check().unwrap();
}

#[test]
fn an_invitation_ends_with_its_room() {
    let mut world = friends();
    let dan = world[DAN].key();
    assert!(may_join(world.act(ANN, Action::InviteFriend(dan)), DAN, ANN));
    assert!(!may_join(world.leave(ANN).host(ANN), DAN, ANN));
    world.check().unwrap();
}

#[test]
fn one_yes_makes_two_guests_friends_and_offers_presence_and_a_no_leaves_neither_a_friend() {
    let mut world = World::in_match(3, Game::ARCADE);
    world.choose(BEN, &["Friends", "Cat"]).hears(CAT, Notice::AsksToBeFriends(name("Ben")));
    assert_eq!(status_of(&mut world, CAT, BEN), PersonStatus::Asked);
    world
        .allow_room_screens()
        .press(CAT, &[L, A, A])
        .hears(BEN, Notice::NowFriends { name: name("Cat"), offers_presence: true });
    assert_eq!(world[CAT].scene().question, Some(Question::Presence));
    assert!(!world[CAT].settings.presence && world.press(CAT, &[A])[CAT].settings.presence);
    world.choose(BEN, &["Answer", "Yes"]);
    assert_eq!(status_of(&mut world, BEN, CAT), PersonStatus::Online { is_invited: false });

    world
        .choose(ANN, &["Friends", "Ben"])
        .hears(BEN, Notice::AsksToBeFriends(name("Ann")))
        .choose(BEN, &["Answer", "No"]);
    world.hears(ANN, Notice::FriendDeclined(name("Ben")));
    assert_eq!(
        [status_of(&mut world, BEN, ANN), status_of(&mut world, ANN, BEN)],
        [PersonStatus::Met, PersonStatus::Met]
    );
}

#[test]
fn an_invitation_is_the_first_item_and_takes_two_presses() {
    let mut world = friends();
    let ben = world[BEN].key();
    world.act(ANN, Action::InviteFriend(ben)).hears_any(BEN, |notice| matches!(notice, Notice::Invited { .. }));
    world.allow_room_screens().press(BEN, &[L, A]).hears_again(BEN, you_joined("Ann", 2));
}

#[test]
fn a_host_who_names_themselves_after_opening_the_room_is_met_by_that_name() {
    let mut world = World::new(2, Game::ARCADE);
    world.host(ANN).play(secs(2)).act(ANN, Action::Rename(name("Zed"))).join(BEN).hears(BEN, you_joined("Zed", 2));
    assert_eq!(world[BEN].scene().people[0].name, name("Zed"));
}
