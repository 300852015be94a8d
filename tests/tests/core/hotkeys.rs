//! What a frontend's hotkeys and features can do to a match.

use contra_tests::{
    frontend::{SAVE_RAM, SYSTEM_RAM},
    games::witness,
    pair::Pair,
    player::Order,
    remote::Setup,
};

#[test]
fn the_hosts_reset_load_and_cheats_apply_to_both() {
    let pair = Pair::on_loopback().join();
    let early = pair.host.order(Order::SaveState).state;
    pair.mash(10.0).host.order(Order::Reset);
    pair.guest.wait(|view| view.ram[witness::RESETS] == 2 && view.times_said("Ada reset the game") == 1);
    pair.host.order(Order::Cheats(vec![witness::CHEAT.into(), "0123:45".into()]));
    pair.guest.wait(|view| view.ram[witness::CONSTANT] == 0x55 && view.times_said("Ada changed the cheats") == 1);
    pair.host.order(Order::Pace(None));
    pair.host.order(Order::Cheats(vec!["0123:46".into()]));
    assert!(pair.host.order(Order::LoadState(early)).succeeded);
    pair.host.go("host");
    pair.guest.wait(|view| view.ram[witness::RESETS] == 1 && view.times_said("Ada loaded a state") == 1);
    assert_eq!(pair.assert_in_sync()[1].ram[0x123], 0x46);
}

#[test]
fn a_guests_are_refused_and_no_write_to_exposed_memory_reaches_the_match() {
    let pair = Pair::on_loopback().join();
    let state = pair.guest.order(Order::SaveState).state;
    assert!(!pair.guest.order(Order::LoadState(state)).succeeded);
    pair.guest.order(Order::Reset);
    assert_eq!(pair.guest.order(Order::Cheats(vec![witness::CHEAT.into()])).times_said("Only the host can"), 3);
    for player in pair.both() {
        player.order(Order::Poke(SYSTEM_RAM, witness::DIGEST, vec![1, 2]));
        player.order(Order::Poke(SAVE_RAM, witness::KEEPSAKE, vec![3]));
    }
    let [host, _] = pair.assert_in_sync();
    assert_eq!((host.ram[witness::RESETS], host.ram[witness::CONSTANT], host.save[witness::KEEPSAKE]), (1, 0x11, 0));
}

#[test]
fn speed_changes_get_one_message_each_and_cause_no_desync() {
    let pair = Pair::on_loopback().join();
    assert!(pair.mash(10.0).host.look().blocks_fast_forward);
    // A slow machine would be blamed after 5 s.
    for (mode, pace, runs, message) in [(2, 240.0, 240, "Fast-forward"), (3, 20.0, 120, "Slow motion")] {
        pair.host.order(Order::Throttle(mode));
        pair.host.order(Order::Pace(Some(pace)));
        let view = pair.host.play(runs);
        assert_eq!((view.times_said(message), view.times_said("This machine is running slowly")), (1, 0));
    }
    let state = pair.host.go("host").order(Order::SaveState).state;
    pair.host.order(Order::Throttle(4));
    for _ in 0..5 {
        assert!(!pair.host.order(Order::LoadState(state.clone())).succeeded);
    }
    pair.host.order(Order::Throttle(0));
    assert_eq!(pair.assert_in_sync()[0].times_said("Rewind doesn't work"), 1);
}

#[test]
fn run_ahead_is_refused_online_and_its_second_copy_opens_no_room() {
    for context in [1, 2] {
        let (setup, ..) = Setup::on_loopback();
        let (first, second) = (setup.load(), setup.load());
        _ = [&first, &second].map(|copy| copy.order(Order::StateContext(context)));
        let state = first.order(Order::SaveState).state;
        assert!(second.order(Order::LoadState(state)).succeeded);
        first.go("host").wait_to_hear("is open");
        let refused = [(); 2].map(|()| first.order(Order::SaveState));
        assert!(refused[1].state.is_empty() && refused[1].times_said("Run-ahead is off") == 1);
        if context == 2 {
            let shadow = second.go("host").play(30);
            assert_eq!((shadow.messages.len(), shadow.resources.sockets), (0, 0));
        }
    }
}

#[test]
fn with_the_frontends_own_netplay_on_ours_stays_off_and_says_why() {
    let host = Setup::on_loopback().0.load();
    host.order(Order::StateContext(3));
    assert!(!host.order(Order::SaveState).state.is_empty());
    let view = host.go("host").play(60);
    assert_eq!(
        (view.messages.len(), view.times_said("RetroArch's own netplay is on"), view.resources.sockets),
        (1, 1, 0)
    );
}

#[test]
fn the_cheats_that_a_guest_switches_off_or_on_in_a_match_are_so_in_its_own_game() {
    let pair = Pair::on_loopback();
    pair.guest.order(Order::Cheats(vec![witness::CHEAT.into(), "0123:45".into()]));
    let pair = pair.join();
    let codes = ["0123:45", "0124:46", "0125:47"].map(String::from).to_vec();
    assert_eq!(pair.guest.order(Order::Cheats(codes)).times_said("Only the host can"), 1);
    let own = pair.guest.go("off").play(20);
    assert_eq!((own.ram[witness::CONSTANT], &own.ram[0x123..0x126]), (0x11, &[0x45, 0x46, 0x47][..]));
}
