//! A bounded queue between the frame thread and a worker.

use crossbeam_channel::{Receiver, Sender, TrySendError};
use tokio::sync::Notify;

/// Pushing never waits or allocates. Only one task may wait in [`Queue::pop`].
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

    pub(super) fn len(&self) -> usize {
        self.sender.len()
    }

    /// Gives the item back if the queue is full.
    pub(super) fn try_push(&self, item: T) -> Result<(), T> {
        self.sender.try_send(item).map_err(TrySendError::into_inner)?;
        self.pushed.notify_one();
        Ok(())
    }

    pub(super) fn push_dropping_oldest(&self, mut item: T) {
        while let Err(refused) = self.try_push(item) {
            self.try_pop();
            item = refused;
        }
    }

    pub(super) fn try_pop(&self) -> Option<T> {
        self.receiver.try_recv().ok()
    }

    pub(super) async fn pop(&self) -> T {
        loop {
            match self.try_pop() {
                Some(item) => return item,
                None => self.pushed.notified().await,
            }
        }
    }
}
