//! The folder that a desync leaves, with what it takes to find the cause.

use contra_console::{Console, EMULATION_REVISION};
use contra_netplay::{session::Desync, transport::Role, wire};
use serde_json::json;

use super::records::{self, Kind};
use crate::{disk::Disk, libretro::Frontend};

const BUNDLES: Kind = Kind { prefix: "desync-", kept: 8 };

/// Returns the bundle's name.
pub(super) fn write(disk: &mut Disk, frontend: &Frontend, role: Role, console: &Console, desync: &Desync) -> String {
    let inputs: Vec<_> = (desync.inputs.iter())
        .map(|input| {
            let pads = input.pads.map(|pad| format!("{:04x}", pad.0)).join(" ");
            if input.command.is_some() { pads + " command" } else { pads }
        })
        .collect();
    let summary = json!({
        "format": 1,
        "release": contra_info::VERSION,
        "wire_version": wire::VERSION,
        "emulation_revision": EMULATION_REVISION,
        "platform": format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS),
        "game": format!("{:032x}", u128::from_be_bytes(console.cartridge().id())),
        "frame": desync.frame.0,
        "host_hash": format!("{:016x}", desync.host_hash),
        "guest_hash": format!("{:016x}", desync.guest_hash),
        "inputs_from_frame": desync.inputs_from.0,
        "inputs": inputs,
    });
    let name = BUNDLES.new_name(role);
    records::write(disk, frontend, BUNDLES, &format!("{name}/desync.json"), format!("{summary:#}\n").into());
    add_state(disk, frontend, &format!("{name}/host.state"), console, &desync.host_state);
    add_guest_state(disk, frontend, &name, console, &desync.guest_state);
    name
}

pub(super) fn add_guest_state(disk: &mut Disk, frontend: &Frontend, bundle: &str, console: &Console, state: &[u8]) {
    add_state(disk, frontend, &format!("{bundle}/guest.state"), console, state);
}

/// It is marked as borrowed, so that loading it to have a look costs no one a save.
fn add_state(disk: &mut Disk, frontend: &Frontend, path: &str, console: &Console, state: &[u8]) {
    if let Ok(mut snapshot) = console.read_state(state) {
        snapshot.borrowed = true;
        records::write(disk, frontend, BUNDLES, path, console.pack_state(&snapshot));
    }
}
