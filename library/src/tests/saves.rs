//! Where a picked game's save goes, and what is never overwritten.

use std::{fs, path::Path, time::Duration};

use contra_player::Library;

use super::setup::{Computer, id, rzip, wait_for, zip};
use crate::{LoadedContent, Sources, path_apart};

fn apart(usual: &str, game: &str) -> String {
    path_apart(Path::new(usual), id(game)).to_string_lossy().into()
}

fn sorted<const N: usize>(saves: [&str; N]) -> Vec<&str> {
    let mut saves = saves.to_vec();
    saves.sort();
    saves
}

#[test]
fn a_save_goes_where_retroarch_would_put_it_in_each_arrangement() {
    const IN_SAVES: &str = "savefiles_in_content_dir = \"false\"\nsavefile_directory = \"TOP/games\"\n";
    let unsorted = format!("{IN_SAVES}sort_savefiles_by_content_enable = \"false\"\nsort_savefiles_enable = \"false\"");
    let by_content = "sort_savefiles_by_content_enable = \"true\"";
    // The loaded content, the folder that the frontend gives for it, the config, and the folder for `games/nes/A.toy`.
    for (content, given, config, expected) in [
        (Some("roms/L.toy"), Some("saves"), "", "saves"),
        (Some("roms/L.toy"), Some("saves/Contra"), "", "saves/Contra"),
        (Some("roms/L.toy"), Some("saves/roms"), "", "saves/nes"),
        (Some("roms/Set.zip#in/L.toy"), Some("saves/roms/Contra"), "", "saves/nes/Contra"),
        (Some("roms/L.toy"), Some("roms"), "", "games/nes"),
        (Some("roms/L.toy"), None, "", "games/nes"),
        (Some("roms/L.toy"), Some("roms/Contra"), "", "games/nes/Contra"),
        (Some("roms/L.toy"), Some("roms/roms/Contra"), "", "games/nes/nes/Contra"),
        // Names that fit by chance.
        (Some("Contra/L.toy"), Some("Contra"), "", "games/nes"),
        (Some("roms/L.toy"), Some("saves/roms"), &unsorted, "saves/roms"),
        (Some("roms/L.toy"), Some("roms"), &unsorted, "roms"),
        // A config that an override has overruled.
        (Some("roms/L.toy"), Some("saves/Contra"), by_content, "saves/Contra"),
        (None, Some("saves/Contra"), "", "saves/Contra"),
        (None, Some("saves/Contra"), by_content, "saves/nes/Contra"),
        (None, Some("saves"), "savefiles_in_content_dir = \"true\"", "games/nes"),
        (None, None, "", "games/nes"),
    ] {
        let computer = Computer::with(&[("games/nes/A v1.1.toy", "game a"), ("retroarch/retroarch.cfg", config)]);
        let sources = || Sources {
            content: content.map_or(LoadedContent::None, |path| LoadedContent::Game(computer.path(path))),
            save_folder: given.map(|folder| computer.path(folder)),
            ..computer.sources()
        };
        assert_eq!(computer.start_with(sources()).play("game a", "1111"), ("none".into(), vec![]));
        assert_eq!(computer.saves(), [format!("{expected}/A v1.1.srm=1111")], "{content:?} {given:?} {config}");
        assert_eq!(computer.start_with(sources()).play("game a", "2222").0, "1111");
    }
}

#[test]
fn a_zipped_games_save_is_named_as_the_player_loads_it() {
    let only = [("A.toy", "game a")];
    let first = [("A.toy", "game a"), ("B.toy", "game b")];
    let later = [("B.toy", "game b"), ("A.toy", "game a")];
    for (members, playlist, existing, expected) in [
        (&only[..], "", None, &["saves/Set.srm=1111"][..]),
        (&only, "TOP/games/Set.zip#A.toy", None, &["saves/A.srm=1111"]),
        (&only, "", Some("saves/A.srm"), &["saves/A.srm=1111"]),
        (&first, "", None, &["saves/A.srm=1111"]),
        (&first, "TOP/games/Set.zip", None, &["saves/Set.srm=1111"]),
        (&first, "", Some("saves/Set.srm"), &["saves/Set.srm=1111"]),
        (&later, "TOP/games/Set.zip", Some("saves/Set.srm"), &["saves/A.srm=1111", "saves/Set.srm=0000"]),
    ] {
        let computer = Computer::with(&[("retroarch/playlists/a.lpl", playlist)]);
        computer.write_bytes("games/Set.zip", &zip(members));
        if let Some(path) = existing {
            computer.write(path, "0000");
        }
        computer.start().play("game a", "1111");
        assert_eq!(computer.saves(), expected, "{members:?} {playlist}");
    }
}

#[test]
fn a_compressed_or_longer_save_is_kept_whole() {
    let computer = Computer::with(&[("games/A.toy", "game a")]);
    computer.write_bytes("saves/A.srm", &rzip("0000 and a clock"));
    assert_eq!(computer.start().play("game a", "0000").0, "0000");
    assert_eq!(fs::read(computer.path("saves/A.srm")).unwrap(), rzip("0000 and a clock"), "nothing has changed");
    computer.start().play("game a", "1111");
    assert_eq!(computer.saves(), ["saves/A.srm=1111 and a clock"]);
}

