//! Opens iroh endpoints that use the routes that the player allows, and no others.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use iroh::{
    Endpoint, NetReportConfig, RelayConfig, RelayMap, RelayMode, RelayUrl, SecretKey,
    endpoint::{PortmapperConfig, presets},
    tls::CaTlsConfig,
};
use n0_future::task;
use rustls_pki_types::{CertificateDer, pem::PemObject};
use url::Url;

use super::{Settings, lookup::Lookup, platform, quic};
use crate::room::{NetFailure, Route, Routes, Trouble};

/// It never changes, so that any release can find any other's room.
pub(super) const ROOM_ALPN: &[u8] = b"contra";
pub(super) const PRESENCE_ALPN: &[u8] = b"contra-presence-1";
const MAX_RELAYS_IN_PROFILE: usize = 4;
/// These three keep an invite short enough for a chat message.
const MAX_INVITE_ADDRESSES: usize = 4;
const MAX_INVITE_URL_LEN: usize = 200;
const MAX_INVITE_CREDENTIAL_LEN: usize = 800;
/// How long reaching a relay or a peer may take: enough for a slow link, and little enough to tell the player within 10
/// s.
pub(super) const REACH_TIMEOUT: Duration = Duration::from_secs(6);
/// The most direct addresses that a peer may give for itself.
pub(super) const MAX_ADDRESSES: usize = 32;
/// The most endpoints that a peer keeps on other relays, in case its own dies.
pub(super) const MAX_SPARES: usize = 4;

/// What an endpoint is for, which decides the routes that it gets.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum EndpointKind {
    /// The host's endpoint that the room's code leads to.
    Rendezvous,
    /// One that others dial to play or watch.
    Play,
    /// A host's, for a guest who redials. It has one relay at most, since choosing among several waits for any dead
    /// one.
    Spare(Option<RelayUrl>),
    /// For one search. Its relays are those that are added to this map later.
    Search(RelayMap),
    /// For one dial, over every route.
    Dial,
    /// For one dial to known addresses. It uses no relay or lookup service, and so may be opened often.
    DialDirect,
    /// The one that friends call.
    Presence,
}

/// The player's routes, settings and invite, worked out into what each endpoint may use.
pub(super) struct Endpoints {
    relays: RelayMap,
    pub(super) lookup: Lookup,
    bind: Option<SocketAddr>,
    certificates: Vec<CertificateDer<'static>>,
    /// Where a guest looks for the room, besides any lookup.
    pub(super) host_addresses: Vec<SocketAddr>,
    /// The invite names a relay that the player's routes rule out.
    is_invite_relay_forbidden: bool,
    /// Packets may go straight to a peer, who then learns this computer's address.
    allows_direct: bool,
    pub(super) uses_mdns: bool,
    /// Addresses beyond the local network, the router's port mapping and public DNS servers may be used.
    allows_internet: bool,
}

