//! Things that are due later.

use std::{cmp::Reverse, collections::BinaryHeap, time::Duration};

/// Gives tasks back by when they are due, and then in the order in which they were added. It reuses its memory.
pub(super) struct Schedule<Task> {
    /// Each task's time in nanoseconds, its number and its place in `tasks`.
    order: BinaryHeap<Reverse<(u64, u32, u32)>>,
    tasks: Vec<Option<Task>>,
    free_places: Vec<u32>,
    added: u32,
}

impl<Task> Schedule<Task> {
    pub(super) fn new() -> Self {
        Self { order: BinaryHeap::new(), tasks: Vec::new(), free_places: Vec::new(), added: 0 }
    }

    pub(super) fn add(&mut self, due: Duration, task: Task) {
        let place = self.free_places.pop().unwrap_or_else(|| {
            self.tasks.push(None);
            self.tasks.len() as u32 - 1
        });
        self.tasks[place as usize] = Some(task);
        self.added += 1;
        self.order.push(Reverse((due.as_nanos() as u64, self.added, place)));
    }

    /// The next task and its time, unless that is after `end`.
    pub(super) fn take_due(&mut self, end: Duration) -> Option<(Duration, Task)> {
        let &Reverse((due, _, place)) = self.order.peek().filter(|next| next.0.0 <= end.as_nanos() as u64)?;
        self.order.pop();
        self.free_places.push(place);
        Some((Duration::from_nanos(due), self.tasks[place as usize].take()?))
    }
}
