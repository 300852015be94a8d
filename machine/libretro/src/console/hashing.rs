//! What is hashed of a game, and how that is kept to a small part of a frame's time.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{ffi::Instance, known_cores::KnownCore, state::RollingHash};

/// Memory of up to this length is hashed whole whenever a state is saved.
const MAX_WHOLE_LEN: usize = 1 << 20;
/// Longer memory is hashed in this many slices, one on each frame.
const SLICES: u8 = 64;

/// The bytes of a game that are the same on every computer.
pub(super) struct Hashed<'a>([&'a [u8]; 2]);

impl<'a> Hashed<'a> {
    /// The core's RAM, if it shows any. Many cores' snapshots hold addresses or the time of day.
    pub(super) fn ram_of(instance: &'a Instance, known: &KnownCore) -> Option<Self> {
        let memories = [0, 1].map(|index| known.hashed_memories.get(index).map_or(&[][..], |&id| instance.memory(id)));
        memories.iter().any(|memory| !memory.is_empty()).then_some(Self(memories))
    }

    pub(super) fn snapshot(bytes: &'a [u8]) -> Self {
        Self([bytes, &[]])
    }

    pub(super) fn is_long(&self) -> bool {
        self.0.iter().map(|bytes| bytes.len()).sum::<usize>() > MAX_WHOLE_LEN
    }

    pub(super) fn whole(&self) -> u64 {
        self.0.iter().fold(0, |hash, bytes| xxh3_64_with_seed(bytes, hash))
    }

    pub(super) fn add_slice_to(&self, hash: &mut RollingHash) {
        let index = hash.next_slice % SLICES;
        for bytes in self.0 {
            let slice = bytes.chunks(bytes.len().div_ceil(SLICES.into()).max(1)).nth(index.into());
            hash.value = xxh3_64_with_seed(slice.unwrap_or_default(), hash.value);
        }
        hash.next_slice = index + 1;
    }
}
