//! The encoded messages that are waiting for one link's stream.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::sync::Notify;

use crate::wire::CHUNK_LEN;

/// However large a state is, the session has only a few of its chunks on their way. These leave room for several times
/// as many. A spectator's is smaller, since a room may have dozens of them.
const MAX_PLAYER_BYTES: usize = 64 * CHUNK_LEN;
const MAX_SPECTATOR_BYTES: usize = 16 * CHUNK_LEN;
/// Enough for the small messages that pile up behind those chunks on a thin link.
const MAX_MESSAGES: usize = 1024;

/// The message was not queued, and no later one will be.
pub(super) struct QueueFull;

pub(super) struct MessageQueue {
    max_bytes: usize,
    state: Mutex<State>,
    pushed: Notify,
}

#[derive(Default)]
struct State {
    /// A message for several links is shared among their queues.
    messages: VecDeque<Arc<[u8]>>,
    /// The sum of the messages' lengths.
    bytes: usize,
    has_overflowed: bool,
}

impl MessageQueue {
    pub(super) fn new(is_spectator_link: bool) -> Self {
        let max_bytes = if is_spectator_link { MAX_SPECTATOR_BYTES } else { MAX_PLAYER_BYTES };
        Self { max_bytes, state: Mutex::default(), pushed: Notify::new() }
    }

    pub(super) fn try_push(&self, message: Arc<[u8]>) -> Result<(), QueueFull> {
        let mut state = self.state();
        if state.has_overflowed || state.messages.len() == MAX_MESSAGES || state.bytes + message.len() > self.max_bytes
        {
            // The messages are freed now, since a closed link is remembered for as long as its peer's seat is kept.
            *state = State { has_overflowed: true, ..State::default() };
            return Err(QueueFull);
        }
        state.bytes += message.len();
        state.messages.push_back(message);
        self.pushed.notify_one();
        Ok(())
    }

    pub(super) async fn pop(&self) -> Arc<[u8]> {
        loop {
            match self.try_pop() {
                Some(message) => return message,
                None => self.pushed.notified().await,
            }
        }
    }

    fn try_pop(&self) -> Option<Arc<[u8]>> {
        let mut state = self.state();
        let message = state.messages.pop_front()?;
        state.bytes -= message.len();
        Some(message)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_queue_that_is_not_read_fills_by_bytes_or_by_count_and_then_takes_nothing() {
        for (is_spectator_link, len, fitting) in [(false, CHUNK_LEN, 64), (true, CHUNK_LEN, 16), (true, 1, 1024)] {
            let queue = MessageQueue::new(is_spectator_link);
            let message: Arc<[u8]> = vec![0; len].into();
            assert_eq!((0..2000).take_while(|_| queue.try_push(message.clone()).is_ok()).count(), fitting);
            assert!(queue.try_push([0].into()).is_err(), "no message may follow one that was lost");
            assert_eq!(Arc::strong_count(&message), 1);
        }
    }

    #[test]
    fn a_queue_that_is_read_never_fills() {
        let queue = MessageQueue::new(true);
        let chunk: Arc<[u8]> = vec![0; CHUNK_LEN].into();
        for _ in 0..2000 {
            assert!(queue.try_push(chunk.clone()).is_ok() && queue.try_pop().is_some());
        }
    }
}
