//! What a lobby sends and takes in: rosters, statuses, requests and chat.

use std::time::Duration;

use web_time::Instant;

use super::{
    countdown::COUNTDOWN,
    state::{ChatLine, Lobby},
};
use crate::{
    ids::{Peer, SEATS, Seats},
    room::network::{NetCommand, Network, Role},
    text::{Line, Name},
    wire::{self, Friendship, MAX_OWNERS_SAVES, Member, Request, Roster},
};

const CHAT_LINES_KEPT: usize = 4;
/// A chat line is passed over if as many as are kept have come within this time.
const FLOOD_TIME: Duration = Duration::from_secs(2);
/// Spectators may be many, so the host keeps the rest of those lines for the players.
const SPECTATORS_LINES_IN_FLOOD_TIME: usize = 2;

/// What a message from another player has changed.
pub enum LobbyEvent {
    /// That player has said this.
    Chat(Name, Line),
    /// That player is no longer on the host's roster.
    Left(Name),
    /// That player is still in the room, as a spectator.
    SatOut(Name),
    /// That player is new on it.
    Met(Member),
    /// For a host: that guest asks for this.
    Request(Peer, Request),
    /// That player says this about being friends.
    Friendship(Peer, Friendship),
}

impl Lobby {
    /// Sends this player's line to the others. The guests in the seats `direct` get it without the host's help.
    pub fn say(&mut self, now: Instant, line: Line, direct: Seats, network: &mut dyn Network) {
        if self.add_chat_line(now, self.me, line.clone(), direct, network).is_some() {
            for guest in self.others().filter(|member| !(member.seats & direct).is_empty()) {
                network.send(NetCommand::Lobby(Some(guest.peer), wire::Lobby::Line(self.me, line.clone(), direct)));
            }
        }
    }

    /// Keeps a player's line, and passes it on if it is this player's own or this is the host. Returns it, unless it is
    /// empty or one of too many.
    fn add_chat_line(
        &mut self,
        now: Instant,
        from: Peer,
        line: Line,
        direct: Seats,
        network: &mut dyn Network,
    ) -> Option<LobbyEvent> {
        if self.chat.len() == CHAT_LINES_KEPT {
            self.chat.pop_front_if(|oldest| now - oldest.at > FLOOD_TIME);
        }
        let name = self.name_of_anyone(from)?;
        let recent_lines = self.chat.iter().filter(|said| now - said.at <= FLOOD_TIME).count();
        let is_crowding =
            self.is_hosting() && self.member(from).is_none() && recent_lines >= SPECTATORS_LINES_IN_FLOOD_TIME;
        if self.chat.len() == CHAT_LINES_KEPT || is_crowding || line.as_str().is_empty() {
            return None;
        }
        self.chat.push_back(ChatLine { at: now, name: name.clone(), line: line.clone() });
        if self.is_hosting() || from == self.me {
            self.send(network, wire::Lobby::Line(from, line.clone(), direct));
        }
        Some(LobbyEvent::Chat(name, line))
    }

    /// For a guest.
    pub fn ask_host(&self, request: Request, network: &mut dyn Network) {
        self.send(network, wire::Lobby::Request(request));
    }

    /// Says that to one other player.
    pub fn send_friendship(&self, to: Peer, word: Friendship, network: &mut dyn Network) {
        let next = if self.is_hosting() { to } else { self.host };
        network.send(NetCommand::Lobby(Some(next), wire::Lobby::Friendship { from: self.me, to, word }));
    }

    /// A host tells everyone, and a guest only its host.
    fn send(&self, network: &mut dyn Network, message: wire::Lobby) {
        network.send(NetCommand::Lobby((!self.is_hosting()).then_some(self.host), message));
    }

