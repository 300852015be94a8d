//! Memory that the frontend sees. It is a copy at a fixed address, so that neither a rollback nor another player's game
//! shows through it, and so that the core decides which of the frontend's writes count.

use std::cell::Cell;

use crate::ffi::cells;

/// One area of that memory.
pub struct Mirror {
    cells: Vec<Cell<u8>>,
    /// What the core last wrote. Anything else in the cells is the frontend's doing.
    written: Vec<u8>,
}

impl Mirror {
    /// It is filled with zeros.
    pub fn new(len: usize) -> Self {
        Self { cells: vec![Cell::new(0); len], written: vec![0; len] }
    }

    /// It shows `memory`.
    pub fn of(memory: &[u8]) -> Self {
        Self { cells: memory.iter().copied().map(Cell::new).collect(), written: memory.to_vec() }
    }

    /// What the frontend is given.
    pub fn cells(&self) -> &[Cell<u8>] {
        &self.cells
    }

    /// What the core last wrote.
    pub fn written(&self) -> &[u8] {
        &self.written
    }

    /// Shows as much of `memory` as fits.
    pub fn write(&mut self, memory: &[u8]) {
        let len = memory.len().min(self.written.len());
        self.rewrite(|written| written[..len].copy_from_slice(&memory[..len]));
    }

    /// Shows what `change` makes of what was last written.
    pub fn rewrite(&mut self, change: impl FnOnce(&mut [u8])) {
        change(&mut self.written);
        for (cell, &byte) in self.cells.iter().zip(&self.written) {
            cell.set(byte);
        }
    }

    /// Whether the frontend has written something else.
    pub fn is_changed(&self) -> bool {
        !cells::hold(&self.cells, &self.written)
    }

    /// Copies the bytes that the frontend has changed into `memory`.
    pub fn take_changes(&mut self, memory: &mut [u8]) {
        for ((cell, written), byte) in self.cells.iter().zip(&mut self.written).zip(memory) {
            if cell.get() != *written {
                *written = cell.get();
                *byte = *written;
            }
        }
    }
}
