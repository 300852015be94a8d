//! Menus, crashes, sleep and quitting.

use std::time::Duration;

use contra_tests::{
    games::witness,
    introspection::live_threads,
    pair::Pair,
    player::{Order, View},
    remote::{NTSC, Remote, Setup},
};

pub(crate) const SELECT_AND_START: u16 = 0x0C;

/// Waits until the game stands still.
pub(crate) fn wait_for_hold(player: &Remote) -> View {
    player.watch().wait(|view| view.tally.held > 30 && view.tally.advanced_in_a_row == 0)
}

fn play_on(player: &Remote) {
    player.order(Order::Hold(SELECT_AND_START));
    let view = player.wait(|view| view.times_said("Playing on without") == 1 && view.tally.advanced_in_a_row > 30);
    assert_eq!(view.ram[witness::PADS..][..2], [0, 0], "neither the chord nor the absent pad reaches the game");
    player.order(Order::Hold(0));
}

#[test]
fn a_player_in_the_menu_is_shown_as_paused_and_the_game_holds_with_picture_and_sound() {
    let pair = Pair::on_loopback().join();
    for (pausing, waiting) in [(&pair.guest, &pair.host), (&pair.host, &pair.guest)] {
        let playing = pair.mash(10.0).host.play(30);
        pausing.order(Order::Pace(None));
        waiting.wait_to_hear(&format!("{} paused", pausing.setup.name));
        let held = wait_for_hold(waiting);
        let later = waiting.play(180);
        assert!(later.ram == held.ram && later.picture != playing.picture && later.tally.odd_sound_runs == 0);
        assert_eq!(later.times_said("Lost the link"), 0);
        pausing.order(Order::Pace(Some(NTSC)));
        pair.assert_in_sync();
    }
}

#[test]
fn a_guest_can_link_to_a_paused_host_and_is_seated_when_it_is_back() {
    let pair = Pair::on_loopback();
    pair.host.go("host").wait_to_hear("is open");
    pair.host.order(Order::Pace(None));
    pair.guest.go("join").wait_to_hear("Ada paused");
    pair.join().assert_in_sync();
}

#[test]
fn the_host_may_play_on_after_a_long_pause_and_the_guest_drops_back_in() {
    let pair = Pair::on_loopback().join();
    pair.guest.order(Order::Hold(0x01));
    pair.host.wait(|view| view.ram[witness::PADS + 1] == 0x01);
    pair.guest.order(Order::Pace(None));
    wait_for_hold(&pair.host);
    play_on(&pair.host);
    pair.guest.go("join").wait_to_hear("You are back in Ada's game");
    pair.assert_in_sync();
}

#[test]
fn a_machine_that_slept_gets_its_seat_back_and_a_hash_proves_it() {
    let pair = Pair::on_loopback().join();
    for (sleeping, waiting) in [(&pair.guest, &pair.host), (&pair.host, &pair.guest)] {
        pair.mash(10.0).host.play(30);
        sleeping.process.signal(libc::SIGSTOP);
        waiting.wait_to_hear(&format!("Lost the link to {}", sleeping.setup.name));
        let missing = wait_for_hold(waiting);
        waiting.wait(|view| view.picture != missing.picture && view.ram == missing.ram);
        sleeping.process.signal(libc::SIGCONT);
        waiting.wait_to_hear("Reconnected");
        pair.assert_in_sync();
    }
    for report in pair.both().map(Remote::finish) {
        assert!(
            report["reconnections"].as_u64() >= Some(1)
                && report["reconnections"] == report["reconnections_hash_checked"],
            "{report}"
        );
    }
}

#[test]
fn a_guest_who_crashed_gets_the_seat_back_and_no_one_else_does() {
    let (host, guest, address) = Setup::on_loopback();
    let Pair { host, guest: crashing } = Pair::load(&host, &guest).join();
    drop(crashing);
    host.wait_to_hear("Lost the link to Ben");
    Setup::guest_of("Cy", address).load().go("join").wait_to_hear("is full");
    play_on(&host);
    let pair = Pair { host, guest: guest.load() }.join();
    assert_eq!(pair.mash(10.0).assert_in_sync()[0].times_said("Ben is back on pad 2"), 1);
}

