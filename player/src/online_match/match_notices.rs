//! Turns what happens in a match into notices, and remembers what the player has been told.

use std::time::Duration;

use contra_machine::Machine;
use contra_netplay::{
    Peer, Seats, Wiring,
    room::{Lobby, Role},
    session::{Culprit, Event, Session},
    wire::MatchId,
};
use web_time::Instant;

use super::pause_notices::PauseNotices;
use crate::{context::Context, notice::Notice};

const TIME_BETWEEN_LINK_WARNINGS: Duration = Duration::from_secs(60);
/// A host who goes on from this player's game asks for it sooner than this, and the player then has no choice to make.
const SEAT_ANNOUNCED_AFTER: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct MatchNotices {
    /// Those who have been seen in their seats, so that they are "back" the next time.
    seated: Vec<Peer>,
    /// The pads that this player was last told that they play. There are none until they have played with someone.
    own_pads: Option<Seats>,
    /// Since when a seat has been on offer.
    seat_offered_at: Option<Instant>,
    was_told_of_seat: bool,
    pub(super) pauses: PauseNotices,
    was_link_bad: bool,
    last_link_warning: Option<Instant>,
}

/// The pads that those seats play.
fn pads_of(seats: Seats, wiring: Wiring) -> Seats {
    let bit = |pad: u8| Seats::from(1u8.checked_shl(pad.into()).unwrap_or(0));
    seats.iter().fold(Seats::NONE, |pads, seat| pads | bit(wiring.0[seat.index()]))
}

impl MatchNotices {
    /// Not so for a spectator, or for a host who has only been watched.
    pub(super) fn has_played_with_others(&self) -> bool {
        self.own_pads.is_some()
    }

    /// In a room that has been found again, the players have new numbers.
    pub(super) fn forget_players(&mut self) {
        self.seated.clear();
    }

    /// For what comes with no event. Call this on every frame.
    pub(super) fn update<M: Machine>(
        &mut self,
        context: &mut Context<M>,
        session: &Session,
        lobby: &Lobby,
        match_id: MatchId,
    ) {
        let now = context.now();
        let is_awaited = lobby.roster().game.as_ref().is_some_and(|game| game.awaited == Some(match_id));
        if !session.is_offered_seat(now) || is_awaited {
            self.seat_offered_at = None;
            self.was_told_of_seat = false;
        } else if now - *self.seat_offered_at.get_or_insert(now) >= SEAT_ANNOUNCED_AFTER && !self.was_told_of_seat {
            self.was_told_of_seat = true;
            context.notify(Notice::SeatOffered { host: lobby.host_name() });
        }

        self.pauses.update(context, session, lobby);

        let pads = pads_of(lobby.own_seats() - lobby.seats_sitting_out(), session.wiring());
        if self.own_pads.is_some_and(|told| told != pads) {
            self.own_pads = Some(pads);
            context.notify(Notice::YourPads(pads));
        }

        let bad_link = session.bad_link().filter(|_| self.has_played_with_others());
        let may_warn = self.last_link_warning.is_none_or(|last| now - last >= TIME_BETWEEN_LINK_WARNINGS);
        if let Some(peer) = bad_link.filter(|_| may_warn && !self.was_link_bad) {
            self.last_link_warning = Some(now);
            let warning = if lobby.is_throttled(peer) { Notice::RelayThrottles } else { Notice::LinkTurnedBad };
            context.notify(warning(lobby.name_of(peer)));
        }
        self.was_link_bad = bad_link.is_some();
    }

    /// What to say of a session's event about that player, if anything.
    pub(super) fn for_event<M: Machine>(
        &mut self,
        context: &Context<M>,
        session: &Session,
        lobby: &Lobby,
        peer: Peer,
        event: &Event,
    ) -> Option<Notice> {
        let name = || lobby.name_of(peer);
        self.pauses.note_event(context.now(), peer, event);
        match *event {
            Event::Seated => Some(self.for_seating(peer, session.wiring(), lobby)),
            Event::PlayedOn => Some(Notice::MatchGoesOnWithout(name())),
            Event::GameRequested | Event::GameArrived(..) => None,
            Event::Lost => Some(Notice::LinkLost(name())),
            Event::Reconnected => Some(Notice::Reconnected(name())),
            Event::AlreadySeated => {
                if !self.seated.contains(&peer) {
                    self.seated.push(peer);
                }
                None
            }
            Event::SpectatorDesync => Some(Notice::SpectatorDesync),
            Event::Desync(_) => Some(Notice::DesyncRepaired),
            Event::Delay(frames) => Some(Notice::InputDelay(frames)),
            Event::Slowed(Culprit::OurComputer) if context.is_slow_motion => None,
            Event::Slowed(Culprit::Link) if lobby.is_throttled(peer) => Some(Notice::RelayThrottles(name())),
            Event::Slowed(culprit) => Some(Notice::Slowed(name(), culprit)),
            Event::DecreaseCancelled => {
                log::info!("A lower delay was cancelled, since play went on");
                None
            }
            Event::Agreed { frame, barrier: true } => {
                log::info!("The reconnection is proved by the hash at frame {}", frame.0);
                None
            }
            Event::Paused(_) | Event::Agreed { .. } | Event::Evidence(_) | Event::NewHost | Event::Ended { .. } => None,
        }
    }

    fn for_seating(&mut self, peer: Peer, wiring: Wiring, lobby: &Lobby) -> Notice {
        let host = lobby.host_name();
        if lobby.role() == Role::Spectator {
            return Notice::YouAreWatching { host };
        }
        let is_back = self.seated.contains(&peer);
        self.seated.retain(|&known| known != peer && lobby.knows(known));
        self.seated.push(peer);
        self.own_pads.get_or_insert(pads_of(lobby.own_seats() - lobby.seats_sitting_out(), wiring));
        let (name, pads) = (lobby.name_of(peer), pads_of(lobby.seats_of(peer), wiring));
        match (peer == lobby.me(), is_back) {
            (false, false) => Notice::PlayerJoined { name, pads },
            (false, true) => Notice::PlayerIsBack { name, pads },
            (true, false) => Notice::YouJoined { host, pads },
            (true, true) => Notice::YouAreBack { host },
        }
    }
}
