//! The player's own game, and the save that belongs to it. It stands still during a match.

use std::path::PathBuf;

use contra_console::{Adapter, Cartridge, Console, Controls, Output, Region, Snapshot};

use crate::{libretro::Frontend, mirrors::Mirrors, options::Options, stopwatch::Stopwatch};

pub(crate) struct Solo {
    pub(crate) console: Console,
    pub(crate) mirrors: Mirrors,
    pub(crate) stopwatch: Stopwatch,
    /// The option as it was at power-on. A state may have brought another region since.
    chosen_region: Option<Region>,
    /// The player's own game, while the console has a match that they have taken over.
    set_aside: Option<Snapshot>,
}

impl Solo {
    pub(crate) fn new(cartridge: &Cartridge, options: &Options, existing_saves: &[PathBuf]) -> Result<Self, String> {
        let region = options.region.unwrap_or(cartridge.region());
        let mut console = Console::new(cartridge, region).map_err(|error| error.to_string())?;
        (console.opposite_directions, console.adapter) = (options.opposite_directions, options.adapter());
        let mirrors = Mirrors::new(&mut console, existing_saves);
        Ok(Self { console, mirrors, stopwatch: Stopwatch::new(), chosen_region: options.region, set_aside: None })
    }

    /// Applies the options that change emulation.
    pub(crate) fn follow(&mut self, options: &Options, adapter: Adapter) {
        (self.console.opposite_directions, self.console.adapter) = (options.opposite_directions, adapter);
        if std::mem::replace(&mut self.chosen_region, options.region) != options.region
            && self.region() != self.console.region()
        {
            self.switch_off_and_on();
        }
    }

    fn region(&self) -> Region {
        self.chosen_region.unwrap_or(self.console.cartridge().region())
    }

    /// Starts again from the player's own save.
    pub(crate) fn switch_off_and_on(&mut self) {
        // The same cartridge has been switched on before.
        let Ok(mut console) = Console::new(self.console.cartridge(), self.region()) else { return };
        console.set_cheats(self.console.cheats());
        (console.opposite_directions, console.adapter) = (self.console.opposite_directions, self.console.adapter);
        self.mirrors.give_save(&mut console);
        self.mirrors.show_ram(&mut console);
        (self.console, self.set_aside) = (console, None);
    }

    /// The same, with a match's cheats and pads.
    pub(crate) fn restart_like(&mut self, console: &Console) {
        self.console.set_cheats(console.cheats());
        self.console.adapter = console.adapter;
        self.switch_off_and_on();
    }

    /// Goes on with a game that began as another player's.
    pub(crate) fn take_over(&mut self, state: &Snapshot) {
        if !self.console.borrowed {
            self.set_aside = Some(self.console.snapshot());
        }
        self.go_to(state);
    }

    pub(crate) fn has_taken_over(&self) -> bool {
        self.set_aside.is_some() && self.console.borrowed
    }

    /// Goes back to the game from before [`Self::take_over`], with the save as it is now. Returns the other game.
    pub(crate) fn hand_back(&mut self) -> Option<Snapshot> {
        let own = self.set_aside.take().filter(|_| self.console.borrowed)?;
        let borrowed = self.console.snapshot();
        self.console.restore(&own);
        self.mirrors.give_save(&mut self.console);
        self.mirrors.show_ram(&mut self.console);
        Some(borrowed)
    }

    pub(crate) fn pack_state(&self) -> Vec<u8> {
        self.console.pack_state(&self.console.snapshot())
    }

    pub(crate) fn take_writes(&mut self) {
        self.mirrors.take_writes(&mut self.console);
    }

    pub(crate) fn run_frame(&mut self, frontend: &Frontend, mut controls: Controls, output: Output) {
        if controls.zapper.is_some() {
            controls.pads[1] = 0;
        }
        if self.stopwatch.run_frame(&mut self.console, controls, output).is_err() {
            frontend.say("The emulated console broke down, so the game restarts. Your save is safe.");
            self.switch_off_and_on();
        }
        self.mirrors.show_own(&mut self.console);
    }

    pub(crate) fn reset(&mut self) {
        if self.console.borrowed { self.switch_off_and_on() } else { self.console.reset() }
    }

    pub(crate) fn go_to(&mut self, state: &Snapshot) {
        self.console.restore(state);
        self.mirrors.show_own(&mut self.console);
    }
}
