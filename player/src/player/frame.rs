//! One frame, from the player's buttons to the machine.

use std::time::Duration;

use contra_machine::{Buttons, Controls, History, Machine, RunAhead, WantedOutput, buttons};
use contra_netplay::{
    Aim, SEATS,
    room::{NetCommand, NetEvent, Role},
    session::Visibility,
};

use super::state::Player;
use crate::{
    event::Event,
    mode::{GameOnScreen, Mode},
    notice::Notice,
    storage::JobResult,
    ui::{Press, TALK_BUTTON},
    voice::TalkInput,
};

/// Checking a peer's state takes as long as running a frame. After this long, the remaining events wait for the next
/// frame, so that no peer can stall this one.
const TIME_FOR_NETWORK_EVENTS: Duration = Duration::from_millis(4);
/// A player who rewinds goes back by this much on every other frame, which is twice as fast as they played.
const REWIND_STEP: Duration = Duration::from_millis(67);

/// What an edge knows at the start of a frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameInput {
    /// What is held on each of this computer's controllers.
    pub held: [Buttons; SEATS],
    /// A key that has been typed, for the room screen.
    pub key: Option<Press>,
    /// Where this computer's light gun points, if it has one. It goes with the first controller's pad.
    pub light_gun: Option<Aim>,
    /// What the edge will use of the output.
    pub wanted: WantedOutput,
    /// Whether the first controller's presses may be taken for the room screen.
    pub allows_room_screen: bool,
    /// The edge is running slowly on purpose.
    pub is_slow_motion: bool,
    /// The edge is running ahead by itself, so the game's lag is taken out already.
    pub edge_runs_ahead: bool,
    /// Whether the button for rewinding is held. It works for a player who is in no room. An edge with no such button gives
    /// `None`, and no states are kept for it.
    pub rewinds: Option<bool>,
}

impl Default for FrameInput {
    fn default() -> Self {
        Self {
            held: [0; SEATS],
            key: None,
            light_gun: None,
            wanted: WantedOutput { picture: true, sound: true },
            allows_room_screen: true,
            is_slow_motion: false,
            edge_runs_ahead: false,
            rewinds: None,
        }
    }
}

impl<M: Machine> Player<M> {
    /// Plays one frame of whatever the player is doing, or holds the game for one.
    pub fn run_frame(&mut self, input: &FrameInput) {
        self.context.is_slow_motion = input.is_slow_motion;
        self.context.events.extend(self.startup_notices.drain(..).map(Event::Notice));
        self.age_recent_choice();
        let mut input_for_game = self.feed_room_screen(input);
        // Before the input is sent, so that both leave in one packet.
        self.talk(self.hotkeys.for_menus(input.held[0]));
        self.take_job_results();
        self.pick_interrupted_game();
        self.update_picked_game();
        self.update_room();
        self.update_nearby();
        let presence = self.context.settings.presence.then_some(self.context.settings.routes);
        self.context.friends.update_presence(&mut *self.context.network, presence);
        self.apply_machine_settings();

        let now = self.context.now();
        if let Some(room) = self.mode.room() {
            room.begin_frame(&mut self.context, now);
        }
        self.take_network_events();

        let stretch = self.mode.match_on_screen().map_or(0.0, |current| current.session.sound_trim().into());
        self.context.runner.begin_output(input.wanted, stretch);
        self.context.runner.set_run_ahead(self.run_ahead_for(input));
        self.in_room(|room, context| room.run_frame(context, now, input_for_game.held, input_for_game.light_gun));
        if let Mode::Playback(viewer) = &mut self.mode
            && let Err(stopped) = viewer.run_frame(&mut self.context, input_for_game.held[0])
        {
            // The button that has ended it is not for the game.
            self.swallowed |= input.held[0];
            input_for_game.held[0] = 0;
            self.leave_replay(stopped);
        }
        let holds_picture = self.mode.room().is_some_and(|room| room.holds_picture(&self.context));
        if self.game_on_screen() == GameOnScreen::Own && !holds_picture && !self.is_stand_in_in_machine() {
            self.run_own_game(&input_for_game);
        }
        let leads_game = self.role().is_none_or(|role| role == Role::Host) && self.is_own_game_on_screen();
        // A room's game gives way to the player's own copy with no warning, while they may be holding any other button.
        let sign_of_play = if self.is_game_rooms_choice { buttons::START } else { Buttons::MAX };
        self.has_played_picked_game |=
            self.context.is_game_picked && leads_game && input_for_game.held[0] & sign_of_play != 0;
        if !matches!(self.mode, Mode::Solo) {
            self.context.own_game.forget_history();
        }
        self.context.runner.end_output();
        self.follow_hosts_cheats();
        self.follow_room();

        if self.role_known_to_edge != self.role() {
            self.role_known_to_edge = self.role();
            self.context.events.push_back(Event::RoleChanged(self.role_known_to_edge));
        }
    }

