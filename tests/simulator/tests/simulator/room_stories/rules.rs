//! A room's rules outlive its host and its game.

use contra_machine::buttons::{A, L};
use contra_netplay::{
    room::{Refusal, Role, Routes},
    wire::{CloseReason, Spectators},
};
use contra_player::{
    Notice,
    storage::{Files, Folder},
    ui::Action,
};
use contra_simulator::{ANN, BEN, CAT, DAN, EVE, Game, World, ms, secs};

use super::{
    notices::{ended_by, is_refusal, name, room_opened, you_are_watching, you_joined},
    steps::{Steps, way_to},
};

const FAY: usize = 5;
const HOUR: i64 = 3600;
const LISTEN_BUT_NOT_SIT: Spectators = Spectators { are_shut_out: false, may_sit: false, may_listen: true };

#[track_caller]
fn assert_refused(world: &mut World, who: usize, role: Role, refusal: Refusal) {
    let is_wanted = is_refusal(refusal);
    let before = world[who].count(&is_wanted);
    world.act(who, Action::Join(role, world[who].settings.code.unwrap()));
    world.play_until(|world| world[who].count(&is_wanted) > before);
}

fn remove(world: &mut World, host: usize, who: usize) {
    let peer = world.network.peer_of(who);
    world.act(host, Action::Remove(peer));
}

/// Ann hosts these guests, and has locked the room. Dan watches and may not sit, Eve is removed, and Fay is a stranger.
fn ruled_room(guests: &[usize]) -> World {
    let mut world = World::new(6, Game::ARCADE);
    world.start_match(guests.iter().copied().chain([EVE])).watch(DAN).hears(DAN, you_are_watching("Ann"));
    remove(&mut world, ANN, EVE);
    world.act(ANN, Action::AllowSpectators(LISTEN_BUT_NOT_SIT)).act(ANN, Action::ToggleLock).play(secs(1));
    world
}

fn is_in_match_of(world: &World, who: usize, host: usize) -> bool {
    world[who].role_in_match().is_some()
        && world.network.host_of(who) == Some(host)
        && world.network.are_linked(who, host)
}

/// The rules of [`ruled_room`] hold under that host, and that player gets back in through the lock.
#[track_caller]
fn assert_rules_hold(world: &mut World, host: usize, returning: usize) {
    world.play_until(|world| is_in_match_of(world, DAN, host));
    assert_eq!(world[host].room().spectators, LISTEN_BUT_NOT_SIT);
    for role in [Role::Guest, Role::Spectator] {
        assert_refused(world, FAY, role, Refusal::Locked);
        assert_refused(world, EVE, role, Refusal::Removed);
    }
    if !world[returning].is_running() {
        world.start(returning);
    }
    if world[returning].scene().room.is_none() {
        world.join(returning);
    }
    world.play_until(|world| is_in_match_of(world, returning, host)).act(host, Action::ToggleLock);
    assert_refused(world, EVE, Role::Guest, Refusal::Removed);
    assert_refused(world, DAN, Role::Guest, Refusal::NoSitting);
    world.check().unwrap();
}

fn take_over(world: &mut World, who: usize) {
    world.play_until(|world| world[who].room().may_take_over).act(who, Action::TakeOver);
    world.hears(who, Notice::RoomIsStillLocked);
}

#[test]
fn the_rules_outlive_a_host_who_leaves_or_crashes() {
    for goes in [World::quit, World::crash] {
        let mut world = ruled_room(&[BEN, CAT]);
        assert_rules_hold(goes(&mut world, ANN), BEN, ANN);
    }
}

#[test]
fn the_rules_outlive_a_paused_host_whom_the_guests_replace() {
    let mut world = ruled_room(&[BEN, CAT]);
    world.set_paused(ANN, true).play_on_when_offered(BEN).play_until(|world| is_in_match_of(world, CAT, BEN));
    assert_rules_hold(world.set_paused(ANN, false), BEN, ANN);
}

