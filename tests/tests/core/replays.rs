//! Recording a match, and playing it back.

use std::{fs, path::PathBuf};

use contra_tests::{
    PATIENCE, built_core,
    frontend::{Frontend, SAVE_RAM, SYSTEM_RAM},
    games::{self, WITNESS, patched, witness},
    pair::Pair,
    player::Order,
    poll_for, project_file,
    remote::{Setup, skip_the_hint},
    room_screen::{AtThePad, B, L, UP},
};
use libretro_rs::sys::RETRO_DEVICE_LIGHTGUN;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

fn recordings(setup: &Setup) -> Vec<PathBuf> {
    let files = fs::read_dir(setup.folder.path().join("contra/replays")).into_iter().flatten();
    files.map(|file| file.unwrap().path()).collect()
}

/// On the list of replays, with this one in it.
fn frontend_with(replay: &[u8], rom: &[u8]) -> (Frontend, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    skip_the_hint(folder.path());
    fs::create_dir(folder.path().join("contra/replays")).unwrap();
    fs::write(folder.path().join("contra/replays/a.replay"), replay).unwrap();
    let frontend = Frontend::new(&built_core(), folder.path());
    assert!(crate::load(&frontend, rom));
    frontend.open_screen().choose("Replays");
    run_until(&frontend, || !frontend.focus().starts_with("None yet"));
    (frontend, folder)
}

#[track_caller]
fn run_until(frontend: &Frontend, holds: impl Fn() -> bool) {
    let held = poll_for(PATIENCE, || {
        let run = |_| {
            frontend.run();
            holds()
        };
        (0..20).any(run).then_some(())
    });
    assert!(held.is_some(), "{}", frontend.take_messages());
}

fn start(frontend: &Frontend) {
    frontend.choose("").choose("Play");
    run_until(frontend, || frontend.focus() == "closed");
}

/// Returns all that was said.
fn play_to_the_end(frontend: &Frontend) -> String {
    for _ in 0..3 {
        frontend.tap(UP);
    }
    run_until(frontend, || frontend.desk(|desk| desk.messages.iter().any(|message| message.starts_with("The replay"))));
    frontend.take_messages()
}

fn frame(frontend: &Frontend) -> u32 {
    witness::frame(&frontend.memory(SYSTEM_RAM))
}

/// Where the first block starts. Each is its length twice, its bytes and their checksum.
const HEADER_BLOCK: usize = 10;

fn block_len(replay: &[u8], at: usize) -> usize {
    u32::from_le_bytes(*replay[at..].first_chunk().unwrap()) as usize
}

fn reseal_block(replay: &mut [u8], at: usize) {
    let end = at + 8 + block_len(replay, at);
    let checksum = xxh3_64(&replay[at + 8..end]) as u32;
    replay[end..end + 4].copy_from_slice(&checksum.to_le_bytes());
}

fn sample() -> (Vec<u8>, Vec<u8>) {
    (fs::read(project_file("tests/data/format-1.replay")).unwrap(), fs::read(games::built_in()).unwrap())
}

#[test]
fn a_replay_equals_its_match_and_touches_no_save() {
    let pair = Pair::on_loopback().join();
    let early = pair.host.order(Order::SaveState).state;
    pair.mash(15.0).host.play(100);
    pair.host.order(Order::LoadState(early));
    pair.host.order(Order::Cheats(vec![witness::CHEAT.into()]));
    pair.host.wait(|view| view.frame() > 250);
    pair.guest.order(Order::PlugIn(RETRO_DEVICE_LIGHTGUN));
    crate::zapper::shoot_around(&pair.guest, &pair.host);
    pair.assert_in_sync();
    let last_frames = pair.both().map(|player| player.order(Order::Pace(None)).tally.recent_ram);
    for (player, last_frames) in pair.both().into_iter().zip(last_frames) {
        player.order(Order::Unload);
        let (frontend, _folder) = frontend_with(&fs::read(&recordings(&player.setup)[0]).unwrap(), &WITNESS);
        start(&frontend);
        let (save, mapped) = (frontend.memory(SAVE_RAM), frontend.peek_mapped(0));
        frontend.run_frames(300);
        let said = play_to_the_end(&frontend);
        assert!(said.contains("Playing: Ada, Ben"), "{said}");
        assert!(
            said.contains("The host loaded a state")
                && said.ends_with("The replay has ended.")
                && !said.contains("desync")
        );
        assert!(last_frames.contains(&xxh3_64(&frontend.memory(SYSTEM_RAM))));
        frontend.screenshot(&project_file("target/screenshots/screen-replay.png"));
        assert!(!frontend.load_state(&frontend.save_state().unwrap()));
        assert!(frontend.memory(SAVE_RAM) == save && frontend.peek_mapped(0) == mapped);
        frontend.tap(B);
        assert!(frame(&frontend) < 200 && frontend.focus() != "closed", "the player's own game is back");
    }
}

#[test]
fn the_first_released_replay_plays_and_can_be_kept() {
    let (replay, rom) = sample();
    let (frontend, folder) = frontend_with(&replay, &rom);
    frontend.screenshot(&project_file("target/screenshots/screen-replays.png"));
    frontend.choose("").choose("Keep [no]").find("Keep [yes]").tap(B);
    assert!(folder.path().join("contra/replays/kept/a.replay").exists());
    start(&frontend);
    let said = play_to_the_end(&frontend);
    assert!(
        said.ends_with("The replay has ended.") && !said.contains("desync") && !said.contains("achievements"),
        "{said}"
    );
}

