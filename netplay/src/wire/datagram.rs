//! The unreliable messages: input, voice, and the pings that measure a link.

use arrayvec::ArrayVec;

use super::Malformed;
use crate::{Epoch, Frame, Pad, SEATS, Seat, Seats};

/// The most frames of one seat in a datagram.
pub(crate) const MAX_RUN: usize = 64;
/// The most bytes of one run's spans: enough for buttons that change on every frame. A light gun that moves on every frame
/// fits fewer frames than [`MAX_RUN`], and the rest wait for a later datagram.
const MAX_SPANS_LEN: usize = MAX_RUN * 3;
const MAX_SPAN_LEN: usize = 1 + Pad::LEN;
/// The most bytes of Opus in a datagram. It is five times the usual size.
pub(crate) const MAX_VOICE: usize = 160;
/// The length of the longest datagram: input with every seat acknowledged, and every pad changing on every frame.
const MAX_LEN: usize = 3 + 3 + 3 + SEATS * (3 + 3 + MAX_SPANS_LEN);

const EPOCH_BITS: u8 = 0x3F;
const INPUTS: u8 = 0x00;
const PING: u8 = 0x40;
const PONG: u8 = 0x80;
const VOICE: u8 = 0xC0;

const ACK: u8 = 0x00;
const EMPTY_RUN: u8 = 0x04;
const RUN: u8 = 0x08;
const SETTLED: u8 = 0x0C;
/// Its spans have the three bytes for a light gun and a pause.
const WIDE_RUN: u8 = 0x10;
const ROUND: u8 = 0x14;

const SPAN_LEN_BITS: u8 = 0x3F;
const SPAN_PRESSED: u8 = 0x40;
const SPAN_LAST: u8 = 0x80;

/// A datagram's bytes, held without allocating.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet(ArrayVec<u8, MAX_LEN>);

impl Packet {
    /// Fails if `bytes` is longer than any datagram.
    pub fn new(bytes: &[u8]) -> Result<Self, Malformed> {
        bytes.try_into().map(Self).map_err(|_| Malformed)
    }

    /// What goes on the wire.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether these bytes claim to be voice, which is dropped when it is bad and never held against its sender.
    #[cfg(feature = "transport")]
    pub(crate) fn is_voice(bytes: &[u8]) -> bool {
        bytes.first().is_some_and(|first| first & !EPOCH_BITS == VOICE)
    }

    /// Whether it was sent on the link with this epoch.
    pub(crate) fn is_from(&self, epoch: Epoch) -> bool {
        self.0.first().is_some_and(|first| (first ^ epoch.0 as u8) & EPOCH_BITS == 0)
    }
}

/// An unreliable message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "a box would allocate on every frame")]
pub enum Datagram {
    /// Sent once a frame.
    Inputs(Inputs),
    /// Sent by the transport, so also while the frontend is paused.
    Ping {
        /// Counts up, and comes back in the pong.
        number: u16,
        /// The sender's frontend is running no frames, or is crawling.
        paused: bool,
        /// The seats that the sender has a working link to, whose voice the host need not pass on.
        reaches: Seats,
    },
    /// The answer to a ping.
    Pong {
        /// The ping's.
        number: u16,
        /// How long it waited for input to share a packet with.
        held_ms: u8,
    },
    /// From the player in this seat. It is sent behind input, and never again.
    Voice(Seat, Voice),
}

/// 10 ms of a player's voice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Voice {
    /// Numbers a run of packets. It changes when `number` no longer keeps time with the packets before.
    pub take: u8,
    /// Counts the microphone's frames, sent or not.
    pub number: u16,
    /// One Opus packet.
    pub opus: ArrayVec<u8, MAX_VOICE>,
}

/// What a player has pressed and received. Frames are given by their low 16 bits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    /// The low bits of how many decisions the sender has made, or has in hand.
    pub decisions: u8,
    /// How far the sender was ahead of the input that it last received, in quarters of a frame.
    pub lead: i8,
    /// For each seat that the sender listens to, the first frame that it lacks.
    pub acks: ArrayVec<(Seat, u16), SEATS>,
    /// The sender's own seats, and any that it forwards.
    pub runs: ArrayVec<Run, SEATS>,
    /// Sent only among three or more players. From the host: how far the receiver may confirm. From a guest: how far it
    /// has confirmed.
    pub settled: Option<u16>,
    /// The [`super::RoomsGame::round`] that the sender plays. It takes no bytes while it is 0.
    pub round: u16,
}

/// One seat's input on consecutive frames, starting at the oldest that is not acknowledged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// Whose input it is.
    pub seat: Seat,
    /// The frame of the first pad.
    pub first: u16,
    /// One for each frame.
    pub pads: ArrayVec<Pad, MAX_RUN>,
}

