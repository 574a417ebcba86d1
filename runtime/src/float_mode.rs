//! A thread's floating-point mode: rounding, the treatment of denormals, and which exceptions trap.
#![allow(unsafe_code)]

use core::hint::black_box;

/// The control bits of MXCSR on x86, or of FPCR on AArch64. Other CPUs are taken to have one mode.
///
/// ```
/// use throng_runtime::FloatMode;
///
/// let tiny = FloatMode::STANDARD.run(|| std::hint::black_box(f32::MIN_POSITIVE) * 0.5);
/// assert!(tiny > 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode(u32);

impl FloatMode {
    /// Round to nearest, keep denormals, and trap nothing.
    pub const STANDARD: Self = Self(register::STANDARD);

    /// The calling thread's.
    #[inline]
    pub fn current() -> Self {
        Self(register::read() & !register::FLAGS)
    }

    /// Whether denormal inputs or results become zero.
    pub fn flushes_denormals(self) -> bool {
        self.0 & register::FLUSH != 0
    }

    /// Runs `work` in this mode. The thread then has its own again, after a panic too.
    #[inline]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        let before = register::read();
        let _restore = (before & !register::FLAGS != self.0).then(|| {
            register::write(self.0);
            Restore(before)
        });
        call_apart(work)
    }
}

struct Restore(u32);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        register::write(self.0);
    }
}

/// The compiler knows nothing of modes, and would move arithmetic across a switch. It cannot move this call.
#[inline(never)]
fn call_apart<R>(work: impl FnOnce() -> R) -> R {
    black_box(());
    work()
}

#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"))]
mod register {
    use core::arch::asm;

    pub const STANDARD: u32 = 0x1F80;
    /// They record exceptions, and are no part of the mode.
    pub const FLAGS: u32 = 0x3F;
    /// FTZ and DAZ.
    pub const FLUSH: u32 = 1 << 15 | 1 << 6;

    #[inline]
    pub fn read() -> u32 {
        let mut bits = 0;
        // SAFETY: it writes only `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &mut bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline]
    pub fn write(bits: u32) {
        // SAFETY: the value is the standard one, or one that the host had set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &bits, options(nostack)) };
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod register {
    use core::arch::asm;

    pub const STANDARD: u32 = 0;
    pub const FLAGS: u32 = 0;
    /// FZ and FIZ.
    pub const FLUSH: u32 = 1 << 24 | 1;

    #[inline]
    pub fn read() -> u32 {
        let bits: u64;
        // SAFETY: it only reads the register, whose upper half is reserved.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits as u32
    }

    #[inline]
    pub fn write(bits: u32) {
        // SAFETY: the value is the standard one, or one that the host had set.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(bits), options(nostack)) };
    }
}

#[cfg(not(any(
    all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"),
    all(target_arch = "aarch64", target_feature = "neon")
)))]
mod register {
    pub const STANDARD: u32 = 0;
    pub const FLAGS: u32 = 0;
    pub const FLUSH: u32 = 0;

    #[inline]
    pub fn read() -> u32 {
        0
    }

    #[inline]
    pub fn write(_: u32) {}
}
