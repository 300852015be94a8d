//! Patches beside a game, under frontends that apply them and frontends that don't.

use std::fs;

use contra_tests::{
    frontend::SYSTEM_RAM,
    games::{WITNESS, patched, patches_for, witness},
};

use crate::frontend;

fn with_constant(byte: u8) -> Vec<u8> {
    patched(&WITNESS, witness::CONSTANT_IN_FILE, &[byte])
}

/// Loads `given` as `path`, in a folder with those files. Returns the constant that the game reads, and all that was said.
fn play(path: &str, given: &[u8], files: &[(&str, &[u8])]) -> (u8, String) {
    let (folder, frontend) = (tempfile::tempdir().unwrap(), frontend());
    for (name, content) in files {
        fs::write(folder.path().join(name), content).unwrap();
    }
    assert!(frontend.load(Some((&folder.path().join(path), given))));
    frontend.run_frames(10);
    (frontend.memory(SYSTEM_RAM)[witness::CONSTANT], frontend.take_messages())
}

#[test]
fn a_patch_applies_once_whether_or_not_the_frontend_has_applied_it() {
    for (ending, patch) in patches_for(&WITNESS, witness::CONSTANT_IN_FILE, 0x55) {
        for given in [&*WITNESS, &with_constant(0x55)] {
            for (path, stem) in [("game.nes", "game"), ("set.zip#game.nes", "set"), ("set.zip#roms/game.nes", "game")] {
                let files = [("game.nes", &WITNESS[..]), (&format!("{stem}.{ending}"), &patch)];
                assert_eq!(play(path, given, &files), (0x55, String::new()), "{path} with {stem}.{ending}");
            }
        }
    }
}

#[test]
fn a_ups_patch_that_the_frontend_has_taken_out_of_a_patched_file_is_put_back() {
    let [.., (_, ups)] = patches_for(&WITNESS, witness::CONSTANT_IN_FILE, 0x55);
    assert_eq!(play("game.nes", &WITNESS, &[("game.nes", &with_constant(0x55)), ("game.ups", &ups)]).0, 0x55);
}

#[test]
fn numbered_patches_follow_the_first_and_the_frontends_own_choice_stands() {
    let [(_, ips), ..] = patches_for(&WITNESS, witness::CONSTANT_IN_FILE, 0x55);
    let [_, (_, bps), _] = patches_for(&with_constant(0x55), witness::CONSTANT_IN_FILE, 0x66);
    let files = [("game.nes", &WITNESS[..]), ("game.IPS", &ips), ("game.bps1", &bps), ("game.ips3", &ips)];
    assert_eq!(play("game.nes", &WITNESS, &files), (0x66, String::new()));
    assert_eq!(play("game.nes", &with_constant(0x77), &files), (0x77, String::new()));
}

#[test]
fn a_bad_patch_is_named_and_the_game_runs_without_it() {
    let [_, (_, bps), (_, ups)] = patches_for(&with_constant(0x22), 0x100, 0x55);
    let [(_, ruinous), ..] = patches_for(&WITNESS, 1, b'?');
    for (name, patch, given, cause) in [
        ("game.bps", &bps[..], &*WITNESS, "another revision"),
        ("game.ups", &ups, &WITNESS, "another revision"),
        ("game.ups", &ups[..ups.len() - 1], &WITNESS, "damaged"),
        ("game.ips", b"<html>", &WITNESS, "not an IPS"),
        ("game.ips", &ruinous, &patched(&WITNESS, 1, b"?"), "no NES game"),
    ] {
        let (constant, said) = play("game.nes", given, &[("game.nes", &WITNESS), (name, patch)]);
        assert!(constant == 0x11 && said.contains(name) && said.contains(cause), "{constant}: {said}");
    }
}
