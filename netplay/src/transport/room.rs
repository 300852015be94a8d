//! A room's whole life, from reading the player's files to closing the last link.

use std::{sync::Arc, time::Duration};

use n0_future::{task::JoinSet, time};

use super::{Prepare, Purpose, channels::Channels, context::Context, dispatch, peers, quic};
use crate::{
    room::{NetFailure, RoomPlan},
    wire::CloseReason,
};

/// iroh would wait 3 s for an unreachable peer to acknowledge a close.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(100);

/// Returns when the frame thread has closed the room, or when there is nothing more to try.
pub(super) async fn run(plan: RoomPlan, prepare: Prepare, channels: Arc<Channels>) -> Result<(), NetFailure> {
    let setup = prepare(Purpose::Room).map_err(NetFailure::Setup)?;
    let context = Arc::new(Context::new(&plan, setup, channels)?);
    // It outlives the `select!`, since dropping it would close the links with no reason given.
    let mut peers = Box::pin(peers::run(&context, plan));
    let reason = tokio::select! {
        biased;
        never = dispatch::run(&context) => match never {},
        result = &mut peers => return result,
        reason = context.channels.close.pop() => reason,
    };
    let _ = time::timeout(CLOSE_TIMEOUT, close_links(&context, reason)).await;
    Ok(())
}

async fn close_links(context: &Context, reason: CloseReason) {
    let links = std::mem::take(&mut context.routing().links);
    for link in &links {
        quic::close(&link.connection, reason);
    }
    let mut closing = JoinSet::new();
    for link in links {
        closing.spawn(async move { link.endpoint.close().await });
    }
    closing.join_all().await;
}