#[test]
fn a_replay_from_emulation_revision_1_plays_to_its_end_by_the_rules_of_that_revision() {
    for (name, game) in [("star-scramble", games::built_in()), ("efp", games::efp())] {
        let mut replay = fs::read(project_file(&format!("tests/data/revision-1-{name}.replay"))).unwrap();
        let play = |replay: &[u8]| {
            let (frontend, _folder) = frontend_with(replay, &fs::read(&game).unwrap());
            start(&frontend);
            play_to_the_end(&frontend)
        };
        let said = play(&replay);
        assert!(said.ends_with("The replay has ended.") && !said.contains("desync"), "{name}: {said}");

        // The header is the first block, and the revision its first byte.
        replay[HEADER_BLOCK + 8] = 2;
        reseal_block(&mut replay, HEADER_BLOCK);
        assert!(play(&replay).contains("desync"), "{name} must need those rules");
    }
}

#[test]
fn a_truncated_replay_plays_as_far_as_it_is_whole_and_a_frontend_with_no_map_hears_of_achievements_once() {
    let (replay, rom) = sample();
    let (frontend, _folder) = frontend_with(&replay[..replay.len() - 100], &rom);
    frontend.tap(L);
    frontend.desk(|desk| desk.refuses_memory_map = true);
    assert!(crate::load(&frontend, &rom));
    for warnings in [1, 0] {
        frontend.open_screen().choose("Replays");
        start(&frontend);
        let said = play_to_the_end(&frontend);
        assert!(
            said.ends_with("where its file is cut off.") && said.matches("achievements").count() == warnings,
            "{said}"
        );
        frontend.tap(B);
    }
}

#[test]
fn a_damaged_replay_of_format_1_plays_up_to_the_damage_and_on_from_its_next_state() {
    let (replay, rom) = (fs::read(project_file("tests/data/revision-1-star-scramble.replay")).unwrap(), sample().1);
    let play_with_damage = |at: usize| {
        let (frontend, _folder) = frontend_with(&patched(&replay, at, &[!replay[at]]), &rom);
        start(&frontend);
        play_to_the_end(&frontend)
    };
    // A block of frames starts with 1.
    let starts = std::iter::successors(Some(HEADER_BLOCK), |&at| Some(at + 12 + block_len(&replay, at))).skip(1);
    let said = play_with_damage(starts.filter(|&at| replay[at + 8] == 1).nth(3).unwrap() + 10);
    assert!(said.contains("damaged at 0:02") && said.ends_with("has ended.") && !said.contains("desync"), "{said}");
    assert!(play_with_damage(replay.len() - 10).ends_with("where its file is damaged."));
}

#[test]
fn a_replay_that_cant_be_played_is_refused_with_the_reason() {
    let (replay, rom) = sample();
    for (file, rom, reason) in [
        (patched(&replay, HEADER_BLOCK + 10, &[!replay[HEADER_BLOCK + 10]]), &rom, "it is damaged (its header)"),
        ([&replay[..], &vec![0; 64 << 20]].concat(), &rom, "it is larger than 64 MiB"),
        (replay.clone(), &WITNESS, "it is of a different game: star-scramble"),
        (patched(&replay, 8, &[4]), &rom, "a newer Contra recorded it"),
        (rom.clone(), &rom, "it is not a Contra replay"),
    ] {
        let (frontend, _folder) = frontend_with(&file, rom);
        assert!(frontend.focus().contains(reason), "{}", frontend.focus());
    }
}

#[test]
fn a_replay_whose_input_no_longer_gives_its_hashes_says_so() {
    let (mut replay, rom) = sample();
    // A block of frames starts with 1 and ends with a hash.
    let mut starts = std::iter::successors(Some(HEADER_BLOCK), |&at| Some(at + 12 + block_len(&replay, at))).skip(1);
    let at = starts.find(|&at| replay[at + 8] == 1).unwrap();
    let last_byte = at + 7 + block_len(&replay, at);
    replay[last_byte] ^= 1;
    reseal_block(&mut replay, at);
    let (frontend, _folder) = frontend_with(&replay, &rom);
    start(&frontend);
    assert!(play_to_the_end(&frontend).contains("desync from the recorded match at 0:00"));
}

#[test]
fn a_released_replay_that_is_opened_as_content_finds_its_game_by_content_and_plays_at_once() {
    let folder = tempfile::tempdir().unwrap();
    skip_the_hint(folder.path());
    let (frontend, replay) = (Frontend::new(&built_core(), folder.path()), folder.path().join("From Ada.REPLAY"));
    fs::copy(project_file("tests/data/revision-1-efp.replay"), &replay).unwrap();
    frontend.load_file(&replay);
    run_until(&frontend, || frontend.take_messages().contains("which is not among your games"));

    fs::copy(games::efp(), folder.path().join("any name.nes")).unwrap();
    frontend.load_file(&replay);
    run_until(&frontend, || frontend.take_messages().contains("Playing: "));
    let said = play_to_the_end(&frontend);
    assert!(said.ends_with("The replay has ended.") && !said.contains("desync"), "{said}");

    assert!(!frontend.load(Some((&replay, b"RetroArch's own"))));
    assert!(frontend.take_messages().contains("it is not a Contra replay"));
}
