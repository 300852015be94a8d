//! A game whose state is a hash of all the input that it has read.

use contra_netplay::{
    Frame,
    session::{Game, Input, KEPT_STATES, Played, Visibility},
};

use crate::history::{Branch, Origin};

/// The length of an exported state with no filler.
pub(crate) const MIN_STATE_LEN: usize = 20;

/// Plays one frame. Like a real game, it doesn't read its pads on every frame.
pub(crate) fn step(state: u64, input: &Input) -> (u64, Played) {
    let pads_read = if state.is_multiple_of(5) { 0 } else { 0xF };
    let pads = input.pads.iter().filter(|_| pads_read != 0).map(|pad| pad.0.into());
    let command = input.command.iter().flat_map(|bytes| bytes.iter().map(|&byte| u64::from(byte) + 1));
    let mix = |state: u64, value: u64| (state ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23) ^ 1;
    (pads.chain(command).fold(mix(state, 7), mix), Played { pads_read, blank: false })
}

#[derive(Clone, Default)]
struct Slot {
    state: u64,
    input: Input,
    played: Played,
}

/// The bytes of an exported state: the state, its origin, and filler that shows a lost, repeated or misplaced chunk.
pub(crate) fn pack(state: u64, origin: Origin, len: usize) -> Vec<u8> {
    let mut bytes = vec![state as u8; len];
    for (index, block) in (0..).zip(bytes.chunks_exact_mut(4096)) {
        block[4088..].copy_from_slice(&state.wrapping_add(index).to_le_bytes());
    }
    bytes[..8].copy_from_slice(&state.to_le_bytes());
    let origin = [origin.branch.machine, origin.branch.number, origin.releases].map(u32::to_le_bytes);
    bytes[8..MIN_STATE_LEN].copy_from_slice(origin.as_flattened());
    bytes
}

fn unpack(bytes: &[u8]) -> Option<(u64, Origin)> {
    let (state, rest) = bytes.split_first_chunk()?;
    let [machine, number, releases] = rest.as_chunks().0.first_chunk()?.map(u32::from_le_bytes);
    Some((u64::from_le_bytes(*state), Origin { branch: Branch { machine, number }, releases }))
}

pub(crate) struct Toy {
    /// The length of an exported state. At least [`MIN_STATE_LEN`].
    pub(crate) state_len: usize,
    /// The most frames that it resimulates in one frame's time, or `None` to finish at once.
    pub(crate) resimulation_speed: Option<u32>,
    /// A deliberate fault, for testing the checker: its state depends on how often it has resimulated.
    pub(crate) leaks_resimulations: bool,
    /// What it puts in the states that it exports.
    pub(crate) origin: Origin,
    /// The imports that the machine's history has not taken yet.
    pub(crate) imports: Vec<(Frame, u64, Origin)>,
    pub(crate) frame: Frame,
    /// The last frame that it was at with no resimulation under way.
    pub(crate) last_exact_at: Frame,
    exact_to: Frame,
    resimulations: u64,
    ring: Vec<Slot>,
}

impl Toy {
    pub(crate) fn new() -> Self {
        let frame = Frame(0);
        let ring = vec![Slot::default(); KEPT_STATES];
        Self {
            state_len: MIN_STATE_LEN,
            origin: Origin::default(),
            resimulation_speed: None,
            leaks_resimulations: false,
            imports: Vec::new(),
            frame,
            last_exact_at: frame,
            exact_to: frame,
            resimulations: 0,
            ring,
        }
    }

    fn slot(&self, frame: Frame) -> &Slot {
        assert!(frame <= self.exact_to, "frame {frame:?} is not exact yet");
        assert!(((self.frame - frame) as usize) < KEPT_STATES, "frame {frame:?} is no longer kept");
        &self.ring[frame.slot(KEPT_STATES)]
    }

    pub(crate) fn resimulate_up_to(&mut self, frames: u32) {
        for frame in self.exact_to.until(self.frame).take(frames as usize) {
            let slot = &mut self.ring[frame.slot(KEPT_STATES)];
            let (state, played) = step(slot.state, &slot.input);
            slot.played = played;
            self.exact_to = frame + 1;
            self.ring[self.exact_to.slot(KEPT_STATES)].state =
                state + if self.leaks_resimulations { self.resimulations } else { 0 };
        }
        if self.exact_to == self.frame {
            self.last_exact_at = self.frame;
        }
    }

    /// Flips a bit of every state from `from` on, as a fault in the emulator would.
    pub(crate) fn corrupt(&mut self, from: Frame) {
        self.ring[from.slot(KEPT_STATES)].state ^= 1 << 40;
        self.exact_to = from;
        self.resimulate_up_to(u32::MAX);
    }
}

impl Game for Toy {
    fn advance(&mut self, input: &Input, _: Visibility) {
        let is_exact = self.exact_to == self.frame;
        self.ring[self.frame.slot(KEPT_STATES)].input = input.clone();
        self.frame = self.frame + 1;
        self.resimulate_up_to(is_exact.into());
    }

    fn resimulate(&mut self, from: Frame, inputs: &[Input]) {
        assert!(from + inputs.len() as u32 >= self.frame, "a resimulation must reach the current frame");
        self.frame = from + inputs.len() as u32;
        self.exact_to = self.exact_to.min(from);
        self.resimulations += 1;
        for (frame, input) in from.until(self.frame).zip(inputs) {
            self.ring[frame.slot(KEPT_STATES)].input = input.clone();
        }
        if self.resimulation_speed.is_none() {
            self.resimulate_up_to(u32::MAX);
        }
    }

    fn exact_to(&self) -> Frame {
        self.exact_to
    }

    fn played(&self, frame: Frame) -> Played {
        // Panics unless the state after the frame is exact too.
        self.slot(frame + 1);
        self.slot(frame).played
    }

    fn hash(&self, frame: Frame) -> u64 {
        self.slot(frame).state
    }

    fn export(&self, frame: Frame) -> Vec<u8> {
        pack(self.hash(frame), self.origin, self.state_len)
    }

    fn import(&mut self, frame: Frame, bytes: &[u8]) -> Result<(), String> {
        let (state, origin) = unpack(bytes).ok_or("it is too short")?;
        if bytes != pack(state, origin, self.state_len) {
            return Err("it is damaged".into());
        }
        self.frame = frame;
        self.exact_to = frame;
        self.ring[frame.slot(KEPT_STATES)].state = state;
        self.origin = origin;
        self.imports.push((frame, state, origin));
        Ok(())
    }

    fn check(&mut self, command: &[u8]) -> Result<(), String> {
        if command.is_empty() { Err("it is empty".into()) } else { Ok(()) }
    }
}
