//! The host's part: it seats the guest, makes every decision and judges every hash.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::{
    Event, Game,
    audit::{self, KEPT_HASHES},
    delay,
    event::Violation,
    log::InputLog,
    side::{MAX_OPEN_DECISIONS, Side},
    tuning::Tuning,
};
use crate::{
    Epoch, Frame, Seat,
    wire::{Change, Control, Decision, Standing, Sync, Welcome},
};

/// Lockstep's delay must be right from the start, so it waits for this much of pings. Rollback waits at most this long.
const MEASURING: Duration = Duration::from_secs(3);

pub(super) struct Host {
    first_linked: Instant,
    guest_wants_seat: bool,
    /// The link that the latest state went out on, if that was a welcome. While that link lives, it will arrive.
    welcomed_on: Option<Epoch>,
    unacknowledged: VecDeque<Decision>,
    /// The guest's hashes of frames that aren't confirmed here yet.
    early_hashes: VecDeque<(Frame, u64)>,
    awaits_evidence: bool,
    /// Only a guest who has been missing can have played on.
    pub(super) may_adopt: bool,
    tuning: Tuning,
}

impl Host {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            first_linked: now,
            guest_wants_seat: false,
            welcomed_on: None,
            unacknowledged: VecDeque::new(),
            early_hashes: VecDeque::with_capacity(KEPT_HASHES),
            awaits_evidence: false,
            may_adopt: false,
            tuning: Tuning::new(now),
        }
    }

    pub(super) fn handle(
        &mut self,
        side: &mut Side,
        at: Instant,
        control: Control,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        match control {
            Control::Present { lineage, standing } => return self.meet(side, lineage, standing, game),
            Control::Hash { lineage, .. } if lineage != side.lineage || side.exchange.is_none() => {}
            Control::Hash { .. } if self.early_hashes.len() == KEPT_HASHES => {
                return Err("hashes of the far future".into());
            }
            Control::Hash { frame, hash, .. } => self.early_hashes.push_back((frame, hash)),
            Control::Evidence(state) => {
                if std::mem::take(&mut self.awaits_evidence) {
                    side.events.push_back(Event::Evidence(state));
                }
            }
            Control::Late { delay } => self.input_was_late(side, at, delay),
            _ => return Err("a message that only a host may send".into()),
        }
        Ok(())
    }

    fn meet(
        &mut self,
        side: &mut Side,
        lineage: u32,
        standing: Standing,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let (is_seated, is_current) = (side.exchange.is_some(), lineage == side.lineage);
        if is_seated && !is_current && self.welcomed_on == Some(side.link.epoch) {
            return Ok(());
        }
        match standing {
            Standing::Seated { confirmed, decisions } if is_seated && is_current => {
                self.resume(side, confirmed, decisions);
                return Ok(());
            }
            Standing::PlayedOn(state) if is_seated && is_current && self.may_adopt => {
                let frame = side.timeline.frame;
                game.import(frame, &state).map_err(|why| Violation(format!("a bad state: {why}")))?;
                side.timeline.restart_at(frame);
                side.events.push_back(Event::Adopted);
            }
            _ => {}
        }
        side.part();
        self.guest_wants_seat = true;
        Ok(())
    }

    fn resume(&mut self, side: &mut Side, guest_confirmed: Frame, decisions: u32) {
        let confirmed = guest_confirmed.min(side.timeline.log(Seat::HOST).end()).max(side.timeline.confirmed);
        let barrier = audit::first_hash_frame_past(confirmed + side.delay().into());
        (side.audit.barrier, self.may_adopt) = (Some(barrier), false);
        side.send(Control::Resume { barrier });
        self.acknowledge(decisions);
        self.unacknowledged.iter().for_each(|decision| side.send(Control::Decision(decision.clone())));
    }

    pub(super) fn acknowledge(&mut self, decisions: u32) {
        self.unacknowledged.retain(|decision| decision.number > decisions);
    }

    /// Returns false if too many decisions are under way.
    pub(super) fn decide(&mut self, side: &mut Side, change: Change) -> bool {
        // Half the guest's limit, since it may confirm frames later than the host does.
        if self.unacknowledged.len().max(side.timeline.orders_to_come()) >= MAX_OPEN_DECISIONS / 2 {
            return false;
        }
        // The guest can't have confirmed a frame that the host has sent no input for.
        let frame = side.timeline.log(Seat::HOST).end().max(side.timeline.first_frame_free_of_orders());
        side.apply(frame, &change);
        if side.exchange.is_some() {
            let decision = Decision { number: side.decisions, frame, change };
            self.unacknowledged.push_back(decision.clone());
            side.send(Control::Decision(decision));
        }
        true
    }

    pub(super) fn input_was_late(&mut self, side: &mut Side, now: Instant, at_delay: u8) {
        if let Some(change) = self.tuning.after_late_input(side, now, at_delay) {
            self.decide(side, change);
        }
    }

    /// The host's work between frames.
    pub(super) fn tend(&mut self, side: &mut Side, now: Instant, game: &impl Game) {
        if self.guest_wants_seat {
            self.welcome(side, now, game);
        } else if side.exchange.is_some() {
            self.judge_hashes(side, now, game);
            if let Some(change) = self.tuning.review(side, now) {
                self.decide(side, change);
            }
        }
    }

    fn welcome(&mut self, side: &mut Side, now: Instant, game: &impl Game) {
        if side.link.absence(now).is_some() || !side.timeline.is_settled() {
            return;
        }
        // A link so bad that no ping comes back is not waited on for ever.
        let measuring_since = side.quality.first_at().unwrap_or(self.first_linked + MEASURING);
        let (sync, has_measured) = (side.config.sync, now >= measuring_since + MEASURING);
        let delay = match (sync, side.config.delay, side.suited_delay(MEASURING, now)) {
            (Sync::Lockstep, Some(fixed), _) => fixed,
            (Sync::Rollback, _, Some(suited)) => suited,
            (_, _, suited) if has_measured => suited.unwrap_or(side.agreed_delay.now),
            _ => return,
        };
        let (frame, delay) = (side.timeline.frame, delay::allowed(delay, sync));
        (side.decisions, side.lineage) = (side.decisions + 1, side.lineage + 1);
        *side.timeline.log_mut(Seat::GUEST) = InputLog::new(frame, false);
        side.sit_down_with(Seat::GUEST, now, delay);
        let (lineage, decisions, seats) = (side.lineage, side.decisions, 1 << Seat::GUEST.index());
        let (state, wiring) = (game.export(frame), side.timeline.wiring_at(frame));
        side.send(Control::Welcome(Welcome { term: 1, lineage, decisions, seats, wiring, sync, delay, frame, state }));
        *self = Self { first_linked: self.first_linked, welcomed_on: Some(side.link.epoch), ..Self::new(now) };
    }

    fn judge_hashes(&mut self, side: &mut Side, now: Instant, game: &impl Game) {
        while let Some((frame, guest_hash)) =
            self.early_hashes.pop_front_if(|(frame, _)| *frame <= side.timeline.confirmed)
        {
            match side.audit.hash(frame) {
                Some(host_hash) if host_hash != guest_hash => {
                    self.repair(side, now, frame, [host_hash, guest_hash], game)
                }
                Some(_) => {
                    side.agree(frame);
                    side.send(Control::Agreed { frame });
                }
                None => {}
            }
        }
    }

    fn repair(&mut self, side: &mut Side, now: Instant, differed_at: Frame, hashes: [u64; 2], game: &impl Game) {
        let (frame, evidence) = (side.timeline.confirmed, side.timeline.export(differed_at, game));
        side.lineage += 1;
        side.differ(now, differed_at, hashes, [evidence.clone(), Vec::new()]);
        side.audit.restart_at(frame);
        let (lineage, host_hash, state) = (side.lineage, hashes[0], game.export(frame));
        side.send(Control::Repair { lineage, differed_at, host_hash, evidence, frame, state });
        self.early_hashes.clear();
        (self.welcomed_on, self.awaits_evidence) = (None, true);
    }
}
