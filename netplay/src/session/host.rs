//! The host's part: it seats the guests, makes every decision and judges every hash.

use std::collections::VecDeque;

use web_time::Instant;

use super::{
    Event, Game, HoldReason, MEASURING, PAUSE_RESPECTED, REPLACED_AFTER,
    audit::{self, HASH_EVERY, KEPT_HASHES},
    delay::{self, AgreedDelay},
    event::{Violation, import},
    exchange::{MAX_AHEAD, Received},
    gallery::Gallery,
    side::{MAX_OPEN_DECISIONS, PREDICTION_WINDOW, Side},
    tuning::{self, Tuning},
};
use crate::{
    Epoch, Frame, Peer, Seats,
    wire::{Change, Control, Decision, Standing, Sync, Welcome},
};

/// No guest lacks more of a departed seat's input than this.
const TAIL: u32 = 2 * MAX_AHEAD;

/// A guest, seated or not.
struct Tenant {
    peer: Peer,
    seats: Seats,
    first_linked: Instant,
    wants_seat: bool,
    /// The link that the latest state went out on, if that was a welcome. While that link lives, it will arrive.
    welcomed_on: Option<Epoch>,
    /// How many decisions it is known to have.
    decisions: u32,
    /// Its hashes of frames that aren't confirmed here yet.
    early_hashes: VecDeque<(Frame, u64)>,
    awaits_evidence: bool,
    /// Only a guest who has been missing can have played on.
    was_lost: bool,
}

pub(super) struct Host {
    tenants: Vec<Tenant>,
    unacknowledged: VecDeque<Decision>,
    /// The furthest that any guest has said that it has confirmed.
    witnessed: Frame,
    last_witnessed: Instant,
    /// The guests have been still for long enough to elect another host. One who confirms this frame hasn't.
    doubted_until: Frame,
    /// Who the guests were last told is paused, and who is lost.
    away: [Seats; 2],
    tuning: Tuning,
    pub(super) gallery: Gallery,
}

impl Host {
    pub(super) fn new(now: Instant) -> Self {
        let (tenants, unacknowledged, witnessed, doubted_until, away, gallery) = Default::default();
        Self {
            tenants,
            unacknowledged,
            witnessed,
            last_witnessed: now,
            doubted_until,
            away,
            tuning: Tuning::new(now),
            gallery,
        }
    }

    /// A guest who `wants_seat` needn't ask for it.
    pub(super) fn admit(&mut self, now: Instant, peer: Peer, seats: Seats, wants_seat: bool) {
        self.tenants.push(Tenant {
            peer,
            seats,
            first_linked: now,
            wants_seat,
            welcomed_on: None,
            decisions: 0,
            early_hashes: VecDeque::with_capacity(KEPT_HASHES),
            awaits_evidence: false,
            was_lost: false,
        });
    }

    fn tenant(&mut self, peer: Peer) -> Option<&mut Tenant> {
        self.tenants.iter_mut().find(|tenant| tenant.peer == peer)
    }

    pub(super) fn note_lost(&mut self, peer: Peer) {
        self.tenant(peer).into_iter().for_each(|tenant| tenant.was_lost = true);
    }

    /// Frees the seats of those who are gone for good.
    pub(super) fn sweep(&mut self, side: &mut Side, now: Instant) {
        while let Some(peer) = side.remotes.iter().find(|remote| remote.is_gone).map(|remote| remote.peer) {
            self.unseat(side, now, peer);
            self.tenants.retain(|tenant| tenant.peer != peer);
            side.remotes.retain(|remote| remote.peer != peer);
        }
    }

    pub(super) fn handle(
        &mut self,
        side: &mut Side,
        (at, from): (Instant, Peer),
        control: Control,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let (Some(tenant), Some(remote)) = (self.tenant(from), side.remote(from)) else { return Ok(()) };
        match control {
            Control::Present { lineage, standing } => return self.meet(side, (at, from), lineage, standing, game),
            Control::Hash { lineage, .. } if lineage != remote.lineage || !side.seating.has(from) => {}
            Control::Hash { .. } if tenant.early_hashes.len() == KEPT_HASHES => {
                return Err("hashes of the far future".into());
            }
            Control::Hash { frame, hash, .. } => tenant.early_hashes.push_back((frame, hash)),
            Control::Evidence(state) => {
                if std::mem::take(&mut tenant.awaits_evidence) {
                    side.events.push_back((from, Event::Evidence(state)));
                }
            }
            Control::Late { delay } => self.input_was_late(side, at, delay),
            // These crossed this machine's first welcome as the host.
            Control::Vote(_) | Control::HostLeft => {}
            _ => return Err("a message that only a host may send".into()),
        }
        Ok(())
    }

