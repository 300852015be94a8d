//! Overlapping attempts, for a network that may come back at any moment.

use std::time::Duration;

use n0_future::{FuturesUnordered, StreamExt, time};

/// Starts an attempt after each interval, without ending the earlier ones, until one succeeds.
pub(super) async fn first_success<T, F: Future<Output = Option<T>>>(
    interval: impl Fn() -> Duration,
    mut attempt: impl FnMut() -> F,
) -> T {
    let mut attempts = FuturesUnordered::new();
    loop {
        attempts.push(attempt());
        tokio::select! {
            biased;
            Some(success) = attempts.find_map(|result| result) => return success,
            () = time::sleep(interval()) => {}
        }
    }
}
