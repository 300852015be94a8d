//! The folder that a desync leaves, with what it takes to find the cause.

use contra_machine::Machine;
use contra_netplay::{Pad, room::Role, session::Desync, wire};
use serde_json::json;

use crate::{
    context::Context,
    storage::{Report, ReportKind},
};

pub(super) struct DesyncReport(Report);

/// Its buttons in hex, and then any light gun's three bytes as a replay has them.
fn describe(pad: Pad) -> String {
    let [_, _, flags, x, y] = pad.to_bytes();
    let light_gun = pad.light_gun.map(|_| format!("+{flags:02x}{x:02x}{y:02x}"));
    format!("{:04x}{}", pad.buttons, light_gun.unwrap_or_default())
}

impl DesyncReport {
    pub(super) fn write<M: Machine>(context: &mut Context<M>, role: Role, desync: &Desync) -> Self {
        let inputs = desync.inputs.iter().map(|input| {
            let pads = input.pads.map(describe).join(" ");
            if input.command.is_some() { pads + " command" } else { pads }
        });
        let machine = context.runner.machine().info();
        let summary = json!({
            "format": 1,
            "release": contra_info::VERSION,
            "wire_version": wire::VERSION,
            "emulation_revision": machine.emulation_revision,
            "platform": format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS),
            "game": format!("{:032x}", u128::from_be_bytes(machine.game_id)),
            "frame": desync.frame.0,
            "host_hash": format!("{:016x}", desync.host_hash),
            "guest_hash": format!("{:016x}", desync.guest_hash),
            "inputs_from_frame": desync.inputs_from.0,
            "inputs": Vec::from_iter(inputs),
        });
        let report = Self(Report::new(ReportKind::DesyncReport, role, context.runner.clock().since_1970()));
        report.0.write(&mut context.storage, "/desync.json", format!("{summary:#}\n").into());
        report.add_state(context, "/host.state", &desync.host_state);
        report.add_guest_state(context, &desync.guest_state);
        report
    }

    /// A host gets it later than the rest.
    pub(super) fn add_guest_state<M: Machine>(&self, context: &mut Context<M>, state: &[u8]) {
        self.add_state(context, "/guest.state", state);
    }

    /// Packing it again marks its save as another player's, whatever the sender claimed, so that loading it to have a look
    /// costs no one a save.
    fn add_state<M: Machine>(&self, context: &mut Context<M>, name: &'static str, state: &[u8]) {
        let machine = context.runner.machine();
        if let Ok((state, _)) = machine.read_state(state) {
            self.0.write(&mut context.storage, name, machine.pack_state(&state));
        }
    }
}
