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
fn the_oldest_replays_go_unless_they_are_kept_or_no_replay() {
    const HALF_OF_THE_LIMIT: usize = 50_000_000;
    let oldest_first = [
        ("replays/kept/a.replay", 1),
        ("replays/notes.txt", 1),
        ("replays/b.replay", 1),
        ("replays/c.replay", HALF_OF_THE_LIMIT),
        ("replays/d.replay", HALF_OF_THE_LIMIT),
    ];
    let mut world = World::new(2, Game::ARCADE);
    for (path, len) in oldest_first {
        add_file(world.play(secs(1)), path, len);
    }
    world.start_match([BEN]).play(secs(2));
    assert_eq!(oldest_first.map(|(path, _)| has_file(&world, path)), [true, true, false, true, true]);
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
