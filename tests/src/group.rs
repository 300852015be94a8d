//! Any number of players in one room.

use crate::{
    player::{Order, View},
    remote::{Remote, Setup, free_address},
};

pub const NAMES: [&str; 5] = ["Ada", "Ben", "Cy", "Di", "Ed"];

/// On loopback. Whichever of them hosts has the port at which the others look.
pub fn setups<const N: usize>() -> [Setup; N] {
    let address = free_address();
    std::array::from_fn(|who| Setup::new(NAMES[who], &format!("bind = '{address}'\nhost_address = '{address}'")))
}

/// The first hosts a room of four, and the rest join it in order.
#[track_caller]
pub fn gather<const N: usize>(players: [Remote; N]) -> [Remote; N] {
    players[0].set("players", "4").go("host").wait_to_hear("is open");
    for guest in players[1..].iter() {
        guest.go("join").wait_to_hear("You joined");
    }
    players
}

/// Lets go of every first pad, and waits until all show the same RAM on many frames. The witness cartridge's RAM has a
/// digest of all input so far.
#[track_caller]
pub fn meet<const N: usize>(players: [&Remote; N]) -> [View; N] {
    for player in &players {
        player.order(Order::Hold(0));
    }
    let stale = players[0].look().tally.recent_ram;
    players[0].wait(|first| {
        let others = Vec::from_iter(players[1..].iter().map(|other| other.look().tally.recent_ram));
        let is_shared = |hash: &&u64| others.iter().all(|other| other.contains(hash)) && !stale.contains(hash);
        first.tally.recent_ram.iter().filter(is_shared).count() >= 70
    });
    players.map(Remote::look)
}

/// They meet, and no repair got them there.
#[track_caller]
pub fn assert_in_sync<const N: usize>(players: [&Remote; N]) -> [View; N] {
    let views = meet(players);
    for view in views.iter() {
        assert_eq!(view.times_said("desync"), 0, "{:#?}", view.messages);
    }
    views
}
