//! The three values of `contra_network`.

use std::time::Duration;

use contra_tests::{
    introspection::Needle,
    network::{GUEST, HOST, Network, SERVERS},
    pair::Pair,
    player::Order,
    remote::Remote,
    room_screen::AtThePad,
    switch::Link,
};

const RELAY: usize = SERVERS[0];

fn knows_address_of(player: &Remote, machine: usize) -> bool {
    let address = Network::address(machine);
    [&address.octets()[..], address.to_string().as_bytes()]
        .iter()
        .any(|form| player.order(Order::Find(Needle::new(form))).succeeded)
}

/// Plays for a second, and tells whether the guest's input went straight to the host.
pub(crate) fn plays_directly(network: &Network, pair: &Pair) -> bool {
    let sent = || [network.bytes(GUEST, HOST), SERVERS.iter().map(|&server| network.bytes(GUEST, server)).sum()];
    let before = sent();
    pair.guest.play(60);
    let after = sent();
    after[0] - before[0] > 3000 && after[1] - before[1] < 3000
}

#[test]
fn on_the_internet_lookup_finds_the_room_and_holes_are_punched_through_two_nats() {
    let network = Network::new(Link::GATE, 1);
    let _servers = SERVERS.map(|server| network.start_server(server));
    for machine in [HOST, GUEST] {
        network.renew_nat(machine);
    }
    // With no relay in common, only the lookup service can tell the guest where the host is.
    let pair = Pair::load(&network.player(HOST, &SERVERS[..1]), &network.player(GUEST, &SERVERS[1..])).join();
    assert!((0..15).any(|_| plays_directly(&network, &pair)));
    pair.mash(10.0).assert_in_sync();
    assert!(
        knows_address_of(&pair.host, GUEST) && knows_address_of(&pair.guest, HOST),
        "the search finds what is there"
    );
    assert_ne!(pair.guest.finish()["relayed"], "always");
    let report = std::fs::read_to_string(&pair.guest.setup.records("match-")[0]).unwrap();
    let written = pair.both().map(|player| player.look().log.concat()).concat() + &report;
    let addresses = [HOST, GUEST].into_iter().chain(SERVERS).map(|machine| Network::address(machine).to_string());
    for private in addresses.chain(["contra-invite".into()]) {
        assert!(written.contains("You joined") && !written.contains(&private), "{written}");
    }
}

#[test]
fn with_no_direct_path_the_match_goes_through_the_relay() {
    let network = Network::new(Link::GATE, 2);
    let _server = network.start_server(RELAY);
    network.set_blocked(HOST, [GUEST], true);
    let pair = network.pair(&[RELAY]).join();
    pair.mash(10.0).host.play(120);
    pair.assert_in_sync();
    assert_eq!(pair.guest.finish()["relayed"], "always");
}

#[test]
fn with_relay_only_no_packet_goes_between_the_players_or_to_the_lookup_service_and_neither_learns_the_others_address() {
    let network = Network::new(Link::GATE, 3);
    network.rules().carries_multicast = true;
    let [lookup, relay] = SERVERS;
    let _servers = SERVERS.map(|server| network.start_server(server));
    let pair = network.pair(&[relay]).set("network", "relay_only").join();
    pair.mash(10.0).host.play(120);
    // Redialling must give nothing away either.
    network.set_cut(GUEST, true);
    pair.guest.wait_to_hear("Lost the link");
    network.set_cut(GUEST, false);
    pair.assert_in_sync();
    assert_eq!((network.bytes(HOST, GUEST), network.bytes(GUEST, HOST)), (0, 0));
    assert_eq!((network.bytes(HOST, lookup), network.bytes(GUEST, lookup)), (0, 0));
    assert!(!knows_address_of(&pair.host, GUEST) && !knows_address_of(&pair.guest, HOST));
}

#[test]
fn one_player_can_hide_from_another_who_does_not() {
    for hider in [HOST, GUEST] {
        let network = Network::new(Link::GATE, 4);
        let _server = network.start_server(RELAY);
        let pair = network.pair(&[RELAY]);
        pair.both()[hider].set("network", "relay_only");
        let pair = pair.join();
        pair.assert_in_sync();
        assert_eq!((network.bytes(HOST, GUEST), network.bytes(GUEST, HOST)), (0, 0));
        assert!(!knows_address_of(pair.both()[1 - hider], hider));
    }
}

#[test]
fn on_a_lan_mdns_finds_the_room_and_no_server_is_contacted() {
    let network = Network::new(Link::GATE, 5);
    network.rules().carries_multicast = true;
    let pair = network.pair(&[RELAY]).set("network", "lan").join();
    pair.mash(10.0).assert_in_sync();
    assert_eq!(network.rules().unicast_to_strangers, 0);
}

#[test]
fn the_default_needs_no_set_up_and_says_when_no_relay_answers() {
    let network = Network::new(Link::GATE, 6);
    network.rules().carries_multicast = true;
    let pair = network.pair(&[]).join();
    pair.host.wait_within(Duration::from_secs(10), |view| view.times_said("No relay answers") == 1);
    pair.assert_in_sync();
    assert!(network.rules().unicast_to_strangers > 0, "it tried the public services, which no namespace reaches");
    assert!(pair.both().iter().all(|player| player.order(Order::Unload).took < Duration::from_millis(500)));
}

#[test]
fn with_no_network_both_are_told_and_they_meet_once_there_is_one() {
    let network = Network::new(Link::GATE, 7);
    let _server = network.start_server(RELAY);
    for machine in [HOST, GUEST] {
        network.set_addresses(machine, &[]);
    }
    let pair = network.pair(&[RELAY]);
    for player in [pair.host.go("host"), pair.guest.go("join")] {
        assert!(player.wait_within(Duration::from_secs(10), |view| view.times_said("No network") == 1).frame() > 100);
    }
    for machine in [HOST, GUEST] {
        network.set_addresses(machine, &[Network::address(machine)]);
    }
    pair.join().assert_in_sync();
}

#[test]
fn a_room_that_its_host_opens_to_the_local_network_is_joined_with_no_code() {
    let network = Network::new(Link::GATE, 9);
    network.rules().carries_multicast = true;
    let Pair { host, guest } = network.pair(&[]).set("network", "lan");
    host.go("host").wait_to_hear("is open");
    guest.enter_code("--------").go("off").open_screen().choose("Join");
    host.open_screen().choose("Open nearby [no]");
    guest.find("Ada [witness]").photograph("nearby").choose("Ada").wait_to_hear("You joined Ada's game");
}
