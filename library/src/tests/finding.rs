//! Which games are listed, and at what cost.

use std::{fs, sync::Arc, time::Duration};

use contra_player::Library;

use super::setup::{Computer, MAX_GAME_LEN, id, rzip, wait_for, zip};
use crate::{BuiltInGame, LoadedContent, Sources, search::MAX_DEPTH};

#[test]
fn each_game_is_listed_once_in_the_order_of_titles() {
    let computer = Computer::with(&[
        ("roms/Loaded.toy", "game loaded"),
        ("roms/beside.TOY", "game beside"),
        ("roms/below/Not searched.toy", "game below"),
        ("games/a/b/Deep.toy", "game deep"),
        ("games/Twin of beside.toy", "game beside"),
        ("games/.hidden/Hidden.toy", "game hidden"),
        ("games/._Fork.toy", "game fork"),
        ("games/Text.toy", "not a game"),
        ("games/Breaks the loader.toy", "panic"),
        ("games/Other.txt", "game other"),
    ]);
    let members = [("x/Zipped.toy", "game zipped"), ("Readme.txt", "game text"), ("y\\Also.toy", "game also")];
    computer.write_bytes("games/Set.ZIP", &zip(&members));
    let built_in = vec![BuiltInGame { title: "Inside", bytes: b"game inside" }];
    let mut running = computer.start_with(Sources { built_in, ..computer.sources() });
    assert_eq!(running.titles(), ["Also", "beside", "Deep", "Inside", "Loaded", "Zipped"]);
    for game in ["game also", "game deep", "game inside", "game zipped"] {
        assert_eq!(running.open(game).unwrap(), "none");
    }
    assert_eq!(running.open("game below").unwrap_err(), "That game is not in your library.");
}

#[test]
fn a_replays_folder_is_searched() {
    let computer = Computer::with(&[("downloads/A.toy", "game a")]);
    let content = LoadedContent::Other(computer.path("downloads/A.replay"));
    computer.start_with(Sources { content, ..computer.sources() }).play("game a", "aaaa");
    assert_eq!(computer.saves(), ["saves/A.srm=aaaa"]);
}

