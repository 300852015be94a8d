//! Finds out how a core can be played online, by playing the loaded game in spare copies of it, on a thread of its own.
//!
//! One copy plays scripted input straight through. A second, which has a past of its own, is given the first one's state
//! from halfway, as a joiner would be, and must end with the same memory, battery RAM and picture. That is tried for each
//! [`Fidelity`] in turn. To pass as exact, the second copy must also come through rollbacks.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant, SystemTime},
};

use contra_machine::{Picture, Unfit, buttons};
use contra_netplay::wire::MAX_STATE_LEN;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    console::{Cartridge, Console},
    frontend::{Lent, Pads},
    state::{Fidelity, Plan, Settings, State},
    state_file,
};

/// Frames before the state is handed over, which take a game past its first black screen.
const LEAD_IN: u32 = 120;
const COMPARED: u32 = 60;
const FRAMES_BETWEEN_ROLLBACKS: u32 = 10;
/// How many frames are played with wrong input before each.
const MISPREDICTED: u32 = 3;
/// Where in the script that input is from.
const WRONG_INPUT: u32 = 1000;
/// For rollback, a frame and a snapshot may take this share of a frame's period.
const MAX_SHARE_OF_FRAME: f64 = 0.4;

pub(crate) struct Finding {
    pub(crate) plan: Result<Plan, Unfit>,
    /// The shortest and the longest snapshot that the core saved.
    pub(crate) snapshot_lens: (usize, usize),
}

/// A test that is under way. Dropping it ends it.
pub(crate) struct DeterminismTest {
    thread: Option<JoinHandle<Finding>>,
    is_cancelled: Arc<AtomicBool>,
}

impl DeterminismTest {
    /// Tests the game from where `console` has it.
    pub(crate) fn start(console: &Console) -> Self {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let mut bench = Bench {
            cartridge: console.cartridge.clone(),
            start: console.save_state(),
            is_cancelled: is_cancelled.clone(),
            snapshot_lens: console.snapshot_lens(),
            quickest_frame: Duration::MAX,
        };
        let period = Duration::from_secs_f64(console.instance().frontend().video.frame_rate.recip());
        let test = move || Finding { plan: bench.find_plan(period), snapshot_lens: bench.snapshot_lens };
        // Cores expect the stack of a frontend's main thread.
        let thread = thread::Builder::new().name("contra-determinism".into()).stack_size(8 << 20).spawn(test);
        Self { thread: thread.ok(), is_cancelled }
    }

    /// Call it until it gives the finding, and no more.
    pub(crate) fn poll(&mut self) -> Option<Finding> {
        if self.thread.as_ref().is_some_and(|thread| !thread.is_finished()) {
            return None;
        }
        let finding = self.thread.take().and_then(|thread| thread.join().ok());
        Some(finding.unwrap_or(Finding { plan: Err(Unfit::Untestable), snapshot_lens: (usize::MAX, 0) }))
    }
}

impl Drop for DeterminismTest {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

/// What the pads hold on a frame of the script. Each input lasts long enough for a game to notice it.
fn scripted_pads(frame: u32) -> Pads {
    let noise = xxh3_64(&(frame / 4).to_le_bytes());
    std::array::from_fn(|pad| {
        // Opposite directions crash some games, and Select with Start resets many.
        let either = |one, other, bit: u32| if noise >> (16 * pad as u32 + bit) & 1 == 0 { one } else { other };
        let left_out =
            either(buttons::UP, buttons::DOWN, 14) | either(buttons::LEFT, buttons::RIGHT, 15) | buttons::SELECT;
        (noise >> (16 * pad)) as u16 & !left_out
    })
}

/// How a run ended.
#[derive(PartialEq)]
struct Outcome {
    memory_hash: u64,
    battery: Vec<u8>,
    picture: Picture,
}

struct Bench {
    cartridge: Arc<Cartridge>,
    start: State,
    is_cancelled: Arc<AtomicBool>,
    snapshot_lens: (usize, usize),
    /// The least time that a frame and a snapshot have taken. A busy computer can only add to it.
    quickest_frame: Duration,
}

impl Bench {
    fn find_plan(&mut self, period: Duration) -> Result<Plan, Unfit> {
        if self.start.position.snapshot.bytes.is_empty() {
            // Some cores can save only once they have run.
            let mut console =
                Console::spare(&self.cartridge, &self.start.settings.options).map_err(|_| Unfit::Untestable)?;
            self.play(&mut console, 0..LEAD_IN, None)?;
            self.start = console.save_state();
        }
        let len = self.start.position.snapshot.bytes.len();
        if len == 0 {
            return Err(Unfit::NoStates);
        } else if state_file::max_len(len, self.start.battery().len()) > MAX_STATE_LEN {
            return Err(Unfit::StatesTooLarge(len));
        }
        for fidelity in [Fidelity::Exact, Fidelity::AfterLoad, Fidelity::AfterRestart] {
            if self.two_copies_agree(fidelity)? {
                let is_fast = self.quickest_frame <= period.mul_f64(MAX_SHARE_OF_FRAME);
                return Ok(Plan::new(fidelity, self.snapshot_lens.1.max(len), is_fast));
            }
        }
        Err(Unfit::NotDeterministic)
    }

