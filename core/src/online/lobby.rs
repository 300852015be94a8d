//! What the players in a room know of each other: names, who is ready, and what has been said.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use contra_netplay::{
    FrameCost, Line, Name, Peer, SEATS, Seats, Wiring,
    transport::{Meeting, Transport},
    wire::{self, PlayerStatus, Member, Roster, Spectators},
};

use crate::stored::Person;

const COUNTDOWN: Duration = Duration::from_secs(3);
const LINES_KEPT: usize = 4;
/// A line is passed over if as many as are kept have come within this time.
const FLOOD_TIME: Duration = Duration::from_secs(2);

/// What a message has changed.
pub(super) enum News {
    Line(String),
    Left(Name),
    Met(Person),
}

pub(super) struct Lobby {
    pub(super) me: Peer,
    pub(super) host: Peer,
    status: PlayerStatus,
    /// The host's own, or the last that a guest has had.
    pub(super) roster: Roster,
    /// The spectators. Only a host knows who they are.
    audience: Vec<Peer>,
    /// The machines whose links go through a relay.
    relayed: Vec<Peer>,
    pub(super) lines: VecDeque<(Instant, String)>,
    /// For a guest, when it stops believing in the countdown.
    starts_at: Option<Instant>,
    has_news: bool,
}

pub(super) fn name_of(member: &Member) -> Name {
    member.status.name.clone().or_player(member.seats.first().map_or(0, |seat| seat.index()) + 1)
}

pub(super) fn person_of(member: &Member) -> Person {
    Person { key: member.key, name: name_of(member), relays: member.relays.clone() }
}

fn member_of(Meeting { peer, seats, profile, .. }: &Meeting) -> Member {
    let (card, relays) = (
        PlayerStatus { name: profile.name.clone(), ready_after: None, frame_cost: profile.frame_cost },
        profile.relays.clone(),
    );
    Member { peer: *peer, seats: *seats, key: profile.key, relays, card }
}

impl Lobby {
    /// With this player alone in it.
    pub(super) fn new(name: Name, seats: Seats, size: u8, is_locked: bool) -> Self {
        let (card, spectators) =
            (PlayerStatus { name, ..PlayerStatus::default() }, Spectators { may_sit: true, ..Spectators::default() });
        let (roster, (me, host, audience, relayed, lines, starts_at, has_news)) =
            (Roster { seats: size, is_locked, spectators, ..Roster::default() }, Default::default());
        let mut lobby = Self { me, host, card, roster, audience, relayed, lines, starts_at, has_news };
        lobby.sit_down(seats);
        lobby
    }

    /// The others learn this player's key from the link.
    fn sit_down(&mut self, seats: Seats) {
        let (key, relays) = Default::default();
        let own = Member { peer: self.me, seats, key, relays, status: self.status.clone() };
        self.roster.members.extend((!seats.is_empty()).then_some(own));
    }

    pub(super) fn is_hosting(&self) -> bool {
        self.me == self.host
    }

    pub(super) fn member(&self, peer: Peer) -> Option<&Member> {
        self.roster.members.iter().find(|member| member.peer == peer)
    }

    fn member_mut(&mut self, peer: Peer) -> Option<&mut Member> {
        self.roster.members.iter_mut().find(|member| member.peer == peer)
    }

    pub(super) fn others(&self) -> impl Iterator<Item = &Member> {
        self.roster.members.iter().filter(|member| member.peer != self.me)
    }

    pub(super) fn seats_of(&self, peer: Peer) -> Seats {
        self.member(peer).map_or(Seats::NONE, |member| member.seats)
    }

    pub(super) fn name_of(&self, peer: Peer) -> Name {
        self.member(peer).map_or_else(|| "A player".to_owned().into(), name_of)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.others().next().is_none() && self.audience.is_empty()
    }

    pub(super) fn knows(&self, peer: Peer) -> bool {
        self.member(peer).is_some() || self.audience.contains(&peer)
    }

    pub(super) fn is_relayed(&self, peer: Peer) -> bool {
        self.relayed.contains(&peer)
    }

    pub(super) fn note_route(&mut self, peer: Peer, is_relayed: bool) {
        self.relayed.retain(|&other| other != peer && self.roster.members.iter().any(|member| member.peer == other));
        self.relayed.extend(is_relayed.then_some(peer));
    }

