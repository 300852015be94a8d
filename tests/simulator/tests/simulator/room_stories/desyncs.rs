//! A guest's console goes wrong.

use contra_machine::Machine;
use contra_netplay::wire::{self, CloseReason};
use contra_player::{GameOnScreen, Notice, notice::Ending, storage::Folder};
use contra_simulator::{ANN, BEN, Computer, Game, Toy, World, secs};
use serde_json::Value;

use super::steps::{Steps, times_told};

fn assert_has_desync_report(computer: &Computer) {
    let files = computer.disk.files_starting(Folder::Save, "desync-");
    let read = |name: &str| files.iter().find(|(path, _)| path.path.ends_with(name)).expect(name).1;
    let summary: Value = serde_json::from_slice(read("desync.json")).unwrap();
    assert!(summary["host_hash"] != summary["guest_hash"] && summary["game"].is_string());
    assert_eq!(summary["wire_version"], wire::VERSION);
    assert_eq!(summary["inputs"].as_array().unwrap().len(), 50);
    for (file, key) in [("host.state", "host_hash"), ("guest.state", "guest_hash")] {
        let (state, _) = computer.player().machine().read_state(read(file)).unwrap();
        assert_eq!(summary[key], format!("{:016x}", Toy::hash(&state)));
    }
}

fn is_end_for_desyncs(notice: &Notice) -> bool {
    const WHY: CloseReason = CloseReason::Desyncs;
    matches!(notice, Notice::Ended { ending: Ending::Ours(WHY, _) | Ending::Theirs(WHY), .. })
}

#[test]
fn a_desync_is_announced_repaired_and_reported_and_the_third_ends_the_match() {
    let mut world = World::in_match(2, Game::ARCADE);
    world.press_at_random(0.2).play(secs(1));
    for count in 1..=2 {
        world[BEN].toy().desync();
        world.hears_again(ANN, Notice::DesyncRepaired).play(secs(2)).converges().unwrap();
        for computer in &world.computers {
            assert_eq!(times_told(computer, &Notice::DesyncRepaired), count);
            assert_has_desync_report(computer);
        }
    }
    world[BEN].toy().desync();
    world.hears_any(ANN, is_end_for_desyncs).hears_any(BEN, is_end_for_desyncs);
    assert_eq!(world[BEN].game_on_screen(), GameOnScreen::Own);
}
