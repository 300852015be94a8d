//! Gets an endpoint onto a relay sooner than iroh would.
//!
//! iroh connects to its *home* relay only after probing them all, which takes 3 s wherever a probe goes unanswered. It
//! then takes up to half a minute to notice that its home has fallen silent, and stays there for longer still.

use std::{sync::Arc, time::Duration};

use iroh::{Endpoint, EndpointAddr, RelayConfig, RelayUrl, SecretKey};
use n0_future::{FuturesUnordered, StreamExt, task, time};
use web_time::Instant;

use super::{
    attempts::first_success,
    context::Context,
    endpoint::ROOM_ALPN,
    home_relay::home_of,
    relay_client::{RelayClient, RelayError},
};

const PING_HOME_EVERY: Duration = Duration::from_secs(2);
/// The pause after a home relay has failed, which is long enough for iroh to choose another. It doubles for as long as
/// that doesn't help.
const FIRST_PAUSE: Duration = Duration::from_secs(5);
/// It is less than the minute after which iroh leaves a relay that is neither its home nor in use.
const LONGEST_PAUSE: Duration = Duration::from_secs(40);
/// How often to try a relay that can't be reached, which costs it nothing. TCP would wait a second and more.
const TRY_UNREACHABLE_EVERY: Duration = Duration::from_millis(150);
/// After this long, it is more likely the relay than the way to it that has failed.
const TRY_SLOWLY_AFTER: Duration = Duration::from_secs(60);
const TRY_SLOWLY_EVERY: Duration = Duration::from_millis(750);
const TRY_TIMEOUT: Duration = Duration::from_millis(1500);
/// Long enough for a dial to queue its first packet, and too short for it to send that again.
const FIRST_PACKET_TIME: Duration = Duration::from_millis(200);

/// Makes the endpoint connect to that relay at once, by dialling a key there that no one has.
pub(super) fn connect_now(endpoint: &Endpoint, relay: RelayUrl) {
    let endpoint = endpoint.clone();
    let no_one = EndpointAddr::new(SecretKey::generate().public()).with_relay_url(relay);
    task::spawn(time::timeout(FIRST_PACKET_TIME, async move { endpoint.connect(no_one, ROOM_ALPN).await }));
}

/// Returns as soon as the relay answers, if only with a refusal. Gives whether it had been unreachable until then.
pub(super) async fn wait_until_reachable(endpoint: &Endpoint, relay: &RelayConfig) -> bool {
    let began = Instant::now();
    let interval = || if began.elapsed() < TRY_SLOWLY_AFTER { TRY_UNREACHABLE_EVERY } else { TRY_SLOWLY_EVERY };
    let mut tries = 0;
    let next_try = || {
        tries += 1;
        let is_first = tries == 1;
        async move {
            match time::timeout(TRY_TIMEOUT, RelayClient::connect(endpoint, SecretKey::generate(), relay)).await {
                Ok(Ok(_) | Err(RelayError::Lost)) => Some(!is_first),
                Ok(Err(RelayError::Unreachable)) | Err(_) => None,
            }
        }
    };
    first_success(interval, next_try).await
}

/// Watches the endpoint's home relay, and moves the endpoint to another of the player's relays when that one dies.
pub(super) async fn keep_on_a_live_relay(context: Arc<Context>, endpoint: Endpoint) {
    let relays = context.endpoints.relay_configs();
    if relays.len() < 2 {
        return;
    }
    let mut pause = FIRST_PAUSE;
    loop {
        let home = home_of(&endpoint);
        let Some(home) = relays.iter().find(|relay| Some(&relay.url) == home.as_ref()) else {
            time::sleep(PING_HOME_EVERY).await;
            continue;
        };
        if watch_home(&endpoint, home).await.is_ok() {
            pause = FIRST_PAUSE;
            continue;
        }
        // If no other answers, the fault is at this end.
        if let Some(other) = first_to_answer(&endpoint, relays.iter().filter(|&relay| relay != home)).await {
            // Any insertion makes iroh probe the relays again.
            endpoint.insert_relay(other.url.clone(), other.clone()).await;
            connect_now(&endpoint, other.url.clone());
        }
        time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// Returns when the endpoint has another home, or with an error when this one fails.
async fn watch_home(endpoint: &Endpoint, home: &RelayConfig) -> Result<(), RelayError> {
    let mut client = RelayClient::connect(endpoint, SecretKey::generate(), home).await?;
    while home_of(endpoint).as_ref() == Some(&home.url) {
        client.ping().await?;
        client.listen(PING_HOME_EVERY).await?;
    }
    Ok(())
}

async fn first_to_answer<'a>(
    endpoint: &Endpoint,
    relays: impl Iterator<Item = &'a Arc<RelayConfig>>,
) -> Option<&'a Arc<RelayConfig>> {
    let mut attempts = FuturesUnordered::new();
    for relay in relays {
        attempts.push(async move { RelayClient::connect(endpoint, SecretKey::generate(), relay).await.map(|_| relay) });
    }
    attempts.find_map(Result::ok).await
}
