//! Short ways to write the notices that many stories wait for.

use contra_machine::CommandKind;
use contra_netplay::{
    Name, RoomCode, Seats,
    room::{Refusal, Role},
    wire::CloseReason,
};
use contra_player::{Notice, notice::Ending};
use contra_simulator::CODE;

pub(super) fn name(text: &str) -> Name {
    text.to_owned().into()
}

/// The code in every computer's settings at first.
pub(super) fn code() -> RoomCode {
    CODE.parse().unwrap()
}

/// Pads are numbered from 1, as players see them.
pub(super) fn pad(number: u8) -> Seats {
    Seats::from(1 << (number - 1))
}

pub(super) fn room_opened() -> Notice {
    Notice::RoomOpened { code: code(), seats_kept_for: Vec::new() }
}

pub(super) fn you_joined(host: &str, pad_number: u8) -> Notice {
    Notice::YouJoined { host: name(host), pads: pad(pad_number) }
}

pub(super) fn you_are_watching(host: &str) -> Notice {
    Notice::YouAreWatching { host: name(host) }
}

pub(super) fn link_lost(to: &str) -> Notice {
    Notice::LinkLost(name(to))
}

pub(super) fn command(host: &str, kind: CommandKind) -> Notice {
    Notice::Command { host: name(host), kind }
}

/// As a player in that role is told it.
pub(super) fn ended_by(peer: &str, role: Role, reason: CloseReason) -> Notice {
    Notice::Ended { role, peer: name(peer), ending: Ending::Theirs(reason) }
}

/// As the host is told it.
pub(super) fn guest_left(guest: &str) -> Notice {
    ended_by(guest, Role::Host, CloseReason::Left)
}

pub(super) fn is_refusal(wanted: Refusal) -> impl Fn(&Notice) -> bool {
    move |notice| matches!(notice, Notice::Refused { refusal, .. } if *refusal == wanted)
}

/// The code of each room that was opened.
pub(super) fn codes_opened(notices: &[Notice]) -> Vec<RoomCode> {
    let code_in = |notice: &Notice| if let Notice::RoomOpened { code, .. } = notice { Some(*code) } else { None };
    notices.iter().filter_map(code_in).collect()
}
