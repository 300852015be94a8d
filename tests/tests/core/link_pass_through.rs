//! Alone, a game plays in Contra Link as it does in the inner core by itself.

use contra_tests::{
    frontend::{Frontend, SAVE_RAM, SYSTEM_RAM},
    link::{self, Computer, FREE_SNES_CORE, TEST_CORE, test_ram},
    room_screen::{A, AtThePad, DOWN, L, L2, R, SELECT},
    scripts,
};
use libretro_rs::sys::{RETRO_DEVICE_ID_MOUSE_X, RETRO_DEVICE_MOUSE};

const MULTITAP: u32 = 257;
/// By then the SNES game has set every register that its picture depends on.
const FRAMES_TO_START: usize = 3;

fn ram_after_a_frame(frontend: &Frontend, at: usize) -> u8 {
    frontend.run();
    frontend.memory(SYSTEM_RAM)[at]
}

#[test]
fn a_snes_game_gives_the_same_ram_picture_sound_and_save() {
    let computer = Computer::with(&[FREE_SNES_CORE]);
    let game = computer.write("pads.sfc", link::pads_game());
    let play = |frontend: Frontend| {
        frontend.load_file(&game);
        let mut frames = Vec::new();
        for frame in 0..120 {
            scripts::play_frame(&frontend, frame);
            // The core fills RAM by the time of day, and the game clears and uses only its start.
            let ram = frontend.memory(SYSTEM_RAM)[..0x80].to_vec();
            frames.push((
                ram,
                frontend.hashes().1,
                frontend.desk(|desk| desk.sound.clone()),
                frontend.memory(SAVE_RAM),
            ));
        }
        let info = frontend.av_info();
        let shape = (info.geometry.base_width, info.geometry.base_height, info.geometry.aspect_ratio, info.timing.fps);
        let names = frontend.desk(|desk| (desk.controllers.clone(), desk.searchable_len));
        (frames, shape, names, (info.timing.sample_rate, frontend.desk(|desk| desk.pixel_format)))
    };
    let direct = play(computer.direct(FREE_SNES_CORE));
    let frontend = computer.link();
    frontend.set_option("contra_run_ahead", "off");
    let linked = play(frontend);
    assert_eq!(
        direct.0.iter().zip(&linked.0).skip(FRAMES_TO_START).position(|(direct, linked)| direct != linked),
        None
    );
    assert!(direct.0[60] != direct.0[119], "the game has run");
    assert_eq!((direct.1, direct.2, direct.3), (linked.1, linked.2, linked.3));
}

#[test]
fn every_pixel_format_size_and_rate_comes_through_unchanged() {
    let computer = Computer::with(&[TEST_CORE]);
    for (format, rate) in [("1555", 22_050), ("565", 32_040), ("8888", 96_000)] {
        let game = computer.write("game.testgame", format!("format={format} size=321x123 rate={rate} fps=50 resizes"));
        let play = |frontend: Frontend| {
            frontend.load_file(&game);
            frontend.desk(|desk| desk.pads[1] = A);
            let frames = Vec::from_iter((0..50).map(|_| {
                frontend.run();
                let (geometry, picture) = (frontend.av_info().geometry, frontend.hashes().1);
                frontend
                    .desk(|desk| (desk.size, geometry.base_width, geometry.base_height, picture, desk.sound.clone()))
            }));
            let timing = frontend.av_info().timing;
            (frames, timing.fps, timing.sample_rate, frontend.desk(|desk| desk.pixel_format))
        };
        let direct = play(computer.direct(TEST_CORE));
        assert_eq!([direct.0[0].0, direct.0[49].0], [(321, 123), (642, 246)]);
        let frontend = computer.link();
        frontend.set_option("contra_run_ahead", "off");
        assert!(play(frontend) == direct, "{format}");
    }
}