#[test]
fn a_guest_who_played_on_brings_its_game_back_only_if_no_save_is_at_stake() {
    for has_battery in [false, true] {
        let (host, guest, _) = Setup::on_loopback();
        let rom = contra_tests::games::patched(&contra_tests::games::WITNESS, 6, &[u8::from(has_battery) << 1]);
        let pair = Pair::load(&host.with_game("a.nes", &rom), &guest).join();
        pair.host.process.signal(libc::SIGSTOP);
        pair.guest.wait_to_hear("Lost the link");
        play_on(&pair.guest);
        pair.host.process.signal(libc::SIGCONT);
        pair.guest.wait_to_hear("You are back");
        assert_eq!(pair.assert_in_sync()[0].times_said("Ben played on meanwhile"), usize::from(!has_battery));
    }
}

/// The relay server in these tests switches on Tokio's signal feature for the core too, which keeps one pair of sockets
/// from its first runtime on. `make gate` counts from before the first room, on the library that ships.
fn idle_after_a_first_room(player: &Remote) -> View {
    player.go("join").wait(|view| view.resources.sockets > 0);
    player.order(Order::Unload);
    player.order(Order::Load(player.setup.game.clone()))
}

fn unload_leaves_nothing(player: &Remote, idle: &View) {
    let unloaded = player.order(Order::Unload);
    assert!(unloaded.took < Duration::from_millis(500), "{:?}", unloaded.took);
    assert_eq!(
        (unloaded.resources.threads, unloaded.resources.descriptors),
        (idle.resources.threads, idle.resources.descriptors)
    );
}

#[test]
fn a_thread_counts_as_left_behind_until_it_is_joined_and_no_longer() {
    for _ in 0..2000 {
        // SAFETY: it takes no argument.
        let running = std::thread::spawn(|| (unsafe { libc::gettid() }, live_threads()));
        let (thread, before) = running.join().unwrap();
        assert!(before.contains(&thread) && !live_threads().contains(&thread));
    }
}

#[test]
#[should_panic = "Ada's frontend hung"]
fn a_frontend_that_hangs_fails_its_test() {
    let host = Setup::on_loopback().0.load();
    host.process.signal(libc::SIGSTOP);
    host.order_within(Duration::from_millis(100), Order::Look);
}

#[test]
fn closing_content_is_quick_and_clean_in_any_state() {
    let pair = Pair::on_loopback();
    let [idle, _] = pair.both().map(idle_after_a_first_room);
    for frames in [1, 30] {
        pair.guest.go("join").play(frames);
        unload_leaves_nothing(&pair.guest, &idle);
        pair.guest.order(Order::Load(pair.guest.setup.game.clone()));
    }
    let pair = pair.join();
    pair.host.process.signal(libc::SIGSTOP);
    pair.guest.wait_to_hear("Lost the link");
    unload_leaves_nothing(&pair.guest, &idle);
    pair.host.process.signal(libc::SIGCONT);
    unload_leaves_nothing(&pair.host, &idle);
}

#[test]
fn a_hundred_rooms_in_one_process_stay_flat() {
    let host = Setup::on_loopback().0.load();
    let idle = idle_after_a_first_room(&host);
    let after_each_twenty = [0, 20, 40, 60, 80].map(|first| {
        for cycle in first..first + 20 {
            host.go("host").wait(|view| view.times_said("is open") > cycle);
            unload_leaves_nothing(&host, &idle);
            host.order(Order::Load(host.setup.game.clone()));
        }
        host.look().resources
    });
    let [warm, .., last] = after_each_twenty;
    assert!(last.heap_kib < warm.heap_kib + 256, "{after_each_twenty:#?}");
    // Once, at no fixed time, glibc starts to cache a few megabytes for the network's thread. A leak grows each time.
    let steps = after_each_twenty.windows(2).filter(|pair| pair[1].resident_kib > pair[0].resident_kib + 1024);
    assert!(steps.count() <= 1, "{after_each_twenty:#?}");
}
