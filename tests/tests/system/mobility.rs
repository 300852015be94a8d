//! Addresses that change, and paths and relays that die.

use std::{
    net::Ipv4Addr,
    time::{Duration, Instant},
};

use contra_tests::{
    network::{GUEST, HOST, Network, SERVERS},
    pair::Pair,
    remote::Remote,
    switch::Link,
};

use crate::routes::plays_directly;

/// A game goes on for this many frames with no input.
const PREDICTED: u32 = 30;
/// So this many more show that input flows.
const STEADY: u32 = 50;

/// `break_it` runs, and then steady play must begin within that many seconds.
#[track_caller]
fn recovers_within(seconds: u64, pair: &Pair, break_it: impl FnOnce()) {
    break_it();
    let broken = Instant::now();
    for (player, start) in pair.both().map(|player| (player, player.look().frame() + PREDICTED)) {
        let frames = player.wait(|view| view.frame() >= start + STEADY).frame() - start;
        let resumed = broken.elapsed().saturating_sub(Duration::from_secs(1) * frames / 60);
        println!("{} was playing again after {resumed:.2?}", player.setup.name);
        assert!(resumed <= Duration::from_secs(seconds), "{resumed:?}");
    }
    pair.assert_in_sync();
    pair.mash(5.0);
}

fn addresses(machine: usize, subnets: std::ops::Range<u8>) -> Vec<Ipv4Addr> {
    subnets.map(|subnet| Ipv4Addr::new(10, machine as u8 + 1, subnet, 7)).collect()
}

/// Once with a plain host, and once with one that has fifteen addresses.
fn with_each_host(story: impl Fn(&Network, u8)) {
    for count in [1, 15] {
        let network = Network::new(Link::GATE, count.into());
        network.set_addresses(HOST, &addresses(HOST, 0..count));
        story(&network, count);
    }
}

fn direct_match(network: &Network) -> Pair {
    let pair = network.pair(&SERVERS[..1]).join();
    pair.mash(5.0);
    assert!((0..15).any(|_| plays_directly(network, &pair)));
    pair
}

#[test]
fn a_player_whose_address_changes_is_playing_again_within_three_seconds() {
    with_each_host(|network, count| {
        let _server = network.start_server(SERVERS[0]);
        let pair = direct_match(network);
        recovers_within(3, &pair, || network.set_addresses(GUEST, &addresses(GUEST, 50..51)));
        recovers_within(3, &pair, || network.set_addresses(HOST, &addresses(HOST, 50..50 + count)));
    });
}

#[test]
fn so_is_one_on_a_lan_with_no_relay() {
    let network = Network::new(Link::GATE, 1);
    network.rules().carries_multicast = true;
    let pair = network.pair(&[]).set("network", "lan").join();
    for machine in [GUEST, HOST] {
        recovers_within(3, &pair, || network.set_addresses(machine, &addresses(machine, 50..51)));
    }
}

#[test]
fn so_is_one_whose_nat_mapping_changes() {
    with_each_host(|network, _| {
        let _server = network.start_server(SERVERS[0]);
        for machine in [HOST, GUEST] {
            network.renew_nat(machine);
        }
        let pair = direct_match(network);
        for machine in [GUEST, HOST] {
            recovers_within(3, &pair, || network.renew_nat(machine));
        }
    });
}

#[test]
fn a_pair_whose_direct_path_dies_goes_by_relay_and_comes_back() {
    with_each_host(|network, _| {
        let _server = network.start_server(SERVERS[0]);
        let pair = direct_match(network);
        recovers_within(3, &pair, || network.set_blocked(HOST, [GUEST], true));
        network.set_blocked(HOST, [GUEST], false);
        assert!((0..15).any(|_| plays_directly(network, &pair)));
        pair.assert_in_sync();
        assert_eq!(pair.host.finish()["relayed"], "partly");
    });
}

#[test]
fn play_resumes_within_six_seconds_when_the_relay_restarts_or_dies_with_another_at_hand() {
    with_each_host(|network, _| {
        let mut first = Some(network.start_server(SERVERS[0]));
        network.set_blocked(HOST, [GUEST], true);
        let pair = network.pair(&SERVERS).join();
        recovers_within(6, &pair, || {
            drop(first.take());
            first = Some(network.start_server(SERVERS[0]));
        });
        let _second = network.start_server(SERVERS[1]);
        recovers_within(6, &pair, || network.set_cut(SERVERS[0], true));
    });
}

#[test]
fn a_host_with_udp_blocked_is_playing_again_within_a_second_of_a_cut_at_either_end() {
    let network = Network::new(Link { round_trip_ms: 40.0, ..Link::default() }, 1);
    network.rules().udp_blocked.insert(HOST);
    let _server = network.start_server(SERVERS[0]);
    let pair = network.pair(&SERVERS[..1]).join();
    for machine in [HOST, GUEST] {
        network.set_cut(machine, true);
        pair.mash(5.0).host.play(4 * 60);
        recovers_within(1, &pair, || network.set_cut(machine, false));
    }
}

#[test]
fn a_cut_in_one_direction_and_one_that_outlasts_quic_are_both_survived() {
    let network = Network::new(Link::GATE, 1);
    network.rules().carries_multicast = true;
    let pair = network.pair(&[]).set("network", "lan").join();
    network.rules().blocked.insert((GUEST, HOST));
    pair.mash(5.0).host.wait_to_hear("Lost the link");
    recovers_within(2, &pair, || network.set_cut(GUEST, false));
    let before = pair.guest.look().resources;
    network.set_cut(GUEST, true);
    let during = pair.guest.play(35 * 60).resources;
    assert!(during.descriptors < before.descriptors + 60, "dials must not pile up: {during:?}");
    recovers_within(2, &pair, || network.set_cut(GUEST, false));
    for report in pair.both().map(Remote::finish) {
        assert!(
            report["reconnections"].as_u64() >= Some(1)
                && report["reconnections"] == report["reconnections_hash_checked"],
            "{report}"
        );
    }
}
