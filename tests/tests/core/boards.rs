//! Snapshots and states on every supported board.

use std::{collections::HashSet, sync::LazyLock};

use contra_machine::SaveOwner;
use contra_nes::{Cartridge, Console, Controls, Output, Region, Volumes};
use contra_tests::games;

use crate::{frontend, load};

static SCRIBBLER: LazyLock<Vec<u8>> =
    LazyLock::new(|| games::assemble("tests/cartridges/scribbler.s", "tests/cartridges/layout.cfg"));

/// Every bank has the program, and something of its own.
pub(crate) fn scribbler(mapper: u8, has_chr_rom: bool) -> Vec<u8> {
    let mut rom =
        games::patched(&SCRIBBLER[..16], 4, &[8, if has_chr_rom { 8 } else { 0 }, mapper << 4 | 2, mapper & 0xF0 | 8]);
    let noise = |at: usize| xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()) as u8;
    rom.extend(
        (0..0x20000).map(|at| if at % 0x2000 >= 0x1E00 { SCRIBBLER[16 + 0x2000 + at % 0x2000] } else { noise(at) }),
    );
    rom.extend((0..if has_chr_rom { 0x10000 } else { 0 }).map(noise));
    rom
}

fn run(console: &mut Console, frame: u8, output: Output) {
    console.run_frame(Controls { pads: [frame.wrapping_mul(37), 0, 0, 0], ..Controls::default() }, output).unwrap();
}

#[test]
fn on_every_documented_board_a_rollback_or_a_state_file_goes_on_exactly() {
    let seen = Output { picture: true, extra_sprites: true, sound: Some(Volumes::default()) };
    let mut supported = Vec::new();
    for (mapper, has_chr_rom) in (0..=255).flat_map(|mapper| [(mapper, true), (mapper, false)]) {
        let Ok(cartridge) = Cartridge::parse(&scribbler(mapper, has_chr_rom), "") else { continue };
        let region = if has_chr_rom { Region::Ntsc } else { Region::Pal };
        let Ok(mut straight) = Console::new(&cartridge, region) else { continue };
        let [mut rolled, mut loaded] = [region, Region::Dendy].map(|region| Console::new(&cartridge, region).unwrap());
        let (mut file, mut progress) = (vec![0; loaded.state_len()], HashSet::new());
        for frame in 0..20 {
            straight.write_state(&straight.snapshot(), SaveOwner::ThisPlayer, &mut file).unwrap();
            loaded.restore(&loaded.read_state(&file).unwrap().0);
            let before = rolled.snapshot();
            run(&mut rolled, frame + 101, seen);
            rolled.restore(&before);
            for (console, output) in
                [(&mut straight, seen), (&mut rolled, Output::default()), (&mut loaded, Output::default())]
            {
                run(console, frame, output);
            }
            progress.insert(straight.ram()[..5].to_vec());
            for other in [&rolled, &loaded] {
                let [ours, theirs] = [&straight, other].map(|console| console.pack_state(&console.snapshot()));
                assert_eq!(contra_nes::first_difference(&ours, &theirs), Ok(None), "mapper {mapper}, frame {frame}");
                assert_eq!(straight.snapshot().hash(), other.snapshot().hash());
            }
        }
        assert!(progress.len() > 15, "the program must run on mapper {mapper}");
        supported.push(mapper.to_string());
    }
    supported.dedup();
    let documented = std::fs::read_to_string(contra_tests::project_file("docs/games.md")).unwrap().replace('\n', " ");
    assert!(
        documented.contains(&format!(": {}.", supported.join(", "))),
        "docs/games.md must list {}",
        supported.join(", ")
    );
}

#[test]
fn the_vrc7s_fm_chip_is_heard_at_its_pitch_also_after_a_state_is_loaded() {
    let (frontend, rom) = (frontend(), games::assemble("tests/cartridges/fm-tone.s", "tests/cartridges/layout.cfg"));
    let pitch = || {
        frontend.run_frames(10);
        let mut second = Vec::new();
        for _ in 0..60 {
            frontend.run();
            frontend.desk(|desk| second.extend(&desk.sound));
        }
        second.windows(2).filter(|pair: &&[i16]| pair[0] < 500 && pair[1] >= 500).count()
    };
    assert!(load(&frontend, &rom));
    assert!(pitch().abs_diff(440) <= 2, "{}", pitch());
    // The program has set the chip up by now, and never writes to it again.
    let state = frontend.save_state().unwrap();
    assert!(load(&frontend, &rom) && frontend.load_state(&state));
    assert!(pitch().abs_diff(440) <= 2, "{}", pitch());
    frontend.set_option("contra_volume_expansion", "0");
    assert_eq!(pitch(), 0);
}
