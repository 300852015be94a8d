//! The system's default microphone, through cpal. Opening and closing it can block, so both happen on a thread.

use std::{
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use cpal::{
    BufferSize, Device, ErrorKind, FromSample, Sample, SampleFormat, SizedSample, Stream, StreamConfig,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

/// Sound that is older than this is not worth sending.
const MAX_AGE: Duration = Duration::from_millis(100);
const MAX_BATCHES: usize = 64;
/// A sound server that hangs is left behind after this long, so that closing the game never does.
const CLOSING_TIME: Duration = Duration::from_millis(300);

enum News {
    Opened { rate: u32 },
    Sound(Instant, Vec<f32>),
    Failed(String),
}

/// Dropping it waits for the device to close.
pub(super) struct SystemCapture {
    news: Receiver<News>,
    keep_open: Option<Sender<()>>,
    ended: Receiver<()>,
    thread: Option<JoinHandle<()>>,
    rate: Option<u32>,
}

impl SystemCapture {
    pub(super) fn open() -> Result<Self, String> {
        let ((tell, news), (keep_open, closed), (running, ended)) =
            (crossbeam_channel::bounded(MAX_BATCHES), crossbeam_channel::bounded(0), crossbeam_channel::bounded(0));
        let work = move || {
            let _running: Sender<()> = running;
            match start(&tell) {
                Ok(_stream) => _ = closed.recv(),
                Err(error) => _ = tell.try_send(News::Failed(cause(&error))),
            }
        };
        let thread = thread::Builder::new().name("contra-mic".into()).spawn(work).map_err(|error| error.to_string())?;
        Ok(Self { news, keep_open: Some(keep_open), ended, thread: Some(thread), rate: None })
    }

    /// Known once the device is open.
    pub(super) fn rate(&self) -> Option<u32> {
        self.rate
    }

    /// An error is the cause, for the player.
    pub(super) fn read(&mut self, samples: &mut Vec<f32>) -> Result<(), String> {
        for news in self.news.try_iter().take(MAX_BATCHES) {
            match news {
                News::Opened { rate } => self.rate = Some(rate),
                News::Sound(at, sound) => samples.extend(sound.iter().filter(|_| at.elapsed() < MAX_AGE)),
                News::Failed(why) => return Err(why),
            }
        }
        Ok(())
    }

    /// Starts to close it, without waiting. Returns whether that is done, so that a drop would not wait.
    pub(super) fn close(&mut self) -> bool {
        self.keep_open = None;
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for SystemCapture {
    fn drop(&mut self) {
        self.close();
        if self.ended.recv_timeout(CLOSING_TIME) == Err(RecvTimeoutError::Disconnected) {
            self.thread.take().map(JoinHandle::join);
        }
    }
}

fn cause(error: &cpal::Error) -> String {
    match error.kind() {
        ErrorKind::PermissionDenied => "the system refused access to the microphone",
        ErrorKind::DeviceBusy => "another program has the microphone",
        _ => {
            log::info!("The system's microphone: {error}");
            "the system has no microphone that works"
        }
    }
    .into()
}

fn start(tell: &Sender<News>) -> Result<Stream, cpal::Error> {
    let device = cpal::default_host().default_input_device().ok_or(ErrorKind::DeviceNotAvailable)?;
    let usual = device.default_input_config()?;
    let build = |buffer_size| {
        let config = StreamConfig { buffer_size, ..usual.config() };
        match usual.sample_format() {
            SampleFormat::F32 => build::<f32>(&device, config, tell),
            SampleFormat::I32 => build::<i32>(&device, config, tell),
            _ => build::<i16>(&device, config, tell),
        }
    };
    // A device's default batch can be longer than the whole way to the other player.
    let stream = build(BufferSize::Fixed(usual.sample_rate() / 100)).or_else(|_| build(BufferSize::Default))?;
    let _ = tell.try_send(News::Opened { rate: usual.sample_rate() });
    stream.play()?;
    Ok(stream)
}

fn build<T: SizedSample>(device: &Device, config: StreamConfig, tell: &Sender<News>) -> Result<Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let (channels, hear, fail) = (usize::from(config.channels.max(1)), tell.clone(), tell.clone());
    let mono = move |frame: &[T]| frame.iter().map(|&sample| f32::from_sample(sample)).sum::<f32>() / channels as f32;
    let on_sound = move |sound: &[T], _: &_| {
        _ = hear.try_send(News::Sound(Instant::now(), sound.chunks(channels).map(mono).collect()))
    };
    let on_error = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
            let _ = fail.try_send(News::Failed("the microphone was unplugged, or has stopped".into()));
        }
    };
    device.build_input_stream(config, on_sound, on_error, None)
}
