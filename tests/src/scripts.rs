//! Scripted play, which is the same on every run.

use std::{fmt::Write, path::Path};

use xxhash_rust::xxh3::xxh3_64;

use crate::{frontend::Frontend, games};

/// Both pads change every few frames. Start is rare, since it pauses most games.
pub fn pads_at(frame: u32) -> [u16; 2] {
    [0, 1].map(|port| {
        let noise = xxh3_64(&[(frame / (7 + port * 4)).to_le_bytes(), port.to_le_bytes()].concat());
        noise as u16 & 0xF3 | if frame % 240 > 200 && frame % 20 < 10 && frame < 500 && port == 0 { 0x08 } else { 0 }
    })
}

pub fn play_frame(frontend: &Frontend, frame: u32) {
    frontend.desk(|desk| desk.pads[..2].copy_from_slice(&pads_at(frame)));
    frontend.run();
}

/// The hashes of RAM and picture after every 50th frame.
pub fn play(frontend: &Frontend, frames: std::ops::Range<u32>) -> Vec<(u64, u64)> {
    play_with(frontend, frames, |_| {})
}

/// The same, but every few frames it plays up to eight with wrong input, unseen, and goes back.
pub fn play_with_rollbacks(frontend: &Frontend, frames: std::ops::Range<u32>) -> Vec<(u64, u64)> {
    frontend.desk(|desk| desk.state_context = 1);
    play_with(frontend, frames, |frame| {
        if frame % 5 == 0 {
            let state = frontend.save_state().unwrap();
            frontend.desk(|desk| desk.hides_output = true);
            for ahead in 0..=frame % 8 {
                play_frame(frontend, frame + 1000 + ahead);
            }
            assert!(frontend.load_state(&state), "{}", frontend.take_messages());
        }
        // The frames in between are played as a replay plays them.
        frontend.desk(|desk| desk.hides_output = (frame + 1) % 50 != 0);
    })
}

fn play_with(frontend: &Frontend, frames: std::ops::Range<u32>, before: impl Fn(u32)) -> Vec<(u64, u64)> {
    // What Auto takes depends on the computer's speed.
    frontend.set_option("contra_run_ahead", "off");
    let play = |frame| {
        before(frame);
        play_frame(frontend, frame);
        ((frame + 1) % 50 == 0).then(|| frontend.hashes())
    };
    frames.filter_map(play).collect()
}

/// The text of `data/hashes.txt`.
pub fn committed_hashes(core: &Path) -> String {
    let folder = crate::remote::folder_without_hint();
    let frontend = Frontend::new(core, folder.path());
    frontend.set_option("contra_overscan", "off");
    let mut text = format!("emulation revision {}\n", contra_nes::EMULATION_REVISION);
    for (name, game) in [("built-in", games::built_in()), ("efp", games::efp())] {
        frontend.load_file(&game);
        for (frame, (ram, picture)) in (50..).step_by(50).zip(play(&frontend, 0..1000)) {
            writeln!(text, "{name} {frame} {ram:016x} {picture:016x}").unwrap();
        }
    }
    text
}

/// Gives a changed state the checksum that a forger would.
pub fn reseal(state: &mut [u8]) {
    let len = u32::from_le_bytes(state[10..14].try_into().unwrap()) as usize;
    let checksum = xxh3_64(&state[22..][..len]);
    state[14..22].copy_from_slice(&checksum.to_le_bytes());
}

/// Where the registers start in a state that has no cheats and is not packed.
pub fn registers_in(state: &[u8]) -> usize {
    state.windows(4).position(|tag| tag == b"TNES").unwrap() + 8 + 0x800
}
