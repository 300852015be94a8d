//! The log and panics go to the worker's script.

use log::{LevelFilter, Log, Metadata, Record};
use wasm_bindgen::prelude::*;

use crate::imports;

struct Logger;

impl Log for Logger {
    /// Other crates' lines may have addresses in them.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("contra")
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            imports::log(&record.args().to_string());
        }
    }

    fn flush(&self) {}
}

/// It runs as the module starts. A panic stops the whole instance, so the script is told, and the page starts another.
#[wasm_bindgen(start)]
pub fn start_logging() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
    std::panic::set_hook(Box::new(|panic| imports::report_panic(&panic.to_string())));
}
