//! The transport in a browser: tasks on the event loop, and no socket but a WebSocket to a relay.
//!
//! A panic stops the whole WebAssembly instance, so the page deals with it.

use std::{
    convert::Infallible,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use iroh::{Endpoint, RelayUrl, SecretKey, endpoint::Builder};
use iroh_relay::client::ClientBuilder;
use n0_future::task;

use crate::room::{NearbyRoom, NetFailure};

/// A task can run any future, since there is only one thread.
pub(in crate::transport) trait Spawnable {}
impl<T> Spawnable for T {}

pub(in crate::transport) const HAS_SOCKETS: bool = false;

/// The page holds a Web Lock on its slot for as long as it is open, so there is nothing to hold here.
pub type SlotLock = Infallible;

/// A task that runs one future. It goes on to its end after this is dropped, since nothing can wait for it.
pub(in crate::transport) struct Worker {
    has_ended: Arc<AtomicBool>,
}

impl Worker {
    /// `on_end` gets the work's result.
    pub(in crate::transport) fn spawn<F: Future<Output = Result<(), NetFailure>>>(
        work: impl FnOnce() -> F + 'static,
        on_end: impl Fn(Result<(), NetFailure>) + 'static,
    ) -> Self {
        let has_ended = Arc::new(AtomicBool::new(false));
        let worker = Self { has_ended: has_ended.clone() };
        task::spawn(async move {
            on_end(work().await);
            has_ended.store(true, Relaxed);
        });
        worker
    }

    pub(in crate::transport) fn has_ended(&self) -> bool {
        self.has_ended.load(Relaxed)
    }
}

/// Only a fixed port needs a task apart from the others, and a browser has no ports.
pub(in crate::transport) fn spawn_isolated(task: impl Future<Output = ()> + 'static) {
    task::spawn(task);
}

/// Lets other tasks run.
pub(in crate::transport) async fn yield_if_busy() {
    n0_future::future::yield_now().await;
}

/// The browser resolves names itself.
pub(in crate::transport) fn use_system_dns(builder: Builder, _public_fallback: bool) -> Builder {
    builder
}

pub(in crate::transport) fn relay_client(_: &Endpoint, url: RelayUrl, key: SecretKey) -> Option<ClientBuilder> {
    Some(ClientBuilder::new(url, key))
}

pub(in crate::transport) fn without_sockets(builder: Builder) -> Builder {
    builder
}

pub(in crate::transport) fn bind_to(_: Builder, _: SocketAddr) -> Result<Builder, impl std::error::Error> {
    Err(std::io::Error::from(std::io::ErrorKind::Unsupported))
}

pub(in crate::transport) fn is_port_taken(_: SocketAddr) -> bool {
    false
}

/// A page can't see the local network.
pub(in crate::transport) fn add_mdns(_: &Endpoint, _advertise: bool) {}

/// Nor the rooms on it.
pub(in crate::transport) async fn trade_nearby_rooms(_: Option<&NearbyRoom>, _report: impl Fn(Vec<NearbyRoom>)) {}