#[test]
fn of_several_copies_the_one_with_the_newest_save_is_played() {
    let copies = ["roms/A.toy", "games/B.toy", "games/C.toy"].map(|path| (path, "game a"));
    let computer = Computer::with(&[&copies[..], &[("saves/B.srm", "bbbb"), ("saves/C.srm", "cccc")]].concat());
    let older = fs::File::options().write(true).open(computer.path("saves/B.srm")).unwrap();
    older.set_modified(older.metadata().unwrap().modified().unwrap() - Duration::from_secs(60)).unwrap();
    assert_eq!(computer.start().play("game a", "1111").0, "cccc");
    assert_eq!(computer.saves(), ["saves/B.srm=bbbb", "saves/C.srm=1111"]);
}

#[test]
fn the_loaded_games_save_is_neither_read_nor_written() {
    let files = [("roms/Loaded.toy", "game loaded"), ("games/LOADED.toy", "game a"), ("saves/Loaded.srm", "mine")];
    for (game, usual) in [("game a", "saves/LOADED.srm"), ("game loaded", "saves/Loaded.srm")] {
        let computer = Computer::with(&files);
        let (began_with, notices) = computer.start().play(game, "1111");
        let apart = apart(usual, game);
        assert_eq!(began_with, "none");
        assert!(matches!(&notices[..], [notice] if notice.contains(&apart["saves/".len()..])), "{notices:?}");
        assert_eq!(computer.saves(), sorted([&format!("{apart}=1111"), "saves/Loaded.srm=mine"]));

        let alone = Sources { content: LoadedContent::Other(computer.path("roms/a.replay")), ..computer.sources() };
        assert_eq!(computer.start_with(alone).play(game, "2222").0, "1111", "it is found with other content too");
    }
}

#[test]
fn two_games_of_one_name_never_write_each_others_save() {
    let in_folders = Computer::with(&[("games/1/A.toy", "game 1"), ("games/2/A.toy", "game 2")]);
    let in_one_zip = Computer::with(&[]);
    let members = [("First.toy", "game first"), ("1/A.toy", "game 1"), ("2/A.toy", "game 2")];
    in_one_zip.write_bytes("games/Set.zip", &zip(&members));
    for computer in [in_folders, in_one_zip] {
        computer.write("saves/A.srm", "0000");
        assert_eq!(computer.start().play("game 1", "1111").0, "0000", "as RetroArch would start it");
        assert_eq!(computer.start().play("game 2", "2222").0, "0000");
        assert_eq!(computer.start().play("game 1", "1111").0, "1111");
        let [first, second] = [1, 2].map(|n| format!("{}={n}{n}{n}{n}", apart("saves/A.srm", &format!("game {n}"))));
        assert_eq!(computer.saves(), sorted([&first, &second, "saves/A.srm=0000"]));
    }
}

#[test]
fn games_of_one_name_keep_it_if_their_saves_are_in_different_folders() {
    let computer = Computer::with(&[("games/1/A.toy", "game 1"), ("games/2/A.toy", "game 2")]);
    for (game, save) in [("game 1", "1111"), ("game 2", "2222")] {
        computer.start_with(Sources { save_folder: None, ..computer.sources() }).play(game, save);
    }
    assert_eq!(computer.saves(), ["games/1/A.srm=1111", "games/2/A.srm=2222"]);
}

#[test]
fn another_consoles_game_keeps_its_save() {
    let files = [("games/A.toy", "game a"), ("retroarch/playlists/gb.lpl", "TOP/gb/A.gb"), ("saves/A.srm", "gameboy")];
    let computer = Computer::with(&files);
    computer.start().play("game a", "1111");
    assert!(computer.saves().contains(&"saves/A.srm=gameboy".into()));

    let computer = Computer::with(&files);
    let by_core = Sources { save_folder: Some(computer.path("saves/Contra")), ..computer.sources() };
    computer.start_with(by_core).play("game a", "1111");
    assert_eq!(computer.saves(), ["saves/A.srm=gameboy", "saves/Contra/A.srm=1111"]);
}

#[test]
fn a_namesake_that_the_search_has_not_reached_keeps_its_save() {
    let mut computer = Computer::with(&[("roms/A.toy", "game 1"), ("saves/A.srm", "2222")]);
    computer.toy.time_for_each = Duration::from_millis(50);
    for number in 0..200 {
        computer.write(&format!("games/{number}.toy"), "game filler");
    }
    computer.write_bytes("games/last/Set.zip", &zip(&[("A.toy", "game 2")]));
    let mut running = computer.start();
    running.open("game 1").unwrap();
    running.store("game 1", "1111");
    drop(running);
    assert_eq!(computer.saves(), sorted([&format!("{}=1111", apart("saves/A.srm", "game 1")), "saves/A.srm=2222"]));
}

