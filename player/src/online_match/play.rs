//! A match from its first frame to its last.

use contra_machine::{
    Buttons, Controls, Machine, Rollback, buttons,
    replay::{Header, Recorder},
};
use contra_netplay::{
    Aim, Epoch, Frame, FrameCost, Peer, SEATS, Wiring,
    room::{Lobby, NetCommand, Role},
    session::{Arrival, Config, Event, HoldReason, Links, Place, Session, Step},
    wire::{CloseReason, SaveRecord, Sync},
};
use rand::RngExt;
use web_time::Instant;

use super::{
    desync_report::DesyncReport,
    going_back::MatchHistory,
    match_notices::MatchNotices,
    save_in_match::{SaveAfterLoad, SaveInMatch, load_alone},
    statistics::Statistics,
};
use crate::{
    context::Context,
    match_save::MatchSave,
    notice::Notice,
    storage::{Recording, Report, ReportKind},
    ui::{Canvas, Connection, NOTICEABLE_PAUSE, Overlay, WayToRoom},
};

/// Pressed together while the game waits for a missing player, these do what Play on does on the room screen.
const PLAY_ON_CHORD: Buttons = buttons::SELECT | buttons::START;

/// A match lasts from this player's first link in a room until they have none left.
pub(crate) struct Match<M: Machine> {
    pub(crate) session: Session,
    pub(super) rollback: Rollback<M>,
    /// The room's round that it is of. A guest or spectator has none until they are known to have that round's game.
    round: Option<u16>,
    /// For a host: those who were in the last round. What they send is of that, until they say that they have this game.
    in_last_round: Vec<Peer>,
    /// The room goes straight on to another match, so the player is given no summary of this one.
    pub(crate) has_sequel: bool,
    pub(super) history: MatchHistory<M>,
    pub(super) save: SaveInMatch,
    /// A state that the host has loaded. It is sent on the next frame or command, since with "Don't Overwrite SaveRAM"
    /// RetroArch writes the earlier battery save back just after a load, and the state must carry that one.
    pub(super) unsent_load: Option<(M::State, SaveAfterLoad)>,
    /// The host's latest cheats, until the session has room for them. The frontend shows them as set, and won't ask again.
    pub(super) unsent_cheats: Option<Vec<M::Cheat>>,
    /// The close reason of a host who has left. It is cleared when the match has a new host.
    pub(crate) host_left_because: Option<CloseReason>,
    last_step: Step,
    /// The buttons that chose to play on don't reach the game until they are let go.
    swallows_chord: bool,
    notices: MatchNotices,
    statistics: Statistics,
    overlay: Overlay,
    replay: Option<(Recorder, Recording)>,
    last_desync_report: Option<DesyncReport>,
}

/// Which links a match starts with.
pub(crate) enum MatchStart {
    /// A host's, who is about to add the first.
    NoLink,
    /// A guest's or spectator's, whose link to the host has this epoch.
    LinkToHost(Epoch),
    /// Those of the room's last round.
    LastRounds(Links),
}

/// A match as it stands, for an edge that measures or checks it.
pub struct MatchView<'a, M: Machine> {
    /// What has been confirmed, who plays, and how their links are.
    pub session: &'a Session,
    /// The states of the last frames.
    pub rollback: &'a Rollback<M>,
    /// What became of the last frame.
    pub last_step: Step,
}

impl<M: Machine> MatchView<'_, M> {
    /// Whether any player had a light gun on the last confirmed frame.
    pub fn has_light_gun(&self) -> bool {
        let last = self.session.confirmed().0.checked_sub(1).map(Frame);
        last.is_some_and(|last| self.session.confirmed_input(last).pads.iter().any(|pad| pad.light_gun.is_some()))
    }
}

fn place_in(lobby: &Lobby) -> Place {
    Place { peer: lobby.me(), seats: lobby.own_seats() }
}

fn start_replay<M: Machine>(context: &mut Context<M>) -> (Recorder, Recording) {
    let (machine, began) = (context.runner.machine().info(), context.runner.clock().since_1970());
    let header = Header {
        emulation_revision: machine.emulation_revision,
        game: machine.game_id,
        title: context.game_info.title.clone(),
        began: began.as_secs(),
    };
    (Recorder::new(&header), Recording::new(&header, context.random.random()))
}

