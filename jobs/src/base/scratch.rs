//! Working memory for code that runs both inside a job and outside any frame.

use throng_runtime::Arena;

/// Where large arrays go.
pub(crate) enum Scratch<'a> {
    /// A job's arena.
    Arena(Arena<'a>),
    /// The caller's stack, for a public call that has no arena and may not allocate.
    Stack,
}

#[repr(align(64))]
struct Lines<const BYTES: usize>([u8; BYTES]);

impl Scratch<'_> {
    /// For a callee.
    #[inline]
    pub(crate) fn reborrow(&mut self) -> Scratch<'_> {
        match self {
            Self::Arena(arena) => Scratch::Arena(arena.reborrow()),
            Self::Stack => Scratch::Stack,
        }
    }

    /// Lends `work` an arena of `BYTES`, a sum of [`Arena::bytes_for`], and scratch for its callees.
    #[inline]
    pub(crate) fn with<const BYTES: usize, R>(
        &mut self,
        work: impl FnOnce(Arena<'_>, Scratch<'_>) -> R,
    ) -> R {
        match self {
            Self::Arena(arena) => {
                let mut rest = arena.reborrow();
                work(Arena::new(rest.take_dirty(BYTES)), Scratch::Arena(rest))
            }
            Self::Stack => on_stack::<BYTES, R>(work),
        }
    }
}

/// Not inlined, so that a job does not reserve this stack.
#[inline(never)]
fn on_stack<const BYTES: usize, R>(work: impl FnOnce(Arena<'_>, Scratch<'_>) -> R) -> R {
    let mut lines = Lines([0; BYTES]);
    work(Arena::new(&mut lines.0), Scratch::Stack)
}