#[test]
fn playlists_of_every_form_are_read() {
    let computer = Computer::with(&[
        ("far/Json.toy", "game json"),
        ("far/Old.toy", "game old"),
        ("far/Second old.toy", "game second old"),
        ("far/Packed.toy", "game packed"),
        ("far/Played.toy", "game played"),
        ("far/Unlisted.toy", "game unlisted"),
        (
            "retroarch/playlists/NES.lpl",
            "\u{FEFF}{\"version\": \"1.5\", \"items\": [{\"path\": \"TOP/far/Json.toy\", \"label\": \"x\"}, {}, \
            {\"path\": \"TOP/far/Gone.toy\"}, {\"path\": \"TOP/far/Set.zip#in/Member.toy\"}]}",
        ),
        (
            "retroarch/playlists/Old.LPL",
            "TOP/far/Old.toy\r\nTOP/far/Unlisted.toy\r\nDETECT\r\nDETECT\r\n\r\n\r\nTOP/far/Second old.toy\r\n",
        ),
        ("retroarch/playlists/Cut off.lpl", "{\"items\": [{\"pa"),
        ("retroarch/playlists/builtin/content_history.lpl", r#"{"items": [{"path": "TOP/far/Played.toy"}]}"#),
    ]);
    computer.write_bytes("far/Set.zip", &zip(&[("in/Member.toy", "game member")]));
    let packed = rzip(&computer.with_top(r#"{"items": [{"path": "TOP/far/Packed.toy"}]}"#));
    computer.write_bytes("retroarch/playlists/Packed.lpl", &packed);
    assert_eq!(computer.start().titles(), ["Json", "Member", "Old", "Packed", "Played", "Second old"]);
}

#[test]
fn the_folder_of_playlists_is_the_frontends_or_else_the_configs() {
    let computer = Computer::with(&[
        ("far/A.toy", "game a"),
        ("far/B.toy", "game b"),
        ("given/a.lpl", "TOP/far/A.toy"),
        ("configured/b.lpl", "TOP/far/B.toy"),
        ("retroarch/retroarch.cfg", "playlist_directory = \"TOP/configured\"\r\n"),
    ]);
    assert_eq!(computer.start().titles(), ["B"]);
    let playlist_folder = Some(computer.path("given"));
    assert_eq!(computer.start_with(Sources { playlist_folder, ..computer.sources() }).titles(), ["A"]);
}

#[test]
#[cfg(unix)]
fn loops_pipes_bombs_and_huge_files_are_passed_over() {
    let nested = |depth: u8, name: &str| format!("games/{}{name}.toy", "d/".repeat(depth.into()));
    let computer = Computer::with(&[
        (&nested(MAX_DEPTH, "Deepest"), "game deepest"),
        (&nested(MAX_DEPTH + 1, "Too deep"), "game too deep"),
        ("elsewhere/Linked.toy", "game linked"),
        ("games/Cut off.zip", "PK\x03\x04"),
        ("retroarch/playlists/a.lpl", "TOP/games/Pipe.toy"),
    ]);
    for (target, link) in [("games", "games/d/loop"), ("elsewhere", "games/link"), ("games/self", "games/self")] {
        std::os::unix::fs::symlink(computer.path(target), computer.path(link)).unwrap();
    }
    let pipes = ["games/Pipe.toy", "games/Pipe.zip", "retroarch/playlists/pipe.lpl", "retroarch/retroarch.cfg"];
    assert!(
        std::process::Command::new("mkfifo").args(pipes.map(|pipe| computer.path(pipe))).status().unwrap().success()
    );
    fs::File::create(computer.path("games/Huge.toy")).unwrap().set_len(1 << 32).unwrap();
    let long = format!("game{}", " ".repeat(MAX_GAME_LEN * 1000));
    let mut bomb = zip(&[("Bomb.toy", &long)]);
    computer.write_bytes("games/Honest bomb.zip", &bomb);
    let unpacked_len = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    bomb[unpacked_len..][..4].copy_from_slice(&100u32.to_le_bytes());
    computer.write_bytes("games/Lying bomb.zip", &bomb);

    assert_eq!(computer.start().titles(), ["Deepest", "Linked"]);
    assert_eq!(computer.take_identified().len(), 2);
}

#[test]
fn a_missing_folder_of_games_is_named_once() {
    let computer = Computer::with(&[("roms/A.toy", "game a")]);
    let mut running = computer.start_with(Sources { game_folders: vec![computer.path("gmaes")], ..computer.sources() });
    running.complete_listing();
    running.library.refresh();
    let (_, notices) = running.play("game a", "aaaa");
    assert!(matches!(&notices[..], [notice] if notice.starts_with("Can't search the folder gmaes")), "{notices:?}");
}

#[test]
fn a_second_start_reads_only_what_has_changed() {
    let computer = Computer::with(&[("games/A.toy", "game a"), ("games/B.toy", "game b"), ("games/No.toy", "no")]);
    computer.write_bytes("games/Set.zip", &zip(&[("C.toy", "game c"), ("D.toy", "game d")]));
    let read_at_start = || {
        assert_eq!(computer.start().titles(), ["A", "B", "C", "D"]);
        computer.take_identified()
    };
    assert_eq!(read_at_start().len(), 5);
    assert_eq!(read_at_start(), [""; 0]);
    computer.write("games/B.toy", "game b, revised");
    assert_eq!(read_at_start(), ["game b, revised"]);
    computer.write("games/A.ips", " patched");
    computer.write("games/C.ips", " patched");
    assert_eq!(read_at_start(), ["game a patched", "game c patched"]);
    computer.write("games/A.ips", " patched again");
    assert_eq!(read_at_start(), ["game a patched again"]);
    fs::remove_file(computer.path("games/A.ips")).unwrap();
    assert_eq!(computer.start().complete_listing().games[0].id, id("game a"));

    let cache = computer.path("retroarch/system/contra/library.cache");
    let mut damaged = fs::read(&cache).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    fs::write(cache, damaged).unwrap();
    assert_eq!(read_at_start().len(), 5);
}

#[test]
fn a_game_that_has_changed_unseen_is_noticed_as_it_is_opened() {
    let computer = Computer::with(&[("games/A.toy", "game 1"), ("games/B.toy", "game b"), ("games/C.toy", "game b")]);
    let mut running = computer.start();
    running.complete_listing();
    let time = fs::metadata(computer.path("games/A.toy")).unwrap().modified().unwrap();
    computer.write("games/A.toy", "game 2");
    fs::File::options().write(true).open(computer.path("games/A.toy")).unwrap().set_modified(time).unwrap();
    assert_eq!(running.open("game 1").unwrap_err(), "A or its patch has changed, and is now a different game.");
    assert_eq!(running.complete_listing().games[0].id, id("game 2"));

    fs::remove_file(computer.path("games/B.toy")).unwrap();
    assert_eq!(running.open("game b").unwrap(), "none", "the other copy serves");
    assert_eq!(running.titles(), ["A", "C"]);
}

#[test]
fn a_refresh_finds_new_games_and_lists_the_old_meanwhile() {
    let computer = Computer::with(&[("games/A.toy", "game a")]);
    let mut running = computer.start();
    running.complete_listing();
    computer.write("games/B.toy", "game b");
    let stopped = computer.toy.identified.lock().unwrap();
    running.library.refresh();
    let listing = running.library.listing();
    assert_eq!((listing.is_complete, listing.games.len()), (false, 1));
    drop(stopped);
    assert_eq!(running.titles(), ["A", "B"]);
}

#[test]
fn ten_thousand_files_leave_the_frame_thread_nothing_to_do() {
    let computer = Computer::with(&[]);
    for number in 0..10_000 {
        computer.write(&format!("games/{number}.toy"), &format!("game {number}"));
    }
    drop(computer.start());
    assert!(computer.take_identified().is_empty() && !computer.path("retroarch").exists(), "nothing has asked yet");

    let mut running = computer.start();
    let stopped = computer.toy.identified.lock().unwrap();
    running.library.open(id("game 5"));
    running.store("game 5", "5555");
    assert!(!running.library.listing().is_complete && running.library.poll().is_none(), "no call waits for the search");
    drop(stopped);

    let first = running.complete_listing().games;
    assert_eq!(first.len(), 10_000);
    assert!(Arc::ptr_eq(&first, &running.library.listing().games));
    computer.write("games/new.toy", "game new");
    running.library.refresh();
    assert_eq!(running.complete_listing().games.len(), 10_001);
    let weak = Arc::downgrade(&first);
    drop(first);
    assert!(weak.upgrade().is_some(), "the frame thread doesn't free the old list");
    running.library.refresh();
    wait_for(|| weak.upgrade().is_none().then_some(()));
}

#[test]
fn a_game_is_opened_ahead_of_the_search() {
    let mut computer = Computer::with(&[("roms/Wanted.toy", "game wanted")]);
    computer.toy.time_for_each = Duration::from_millis(50);
    for number in 0..1000 {
        computer.write(&format!("games/{number}.toy"), &format!("game {number}"));
    }
    let mut running = computer.start();
    running.open("game wanted").unwrap();
    running.store("game wanted", "done");
    drop(running);
    assert_eq!(computer.saves(), ["saves/Wanted.srm=done"]);
    assert!(computer.take_identified().len() < 1000);
}
