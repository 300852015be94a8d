//! Opens iroh endpoints that use the routes that the player allows, and no others.

use std::{net::SocketAddr, time::Duration};

use iroh::{
    Endpoint, RelayMap, RelayMode, RelayUrl, SecretKey,
    address_lookup::{DnsAddressLookup, PkarrPublisher, PkarrResolver},
    dns::DnsResolver,
    endpoint::{Builder, PortmapperConfig, presets},
    tls::CaTlsConfig,
};
use iroh_mdns_address_lookup::MdnsAddressLookup;
use rustls_pki_types::{CertificateDer, pem::PemObject};
use url::Url;

use super::{ALPN, Network, Settings, Trouble, quic};

const MDNS_SERVICE: &str = "contra";
/// Long enough for a slow link, and short enough for the player to hear within 10 s.
pub(super) const PATIENCE: Duration = Duration::from_secs(6);

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A host's, which the code leads to.
    Rendezvous,
    /// A host's, which it plays on.
    Play,
    /// A host's, for a guest who redials. It has one relay at most, since choosing among them waits for any that is dead.
    Spare(Option<RelayUrl>),
    /// A guest's, with every route.
    Dial,
    /// A guest's that troubles no relay or lookup service, and so may be opened often.
    DialDirect,
}

enum Lookup {
    Public,
    At(Vec<Url>),
}

pub(super) struct Endpoints {
    relays: RelayMap,
    lookup: Lookup,
    bind: Option<SocketAddr>,
    certificates: Vec<CertificateDer<'static>>,
    pub(super) direct: bool,
    mdns: bool,
    /// The router's port mapping and DNS's public fallback.
    public_services: bool,
}

impl Endpoints {
    pub(super) fn new(network: Network, settings: &Settings) -> Result<Self, String> {
        let on_loopback = settings.bind.is_some_and(|bind| bind.ip().is_loopback());
        let public_services = network != Network::Lan && !on_loopback;
        let chosen = |urls: &Option<Vec<Url>>| match network {
            Network::Lan => Some(Vec::new()),
            _ => urls.clone().or_else(|| on_loopback.then(Vec::new)),
        };
        let relays = match chosen(&settings.relays) {
            Some(urls) => urls.into_iter().map(RelayUrl::from).collect(),
            None => RelayMode::Default.relay_map(),
        };
        let direct = network != Network::RelayOnly;
        if !direct && relays.is_empty() {
            return Err("Network is set to Relay only, but contra.toml leaves no relay. List one under relays.".into());
        }
        let certificates = settings.relay_certificate.as_ref().map_or(Ok(Vec::new()), |path| {
            let certificates = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
            certificates.map_err(|error| format!("Can't read the relay_certificate that contra.toml names: {error}."))
        })?;
        let lookup = chosen(&settings.lookup).map_or(Lookup::Public, Lookup::At);
        Ok(Self {
            relays,
            lookup,
            bind: settings.bind,
            certificates,
            direct,
            mdns: direct && !on_loopback,
            public_services,
        })
    }

    pub(super) fn relay_urls(&self) -> Vec<RelayUrl> {
        self.relays.urls()
    }

    /// A relay that a host names would see this player's address, and the host may run it.
    pub(super) fn may_use(&self, relay: &RelayUrl) -> bool {
        self.relays.contains(relay) || self.direct && self.public_services && !self.relays.is_empty()
    }

    pub(super) async fn open(&self, purpose: Purpose, key: SecretKey) -> Result<Endpoint, String> {
        let listens = !matches!(purpose, Purpose::Dial | Purpose::DialDirect);
        let far = purpose != Purpose::DialDirect;
        let relays = match &purpose {
            Purpose::DialDirect => RelayMap::empty(),
            Purpose::Spare(relay) => relay.iter().filter_map(|url| self.relays.get(url)).collect(),
            _ => self.relays.clone(),
        };
        let resolver = DnsResolver::builder().with_system_defaults();
        let mut builder = Endpoint::builder(presets::Minimal)
            .secret_key(key)
            .alpns(if listens { vec![ALPN.to_vec()] } else { Vec::new() })
            .transport_config(quic::config())
            .ca_tls_config(CaTlsConfig::embedded().with_extra_roots(self.certificates.clone()))
            .dns_resolver(if self.public_services { resolver } else { resolver.disable_fallback() }.build())
            .relay_mode(if relays.is_empty() { RelayMode::Disabled } else { RelayMode::Custom(relays) });
        // One mapping is enough to reach a host, and a guest's endpoints come and go.
        if !(self.public_services && self.direct && purpose == Purpose::Play) {
            builder = builder.portmapper_config(PortmapperConfig::Disabled);
        }
        // A record could name a relay that the host runs, which would see a guest who hides.
        if matches!(purpose, Purpose::Rendezvous | Purpose::Play) || purpose == Purpose::Dial && self.direct {
            builder = self.with_lookup(builder, listens);
        }
        if !self.direct {
            builder = builder.clear_ip_transports();
        } else if let Some(mut bind) = self.bind {
            if purpose != Purpose::Rendezvous {
                bind.set_port(0);
            }
            builder = builder.clear_ip_transports().bind_addr(bind).map_err(|error| self.explain(&error))?;
        }
        let endpoint = builder.bind().await.map_err(|error| self.explain(&error))?;
        if far && self.mdns {
            // It fails where there is no multicast, and the other routes may still work.
            let mdns = MdnsAddressLookup::builder().service_name(MDNS_SERVICE).advertise(listens).build(endpoint.id());
            match (mdns, endpoint.address_lookup()) {
                (Ok(mdns), Ok(lookups)) => lookups.add(mdns),
                _ => log::debug!("mDNS is not available"),
            }
        }
        Ok(endpoint)
    }

    fn with_lookup(&self, builder: Builder, publishes: bool) -> Builder {
        match &self.lookup {
            Lookup::Public if publishes => builder.address_lookup(PkarrPublisher::n0_dns()),
            Lookup::Public => {
                builder.address_lookup(PkarrResolver::n0_dns()).address_lookup(DnsAddressLookup::n0_dns())
            }
            Lookup::At(urls) => urls.iter().cloned().fold(builder, |builder, url| match publishes {
                true => builder.address_lookup(PkarrPublisher::builder(url)),
                false => builder.address_lookup(PkarrResolver::builder(url)),
            }),
        }
    }

    fn explain(&self, error: &dyn std::error::Error) -> String {
        let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        match self.bind {
            Some(bind) => format!("Can't listen on {bind}: {cause}. Change bind in contra.toml."),
            None => format!("No network: {cause}. Check this machine's connection."),
        }
    }

    /// Takes [`PATIENCE`] to find out what, on this machine's side, could keep a player from being reached.
    pub(super) async fn diagnose(&self, endpoint: &Endpoint) -> Option<Trouble> {
        tokio::time::sleep(PATIENCE).await;
        let address = endpoint.addr();
        if address.relay_urls().next().is_some() {
            None
        } else if self.mdns && address.ip_addrs().all(|address| address.ip().is_loopback()) {
            Some(Trouble::NoNetwork)
        } else {
            (!self.relays.is_empty()).then_some(Trouble::NoRelay)
        }
    }
}
