//! Judges a finished world: each machine against one that never rolls back, and all against each other.

use std::collections::{BTreeMap, BTreeSet};

use contra_netplay::{
    Pad, Peer,
    session::{Event, Step},
    wire::CloseReason,
};

use crate::{
    history::{Branch, ConfirmedRun, Election},
    machine::Machine,
    network::secs,
    toy,
    world::{HOST, World},
};

/// Each confirmed state must be what the run's input gives with no rollback.
fn check_states(who: usize, run: &ConfirmedRun) -> Result<(), String> {
    let mut state = run.first_state;
    for (frame, confirmed) in run.first.until(run.end()).zip(&run.frames) {
        state = toy::step(state, &confirmed.input).0;
        if state != confirmed.state {
            return Err(format!("machine {who} confirmed a wrong state after {frame:?}"));
        }
    }
    Ok(())
}

impl World {
    /// No two players on one branch have confirmed different input or states for a frame, no election has lost a frame
    /// that it could have kept, spectators have seen only what a player confirmed, and no session has reported a fault.
    pub(crate) fn check_history(&self) -> Result<(), String> {
        self.check_agreement()?;
        for (who, machine) in self.machines.iter().enumerate() {
            for election in &machine.history.elections {
                self.check_election(who, election)?;
            }
        }
        let is_fault = |event: &&Event| {
            matches!(
                event,
                Event::Desync(_) | Event::SpectatorDesync | Event::Ended { reason: CloseReason::Violation, .. }
            )
        };
        match self.machines.iter().flat_map(|machine| &machine.events).find(is_fault) {
            Some(fault) => Err(format!("{fault:?}")),
            None => Ok(()),
        }
    }

    fn check_agreement(&self) -> Result<(), String> {
        let mut first_confirmed = BTreeMap::new();
        let mut watched = Vec::new();
        for (who, machine) in self.machines.iter().enumerate() {
            for run in &machine.history.runs {
                check_states(who, run)?;
                for (frame, confirmed) in run.first.until(run.end()).zip(&run.frames) {
                    if machine.pads == 0 {
                        watched.push((frame, confirmed.state));
                        continue;
                    }
                    let (first, earlier) =
                        first_confirmed.entry((run.origin.branch, frame)).or_insert((who, confirmed));
                    if earlier.input != confirmed.input || earlier.state != confirmed.state {
                        let inputs = [&earlier.input, &confirmed.input];
                        return Err(format!("machines {first} and {who} differ on {frame:?}: {inputs:?}"));
                    }
                }
            }
        }
        let played =
            BTreeSet::from_iter(first_confirmed.iter().map(|(&(_, frame), (_, confirmed))| (frame, confirmed.state)));
        match watched.iter().find(|seen| !played.contains(seen)) {
            Some((frame, _)) => Err(format!("a spectator saw what no one played on {frame:?}")),
            None => Ok(()),
        }
    }

    /// The players' runs on this branch, each with its machine.
    pub(crate) fn runs_on(&self, branch: Branch) -> impl Iterator<Item = (usize, &ConfirmedRun)> + Clone {
        let players = self.machines.iter().enumerate().filter(|(_, machine)| machine.pads > 0);
        let runs = players.flat_map(|(who, machine)| machine.history.runs.iter().map(move |run| (who, run)));
        runs.filter(move |(_, run)| run.origin.branch == branch)
    }

