//! The dialling side of a link: racing every route to another computer, and replacing a link that has fallen silent.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use iroh::{Endpoint, EndpointAddr, PublicKey, RelayUrl, SecretKey, TransportAddr};
use n0_future::{task::JoinSet, time};
use web_time::Instant;

use super::{
    attempts::first_success,
    context::Context,
    endpoint::{self, EndpointKind, Endpoints, MAX_ADDRESSES, MAX_SPARES, REACH_TIMEOUT, ROOM_ALPN},
    handshake::{self, Accepted, Reply},
    quic, relays,
    sender::LinkSender,
};
use crate::{
    room::Refusal,
    wire::{CloseReason, PeerAddress},
};

const DIAL_EVERY: Duration = Duration::from_millis(500);
/// Relays are shared with other people, so only one dial in this many uses them.
const DIALS_PER_FULL_DIAL: u32 = 4;
/// After each of these times, only one dial in that many does. The last is for longer than a seat is kept.
const SLOWER_FULL_DIALS: [(Duration, u32); 2] = [(Duration::from_secs(60), 12), (Duration::from_secs(150), 60)];
/// A dial to a dead address would otherwise hang for 30 s.
const FULL_DIAL_TIMEOUT: Duration = Duration::from_secs(5);
const DIRECT_DIAL_TIMEOUT: Duration = Duration::from_millis(1500);
/// How long a host looks for another room with its code. Deriving the keys takes a tenth of a second more.
const OTHER_HOST_TIMEOUT: Duration = Duration::from_millis(800);
/// QUIC sends a dial's first packet again after 0.3 s, so with these a spare is sent one every 0.3 s.
const DIAL_SPARE_EVERY: Duration = Duration::from_millis(600);
const SPARE_DIAL_TIMEOUT: Duration = Duration::from_millis(850);
/// That goes on for a little longer than a seat is kept.
const DIAL_SPARE_FOR: Duration = Duration::from_secs(150);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);
/// Lets the close go out, and keeps a host that hangs up on every request from being dialled again at once.
const PAUSE_AFTER_FAILED_REQUEST: Duration = Duration::from_millis(200);
const CHECK_SILENCE_EVERY: Duration = Duration::from_millis(50);
/// How often a relayed link is raced by a direct dial. iroh itself looks for a direct path again only once a minute.
const TRY_DIRECT_EVERY: Duration = Duration::from_secs(4);

/// The wait before looking for a room that may have moved. An election takes about this long, and a room that has
/// refused is not asked again any sooner.
pub(super) const SEARCH_DELAY: Duration = Duration::from_millis(700);

/// How dialling ends. Anything short of a refusal is tried again.
pub(super) type DialResult = Result<Box<Accepted>, Refusal>;

/// Another computer's endpoint, and what is known of where it is.
#[derive(Clone)]
pub(super) struct Target {
    key: PublicKey,
    addresses: Vec<SocketAddr>,
    /// Its relay, which need not be one of ours.
    relay: Option<RelayUrl>,
    /// That computer's spare endpoints, which only a relay or mDNS leads to.
    spares: Vec<(PublicKey, Option<RelayUrl>)>,
}

impl Target {
    /// The rendezvous endpoint of whoever is hosting under the room's code.
    pub(super) fn rendezvous(context: &Context) -> Self {
        Self {
            key: context.keys.rendezvous.public(),
            addresses: context.endpoints.host_addresses.clone(),
            relay: None,
            spares: Vec::new(),
        }
    }

    /// Gives none if the address has no valid key.
    pub(super) fn from_address(address: &PeerAddress) -> Option<Self> {
        let url = |relay: &Option<String>| relay.as_ref()?.parse().ok();
        let spares = address.spares.iter().take(MAX_SPARES);
        Some(Self {
            key: PublicKey::from_bytes(&address.endpoint).ok()?,
            addresses: address.addresses.iter().copied().take(MAX_ADDRESSES).collect(),
            relay: url(&address.relay),
            spares: spares.filter_map(|(key, relay)| Some((PublicKey::from_bytes(key).ok()?, url(relay)))).collect(),
        })
    }

    /// The way to it by those of its addresses that the player's routes allow.
    pub(super) fn by_addresses(&self, endpoints: &Endpoints) -> EndpointAddr {
        let allowed = self.addresses.iter().copied().filter(|&address| endpoints.may_dial(address));
        EndpointAddr::from_parts(self.key, allowed.map(TransportAddr::Ip))
    }

    /// The same, and also by its relay and all of ours.
    pub(super) fn by_every_route(&self, endpoints: &Endpoints) -> EndpointAddr {
        let its_relay = self.relay.clone().filter(|relay| endpoints.may_use_relay(relay));
        let relays = endpoints.relay_urls().into_iter().chain(its_relay);
        self.by_addresses(endpoints).with_addrs(relays.map(TransportAddr::Relay))
    }