    pub(super) fn set_own_cost(&mut self, frame_cost: FrameCost) {
        self.status.frame_cost = frame_cost;
        self.set_card(self.me, self.status.clone());
    }

    /// The cost follows the game's scenes and the machine's load. The others are told when it has moved far enough not to be
    /// noise, and that changes what the machine can do.
    pub(super) fn note_own_cost(&mut self, frame_cost: FrameCost, period: Duration) {
        let told = self.status.frame_cost;
        let is_far = |now: Duration, before: Duration| now.abs_diff(before) > before / 5;
        let ability = |cost: FrameCost| (cost.affordable_rollback(period), cost.shown > period);
        let has_moved = is_far(frame_cost.shown, told.shown) || is_far(frame_cost.hidden, told.hidden);
        if has_moved && ability(frame_cost) != ability(told) {
            self.set_own_cost(frame_cost);
        }
    }

    /// For a host.
    pub(super) fn meet(&mut self, newcomer: &Meeting) {
        if newcomer.seats.is_empty() {
            self.audience.push(newcomer.peer);
        } else {
            self.roster.members.push(member_of(newcomer));
        }
        self.repeat();
    }

    /// For a guest or spectator, until the host's roster comes.
    pub(super) fn join(&mut self, host: &Meeting, me: Peer, seats: Seats) {
        (self.me, self.host, self.audience, self.relayed) = (me, host.peer, Vec::new(), Vec::new());
        (self.roster.members, self.roster.countdown, self.starts_at) = (vec![member_of(host)], None, None);
        self.sit_down(seats);
        self.repeat();
    }

    pub(super) fn part(&mut self, peer: Peer) {
        self.roster.members.retain(|member| member.peer != peer);
        self.audience.retain(|&spectator| spectator != peer);
        self.repeat();
    }

    /// The last host is no longer in the room.
    pub(super) fn follow(&mut self, host: Peer) {
        let earlier = std::mem::replace(&mut self.host, host);
        (self.roster.countdown, self.starts_at) = (None, None);
        self.part(earlier);
    }

    /// Sends this player's card or roster again, as for a new link.
    pub(super) fn repeat(&mut self) {
        self.has_news = true;
    }

    /// For a host: changes the room's rules.
    pub(super) fn amend(&mut self, change: impl FnOnce(&mut Roster)) {
        change(&mut self.roster);
        self.repeat();
    }

    pub(super) fn show_wiring(&mut self, wiring: Wiring) {
        self.has_news |= std::mem::replace(&mut self.roster.wiring, wiring) != wiring && self.is_hosting();
    }

    /// For a player whom the others have left. One who took turns keeps the first pad, whatever their seat.
    pub(super) fn wiring_when_alone(&self) -> Wiring {
        let has_first_seat = self.seats_of(self.me).first().is_some_and(|seat| seat.index() == 0);
        if self.roster.wiring.takes_turns() && !has_first_seat { Wiring::SHARED } else { Wiring::STRAIGHT }
    }

    pub(super) fn is_ready(&self, status: &PlayerStatus) -> bool {
        card.ready_after == Some(self.roster.starts)
    }

    pub(super) fn is_ready_here(&self) -> bool {
        self.is_ready(&self.status)
    }

    pub(super) fn all_are_ready(&self) -> bool {
        self.roster.members.len() > 1 && self.roster.members.iter().all(|member| self.is_ready(&member.status))
    }

    pub(super) fn toggle_ready(&mut self) {
        self.status.ready_after = (!self.is_ready_here()).then_some(self.roster.starts);
        self.set_card(self.me, self.status.clone());
    }

    pub(super) fn rename(&mut self, name: Name) {
        self.status.name = name;
        self.set_card(self.me, self.status.clone());
    }

    fn set_card(&mut self, peer: Peer, status: PlayerStatus) {
        if let Some(member) = self.member_mut(peer) {
            member.status = card;
            self.repeat();
        }
    }

    pub(super) fn start_countdown(&mut self, now: Instant) {
        self.starts_at = self.starts_at.or(Some(now + COUNTDOWN));
    }

