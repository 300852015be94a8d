//! What the Contra core tells frontends: its name, version and options.
#![forbid(unsafe_code)]

mod generated;
mod link;
mod names;
mod options;

pub use generated::generated_files;
pub use link::{CARTRIDGE_EXTENSIONS, LINK_CORE, LINK_CORE_OPTION, link_options};
pub use names::{CoreNames, EXTENSIONS, NAME, NES_CORE, VERSION};
pub use options::{Category, CoreOption, OPTIONS, Scope};
