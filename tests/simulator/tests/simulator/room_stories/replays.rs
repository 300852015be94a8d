//! Recording a match, and playing it back.

use contra_machine::{
    CommandKind,
    buttons::{A, B, DOWN, LEFT, RIGHT, START, UP},
};
use contra_player::{
    GameOnScreen, Notice,
    notice::GameChange,
    storage::{Files, Folder},
    ui::Action,
};
use contra_simulator::{ANN, BEN, Game, Shelf, World, secs, toy::SAVE_BUTTON};

use super::{
    notices::name,
    steps::{Steps, match_with_saves, owner_of},
};

const ENDED: Notice = Notice::ReplayEnded { is_cut_off: false };

/// Loads the game again, and starts its newest replay.
fn start_replay(world: &mut World, who: usize) {
    world.start(who).act(who, Action::ListReplays).play_until(|world| !world[who].scene().replays.is_empty());
    let path = world[who].scene().replays[0].path.clone();
    world.act(who, Action::PlayReplay(path)).play_until(|world| world[who].game_on_screen() == GameOnScreen::Replay);
}

#[test]
fn a_replay_equals_its_match_and_can_be_paused_and_sought_without_touching_a_save() {
    let mut world = match_with_saves(2);
    let early = world.save_state(ANN);
    assert!(world.press_at_random(0.25).play(secs(2)).load_state(ANN, &early));
    world.set_cheats(ANN, &[7]).play(secs(22)).let_go().quit(ANN).quit(BEN);
    for who in world.everyone() {
        let last_confirmed = world[who].history.runs.last().unwrap().last_hash();
        let save = world[who].stored_save().to_vec();
        start_replay(&mut world, who);
        world.hears(who, Notice::ReplayPlayers(vec![name("Ann"), name("Ben")]));
        world.hears(who, Notice::ReplayCommand(CommandKind::Load)).press(who, &[UP; 3]);
        assert!(world.comes_true_within(secs(5), |world| world[who].notices.last() == Some(&ENDED)));
        let end = *world[who].memory();
        assert_eq!(end.hash(), last_confirmed);

        let paused = *world.press(who, &[LEFT, A]).play(secs(1))[who].memory();
        assert!((580..=600).contains(&(end.frames - paused.frames)), "{} of {}", paused.frames, end.frames);
        assert_eq!(*world.play(secs(1))[who].memory(), paused);
        assert_eq!(world.press(who, &[RIGHT, RIGHT, LEFT]).play(secs(1))[who].memory().frames, paused.frames + 1);
        world.press(who, &[A, RIGHT]).play_until(|world| *world[who].memory() == end);

        assert!(!world.load_state(who, &early));
        world.hears(who, Notice::NotInReplay(GameChange::LoadState)).press(who, &[B]);
        assert!(world[who].game_on_screen() == GameOnScreen::Own && world[who].memory().frames < 200);
        assert_eq!(world[who].stored_save(), save);
        assert!(!world[who].was_told(|notice| matches!(notice, Notice::ReplayDesync { .. })));
    }
    world.check().unwrap();
}

#[test]
fn a_crash_loses_only_the_last_seconds_and_recording_can_be_turned_off() {
    let mut world = World::new(2, Game::ARCADE);
    world[ANN].settings.records_replays = false;
    let reached = world.start_match([BEN]).press_at_random(0.2).play(secs(5))[BEN].memory().frames;
    start_replay(world.let_go().crash(BEN), BEN);
    assert!(world.hears(BEN, ENDED)[BEN].memory().frames + 120 > reached);
    assert!(world.quit(ANN)[ANN].disk.files_starting(Folder::Save, "replays").is_empty());
}

