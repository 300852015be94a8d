//! What the Contra core tells frontends: its name, version and options.
#![forbid(unsafe_code)]

mod generated;
mod names;
mod options;

pub use generated::generated_files;
pub use names::{CoreNames, EXTENSIONS, NAME, NES_CORE, VERSION};
pub use options::{Category, CoreOption, OPTIONS, Scope};
