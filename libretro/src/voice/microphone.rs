//! Whichever microphone the option names, opened when it is wanted and given up after one failure.

use std::time::{Duration, Instant};

use contra_edge::{Captured, Microphone};
use contra_player::MicrophoneSource;

use super::{frontend_capture::FrontendCapture, system_capture::SystemCapture};
use crate::ffi::Frontend;

/// A microphone that gives no samples for this long has gone.
const DEAD_AFTER: Duration = Duration::from_secs(3);

enum Capture {
    Frontend(FrontendCapture),
    System(SystemCapture),
}

pub(crate) struct NativeMicrophone {
    frontend: Frontend,
    /// It stays set after a failure, so that the player hears of that once.
    source: Option<MicrophoneSource>,
    capture: Option<Capture>,
    closing: Vec<SystemCapture>,
    /// Frames' time since the last samples. Time in the frontend's menu doesn't count.
    silent_for: Duration,
    last_read: Option<Instant>,
    samples: Vec<f32>,
}

impl Microphone for NativeMicrophone {
    fn give_up(&mut self) {
        if let Some(Capture::System(capture)) = self.capture.take() {
            self.closing.push(capture);
        }
        self.silent_for = Duration::ZERO;
    }

    fn forget_failure(&mut self) {
        self.source.take_if(|_| self.capture.is_none());
    }

    fn read(&mut self, source: Option<MicrophoneSource>) -> Result<Option<Captured<'_>>, String> {
        self.samples.clear();
        let result = match (std::mem::replace(&mut self.source, source) != source, source) {
            (false, _) => self.listen(),
            (true, source) => {
                self.give_up();
                source.map_or(Ok(()), |source| self.open(source))
            }
        };
        let result = result.or_else(|why| {
            let was_frontends = matches!(self.capture, Some(Capture::Frontend(_)));
            let had_worked = self.rate().is_some();
            self.give_up();
            if source == Some(MicrophoneSource::Auto) && !was_frontends && !had_worked {
                return self.open(MicrophoneSource::Frontend).map_err(|_| why);
            }
            Err(why)
        });
        self.closing.retain_mut(|capture| !capture.close());
        result.map(|()| self.rate().map(|rate| Captured { rate, samples: &self.samples }))
    }
}

impl NativeMicrophone {
    pub(crate) fn new(frontend: Frontend) -> Self {
        Self {
            frontend,
            source: None,
            capture: None,
            closing: Vec::new(),
            silent_for: Duration::ZERO,
            last_read: None,
            samples: Vec::new(),
        }
    }

    /// Known while it is open.
    fn rate(&self) -> Option<u32> {
        match self.capture.as_ref()? {
            Capture::Frontend(capture) => Some(capture.rate()),
            Capture::System(capture) => capture.rate(),
        }
    }

    fn open(&mut self, source: MicrophoneSource) -> Result<(), String> {
        self.capture = Some(match source {
            MicrophoneSource::Frontend => Capture::Frontend(FrontendCapture::open(&self.frontend)?),
            MicrophoneSource::Auto | MicrophoneSource::System => Capture::System(SystemCapture::open()?),
        });
        Ok(())
    }

    fn listen(&mut self) -> Result<(), String> {
        match &mut self.capture {
            None => return Ok(()),
            Some(Capture::Frontend(capture)) => capture.read(&mut self.samples)?,
            Some(Capture::System(capture)) => capture.read(&mut self.samples)?,
        }
        let now = Instant::now();
        let gap = self.last_read.replace(now).map_or(Duration::ZERO, |last| (now - last).min(DEAD_AFTER / 30));
        // While the system is still opening it, it may be asking the player for leave to.
        self.silent_for =
            if self.samples.is_empty() && self.rate().is_some() { self.silent_for + gap } else { Duration::ZERO };
        if self.silent_for >= DEAD_AFTER { Err("the microphone was unplugged, or has stopped".into()) } else { Ok(()) }
    }
}