#[test]
fn the_upper_eight_bits_of_a_pad_reach_the_other_player_and_the_replay() {
    const PADS: [u16; 4] = [0xA500, 0x5A01, 0, 0];
    let mut world = World::in_match(2, Game::ARCADE);
    world.hold(ANN, PADS[0]).hold(BEN, PADS[1]).sees_pads(ANN, PADS).sees_pads(BEN, PADS);
    world.play(secs(1)).let_go().quit(ANN).quit(BEN);
    for who in world.everyone() {
        start_replay(&mut world, who);
        world.sees_pads(who, PADS).hears(who, ENDED);
    }
    world.check().unwrap();
}

#[test]
fn a_damaged_replay_plays_up_to_the_damage_and_on_from_its_next_state_to_the_true_end() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.press_at_random(0.25).play(secs(35)).let_go().quit(BEN).quit(ANN);
    let last_confirmed = world[BEN].history.runs.last().unwrap().last_hash();
    let (path, file) = world[BEN].disk.files_starting(Folder::Save, "replays")[0];
    let (path, mut file) = (path.clone(), file.to_vec());
    let damage = file.len() * 2 / 5;
    file[damage..][..20].fill(0xFF);
    world[BEN].disk.replace(&path, &file).unwrap();

    start_replay(&mut world, BEN);
    world.press(BEN, &[UP; 3]).hears(BEN, ENDED);
    assert_eq!(world[BEN].count(|notice| matches!(notice, Notice::ReplaySkipsDamage { at_second: 10..20 })), 1);
    assert!(!world[BEN].was_told(|notice| matches!(notice, Notice::ReplayDesync { .. })));
    assert_eq!(world[BEN].memory().hash(), last_confirmed);
}

#[test]
fn a_replay_plays_in_slow_motion_shows_its_pads_and_is_played_on_from_without_touching_a_save() {
    let mut world = match_with_saves(2);
    world.hold(ANN, UP).hold(BEN, LEFT).play(secs(5)).let_go().quit(ANN).quit(BEN);
    let save = world[BEN].stored_save().to_vec();
    start_replay(&mut world, BEN);
    let before = world.play(secs(2)).press(BEN, &[DOWN, DOWN])[BEN].memory().frames;
    assert_eq!(world.play(secs(1))[BEN].memory().frames - before, 15);
    assert_eq!(world[BEN].scene().replay.unwrap().pads, [UP, LEFT, 0, 0]);

    let paused = *world.press(BEN, &[A])[BEN].memory();
    world.press(BEN, &[START, SAVE_BUTTON]);
    let played_on = world[BEN].memory();
    assert!(world[BEN].game_on_screen() == GameOnScreen::Own && (1..15).contains(&(played_on.frames - paused.frames)));
    assert!(played_on.battery() != paused.battery() && owner_of(played_on.battery()) == ANN);
    assert_eq!(world.quit(BEN)[BEN].stored_save(), save);
}

#[test]
fn a_replay_is_named_for_its_game_and_players_and_finds_its_game_when_it_is_opened() {
    let mut world = match_with_saves(2);
    world.press_at_random(0.25).play(secs(3)).let_go().quit(BEN).quit(ANN);
    let (path, file) = world[BEN].disk.files_starting(Folder::Save, "replays")[0];
    let (path, file) = (format!("{path:?}"), file.to_vec());
    assert!(["Quest", "Ann", "Ben"].iter().all(|word| path.contains(word)), "{path}");

    let shelf = Shelf::default();
    world[ANN].shelf = Some(shelf.clone());
    world.start_game(ANN, Game::ARCADE).with_player(ANN, |player| player.open_replay(file.clone())).unwrap();
    world.hears(ANN, Notice::GameNotFound { title: Game::QUEST.listed().title, is_for_replay: true });
    shelf.contents().games.push(Game::QUEST);
    world.with_player(ANN, |player| player.open_replay(file)).unwrap();
    assert_eq!(world.hears(ANN, ENDED)[ANN].memory().hash(), world[BEN].history.runs.last().unwrap().last_hash());
    assert!(world.quit(ANN)[ANN].shelf.as_ref().unwrap().contents().saves.values().all(|save| *save == [0; 8]));
}
