//! The transport on an operating system: threads, Tokio's runtime, UDP sockets, DNS and mDNS.
//!
//! No panic in the network code may take the process down. A panic inside QUIC poisons the connection's lock. The
//! connection's streams take that lock as they are dropped, and a second panic while unwinding aborts. So a worker's
//! thread is *stranded* at the first poisoned lock: it is parked for good, and what it holds is never freed. Whatever
//! the next room needs must therefore be held elsewhere, and be released by `on_end` or by [`spawn_isolated`].

use std::{
    cell::RefCell,
    collections::BTreeMap,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Once},
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use iroh::{
    Endpoint, RelayUrl, SecretKey,
    address_lookup::{AddressLookup, EndpointData},
    dns::DnsResolver,
    endpoint::Builder,
};
use iroh_mdns_address_lookup::{DiscoveryEvent, MdnsAddressLookup};
use iroh_relay::client::ClientBuilder;
use n0_future::StreamExt;
use tokio::sync::oneshot;

use crate::room::{NearbyRoom, NetFailure};

/// What a future must be for a task to run it.
pub(in crate::transport) use std::marker::Send as Spawnable;

pub(in crate::transport) const HAS_SOCKETS: bool = true;

/// How long the runtime waits for its blocking threads, such as one that is looking up a name.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(100);
/// Far more than closing takes. A thread that is stuck for longer is left behind, so that the frontend never hangs.
const JOIN_TIMEOUT: Duration = Duration::from_secs(2);
const MDNS_SERVICE: &str = "contra";
const NEARBY_ROOMS_SERVICE: &str = "contra-rooms";
/// Anyone on the network can announce any number.
const MAX_NEARBY_ROOMS: usize = 16;

/// What keeps other running copies from an identity's slot until it is dropped: a locked file.
pub type SlotLock = std::fs::File;

thread_local! {
    /// Set on a worker's thread until the worker ends or is stranded.
    static WORKER: RefCell<Option<WorkerState>> = const { RefCell::new(None) };
}

/// Sent by a thread that will never end.
struct Stranded;

/// What a worker's thread has to see to when it ends or is stranded.
struct WorkerState {
    on_end: Arc<dyn Fn(Result<(), NetFailure>) + Send + Sync>,
    stranded: Sender<Stranded>,
    isolated: Vec<IsolatedTask>,
}

impl WorkerState {
    fn finish(&mut self, result: Result<(), NetFailure>) {
        self.isolated.clear();
        (self.on_end)(result);
    }
}

/// Dropping it cancels the task and then joins its thread, since fields are dropped in order.
struct IsolatedTask {
    _cancel: oneshot::Sender<()>,
    worker: Worker,
}

/// A thread that runs one future, and the tasks that it spawns, on a runtime of its own. Dropping it waits for the
/// thread.
pub(in crate::transport) struct Worker {
    /// None if the system refused the thread.
    thread: Option<JoinHandle<()>>,
    /// Disconnects when the thread ends.
    stranded: Receiver<Stranded>,
}

impl Worker {
    /// `on_end` gets the work's result. It is also called if the work can't start, panics or is stranded.
    pub(in crate::transport) fn spawn<F: Future<Output = Result<(), NetFailure>>>(
        work: impl FnOnce() -> F + Send + 'static,
        on_end: impl Fn(Result<(), NetFailure>) + Send + Sync + 'static,
    ) -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(strand_workers_at_poisoned_locks);
        let on_end = Arc::new(on_end);
        let (sender, stranded) = crossbeam_channel::bounded(1);
        let state = WorkerState { on_end: on_end.clone(), stranded: sender, isolated: Vec::new() };
        let spawned = thread::Builder::new().name("contra-net".into()).spawn(move || {
            WORKER.set(Some(state));
            let result = panic::catch_unwind(AssertUnwindSafe(|| block_on(work())));
            if let Some(mut state) = WORKER.take() {
                state.finish(result.unwrap_or(Err(NetFailure::BrokeDown)));
            }
        });
        if let Err(error) = &spawned {
            on_end(Err(NetFailure::CantStart(error.to_string())));
        }
        Self { thread: spawned.ok(), stranded }
    }

    /// Whether the thread has ended or is stranded, so that a drop would not wait.
    pub(in crate::transport) fn has_ended(&self) -> bool {
        !self.stranded.is_empty() || self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if matches!(self.stranded.recv_timeout(JOIN_TIMEOUT), Err(RecvTimeoutError::Disconnected))
            && let Some(thread) = self.thread.take()
        {
            // A panic has been reported already.
            let _ = thread.join();
        }
    }
}

fn block_on(work: impl Future<Output = Result<(), NetFailure>>) -> Result<(), NetFailure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| NetFailure::CantStart(error.to_string()))?;
    let result = runtime.block_on(work);
    runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
    result
}

