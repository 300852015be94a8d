//! The page's microphone. The page asks the player for it when it is first wanted, and then sends its samples.

use std::cell::RefCell;

use contra_edge::{Captured, Microphone};
use contra_player::MicrophoneSource;
use wasm_bindgen::prelude::*;

use crate::imports;

/// More than a second of sound. Any more has waited for a frame too long to be sent.
const MAX_WAITING_SAMPLES: usize = 1 << 16;

/// What has come from the page since the last frame.
#[derive(Default)]
struct Arrived {
    /// Known once the player has allowed the microphone.
    rate: Option<u32>,
    samples: Vec<f32>,
    failure: Option<String>,
}

thread_local! {
    static ARRIVED: RefCell<Arrived> = RefCell::default();
}

/// The next of the microphone's sound, which has that many samples a second.
#[wasm_bindgen(js_name = takeMicrophoneSamples)]
pub fn take_microphone_samples(samples: &[f32], rate: u32) {
    ARRIVED.with_borrow_mut(|arrived| {
        arrived.rate = Some(rate);
        if arrived.samples.len() < MAX_WAITING_SAMPLES {
            arrived.samples.extend(samples);
        }
    });
}

/// The microphone was refused or has stopped, for this reason.
#[wasm_bindgen(js_name = takeMicrophoneFailure)]
pub fn take_microphone_failure(why: String) {
    ARRIVED.with_borrow_mut(|arrived| arrived.failure = Some(why));
}

#[derive(Default)]
pub(crate) struct PagesMicrophone {
    is_open: bool,
    /// It stays closed until the player talks again, so that the player hears of a failure once.
    has_failed: bool,
    samples: Vec<f32>,
}

impl PagesMicrophone {
    fn set_open(&mut self, is_open: bool) {
        if std::mem::replace(&mut self.is_open, is_open) != is_open {
            ARRIVED.take();
            imports::want_microphone(is_open);
        }
    }
}

impl Microphone for PagesMicrophone {
    fn read(&mut self, source: Option<MicrophoneSource>) -> Result<Option<Captured<'_>>, String> {
        self.has_failed &= source.is_some();
        self.set_open(source.is_some() && !self.has_failed);
        self.samples.clear();
        let (rate, failure) = ARRIVED.with_borrow_mut(|arrived| {
            std::mem::swap(&mut self.samples, &mut arrived.samples);
            (arrived.rate, arrived.failure.take())
        });
        match failure {
            _ if !self.is_open => Ok(None),
            Some(why) => Err(why),
            None => Ok(rate.map(|rate| Captured { rate, samples: &self.samples })),
        }
    }

    fn give_up(&mut self) {
        self.has_failed = true;
        self.set_open(false);
    }

    fn forget_failure(&mut self) {
        self.has_failed = false;
    }

    fn note_talk_began(&mut self) {
        self.forget_failure();
    }
}

impl Drop for PagesMicrophone {
    fn drop(&mut self) {
        self.set_open(false);
    }
}
