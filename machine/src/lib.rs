//! What Contra asks of an emulated console, and what any such console gets.
//!
//! A console implements [`Machine`]. A [`Runner`] owns it, and is the one place that steps its frames: alone, in a match
//! through [`Rollback`], and in a [`replay`]. Nothing here knows a particular console, or has a clock, thread or file.
#![forbid(unsafe_code)]

mod clock;
mod command;
mod determinism;
mod frame_timer;
mod history;
mod input;
mod machine;
mod name_tags;
mod output;
mod picture;
pub mod replay;
mod rollback;
mod run_ahead;
mod runner;

pub use self::{
    clock::Clock,
    command::{Command, CommandError, CommandKind},
    determinism::Unfit,
    history::{HISTORY_LENGTH, History},
    input::{Buttons, Controls, buttons},
    machine::{Fault, Machine, MachineInfo, PowerOn, SaveOwner, StateError},
    name_tags::{NameTags, Television},
    output::{Output, SAMPLE_RATE, Sound, WantedOutput},
    picture::{Picture, PixelFormat},
    rollback::{Rollback, RollbackGame},
    run_ahead::{MAX_FRAMES_AHEAD, RunAhead},
    runner::Runner,
};
