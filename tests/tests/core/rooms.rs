//! Finding a room, and each way in which that fails.

use std::time::Duration;

use contra_netplay::wire::{self, Version};
use contra_tests::{
    games::{WITNESS, patched},
    pair::Pair,
    player::View,
    remote::{Remote, Setup},
};

use crate::scripted_peer::{Peer, VERSION};

/// The message comes within 10 s, and the player's own game goes on.
#[track_caller]
fn is_told(player: &Remote, words: &str) -> View {
    let told = player.wait_within(Duration::from_secs(10), |view| view.times_said(words) > 0);
    player.wait(|view| view.frame() > told.frame() + 10)
}

#[test]
fn a_guest_with_another_code_learns_nothing() {
    let pair = Pair::on_loopback();
    pair.host.go("host");
    assert_eq!(is_told(pair.guest.enter_code("K7QM2XWE").go("join"), "No room K7QM-2XWE found").times_said("Ada"), 0);
    assert_eq!(pair.host.look().messages.len(), 1);
}

#[test]
fn a_code_that_is_in_use_is_named_to_another_player_and_to_a_second_copy() {
    let (first, second, _) = Setup::on_loopback();
    let (first, second) = (first.load(), second.load());
    first.go("host").wait_to_hear("is open");
    for rival in [second, first.setup.load()] {
        assert_eq!(rival.go("host").wait_to_hear("Room code K7QM-2XWD is already in use").times_said("is open"), 0);
    }
}

#[test]
fn another_revision_is_a_different_game() {
    let (host, guest, _) = Setup::on_loopback();
    std::fs::remove_file(&guest.game).unwrap();
    let pair = Pair::load(&host, &guest.with_game("witness (Rev 1).nes", &patched(&WITNESS, 16, &[1])));
    pair.host.go("host");
    is_told(pair.guest.go("join"), "different game: witness, another revision of the same title. It is not among");
    is_told(&pair.host, "Ben has a different game");
    assert!(!pair.host.look().log.concat().contains("Rev 1"), "no one learns which games a guest has");
}

#[test]
fn another_version_is_told_who_must_update() {
    let versions = [
        (Version { wire: wire::VERSION + 1, ..VERSION }, "newer version of Contra. Update yours"),
        (Version { emulation: 0, ..VERSION }, "must update"),
    ];
    for (version, advice) in versions {
        let (host, guest, address) = Setup::on_loopback();
        let guest = guest.load();
        guest.go("join");
        Peer::new().answer_with_version(address, version);
        assert_eq!(is_told(&guest, advice).times_said("under Releases"), 1);

        let (_, _, address) = Setup::on_loopback();
        std::fs::write(host.folder.path().join("contra.toml"), format!("bind = '{address}'")).unwrap();
        let host = host.load();
        host.go("host").wait_to_hear("is open");
        assert_eq!(Peer::new().hear_version(address, version), Some(VERSION));
        is_told(&host, advice);
    }
}

#[test]
fn a_bad_config_is_named_and_the_player_can_try_again() {
    let (good, _, address) = Setup::on_loopback();
    let taken = std::net::UdpSocket::bind(address).unwrap();
    let host = good.load();
    let told = is_told(host.go("host"), &format!("Can't listen on port {}", address.port()));
    assert!(told.log.iter().all(|line| !line.contains("127.0.0.1")), "{:?}", told.log);
    drop(taken);
    is_told(host.set("network", "relay_only").go("host"), "contra.toml leaves no relay");
    is_told(host.set("network", "lan").go("host"), "is open");

    let bad = Setup::new("Cy", "bind = '127.0.0.1'\n\nrelays = [nowhere]").load();
    assert_eq!(is_told(bad.go("host"), "contra.toml, line 3: ").netplay_option, "off");
}

#[test]
fn two_releases_that_share_a_wire_version_play_together() {
    let (host, guest, _) = Setup::on_loopback();
    let (ours, mut library) = (contra_info::VERSION, std::fs::read(&guest.core).unwrap());
    let later = ours.replace(|c: char| c.is_ascii_digit(), "9");
    for at in 0..library.len() - ours.len() {
        if library[at] == ours.as_bytes()[0] && library[at..].starts_with(ours.as_bytes()) {
            library[at..][..ours.len()].copy_from_slice(later.as_bytes());
        }
    }
    let core = guest.folder.path().join("later.so");
    std::fs::write(&core, library).unwrap();
    let pair = Pair::load(&host, &Setup { core, ..guest }).join();
    pair.mash(10.0).assert_in_sync();
    assert_eq!(pair.both().map(|player| player.finish()["release"].clone()), [ours, &later]);
}
