//! The room screen, by pad and by keyboard.

use std::{fs, process::Command};

use contra_tests::{
    PATIENCE, built_core,
    frontend::{Frontend, SYSTEM_RAM},
    games::{WITNESS, witness},
    pair::Pair,
    player::Order,
    poll_for, project_file,
    remote::{NTSC, Setup},
    room_screen::{A, AtThePad, B, DOWN, L, RIGHT, SELECT, START},
    run,
};

fn hold(frontend: &Frontend, pad: u16, frames: u32) {
    frontend.desk(|desk| desk.pads[0] = pad);
    frontend.run_frames(frames);
}

/// Both are at their pads, with no code in their options.
fn strangers() -> Pair {
    let pair = Pair::on_loopback();
    for player in pair.both() {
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
        frontend.take_messages().contains("To play online, press L (Q key), or hold Select + Down")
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
    for path in [&[][..], &["Join"], &["Join", "Enter a code"], &["Friends"], &["More", "Games"], &["More", "Name"]] {
        frontend.open_screen();
        for item in path {
            frontend.choose(item);
        }
        let is_edge = |at: &usize| !(8..248).contains(&(at % 256)) || !(8..232).contains(&(at / 256));
        let is_bright = |pixel: u32| pixel & 0xC0_C0_C0 != 0;
        frontend.desk(|desk| {
            assert!(desk.picture.iter().filter(|&&pixel| is_bright(pixel)).count() > 1000);
            assert!((0..256 * 240).filter(is_edge).all(|at| !is_bright(desk.picture[at])), "{path:?}");
        });
    }
}

#[test]
fn a_keyboard_enters_a_code_however_it_was_heard() {
    let Pair { host, guest } = strangers();
    host.enter_code("K7QM2011").go("host").wait_to_hear("is open");
    guest.open_screen().choose("Join").type_keys("k7 qm-2oiz\u{8}");
    guest.photograph("join");
    assert_eq!(guest.type_keys("L\r").wait_to_hear("You joined").netplay_option, "join");
}

#[test]
fn the_link_shows_as_a_qr_code_only_with_a_site_and_joins_as_an_invite_does() {
    let host = Setup::new("Ada", "bind = '127.0.0.1'\nweb_player = 'https://example.org/play/'").load();
    host.go("host").wait_to_hear("is open");
    host.open_screen().choose("Link").photograph("link");
    let picture = project_file("target/screenshots/screen-link.png");
    let link = run(Command::new("zbarimg").args(["--raw", "--nodbus"]).arg(picture));
    assert!(link.starts_with("https://example.org/play/#CONTRA-INVITE-1-K7QM-2XWD-"), "{link}");
    let written = poll_for(PATIENCE, || fs::read_to_string(host.setup.records("invite").first()?).ok());
    assert_eq!(written.unwrap().to_lowercase(), link.to_lowercase());

    let guest = Setup { environment: vec![("CONTRA_INVITE", link)], ..Setup::new("Ben", "bind = '127.0.0.1'") }.load();
    guest.go("off").wait_to_hear("You joined");
    guest.open_screen().find("Leave");
    for button in [RIGHT, DOWN].repeat(16) {
        guest.tap(button);
    }
    assert!(!guest.log_lines().iter().any(|line| line.contains("Room screen: Link")));
}
