//! Everything that the frame thread and the transport's thread share.

use std::{
    collections::VecDeque,
    sync::{
        Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, TrySendError};
use tokio::sync::Notify;

use super::{
    AdmissionRules, NetEvent,
    routing::{Routing, To},
};
use crate::FrameCost;
use crate::{
    Epoch, Peer,
    session::{Arrival, PAUSED_AFTER},
    wire::{CloseReason, Message, Packet, Voice},
};

/// How often a full queue is tried again. The frame thread wakes no one as it takes.
const RETRY: Duration = Duration::from_millis(5);

/// What the frame thread asks of the links, as opposed to what it sends on them.
pub(super) enum Order {
    Admit(AdmissionRules),
    Dismiss(Peer, CloseReason),
    Lead(Vec<Peer>, AdmissionRules),
    Follow(Peer),
}

pub(super) struct Queue<T> {
    sender: Sender<T>,
    receiver: Receiver<T>,
    pushed: Notify,
}

impl<T> Queue<T> {
    pub(super) fn new(capacity: usize) -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(capacity);
        Self { sender, receiver, pushed: Notify::new() }
    }

    pub(super) fn try_push(&self, item: T) -> Result<(), T> {
        self.sender.try_send(item).map_err(TrySendError::into_inner)?;
        self.pushed.notify_one();
        Ok(())
    }

    /// Takes as many as fit, in order. Returns whether that was all.
    pub(super) fn take_from(&self, backlog: &mut VecDeque<T>) -> bool {
        while let Some(item) = backlog.pop_front() {
            if let Err(refused) = self.try_push(item) {
                backlog.push_front(refused);
                return false;
            }
        }
        true
    }

    pub(super) fn push_dropping_oldest(&self, mut item: T) {
        while let Err(refused) = self.try_push(item) {
            let _ = self.receiver.try_recv();
            item = refused;
        }
    }

    pub(super) fn try_pop(&self) -> Option<T> {
        self.receiver.try_recv().ok()
    }

    pub(super) async fn pop(&self) -> T {
        loop {
            match self.receiver.try_recv() {
                Ok(item) => return item,
                Err(_) => self.pushed.notified().await,
            }
        }
    }
}

pub(super) struct Bridge {
    pub(super) datagrams_out: Queue<(Peer, Packet)>,
    /// No one waits on it: it is taken from after sending input.
    pub(super) voice_out: Queue<(Instant, Voice)>,
    /// Its own queue, so that no amount of it pushes input out.
    pub(super) voice_in: Queue<NetEvent>,
    pub(super) messages_out: Queue<(To, Message)>,
    pub(super) orders: Queue<Order>,
    pub(super) closing: Queue<CloseReason>,
    /// Datagrams, pings and pongs: a newer one makes up for any that is dropped.
    pub(super) lossy_reports: Queue<NetEvent>,
    reports: Queue<NetEvent>,
    last_report: Queue<NetEvent>,
    first_frame: OnceLock<Instant>,
    last_frame_micros: AtomicU64,
    /// Of a shown frame, then of a hidden one.
    frame_cost_micros: [AtomicU64; 2],
    /// Reports that didn't fit. Only the transport's thread touches this and `routing`.
    backlog: Mutex<VecDeque<NetEvent>>,
    routing: Mutex<Routing>,
}

impl Bridge {
    pub(super) fn new() -> Self {
        Self {
            datagrams_out: Queue::new(24),
            voice_out: Queue::new(8),
            voice_in: Queue::new(64),
            messages_out: Queue::new(64),
            orders: Queue::new(16),
            closing: Queue::new(1),
            lossy_reports: Queue::new(256),
            reports: Queue::new(32),
            last_report: Queue::new(1),
            first_frame: OnceLock::new(),
            last_frame_micros: AtomicU64::new(0),
            frame_cost_micros: Default::default(),
            backlog: Mutex::default(),
            routing: Mutex::default(),
        }
    }

    /// Waits until the frame thread's queue has taken it.
    pub(super) async fn report(&self, report: NetEvent) {
        self.backlog().push_back(report);
        while !self.flush() {
            tokio::time::sleep(RETRY).await;
        }
    }

    /// Never waits, so that links can come and go however long the frontend is paused.
    pub(super) fn post(&self, report: NetEvent) {
        self.backlog().push_back(report);
        self.flush();
    }

    /// The news replaces whatever is still waiting from earlier links to that machine.
    pub(super) fn post_link(&self, peer: Peer, epoch: Epoch, news: Arrival) {
        self.backlog().retain(|report| match *report {
            NetEvent::Arrival(_, from, earlier, _) => from != peer || earlier == epoch,
            NetEvent::Relayed(from, _) | NetEvent::Lobby(from, _) => from != peer,
            _ => true,
        });
        self.post(NetEvent::Arrival(Instant::now(), peer, epoch, news));
    }

    /// So many have come and gone during a pause that no one new should.
    pub(super) fn is_swamped(&self) -> bool {
        self.backlog().len() > 256
    }

    pub(super) fn routing(&self) -> MutexGuard<'_, Routing> {
        self.routing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn backlog(&self) -> MutexGuard<'_, VecDeque<NetEvent>> {
        self.backlog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether the backlog is empty.
    pub(super) fn flush(&self) -> bool {
        self.reports.take_from(&mut self.backlog())
    }

    /// For news that anyone with the code can cause, and that must not fill the queue while the frontend is paused.
    pub(super) fn report_if_room(&self, report: NetEvent) {
        if self.reports.sender.len() < 8 {
            let _ = self.reports.try_push(report);
        }
    }

    pub(super) fn report_last(&self, report: NetEvent) {
        self.last_report.push_dropping_oldest(report);
    }

    pub(super) fn next_report(&self) -> Option<NetEvent> {
        [&self.reports, &self.lossy_reports, &self.voice_in, &self.last_report].into_iter().find_map(Queue::try_pop)
    }

    pub(super) fn note_frame(&self, now: Instant, frame_cost: FrameCost) {
        let first = *self.first_frame.get_or_init(|| now);
        self.last_frame_micros.store((now - first).as_micros() as u64, Relaxed);
        for (micros, cost) in self.frame_cost_micros.iter().zip([frame_cost.shown, frame_cost.hidden]) {
            micros.store(cost.as_micros() as u64, Relaxed);
        }
    }

    pub(super) fn is_paused(&self) -> bool {
        let last_frame = Duration::from_micros(self.last_frame_micros.load(Relaxed));
        self.first_frame.get().is_some_and(|first| first.elapsed() > last_frame + PAUSED_AFTER)
    }

    pub(super) fn frame_cost(&self) -> FrameCost {
        let [shown, hidden] =
            self.frame_cost_micros.each_ref().map(|micros| Duration::from_micros(micros.load(Relaxed)));
        FrameCost { shown, hidden }
    }
}
