//! How many tests this machine can play in real time at once.

use std::{path::Path, thread, time::Duration};

use contra_tests::{
    frontend::Frontend,
    games,
    remote::{NTSC, skip_the_hint},
    scripts,
};

use crate::bench;

/// A test has up to four players, and a third of the processor must be left for their rollbacks and the network.
const FRAMES_A_TEST: f64 = 6.0;
/// However cheap frames are, some tests also run RetroArch, a relay or a virtual screen.
const MOST_TESTS_A_CORE: usize = 4;

pub(crate) fn test_threads(core: &Path) -> usize {
    let folder = tempfile::tempdir().unwrap();
    skip_the_hint(folder.path());
    let frontend = Frontend::new(core, folder.path());
    frontend.load_file(&games::built_in());
    let cost = Duration::from_secs_f64(bench::time(600, |frame| scripts::play_frame(&frontend, frame)) / 1e6);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let tests = (cores as f64 / (cost.as_secs_f64() * NTSC * FRAMES_A_TEST)) as usize;
    eprintln!("A frame takes {cost:.1?} here.");
    tests.clamp(1, cores * MOST_TESTS_A_CORE)
}
