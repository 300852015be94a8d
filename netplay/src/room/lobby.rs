//! What the players in a room know of each other: their roles and names, who is ready, and what has been said.

use std::{collections::VecDeque, time::Duration};

use web_time::Instant;

use super::{
    event::Meeting,
    handover::Handover,
    network::{NetCommand, Network, Role},
};
use crate::{
    frame_cost::FrameCost,
    ids::{Peer, PlayerKey, SEATS, Seats, Wiring},
    text::{Line, Name},
    wire::{
        self, GuestsGame, HostsGame, MAX_OWNERS_SAVES, MatchId, Member, PlayerStatus, Roster, SaveRecord,
        SpectatorPlace, Spectators,
    },
};

const COUNTDOWN: Duration = Duration::from_secs(3);
const CHAT_LINES_KEPT: usize = 4;
/// A chat line is passed over if as many as are kept have come within this time.
const FLOOD_TIME: Duration = Duration::from_secs(2);

/// What a message from another player has changed.
pub enum LobbyEvent {
    /// That player has said this.
    Chat(Name, Line),
    /// That player is no longer on the host's roster.
    Left(Name),
    /// That player is new on it.
    Met(Member),
}

/// A line that a player has said.
pub struct ChatLine {
    at: Instant,
    /// Who said it.
    pub name: Name,
    /// What they said.
    pub line: Line,
}

/// One player's view of who is in a room. The host keeps the *roster* and sends it out; each guest sends it their status.
pub struct Lobby {
    role: Role,
    me: Peer,
    host: Peer,
    status: PlayerStatus,
    /// The host's own, or the last that a guest has had.
    roster: Roster,
    handover: Handover,
    /// The roster's rules have changed since [`Self::take_rules_change`].
    have_rules_changed: bool,
    /// The players whose links go through a relay.
    relayed: Vec<Peer>,
    /// Those of them whose relay has said that it is throttling the link.
    throttled: Vec<Peer>,
    chat: VecDeque<ChatLine>,
    /// For a host, when the countdown ends. For a guest, when it stops believing in the countdown.
    starts_at: Option<Instant>,
    /// The others' copy of this player's roster or status is out of date.
    must_send: bool,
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
        self.status.game = GuestsGame::default();
        self.cancel_countdown();
        self.sit_down(seats);
        self.send_again();
    }

    /// The last host is no longer in the room, and that player, who may be this one, has been elected.
    pub fn change_host(&mut self, host: Peer) {
        self.roster = self.roster.with_others_cut_off(self.me);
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
        if self.roster.wiring.takes_turns() && !has_first_seat { Wiring::SHARED } else { Wiring::STRAIGHT }
    }

    /// Whether the player with that status is ready for the next start.
    pub fn is_ready(&self, status: &PlayerStatus) -> bool {
        status.ready_after == Some(self.roster.starts)
    }

    /// The same for this player.
    pub fn is_ready_here(&self) -> bool {
        self.is_ready(&self.status)
    }

    /// There are two members or more, and each is ready.
    pub fn all_are_ready(&self) -> bool {
        self.roster.members.len() > 1 && self.roster.members.iter().all(|member| self.is_ready(&member.status))
    }

    /// Makes this player ready, or no longer.
    pub fn toggle_ready(&mut self) {
        self.status.ready_after = (!self.is_ready_here()).then_some(self.roster.starts);
        self.set_status(self.me, self.status.clone());
    }

    /// Changes this player's name.
    pub fn rename(&mut self, name: Name) {
        self.status.name = name;
        self.set_status(self.me, self.status.clone());
    }

    fn set_status(&mut self, peer: Peer, status: PlayerStatus) {
        if let Some(member) = self.roster.members.iter_mut().find(|member| member.peer == peer) {
            member.status = status;
            self.send_again();
        }
    }

    /// For a host: counts down to starting everyone from power-on.
    pub fn start_countdown(&mut self, now: Instant) {
        self.starts_at.get_or_insert(now + COUNTDOWN);
    }

    /// Stops that.
    pub fn cancel_countdown(&mut self) {
        self.starts_at = None;
        self.roster.countdown = None;
    }

    /// Call this on every frame of a match. Returns whether this player hosts, and the countdown has just run out.
    pub fn count_down(&mut self, now: Instant, all_are_here: bool) -> bool {
        if !self.is_hosting() {
            // The host may have paused or gone, and the room screen stays shut during a countdown.
            if self.starts_at.is_some_and(|at| at <= now) {
                self.cancel_countdown();
            }
            return false;
        }
        if !(all_are_here && self.all_are_ready()) {
            self.starts_at = None;
        }
        let has_run_out = self.starts_at.take_if(|at| *at <= now).is_some();
        let seconds_left = self.starts_at.map(|at| (at - now).as_secs_f32().ceil() as u8);
        self.must_send |= has_run_out || self.roster.countdown != seconds_left;
        self.roster.countdown = seconds_left;
        self.roster.starts += u32::from(has_run_out);
        has_run_out
    }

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
        let name = self.member(from)?.shown_name();
        if self.chat.len() == CHAT_LINES_KEPT || line.as_str().is_empty() {
            return None;
        }
        self.chat.push_back(ChatLine { at: now, name: name.clone(), line: line.clone() });
        if self.is_hosting() || from == self.me {
            self.send(network, wire::Lobby::Line(from, line.clone(), direct));
        }
        Some(LobbyEvent::Chat(name, line))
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
        left.map(|member| LobbyEvent::Left(member.shown_name())).chain(met.cloned().map(LobbyEvent::Met)).collect()
    }

    /// Sends the host's roster or a guest's status, if it has changed.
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
            Role::Spectator => {}
        }
    }
}
