//! The oracle on seeded cartridges. `CONTRA_ORACLE_SEEDS=100..200` tries others, and a failure names its own.

use std::ops::Range;

use tetanes_core::mapper::Mapper;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Oracle, cartridges};
use crate::{Adapter, Aim, Cartridge, Cheat, Console, Controls, Mat, Region, snapshot::ENCODING};

const REGIONS: [Region; 3] = [Region::Ntsc, Region::Pal, Region::Dendy];
const FRAMES: u64 = 40;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("CONTRA_ORACLE_SEEDS") else { return usual };
    let (start, end) = range.split_once("..").expect("a range such as 100..200");
    start.parse().unwrap()..end.parse().unwrap()
}

fn cartridge(mapper: u16, seed: u64) -> Cartridge {
    Cartridge::parse(&cartridges::random(mapper, seed), "").unwrap()
}

/// Each seed also decides on cheats, an adapter, the overclock, a mat, a Zapper and a reset. Returns the IRQs that the
/// program has taken.
#[track_caller]
fn check(mapper: u16, region: Region, seed: u64, prepare: impl Fn(&mut Console)) -> u8 {
    let roll = |purpose: u64| xxh3_64_with_seed(&[purpose as u8, mapper as u8, region as u8], seed);
    let mut oracle = Oracle::new(&cartridge(mapper, seed), region, seed).unwrap();
    let cheats = if roll(0) % 4 == 0 { "000B:5A 0203:FF 0340?00:11 6000:07 FD10:42 FB00?00:01 FB00?01:02" } else { "" };
    oracle.change_both(|console| {
        console.set_cheats(&Cheat::parse_all(cheats).unwrap());
        console.adapter = [Adapter::None, Adapter::None, Adapter::FourScore, Adapter::Famicom][roll(1) as usize % 4];
        console.set_overclock([0, 0, 0, 1][roll(4) as usize % 4]);
        console.set_mat([None, None, None, Some(Mat::PowerPad), Some(Mat::FamilyTrainer)][roll(5) as usize % 5]);
        prepare(console);
    });
    for frame in 0..FRAMES {
        if frame == roll(2) % (4 * FRAMES) {
            oracle.change_both(Console::reset);
        }
        let [pads @ .., x, y, trigger, _] = roll(10 + frame).to_le_bytes();
        let zapper = (roll(3) % 5 == 0).then_some(Aim { at: Some((x, y % 240)), trigger: trigger % 2 == 0 });
        if let Err(mismatch) = oracle.run_frame(Controls { pads, zapper, steps: u16::from_le_bytes([x, y]) }) {
            panic!("mapper {mapper}, {region:?}, CONTRA_ORACLE_SEEDS={seed}..{}: {mismatch}", seed + 1);
        }
    }
    oracle.console().ram()[usize::from(cartridges::IRQ_COUNT)]
}

fn check_every_board(region: Region) {
    let is_supported = |&mapper: &u16| {
        Cartridge::parse(&cartridges::random(mapper, 0), "").is_ok_and(|game| Console::new(&game, region).is_ok())
    };
    let mappers: Vec<u16> = (0..256).filter(is_supported).collect();
    assert_eq!(mappers.len(), 75);
    for seed in seeds(region as u64..region as u64 + 1) {
        for &mapper in &mappers {
            check(mapper, region, seed, |_| {});
        }
    }
}

fn check_closely(mappers: &[u16], usual_seeds: Range<u64>) {
    for &mapper in mappers {
        let mut irqs = 0;
        for seed in seeds(usual_seeds.clone()) {
            irqs |= check(mapper, REGIONS[seed as usize % 3], seed, |_| {});
        }
        assert!(irqs > 0, "the programs for mapper {mapper} must take IRQs");
    }
}

#[test]
fn every_board_equals_the_engine_on_ntsc() {
    check_every_board(Region::Ntsc);
}

#[test]
fn every_board_equals_the_engine_on_pal() {
    check_every_board(Region::Pal);
}

#[test]
fn every_board_equals_the_engine_on_dendy() {
    check_every_board(Region::Dendy);
}

#[test]
fn the_mmc3_equals_the_engine_on_many_programs() {
    check_closely(&[4], 10..100);
}

#[test]
fn boards_with_shortcuts_of_their_own_equal_the_engine_on_many_programs() {
    check_closely(&[0, 1, 2, 5, 7, 19, 30, 48, 64], 10..22);
}

#[test]
fn the_mmc3_equals_the_engine_as_its_count_of_cycles_wraps_round() {
    for seed in seeds(0..12) {
        check(4, REGIONS[seed as usize % 3], seed, |console| {
            let Mapper::Txrom(board) = &mut console.bus.mapper else { unreachable!() };
            board.mmc3.master_clock = 0u32.wrapping_sub(300_000 + 7919 * seed as u32);
        });
    }
}

#[test]
fn the_competition_timer_interrupts_as_on_the_engine() {
    for seed in seeds(0..6) {
        check(105, Region::Ntsc, seed, |console| {
            // It takes five minutes, so it is set to run out within the first frames.
            let Mapper::NesEvent(board) = &mut console.bus.mapper else { unreachable!() };
            let almost_out = bincode::serde::encode_to_vec((true, 0x2800_0000u32 - 70_000, 0x28u8), ENCODING).unwrap();
            (board.timer, _) = bincode::serde::decode_from_slice(&almost_out, ENCODING).unwrap();
        });
    }
}

#[test]
fn the_rules_of_revision_1_are_the_same_on_the_fast_path() {
    for seed in seeds(0..12) {
        check([0, 4][seed as usize % 2], REGIONS[seed as usize % 3], seed, |console| {
            console.set_overclock(0);
            console.set_emulation_revision(1);
        });
    }
}

#[test]
fn the_oracle_names_a_difference() {
    let mut oracle = Oracle::new(&cartridge(0, 0), Region::Ntsc, 0).unwrap();
    oracle.console().ram()[0x7FF] = 1;
    let mismatch = oracle.run_frame(Controls::default()).unwrap_err().to_string();
    assert_eq!(mismatch, "frame 1: the fast path against the engine, ram[0x07ff]: 1 against 0");
}
