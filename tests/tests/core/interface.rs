//! The basics of libretro.

use contra_tests::{
    built_core,
    frontend::{SAVE_RAM, SYSTEM_RAM},
    games::{self, WITNESS, witness},
    project_file,
    remote::Setup,
    room_screen::{AtThePad, B},
    scripts,
};

use crate::{frontend, load, witness};

#[test]
fn the_built_in_game_is_what_its_source_assembles_to() {
    let assembled = games::assemble("machine/nes/game/star-scramble.s", "machine/nes/game/nrom.cfg");
    assert!(assembled == std::fs::read(games::built_in()).unwrap(), "run `make game`");
}

#[test]
fn emulation_changes_only_with_its_revision() {
    let committed = std::fs::read_to_string(project_file("tests/data/hashes.txt")).unwrap();
    assert_eq!(scripts::committed_hashes(&built_core()), committed, "see \"Changing emulation\" in CONTRIBUTING.md");
}

#[test]
fn with_no_game_it_plays_its_own_with_sound_and_two_pads() {
    let frontend = frontend();
    let after = |[first, second]: [u16; 2]| {
        assert!(frontend.load(None));
        frontend.desk(|desk| desk.pads = [0; 4]);
        frontend.tap(B);
        frontend.desk(|desk| desk.pads = [first, second, 0, 0]);
        frontend.run_frames(40);
        frontend.hashes().1
    };
    let (rest, first, second) = (after([0, 0]), after([0x10, 0]), after([0, 0x10]));
    assert!(rest != first && rest != second && first != second);
    assert!(frontend.desk(|desk| desk.sound.iter().any(|sample| sample.abs() > 500)));
}

#[test]
fn every_load_in_one_process_starts_the_same() {
    let runs = [(); 3].map(|()| {
        let frontend = frontend();
        frontend.load_file(&games::efp());
        (scripts::play(&frontend, 0..100), frontend.save_state(), frontend.desk(|desk| desk.sound.clone()))
    });
    assert!(runs[0] == runs[1] && runs[1] == runs[2]);
}

#[test]
fn each_button_of_four_pads_is_described_and_shows_on_the_next_frame() {
    let frontend = witness();
    frontend.set_option("contra_players", "4");
    for (port, bit) in (0..4).flat_map(|port| (0..8).map(move |bit| (port, bit))) {
        let mut pads = [0; 4];
        pads[port] = 1 << bit;
        frontend.desk(|desk| desk.pads = pads);
        frontend.run();
        assert_eq!(witness::four_pads(&frontend.memory(SYSTEM_RAM)), pads.map(|pad| pad as u8));
        let name = ["A", "B", "Select", "Start", "Up", "Down", "Left", "Right"][bit];
        assert!(frontend.desk(|desk| desk.buttons.contains(&(port as u32, name.into()))));
    }
}

#[test]
fn each_region_has_its_frame_rate_and_a_steady_count_of_samples() {
    let frontend = frontend();
    for (region, rate) in [("auto", 60.1), ("pal", 50.0), ("dendy", 50.0)] {
        frontend.set_option("contra_region", region);
        assert!(load(&frontend, &WITNESS));
        let timing = frontend.av_info().timing;
        assert!((timing.fps - rate).abs() < 0.01);
        for _ in 0..20 {
            frontend.run();
            assert!((frontend.desk(|desk| desk.sound.len()) as f64 - timing.sample_rate / timing.fps).abs() < 1.5);
        }
    }
    frontend.set_option("contra_region", "ntsc");
    frontend.run();
    assert!(frontend.desk(|desk| desk.announced_frame_rate).is_some_and(|rate| rate > 60.0));
}

#[test]
fn reset_restarts_the_program_and_keeps_ram() {
    let frontend = witness();
    frontend.reset();
    frontend.run_frames(10);
    assert_eq!(frontend.memory(SYSTEM_RAM)[witness::RESETS], 2);
}

#[test]
fn exposed_memory_is_the_games_in_both_directions() {
    let frontend = witness();
    let digest_after = |poke: &dyn Fn()| {
        let before = frontend.save_state().unwrap();
        poke();
        frontend.run();
        let digest = frontend.memory(SYSTEM_RAM)[witness::DIGEST..][..4].to_vec();
        assert_eq!(frontend.memory(SAVE_RAM)[..4], digest);
        assert_eq!([frontend.peek_mapped(witness::DIGEST), frontend.peek_mapped(0x6000)], [digest[0]; 2]);
        assert!(frontend.load_state(&before));
        digest
    };
    let plain = digest_after(&|| {});
    assert_ne!(digest_after(&|| frontend.poke(SYSTEM_RAM, witness::LANDMARK + witness::DIGESTED, &[1])), plain);
    assert_ne!(digest_after(&|| frontend.poke(SAVE_RAM, witness::KEEPSAKE, &[1])), plain);
    assert_eq!(digest_after(&|| {}), plain);
}

#[test]
fn old_and_new_frontends_get_the_same_options() {
    let frontend = frontend();
    let new = frontend.desk(|desk| {
        desk.options_version = 0;
        std::mem::take(&mut desk.declared)
    });
    frontend.set_environment();
    assert_eq!((new.len(), &new), (contra_info::OPTIONS.len(), &frontend.desk(|desk| desk.declared.clone())));
}

#[test]
fn the_log_reaches_the_frontend_with_no_format_of_a_files_making() {
    let frontend = frontend();
    assert!(frontend.load(Some(("100%s.nes".as_ref(), &WITNESS))));
    assert_eq!(frontend.desk(|desk| desk.log.clone()), ["[Contra] Loaded 100%%s as Ntsc\n"]);
}

#[test]
fn calls_with_no_game_loaded_do_no_harm() {
    let frontend = frontend();
    frontend.reset();
    frontend.set_cheats(&["SXIOPO"]);
    assert!(frontend.save_state().is_none() && !frontend.load_state(b"") && frontend.memory(SYSTEM_RAM).is_empty());
}

#[test]
fn nothing_is_opened_before_the_first_frame_or_while_netplay_is_off() {
    let (setup, ..) = Setup::on_loopback();
    let player = setup.load();
    let idle = player.look().resources;
    let loaded = player.set("netplay", "host").order(contra_tests::player::Order::Load(setup.game.clone())).resources;
    let playing = player.go("off").play(30).resources;
    assert_eq!([loaded, playing].map(|now| (now.threads, now.sockets)), [(idle.threads, idle.sockets); 2]);
}
