//! The English for why a room can't be had, and for how a match has ended.

use contra_netplay::{
    Line, Name, RoomCode,
    room::{NetFailure, Refusal, Role, Trouble},
    wire::CloseReason,
};

use crate::{
    game_relation::GameRelation,
    notice::{Ending, MatchSummary, Relayed},
    time_text::minutes_and_seconds,
};

pub(super) const WHERE_TO_UPDATE: &str = "The newest is under Releases on the page that Contra came from.";

pub(super) fn trouble(role: Role, code: RoomCode, trouble: &Trouble) -> String {
    match trouble {
        Trouble::NoNetwork => "No network. Connect this machine to one; Contra keeps trying.".into(),
        Trouble::NoRelay if role == Role::Host => {
            format!(
                "No relay answers, so room {code} can't be reached from other networks. Check your internet connection."
            )
        }
        Trouble::NoRelay => {
            format!("No relay answers, and no room {code} found yet. Check your internet connection. Still looking.")
        }
        Trouble::InvitesRelay => {
            "The invite's relay is not one that your Network option allows. Set Network to Internet. Still looking."
                .into()
        }
        Trouble::NoRoom => format!(
            "No room {code} found yet. Check the code, and that the host's Network option matches yours. Still looking."
        ),
    }
}

pub(super) fn network_failure(feature: &str, failure: &NetFailure) -> String {
    match failure {
        NetFailure::Setup(text) => text.clone(),
        NetFailure::NoRelayAllowed => {
            "Network is set to Relay only, but contra.toml leaves no relay. List one under relays.".into()
        }
        NetFailure::BadCertificate => {
            "The relay_certificate in contra.toml has no whole PEM certificate. Copy it again.".into()
        }
        NetFailure::CantListen(Some(0), cause) => {
            format!("Can't listen on the address that you chose: {cause}. Change bind in contra.toml.")
        }
        NetFailure::CantListen(Some(port), cause) => {
            format!("Can't listen on port {port} of the address that you chose: {cause}. Change bind in contra.toml.")
        }
        NetFailure::CantListen(None, cause) => format!("No network: {cause}. Check this machine's connection."),
        NetFailure::CantStart(error) => format!("{feature} can't start: {error}."),
        NetFailure::BrokeDown => "The network code failed. Host or join again.".into(),
    }
}

pub(super) fn different_game(title: &Line, relation: GameRelation) -> String {
    let relation = match relation {
        GameRelation::OtherRevision => ", another revision of the same title",
        GameRelation::OtherRegion => ", the same title from another region",
        GameRelation::Unknown => "",
    };
    format!("a different game: {title}{relation}")
}

pub(super) fn refused(role: Role, code: RoomCode, refusal: &Refusal) -> String {
    match refusal {
        Refusal::Locked => format!("Room {code} is locked. Ask the host to unlock it."),
        Refusal::Removed => format!("The host has removed you from room {code}."),
        Refusal::NoSpectators => format!("Room {code} is closed to spectators. Ask the host to let them in."),
        Refusal::NoSitting => "The host lets no spectator take a seat. Ask them to allow it, or watch again.".into(),
        Refusal::CodeInUse => {
            format!("Room code {code} is already in use by another host. Join that room, or change or clear your code.")
        }
        Refusal::TheirsIsOlder => {
            format!("The host has an older version of Contra, and must update before you can join. {WHERE_TO_UPDATE}")
        }
        Refusal::OtherConsole { has_contra_link } => {
            format!("The host plays with {}. Open their game with that, then join again.", console(*has_contra_link))
        }
        Refusal::OursIsOlder => {
            format!("The host has a newer version of Contra. Update yours, then join again. {WHERE_TO_UPDATE}")
        }
        Refusal::Full if role == Role::Spectator => {
            format!("Room {code} has all the spectators that it takes. Try again later.")
        }
        Refusal::Full => format!("Room {code} is full. Choose Queue or Watch on the room screen."),
    }
}

pub(super) fn cause_of_ending(is_host: bool, peer: &Name, ending: &Ending) -> String {
    match ending {
        Ending::Ours(CloseReason::Desyncs, _) | Ending::Theirs(CloseReason::Desyncs) => format!(
            "The match with {peer} has ended after three desyncs in a minute. \
             Please report the desync folders in your save folder"
        ),
        Ending::Ours(CloseReason::Violation, what) => format!("{peer} was dropped for sending {what}"),
        Ending::Ours(CloseReason::TimedOut, _) if is_host => {
            format!("{peer} has been missing for two minutes, so the seat is free again")
        }
        Ending::Ours(CloseReason::TimedOut, _) => {
            format!("{peer} has been missing for two minutes, so the match has ended")
        }
        Ending::Ours(CloseReason::Removed, _) => format!("You removed {peer}"),
        Ending::Ours(..) => "The emulated console broke down, so the match has ended".into(),
        Ending::Theirs(CloseReason::Removed) if !is_host => format!("{peer} removed you from the room"),
        Ending::Theirs(CloseReason::NoSpectators) => format!("{peer} has closed the room to spectators"),
        Ending::Theirs(CloseReason::Violation) => {
            format!("{peer} dropped the link over a bad message. Both of you should update Contra")
        }
        Ending::Theirs(CloseReason::TimedOut) => format!("{peer} stopped waiting for you"),
        Ending::Theirs(CloseReason::Fault) => format!("{peer}'s game broke down"),
        Ending::Theirs(_) if is_host => format!("{peer} left"),
        Ending::Theirs(_) => format!("The host, {peer}, left"),
    }
}

pub(super) fn match_summary(summary: &MatchSummary) -> String {
    let MatchSummary { seconds, ping_ms, input_delay, held_percent, reconnections, relayed } = *summary;
    let relayed = match relayed {
        Relayed::Never => "never",
        Relayed::Partly => "partly",
        Relayed::Always => "always",
    };
    format!(
        "Match of {}: ping {ping_ms} ms, delay {input_delay}, held {held_percent:.1}%, reconnections {reconnections}, \
         {relayed} relayed.",
        minutes_and_seconds(seconds)
    )
}

pub(super) fn console(has_contra_link: bool) -> &'static str {
    if has_contra_link { "Contra Link, the core for other consoles" } else { "Contra, the NES core" }
}