impl Run {
    /// A run of as many of `pads` as a datagram has room for.
    pub(crate) fn of(seat: Seat, first: u16, pads: impl Iterator<Item = Pad>) -> Self {
        let mut run = Self { seat, first, pads: pads.take(MAX_RUN).collect() };
        while run.spans_len() > MAX_SPANS_LEN {
            run.pads.pop();
        }
        run
    }

    /// Whether its sender may have had later input, for which there was no room.
    pub(crate) fn is_full(&self) -> bool {
        self.pads.is_full() || self.spans_len() + MAX_SPAN_LEN > MAX_SPANS_LEN
    }

    fn is_wide(&self) -> bool {
        self.pads.iter().any(|pad| pad.light_gun.is_some() || pad.pauses)
    }

    fn spans_len(&self) -> usize {
        let wide_len = if self.is_wide() { 3 } else { 0 };
        self.pads.chunk_by(Pad::eq).map(|span| 1 + if span[0].buttons == 0 { 0 } else { 2 } + wide_len).sum()
    }
}

impl Frame {
    /// The frame nearest to this one that has these low bits.
    pub(crate) fn nearest(self, low_bits: u16) -> Self {
        Self(self.0.saturating_add_signed((low_bits.wrapping_sub(self.0 as u16) as i16).into()))
    }
}

impl Datagram {
    /// The bytes for the link with this epoch.
    pub fn encode(&self, epoch: Epoch) -> Packet {
        let epoch = epoch.0 as u8 & EPOCH_BITS;
        let mut bytes = ArrayVec::new();
        match self {
            Self::Ping { number, paused, reaches } => {
                bytes.extend(tagged(PING | epoch, *number));
                bytes.push(reaches.bits() << 4 | u8::from(*paused));
            }
            Self::Pong { number, held_ms } => bytes.extend(tagged(PONG | epoch, *number).into_iter().chain([*held_ms])),
            Self::Voice(seat, Voice { take, number, opus }) => {
                bytes.extend(tagged(VOICE | epoch, *number).into_iter().chain([seat.index() as u8, *take]));
                bytes.extend(opus.iter().copied());
            }
            Self::Inputs(inputs) => {
                bytes.extend([INPUTS | epoch, inputs.decisions, inputs.lead as u8]);
                bytes.extend(inputs.acks.iter().flat_map(|&(seat, frame)| tagged(ACK | seat.index() as u8, frame)));
                for run in &inputs.runs {
                    encode_run(run, &mut bytes);
                }
                if let Some(frame) = inputs.settled {
                    bytes.extend(tagged(SETTLED, frame));
                }
                if inputs.round != 0 {
                    bytes.extend(tagged(ROUND, inputs.round));
                }
            }
        }
        Packet(bytes)
    }

    /// Reads a datagram of any epoch.
    pub fn decode(packet: &Packet) -> Result<Self, Malformed> {
        let (first, rest) = packet.0.split_first().ok_or(Malformed)?;
        match (first & !EPOCH_BITS, rest) {
            (PING, &[low, high, flags]) => {
                let number = u16::from_le_bytes([low, high]);
                Ok(Self::Ping { number, paused: flags & 1 == 1, reaches: (flags >> 4).into() })
            }
            (PONG, &[low, high, held_ms]) => Ok(Self::Pong { number: u16::from_le_bytes([low, high]), held_ms }),
            (VOICE, &[low, high, seat, take, ref opus @ ..]) => {
                let number = u16::from_le_bytes([low, high]);
                let opus = opus.try_into().map_err(|_| Malformed)?;
                Ok(Self::Voice(Seat::from_low_bits(seat), Voice { take, number, opus }))
            }
            (INPUTS, [decisions, lead, entries @ ..]) => {
                let mut inputs = Inputs { decisions: *decisions, lead: *lead as i8, ..Inputs::default() };
                decode_entries(entries, &mut inputs).map(|()| Self::Inputs(inputs))
            }
            _ => Err(Malformed),
        }
    }
}

fn tagged(tag: u8, number: u16) -> [u8; 3] {
    let [low, high] = number.to_le_bytes();
    [tag, low, high]
}

