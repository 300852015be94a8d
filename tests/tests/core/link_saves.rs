//! No one loses a save in Contra Link.

use std::{ffi::CString, fs, path::Path};

use contra_tests::{
    frontend::{Frontend, SAVE_RAM, SYSTEM_RAM},
    link::{self, Computer, FREE_SNES_CORE, TEST_CORE, open_room_screen, test_ram},
    pair::Pair,
    player::Order,
    remote::Setup,
    room_screen::{A, AtThePad, L2},
};

/// The test core's. Byte N counts the presses of A on pad N.
const SAVE_LEN: usize = 64;
const KEEPSAKE: usize = 10;

fn save_with(keepsake: u8) -> Vec<u8> {
    let mut save = vec![0; SAVE_LEN];
    save[KEEPSAKE] = keepsake;
    save
}

fn said(frontend: &Frontend) -> String {
    frontend.run_frames(3);
    frontend.take_messages()
}

#[test]
fn the_frontends_save_reaches_the_game_and_what_the_game_saves_reaches_the_frontend() {
    let computer = Computer::with(&[TEST_CORE]);
    for words in ["battery", "battery-outside-state"] {
        let frontend = computer.test_game(words);
        frontend.poke(SAVE_RAM, 0, &[40]);
        frontend.tap(A);
        frontend.reset();
        frontend.tap(A);
        assert_eq!(frontend.memory(SAVE_RAM)[0], 42, "{words}");
    }
    assert!(computer.test_game("").memory(SAVE_RAM).is_empty());
}

#[test]
fn the_inner_cores_own_save_is_offered_and_never_changed() {
    let computer = Computer::with(&[TEST_CORE]);
    let theirs = computer.write("Contra Test Core/game.srm", save_with(0xAA));
    computer.write("Nestopia/game.srm", save_with(0xBB));
    let frontend = computer.test_game("battery");
    let offer = said(&frontend);
    assert!(offer.contains("Contra Test Core/game.srm") && !offer.contains("Nestopia"), "{offer}");
    frontend.tap(L2);
    frontend.choose("Other saves").choose("Contra Test Core/game.srm");
    frontend.run_frames(3);
    frontend.tap(A);
    let save = frontend.memory(SAVE_RAM);
    assert_eq!([save[0], save[KEEPSAKE]], [1, 0xAA]);
    assert_eq!(fs::read(theirs).unwrap(), save_with(0xAA));
}

#[test]
fn a_longer_save_keeps_its_end_and_a_truncated_one_is_kept_aside() {
    let computer = Computer::with(&[TEST_CORE]);
    let longer = [save_with(0xAA), vec![0xEE; 48]].concat();
    computer.write("game.srm", &longer);
    let frontend = computer.test_game("battery");
    frontend.poke(SAVE_RAM, 0, &longer);
    frontend.tap(A);
    assert_eq!(frontend.memory(SAVE_RAM), [&[1], &longer[1..]].concat());
    drop(frontend);

    computer.write("game.srm", &longer[..21]);
    assert!(said(&computer.test_game("battery")).contains("truncated"));
    assert_eq!(fs::read(computer.folder().join("game.srm.damaged-1")).unwrap(), longer[..21]);
}

#[test]
fn two_consoles_games_with_one_name_keep_their_own_saves_where_saves_are_sorted_by_core() {
    let computer = Computer::with(&[TEST_CORE, FREE_SNES_CORE]);
    let (test_game, snes_game) =
        (computer.write("Namesake.testgame", "battery"), computer.write("Namesake.sfc", link::pads_game()));
    let save = computer.write("Contra Link/Namesake.srm", save_with(1));
    let frontend = computer.link();
    frontend.desk(|desk| desk.folder = CString::new(save.parent().unwrap().to_str().unwrap()).unwrap());
    // What the frontend would read, before it writes what that game has saved.
    let play = |game: &Path, new_save: &[u8]| {
        frontend.load_file(game);
        let found = fs::read(&save).ok();
        fs::write(&save, new_save).unwrap();
        found
    };
    assert_eq!(play(&test_game, &save_with(2)), Some(save_with(1)));
    assert_eq!(play(&snes_game, &[3; 0x800]), None);
    assert_eq!(play(&test_game, &save_with(4)), Some(save_with(2)));
    assert_eq!(play(&computer.write("Namesake.smc", link::pads_game()), &[5; 0x800]), Some(vec![3; 0x800]));
    assert_eq!(play(&snes_game, &[6; 0x800]), Some(vec![5; 0x800]));
    assert_eq!(play(&test_game, &[]), Some(save_with(4)));
}

#[test]
fn a_match_writes_the_hosts_save_and_never_the_guests() {
    let (host, guest, _) = Setup::on_loopback();
    let [host, guest] =
        [host, guest].map(|setup| setup.with_link(TEST_CORE, "game.testgame", b"battery-outside-state"));
    let pair = Pair::load(&host, &guest);
    pair.host.order(Order::Poke(SAVE_RAM, 0, save_with(0xAA)));
    pair.guest.order(Order::Poke(SAVE_RAM, 0, save_with(0xBB)));
    let pair = pair.join();
    pair.mash(20.0).host.wait(|view| view.save[0] >= 2 && view.save[1] >= 2);
    let [host, guest] = pair.assert_in_sync();
    assert_eq!((host.save[KEEPSAKE], guest.save), (0xAA, save_with(0xBB)));

    pair.guest.go("off");
    pair.host.wait_to_hear("Ben left");
    pair.guest.tap(A);
    assert_eq!(pair.guest.look().save, [&[1], &save_with(0xBB)[1..]].concat(), "their own game writes it again");
}

#[test]
fn playing_on_from_anothers_match_leaves_the_players_memory_card_alone() {
    let (host, guest, _) = Setup::on_loopback();
    let [host, guest] = [host, guest].map(|setup| setup.with_link(TEST_CORE, "game.testgame", b"memory-card"));
    let pair = Pair::load(&host, &guest);
    for (player, mark) in [(&pair.host, 0xAA), (&pair.guest, 0xBB)] {
        player.go("off").play(2);
        player.order(Order::Poke(SYSTEM_RAM, test_ram::SPARE, vec![mark]));
        player.play(2);
    }
    let pair = pair.join();
    pair.guest.go("off").wait(|view| view.ram[test_ram::SPARE] == 0xBB);
    open_room_screen(&pair.guest).choose("Play on").wait(|view| view.ram[test_ram::SPARE] == 0xAA);
    pair.guest.order(Order::Unload);
    assert_eq!(fs::read(guest.folder.path().join("test.card")).unwrap()[test_ram::SPARE], 0xBB);
}