    fn spare_addresses(&self, endpoints: &Endpoints) -> impl Iterator<Item = EndpointAddr> {
        self.spares.iter().map(|(key, relay)| {
            let allowed_relay = relay.clone().filter(|relay| endpoints.may_use_relay(relay));
            EndpointAddr::from_parts(*key, allowed_relay.map(TransportAddr::Relay))
        })
    }
}

/// A dial that has got through, before its handshake.
struct Dialled {
    endpoint: Endpoint,
    connection: quic::Connection,
}

/// Dials until the target, or the endpoint that it redirects to, accepts or refuses a link.
pub(super) async fn connect(context: &Arc<Context>, target: &Target) -> DialResult {
    loop {
        let mut reply = request_link(context, race(context, target).await).await;
        if let Some(Reply::Redirected(address)) = &reply {
            let Some(next) = Target::from_address(address) else {
                time::sleep(PAUSE_AFTER_FAILED_REQUEST).await;
                continue;
            };
            if let Ok(dialled) = time::timeout(REACH_TIMEOUT, race(context, &next)).await {
                reply = request_link(context, dialled).await;
            }
        }
        if let Some(result) = final_result(reply) {
            return result;
        }
    }
}

/// Looks there for a room that may have moved.
pub(super) async fn search(context: Arc<Context>, target: Target) -> DialResult {
    time::sleep(SEARCH_DELAY).await;
    connect(&context, &target).await
}

/// Watches a link, and dials its peer again while it is silent or relayed. Returns when a new link is accepted or
/// refused. Until then the old one runs, and may recover first.
pub(super) async fn replace(context: &Arc<Context>, old: &LinkSender, target: &Target) -> DialResult {
    let wait_until_silent_is = async |silent| {
        while old.is_silent() != silent {
            time::sleep(CHECK_SILENCE_EVERY).await;
        }
    };
    let dial_directly_if_relayed = async || {
        time::sleep(TRY_DIRECT_EVERY).await;
        if old.is_relayed() { dial(context.clone(), target.clone(), EndpointKind::DialDirect).await } else { None }
    };
    loop {
        let dialled = if old.is_silent() {
            tokio::select! {
                dialled = race(context, target) => old.is_silent().then_some(dialled),
                Ok(Some(dialled)) = time::timeout(DIAL_SPARE_FOR, dial_hosts_spare(context, old, target)) => {
                    old.is_silent().then_some(dialled)
                }
                () = wait_until_silent_is(false) => None,
            }
        } else {
            tokio::select! {
                dialled = dial_directly_if_relayed() => dialled,
                () = wait_until_silent_is(true) => None,
            }
        };
        if let Some(dialled) = dialled
            && let Some(result) = final_result(request_link(context, dialled).await)
        {
            return result;
        }
    }
}

/// The quickest way back to a host through its relay, whichever end a cut was at. The connections to the relay that
/// went through the cut stay stalled for up to as long again, so both ends need new ones, and a spare has the host's.
async fn dial_hosts_spare(context: &Context, old: &LinkSender, target: &Target) -> Option<Dialled> {
    let is_host = context.routing().host == Some(old.peer);
    let endpoints = &context.endpoints;
    let relay = target.relay.as_ref().filter(|relay| is_host && endpoints.may_use_relay(relay))?;
    let spare = target.spare_addresses(endpoints).find(|spare| spare.relay_urls().any(|url| url == relay))?;
    relays::wait_until_reachable(&old.endpoint, &endpoints.relay_config(relay)).await;
    let endpoint = endpoints.open(EndpointKind::Dial, SecretKey::generate()).await.ok()?;
    let connection = repeatedly(&endpoint, &spare, || DIAL_SPARE_EVERY, SPARE_DIAL_TIMEOUT).await;
    Some(Dialled { endpoint, connection })
}

/// Whether another host has a room open under this code. Of two such hosts, the newer would silently get the guests.
pub(super) async fn is_code_in_use(context: &Arc<Context>) -> bool {
    let mut target = Target::rendezvous(context);
    target.addresses.extend(context.endpoints.taken_port());
    if target.addresses.is_empty() && !context.endpoints.can_look_up() {
        return false;
    }
    let dialled = time::timeout(OTHER_HOST_TIMEOUT, dial(context.clone(), target, EndpointKind::Dial)).await;
    matches!(dialled, Ok(Some(_)))
}

/// Gives none if dialling should go on.
pub(super) fn final_result(reply: Option<Reply>) -> Option<DialResult> {
    match reply? {
        Reply::Accepted(accepted) => Some(Ok(accepted)),
        Reply::Refused(refusal) => Some(Err(refusal)),
        Reply::Redirected(_) => None,
    }
}

