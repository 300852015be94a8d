//! A match from its first frame to its last.

use contra_machine::{
    Buttons, Command, Controls, Machine, PowerOn, Rollback, SaveOwner, buttons,
    replay::{Header, Recorder},
};
use contra_netplay::{
    Aim, Epoch, Frame, FrameCost, Peer, SEATS, Wiring,
    room::{Lobby, NetCommand, Role},
    session::{Arrival, Config, Event, HoldReason, Place, Session, Step},
    wire::CloseReason,
};
use rand::RngExt;
use web_time::Instant;

use super::{desync_report::DesyncReport, match_notices::MatchNotices, match_save::MatchSave, statistics::Statistics};
use crate::{
    context::Context,
    notice::Notice,
    storage::{Recording, Report, ReportKind},
    ui::{Canvas, Connection, NOTICEABLE_PAUSE, Overlay},
};

/// Pressed together while the game waits for a missing player, these do what Play on does on the room screen.
const PLAY_ON_CHORD: Buttons = buttons::SELECT | buttons::START;

/// A match lasts from this player's first link in a room until they have none left.
pub(crate) struct Match<M: Machine> {
    pub(crate) session: Session,
    rollback: Rollback<M>,
    save: MatchSave,
    /// A state that the host has loaded. It is sent on the next frame or command, since with "Don't Overwrite SaveRAM"
    /// RetroArch writes the earlier battery save back just after a load, and the state must carry that one.
    unsent_load: Option<(M::State, SaveOwner)>,
    /// The host's latest cheats, until the session has room for them. The frontend shows them as set, and won't ask again.
    unsent_cheats: Option<Vec<M::Cheat>>,
    /// The close reason of a host who has left. It is cleared when the match has a new host.
    pub(crate) host_left_because: Option<CloseReason>,
    began_as_guest: bool,
    last_step: Step,
    /// The buttons that chose to play on don't reach the game until they are let go.
    swallows_chord: bool,
    notices: MatchNotices,
    statistics: Statistics,
    overlay: Overlay,
    replay: Option<(Recorder, Recording)>,
    last_desync_report: Option<DesyncReport>,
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
    (Recorder::new(&header), Recording::new(began, context.random.random()))
}

impl<M: Machine> Match<M> {
    /// A host's match goes on from their own game. A guest or spectator gives the epoch of their link to the host, and stays
    /// in their own game until the host's state has come.
    pub(crate) fn new(context: &mut Context<M>, lobby: &Lobby, link_to_host: Option<Epoch>) -> Self {
        let (now, place) = (context.now(), place_in(lobby));
        let config = Config {
            sync: context.settings.sync,
            delay: context.settings.input_delay,
            frame_period: context.runner.machine().info().frame_period,
            frame_cost: context.runner.frame_cost(),
            // The host may go on from the state of a guest who played on alone, but only if the game has no battery save:
            // that state would bring the guest's battery RAM into the host's save.
            adopts_states: context.own_game.save().is_empty(),
            wiring: lobby.roster().wiring,
        };
        let mut rollback = Rollback::new(context.runner.machine());
        let (session, save_owner) = match link_to_host {
            None => (Session::host(now, place, config), context.own_game.save_owner()),
            Some(epoch) => {
                let game = rollback.as_game(&mut context.runner);
                (Session::join(now, place, (lobby.host(), epoch), config, &game), SaveOwner::AnotherPlayer)
            }
        };
        Self {
            session,
            rollback,
            save: MatchSave::new(save_owner),
            unsent_load: None,
            unsent_cheats: None,
            host_left_because: None,
            began_as_guest: link_to_host.is_some(),
            last_step: Step::AwaitingState,
            swallows_chord: false,
            notices: MatchNotices::default(),
            statistics: Statistics::new(now),
            overlay: Overlay::default(),
            replay: context.settings.records_replays.then(|| start_replay(context)),
            last_desync_report: None,
        }
    }

    /// For a guest who has played on alone, and keeps that game in the room that it has found again.
    pub(crate) fn rejoin(&mut self, context: &mut Context<M>, lobby: &Lobby, epoch: Epoch) {
        let (now, place) = (context.now(), place_in(lobby));
        self.host_left_because = None;
        self.notices.forget_players();
        self.session.rejoin(now, place, (lobby.host(), epoch), &mut self.rollback.as_game(&mut context.runner));
    }

    /// For a guest who has played on alone: gives that game up, for the seat that the host offers.
    pub(crate) fn take_seat(&mut self, context: &mut Context<M>) {
        self.session.take_seat(context.now(), &self.rollback.as_game(&mut context.runner));
    }

    /// Gives the session something that came off the network `at` that time.
    pub(crate) fn receive(
        &mut self,
        context: &mut Context<M>,
        at: Instant,
        from: Peer,
        epoch: Epoch,
        arrival: Arrival,
    ) {
        self.session.handle(at, (from, epoch), arrival, &mut self.rollback.as_game(&mut context.runner));
    }

