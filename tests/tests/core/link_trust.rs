//! In Contra Link, only the host whom the player chose to join has their states loaded unasked.

use std::fs;

use contra_tests::{
    PATIENCE, group,
    link::{TEST_CORE, open_room_screen, test_ram},
    pair::Pair,
    player::Order,
    poll_for,
    remote::{Remote, Setup},
    room_screen::{A, AtThePad, B},
};

const QUESTION: &str = "game is loaded only after your Yes";

fn with_test_game(setup: Setup) -> Setup {
    setup.with_link(TEST_CORE, "game.testgame", b"exact")
}

/// Ada hosts, and the others join in order. None has been asked anything.
fn gather<const N: usize>() -> [Remote; N] {
    let players = group::gather(group::setups::<N>().map(|setup| with_test_game(setup).load()));
    assert!(players.iter().all(|player| player.look().times_said(QUESTION) == 0));
    players
}

fn answer(player: &Remote, answer: &str) {
    open_room_screen(player).choose("Answer").photograph("link-question").choose(answer);
}

#[track_caller]
fn assert_stands_still(player: &Remote) {
    // A few predicted frames may still be played.
    let frame = player.play(30).frame();
    assert_eq!(player.play(60).frame(), frame);
}

/// Ada leaves, and Ben is elected. He may first be asked about Cy's state, if that is the later one.
fn elect_ben([ada, ben, cy]: &[Remote; 3]) {
    ada.go("off");
    if ben.wait(|view| view.times_said(QUESTION) + view.times_said("have agreed to load") > 0).times_said(QUESTION) > 0
    {
        answer(ben, "Yes");
    }
    cy.wait_to_hear(&format!("Ben's {QUESTION}"));
    // A person may take longer to answer than any wait in an election.
    cy.play(900);
    assert_stands_still(cy);
}

#[test]
fn a_new_hosts_state_waits_for_a_yes() {
    let players = gather::<3>();
    elect_ben(&players);
    let [_, ben, cy] = &players;
    answer(cy, "Yes");
    cy.order(Order::Hold(A));
    ben.wait(|view| view.ram[test_ram::PADS..][..8] != [0; 8]);
    group::assert_in_sync([ben, cy]);
}

#[test]
fn a_no_to_a_new_host_leaves_the_room() {
    let players = gather::<3>();
    elect_ben(&players);
    let cy = &players[2];
    answer(cy, "No");
    let view = cy.wait(|view| view.netplay_option == "off");
    assert_eq!(view.times_said("not agreed to load Ben's game"), 1);
    assert!(cy.play(10).frame() != view.frame(), "his own game goes on");
}

#[test]
fn a_spectator_watches_the_first_host_unasked_and_the_next_after_a_yes() {
    let [ada, ben, cy] = group::setups::<3>().map(|setup| with_test_game(setup).load());
    let [ada, ben] = group::gather([ada, ben]);
    ada.order(Order::Hold(A));
    let view = cy.go("watch").wait(|view| view.ram[test_ram::PADS..][..2] != [0; 2]);
    assert_eq!(view.times_said(QUESTION), 0);
    ada.go("off");
    ben.wait_to_hear("Play on");
    open_room_screen(&ben).choose("Play on");
    cy.wait_to_hear(&format!("Ben's {QUESTION}"));
    assert_stands_still(&cy);
    answer(&cy, "Yes");
    let frame = cy.look().frame();
    cy.wait(|view| view.frame() > frame + 30);
}

#[test]
fn a_host_who_has_crashed_goes_on_from_a_guests_state_only_after_a_yes() {
    let (host, guest, _) = Setup::on_loopback();
    let [host, guest] = [host, guest].map(with_test_game);
    let pair = Pair::load(&host, &guest);
    pair.host.order(Order::Poke(contra_tests::frontend::SYSTEM_RAM, test_ram::SPARE, vec![0xAA]));
    let Pair { host: crashing, guest } = pair.join();
    let notes = host.folder.path().join("contra/matches.json");
    assert!(poll_for(PATIENCE, || fs::read_to_string(&notes).ok().filter(|text| text.contains("guests"))).is_some());
    drop(crashing);

    let host = host.load();
    host.go("host").wait_to_hear(&format!("Ben's {QUESTION}"));
    assert_eq!(host.play(60).ram[test_ram::SPARE], 0);
    answer(&host, "Yes");
    host.wait(|view| view.ram[test_ram::SPARE] == 0xAA);
    group::assert_in_sync([&host, &guest]);
}

#[test]
fn a_replay_plays_at_once_for_whoever_recorded_it_and_for_anyone_else_after_a_yes() {
    let (host, guest, _) = Setup::on_loopback();
    let [host, guest] = [host, guest].map(with_test_game);
    let pair = Pair::load(&host, &guest);
    pair.host.order(Order::Poke(contra_tests::frontend::SYSTEM_RAM, test_ram::SPARE, vec![0xAA]));
    let pair = pair.join();
    pair.mash(10.0).host.play(180);
    pair.guest.finish();

    let stranger = with_test_game(Setup::on_loopback().0);
    let [recorded, copied] = [&guest, &stranger].map(|setup| setup.folder.path().join("contra/replays"));
    let replay = fs::read_dir(recorded).unwrap().next().unwrap().unwrap();
    fs::create_dir_all(&copied).and_then(|()| fs::copy(replay.path(), copied.join(replay.file_name()))).unwrap();
    let choose_replay = |player: &Remote| {
        open_room_screen(player.go("off")).choose("Replays");
        assert!(
            poll_for(PATIENCE, || player.focus().starts_with("Just now").then_some(())).is_some(),
            "{}",
            player.focus()
        );
        player.tap(A);
        player.choose("Play");
    };
    let is_in_replay = |player: &Remote| player.wait(|view| view.ram[test_ram::SPARE] == 0xAA);
    let guest = guest.load();
    choose_replay(&guest);
    assert_eq!(is_in_replay(&guest).times_said("desync"), 0);

    let stranger = stranger.load();
    choose_replay(&stranger);
    stranger.choose("No");
    assert_eq!(stranger.play(30).ram[test_ram::SPARE], 0);
    stranger.tap(B);
    choose_replay(&stranger);
    stranger.choose("Yes");
    is_in_replay(&stranger);
}
