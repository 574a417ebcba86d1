//! Records the arguments that real frames give the kernels.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::Vectors;
use super::vectors::Vector;
use crate::table::AlignedBytes;
use crate::{Case, KernelTable, Signature};

/// Keeps each kernel's 1st, 2nd, 4th, 8th... call, so that a run of any length leaves a small, wide sample.
///
/// Give a world [`table`](Self::table), run some frames, then take the [`vectors`](Self::vectors).
#[derive(Clone, Default)]
pub struct Capture(Arc<Mutex<Vec<(&'static Signature, Case)>>>);

impl Capture {
    /// A table that records, and passes each call on to `inner`. Its calls allocate.
    pub fn table(&self, inner: &KernelTable) -> KernelTable {
        let mut table = inner.clone();
        let inner = Arc::new(inner.clone());
        for kernel in KernelTable::signatures() {
            let kept = self.0.clone();
            let inner = inner.clone();
            let calls = AtomicUsize::new(1);
            let record = move |params: &[u8], inputs: &[&[u8]], outputs: &mut [&mut [u8]]| {
                if calls.fetch_add(1, Ordering::Relaxed).is_power_of_two() {
                    let case = Case {
                        params: AlignedBytes::new(params),
                        inputs: inputs.iter().map(|input| AlignedBytes::new(input)).collect(),
                        outputs: outputs.iter().map(|output| AlignedBytes::new(output)).collect(),
                    };
                    kept.lock().unwrap_or_else(PoisonError::into_inner).push((kernel, case));
                }
                inner
                    .call_untyped(kernel.name, params, inputs, outputs)
                    .expect("the arguments of a typed call")
            };
            table.replace_untyped(kernel.name, Arc::new(record)).expect("a name from the table");
        }
        table
    }

    /// Takes the calls recorded so far, and works out the reference's results for them.
    pub fn vectors(&self) -> Vectors {
        let kept = core::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let reference = KernelTable::reference();
        Vectors::of(kept.into_iter().map(|(kernel, case)| Vector::new(&reference, kernel, case)))
    }
}

impl core::fmt::Debug for Capture {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.debug_struct("Capture").finish_non_exhaustive()
    }
}
