//! Three and four players, several pads at one machine, and taking turns.

use contra_tests::{
    frontend::SYSTEM_RAM,
    games::witness,
    group::{self, gather, setups},
    pair::Pair,
    player::Order,
    remote::Remote,
    room_screen::{AtThePad, L},
};

fn all_see<'a>(players: impl IntoIterator<Item = &'a Remote>, pads: [u8; 4]) {
    for player in players {
        player.wait(|view| witness::four_pads(&view.ram) == pads);
    }
}

#[test]
fn each_adapter_carries_the_later_pads_offline() {
    let frontend = crate::witness();
    frontend.desk(|desk| desk.pads = [1, 2, 0x11, 0x42]);
    for (players, adapter, seen) in [
        ("2", "four_score", [0xFF, 0xFF, 0, 0]),
        ("3", "four_score", [0x11, 0, 0, 0]),
        ("4", "famicom", [0xFF, 0xFF, 0x11, 0x42]),
        ("4", "none", [0xFF, 0xFF, 0, 0]),
    ] {
        frontend.set_option("contra_players", players);
        frontend.set_option("contra_adapter", adapter);
        frontend.run();
        assert!(frontend.load_state(&frontend.save_state().unwrap()));
        frontend.run();
        assert_eq!(frontend.memory(SYSTEM_RAM)[witness::FOUR_SCORE_PADS..witness::FAMICOM_PADS + 2], seen, "{adapter}");
    }
}

#[test]
fn four_machines_play_and_come_and_go_while_the_rest_play_on() {
    let players = gather(setups::<4>().map(|setup| setup.load()));
    let [ada, ben, cy, di] = &players;
    for (player, pad) in players.iter().zip([1, 2, 0x10, 0x40]) {
        player.order(Order::Hold(pad));
    }
    all_see(&players, [1, 2, 0x10, 0x40]);
    assert_eq!((ben.look().times_said("Di joined on pad 4"), di.look().times_said("Ada's game on pad 4")), (1, 1));
    ada.open_screen().choose("Say").choose("Again?").photograph("four");
    ada.tap(L);
    cy.open_screen().choose("Say").choose("One minute").tap(L);
    di.wait(|view| view.times_said("Ada: Again?") == 1 && view.times_said("Cy: One minute") == 1);

    for player in players.iter() {
        player.mash(10.0);
    }
    ben.set("netplay", "off");
    di.wait_to_hear("Ben left.");
    cy.order(Order::Pace(None));
    di.wait_to_hear("Cy paused");
    cy.go("join");
    ben.go("join").wait(|view| view.times_said("Ada's game on pad 2") == 2);
    group::assert_in_sync(players.each_ref());
}

#[test]
fn two_on_a_sofa_play_two_elsewhere() {
    let pair = Pair::on_loopback().set("local_pads", "2");
    pair.host.set("players", "4").go("host").wait_to_hear("is open");
    pair.guest.go("join").wait_to_hear("You joined Ada's game on pads 3 and 4");
    for (player, pads) in pair.both().into_iter().zip([[1, 2], [0x10, 0x40]]) {
        player.order(Order::Hold(pads[0]));
        player.order(Order::HoldOn(1, pads[1]));
    }
    all_see(pair.both(), [1, 2, 0x10, 0x40]);
    pair.mash(15.0).host.play(100);
    pair.assert_in_sync();
}

#[test]
fn a_room_that_is_too_small_for_a_sofa_says_so() {
    let pair = Pair::on_loopback().set("local_pads", "2").join();
    assert_eq!(pair.host.look().times_said("only 1 of your 2 pads will play. Raise Players"), 1);
    assert_eq!(pair.guest.look().times_said("seats for only 1 of your 2 pads"), 1);
}

#[test]
fn the_host_shares_pad_one_or_passes_it_round() {
    let players = gather(setups::<3>().map(|setup| setup.load()));
    let [ada, ben, cy] = &players;
    ben.order(Order::Hold(0x10));
    cy.order(Order::Hold(0x40));
    ada.open_screen().choose("Seats").photograph("seats");
    ada.choose("Share pad 1");
    all_see(&players, [0x50, 0, 0, 0]);
    ada.choose("Seats").choose("Pass pad 1 [Cy]");
    all_see(&players, [0x40, 0, 0, 0]);
    ben.wait_to_hear("It is another player's turn");
    ada.choose("Seats").choose("A pad each");
    all_see(&players, [0, 0x10, 0x40, 0]);
    group::assert_in_sync(players.each_ref());
}

#[test]
fn a_party_of_three_keeps_its_seats_for_the_next_game() {
    let [ada, ben, cy] = gather(setups::<3>().map(|setup| setup.load()));
    ada.open_screen().choose("Change game");
    let [ada, ben, cy] = [ada, ben, cy].map(|player| {
        player.wait(|view| view.times_said("changing the game") + view.times_said("Now close this game") > 0);
        player.order(Order::Unload);
        player.setup.load()
    });
    ada.go("host").wait_to_hear("Seats are kept for Ben and Cy");
    cy.go("join").wait_to_hear("on pad 3");
    ben.go("join").wait_to_hear("on pad 2");
    cy.order(Order::Hold(1));
    all_see([&ada, &ben, &cy], [0, 0, 1, 0]);
}
