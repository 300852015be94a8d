//! Who is in a lobby, and how that changes as people come and go.

use std::{collections::VecDeque, time::Duration};

use web_time::Instant;

use crate::{
    frame_cost::FrameCost,
    ids::{Peer, PlayerKey, Seats, Wiring},
    room::{event::Meeting, handover::Handover, network::Role},
    text::{Line, Name},
    wire::{
        Answers, GuestsGame, HostsGame, MatchId, Member, PlayerStatus, Roster, SaveRecord, SpectatorPlace, Spectators,
    },
};

/// A line that a player has said.
pub struct ChatLine {
    pub(super) at: Instant,
    /// Who said it.
    pub name: Name,
    /// What they said.
    pub line: Line,
}

/// One player's view of who is in a room. The host keeps the *roster* and sends it out; each guest sends it their status.
pub struct Lobby {
    pub(super) role: Role,
    pub(super) me: Peer,
    pub(super) host: Peer,
    pub(super) status: PlayerStatus,
    /// The host's own, or the last that a guest has had.
    pub(super) roster: Roster,
    pub(super) handover: Handover,
    /// The roster's rules have changed since [`Self::take_rules_change`].
    have_rules_changed: bool,
    /// The players whose links go through a relay.
    relayed: Vec<Peer>,
    /// Those of them whose relay has said that it is throttling the link.
    throttled: Vec<Peer>,
    pub(super) chat: VecDeque<ChatLine>,
    /// For a host, when the countdown ends. For a guest, when it stops believing in the countdown.
    pub(super) starts_at: Option<Instant>,
    /// The others' copy of this player's roster or status is out of date.
    pub(super) must_send: bool,
}

impl Member {
    /// Their name, or else "Player" and the number of their first seat.
    pub fn shown_name(&self) -> Name {
        self.status.name.clone().or_player(self.seats.first().map_or(0, |seat| seat.index()) + 1)
    }
}

fn member_of(Meeting { peer, seats, profile, .. }: &Meeting) -> Member {
    let status = PlayerStatus { name: profile.name.clone(), frame_cost: profile.frame_cost, ..PlayerStatus::default() };
    Member { peer: *peer, seats: *seats, key: profile.key, relays: profile.relays.clone(), status }
}

impl Lobby {
    /// With this player alone in it, in those seats.
    pub fn new(role: Role, name: Name, seats: Seats) -> Self {
        let mut lobby = Self {
            role,
            me: Peer::default(),
            host: Peer::default(),
            status: PlayerStatus { name, ..PlayerStatus::default() },
            roster: Roster { spectators: Spectators::AT_FIRST, ..Roster::default() },
            handover: Handover::Done,
            have_rules_changed: false,
            relayed: Vec::new(),
            throttled: Vec::new(),
            chat: VecDeque::new(),
            starts_at: None,
            must_send: false,
        };
        lobby.sit_down(seats);
        lobby
    }

    fn sit_down(&mut self, seats: Seats) {
        if !seats.is_empty() {
            // The others learn this player's key and relays from the link.
            let (key, relays) = (PlayerKey::default(), Vec::new());
            self.roster.members.push(Member { peer: self.me, seats, key, relays, status: self.status.clone() });
        }
    }

    /// This player's part in the room. Nothing else above the session keeps it.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Short for `role() == Role::Host`.
    pub fn is_hosting(&self) -> bool {
        self.role == Role::Host
    }

    /// This player's number.
    pub fn me(&self) -> Peer {
        self.me
    }

    /// The host's number.
    pub fn host(&self) -> Peer {
        self.host
    }

    /// The players, and the room's rules.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// The last few lines, the oldest first.
    pub fn chat(&self) -> impl Iterator<Item = &ChatLine> {
        self.chat.iter()
    }

    /// Spectators are not members.
    pub fn member(&self, peer: Peer) -> Option<&Member> {
        self.roster.members.iter().find(|member| member.peer == peer)
    }

    /// The members besides this player.
    pub fn others(&self) -> impl Iterator<Item = &Member> {
        self.roster.members.iter().filter(|member| member.peer != self.me)
    }

    /// None for anyone who is not a member.
    pub fn seats_of(&self, peer: Peer) -> Seats {
        self.member(peer).map_or(Seats::NONE, |member| member.seats)
    }

    /// This player's seats.
    pub fn own_seats(&self) -> Seats {
        self.seats_of(self.me)
    }

    /// What to call that player, even if they have gone.
    pub fn name_of(&self, peer: Peer) -> Name {
        self.member(peer).map_or_else(|| "A player".to_owned().into(), Member::shown_name)
    }

