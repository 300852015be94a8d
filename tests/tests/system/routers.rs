//! Matches through nftables routers, with the relay of `make relay`.

use std::fs;

use contra_tests::{
    PATIENCE,
    pair::Pair,
    player::Order,
    poll_for,
    remote::{NTSC, Setup},
    room_screen::{AtThePad, L},
    routers::{Internet, Router},
};

/// Whether the seat's row on the room screen is in the colour of "relayed", and not that of "direct".
fn screen_says_relayed(pair: &Pair) -> bool {
    let path = pair.host.setup.folder.path().join("screen.png");
    pair.host.open_screen().order(Order::Screenshot(path.clone()));
    pair.host.tap(L);
    let mut reader = png::Decoder::new(std::io::BufReader::new(fs::File::open(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let has = |colour: [u8; 3]| (55..66).any(|y| (140..184).any(|x| pixels[(y * 256 + x) * 3..][..3] == colour));
    let (relayed, direct) = (has([0xFF, 0xC8, 0x38]), has([0x68, 0xE8, 0x88]));
    assert_ne!(relayed, direct);
    relayed
}

/// What the screen and the report say is held against what the relay really carries.
fn assert_plays(routers: [Router; 2], edit: impl Fn(&str) -> String, is_relayed: bool) {
    let internet = Internet::new(routers);
    let config = edit(&internet.config);
    let pair = Pair::load(&internet.player(0, "Ada", &config), &internet.player(1, "Ben", &config)).join();
    let relay_is_busy = || {
        let before = internet.relay_counter("TcpInSegs");
        pair.guest.play(60);
        internet.relay_counter("TcpInSegs") - before > 60
    };
    assert!((0..15).any(|_| relay_is_busy() == is_relayed), "{routers:?}");
    pair.mash(10.0).assert_in_sync();
    assert_eq!((screen_says_relayed(&pair), relay_is_busy()), (is_relayed, is_relayed));
    assert!(pair.both().iter().all(|player| (player.finish()["relayed"] == "always") == is_relayed));
}

#[test]
fn two_home_nats_end_up_direct() {
    assert_plays([Router::HomeNat; 2], str::to_owned, false);
}

#[test]
fn two_symmetric_nats_play_through_the_relay() {
    assert_plays([Router::SymmetricNat; 2], str::to_owned, true);
}

#[test]
fn a_network_that_blocks_udp_plays_through_the_relay() {
    assert_plays([Router::HomeNat, Router::BlocksUdp], str::to_owned, true);
}

#[test]
fn ipv6_alone_ends_up_direct() {
    assert_plays([Router::Ipv6Only; 2], str::to_owned, false);
}

#[test]
fn a_list_whose_first_relay_is_dead_works() {
    assert_plays(
        [Router::SymmetricNat; 2],
        |config| config.replace("relays = [", "relays = ['https://198.18.8.1', "),
        true,
    );
}

#[test]
fn an_invite_opens_the_hosts_relay_to_a_guest_who_has_neither_it_nor_its_token() {
    let internet = Internet::new([Router::SymmetricNat; 2]);
    let host = internet.player(0, "Ada", &internet.config).load();
    let wrong_token =
        internet.player(1, "Cy", &internet.config.replace("relay_token = \"", "relay_token = \"x")).load();
    host.go("host");
    wrong_token.go("join");
    let invite = poll_for(PATIENCE, || fs::read_to_string(host.setup.records("invite").first()?).ok()).unwrap();
    let guest = Setup { environment: vec![("CONTRA_INVITE", invite)], ..internet.player(1, "Ben", "") };
    let hider = guest.load();
    hider.set("network", "relay_only").order(Order::Pace(Some(NTSC)));
    hider.wait_to_hear("The invite's relay is not one that your Network option allows");
    assert_eq!(wrong_token.wait_to_hear("Still looking").times_said("joined"), 0);
    let pair = Pair { host, guest: guest.load() };
    pair.guest.order(Order::Pace(Some(NTSC)));
    pair.guest.wait_to_hear("You joined");
    pair.mash(10.0).assert_in_sync();
}

#[test]
fn a_standing_code_in_use_is_found_through_the_relay() {
    let internet = Internet::new([Router::SymmetricNat; 2]);
    let first = internet.player(0, "Ada", &internet.config).load();
    // The invite is written once the room can be reached through its relay.
    first.go("host").wait(|_| first.setup.folder.path().join("contra/invite.contra").exists());
    internet.player(1, "Ben", &internet.config).load().go("host").wait_to_hear("is already in use");
}
