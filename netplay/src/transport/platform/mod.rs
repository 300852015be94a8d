//! All that differs between the systems that the transport runs on. The rest of it uses only `n0_future`'s tasks and
//! timers, `web_time`'s clock, and the parts of Tokio that need no runtime.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod system;

pub use self::system::SlotLock;
pub(super) use self::system::{
    HAS_SOCKETS, Spawnable, Worker, add_mdns, bind_to, is_port_taken, relay_client, spawn_isolated, trade_nearby_rooms,
    use_system_dns, without_sockets, yield_if_busy,
};
