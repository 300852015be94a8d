//! The CPU's registers, and the arithmetic that sets its flags.

use tetanes_core::cpu::{Cpu, Status};

const NEGATIVE: u8 = Status::N.bits();
const OVERFLOW: u8 = Status::V.bits();
const ZERO: u8 = Status::Z.bits();
const CARRY: u8 = Status::C.bits();
pub(super) const INTERRUPT_DISABLE: u8 = Status::I.bits();
pub(super) const DECIMAL: u8 = Status::D.bits();
/// Set in the status that PHP pushes, and dropped from one that is pulled.
pub(super) const STACK_ONLY_FLAGS: u8 = Status::B.bits() | Status::U.bits();

/// The flags are kept apart, since most instructions set some and few read them all.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) pc: u16,
    pub(super) a: u8,
    pub(super) x: u8,
    pub(super) y: u8,
    pub(super) sp: u8,
    /// The N flag is this byte's top bit.
    sign_source: u8,
    /// The Z flag is set while this byte is 0.
    zero_source: u8,
    pub(super) carry: bool,
    pub(super) overflow: bool,
    /// The other four bits of the status, in their places.
    pub(super) other_flags: u8,
}

impl Registers {
    #[inline(always)]
    pub(super) fn of(cpu: &Cpu) -> Self {
        let mut registers = Self {
            pc: cpu.pc,
            a: cpu.acc,
            x: cpu.x,
            y: cpu.y,
            sp: cpu.sp,
            sign_source: 0,
            zero_source: 0,
            carry: false,
            overflow: false,
            other_flags: 0,
        };
        registers.set_status(cpu.status.bits());
        registers
    }

    #[inline(always)]
    pub(super) fn store_in(self, cpu: &mut Cpu) {
        cpu.pc = self.pc;
        cpu.acc = self.a;
        cpu.x = self.x;
        cpu.y = self.y;
        cpu.sp = self.sp;
        cpu.status = Status::from_bits_retain(self.status());
    }

    /// All of them as one number, which is never 0.
    #[inline(always)]
    pub(super) fn packed(&self) -> u64 {
        let [pc_low, pc_high] = self.pc.to_le_bytes();
        u64::from_le_bytes([pc_low, pc_high, self.a, self.x, self.y, self.sp, self.status(), 1])
    }

    #[inline(always)]
    pub(super) fn status(&self) -> u8 {
        let flag = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        let arithmetic = flag(self.overflow, OVERFLOW) | flag(self.zero(), ZERO) | flag(self.carry, CARRY);
        self.sign_source & NEGATIVE | arithmetic | self.other_flags
    }

    #[inline(always)]
    pub(super) fn set_status(&mut self, status: u8) {
        self.sign_source = status;
        self.zero_source = !status & ZERO;
        self.carry = status & CARRY != 0;
        self.overflow = status & OVERFLOW != 0;
        self.other_flags = status & !(NEGATIVE | OVERFLOW | ZERO | CARRY);
    }

    #[inline(always)]
    pub(super) fn negative(&self) -> bool {
        self.sign_source & NEGATIVE != 0
    }

    #[inline(always)]
    pub(super) fn zero(&self) -> bool {
        self.zero_source == 0
    }

    /// Sets the N and Z flags by `result`, and returns it.
    #[inline(always)]
    fn test(&mut self, result: u8) -> u8 {
        self.sign_source = result;
        self.zero_source = result;
        result
    }
}

/// The instructions that read a byte, by their mnemonics.
impl Registers {
    #[inline(always)]
    pub(super) fn lda(&mut self, value: u8) {
        self.a = self.test(value);
    }

    #[inline(always)]
    pub(super) fn ldx(&mut self, value: u8) {
        self.x = self.test(value);
    }

    #[inline(always)]
    pub(super) fn ldy(&mut self, value: u8) {
        self.y = self.test(value);
    }

    #[inline(always)]
    pub(super) fn ora(&mut self, value: u8) {
        self.lda(self.a | value);
    }

    #[inline(always)]
    pub(super) fn and(&mut self, value: u8) {
        self.lda(self.a & value);
    }

    #[inline(always)]
    pub(super) fn eor(&mut self, value: u8) {
        self.lda(self.a ^ value);
    }

    /// The NES's CPU has no decimal mode.
    #[inline(always)]
    pub(super) fn adc(&mut self, value: u8) {
        let [sum, carry] = (u16::from(self.a) + u16::from(value) + u16::from(self.carry)).to_le_bytes();
        self.overflow = (self.a ^ sum) & (value ^ sum) & NEGATIVE != 0;
        self.carry = carry != 0;
        self.lda(sum);
    }

    #[inline(always)]
    pub(super) fn sbc(&mut self, value: u8) {
        self.adc(!value);
    }

    #[inline(always)]
    pub(super) fn cmp(&mut self, value: u8) {
        self.compare(self.a, value);
    }

    #[inline(always)]
    pub(super) fn cpx(&mut self, value: u8) {
        self.compare(self.x, value);
    }

    #[inline(always)]
    pub(super) fn cpy(&mut self, value: u8) {
        self.compare(self.y, value);
    }

    #[inline(always)]
    fn compare(&mut self, register: u8, value: u8) {
        self.carry = register >= value;
        self.test(register.wrapping_sub(value));
    }

    #[inline(always)]
    pub(super) fn bit(&mut self, value: u8) {
        self.sign_source = value;
        self.zero_source = self.a & value;
        self.overflow = value & OVERFLOW != 0;
    }
}

/// The instructions that change a byte, by their mnemonics. Each returns the new byte.
impl Registers {
    #[inline(always)]
    pub(super) fn asl(&mut self, value: u8) -> u8 {
        self.carry = false;
        self.rol(value)
    }

    #[inline(always)]
    pub(super) fn lsr(&mut self, value: u8) -> u8 {
        self.carry = false;
        self.ror(value)
    }

    #[inline(always)]
    pub(super) fn rol(&mut self, value: u8) -> u8 {
        let carried_in = std::mem::replace(&mut self.carry, value & 0x80 != 0);
        self.test(value << 1 | u8::from(carried_in))
    }

    #[inline(always)]
    pub(super) fn ror(&mut self, value: u8) -> u8 {
        let carried_in = std::mem::replace(&mut self.carry, value & 0x01 != 0);
        self.test(value >> 1 | u8::from(carried_in) << 7)
    }

    #[inline(always)]
    pub(super) fn inc(&mut self, value: u8) -> u8 {
        self.test(value.wrapping_add(1))
    }

    #[inline(always)]
    pub(super) fn dec(&mut self, value: u8) -> u8 {
        self.test(value.wrapping_sub(1))
    }
}
