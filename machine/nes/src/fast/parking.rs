//! Decides whether the engine may run an instruction while the PPU stays behind.

use tetanes_core::{
    bus::Bus,
    cpu::{
        IrqFlags,
        instr::{AddrMode, Instr},
    },
};

use super::board::BoardTraits;
use crate::{
    address::{IO_PAGE, OAM_DMA, PPU_REGISTERS, RAM_END, SECOND_PAD_PORT, STACK, WORK_RAM},
    zapper_light::has_zapper,
};

/// Whether the next instruction, and an IRQ after it, neither read anything from the PPU nor change what it does.
pub(super) fn ppu_ignores_next_instruction(bus: &Bus, board: BoardTraits) -> bool {
    // Taking an NMI resets the clocks by the PPU's, and an OAM DMA writes to it.
    let needs_ppu = bus.cpu.irq_flags.intersects(IrqFlags::NMI | IrqFlags::PREV_NMI) || bus.cpu.dma_oam_addr.is_some();
    if needs_ppu || !board.is_code(bus.cpu.pc) {
        return false;
    }
    let instruction = bus.next_instr();
    let operand = bus.peek_word(bus.cpu.pc + 1);
    let on_stack = |depth: u8| bus.peek(STACK | u16::from(bus.cpu.sp.wrapping_add(depth)));
    // An IRQ starts with two dummy reads at the address that a jump has gone to.
    match instruction.instr {
        Instr::RTI => return board.is_code(u16::from_le_bytes([on_stack(2), on_stack(3)])),
        Instr::RTS => return board.is_code(u16::from_le_bytes([on_stack(1), on_stack(2)]).wrapping_add(1)),
        Instr::JSR => return bus.cpu.pc >= RAM_END && board.is_code(operand),
        Instr::JMP => return instruction.addr_mode == AddrMode::ABS && board.is_code(operand),
        Instr::BRK => return false,
        _ => {}
    }
    let pointer = |at: u8| u16::from_le_bytes([bus.peek(at.into()), bus.peek(at.wrapping_add(1).into())]);
    let (base, index) = match instruction.addr_mode {
        AddrMode::ACC | AddrMode::IMP | AddrMode::IMM | AddrMode::REL => return true,
        AddrMode::ZP0 | AddrMode::ZPX | AddrMode::ZPY => return true,
        AddrMode::IND | AddrMode::OTH => return false,
        AddrMode::ABS => (operand, 0),
        AddrMode::ABX | AddrMode::ABXW => (operand, bus.cpu.x),
        AddrMode::ABY | AddrMode::ABYW => (operand, bus.cpu.y),
        AddrMode::IDX => (pointer((operand as u8).wrapping_add(bus.cpu.x)), 0),
        AddrMode::IDY | AddrMode::IDYW => (pointer(operand as u8), bus.cpu.y),
    };
    let address = base.wrapping_add(index.into());
    let dummy_address = base & 0xFF00 | address & 0x00FF;
    // A Zapper looks at the picture.
    let reads_ppu = |address| PPU_REGISTERS.contains(&address) || address == SECOND_PAD_PORT && has_zapper(&bus.input);
    if reads_ppu(dummy_address) || reads_ppu(address) || address == OAM_DMA {
        return false;
    }
    address < IO_PAGE.end || only_reads(instruction.instr) || board.has_plain_work_ram && WORK_RAM.contains(&address)
}

fn only_reads(instruction: Instr) -> bool {
    use Instr::{ADC, AND, BIT, CMP, CPX, CPY, EOR, LAS, LAX, LDA, LDX, LDY, NOP, ORA, SBC};
    matches!(instruction, ADC | AND | BIT | CMP | CPX | CPY | EOR | LAS | LAX | LDA | LDX | LDY | NOP | ORA | SBC)
}
