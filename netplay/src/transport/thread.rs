//! The transport's thread, which no panic in the network code may take the process down with.
//!
//! A panic inside QUIC poisons the connection's lock. Its streams take that lock as they are dropped, and a panic in a
//! drop aborts. So the thread is stopped for good at the first poisoned lock, and what it holds is never freed.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Once},
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::NetFailure;

/// Far more than closing takes. A thread that is stuck for longer is left behind, so that the frontend never hangs.
const JOINING_TIME: Duration = Duration::from_secs(2);

type Fail = Arc<dyn Fn(NetFailure) + Send + Sync>;

thread_local! {
    static ON_POISON: RefCell<Option<(Fail, Sender<Stranded>)>> = const { RefCell::new(None) };
}

struct Stranded;

/// Dropping it waits for the thread.
pub(super) struct Thread {
    handle: Option<JoinHandle<()>>,
    /// It closes when the thread ends.
    end: Receiver<Stranded>,
}

impl Thread {
    /// `fail` gets the message for the player, if the work ends with an error or a panic.
    pub(super) fn spawn(
        work: impl FnOnce() -> Result<(), NetFailure> + Send + 'static,
        fail: impl Fn(NetFailure) + Send + Sync + 'static,
    ) -> Option<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(stop_at_poisoned_locks);
        let ((stranded, end), fail) = (crossbeam_channel::bounded(1), Arc::new(fail));
        let report = fail.clone();
        let handle = thread::Builder::new().name("contra-net".into()).spawn(move || {
            ON_POISON.set(Some((fail.clone(), stranded)));
            if let Err(why) = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(NetFailure::Panicked)) {
                fail(why);
            }
            ON_POISON.take();
        });
        let handle = handle.map_err(|error| report(NetFailure::CantStart(error.to_string()))).ok()?;
        Some(Self { handle: Some(handle), end })
    }

    /// Whether a drop would not wait.
    pub(super) fn has_ended(&self) -> bool {
        !self.end.is_empty() || self.handle.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        if matches!(self.end.recv_timeout(JOINING_TIME), Err(RecvTimeoutError::Disconnected)) {
            self.handle.take().map(JoinHandle::join);
        }
    }
}

fn stop_at_poisoned_locks() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        earlier(panic);
        if panic.payload_as_str().is_some_and(|message| message.contains("PoisonError"))
            && let Ok(Some((fail, stranded))) = ON_POISON.try_with(RefCell::take)
        {
            fail(NetFailure::Panicked);
            let _ = stranded.send(Stranded);
            loop {
                thread::park();
            }
        }
    }));
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    struct LocksWhenDropped<'a>(&'a Mutex<()>);

    impl Drop for LocksWhenDropped<'_> {
        fn drop(&mut self) {
            drop(self.0.lock().unwrap());
        }
    }

    /// It runs in a process of its own: the test harness ends by replacing the hook, which the thread never leaves.
    #[test]
    fn a_panic_that_would_abort_is_reported_and_the_process_lives() {
        const SURVIVED: i32 = 42;
        if std::env::var_os("CONTRA_TEST_CHILD").is_none() {
            let mut child = std::process::Command::new(std::env::current_exe().unwrap());
            let output = child.arg("a_panic_that_would_abort").env("CONTRA_TEST_CHILD", "1").output().unwrap();
            return assert_eq!(output.status.code(), Some(SURVIVED), "{output:?}");
        }
        let work = || {
            let lock = Mutex::new(());
            let _stream = LocksWhenDropped(&lock);
            let _held = lock.lock();
            panic!("a bug in QUIC");
        };
        let (failures, heard) = crossbeam_channel::unbounded();
        drop(Thread::spawn(work, move |why| failures.send(why).unwrap()).unwrap());
        assert_eq!(heard.try_recv().unwrap(), NetFailure::Panicked);
        std::process::exit(SURVIVED);
    }
}
