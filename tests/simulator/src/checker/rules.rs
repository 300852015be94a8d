//! A room's rules loosen only when its host chooses, presence gives an invite only to friends whom the host has let in,
//! and everyone is told who watches and whether they can hear.
//!
//! It goes by what each player tells the network and hears from it, beside what the person chose and was told.

use contra_netplay::{
    Name, Peer, PlayerKey, RoomCode, Seats,
    room::{AdmissionRules, NetCommand, NetEvent, Role},
    wire::{self, CloseReason, Roster, Visitors},
};
use contra_player::{Notice, Player, ui::Action};

use crate::toy::Toy;

/// A notice may be held back for 5 s in a flood.
const MAX_STEPS_UNTOLD: u32 = 400;
/// Presence is brought up to date once a frame.
const MAX_STEPS_TO_WITHDRAW: u32 = 5;

/// What the checker needs to know of a command or event.
pub(crate) enum RuleTraffic {
    Opened(Role, RoomCode, AdmissionRules),
    Closed(CloseReason),
    Admits(AdmissionRules),
    BecameHost(AdmissionRules),
    Joined { host: Peer, hosts_key: PlayerKey, me: Peer },
    ChangedHost(Peer),
    Heard(Peer, Box<Roster>),
    ShowsInviteTo(Vec<PlayerKey>),
}

impl RuleTraffic {
    pub(crate) fn of_command(command: &NetCommand) -> Option<Self> {
        Some(match command {
            NetCommand::Open(plan) => Self::Opened(plan.role, plan.code, plan.admission.clone()),
            NetCommand::Close(reason) => Self::Closed(*reason),
            NetCommand::Admit(rules) => Self::Admits(rules.clone()),
            NetCommand::BecomeHost(_, rules) => Self::BecameHost(rules.clone()),
            NetCommand::ChangeHost(host) => Self::ChangedHost(*host),
            NetCommand::ShowPresence(_, friends) => {
                let with_invite = friends
                    .iter()
                    .filter(|friend| friend.status.hosting.as_ref().is_some_and(|room| !room.invite.is_empty()));
                Self::ShowsInviteTo(with_invite.map(|friend| friend.key).collect())
            }
            NetCommand::HidePresence => Self::ShowsInviteTo(Vec::new()),
            _ => return None,
        })
    }

