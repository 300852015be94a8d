//! What Contra Link finds out about an inner core, and how it then keeps two copies of a game in step.

use std::{fs, time::Duration};

use contra_inner_core::InnerCore;
use contra_machine::{Controls, History, Machine, Output, SaveOwner, StateError, Unfit, buttons};
use contra_netplay::{Pad, wire::Sync};
use contra_tests::{
    PATIENCE,
    link::{self, FREE_SNES_CORE, TEST_CORE, test_ram},
    link_machines::{self, join, play_shared, play_with_rollbacks},
    poll_for, project_file,
};
use libretro_rs::sys::RETRO_MEMORY_SYSTEM_RAM;
use tempfile::TempDir;

/// A folder with a game in it, and the core for that.
struct Game {
    folder: TempDir,
    core: &'static str,
    file_name: &'static str,
}

impl Game {
    fn new(core: &'static str, file_name: &'static str, bytes: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(file_name), bytes).unwrap();
        // A mock frontend on another thread may load the installed file, and would share its global variables.
        fs::copy(link::library(core), folder.path().join(link::file_name(core))).unwrap();
        Self { folder, core, file_name }
    }

    fn of_words(words: &str) -> Self {
        Self::new(TEST_CORE, "game.testgame", words.as_bytes())
    }

    fn load(&self) -> InnerCore {
        link_machines::load(
            &self.folder.path().join(link::file_name(self.core)),
            &self.folder.path().join(self.file_name),
        )
    }
}

fn tested(machine: &mut InnerCore) -> Result<Sync, Unfit> {
    let result = poll_for(PATIENCE, || machine.test_determinism()).expect("the test ends");
    let _ = machine.apply_settings(None);
    result
}

#[test]
fn the_test_gives_rollback_lockstep_or_a_refusal_and_only_an_exact_core_runs_ahead() {
    for (words, expected) in [
        ("exact", Ok(Sync::Rollback)),
        ("battery-outside-state no-ram", Ok(Sync::Rollback)),
        ("forgetful", Ok(Sync::Lockstep)),
        ("inexact", Ok(Sync::Lockstep)),
        ("state=9000000", Ok(Sync::Lockstep)),
        ("random", Err(Unfit::NotDeterministic)),
        ("clock", Err(Unfit::NotDeterministic)),
        ("no-states", Err(Unfit::NoStates)),
        ("state=70000000", Err(Unfit::StatesTooLarge(70_000_000))),
    ] {
        let game = Game::of_words(words);
        let mut machine = game.load();
        assert!(!machine.has_proved_exact() && !machine.can_undo_frames(), "{words}, before the test");
        assert_eq!(tested(&mut machine), expected, "{words}");
        let may_run_ahead = expected == Ok(Sync::Rollback);
        assert_eq!([machine.has_proved_exact(), machine.can_undo_frames()], [may_run_ahead; 2], "{words}");
    }
}

#[test]
fn a_guest_stays_in_step_through_loads_whatever_the_cores_states_leave_out() {
    for words in ["battery-outside-state", "no-ram", "forgetful battery", "inexact"] {
        let game = Game::of_words(words);
        let (mut host, mut guest) = (game.load(), game.load());
        tested(&mut host).unwrap();
        assert_eq!(play_with_rollbacks(&mut host, &mut guest, 320), Ok(()), "{words}");
    }
}

#[test]
fn the_free_cores_come_through_rollbacks_and_prove_exact() {
    for game in [
        Game::new(FREE_SNES_CORE, "pads.sfc", &link::pads_game()),
        Game::new(link::PC_ENGINE_CORE, "pads.pce", &link::pc_engine_game()),
    ] {
        let (mut host, mut guest) = (game.load(), game.load());
        assert_eq!(host.test_determinism(), Some(Ok(Sync::Rollback)), "{} needs no test for a room", game.core);
        assert_eq!(play_with_rollbacks(&mut host, &mut guest, 60), Ok(()), "{}", game.core);
        assert!(poll_for(PATIENCE, || host.has_proved_exact().then_some(())).is_some(), "{}", game.core);
    }
}

#[test]
fn four_pads_reach_a_pc_engine_game() {
    let game = Game::new(link::PC_ENGINE_CORE, "pads.pce", &link::pc_engine_game());
    let mut machine = game.load();
    let _ = machine.apply_settings(Some(4));
    let pads = [buttons::A, buttons::B, buttons::SELECT, buttons::START].map(Pad::holding);
    for _ in 0..3 {
        machine.run_shared_frame(&Controls { pads }, Output::default()).unwrap();
    }
    assert_eq!(machine.memory(RETRO_MEMORY_SYSTEM_RAM)[link::pads::PADS..][..4], [1, 2, 4, 8]);
}

