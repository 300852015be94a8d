//! A forger's state: a real one with bytes changed and the checksum put right. It may be refused, and may break the
//! console down, but it must not panic, hang or allocate without limit.
#![no_main]

use std::sync::LazyLock;

use contra_machine::SaveOwner;
use contra_nes::{BUILT_IN_GAME, Cartridge, Console, Controls, Mixer, Output, Painter, Palette, Region, Volumes};

const MAPPERS: [u8; 16] = [0, 1, 4, 5, 9, 16, 18, 19, 21, 24, 48, 69, 105, 157, 176, 206];
const HEADER_LEN: usize = 22;
const RAM: std::ops::Range<usize> = 90..90 + 0x7F0;

static STATES: LazyLock<Vec<(Cartridge, Vec<u8>)>> = LazyLock::new(|| {
    // libFuzzer's hook would abort on the engine's panics, which the console catches. One that escapes still aborts.
    std::panic::set_hook(Box::new(|panic| {
        if panic.location().is_none_or(|place| !place.file().contains("tetanes") && !place.file().contains("library")) {
            eprintln!("{panic}");
        }
    }));
    let on_board = |mapper: u8| {
        let mut rom = BUILT_IN_GAME.to_vec();
        rom[6] = mapper << 4;
        rom[7] = mapper & 0xF0;
        let cartridge = Cartridge::parse(&rom, "").unwrap();
        let mut console = Console::new(&cartridge, Region::Ntsc).unwrap();
        for _ in 0..20 {
            let _ = console.run_frame(Controls::default(), Output::default());
        }
        let mut state = vec![0; console.state_len()];
        console.write_state(&console.snapshot(), SaveOwner::ThisPlayer, &mut state).unwrap();
        (cartridge, state)
    };
    MAPPERS.map(on_board).into()
});

libfuzzer_sys::fuzz_target!(|input: (u8, Vec<(u16, u8)>)| {
    let (cartridge, mut state) = STATES[usize::from(input.0) % MAPPERS.len()].clone();
    // RAM can hold anything, so the changes go to the settings before it and the registers after.
    for (at, byte) in input.1 {
        let at = HEADER_LEN + usize::from(at) % 1800;
        state[if at < RAM.start { at } else { at + RAM.len() }] = byte;
    }
    let len = u32::from_le_bytes(state[10..14].try_into().unwrap()) as usize;
    let checksum = xxhash_rust::xxh3::xxh3_64(&state[HEADER_LEN..][..len]);
    state[14..HEADER_LEN].copy_from_slice(&checksum.to_le_bytes());

    let mut console = Console::new(&cartridge, Region::Ntsc).unwrap();
    let Ok((snapshot, _)) = console.read_state(&state) else { return };
    if console.try_out(&snapshot).is_err() {
        return;
    }
    console.restore(&snapshot);
    let output = Output { picture: true, extra_sprites: true, sound: Some(Volumes::default()) };
    if console.run_frame(Controls { pads: [0x91; 4], ..Controls::default() }, output).is_ok() {
        Painter::new(Palette::Composite.into(), input.0 > 127).paint(&console, &mut vec![0; 256 * 240]);
        Mixer::default().play(&console, 800.0);
        console.pack_state(&console.snapshot());
    }
    console.reset();
});
