//! Puts what the frame thread sends on the right links.

use std::{convert::Infallible, sync::Arc, time::Duration};

use n0_future::{future, time};
use web_time::Instant;

use super::{context::Context, framing, ping_tracker::IDLE_AFTER, quic, sender::LinkSender};
use crate::wire::Message;

/// Voice waits for input for less than this. Any that is older was left from before there was a link.
const STALE_VOICE: Duration = Duration::from_millis(70);
/// Other tasks get a turn after a message this long. Encoding many chunks at a stretch would hold up input and pongs.
const LONG_MESSAGE: usize = 8 << 10;

pub(super) async fn run(context: &Context) -> Infallible {
    tokio::select! {
        biased;
        never = send_datagrams(context) => never,
        never = send_messages(context) => never,
    }
}

/// Sends input as soon as there is some, and with it the pings, pongs and voice that are waiting.
async fn send_datagrams(context: &Context) -> Infallible {
    let channels = &context.channels;
    let mut timeout = IDLE_AFTER;
    loop {
        let first = time::timeout(timeout, channels.datagrams_out.pop()).await.ok();
        // While there is no input to go with, voice is sent about as often as it is made.
        timeout = if first.is_some() { IDLE_AFTER } else { IDLE_AFTER / 2 };
        let now = Instant::now();
        let routing = context.routing();
        for (peer, packet) in first.into_iter().chain(std::iter::from_fn(|| channels.datagrams_out.try_pop())) {
            if let Some(link) = routing.links.iter().find(|link| link.peer == peer && packet.is_from(link.epoch)) {
                link.send_input(&packet, now);
                link.send_pongs(now);
                link.ping_if_due(now, channels.is_crawling(), routing.reachable_seats());
            }
        }
        while let Some((queued_at, voice)) = channels.voice_out.try_pop() {
            if let Some(seat) = routing.own_seats.first()
                && now - queued_at < STALE_VOICE
            {
                for link in routing.voice_links() {
                    link.send_voice(now, seat, &voice);
                }
            }
        }
    }
}

async fn send_messages(context: &Context) -> Infallible {
    loop {
        let (recipients, message) = context.channels.messages_out.pop().await;
        let bytes: Arc<[u8]> = framing::encode(&message).into();
        for link in context.routing().links.iter().filter(|link| recipients.include(link)) {
            send_bytes(context, link, bytes.clone());
        }
        if bytes.len() >= LONG_MESSAGE {
            future::yield_now().await;
        }
    }
}

/// Queues one of the transport's own messages.
pub(super) fn send(context: &Context, link: &LinkSender, message: &Message) {
    send_bytes(context, link, framing::encode(message).into());
}

/// A link whose queue is full is closed. The session makes up on the next link for whatever was lost with this one.
fn send_bytes(context: &Context, link: &LinkSender, bytes: Arc<[u8]>) {
    if link.messages.try_push(bytes).is_err() && link.connection.close_reason().is_none() {
        if !link.is_silent() && !link.is_spectator_link {
            context.channels.report_violation(link.peer, "no sign of reading its messages");
        }
        quic::hang_up(&link.connection);
    }
}
