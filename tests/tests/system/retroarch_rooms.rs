//! The room screen and parties in real RetroArch, with pad presses alone.

use std::fs;

use contra_tests::{
    games::{WITNESS, patched, witness},
    remote::Setup,
    retroarch::RetroArch,
    room_screen::{AtThePad, B},
};

use crate::retroarch::{report, trade_presses};

/// Leaves History as the first thing in the main menu, and its first entry as the only thing to do there.
const BARE_MENU: &[(&str, &str)] = &[
    ("menu_show_load_core", "false"),
    ("menu_show_load_content", "false"),
    ("content_show_history", "true"),
    ("history_list_enable", "true"),
];

fn meet_by_pad(host: &Setup, guest: &Setup, settings: &[(&str, &str)]) -> [RetroArch; 2] {
    let [host, guest] = [host, guest].map(|setup| RetroArch::start(setup, "off", settings, &[]));
    host.open_screen().choose("Host").wait_to_hear("is open");
    let presses = guest.open_screen().choose("Join").choose("Enter a code").enter_by_pad(&host.shown_code());
    assert!(presses <= 8 * 7 + 1);
    guest.wait_to_hear("You joined Ada's game");
    [host, guest]
}

#[test]
fn pad_presses_alone_host_join_get_ready_and_play_in_sync() {
    let (host, guest, _) = Setup::on_loopback();
    let [host, guest] = meet_by_pad(&host, &guest, &[]);
    guest.open_screen().choose("Say").choose("Good game!").choose("More").choose("Ready [no]");
    let before = host.choose("More").choose("Ready [no]").choose("Start").frame();
    guest.wait_to_hear("Ada started the game").wait(|| (guest.frame() < before).then_some(()));
    assert_eq!(guest.wait(|| guest.read(witness::CHANGES, 1)), [0], "no press on the screen reached the game");
    trade_presses(&host, &guest);
    host.play(200);
    assert!(!host.log().contains("Good game!") && !guest.log().contains("Ben: Good game!"), "chat is in a log");
    let reports = [guest, host].map(|player| report(&player.quit()));
    assert!(
        reports.iter().all(|report| report["hashes_compared"].as_u64() >= Some(5) && report["desyncs"] == 0),
        "{reports:?}"
    );
}

fn next_game(player: RetroArch, number: u8, restarts: bool) -> RetroArch {
    // Each game takes the last one's place, where the menu's history leads.
    fs::write(&player.setup.game, patched(&WITNESS, 16, &[number])).unwrap();
    if restarts { RetroArch::start(&player.quit(), "off", BARE_MENU, &[]) } else { player.close_and_load_again() }
}

fn play_three_games(restarts: bool) {
    let (host, guest, _) = Setup::on_loopback();
    let [mut host, mut guest] = meet_by_pad(&host, &guest, BARE_MENU);
    host.choose("Seats").choose("Swap seats");
    guest.wait_to_hear("You now play pad 1");
    for (number, host_goes_first) in [(1, true), (2, false)] {
        host.open_screen().choose("Change game").choose("Load another");
        guest.wait_to_hear("Ada is changing the game");
        if host_goes_first {
            host = next_game(host, number, restarts);
            guest.wait_to_hear("different game: witness");
            guest = next_game(guest, number, restarts);
        } else {
            guest = next_game(guest, number, restarts);
            guest.wait_to_hear("Waiting for Ada's next game");
            host = next_game(host, number, restarts);
        }
        guest.wait_to_hear("You joined Ada's game on pad 1");
        trade_presses(&guest, &host);
        assert!(!host.log().contains("desync"));
    }
}

#[test]
fn a_party_plays_three_games_through_restarts() {
    play_three_games(true);
}

#[test]
fn a_party_plays_three_games_through_close_content() {
    play_three_games(false);
}

#[test]
fn a_picked_games_save_is_where_retroarch_finds_it_next_time() {
    let (host, guest, _) = Setup::on_loopback();
    for setup in [&host, &guest] {
        setup.clone().with_game("Sequel.nes", &patched(&WITNESS, 16, &[1]));
    }
    let sorted = [("sort_savefiles_enable", "true")];
    let [host, guest] = meet_by_pad(&host, &guest, &sorted);
    host.choose("Change game").choose("Sequel").choose("Play it");
    guest.wait(|| (guest.log().matches("[Contra] You joined").count() == 2).then_some(()));
    guest.tap(B);
    let save = host.setup.folder.path().join("Contra/Sequel.srm");
    let written = host.wait(|| fs::read(&save).ok());
    drop(guest.quit());
    let setup = host.quit();
    let kept = patched(&written, witness::KEEPSAKE, &[7]);
    fs::write(&save, kept).unwrap();
    let game = setup.folder.path().join("Sequel.nes");
    RetroArch::start(&Setup { game, ..setup }, "off", &sorted, &[]).wait_for_byte(0x6000 + witness::KEEPSAKE, 7);
}
