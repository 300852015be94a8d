//! Menus, crashes and quitting.

use std::time::Duration;

use contra_tests::{
    introspection::live_threads,
    pair::Pair,
    player::{Order, View},
    remote::{NTSC, Remote, Setup},
    room_screen::{AtThePad, L},
};

/// Waits until the game stands still.
fn wait_for_hold(player: &Remote) -> View {
    player.watch().wait(|view| view.tally.held > 30 && view.tally.advanced_in_a_row == 0)
}

#[test]
fn a_player_in_the_menu_is_shown_as_paused_and_the_game_holds_with_picture_and_sound() {
    let pair = Pair::on_loopback().join();
    let playing = pair.mash(10.0).host.play(30);
    pair.guest.order(Order::Pace(None));
    pair.host.wait_to_hear("Ben paused");
    let held = wait_for_hold(&pair.host);
    let later = pair.host.play(180);
    assert!(later.ram == held.ram && later.picture != playing.picture && later.tally.odd_sound_runs == 0);
    assert_eq!(later.times_said("Lost the link"), 0);
    pair.guest.order(Order::Pace(Some(NTSC)));
    pair.assert_in_sync();
}

#[test]
fn the_only_guest_of_a_paused_host_plays_on_from_the_room_screen_and_the_host_drops_back_in() {
    let pair = Pair::on_loopback().join();
    pair.mash(10.0).host.play(30);
    pair.host.order(Order::Pace(None));
    pair.guest.order(Order::Hold(0));
    pair.guest.open_screen().find("Play on").tap(L);
    pair.guest.photograph("paused").open_screen().choose("Play on").wait_to_hear("You are now the host");
    pair.host.order(Order::Pace(Some(NTSC)));
    pair.host.wait_to_hear("Ben's game on pad 1");
    pair.assert_in_sync();
}

#[test]
fn a_guest_who_crashed_gets_the_seat_back_and_no_one_else_does() {
    let (host, guest, address) = Setup::on_loopback();
    let Pair { host, guest: crashing } = Pair::load(&host, &guest).join();
    drop(crashing);
    host.wait_to_hear("Lost the link to Ben");
    Setup::guest_of("Cy", address).load().go("join").wait_to_hear("is full");
    let missing = wait_for_hold(&host);
    host.wait(|view| view.picture != missing.picture && view.ram == missing.ram);
    let pair = Pair { host, guest: guest.load() }.join();
    assert_eq!(pair.mash(10.0).assert_in_sync()[0].times_said("Ben is back on pad 2"), 1);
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
    // Left to itself, glibc caches a few megabytes for each thread's arena, from no fixed time on.
    let environment = vec![("MALLOC_ARENA_MAX", "1".into()), ("MALLOC_TRIM_THRESHOLD_", "131072".into())];
    let host = Setup { environment, ..Setup::on_loopback().0 }.load();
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
    // A leak grows each time.
    let steps = after_each_twenty.windows(2).filter(|pair| pair[1].resident_kib > pair[0].resident_kib + 1024);
    assert!(steps.count() <= 1, "{after_each_twenty:#?}");
}
