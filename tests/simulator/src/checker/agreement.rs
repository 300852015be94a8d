//! Each computer against one that never rolls back, and all against each other.

use std::collections::BTreeMap;

use contra_netplay::Peer;

use super::history::{Branch, ConfirmedFrame, ConfirmedRun, Election, Origin};
use crate::{toy::Stamp, world::World};

/// Each confirmed state must be what the run's input gives with no rollback.
fn check_states(name: &str, run: &ConfirmedRun) -> Result<(), String> {
    let mut memory = run.first_memory;
    for (frame, confirmed) in run.first.until(run.end()).zip(&run.frames) {
        memory = memory.after(&confirmed.input);
        if memory.hash() != confirmed.hash {
            return Err(format!("{name} confirmed a wrong state after {frame:?}"));
        }
    }
    Ok(())
}

impl World {
    /// The branch that a run is on.
    pub fn branch_of(&self, run: &ConfirmedRun) -> Branch {
        match run.origin {
            Origin::Started(branch) => branch,
            Origin::Imported(packed) => self.branch_at(packed),
        }
    }

    /// The branch that a computer was on at that moment.
    fn branch_at(&self, moment: Stamp) -> Branch {
        let run = self[moment.computer].history.runs.iter().rfind(|run| run.serial < moment.serial);
        run.map_or(moment, |run| self.branch_of(run))
    }

    /// The players' runs on this branch, each with its computer.
    pub fn runs_on(&self, branch: Branch) -> impl Iterator<Item = (usize, &ConfirmedRun)> + Clone {
        self.runs().filter(move |(_, run)| !run.is_watched && self.branch_of(run) == branch)
    }

    fn runs(&self) -> impl Iterator<Item = (usize, &ConfirmedRun)> + Clone {
        self.everyone().flat_map(|who| self[who].history.runs.iter().map(move |run| (who, run)))
    }

    /// No two players on one branch have confirmed different input or states for a frame, spectators have seen only what a
    /// player confirmed, and no election has lost a frame that it could have kept.
    pub fn check_agreement(&self) -> Result<(), String> {
        // For each branch, by frame: who confirmed it first, and as what.
        let mut branches = BTreeMap::<Branch, Vec<Option<(usize, &ConfirmedFrame)>>>::new();
        for (who, run) in self.runs() {
            check_states(self[who].name, run)?;
        }
        for (who, run) in self.runs().filter(|(_, run)| !run.is_watched) {
            let branch = branches.entry(self.branch_of(run)).or_default();
            branch.resize(branch.len().max(run.end().0 as usize), None);
            for (frame, confirmed) in run.first.until(run.end()).zip(&run.frames) {
                let (first, earlier) = *branch[frame.0 as usize].get_or_insert((who, confirmed));
                if earlier.input != confirmed.input || earlier.hash != confirmed.hash {
                    let inputs = [&earlier.input, &confirmed.input];
                    return Err(format!("{} and {} differ on {frame:?}: {inputs:?}", self[first].name, self[who].name));
                }
            }
        }
        for (_, run) in self.runs().filter(|(_, run)| run.is_watched) {
            for (frame, seen) in run.first.until(run.end()).zip(&run.frames) {
                let mut played = branches.values().filter_map(|branch| *branch.get(frame.0 as usize)?);
                if !played.any(|(_, confirmed)| confirmed.hash == seen.hash) {
                    return Err(format!("a spectator saw what no one played on {frame:?}"));
                }
            }
        }
        for who in self.everyone() {
            for election in &self[who].history.elections {
                self.check_election(who, election)?;
            }
        }
        Ok(())
    }

    /// The new host must start at or after every frame that anyone has confirmed on the old branch. There are two
    /// exceptions, and neither covers what the voters themselves had confirmed when they voted:
    ///
    /// - A guest whom the voters knew of did not vote, and had confirmed more. It may still be playing with the old
    ///   host.
    /// - The frame was confirmed after the old host had gone on without one of the voters.
    fn check_election(&self, successor: usize, election: &Election) -> Result<(), String> {
        let own_run = &self[successor].history.runs[election.last_run];
        let start = self[successor].history.runs[election.last_run + 1].first;
        let old_branch = self.branch_at(election.chosen);
        let old_runs = self.runs_on(old_branch);
        let run_with_vote = |voter: &Peer| {
            old_runs.clone().find(|(_, run)| run.peer == *voter && run.voted_for.contains(&own_run.peer))
        };
        let voting_runs = election.voters.iter().map(run_with_vote).chain([Some((successor, own_run))]);
        let Some(voting_runs) = voting_runs.collect::<Option<Vec<_>>>() else {
            // The voters had followed different hosts, so play had forked before the election.
            return Ok(());
        };
        if self.branch_of(own_run) != old_branch {
            return Ok(());
        }
        let lost = |who: usize| {
            let [successor, loser] = [successor, who].map(|who| self[who].name);
            Err(format!("{successor} was elected at {start:?}, and lost frames that {loser} confirmed"))
        };
        if let Some(&(who, _)) = voting_runs.iter().find(|(_, run)| run.end() > start) {
            return lost(who);
        }
        // With no other voter, the old host had one guest left, and so didn't wait for it to confirm.
        if election.voters.is_empty() {
            return Ok(());
        }

        let old_host = old_branch.computer;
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
        let releases = &self[old_host].history.releases;
        let release_of = |run: &ConfirmedRun| {
            let Origin::Imported(welcomed) = run.origin else { return None };
            releases.iter().find(|release| release.guest == run.peer && release.serial >= welcomed.serial)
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
}
