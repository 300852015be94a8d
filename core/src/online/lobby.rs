//! What the players in a room know of each other: names, who is ready, and what has been said.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use contra_netplay::{
    Epoch, Line, Name, SEATS,
    transport::{Role, Transport},
    wire::{self, Card, Member, Roster},
};

const COUNTDOWN: Duration = Duration::from_secs(3);
const LINES_KEPT: usize = 4;
/// A line is passed over if as many as are kept have come within this time.
const FLOOD_TIME: Duration = Duration::from_secs(2);

pub(super) struct Lobby {
    role: Role,
    card: Card,
    /// The host's own, or the last that a guest has had.
    pub(super) roster: Roster,
    pub(super) lines: VecDeque<(Instant, String)>,
    starts_at: Option<Instant>,
    link: Option<Epoch>,
    has_news: bool,
}

impl Lobby {
    pub(super) fn new(role: Role, name: Name, is_locked: bool) -> Self {
        let (card, roster) = (Card { name, ready_after: None }, Roster { is_locked, ..Roster::default() });
        let mut lobby =
            Self { role, card, roster, lines: VecDeque::new(), starts_at: None, link: None, has_news: false };
        lobby.part(Duration::ZERO);
        lobby
    }

    fn own_seat(&self) -> usize {
        usize::from(self.role == Role::Guest)
    }

    pub(super) fn meet(&mut self, epoch: Epoch, own_cost: Duration, name: Name, frame_cost: Duration) {
        self.part(own_cost);
        let peer = Member { card: Card { name, ready_after: None }, frame_cost };
        self.roster.members.insert(1 - self.own_seat(), peer);
        self.relink(epoch);
    }

    pub(super) fn relink(&mut self, epoch: Epoch) {
        (self.link, self.has_news) = (Some(epoch), true);
    }

    /// Leaves this player alone in the room.
    pub(super) fn part(&mut self, frame_cost: Duration) {
        self.roster.members = vec![Member { card: self.card.clone(), frame_cost }];
        (self.link, self.starts_at, self.roster.countdown) = (None, None, None);
    }

    pub(super) fn name_of(&self, seat: usize) -> Name {
        self.roster.members.get(seat).map(|member| member.card.name.clone()).unwrap_or_default().or_player(seat + 1)
    }

    pub(super) fn peer_name(&self) -> Name {
        self.name_of(1 - self.own_seat())
    }

    pub(super) fn is_ready(&self, card: &Card) -> bool {
        card.ready_after == Some(self.roster.starts)
    }

    pub(super) fn is_ready_here(&self) -> bool {
        self.is_ready(&self.card)
    }

    pub(super) fn all_are_ready(&self) -> bool {
        self.roster.members.len() > 1 && self.roster.members.iter().all(|member| self.is_ready(&member.card))
    }

    pub(super) fn toggle_ready(&mut self) {
        self.card.ready_after = (!self.is_ready_here()).then_some(self.roster.starts);
        self.show_own_card();
    }

    pub(super) fn rename(&mut self, name: Name) {
        self.card.name = name;
        self.show_own_card();
    }

    fn show_own_card(&mut self) {
        let seat = if self.link.is_some() { self.own_seat() } else { 0 };
        self.roster.members.get_mut(seat).into_iter().for_each(|member| member.card = self.card.clone());
        self.has_news = true;
    }

    pub(super) fn toggle_lock(&mut self) {
        (self.roster.is_locked, self.has_news) = (!self.roster.is_locked, true);
    }

    pub(super) fn start_countdown(&mut self, now: Instant) {
        self.starts_at = self.starts_at.or(Some(now + COUNTDOWN));
    }

    /// Returns whether the host's countdown has just run out.
    pub(super) fn count_down(&mut self, now: Instant, all_are_here: bool) -> bool {
        if self.role == Role::Guest {
            return false;
        }
        self.starts_at = self.starts_at.filter(|_| all_are_here && self.all_are_ready());
        let is_over = self.starts_at.take_if(|at| *at <= now).is_some();
        let countdown = self.starts_at.map(|at| (at - now).as_secs_f32().ceil() as u8);
        self.has_news |= is_over | (std::mem::replace(&mut self.roster.countdown, countdown) != countdown);
        self.roster.starts += u32::from(is_over);
        is_over
    }

    pub(super) fn say(&mut self, now: Instant, line: Line, transport: &mut Transport) {
        if self.add_line(now, self.card.name.clone().or_player(self.own_seat() + 1), &line).is_some() {
            self.link.into_iter().for_each(|epoch| transport.tell(epoch, wire::Lobby::Line(line.clone())));
        }
    }

    fn add_line(&mut self, now: Instant, name: Name, line: &Line) -> Option<String> {
        if self.lines.len() == LINES_KEPT {
            self.lines.pop_front_if(|(at, _)| now - *at > FLOOD_TIME);
        }
        let text = (self.lines.len() < LINES_KEPT && !line.as_str().is_empty()).then(|| format!("{name}: {line}"))?;
        self.lines.push_back((now, text.clone()));
        Some(text)
    }

    /// Returns what to tell the player, or what the peer should never have sent.
    pub(super) fn handle(&mut self, now: Instant, message: wire::Lobby) -> Result<Option<String>, &'static str> {
        match (message, self.role) {
            (wire::Lobby::Line(line), _) => return Ok(self.add_line(now, self.peer_name(), &line)),
            (wire::Lobby::Card(card), Role::Host) => {
                self.roster.members.get_mut(1).into_iter().for_each(|member| member.card = card.clone());
                self.has_news = true;
            }
            (wire::Lobby::Roster(roster), Role::Guest) if (2..=SEATS).contains(&roster.members.len()) => {
                self.roster = roster;
                // The host may not have heard this player's latest yet.
                self.roster.members[1].card = self.card.clone();
            }
            _ => return Err("a room message that is not its to send"),
        }
        Ok(None)
    }

    pub(super) fn transmit(&mut self, transport: &mut Transport) {
        if let Some(epoch) = self.link.filter(|_| std::mem::take(&mut self.has_news)) {
            let news = match self.role {
                Role::Host => wire::Lobby::Roster(self.roster.clone()),
                _ => wire::Lobby::Card(self.card.clone()),
            };
            transport.tell(epoch, news);
        }
    }
}
