//! The overclock.

use contra_nes::{Cartridge, Console, Region};
use contra_tests::{
    frontend::{Frontend, SYSTEM_RAM},
    games::{WITNESS, patched},
    pair::Pair,
    player::Order,
    probe::bytes,
    scripts,
};

use crate::{frontend, load};

const NMIS: usize = 0;
const TURNS: usize = 1;

/// A game that works for about 85,000 cycles, counts a turn, and then waits for its next NMI.
fn slow_game() -> Vec<u8> {
    let warm_up = "78 2C0220 10FB 2C0220 10FB A980 8D0020";
    let turn = "A042 A200 CA D0FD 88 D0F8 E601 A500 C500 F0FC 18 90EB";
    let nmi = "E600 40";
    let rom = patched(&WITNESS, 16, &bytes(&format!("{warm_up}{turn}")));
    patched(&patched(&rom, 16 + 0x100, &bytes(nmi)), 16 + 0x3FFA, &bytes("00C1 00C0"))
}

fn counts_over_60_frames(frontend: &Frontend) -> [u8; 2] {
    frontend.run_frames(8);
    let before = frontend.memory(SYSTEM_RAM);
    frontend.run_frames(60);
    [NMIS, TURNS].map(|at| frontend.memory(SYSTEM_RAM)[at].wrapping_sub(before[at]))
}

#[test]
fn a_game_that_slows_down_keeps_up_in_every_region_and_gets_no_more_frames() {
    let frontend = frontend();
    for region in ["ntsc", "pal", "dendy"] {
        frontend.set_option("contra_region", region);
        assert!(load(&frontend, &slow_game()));
        for (overclock, turns) in [("off", 20), ("2x", 30), ("3x", 60), ("4x", 60)] {
            frontend.set_option("contra_overclock", overclock);
            assert_eq!(counts_over_60_frames(&frontend), [60, turns], "{region}, {overclock}");
        }
    }
}

#[test]
fn a_game_that_keeps_up_anyway_looks_and_sounds_the_same() {
    let frontend = frontend();
    let play = |overclock| {
        frontend.set_option("contra_overclock", overclock);
        assert!(load(&frontend, &WITNESS));
        let mut sound = Vec::new();
        for frame in 0..70 {
            scripts::play_frame(&frontend, frame);
            sound.extend(frontend.desk(|desk| desk.sound.clone()));
        }
        // The level ripples as it passes zero, so only the peaks count.
        let peaks: Vec<_> = sound[sound.len() / 2..].iter().filter(|level| level.abs() > 500).collect();
        let waves = peaks.windows(2).filter(|pair| *pair[0] < 0 && *pair[1] > 0).count();
        (frontend.hashes().1, sound.len(), waves)
    };
    let ((picture, samples, waves), overclocked) = (play("off"), play("4x"));
    assert_eq!((picture, samples), (overclocked.0, overclocked.1));
    assert!(waves > 100 && waves.abs_diff(overclocked.2) <= 1, "{waves} against {}", overclocked.2);
}

#[test]
fn a_state_goes_on_with_the_overclock_of_whoever_loads_it() {
    let frontend = frontend();
    frontend.set_option("contra_overclock", "4x");
    assert!(load(&frontend, &slow_game()));
    frontend.run_frames(5);
    let state = frontend.save_state().unwrap();
    frontend.set_option("contra_overclock", "off");
    frontend.run();
    assert!(frontend.load_state(&state));
    assert_eq!(counts_over_60_frames(&frontend), [60, 20]);
}

#[test]
fn in_a_match_the_hosts_overclock_counts() {
    let pair = Pair::on_loopback();
    pair.host.set("overclock", "2x");
    pair.guest.set("overclock", "4x");
    let pair = pair.join();
    pair.mash(10.0).host.play(60);
    pair.assert_in_sync();
    let state = pair.host.order(Order::SaveState).state;
    let mut console = Console::new(&Cartridge::parse(&WITNESS, "").unwrap(), Region::Ntsc).unwrap();
    console.restore(&console.read_state(&state).unwrap().0);
    assert_eq!(console.overclock(), 1);
}
