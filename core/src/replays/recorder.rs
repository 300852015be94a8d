//! Writes a match's confirmed frames to a replay, on a thread of its own.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
    sync::Arc,
    thread::{self, JoinHandle},
};

use contra_console::{Console, EMULATION_REVISION, Snapshot};
use contra_netplay::{
    Frame, Line, Name, SEATS,
    session::{Game, Session},
    wire::Member,
};
use crossbeam_channel::{Receiver, Sender};

use super::{
    format::{self, Block, Header, STRETCH},
    shelf,
};
use crate::{clock, disk::Disk, rollback::Rollback};

/// A state to seek from is offered this often.
const OFFER_EVERY: u32 = 600;
/// It is written if states then take no more bytes a frame than this: 324 kB an hour.
const STATE_BYTES_A_FRAME: f64 = 1.5;
/// Minutes of play, for a disk that stalls.
const MAX_WAITING: usize = 256;

#[derive(Clone, Copy)]
struct Stretch {
    pads: [[u8; SEATS]; STRETCH],
    len: usize,
}

#[allow(clippy::large_enum_variant, reason = "a box would allocate on steady frames")]
enum Entry {
    Frames(Stretch, Option<u64>),
    State { is_jump: bool, state: Box<Snapshot> },
    Command(Arc<[u8]>),
    Players(Vec<Name>),
}

pub(crate) struct Recorder {
    /// Dropping it ends the file.
    entries: Option<Sender<Entry>>,
    thread: Option<JoinHandle<()>>,
    notices: Sender<String>,
    /// The first frame that has not been taken.
    next: Frame,
    stretch: Stretch,
    since_offer: u32,
    players: Vec<Name>,
}

impl Recorder {
    /// `folder` is the core's own in the save folder. The file is made when the first frames come.
    pub(crate) fn start(folder: &Path, console: &Console, title: &Line, disk: &Disk) -> Option<Self> {
        let (began, cartridge) = (clock::since_1970(), console.cartridge());
        let (emulation_revision, game) = (EMULATION_REVISION, cartridge.id());
        let header = Header { emulation_revision, game, title: title.clone(), began: began.as_secs() };
        let (path, notices) = (shelf::new_path(folder, began), disk.notices());
        let (cartridge, region) = (cartridge.clone(), console.region());
        let (entries, waiting) = crossbeam_channel::bounded(MAX_WAITING);
        let work = move || {
            let packer = Console::new(&cartridge, region).map_err(io::Error::other);
            if let Err(error) = packer.and_then(|packer| write(&path, &header, packer, &waiting)) {
                let _ = notices.try_send(format!("Can't record this match in the save folder: {error}."));
            }
        };
        Some(Self {
            entries: Some(entries),
            thread: Some(thread::Builder::new().name("contra-record".into()).spawn(work).ok()?),
            notices: disk.notices(),
            next: Frame(0),
            stretch: Stretch { pads: [[0; SEATS]; STRETCH], len: 0 },
            since_offer: 0,
            players: Vec::new(),
        })
    }

    fn send(&mut self, entry: Entry) {
        let failure = self.entries.as_ref().and_then(|entries| entries.try_send(entry).err());
        if let Some(failure) = failure {
            self.entries = None;
            if failure.is_full() {
                let _ = self.notices.try_send("The replay of this match ends here: the disk is not keeping up.".into());
            }
        }
    }

    fn end_stretch(&mut self, hash: Option<u64>) {
        if self.stretch.len > 0 {
            self.send(Entry::Frames(self.stretch, hash));
            self.stretch.len = 0;
        }
    }

