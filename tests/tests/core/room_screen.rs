//! The room screen, by pad and by keyboard.

use contra_tests::{
    PATIENCE, built_core,
    frontend::{Frontend, SYSTEM_RAM},
    games::{WITNESS, witness},
    pair::Pair,
    player::{Order, View},
    poll_for,
    remote::{CODE, NTSC, Remote, Setup},
    room_screen::{A, AtThePad, B, DOWN, L, RIGHT, SELECT, START},
};

fn hold(frontend: &Frontend, pad: u16, frames: u32) {
    frontend.desk(|desk| desk.pads[0] = pad);
    frontend.run_frames(frames);
}

/// Both are at their pads, with no code in their options.
fn strangers() -> Pair {
    let pair = Pair::on_loopback();
    for player in pair.both().iter() {
        player.enter_code("--------").order(Order::Pace(Some(NTSC)));
    }
    pair
}

#[test]
fn the_spare_button_and_the_held_chord_each_open_and_close_it() {
    let frontend = crate::witness();
    for (buttons, frames) in [(L, 1), (SELECT | DOWN, 62)] {
        for opens in [true, false] {
            hold(&frontend, buttons, frames);
            hold(&frontend, 0, 1);
            assert_eq!(frontend.focus() != "closed", opens);
        }
    }
    hold(&frontend, SELECT | DOWN, 50);
    hold(&frontend, SELECT | DOWN | A, 100);
    assert_eq!(frontend.focus(), "closed");
}

#[test]
fn its_presses_never_reach_the_game_and_it_is_in_no_state() {
    let states = [false, true].map(|uses_screen| {
        let frontend = crate::witness();
        // B closes it, and is still held afterwards.
        for pad in [L, 0, DOWN, 0, START, 0, A, RIGHT, 0x300, 0, B, 0, B, 0, B, B, B, 0] {
            frontend.desk(|desk| desk.pads[1] = if uses_screen && pad == DOWN { A } else { 0 });
            hold(&frontend, if uses_screen { pad } else { 0 }, 2);
        }
        assert_eq!(frontend.focus(), "closed");
        let state = frontend.save_state();
        hold(&frontend, B, 2);
        assert_eq!(frontend.memory(SYSTEM_RAM)[witness::PADS], B as u8);
        state
    });
    assert!(states[0] == states[1]);
}

#[test]
fn a_new_player_gets_one_hint_and_with_no_game_the_screen_opens_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let frontend = Frontend::new(&built_core(), folder.path());
    assert!(crate::load(&frontend, &WITNESS));
    frontend.run_frames(3);
    assert!(
        frontend.take_messages().contains("To play online, press L, or hold Select + Down")
            && frontend.focus() == "closed"
    );
    assert!(frontend.load(None));
    frontend.run_frames(3);
    assert_eq!((frontend.take_messages(), frontend.focus()), (String::new(), "Host []".into()));
    frontend.find("Join").find("Friends").choose("Play alone");
    assert_eq!(frontend.focus(), "closed");
}

#[test]
fn a_new_player_whose_options_open_a_room_is_told_how_to_see_it() {
    let (setup, ..) = Setup::on_loopback();
    std::fs::remove_file(setup.folder.path().join("contra/player.json")).unwrap();
    let host = setup.start();
    host.set("netplay", "host").order(Order::Load(setup.game.clone()));
    let told = host.go("host").wait_to_hear("is open");
    assert_eq!((told.times_said("To see your room, press L"), told.times_said("To play online")), (1, 0));
}

#[test]
fn every_page_stays_inside_the_overscan() {
    let frontend = crate::frontend();
    frontend.desk(|desk| desk.user_name = c"WWWWWWWWWWWWWWWWWWWWWWWWWWWWWW".into());
    frontend.set_option("contra_overscan", "off");
    assert!(frontend.load(Some(("W".repeat(200).as_ref(), &WITNESS))));
    for page in ["", "Join", "Friends", "Name"] {
        frontend.open_screen();
        _ = (!page.is_empty()).then(|| frontend.choose(page));
        let is_edge = |at: &usize| !(8..248).contains(&(at % 256)) || !(8..232).contains(&(at / 256));
        let is_bright = |pixel: u32| pixel & 0xC0_C0_C0 != 0;
        frontend.desk(|desk| {
            assert!(desk.picture.iter().filter(|&&pixel| is_bright(pixel)).count() > 1000);
            assert!((0..256 * 240).filter(is_edge).all(|at| !is_bright(desk.picture[at])), "{page}");
        });
    }
}