    /// Returns whether the host's countdown has just run out.
    pub(super) fn count_down(&mut self, now: Instant, all_are_here: bool) -> bool {
        if !self.is_hosting() {
            // The host may have paused or gone, and the room screen stays shut during a countdown.
            self.starts_at.take_if(|at| *at <= now).inspect(|_| self.roster.countdown = None);
            return false;
        }
        self.starts_at = self.starts_at.filter(|_| all_are_here && self.all_are_ready());
        let is_over = self.starts_at.take_if(|at| *at <= now).is_some();
        let countdown = self.starts_at.map(|at| (at - now).as_secs_f32().ceil() as u8);
        self.has_news |= is_over | (std::mem::replace(&mut self.roster.countdown, countdown) != countdown);
        self.roster.starts += u32::from(is_over);
        is_over
    }

    /// Shows a player's line, and passes it on if it is this player's own or this is the host.
    pub(super) fn add_line(
        &mut self,
        now: Instant,
        from: Peer,
        line: Line,
        transport: &mut Transport,
    ) -> Option<String> {
        if self.lines.len() == LINES_KEPT {
            self.lines.pop_front_if(|(at, _)| now - *at > FLOOD_TIME);
        }
        let name = name_of(self.member(from)?);
        let text = (self.lines.len() < LINES_KEPT && !line.as_str().is_empty()).then(|| format!("{name}: {line}"))?;
        self.lines.push_back((now, text.clone()));
        if self.is_hosting() || from == self.me {
            transport.tell(self.addressee(), wire::Lobby::Line(from, line));
        }
        Some(text)
    }

    /// A host tells everyone, and a guest only its host.
    fn addressee(&self) -> Option<Peer> {
        (!self.is_hosting()).then_some(self.host)
    }

    /// An error is what that machine should never have sent.
    pub(super) fn handle(
        &mut self,
        (now, from): (Instant, Peer),
        message: wire::Lobby,
        transport: &mut Transport,
    ) -> Result<Vec<News>, &'static str> {
        let is_hosting = self.is_hosting();
        match message {
            // A new host's may come before this guest knows it as one, and then comes again.
            _ if !is_hosting && from != self.host => {}
            wire::Lobby::Line(claimed, line) => {
                let speaker = Some(if is_hosting { from } else { claimed }).filter(|&speaker| speaker != self.me);
                let shown = speaker.and_then(|speaker| self.add_line(now, speaker, line, transport));
                return Ok(shown.map(News::Line).into_iter().collect());
            }
            wire::Lobby::PlayerStatus(card) if is_hosting => self.set_card(from, card),
            wire::Lobby::Roster(roster) if !is_hosting && self.is_possible(&roster) => {
                return Ok(self.adopt(now, roster));
            }
            _ => return Err("a room message that is not its to send"),
        }
        Ok(Vec::new())
    }

    fn is_possible(&self, roster: &Roster) -> bool {
        roster.members.len().max(roster.seats.into()) <= SEATS
            && roster.members.iter().any(|member| member.peer == self.host)
    }

    fn adopt(&mut self, now: Instant, mut roster: Roster) -> Vec<News> {
        // One that was written before this guest's knock may reach its link.
        if self.member(self.me).is_some() && roster.members.iter().all(|member| member.peer != self.me) {
            return Vec::new();
        }
        for member in &mut roster.members {
            match self.member(member.peer) {
                // The host may not have heard this player's latest yet.
                Some(_) if member.peer == self.me => member.status = self.status.clone(),
                Some(known) => (member.key, member.relays) = (known.key, known.relays.clone()),
                None => {}
            }
        }
        self.starts_at = roster.countdown.map(|_| now + COUNTDOWN);
        let before = std::mem::replace(&mut self.roster, roster).members;
        let left = before.iter().filter(|member| self.member(member.peer).is_none()).map(name_of).map(News::Left);
        let met = self.others().filter(|member| before.iter().all(|known| known.peer != member.peer));
        left.chain(met.map(person_of).map(News::Met)).collect()
    }

    pub(super) fn transmit(&mut self, transport: &mut Transport) {
        if !std::mem::take(&mut self.has_news) {
        } else if self.is_hosting() {
            self.roster.watching = self.audience.len() as u8;
            transport.tell(None, wire::Lobby::Roster(self.roster.clone()));
        } else if self.member(self.me).is_some() {
            transport.tell(self.addressee(), wire::Lobby::PlayerStatus(self.status.clone()));
        }
    }
}
