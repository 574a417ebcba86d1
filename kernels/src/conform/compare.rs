//! Runs one case, and finds the first bit that differs from the reference.

use alloc::vec::Vec;
use core::fmt;

use crate::{Case, Extent, KernelTable, Signature};

/// What a call left behind: its count, and the specified part of each output.
#[derive(Clone, Default)]
pub(super) struct Outcome {
    pub count: u32,
    pub outputs: Vec<Vec<u8>>,
}

/// Calls the kernel in place. `None` if the case does not fit its signature.
fn call(table: &KernelTable, kernel: &Signature, case: &mut Case) -> Option<u32> {
    if (case.inputs.len(), case.outputs.len()) != (kernel.inputs.len(), kernel.outputs.len()) {
        return None;
    }
    let inputs: Vec<_> = case.inputs.iter().map(|input| input.bytes()).collect();
    let mut outputs: Vec<_> = case.outputs.iter_mut().map(|output| output.bytes_mut()).collect();
    table.call_untyped(kernel.name, case.params.bytes(), &inputs, &mut outputs)
}

pub(super) fn run(table: &KernelTable, kernel: &Signature, case: &Case) -> Option<Outcome> {
    let mut case = case.clone();
    let count = call(table, kernel, &mut case)?;
    let specified = case.outputs.iter().zip(kernel.outputs).map(|(output, argument)| {
        let len = match argument.extent {
            Extent::Whole => usize::MAX,
            Extent::Counted => (count as usize).saturating_mul(argument.size),
            Extent::Scratch => 0,
        };
        output.bytes()[..len.min(output.bytes().len())].to_vec()
    });
    Some(Outcome { count, outputs: specified.collect() })
}

/// Where a kernel first departs from its reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Difference {
    /// The arguments do not fit the kernel's signature, so it was not called.
    Arguments,
    /// It returned another count.
    #[non_exhaustive]
    Count {
        /// The reference's count.
        expected: u32,
        /// The kernel's count.
        actual: u32,
    },
    /// It wrote other bits.
    #[non_exhaustive]
    Output {
        /// The output's name in the contract.
        output: &'static str,
        /// The element of that output. Its lane in a vector is this modulo the back end's width.
        lane: usize,
        /// Bytes from the start of the element to the word that differs.
        offset: usize,
        /// The reference's word.
        expected: u32,
        /// The kernel's word.
        actual: u32,
    },
}

pub(super) fn difference(kernel: &Signature, expected: &Outcome, actual: &Outcome) -> Option<Difference> {
    if expected.count != actual.count {
        return Some(Difference::Count { expected: expected.count, actual: actual.count });
    }
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    kernel.outputs.iter().zip(expected.outputs.iter().zip(&actual.outputs)).find_map(
        |(argument, (ours, theirs))| {
            let step = argument.align.min(4);
            let mut words = ours.chunks(step).map(word).zip(theirs.chunks(step).map(word)).enumerate();
            let (index, (expected, actual)) = words.find(|(_, (expected, actual))| expected != actual)?;
            let lane = index * step / argument.size;
            let offset = index * step % argument.size;
            Some(Difference::Output { output: argument.name, lane, offset, expected, actual })
        },
    )
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Arguments => write!(formatter, "the arguments do not fit its signature"),
            Self::Count { expected, actual } => write!(formatter, "returned {actual}, expected {expected}"),
            Self::Output { output, lane, offset, expected, actual } => write!(
                formatter,
                "`{output}` lane {lane}, byte {offset}: {actual:#010x}, expected {expected:#010x} \
                 (as floats, {:?} and {:?})",
                f32::from_bits(actual),
                f32::from_bits(expected),
            ),
        }
    }
}
