//! A match that outlives its host.

use contra_tests::{
    frontend::SAVE_RAM,
    games::{WITNESS, patched, witness},
    group::{self, gather, setups},
    pair::Pair,
    player::Order,
    remote::{Remote, Setup},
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

/// The file that Keep save has told the player of in these words.
fn kept_save(player: &Remote, what: &str) -> Vec<u8> {
    let told = player.wait_to_hear(&format!("{what} is in your save folder")).messages;
    let path =
        told.iter().find_map(|text| text.strip_prefix(what)?.split_once(" as ")?.1.split_once(". Yours")).unwrap();
    std::fs::read(player.setup.folder.path().join(path.0)).unwrap()
}

#[test]
fn when_the_host_leaves_the_rest_go_on_under_the_same_code_and_no_save_is_touched() {
    let [ada, ben, cy] = with_keepsakes();
    for player in [&ada, &ben, &cy].iter() {
        player.mash(10.0);
    }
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
    let kept = kept_save(&ben, "The match's save");
    assert_eq!((kept.len(), kept[witness::KEEPSAKE]), (bens_save.len(), 0xA0));

    for player in [&ada, &ben, &cy].iter() {
        player.open_screen().choose("Ready [no]");
    }
    let before = ben.choose("Start").look().frame();
    ben.wait(|view| view.frame() < before);
    assert!(group::assert_in_sync([&ada, &ben, &cy])[1].save == bens_save, "a start stays on the match's save");

    for guest in [&ada, &cy].iter() {
        guest.set("netplay", "off");
    }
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
    guest.set("network", "lan").wait(|view| view.times_said("Room K7QM-2XWD is open") == 2);
    let pair = Pair { guest: host.setup.load(), host: guest };
    pair.guest.go("join").wait_to_hear("You joined Ben's game on pad 1");
    assert!(pair.mash(10.0).assert_in_sync()[0].save == before);
    assert_eq!(before[witness::KEEPSAKE], own_save[witness::KEEPSAKE]);
}

#[test]
fn the_guest_of_a_host_who_has_crashed_may_take_the_room_over() {
    let [ada, ben] = with_keepsakes();
    ada.open_screen().choose("Seats").choose("Pass pad 1 [Ada]").tap(L);
    let (setup, reached) = (ada.setup.clone(), ada.mash(10.0).play(200).frame());
    ben.wait(|view| view.frame() > reached + 30);
    drop(ada);
    ben.wait_to_hear("Lost the link to Ada");
    ben.order(Order::Hold(SELECT_AND_START));
    ben.wait_to_hear("choose Take over");
    ben.order(Order::Hold(0x40));
    ben.wait(|view| view.ram[witness::PADS] == 0x40);
    ben.order(Order::Hold(0));
    ben.open_screen().find("Take over").photograph("take-over").tap(A);
    assert!(ben.wait_to_hear("Room K7QM-2XWD is open").frame() > reached);
    let ada = setup.load();
    ada.go("join").wait_to_hear("You joined Ben's game on pad 1");
    assert_eq!(group::assert_in_sync([&ada, &ben])[1].save[witness::KEEPSAKE], 0xA1);
}

#[test]
fn a_guest_who_played_on_keeps_that_game_when_the_room_refuses_it() {
    let [ada, ben, cy] = with_keepsakes();
    let (setup, own_save) = (ada.setup.clone(), ben.look().save);
    drop((ada, cy));
    ben.wait_to_hear("Lost the link to Ada");
    ben.order(Order::Hold(SELECT_AND_START));
    ben.wait_to_hear("Playing on alone");
    let ada = setup.with_game("other.nes", &patched(&WITNESS, 16, &[1])).load();
    ada.go("host");
    let refused = ben.wait_to_hear("Your game goes on until you leave").frame();
    assert!(ben.wait(|view| view.frame() > refused + 60).save == own_save);
    ben.go("off").wait(|view| view.save != own_save);
}

#[test]
fn keep_save_stores_the_last_matchs_save_even_when_the_players_own_game_is_a_borrowed_one() {
    let [ada, ben] = with_keepsakes();
    let earlier = ben.order(Order::SaveState).state;
    for player in [&ada, &ben].iter() {
        player.go("off").play(2);
    }
    ben.order(Order::LoadState(earlier));
    ada.order(Order::Poke(SAVE_RAM, witness::KEEPSAKE, vec![0xAA]));
    ada.go("host");
    ben.go("join").wait(|view| view.times_said("You joined") == 2);
    ben.go("off").open_screen().choose("Keep save");
    let kept = ["The match's save", "The save of the game on screen"].map(|what| kept_save(&ben, what));
    assert_eq!(kept.map(|save| save[witness::KEEPSAKE]), [0xAA, 0xA0]);
}

#[test]
fn a_game_that_is_taken_over_goes_on_under_a_new_code_if_the_old_one_is_in_use() {
    let (ada, ben, _) = Setup::on_loopback();
    let Pair { host, guest } = Pair::load(&ada, &ben).join();
    host.go("off");
    guest.wait_to_hear("choose Play on");
    host.go("host").wait(|view| view.times_said("is open") == 2);
    guest.open_screen().choose("Play on").wait_to_hear("still has its host");
    let opened = guest.wait_to_hear("is open");
    assert_ne!(guest.shown_code(), host.shown_code());
    let later = guest.wait(|view| view.frame() > opened.frame() + 30);
    assert!(later.save == opened.save, "its own game would write its save");
}

#[test]
fn an_heir_keeps_the_matchs_cheats_and_the_first_pad_and_may_go_back_to_its_game_after_leaving() {
    let [ada, ben, cy] = with_keepsakes();
    ada.order(Order::Cheats(vec![witness::CHEAT.into()]));
    ada.open_screen().choose("Seats").choose("Pass pad 1 [Cy]");
    ben.wait_to_hear("It is another player's turn");
    ben.order(Order::Cheats(Vec::new()));
    group::assert_in_sync([&ada, &ben, &cy]);
    ada.order(Order::Unload);
    cy.wait_to_hear("Ben is now the host");
    assert_eq!(group::assert_in_sync([&ben, &cy])[1].ram[witness::CONSTANT], 0x55);
    cy.go("off");
    ben.order(Order::Hold(0x10));
    let reached = ben.wait(|view| view.ram[witness::PADS] == 0x10).frame();
    ben.order(Order::Hold(0));
    ben.go("off").wait(|view| view.ram[witness::CONSTANT] == 0x11);
    ben.open_screen().choose("Play on").wait(|view| view.frame() > reached && view.ram[witness::CONSTANT] == 0x55);
}
