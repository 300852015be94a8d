//! Everything that the frame thread and a room's worker share.

use std::{
    collections::VecDeque,
    sync::{
        Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use n0_future::time;
use web_time::Instant;

use super::{SlotLock, queue::Queue, routing::Recipients};
use crate::{
    Epoch, FrameCost, Name, Peer,
    room::{AdmissionRules, NetEvent, NetFailure},
    session::{Arrival, PAUSED_AFTER},
    wire::{CloseReason, Message, Packet, Voice},
};

/// How often a full event queue is tried again. The frame thread wakes no one when it takes an event.
const RETRY_EVERY: Duration = Duration::from_millis(5);
/// Far more than the chunks that the session may have on their way to a full room.
pub(super) const MAX_OUTGOING_MESSAGES: usize = 1024;
/// With a longer backlog than this, the room's membership stops changing until the frame thread has caught up.
const MAX_BACKLOG: usize = 256;
/// An optional event is dropped if this many events are waiting.
const MAX_EVENTS_BEFORE_OPTIONAL: usize = 8;

/// The [`crate::room::NetCommand`]s that change who is in the room, or who hosts it.
pub(super) enum MembershipCommand {
    Admit(AdmissionRules),
    Dismiss(Peer, CloseReason),
    BecomeHost(Vec<Peer>, AdmissionRules),
    ChangeHost(Peer),
    AskForSeats(u8),
    Rename(Name),
}

pub(super) struct Channels {
    pub(super) datagrams_out: Queue<(Peer, Packet)>,
    /// With the time at which each was queued. The worker doesn't wait on it, but empties it after sending input.
    pub(super) voice_out: Queue<(Instant, Voice)>,
    pub(super) messages_out: Queue<(Recipients, Message)>,
    pub(super) commands: Queue<MembershipCommand>,
    pub(super) close: Queue<CloseReason>,

    /// Events that must not be lost. Those that don't fit wait in `backlog`.
    events: Queue<NetEvent>,
    /// Datagrams, pings and pongs: a newer one makes up for any that is dropped.
    pub(super) lossy_events: Queue<NetEvent>,
    /// Voice has its own queue, so that no amount of it pushes input out.
    pub(super) voice_events: Queue<NetEvent>,
    /// It is delivered after every other event.
    failure: Queue<NetFailure>,
    /// It fills while the frontend is paused. Whatever a peer can cause again and again either replaces its like here,
    /// waits for room, or is refused while [`Self::is_backlog_full`]. The frame thread never takes this lock.
    backlog: Mutex<VecDeque<NetEvent>>,
    /// How many [`NetEvent::Joined`] the frame thread has yet to take.
    waiting_joins: AtomicU32,

    first_frame: OnceLock<Instant>,
    /// When the latest frame began, counted from `first_frame`.
    last_frame_micros: AtomicU64,
    is_crawling: AtomicBool,
    shown_frame_cost_micros: AtomicU64,
    hidden_frame_cost_micros: AtomicU64,

    /// It is kept here and not by the worker's tasks, so that it can be released even if those are never dropped.
    slot_lock: Mutex<Option<SlotLock>>,
}

/// The methods for the frame thread.
impl Channels {
    pub(super) fn new() -> Self {
        Self {
            datagrams_out: Queue::new(24),
            voice_out: Queue::new(16),
            messages_out: Queue::new(MAX_OUTGOING_MESSAGES),
            commands: Queue::new(256),
            close: Queue::new(1),
            events: Queue::new(32),
            lossy_events: Queue::new(256),
            voice_events: Queue::new(128),
            failure: Queue::new(1),
            backlog: Mutex::default(),
            waiting_joins: AtomicU32::new(0),
            first_frame: OnceLock::new(),
            last_frame_micros: AtomicU64::new(0),
            is_crawling: AtomicBool::new(false),
            shown_frame_cost_micros: AtomicU64::new(0),
            hidden_frame_cost_micros: AtomicU64::new(0),
            slot_lock: Mutex::default(),
        }
    }

    pub(super) fn next_event(&self) -> Option<NetEvent> {
        let event = [&self.events, &self.lossy_events, &self.voice_events].into_iter().find_map(Queue::try_pop);
        if let Some(NetEvent::Joined(..)) = event {
            self.waiting_joins.fetch_sub(1, Relaxed);
        }
        event.or_else(|| self.failure.try_pop().map(NetEvent::Failed))
    }

    /// Whether the worker has joined a host whom the frame thread doesn't know of yet.
    pub(super) fn is_join_waiting(&self) -> bool {
        self.waiting_joins.load(Relaxed) > 0
    }

    pub(super) fn note_frame(&self, now: Instant, cost: FrameCost, is_crawling: bool) {
        self.is_crawling.store(is_crawling, Relaxed);
        let first = *self.first_frame.get_or_init(|| now);
        self.last_frame_micros.store((now - first).as_micros() as u64, Relaxed);
        self.shown_frame_cost_micros.store(cost.shown.as_micros() as u64, Relaxed);
        self.hidden_frame_cost_micros.store(cost.hidden.as_micros() as u64, Relaxed);
    }

    pub(super) fn report_failure(&self, failure: NetFailure) {
        self.failure.push_dropping_oldest(failure);
    }
}

/// The methods for the worker.
impl Channels {
    /// Reports an event without waiting, so that links can come and go however long the frontend is paused.
    pub(super) fn report(&self, event: NetEvent) {
        if let NetEvent::Joined(..) = event {
            self.waiting_joins.fetch_add(1, Relaxed);
        }
        self.backlog().push_back(event);
        self.flush_backlog();
    }

    /// Reports an event, and waits until it has left the backlog. So a task that calls this has one event there at
    /// most.
    pub(super) async fn report_and_wait(&self, event: NetEvent) {
        self.backlog().push_back(event);
        while !self.flush_backlog() {
            time::sleep(RETRY_EVERY).await;
        }
    }

    /// Reports an event that the player can do without, unless events are piling up. Anyone with the code can cause
    /// some.
    pub(super) fn report_optional(&self, event: NetEvent) {
        if self.events.len() < MAX_EVENTS_BEFORE_OPTIONAL {
            let _ = self.events.try_push(event);
        }
    }

    /// Reports a new link to a known peer, in place of all that is in the backlog from earlier links to it.
    pub(super) fn report_link_opened(&self, peer: Peer, epoch: Epoch) {
        self.discard_link_events(peer, None);
        self.report(NetEvent::Arrival(Instant::now(), peer, epoch, Arrival::Linked));
    }

    /// Reports that a link has closed. What that link brought for the session is still delivered first.
    pub(super) fn report_link_closed(&self, peer: Peer, epoch: Epoch) {
        self.discard_link_events(peer, Some(epoch));
        self.report(NetEvent::Arrival(Instant::now(), peer, epoch, Arrival::Closed));
    }

    /// One violation is enough to have a peer dismissed, so no second one joins it in the backlog.
    pub(super) fn report_violation(&self, peer: Peer, what: &'static str) {
        let is_waiting =
            self.backlog().iter().any(|event| matches!(event, NetEvent::Violation(from, _) if *from == peer));
        if !is_waiting {
            self.report(NetEvent::Violation(peer, what));
        }
    }

    fn discard_link_events(&self, peer: Peer, kept_epoch: Option<Epoch>) {
        self.backlog().retain(|event| match *event {
            NetEvent::Arrival(_, from, epoch, _) => from != peer || Some(epoch) == kept_epoch,
            NetEvent::Relayed(from, _) | NetEvent::Throttled(from) | NetEvent::Lobby(from, _) => from != peer,
            _ => true,
        });
    }

    /// Whether so many peers have come and gone during a pause that no more should.
    pub(super) fn is_backlog_full(&self) -> bool {
        self.backlog().len() > MAX_BACKLOG
    }

    /// Moves as many events to the frame thread's queue as fit. Returns whether the backlog is now empty.
    pub(super) fn flush_backlog(&self) -> bool {
        let mut backlog = self.backlog();
        while let Some(event) = backlog.pop_front() {
            if let Err(refused) = self.events.try_push(event) {
                backlog.push_front(refused);
                return false;
            }
        }
        true
    }

    fn backlog(&self) -> MutexGuard<'_, VecDeque<NetEvent>> {
        self.backlog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the frontend runs so few frames that it counts as paused even during one.
    pub(super) fn is_crawling(&self) -> bool {
        self.is_crawling.load(Relaxed)
    }

    /// Whether the frontend has stopped running frames, or crawls.
    pub(super) fn is_paused(&self) -> bool {
        let last_frame = Duration::from_micros(self.last_frame_micros.load(Relaxed));
        self.is_crawling() || self.first_frame.get().is_some_and(|first| first.elapsed() > last_frame + PAUSED_AFTER)
    }

    pub(super) fn frame_cost(&self) -> FrameCost {
        FrameCost {
            shown: Duration::from_micros(self.shown_frame_cost_micros.load(Relaxed)),
            hidden: Duration::from_micros(self.hidden_frame_cost_micros.load(Relaxed)),
        }
    }

    /// Holds the lock until [`Self::end`].
    pub(super) fn set_slot_lock(&self, lock: Option<SlotLock>) {
        *self.slot_lock.lock().unwrap_or_else(PoisonError::into_inner) = lock;
    }

    /// The worker has ended. The slot is released before any failure is reported, so that the next room gets it.
    pub(super) fn end(&self, result: Result<(), NetFailure>) {
        self.set_slot_lock(None);
        if let Err(failure) = result {
            self.report_failure(failure);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peer_who_redials_and_misbehaves_during_a_pause_does_not_grow_the_backlog() {
        let channels = Channels::new();
        for link in 0..1000 {
            // The side that answers chooses the epoch, and may use one twice.
            let epoch = Epoch(link / 500);
            channels.report_link_opened(Peer(1), epoch);
            channels.report_violation(Peer(1), "a malformed message");
            channels.report_link_closed(Peer(1), epoch);
        }
        channels.report_violation(Peer(2), "a malformed message");
        let backlog = channels.backlog();
        assert!(matches!(
            Vec::from_iter(backlog.iter())[..],
            [
                NetEvent::Violation(Peer(1), _),
                NetEvent::Arrival(.., Arrival::Linked),
                NetEvent::Arrival(.., Arrival::Closed),
                NetEvent::Violation(Peer(2), _),
            ]
        ));
    }
}