#[test]
fn a_frontend_that_has_only_32_bit_pixels_gets_those() {
    let computer = Computer::with(&[TEST_CORE]);
    for format in ["1555", "565"] {
        let frontend = computer.link();
        frontend.desk(|desk| (desk.refuses_16_bit_pixels, desk.pads[1]) = (true, A));
        frontend.load_file(&computer.write("game.testgame", format!("format={format} size=321x123")));
        frontend.run();
        let [first_band, second_band, last] =
            [0, 321 * 46, 321 * 123 - 1].map(|at| frontend.desk(|desk| desk.picture[at]));
        assert_eq!([first_band, second_band, last], [0, 0xFF_FFFF, 0xFF_0000], "{format}");
    }
}

#[test]
fn sound_at_a_rate_that_would_spoil_voices_is_resampled() {
    let computer = Computer::with(&[TEST_CORE]);
    for rate in [8000, 384_000] {
        let frontend = computer.test_game(&format!("rate={rate} fps=50"));
        let samples_of_a_frame = |_| {
            frontend.run();
            frontend.desk(|desk| desk.sound.len())
        };
        let samples: usize = (0..50).map(samples_of_a_frame).sum();
        assert_eq!(frontend.av_info().timing.sample_rate, 48_000.0);
        assert!(samples.abs_diff(48_000) < 50, "{samples} samples in a second, from {rate}");
    }
}

#[test]
fn the_inner_cores_options_join_contras_and_take_effect() {
    let computer = Computer::with(&[TEST_CORE]);
    let frontend = computer.test_game("");
    // RetroArch asks again while a game is loaded.
    frontend.set_environment();
    let keys = frontend.desk(|desk| Vec::from_iter(desk.declared.keys().cloned()));
    for key in ["contra_netplay", "contra_room_8", "contra_voice", "contra_run_ahead", "contra_link_core", "test_step"]
    {
        assert!(keys.contains(&key.into()), "{key}");
    }
    assert!(!keys.contains(&"contra_palette".into()));
    assert_eq!(ram_after_a_frame(&frontend, test_ram::STEP_OPTION), 1);
    frontend.set_option("test_step", "3");
    assert_eq!(ram_after_a_frame(&frontend, test_ram::STEP_OPTION), 3);
}

#[test]
fn the_options_that_the_player_has_for_the_inner_core_are_the_defaults() {
    let computer = Computer::with(&[TEST_CORE]);
    computer.write(
        "../config/Contra Test Core/Contra Test Core.opt",
        "\u{FEFF}test_region = \"b\"\r\ntest_step = \"9\"\r\n",
    );
    let frontend = computer.test_game("");
    assert_eq!(ram_after_a_frame(&frontend, test_ram::REGION_OPTION), b'b');
    assert_eq!(frontend.desk(|desk| ["test_region", "test_step"].map(|key| desk.defaults[key].clone())), ["b", "1"]);
    assert!(frontend.take_messages().contains("Your options for Contra Test Core are used here too"));

    // From then on the frontend keeps the player's choice for Contra Link.
    frontend.set_option("test_region", "a");
    computer.write("../config/Contra Link/Contra Link.opt", "test_region = \"a\"\n");
    frontend.load_file(&computer.folder().join("game.testgame"));
    assert_eq!(ram_after_a_frame(&frontend, test_ram::REGION_OPTION), b'a');
    assert_eq!(frontend.take_messages(), "");
}

#[test]
fn controllers_and_a_mouse_reach_the_inner_core() {
    let computer = Computer::with(&[TEST_CORE]);
    let frontend = computer.test_game("");
    assert!(frontend.desk(|desk| desk.controllers.contains(&(MULTITAP, "Multitap".into()))));
    frontend.plug_in(1, MULTITAP);
    frontend.desk(|desk| {
        desk.pads[3] = SELECT;
        desk.is_pointer_in_first_port = true;
        desk.pointer.insert((RETRO_DEVICE_MOUSE, RETRO_DEVICE_ID_MOUSE_X), 7);
    });
    frontend.run();
    let ram = frontend.memory(SYSTEM_RAM);
    assert_eq!([ram[test_ram::DEVICE], ram[test_ram::PADS + 6], ram[test_ram::MOUSE_X]], [1, SELECT as u8, 7]);
    frontend.tap(L2);
    assert_eq!(ram_after_a_frame(&frontend, test_ram::MOUSE_X), 0, "the room screen is open");
}

