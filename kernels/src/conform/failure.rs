//! What a failed check reports.

use alloc::boxed::Box;
use core::fmt;

use super::vectors::Vector;
use super::{Difference, Vectors, VectorsError};
use crate::{Argument, UnknownKernel};

/// How much of each input a report prints.
const SHOWN_BYTES: usize = 96;

/// Why a check did not pass.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// A kernel computed other bits than its reference.
    #[error("{0}")]
    Mismatch(Box<Mismatch>),
    /// No kernel has the name that was asked for.
    #[error(transparent)]
    UnknownKernel(#[from] UnknownKernel),
    /// Saved vectors could not be read.
    #[error(transparent)]
    Vectors(#[from] VectorsError),
}

/// Where a case came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Origin {
    /// The kernel's generator, for `len` items.
    Generated { len: usize, seed: u32 },
    /// A set of [`Vectors`], at this place.
    Recorded { index: usize },
}

/// A call in which a kernel departs from its reference. It prints with its inputs.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The kernel's name.
    pub kernel: &'static str,
    /// The table's name.
    pub backend: &'static str,
    /// The first thing that differs.
    pub difference: Difference,
    /// Where the case came from.
    pub origin: Origin,
    pub(super) vector: Vector,
}

impl Mismatch {
    /// The failing call alone, to save and replay under a debugger.
    pub fn to_vectors(&self) -> Vectors {
        Vectors::of([self.vector.clone()])
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "kernel `{}` on {}: {}\n  ", self.kernel, self.backend, self.difference)?;
        match self.origin {
            Origin::Generated { len, seed } => {
                write!(formatter, "smallest input: length {len}, seed {seed}")?
            }
            Origin::Recorded { index } => write!(formatter, "smallest input: vector {index}")?,
        }
        let Vector { kernel, case, .. } = &self.vector;
        dump(formatter, &kernel.params, case.params.bytes())?;
        kernel
            .inputs
            .iter()
            .zip(&case.inputs)
            .try_for_each(|(argument, input)| dump(formatter, argument, input.bytes()))
    }
}

fn dump(formatter: &mut fmt::Formatter<'_>, argument: &Argument, bytes: &[u8]) -> fmt::Result {
    write!(
        formatter,
        "\n  {}: [{}; {}] =",
        argument.name,
        argument.element,
        bytes.len() / argument.size.max(1)
    )?;
    for word in bytes[..bytes.len().min(SHOWN_BYTES)].chunks(argument.align.min(4)) {
        formatter.write_str(" ")?;
        word.iter().rev().try_for_each(|byte| write!(formatter, "{byte:02x}"))?;
    }
    formatter.write_str(if bytes.len() > SHOWN_BYTES { " ..." } else { "" })
}
