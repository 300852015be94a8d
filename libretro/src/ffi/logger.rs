//! Carries `log`'s records to the frontend, always from inside one of the frontend's own calls.
//!
//! Logs get posted in public, so none may have an invite, an address, a token or chat.

use std::{
    io::Write,
    panic::{self, PanicHookInfo},
    sync::Once,
};

use crossbeam_channel::{Receiver, Sender};
use libretro_rs::sys;
use log::{Level, LevelFilter, Log, Metadata, Record};
use once_cell::sync::Lazy;

use super::frontend::{Frontend, c_string};

struct Logger(Sender<(Level, String)>, Receiver<(Level, String)>);

static LOGGER: Lazy<Logger> = Lazy::new(|| {
    let (sender, receiver) = crossbeam_channel::bounded(256);
    Logger(sender, receiver)
});

impl Log for Logger {
    /// iroh's and other libraries' records name addresses and relays.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("contra")
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let _ = self.0.try_send((record.level(), format!("[{}] {}", contra_info::NAME, record.args())));
        }
    }

    fn flush(&self) {}
}

pub(crate) fn install() {
    // It is there already if the core has been loaded before.
    let _ = log::set_logger(&*LOGGER);
    log::set_max_level(LevelFilter::Info);

    static PANIC_HOOK: Once = Once::new();
    // Whoever asks for a backtrace is debugging, and gets Rust's own report with the whole message.
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|wanted| wanted == "0") {
        PANIC_HOOK.call_once(|| panic::set_hook(Box::new(report_panic)));
    }
}

/// On standard error, which is where most frontends' logs go. A message that was formatted at run time is left out, since
/// a library may have put any value in it.
fn report_panic(panic: &PanicHookInfo<'_>) {
    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    let message = panic.payload().downcast_ref::<&'static str>().unwrap_or(&"RUST_BACKTRACE=1 shows the message");
    let _ = writeln!(std::io::stderr(), "[{}] panicked at {place}: {message}", contra_info::NAME);
}

pub(crate) fn deliver(frontend: &Frontend) {
    for (level, line) in LOGGER.1.try_iter() {
        let mut interface = sys::retro_log_callback { log: None };
        // SAFETY: this call takes a `retro_log_callback`.
        unsafe { frontend.call(sys::RETRO_ENVIRONMENT_GET_LOG_INTERFACE, &mut interface) };
        let level = match level {
            Level::Error => sys::retro_log_level_RETRO_LOG_ERROR,
            Level::Warn => sys::retro_log_level_RETRO_LOG_WARN,
            _ => sys::retro_log_level_RETRO_LOG_INFO,
        };
        if let Some(print) = interface.log {
            // Frontends in other languages can't read variadic arguments, so the line is its own format.
            let format = c_string(&(line.replace('%', "%%") + "\n"));
            // SAFETY: the format asks for no argument.
            unsafe { print(level, format.as_ptr()) };
        }
    }
}