#[test]
fn a_difference_in_a_large_state_is_found_by_hashing_a_slice_on_each_frame() {
    let game = Game::of_words("no-ram state=9000000");
    let (mut host, mut guest) = (game.load(), game.load());
    tested(&mut host).unwrap();
    let mut hosts = join(&host, &mut guest);
    let mut guests = guest.save_state();
    let mut are_equal_after = |frames: std::ops::Range<u32>, guests_offset: u32| {
        for frame in frames {
            play_shared(&mut host, frame, None, &mut hosts);
            play_shared(&mut guest, frame + guests_offset, None, &mut guests);
        }
        InnerCore::hash(&hosts) == InnerCore::hash(&guests)
    };
    assert!(are_equal_after(0..100, 0));
    are_equal_after(100..101, 50);
    assert!(!are_equal_after(101..230, 0));
}

#[test]
fn the_states_that_a_match_keeps_to_go_back_to_have_a_memory_limit() {
    let game = Game::of_words("state=40000000");
    let machine = game.load();
    let (mut history, mut kept) = (History::new(&machine, Duration::from_secs(1)), 0);
    for _ in 0..30 * 60 {
        history.add_frame(|_| kept += 1);
    }
    assert!((2..=6).contains(&kept), "{kept} states in half a minute");
}

#[test]
fn the_sample_of_state_format_1_still_opens() {
    let game = Game::of_words("battery");
    let mut machine = game.load();
    let (state, _) = machine.read_state(&fs::read(project_file("tests/data/link-format-1.state")).unwrap()).unwrap();
    machine.load_state(&state);
    assert_eq!(machine.memory(RETRO_MEMORY_SYSTEM_RAM)[0], 100, "its frames");
    assert_eq!(machine.battery(), InnerCore::battery_in(&state));
    assert_ne!(machine.battery()[0], 0, "the first pad has pressed A");
}

#[test]
fn a_state_of_another_size_game_or_core_never_reaches_the_core() {
    let game = Game::of_words("exact");
    let machine = game.load();
    let packed = machine.pack_state(&machine.save_state());
    let refusal = |machine: &InnerCore, file: &[u8]| machine.read_state(file).err();
    assert_eq!(refusal(&machine, &packed), None);
    assert_eq!(refusal(&machine, &packed[..packed.len() - 1]), Some(StateError::Truncated));
    assert_eq!(refusal(&Game::of_words("battery").load(), &packed), Some(StateError::OtherGame));
    assert_eq!(refusal(&machine, &[0; 1025]), Some(StateError::Foreign));

    // A forger names the right game in a state that is longer than the core expects.
    let longer = Game::of_words("state=2048").load();
    let mut forged = longer.pack_state(&longer.save_state());
    let at = forged.windows(16).position(|id| id == longer.info().game_id).unwrap();
    forged[at..][..16].copy_from_slice(&machine.info().game_id);
    assert_eq!(refusal(&machine, &forged), Some(StateError::Damaged("its checksum")));
    let checksum = xxhash_rust::xxh3::xxh3_64(&forged[33..]);
    forged[9..17].copy_from_slice(&checksum.to_le_bytes());
    assert_eq!(refusal(&machine, &forged), Some(StateError::WrongSize));

    let spaces = [b' '; 0x8000];
    let snes = Game::new(FREE_SNES_CORE, "game.sfc", &spaces).load();
    let said = refusal(&Game::new(TEST_CORE, "game.testgame", &spaces).load(), &snes.pack_state(&snes.save_state()));
    assert_eq!(said.unwrap().to_string(), "it was saved with another core, bsnes-mercury");
}

#[test]
fn another_players_game_never_writes_a_save_file_that_the_core_keeps_itself() {
    let (hosts_game, guests_game) = (Game::of_words("memory-card"), Game::of_words("memory-card"));
    let (mut host, mut guest) = (hosts_game.load(), guests_game.load());
    tested(&mut host).unwrap();
    host.memory(RETRO_MEMORY_SYSTEM_RAM)[test_ram::SPARE] = 0xAA;
    guest.memory(RETRO_MEMORY_SYSTEM_RAM)[test_ram::SPARE] = 0xBB;
    let mut state = join(&host, &mut guest);
    play_shared(&mut guest, 0, None, &mut state);
    assert_eq!(guest.memory(RETRO_MEMORY_SYSTEM_RAM)[test_ram::SPARE], 0xAA);
    drop(guest);
    assert_eq!(fs::read(guests_game.folder.path().join("test.card")).unwrap()[test_ram::SPARE], 0xBB);
    assert_eq!(host.read_state(&host.pack_state(&state)).unwrap().1, SaveOwner::AnotherPlayer);
}
