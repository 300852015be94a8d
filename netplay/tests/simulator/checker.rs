//! Judges a finished world: each machine against one that never rolls back, and all against each other.

use std::collections::{BTreeMap, BTreeSet};

use contra_netplay::{
    Frame, Pad,
    session::{Event, Step},
    wire::CloseReason,
};

use crate::{
    machine::{ConfirmedRun, Machine},
    network::secs,
    toy,
    world::{HOST, World},
};

fn check_states(who: usize, run: &ConfirmedRun) -> Result<(), String> {
    let mut state = run.first_state;
    for (frame, (_, input, confirmed)) in run.first.until(Frame(u32::MAX)).zip(&run.frames) {
        state = toy::step(state, input).0;
        if state != *confirmed {
            return Err(format!("machine {who} confirmed a wrong state after {frame:?}"));
        }
    }
    Ok(())
}

impl World {
    /// No two players confirm different input or states for one frame of one match, spectators see only what a player
    /// has confirmed, and no one has been dropped for a fault.
    pub(crate) fn check_history(&self) -> Result<(), String> {
        let (mut ledger, mut watched) = (BTreeMap::new(), Vec::new());
        for (who, machine) in self.machines.iter().enumerate() {
            for run in &machine.confirmed_runs {
                check_states(who, run)?;
                for (frame, (match_id, input, state)) in run.first.until(Frame(u32::MAX)).zip(&run.frames) {
                    if machine.pads == 0 {
                        watched.push((frame, state));
                        continue;
                    }
                    let (first, earlier) = ledger.entry((match_id, frame)).or_insert((who, (input, state)));
                    if *earlier != (input, state) {
                        return Err(format!("machines {first} and {who} differ on {frame:?}: {earlier:?}, {input:?}"));
                    }
                }
            }
        }
        let played = BTreeSet::from_iter(ledger.iter().map(|(&(_, frame), &(_, (_, state)))| (frame, state)));
        if let Some((frame, _)) = watched.iter().find(|seen| !played.contains(seen)) {
            return Err(format!("a spectator saw what no one played on {frame:?}"));
        }
        let is_fault = |event: &&Event| {
            matches!(
                event,
                Event::Desync(_) | Event::SpectatorDesync | Event::Ended { reason: CloseReason::Violation, .. }
            )
        };
        let fault = self.machines.iter().flat_map(|machine| &machine.events).find(is_fault);
        fault.map_or(Ok(()), |event| Err(format!("{event:?}")))
    }

    /// All who are up play at full speed, and the players go on agreeing.
    pub(crate) fn converges(&mut self) -> Result<(), String> {
        let progress = |machine: &Machine| match machine.pads {
            0 => machine.steps.iter().filter(|step| matches!(step, Step::Advanced { .. })).count() / 50,
            _ => machine.count(|event| matches!(event, Event::Agreed { .. })),
        };
        let before = Vec::from_iter(self.machines.iter().map(progress));
        let after = Vec::from_iter(self.play(secs(5)).machines.iter().map(progress));
        let keeps_up = |who: usize| self.rooms[who].is_down || after[who] >= before[who] + 5;
        self.everyone().all(keeps_up).then_some(()).ok_or(format!("progress went from {before:?} to {after:?} in 5 s"))
    }

    /// Lets go of the pads, and plays until that is confirmed. Each press must then be in the game, once and in order.
    pub(crate) fn kept_every_press(&mut self) -> Result<(), String> {
        self.machines.iter_mut().for_each(|machine| machine.pad_change_chance = 0.0);
        self.play(secs(2));
        for (who, (machine, room)) in self.machines.iter().zip(&self.rooms).enumerate() {
            for (pad, seat) in (0..).zip(room.place.1.iter()) {
                let frames = self.machines[HOST].confirmed_runs.iter().flat_map(|run| &run.frames);
                let played = frames.map(|(_, input, _)| Pad(input.pads[seat.index()].0.rotate_right(pad)));
                let mut played = Vec::from_iter([Pad(0)].into_iter().chain(played));
                played.dedup();
                if played[1..] != machine.pressed {
                    let (pressed, got) = (machine.pressed.len(), played.len() - 1);
                    return Err(format!("machine {who} pressed {pressed} changes, and the game got {got}"));
                }
            }
        }
        Ok(())
    }
}
