//! A spoken sentence, and how to find it in a player's sound.

use std::{path::Path, process::Command, sync::LazyLock};

pub use crate::frontend::microphone::RATE;
use crate::{player::Order, remote::Remote};

const WAVE_HEADER_LEN: usize = 44;
const OUTPUT_RATE: u32 = 48_000;
/// The sentence played backwards scores about half of this.
const FOUND: f64 = 0.85;

pub fn write_sentence(path: &Path) {
    crate::run(Command::new("espeak-ng").arg("-w").arg(path).arg("Take the top path, and I pick up the key."));
}

pub static SENTENCE: LazyLock<Vec<i16>> = LazyLock::new(|| {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_sentence(file.path());
    let bytes = std::fs::read(file.path()).unwrap();
    bytes[WAVE_HEADER_LEN..].as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect()
});

/// The level in each 20 ms. Neither the codec nor the jitter buffer keeps the waveform, but both keep this.
fn envelope(sound: &[i16], rate: u32) -> Vec<f64> {
    let level = |block: &[i16]| block.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>().sqrt();
    sound.chunks_exact(rate as usize / 50).map(level).collect()
}

/// The best correlation of `spoken` with any stretch of `heard`.
fn likeness(spoken: &[i16], heard: &[i16], rate: u32) -> f64 {
    let centred = |levels: &[f64]| {
        let mean = levels.iter().sum::<f64>() / levels.len() as f64;
        levels.iter().map(|level| level - mean).collect::<Vec<_>>()
    };
    let dot = |first: &[f64], second: &[f64]| first.iter().zip(second).map(|(a, b)| a * b).sum::<f64>();
    let spoken = centred(&envelope(spoken, RATE));
    let correlation = |heard: Vec<f64>| dot(&spoken, &heard) / (dot(&spoken, &spoken) * dot(&heard, &heard)).sqrt();
    envelope(heard, rate).windows(spoken.len()).map(centred).map(correlation).fold(0.0, f64::max)
}

/// `listen` gives the listener's next sound, which has that many samples a second.
#[track_caller]
pub fn wait_for_the_sentence(listener: &str, rate: u32, mut listen: impl FnMut() -> Vec<i16>) {
    let (mut heard, mut best) = (Vec::new(), 0.0);
    crate::poll_for(crate::PATIENCE, || {
        heard.extend(listen());
        best = likeness(&SENTENCE, &heard, rate);
        (best > FOUND).then_some(())
    });
    assert!(best > FOUND, "{listener} heard only {best:.2} of the sentence");
    let backwards: Vec<_> = SENTENCE.iter().rev().copied().collect();
    assert!(likeness(&backwards, &heard, rate) < FOUND, "any sound would pass");
}

impl Remote {
    /// The player's sound from here on, with the witness cartridge's hum left out.
    fn listen(&self) {
        self.set("volume_triangle", "0").play(30);
        self.order(Order::TakeSound);
    }

    /// For a speaker who says the sentence over and over.
    #[track_caller]
    pub fn wait_for_the_sentence(&self) {
        self.listen();
        wait_for_the_sentence(&self.setup.name, OUTPUT_RATE, || {
            self.play(30);
            self.order(Order::TakeSound).sound
        });
    }

    /// Over longer than any gap in the sentence.
    pub fn hears_nothing(&self) -> bool {
        self.listen();
        self.play(90);
        self.order(Order::TakeSound).sound.iter().all(|sample| sample.abs() < 30)
    }
}
