//! The serial EEPROMs that Bandai's boards save to. The engine has them, but never passes them a write, takes each byte's
//! bits in the wrong order, and can't address its 24C02. So this stands in for them, with the engine's fields as its state.

use tetanes_core::{
    bus::Bus,
    mapper::{
        Mapper,
        bandai_fcg::{Eeprom, EepromMode, EepromModel},
    },
    memory::Src,
};

const CLOCK_BIT: u8 = 5;
const DATA_BIT: u8 = 6;
/// A transfer's first byte has its lowest bit set for a read. Above that, a 24C01 takes the address, and a 24C02 wants this.
const DEVICE_TYPE: u8 = 0xA0;
/// A byte takes nine clock pulses. In the last, its receiver pulls the data line low to acknowledge it.
const DATA_PULSES: u8 = 8;

/// The game has set the two lines of the serial bus.
pub(super) fn write(bus: &mut Bus, value: u8) {
    let (clock, data) = (value >> CLOCK_BIT & 1, value >> DATA_BIT & 1);
    let Mapper::BandaiFCG(board) = &mut bus.mapper else { return };
    // The Datach's second EEPROM has a clock line of its own, which the engine does drive.
    if let Some(second) = &mut board.extra_eeprom {
        second.write_sda(data);
    }
    // The engine shows an EEPROM's content only through its copy beside the cartridge's RAM.
    bus.mapper.sync_battery(&mut bus.memory);
    if let Mapper::BandaiFCG(board) = &mut bus.mapper
        && let Some(chip) = &mut board.standard_eeprom
    {
        drive(chip, bus.memory.region_mut(Src::BatteryExt), clock, data);
        bus.mapper.restore_battery(&bus.memory);
    }
}

/// `chip.counter` is the number of clock pulses that the current byte has had.
fn drive(chip: &mut Eeprom, content: &mut [u8], clock: u8, data: u8) {
    let clock_before = std::mem::replace(&mut chip.prev_scl, clock);
    let data_before = std::mem::replace(&mut chip.prev_sda, data);
    match (clock_before, clock, chip.mode) {
        // While the clock is high, a fall of the data line starts a transfer, and a rise stops it.
        (1, 1, _) if data != data_before => {
            chip.mode = if data == 0 { EepromMode::ChipAddr } else { EepromMode::Idle };
            chip.counter = 0;
            chip.output = 1;
        }
        (_, _, EepromMode::Idle) => {}
        (0, 1, mode) => {
            let is_reading = matches!(mode, EepromMode::Read);
            if chip.counter < DATA_PULSES && !is_reading {
                chip.data = chip.data << 1 | data;
            } else if chip.counter == DATA_PULSES && is_reading && data == 1 {
                chip.next_mode = EepromMode::Idle;
            }
            chip.counter = chip.counter.saturating_add(1);
        }
        (1, 0, _) if chip.counter == DATA_PULSES => end_byte(chip, content),
        (1, 0, _) => {
            if chip.counter > DATA_PULSES {
                chip.mode = chip.next_mode;
                chip.counter = 0;
            }
            let next_bit = content[usize::from(chip.addr)] << chip.counter >> 7;
            chip.output = if matches!(chip.mode, EepromMode::Read) { next_bit } else { 1 };
        }
        _ => {}
    }
}

fn end_byte(chip: &mut Eeprom, content: &mut [u8]) {
    let is_24c01 = matches!(chip.model, EepromModel::X24C01);
    chip.next_mode = match chip.mode {
        EepromMode::ChipAddr if is_24c01 => {
            chip.addr = chip.data >> 1;
            if chip.data & 1 == 1 { EepromMode::Read } else { EepromMode::Write }
        }
        EepromMode::ChipAddr if chip.data & 0xF0 != DEVICE_TYPE => EepromMode::Idle,
        EepromMode::ChipAddr if chip.data & 1 == 1 => EepromMode::Read,
        EepromMode::ChipAddr => EepromMode::Addr,
        EepromMode::Addr => {
            chip.addr = chip.data;
            EepromMode::Write
        }
        mode => {
            if matches!(mode, EepromMode::Write) {
                content[usize::from(chip.addr)] = chip.data;
            }
            chip.addr = chip.addr.wrapping_add(1) & if is_24c01 { 0x7F } else { 0xFF };
            mode
        }
    };
    let acknowledges = !matches!(chip.mode, EepromMode::Read) && !matches!(chip.next_mode, EepromMode::Idle);
    chip.output = u8::from(!acknowledges);
}
