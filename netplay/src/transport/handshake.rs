//! The start of every connection in a room, from both sides: a hello each way, a join request, and its answer.

use std::time::Duration;

use iroh::{
    Endpoint,
    endpoint::{Incoming, RecvStream, SendStream},
};
use n0_future::{task, time};

use super::{
    context::Context,
    framing,
    keys::{self, Side},
    quic,
};
use crate::{
    room::{NetEvent, Refusal},
    wire::{Answer, Hello, JoinRequest, Linked, PeerAddress, Version},
};

/// How long a listener gives a caller. With the listener's rate limit, this bounds the handshakes that are under way.
pub(super) const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);

/// A QUIC connection with its one stream, and the local endpoint that it runs on.
pub(super) struct Connection {
    pub(super) endpoint: Endpoint,
    pub(super) quic: quic::Connection,
    pub(super) send: SendStream,
    pub(super) receive: RecvStream,
}

impl Connection {
    /// Sends an answer that makes no link, and closes the connection in the background.
    pub(super) fn answer_and_close(mut self, answer: Answer) {
        task::spawn(time::timeout(HANDSHAKE_TIMEOUT, async move {
            framing::write(&mut self.send, &answer).await;
            // Closing first could lose the answer.
            self.quic.closed().await;
        }));
    }
}

/// Someone who knows the code, speaks this version and holds the key that their request names.
pub(super) struct Caller {
    pub(super) connection: Connection,
    pub(super) request: JoinRequest,
}

/// A connection that the other side has accepted as a link, on these terms.
pub(super) struct Accepted {
    pub(super) connection: Connection,
    pub(super) terms: Linked,
}

/// What a join request has led to.
pub(super) enum Reply {
    Accepted(Box<Accepted>),
    /// The request should be made again at this address.
    Redirected(PeerAddress),
    Refused(Refusal),
}

/// The answering side, up to the join request. Gives none if the connection fails, or the caller fails a check.
pub(super) async fn accept(context: &Context, endpoint: Endpoint, incoming: Incoming) -> Option<Caller> {
    let quic = incoming.await.ok()?;
    let (send, receive) = quic.accept_bi().await.ok()?;
    let mut connection = Connection { endpoint, quic, send, receive };
    // Nothing is sent before the caller has shown that it knows the code.
    let version = read_hello(context, &mut connection, Side::Caller).await?;
    write_hello(context, &mut connection, Side::Answerer).await?;
    if let Some(refusal) = version_mismatch(context.version, version) {
        context.channels.report_optional(NetEvent::TurnedAway(refusal));
        // Closing first could lose the hello, from which the caller learns who must update.
        connection.quic.closed().await;
        return None;
    }
    let request: JoinRequest = framing::read(&mut connection.receive).await?;
    if !keys::is_signed_by(request.profile.key, &request.signature, &connection.quic, Side::Caller) {
        return None;
    }
    Some(Caller { connection, request })
}

/// The calling side. Gives none if the connection fails, or the answer fails a check.
pub(super) async fn request_link(context: &Context, endpoint: Endpoint, quic: quic::Connection) -> Option<Reply> {
    let (send, receive) = quic.open_bi().await.ok()?;
    let mut connection = Connection { endpoint, quic, send, receive };
    write_hello(context, &mut connection, Side::Caller).await?;
    // TLS has shown that the peer holds the key that was dialled, so the request need not wait for the peer's hello.
    let request = JoinRequest {
        profile: context.profile(),
        pads: context.pads(),
        slot: context.slot,
        signature: keys::sign(&context.secret_key, &connection.quic, Side::Caller)?,
        visit: context.visit,
        number: context.next_join_request_number(),
    };
    framing::write(&mut connection.send, &request).await?;
    let version = read_hello(context, &mut connection, Side::Answerer).await?;
    if let Some(refusal) = version_mismatch(context.version, version) {
        return Some(Reply::Refused(refusal));
    }
    match framing::read(&mut connection.receive).await? {
        Answer::GoTo(address) => Some(Reply::Redirected(address)),
        Answer::Linked(terms) => {
            let (own_peer, own_seats) = terms.caller;
            let (peer, peer_seats) = terms.answerer;
            let is_valid = keys::is_signed_by(terms.profile.key, &terms.signature, &connection.quic, Side::Answerer)
                && own_peer != peer
                && !peer_seats.is_empty()
                && own_seats.is_empty() == (request.pads == 0);
            is_valid.then(|| Reply::Accepted(Box::new(Accepted { connection, terms })))
        }
    }
}

async fn write_hello(context: &Context, connection: &mut Connection, own_side: Side) -> Option<()> {
    let hello = context.keys.hello(&connection.quic, own_side, context.version)?;
    connection.send.write_all(&hello.encode()).await.ok()
}

/// Gives the peer's version, if its hello shows that it knows the code.
async fn read_hello(context: &Context, connection: &mut Connection, peers_side: Side) -> Option<Version> {
    let mut bytes = [0; Hello::LEN];
    connection.receive.read_exact(&mut bytes).await.ok()?;
    let hello = Hello::decode(&bytes).ok()?;
    context.keys.is_proved_by(&hello, &connection.quic, peers_side).then_some(hello.version)
}

fn version_mismatch(ours: Version, theirs: Version) -> Option<Refusal> {
    if (ours.emulation ^ theirs.emulation) & Version::OF_CONTRA_LINK != 0 {
        return Some(Refusal::OtherConsole { has_contra_link: theirs.emulation & Version::OF_CONTRA_LINK != 0 });
    }
    match theirs.cmp(&ours) {
        std::cmp::Ordering::Less => Some(Refusal::TheirsIsOlder),
        std::cmp::Ordering::Equal => None,
        std::cmp::Ordering::Greater => Some(Refusal::OursIsOlder),
    }
}
