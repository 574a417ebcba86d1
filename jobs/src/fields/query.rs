//! Batched queries.

use core::hint::select_unpredictable;

use throng_kernels::KernelTable;

use super::{Field, FieldAnswer, FieldError, FieldKind, FieldQuery, compact, maps, paper};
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

    pub(crate) fn answer(
        &self,
        kernels: &KernelTable,
        queries: &[FieldQuery],
        answers: &mut [FieldAnswer],
        mut scratch: Scratch<'_>,
    ) {
        let read = match self.kind() {
            FieldKind::Paper => return paper::answer(self, kernels, queries, answers, scratch),
            FieldKind::Compact => return compact::answer(self, kernels, queries, answers, scratch),
            FieldKind::Depth if self.hybrid => maps::answer::<maps::HybridDepth>,
            FieldKind::Depth => maps::answer::<maps::Depth>,
            FieldKind::Exact => maps::answer::<maps::Exact>,
        };
        scratch.with::<{ maps::BYTES }, _>(|arena, _| read(self, kernels, queries, answers, arena));
    }
}

impl FieldAnswer {
    /// The reverse of `as u8`, from the low two bits.
    #[inline]
    pub(crate) fn from_code(code: u8) -> Self {
        [Self::Undecided, Self::Clear, Self::Blocked, Self::Undecided][usize::from(code % 4)]
    }

    /// For a network that believes the level to lie between `near` and `far`. In its unit 1 is the range, and a
    /// negative distance is of a target that is not finite.
    #[inline(always)]
    pub(super) fn between(distance: f32, near: f32, far: f32) -> Self {
        /// A depth above this means that nothing was hit.
        const NOTHING_HIT: f32 = 0.95;
        let in_range = distance < 1.0;
        let clear = (distance >= 0.0) & in_range & (distance < near);
        Self::new(clear, (distance >= 0.0) & (distance >= far) & (in_range | (far < NOTHING_HIT)))
    }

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
