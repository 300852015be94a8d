//! Delay and resimulation on links that have latency.

use std::time::Duration;

use contra_tests::{
    frontend::microphone::Device,
    games::witness,
    group,
    lag::lag_ms,
    network::{GUEST, HOST, Network},
    pair::Pair,
    player::{Order, View},
    remote::{Remote, Setup},
    room_screen::R,
    speech::SENTENCE,
    switch::Link,
};

fn lan(link: Link) -> Network {
    let network = Network::new(link, 1);
    network.rules().carries_multicast = true;
    network
}

fn delay(view: &View) -> u8 {
    let announced = view
        .messages
        .iter()
        .rev()
        .find_map(|message| message.strip_prefix("Input delay is now ")?.split(' ').next()?.parse().ok());
    announced.unwrap_or(0)
}

fn agreed_delay(pair: &Pair) -> u8 {
    delay(&pair.guest.wait(|view| delay(view) == delay(&pair.host.look())))
}

fn logged(view: &View, words: &str) -> bool {
    view.log.iter().any(|line| line.contains(words))
}

#[test]
fn a_blackout_of_300_ms_is_resimulated_with_no_hold() {
    let network = lan(Link::GATE);
    let pair = network.pair(&[]).set("network", "lan").join();
    pair.mash(20.0).host.play(60);
    network.rules().link.bursts_ms = Some((300, 1500));
    pair.host.play(400);
    let views = pair.assert_in_sync();
    assert_eq!(views[0].ram[witness::CHANGES..][..2], views.each_ref().map(|view| view.tally.pad_changes as u8));
    for report in pair.both().map(Remote::finish) {
        assert!(
            report["rollback_frames"]["max"].as_u64() >= Some(15) && report["held_frames"]["late_input"] == 0,
            "{report}"
        );
    }
}

#[test]
fn a_link_that_turns_bad_gets_a_warning_and_a_longer_delay() {
    let network = lan(Link::GATE);
    let pair = network.pair(&[]).set("network", "lan").join();
    // The simulator pins it at 0. A slow machine gets up to the 3 frames that spare it every rollback.
    let first = pair.host.play(240);
    assert!(delay(&first) <= 3 && first.times_said("has turned bad") == 0, "{:#?}", first.messages);
    network.rules().link.round_trip_ms = 300.0;
    _ = pair.both().map(|player| player.wait(|view| view.times_said("has turned bad") == 1 && delay(view) >= 6));
}

#[test]
fn lockstep_goes_up_under_bursts_through_a_cut_and_down_only_at_a_boundary() {
    let network = lan(Link { loss: 0.0, ..Link::GATE });
    let pair = network.pair(&[]).set("network", "lan").set("sync", "lockstep").join();
    let first = agreed_delay(&pair);
    // The simulator pins it at 5. Here the pings also see whatever else this machine is doing.
    assert!((5..=7).contains(&first), "{first}");
    // The host's button is always down, so that the pads are never at rest by chance.
    let keep_playing = || {
        pair.host.order(Order::Hold(0x80));
        pair.mash(10.0);
    };
    keep_playing();

    network.rules().link.bursts_ms = Some((150, 700));
    pair.guest.wait(|view| delay(view) >= first + 3);
    network.rules().link.bursts_ms = None;

    // An announcement goes into a link that then dies, and has to come again on the next.
    let raised = delay(&pair.host.play(60)) + 1;
    network.set_cut(GUEST, true);
    pair.host.set("input_delay", &raised.to_string());
    pair.guest.wait_to_hear("Lost the link");
    network.set_addresses(GUEST, &["10.2.50.7".parse().unwrap()]);
    network.set_cut(GUEST, false);
    pair.guest.wait(|view| delay(view) == raised);
    pair.host.set("input_delay", "auto");

    // After a calm minute the link supports less, but play goes on.
    pair.host.play(62 * 60);
    assert_eq!(agreed_delay(&pair), raised);

    // A trial starts after 120 confirmed frames of rest, and a press in the 30 after the delay cancels it.
    let rest = || pair.both().map(|player| player.order(Order::Hold(0)));
    pair.guest.order(Order::Hold(0));
    pair.host.play(30);
    let rested = rest()[0].frame();
    pair.host.wait(|view| view.frame() >= rested + 120 + u32::from(raised) + 22);
    keep_playing();
    _ = pair.both().map(|player| player.wait(|view| logged(view, "A lower delay was cancelled")));
    assert_eq!(agreed_delay(&pair), raised);

    rest();
    _ = pair.both().map(|player| player.wait_within(Duration::from_secs(20), |view| delay(view) < raised));
    let before = pair.assert_in_sync();
    pair.mash(10.0).host.play(120);
    let after = pair.assert_in_sync();
    for seat in [HOST, GUEST] {
        let played = after[0].ram[witness::CHANGES + seat].wrapping_sub(before[0].ram[witness::CHANGES + seat]);
        assert_eq!(u32::from(played), after[seat].tally.pad_changes - before[seat].tally.pad_changes);
    }
    assert!(pair.both().map(Remote::finish).iter().all(|report| report["rollbacks"] == 0));
}

#[test]
fn on_64_kbit_a_second_voice_delays_input_by_less_than_a_frame() {
    let network = lan(Link::GATE);
    let pair = network.pair(&[]).set("network", "lan").set("input_delay", "0").join();
    pair.mash(8.0).host.play(200);
    network.rules().bits_a_second = Some(64_000.0);
    pair.host.play(300);
    let lag = || {
        for player in pair.both().iter() {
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
    for player in players.iter() {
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
