//! What a player is told about rooms and matches: the cause, and what to do next.

use std::time::Duration;

use contra_netplay::{
    CodeError, FrameCost, Name, RoomCode, Seats, UNNOTICED_ROLLBACK,
    session::Culprit,
    transport::{Refusal, Role, Trouble},
    wire::{GameInfo, CloseReason},
};

use super::kinship::{self, Kinship};
use crate::{room_screen::Fitness, stored::Person};

pub(super) const VOICE_GIVES_WAY: &str =
    "The link is too slow for both voice and the game, so the others hear only part of what you say.";

pub(super) const SAVE_IS_BORROWED: &str = "The match plays on a copy of the last host's save, and yours is untouched. Keep save on the room screen stores it.";
pub(super) const ACHIEVEMENTS: &str =
    "This frontend may award achievements for a game that you only watch, and Contra can't stop it. Switch them off.";
pub(super) const PLAYS_ON: &str = "Your game goes on until you leave.";
const RELEASES: &str = "The newest is under Releases on the page that Contra came from.";

/// Who ended two machines' play together, and why.
pub(super) enum Ending {
    Ours(CloseReason, String),
    Theirs(CloseReason),
}

impl Ending {
    /// What the other machine has to be told.
    pub(super) fn reason(&self) -> Option<CloseReason> {
        if let Self::Ours(reason, _) = self { Some(*reason) } else { None }
    }
}

fn listed(items: impl Iterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        items => items.concat(),
    }
}

pub(super) fn pads(pads: Seats) -> String {
    let numbers = listed(pads.iter().map(|pad| (pad.index() + 1).to_string()));
    match pads.len() {
        0 => "the bench".into(),
        1 => format!("pad {numbers}"),
        _ => format!("pads {numbers}"),
    }
}

pub(super) fn too_few_seats(seats: u8, pads: u8) -> String {
    format!("One seat is kept for a guest, so only {seats} of your {pads} pads will play. Raise Players for more.")
}

/// With no `heir`, it is this player.
pub(super) fn new_host(earlier: &Name, has_left: bool, heir: Option<&Name>) -> String {
    let heir = heir.map_or("You are".into(), |name| format!("{name} is"));
    format!("{earlier} {}. {heir} now the host, and the match goes on.", if has_left { "left" } else { "is gone" })
}

pub(super) fn awaits_heir(host: &Name) -> String {
    format!("The host, {host}, left. You watch on if another player takes the room over.")
}

pub(super) fn names(people: &[Person]) -> String {
    listed(people.iter().map(|person| person.name.to_string()))
}

pub(super) fn bad_code(role: Role, error: CodeError) -> String {
    match (role, error) {
        (Role::Host, _) => format!("Can't open a room: {error}. Fill in the rest, or clear them all for a fresh code."),
        (_, CodeError::Blank) => {
            "The room code is blank. Enter the host's code under Core Options > Online Play.".into()
        }
        _ => format!("Can't join: {error}. Enter the rest under Core Options > Online Play."),
    }
}

pub(super) fn trouble(role: Role, code: RoomCode, trouble: &Trouble) -> String {
    match (trouble, role) {
        (Trouble::NoNetwork, _) => "No network. Connect this machine to one; Contra keeps trying.".into(),
        (Trouble::NoRelay, Role::Host) => {
            format!(
                "No relay answers, so room {code} can't be reached from other networks. Check your internet connection."
            )
        }
        (Trouble::NoRelay, _) => {
            format!("No relay answers, and no room {code} found yet. Check your internet connection. Still looking.")
        }
        (Trouble::InvitesRelay, _) => {
            "The invite's relay is not one that your Network option allows. Set Network to Internet. Still looking."
                .into()
        }
        _ => format!(
            "No room {code} found yet. Check the code, and that the host's Network option matches yours. Still looking."
        ),
    }
}

pub(super) fn opened(code: RoomCode, expected: &[Person]) -> String {
    match expected {
        [] => format!("Room {code} is open. Read this code to a friend."),
        [guest] => format!("Room {code} is open. {}'s seat is kept.", guest.name),
        guests => format!("Room {code} is open. Seats are kept for {}.", names(guests)),
    }
}

pub(super) fn changing_game(role: Role, peer: &Name) -> String {
    match role {
        Role::Host => {
            "Now close this game and load the next, within 10 minutes. The room opens again by itself.".into()
        }
        _ => format!("{peer} is changing the game. You will be told which to load."),
    }
}

fn different_game(ours: &GameInfo, theirs: &GameInfo) -> String {
    let relation = match kinship::between(ours, theirs) {
        Kinship::OtherRevision => ", another revision of the same title",
        Kinship::OtherRegion => ", the same title from another region",
        Kinship::Unknown => "",
    };
    format!("a different game: {}{relation}", theirs.title)
}

