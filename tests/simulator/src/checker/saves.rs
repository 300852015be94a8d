//! Whatever a game saves reaches a disk, and a player's own save only ever goes forward, unless they choose otherwise.
//!
//! Whose save is whose is not taken from the player. The toy console reports which save each one was made from, so that
//! saves form a family tree.

use std::collections::{HashMap, HashSet};

use contra_machine::{Command, Machine};
use contra_netplay::{Frame, room::Role};
use contra_player::{GameOnScreen, Player, storage::Folder};

use crate::{disk::Disk, toy::Toy, world::World};

/// A toy battery's bytes. A game with no battery has 0.
type Save = u64;

fn save_in(battery: &[u8]) -> Save {
    battery.first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

/// The save that each was made from.
#[derive(Default)]
struct FamilyTree(HashMap<Save, Save>);

impl FamilyTree {
    /// From the save itself back.
    fn line_of(&self, save: Save) -> impl Iterator<Item = Save> {
        std::iter::successors(Some(save), |save| self.0.get(save).copied())
    }

    fn descends(&self, save: Save, ancestor: Save) -> bool {
        self.line_of(save).any(|earlier| earlier == ancestor)
    }
}

/// A change of a player's stored save.
struct Change {
    /// The new save must descend from one of these.
    from: Vec<Save>,
    to: Save,
    /// What has gone wrong if it doesn't.
    failure: &'static str,
}

/// Follows one computer's stored save through every call to its player.
#[derive(Default)]
pub(crate) struct SaveChecker {
    /// As far as this computer's console has made them.
    tree: FamilyTree,
    /// After the last call.
    stored: Save,
    ever_stored: HashSet<Save>,
    changes: Vec<Change>,
    /// The saves of the states that the player has just loaded, or has loaded in this match, and those that they replace.
    loaded: Vec<Save>,
    /// The saves that the player has loaded as a host, and whose frames they have not confirmed. A successor may do that.
    unconfirmed_loads: Vec<Save>,
    /// The game on screen is known to be the player's own.
    is_own_game: bool,
    /// The player hosts a match, whose save has been in their own at some time.
    has_stored_hosted_match: bool,
    was_hosting: bool,
    /// The player has chosen Use save, which replaces their save if a copy of it is kept.
    has_chosen_to_replace: bool,
    /// The player has taken a match back. They go on from there even if they leave before that is confirmed.
    has_chosen_to_go_back: bool,
    /// The save of the game that the player leads, alone or as the host.
    led: Option<Save>,
    /// Saves that they led and have left. Each must be on a disk once the jobs have run.
    left_before_jobs: Vec<Save>,
    left: Vec<Save>,
    first_failure: Option<&'static str>,
}

impl SaveChecker {
    /// A game has been loaded with this save.
    pub(crate) fn start(&mut self, stored: &[u8]) {
        self.stored = save_in(stored);
        self.ever_stored.insert(self.stored);
        self.is_own_game = true;
    }

    /// What was not on the disk yet is lost, through no fault of the player.
    pub(crate) fn crash(&mut self) {
        self.led = None;
        self.left_before_jobs.clear();
    }

    /// The game has been closed.
    pub(crate) fn quit(&mut self) {
        self.left_before_jobs.extend(self.led.take());
    }

    pub(crate) fn note_jobs_run(&mut self, disk: &Disk) {
        if disk.is_full || !disk.folders.contains(&Folder::Save) {
            self.left_before_jobs.clear();
        } else if !disk.is_stalled {
            self.left.append(&mut self.left_before_jobs);
        }
    }

    /// A state brings its save with it, which is the first of three ways for a save to go back.
    pub(crate) fn note_load(&mut self, battery: &[u8]) {
        self.loaded.extend([self.stored, save_in(battery)]);
    }

    /// Use save is the third.
    pub(crate) fn note_use_save(&mut self) {
        self.has_chosen_to_replace = true;
    }

    pub(crate) fn note_going_back(&mut self) {
        self.has_chosen_to_go_back = true;
    }

    pub(crate) fn add_saves_made(&mut self, toy: &mut Toy) {
        self.tree.0.extend(toy.saves_made.drain(..).map(|(new, old)| (save_in(&new), save_in(&old))));
    }

    /// `newly_confirmed` is the first frame that has been confirmed during this call, if it was a frame of the frontend's.
    pub(crate) fn check(&mut self, player: &Player<Toy>, newly_confirmed: Option<Frame>, stored: &[u8], disk: &Disk) {
        let (stored, on_screen) = (save_in(stored), player.game_on_screen());
        let current = player.current_match().filter(|_| matches!(on_screen, GameOnScreen::Match(_)));
        let state = current.as_ref().map_or(&player.machine().state, |it| it.rollback.state(it.session.confirmed()));
        let save = save_in(state.memory.battery());
        let is_hosting = on_screen == GameOnScreen::Match(Role::Host);

        // The saves that may be stored now.
        let mut final_saves = vec![save];
        if let (Some(current), Some(first)) = (&current, newly_confirmed) {
            for frame in first.until(current.session.confirmed()) {
                final_saves.push(save_in(Toy::battery_in(current.rollback.state(frame))));
                let command = current.session.confirmed_input(frame).command.as_deref().map(Command::<u8>::decode);
                let brings_save = matches!(command, Some(Ok(Command::Load(_))));
                // The second way for a save to go back. It must still reach a disk first.
                if matches!(command, Some(Ok(Command::GoBack(_)))) {
                    self.loaded.push(save_in(Toy::battery_in(current.rollback.state(frame + 1))));
                }
                if brings_save && is_hosting && self.was_hosting && !self.has_stored_hosted_match {
                    self.fail("has taken the place of a match's");
                }
                if brings_save {
                    // The game may save in the frame of the load.
                    let after = save_in(Toy::battery_in(current.rollback.state(frame + 1)));
                    self.unconfirmed_loads.retain(|&load| !self.tree.line_of(after).take(2).any(|save| save == load));
                }
            }
        }
        if stored != self.stored {
            // A guest's state takes the place of the one that the host has confirmed earlier in the same frame.
            let has_adopted = is_hosting && self.was_hosting && state.written.is_some();
            let is_final = final_saves.contains(&stored) || self.loaded.contains(&stored) || has_adopted;
            self.note_change(on_screen, stored, is_final, disk);
            if is_hosting && self.loaded.contains(&stored) && !final_saves.contains(&stored) {
                self.unconfirmed_loads.push(stored);
            }
        }

        let is_in_no_room = player.role().is_none() && on_screen == GameOnScreen::Own;
        self.is_own_game |= is_in_no_room && save == stored;
        self.is_own_game &= !state.is_borrowed && on_screen.may_be_changed();
        // A state that a host has loaded is stored at once, and reaches the match some frames later.
        if self.is_own_game && save != stored && (newly_confirmed.is_some() || !is_hosting) {
            self.fail(if is_hosting { "is not that of the last confirmed frame" } else { "is not that of their game" });
        }
        self.has_stored_hosted_match = is_hosting && (self.has_stored_hosted_match || final_saves.contains(&stored));
        self.was_hosting = is_hosting;
        if !is_hosting {
            self.loaded.clear();
        }

        let plays_on = current.is_some_and(|it| it.session.is_playing_on());
        let led = (on_screen.may_be_changed() || plays_on).then_some(save);
        let earlier = std::mem::replace(&mut self.led, led);
        let is_left = |earlier: &Save| led.is_none_or(|led| !self.tree.descends(led, *earlier));
        self.left_before_jobs.extend(earlier.filter(is_left));
    }

    fn note_change(&mut self, on_screen: GameOnScreen, stored: Save, is_final: bool, disk: &Disk) {
        let earlier = std::mem::replace(&mut self.stored, stored);
        self.ever_stored.insert(stored);
        let failure = match on_screen {
            _ if on_screen.is_only_watched() => return self.fail("changed in a game that they only watched"),
            GameOnScreen::Match(_) if !is_final => return self.fail("is not that of the last confirmed frame"),
            GameOnScreen::Match(Role::Guest) => "changed in another's game",
            GameOnScreen::Own | GameOnScreen::Match(_) | GameOnScreen::Replay => "has lost what was confirmed",
        };
        let mut from = [&self.loaded[..], &[earlier]].concat();
        if !self.was_hosting {
            // Such a load can explain only the first change after the player has stopped hosting, and only in a match.
            let loads = std::mem::take(&mut self.unconfirmed_loads);
            if matches!(on_screen, GameOnScreen::Match(_)) {
                from.extend(loads);
            }
        }
        if self.has_chosen_to_replace && !self.tree.descends(stored, earlier) {
            // The game may have saved once more while the copy was being written.
            let is_kept = |kept| self.tree.line_of(earlier).take(10).any(|save| save == kept);
            if kept_saves(disk).any(is_kept) {
                self.has_chosen_to_replace = false;
                from.push(stored);
            }
        }
        if self.tree.descends(earlier, stored) && std::mem::take(&mut self.has_chosen_to_go_back) {
            from.push(stored);
        }
        self.changes.push(Change { from, to: stored, failure });
    }

    fn fail(&mut self, failure: &'static str) {
        self.first_failure.get_or_insert(failure);
    }
}

fn kept_saves(disk: &Disk) -> impl Iterator<Item = Save> {
    disk.files_starting(Folder::Save, "saves/").into_iter().map(|(_, battery)| save_in(battery))
}

impl World {
    /// After every call to a player:
    ///
    /// - A save that they stored was that of a confirmed frame, and went on from the one that they had. It went back, or
    ///   became another's, only where they loaded a state or chose Use save, or the match went back.
    /// - In their own game, alone or as its host, the stored save was the game's.
    /// - A host who didn't store the match's save didn't replace it.
    /// - A save that a host or a player alone moved away from is on some disk, or a later one is.
    pub fn check_saves(&self) -> Result<(), String> {
        let checkers = || self.computers.iter().map(|computer| (computer.name, &computer.save_checker));
        let tree = FamilyTree(checkers().flat_map(|(_, checker)| checker.tree.0.clone()).collect());
        let mut on_disk = HashSet::new();
        for computer in &self.computers {
            for save in kept_saves(&computer.disk).chain(computer.save_checker.ever_stored.iter().copied()) {
                // Stops at the first that is known, whose own line is known too.
                tree.line_of(save).all(|earlier| on_disk.insert(earlier));
            }
        }
        for (name, checker) in checkers() {
            let is_wrong = |change: &&Change| !tree.line_of(change.to).any(|earlier| change.from.contains(&earlier));
            if let Some(failure) = checker.first_failure.or(checker.changes.iter().find(is_wrong).map(|it| it.failure))
            {
                return Err(format!("{name}'s save {failure}"));
            }
            if !checker.left.iter().all(|save| on_disk.contains(save)) {
                return Err(format!("what {name}'s game saved has reached no disk"));
            }
        }
        Ok(())
    }
}