#[test]
fn two_pads_alone_meet_get_ready_and_start_from_power_on() {
    let pair = strangers();
    let Pair { host, guest } = &pair;
    host.open_screen().photograph("front");
    host.choose("Host").wait_to_hear("is open");
    host.photograph("waiting");
    guest.open_screen().choose("Join").enter_by_pad(&host.shown_code());
    assert_eq!(guest.wait_to_hear("You joined Ada's game on pad 2").netplay_option, "join");
    host.choose("Ready [no]").play(120);
    guest.choose("Ready [no]");
    host.find("Start").photograph("room");
    let before = host.choose("Start").play(30).frame();
    guest.photograph("countdown");
    guest.wait_to_hear("Ada started the game");
    let views = pair.both().map(|player| player.wait(|view| view.frame() < before));
    assert!(
        views.iter().all(|view| view.ram[witness::CHANGES] == 0) && pair.both().map(Remote::focus) == ["closed"; 2]
    );
    pair.mash(10.0).assert_in_sync();
    guest.open_screen().find("Ready [no]").choose("Leave").wait_to_hear("You left the match");
    host.wait_to_hear("Ben left");
}

#[test]
fn a_countdown_that_the_host_never_finishes_lets_the_guest_leave() {
    let pair = Pair::on_loopback().join();
    for player in pair.both().iter() {
        player.open_screen().choose("Ready [no]");
    }
    pair.host.choose("Start");
    poll_for(PATIENCE, || (pair.guest.focus() == "closed").then_some(())).unwrap();
    pair.host.order(Order::Pace(None));
    poll_for(PATIENCE, || (pair.guest.open_screen().focus() != "closed").then_some(())).unwrap();
    pair.guest.choose("Leave").wait_to_hear("You left the match");
}

#[test]
fn a_keyboard_enters_a_code_however_it_was_heard() {
    let Pair { host, guest } = strangers();
    host.enter_code("K7QM2011").go("host").wait_to_hear("is open");
    guest.open_screen().choose("Join").type_keys("k7 qm-2oiz\u{8}");
    guest.photograph("join");
    guest.type_keys("L\r").wait_to_hear("You joined");
}

#[test]
fn a_new_name_lasts_and_lines_reach_the_other_player() {
    let pair = Pair::on_loopback().join();
    let Pair { host, guest } = &pair;
    guest.open_screen().choose("Name").type_keys("\u{8}\u{8}\u{8}Zo\u{eb}").play(10);
    guest.photograph("name");
    for button in [RIGHT, A, SELECT, A, START] {
        guest.tap(button);
    }
    guest.choose("Say").choose("Again?");
    host.wait_to_hear("Zo\u{eb}bB: Again?");
    host.open_screen().choose("Say").choose("Type a line").type_keys("one more, then dinner\r");
    guest.wait_to_hear("Ada: one more, then dinner");
    guest.photograph("lines");
    assert!(pair.assert_in_sync().iter().all(|view| view.ram[witness::CHANGES] == 0));
    guest.order(Order::Unload);
    let again = guest.setup.load();
    again.go("join");
    host.wait_to_hear("Zo\u{eb}bB joined");
}

fn pads_seen(view: &View) -> &[u8] {
    &view.ram[witness::PADS..][..2]
}

pub(crate) fn assert_seats_are_swapped(pair: &Pair) {
    pair.host.order(Order::Hold(A));
    pair.guest.order(Order::Hold(B));
    for player in pair.both().iter() {
        player.wait(|view| pads_seen(view) == [B as u8, A as u8]);
    }
    pair.assert_in_sync();
}

#[test]
fn the_host_swaps_seats_in_the_middle_of_play() {
    let pair = Pair::on_loopback().join();
    pair.guest.mash(20.0);
    pair.host.open_screen().choose("Seats").choose("Swap seats").tap(L);
    pair.host.wait_to_hear("You now play pad 2");
    pair.guest.wait_to_hear("You now play pad 1");
    assert_seats_are_swapped(&pair);
}

#[test]
fn a_removed_player_stays_out_and_a_locked_room_keeps_only_its_own() {
    let (host, guest, address) = Setup::on_loopback();
    let Pair { host, guest } = Pair::load(&host, &guest).join();
    host.open_screen().choose("Seats").choose("Remove [Ben]");
    guest.wait_to_hear("Ada removed you from the room. Back to your own game");
    guest.open_screen().choose("Join again").wait_to_hear("The host has removed you from room");
    guest.photograph("refused");

    host.choose("Lock [off]");
    let third = Setup::guest_of("Cy", address).load();
    third.go("join").wait_to_hear("is locked");
    host.choose("Lock [on]");
    third.go("join").wait_to_hear("You joined");
    host.choose("Lock [off]");
    let setup = third.setup.clone();
    drop(third);
    setup.load().go("join").wait_to_hear("You joined");
}

#[test]
fn a_standing_code_that_is_in_use_is_named() {
    let (first, second, _) = Setup::on_loopback();
    let (first, second) = (first.load(), second.load());
    first.go("host").wait_to_hear("is open");
    for rival in [second, first.setup.load()] {
        let told = rival.go("host").wait_to_hear(&format!("Room code {}-{} is already in use", &CODE[..4], &CODE[4..]));
        assert_eq!(told.times_said("is open"), 0);
    }
}
