//! What a player is told about rooms and matches: the cause, and what to do next.

use std::time::Duration;

use contra_netplay::{
    CodeError, Name, RoomCode,
    session::Culprit,
    transport::{Refusal, Role, Trouble},
    wire::Farewell,
};

use super::match_play::Ending;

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
        (Trouble::NoIdentity(why), _) => {
            format!("Can't use the contra folder in the system folder: {why}. After a crash, your seat won't be kept.")
        }
        _ => format!(
            "No room {code} found yet. Check the code, and that the host's Network option matches yours. Still looking."
        ),
    }
}

pub(super) fn refused(code: RoomCode, refusal: &Refusal) -> String {
    match refusal {
        Refusal::DifferentGame(title) => format!(
            "The host is playing a different game, or another revision: {title}. Load the same one and join again."
        ),
        Refusal::TheirsIsOlder => {
            "The host has an older version of Contra. The host must update, then you can join again.".into()
        }
        Refusal::OursIsOlder => "The host has a newer version of Contra. Update yours, then join again.".into(),
        _ => format!("Room {code} is full. Join again when a seat is free."),
    }
}

pub(super) fn turned_away(refusal: &Refusal) -> String {
    match refusal {
        Refusal::DifferentGame(title) => {
            format!("A friend tried to join with a different game: {title}. They need the same one as you.")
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

/// `whose` is "This" or "NAME's".
pub(super) fn machine_check(whose: &str, frame_cost: Duration, period: Duration) -> Option<String> {
    let cost = frame_cost.as_millis();
    if frame_cost > period {
        Some(format!(
            "{whose} machine is too slow to run this game at full speed ({cost} ms a frame), so the match will be slow."
        ))
    } else {
        (frame_cost > period / 3).then(|| {
            format!("{whose} machine is too slow for smooth rollback ({cost} ms a frame), so Auto adds input delay.")
        })
    }
}

pub(super) fn slowed(peer: &Name, culprit: Culprit) -> String {
    match culprit {
        Culprit::Link => format!("The link to {peer} keeps holding the game. A cable or more input delay would help."),
        Culprit::TheirMachine => format!("{peer}'s machine is running slowly, which holds the game."),
        Culprit::OurMachine => "This machine is running slowly, which holds the game. Close other programs.".into(),
    }
}