impl<M: Machine> Match<M> {
    /// A host's match goes on from their own game. A guest or spectator stays in their own game until
    /// the host's state has come.
    pub(crate) fn new(context: &mut Context<M>, lobby: &Lobby, start: MatchStart) -> Self {
        let (now, place) = (context.now(), place_in(lobby));
        let config = Config {
            sync: if context.runner.machine().can_undo_frames() { context.settings.sync } else { Sync::Lockstep },
            delay: context.settings.input_delay,
            frame_period: context.runner.machine().info().frame_period,
            frame_cost: context.runner.frame_cost(),
            // A guest's game brings a save that no one else has seen being made, so the host takes that only by choice.
            // The same goes for a state that the machine can't vet.
            adopts_states: context.own_game.save().is_empty() && context.runner.machine().vets_states(),
            wiring: lobby.roster().wiring,
        };
        let rollback = Rollback::new(context.runner.machine());
        let mut in_last_round = Vec::new();
        let mut session = match start {
            MatchStart::NoLink => Session::host(now, place, config),
            MatchStart::LinkToHost(epoch) => Session::join(now, place, (lobby.host(), epoch), config),
            MatchStart::LastRounds(links) => {
                in_last_round.extend(lobby.everyone_else().filter(|_| lobby.is_hosting()));
                Session::over_links(now, place, lobby.host(), links, |peer| lobby.seats_of(peer), config)
            }
        };
        let round = lobby.round().filter(|_| lobby.is_hosting());
        if let Some(round) = round {
            session.enter_round(round);
        }
        Self {
            session,
            rollback,
            round,
            in_last_round,
            has_sequel: false,
            history: MatchHistory::new(context.runner.machine()),
            save: SaveInMatch::new(context, lobby.is_hosting()),
            unsent_load: None,
            unsent_cheats: None,
            host_left_because: None,
            last_step: Step::AwaitingState,
            swallows_chord: false,
            notices: MatchNotices::default(),
            statistics: Statistics::new(now),
            overlay: Overlay::default(),
            replay: context.settings.records_replays.then(|| start_replay(context)),
            last_desync_report: None,
        }
    }

    /// For a host or guest who has found the room as a newcomer, and keeps this game for now.
    pub(crate) fn rejoin(&mut self, context: &mut Context<M>, lobby: &Lobby, epoch: Epoch) {
        let (now, place) = (context.now(), place_in(lobby));
        self.round = None;
        self.in_last_round.clear();
        self.host_left_because = None;
        self.unsent_load = None;
        self.notices.forget_players();
        self.session.rejoin(now, place, (lobby.host(), epoch), &mut self.rollback.as_game(&mut context.runner));
        self.save.note_rejoin(context, &self.session, self.rollback.state(self.session.confirmed()));
    }

    /// The round that it is of, or was.
    pub(crate) fn round(&self) -> Option<u16> {
        self.round
    }

    /// Whether it is of the game that the room plays now. If not, its session keeps the links up, and says nothing.
    pub(crate) fn is_of_rooms_game(&self, lobby: &Lobby) -> bool {
        self.round.is_some() && self.round == lobby.round()
    }

    /// For a guest or spectator who has that round's game in the machine.
    pub(crate) fn enter_round(&mut self, round: u16) {
        // What the session has said so far was for no round.
        while self.session.poll_transmit().is_some() {}
        self.round = Some(round);
        self.session.enter_round(round);
    }

    /// For a guest: answers the host's request for the game that it keeps.
    pub(crate) fn send_game(&mut self, context: &mut Context<M>) {
        let (now, record) = (context.now(), self.save().record.clone());
        self.session.send_game(now, record, &self.rollback.as_game(&mut context.runner));
    }

    /// For a host: goes on from that guest's game, and returns whether it could. Unless it `replaces_own_game`, the
    /// player's own game waits meanwhile.
    pub(crate) fn adopt(
        &mut self,
        context: &mut Context<M>,
        peer: Peer,
        record: SaveRecord,
        state: &[u8],
        replaces_own_game: bool,
    ) -> bool {
        // A guest who is still seated has been waited for, in a game that saves nothing.
        let is_same_match = self.session.is_seated(peer);
        self.save.catch_own_game_up(context, self.rollback.state(self.session.confirmed()));
        if !self.session.adopt(context.now(), peer, state, &mut self.rollback.as_game(&mut context.runner)) {
            return false;
        }
        if !is_same_match {
            self.unsent_load = None;
            self.save.adopt(context, record, self.rollback.state(self.session.confirmed()), replaces_own_game);
        }
        true
    }

