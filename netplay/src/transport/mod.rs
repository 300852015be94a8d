//! Finds the other players with iroh, and keeps links to them.
//!
//! [`IrohNetwork`] lives on the frame thread. The room and presence are each an `async fn run`, which a *worker* runs
//! in the background. The frame thread talks to a worker only through bounded queues and atomics, so it never waits for
//! one, except when the network is dropped. Everything that needs a native system is in `platform`.
//!
//! A guest finds a room in two steps. The room's code gives the key of the host's *rendezvous* endpoint, which checks
//! that the guest knows the code and sends it on to the endpoint that the host plays on. A connection to that endpoint
//! becomes a *link* once its handshake is over. Each link has an epoch, and a link that falls silent is replaced by a
//! new one.

mod attempts;
mod channels;
mod context;
mod data_channel;
mod dial;
mod dispatch;
mod endpoint;
mod framing;
mod guest;
mod handshake;
mod home_relay;
mod host;
mod host_state;
mod keys;
mod link;
mod listener;
mod lookup;
mod message_queue;
mod nearby;
mod network;
mod peers;
mod ping_tracker;
mod platform;
mod presence;
mod queue;
mod quic;
mod rate_limit;
mod relay_client;
mod relays;
mod rendezvous;
mod room;
mod routing;
mod search;
mod sender;
mod settings;
mod spares;
mod task_event;
#[cfg(test)]
mod tests;
mod voice_throttle;

pub use self::{
    data_channel::{WebRtc, WebRtcConnection, WebRtcInbox},
    network::IrohNetwork,
    platform::SlotLock,
    settings::{Identity, Prepare, Purpose, Settings, Setup},
};
