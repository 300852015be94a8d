//! QUIC, tuned for sixty small datagrams a second, and the codes that close a connection.

use std::{any::Any, sync::Arc, time::Duration};

pub(super) use iroh::endpoint::Connection;
use iroh::endpoint::{AckFrequencyConfig, ConnectionError, Controller, ControllerFactory, QuicTransportConfig, VarInt};
use web_time::Instant;

use crate::wire::CloseReason;

/// Datagrams are congestion-controlled, and a window that shrinks on loss would hold input back just when it is late.
const WINDOW: u64 = 256 << 10;
/// With a fixed window, only this keeps a state transfer from queueing ahead of input on a thin link.
const STREAM_BYTES_IN_FLIGHT: u64 = 16 << 10;
/// A larger buffer would only hold stale input.
pub(super) const DATAGRAM_BUFFER: usize = 4 << 10;

pub(super) fn config() -> QuicTransportConfig {
    // Input has acknowledgements of its own, and QUIC's would otherwise be a quarter of all packets.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(VarInt::from_u32(10)).reordering_threshold(VarInt::from_u32(0));
    acks.max_ack_delay(Some(Duration::from_millis(100)));
    QuicTransportConfig::builder()
        .congestion_controller_factory(Arc::new(FixedWindow))
        .send_window(STREAM_BYTES_IN_FLIGHT)
        .receive_window(VarInt::from_u32(1 << 20))
        .datagram_send_buffer_size(DATAGRAM_BUFFER)
        .datagram_receive_buffer_size(Some(64 << 10))
        .max_concurrent_bidi_streams(VarInt::from_u32(1))
        .max_concurrent_uni_streams(VarInt::from_u32(0))
        .ack_frequency_config(Some(acks))
        // MTU discovery's probes are most of what a join sends, and no datagram needs more than the smallest MTU.
        .mtu_discovery_config(None)
        // In a batch, noq 1.6 sizes every packet by the first, and panics if a probe's frames don't fit.
        .enable_segmentation_offload(false)
        .initial_rtt(Duration::from_millis(100))
        .build()
}

/// Closes the connection for good, and tells the peer why.
pub(super) fn close(connection: &Connection, reason: CloseReason) {
    connection.close(VarInt::from_u32(reason as u32), b"");
}

/// Closes the connection with no reason, so the side that dialled it dials again.
pub(super) fn hang_up(connection: &Connection) {
    connection.close(VarInt::from_u32(0), b"");
}

/// The reason that the peer gave, if it has closed the connection for good.
pub(super) fn peers_close_reason(connection: &Connection) -> Option<CloseReason> {
    match connection.close_reason()? {
        ConnectionError::ApplicationClosed(close) => CloseReason::from_code(close.error_code.into_inner()),
        _ => None,
    }
}

/// A congestion controller that ignores loss.
#[derive(Clone, Debug)]
struct FixedWindow;

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _now: Instant, _mtu: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: bool, _: u64, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        WINDOW
    }

    fn initial_window(&self) -> u64 {
        WINDOW
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