#[test]
fn the_rules_outlive_take_over_and_play_on() {
    let mut world = ruled_room(&[BEN]);
    take_over(world.crash(ANN), BEN);
    assert_rules_hold(&mut world, BEN, ANN);

    let mut world = ruled_room(&[BEN]);
    world.quit(ANN).hears(BEN, Notice::MayPlayOn).act(BEN, Action::PlayOn);
    assert_rules_hold(&mut world, BEN, ANN);
}

#[test]
fn the_first_host_gets_back_into_a_locked_room_under_its_third() {
    let mut world = ruled_room(&[BEN, CAT]);
    world.quit(ANN).play_until(|world| is_in_match_of(world, DAN, BEN) && is_in_match_of(world, CAT, BEN));
    take_over(world.play(secs(1)).crash(BEN), CAT);
    assert_rules_hold(&mut world, CAT, ANN);
}

#[test]
fn a_new_host_who_missed_the_last_rules_gets_them_from_a_guest() {
    let mut world = World::new(5, Game::ARCADE);
    world.start_match([BEN, CAT]).watch(DAN).hears(DAN, you_are_watching("Ann")).play(secs(1)).cut_one_way(ANN, BEN);
    remove(&mut world, ANN, DAN);
    world.act(ANN, Action::ToggleLock).play(ms(500)).crash(ANN);
    assert!(!world[BEN].room().is_locked && world[CAT].room().is_locked);
    world.play_until(|world| is_in_match_of(world, CAT, BEN)).play(secs(1));
    assert_refused(&mut world, EVE, Role::Guest, Refusal::Locked);
    assert_refused(&mut world, DAN, Role::Spectator, Refusal::Removed);
    world.check().unwrap();
}

#[test]
fn the_rules_outlive_a_change_of_game_whatever_the_clock_does() {
    for jump in [0, -HOUR, HOUR, -10_000 * HOUR] {
        let mut world = ruled_room(&[BEN]);
        world.act(ANN, Action::ChangeGame).play(secs(1)).quit(ANN).jump_clock(ANN, jump).start(ANN).play(secs(1));
        let opens_by_itself = world[ANN].scene().room.is_some();
        assert_eq!(opens_by_itself, [0, -HOUR].contains(&jump));
        if !opens_by_itself {
            world.act(ANN, Action::Resume);
        }
        assert_rules_hold(world.hears(ANN, Notice::RoomIsStillLocked), ANN, BEN);
    }
}

#[test]
fn a_jump_of_the_clock_ends_no_wait_for_the_next_game() {
    for jump in [-100 * HOUR, HOUR] {
        let mut world = ruled_room(&[BEN]);
        world.act(ANN, Action::ChangeGame).play(secs(1)).quit(BEN).jump_clock(DAN, jump).play(secs(1));
        world.start(ANN).play(secs(1)).jump_clock(ANN, jump).play(secs(1));
        assert_eq!(world[ANN].room().expected, [(world[BEN].key(), name("Ben"))]);
        assert_rules_hold(&mut world, ANN, BEN);
    }
}

#[test]
fn a_host_who_loads_the_wrong_game_first_keeps_the_rules() {
    let mut world = ruled_room(&[BEN]);
    world.act(ANN, Action::ChangeGame).play(secs(1)).quit(BEN).quit(DAN).start_game(ANN, Game::QUEST).play(secs(1));
    world.start_game(ANN, Game::ARCADE).host(ANN).start(DAN);
    assert_rules_hold(&mut world, ANN, BEN);
}

#[test]
fn the_rules_outlive_a_computer_that_sleeps_until_the_others_give_it_up() {
    for sleeper in [ANN, BEN] {
        let mut world = ruled_room(&[BEN]);
        world.quit(CAT).quit(EVE).quit(FAY).sleep(sleeper).play(secs(125)).jump_clock(sleeper, 8 * HOUR).wake(sleeper);
        world.start(EVE).start(FAY).watch(DAN).leave(BEN);
        assert_rules_hold(&mut world, ANN, BEN);
    }
}