    /// What to call that player or spectator, if they are in the room.
    pub fn name_of_anyone(&self, peer: Peer) -> Option<Name> {
        self.member(peer).map(Member::shown_name).or_else(|| self.spectator(peer).map(SpectatorPlace::shown_name))
    }

    /// What to call the host.
    pub fn host_name(&self) -> Name {
        self.name_of(self.host)
    }

    /// No one else plays or watches.
    pub fn is_empty(&self) -> bool {
        self.others().next().is_none() && self.roster.watching().next().is_none()
    }

    /// As a member or a spectator.
    pub fn knows(&self, peer: Peer) -> bool {
        self.member(peer).is_some() || self.spectator(peer).is_some()
    }

    /// One who is watching now.
    pub fn spectator(&self, peer: Peer) -> Option<&SpectatorPlace> {
        self.roster.spectator_places.iter().find(|place| place.peer == Some(peer))
    }

    /// Whether the link to that player goes through a relay.
    pub fn is_relayed(&self, peer: Peer) -> bool {
        self.relayed.contains(&peer)
    }

    /// Sets that.
    pub fn set_relayed(&mut self, peer: Peer, is_relayed: bool) {
        self.relayed.retain(|&other| other != peer && self.roster.members.iter().any(|member| member.peer == other));
        if is_relayed {
            self.relayed.push(peer);
        }
        self.throttled.retain(|other| self.relayed.contains(other));
    }

    /// Whether the link to that player goes through a relay that has said it is throttling it.
    pub fn is_throttled(&self, peer: Peer) -> bool {
        self.throttled.contains(&peer)
    }

    /// Sets that, until the link turns direct. Returns whether it is news.
    pub fn set_throttled(&mut self, peer: Peer) -> bool {
        let is_news = self.is_relayed(peer) && !self.is_throttled(peer);
        if is_news {
            self.throttled.push(peer);
        }
        is_news
    }

    /// Tells the others what a frame costs this player's computer.
    pub fn set_own_cost(&mut self, frame_cost: FrameCost) {
        self.status.frame_cost = frame_cost;
        self.set_status(self.me, self.status.clone());
    }

    /// The same, but only if the cost has moved far enough not to be noise, and that changes what the computer can do.
    pub fn update_own_cost(&mut self, frame_cost: FrameCost, period: Duration) {
        let told = self.status.frame_cost;
        let is_far = |now: Duration, before: Duration| now.abs_diff(before) > before / 5;
        let ability = |cost: FrameCost| (cost.affordable_rollback(period), cost.shown > period);
        let has_moved = is_far(frame_cost.shown, told.shown) || is_far(frame_cost.hidden, told.hidden);
        if has_moved && ability(frame_cost) != ability(told) {
            self.set_own_cost(frame_cost);
        }
    }

    /// For a host: a guest or spectator has linked.
    pub fn add_peer(&mut self, newcomer: &Meeting) {
        let Meeting { peer, seats, profile, .. } = newcomer;
        self.update_rules(|roster| {
            if seats.is_empty() {
                roster.add_spectator(*peer, profile.key, profile.name.clone());
            } else {
                roster.members.push(member_of(newcomer));
            }
        });
    }

    /// That guest, who may be this player, is now in the match. A host no longer has to remember them as away.
    pub fn note_seated(&mut self, peer: Peer) {
        if let Some(&Member { key, seats, .. }) = self.member(peer).filter(|_| self.is_hosting()) {
            self.update_rules(|roster| roster.visitors.note_seated(key, seats));
        }
        self.send_again();
    }

    /// That player or spectator has gone.
    pub fn remove_peer(&mut self, peer: Peer) {
        self.update_rules(|roster| {
            roster.members.retain(|member| member.peer != peer);
            roster.spectator_places.retain(|place| place.peer != Some(peer));
        });
    }

    /// That player or spectator is cut off, and is no stranger to the room when they come back.
    pub fn lose_peer(&mut self, peer: Peer) {
        self.roster.note_cut_off(peer);
        self.remove_peer(peer);
    }