    /// Gives the session something that came off the network `at` that time.
    pub(crate) fn receive(
        &mut self,
        context: &mut Context<M>,
        lobby: &Lobby,
        at: Instant,
        (from, epoch): (Peer, Epoch),
        arrival: Arrival,
    ) {
        let is_behind = self.in_last_round.contains(&from) && lobby.has_rooms_game(from) != Some(true);
        if matches!(arrival, Arrival::Control(_)) && (is_behind || !self.is_of_rooms_game(lobby)) {
            return;
        }
        self.session.handle(at, (from, epoch), arrival, &mut self.rollback.as_game(&mut context.runner));
    }

    pub(crate) fn view(&self) -> MatchView<'_, M> {
        MatchView { session: &self.session, rollback: &self.rollback, last_step: self.last_step }
    }

    /// The last state that no late input can change.
    pub(crate) fn confirmed_state(&self) -> &M::State {
        self.rollback.state(self.session.confirmed())
    }

    /// The save in that state.
    pub(crate) fn save(&self) -> &MatchSave {
        &self.save.save
    }

    /// Whether the match is this player's own game, and stays so after every command that they have given.
    pub(crate) fn stays_own_game(&self) -> bool {
        self.save.stays_own_game()
    }

    /// The player has chosen Use save.
    pub(crate) fn make_own_game(&mut self, context: &mut Context<M>) {
        self.save.make_own_game(context, self.rollback.state(self.session.confirmed()));
    }

    /// Call this before the lobby transmits, so that the others hear of an alteration before they get its command.
    pub(crate) fn show_game(&self, context: &Context<M>, lobby: &mut Lobby) {
        self.save.show(context, lobby);
    }

    pub(crate) fn has_broken_down(&self) -> bool {
        self.rollback.has_broken_down()
    }

    pub(crate) fn all_are_here(&self, now: Instant) -> bool {
        self.session.players().all(|peer| self.session.absence_of(peer, now).is_none())
    }

    /// Whether that player was paused when they were last heard of, or is between the bursts of a pause.
    pub(crate) fn was_paused(&self, peer: Peer) -> bool {
        self.notices.pauses.includes(peer)
    }

    pub(crate) fn connection_to(&self, peer: Peer, lobby: &Lobby, now: Instant) -> Connection {
        match (self.session.absence_of(peer, now), self.session.ping_to(peer)) {
            _ if peer == lobby.me() => Connection::Own,
            (Some(HoldReason::Lost(_)), _) => Connection::Missing,
            (Some(HoldReason::Paused(time)), _) if time >= NOTICEABLE_PAUSE => Connection::Paused,
            (_, Some(ping)) => Connection::Up { ping, is_relayed: lobby.is_relayed(peer) },
            (_, None) => Connection::ThroughHost,
        }
    }

    /// Two players hold no election, so a guest whose host has crashed must choose to open the room again.
    pub(crate) fn may_take_over(&self, lobby: &Lobby, now: Instant) -> bool {
        let is_one_of_two = lobby.role() == Role::Guest && self.session.is_playing() && lobby.others().count() == 1;
        is_one_of_two && self.connection_to(lobby.host(), lobby, now) == Connection::Missing
    }

    /// Sends this player's input, and plays a frame or holds the game. Until the host's state has come, it plays nothing.
    pub(crate) fn run_frame(
        &mut self,
        context: &mut Context<M>,
        lobby: &Lobby,
        now: Instant,
        mut held: [Buttons; SEATS],
        light_gun: Option<Aim>,
    ) {
        if !lobby.is_hosting() {
            self.unsent_load = None;
            self.unsent_cheats = None;
        }
        self.send_load(context);
        self.send_cheats();
        self.watch_for_chord(context, lobby, &mut held[0]);
        let machine = context.runner.machine();
        let costs = lobby.roster().members.iter().map(|member| member.status.frame_cost);
        self.session.set_timing(machine.info().frame_period, costs.fold(FrameCost::default(), FrameCost::max));
        self.session.set_delay(context.settings.input_delay);

        let mut pads = held.map(|held| machine.pad_for(held));
        pads[0].light_gun = light_gun;
        if lobby.is_hosting() {
            if lobby.roster().is_host_sitting_out {
                pads = Default::default();
            }
            pads[0].pauses = lobby.roster().pause.is_some();
        }
        // The input leaves before the frame is emulated, so that it doesn't wait for that.
        self.session.begin_frame(now, pads);
        self.transmit(context, lobby);
        let expected = |index: usize| Controls { pads: self.session.expected_pads(index as u32 + 1) };
        context.runner.expect_controls(std::array::from_fn(expected));
        let mut game = self.rollback.as_game(&mut context.runner);
        self.last_step = self.session.run_frame(now, &mut game);
        if let Step::Held(_) = self.last_step {
            game.resimulate_a_slice();
        }
        self.transmit(context, lobby);

        if self.last_step != Step::AwaitingState {
            self.overlay.frames_ahead = context.runner.frames_ahead();
            self.keep_confirmed_frames(context, lobby);
            self.measure(lobby);
        }
    }

    /// Stops waiting for those who are missing or paused, if this player has waited long enough.
    pub(crate) fn play_on(&mut self, context: &mut Context<M>, lobby: &Lobby) {
        let now = context.now();
        let left_behind = self.session.would_play_on_without(now);
        self.session.play_on(now);
        let may_take_over = self.may_take_over(lobby, now);
        for peer in left_behind {
            context.notify(if self.session.is_playing_on() && !may_take_over {
                Notice::PlayingOnAlone
            } else {
                Notice::PlayingOnWithout { name: lobby.name_of(peer), may_take_over }
            });
        }
    }

    fn watch_for_chord(&mut self, context: &mut Context<M>, lobby: &Lobby, held: &mut Buttons) {
        if *held & PLAY_ON_CHORD == PLAY_ON_CHORD && !self.swallows_chord && self.session.may_play_on(context.now()) {
            self.play_on(context, lobby);
            self.swallows_chord = true;
        }
        self.swallows_chord &= *held & PLAY_ON_CHORD != 0;
        if self.swallows_chord {
            *held &= !PLAY_ON_CHORD;
        }
    }

    fn transmit(&mut self, context: &mut Context<M>, lobby: &Lobby) {
        while let Some(transmit) = self.session.poll_transmit() {
            if self.is_of_rooms_game(lobby) {
                context.network.send(NetCommand::Transmit(transmit));
            }
        }
    }

    /// The save and the replay get only confirmed frames, so that nothing from a wrong prediction is ever stored.
    fn keep_confirmed_frames(&mut self, context: &mut Context<M>, lobby: &Lobby) {
        let jump = self.rollback.take_last_jump();
        if let Some(frame) = jump {
            self.save.note_jump(frame);
            self.history.note_jump(frame);
        }
        if lobby.role() != Role::Spectator {
            self.history.update(&mut context.runner, &self.session, &self.rollback);
            self.save.update(context, lobby, &self.session, &self.rollback);
        }

        if let Some((recorder, recording)) = &mut self.replay {
            let machine = context.runner.machine();
            if let Some(frame) = jump {
                recorder.record_jump(frame, &self.rollback, machine);
            }
            recording.note_players(&lobby.roster().members);
            recorder.record(&self.session, &self.rollback, machine, &lobby.roster().members);
            recorder.flush(|bytes| recording.append(&mut context.storage, bytes));
        }
    }

    fn measure(&mut self, lobby: &Lobby) {
        if self.notices.has_played_with_others() {
            let is_linked = |peer: &Peer| lobby.is_hosting() || *peer == lobby.host();
            let mut links = lobby.others().map(|member| member.peer).filter(is_linked);
            self.statistics.is_relayed = links.any(|peer| lobby.is_relayed(peer));
            let gauges = self.session.gauges();
            self.statistics.add_frame(self.last_step, gauges);
            self.overlay.add_frame(self.last_step, gauges);
        }
    }

    /// Counts a session's event about that player, keeps any evidence in it, and tells this player of it.
    pub(crate) fn report_event(&mut self, context: &mut Context<M>, lobby: &Lobby, peer: Peer, event: &Event) {
        self.statistics.add_event(event);
        if let Event::Desync(desync) = event {
            self.last_desync_report = Some(DesyncReport::write(context, lobby.role(), desync));
        } else if let (Event::Evidence(state), Some(report)) = (event, &self.last_desync_report) {
            report.add_guest_state(context, state);
        }
        if let Some(notice) = self.notices.for_event(context, &self.session, lobby, peer, event) {
            context.notify(notice);
        }
    }

    /// Tells this player of what comes with no event. Call it on every frame.
    pub(crate) fn report_changes(&mut self, context: &mut Context<M>, lobby: &Lobby) {
        if let Some(kind) = self.rollback.take_last_command() {
            context.notify(Notice::Command { host: lobby.host_name(), kind });
        }
        self.notices.update(context, &self.session, lobby, self.save.save.record.id);
    }

    /// For a host: changes which pad each seat plays.
    pub(crate) fn rewire(&mut self, context: &mut Context<M>, wiring: Wiring) {
        if !self.session.rewire(wiring) {
            context.notify(Notice::TooManyChanges);
        }
    }

    pub(crate) fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        lobby: &Lobby,
        now: Instant,
        shows_overlay: bool,
        way: WayToRoom,
    ) {
        if shows_overlay && self.notices.has_played_with_others() {
            self.overlay.draw_figures(canvas, self.session.gauges(), self.statistics.is_relayed);
        }
        match self.last_step {
            Step::Held(HoldReason::Lost(_)) if self.host_left_because.is_some() && lobby.role() == Role::Spectator => {
                self.overlay.draw_awaiting_new_host(canvas, &lobby.host_name());
            }
            Step::Held(reason @ (HoldReason::Paused(_) | HoldReason::Lost(_))) => {
                let name = lobby.name_of(self.session.awaited());
                self.overlay.draw_absence(canvas, &name, reason, self.session.may_play_on(now).then_some(way));
            }
            Step::AwaitingState => {}
            Step::Held(_) | Step::Advanced { .. } => {
                if let Some(pause) = lobby.roster().pause.as_ref().filter(|_| !self.session.is_playing_on()) {
                    self.overlay.draw_pause(canvas, pause, lobby.role(), way);
                }
            }
        }
    }

    /// A guest or spectator goes back to their own game, and a host goes on alone from the match's last frame. If that
    /// is not their own game, they get their own back when they leave the room.
    pub(crate) fn finish(mut self, context: &mut Context<M>, role: Role) {
        self.send_load(context);
        if let Some((mut recorder, mut recording)) = self.replay.take() {
            recorder.finish(&self.rollback);
            recorder.flush(|bytes| recording.append(&mut context.storage, bytes));
            recording.finish(&mut context.storage);
        }
        if self.notices.has_played_with_others() {
            let now = context.now();
            if !self.has_sequel {
                context.notify(Notice::MatchSummary(self.statistics.summary(now)));
            }
            let report = self.statistics.report(now, role, self.session.sync());
            let record = Report::new(ReportKind::MatchReport, role, context.runner.clock().since_1970());
            record.write(&mut context.storage, ".json", format!("{report:#}\n").into());
        }
        match role {
            Role::Host => {
                let mut game = self.rollback.as_game(&mut context.runner);
                self.session.close(&mut game);
                // After a fault, a load that was sent may never have been played, so only the frames themselves count.
                let end = game.finish_resimulating();
                if let Some(frame) = self.rollback.take_last_jump() {
                    self.save.note_jump(frame);
                }
                self.save.finish_as_host(context, &self.rollback, end);
                if let Some((state, save)) = &self.unsent_load {
                    load_alone(context, state, *save);
                }
                if let Some(cheats) = &self.unsent_cheats {
                    context.runner.machine_mut().set_cheats(cheats);
                }
            }
            Role::Guest if self.session.is_playing() => {
                let host_absence = self.session.absence_of(self.session.host_peer(), context.now());
                let is_host_lost =
                    self.host_left_because.is_none() && matches!(host_absence, Some(HoldReason::Lost(_)));
                self.save.finish_as_guest(context, self.rollback.state(self.session.confirmed()), is_host_lost);
            }
            Role::Guest | Role::Spectator => context.runner.return_to_own_game(),
        }
    }
}