/// `rejoins` says that the next game that is loaded will join by itself.
pub(super) fn refused(role: Role, code: RoomCode, refusal: &Refusal, ours: &GameInfo, rejoins: bool) -> String {
    match refusal {
        Refusal::DifferentGame(theirs) => {
            let next =
                if rejoins { "Load that one, and Contra joins by itself" } else { "Load the same one and join again" };
            format!("The host is playing {}. {next}.", different_game(ours, theirs))
        }
        Refusal::Locked => format!("Room {code} is locked. Ask the host to unlock it."),
        Refusal::Removed => format!("The host has removed you from room {code}."),
        Refusal::NoSpectators => format!("Room {code} is closed to spectators. Ask the host to let them in."),
        Refusal::NoSitting => "The host lets no spectator take a seat. Ask them to allow it, or watch again.".into(),
        Refusal::CodeInUse => {
            format!("Room code {code} is already in use by another host. Join that room, or change or clear your code.")
        }
        Refusal::TheirsIsOlder => {
            format!("The host has an older version of Contra, and must update before you can join. {RELEASES}")
        }
        Refusal::OursIsOlder => {
            format!("The host has a newer version of Contra. Update yours, then join again. {RELEASES}")
        }
        _ if role == Role::Spectator => format!("Room {code} has all the spectators that it takes. Try again later."),
        _ => format!("Room {code} is full. Join again when a seat is free."),
    }
}

pub(super) fn turned_away(refusal: &Refusal, ours: &GameInfo) -> String {
    match refusal {
        Refusal::DifferentGame(theirs) => {
            format!("A friend tried to join with {}. They need the same one as you.", different_game(ours, theirs))
        }
        Refusal::TheirsIsOlder => {
            format!("A friend tried to join with an older version of Contra. They must update. {RELEASES}")
        }
        Refusal::OursIsOlder => {
            format!("A friend tried to join with a newer version of Contra. Update yours. {RELEASES}")
        }
        _ => "A friend tried to join, but the room is full.".into(),
    }
}

fn next_step(role: Role) -> &'static str {
    if role == Role::Host { "The room is still open." } else { "Back to your own game." }
}

pub(super) fn ended(role: Role, peer: &Name, ending: &Ending) -> String {
    let cause = match ending {
        Ending::Ours(CloseReason::Desyncs, _) | Ending::Theirs(CloseReason::Desyncs) => {
            format!(
                "The match with {peer} has ended after three desyncs in a minute. Please report the bundles in your save folder"
            )
        }
        Ending::Ours(CloseReason::Violation, what) => format!("{peer} was dropped for sending {what}"),
        Ending::Ours(CloseReason::TimedOut, _) if role == Role::Host => {
            format!("{peer} has been missing for two minutes, so the seat is free again")
        }
        Ending::Ours(CloseReason::TimedOut, _) => {
            format!("{peer} has been missing for two minutes, so the match has ended")
        }
        Ending::Ours(CloseReason::Removed, _) => format!("You removed {peer}"),
        Ending::Theirs(CloseReason::Removed) if role != Role::Host => format!("{peer} removed you from the room"),
        Ending::Theirs(CloseReason::NoSpectators) => format!("{peer} has closed the room to spectators"),
        Ending::Ours(..) => "The emulated console broke down, so the match has ended".into(),
        Ending::Theirs(CloseReason::Violation) => {
            format!("{peer} dropped the link over a bad message. Both of you should update Contra")
        }
        Ending::Theirs(CloseReason::TimedOut) => format!("{peer} stopped waiting for you"),
        Ending::Theirs(CloseReason::Fault) => format!("{peer}'s game broke down"),
        Ending::Theirs(_) if role == Role::Host => format!("{peer} left"),
        Ending::Theirs(_) => format!("The host, {peer}, left"),
    };
    format!("{cause}. {}", next_step(role))
}

pub(super) fn left(role: Role, other_players: usize) -> String {
    match role {
        Role::Host if other_players > 1 => "You left the match, which goes on under another host.".into(),
        Role::Host => "You closed the room.".into(),
        _ => format!("You left the match. {}", next_step(role)),
    }
}

pub(super) fn fitness(frame_cost: FrameCost, period: Duration) -> Fitness {
    if frame_cost.shown > period {
        Fitness::TooSlow
    } else if frame_cost.affordable_rollback(period) < UNNOTICED_ROLLBACK {
        Fitness::SlowForRollback
    } else {
        Fitness::Good
    }
}

/// `whose` is "This" or "NAME's".
pub(super) fn machine_check(whose: &str, frame_cost: FrameCost, period: Duration) -> Option<String> {
    let (task, effect) = match fitness(frame_cost, period) {
        Fitness::Good => return None,
        Fitness::SlowForRollback => ("for smooth rollback", "Auto adds input delay"),
        Fitness::TooSlow => ("to run this game at full speed", "the match will be slow"),
    };
    Some(format!("{whose} machine is too slow {task} ({} ms a frame), so {effect}.", frame_cost.shown.as_millis()))
}

pub(super) fn slowed(peer: &Name, culprit: Culprit) -> String {
    match culprit {
        Culprit::Link => format!("The link to {peer} keeps holding the game. A cable or more input delay would help."),
        Culprit::TheirMachine => format!("{peer}'s machine is running slowly, which holds the game."),
        Culprit::OurMachine => "This machine is running slowly, which holds the game. Close other programs.".into(),
    }
}
