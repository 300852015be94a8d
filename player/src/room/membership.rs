//! Those who come into a room, and those who go.

use contra_machine::Machine;
use contra_netplay::{
    Peer, Seats,
    room::{Meeting, NetCommand, Role},
    wire::{CloseReason, Member, SpectatorPlace},
};

use super::{
    exit::Exit,
    state::{Phase, Room},
};
use crate::{
    context::Context,
    notice::{Ending, Notice},
    online_match::{Match, MatchStart},
    storage::{PARTY_TIME, Party},
    ui::Fitness,
};

impl<M: Machine> Room<M> {
    fn start_match(&mut self, context: &mut Context<M>, start: MatchStart) {
        self.repeats.forget();
        self.spectator_notices.start_over();
        self.lobby.set_own_cost(context.runner.frame_cost());
        self.phase = Phase::InMatch(Box::new(Match::new(context, &self.lobby, start)));
    }

    /// Warns if either computer is too slow, and notes the other player as someone who can be made a friend.
    fn greet(&self, context: &mut Context<M>, peer: Peer) {
        let Some(member) = self.lobby.member(peer) else { return };
        for (whose, cost) in
            [(None, context.runner.frame_cost()), (Some(member.shown_name()), member.status.frame_cost)]
        {
            let fitness = Fitness::of(cost, context.runner.machine().info().frame_period);
            if fitness != Fitness::Good {
                context.notify(Notice::SlowComputer { whose, fitness, frame_ms: cost.shown.as_millis() });
            }
        }
        self.meet(context, member);
    }

    /// For a host: a guest or spectator has linked. The first one starts the match.
    pub(super) fn add_peer(&mut self, context: &mut Context<M>, newcomer: &Meeting) {
        if self.current_match().is_none() {
            self.start_match(context, MatchStart::NoLink);
        }
        self.lobby.add_peer(newcomer);
        if let Phase::InMatch(current) = &mut self.phase {
            current.session.add_peer(context.now(), newcomer.peer, newcomer.epoch, newcomer.seats);
        }
        if !newcomer.seats.is_empty() {
            self.stop_expecting(newcomer.profile.key);
            self.greet(context, newcomer.peer);
            self.note_success(context);
        }
        self.tell_of_spectators(context);
        self.publish_admission(context);
    }

    /// This player has linked to a host. That happens to a host too, if their guests have gone on under another.
    pub(super) fn join(
        &mut self,
        context: &mut Context<M>,
        host: &Meeting,
        me: Peer,
        seats: Seats,
    ) -> Result<(), Exit> {
        let was_host = self.lobby.is_hosting();
        let keeps_game = self.role() != Role::Spectator && !seats.is_empty() && self.match_on_screen().is_some();
        if !keeps_game {
            self.finish_match_before_next(context);
            context.end_takeover(None);
        }
        context.interrupted_match = None;
        Self::forget_hosted_match(context);
        if let Some(expected) =
            self.not_back_yet().first().filter(|expected| !was_host && expected.key != host.profile.key)
        {
            context.end_party();
            return Err(Exit::gave_up(Notice::RoomHasAnotherHost { code: self.code, expected: expected.name.clone() }));
        }
        self.party = None;
        self.forget_rules(context);
        self.lobby.join(host, me, seats);
        self.trust.note_joined(host);
        self.asked_for_seats_at = None;
        self.told_pause = None;
        let pads = context.settings.local_pads;
        if was_host {
            context.notify(Notice::MatchWentOnWithoutYou { host: self.lobby.host_name() });
            self.is_taken_over = false;
            self.is_open_to_friends = false;
            self.is_open_to_network = false;
            self.withdraw_invite(context);
        } else if (1..pads.into()).contains(&seats.len()) {
            context.notify(Notice::TooFewSeats { seats: seats.len(), pads });
        }
        match &mut self.phase {
            Phase::InMatch(current) => {
                self.spectator_notices.start_over();
                current.rejoin(context, &self.lobby, host.epoch);
            }
            Phase::Opening | Phase::Waiting | Phase::Searching { .. } => {
                self.start_match(context, MatchStart::LinkToHost(host.epoch))
            }
        }
        if !seats.is_empty() {
            self.greet(context, host.peer);
        }
        self.note_success(context);
        Ok(())
    }

