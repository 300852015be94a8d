//! A match from join to leave.

use contra_tests::{
    games::{self, WITNESS, patched, witness},
    pair::Pair,
    player::Order,
    remote::Setup,
};

use crate::cartridges::same_games;

#[test]
fn a_guest_drops_in_on_pad_two_and_no_press_is_lost() {
    let pair = Pair::on_loopback();
    pair.host.mash(10.0).go("host").wait(|view| view.frame() > 100);
    let pair = pair.join();
    assert!(pair.guest.look().frame() > 100);
    pair.guest.order(Order::Hold(0x11));
    pair.host.wait(|view| view.ram[witness::PADS + 1] == 0x11);
    pair.mash(15.0).host.play(300);
    let [host, guest] = pair.assert_in_sync();
    assert_eq!(guest.ram[witness::CHANGES..][..2], [host.tally.pad_changes as u8, guest.tally.pad_changes as u8]);
    assert_eq!([host.tally.odd_sound_runs, guest.tally.odd_sound_runs], [0, 0]);
    assert_eq!((host.times_said("Ben joined"), guest.times_said("You joined Ada's game")), (1, 1));

    let report = pair.guest.finish();
    assert!(report["hashes_compared"].as_u64() > Some(5) && report["ping_ms"]["p99"].is_u64());
    assert_eq!((&report["relayed"], &report["desyncs"]), (&"never".into(), &0.into()));
    assert_eq!(pair.host.wait_to_hear("Ben left").times_said("Match of 0:"), 1);
    pair.host.wait(|view| !view.blocks_fast_forward);
    assert_eq!(pair.host.order(Order::Unload).netplay_option, "off");
}

#[test]
fn an_own_press_shows_after_exactly_the_chosen_delay() {
    for delay in [0, 3, 12] {
        let pair = Pair::on_loopback().set("input_delay", &delay.to_string()).join();
        pair.assert_in_sync();
        pair.guest.order(Order::Watch { traces: true });
        pair.guest.mash(3.0).play(200);
        let trace = pair.guest.order(Order::TakeTrace).trace;
        // A hold or a pause shifts a few runs, so it is the delay that explains the most of them.
        let explained = |delay: &usize| {
            trace.iter().zip(&trace[*delay..]).filter(|(pressed, shown)| pressed.fed == shown.seen[1]).count() + delay
        };
        assert_eq!((0..=13).max_by_key(explained), Some(delay));
    }
}

#[test]
fn the_guest_takes_the_hosts_emulation_settings_and_board_for_the_match_only() {
    let (host, guest, _) = Setup::on_loopback();
    // The host's copy has the other mirroring, and sixteen times the RAM.
    let host = host.with_game("ВИТНЕСС.NES", &patched(&WITNESS, 6, &[0x03, 0x08, 0, 0, 0xB0]));
    let guest = guest.with_game("目撃者 (USA).nes", &same_games(&WITNESS)[0].1);
    let pair = Pair::load(&host, &guest);
    pair.host.set("region", "pal").set("opposite_directions", "on");
    let pair = pair.join();
    pair.guest.order(Order::Hold(0xC0));
    assert_eq!(pair.guest.wait(|view| view.ram[witness::PADS + 1] == 0xC0).frame_rate.round(), 50.0);
    let state = pair.guest.order(Order::SaveState).state;

    pair.host.set("region", "ntsc").wait_to_hear("takes effect when this match ends");
    assert!(pair.assert_in_sync().iter().all(|view| view.frame_rate < 51.0));
    pair.guest.set("netplay", "off");
    for player in pair.both() {
        player.wait(|view| view.frame_rate > 60.0);
    }
    assert!(pair.guest.order(Order::LoadState(state)).succeeded);
}

#[test]
fn real_games_agree_on_every_hash() {
    for game in [games::built_in(), games::efp()] {
        let (host, guest, _) = Setup::on_loopback();
        let pair = Pair::load(&Setup { game: game.clone(), ..host }, &Setup { game, ..guest }).join();
        pair.mash(15.0).host.play(400);
        let report = pair.host.finish();
        assert!(report["hashes_compared"].as_u64() >= Some(5) && report["desyncs"] == 0, "{report}");
    }
}

#[test]
fn a_second_copy_of_the_guests_core_finds_the_room_full() {
    let (host, _, address) = Setup::on_loopback();
    let pair = Pair::load(&host, &Setup::guest_of("", address)).join();
    assert_eq!(pair.host.look().times_said("Player 2 joined"), 1);
    let third = pair.guest.setup.load();
    assert_eq!(third.go("join").wait_to_hear("Room K7QM-2XWD is full").netplay_option, "off");
    pair.assert_in_sync();
}