    fn meet(
        &mut self,
        side: &mut Side,
        (now, peer): (Instant, Peer),
        lineage: u32,
        standing: Standing,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let (Some(tenant), Some(remote)) = (self.tenant(peer), side.remote(peer)) else { return Ok(()) };
        let (is_seated, is_current) = (side.seating.has(peer), lineage == remote.lineage);
        if is_seated && !is_current && tenant.welcomed_on == Some(remote.link.epoch) {
            return Ok(());
        }
        let wants_seat = standing != Standing::Apart;
        let may_adopt = tenant.was_lost && side.config.adopts_states && side.seating.peers().count() == 2;
        match standing {
            Standing::Seated { confirmed, decisions } if is_seated && is_current => {
                (tenant.was_lost, tenant.decisions) = (false, tenant.decisions.max(decisions));
                self.resume(side, peer, confirmed, decisions);
                return Ok(());
            }
            Standing::PlayedOn(state) if is_seated && is_current && may_adopt => {
                let frame = side.timeline.frame;
                import(game, frame, &state)?;
                self.unseat(side, now, peer);
                side.timeline.restart_at(frame);
                self.gallery.restart();
                side.events.push_back((peer, Event::Adopted));
            }
            Standing::Voted if is_seated => self.rename(side, now),
            Standing::Apart if is_seated => side.events.push_back((peer, Event::PlayedOn)),
            _ => {}
        }
        self.unseat(side, now, peer);
        self.tenant(peer).into_iter().for_each(|tenant| tenant.wants_seat = wants_seat);
        Ok(())
    }

    fn resume(&mut self, side: &mut Side, peer: Peer, guest_confirmed: Frame, decisions: u32) {
        let confirmed = guest_confirmed.min(side.timeline.end_of(side.seats)).max(side.timeline.confirmed);
        let barrier = audit::last_hash_frame(confirmed + side.delay().into()) + HASH_EVERY;
        side.remote_mut(peer).into_iter().for_each(|remote| remote.audit.barrier = Some(barrier));
        side.send(peer, Control::Resume { barrier });
        let lacking = self.unacknowledged.iter().filter(|decision| decision.number > decisions);
        lacking.for_each(|decision| side.send(peer, Control::Decision(decision.clone())));
        let [paused, lost] = self.away;
        side.send(peer, Control::Away { paused, lost });
    }

    /// Ends a guest's input where the host's copy of it ends. No one has confirmed any more than that.
    fn unseat(&mut self, side: &mut Side, now: Instant, peer: Peer) {
        let seats = side.seating.seats_of(peer);
        if seats.is_empty() {
            return;
        }
        let end = side.timeline.end_of(seats).max(side.timeline.confirmed);
        let tail =
            |seat| end.back(TAIL).until(end).map(|frame| side.timeline.log(seat).get_or_predict(frame)).collect();
        let tails = seats.iter().map(tail).collect();
        self.announce(side, now, end, Change::Vacate { peer, tails });
        // Those who are let go may think that they are all the guests, or have voted and forgotten it.
        let (seating, known) = (&side.seating, self.tenant(peer).map_or(0, |tenant| tenant.decisions));
        let knows_of_one_who_stays =
            seating.peers().any(|other| other != side.me && seating.last_change(seating.seats_of(other)) <= known);
        self.note_stillness(side, now);
        if !knows_of_one_who_stays || self.witnessed < self.doubted_until {
            self.rename(side, now);
        }
    }

    fn rename(&mut self, side: &mut Side, now: Instant) {
        let change = Change::Rename(side.new_match_id());
        self.announce(side, now, next_open_frame(side), change);
    }

    pub(super) fn may_do_without(side: &Side, peer: Peer, now: Instant) -> bool {
        let is_brief_pause = |absence| matches!(absence, HoldReason::Paused(time) if time < PAUSE_RESPECTED);
        side.absence_of(peer, now).is_some_and(|absence| !is_brief_pause(absence))
    }

    pub(super) fn play_on(&mut self, side: &mut Side, now: Instant) {
        for peer in Vec::from_iter(side.seating.peers().filter(|&peer| Self::may_do_without(side, peer, now))) {
            self.unseat(side, now, peer);
            side.send(peer, Control::Rollcall);
        }
    }

    fn note_stillness(&mut self, side: &Side, now: Instant) {
        if now.saturating_duration_since(self.last_witnessed) >= REPLACED_AFTER / 2 {
            self.doubted_until = side.timeline.end_of(side.seats) + 1;
        }
    }