    /// That player or spectator is out of the room, by their own choice or by this player's.
    pub(super) fn remove_peer(&mut self, context: &mut Context<M>, peer: Peer, ending: Ending) -> Result<(), Exit> {
        let is_trusted = self.trusts(context, peer);
        let Phase::InMatch(current) = &mut self.phase else { return Ok(()) };
        current.session.remove_peer(context.now(), peer);
        if self.lobby.is_hosting() {
            self.remove_guest(context, peer, ending);
        } else if peer == self.lobby.host() {
            let guests = self
                .lobby
                .others()
                .filter(|guest| guest.peer != peer && self.lobby.has_rooms_game(guest.peer) != Some(false));
            // A guest who lacks the game is no one's partner, so the match needs two others to go on.
            let least_guests = if context.games.lacked().is_some() { 2 } else { 1 };
            let someone_could_succeed = guests.count() >= least_guests;
            if let Ending::Theirs(reason) = ending {
                current.host_left_because = Some(reason);
            }
            match ending {
                Ending::Theirs(_) if current.session.is_playing_on() => {
                    context.notify(Notice::HostGoneWhilePlayingOn { host: self.lobby.host_name(), ending });
                }
                // Following a host to their next game is as good as choosing to join them.
                Ending::Theirs(CloseReason::ChangingGame) if is_trusted => return Err(Exit::ChangingGame),
                // The session holds an election, which `migration.rs` takes the result of.
                Ending::Theirs(CloseReason::Left | CloseReason::Fault) if someone_could_succeed => {
                    if self.lobby.role() == Role::Spectator {
                        context.notify(Notice::AwaitingNewHost { earlier: self.lobby.host_name() });
                    }
                }
                ending => return Err(Exit::PartedFromHost(ending)),
            }
        }
        Ok(())
    }

    /// For a host: takes a guest or spectator out of the room. The last one to go ends the match.
    fn remove_guest(&mut self, context: &mut Context<M>, peer: Peer, ending: Ending) {
        if !self.lobby.knows(peer) {
            return;
        }
        if ending == Ending::Theirs(CloseReason::ChangedPlace) {
            return self.vacate_place(context, peer);
        }
        let is_loading_game = ending == Ending::Theirs(CloseReason::ChangingGame);
        if is_loading_game {
            self.keep_seats_for(context, peer);
        }
        if let Some(reason) = ending.reason_to_send() {
            context.network.send(NetCommand::Dismiss(peer, reason));
        }
        let is_cut_off =
            matches!(ending, Ending::Ours(CloseReason::TimedOut, _) | Ending::Theirs(CloseReason::TimedOut));
        // Spectators come and go without a word, unless the host has removed one.
        let removed_spectator =
            self.lobby.spectator(peer).filter(|_| ending.reason_to_send() == Some(CloseReason::Removed));
        let guests_name = self.lobby.member(peer).map(Member::shown_name);
        if let Some(name) = guests_name.or(removed_spectator.map(SpectatorPlace::shown_name)) {
            context.notify(Notice::Ended { role: Role::Host, peer: name, ending });
        }
        if is_cut_off || is_loading_game {
            self.lobby.lose_peer(peer);
        } else {
            self.lobby.remove_peer(peer);
        }
        if self.lobby.is_empty() {
            return self.finish_match(context);
        }
        // Whoever is called to the seat that has come free should find its pad there.
        if self.lobby.others().next().is_none() && self.lobby.next_up().is_none() {
            self.reset_seats(context);
        }
    }

    /// For a host: that guest or spectator is about to be added as the other, so the match goes on.
    fn vacate_place(&mut self, context: &mut Context<M>, peer: Peer) {
        match self.lobby.member(peer) {
            Some(guest) => {
                context.notify(Notice::SatOut(guest.shown_name()));
                self.lobby.lose_peer(peer);
            }
            None => self.lobby.remove_peer(peer),
        }
    }

    /// For a host: that guest has gone to load the room's game.
    fn keep_seats_for(&mut self, context: &Context<M>, peer: Peer) {
        let Some(guest) = self.lobby.member(peer) else { return };
        let party = self.party.get_or_insert_with(Party::default);
        if party.seats.is_empty() {
            party.seats.push(self.lobby.own_seats().bits());
        }
        party.others.push(guest.into());
        party.seats.push(guest.seats.bits());
        self.party_ends_at = context.now() + PARTY_TIME;
    }
}