fn encode_run(run: &Run, bytes: &mut ArrayVec<u8, MAX_LEN>) {
    let kind = match run.is_wide() {
        true => WIDE_RUN,
        false if run.pads.is_empty() => EMPTY_RUN,
        false => RUN,
    };
    bytes.extend(tagged(kind | run.seat.index() as u8, run.first));
    let mut spans = run.pads.chunk_by(Pad::eq).peekable();
    while let Some(span) = spans.next() {
        let head = (span.len() - 1) as u8 | if spans.peek().is_none() { SPAN_LAST } else { 0 };
        let [low, high, wide_bytes @ ..] = span[0].to_bytes();
        if span[0].buttons == 0 {
            bytes.push(head);
        } else {
            bytes.extend([head | SPAN_PRESSED, low, high]);
        }
        if kind == WIDE_RUN {
            bytes.extend(wide_bytes);
        }
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Malformed> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(Malformed)?;
    *bytes = rest;
    Ok(*taken)
}

fn decode_entries(mut bytes: &[u8], inputs: &mut Inputs) -> Result<(), Malformed> {
    while !bytes.is_empty() {
        let [tag, low, high] = take(&mut bytes)?;
        let seat = Seat::from_low_bits(tag);
        let frame = u16::from_le_bytes([low, high]);
        let fits = match tag - seat.index() as u8 {
            ACK => inputs.acks.try_push((seat, frame)).is_ok(),
            EMPTY_RUN => inputs.runs.try_push(Run { seat, first: frame, pads: ArrayVec::new() }).is_ok(),
            kind @ (RUN | WIDE_RUN) => {
                let pads = decode_spans(&mut bytes, kind == WIDE_RUN)?;
                inputs.runs.try_push(Run { seat, first: frame, pads }).is_ok()
            }
            ROUND => std::mem::replace(&mut inputs.round, frame) == 0,
            SETTLED => inputs.settled.replace(frame).is_none(),
            _ => false,
        };
        if !fits {
            return Err(Malformed);
        }
    }
    Ok(())
}

fn decode_spans(bytes: &mut &[u8], is_wide: bool) -> Result<ArrayVec<Pad, MAX_RUN>, Malformed> {
    let mut pads = ArrayVec::new();
    loop {
        let [head] = take(bytes)?;
        let [low, high] = if head & SPAN_PRESSED == 0 { [0; 2] } else { take(bytes)? };
        let [flags, x, y] = if is_wide { take(bytes)? } else { [0; 3] };
        let pad = Pad::from_bytes([low, high, flags, x, y]);
        for _ in 0..=head & SPAN_LEN_BITS {
            pads.try_push(pad).map_err(|_| Malformed)?;
        }
        if head & SPAN_LAST != 0 {
            return Ok(pads);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn one_pad_at_rest_takes_ten_bytes() {
        let run = Run { seat: Seat::from_low_bits(0), first: 7, pads: [Pad::default(); MAX_RUN].into() };
        let inputs = Inputs {
            decisions: 1,
            lead: 9,
            acks: [(Seat::from_low_bits(1), 5)].into_iter().collect(),
            runs: [run].into_iter().collect(),
            settled: None,
            round: 0,
        };
        assert_eq!(Datagram::Inputs(inputs).encode(Epoch(1)).bytes(), [1, 1, 9, 1, 5, 0, 8, 7, 0, 0xBF]);
    }

    #[test]
    fn any_input_of_four_seats_comes_back_as_it_was_sent() {
        let mut dice = StdRng::seed_from_u64(1);
        for _ in 0..2000 {
            let mut inputs = Inputs { decisions: dice.random(), lead: dice.random(), ..Inputs::default() };
            inputs.round = dice.random_range(0..3);
            inputs.settled = dice.random_bool(0.5).then(|| dice.random());
            for seat in (0..dice.random_range(0..=4)).map(Seat::from_low_bits) {
                let variety = [0, 1, u16::MAX][dice.random_range(0..3)];
                let (first, len, has_light_gun) = (dice.random(), dice.random_range(0..=MAX_RUN), dice.random());
                inputs.acks.push((seat, dice.random()));
                let pads = (0..len).map(|_| {
                    let wide = if has_light_gun { Pad::from_bytes(dice.random()) } else { Pad::default() };
                    Pad { buttons: dice.random_range(0..=variety), ..wide }
                });
                let run = Run::of(seat, first, pads);
                assert!(run.pads.len() == len || has_light_gun && run.is_full() && run.pads.len() >= MAX_RUN / 2);
                inputs.runs.push(run);
            }
            let datagram = Datagram::Inputs(inputs);
            let epoch = Epoch(dice.random_range(0..1000));
            let packet = datagram.encode(epoch);
            assert!(packet.is_from(epoch) && !packet.is_from(Epoch(epoch.0 + 1)));
            assert_eq!(Datagram::decode(&packet), Ok(datagram));
        }
    }

    #[test]
    fn a_run_of_more_than_64_frames_is_malformed() {
        let packet = Packet::new(&[0, 0, 0, RUN, 0, 0, SPAN_LEN_BITS, SPAN_LAST]).unwrap();
        assert_eq!(Datagram::decode(&packet), Err(Malformed));
    }

    #[test]
    fn frame_numbers_survive_the_wrap_of_their_low_bits() {
        assert_eq!(Frame(0xFFFE).nearest(3), Frame(0x1_0003));
        assert_eq!(Frame(0x2_0001).nearest(0xFFF0), Frame(0x1_FFF0));
    }
}
