//! Options, cheats and the Zapper.

use std::collections::HashSet;

use contra_info::{Category, OPTIONS, Scope};
use contra_tests::{
    frontend::{Frontend, SYSTEM_RAM},
    games::{WITNESS, patched, witness},
    pair::Pair,
    scripts,
};
use libretro_rs::sys::*;

use crate::{frontend, load, witness};

/// A VRC6 cartridge that starts a note on each of the console's five channels, and on one of its own.
fn every_channel() -> Vec<u8> {
    let notes = [
        (0x4000u16, [0xBF, 8, 99, 8]),
        (0x4004, [0xBF, 8, 77, 8]),
        (0x4008, [0xFF, 0, 55, 8]),
        (0x400C, [0x3F, 0, 5, 8]),
        (0x4010, [0, 64, 0, 0]),
        (0x9000, [0x7F, 200, 0x80, 0]),
    ];
    let writes =
        [(0x4015, 0x0F)].into_iter().chain(notes.into_iter().flat_map(|(first, values)| (first..).zip(values)));
    let load_and_store = writes.flat_map(|(address, value)| [0xA9, value, 0x8D, address as u8, (address >> 8) as u8]);
    // Then it branches to itself, at the witness's reset address.
    let program: Vec<u8> = load_and_store.chain([0x78, 0x18, 0x90, 0xFE]).collect();
    patched(&patched(&WITNESS, 6, &[0x80, 0x10]), 16 + 0x3E01, &program)
}

#[test]
fn no_personal_option_changes_a_state_and_each_picture_or_sound_option_does_something() {
    let frontend = frontend();
    let roms = [WITNESS.clone(), every_channel()];
    let play = || {
        roms.each_ref().map(|rom| {
            assert!(load(&frontend, rom));
            let mut sound = Vec::new();
            for frame in 0..12 {
                scripts::play_frame(&frontend, frame);
                sound.extend(frontend.desk(|desk| desk.sound.clone()));
            }
            (frontend.save_state(), (frontend.hashes().1, frontend.av_info().geometry.aspect_ratio.to_bits(), sound))
        })
    };
    let plain = play();
    for option in OPTIONS.iter().filter(|option| option.scope == Scope::Personal) {
        // A custom palette needs a file, and has tests of its own.
        for (value, _) in option.values[1..].iter().rev().filter(|(value, _)| *value != "custom").take(2) {
            frontend.set_option(option.key, value);
            let changed = play();
            assert!(changed[0].0 == plain[0].0 && changed[1].0 == plain[1].0, "{} = {value}", option.key);
            assert_eq!(
                changed != plain,
                matches!(option.category, Category::Picture | Category::Sound),
                "{} = {value}",
                option.key
            );
        }
        frontend.set_option(option.key, option.values[0].0);
    }
}

#[test]
fn players_with_opposite_personal_options_and_turbo_rates_stay_in_sync() {
    let pair = Pair::on_loopback();
    for option in OPTIONS.iter().filter(|option| option.scope == Scope::Personal) {
        pair.guest.set(&option.key["contra_".len()..], option.values.last().unwrap().0);
    }
    pair.host.set("turbo", "fast");
    pair.guest.set("turbo", "slow").set("input_delay", "0");
    let pair = pair.join();
    for player in pair.both() {
        player.order(contra_tests::player::Order::Hold(0x300));
    }
    pair.host.play(160);
    let [host, _] = pair.assert_in_sync();
    assert!(host.ram[witness::CHANGES] > 2 * host.ram[witness::CHANGES + 1] && host.ram[witness::CHANGES + 1] > 20);
    assert!(pair.both().iter().map(|player| player.finish()["rollbacks"].as_u64().unwrap()).sum::<u64>() > 20);
}

#[test]
fn turbo_repeats_at_the_chosen_rate() {
    let frontend = witness();
    frontend.desk(|desk| desk.pads[0] = 0x100);
    for (rate, changes) in [("fast", 48), ("medium", 24), ("slow", 12), ("off", 0)] {
        frontend.set_option("contra_turbo", rate);
        frontend.run();
        frontend.poke(SYSTEM_RAM, witness::CHANGES, &[0]);
        frontend.run_frames(48);
        assert_eq!(frontend.memory(SYSTEM_RAM)[witness::CHANGES], changes);
    }
}

#[test]
fn opposite_directions_cancel_unless_they_are_allowed() {
    let frontend = witness();
    frontend.desk(|desk| desk.pads[0] = 0xD1);
    for (value, seen) in [("off", 0x11), ("on", 0xD1)] {
        frontend.set_option("contra_opposite_directions", value);
        frontend.run();
        assert_eq!(frontend.memory(SYSTEM_RAM)[witness::PADS], seen);
    }
}

