//! State files.

use std::fs;

use contra_tests::{
    frontend::SYSTEM_RAM,
    games::{self, WITNESS, patched},
    player::Order,
    project_file,
    remote::Setup,
    scripts,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{boards::scribbler, frontend, load, witness};

#[test]
fn a_state_from_another_process_replays_exactly() {
    for game in [games::built_in(), games::efp()] {
        let other = Setup { game: game.clone(), ..Setup::on_loopback().0 }.load();
        other.mash(20.0).go("off").play(100);
        other.order(Order::Hold(0x11));
        other.order(Order::Pace(None));
        let saved = other.order(Order::SaveState);
        other.go("off").play(60);
        let later = other.order(Order::Pace(None));

        let frontend = frontend();
        frontend.load_file(&game);
        assert!(frontend.load_state(&saved.state));
        frontend.desk(|desk| desk.pads[0] = 0x11);
        frontend.run_frames(later.tally.runs - saved.tally.runs);
        assert!(frontend.memory(SYSTEM_RAM) == later.ram && frontend.hashes().1 == later.picture);
    }
}

#[test]
fn rollbacks_through_states_match_a_straight_run() {
    let frontend = frontend();
    let [straight, rolled] = [scripts::play, scripts::play_with_rollbacks].map(|play| {
        frontend.load_file(&games::efp());
        play(&frontend, 0..300)
    });
    assert_eq!(straight, rolled);
}

#[test]
fn the_first_released_state_format_loads() {
    let frontend = frontend();
    frontend.load_file(&games::built_in());
    scripts::play(&frontend, 0..300);
    let expected = scripts::play(&frontend, 300..400);
    for sample in ["format-1.state", "format-1-packed.state"] {
        assert!(frontend.load_state(&fs::read(project_file("tests/data").join(sample)).unwrap()));
        assert_eq!(scripts::play(&frontend, 300..400), expected, "{sample}");
    }
}

#[test]
fn a_state_from_emulation_revision_1_opens_whole() {
    let frontend = frontend();
    // With the hash of RAM that the build which saved it gave.
    for (name, game, ram) in
        [("star-scramble", games::built_in(), 0x6dcd_e60b_40b4_6749), ("efp", games::efp(), 0x897e_c113_0136_d3d0)]
    {
        frontend.load_file(&game);
        let sample = fs::read(project_file(&format!("tests/data/revision-1-{name}.state"))).unwrap();
        assert!(frontend.load_state(&sample), "{}", frontend.take_messages());
        assert_eq!(frontend.hashes().0, ram);
        assert_eq!(contra_nes::first_difference(&sample, &frontend.save_state().unwrap()), Ok(None));
    }
}

#[test]
fn a_frame_that_the_frontend_hides_makes_no_sound() {
    let frontend = witness();
    frontend.desk(|desk| desk.state_context = 1);
    assert!(frontend.load_state(&frontend.save_state().unwrap()));
    for hides_output in [true, false] {
        frontend.desk(|desk| desk.hides_output = hides_output);
        frontend.run();
        assert_eq!(frontend.desk(|desk| desk.sound.is_empty()), hides_output);
    }
}

#[test]
fn the_size_never_changes_and_has_room_for_every_cheat_and_a_zapper() {
    let frontend = frontend();
    assert!(load(&frontend, &scribbler(5, true)));
    let size = frontend.save_state().unwrap().len();
    frontend.plug_in(1, libretro_rs::sys::RETRO_DEVICE_LIGHTGUN);
    frontend.set_cheats(&(0..128).map(|at| format!("{:04X}?00:01", 0x9000 + at)).collect::<Vec<_>>());
    for _ in 0..30 {
        frontend.run();
        assert_eq!(frontend.save_state().map(|state| state.len()), Some(size));
    }
}

#[test]
fn a_bad_state_is_refused_with_the_reason_and_the_game_goes_on() {
    let frontend = frontend();
    frontend.load_file(&games::built_in());
    let other_game = frontend.save_state().unwrap();
    assert!(load(&frontend, &WITNESS));
    frontend.run_frames(5);
    let good = frontend.save_state().unwrap();
    frontend.run_frames(5);
    let before = frontend.save_state();
    let mut newer_engine = patched(&good, 30, &[0xFF]);
    scripts::reseal(&mut newer_engine);
    let bad = [
        (vec![], "truncated"),
        (good[..good.len() / 2].to_vec(), "truncated"),
        (patched(&good, 5000, &[0xAB]), "damaged"),
        (patched(&good, good.len() - 1, &[1]), "damaged"),
        (patched(&good, 8, &[2]), "newer"),
        (newer_engine, "newer"),
        (patched(&good, 0, b"NST\x1a"), "not a Contra state"),
        (other_game, "different game"),
    ];
    for (state, reason) in bad {
        assert!(!frontend.load_state(&state));
        assert!(frontend.take_messages().contains(reason), "{reason}");
        assert!(frontend.save_state() == before);
    }
}

/// The engine's own panics are caught, and show on the standard error.
#[test]
fn no_forged_state_hangs_or_aborts_the_frontend() {
    let (frontend, mut dice) = (frontend(), StdRng::seed_from_u64(1));
    let mut outcomes = [0; 2];
    for mapper in [0, 4, 5, 16, 19] {
        assert!(load(&frontend, &scribbler(mapper, true)));
        frontend.run_frames(3);
        let good = frontend.save_state().unwrap();
        let registers = scripts::registers_in(&good);
        let is_a_table = |at: &usize| (registers + 230..registers + 740).contains(at);
        let places = (30..registers - 0x800).chain(registers..registers + 1250).filter(|at| !is_a_table(at));
        for at in places.filter(|at| mapper == 0 || *at > registers + 900) {
            let mut forged = patched(&good, at, &[[0, 0xFF, 0x40, 1][dice.random_range(0..4)]]);
            scripts::reseal(&mut forged);
            let loaded = frontend.load_state(&forged);
            assert_eq!(frontend.take_messages().contains("Can't load"), !loaded);
            frontend.run();
            outcomes[usize::from(loaded)] += 1;
        }
        assert!(frontend.load_state(&good));
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn a_state_brings_its_region_and_cheats_unless_the_frontend_has_cheats_of_its_own() {
    let frontend = witness();
    frontend.set_option("contra_region", "pal");
    frontend.set_cheats(&[games::witness::CHEAT]);
    frontend.run_frames(10);
    let state = frontend.save_state().unwrap();
    frontend.set_option("contra_region", "auto");
    assert!(load(&frontend, &WITNESS));
    let constant_after_load = || {
        assert!(frontend.load_state(&state));
        frontend.run();
        frontend.memory(SYSTEM_RAM)[games::witness::CONSTANT]
    };
    assert_eq!((constant_after_load(), frontend.av_info().timing.fps.round()), (0x55, 50.0));
    frontend.set_cheats(&[""]);
    assert_eq!(constant_after_load(), 0x11);
}
