//! A thread with a console of its own, for the replays that don't fit in a frame.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use contra_console::{Cartridge, Console, Fault, Output, Snapshot};
use contra_netplay::session::{Input, KEPT_STATES, Played};
use crossbeam_channel::{Receiver, Sender};

use super::command;
use crate::stopwatch::Stopwatch;

enum Order {
    StartFrom(Box<Snapshot>),
    Play(Input),
}

/// A frame that the worker has played, and the state after it.
pub(super) type Outcome = Result<(Played, Box<Snapshot>), Fault>;

struct Channels {
    /// Each order and outcome is tagged with its replay's number.
    orders: Sender<(u32, Order)>,
    outcomes: Receiver<(u32, Outcome)>,
}

pub(super) struct Worker {
    /// Dropped before the join, which ends the thread.
    channels: Option<Channels>,
    /// Snapshots go round between the threads, so that a replay allocates only its first.
    spares: (Sender<Box<Snapshot>>, Receiver<Box<Snapshot>>),
    current_replay: Arc<AtomicU32>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub(super) fn start(cartridge: Cartridge, stopwatch: Stopwatch) -> io::Result<Self> {
        let (orders, take_orders) = crossbeam_channel::bounded(4 * KEPT_STATES);
        let (give_outcomes, outcomes) = crossbeam_channel::bounded(KEPT_STATES);
        let (spares, current_replay) = (crossbeam_channel::bounded(KEPT_STATES), Arc::new(AtomicU32::new(0)));
        let work = Work {
            orders: take_orders,
            outcomes: give_outcomes,
            spares: spares.clone(),
            current_replay: current_replay.clone(),
        };
        let thread =
            thread::Builder::new().name("contra-replay".into()).spawn(move || work.run(&cartridge, stopwatch))?;
        Ok(Self { channels: Some(Channels { orders, outcomes }), spares, current_replay, thread: Some(thread) })
    }

    /// Whatever was ordered before is skipped.
    pub(super) fn cancel(&self) {
        self.current_replay.fetch_add(1, Relaxed);
    }

    /// Like [`Self::play`], it returns false if the worker can't take the order.
    pub(super) fn start_from(&self, state: &Snapshot) -> bool {
        let _ = self.spares.1.try_recv();
        self.order(Order::StartFrom(Box::new(state.clone())))
    }

    pub(super) fn play(&self, input: &Input) -> bool {
        self.order(Order::Play(input.clone()))
    }

    fn order(&self, order: Order) -> bool {
        self.channels
            .as_ref()
            .is_some_and(|channels| channels.orders.try_send((self.current_replay.load(Relaxed), order)).is_ok())
    }

    /// The next frame of the current replay, if it is done.
    pub(super) fn poll(&self) -> Option<Outcome> {
        loop {
            match self.channels.as_ref()?.outcomes.try_recv().ok()? {
                (replay, outcome) if replay == self.current_replay.load(Relaxed) => return Some(outcome),
                (_, stale) => stale.into_iter().for_each(|(_, snapshot)| self.recycle(snapshot)),
            }
        }
    }

    pub(super) fn recycle(&self, snapshot: Box<Snapshot>) {
        let _ = self.spares.0.try_send(snapshot);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.cancel();
        self.channels = None;
        if let Some(thread) = self.thread.take() {
            // If it panicked, its orders failed and were played inline.
            let _ = thread.join();
        }
    }
}

fn capture(console: &Console, spares: &Receiver<Box<Snapshot>>) -> Box<Snapshot> {
    let Ok(mut spare) = spares.try_recv() else { return Box::new(console.snapshot()) };
    console.capture(&mut spare);
    spare
}

struct Work {
    orders: Receiver<(u32, Order)>,
    outcomes: Sender<(u32, Outcome)>,
    spares: (Sender<Box<Snapshot>>, Receiver<Box<Snapshot>>),
    current_replay: Arc<AtomicU32>,
}

impl Work {
    fn run(self, cartridge: &Cartridge, mut stopwatch: Stopwatch) {
        let Ok(mut console) = Console::new(cartridge, cartridge.region()) else { return };
        for (replay, order) in &self.orders {
            match order {
                Order::StartFrom(snapshot) => {
                    console.restore(&snapshot);
                    let _ = self.spares.0.try_send(snapshot);
                }
                Order::Play(_) if replay != self.current_replay.load(Relaxed) => {}
                Order::Play(input) => {
                    let played = command::play(&mut console, &mut stopwatch, &input, Output::default());
                    if self
                        .outcomes
                        .send((replay, played.map(|played| (played, capture(&console, &self.spares.1)))))
                        .is_err()
                    {
                        return;
                    }
                }
            }
        }
    }
}
