//! What real boards do, by the NESdev wiki, as scripts for [probes](crate::probe).

use crate::probe::{Header, Probe};

const MAPPERS: [u8; 75] = [
    0, 1, 2, 3, 4, 5, 7, 9, 10, 11, 13, 16, 18, 19, 21, 22, 23, 24, 25, 26, 30, 32, 33, 34, 37, 47, 48, 64, 65, 66, 67,
    68, 69, 70, 71, 72, 73, 75, 76, 77, 78, 79, 80, 82, 85, 86, 87, 88, 89, 92, 93, 94, 95, 97, 105, 113, 118, 119,
    140, 144, 146, 152, 153, 154, 155, 157, 159, 176, 180, 184, 185, 206, 207, 210, 232,
];
/// Each sets up the nametables so that a wrong mirroring shows.
const VERTICAL: &str = "ppu:2000=01 ppu:2400=02 ppu:2800?01 ppu:2C00?02";
const HORIZONTAL: &str = "ppu:2000=01 ppu:2800=02 ppu:2400?01 ppu:2C00?02";
const ONE_SCREEN: &str = "ppu:2000=01 ppu:2C00=02 ppu:2000?02 ppu:2400?02 ppu:2800?02";

pub struct Case {
    pub name: String,
    pub probe: Probe,
}

fn case(name: &str, header: Header, script: &str) -> Case {
    let name = match header.nes2 {
        Some((submapper, _)) => format!("mapper {}.{submapper}, {name}", header.mapper),
        None => format!("mapper {}, {name}", header.mapper),
    };
    Case { name, probe: Probe::new(header, script) }
}

/// Each group with its title.
pub fn groups() -> [(&'static str, Vec<Case>); 6] {
    [
        ("Open bus where there is no RAM", open_bus()),
        ("Declared RAM keeps what is written", declared_ram()),
        ("Sizes and banks of RAM", ram_layouts()),
        ("Protection of RAM", ram_protection()),
        ("Submappers and registers", registers()),
        ("EEPROMs", eeproms()),
    ]
}

/// A read that nothing answers gives the last byte on the bus, which here is the address's high byte.
fn open_bus() -> Vec<Case> {
    let script = |mapper| match mapper {
        // Their EEPROM and barcode reader drive two of the lines.
        16 | 157 | 159 => "4567?45 6034?60/E7 7E00?66/E7",
        // It has ROM there until it is told otherwise.
        69 => "8000=08 A000=C0 4567?45 6034?60 7E00?7E",
        _ => "4567?45 6034?60 7E00?7E",
    };
    let mut cases: Vec<_> = MAPPERS.map(|mapper| case("no RAM", Header::nes2(mapper, 0, 0), script(mapper))).into();
    cases.extend([2, 7, 11, 66, 71].map(|mapper| case("no RAM", Header::ines(mapper), "6034=00 6034?60 7E00?7E")));
    cases.extend([
        // LDA $60F0,X with X = $20 first reads $6010, which leaves $60 on the bus.
        case("across a page", Header::ines(7), "run:A220BDF0608D0003 0300?60"),
        // JSR $6000 finds $60, which is RTS.
        case("as code", Header::ines(7), "run:200060"),
        case("write-only registers", Header::nes2(5, 0, 0), "5100=03 5100?51 5113?51"),
    ]);
    cases
}

/// The writes that let a game at its RAM.
pub fn unlock_ram(mapper: u8) -> &'static str {
    match mapper {
        4 | 118 | 119 | 176 => "A001=80",
        5 => "5102=02 5103=01 5113=00",
        18 => "9002=03",
        19 => "F800=40",
        21 => "9004=01",
        23 => "9002=01",
        25 => "9001=01",
        24 | 26 => "B003=A0",
        68 => "F000=10",
        69 => "8000=08 A000=C0",
        82 => "7EF7=CA 7EF8=69 7EF9=84",
        85 => "E000=80",
        153 => "800D=20",
        210 => "C000=01",
        _ => "",
    }
}

/// Every mapper that can save to 8 KiB of RAM at $6000. The others save to a chip of another kind.
pub fn boards_with_battery_ram() -> impl Iterator<Item = Header> {
    let mappers = MAPPERS.into_iter().filter(|mapper| !matches!(mapper, 16 | 30 | 80 | 157 | 159 | 207));
    mappers.map(|mapper| Header::nes2(mapper, u8::from(mapper == 210), 0x70))
}

