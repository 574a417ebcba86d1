//! The SIMD kernels of throng, and the layouts they read.
//!
//! A kernel is a pure function of a parameter struct and slices. Each is written once over [`lanes`], beside a
//! scalar reference that it matches bit for bit, and is called through a [`KernelTable`].
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod conform;
pub mod lanes;
pub mod probes;
mod table;

pub mod bvh;
pub mod rays;

pub mod ground;
pub mod sweep;

pub mod cells;
pub mod cover;
pub mod crowd;
pub mod sight;

pub mod fields;

pub use table::{
    Argument, Backend, BackendError, Case, Extent, Kernel, KernelTable, Signature, UnknownKernel,
    UntypedKernel,
};
