//! Voice beside the game, on links that have latency.

use contra_tests::{
    frontend::microphone::Device,
    group,
    lag::lag_ms,
    network::{GUEST, HOST, Network},
    player::Order,
    room_screen::R,
    speech::SENTENCE,
    switch::Link,
};

fn lan(link: Link) -> Network {
    let network = Network::new(link, 1);
    network.rules().carries_multicast = true;
    network
}

#[test]
fn on_64_kbit_a_second_voice_delays_input_by_less_than_a_frame() {
    let network = lan(Link::GATE);
    let pair = network.pair(&[]).set("network", "lan").set("input_delay", "0").join();
    pair.mash(8.0).host.play(200);
    network.rules().bits_a_second = Some(64_000.0);
    pair.host.play(300);
    let lag = || {
        for player in pair.both() {
            player.order(Order::Watch { traces: true });
        }
        pair.host.play(600);
        let [host, guest] = pair.both().map(|player| player.order(Order::TakeTrace).trace);
        (lag_ms(&host, &guest, HOST) + lag_ms(&guest, &host, GUEST)) / 2.0
    };
    let without = lag();
    for player in pair.both() {
        player.order(Order::Microphone(Device::Hearing(SENTENCE.clone())));
        player.set("microphone", "frontend").set("voice", "open");
    }
    let with = lag();
    println!("{with:.0} ms with voice, and {without:.0} without");
    assert!(with - without < 16.6 && without < 100.0, "{with:.0} ms against {without:.0}");
    pair.host.wait_to_hear("too slow for both voice and the game");
    pair.assert_in_sync();
}

#[test]
fn guests_play_and_talk_straight_to_each_other_and_through_the_host_when_they_cannot() {
    let network = lan(Link::GATE);
    let players = [0, 1, 2].map(|machine| network.player(machine, &[]).load());
    for player in &players {
        player.set("network", "lan").set("input_delay", "4").mash(5.0);
    }
    let [ada, ben, cy] = group::gather(players);
    ben.order(Order::Microphone(Device::Hearing(SENTENCE.clone())));
    ben.set("microphone", "frontend").order(Order::Hold(R));
    let bytes_to_cy_in_a_sentence = || {
        let before = [0, 1].map(|from| network.bytes(from, 2));
        cy.wait_for_the_sentence();
        [0, 1].map(|from| network.bytes(from, 2) - before[from])
    };
    let [from_host, from_ben] = bytes_to_cy_in_a_sentence();
    assert!(from_ben > from_host, "{from_ben} against {from_host}");
    network.set_blocked(1, [2], true);
    bytes_to_cy_in_a_sentence();
    let [_, bens, _] = group::assert_in_sync([&ada, &ben, &cy]);
    assert_eq!(bens.times_said("Lost the link"), 0);
}
