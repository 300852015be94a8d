//! What players ask of relays and lookup services, and what happens when those fail them.

use std::{
    fs,
    time::{Duration, Instant},
};

use contra_tests::{
    PATIENCE,
    network::{GUEST, HOST, Network, SERVER_NAME, SERVERS},
    pair::Pair,
    poll_for,
    remote::Remote,
    switch::Link,
};

use crate::routes::plays_directly;

/// The guest's TCP connections so far, and the bytes between it and the servers.
fn load_on_servers(network: &Network) -> [usize; 2] {
    let bytes = SERVERS.iter().map(|&server| network.bytes(GUEST, server) + network.bytes(server, GUEST)).sum();
    [network.rules().connections[&GUEST], bytes]
}

#[track_caller]
fn joins_within(seconds: u64, guest: &Remote) {
    let began = Instant::now();
    guest.wait_to_hear("You joined");
    println!("the guest was in after {:.2?}", began.elapsed());
    assert!(began.elapsed() <= Duration::from_secs(seconds), "{:?}", began.elapsed());
}

#[test]
fn a_waiting_guest_asks_little_of_the_servers_and_still_joins_within_five_seconds() {
    let network = Network::new(Link::GATE, 1);
    let _servers = SERVERS.map(|server| network.start_server(server));
    let pair = network.pair(&SERVERS);
    pair.guest.go("join").wait_to_hear("found yet. Check the code");
    let at_first = load_on_servers(&network);
    let began = Instant::now();
    pair.guest.wait(|_| began.elapsed() >= Duration::from_secs(6));
    let later = load_on_servers(&network);
    // The first figures are for 6 s, and so is their growth. The public relays are twice as many as these.
    let [connections, bytes] = [0, 1].map(|what| 2 * (at_first[what] + 9 * (later[what] - at_first[what])));
    println!("in a minute with four relays: {connections} connections, {bytes} bytes");
    assert!(connections < 20 && bytes < 200_000, "{connections} connections, {bytes} bytes");
    pair.host.go("host").wait_to_hear("is open");
    joins_within(5, &pair.guest);
}

#[test]
fn a_waiting_guest_with_no_relay_in_common_finds_the_room_by_the_hosts_one_record() {
    let network = Network::new(Link::GATE, 2);
    let _servers = SERVERS.map(|server| network.start_server(server));
    let pair = Pair::load(&network.player(HOST, &SERVERS[..1]), &network.player(GUEST, &SERVERS[1..]));
    pair.guest.go("join").play(60);
    pair.host.go("host");
    pair.guest.wait_to_hear("You joined");
    pair.host.play(5 * 60);
    assert_eq!(network.records_published(), 1);
}

#[test]
fn an_open_room_is_found_within_fifteen_seconds_of_its_relay_falling_silent() {
    for routes in ["internet", "relay_only"] {
        let network = Network::new(Link::GATE, 3);
        network.set_blocked(HOST, [GUEST], true);
        let _first = network.start_server(SERVERS[0]);
        let pair = network.pair(&SERVERS).set("network", routes);
        pair.host.go("host");
        // The invite is written once the room can be reached through its relay.
        let invite = || fs::read_to_string(pair.host.setup.records("invite").first()?).ok();
        let first_invite = poll_for(PATIENCE, invite).unwrap();
        pair.host.play(60);
        let _second = network.start_server(SERVERS[1]);
        network.set_cut(SERVERS[0], true);
        joins_within(15, pair.guest.go("join"));
        assert!(poll_for(PATIENCE, || invite().filter(|invite| *invite != first_invite)).is_some());
    }
}

#[test]
fn a_home_with_a_private_ipv6_address_and_no_ipv6_route_gets_no_delay_from_its_time_on_a_far_relay() {
    let network = Network::new(Link { round_trip_ms: 30.0, ..Link::default() }, 4);
    network.rules().link_to_servers = Some(Link { round_trip_ms: 120.0, ..Link::default() });
    network.name_first_server();
    let _server = network.start_server(SERVERS[0]);
    let [host, guest] = [HOST, GUEST].map(|machine| {
        network.renew_nat(machine);
        network.ip(machine, &format!("address add fd00:{machine}::2/64 dev eth0"));
        let setup = network.player(machine, &SERVERS[..1]);
        let path = setup.folder.path().join("contra.toml");
        let config = fs::read_to_string(&path).unwrap();
        fs::write(path, config.replace(&Network::address(SERVERS[0]).to_string(), SERVER_NAME)).unwrap();
        setup
    });
    let pair = Pair::load(&host, &guest).join();
    pair.mash(5.0);
    assert!((0..15).any(|_| plays_directly(&network, &pair)));
    let messages = pair.host.play(5 * 60).messages;
    let last_change = messages.iter().rfind(|message| message.contains("Input delay is now"));
    assert!(last_change.is_none_or(|message| message.contains("now 0 frames")), "{messages:#?}");
    assert_eq!(pair.guest.finish()["relayed"], "partly");
}

#[test]
fn a_relay_that_throttles_the_match_is_named_to_both_players() {
    let network = Network::new(Link::GATE, 5);
    let _server = network.start_throttling_server(SERVERS[0], Some(3000));
    let pair = network.pair(&SERVERS[..1]).set("network", "relay_only").join();
    for player in pair.mash(5.0).both() {
        let view = player.wait_to_hear("The relay is throttling the link");
        assert_eq!(view.times_said("running slowly") + view.times_said("A cable"), 0, "{:#?}", view.messages);
    }
}
