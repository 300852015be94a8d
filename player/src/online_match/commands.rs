//! What a host can do to everyone's game: reset it, start it, take it back, load a state, and change the cheats
//! or the pads that are plugged in.

use contra_machine::{Command, Controls, Machine, Output, PowerOn};
use contra_netplay::Frame;

use super::{play::Match, save_in_match::SaveAfterLoad};
use crate::{
    context::Context,
    notice::{KeptSave, Notice},
};

impl<M: Machine> Match<M> {
    /// Presses the reset button. The match keeps its save, whoever's that is.
    pub(crate) fn reset(&mut self, context: &mut Context<M>) {
        self.send_load(context);
        if context.runner.machine().resets_alike() {
            return self.send_command(context, &Command::Reset);
        }
        let packed = context.runner.then_restore(|machine| {
            machine.reset();
            // It may have put the reset off until its next frame. A fault is for the real frame to find.
            let _ = machine.run_frame(&Controls::default(), Output::default());
            machine.pack_state(&machine.save_state())
        });
        self.send_command(context, &Command::ResetTo(packed));
    }

    /// The match keeps its save. One that is not this player's own game keeps its settings too.
    pub(crate) fn start_from_power_on(&mut self, context: &mut Context<M>) {
        self.send_load(context);
        let power_on = if self.stays_own_game() { PowerOn::PlayersSettings } else { PowerOn::RunningGamesSettings };
        let packed = context.runner.then_restore(|machine| {
            machine.power_cycle(power_on, self.save().battery());
            machine.pack_state(&machine.save_state())
        });
        self.send_command(context, &Command::StartKeepingSave(packed));
    }

    /// Whether the game has stood still since its last confirmed frame, so that nothing is saved after that.
    pub(crate) fn is_paused_for_good(&self) -> bool {
        let last = self.session.confirmed().0.checked_sub(1).map(Frame);
        last.is_some_and(|last| self.session.confirmed_input(last).is_paused())
    }

    /// For a game that [`Self::is_paused_for_good`]. The save goes back with it, and a copy of the later one is kept.
    pub(crate) fn go_back(&mut self, context: &mut Context<M>, seconds: u8) {
        self.send_load(context);
        let Some((command, battery)) = self.history.command_to_go_back(context.runner.machine(), seconds) else {
            return context.notify(Notice::NothingToGoBackTo);
        };
        // The state must not overtake another command, which may put the match on another save.
        if self.unsent_load.is_some() || self.session.has_open_changes() || !self.session.command(command.clone()) {
            return context.notify(Notice::TooManyChanges);
        }
        self.history.own_command = Some(command);
        if battery != self.save().battery() {
            context.keep_save(KeptSave::BeforeGoingBack, self.save().battery().to_vec());
            self.save.save.note_alteration();
        }
    }

    /// Plugs pads in for that many players, as the game runs.
    pub(crate) fn plug_in_for(&mut self, context: &mut Context<M>, players: u8) {
        self.send_load(context);
        let packed = context.runner.then_restore(|machine| {
            machine.load_state(self.confirmed_state());
            machine.plug_in_for(players);
            machine.pack_state(&machine.save_state())
        });
        self.send_command(context, &Command::PlugIn(packed));
    }

    pub(crate) fn set_cheats(&mut self, context: &mut Context<M>, cheats: Vec<M::Cheat>) {
        self.send_load(context);
        if cheats.iter().any(|cheat| !context.runner.machine().cheats().contains(cheat)) {
            self.save.save.note_alteration();
        }
        self.unsent_cheats = Some(cheats);
        self.send_cheats();
    }

    pub(super) fn send_cheats(&mut self) {
        if let Some(cheats) = &self.unsent_cheats
            && self.unsent_load.is_none()
            && self.session.command(Command::Cheats(cheats.clone()).encode())
        {
            self.unsent_cheats = None;
        }
    }

    /// Whether the session has room for that state now. If not, the player is told.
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
    pub(crate) fn load(&mut self, context: &mut Context<M>, state: M::State, save: SaveAfterLoad) {
        match save {
            SaveAfterLoad::Own => _ = context.own_game.store_save(M::battery_in(&state)),
            SaveAfterLoad::Kept => self.save.save.note_alteration(),
            // If the host changes before the load is confirmed here, the owner must not take this save for theirs.
            SaveAfterLoad::AnotherPlayers => self.save.save.record.count_alteration(),
        }
        self.unsent_load = Some((state, save));
    }

    /// If the session has filled up since the state was loaded, the state waits, and no other command overtakes it.
    pub(super) fn send_load(&mut self, context: &mut Context<M>) {
        let Some((state, save)) = self.unsent_load.take() else { return };
        let packed = context.runner.then_restore(|machine| {
            machine.load_state(&state);
            match save {
                SaveAfterLoad::Own => machine.set_battery(context.own_game.save()),
                // The state's save may be this player's own, which is not for the others to see.
                SaveAfterLoad::Kept => machine.set_battery(self.save().battery()),
                SaveAfterLoad::AnotherPlayers => {}
            }
            machine.pack_state(&machine.save_state())
        });
        let command = if save == SaveAfterLoad::Kept { Command::LoadKeepingSave } else { Command::<M::Cheat>::Load };
        let bytes = command(packed).encode();
        if !self.session.command(bytes.clone()) {
            self.unsent_load = Some((state, save));
        } else if save == SaveAfterLoad::AnotherPlayers {
            self.save.borrowing_load = Some(bytes);
        }
    }

    fn send_command(&mut self, context: &mut Context<M>, command: &Command<M::Cheat>) {
        if self.unsent_load.is_some() || !self.session.command(command.encode()) {
            context.notify(Notice::TooManyChanges);
        }
    }
}