impl Endpoints {
    pub(super) fn new(routes: Routes, settings: &Settings, invite: Option<&Route>) -> Result<Self, NetFailure> {
        let on_loopback = settings.bind.is_some_and(|bind| bind.ip().is_loopback());
        // Gives none where the public services apply.
        let own_services = |urls: &Option<Vec<Url>>| match routes {
            Routes::Lan => Some(Vec::new()),
            Routes::Internet | Routes::RelayOnly => urls.clone().or_else(|| on_loopback.then(Vec::new)),
        };
        let relays = match own_services(&settings.relays) {
            Some(urls) => relay_map(urls, settings.relay_token.as_deref()),
            None => RelayMode::Default.relay_map(),
        };
        let allows_direct = routes != Routes::RelayOnly;
        if !allows_direct && relays.is_empty() {
            return Err(NetFailure::NoRelayAllowed);
        }
        // A lookup service would see the address of a player who hides it, and its records could name a relay that the
        // host runs. Guests find such a host at the relays that they have in common.
        let lookup_services = if allows_direct { own_services(&settings.lookup) } else { Some(Vec::new()) };
        let lookup = lookup_services.map_or(Lookup::Public, Lookup::At);
        let pem = settings.relay_certificate.as_deref().unwrap_or_default();
        let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).map_while(Result::ok).collect();
        if settings.relay_certificate.is_some() && certificates.is_empty() {
            return Err(NetFailure::BadCertificate);
        }
        let mut endpoints = Self {
            relays,
            lookup,
            bind: settings.bind,
            certificates,
            host_addresses: settings.host_address.into_iter().collect(),
            is_invite_relay_forbidden: false,
            allows_direct,
            uses_mdns: platform::HAS_SOCKETS && allows_direct && !on_loopback,
            allows_internet: routes != Routes::Lan && !on_loopback,
        };
        if let Some(route) = invite {
            endpoints.add_invite_route(route);
        }
        Ok(endpoints)
    }

    /// Whether the player's routes allow an address that another computer has named.
    pub(super) fn may_dial(&self, address: SocketAddr) -> bool {
        let ip = address.ip();
        if !self.allows_direct || !platform::HAS_SOCKETS {
            return false;
        }
        if self.allows_internet || self.host_addresses.iter().any(|host| host.ip() == ip) {
            return true;
        }
        if self.bind.is_some_and(|bind| bind.ip().is_loopback()) {
            return ip.is_loopback();
        }
        match ip {
            IpAddr::V4(ip) => ip.is_private() || ip.is_link_local() || ip.is_loopback(),
            IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local() || ip.is_loopback(),
        }
    }

    /// Whether the player's routes allow a relay that another computer has named. That computer's player may run the
    /// relay, and would see this computer's address there.
    pub(super) fn may_use_relay(&self, relay: &RelayUrl) -> bool {
        self.relays.contains(relay) || (self.allows_direct && self.allows_internet && !self.relays.is_empty())
    }

    /// Adds an invite's ways to the host, as far as the player's routes allow.
    fn add_invite_route(&mut self, route: &Route) {
        let allowed = route.addresses.iter().copied().filter(|&address| self.may_dial(address));
        let addresses: Vec<_> = allowed.take(MAX_INVITE_ADDRESSES).collect();
        self.host_addresses.extend(addresses);
        let Some(relay) = route.relay.as_ref().and_then(|url| url.parse::<Url>().ok()) else { return };
        if self.relays.contains(&relay.clone().into()) {
            return;
        }
        // The host may run that relay, and would see the address of a guest who hides it.
        if self.allows_direct && self.allows_internet {
            self.relays.extend(&relay_map(vec![relay], route.relay_token.as_deref()));
            self.certificates.extend(route.relay_certificate.clone().map(CertificateDer::from));
        } else {
            self.is_invite_relay_forbidden = true;
        }
    }

    /// The way to this endpoint, for an invite.
    pub(super) fn route_to(&self, endpoint: &Endpoint) -> Route {
        let address = endpoint.addr();
        let relay = address.relay_urls().next().or(self.relay_urls().first()).and_then(|url| self.relays.get(url));
        let url = relay.as_ref().map(|relay| relay.url.to_string());
        let token = relay.as_ref().and_then(|relay| relay.auth_token.clone());
        let certificate = self.certificates.first().filter(|_| relay.is_some()).map(|certificate| certificate.to_vec());
        Route {
            addresses: address.ip_addrs().copied().take(MAX_INVITE_ADDRESSES).collect(),
            relay: url.filter(|url| url.len() <= MAX_INVITE_URL_LEN),
            relay_token: token.filter(|token| token.len() <= MAX_INVITE_CREDENTIAL_LEN),
            relay_certificate: certificate.filter(|certificate| certificate.len() <= MAX_INVITE_CREDENTIAL_LEN),
        }
    }

    /// Whether the player's settings name the port of the rendezvous endpoint.
    pub(super) fn has_fixed_port(&self) -> bool {
        self.bind.is_some_and(|bind| bind.port() != 0)
    }

    /// If another program on this computer has the fixed port, the address at which to dial that program.
    pub(super) fn taken_port(&self) -> Option<SocketAddr> {
        let bind = self.bind.filter(|&bind| self.has_fixed_port() && platform::is_port_taken(bind))?;
        Some(if bind.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, bind.port()).into() } else { bind })
    }

    /// Whether a key alone can lead to an endpoint.
    pub(super) fn can_look_up(&self) -> bool {
        self.uses_mdns || !self.relays.is_empty() || !self.lookup.urls().is_empty()
    }

    /// The relays at which a friend can find this player later.
    pub(super) fn relays_for_profile(&self) -> Vec<String> {
        self.relay_urls().iter().take(MAX_RELAYS_IN_PROFILE).map(ToString::to_string).collect()
    }

    pub(super) fn relay_urls(&self) -> Vec<RelayUrl> {
        self.relays.urls()
    }

    pub(super) fn relay_configs(&self) -> Vec<Arc<RelayConfig>> {
        self.relays.relays()
    }

    /// With its token, if it is one of the player's.
    pub(super) fn relay_config(&self, url: &RelayUrl) -> Arc<RelayConfig> {
        self.relays.get(url).unwrap_or_else(|| Arc::new(url.clone().into()))
    }

    pub(super) async fn open(&self, kind: EndpointKind, key: SecretKey) -> Result<Endpoint, NetFailure> {
        let listens = !matches!(kind, EndpointKind::Search(_) | EndpointKind::Dial | EndpointKind::DialDirect);
        let relays = match &kind {
            EndpointKind::DialDirect => RelayMap::empty(),
            EndpointKind::Search(relays) => relays.clone(),
            EndpointKind::Spare(relay) => relay.iter().filter_map(|url| self.relays.get(url)).collect(),
            EndpointKind::Rendezvous | EndpointKind::Play | EndpointKind::Dial | EndpointKind::Presence => {
                self.relays.clone()
            }
        };
        let uses_relays = !relays.is_empty() || matches!(kind, EndpointKind::Search(_)) && !self.relays.is_empty();
        // Probes over HTTPS take up to three connections to each relay. They choose a home relay where UDP is blocked,
        // and only an endpoint that listens needs one.
        let mut probes = NetReportConfig::minimal();
        probes.https_probes = listens;
        let alpn = if kind == EndpointKind::Presence { PRESENCE_ALPN } else { ROOM_ALPN };
        let mut builder = Endpoint::builder(presets::Minimal)
            .secret_key(key)
            .alpns(if listens { vec![alpn.to_vec()] } else { Vec::new() })
            .transport_config(quic::config())
            .ca_tls_config(CaTlsConfig::embedded().with_extra_roots(self.certificates.clone()))
            .net_report_config(probes)
            .relay_mode(if uses_relays { RelayMode::Custom(relays) } else { RelayMode::Disabled });
        builder = platform::use_system_dns(builder, self.allows_internet);
        // One port mapping is enough to reach a host, and a guest's endpoints come and go.
        if !(self.allows_internet && self.allows_direct && kind == EndpointKind::Play) {
            builder = builder.portmapper_config(PortmapperConfig::Disabled);
        }
        if !self.allows_direct {
            builder = platform::without_sockets(builder);
        } else if let Some(mut bind) = self.bind {
            if kind != EndpointKind::Rendezvous {
                bind.set_port(0);
            }
            builder = platform::bind_to(builder, bind).map_err(|error| self.cant_listen(&error))?;
        }
        let endpoint = builder.bind().await.map_err(|error| self.cant_listen(&error))?;
        if self.uses_mdns && kind != EndpointKind::DialDirect {
            platform::add_mdns(&endpoint, listens);
        }
        Ok(endpoint)
    }

    /// Starts mDNS for an endpoint that only dials, unless it is running.
    pub(super) fn ensure_mdns(&self, endpoint: &Endpoint) {
        if self.uses_mdns && endpoint.address_lookup().is_ok_and(|services| services.is_empty()) {
            platform::add_mdns(endpoint, false);
        }
    }

    fn cant_listen(&self, error: &dyn std::error::Error) -> NetFailure {
        let root_cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        NetFailure::CantListen(self.bind.map(|bind| bind.port()), root_cause.to_string())
    }

    /// What on this computer's side could be keeping players apart, once the endpoint has had [`REACH_TIMEOUT`].
    pub(super) fn diagnose(&self, endpoint: &Endpoint, has_reached_a_relay: bool) -> Option<Trouble> {
        let address = endpoint.addr();
        if self.is_invite_relay_forbidden {
            Some(Trouble::InvitesRelay)
        } else if has_reached_a_relay {
            None
        } else if self.uses_mdns && address.ip_addrs().all(|address| address.ip().is_loopback()) {
            Some(Trouble::NoNetwork)
        } else if !self.relays.is_empty() {
            Some(Trouble::NoRelay)
        } else {
            None
        }
    }
}

/// Closes an endpoint without waiting for its peers to acknowledge that.
pub(super) fn close_in_background(endpoint: Endpoint) {
    task::spawn(async move { endpoint.close().await });
}

fn relay_map(urls: Vec<Url>, token: Option<&str>) -> RelayMap {
    let relays: RelayMap = urls.into_iter().map(RelayUrl::from).collect();
    match token {
        Some(token) => relays.with_auth_token(token),
        None => relays,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_lan_only_local_addresses_and_the_players_own_choice_are_dialled() {
        let settings = Settings { host_address: "100.64.0.7:7000".parse().ok(), ..Settings::default() };
        let allowed = |routes| {
            let endpoints = Endpoints::new(routes, &settings, None).unwrap();
            ["192.168.1.2:1", "[fd00::2]:1", "100.64.0.7:1", "203.0.113.9:1", "[2001:db8::2]:1"]
                .map(|address| endpoints.may_dial(address.parse().unwrap()))
        };
        assert_eq!(allowed(Routes::Lan), [true, true, true, false, false]);
        assert_eq!((allowed(Routes::Internet), allowed(Routes::RelayOnly)), ([true; 5], [false; 5]));
    }
}