    /// This player has linked to a host, and has that number and those seats. The rest comes with the host's roster.
    pub fn join(&mut self, host: &Meeting, me: Peer, seats: Seats) {
        self.role = if seats.is_empty() { Role::Spectator } else { Role::Guest };
        self.me = me;
        self.host = host.peer;
        self.roster.spectator_places.clear();
        self.handover = Handover::Done;
        self.relayed.clear();
        self.throttled.clear();
        self.roster.members = vec![member_of(host)];
        self.roster.game = None;
        self.roster.played = None;
        self.roster.proposed = None;
        self.roster.pause = None;
        self.roster.called = None;
        self.roster.hosts_ticket = None;
        self.roster.is_host_sitting_out = false;
        self.status.game = GuestsGame::default();
        self.status.answers = Answers::default();
        self.status.wants_seat &= seats.is_empty();
        self.cancel_countdown();
        self.sit_down(seats);
        self.send_again();
    }

    /// The last host is no longer in the room, and that player, who may be this one, has been elected.
    pub fn change_host(&mut self, host: Peer) {
        self.roster = self.roster.with_others_cut_off(self.me);
        self.roster.open_seats = self.playing_seats();
        self.roster.is_host_sitting_out = false;
        self.roster.hosts_ticket = None;
        self.roster.called = None;
        self.roster.proposed = None;
        self.remove_peer(self.host);
        self.host = host;
        if host == self.me {
            self.role = Role::Host;
            let guests = self.others().map(|member| member.peer).collect();
            self.handover = Handover::Awaited { guests, rule_changes: self.roster.rule_changes };
        } else {
            self.handover = Handover::ToSend(Box::new(self.roster.clone()));
        }
        self.cancel_countdown();
    }

    /// Sends this player's status or roster again, as for a new link.
    pub fn send_again(&mut self) {
        self.must_send = true;
    }

    /// For a host.
    pub fn change_roster(&mut self, change: impl FnOnce(&mut Roster)) {
        change(&mut self.roster);
        self.send_again();
    }

    /// For a host who has chosen to change the rules. No guest's copy of the last host's rules counts after that.
    pub fn change_rules(&mut self, change: impl FnOnce(&mut Roster)) {
        self.handover = Handover::Done;
        self.roster.rule_changes = self.roster.rule_changes.saturating_add(1);
        self.update_rules(change);
    }

    /// For a change to the rules that only follows from people coming and going.
    pub fn update_rules(&mut self, change: impl FnOnce(&mut Roster)) {
        self.have_rules_changed = true;
        self.change_roster(change);
    }

    /// Whether the rules have changed since the last call.
    pub fn take_rules_change(&mut self) -> bool {
        std::mem::take(&mut self.have_rules_changed)
    }

    /// Shows which pad each seat plays. The session decides that.
    pub fn show_wiring(&mut self, wiring: Wiring) {
        self.must_send |= self.is_hosting() && self.roster.wiring != wiring;
        self.roster.wiring = wiring;
    }

    /// For a host: tells the others where the match's save stands, and of any match that it is waiting to go on with.
    pub fn show_hosts_game(&mut self, save: &SaveRecord, awaited: Option<MatchId>) {
        let outline = |save: &SaveRecord| (save.id, save.alterations, save.is_stored);
        let told = self.roster.game.as_ref().map(|told| (outline(&told.save), told.awaited));
        if told != Some((outline(save), awaited)) {
            self.change_roster(|roster| roster.game = Some(HostsGame { save: save.clone(), awaited }));
        }
    }

    /// For a guest: tells the host which game it has.
    pub fn show_guests_game(&mut self, game: GuestsGame) {
        if self.status.game != game {
            self.status.game = game;
            self.set_status(self.me, self.status.clone());
        }
    }

    /// For a player whom the others have left. One who took turns keeps the first pad, whatever their seat.
    pub fn wiring_when_alone(&self) -> Wiring {
        let has_first_seat = self.own_seats().first().is_some_and(|seat| seat.index() == 0);
        if self.roster.wiring.takes_turns() && !has_first_seat {
            Wiring::SHARED
        } else if (self.own_seats() - Seats::ALL.take(self.roster.seats.into())).is_empty() {
            Wiring::STRAIGHT
        } else {
            // This seat was opened for a host who sat out, and the console has no pad of its number.
            self.with_pads_dealt(Wiring::STRAIGHT, true)
        }
    }

    /// Changes this player's name.
    pub fn rename(&mut self, name: Name) {
        self.status.name = name;
        self.set_status(self.me, self.status.clone());
    }

    pub(super) fn set_status(&mut self, peer: Peer, status: PlayerStatus) {
        if let Some(member) = self.roster.members.iter_mut().find(|member| member.peer == peer) {
            member.status = status;
            self.send_again();
        } else if self.is_hosting() {
            self.set_spectators_status(peer, &status);
        } else {
            self.send_again();
        }
    }
}