fn declared_ram() -> Vec<Case> {
    let keeps = |header: Header| {
        case("8 KiB", header, &format!("{} 6001=A5 7302=5A 6001?A5 7302?5A", unlock_ram(header.mapper)))
    };
    let flagged = [2, 3, 7, 34, 66, 71].map(|mapper| Header::ines(mapper).with_flags(3));
    boards_with_battery_ram().chain(flagged).chain([Header::nes2(30, 0, 0x07)]).map(keeps).collect()
}

fn ram_layouts() -> Vec<Case> {
    let mmc1 = |ram| Header::nes2(1, 0, ram).with_rom(256, 0);
    let fill_mmc1 = "A000<0C 6000=A3 A000<08 6000=A2 A000<04 6000=A1 A000<00 6000=A0 6000?A0";
    let mmc5 = |ram| Header::nes2(5, 0, ram);
    let fill_mmc5 = "5102=02 5103=01 5113=04 6000=A4 5113=01 6000=A1 5113=00 6000=A0 6000?A0";
    vec![
        case("SNROM", mmc1(0x70), &format!("{fill_mmc1} A000<0C 6000?A0")),
        case("SOROM", mmc1(0x77), &format!("{fill_mmc1} A000<04 6000?A0 A000<08 6000?A2 A000<0C 6000?A2")),
        case("SXROM", mmc1(0x90), &format!("{fill_mmc1} A000<04 6000?A1 A000<08 6000?A2 A000<0C 6000?A3")),
        case("SXROM's outer bank", mmc1(0x90).with_rom(512, 0), "A000<14 6000=A1 C180?3E A000<04 6000?A1 C180?1E"),
        case("SZROM", mmc1(0x77).with_rom(128, 64), "A000<10 6000=A1 A000<08 6000=A0 A000<10 6000?A1 A000<00 6000?A0"),
        case("EKROM", mmc5(0x70), &format!("{fill_mmc5} 5113=01 6000?A0 5113=04 6000?60")),
        case("ETROM", mmc5(0x77), &format!("{fill_mmc5} 5113=01 6000?A0 5113=07 6000?A4")),
        case("EWROM", mmc5(0x90), &format!("{fill_mmc5} 5113=01 6000?A1 5113=04 6000?60")),
        case("64 KiB", mmc5(0xA0), &format!("{fill_mmc5} 5113=01 6000?A1 5113=04 6000?A4")),
        case("RAM in ROM's place", mmc5(0x90), &format!("{fill_mmc5} 5100=03 5114=01 8000?A1 5114=04 8000?80")),
        case("2 KiB", Header::nes2(0, 0, 0x50), "6001=A5 6801?A5 7801?A5"),
        case("4 KiB", Header::nes2(0, 0, 0x60), "6001=A5 6801=5A 7001?A5 7801?5A"),
        case("2 KiB", Header::nes2(210, 1, 0x50), "C000=01 6001=A5 7801?A5"),
        case("MMC6", Header::nes2(4, 1, 0x40), "8000=20 A001=F0 7001=A5 7201=5A 7401?A5 7E01?5A 6001?60"),
        case("32 KiB", Header::nes2(69, 0, 0x90), "8000=08 A000=C3 6000=A3 A000=C0 6000=A0 A000=C3 6000?A3"),
        case("its own 128 bytes", Header::nes2(80, 0, 0x10), "7EF8=A3 7F01=A5 7F81?A5 7EF8=00 7F01?7F"),
        case("its own 5 KiB", Header::nes2(82, 0, 0x70), "7EF9=84 7001=A5 7001?A5 7401?74 6001?60"),
        case("a latch", Header::nes2(22, 0, 0), "6000=01 6000?61 6000=FE 6100?60"),
        case("a latch", Header::nes2(23, 3, 0), "6000=01 6000?61 6000=FE 6100?60"),
    ]
}

