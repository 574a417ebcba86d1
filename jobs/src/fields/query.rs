//! Batched queries.

use core::hint::select_unpredictable;

use throng_kernels::KernelTable;

use super::{Field, FieldAnswer, FieldError, FieldKind, FieldQuery, maps, networks};

/// Starts on a cache line, so that no vector load is split.
#[repr(align(64))]
pub(super) struct Aligned<T>(pub T);

impl Field {
    /// Answers each query, without allocating and with under 48 KB of stack.
    ///
    /// An answer depends only on its own query, and is the same on every back end. It is undecided if the
    /// source is unknown or not loaded, the target is not finite, the line is clear as far as the
    /// [`range`](Self::range) but goes on, or a [hybrid](Self::set_hybrid) is in doubt. Moving obstacles are no
    /// part of a field. Batches of 256 or more are fastest.
    pub fn query(
        &self,
        kernels: &KernelTable,
        queries: &[FieldQuery],
        answers: &mut [FieldAnswer],
    ) -> Result<(), FieldError> {
        if queries.len() != answers.len() {
            return Err(FieldError::BatchLength { queries: queries.len(), answers: answers.len() });
        }
        self.answer(kernels, queries, answers);
        Ok(())
    }

    pub(super) fn answer(&self, kernels: &KernelTable, queries: &[FieldQuery], answers: &mut [FieldAnswer]) {
        match self.kind() {
            FieldKind::Paper | FieldKind::Compact => networks::answer(self, kernels, queries, answers),
            FieldKind::Depth if self.hybrid => {
                maps::answer::<maps::HybridDepth>(self, kernels, queries, answers)
            }
            FieldKind::Depth => maps::answer::<maps::Depth>(self, kernels, queries, answers),
            FieldKind::Exact => maps::answer::<maps::Exact>(self, kernels, queries, answers),
        }
    }
}

impl FieldAnswer {
    /// Without a branch, since answers are unpredictable. Clear wins if both are set.
    #[inline(always)]
    pub(super) fn new(clear: bool, blocked: bool) -> Self {
        select_unpredictable(
            clear,
            Self::Clear,
            select_unpredictable(blocked, Self::Blocked, Self::Undecided),
        )
    }
}