    pub(crate) fn of_event(event: &NetEvent) -> Option<Self> {
        match event {
            NetEvent::Joined(host, me, _) => {
                Some(Self::Joined { host: host.peer, hosts_key: host.profile.key, me: *me })
            }
            NetEvent::Lobby(from, wire::Lobby::Roster(roster)) => Some(Self::Heard(*from, Box::new(roster.clone()))),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Outside,
    Guest {
        host: Peer,
        me: Peer,
    },
    Host,
}

/// Follows one computer from room to room. A *step* is a frame, or a call between two.
#[derive(Default)]
pub(crate) struct RuleChecker {
    pub(super) first_fault: Option<String>,
    place: Place,
    code: Option<RoomCode>,
    /// The last that this computer has applied as a host, or heard from one.
    rules: AdmissionRules,
    /// The other players, when it last heard of them as a guest.
    players: Vec<PlayerKey>,
    hosts_key: PlayerKey,
    /// In this step, the person has chosen something that may loosen the rules.
    has_chosen_rules: bool,
    /// The next room that it opens goes on from the last, whatever its code.
    takes_over: bool,
    /// The next room that it opens goes on from the last, if it has the same code.
    changes_game: bool,
    /// Play on may be about a room before the last.
    had_game_to_play_on: bool,
    has_had_file_problem: bool,

    invited: Vec<PlayerKey>,
    is_open_to_friends: bool,
    /// The checker doesn't see what is chosen with a pad.
    has_used_screen: bool,
    shows_invite_to: Vec<PlayerKey>,
    steps_leaking: u32,

    known_spectators: Vec<(PlayerKey, Name)>,
    untold_spectators: Vec<Name>,
    was_told_of_voice: bool,
    steps_untold: u32,
}

impl RuleChecker {
    /// Call this before the player is given the action.
    pub(crate) fn note_action(&mut self, action: &Action) {
        match action {
            Action::ToggleLock | Action::AllowSpectators(_) => self.has_chosen_rules = true,
            Action::InviteFriend(key) => {
                self.has_chosen_rules = true;
                self.invited.push(*key);
            }
            Action::OpenToFriends(is_open) => self.is_open_to_friends = *is_open,
            Action::Host | Action::Resume => self.is_open_to_friends = false,
            Action::TakeOver => self.takes_over = true,
            Action::PlayOn => self.takes_over = !self.had_game_to_play_on,
            _ => {}
        }
    }

    pub(crate) fn note_crash(&mut self) {
        self.change_place(Place::Outside);
        self.shows_invite_to.clear();
        self.takes_over = false;
    }

    pub(crate) fn check_step(
        &mut self,
        player: &Player<Toy>,
        traffic: Vec<RuleTraffic>,
        notices: &[Notice],
        allows_room_screen: bool,
    ) {
        self.has_chosen_rules |= allows_room_screen;
        self.has_used_screen |= allows_room_screen;
        for item in traffic {
            self.follow(player, item);
        }
        self.has_chosen_rules = false;
        self.has_had_file_problem |= notices.iter().any(|notice| matches!(notice, Notice::File { .. }));
        self.check_presence();
        self.check_notices(notices);
    }

    fn follow(&mut self, player: &Player<Toy>, traffic: RuleTraffic) {
        match traffic {
            RuleTraffic::Opened(role, code, rules) => {
                let is_next_game = self.changes_game && self.code == Some(code) && !self.has_had_file_problem;
                if role == Role::Host && (self.takes_over || is_next_game) {
                    self.demand_everything_kept(&rules);
                }
                self.takes_over = false;
                self.changes_game = false;
                self.had_game_to_play_on = player.scene().may_play_on;
                self.code = Some(code);
                self.players.clear();
                self.change_place(if role == Role::Host { Place::Host } else { Place::Outside });
                self.take_rules(rules);
            }
            RuleTraffic::Closed(reason) => {
                self.changes_game = reason == CloseReason::ChangingGame && self.place == Place::Host;
                self.invited.clear();
                self.change_place(Place::Outside);
            }
            RuleTraffic::Admits(rules) => {
                if !self.has_chosen_rules {
                    self.demand_no_looser(&rules);
                }
                self.take_rules(rules);
            }
            RuleTraffic::BecameHost(rules) => {
                self.demand_everything_kept(&rules);
                self.players.clear();
                self.change_place(Place::Host);
                self.take_rules(rules);
            }
            RuleTraffic::Joined { host, hosts_key, me } => {
                self.hosts_key = hosts_key;
                self.invited.clear();
                self.is_open_to_friends = false;
                self.players.clear();
                self.rules.spectator_places.clear();
                self.change_place(Place::Guest { host, me });
            }
            RuleTraffic::ChangedHost(host) => {
                if let Place::Guest { me, .. } = self.place {
                    self.change_place(Place::Guest { host, me });
                }
            }
            RuleTraffic::Heard(from, roster) => self.hear(from, *roster),
            RuleTraffic::ShowsInviteTo(friends) => self.shows_invite_to = friends,
        }
    }

    /// The player must be told everything again under each host.
    fn change_place(&mut self, place: Place) {
        self.place = place;
        self.known_spectators.clear();
        self.untold_spectators.clear();
        self.was_told_of_voice = false;
    }

    fn hear(&mut self, from: Peer, roster: Roster) {
        let Place::Guest { host, me } = self.place else { return };
        let is_listed =
            roster.members.iter().any(|member| member.peer == me) || roster.watching().any(|(peer, _)| peer == me);
        if from != host || !is_listed {
            return;
        }
        let is_spectator = roster.watching().any(|(peer, _)| peer == me);
        self.demand(!is_spectator || roster.visitors == Visitors::default(), "host told a spectator of past visitors");
        // A host who opened the room doesn't list their own key.
        let key_of =
            |member: &wire::Member| if member.key == PlayerKey::default() { self.hosts_key } else { member.key };
        self.players = roster.members.iter().filter(|member| member.peer != me).map(key_of).collect();
        let Roster { is_locked, spectators, spectator_places, visitors, .. } = roster;
        self.take_rules(AdmissionRules { is_locked, spectators, spectator_places, visitors, ..Default::default() });
    }

    fn take_rules(&mut self, rules: AdmissionRules) {
        let me = if let Place::Guest { me, .. } = self.place { Some(me) } else { None };
        self.known_spectators.retain(|(key, _)| rules.spectator_places.iter().any(|place| place.key == *key));
        for place in rules.spectator_places.iter().filter(|place| place.peer.is_some() && place.peer != me) {
            let spectator = (place.key, place.name.clone());
            if !self.known_spectators.contains(&spectator) {
                self.untold_spectators.push(place.name.clone());
                self.known_spectators.push(spectator);
            }
        }
        self.rules = rules;
    }

    fn demand(&mut self, holds: bool, fault: &str) {
        if !holds {
            self.first_fault.get_or_insert_with(|| fault.into());
        }
    }

    fn demand_no_looser(&mut self, new: &AdmissionRules) {
        let AdmissionRules { is_locked, spectators: old, visitors, .. } = self.rules.clone();
        self.demand(new.is_locked >= is_locked, "room lost its lock");
        self.demand(visitors.removed.iter().all(|key| new.visitors.removed.contains(key)), "room forgot a removal");
        let new = new.spectators;
        let is_no_looser =
            new.are_shut_out >= old.are_shut_out && new.may_sit <= old.may_sit && new.may_listen <= old.may_listen;
        self.demand(is_no_looser, "room gave spectators a right");
    }

    /// For the first rules of a room that goes on from another.
    fn demand_everything_kept(&mut self, new: &AdmissionRules) {
        self.demand_no_looser(new);
        self.demand(new.spectators == self.rules.spectators, "room took a right from spectators");
        let is_let_in = |key, pads| {
            let answer = new.seat(key, pads, Seats::NONE, 0);
            new.bars(key, pads == 0).is_some() || answer.is_ok()
        };
        let keeps_spectators = self.rules.spectator_places.iter().all(|place| is_let_in(place.key, 0));
        let keeps_players = self.players.iter().all(|&key| is_let_in(key, 1));
        self.demand(keeps_spectators, "room shut one of its spectators out");
        self.demand(keeps_players, "room shut one of its players out");
    }

    fn check_presence(&mut self) {
        let may_have_invite = |friend: &PlayerKey| {
            let is_let_in = self.has_used_screen || self.is_open_to_friends || self.invited.contains(friend);
            self.place == Place::Host && is_let_in && !self.rules.is_locked && self.rules.bars(*friend, false).is_none()
        };
        self.steps_leaking = if self.shows_invite_to.iter().all(may_have_invite) { 0 } else { self.steps_leaking + 1 };
        self.demand(self.steps_leaking <= MAX_STEPS_TO_WITHDRAW, "presence gave a friend a way into the room");
    }

    fn check_notices(&mut self, notices: &[Notice]) {
        for notice in notices {
            match notice {
                Notice::SpectatorJoined(name) => self.untold_spectators.retain(|untold| untold != name),
                Notice::SpectatorsJoined(names) => self.untold_spectators.retain(|untold| !names.contains(untold)),
                Notice::SpectatorsCanHear(can_hear) => self.was_told_of_voice = *can_hear,
                _ => {}
            }
        }
        let is_overheard_untold = self.rules.spectators.can_hear() && !self.was_told_of_voice;
        let is_untold = self.place != Place::Outside && (is_overheard_untold || !self.untold_spectators.is_empty());
        self.steps_untold = if is_untold { self.steps_untold + 1 } else { 0 };
        self.demand(self.steps_untold <= MAX_STEPS_UNTOLD, "player was not told who watches or hears");
    }
}
