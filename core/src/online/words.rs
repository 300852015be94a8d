//! What a player is told about rooms and matches: the cause, and what to do next.

use std::time::Duration;

use contra_netplay::{
    CodeError, Name, RoomCode,
    session::Culprit,
    transport::{Refusal, Role, Trouble},
    wire::{Edition, Farewell},
};

use super::{
    kinship::{self, Kinship},
    match_play::Ending,
};
use crate::{room_screen::Fitness, stored::Person};

pub(super) const VOICE_GIVES_WAY: &str =
    "The link is too slow for both voice and the game, so the others hear only part of what you say.";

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
        [guest, ..] => format!("Room {code} is open. {}'s seat is kept.", guest.name),
        [] => format!("Room {code} is open. Read this code to a friend."),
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

fn different_game(ours: &Edition, theirs: &Edition) -> String {
    let relation = match kinship::between(ours, theirs) {
        Kinship::OtherRevision => ", another revision of the same title",
        Kinship::OtherRegion => ", the same title from another region",
        Kinship::Unknown => "",
    };
    format!("a different game: {}{relation}", theirs.title)
}

/// `rejoins` says that the next game that is loaded will join by itself.
pub(super) fn refused(code: RoomCode, refusal: &Refusal, ours: &Edition, rejoins: bool) -> String {
    match refusal {
        Refusal::DifferentGame(theirs) => {
            let next =
                if rejoins { "Load that one, and Contra joins by itself" } else { "Load the same one and join again" };
            format!("The host is playing {}. {next}.", different_game(ours, theirs))
        }
        Refusal::Locked => format!("Room {code} is locked. Ask the host to unlock it."),
        Refusal::Removed => format!("The host has removed you from room {code}."),
        Refusal::CodeInUse => {
            format!("Room code {code} is already in use by another host. Join that room, or change or clear your code.")
        }
        Refusal::TheirsIsOlder => {
            "The host has an older version of Contra. The host must update, then you can join again.".into()
        }
        Refusal::OursIsOlder => "The host has a newer version of Contra. Update yours, then join again.".into(),
        _ => format!("Room {code} is full. Join again when a seat is free."),
    }
}

pub(super) fn turned_away(refusal: &Refusal, ours: &Edition) -> String {
    match refusal {
        Refusal::DifferentGame(theirs) => {
            format!("A friend tried to join with {}. They need the same one as you.", different_game(ours, theirs))
        }
        Refusal::TheirsIsOlder => "A friend tried to join with an older version of Contra. They must update.".into(),
        Refusal::OursIsOlder => "A friend tried to join with a newer version of Contra. Update yours.".into(),
        _ => "A friend tried to join, but the room is full.".into(),
    }
}

fn next_step(role: Role) -> &'static str {
    if role == Role::Host { "The room is still open." } else { "Back to your own game." }
}

pub(super) fn ended(role: Role, peer: &Name, ending: &Ending) -> String {
    let cause = match ending {
        Ending::Ours(Farewell::Desyncs, _) | Ending::Theirs(Farewell::Desyncs) => {
            "The match has ended after three desyncs in a minute. Please report the bundles in your save folder".into()
        }
        Ending::Ours(Farewell::Violation, what) => format!("{peer} was dropped for sending {what}"),
        Ending::Ours(Farewell::TimedOut, _) => {
            format!("{peer} has been missing for two minutes, so the match has ended")
        }
        Ending::Ours(Farewell::Removed, _) => format!("You removed {peer}"),
        Ending::Theirs(Farewell::Removed) if role == Role::Guest => format!("{peer} removed you from the room"),
        Ending::Ours(..) => "The emulated console broke down, so the match has ended".into(),
        Ending::Theirs(Farewell::Violation) => {
            format!("{peer} dropped the link over a bad message. Both of you should update Contra")
        }
        Ending::Theirs(Farewell::TimedOut) => format!("{peer} stopped waiting for you"),
        Ending::Theirs(Farewell::Fault) => format!("{peer}'s game broke down"),
        Ending::Theirs(_) if role == Role::Host => format!("{peer} left"),
        Ending::Theirs(_) => format!("The host, {peer}, left"),
    };
    format!("{cause}. {}", next_step(role))
}

pub(super) fn left(role: Role) -> String {
    if role == Role::Host { "You closed the room.".into() } else { format!("You left the match. {}", next_step(role)) }
}

pub(super) fn fitness(frame_cost: Duration, period: Duration) -> Fitness {
    match frame_cost {
        cost if cost > period => Fitness::TooSlow,
        cost if cost > period / 3 => Fitness::SlowForRollback,
        _ => Fitness::Good,
    }
}

/// `whose` is "This" or "NAME's".
pub(super) fn machine_check(whose: &str, frame_cost: Duration, period: Duration) -> Option<String> {
    let (task, effect) = match fitness(frame_cost, period) {
        Fitness::Good => return None,
        Fitness::SlowForRollback => ("for smooth rollback", "Auto adds input delay"),
        Fitness::TooSlow => ("to run this game at full speed", "the match will be slow"),
    };
    Some(format!("{whose} machine is too slow {task} ({} ms a frame), so {effect}.", frame_cost.as_millis()))
}

pub(super) fn slowed(peer: &Name, culprit: Culprit) -> String {
    match culprit {
        Culprit::Link => format!("The link to {peer} keeps holding the game. A cable or more input delay would help."),
        Culprit::TheirMachine => format!("{peer}'s machine is running slowly, which holds the game."),
        Culprit::OurMachine => "This machine is running slowly, which holds the game. Close other programs.".into(),
    }
}
