//! Public calls that do arithmetic run in the standard floating-point mode, whatever the host's thread has.

use throng_runtime::FloatMode;

#[inline]
pub(crate) fn standard_floats<R>(work: impl FnOnce() -> R) -> R {
    FloatMode::STANDARD.run(work)
}

/// For a public iterator whose items take arithmetic. The host's code between them keeps its own mode.
#[derive(Clone)]
pub(crate) struct StandardItems<I> {
    items: I,
    /// Read once, since reading the mode costs more than most items.
    must_switch: bool,
}

impl<I> StandardItems<I> {
    #[inline]
    pub fn new(items: I) -> Self {
        Self { items, must_switch: FloatMode::current() != FloatMode::STANDARD }
    }
}

impl<I: Iterator> Iterator for StandardItems<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        if self.must_switch { standard_floats(|| self.items.next()) } else { self.items.next() }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for StandardItems<I> {}