    /// The new host must start at or after every frame that anyone has confirmed on the old branch. There are two
    /// exceptions, and neither covers what the voters themselves had confirmed when they voted:
    ///
    /// - A guest whom the voters knew of did not vote, and had confirmed more. It may still be playing with the old
    ///   host.
    /// - The frame was confirmed after the old host had gone on without one of the voters.
    fn check_election(&self, successor: usize, election: &Election) -> Result<(), String> {
        let own_run = &self.machines[successor].history.runs[election.last_run];
        let start = self.machines[successor].history.runs[election.last_run + 1].first;
        let old_runs = self.runs_on(election.old_branch);
        let run_with_vote = |voter: &Peer| {
            old_runs.clone().find(|(_, run)| run.peer == *voter && run.voted_for.contains(&own_run.peer))
        };
        let voting_runs = election.voters.iter().map(run_with_vote).chain([Some((successor, own_run))]);
        let Some(voting_runs) = voting_runs.collect::<Option<Vec<_>>>() else {
            // The voters had followed different hosts, so play had forked before the election.
            return Ok(());
        };
        if own_run.origin.branch != election.old_branch {
            return Ok(());
        }
        let lost = |who| {
            Err(format!("machine {successor} was elected at {start:?}, and lost frames that machine {who} confirmed"))
        };
        if let Some(&(who, _)) = voting_runs.iter().find(|(_, run)| run.end() > start) {
            return lost(who);
        }
        // With no other voter, the old host had one guest left, and so didn't wait for it to confirm.
        if election.voters.is_empty() {
            return Ok(());
        }

        let old_host = election.old_branch.machine as usize;
        let is_voter = |peer: Peer| voting_runs.iter().any(|(_, run)| run.peer == peer);
        let is_known_to_voters = |guest: Peer| {
            let voters_runs = old_runs.clone().filter(|(_, run)| is_voter(run.peer));
            let mut input_ends = voters_runs.filter_map(|(_, run)| run.known_players.get(&guest));
            input_ends.any(|input_end| input_end.is_none_or(|end| end > start))
        };
        let longer_runs = old_runs.clone().filter(|(_, run)| !run.frames.is_empty() && run.end() > start);
        if longer_runs.clone().any(|(who, run)| who != old_host && !is_voter(run.peer) && is_known_to_voters(run.peer))
        {
            return Ok(());
        }
        let releases = &self.machines[old_host].history.releases;
        let release_of = |run: &ConfirmedRun| {
            releases[run.origin.releases as usize..].iter().find(|release| release.guest == run.peer)
        };
        let first_release = voting_runs.iter().filter_map(|(_, run)| release_of(run)).map(|release| release.at).min();
        for (who, run) in longer_runs {
            let first_lost = &run.frames[(start - run.first) as usize];
            if first_release.is_none_or(|release| first_lost.confirmed_at < release) {
                return lost(who);
            }
        }
        Ok(())
    }

    /// Plays for 5 s, in which every machine that is up must play at full speed, and the players must go on agreeing.
    pub(crate) fn converges(&mut self) -> Result<(), String> {
        // Both go up by one every 50 frames.
        let progress = |machine: &Machine| match machine.pads {
            0 => machine.steps.iter().filter(|step| matches!(step, Step::Advanced { .. })).count() / 50,
            _ => machine.count(|event| matches!(event, Event::Agreed { .. })),
        };
        let before = Vec::from_iter(self.machines.iter().map(progress));
        let after = Vec::from_iter(self.play(secs(5)).machines.iter().map(progress));
        if self.everyone().all(|who| self.rooms[who].is_down || after[who] >= before[who] + 5) {
            Ok(())
        } else {
            Err(format!("progress went from {before:?} to {after:?} in 5 s"))
        }
    }

    /// Lets go of the pads, and plays until that is confirmed. Each press must then be in the game, once and in order.
    pub(crate) fn kept_every_press(&mut self) -> Result<(), String> {
        self.set_pad_change_chance(0.0).play(secs(2));
        for (who, (machine, room)) in self.machines.iter().zip(&self.rooms).enumerate() {
            for (pad, seat) in (0..).zip(room.place.1.iter()) {
                let frames = self.machines[HOST].history.frames();
                let played = frames.map(|frame| Pad(frame.input.pads[seat.index()].0.rotate_right(pad)));
                let mut played = Vec::from_iter([Pad(0)].into_iter().chain(played));
                played.dedup();
                let changes = &played[1..];
                if changes != machine.pressed {
                    let pressed = machine.pressed.len();
                    return Err(format!("machine {who} pressed {pressed} changes, and the game got {}", changes.len()));
                }
            }
        }
        Ok(())
    }
}
