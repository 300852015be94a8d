//! All that differs between the systems that the transport runs on. The rest of it uses only `n0_future`'s tasks and
//! timers, `web_time`'s clock, and the parts of Tokio that need no runtime.

mod native;

pub use self::native::SlotLock;
pub(super) use self::native::{
    Worker, add_dns_lookup, add_mdns, bind_to, is_port_taken, spawn_isolated, use_system_dns, without_sockets,
    yield_if_busy,
};
