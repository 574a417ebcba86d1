//! Reading buffers with one piece of code, inside a job or between frames.

use bytemuck::Pod;

use crate::{Buffer, JobContext, Store};

/// Where buffers can be read: a [`Store`], or a job that has declared them.
pub trait Source {
    /// A buffer's elements; for a column, those of the live rows.
    fn slice<T: Pod>(&self, buffer: Buffer<T>) -> &[T];
}

impl Source for Store {
    #[inline]
    fn slice<T: Pod>(&self, buffer: Buffer<T>) -> &[T] {
        self.get(buffer)
    }
}

impl Source for JobContext<'_> {
    #[inline]
    fn slice<T: Pod>(&self, buffer: Buffer<T>) -> &[T] {
        self.read(buffer)
    }
}
