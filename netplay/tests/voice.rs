//! Voice over bad links and between drifting clocks, and its echo.
#![cfg(feature = "voice")]

use std::{collections::BTreeMap, f32::consts::TAU, time::Duration};

use contra_netplay::{
    voice::{Mixer, Mode, RATE, Talker},
    wire::Voice,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

const PACKET: Duration = ms(10);
const PACKET_LEN: usize = RATE as usize / 100;
const FRAME_LEN: usize = 800;

const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// What happens to a packet.
#[derive(Clone, Copy, Debug)]
struct Link {
    round_trip: Duration,
    /// Each way, plus or minus. It reorders packets.
    jitter: Duration,
    loss: f64,
    duplicates: f64,
    /// A blackout of this length, this often.
    bursts: Option<(Duration, Duration)>,
}

impl Link {
    const GATE: Self = Self { round_trip: ms(80), jitter: ms(10), loss: 0.005, duplicates: 0.0, bursts: None };

    /// How long a packet sent now takes, if it arrives.
    fn trip(&self, now: Duration, dice: &mut StdRng) -> Option<Duration> {
        let in_burst =
            self.bursts.is_some_and(|(length, every)| now.as_micros() % every.as_micros() < length.as_micros());
        let trip =
            (self.round_trip / 2 + self.jitter.mul_f64(dice.random_range(0.0..=2.0))).saturating_sub(self.jitter);
        (!in_burst && !dice.random_bool(self.loss)).then_some(trip)
    }
}

fn vowel(time: f32, pitch: f32) -> f32 {
    (1..8).map(|harmonic| (TAU * pitch * harmonic as f32 * time).sin() / harmonic as f32).sum::<f32>() / 2.0
}

fn level(samples: impl ExactSizeIterator<Item = f32>) -> f32 {
    let len = samples.len() as f32;
    (samples.map(|sample| sample * sample).sum::<f32>() / len).sqrt()
}

/// One second that starts with 300 ms of a loud vowel. The rest is soft, so there is no silence to hide drift in.
fn packets_of_a_call() -> Vec<Voice> {
    let sample = |at: u32| vowel(at as f32 / RATE as f32, 150.0) * if at < RATE * 3 / 10 { 0.4 } else { 0.04 };
    let second: Vec<_> = (0..RATE).map(sample).collect();
    let mut talker = Talker::new(RATE, 0).unwrap();
    let mut packets = Vec::new();
    // The first second only lets the encoder settle.
    talker.talk(&second, 1.0, Mode::Keyed, |_| {});
    talker.talk(&second, 1.0, Mode::Keyed, |voice| packets.push(voice));
    packets
}

/// For each second of the speaker's: how late its loud part starts to sound, and which share of that is heard.
fn listen(link: Link, drift: f64, seconds: u32) -> Vec<(Duration, f32)> {
    let packets = packets_of_a_call();
    let mut dice = StdRng::seed_from_u64(1);
    let mut mixer = Mixer::default();
    assert_eq!(packets.len(), 100);
    let mut in_flight = BTreeMap::new();
    let mut sent = 0;
    let mut calls = vec![(Duration::MAX, 0.0); seconds as usize];
    for now in (0..seconds * 60).map(|frame| secs(frame.into()) / 60) {
        loop {
            let at = (PACKET * (sent + 1)).mul_f64(1.0 + drift);
            if at > now {
                break;
            }
            let voice = Voice { number: sent as u16, ..packets[sent as usize % 100].clone() };
            let is_duplicated = link.duplicates > 0.0 && dice.random_bool(link.duplicates);
            for _ in 0..=u32::from(is_duplicated) {
                in_flight.extend(link.trip(at, &mut dice).map(|trip| ((at + trip, sent), voice.clone())));
            }
            sent += 1;
        }
        while let Some(first) = in_flight.first_entry().filter(|first| first.key().0 <= now) {
            mixer.receive(1, first.remove());
        }
        let sound = mixer.mix(&[0; 2 * FRAME_LEN], 48_000, 1.0);
        let spoken = now.div_f64(1.0 + drift);
        if level(sound.iter().step_by(16).map(|&sample| f32::from(sample) / 32768.0)) > 0.05
            && let Some((lag, heard)) = calls.get_mut(spoken.as_secs() as usize)
        {
            *lag = (*lag).min(ms(spoken.subsec_millis().into()));
            // The loud part lasts for 18 frames.
            *heard = (*heard + 1.0 / 18.0f32).min(1.0);
        }
    }
    calls[2..calls.len() * 99 / 100].into()
}

/// The median lag, and the mean share that is heard.
fn summary(calls: &[(Duration, f32)]) -> (Duration, f32) {
    let mut lags: Vec<_> = calls.iter().map(|(lag, _)| *lag).collect();
    lags.sort();
    (lags[lags.len() / 2], calls.iter().map(|(_, heard)| heard).sum::<f32>() / calls.len() as f32)
}

#[test]
fn voice_comes_through_jitter_loss_and_bursts() {
    let cases = [
        (Link::GATE, 110, 0.99),
        (Link { jitter: ms(40), ..Link::GATE }, 145, 0.98),
        (Link { loss: 0.05, duplicates: 0.1, ..Link::GATE }, 110, 0.97),
        (Link { bursts: Some((ms(300), ms(4700))), ..Link::GATE }, 110, 0.9),
    ];
    for (link, most_lag, least_heard) in cases {
        let (lag, heard) = summary(&listen(link, 0.0, 60));
        assert!(lag <= ms(most_lag) && heard >= least_heard, "{link:?}: {lag:?}, {heard}");
    }
}

/// The median lag of beeps from an open microphone, and the share of the listener's sound in them that has half the beep's
/// level or more. As in a match, each side works once a frame, and a frame's voice goes in one packet. The listener's frames come
/// `phase` later than the speaker's, and clock sync adds the share `trim` to its samples.
fn beep_between_two_frontends(link: Link, phase: Duration, trim: f64, game_rate: u32) -> (Duration, f32) {
    const PERIOD: Duration = Duration::from_micros(16_639);
    const SECONDS: u32 = 14;
    const SETTLED_AFTER: usize = 3;
    let beep =
        |at: u32| if at % RATE < RATE * 3 / 10 { 0.4 * vowel((at % RATE) as f32 / RATE as f32, 200.0) } else { 0.0 };
    let samples_by = |time: Duration, rate: f64| (time.as_secs_f64() * rate) as u32;
    let mut dice = StdRng::seed_from_u64(1);
    let mut talker = Talker::new(RATE, 0).unwrap();
    let mut mixer = Mixer::default();
    let mut in_flight = BTreeMap::new();
    let mut levels = vec![Vec::new(); SECONDS as usize];
    for spoken in (1..SECONDS * 60).map(|frame| PERIOD * frame) {
        let microphone = samples_by(spoken - PERIOD, RATE.into())..samples_by(spoken, RATE.into());
        let mut packet = Vec::new();
        talker.talk(&Vec::from_iter(microphone.map(beep)), 1.0, Mode::Open, |voice| packet.push(voice));
        in_flight.extend(link.trip(spoken, &mut dice).map(|trip| ((spoken + trip, spoken), packet)));

        let now = spoken + phase;
        while let Some(first) = in_flight.first_entry().filter(|first| first.key().0 <= now) {
            for voice in first.remove() {
                mixer.receive(1, voice);
            }
        }
        let rate = f64::from(game_rate) * (1.0 + trim);
        let silence = vec![0; 2 * (samples_by(now + PERIOD, rate) - samples_by(now, rate)) as usize];
        let sound = mixer.mix(&silence, game_rate, 1.0).iter().map(|&sample| f32::from(sample) / 32768.0);
        levels[now.as_secs() as usize].push((ms(now.subsec_millis().into()), level(sound)));
    }
    let full_level = level((0..RATE / 10).map(beep));
    let call = |second: &Vec<(Duration, f32)>| {
        let lag = second.iter().find(|(_, level)| *level > full_level / 4.0).map_or(Duration::MAX, |(at, _)| *at);
        let loud_frames = second.iter().filter(|(_, level)| *level > full_level / 2.0).count();
        (lag, (loud_frames as f32 / 18.0).min(1.0))
    };
    summary(&Vec::from_iter(levels[SETTLED_AFTER..].iter().map(call)))
}

#[test]
fn voice_between_two_frontends_arrives_within_110_ms_even_at_5_percent_loss() {
    for (phase, trim) in [(0, 0.0), (4, 0.01), (8, -0.01), (12, 0.0), (14, 0.01), (15, -0.01)] {
        for rate in [48_000, 32_040] {
            let (lag, heard) = beep_between_two_frontends(Link { loss: 0.05, ..Link::GATE }, ms(phase), trim, rate);
            // The frontend and the network thread take a little time too.
            assert!(
                lag <= ms(105) && heard >= 0.97,
                "{phase} ms out of phase, trim {trim}, {rate} Hz: {lag:?}, {heard}"
            );
        }
    }
}

#[test]
fn an_hour_of_clock_drift_adds_no_lag() {
    for (drift, seconds) in [(-0.001, 3600), (0.001, 600)] {
        let calls = listen(Link::GATE, drift, seconds);
        let (first_lag, _) = summary(&calls[..60]);
        let (last_lag, last_heard) = summary(&calls[calls.len() - 60..]);
        assert!(last_lag <= first_lag + ms(10), "{drift}: from {first_lag:?} to {last_lag:?}");
        assert!(last_heard >= 0.99, "{drift}: {last_heard}");
    }
}

/// Syllables of random pitch and length, at the game's rate.
fn babble(seed: u64, seconds: usize) -> Vec<f32> {
    let mut dice = StdRng::seed_from_u64(seed);
    let mut sound = Vec::new();
    while sound.len() < seconds * 48_000 {
        let pitch = dice.random_range(100.0..260.0);
        let len = dice.random_range(5000..14_000);
        let swell = |at: usize| (at as f32 / len as f32 * TAU / 2.0).sin() * 0.3;
        sound
            .extend((0..len).map(|at| (vowel(at as f32 / 48_000.0, pitch) + dice.random_range(-0.1..0.1)) * swell(at)));
        sound.resize(sound.len() + dice.random_range(500..6000), 0.0);
    }
    sound.truncate(seconds * 48_000);
    sound
}

/// The change in dB from what an open microphone picks up to what the other player hears, over the second half. All
/// of the sound has that `rate`.
fn gain_through_an_open_microphone(played: &[f32], picked_up: &[f32], rate: u32) -> f32 {
    let mut talker = Talker::new(rate, 0).unwrap();
    let mut mixer = Mixer::default();
    let mut heard = Vec::new();
    for (played, picked_up) in played.chunks(FRAME_LEN).zip(picked_up.chunks(FRAME_LEN)) {
        talker.talk(picked_up, 1.0, Mode::Open, |voice| mixer.receive(1, voice));
        talker.note_played(&Vec::from_iter(played.iter().flat_map(|sample| [(sample * 32767.0) as i16; 2])), rate);
        heard.extend(
            mixer.mix(&[0; 2 * FRAME_LEN], rate, 1.0).iter().step_by(2).map(|&sample| f32::from(sample) / 32768.0),
        );
    }
    let second_half = |sound: &[f32]| level(sound[sound.len() / 2..].iter().copied());
    20.0 * (second_half(&heard) / second_half(picked_up)).log10()
}

#[test]
fn an_open_microphone_keeps_the_loudspeakers_out() {
    let played = babble(1, 16);
    for (delay_ms, rate) in [(40, 48_000), (120, 48_000), (250, 48_000), (120, 32_040)] {
        let earlier = |at: usize, delay: usize| at.checked_sub(delay * rate / 1000).map_or(0.0, |at| played[at]);
        let room = |at| 0.5 * earlier(at, delay_ms) + 0.15 * earlier(at, delay_ms + 11);
        let gain = gain_through_an_open_microphone(&played, &Vec::from_iter((0..played.len()).map(room)), rate as u32);
        assert!(gain < -20.0, "{delay_ms} ms at {rate} Hz: {gain} dB");
    }
}

#[test]
fn sound_that_is_no_echo_passes_within_6_db() {
    let speech = babble(2, 12);
    let tone = Vec::from_iter((0..speech.len()).map(|at| 0.3 * (TAU * 440.0 * at as f32 / 48_000.0).sin()));
    for played in [vec![0.0; speech.len()], tone, babble(3, 12)] {
        let gain = gain_through_an_open_microphone(&played, &speech, 48_000);
        assert!(gain.abs() < 6.0, "{gain} dB");
    }
}

#[test]
fn a_quiet_room_sends_nothing_and_speech_takes_about_24_kbit_a_second() {
    let bytes_sent = |sound: &[f32]| {
        let mut talker = Talker::new(48_000, 0).unwrap();
        let mut bytes = 0;
        for part in sound.chunks(3 * PACKET_LEN) {
            talker.talk(part, 1.0, Mode::Open, |voice| bytes += voice.opus.len());
        }
        bytes
    };
    let mut dice = StdRng::seed_from_u64(1);
    assert_eq!(bytes_sent(&Vec::from_iter((0..96_000).map(|_| dice.random_range(-0.005..0.005)))), 0);
    let kbit_a_second = bytes_sent(&babble(1, 8)) / 1000;
    assert!((16..=28).contains(&kbit_a_second), "{kbit_a_second}");
}

#[test]
fn loud_voices_over_a_loud_game_are_limited() {
    let mut mixer = Mixer::default();
    let game = [30_000; 2 * 3 * PACKET_LEN];
    assert_eq!(mixer.mix(&game, 48_000, 2.0), game);
    let mut lowest = i16::MAX;
    let mut highest = 0;
    for voice in packets_of_a_call() {
        for seat in 1..4 {
            mixer.receive(seat, voice.clone());
        }
        for &sample in mixer.mix(&game, 48_000, 2.0) {
            lowest = lowest.min(sample);
            highest = highest.max(sample);
        }
    }
    assert!(lowest < 20_000 && (30_001..32_000).contains(&highest), "from {lowest} to {highest}");
}
