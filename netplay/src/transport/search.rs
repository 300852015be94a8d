//! Looks for the room with a code, which may not be open yet, at little cost to relays that others pay for.
//!
//! A search has one endpoint. Until the room is found, that dials only on the local network and at known addresses.
//! Meanwhile the search keeps one connection to each relay, and *knocks* there: it sends the rendezvous endpoint a few
//! bytes, which that answers. Only then does the endpoint get its relays.

use std::{
    collections::BTreeSet,
    convert::Infallible,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use iroh::{
    Endpoint, EndpointAddr, PublicKey, RelayConfig, RelayMap, RelayUrl, SecretKey,
    address_lookup::AddressLookupServices,
};
use n0_future::{FuturesUnordered, StreamExt, time};
use tokio::sync::mpsc;
use web_time::Instant;

use super::{
    context::Context,
    dial::{self, DialResult, Target},
    endpoint::{self, EndpointKind, REACH_TIMEOUT},
    handshake::Reply,
    lookup, quic,
    relay_client::{RelayClient, RelayError},
};
use crate::room::{NetEvent, NetFailure, Trouble};

/// For this long a room is found as soon as it opens. That covers any room that opens in the search's first minute.
const EAGER_TIME: Duration = Duration::from_secs(65);
const EAGER_KNOCK_INTERVAL: Duration = Duration::from_secs(1);
/// After that, the interval is the search's age divided by this.
const AGE_PER_INTERVAL: u32 = 30;
const LONGEST_KNOCK_INTERVAL: Duration = Duration::from_secs(10);
const KNOCKS_PER_PING: u32 = 5;
const KNOCKS_PER_LOOKUP: u32 = 3;
/// The most relays to knock at that only a lookup service has named.
const MAX_LOOKED_UP_RELAYS: usize = 4;
/// The pause after a relay has refused or dropped its connection. It doubles each time.
const FIRST_RELAY_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_RELAY_PAUSE: Duration = Duration::from_secs(60);
/// The pause before a new endpoint, when the last one was of no use. It doubles each time.
const FIRST_RESTART_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_RESTART_PAUSE: Duration = Duration::from_secs(8);
const DIRECT_DIAL_TIMEOUT: Duration = Duration::from_secs(3);
const CHECK_NETWORK_EVERY: Duration = Duration::from_millis(500);

fn knock_interval(search_age: Duration) -> Duration {
    if search_age < EAGER_TIME {
        EAGER_KNOCK_INTERVAL
    } else {
        LONGEST_KNOCK_INTERVAL.min(search_age / AGE_PER_INTERVAL)
    }
}

pub(super) struct Search {
    context: Arc<Context>,
    began: Instant,
    endpoint: Endpoint,
    /// The endpoint's relays. There are none until the room has been found.
    relays: RelayMap,
    has_reached_a_relay: AtomicBool,
    /// The player has yet to be told what may be wrong, if the search takes long.
    owes_diagnosis: AtomicBool,
}

impl Search {
    /// With `diagnoses`, the search reports a [`Trouble`] if it takes long.
    pub(super) async fn open(context: Arc<Context>, diagnoses: bool) -> Result<Self, NetFailure> {
        let relays = RelayMap::empty();
        let endpoint = context.endpoints.open(EndpointKind::Search(relays.clone()), SecretKey::generate()).await?;
        Ok(Self {
            context,
            began: Instant::now(),
            endpoint,
            relays,
            has_reached_a_relay: false.into(),
            owes_diagnosis: diagnoses.into(),
        })
    }

    /// Looks for a room that may have moved to another host.
    pub(super) async fn for_moved_room(context: Arc<Context>) -> DialResult {
        loop {
            time::sleep(dial::SEARCH_DELAY).await;
            if let Ok(search) = Self::open(context.clone(), false).await {
                return search.run().await;
            }
        }
    }

    /// Goes on until the room accepts or refuses a link.
    pub(super) async fn run(mut self) -> DialResult {
        let mut pause = FIRST_RESTART_PAUSE;
        loop {
            let result = dial::final_result(self.find_and_ask().await);
            // A link keeps the endpoint.
            if !matches!(result, Some(Ok(_))) {
                endpoint::close_in_background(self.endpoint.clone());
            }
            if let Some(result) = result {
                return result;
            }
            loop {
                time::sleep(pause).await;
                pause = LONGEST_RESTART_PAUSE.min(pause * 2);
                if let Ok(next) = Self::open(self.context.clone(), self.owes_diagnosis.load(Relaxed)).await {
                    self = Self { began: self.began, ..next };
                    break;
                }
            }
        }
    }

    fn room_key(&self) -> PublicKey {
        self.context.keys.rendezvous.public()
    }

    fn knock_interval(&self) -> Duration {
        knock_interval(self.began.elapsed())
    }

    /// Gives none if the network has changed, or the room was found and then didn't answer.
    async fn find_and_ask(&self) -> Option<Reply> {
        let connection = self.find().await?;
        let reply = dial::ask(&self.context, &self.endpoint, connection).await?;
        let Reply::Redirected(address) = reply else { return Some(reply) };
        self.add_relays().await;
        let play = Target::from_address(&address)?.by_every_route(&self.context.endpoints);
        dial::ask(&self.context, &self.endpoint, self.dial(play).await?).await
    }

    async fn find(&self) -> Option<quic::Connection> {
        let room = Target::rendezvous(&self.context).by_addresses(&self.context.endpoints);
        let dial_interval = || self.knock_interval() * 3 / 2;
        let relay = tokio::select! {
            connection = dial::repeatedly(&self.endpoint, &room, dial_interval, DIRECT_DIAL_TIMEOUT) => {
                return Some(connection);
            }
            relay = self.knock_everywhere() => relay,
            () = self.until_network_changes() => return None,
        };
        self.add_relays().await;
        self.dial(room.with_relay_url(relay)).await
    }

    async fn dial(&self, address: EndpointAddr) -> Option<quic::Connection> {
        dial::once(self.endpoint.clone(), address, REACH_TIMEOUT).await
    }

    /// The endpoint needs them for their tokens, and to learn its public address.
    async fn add_relays(&self) {
        let relays = self.context.endpoints.relay_configs();
        if self.relays.is_empty()
            && let Some(first) = relays.first()
        {
            // iroh probes them all again for each insertion that it is told of, so it is told of only one.
            self.relays.extend(&relays.iter().cloned().collect());
            self.endpoint.insert_relay(first.url.clone(), first.clone()).await;
        }
    }

    /// Gives the first relay at which the room answers.
    async fn knock_everywhere(&self) -> RelayUrl {
        let own_relays = self.context.endpoints.relay_configs();
        let most_relays = own_relays.len() + MAX_LOOKED_UP_RELAYS;
        let mut known: BTreeSet<_> = own_relays.iter().map(|relay| relay.url.clone()).collect();
        let mut knocking = FuturesUnordered::new();
        for relay in own_relays {
            knocking.push(self.knock_at(relay));
        }
        let (found, mut looked_up) = mpsc::channel(1);
        let mut looking_up = pin!(self.look_up(found));
        loop {
            tokio::select! {
                Some(relay) = knocking.next() => return relay,
                Some(relay) = looked_up.recv() => {
                    if self.context.endpoints.may_use_relay(&relay)
                        && known.len() < most_relays
                        && known.insert(relay.clone())
                    {
                        knocking.push(self.knock_at(self.context.endpoints.relay_config(&relay)));
                    }
                }
                never = &mut looking_up => match never {},
            }
        }
    }

    /// Passes on the relays that the lookup services name. A record outlives its room, so it proves nothing.
    async fn look_up(&self, found: mpsc::Sender<RelayUrl>) -> Infallible {
        let services = AddressLookupServices::default();
        self.context.endpoints.lookup.add_resolvers(&self.endpoint, &services);
        loop {
            let pause = time::sleep(self.knock_interval() * KNOCKS_PER_LOOKUP);
            let _ = time::timeout(REACH_TIMEOUT, async {
                let mut relays = pin!(lookup::relays_of(self.room_key(), &services));
                while let Some(relay) = relays.next().await {
                    let _ = found.send(relay).await;
                }
            })
            .await;
            pause.await;
        }
    }

    /// Returns when the room answers at that relay.
    async fn knock_at(&self, relay: Arc<RelayConfig>) -> RelayUrl {
        let mut pause = FIRST_RELAY_PAUSE;
        loop {
            match self.connect_and_knock(&relay).await {
                Ok(()) => return relay.url.clone(),
                Err(RelayError::Unreachable) => time::sleep(self.knock_interval() * 2).await,
                Err(RelayError::Lost) => {
                    time::sleep(pause).await;
                    pause = LONGEST_RELAY_PAUSE.min(pause * 2);
                }
            }
        }
    }

    async fn connect_and_knock(&self, relay: &RelayConfig) -> Result<(), RelayError> {
        let mut client = RelayClient::connect(&self.endpoint, self.endpoint.secret_key().clone(), relay).await?;
        self.has_reached_a_relay.store(true, Relaxed);
        loop {
            for _ in 0..KNOCKS_PER_PING {
                client.knock(self.room_key()).await?;
                if client.listen(self.knock_interval()).await? == Some(self.room_key()) {
                    return Ok(());
                }
            }
            client.ping().await?;
        }
    }

    /// Returns when this computer's addresses have changed, which mDNS doesn't follow. Meanwhile it tells the player what
    /// may be wrong, when that is due.
    async fn until_network_changes(&self) {
        let endpoints = &self.context.endpoints;
        let mut first_addresses = None;
        loop {
            if self.began.elapsed() >= REACH_TIMEOUT && self.owes_diagnosis.swap(false, Relaxed) {
                let trouble = endpoints.diagnose(&self.endpoint, self.has_reached_a_relay.load(Relaxed));
                self.context.channels.report(NetEvent::Trouble(trouble.unwrap_or(Trouble::NoRoom)));
            }
            time::sleep(CHECK_NETWORK_EVERY).await;
            let addresses: BTreeSet<_> = self.endpoint.addr().ip_addrs().map(|address| address.ip()).collect();
            if *first_addresses.get_or_insert_with(|| addresses.clone()) != addresses {
                return;
            }
            // Where the system announces no change of network, as on Android, this is how iroh learns of one.
            self.endpoint.network_change().await;
            // mDNS can't start until there is a route, which may come later than the address.
            endpoints.ensure_mdns(&self.endpoint);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_knocks_every_second_for_a_minute_and_then_backs_off() {
        let intervals = [0, 60, 90, 180, 600].map(|age| knock_interval(Duration::from_secs(age)).as_secs());
        assert_eq!(intervals, [1, 1, 3, 6, 10]);
    }
}