#[test]
fn the_rules_outlive_a_crash_and_a_change_of_network_and_end_when_the_host_closes_the_room() {
    let mut world = ruled_room(&[BEN]);
    world.crash(ANN).crash(BEN).start(ANN).host(ANN).hears(ANN, Notice::RoomIsStillLocked);
    world.quit(DAN).play_until(|world| world[ANN].role_in_match().is_none())[ANN].settings.routes = Routes::Lan;
    world.hears_again(ANN, Notice::RoomIsStillLocked).start(DAN).watch(DAN);
    assert_rules_hold(&mut world, ANN, BEN);

    world.leave(ANN).host(ANN).hears_again(ANN, room_opened()).join(EVE).hears_again(EVE, you_joined("Ann", 2));
    assert!(world[ANN].disk.file(&Folder::System.join("rooms.json")).is_none());
}

#[test]
fn a_lock_keeps_out_a_guest_who_came_back_and_then_chose_to_leave() {
    let mut world = ruled_room(&[BEN]);
    world.act(ANN, Action::ChangeGame).play(secs(1)).start(ANN).hears_again(BEN, you_joined("Ann", 2));
    assert_refused(world.play(secs(1)).leave(BEN).play(secs(1)), BEN, Role::Guest, Refusal::Locked);
}

#[test]
fn a_lock_keeps_out_a_guest_who_chose_to_leave_a_new_host() {
    let mut world = ruled_room(&[BEN, CAT]);
    world.quit(ANN).play_until(|world| is_in_match_of(world, CAT, BEN)).play(secs(2));
    assert_refused(world.leave(CAT).play(secs(1)), CAT, Role::Guest, Refusal::Locked);
}

#[test]
fn the_host_removes_whom_they_meant_to_although_another_spectator_has_left_meanwhile() {
    let mut world = World::new(4, Game::ARCADE);
    world.host(ANN).hears(ANN, room_opened());
    for who in [BEN, CAT, DAN] {
        world.watch(who).hears(who, you_are_watching("Ann"));
    }
    world.let_go()[ANN].input.allows_room_screen = true;
    let way = way_to(&world.press(ANN, &[L])[ANN].scene(), &["Seats", "Remove Cat"]);
    world.press(ANN, &way);
    world.leave(BEN).play(secs(1)).press(ANN, &[A]).play(secs(1));
    assert_eq!(world[ANN].room().watching, [(world.network.peer_of(DAN), name("Dan"))]);
}

#[test]
fn the_host_removes_one_spectator_from_the_room_screen() {
    let mut world = World::new(4, Game::ARCADE);
    world.start_match([BEN]).watch(CAT).hears(CAT, you_are_watching("Ann"));
    world.watch(DAN).hears(DAN, you_are_watching("Ann")).choose(ANN, &["Seats", "Remove Dan"]);
    world.hears(DAN, ended_by("Ann", Role::Spectator, CloseReason::Removed));
    world.hears_any(ANN, |notice| matches!(notice, Notice::Ended { peer, .. } if *peer == name("Dan")));
    for role in [Role::Guest, Role::Spectator] {
        assert_refused(&mut world, DAN, role, Refusal::Removed);
    }
    assert_eq!(
        world.assert_in_sync(&[ANN, BEN, CAT])[BEN].room().watching,
        [(world.network.peer_of(CAT), name("Cat"))]
    );
}

#[test]
fn a_party_file_of_the_first_release_opens_with_its_lock_and_lets_its_guest_in() {
    let mut world = World::new(3, Game::ARCADE);
    let party = serde_json::json!({
        "format": 1,
        "written_at": 1_800_000_000,
        "room": { "code": contra_simulator::CODE, "hosts": true, "invite": null },
        "others": [{ "key": "02".repeat(32), "name": "Ben", "relays": [] }],
        "is_locked": true,
        "spectators": { "are_shut_out": false, "may_sit": false, "may_listen": true },
    });
    world[ANN].disk.replace(&Folder::System.join("party.json"), party.to_string().as_bytes()).unwrap();
    assert_refused(world.start(ANN), CAT, Role::Guest, Refusal::Locked);
    assert_eq!(world.join(BEN).hears(BEN, you_joined("Ann", 2))[ANN].room().spectators, LISTEN_BUT_NOT_SIT);
}
