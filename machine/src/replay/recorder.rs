//! Turns a match's confirmed frames into the bytes of a replay.

use arrayvec::ArrayVec;
use contra_netplay::{Frame, Name, Pad, SEATS, session::Session, wire::Member};

use super::format::{FRAMES_A_BLOCK, Header, Writer};
use crate::{machine::Machine, rollback::Rollback};

/// A state to seek from is considered this often.
const FRAMES_BETWEEN_SEEK_STATES: usize = 600;
/// It is written if such states then take no more bytes a frame than this: 324 kB an hour.
const SEEK_STATE_BYTES_A_FRAME: f64 = 1.5;

/// A replay that is being made. Its owner stores the bytes.
pub struct Recorder {
    writer: Writer,
    /// The first frame that has not been taken.
    next: Frame,
    /// The frames that are not yet in a block.
    pads: ArrayVec<[Pad; SEATS], FRAMES_A_BLOCK>,
    has_frames: bool,
    frames_since_state: usize,
    /// What `frames_since_state` must reach for the next state to seek from.
    seek_state_due: usize,
    players: Vec<Name>,
}

impl Recorder {
    /// For a match that has not played a frame yet.
    pub fn new(header: &Header) -> Self {
        Self {
            writer: Writer::new(header),
            next: Frame(0),
            pads: ArrayVec::new(),
            has_frames: false,
            frames_since_state: 0,
            seek_state_due: FRAMES_BETWEEN_SEEK_STATES,
            players: Vec::new(),
        }
    }

    /// The game has gone on from a state at that frame, as [`Rollback::take_last_jump`] reports.
    pub fn record_jump<M: Machine>(&mut self, frame: Frame, rollback: &Rollback<M>, machine: &M) {
        self.end_block(None);
        self.add_state(true, machine, rollback.state(frame));
        self.next = frame;
    }

    /// Takes what has been confirmed since the last call, which must be on every frame.
    pub fn record<M: Machine>(&mut self, session: &Session, rollback: &Rollback<M>, machine: &M, members: &[Member]) {
        let hash_at = |frame| Some(M::hash(rollback.state(frame)));
        let names = || members.iter().map(|member| &member.status.name);
        if !names().eq(&self.players) {
            self.end_block(hash_at(self.next));
            self.players = names().cloned().collect();
            let shown_names: Vec<_> = (1..).zip(names()).map(|(number, name)| name.clone().or_player(number)).collect();
            self.writer.add_players(&shown_names);
        }
        for frame in self.next.until(session.confirmed()) {
            let input = session.confirmed_input(frame);
            if let Some(command) = &input.command {
                self.end_block(hash_at(frame));
                self.writer.add_command(command);
            }
            self.next = frame + 1;
            // A pause changes nothing, and is no fun to watch.
            if input.is_paused() && input.command.is_none() {
                continue;
            }
            self.pads.push(input.pads);
            if self.pads.is_full() {
                self.end_block(hash_at(self.next));
                if self.frames_since_state >= self.seek_state_due {
                    self.add_state(false, machine, rollback.state(self.next));
                }
            }
        }
    }

    /// Writes the last few frames.
    pub fn finish<M: Machine>(&mut self, rollback: &Rollback<M>) {
        // After a jump, the ring may no longer have the state that those frames led to.
        self.end_block((!rollback.has_jumped()).then(|| M::hash(rollback.state(self.next))));
    }

    /// Gives `store` the file's next bytes, if there are any. There are none until the replay has frames.
    pub fn flush(&mut self, store: impl FnOnce(&[u8])) {
        if self.has_frames && !self.writer.bytes.is_empty() {
            store(&self.writer.bytes);
            self.writer.bytes.clear();
        }
    }

    fn end_block(&mut self, hash: Option<u64>) {
        if !self.pads.is_empty() {
            self.writer.add_frames(&self.pads, hash);
            self.frames_since_state += self.pads.len();
            self.has_frames = true;
            self.pads.clear();
        }
    }

    fn add_state<M: Machine>(&mut self, is_jump: bool, machine: &M, state: &M::State) {
        let packed = machine.pack_state(state);
        let frames_to_earn_it = (packed.len() as f64 / SEEK_STATE_BYTES_A_FRAME) as usize;
        self.seek_state_due = frames_to_earn_it.max(FRAMES_BETWEEN_SEEK_STATES);
        if is_jump || self.frames_since_state >= frames_to_earn_it {
            let frames_a_second = machine.info().frame_period.as_secs_f64().recip().round() as u8;
            self.writer.add_state(is_jump, frames_a_second, &packed);
            self.frames_since_state = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    #[test]
    fn an_hour_of_four_pads_changing_fifteen_times_a_second_takes_under_a_megabyte() {
        const FRAMES: usize = 216_000;
        let header = Header { emulation_revision: 1, game: [0; 16], title: Default::default(), began: 0 };
        let mut recorder = Recorder::new(&header);
        for frame in 0..FRAMES {
            let noise = (xxh3_64(&(frame / 4).to_le_bytes()) as u32).to_le_bytes();
            recorder.pads.push(noise.map(|buttons| Pad::holding(buttons.into())));
            if recorder.pads.is_full() {
                recorder.end_block(Some(0));
            }
        }
        let with_seek_states = recorder.writer.bytes.len() + (FRAMES as f64 * SEEK_STATE_BYTES_A_FRAME) as usize;
        assert!((600_000..1_000_000).contains(&with_seek_states), "{with_seek_states}");
    }
}
