//! What Linux tells a process about itself.

use std::{cell::Cell, fs, os::unix::fs::FileExt, time::Duration};

use serde::{Deserialize, Serialize};

thread_local! {
    /// Counted by the `malloc` in `contra-lab`.
    pub static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Resources {
    pub threads: usize,
    pub descriptors: usize,
    pub sockets: usize,
    pub resident_kib: u64,
    /// Allocated and not yet freed.
    pub heap_kib: u64,
    pub processor_time: Duration,
}

/// Linux still lists a thread for a moment after it has been joined, but flags it as exiting.
pub fn live_threads() -> Vec<libc::pid_t> {
    let id_if_live = |task: fs::DirEntry| {
        let stat = fs::read_to_string(task.path().join("stat")).ok()?;
        let flags: i64 = stat.rsplit_once(')')?.1.split_whitespace().nth(6).unwrap().parse().unwrap();
        (flags & i64::from(libc::PF_EXITING) == 0).then(|| task.file_name().to_string_lossy().parse().unwrap())
    };
    fs::read_dir("/proc/self/task").unwrap().flatten().filter_map(id_if_live).collect()
}

pub fn resources() -> Resources {
    let targets: Vec<_> =
        fs::read_dir("/proc/self/fd").unwrap().filter_map(|entry| fs::read_link(entry.ok()?.path()).ok()).collect();
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
    // SAFETY: it takes no argument.
    let heap = unsafe { libc::mallinfo2() };
    Resources {
        heap_kib: (heap.uordblks + heap.hblkhd) as u64 / 1024,
        threads: live_threads().len(),
        descriptors: targets.len(),
        sockets: targets.iter().filter(|target| target.to_string_lossy().starts_with("socket:")).count(),
        resident_kib: resident.unwrap().parse().unwrap(),
        processor_time: clock(libc::CLOCK_PROCESS_CPUTIME_ID),
    }
}

/// A time that means the same in every process.
pub fn now() -> Duration {
    clock(libc::CLOCK_MONOTONIC)
}

fn clock(id: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes one `timespec`.
    unsafe { libc::clock_gettime(id, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Bytes to look for, inverted so that the search doesn't find its own copy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Needle(Vec<u8>);

impl Needle {
    pub fn new(bytes: &[u8]) -> Self {
        Self(bytes.iter().map(|byte| !byte).collect())
    }

    fn matches(&self, bytes: &[u8]) -> bool {
        bytes.iter().zip(&self.0).all(|(byte, inverted)| *byte == !inverted)
    }

    /// Each address in this process's writable memory that has these bytes.
    pub fn find(&self) -> Vec<u64> {
        let memory = fs::File::open("/proc/self/mem").unwrap();
        let mut found = Vec::new();
        for line in fs::read_to_string("/proc/self/maps").unwrap().lines().filter(|line| line.contains(" rw-p ")) {
            let (start, end) = line.split_once(' ').unwrap().0.split_once('-').unwrap();
            let [start, end] = [start, end].map(|hex| u64::from_str_radix(hex, 16).unwrap());
            let mut bytes = vec![0; (end - start) as usize];
            if memory.read_exact_at(&mut bytes, start).is_ok() {
                let places = bytes.windows(self.0.len()).zip(start..);
                found.extend(places.filter(|(window, _)| self.matches(window)).map(|(_, address)| address));
            }
            bytes.fill(0);
            std::hint::black_box(bytes);
        }
        found
    }

    /// Flips the byte at `index` in each copy, as failing memory would, and returns how many there were. Stale copies
    /// lie in the padding of live structures, so a byte beside one may be anything, even a reference count.
    pub fn corrupt(&self, index: usize) -> usize {
        let memory = fs::File::options().read(true).write(true).open("/proc/self/mem").unwrap();
        let mut bytes = vec![0; self.0.len()];
        let is_still_there = |&address: &u64| memory.read_exact_at(&mut bytes, address).is_ok() && self.matches(&bytes);
        let flip = |address: &u64| memory.write_all_at(&[self.0[index]], address + index as u64).is_ok();
        self.find().into_iter().filter(is_still_there).filter(flip).count()
    }
}
