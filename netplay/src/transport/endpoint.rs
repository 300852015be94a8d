//! Opens iroh endpoints that use the routes that the player allows, and no others.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket},
    time::Duration,
};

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

use super::{ALPN, NetFailure, Routes, Settings, Trouble, quic};
use crate::room::Route;

pub(super) const PRESENCE_ALPN: &[u8] = b"contra-presence-1";
const MDNS_SERVICE: &str = "contra";
const MAX_LISTED_RELAYS: usize = 4;
/// These keep an invite short enough for a chat message.
const MAX_INVITED_ADDRESSES: usize = 4;
const MAX_INVITED_BYTES: usize = 800;
/// Long enough for a slow link, and short enough for the player to hear within 10 s.
pub(super) const PATIENCE: Duration = Duration::from_secs(6);

#[derive(Clone, PartialEq, Eq)]
pub(super) enum EndpointKind {
    /// A host's, which the code leads to.
    Rendezvous,
    /// The one that others dial to play or watch.
    Play,
    /// A host's, for a guest who redials. It has one relay at most, since choosing among them waits for any that is dead.
    Spare(Option<RelayUrl>),
    /// A guest's, with every route.
    Dial,
    /// A guest's that troubles no relay or lookup service, and so may be opened often.
    DialDirect,
    /// The one that friends call.
    Presence,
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
    /// Where a guest looks for the room, besides any lookup.
    pub(super) host_addresses: Vec<SocketAddr>,
    /// An invite names a relay that may not be used.
    shuns_invite: bool,
    direct: bool,
    mdns: bool,
    /// The router's port mapping and DNS's public fallback.
    public_services: bool,
}