/// Spawns a task from a worker, on a thread of its own, so that its sockets are closed even if that worker is stranded.
/// It is cancelled when the worker ends, and its failure counts as the worker's.
pub(in crate::transport) fn spawn_isolated(task: impl Future<Output = ()> + Send + 'static) {
    WORKER.with_borrow_mut(|state| {
        let state = state.as_mut().expect("only a worker spawns tasks");
        let (cancel, cancelled) = oneshot::channel();
        let work = async move {
            tokio::select! {
                () = task => {}
                _ = cancelled => {}
            }
            Ok(())
        };
        let on_end = state.on_end.clone();
        let pass_on_failure = move |result: Result<(), NetFailure>| {
            if result.is_err() {
                on_end(result);
            }
        };
        state.isolated.retain(|task| !task.worker.has_ended());
        state.isolated.push(IsolatedTask { _cancel: cancel, worker: Worker::spawn(|| work, pass_on_failure) });
    });
}

/// Installs the process's panic hook. On any thread but a worker's, it only calls the hook that was there before.
fn strand_workers_at_poisoned_locks() {
    let earlier_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        earlier_hook(panic);
        if panic.payload_as_str().is_some_and(|message| message.contains("PoisonError"))
            && let Ok(Some(mut state)) = WORKER.try_with(RefCell::take)
        {
            state.finish(Err(NetFailure::BrokeDown));
            let _ = state.stranded.send(Stranded);
            loop {
                thread::park();
            }
        }
    }));
}

/// Lets other tasks run, if this one has gone on for long without waiting.
pub(in crate::transport) async fn yield_if_busy() {
    tokio::task::coop::consume_budget().await;
}

/// Resolves names with the system's DNS servers. With `public_fallback`, public ones are used if those can't be.
pub(in crate::transport) fn use_system_dns(builder: Builder, public_fallback: bool) -> Builder {
    let mut resolver = DnsResolver::builder().with_system_defaults();
    if !public_fallback {
        resolver = resolver.disable_fallback();
    }
    builder.dns_resolver(resolver.build())
}

/// A client for a relay that resolves its name as the endpoint does. Gives none if the endpoint is closed.
pub(in crate::transport) fn relay_client(endpoint: &Endpoint, url: RelayUrl, key: SecretKey) -> Option<ClientBuilder> {
    Some(ClientBuilder::new(url, key, endpoint.dns_resolver().ok()?.clone()))
}

/// Opens no UDP socket, which leaves only relays.
pub(in crate::transport) fn without_sockets(builder: Builder) -> Builder {
    builder.clear_ip_transports()
}

/// Opens a UDP socket on this address, and on no other.
pub(in crate::transport) fn bind_to(builder: Builder, address: SocketAddr) -> Result<Builder, impl std::error::Error> {
    builder.clear_ip_transports().bind_addr(address)
}

pub(in crate::transport) fn is_port_taken(address: SocketAddr) -> bool {
    UdpSocket::bind(address).is_err()
}

/// Looks keys up on the local network. With `advertise`, this endpoint can also be found there.
pub(in crate::transport) fn add_mdns(endpoint: &Endpoint, advertise: bool) {
    let mdns = MdnsAddressLookup::builder().service_name(MDNS_SERVICE).advertise(advertise).build(endpoint.id());
    match (mdns, endpoint.address_lookup()) {
        (Ok(mdns), Ok(lookups)) => lookups.add(mdns),
        // It fails where there is no multicast, and the other routes may still work.
        _ => log::debug!("mDNS is not available"),
    }
}

/// Announces `own_room` over mDNS, or with none gives `report` the rooms that are announced, each time that those change.
/// Returns only if there is no multicast.
pub(in crate::transport) async fn trade_nearby_rooms(own_room: Option<&NearbyRoom>, report: impl Fn(Vec<NearbyRoom>)) {
    let builder = MdnsAddressLookup::builder().service_name(NEARBY_ROOMS_SERVICE).advertise(own_room.is_some());
    let Ok(mdns) = builder.build(SecretKey::generate().public()) else { return log::debug!("mDNS is not available") };
    if let Some(room) = own_room {
        // Nothing is announced without an address. No one dials this one, since the room's code leads to the room.
        let mut record = EndpointData::default();
        record.add_ip_addrs(vec![(Ipv4Addr::UNSPECIFIED, 1).into()]);
        record.set_user_data(room.to_text().parse().ok());
        mdns.publish(&record);
        return std::future::pending().await;
    }
    let (mut events, mut rooms) = (mdns.subscribe().await, BTreeMap::new());
    while let Some(event) = events.next().await {
        match event {
            DiscoveryEvent::Discovered { endpoint_info, .. } if rooms.len() < MAX_NEARBY_ROOMS => {
                let room = endpoint_info.user_data().and_then(|text| NearbyRoom::from_text(text.as_ref()));
                rooms.extend(room.map(|room| (endpoint_info.endpoint_id, room)));
            }
            DiscoveryEvent::Expired { endpoint_id } => _ = rooms.remove(&endpoint_id),
            _ => continue,
        }
        report(rooms.values().cloned().collect());
    }
}
