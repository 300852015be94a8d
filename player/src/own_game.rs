//! The game that a player has outside any match, and the one holder of their battery save.

use contra_machine::{History, Machine, PowerOn, Runner, SaveOwner};

/// The game that a player has outside any match. Its state is in the [`Runner`], unless it is set aside.
///
/// It is set aside while they play a *borrowed* game alone: one that they have taken over from a match, or loaded from
/// another player's state. `borrowed_game.rs` has the rest of that.
pub(crate) struct OwnGame<M: Machine> {
    /// The player's own battery save. Only [`Self::store_save`] and [`Self::replace_save`] change it.
    save: Vec<u8>,
    has_save_changed: bool,
    set_aside: Option<(M::State, Borrowing)>,
    /// Of the game that is played alone, for an edge that lets the player rewind. It has no state from before a change of
    /// game or save, so rewinding never brings one save into another's place.
    pub(crate) history: Option<History<M>>,
}

/// How a player has come by a borrowed game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Borrowing {
    /// It is a match's game, and they are the host of its room until they leave that.
    TakenOver,
    /// They have loaded it from a state, and play it until a reset or until they load a state of their own.
    Loaded,
}

impl<M: Machine> OwnGame<M> {
    pub(crate) fn new(machine: &M) -> Self {
        Self { save: machine.battery().to_vec(), has_save_changed: false, set_aside: None, history: None }
    }

    pub(crate) fn save(&self) -> &[u8] {
        &self.save
    }

    pub(crate) fn borrowing(&self) -> Option<Borrowing> {
        self.set_aside.as_ref().map(|&(_, borrowing)| borrowing)
    }

    pub(crate) fn has_taken_over(&self) -> bool {
        self.borrowing() == Some(Borrowing::TakenOver)
    }

    pub(crate) fn take_save_change(&mut self) -> bool {
        std::mem::take(&mut self.has_save_changed)
    }

    /// The only way by which a game, alone or in a match, writes to the player's save. Returns whether that changes it.
    pub(crate) fn store_save(&mut self, battery: &[u8]) -> bool {
        // A state from a copy of the game with another header may have a longer or shorter save.
        let len = self.save.len().min(battery.len());
        let is_change = self.save[..len] != battery[..len];
        if is_change {
            self.save[..len].copy_from_slice(&battery[..len]);
            self.has_save_changed = true;
        }
        is_change
    }

    /// For a save that the edge has read. It doesn't reach the game until [`Self::put_save_in_game`].
    pub(crate) fn replace_save(&mut self, save: &[u8]) {
        let len = self.save.len().min(save.len());
        self.save[..len].copy_from_slice(&save[..len]);
    }

    pub(crate) fn forget_history(&mut self) {
        if let Some(history) = &mut self.history {
            history.clear();
        }
    }

    /// Whether it is kept as a state, while the machine has another game.
    pub(crate) fn is_waiting(&self, runner: &Runner<M>) -> bool {
        self.set_aside.is_some() || runner.has_parked_own_game()
    }

    /// Lets `work` use the game and the player's save, wherever the game is.
    fn with_game<T>(&mut self, runner: &mut Runner<M>, work: impl FnOnce(&mut M, &[u8]) -> T) -> T {
        let Some((state, _)) = &mut self.set_aside else {
            return runner.with_own_game(|machine| work(machine, &self.save));
        };
        runner.then_restore(|machine| {
            machine.load_state(state);
            let result = work(machine, &self.save);
            machine.save_state_into(state);
            result
        })
    }

    pub(crate) fn state(&mut self, runner: &mut Runner<M>) -> M::State {
        self.with_game(runner, |machine, _| machine.save_state())
    }

    pub(crate) fn put_save_in_game(&mut self, runner: &mut Runner<M>) {
        self.forget_history();
        self.with_game(runner, M::set_battery);
    }

    /// Makes that state the game, if the game is waiting.
    pub(crate) fn replace_waiting_game(&mut self, runner: &mut Runner<M>, state: &M::State) {
        if self.is_waiting(runner) {
            self.with_game(runner, |machine, _| machine.load_state(state));
        }
    }

    /// Goes on from a state, whose battery RAM replaces the player's save.
    pub(crate) fn load(&mut self, runner: &mut Runner<M>, state: &M::State) {
        self.forget_history();
        runner.return_to_own_game();
        runner.set_owner(SaveOwner::ThisPlayer);
        runner.machine_mut().load_state(state);
        self.set_aside = None;
        self.store_save(M::battery_in(state));
    }

    /// Starts again from the player's own save.
    pub(crate) fn power_cycle(&mut self, runner: &mut Runner<M>) {
        self.forget_history();
        runner.return_to_own_game();
        runner.set_owner(SaveOwner::ThisPlayer);
        runner.machine_mut().power_cycle(PowerOn::PlayersSettings, &self.save);
        self.set_aside = None;
    }

    /// Sets the game aside, unless it is already, and goes on from a borrowed state.
    pub(crate) fn borrow(&mut self, runner: &mut Runner<M>, state: &M::State, borrowing: Borrowing) {
        self.forget_history();
        runner.return_to_own_game();
        let own = self.set_aside.take().map_or_else(|| runner.machine().save_state(), |(own, _)| own);
        self.set_aside = Some((own, borrowing));
        runner.set_owner(SaveOwner::AnotherPlayer);
        runner.machine_mut().load_state(state);
    }

    /// For a host whose match was their own game up to that state, and now goes on from another player's.
    pub(crate) fn set_aside_at(&mut self, state: &M::State) {
        self.set_aside = Some((state.clone(), Borrowing::TakenOver));
    }

    /// The game that was set aside takes the borrowed one's place in the runner. Returns the borrowed one.
    pub(crate) fn end_borrowing(&mut self, runner: &mut Runner<M>) -> Option<M::State> {
        let (own, _) = self.set_aside.take()?;
        self.forget_history();
        let borrowed = runner.with_own_game(|machine| machine.save_state());
        runner.set_owner(SaveOwner::ThisPlayer);
        runner.with_own_game(|machine| machine.load_state(&own));
        Some(borrowed)
    }
}