impl Endpoints {
    pub(super) fn new(network: Routes, settings: &Settings, invite: Option<&Route>) -> Result<Self, NetFailure> {
        let on_loopback = settings.bind.is_some_and(|bind| bind.ip().is_loopback());
        let public_services = network != Routes::Lan && !on_loopback;
        let chosen = |urls: &Option<Vec<Url>>| match network {
            Routes::Lan => Some(Vec::new()),
            _ => urls.clone().or_else(|| on_loopback.then(Vec::new)),
        };
        let relays = match chosen(&settings.relays) {
            Some(urls) => relay_map(urls, settings.relay_token.as_deref()),
            None => RelayMode::Default.relay_map(),
        };
        let direct = network != Routes::RelayOnly;
        if !direct && relays.is_empty() {
            return Err(NetFailure::NoRelayAllowed);
        }
        let pem = settings.relay_certificate.as_deref().unwrap_or_default();
        let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).map_while(Result::ok).collect();
        if settings.relay_certificate.is_some() && certificates.is_empty() {
            return Err(NetFailure::BadCertificate);
        }
        let mut endpoints = Self {
            relays,
            lookup: chosen(&settings.lookup).map_or(Lookup::Public, Lookup::At),
            bind: settings.bind,
            certificates,
            host_addresses: settings.host_address.into_iter().collect(),
            shuns_invite: false,
            direct,
            mdns: direct && !on_loopback,
            public_services,
        };
        invite.into_iter().for_each(|route| endpoints.follow(route));
        Ok(endpoints)
    }

    /// Whether the player's choice of network allows an address that another machine has named.
    pub(super) fn may_dial(&self, address: SocketAddr) -> bool {
        match address.ip() {
            _ if !self.direct => false,
            ip if self.public_services || self.host_addresses.iter().any(|host| host.ip() == ip) => true,
            ip if self.bind.is_some_and(|bind| bind.ip().is_loopback()) => ip.is_loopback(),
            IpAddr::V4(ip) => ip.is_private() || ip.is_link_local() || ip.is_loopback(),
            IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local() || ip.is_loopback(),
        }
    }

    /// Adds an invite's ways to the host, as far as the player's choice of network allows.
    fn follow(&mut self, route: &Route) {
        let allowed = route.addresses.iter().copied().filter(|&address| self.may_dial(address));
        let addresses = Vec::from_iter(allowed.take(MAX_INVITED_ADDRESSES));
        self.host_addresses.extend(addresses);
        let Some(relay) = route.relay.as_ref().and_then(|url| url.parse::<Url>().ok()) else { return };
        if self.relays.contains(&relay.clone().into()) {
            return;
        }
        // The host may run that relay, and would see the address of a guest who hides it.
        self.shuns_invite = !(self.direct && self.public_services);
        if !self.shuns_invite {
            self.relays.extend(&relay_map(vec![relay], route.relay_token.as_deref()));
            self.certificates.extend(route.relay_certificate.clone().map(CertificateDer::from));
        }
    }

    /// The way to this endpoint, for an invite.
    pub(super) fn route_to(&self, endpoint: &Endpoint) -> Route {
        let address = endpoint.addr();
        let relay = address.relay_urls().next().or(self.relay_urls().first()).and_then(|url| self.relays.get(url));
        let certificate = self.certificates.first().filter(|_| relay.is_some()).map(|certificate| certificate.to_vec());
        Route {
            addresses: address.ip_addrs().copied().take(MAX_INVITED_ADDRESSES).collect(),
            relay: relay.as_ref().map(|relay| relay.url.to_string()).filter(|url| url.len() <= MAX_INVITED_BYTES / 4),
            relay_token: relay
                .and_then(|relay| relay.auth_token.clone())
                .filter(|token| token.len() <= MAX_INVITED_BYTES),
            relay_certificate: certificate.filter(|certificate| certificate.len() <= MAX_INVITED_BYTES),
        }
    }

    /// Where another program on this machine listens, if it has the port that `bind` names.
    pub(super) fn taken_port(&self) -> Option<SocketAddr> {
        let bind = self.bind.filter(|bind| bind.port() != 0 && UdpSocket::bind(bind).is_err())?;
        Some(if bind.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, bind.port()).into() } else { bind })
    }

    /// Whether a key alone can lead to an endpoint.
    pub(super) fn can_look_up(&self) -> bool {
        self.mdns || !self.relays.is_empty() || !matches!(&self.lookup, Lookup::At(urls) if urls.is_empty())
    }

    pub(super) fn own_relays(&self) -> Vec<String> {
        self.relay_urls().iter().take(MAX_LISTED_RELAYS).map(ToString::to_string).collect()
    }

    pub(super) fn relay_urls(&self) -> Vec<RelayUrl> {
        self.relays.urls()
    }

    /// A relay that a host names would see this player's address, and the host may run it.
    pub(super) fn may_use(&self, relay: &RelayUrl) -> bool {
        self.relays.contains(relay) || self.direct && self.public_services && !self.relays.is_empty()
    }

    pub(super) async fn open(&self, kind: EndpointKind, key: SecretKey) -> Result<Endpoint, NetFailure> {
        let listens = !matches!(kind, EndpointKind::Dial | EndpointKind::DialDirect);
        let far = kind != EndpointKind::DialDirect;
        let relays = match &kind {
            EndpointKind::DialDirect => RelayMap::empty(),
            EndpointKind::Spare(relay) => relay.iter().filter_map(|url| self.relays.get(url)).collect(),
            _ => self.relays.clone(),
        };
        let alpn = if kind == EndpointKind::Presence { PRESENCE_ALPN } else { ALPN };
        let resolver = DnsResolver::builder().with_system_defaults();
        let mut builder = Endpoint::builder(presets::Minimal)
            .secret_key(key)
            .alpns(listens.then(|| alpn.to_vec()).into_iter().collect())
            .transport_config(quic::config())
            .ca_tls_config(CaTlsConfig::embedded().with_extra_roots(self.certificates.clone()))
            .dns_resolver(if self.public_services { resolver } else { resolver.disable_fallback() }.build())
            .relay_mode(if relays.is_empty() { RelayMode::Disabled } else { RelayMode::Custom(relays) });
        // One mapping is enough to reach a host, and a guest's endpoints come and go.
        if !(self.public_services && self.direct && kind == EndpointKind::Play) {
            builder = builder.portmapper_config(PortmapperConfig::Disabled);
        }
        // A record could name a relay that the host runs, which would see a guest who hides.
        if matches!(kind, EndpointKind::Rendezvous | EndpointKind::Play) || kind == EndpointKind::Dial && self.direct {
            builder = self.with_lookup(builder, listens);
        }
        if !self.direct {
            builder = builder.clear_ip_transports();
        } else if let Some(mut bind) = self.bind {
            if kind != EndpointKind::Rendezvous {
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

    fn explain(&self, error: &dyn std::error::Error) -> NetFailure {
        let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        NetFailure::CantListen(self.bind, cause.to_string())
    }

    /// Takes [`PATIENCE`] to find out what, on this machine's side, could keep a player from being reached.
    pub(super) async fn diagnose(&self, endpoint: &Endpoint) -> Option<Trouble> {
        tokio::time::sleep(PATIENCE).await;
        let address = endpoint.addr();
        if self.shuns_invite {
            Some(Trouble::InvitesRelay)
        } else if address.relay_urls().next().is_some() {
            None
        } else if self.mdns && address.ip_addrs().all(|address| address.ip().is_loopback()) {
            Some(Trouble::NoNetwork)
        } else {
            (!self.relays.is_empty()).then_some(Trouble::NoRelay)
        }
    }
}

fn relay_map(urls: Vec<Url>, token: Option<&str>) -> RelayMap {
    let relays: RelayMap = urls.into_iter().map(RelayUrl::from).collect();
    token.into_iter().fold(relays, RelayMap::with_auth_token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_lan_only_local_addresses_and_the_players_own_choice_are_dialled() {
        let settings = Settings { host_address: "100.64.0.7:7000".parse().ok(), ..Settings::default() };
        let allowed = |network| {
            let endpoints = Endpoints::new(network, &settings, None).unwrap();
            ["192.168.1.2:1", "[fd00::2]:1", "100.64.0.7:1", "203.0.113.9:1", "[2001:db8::2]:1"]
                .map(|address| endpoints.may_dial(address.parse().unwrap()))
        };
        assert_eq!(allowed(Routes::Lan), [true, true, true, false, false]);
        assert_eq!((allowed(Routes::Internet), allowed(Routes::RelayOnly)), ([true; 5], [false; 5]));
    }
}
