//! The adapters for four pads, and four machines in one match.

use contra_tests::{
    frontend::SYSTEM_RAM,
    games::witness,
    group::{self, gather, setups},
    player::Order,
    remote::Remote,
    room_screen::{A, AtThePad, L},
};

use crate::voice::speak;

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
    di.wait(|view| view.shows_chat);
    di.wait(|view| !view.shows_chat);
    ben.open_screen().choose("Say").choose("Type a line").tap(A);
    ben.type_keys("psst\r").tap(L);
    di.wait(|view| view.shows_chat);
    for player in [ben, di] {
        let log = player.look().log.concat() + &player.look().messages.concat();
        assert!(["Ada: ", "psst", "key a"].iter().all(|chat| !log.contains(chat)), "{log}");
    }

    for player in &players {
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
fn the_guests_of_a_paused_host_talk_write_and_go_on_together_and_the_host_comes_back_as_a_guest() {
    let [ada, ben, cy] = &gather(setups::<3>().map(|setup| setup.load()));
    group::meet([ada, ben, cy]);
    ada.order(Order::Pace(None));
    ben.wait_to_hear("Ada paused");
    speak(ben).set("microphone", "frontend").set("voice", "open");
    cy.wait_for_the_sentence();
    ben.set("voice", "off");
    cy.open_screen().choose("Say").choose("One minute").tap(L);
    ben.wait(|view| view.shows_chat);

    cy.open_screen().find("Play on").photograph("paused-host").choose("Play on");
    ben.wait_to_hear("You are now the host");
    group::assert_in_sync([ben, cy]);
    ada.go("host").wait_to_hear("Ben's game on pad 1");
    group::assert_in_sync([ada, ben, cy]);
}

#[test]
fn a_party_pauses_goes_back_passes_the_pad_and_adds_a_seat() {
    let [ada, ben, cy] = setups().map(|setup| setup.load());
    let [ada, ben] = gather([ada, ben]);
    ada.open_screen().choose("Seats").choose("Remove a seat").choose("Remove a seat").tap(L);
    cy.go("join").wait_to_hear("is full");
    ada.wait_to_hear("Cy tried to join");
    cy.open_screen().photograph("full").choose("Queue").wait_to_hear("You are next up");
    ada.wait(|view| view.frame() > 400);

    ben.open_screen().choose("Go back").choose("5 seconds");
    let asked_at = ada.wait_to_hear("Ben asks to go back 5 s").frame();
    ada.photograph("asked").open_screen().photograph("party").choose("Answer").photograph("answer").choose("Yes");
    cy.wait(|view| view.times_said("Ada took the game back") == 1 && view.frame() < asked_at - 200);

    ben.wait_to_hear("The game goes on");
    ben.open_screen().choose("Pass the pad");
    cy.wait_to_hear("You joined Ada's game on pad 2");
    ada.open_screen().choose("Seats").choose("Add a seat").tap(L);
    ben.wait_to_hear("You joined Ada's game on pad 3");
    for (player, pad) in [(&ada, 1), (&ben, 2), (&cy, 0x10)] {
        player.order(Order::Hold(pad));
    }
    all_see([&ada, &ben, &cy], [1, 0x10, 2, 0]);
    group::assert_in_sync([&ada, &ben, &cy]);
}
