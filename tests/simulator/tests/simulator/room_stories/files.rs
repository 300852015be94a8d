//! Which files make way for new ones, and a disk that fails.

use contra_player::{
    Notice,
    notice::FileProblem,
    storage::{Files, Folder},
    ui::Action,
};
use contra_simulator::{ANN, BEN, Game, World, secs};

use super::{notices::name, steps::Steps};

fn has_file(world: &World, path: &str) -> bool {
    world[ANN].disk.file(&Folder::Save.join(path)).is_some()
}

fn add_file(world: &mut World, path: &str, len: usize) {
    world[ANN].disk.replace(&Folder::Save.join(path), &vec![0; len]).unwrap();
}

fn report_count(world: &World) -> usize {
    world[ANN].disk.files_starting(Folder::Save, "match-").len()
}

#[test]
fn only_the_newest_reports_are_kept() {
    let old_report = |number: u32| format!("match-{number:013}-host.json");
    let mut world = World::in_match(2, Game::ARCADE);
    for number in 0..30 {
        add_file(&mut world, &old_report(number), 1);
    }
    assert_eq!(world.quit_for_report(ANN)["role"], "host");
    assert!(report_count(&world) == 20 && !has_file(&world, &old_report(10)) && has_file(&world, &old_report(11)));
}

#[test]
fn the_report_just_written_outlives_those_dated_after_it() {
    let future_report = |number: u32| format!("match-9{number:012}-host.json");
    let mut world = World::in_match(2, Game::ARCADE);
    add_file(&mut world, "desync-0/desync.json", 1);
    for number in 0..20 {
        add_file(&mut world, &future_report(number), 1);
    }
    world.quit(ANN);
    assert_eq!(world[ANN].disk.files_starting(Folder::Save, "match-1").len(), 1);
    assert!(report_count(&world) == 20 && !has_file(&world, &future_report(0)));
    assert!(has_file(&world, "desync-0/desync.json"), "each kind of report is counted by itself");
}

#[test]
fn a_report_that_the_player_has_renamed_is_never_pruned() {
    let renamed = ["match-0-notes.txt", "match-0000000000001-host (good game).json"];
    let mut world = World::in_match(2, Game::ARCADE);
    for name in (2..30).map(|number| format!("match-{number:013}-host.json")).chain(renamed.map(String::from)) {
        add_file(&mut world, &name, 1);
    }
    world.quit(ANN);
    assert_eq!((report_count(&world), renamed.map(|name| has_file(&world, name))), (22, [true; 2]));
}

fn replays_of(world: &World, who: usize) -> Vec<String> {
    let files = world[who].disk.files_starting(Folder::Save, "replays");
    files.iter().map(|(path, _)| path.path.to_string_lossy().into()).collect()
}

/// Plays a short match, and returns the path of Ann's replay of it.
fn record_a_match(world: &mut World) -> String {
    let before = replays_of(world, ANN);
    world.start(ANN).start(BEN).start_match([BEN]).play(secs(2)).quit(BEN).quit(ANN);
    replays_of(world, ANN).into_iter().find(|path| !before.contains(path)).expect("a match leaves a replay")
}

#[test]
fn past_100_mb_the_oldest_replays_go_but_not_the_newest_or_a_kept_one() {
    const HALF_OF_THE_LIMIT: usize = 50_000_000;
    let mut world = World::new(2, Game::ARCADE);
    let oldest_first = [(); 4].map(|()| record_a_match(&mut world));
    let [kept, _, second_newest, newest] = &oldest_first;
    world.start(ANN).act(ANN, Action::ToggleKeep(kept.into())).play(secs(1)).quit(ANN);
    for path in [newest, second_newest] {
        add_file(&mut world, path, HALF_OF_THE_LIMIT);
    }
    let huge = record_a_match(&mut world);
    assert_eq!(oldest_first.each_ref().map(|path| has_file(&world, path)), [false, false, true, true]);

    add_file(&mut world, &huge, 3 * HALF_OF_THE_LIMIT);
    let last = record_a_match(&mut world);
    assert_eq!(replays_of(&world, ANN), [huge, last, kept.replace("replays/", "replays/kept/")]);
}

#[test]
fn a_file_that_was_not_recorded_here_is_neither_pruned_nor_counted() {
    const PAST_THE_LIMIT: usize = 101_000_000;
    let mut world = World::new(2, Game::ARCADE);
    let [oldest, newest] = [(); 2].map(|()| record_a_match(&mut world));
    let friends = replays_of(&world, BEN);
    let from_the_first_release = "replays/0000000000001-4242.replay";
    let foreign = [&friends[0], &friends[1], from_the_first_release, "replays/from a friend.replay"];
    for path in foreign {
        add_file(&mut world, path, PAST_THE_LIMIT);
    }
    record_a_match(&mut world);
    assert!(has_file(&world, &oldest));

    add_file(&mut world, &newest, PAST_THE_LIMIT);
    record_a_match(&mut world);
    assert!(!has_file(&world, &oldest) && foreign.iter().all(|path| has_file(&world, path)));
}

#[test]
fn a_disk_failure_that_goes_on_is_shown_again_but_not_at_once() {
    let is_failure = |notice: &Notice| matches!(notice, Notice::File { problem: FileProblem::CantWrite(_), .. });
    let mut world = World::new(1, Game::ARCADE);
    world.play(secs(1))[ANN].disk.is_full = true;
    for (wait, new_name, times_shown) in [(secs(0), "One", 1), (secs(1), "Two", 1), (secs(60), "Three", 2)] {
        world.play(wait).act(ANN, Action::Rename(name(new_name))).play(secs(1));
        assert_eq!(world[ANN].count(is_failure), times_shown);
    }
}

#[test]
fn a_recording_that_waits_for_a_stalled_disk_crowds_out_no_other_file() {
    let mut world = World::in_match(2, Game::ARCADE);
    world[ANN].disk.is_stalled = true;
    assert!(world.play(secs(240))[ANN].was_told(|notice| *notice == Notice::DiskTooSlowToRecord));
    world.leave(ANN).play(secs(1))[ANN].disk.is_stalled = false;
    assert_eq!(report_count(world.play(secs(1))), 1);
}