#[test]
fn memory_is_read_and_written_by_id_and_through_the_map_and_cheats_are_passed_on() {
    let computer = Computer::with(&[TEST_CORE]);
    let frontend = computer.test_game("");
    frontend.run_frames(5);
    assert_eq!([frontend.memory(SYSTEM_RAM)[0], frontend.peek_mapped(test_ram::MAPPED_AT)], [5, 5]);
    frontend.poke(SYSTEM_RAM, test_ram::SPARE, &[0xAB]);
    frontend.desk(|desk| desk.write_in_poll = Some((test_ram::MAPPED_AT + test_ram::SPARE + 1, 0xCD)));
    frontend.set_cheats(&["ONE", "TWO"]);
    frontend.run();
    assert_eq!(frontend.peek_mapped(test_ram::MAPPED_AT + test_ram::SPARE), 0xAB);
    let ram = frontend.memory(SYSTEM_RAM);
    assert_eq!([ram[test_ram::SPARE + 1], ram[test_ram::CHEATS]], [0xCD, 2]);
}

#[test]
fn a_state_loads_whether_it_was_saved_in_contra_link_or_in_the_inner_core() {
    let computer = Computer::with(&[TEST_CORE]);
    let direct = computer.direct(TEST_CORE);
    direct.load_file(&computer.write("game.testgame", "exact"));
    direct.run_frames(40);
    let inner_cores = direct.save_state().unwrap();
    drop(direct);
    let frontend = computer.test_game("exact");
    frontend.run_frames(20);
    let own = frontend.save_state().unwrap();
    for (state, frame) in [(&inner_cores, 41), (&own, 21)] {
        assert!(frontend.load_state(state), "{}", frontend.take_messages());
        assert_eq!(ram_after_a_frame(&frontend, 0), frame);
    }
    assert!(!frontend.load_state(&inner_cores[..1000]));
}

#[test]
fn l_and_r_are_the_games_and_the_room_screen_is_on_l2_and_the_chord() {
    let computer = Computer::with(&[FREE_SNES_CORE]);
    let frontend = computer.link();
    frontend.load_file(&computer.write("pads.sfc", link::pads_game()));
    assert!(frontend.desk(|desk| {
        ["L", "Room Screen", "Push to Talk"].iter().all(|&label| desk.buttons.contains(&(0, label.into())))
    }));
    frontend.desk(|desk| desk.pads[0] = L | R);
    frontend.run_frames(20);
    assert_eq!(frontend.focus(), "closed");
    assert_eq!(frontend.memory(SYSTEM_RAM)[link::pads::PADS], 0x30);
    frontend.tap(L2);
    assert!(frontend.focus().starts_with("Host"), "{}", frontend.focus());
    frontend.tap(L2);
    assert_eq!(frontend.focus(), "closed");
    frontend.desk(|desk| desk.pads[0] = SELECT | DOWN);
    frontend.run_frames(90);
    assert_ne!(frontend.focus(), "closed");
}

#[test]
fn the_room_screen_has_room_for_its_text_at_every_resolution_and_fits_what_the_frontend_was_told() {
    let computer = Computer::with(&[TEST_CORE]);
    for size in ["160x144", "240x160", "256x192", "256x224", "320x224", "512x224", "512x448", "640x480"] {
        let frontend = computer.test_game(&format!("format=565 size={size}"));
        link::open_room_screen(&frontend).run();
        assert!(frontend.focus().starts_with("Host"), "{size}");
        let ((width, height), most) = (frontend.desk(|desk| desk.size), frontend.av_info().geometry);
        assert!((236..=most.max_width as usize).contains(&width), "{width} wide from {size}");
        assert!((220..=most.max_height as usize).contains(&height), "{height} high from {size}");
        frontend.screenshot(&contra_tests::project_file(&format!("target/screenshots/screen-link-{size}.png")));
    }
}
