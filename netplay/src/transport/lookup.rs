//! The lookup services, which tell a guest the relay of a room's rendezvous endpoint. No other endpoint is published.

use std::{convert::Infallible, time::Duration};

use iroh::{
    Endpoint, PublicKey, RelayUrl,
    address_lookup::{
        AddressLookup, AddressLookupBuilder, AddressLookupServices, EndpointData, N0_DNS_PKARR_RELAY_PROD,
        PkarrPublisher, PkarrResolver,
    },
};
use n0_future::{Stream, StreamExt, time};
use url::Url;

use super::home_relay::home_of;

/// `iroh-dns-server` takes two records from one address at once, and after that one in this time.
const PUBLISH_EVERY: Duration = Duration::from_secs(4);

pub(super) enum Lookup {
    Public,
    /// With no URL, there is no lookup.
    At(Vec<Url>),
}

impl Lookup {
    pub(super) fn urls(&self) -> Vec<Url> {
        match self {
            Self::Public => vec![N0_DNS_PKARR_RELAY_PROD.parse().expect("it is a URL")],
            Self::At(urls) => urls.clone(),
        }
    }

    /// Publishes the endpoint's relay once it has reached one, and again whenever that changes. Left to itself, iroh
    /// would first publish a record with no relay, and then every change at once.
    pub(super) async fn publish(&self, endpoint: &Endpoint) -> Infallible {
        let publisher_for = |url| PkarrPublisher::builder(url).into_address_lookup(endpoint).ok();
        let publishers: Vec<_> = self.urls().into_iter().filter_map(publisher_for).collect();
        loop {
            endpoint.online().await;
            if let Some(relay) = home_of(endpoint) {
                let mut record = EndpointData::default();
                record.add_relay_url(relay);
                // A publisher sends only a record that is new or about to expire.
                for publisher in &publishers {
                    publisher.publish(&record);
                }
            }
            time::sleep(PUBLISH_EVERY).await;
        }
    }

    /// Adds a resolver for each service to `services`. They use the endpoint's DNS and certificates, and each keeps its
    /// connection open.
    pub(super) fn add_resolvers(&self, endpoint: &Endpoint, services: &AddressLookupServices) {
        for url in self.urls() {
            if let Ok(resolver) = PkarrResolver::builder(url).into_address_lookup(endpoint) {
                services.add(resolver);
            }
        }
    }
}

/// The relay in each record that the services have for this key.
pub(super) fn relays_of(key: PublicKey, services: &AddressLookupServices) -> impl Stream<Item = RelayUrl> + use<> {
    services.resolve(key).filter_map(|found| found.ok()?.ok()?.endpoint_info().relay_urls().next().cloned())
}
