//! The conformance suite: proof that a table computes the same bits as the scalar references.
//!
//! It needs only `alloc`, so it runs on a development kit.
//!
//! ```
//! use throng_kernels::{KernelTable, conform};
//!
//! let passed = conform::check_kernel(&KernelTable::best(), "probe_floats")?;
//! assert!(passed.cases > 100);
//! # Ok::<(), conform::Failure>(())
//! ```

#[cfg(feature = "std")]
mod capture;
mod compare;
mod failure;
mod format;
mod vectors;

use alloc::boxed::Box;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::ops::AddAssign;

use fastrand::Rng;

#[cfg(feature = "std")]
pub use capture::Capture;
pub use compare::Difference;
pub use failure::{Failure, Mismatch, Origin};
pub use format::{VECTORS_VERSION, VectorsError};
use vectors::Vector;
pub use vectors::Vectors;

use crate::lanes::MAX_WIDTH;
use crate::{KernelTable, Signature};

/// Cases at each length.
const SEEDS: u32 = 4;
/// After a failure, cases at each smaller length, in search of the smallest that fails too.
const SHRINKING_SEEDS: u32 = 64;

/// What was checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passed {
    /// How many kernels.
    pub kernels: usize,
    /// How many calls in all.
    pub cases: usize,
}

impl AddAssign for Passed {
    fn add_assign(&mut self, other: Self) {
        self.kernels += other.kernels;
        self.cases += other.cases;
    }
}

/// Every length to past two of the widest vectors, then some that fill the kernels' own blocks and waves.
fn lengths() -> impl Iterator<Item = usize> {
    (0..=2 * MAX_WIDTH + 3).chain([64, 129, 300])
}

fn generate(reference: &KernelTable, kernel: &'static Signature, len: usize, seed: u32) -> Vector {
    let case = (kernel.case)(&mut Rng::with_seed(u64::from(seed) << 32 | len as u64), len);
    Vector::new(reference, kernel, case)
}

/// Checks every kernel of a table, the lane probes first, and stops at the first that fails.
pub fn check(table: &KernelTable) -> Result<Passed, Failure> {
    let mut passed = Passed::default();
    for kernel in KernelTable::signatures() {
        passed += check_kernel(table, kernel.name)?;
    }
    Ok(passed)
}

/// Checks one kernel of a table on generated cases. A mismatch is the shortest case found that shows one.
pub fn check_kernel(table: &KernelTable, name: &str) -> Result<Passed, Failure> {
    let kernel = KernelTable::signatures().find(|kernel| kernel.name == name);
    let kernel = kernel.ok_or_else(|| crate::UnknownKernel(name.to_string()))?;
    let reference = KernelTable::reference();
    let first_mismatch = |len: usize, seeds: u32| {
        (0..seeds).find_map(|seed| {
            generate(&reference, kernel, len, seed).check(table, Origin::Generated { len, seed })
        })
    };
    for len in lengths() {
        if let Some(mismatch) = first_mismatch(len, SEEDS) {
            let smaller =
                lengths().take_while(|&less| less < len).find_map(|len| first_mismatch(len, SHRINKING_SEEDS));
            return Err(Failure::Mismatch(Box::new(smaller.unwrap_or(mismatch))));
        }
    }
    Ok(Passed { kernels: 1, cases: lengths().count() * SEEDS as usize })
}

/// [`Vectors::generate`] as bytes.
pub fn export_vectors() -> Vec<u8> {
    Vectors::generate().to_bytes()
}

/// Checks a table against vectors that were saved, perhaps on another machine.
pub fn check_vectors(table: &KernelTable, bytes: &[u8]) -> Result<Passed, Failure> {
    Vectors::from_bytes(bytes)?.check(table)
}