fn ram_protection() -> Vec<Case> {
    let mmc6 = Header::nes2(4, 1, 0x40);
    let fill_mmc6 = "8000=20 A001=F0 7001=A5 7201=5A";
    let with_ram = |mapper| Header::nes2(mapper, 0, 0x70);
    vec![
        case("off", with_ram(1), "6000=A5 E000<10 6000=00 6000?60 E000<00 6000?A5"),
        case("MMC1A is always on", with_ram(155), "E000<10 6000=A5 6000?A5"),
        case("off", with_ram(4), "A001=80 6000=A5 A001=00 6000=00 6000?60 A001=80 6000?A5"),
        case("read-only", with_ram(4), "A001=80 6000=A5 A001=C0 6000=00 6000?A5"),
        case("MMC6 off", mmc6, &format!("{fill_mmc6} 8000=00 A001=F0 7001?70")),
        case("MMC6 half readable", mmc6, &format!("{fill_mmc6} A001=30 7001?A5 7201?00")),
        case("MMC6 half read-only", mmc6, &format!("{fill_mmc6} A001=B0 7001=11 7201=11 7001?11 7201?5A")),
        case("read-only", with_ram(5), "5102=02 5103=01 6000=A5 5102=00 6000=00 6000?A5"),
        case("read-only", with_ram(18), "9002=03 6000=A5 9002=01 6000=00 6000?A5"),
        case("a quarter", with_ram(19), "F800=40 6000=A5 6800=A5 F800=41 6000=11 6800=11 6000?A5 6800?11"),
        case("off", with_ram(24), "B003=A0 6000=A5 B003=20 6000?60"),
        case("off", with_ram(69), "8000=08 A000=C0 6000=A5 A000=40 6000?60"),
        case("off", with_ram(85), "E000=80 6000=A5 E000=00 6000?60"),
    ]
}

fn registers() -> Vec<Case> {
    let variant = |mapper, submapper| Header::nes2(mapper, submapper, 0);
    // With a conflict, a write to a bank's number is ANDed with that number.
    vec![
        case("fixed ROM", variant(1, 5).with_rom(32, 64), "E000<01 8180?00 C180?02"),
        case("soldered mirroring", variant(1, 7), &format!("8000<0F {VERTICAL}")),
        // RRA $8180,X writes bank 1's number, and then at once $80 with the carry shifted in.
        case("reset after a write", variant(1, 0), "E000<00 run:A200387F80A1 E000<02 8180?04"),
        case("no bus conflicts", variant(2, 1), "8000=00 A180=03 8180?06"),
        case("bus conflicts", variant(2, 2), "8000=00 A180=03 8180?02"),
        case("no bus conflicts", variant(3, 1), "A180=03 ppu:0000?18"),
        case("bus conflicts", variant(3, 2), "A180=03 ppu:0000?08"),
        case("soldered mirroring", variant(4, 2), &format!("A000=01 {VERTICAL}")),
        case("no bus conflicts", variant(7, 1), "8000=00 A180=03 8180?0C"),
        case("bus conflicts", variant(7, 2), "8000=00 A180=03 8180?04"),
        case("FCG", variant(16, 4), "6008=02 8008=03 8180?04"),
        case("LZ93D50", variant(16, 5), "8008=03 6008=02 8180?06"),
        case("never a Namco 340", variant(19, 0), "E000=C0 C000=05 ppu:2000?05"),
        case("VRC4a", variant(21, 1), "B000=01 B002=01 B004=02 B040=03 ppu:0000?13 ppu:0400?02/0F"),
        case("VRC4c", variant(21, 2), "B000=01 B040=01 B080=02 B002=03 ppu:0000?13 ppu:0400?02/0F"),
        case("VRC2a", variant(22, 0), "B000=06 B002=01 ppu:0000?0B"),
        case("VRC4f", variant(23, 1), "B000=01 B001=01 B004=03 ppu:0000?13"),
        case("VRC4e", variant(23, 2), "B000=01 B004=01 B001=03 ppu:0000?13"),
        case("VRC2b", variant(23, 3), &format!("9000=FF {HORIZONTAL}")),
        case("VRC4b", variant(25, 1), "B000=01 B002=01 B008=03 ppu:0000?13"),
        case("VRC4d", variant(25, 2), "B000=01 B008=01 B002=03 ppu:0000?13"),
        case("VRC2c", variant(25, 3), &format!("9000=02 {VERTICAL}")),
        case("switched mirroring", variant(30, 3), &format!("C000=80 {VERTICAL} C000=00 {HORIZONTAL}")),
        case("one nametable", variant(32, 1), &format!("9000=00 {ONE_SCREEN}")),
        case("NINA-001", Header::nes2(34, 1, 0x07).with_rom(64, 8), &format!("7FFD=01 8180?04 {VERTICAL}")),
        case("BNROM", variant(34, 2).with_rom(128, 0), "8000=00 A180=03 8180?04"),
        case("Fire Hawk", variant(71, 1), &format!("9000=10 {ONE_SCREEN}")),
        case("one nametable", variant(78, 1), &format!("8000=08 {ONE_SCREEN}")),
        case("Holy Diver", variant(78, 3), &format!("8000=08 {VERTICAL} 8000=00 {HORIZONTAL}")),
        case("Holy Diver", Header::ines(78).with_flags(8), &format!("8000=08 {VERTICAL} 8000=00 {HORIZONTAL}")),
        case("VRC7b", variant(85, 1), "8008=03 A180?03"),
        case("VRC7a", variant(85, 2), "8010=03 A180?03"),
        case(
            "nametables",
            variant(95, 0),
            &format!("8000=00 8001=20 8000=01 8001=00 {HORIZONTAL} 8001=20 ppu:2800?01"),
        ),
        case(
            "nametables",
            variant(154, 0),
            "8000=06 8001=02 ppu:2000=01 C001=43 ppu:2000=02 E000=00 ppu:2400?01 8180?02",
        ),
        case("the right key", variant(185, 5), "8000=01 ppu:0400?01"),
        case("no other registers", variant(206, 0), "8000=06 8001=02 6001=03 A001=04 E001=05 8180?02"),
        case("fixed ROM", variant(206, 1).with_rom(32, 64), "8000=06 8001=02 8180?00 A180?01"),
        case("Namco 340", variant(210, 2), &format!("E000=40 {VERTICAL} E000=C0 {HORIZONTAL} E000=80 {ONE_SCREEN}")),
        case("Aladdin", variant(232, 1), "8000=08 C000=00 8180?10"),
        case("NROM-368", variant(0, 0).with_rom(48, 8), "6180?01 8180?02"),
    ]
}