    /// Takes what has been confirmed since the last frame.
    pub(crate) fn follow(&mut self, session: &Session, game: &mut Rollback, members: &[Member]) {
        if let Some(frame) = game.jump.take() {
            self.end_stretch(None);
            self.send(Entry::State { is_jump: true, state: Box::new(game.state(frame).clone()) });
            (self.next, self.since_offer) = (frame, 0);
        }
        if !members.iter().map(|member| &member.status.name).eq(&self.players) {
            self.end_stretch(Some(game.hash(self.next)));
            self.players = members.iter().map(|member| member.status.name.clone()).collect();
            self.send(Entry::Players((1..).zip(&self.players).map(|(at, name)| name.clone().or_player(at)).collect()));
        }
        for frame in self.next.until(session.confirmed()) {
            let input = session.confirmed_input(frame);
            if let Some(command) = &input.command {
                self.end_stretch(Some(game.hash(frame)));
                self.send(Entry::Command(command.clone()));
            }
            self.stretch.pads[self.stretch.len] = input.pads.map(|pad| pad.0 as u8);
            (self.stretch.len, self.since_offer, self.next) = (self.stretch.len + 1, self.since_offer + 1, frame + 1);
            if self.stretch.len == STRETCH {
                self.end_stretch(Some(game.hash(self.next)));
            }
            if self.stretch.len == 0 && self.since_offer >= OFFER_EVERY {
                self.send(Entry::State { is_jump: false, state: Box::new(game.state(self.next).clone()) });
                self.since_offer = 0;
            }
        }
    }

    /// The disk's thread waits for the file, so that no frame does.
    pub(crate) fn finish(mut self, game: &Rollback, disk: &mut Disk) {
        self.end_stretch(game.jump.is_none().then(|| game.hash(self.next)));
        self.entries = None;
        disk.run(move || {
            drop(self);
            Ok(())
        });
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.entries = None;
        self.thread.take().map(JoinHandle::join);
    }
}

fn write(path: &Path, header: &Header, packer: Console, entries: &Receiver<Entry>) -> io::Result<()> {
    let (folder, mut file) = (path.parent().unwrap_or(path), None);
    let mut encoder = Encoder { packer, unwritten: format::start(header), frames_since_state: 0 };
    for entry in entries {
        let has_frames = matches!(entry, Entry::Frames(..));
        encoder.add(entry);
        if has_frames && file.is_none() {
            fs::create_dir_all(folder)?;
            shelf::prune(folder);
            file = Some(File::create_new(path)?);
        }
        if let Some(file) = &mut file {
            file.write_all(&std::mem::take(&mut encoder.unwritten))?;
            // So that even a power cut loses only seconds.
            if encoder.frames_since_state % 250 < STRETCH {
                file.sync_data()?;
            }
        }
    }
    file.map_or(Ok(()), |file| file.sync_data())
}

struct Encoder {
    packer: Console,
    unwritten: Vec<u8>,
    frames_since_state: usize,
}

impl Encoder {
    fn add(&mut self, entry: Entry) {
        let block = match entry {
            Entry::Frames(Stretch { pads, len }, hash) => {
                self.frames_since_state += len;
                Block::frames(&pads[..len], hash)
            }
            Entry::State { is_jump, state } => {
                self.packer.restore(&state);
                let (state, frames_a_second) =
                    (self.packer.pack_state(&state), self.packer.region().frame_rate().round() as u8);
                if !is_jump && state.len() as f64 > self.frames_since_state as f64 * STATE_BYTES_A_FRAME {
                    return;
                }
                self.frames_since_state = 0;
                Block::State { is_jump, frames_a_second, state }
            }
            Entry::Command(command) => Block::Command(command.to_vec()),
            Entry::Players(names) => Block::Players(names),
        };
        self.unwritten.extend(format::framed(&block));
    }
}

#[cfg(test)]
mod tests {
    use contra_console::{Controls, Output};
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::content::Content;

    #[test]
    fn an_hour_of_four_pads_changing_fifteen_times_a_second_takes_under_a_megabyte() {
        let cartridge = Content::default().open().unwrap().0;
        let mut packer = Console::new(&cartridge, cartridge.region()).unwrap();
        (0..120).for_each(|_| _ = packer.run_frame(Controls::default(), Output::default()).unwrap());
        let state = Box::new(packer.snapshot());
        let mut encoder = Encoder { packer, unwritten: Vec::new(), frames_since_state: 0 };
        for first in (0..216_000).step_by(STRETCH) {
            let pads = std::array::from_fn(|at| (xxh3_64(&usize::to_le_bytes((first + at) / 4)) as u32).to_le_bytes());
            encoder.add(Entry::Frames(Stretch { pads, len: STRETCH }, Some(0)));
            if first % OFFER_EVERY as usize == 0 {
                encoder.add(Entry::State { is_jump: false, state: state.clone() });
            }
        }
        assert!((600_000..1_000_000).contains(&encoder.unwritten.len()), "{}", encoder.unwritten.len());
    }
}
