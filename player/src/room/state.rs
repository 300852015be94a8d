//! What a room consists of, and how one is opened.

use std::time::Duration;

use contra_machine::Machine;
use contra_netplay::{
    Peer, PlayerKey, RoomCode, Seats, Wiring,
    room::{Invite, Lobby, NetCommand, Role, RoomPlan},
    wire::{Answers, Pause},
};
use web_time::Instant;

use super::{spectator_notices::SpectatorNotices, trust::Trust};
use crate::{
    context::Context,
    notice::{Notice, RepeatFilter},
    online_match::Match,
    room_target::RoomTarget,
    settings::Settings,
    storage::{PARTY_TIME, Party, Person},
};

pub(crate) struct Room<M: Machine> {
    pub(super) phase: Phase<M>,
    /// Who is in the room. It is also the only place that keeps this player's role.
    pub(super) lobby: Lobby,
    pub(super) code: RoomCode,
    pub(super) code_may_be_in_use: bool,
    /// The invite by which a guest or spectator looks for the room.
    pub(super) invite_received: Option<Invite>,
    /// The invite that a host gives out.
    pub(super) own_invite: Option<Invite>,
    /// Those who were in the room with the last game, until they are back.
    pub(super) party: Option<Party>,
    /// When the wait for them ends. Setting the time of day doesn't move it.
    pub(super) party_ends_at: Instant,
    /// For a host: when the places that are kept for spectators are given up.
    pub(super) places_kept_until: Option<Instant>,
    /// For a host: presence gives every friend the invite.
    pub(super) is_open_to_friends: bool,
    /// For a host: everyone on the local network can see the room and its code.
    pub(super) is_open_to_network: bool,
    pub(super) spectator_notices: SpectatorNotices,
    /// This host has taken the room over, and keeps its seats and the console's pads as they were.
    pub(super) is_taken_over: bool,
    /// What the room was opened or last resized with. A change counts once there is no match.
    pub(super) settings: Settings,
    /// For what a stranger with the code could make happen again and again.
    pub(super) repeats: RepeatFilter,
    pub(super) reunion: Reunion,
    pub(super) trust: Trust,

    // Which game is played.
    /// What this guest or spectator has last told the host of their games.
    pub(super) answers: Answers,
    /// They have played or watched here, or have come back as one of its party.
    pub(super) has_had_place: bool,
    /// They have chosen to leave a game that they have played alone, for the room's.
    pub(super) gives_game_up: bool,
    /// The round of another game, in which they have been offered a seat while they play on alone.
    pub(super) round_offered: Option<u16>,
    pub(super) holds_picture_until: Option<Instant>,
    /// For a host: those whom they have been told of.
    pub(super) known_to_lack_game: Vec<Peer>,

    // Pausing.
    pub(super) going_back: Option<GoingBack>,
    pub(super) told_pause: Option<Pause>,

    // Taking turns.
    /// For a host: when the roster's `called` last changed.
    pub(super) called_at: Instant,
    pub(super) asked_for_seats_at: Option<Instant>,
    pub(super) told_next_up: Option<Peer>,
    pub(super) queue_notices: RepeatFilter,
}

/// How far a host has got with taking the match back.
#[derive(Clone, Copy)]
pub(super) enum GoingBack {
    /// It happens once the pause has reached every player.
    Agreed {
        seconds: u8,
    },
    Done {
        resumes_at: Instant,
    },
}

/// A guest can make an offer of its game come and go at will, and a spectator their place in the queue.
const TIME_BETWEEN_OFFERS: Duration = Duration::from_secs(10);

/// What a host keeps about the guests who have games of their own.
pub(super) struct Reunion {
    pub(super) first_guest_back_at: Option<Instant>,
    pub(super) was_offered_game: bool,
    pub(super) offers: RepeatFilter,
}

impl Default for Reunion {
    fn default() -> Self {
        Self { first_guest_back_at: None, was_offered_game: false, offers: RepeatFilter::new(TIME_BETWEEN_OFFERS) }
    }
}