/// Makes the handshake, and closes the endpoint unless a link has come of it. Gives none if the connection failed.
async fn request_link(context: &Context, Dialled { endpoint, connection }: Dialled) -> Option<Reply> {
    let reply = ask(context, &endpoint, connection).await;
    match reply {
        Some(Reply::Accepted(_)) => {}
        Some(Reply::Redirected(_)) => endpoint::close_in_background(endpoint),
        Some(Reply::Refused(_)) | None => {
            endpoint::close_in_background(endpoint);
            time::sleep(PAUSE_AFTER_FAILED_REQUEST).await;
        }
    }
    reply
}

/// Makes the handshake. Gives none if the connection failed.
pub(super) async fn ask(context: &Context, endpoint: &Endpoint, connection: quic::Connection) -> Option<Reply> {
    let handshake = handshake::request_link(context, endpoint.clone(), connection.clone());
    let reply = time::timeout(ANSWER_TIMEOUT, handshake).await.ok().flatten();
    quic::peers_close_reason(&connection).and_then(as_refusal).map(Reply::Refused).or(reply)
}

/// A host refuses a join request by closing the connection with one of these reasons.
fn as_refusal(reason: CloseReason) -> Option<Refusal> {
    match reason {
        CloseReason::Full => Some(Refusal::Full),
        CloseReason::Locked => Some(Refusal::Locked),
        CloseReason::Removed => Some(Refusal::Removed),
        CloseReason::NoSpectators => Some(Refusal::NoSpectators),
        CloseReason::NoSitting => Some(Refusal::NoSitting),
        CloseReason::Left
        | CloseReason::Violation
        | CloseReason::Desyncs
        | CloseReason::TimedOut
        | CloseReason::Fault
        | CloseReason::ChangingGame
        | CloseReason::ChangedPlace => None,
    }
}

/// Starts dial after dial until one gets through.
async fn race(context: &Arc<Context>, target: &Target) -> Dialled {
    let began = Instant::now();
    let mut count = 0u32;
    let next_dial = || {
        let slower = SLOWER_FULL_DIALS.iter().rfind(|&&(after, _)| began.elapsed() >= after);
        let round = slower.map_or(DIALS_PER_FULL_DIAL, |&(_, round)| round);
        let kind = if count.is_multiple_of(round) { EndpointKind::Dial } else { EndpointKind::DialDirect };
        count += 1;
        dial(context.clone(), target.clone(), kind)
    };
    first_success(|| DIAL_EVERY, next_dial).await
}

/// One try, from a new endpoint: one that already knows a peer would use only the path that it has. A *full* dial uses
/// every route and tries the target's spares too, and a direct one uses only the target's addresses.
async fn dial(context: Arc<Context>, target: Target, kind: EndpointKind) -> Option<Dialled> {
    let endpoints = &context.endpoints;
    let is_full = kind == EndpointKind::Dial;
    let candidates: Vec<_> = if is_full {
        target.spare_addresses(endpoints).chain([target.by_every_route(endpoints)]).collect()
    } else {
        vec![Some(target.by_addresses(endpoints)).filter(|address| !address.is_empty())?]
    };

    let opened = endpoints.open(kind, SecretKey::generate()).await;
    let endpoint = opened.inspect_err(|failure| log::debug!("A dial failed: {failure:?}")).ok()?;
    if is_full && target.key == context.keys.rendezvous.public() {
        endpoints.lookup.add_resolvers(&endpoint, endpoint.address_lookup().ok()?);
    }
    let timeout = if is_full { FULL_DIAL_TIMEOUT } else { DIRECT_DIAL_TIMEOUT };
    let mut attempts = JoinSet::new();
    for candidate in candidates {
        attempts.spawn(once(endpoint.clone(), candidate, timeout));
    }
    loop {
        if let Ok(Some(connection)) = attempts.join_next().await? {
            return Some(Dialled { endpoint, connection });
        }
    }
}

pub(super) async fn once(endpoint: Endpoint, address: EndpointAddr, timeout: Duration) -> Option<quic::Connection> {
    time::timeout(timeout, endpoint.connect(address, ROOM_ALPN)).await.ok()?.ok()
}

/// Dials from one endpoint until a dial gets through. One dial alone would wait twice as long after each lost packet.
pub(super) async fn repeatedly(
    endpoint: &Endpoint,
    address: &EndpointAddr,
    interval: impl Fn() -> Duration,
    timeout: Duration,
) -> quic::Connection {
    first_success(interval, || once(endpoint.clone(), address.clone(), timeout)).await
}
