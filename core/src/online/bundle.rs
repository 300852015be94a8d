//! The folder that a desync leaves, with what it takes to find the cause.

use contra_console::EMULATION_REVISION;
use contra_netplay::{session::Desync, transport::Role, wire};
use serde_json::json;

use super::records::{Kind, Records};
use crate::libretro::Frontend;

const BUNDLES: Kind = Kind { prefix: "desync-", kept: 8 };

/// Returns the bundle's name.
pub(super) fn write(records: &mut Records, frontend: &Frontend, role: Role, game: [u8; 16], desync: &Desync) -> String {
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
        "game": format!("{:032x}", u128::from_be_bytes(game)),
        "frame": desync.frame.0,
        "host_hash": format!("{:016x}", desync.host_hash),
        "guest_hash": format!("{:016x}", desync.guest_hash),
        "inputs_from_frame": desync.inputs_from.0,
        "inputs": inputs,
    });
    let name = BUNDLES.new_name(role);
    add(records, frontend, &name, "desync.json", format!("{summary:#}\n").into());
    add(records, frontend, &name, "host.state", desync.host_state.clone());
    add_guest_state(records, frontend, &name, desync.guest_state.clone());
    name
}

pub(super) fn add_guest_state(records: &mut Records, frontend: &Frontend, bundle: &str, state: Vec<u8>) {
    add(records, frontend, bundle, "guest.state", state);
}

fn add(records: &mut Records, frontend: &Frontend, bundle: &str, file: &str, content: Vec<u8>) {
    if !content.is_empty() {
        records.write(frontend, BUNDLES, &format!("{bundle}/{file}"), content);
    }
}
