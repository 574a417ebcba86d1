//! Batched queries.

use core::hint::select_unpredictable;

use throng_kernels::KernelTable;

use super::{Field, FieldAnswer, FieldError, FieldKind, FieldQuery, maps, networks};
use crate::base::{Scratch, standard_floats};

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
        standard_floats(|| {
            if queries.len() != answers.len() {
                return Err(FieldError::BatchLength { queries: queries.len(), answers: answers.len() });
            }
            self.answer(kernels, queries, answers, Scratch::Stack);
            Ok(())
        })
    }

    pub(super) fn answer(
        &self,
        kernels: &KernelTable,
        queries: &[FieldQuery],
        answers: &mut [FieldAnswer],
        mut scratch: Scratch<'_>,
    ) {
        let read = match self.kind() {
            FieldKind::Paper | FieldKind::Compact => {
                return networks::answer(self, kernels, queries, answers, scratch);
            }
            FieldKind::Depth if self.hybrid => maps::answer::<maps::HybridDepth>,
            FieldKind::Depth => maps::answer::<maps::Depth>,
            FieldKind::Exact => maps::answer::<maps::Exact>,
        };
        scratch.with::<{ maps::BYTES }, _>(|arena, _| read(self, kernels, queries, answers, arena));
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