pub(super) enum Phase<M: Machine> {
    /// A host's room is not open yet.
    Opening,
    /// It is open, and no one else is in it.
    Waiting,
    /// A guest or spectator has not found the room yet.
    Searching {
        /// For the status line.
        status: String,
        since: Instant,
    },
    InMatch(Box<Match<M>>),
}

/// The fewest seats that a room can have with these among them.
pub(super) fn size_for(seats: impl Iterator<Item = Seats>) -> u8 {
    seats.flat_map(Seats::iter).map(|seat| seat.index() as u8 + 1).max().unwrap_or(0)
}

/// With the seats that a host's party had, or else those of the player's settings, and the rules that the room had.
fn new_lobby<M: Machine>(context: &mut Context<M>, target: &RoomTarget) -> Lobby {
    let Settings { players, local_pads, .. } = context.settings;
    let party = target.party.clone().filter(|_| target.role == Role::Host).unwrap_or_default();
    let kept_seats = party.seats.first().map(|&seats| Seats::from(seats)).filter(|seats| !seats.is_empty());
    let seats_wanted = context.settings.seats_wanted(target.role);
    if target.role == Role::Host && kept_seats.is_none() && seats_wanted < local_pads {
        context.notify(Notice::HostKeepsSeatForGuest { seats: seats_wanted, pads: local_pads });
    }
    let seats = kept_seats.unwrap_or(Seats::ALL.take(seats_wanted.into()));
    let mut lobby = Lobby::new(target.role, context.own_name(), seats);
    lobby.change_roster(|roster| {
        let size_for_party = size_for(party.seats.iter().map(|&seats| seats.into()));
        roster.seats = target.taken_over_size.unwrap_or(players.max(size_for_party));
        roster.open_seats = Seats::ALL.take(roster.seats.into());
        roster.wiring = party.wiring.map_or(Wiring::STRAIGHT, Wiring);
        if target.role == Role::Host
            && let Some(rules) = target.rules.as_ref().or(context.unclosed_rooms.rules_of(target.code))
        {
            rules.apply_to(roster);
        }
        // A lock lets the party in, even once their seats are no longer kept.
        for (guest, &seats) in party.others.iter().zip(party.seats.iter().skip(1)) {
            roster.visitors.note_unseated(guest.key, seats.into());
        }
    });
    if target.role == Role::Host {
        lobby.begin_round(context.game_info.clone());
    }
    lobby.set_wants_seat(target.wants_seat);
    lobby
}

impl<M: Machine> Room<M> {
    /// Asks the network to open it or look for it.
    pub(crate) fn open(context: &mut Context<M>, target: RoomTarget) -> Self {
        let lobby = new_lobby(context, &target);
        let RoomTarget {
            role, code, code_may_be_in_use, invite, party, rules, taken_over_size, is_players_choice, ..
        } = target;
        let phase = if role == Role::Host {
            Phase::Opening
        } else {
            let notice = match party.as_ref().and_then(|party| party.others.first()) {
                Some(host) => Notice::WaitingForNextGame { host: host.name.clone() },
                None => Notice::LookingForRoom(code),
            };
            let status = notice.to_string().trim_end_matches('.').into();
            context.notify(notice);
            Phase::Searching { status, since: context.now() }
        };
        let room = Self {
            phase,
            lobby,
            code,
            code_may_be_in_use,
            invite_received: invite.clone(),
            own_invite: None,
            has_had_place: party.as_ref().is_some_and(|party| !party.others.is_empty() && party.game.is_none()),
            party,
            party_ends_at: context.now() + PARTY_TIME,
            places_kept_until: None,
            is_open_to_friends: role == Role::Host && rules.is_some_and(|rules| rules.is_open_to_friends),
            is_open_to_network: false,
            spectator_notices: SpectatorNotices::default(),
            is_taken_over: taken_over_size.is_some(),
            settings: context.settings,
            repeats: RepeatFilter::new(Duration::MAX),
            reunion: Reunion::default(),
            trust: Trust::new(role != Role::Host && is_players_choice),
            answers: Answers::default(),
            gives_game_up: false,
            round_offered: None,
            holds_picture_until: None,
            known_to_lack_game: Vec::new(),
            going_back: None,
            told_pause: None,
            called_at: context.now(),
            asked_for_seats_at: None,
            told_next_up: None,
            queue_notices: RepeatFilter::new(TIME_BETWEEN_OFFERS),
        };
        context.network.send(NetCommand::Open(Box::new(RoomPlan {
            role,
            seats: room.lobby.own_seats(),
            code,
            code_may_be_in_use: code_may_be_in_use && role == Role::Host,
            admission: room.admission_rules(),
            invite,
            routes: context.settings.routes,
            name: context.own_name(),
            emulation_revision: context.runner.machine().info().emulation_revision,
        })));
        room
    }

