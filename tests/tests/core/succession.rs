//! A match that outlives its host.

use contra_tests::{
    PATIENCE,
    frontend::SAVE_RAM,
    games::witness,
    group::{self, gather, setups},
    pair::Pair,
    player::Order,
    poll_for,
    remote::Remote,
    room_screen::{A, AtThePad, L},
};

use crate::survival::SELECT_AND_START;

/// Each has a save of its own.
fn with_keepsakes<const N: usize>() -> [Remote; N] {
    let players = setups::<N>().map(|setup| setup.load());
    players
        .iter()
        .zip(0xA0..)
        .for_each(|(player, byte)| _ = player.order(Order::Poke(SAVE_RAM, witness::KEEPSAKE, vec![byte])));
    gather(players)
}

#[test]
fn when_the_host_leaves_the_rest_go_on_under_the_same_code_and_no_save_is_touched() {
    let [ada, ben, cy] = with_keepsakes();
    [&ada, &ben, &cy].iter().for_each(|player| _ = player.mash(10.0));
    let (reached, bens_save) = (ada.play(100).frame(), ben.look().save);
    ada.order(Order::Unload);
    assert_eq!(ben.wait_to_hear("Ada left. You are now the host").netplay_option, "host");
    cy.wait_to_hear("Ada left. Ben is now the host");
    assert!(group::assert_in_sync([&ben, &cy]).iter().all(|view| view.frame() > reached));

    let ada = ada.setup.load();
    ada.go("off").open_screen().choose("Join again").wait_to_hear("You joined Ben's game on pad 1");
    ada.tap(L);
    ada.mash(10.0).play(30);
    assert!(group::assert_in_sync([&ada, &ben, &cy])[1].save == bens_save);

    ben.open_screen().choose("Keep save").photograph("heir");
    let kept = |folder| {
        std::fs::read(std::fs::read_dir(folder).ok()?.flatten().find(|file| file.path().extension().is_some())?.path())
            .ok()
    };
    let kept =
        poll_for(PATIENCE, || kept(ben.setup.folder.path().join("contra/saves")).filter(|save| !save.is_empty()))
            .unwrap();
    assert_eq!((kept.len(), kept[witness::KEEPSAKE]), (bens_save.len(), 0xA0));

    [&ada, &cy].iter().for_each(|guest| _ = guest.set("netplay", "off"));
    assert!(
        ben.wait(|view| view.times_said("The room is still open") == 2).save == bens_save
            && ben.play(20).save == bens_save
    );
    let own = ben.go("off").wait(|view| view.save != bens_save);
    assert!(own.frame() < reached && own.save[witness::KEEPSAKE] == 0xA1, "its own game is back");
    ben.open_screen().choose("Keep save").wait(|view| view.times_said("The match's save is in your save folder") == 2);
}

#[test]
fn a_host_who_falls_silent_is_replaced_and_comes_back_as_a_guest() {
    let [ada, ben, cy] = with_keepsakes();
    ben.mash(10.0).play(60);
    ada.process.signal(libc::SIGSTOP);
    cy.wait_to_hear("Ada is gone. Ben is now the host");
    group::assert_in_sync([&ben, &cy]);
    ada.process.signal(libc::SIGCONT);
    assert_eq!(ada.wait_to_hear("You joined Ben's game on pad 1").netplay_option, "join");
    group::assert_in_sync([&ada, &ben, &cy]);
}

#[test]
fn a_guest_who_played_on_keeps_that_game_until_it_takes_the_seat_that_it_is_offered() {
    for room_is_reopened in [false, true] {
        let [mut ada, ben, cy] = with_keepsakes();
        ada.process.signal(libc::SIGSTOP);
        cy.wait_to_hear("Lost the link to Ada");
        cy.order(Order::Hold(SELECT_AND_START));
        cy.wait_to_hear("Playing on alone");
        cy.order(Order::Hold(0x40));
        if room_is_reopened {
            let setup = ada.setup.clone();
            drop((ada, ben));
            ada = setup.load();
            ada.go("host");
        } else {
            ada.process.signal(libc::SIGCONT);
        }
        cy.wait_to_hear("Ada has a seat for you");

        ada.order(Order::Hold(0x10));
        let pads_later = |player: &Remote| {
            let start = player.look().frame();
            let ram = player.wait(|view| view.frame() > start + 90).ram;
            (ram[witness::PADS], ram[witness::PADS + 1], witness::four_pads(&ram)[2] == 0x40)
        };
        assert_eq!(
            [pads_later(&ada), pads_later(&cy)],
            [(0x10, 0, false), (0, 0, true)],
            "each plays a game of its own"
        );
        cy.order(Order::Hold(0));
        cy.open_screen().find("Take a seat").photograph("offered").tap(A);
        let seated = cy.wait(|view| view.ram[witness::PADS] == 0x10);
        assert_eq!((seated.save[witness::KEEPSAKE], &*cy.focus()), (0xA2, "closed"));
        group::assert_in_sync([&ada, &cy]);
    }
}

#[test]
fn the_one_who_is_left_of_two_may_play_on_in_the_same_room() {
    let [host, guest] = with_keepsakes();
    let (reached, own_save) = (host.mash(10.0).play(200).frame(), guest.look().save);
    guest.wait(|view| view.frame() > reached + 30);
    host.order(Order::Unload);
    guest.wait_to_hear("choose Play on");
    guest.open_screen().photograph("left");
    guest.choose("Play on").wait_to_hear("Room K7QM-2XWD is open");
    guest.order(Order::Hold(0x10));
    let before = guest.wait(|view| view.frame() > reached && view.ram[witness::PADS..][..2] == [0, 0x10]).save;
    let pair = Pair { guest: host.setup.load(), host: guest };
    pair.guest.go("join").wait_to_hear("You joined Ben's game on pad 1");
    assert!(pair.mash(10.0).assert_in_sync()[0].save == before);
    assert_eq!(before[witness::KEEPSAKE], own_save[witness::KEEPSAKE]);
}