    fn two_copies_agree(&mut self, fidelity: Fidelity) -> Result<bool, Unfit> {
        // An exact core's state from halfway is a snapshot of that moment. The others' are the start and a journal.
        let plan =
            if fidelity == Fidelity::Exact { Plan { fidelity, interval: 1 } } else { Plan::new(fidelity, 0, false) };
        let settings = Arc::new(Settings { plan, ..Settings::clone(&self.start.settings) });
        let open = || Console::spare(&self.cartridge, &settings.options).map_err(|_| Unfit::Untestable);
        let (mut first, mut second) = (open()?, open()?);

        first.load_state(&State { settings: settings.clone(), ..self.start.clone() });
        self.play(&mut first, 0..LEAD_IN, None)?;
        let halfway = first.save_state();
        let straight_through = self.finish(&mut first, false)?;
        self.note_lens(&first);
        drop(first);

        if !self.cartridge.is_tested() {
            wait_for_next_second();
        }
        second.load_state(&State { settings, ..self.start.clone() });
        self.play(&mut second, WRONG_INPUT..WRONG_INPUT + 7, None)?;
        second.load_state(&halfway);
        let joined = self.finish(&mut second, fidelity == Fidelity::Exact)?;
        self.note_lens(&second);
        Ok(joined == straight_through)
    }

    fn note_lens(&mut self, console: &Console) {
        let (shortest, longest) = console.snapshot_lens();
        self.snapshot_lens = (self.snapshot_lens.0.min(shortest), self.snapshot_lens.1.max(longest));
    }

    fn finish(&mut self, console: &mut Console, rolls_back: bool) -> Result<Outcome, Unfit> {
        let (mut picture, mut state) = (Picture::new(0, 0), self.start.clone());
        for first in (LEAD_IN..LEAD_IN + COMPARED).step_by(FRAMES_BETWEEN_ROLLBACKS as usize) {
            if rolls_back {
                let began = Instant::now();
                console.save_state_into(&mut state);
                let time_to_save = began.elapsed();
                self.play(console, WRONG_INPUT + first..WRONG_INPUT + first + MISPREDICTED, None)?;
                let time = time_to_save + (began.elapsed() - time_to_save) / MISPREDICTED;
                self.quickest_frame = self.quickest_frame.min(time);
                console.load_state(&state);
            }
            self.play(console, first..first + FRAMES_BETWEEN_ROLLBACKS, Some(&mut picture))?;
        }
        Ok(Outcome { battery: console.battery().to_vec(), memory_hash: console.hash_whole_memory(), picture })
    }

    fn play(
        &self,
        console: &mut Console,
        frames: std::ops::Range<u32>,
        mut picture: Option<&mut Picture>,
    ) -> Result<(), Unfit> {
        // A shared frame of an exact core takes a snapshot if that is what is hashed, which would only slow the test.
        let is_shared = console.settings().plan.fidelity != Fidelity::Exact || self.cartridge.known.runs_on_to_save;
        for frame in frames {
            if self.is_cancelled.load(Ordering::Relaxed) {
                return Err(Unfit::Untestable);
            }
            let lent = Lent { pads: scripted_pads(frame), picture: picture.as_deref_mut(), ..Lent::quiet() };
            let played = if is_shared { console.run_shared_frame(lent) } else { console.run_frame(lent) };
            played.map_err(|_| Unfit::NoStates)?;
        }
        Ok(())
    }
}

/// So that a game that reads the time of day can't read the same in both runs.
fn wait_for_next_second() {
    let into_second = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().subsec_millis();
    thread::sleep(Duration::from_millis((1020 - into_second).into()));
}