    pub(crate) fn lobby(&self) -> &Lobby {
        &self.lobby
    }

    pub(crate) fn role(&self) -> Role {
        self.lobby.role()
    }

    /// The match, from the first link on.
    pub(crate) fn current_match(&self) -> Option<&Match<M>> {
        match &self.phase {
            Phase::InMatch(current) => Some(current),
            Phase::Opening | Phase::Waiting | Phase::Searching { .. } => None,
        }
    }

    /// The match, once its game is the one on screen.
    pub(crate) fn match_on_screen(&self) -> Option<&Match<M>> {
        self.current_match().filter(|current| current.session.is_playing())
    }

    pub(crate) fn match_on_screen_mut(&mut self) -> Option<&mut Match<M>> {
        match &mut self.phase {
            Phase::InMatch(current) if current.session.is_playing() => Some(current),
            _ => None,
        }
    }

    /// The match, if this player is its host.
    pub(crate) fn hosted_match(&mut self) -> Option<&mut Match<M>> {
        match &mut self.phase {
            Phase::InMatch(current) if self.lobby.is_hosting() => Some(current),
            _ => None,
        }
    }

    /// The room has been opened or found.
    pub(crate) fn is_entered(&self) -> bool {
        matches!(self.phase, Phase::Waiting | Phase::InMatch(_))
    }

    /// The way to this same room.
    pub(crate) fn target(&self) -> RoomTarget {
        match self.target_for_taking_over().filter(|_| self.is_taken_over) {
            Some(taken_over) => taken_over,
            None => RoomTarget {
                code_may_be_in_use: self.code_may_be_in_use,
                is_players_choice: self.trust.trusts_next_host,
                invite: self.invite_received.clone(),
                party: self.party.clone(),
                rules: self.lobby.is_hosting().then(|| self.rules()),
                ..RoomTarget::new(self.role(), self.code)
            },
        }
    }

    /// The same room with this player as its host, and in the same seats, for a game that began as another's.
    pub(super) fn target_for_taking_over(&self) -> Option<RoomTarget> {
        let has_game = self.lobby.is_hosting() || self.role() == Role::Guest && self.match_on_screen().is_some();
        let roster = self.lobby.roster();
        let Wiring(wiring) = if roster.wiring.takes_turns() { self.lobby.wiring_when_alone() } else { roster.wiring };
        has_game.then(|| RoomTarget {
            party: Some(Party { seats: vec![self.lobby.own_seats().bits()], wiring: Some(wiring), ..Party::default() }),
            rules: Some(self.rules()),
            taken_over_size: Some(roster.seats.max(size_for([roster.open_seats].into_iter())).max(2)),
            ..RoomTarget::new(Role::Host, self.code)
        })
    }

    /// Those of the party who are not back yet: a host's guests, or a guest's host.
    pub(super) fn not_back_yet(&self) -> &[Person] {
        self.party.as_ref().map_or(&[], |party| &party.others)
    }

    pub(super) fn stop_expecting(&mut self, key: PlayerKey) {
        let Some(party) = &mut self.party else { return };
        if let Some(at) = party.others.iter().position(|person| person.key == key) {
            party.others.remove(at);
            party.seats.remove(1 + at);
        }
        self.party.take_if(|party| party.others.is_empty());
    }

    /// The room has worked, so the room screen offers it again later, and whatever led here has done its job.
    pub(super) fn note_success(&self, context: &mut Context<M>) {
        context.end_party();
        context.remember_room(self.target().to_note());
    }

    pub(super) fn notify_once(&mut self, context: &mut Context<M>, notice: Notice) {
        if self.repeats.allows(context.now(), &notice) {
            context.notify(notice);
        }
    }
}
