//! Kernel calls kept with their right answers.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use super::compare::{self, Outcome};
use super::{Difference, Failure, Mismatch, Origin, Passed};
use crate::{Case, KernelTable, Signature};

/// One call and what the reference made of it.
#[derive(Clone)]
pub(super) struct Vector {
    pub kernel: &'static Signature,
    pub case: Case,
    pub expected: Outcome,
}

impl fmt::Debug for Vector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Vector").field("kernel", &self.kernel.name).finish_non_exhaustive()
    }
}

impl Vector {
    /// A case that does not fit its kernel is found out by [`check`](Self::check).
    pub fn new(reference: &KernelTable, kernel: &'static Signature, case: Case) -> Self {
        Self { kernel, expected: compare::run(reference, kernel, &case).unwrap_or_default(), case }
    }

    pub fn check(&self, table: &KernelTable, origin: Origin) -> Option<Mismatch> {
        let difference = match compare::run(table, self.kernel, &self.case) {
            Some(actual) => compare::difference(self.kernel, &self.expected, &actual)?,
            None => Difference::Arguments,
        };
        Some(Mismatch {
            kernel: self.kernel.name,
            backend: table.name(),
            difference,
            origin,
            vector: self.clone(),
        })
    }

    fn bytes(&self) -> usize {
        self.case.inputs.iter().chain(&self.case.outputs).map(|slice| slice.bytes().len()).sum()
    }

    /// The least of a few timings.
    fn time(&self, table: &KernelTable, clock: &mut dyn FnMut() -> u64) -> u64 {
        let once = |_| {
            let mut case = self.case.clone();
            let inputs: Vec<_> = self.case.inputs.iter().map(|input| input.bytes()).collect();
            let mut outputs: Vec<_> = case.outputs.iter_mut().map(|output| output.bytes_mut()).collect();
            let start = clock();
            table.call_untyped(self.kernel.name, self.case.params.bytes(), &inputs, &mut outputs);
            clock().saturating_sub(start)
        };
        (0..3).map(once).min().unwrap_or(0)
    }
}

/// Kernel calls with the reference's results. They can be saved, and replayed on another machine or from C++.
#[derive(Clone, Debug, Default)]
pub struct Vectors {
    pub(super) calls: Vec<Vector>,
    /// The saved form of each call to a kernel that an earlier release had.
    pub(super) retired: Vec<Vec<u8>>,
}

impl Vectors {
    pub(super) fn of(calls: impl IntoIterator<Item = Vector>) -> Self {
        Self { calls: calls.into_iter().collect(), retired: Vec::new() }
    }
}

impl Vectors {
    /// One generated case at each of the suite's lengths, for every kernel.
    pub fn generate() -> Self {
        let reference = &KernelTable::reference();
        let cases = |kernel| super::lengths().map(move |len| super::generate(reference, kernel, len, 0));
        Self::of(KernelTable::signatures().flat_map(cases))
    }

    /// Adds another set's vectors after these.
    pub fn append(&mut self, other: Self) {
        self.calls.extend(other.calls);
        self.retired.extend(other.retired);
    }

    /// Those of one kernel.
    #[must_use]
    pub fn of_kernel(&self, name: &str) -> Self {
        Self::of(self.calls.iter().filter(|vector| vector.kernel.name == name).cloned())
    }

    /// How many calls there are.
    pub fn len(&self) -> usize {
        self.calls.len() + self.retired.len()
    }

    /// How many of them are to kernels that an earlier release had. They are kept, and not replayed.
    pub fn retired(&self) -> usize {
        self.retired.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Replays every call. A mismatch is the smallest failing call of the first kernel that has one.
    pub fn check(&self, table: &KernelTable) -> Result<Passed, Failure> {
        let mut passed = Passed::default();
        for kernel in KernelTable::signatures() {
            let mut calls: Vec<_> =
                self.calls.iter().enumerate().filter(|call| call.1.kernel.name == kernel.name).collect();
            calls.sort_by_key(|call| call.1.bytes());
            if let Some(mismatch) =
                calls.iter().find_map(|&(index, call)| call.check(table, Origin::Recorded { index }))
            {
                return Err(Failure::Mismatch(Box::new(mismatch)));
            }
            passed += Passed { kernels: usize::from(!calls.is_empty()), cases: calls.len() };
        }
        Ok(passed)
    }

    /// How many times faster than the references the table makes these calls. `clock` counts up in any fine unit.
    /// `None` if it did not move.
    pub fn speed_up(&self, table: &KernelTable, mut clock: impl FnMut() -> u64) -> Option<f64> {
        let reference = KernelTable::reference();
        let mut theirs = 0.0;
        let mut ours = 0.0;
        for vector in &self.calls {
            theirs += vector.time(&reference, &mut clock) as f64;
            ours += vector.time(table, &mut clock) as f64;
        }
        (ours > 0.0).then(|| theirs / ours)
    }
}