#[test]
fn overscan_and_aspect_give_the_geometry_that_they_name() {
    let frontend = witness();
    for (overscan, aspect, size, ratio) in [
        ("off", "square", (256, 240), 1.067),
        ("top_bottom", "tv", (256, 224), 1.306),
        ("all", "4:3", (240, 224), 1.333),
    ] {
        frontend.set_option("contra_overscan", overscan);
        frontend.set_option("contra_aspect", aspect);
        frontend.run();
        assert_eq!(frontend.desk(|desk| desk.size), size);
        assert!((frontend.av_info().geometry.aspect_ratio - ratio).abs() < 0.001);
    }
}

#[test]
fn without_the_limit_the_ninth_sprite_looks_like_the_first() {
    let frontend = witness();
    frontend.set_option("contra_overscan", "off");
    let looks = || {
        frontend.run();
        frontend.desk(|desk| {
            (0..12).map(|sprite| desk.picture[104 * 256 + sprite * 16..][..8].to_vec()).collect::<HashSet<_>>().len()
        })
    };
    assert_eq!(looks(), 2);
    frontend.set_option("contra_sprite_limit", "off");
    assert_eq!(looks(), 1);
}

#[test]
fn game_genie_and_raw_cheats_work_until_they_are_cleared() {
    let frontend = witness();
    let constant_with = |codes: &[&str]| {
        frontend.set_cheats(codes);
        frontend.run();
        frontend.memory(SYSTEM_RAM)[witness::CONSTANT]
    };
    // The second is the first in Game Genie letters.
    assert_eq!([witness::CHEAT, "IIAYET", "FE00?11:55", "000C:55"].map(|code| constant_with(&[code])), [0x55; 4]);
    assert_eq!([constant_with(&["FE00?12:55"]), constant_with(&[]), constant_with(&["rubbish"])], [0x11; 3]);
    assert!(frontend.take_messages().contains("\"rubbish\" is not a Game Genie code"));
}

fn zapper_sees(frontend: &Frontend, device: u32, inputs: &[(u32, i16)]) -> (bool, bool) {
    frontend.desk(|desk| desk.pointer = inputs.iter().map(|&(id, value)| ((device, id), value)).collect());
    frontend.run();
    let port = frontend.memory(SYSTEM_RAM)[witness::PORT_2];
    (port & 0x10 != 0, port & 0x08 == 0)
}

#[test]
fn a_zapper_may_be_plugged_in_before_the_game_is_loaded() {
    let frontend = crate::frontend();
    frontend.plug_in(1, RETRO_DEVICE_LIGHTGUN);
    assert!(crate::load(&frontend, &contra_tests::games::WITNESS));
    frontend.run_frames(10);
    assert!(zapper_sees(&frontend, RETRO_DEVICE_LIGHTGUN, &[(RETRO_DEVICE_ID_LIGHTGUN_TRIGGER, 1)]).0);
}

#[test]
fn after_a_state_is_loaded_the_zapper_sees_the_picture_that_it_was_saved_with() {
    let frontend = witness();
    frontend.set_option("contra_overscan", "off");
    frontend.plug_in(1, RETRO_DEVICE_LIGHTGUN);
    let sees_light = || zapper_sees(&frontend, RETRO_DEVICE_LIGHTGUN, &[(RETRO_DEVICE_ID_LIGHTGUN_SCREEN_Y, 32000)]).1;
    frontend.run();
    assert!(sees_light());
    let state = frontend.save_state().unwrap();
    // A new console has drawn nothing yet.
    assert!(crate::load(&frontend, &contra_tests::games::WITNESS) && frontend.load_state(&state));
    assert!(frontend.save_state() == Some(state));
    frontend.plug_in(1, RETRO_DEVICE_LIGHTGUN);
    assert!(sees_light());
}

/// The witness reads its ports just after the last line, so it sees light only at the bottom of the screen.
#[test]
fn the_zapper_follows_a_light_gun_a_mouse_and_a_finger() {
    let frontend = witness();
    frontend.set_option("contra_overscan", "off");
    let devices: Vec<_> = frontend
        .desk(|desk| desk.controllers.iter().filter(|(_, name)| name.contains("Zapper")).map(|(id, _)| *id).collect());
    let controls = [
        (RETRO_DEVICE_ID_LIGHTGUN_TRIGGER, RETRO_DEVICE_ID_LIGHTGUN_SCREEN_Y),
        (RETRO_DEVICE_ID_MOUSE_LEFT, RETRO_DEVICE_ID_MOUSE_Y),
        (RETRO_DEVICE_ID_POINTER_PRESSED, RETRO_DEVICE_ID_POINTER_Y),
    ];
    assert_eq!(devices.len(), controls.len());
    for (device, (trigger, y)) in devices.into_iter().zip(controls) {
        frontend.plug_in(1, device);
        assert_eq!(zapper_sees(&frontend, device, &[(trigger, 1), (y, -32000)]), (true, false));
        assert_eq!(zapper_sees(&frontend, device, &[(trigger, 1), (y, 32000)]), (true, true));
        assert!(!zapper_sees(&frontend, device, &[]).0);
    }
}
