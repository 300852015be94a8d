//! What a host can do to everyone's console, and one frame of a match.

use contra_console::{Cheat, Console, Controls, Fault, Output, Snapshot};
use contra_netplay::{
    session::{Input, Played},
    wire,
};
use serde::{Deserialize, Serialize};

use crate::stopwatch::Stopwatch;

/// It is part of the wire format, and of the replay's.
#[derive(Serialize, Deserialize)]
pub(crate) enum Command {
    Reset,
    Load(Vec<u8>),
    Cheats(Vec<Cheat>),
    /// A load of the state at power-on.
    Start(Vec<u8>),
}

impl Command {
    /// Reads one from a peer or a file, and makes sure that it is safe to carry out.
    pub(crate) fn check(console: &mut Console, bytes: &[u8]) -> Result<Self, String> {
        let command = wire::decode(bytes).map_err(|error| error.to_string())?;
        if let Self::Load(state) | Self::Start(state) = &command {
            vet(console, state)?;
        }
        Ok(command)
    }

    /// What the others are told that the host did.
    pub(crate) fn deed(&self) -> &'static str {
        match self {
            Self::Reset => "reset the game",
            Self::Load(_) => "loaded a state",
            Self::Start(_) => "started the game",
            Self::Cheats(_) => "changed the cheats",
        }
    }
}

/// Reads a peer's state and makes sure that the console can run it.
pub(crate) fn vet(console: &mut Console, state: &[u8]) -> Result<Snapshot, String> {
    let snapshot = console.read_state(state).map_err(|error| error.to_string())?;
    console.try_out(&snapshot).map_err(|error| error.to_string())?;
    Ok(snapshot)
}

pub(crate) fn play(
    console: &mut Console,
    stopwatch: &mut Stopwatch,
    input: &Input,
    output: Output,
) -> Result<Played, Fault> {
    match input.command.as_deref().map(wire::decode).transpose().map_err(|_| Fault)? {
        Some(Command::Reset) => console.reset(),
        Some(Command::Load(state) | Command::Start(state)) => {
            console.restore(&console.read_state(&state).map_err(|_| Fault)?)
        }
        Some(Command::Cheats(cheats)) => console.set_cheats(&cheats),
        None => {}
    }
    let controls = Controls { pads: input.pads.map(|pad| pad.0 as u8), zapper: None };
    let played = stopwatch.run_frame(console, controls, output)?;
    Ok(Played { pads_read: played.pads_read, blank: played.blank })
}