#[test]
fn a_save_that_something_else_has_written_meanwhile_stays() {
    let computer = Computer::with(&[("games/A.toy", "game a"), ("saves/A.srm", "0000")]);
    let mut running = computer.start();
    running.open("game a").unwrap();
    computer.write("saves/A.srm", "else");
    assert_eq!(running.open("game a").unwrap(), "else", "each opening reads it afresh");
    computer.write("saves/A.srm", "more");
    for save in ["1111", "2222"] {
        running.store("game a", save);
        assert_eq!(running.open("game a").unwrap(), save);
    }
    assert_eq!(computer.saves(), ["saves/A.srm.contra-1=2222", "saves/A.srm=more"]);
    let told = "Something else has written to A.srm. It is left as it is, and A now saves to A.srm.contra-1.";
    assert_eq!(running.notices, [told]);
}

#[test]
fn a_bad_save_is_kept_and_one_that_only_retroarch_can_read_is_left() {
    let computer = Computer::with(&[("games/A.toy", "game a"), ("saves/A.srm", "00")]);
    let (began_with, notices) = computer.start().play("game a", "1111");
    assert_eq!(began_with, "none");
    assert!(notices[0].starts_with("The save A.srm is truncated. It is kept as A.srm.damaged-1."), "{notices:?}");
    assert_eq!(computer.saves(), ["saves/A.srm.damaged-1=00", "saves/A.srm=1111"]);

    let computer = Computer::with(&[("games/A.toy", "game a"), ("saves/A.srm", "#RZIPv2#")]);
    let (_, notices) = computer.start().play("game a", "1111");
    assert!(notices[0].contains("is compressed in a way that Contra doesn't know"), "{notices:?}");
    assert_eq!(computer.saves(), sorted([&format!("{}=1111", apart("saves/A.srm", "game a")), "saves/A.srm=#RZIPv2#"]));
}

#[test]
fn a_failed_write_is_told_once_and_loses_nothing() {
    let computer = Computer::with(&[("games/A.toy", "game a"), ("saves", "a file in the folder's place")]);
    let mut running = computer.start();
    running.open("game a").unwrap();
    for save in ["1111", "2222", "3333"] {
        running.store("game a", save);
        assert_eq!(running.open("game a").unwrap(), save);
    }
    assert!(matches!(&running.notices[..], [notice] if notice.starts_with("Can't write A's save to A.srm")));
    drop(running);
    assert_eq!(computer.saves(), [format!("{}=3333", apart("retroarch/system/contra/saves/A.srm", "game a"))]);

    fs::remove_file(computer.path("saves")).unwrap();
    assert_eq!(computer.start().open("game a").unwrap(), "3333");
    assert_eq!(computer.saves(), ["saves/A.srm=3333"]);
}

#[test]
fn saves_reach_the_disk_during_play_and_the_last_one_on_closing() {
    let computer = Computer::with(&[("games/A.toy", "game a"), ("games/B.toy", "game b")]);
    let mut running = computer.start();
    running.open("game a").unwrap();
    for save in ["1111", "2222"] {
        running.store("game a", save);
        wait_for(|| fs::read(computer.path("saves/A.srm")).ok().filter(|file| file == save.as_bytes()));
    }
    running.open("game b").unwrap();
    for number in 0..=9999 {
        running.store("game a", &format!("{number:04}"));
        running.store("game b", &format!("{:04}", 9999 - number));
    }
    assert!(running.library.poll().is_none());
    drop(running);
    assert_eq!(computer.saves(), ["saves/A.srm=9999", "saves/B.srm=0000"]);
    assert_eq!(fs::read_dir(computer.path("saves")).unwrap().count(), 2, "no draft is left behind");
}

#[test]
#[cfg(unix)]
fn a_linked_save_stays_linked() {
    let computer = Computer::with(&[("games/A.toy", "game a"), ("cloud/A.srm", "0000"), ("saves/other", "")]);
    std::os::unix::fs::symlink(computer.path("cloud/A.srm"), computer.path("saves/A.srm")).unwrap();
    computer.start().play("game a", "1111");
    assert_eq!(computer.saves(), ["cloud/A.srm=1111", "saves/A.srm=1111"]);
}

#[test]
fn a_namesake_that_only_the_frontend_can_open_keeps_its_save_even_where_saves_are_sorted_by_core() {
    let files = [("games/A.toy", "game a"), ("games/hacks/A.toy", "unknown"), ("saves/Contra/A.srm", "0000")];
    let computer = Computer::with(&files);
    let mut running =
        computer.start_with(Sources { save_folder: Some(computer.path("saves/Contra")), ..computer.sources() });
    running.complete_listing();
    running.play("game a", "1111");
    assert_eq!(
        computer.saves(),
        sorted([&format!("{}=1111", apart("saves/Contra/A.srm", "game a")), "saves/Contra/A.srm=0000"])
    );
}
