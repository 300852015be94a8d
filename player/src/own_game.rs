//! The game that a player has outside any match, and the one owner of their battery save.

use contra_machine::{Machine, PowerOn, Runner, SaveOwner};

/// The game that a player has outside any match. Its state is in the [`Runner`].
///
/// It is usually played on the player's own save. After they have loaded another player's state, or gone on with another
/// player's match, it is played on a copy of that player's save instead, and nothing that it saves is stored.
pub(crate) struct OwnGame<M: Machine> {
    /// The player's own battery save. Only [`Self::store_save`] and [`Self::replace_save`] change it.
    save: Vec<u8>,
    has_save_changed: bool,
    save_owner: SaveOwner,
    /// The player's own game, kept while they go on with another's match. It counts only while `save_owner` is
    /// `AnotherPlayer`.
    game_before_takeover: Option<M::State>,
}

impl<M: Machine> OwnGame<M> {
    pub(crate) fn new(machine: &M) -> Self {
        let save = machine.battery().to_vec();
        Self { save, has_save_changed: false, save_owner: SaveOwner::ThisPlayer, game_before_takeover: None }
    }

    pub(crate) fn save(&self) -> &[u8] {
        &self.save
    }

    pub(crate) fn save_owner(&self) -> SaveOwner {
        self.save_owner
    }

    pub(crate) fn take_save_change(&mut self) -> bool {
        std::mem::take(&mut self.has_save_changed)
    }

    /// The only way by which a game, alone or in a match, writes to the player's save.
    pub(crate) fn store_save(&mut self, battery: &[u8], owner: SaveOwner) {
        // A state from a copy of the game with another header may have a longer or shorter save.
        let len = self.save.len().min(battery.len());
        if owner == SaveOwner::ThisPlayer && self.save[..len] != battery[..len] {
            self.save[..len].copy_from_slice(&battery[..len]);
            self.has_save_changed = true;
        }
    }

    /// For a save that the edge has read. It doesn't reach the machine until [`Self::put_save_in_machine`].
    pub(crate) fn replace_save(&mut self, save: &[u8]) {
        let len = self.save.len().min(save.len());
        self.save[..len].copy_from_slice(&save[..len]);
    }

    pub(crate) fn put_save_in_machine(&self, runner: &mut Runner<M>) {
        if self.save_owner == SaveOwner::ThisPlayer {
            runner.with_own_game(|machine| machine.set_battery(&self.save));
        }
    }

    /// Goes on from a state. If `owner` is this player, the state's battery RAM replaces their save.
    pub(crate) fn load(&mut self, runner: &mut Runner<M>, state: &M::State, owner: SaveOwner) {
        runner.return_to_own_game();
        runner.machine_mut().load_state(state);
        self.save_owner = owner;
        self.store_save(M::battery_in(state), owner);
    }

    /// A game on another player's save goes back to this player's.
    pub(crate) fn reset(&mut self, runner: &mut Runner<M>) {
        match self.save_owner {
            SaveOwner::ThisPlayer => runner.machine_mut().reset(),
            SaveOwner::AnotherPlayer => self.power_cycle(runner),
        }
    }

    /// Starts again from the player's own save.
    pub(crate) fn power_cycle(&mut self, runner: &mut Runner<M>) {
        runner.return_to_own_game();
        runner.machine_mut().power_cycle(PowerOn::PlayersSettings, &self.save);
        self.save_owner = SaveOwner::ThisPlayer;
        self.game_before_takeover = None;
    }

    /// Makes `save` the player's own, and starts again from it.
    pub(crate) fn restart_from(&mut self, runner: &mut Runner<M>, save: &[u8]) {
        self.store_save(save, SaveOwner::ThisPlayer);
        self.power_cycle(runner);
    }

    /// Goes on with a game that began as another player's, until [`Self::end_takeover`].
    pub(crate) fn take_over(&mut self, runner: &mut Runner<M>, state: &M::State) {
        runner.return_to_own_game();
        if self.save_owner == SaveOwner::ThisPlayer {
            self.game_before_takeover = Some(runner.machine().save_state());
        }
        self.load(runner, state, SaveOwner::AnotherPlayer);
    }

    pub(crate) fn has_taken_over(&self) -> bool {
        self.game_before_takeover.is_some() && self.save_owner == SaveOwner::AnotherPlayer
    }

    /// Goes back to the game from before [`Self::take_over`], with the save as it is now. Returns the other game.
    pub(crate) fn end_takeover(&mut self, runner: &mut Runner<M>) -> Option<M::State> {
        let own = self.game_before_takeover.take().filter(|_| self.save_owner == SaveOwner::AnotherPlayer)?;
        let taken_over = runner.machine().save_state();
        runner.machine_mut().load_state(&own);
        self.save_owner = SaveOwner::ThisPlayer;
        self.put_save_in_machine(runner);
        Some(taken_over)
    }
}