    pub(super) fn note_input(&mut self, side: &Side, (at, from): (Instant, Peer), received: &Received) {
        self.note_stillness(side, at);
        if let Some(settled) = received.settled.filter(|&settled| settled > self.witnessed) {
            (self.witnessed, self.last_witnessed) = (settled, at);
        }
        self.tenant(from).into_iter().for_each(|tenant| tenant.decisions = tenant.decisions.max(received.decisions));
    }

    /// While the guests could elect another host, nothing may be confirmed that such a host would not hear of.
    fn could_be_replaced(side: &Side) -> bool {
        side.has_company() && side.seating.electorate(side.me).count() >= 2
    }

    pub(super) fn limit_confirmation(&self, side: &mut Side) {
        side.timeline.confirmable_to = Self::could_be_replaced(side).then_some(self.witnessed);
    }

    /// How far this guest may confirm. The others would hold an election without a guest whom they haven't heard of.
    pub(super) fn vouch(&self, side: &Side, guest: Peer) -> Option<Frame> {
        let seated_by = side.seating.last_change(side.seating.seats_of(guest));
        let mut others = self.tenants.iter().filter(|other| other.peer != guest && side.seating.has(other.peer));
        let is_known = others.clone().next().is_none() || others.any(|other| other.decisions >= seated_by);
        Self::could_be_replaced(side).then(|| if is_known { side.timeline.known_to() } else { side.timeline.confirmed })
    }

    /// Half the guests' limit, since they may confirm frames later than the host does.
    fn is_busy(&self, side: &Side) -> bool {
        self.unacknowledged.len().max(side.timeline.orders_to_come()) >= MAX_OPEN_DECISIONS / 2
    }

    /// Returns false if too many decisions are under way.
    pub(super) fn decide(&mut self, side: &mut Side, now: Instant, change: Change) -> bool {
        let has_room = !self.is_busy(side);
        if has_room {
            self.announce(side, now, next_open_frame(side), change);
        }
        has_room
    }

    fn announce(&mut self, side: &mut Side, now: Instant, frame: Frame, change: Change) {
        side.apply(now, frame, &change);
        let decision = Decision { number: side.decisions, frame, change };
        // A newcomer's welcome stands for the decision that seats it.
        let is_told = |tenant: &&Tenant| side.seating.has(tenant.peer) && !tenant.wants_seat;
        for peer in Vec::from_iter(self.tenants.iter().filter(is_told).map(|tenant| tenant.peer)) {
            side.send(peer, Control::Decision(decision.clone()));
        }
        self.unacknowledged.push_back(decision);
    }

    pub(super) fn input_was_late(&mut self, side: &mut Side, now: Instant, at_delay: u8) {
        if let Some(change) = self.tuning.after_late_input(side, now, at_delay) {
            self.decide(side, now, change);
        }
    }

    /// The host's work between frames.
    pub(super) fn tend(&mut self, side: &mut Side, now: Instant, game: &impl Game) {
        let seated = self.tenants.iter().filter(|tenant| side.seating.has(tenant.peer));
        let known_to_all = seated.map(|tenant| tenant.decisions).min().unwrap_or(u32::MAX);
        self.unacknowledged.retain(|decision| decision.number > known_to_all);
        for at in 0..self.tenants.len() {
            if self.tenants[at].wants_seat {
                self.welcome(side, now, at, game);
            } else if side.seating.has(self.tenants[at].peer) {
                self.tenants[at].judge_hashes(side, now, game);
            }
        }
        if let Some(change) = side.has_company().then(|| self.tuning.review(side, now)).flatten() {
            self.decide(side, now, change);
        }
        self.tell_who_is_away(side, now);
        self.gallery.tend(side, now, game);
    }

    fn tell_who_is_away(&mut self, side: &mut Side, now: Instant) {
        let away = [false, true].map(|lost| {
            let absence = |seat| side.absence_of(side.seating.peer_in(seat)?, now);
            let is_so = |&seat: &_| absence(seat).is_some_and(|why| matches!(why, HoldReason::Lost(_)) == lost);
            Seats::ALL.iter().filter(is_so).collect()
        });
        if std::mem::replace(&mut self.away, away) != away {
            let [paused, lost] = away;
            self.tenants.iter().for_each(|tenant| side.send(tenant.peer, Control::Away { paused, lost }));
        }
    }

