//! The host's listener that the room's code leads to, and the invites that describe the way to it.
//!
//! Anyone with the code has its key, so no link runs on it: each caller is redirected to another listener.

use std::{convert::Infallible, sync::Arc, time::Duration};

use iroh::Endpoint;
use n0_future::{task, time};
use tokio::sync::oneshot;

use super::{
    context::Context,
    endpoint::{EndpointKind, REACH_TIMEOUT},
    home_relay::home_of,
    listener::Listener,
    platform,
    task_event::TaskEvents,
};
use crate::room::{Invite, NetEvent, NetFailure};

/// The first invite waits this long at most for the host's relay to be known.
const RELAY_TIMEOUT: Duration = Duration::from_secs(3);
const CHECK_ROUTE_EVERY: Duration = Duration::from_secs(3);

/// Dropping it closes the listener.
pub(super) struct Rendezvous {
    _close: oneshot::Sender<()>,
}

impl Rendezvous {
    /// Opens the listener, and reports that the room is open.
    pub(super) async fn open(context: &Arc<Context>, events: TaskEvents) -> Result<Self, NetFailure> {
        let (close, closed) = oneshot::channel();
        let (report_opening, opening) = oneshot::channel();
        let serving = serve(context.clone(), events, report_opening, closed);
        if context.endpoints.has_fixed_port() {
            // The next room will need the same port, even if a panic on one of the links ends this one.
            platform::spawn_isolated(serving);
        } else {
            task::spawn(serving);
        }
        opening.await.unwrap_or(Err(NetFailure::BrokeDown))?;
        Ok(Self { _close: close })
    }
}

async fn serve(
    context: Arc<Context>,
    events: TaskEvents,
    report_opening: oneshot::Sender<Result<(), NetFailure>>,
    closed: oneshot::Receiver<()>,
) {
    let key = context.keys.rendezvous.clone();
    let listener = match Listener::open(&context, EndpointKind::Rendezvous, key, events).await {
        Ok(listener) => listener.kept_on_a_live_relay(&context),
        Err(failure) => {
            let _ = report_opening.send(Err(failure));
            return;
        }
    };
    context.channels.report(NetEvent::Opened);
    let _ = report_opening.send(Ok(()));
    tokio::select! {
        biased;
        _ = closed => {}
        never = report_invites(&context, &listener.endpoint) => match never {},
        never = context.endpoints.lookup.publish(&listener.endpoint) => match never {},
        never = report_trouble(&context, &listener.endpoint) => match never {},
    }
    listener.endpoint.close().await;
}

/// Reports an invite, and another whenever the way to the endpoint changes.
async fn report_invites(context: &Context, endpoint: &Endpoint) -> Infallible {
    if !context.endpoints.relay_urls().is_empty() {
        let _ = time::timeout(RELAY_TIMEOUT, endpoint.online()).await;
    }
    let mut reported = None;
    loop {
        let route = context.endpoints.route_to(endpoint);
        if reported.as_ref() != Some(&route) {
            reported = Some(route.clone());
            context.channels.report_and_wait(NetEvent::Invite(Invite { code: context.code, route })).await;
        }
        time::sleep(CHECK_ROUTE_EVERY).await;
    }
}

async fn report_trouble(context: &Context, endpoint: &Endpoint) -> Infallible {
    time::sleep(REACH_TIMEOUT).await;
    if let Some(trouble) = context.endpoints.diagnose(endpoint, home_of(endpoint).is_some()) {
        context.channels.report_and_wait(NetEvent::Trouble(trouble)).await;
    }
    std::future::pending().await
}