    fn run_ahead_for(&self, input: &FrameInput) -> RunAhead {
        match self.context.settings.run_ahead {
            _ if self.game_on_screen().is_only_watched() => RunAhead::Off,
            RunAhead::Auto if input.edge_runs_ahead => RunAhead::Off,
            chosen => chosen,
        }
    }

    fn talk(&mut self, held: Buttons) {
        let room = self.mode.room().filter(|room| room.is_entered() && room.role() != Role::Spectator);
        let input = TalkInput {
            has_seat: room.is_some(),
            holds_button: held & TALK_BUTTON != 0,
            watches_meter: self.room_screen.shows_meter(),
        };
        let has_listeners = room.is_some_and(|room| room.current_match().is_some());
        let context = &mut self.context;
        let mode = context.voice.talk_mode(context.settings.voice.policy, input);
        let mut send = |voice| {
            if has_listeners {
                context.network.send(NetCommand::Voice(voice));
            }
        };
        if let Err(why) = context.voice.device.talk(mode, context.settings.voice, &mut send) {
            context.notify(Notice::MicrophoneFailed(why));
        }
    }

    fn take_job_results(&mut self) {
        while let Some(result) = self.context.storage.poll(self.context.now()) {
            match result {
                JobResult::Notice(notice) | JobResult::Answer(notice) => self.context.notify(notice),
                JobResult::KeptBeforeUsing { at, name } => self.use_found_save(at, Some(name)),
                JobResult::OwnSaveKept { name } => self.use_offered_save(name),
                JobResult::ReplaysListed(rows) => self.replays = rows,
                JobResult::ReplayOpened { replay, is_own } => self.play_replay(replay, is_own),
                JobResult::PickedStateRead(slot, packed) => self.load_picked_state(slot, &packed),
            }
        }
    }

    fn take_network_events(&mut self) {
        let deadline = self.context.now() + TIME_FOR_NETWORK_EVENTS;
        while let Some(event) = self.context.network.poll() {
            match event {
                NetEvent::SetupMessage(text) => self.context.notify(Notice::TextFromEdge(text)),
                NetEvent::PresenceFailed(failure) => self.context.notify(Notice::PresenceFailed(failure)),
                NetEvent::FriendSeen(key, status) => {
                    if let Some(invitation) = self.context.friends.note_status(key, status) {
                        self.context.notify(invitation);
                    }
                }
                NetEvent::RoomsNearby(rooms) => self.rooms_nearby = rooms,
                about_room => _ = self.in_room(|room, context| room.handle(context, about_room)),
            }
            if self.context.now() >= deadline {
                break;
            }
        }
    }

    fn run_own_game(&mut self, input: &FrameInput) {
        let context = &mut self.context;
        // What this frame saves is stored, so it must never be run on a state that a match has left in the machine.
        context.runner.return_to_own_game();
        let may_rewind = input.rewinds.is_some() && matches!(self.mode, Mode::Solo);
        if may_rewind && input.rewinds == Some(true) {
            return self.rewind();
        }
        let mut pads = input.held.map(|held| context.runner.machine().pad_for(held));
        pads[0].light_gun = input.light_gun;
        if let Some(room) = self.mode.room() {
            pads = room.pads_when_alone(context, pads);
        }
        if context.runner.run_frame(&Controls { pads }, Visibility::Shown).is_err() {
            context.notify(Notice::BrokeDownAlone);
            context.power_cycle();
        }
        context.store_what_game_has_saved();
        if may_rewind {
            let machine = context.runner.machine();
            let history = context.own_game.history.get_or_insert_with(|| History::new(machine, REWIND_STEP));
            history.add_frame(|state| machine.save_state_into(state));
        }
    }

    /// The save goes back with the game.
    fn rewind(&mut self) {
        let context = &mut self.context;
        self.has_just_rewound = !self.has_just_rewound;
        if let Some(history) = context.own_game.history.as_mut().filter(|_| self.has_just_rewound)
            && let Some(state) = history.go_back(REWIND_STEP)
        {
            context.runner.machine_mut().load_state(state);
            context.runner.show_still();
            context.store_what_game_has_saved();
        }
    }
}
