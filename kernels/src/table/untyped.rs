//! Kernels seen as bytes, which is what lets replacement from C, capture and conformance treat them alike.

use alloc::sync::Arc;

use super::Case;

/// A kernel over bytes. Each slice is aligned for, and holds a whole number of, its declared elements.
pub trait UntypedKernel: Send + Sync {
    /// Runs the kernel, on any thread. Returns its count, or 0 if it has none.
    fn call(&self, params: &[u8], inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> u32;
}

impl<F: Fn(&[u8], &[&[u8]], &mut [&mut [u8]]) -> u32 + Send + Sync> UntypedKernel for F {
    fn call(&self, params: &[u8], inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> u32 {
        self(params, inputs, outputs)
    }
}

/// One entry of the table; `F` is the kernel's function pointer type.
#[derive(Clone)]
pub struct Kernel<F> {
    pub(crate) typed: F,
    pub(crate) untyped: Option<Arc<dyn UntypedKernel>>,
}

impl<F> Kernel<F> {
    pub(crate) fn new(typed: F) -> Self {
        Self { typed, untyped: None }
    }

    /// Puts a hand-written function in this kernel's place.
    pub fn replace(&mut self, function: F) {
        *self = Self::new(function);
    }
}

/// How much of a slice a kernel's contract pins down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// Every element.
    Whole,
    /// As many elements as the kernel returns. The rest are unspecified.
    Counted,
    /// None: it is working space.
    Scratch,
}

/// One argument of a kernel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Argument {
    /// Its name in the contract.
    pub name: &'static str,
    /// The Rust type of one element.
    pub element: &'static str,
    /// Bytes in one element.
    pub size: usize,
    /// Alignment of an element, in bytes.
    pub align: usize,
    /// How much of it is specified after the call.
    pub extent: Extent,
}

impl Argument {
    pub(crate) const fn of<T>(name: &'static str, element: &'static str, extent: Extent) -> Self {
        Self { name, element, size: size_of::<T>(), align: align_of::<T>(), extent }
    }
}

/// A kernel's name and arguments.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// Unique in the table.
    pub name: &'static str,
    /// The parameter struct.
    pub params: Argument,
    /// The slices that it reads.
    pub inputs: &'static [Argument],
    /// The slices that it writes, and may read.
    pub outputs: &'static [Argument],
    /// Makes valid arguments for about this many items.
    pub(crate) case: fn(&mut fastrand::Rng, usize) -> Case,
}

/// A sub-table, as `kernels!` declares it.
pub(crate) trait Area {
    const SIGNATURES: &'static [Signature];
    fn call(&self, name: &str, params: &[u8], inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> Option<u32>;
    fn untyped_slot(&mut self, name: &str) -> Option<&mut Option<Arc<dyn UntypedKernel>>>;
}

/// What a kernel may return: nothing, or a count.
pub(crate) trait Returned {
    fn from_count(count: u32) -> Self;
    fn count(self) -> u32;
}

impl Returned for () {
    fn from_count(_: u32) {}
    fn count(self) -> u32 {
        0
    }
}

impl Returned for u32 {
    fn from_count(count: u32) -> u32 {
        count
    }
    fn count(self) -> u32 {
        self
    }
}

/// The next input as elements. An empty slice may have any address.
pub(crate) fn next_input<'a, T: bytemuck::Pod>(inputs: &mut core::slice::Iter<&'a [u8]>) -> Option<&'a [T]> {
    let bytes = inputs.next()?;
    if bytes.is_empty() { Some(&[]) } else { bytemuck::try_cast_slice(bytes).ok() }
}

/// The next output as elements. An empty slice may have any address.
pub(crate) fn next_output<'a, T: bytemuck::Pod>(
    outputs: &mut core::slice::IterMut<'a, &mut [u8]>,
) -> Option<&'a mut [T]> {
    let bytes = outputs.next()?;
    if bytes.is_empty() { Some(&mut []) } else { bytemuck::try_cast_slice_mut(bytes).ok() }
}
