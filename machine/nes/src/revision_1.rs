//! The rules of emulation revision 1, which the replays that were recorded under it still need.
//!
//! It has no [mends](crate::mends). It also differs in a taken branch: that doesn't delay an NMI, and when it crosses a
//! page, its second dummy read is of the same address as its first. The fast path's interpreter needs no such rule, since
//! it runs no branch near an interrupt, and none whose dummy reads have an effect.

use tetanes_core::{
    bus::Bus,
    cpu::{IrqFlags, Status, instr::AddrMode},
};

/// A branch's opcode has the flag that it tests in its top two bits, and the value that it wants in the next.
const TESTED_FLAGS: [Status; 4] = [Status::N, Status::V, Status::C, Status::Z];
const WANTS_FLAG_SET: u8 = 0x20;

pub(crate) fn run_instruction(bus: &mut Bus) {
    if bus.next_instr().addr_mode != AddrMode::REL {
        return bus.clock_instr();
    }
    let opcode = bus.read(bus.cpu.pc);
    let offset = bus.read(bus.cpu.pc.wrapping_add(1));
    let next = bus.cpu.pc.wrapping_add(2);
    bus.cpu.pc = next;
    bus.cpu.addr_mode = AddrMode::REL;
    bus.cpu.operand = offset.into();
    if bus.cpu.status.contains(TESTED_FLAGS[usize::from(opcode >> 6)]) == (opcode & WANTS_FLAG_SET != 0) {
        // An IRQ that has only just arrived waits for the next instruction.
        if !bus.cpu.irq_flags.contains(IrqFlags::PREV_RUN_IRQ) {
            bus.cpu.irq_flags.remove(IrqFlags::RUN_IRQ);
        }
        let target = next.wrapping_add_signed((offset as i8).into());
        bus.read(next);
        if target >> 8 != next >> 8 {
            bus.read(next);
        }
        bus.cpu.pc = target;
    }
    if bus.cpu.irq_flags.intersects(IrqFlags::PREV_RUN_IRQ | IrqFlags::PREV_NMI) {
        bus.irq();
    }
}
