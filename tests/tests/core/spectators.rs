//! Watching.

use contra_tests::{
    games::witness,
    group::{self, gather, setups},
    player::Order,
    remote::{CODE, Remote},
    room_screen::{AtThePad, L},
};

use crate::voice::speak;

fn two_players_and_a_spectator() -> [Remote; 3] {
    let [ada, ben, cy] = setups().map(|setup| setup.load());
    let [ada, ben] = gather([ada, ben]);
    cy.enter_code("--------").go("off").open_screen().choose("Watch").type_keys(&format!("{CODE}\r"));
    assert_eq!(cy.wait_to_hear("You are watching Ada's game").netplay_option, "watch");
    cy.tap(L);
    [ada, ben, cy]
}

#[test]
fn a_spectator_sees_the_match_has_no_say_in_it_and_holds_no_one_up() {
    let [ada, ben, cy] = two_players_and_a_spectator();
    let before = cy.mash(20.0).look();
    ada.mash(10.0).order(Order::Reset);
    ben.mash(10.0).play(60);
    cy.order(Order::Reset);
    let [host, _, watching] = group::assert_in_sync([&ada, &ben, &cy]);
    assert_eq!((&witness::four_pads(&host.ram), watching.ram[witness::RESETS]), (&[0; 4], 2));
    assert!(
        watching.save == before.save && watching.mapped_frame == before.mapped_frame,
        "achievements see none of it"
    );

    cy.process.signal(libc::SIGSTOP);
    ada.mash(10.0).play(700);
    cy.process.signal(libc::SIGCONT);
    let [host, ..] = group::assert_in_sync([&ada, &ben, &cy]);
    assert_eq!((host.times_said("Cy"), ada.finish()["held_frames"]["lost_link"].as_u64()), (1, Some(0)));
}

#[test]
fn a_spectator_finds_a_host_who_has_restarted_and_gets_back_into_a_locked_room() {
    let [ada, ben] = setups().map(|setup| setup.load());
    ada.go("host").wait_to_hear("is open");
    ben.go("watch").wait_to_hear("You are watching");
    let setup = ada.setup.clone();
    drop(ada);
    let ada = setup.load();
    ada.mash(10.0).go("host").wait_to_hear("Ben is watching");
    group::assert_in_sync([&ada, &ben]);

    ada.open_screen().choose("Lock").tap(L);
    ben.go("off").play(2);
    ben.go("join").wait_to_hear("is locked");
    ben.go("watch");
    group::assert_in_sync([&ada, &ben]);
}

#[test]
fn the_host_rules_whether_spectators_listen_sit_or_watch_at_all() {
    let [ada, ben, cy] = two_players_and_a_spectator();
    speak(&ben).set("microphone", "frontend").set("voice", "open");
    assert!(speak(&cy).set("voice", "open").hears_nothing());
    ada.open_screen().choose("Seats").choose("They hear voice [no]");
    cy.wait_for_the_sentence();
    assert_eq!(cy.look().microphone.opens, 0);
    cy.set("voice", "off").open_screen().find("Take a seat").photograph("watching");

    ada.choose("They may take a seat [yes]").choose("Spectators may watch [yes]");
    cy.wait_to_hear("Ada has closed the room to spectators");
    cy.enter_code(CODE).go("watch").wait_to_hear("is closed to spectators");
    cy.go("join").wait_to_hear("The host lets no spectator take a seat");
    ada.choose("They may take a seat [no]").choose("Spectators may watch [no]").tap(L);
    cy.go("watch").wait(|view| view.times_said("You are watching") == 2);
    cy.open_screen().choose("Take a seat").wait_to_hear("You joined Ada's game on pad 3");
    group::assert_in_sync([&ada, &ben, &cy]);
}

#[test]
fn a_spectator_may_come_before_any_guest_and_stays_through_a_change_of_host() {
    let [ada, ben, cy, di] = setups().map(|setup| setup.load());
    ada.set("players", "3").go("host");
    di.go("watch").wait_to_hear("You are watching Ada's game");
    for guest in [&ben, &cy].iter() {
        guest.mash(10.0).go("join").wait_to_hear("You joined");
    }
    group::assert_in_sync([&ada, &di]);
    ada.order(Order::Unload);
    di.wait_to_hear("You are watching Ben's game");
    group::assert_in_sync([&ben, &cy, &di]);
}

#[test]
fn a_host_who_is_left_with_only_spectators_gets_pad_one_back() {
    let [ada, ben, cy] = two_players_and_a_spectator();
    ada.open_screen().choose("Seats").choose("Pass pad 1 [Ben]").tap(L);
    ada.wait_to_hear("It is another player's turn");
    ben.go("off");
    ada.order(Order::Hold(0x10));
    cy.wait(|view| view.ram[witness::PADS] == 0x10);
}

#[test]
fn a_spectator_of_two_is_told_that_the_host_left_and_follows_the_one_who_plays_on() {
    let [ada, ben, cy] = two_players_and_a_spectator();
    ada.open_screen().choose("Seats").choose("Pass pad 1 [Ada]");
    ben.wait_to_hear("It is another player's turn");
    ada.order(Order::Unload);
    cy.wait_to_hear("The host, Ada, left");
    ben.wait_to_hear("choose Play on");
    cy.play(60);
    cy.photograph("host-left");
    ben.open_screen().choose("Play on");
    cy.wait_to_hear("You are watching Ben's game");
    ben.order(Order::Hold(0x10));
    cy.wait(|view| view.ram[witness::PADS] == 0x10);
    group::assert_in_sync([&ben, &cy]);
}

#[test]
fn the_rules_for_spectators_outlast_a_change_of_game() {
    let [ada, ben] = setups().map(|setup| setup.load());
    ada.go("host").wait_to_hear("is open");
    ada.open_screen().choose("Seats").choose("Spectators may watch [yes]");
    ada.open_screen().choose("Change game").wait_to_hear("Now close this game");
    ada.order(Order::Unload);
    let ada = ada.setup.load();
    ada.go("host").wait_to_hear("is open");
    ben.go("watch").wait_to_hear("is closed to spectators");
}
