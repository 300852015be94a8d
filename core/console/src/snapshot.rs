//! A console between two frames, in memory.

use std::{ops::Range, sync::Arc};

use bincode::{
    config::{Configuration, Fixint, Limit, LittleEndian},
    enc::write::Writer,
    error::EncodeError,
};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{board::Board, cheat::Cheat, machine::Machine};

/// Fixed-width integers keep each field at its offset from frame to frame, which rewind's deltas rely on.
pub(crate) const ENCODING: Configuration<LittleEndian, Fixint, Limit<{ 64 << 10 }>> =
    bincode::config::standard().with_fixed_int_encoding().with_limit();

/// Everything that decides a console's future, given its game and input.
pub struct Snapshot {
    pub(crate) board: Board,
    pub(crate) battery: Range<usize>,
    pub(crate) cheats: Arc<[Cheat]>,
    pub(crate) machine: Machine,
}

impl Snapshot {
    /// Equal for equal consoles, whatever their sound and picture settings and held buttons.
    pub fn hash(&self) -> u64 {
        let mut hasher = Hasher(Xxh3Default::new());
        bincode::serde::encode_into_writer((self.board, &*self.cheats, &self.machine.registers), &mut hasher, ENCODING)
            .expect("hashing can't fail");
        hasher.0.update(&self.machine.ram);
        hasher.0.update(&self.machine.cartridge_ram);
        hasher.0.digest()
    }

    /// What the game's `.srm` file would hold.
    pub fn battery(&self) -> &[u8] {
        &self.machine.cartridge_ram[self.battery.clone()]
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let Self { board, battery, cheats, machine } = self;
        Self { board: *board, battery: battery.clone(), cheats: cheats.clone(), machine: machine.clone() }
    }

    /// Allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        (self.board, self.battery, self.cheats) = (other.board, other.battery.clone(), other.cheats.clone());
        self.machine.copy_from(&other.machine);
    }
}

struct Hasher(Xxh3Default);

impl Writer for Hasher {
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0.update(bytes);
        Ok(())
    }
}
