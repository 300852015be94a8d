//! Landmarks in the CPU's address space.

use std::ops::Range;

/// The console's RAM repeats up to here.
pub(crate) const RAM_END: u16 = 0x2000;
pub(crate) const RAM_LEN: usize = 0x800;
pub(crate) const STACK: u16 = 0x0100;
/// The PPU's eight registers repeat across this range.
pub(crate) const PPU_REGISTERS: Range<u16> = 0x2000..0x4000;
pub(crate) const PPU_STATUS: u16 = 0x2002;
/// The registers of the APU and the pads, then addresses that nothing answers.
pub(crate) const IO_PAGE: Range<u16> = 0x4000..0x4100;
pub(crate) const OAM_DMA: u16 = 0x4014;
pub(crate) const APU_STATUS: u16 = 0x4015;
/// A write strobes both pads.
pub(crate) const FIRST_PAD_PORT: u16 = 0x4016;
/// A write goes to the APU's frame counter instead.
pub(crate) const SECOND_PAD_PORT: u16 = 0x4017;
/// From here up, the engine gives every read and write to the cartridge.
pub(crate) const CARTRIDGE_START: u16 = IO_PAGE.end;
/// Where the cartridge's RAM usually is.
pub(crate) const WORK_RAM: Range<u16> = 0x6000..0x8000;
pub(crate) const PRG_ROM_START: u16 = 0x8000;
/// The address lines that the MMC3 decodes, and two of its registers.
pub(crate) const MMC3_REGISTER_BITS: u16 = 0xE001;
pub(crate) const MMC3_MIRRORING: u16 = 0xA000;
pub(crate) const MMC3_RAM_PROTECT: u16 = 0xA001;

/// Whether `address` is [`PPU_STATUS`] or one of its repetitions.
pub(crate) fn is_ppu_status(address: u16) -> bool {
    address & 0xE007 == PPU_STATUS
}
