//! One call of a kernel, held as bytes.

use alloc::vec;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Bytes aligned for any kernel's elements.
#[derive(Clone, PartialEq)]
pub(crate) struct AlignedBytes {
    lines: Vec<CacheLine>,
    len: usize,
}

impl AlignedBytes {
    pub fn new(bytes: &[u8]) -> Self {
        let mut aligned =
            Self { lines: vec![CacheLine::zeroed(); bytes.len().div_ceil(64)], len: bytes.len() };
        aligned.bytes_mut().copy_from_slice(bytes);
        aligned
    }

    pub fn bytes(&self) -> &[u8] {
        &cast_slice(&self.lines)[..self.len]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.lines)[..self.len]
    }
}

/// The arguments of one kernel call: parameters, inputs, and what the outputs hold beforehand.
#[derive(Clone, PartialEq)]
pub struct Case {
    pub(crate) params: AlignedBytes,
    pub(crate) inputs: Vec<AlignedBytes>,
    pub(crate) outputs: Vec<AlignedBytes>,
}

impl Case {
    /// Starts a case. Add the slices in the order that the kernel declares them.
    pub fn new<P: Pod>(params: &P) -> Self {
        Self {
            params: AlignedBytes::new(bytemuck::bytes_of(params)),
            inputs: Vec::new(),
            outputs: Vec::new(),
        }
    }

    /// Adds the next input.
    #[must_use]
    pub fn input<T: Pod>(mut self, values: &[T]) -> Self {
        self.inputs.push(AlignedBytes::new(cast_slice(values)));
        self
    }

    /// Adds the next output, with what it holds before the call.
    #[must_use]
    pub fn output<T: Pod>(mut self, values: &[T]) -> Self {
        self.outputs.push(AlignedBytes::new(cast_slice(values)));
        self
    }

    /// Adds the next output as `len` elements of junk, so that a missed or stray write shows.
    #[must_use]
    pub fn blank_output<T: Pod>(self, len: usize) -> Self {
        self.output(&vec![0xa5u8; len * size_of::<T>()])
    }
}

/// A float in `-range..range`. One in four is awkward: a signed zero, a denormal, or a whole number, so that
/// ties happen.
pub fn awkward_f32(rng: &mut fastrand::Rng, range: f32) -> f32 {
    let value = (rng.u32(..1 << 24) as f32 / (1 << 23) as f32 - 1.0) * range;
    match rng.u32(..16) {
        0 => 0.0f32.copysign(value),
        1 => f32::from_bits(rng.u32(1..1 << 23)).copysign(value),
        2 | 3 => libm::truncf(value),
        _ => value,
    }
}
