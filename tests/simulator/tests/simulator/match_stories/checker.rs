//! The checker catches each fault that it is there for.

use contra_machine::{Machine, buttons};
use contra_netplay::session::Input;
use contra_player::{
    storage::{Files, Folder},
    ui::Action,
};
use contra_simulator::{GUEST, Game, HOST, Link, World, history::ConfirmedFrame, ms, secs, toy::SAVE_BUTTON};

use super::setup::{ROLLBACK, gathering};

#[test]
fn a_game_that_is_not_deterministic_is_caught() {
    for who in [HOST, GUEST] {
        let mut world = gathering(Link::GATE, &[1, 1], ROLLBACK, 1);
        world[who].toy().hidden_frames_differ = true;
        let culprit = format!("{} confirmed a wrong state", world[who].name);
        assert!(world.play(secs(2)).check().unwrap_err().starts_with(&culprit));
    }
}

#[test]
fn players_who_confirm_different_input_are_caught() {
    let mut world = gathering(Link::GATE, &[1, 1, 1], ROLLBACK, 1);
    world.play(secs(5)).check().unwrap();
    // The input of a frame that reads no pads is changed, so that no state shows the difference.
    let run = &mut world[2].history.runs[0];
    let mut memory = run.first_memory;
    let mut frames = run.frames.iter_mut();
    while memory.reads_pads() {
        memory = memory.after(&frames.next().unwrap().input);
    }
    frames.next().unwrap().input.pads[0].buttons ^= 1;
    assert!(world.check().unwrap_err().starts_with("Ann and Cat differ"));
}

#[test]
fn an_election_that_loses_a_frame_that_the_old_host_or_a_voter_confirmed_is_caught() {
    for who in [HOST, GUEST] {
        let mut world = gathering(Link::GATE, &[1, 1, 1], ROLLBACK, 1);
        world.play(secs(5)).quit(HOST).play(secs(3)).check().unwrap();
        let branch = world.branch_of(&world[who].history.runs[0]);
        let (_, longest) = world.runs_on(branch).max_by_key(|(_, run)| run.end()).unwrap();
        let first = longest.first;
        let first_memory = longest.first_memory;
        let mut frames = longest.frames.clone();
        let last_memory = frames.iter().fold(first_memory, |memory, frame| memory.after(&frame.input));
        let input = Input::default();
        frames.push(ConfirmedFrame { hash: last_memory.after(&input).hash(), input, confirmed_at: world.now() });

        let run = &mut world[who].history.runs[0];
        run.first = first;
        run.first_memory = first_memory;
        run.frames = frames;
        let loss = format!("lost frames that {} confirmed", world[who].name);
        assert!(world.check().unwrap_err().ends_with(&loss));
    }
}

/// A press during a long hold is dropped on purpose, since it would be played too late to be meant.
#[test]
fn a_lost_press_is_caught() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.press_at_random(0.1).play(secs(2)).kept_every_press().unwrap();
    world.set_paused(HOST, true).play(secs(2)).tap(GUEST, buttons::B);
    world[GUEST].hands.pressed.extend([[buttons::B, 0, 0, 0], [0; 4]]);
    world.play(ms(100)).set_paused(HOST, false).press_at_random(0.1).play(secs(2));
    assert!(world.kept_every_press().unwrap_err().starts_with("of Ben's"));
}

#[test]
fn a_save_that_misses_a_confirmed_frame_is_caught() {
    let mut world = World::in_match(2, Game::QUEST);
    let earlier = world[HOST].stored_save().to_vec();
    world.tap(GUEST, SAVE_BUTTON).play(secs(1)).check().unwrap();
    world[HOST].saves.insert(Game::QUEST.id, earlier);
    assert!(world.play(ms(20)).check().unwrap_err().starts_with("Ann's save is not that of the last confirmed frame"));
}

#[test]
fn a_save_that_goes_back_as_the_match_ends_is_caught() {
    let mut world = World::in_match(2, Game::QUEST);
    let earlier = world[HOST].stored_save().to_vec();
    world.tap(GUEST, SAVE_BUTTON).play(secs(1)).leave(HOST).check().unwrap();
    world[HOST].toy().set_battery(&earlier);
    assert_eq!(world.play(ms(20)).check().unwrap_err(), "Ann's save has lost what was confirmed");
}

#[test]
fn a_guests_save_that_changes_in_a_match_is_caught() {
    let mut world = World::new(2, Game::QUEST);
    world.tap(GUEST, SAVE_BUTTON).start_match([GUEST]);
    let hosts = world.tap(GUEST, SAVE_BUTTON).play(secs(1))[HOST].stored_save().to_vec();
    world[GUEST].saves.insert(Game::QUEST.id, hosts);
    assert_eq!(world.play(ms(20)).check().unwrap_err(), "Ben's save changed in another's game");
}

#[test]
fn a_replay_that_plays_differently_and_a_damaged_list_of_friends_are_caught() {
    let mut world = World::in_match(2, Game::ARCADE);
    world[GUEST].disk.append(&Folder::System.join("friends.json"), b"}").unwrap();
    assert_eq!(world.check_files().unwrap_err(), "Ben's friends.json can't be read");
    world[HOST].toy().desync();
    assert!(world.play(secs(3)).check_files().unwrap_err().starts_with("Ann's replay doesn't play: a desync"));
}

#[test]
fn a_room_that_opens_for_the_next_game_without_its_lock_is_caught() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.act(HOST, Action::ToggleLock).act(HOST, Action::ChangeGame).quit(HOST);
    for file in ["party.json", "rooms.json"] {
        world[HOST].disk.remove(&Folder::System.join(file)).unwrap();
    }
    assert_eq!(world.start(HOST).host(HOST).play(secs(1)).check().unwrap_err(), "Ann's room lost its lock");
}

#[test]
fn presence_that_gives_out_an_invite_which_the_host_did_not_choose_to_is_caught() {
    let mut world = World::in_match(2, Game::ARCADE);
    let friend = world[GUEST].key();
    world[HOST].settings.presence = true;
    world.act(HOST, Action::AddFriend(friend)).play(secs(1)).check().unwrap();
    // The checker doesn't see an action that is given this way.
    world.with_player(HOST, |player| player.act(Action::OpenToFriends(true)));
    assert_eq!(world.play(secs(1)).check().unwrap_err(), "Ann's presence gave a friend a way into the room");
}

#[test]
fn a_save_that_reaches_no_disk_is_caught() {
    let mut world = World::in_match(3, Game::QUEST);
    world.quit(HOST).play(secs(2)).tap(GUEST, SAVE_BUTTON).play(secs(1)).quit(GUEST).check().unwrap();
    world[GUEST].disk.remove(&Folder::Save.join("saves")).unwrap();
    assert_eq!(world.check().unwrap_err(), "what Ben's game saved has reached no disk");
}

#[test]
fn a_game_that_is_replaced_unasked_is_caught() {
    let mut world = World::in_match(2, Game::QUEST);
    world.split(&[GUEST]).play(secs(3)).play_on(GUEST).play(secs(1)).heal().play(secs(2)).check().unwrap();
    // Behind the checker's back.
    world.with_player(GUEST, |player| player.act(Action::TakeSeat));
    assert_eq!(world.play(secs(1)).check().unwrap_err(), "Ben's game was replaced unasked");
}
