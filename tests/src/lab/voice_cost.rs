//! What voice costs the one who speaks, and the one who listens.

use std::time::{Duration, Instant};

use contra_netplay::voice::{Mixer, Mode, Talker};
use contra_tests::speech::{RATE, SENTENCE};

const FRAMES: usize = 3600;

pub(crate) fn measure() {
    let mut speech = SENTENCE.iter().cycle().map(|&sample| f32::from(sample) / 32768.0);
    let game: Vec<i16> = (0..1600).map(|at| if at % 200 < 100 { 4000 } else { -4000 }).collect();
    for (mode, name) in [(Mode::Keyed, "Pushing to talk"), (Mode::Open, "An open microphone")] {
        let (mut talker, mut mixer) = (Talker::new(RATE, 0).unwrap(), Mixer::default());
        let (mut talking, mut listening) = (Duration::ZERO, Duration::ZERO);
        for _ in 0..FRAMES {
            let (samples, mut packets) = (Vec::from_iter(speech.by_ref().take(RATE as usize / 60)), Vec::new());
            let began = Instant::now();
            talker.talk(&samples, 1.0, mode, |voice| packets.push(voice));
            talker.note_played(&game, 48_000);
            let talked = Instant::now();
            for voice in packets {
                mixer.receive(1, voice);
            }
            std::hint::black_box(mixer.mix(&game, 48_000, 1.0));
            talking += talked - began;
            listening += talked.elapsed();
        }
        let [talking, listening] = [talking, listening].map(|time| time.as_secs_f64() * 6000.0 / FRAMES as f64);
        println!("{name} takes {talking:.1}% of a core, and hearing that speaker {listening:.1}%.");
    }
}