    /// Takes in a message. An error is what that player should never have sent.
    pub fn handle(
        &mut self,
        now: Instant,
        from: Peer,
        message: wire::Lobby,
        network: &mut dyn Network,
    ) -> Result<Vec<LobbyEvent>, &'static str> {
        let is_hosting = self.is_hosting();
        match message {
            wire::Lobby::Line(claimed_speaker, line, direct) if !is_hosting && from == claimed_speaker => {
                Ok(Vec::from_iter(self.add_chat_line(now, from, line, direct, network)))
            }
            // A new host's may come before this guest knows it as one, and then comes again.
            _ if !is_hosting && from != self.host => Ok(Vec::new()),
            wire::Lobby::Line(claimed_speaker, line, direct) => {
                let speaker = if is_hosting { from } else { claimed_speaker };
                let has_come_directly = !is_hosting && !(direct & self.own_seats()).is_empty();
                if speaker == self.me || has_come_directly {
                    return Ok(Vec::new());
                }
                Ok(Vec::from_iter(self.add_chat_line(now, speaker, line, direct, network)))
            }
            wire::Lobby::PlayerStatus(status) if is_hosting => {
                self.set_status(from, status);
                Ok(Vec::new())
            }
            wire::Lobby::LastRoster(last) if is_hosting => {
                if self.handover.accepts(from, &last) {
                    self.update_rules(|roster| roster.tighten_to(&last));
                }
                Ok(Vec::new())
            }
            // A guest may have sent these just before it sat out.
            wire::Lobby::Request(_) | wire::Lobby::Friendship { .. } if self.member(from).is_none() => Ok(Vec::new()),
            wire::Lobby::Request(request) if is_hosting => Ok(vec![LobbyEvent::Request(from, request)]),
            wire::Lobby::Friendship { from: claimed_speaker, to, word } => {
                let from = if is_hosting { from } else { claimed_speaker };
                if is_hosting && self.others().any(|guest| guest.peer == to) {
                    network.send(NetCommand::Lobby(Some(to), wire::Lobby::Friendship { from, to, word }));
                }
                Ok(Vec::from_iter((to == self.me && from != self.me).then_some(LobbyEvent::Friendship(from, word))))
            }
            wire::Lobby::Roster(roster) if !is_hosting && self.is_possible(&roster) => {
                Ok(self.take_roster(now, roster))
            }
            _ => Err("a room message that is not its to send"),
        }
    }

    fn is_possible(&self, roster: &Roster) -> bool {
        roster.members.len().max(roster.seats.into()) <= SEATS
            && roster.members.iter().any(|member| member.peer == self.host)
            && roster.game.as_ref().is_none_or(|game| game.save.owners_saves.len() <= MAX_OWNERS_SAVES)
    }

    fn take_roster(&mut self, now: Instant, mut roster: Roster) -> Vec<LobbyEvent> {
        // One that was written before this guest asked to join may reach its link.
        if self.member(self.me).is_some() && roster.members.iter().all(|member| member.peer != self.me) {
            return Vec::new();
        }
        for member in &mut roster.members {
            match self.member(member.peer) {
                // The host may not have heard this player's latest yet.
                Some(_) if member.peer == self.me => member.status = self.status.clone(),
                Some(known) => {
                    member.key = known.key;
                    member.relays = known.relays.clone();
                }
                None => {}
            }
        }
        roster.limit_lists();
        self.starts_at = roster.countdown.map(|_| now + COUNTDOWN);
        let before = std::mem::replace(&mut self.roster, roster).members;
        let left = before.iter().filter(|member| self.member(member.peer).is_none());
        let met = self.others().filter(|member| before.iter().all(|known| known.peer != member.peer));
        let has_sat_out =
            |member: &Member| self.roster.watching().any(|(_, place)| place.key == member.key && place.has_sat);
        let went = |member: &Member| if has_sat_out(member) { LobbyEvent::SatOut } else { LobbyEvent::Left }(member.shown_name());
        left.map(went).chain(met.cloned().map(LobbyEvent::Met)).collect()
    }

    /// Sends the host's roster or another's status, if it has changed.
    pub fn transmit(&mut self, network: &mut dyn Network) {
        if !std::mem::take(&mut self.must_send) {
            return;
        }
        match self.role {
            Role::Host => {
                for guest in self.others() {
                    network.send(NetCommand::Lobby(Some(guest.peer), wire::Lobby::Roster(self.roster.clone())));
                }
                for (spectator, _) in self.roster.watching() {
                    network.send(NetCommand::Lobby(Some(spectator), wire::Lobby::Roster(self.roster.for_spectators())));
                }
            }
            Role::Guest => {
                if let Some(roster) = self.handover.take_roster_to_send() {
                    self.send(network, wire::Lobby::LastRoster(roster));
                }
                self.send(network, wire::Lobby::PlayerStatus(self.status.clone()));
            }
            Role::Spectator => self.send(network, wire::Lobby::PlayerStatus(self.status.clone())),
        }
    }
}
