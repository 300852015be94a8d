//! A bare connection to one relay, for questions that are too small to be worth an endpoint: whether the relay is alive,
//! and whether someone is listening there.

use std::time::Duration;

use iroh::{Endpoint, PublicKey, RelayConfig, SecretKey};
use iroh_relay::{
    client::{Client, ConnectError},
    protos::relay::{ClientToRelayMsg, RelayToClientMsg},
};
use n0_future::{SinkExt, StreamExt, time};
use web_time::Instant;

use super::{endpoint::REACH_TIMEOUT, platform};

/// A relay that leaves a ping unanswered for this long is taken for dead.
const PONG_TIMEOUT: Duration = Duration::from_secs(3);
/// A long QUIC header with two empty connection IDs and a version that is reserved for having the server list its own
/// versions (RFC 9000, section 15). iroh answers it at any size, whereas a dial sends two packets of 1,200 bytes.
const KNOCK: [u8; 7] = [0xC0, 0x1A, 0x1A, 0x1A, 0x1A, 0, 0];

pub(super) enum RelayError {
    /// No connection was made, so the attempt has cost the relay nothing.
    Unreachable,
    /// The relay has refused the connection, closed it, or fallen silent.
    Lost,
}

pub(super) struct RelayClient {
    client: Client,
    /// When the ping that awaits its pong was sent.
    pinged_at: Option<Instant>,
}

impl RelayClient {
    /// Connects with the endpoint's DNS and certificates. A relay delivers only to the latest connection with a `key`.
    pub(super) async fn connect(endpoint: &Endpoint, key: SecretKey, relay: &RelayConfig) -> Result<Self, RelayError> {
        let builder = platform::relay_client(endpoint, relay.url.clone(), key).ok_or(RelayError::Unreachable)?;
        let mut builder = builder.tls_client_config(endpoint.tls_config().clone());
        if let Some(token) = &relay.auth_token {
            builder = builder.auth_token(token);
        }
        match time::timeout(REACH_TIMEOUT, builder.connect()).await {
            Ok(Ok(client)) => Ok(Self { client, pinged_at: None }),
            Ok(Err(ConnectError::Dial { .. })) => Err(RelayError::Unreachable),
            Ok(Err(_)) | Err(_) => Err(RelayError::Lost),
        }
    }

    /// Asks the endpoint with that key to answer, if it is at this relay.
    pub(super) async fn knock(&mut self, key: PublicKey) -> Result<(), RelayError> {
        self.send(ClientToRelayMsg::Datagrams { dst_endpoint_id: key, datagrams: KNOCK.into() }).await
    }

    pub(super) async fn ping(&mut self) -> Result<(), RelayError> {
        self.pinged_at.get_or_insert_with(Instant::now);
        self.send(ClientToRelayMsg::Ping(rand::random())).await
    }

    async fn send(&mut self, message: ClientToRelayMsg) -> Result<(), RelayError> {
        let sent = time::timeout(PONG_TIMEOUT, self.client.send(message)).await;
        sent.ok().and_then(Result::ok).ok_or(RelayError::Lost)
    }

    /// Keeps the connection up for that long, or until an endpoint sends something. Gives that endpoint's key.
    pub(super) async fn listen(&mut self, duration: Duration) -> Result<Option<PublicKey>, RelayError> {
        let end = Instant::now() + duration;
        loop {
            let pong_deadline = self.pinged_at.map(|at| at + PONG_TIMEOUT).filter(|&deadline| deadline < end);
            let wait = pong_deadline.unwrap_or(end).saturating_duration_since(Instant::now());
            let Ok(message) = time::timeout(wait, self.client.next()).await else {
                return if pong_deadline.is_some() { Err(RelayError::Lost) } else { Ok(None) };
            };
            match message.and_then(Result::ok).ok_or(RelayError::Lost)? {
                RelayToClientMsg::Datagrams { remote_endpoint_id, .. } => return Ok(Some(remote_endpoint_id)),
                RelayToClientMsg::Ping(data) => self.send(ClientToRelayMsg::Pong(data)).await?,
                RelayToClientMsg::Pong(_) => self.pinged_at = None,
                _ => {}
            }
        }
    }
}