/// Scripts for the serial bus of Bandai's EEPROMs. Bit 5 of $800D is its clock, and bit 6 its data.
pub mod serial {
    pub const START: &str = "800D=40 800D=60 800D=20 800D=00";
    pub const STOP: &str = "800D=00 800D=20 800D=60";

    /// Sends each byte from its highest bit, and expects the chip to acknowledge it.
    pub fn send(bytes: &[u8]) -> String {
        let pulse = |data: u8| format!("800D={data:02X} 800D={:02X} 800D={data:02X} ", data | 0x20);
        let bits = |byte: u8| (0..8).rev().map(|bit| pulse((byte >> bit & 1) << 6)).collect::<String>();
        bytes.iter().map(|&byte| bits(byte) + "800D=C0 800D=E0 6000?00/10 800D=C0 ").collect()
    }

    /// Expects that byte, and asks for no more.
    pub fn receive(byte: u8) -> String {
        let bit = |bit: u8| format!("800D=C0 800D=E0 6000?{:02X}/10 ", (byte >> bit & 1) << 4);
        (0..8).rev().map(bit).collect::<String>() + "800D=40 800D=60 800D=40"
    }
}

/// Writes $C5 to address $12 of a 24C01 or a 24C02, and reads it back.
pub fn eeprom_script(is_24c01: bool) -> String {
    use serial::{START, STOP, receive, send};
    let (write, read) = if is_24c01 {
        (send(&[0x12 << 1, 0xC5]), send(&[0x12 << 1 | 1]))
    } else {
        (send(&[0xA0, 0x12, 0xC5]), format!("{} {START} {}", send(&[0xA0, 0x12]), send(&[0xA1])))
    };
    format!("{START} {write} {STOP} {START} {read} {} {STOP}", receive(0xC5))
}

fn eeproms() -> Vec<Case> {
    vec![
        case("24C02", Header::ines(16).with_flags(3), &eeprom_script(false)),
        case("24C02", Header::nes2(16, 5, 0x20), &eeprom_script(false)),
        case("24C02", Header::ines(157), &eeprom_script(false)),
        case("24C01", Header::nes2(159, 0, 0x10), &eeprom_script(true)),
    ]
}