    /// Seats a guest from the host's next frame on, and sends it the last confirmed state to catch up from.
    fn welcome(&mut self, side: &mut Side, now: Instant, at: usize, game: &impl Game) {
        let Tenant { peer, seats, first_linked, .. } = self.tenants[at];
        let (timeline, sync, has_company) = (&side.timeline, side.config.sync, side.has_company());
        // A welcome has no room for what is under way, and a guest couldn't catch up from far behind.
        let is_calm = timeline.orders_to_come() == 0
            && side.seating.departed.is_empty()
            && !(has_company && side.agreed_delay.is_changing())
            && timeline.frame - timeline.confirmed <= if has_company { MAX_AHEAD / 2 } else { 0 };
        if !is_calm || self.is_busy(side) || side.absence_of(peer, now).is_some() {
            return;
        }
        let (config, fixed, announced) = (side.config, tuning::fixed_for_all(side), side.agreed_delay.now);
        let Some(remote) = side.remote_mut(peer) else { return };
        // A link so bad that no ping comes back is not waited on for ever.
        let has_measured = now >= remote.quality.first_at().unwrap_or(first_linked + MEASURING) + MEASURING;
        let pings = remote.quality.over(MEASURING, now);
        let suited = match delay::suited_to(pings, &config) {
            _ if fixed.is_some() => fixed,
            Some(suited) if sync == Sync::Rollback => Some(suited),
            suited => has_measured.then(|| suited.unwrap_or(announced)),
        };
        let Some(suited) = suited.map(|delay| delay::allowed(delay, sync)) else { return };
        remote.lineage += 1;
        let (lineage, epoch, frame) = (remote.lineage, remote.link.epoch, side.timeline.confirmed);
        if !has_company {
            (side.agreed_delay, self.tuning) = (AgreedDelay::new(suited), Tuning::new(now));
        }
        self.announce(side, now, next_open_frame(side), Change::Seat { peer, seats, welcomed_at: frame });
        let on_the_way = (pings.median / 2).div_duration_f32(config.frame_period) as u32;
        let welcome = Welcome {
            match_id: side.match_id,
            term: side.term,
            lineage,
            decisions: side.decisions,
            occupants: side.seating.occupants,
            wiring: side.timeline.wiring_at(frame),
            sync,
            delay: side.agreed_delay.now,
            frame,
            reached: side.timeline.frame
                + if sync == Sync::Rollback { on_the_way.min(PREDICTION_WINDOW / 2) } else { 0 },
            state: game.export(frame),
        };
        side.send(peer, Control::Welcome(welcome));
        let tenant = &mut self.tenants[at];
        (tenant.wants_seat, tenant.welcomed_on, tenant.decisions) = (false, Some(epoch), side.decisions);
        (tenant.was_lost, tenant.awaits_evidence) = (false, false);
        tenant.early_hashes.clear();
        if self.away != [Seats::NONE; 2] {
            side.send(peer, Control::Away { paused: self.away[0], lost: self.away[1] });
        }
        if suited > side.agreed_delay.now {
            self.decide(side, now, Change::SetDelay(suited));
        }
    }
}

/// No guest can have confirmed a frame that the host has sent no input for.
fn next_open_frame(side: &Side) -> Frame {
    side.timeline.end_of(side.seats).max(side.timeline.first_frame_free_of_orders())
}

impl Tenant {
    fn judge_hashes(&mut self, side: &mut Side, now: Instant, game: &impl Game) {
        while let Some((frame, guest_hash)) =
            self.early_hashes.pop_front_if(|(frame, _)| *frame <= side.timeline.confirmed)
        {
            match side.hashes.at(frame) {
                Some(host_hash) if host_hash != guest_hash => {
                    self.repair(side, now, frame, [host_hash, guest_hash], game)
                }
                Some(_) => {
                    side.agree(self.peer, frame);
                    side.send(self.peer, Control::Agreed { frame });
                }
                None => {}
            }
        }
    }

    fn repair(&mut self, side: &mut Side, now: Instant, differed_at: Frame, hashes: [u64; 2], game: &impl Game) {
        let (frame, evidence) = (side.timeline.confirmed, side.timeline.export(differed_at, game));
        side.differ(now, self.peer, differed_at, hashes, [evidence.clone(), Vec::new()]);
        let Some(remote) = side.remote_mut(self.peer) else { return };
        (remote.lineage, remote.audit.agreed) = (remote.lineage + 1, frame);
        let (lineage, host_hash, state) = (remote.lineage, hashes[0], game.export(frame));
        side.send(self.peer, Control::Repair { lineage, differed_at, host_hash, evidence, frame, state });
        self.early_hashes.clear();
        (self.welcomed_on, self.awaits_evidence) = (None, true);
    }
}