    pub(crate) fn view(&self) -> MatchView<'_, M> {
        MatchView { session: &self.session, rollback: &self.rollback, last_step: self.last_step }
    }

    /// The last state that no late input can change.
    pub(crate) fn confirmed_state(&self) -> &M::State {
        self.rollback.state(self.session.confirmed())
    }

    /// Whose save is in that state.
    pub(crate) fn save_owner(&self) -> SaveOwner {
        self.save.confirmed_owner()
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
        is_one_of_two
            && !self.session.is_forked()
            && self.connection_to(lobby.host(), lobby, now) == Connection::Missing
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
        // The input leaves before the frame is emulated, so that it doesn't wait for that.
        self.session.begin_frame(now, pads);
        self.transmit(context);
        let expected = |index: usize| Controls { pads: self.session.expected_pads(index as u32 + 1) };
        context.runner.expect_controls(std::array::from_fn(expected));
        let mut game = self.rollback.as_game(&mut context.runner);
        self.last_step = self.session.run_frame(now, &mut game);
        if let Step::Held(_) = self.last_step {
            game.resimulate_a_slice();
        }
        self.transmit(context);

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
        for peer in left_behind {
            context.notify(if self.session.is_forked() {
                Notice::PlayingOnAlone
            } else {
                Notice::PlayingOnWithout { name: lobby.name_of(peer), may_take_over: self.may_take_over(lobby, now) }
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

    fn transmit(&mut self, context: &mut Context<M>) {
        while let Some(transmit) = self.session.poll_transmit() {
            context.network.send(NetCommand::Transmit(transmit));
        }
    }

    /// The save and the replay get only confirmed frames, so that nothing from a wrong prediction is ever stored.
    fn keep_confirmed_frames(&mut self, context: &mut Context<M>, lobby: &Lobby) {
        let jump = self.rollback.take_last_jump();
        if let Some(frame) = jump {
            self.save.note_jump(frame);
        }
        store_save(context, &mut self.save, &self.rollback, self.session.confirmed());

        if let Some((recorder, recording)) = &mut self.replay {
            let machine = context.runner.machine();
            if let Some(frame) = jump {
                recorder.record_jump(frame, &self.rollback, machine);
            }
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
        self.notices.update(context, &self.session, lobby);
    }

    /// For a host: changes which pad each seat plays.
    pub(crate) fn rewire(&mut self, context: &mut Context<M>, wiring: Wiring) {
        if !self.session.rewire(wiring) {
            context.notify(Notice::TooManyChanges);
        }
    }

    /// For a host: presses the reset button. A match on another player's save starts again on this player's.
    pub(crate) fn reset(&mut self, context: &mut Context<M>) {
        self.send_load(context);
        match self.save.latest_owner() {
            SaveOwner::ThisPlayer => self.send_command(context, &Command::Reset, None),
            SaveOwner::AnotherPlayer => {
                let state = power_on_state(context, None);
                self.send_command(context, &Command::Load(state), Some(SaveOwner::ThisPlayer));
            }
        }
    }

    /// For a host. A match on another player's save stays on it.
    pub(crate) fn start_from_power_on(&mut self, context: &mut Context<M>) {
        self.send_load(context);
        let owner = self.save.latest_owner();
        let others_save = (owner == SaveOwner::AnotherPlayer).then(|| M::battery_in(self.confirmed_state()));
        let state = power_on_state(context, others_save);
        self.send_command(context, &Command::Start(state), Some(owner));
    }

    /// For a host.
    pub(crate) fn set_cheats(&mut self, context: &mut Context<M>, cheats: Vec<M::Cheat>) {
        self.send_load(context);
        self.unsent_cheats = Some(cheats);
        self.send_cheats();
    }

    fn send_cheats(&mut self) {
        if let Some(cheats) = &self.unsent_cheats
            && self.unsent_load.is_none()
            && self.session.command(Command::Cheats(cheats.clone()).encode())
        {
            self.unsent_cheats = None;
        }
    }

    /// For a host: whether the session has room for that state now. If not, the player is told.
    pub(crate) fn may_load(&mut self, context: &mut Context<M>, state: &M::State) -> bool {
        self.send_load(context);
        let command = Command::<M::Cheat>::Load(context.runner.machine().pack_state(state));
        let may_load = self.unsent_load.is_none() && self.session.has_room_for_command(command.encode().len());
        if !may_load {
            context.notify(Notice::TooManyChanges);
        }
        may_load
    }

    /// For a host who [`Self::may_load`] it: makes that state everyone's.
    pub(crate) fn load(&mut self, context: &mut Context<M>, state: M::State, owner: SaveOwner) {
        context.own_game.store_save(M::battery_in(&state), owner);
        self.unsent_load = Some((state, owner));
    }

    /// If the session has filled up since the state was loaded, the state waits, and no other command overtakes it.
    fn send_load(&mut self, context: &mut Context<M>) {
        let Some((state, owner)) = self.unsent_load.take() else { return };
        let packed = context.runner.then_restore(|machine| {
            machine.load_state(&state);
            if owner == SaveOwner::ThisPlayer {
                machine.set_battery(context.own_game.save());
            }
            machine.pack_state(&machine.save_state())
        });
        let bytes = Command::<M::Cheat>::Load(packed).encode();
        if self.session.command(bytes.clone()) {
            self.save.expect_load(bytes, owner);
        } else {
            self.unsent_load = Some((state, owner));
        }
    }

    /// A command that loads a state comes with the owner of that state's save.
    fn send_command(&mut self, context: &mut Context<M>, command: &Command<M::Cheat>, new_owner: Option<SaveOwner>) {
        let bytes = command.encode();
        if self.unsent_load.is_some() || !self.session.command(bytes.clone()) {
            context.notify(Notice::TooManyChanges);
        } else if let Some(owner) = new_owner {
            self.save.expect_load(bytes, owner);
        }
    }

    pub(crate) fn draw(&mut self, canvas: &mut Canvas<'_>, lobby: &Lobby, now: Instant, shows_overlay: bool) {
        if shows_overlay && self.notices.has_played_with_others() {
            self.overlay.draw_figures(canvas, self.session.gauges(), self.statistics.is_relayed);
        }
        match self.last_step {
            Step::Held(HoldReason::Lost(_)) if self.host_left_because.is_some() && lobby.role() == Role::Spectator => {
                self.overlay.draw_awaiting_new_host(canvas, &lobby.host_name());
            }
            Step::Held(reason @ (HoldReason::Paused(_) | HoldReason::Lost(_))) => {
                let name = lobby.name_of(self.session.awaited());
                self.overlay.draw_absence(canvas, &name, reason, self.session.may_play_on(now));
            }
            Step::AwaitingState => self.overlay.draw_joining(canvas, &lobby.host_name()),
            Step::Held(_) | Step::Advanced { .. } => {}
        }
    }

    /// A guest or spectator goes back to their own game, and a host goes on alone from the match's last frame. An elected
    /// host who is still on another's save gets their own game back when they leave the room.
    pub(crate) fn finish(mut self, context: &mut Context<M>, role: Role) {
        self.send_load(context);
        if let Some((recorder, recording)) = &mut self.replay {
            recorder.finish(&self.rollback);
            recorder.flush(|bytes| recording.append(&mut context.storage, bytes));
        }
        if self.notices.has_played_with_others() {
            let now = context.now();
            context.notify(Notice::MatchSummary(self.statistics.summary(now)));
            let report = self.statistics.report(now, role, self.session.sync());
            let record = Report::new(ReportKind::MatchReport, role, context.runner.clock().since_1970());
            record.write(&mut context.storage, ".json", format!("{report:#}\n").into());
        }
        if role != Role::Host {
            return context.runner.return_to_own_game();
        }
        let mut game = self.rollback.as_game(&mut context.runner);
        self.session.close(&mut game);
        // After a fault, a load that was sent may never have been played, so only the frames themselves tell the owner.
        let end = game.finish_resimulating();
        store_save(context, &mut self.save, &self.rollback, end);
        let state = self.rollback.state(end);
        match self.save.confirmed_owner() {
            SaveOwner::AnotherPlayer if self.began_as_guest => context.own_game.take_over(&mut context.runner, state),
            owner => context.own_game.load(&mut context.runner, state, owner),
        }
        if let Some((state, owner)) = &self.unsent_load {
            context.own_game.load(&mut context.runner, state, *owner);
        }
        if let Some(cheats) = &self.unsent_cheats {
            context.runner.machine_mut().set_cheats(cheats);
        }
    }
}

/// Stores what the frames before `end`, which no input can change now, have saved on this player's own save.
fn store_save<M: Machine>(context: &mut Context<M>, save: &mut MatchSave, rollback: &Rollback<M>, end: Frame) {
    if let Some(frame) = save.follow_final_frames(rollback, end) {
        context.own_game.store_save(M::battery_in(rollback.state(frame)), SaveOwner::ThisPlayer);
    }
}

/// The match's game at power-on, packed: on another player's save and with their settings, or else on this player's.
fn power_on_state<M: Machine>(context: &mut Context<M>, others_save: Option<&[u8]>) -> Vec<u8> {
    context.runner.then_restore(|machine| {
        match others_save {
            Some(save) => machine.power_cycle(PowerOn::RunningGamesSettings, save),
            None => machine.power_cycle(PowerOn::PlayersSettings, context.own_game.save()),
        }
        machine.pack_state(&machine.save_state())
    })
}
