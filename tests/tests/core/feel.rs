//! Sound, the overlay and the frame's cost.

use contra_tests::{pair::Pair, player::Order, remote::NTSC};

#[test]
fn no_rollback_hold_reset_or_clock_trim_clicks() {
    let pair = Pair::on_loopback();
    pair.host.go("off").play(60);
    let steady = pair.host.watch().play(120).tally.largest_sound_step;
    assert!(steady > 100, "the cartridge hums");
    let pair = pair.join();
    let state = pair.host.order(Order::SaveState).state;
    pair.guest.order(Order::Pace(Some(NTSC * 0.98)));
    _ = pair.both().map(|player| player.watch());
    for _ in 0..3 {
        pair.mash(20.0).host.play(60);
        assert!(pair.host.order(Order::LoadState(state.clone())).succeeded);
    }
    pair.guest.order(Order::Pace(None));
    pair.host.wait_to_hear("Ben paused");
    pair.guest.go("join");
    for view in pair.assert_in_sync() {
        assert!(view.tally.largest_sound_step <= steady * 5 / 4, "{} against {steady}", view.tally.largest_sound_step);
    }
    assert!(pair.host.finish()["held_frames"]["clock_sync"].as_u64() > Some(0));
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let pair = Pair::on_loopback().set("overlay", "on").join();
    pair.assert_in_sync();
    // A pause that a busy machine causes is announced, and that does allocate.
    for player in pair.both() {
        assert!((0..5).any(|_| player.watch().play(120).tally.allocating_runs == 0));
    }
    pair.host.watch().order(Order::Reset);
    assert!(pair.host.play(10).tally.allocating_runs > 0, "the count works");
}

#[test]
fn the_overlay_is_off_by_default_and_only_on_screen() {
    let pair = Pair::on_loopback().join();
    let plain = pair.plain_picture();
    pair.host.set("overlay", "on").wait(|view| view.picture != plain);
    assert_eq!(pair.assert_in_sync()[1].picture, plain);
}
