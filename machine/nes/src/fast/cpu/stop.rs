//! The reasons for which the interpreter hands back to the scheduler.

/// Why the interpreter has stopped. It has run nothing of the instruction that the program counter is at.
#[derive(Clone, Copy)]
pub(in crate::fast) enum Stop {
    OutOfCycles,
    /// That instruction is a store, and only its last cycle needs the engine.
    RegisterWrite(RegisterWrite),
    ForEngine,
}

#[derive(Clone, Copy)]
pub(in crate::fast) struct RegisterWrite {
    pub(in crate::fast) address: u16,
    pub(in crate::fast) value: u8,
    /// The instruction's cycles before the one that writes.
    pub(in crate::fast) cycles_before: u8,
    pub(in crate::fast) next_pc: u16,
}
