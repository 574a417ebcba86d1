//! A bump allocator over borrowed bytes, in place of large arrays on the stack.

use core::any::type_name;
use core::{fmt, mem};

use bytemuck::Pod;

/// The size of the arena that [`JobContext::arena`](crate::JobContext::arena) gives a chunk.
pub const ARENA_BYTES: usize = 128 * 1024;

/// Hands out scratch from the front of a run of bytes. Each take starts on a cache line.
///
/// Taking more than is left panics, as indexing does. In a job, that fails the frame.
///
/// ```
/// use throng_runtime::Arena;
///
/// fn sum_of_squares(values: &[u32], mut arena: Arena<'_>) -> u32 {
///     let squares = arena.take_dirty::<u32>(values.len());
///     squares.iter_mut().zip(values).for_each(|(square, value)| *square = value * value);
///     squares.iter().sum()
/// }
///
/// let mut bytes = [0; 1024];
/// let mut arena = Arena::new(&mut bytes);
/// let values = arena.take::<u32>(100);
/// values[7] = 3;
/// for _ in 0..1000 {
///     assert_eq!(sum_of_squares(values, arena.reborrow()), 9);
/// }
/// ```
pub struct Arena<'a> {
    /// Starts on a cache line and holds whole lines, unless it is empty.
    free: &'a mut [u8],
}

impl<'a> Arena<'a> {
    /// Bytes. Every take is aligned to this, and uses a multiple of it.
    pub const ALIGNMENT: usize = 64;

    /// An arena over the whole cache lines of `bytes`.
    #[inline]
    pub fn new(bytes: &'a mut [u8]) -> Self {
        let skip = (bytes.as_ptr().addr().wrapping_neg() % Self::ALIGNMENT).min(bytes.len());
        let len = (bytes.len() - skip) / Self::ALIGNMENT * Self::ALIGNMENT;
        Self { free: &mut bytes[skip..skip + len] }
    }

    /// The bytes that a take of `len` elements uses. Unaligned memory needs [`ALIGNMENT`](Self::ALIGNMENT)
    /// more than the sum of its takes.
    #[inline]
    pub const fn bytes_for<T>(len: usize) -> usize {
        size_of::<T>().saturating_mul(len).div_ceil(Self::ALIGNMENT).saturating_mul(Self::ALIGNMENT)
    }

    /// The bytes that are left.
    #[inline]
    pub fn remaining(&self) -> usize {
        self.free.len()
    }

    /// An arena over what is left, for a callee. What that takes is free again when the borrow ends.
    #[inline]
    pub fn reborrow(&mut self) -> Arena<'_> {
        Arena { free: self.free }
    }

    /// `len` zeroed elements.
    #[inline]
    #[track_caller]
    pub fn take<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        let elements = self.take_dirty(len);
        bytemuck::fill_zeroes(elements);
        elements
    }

    /// `len` elements that hold whatever was there, which varies with timing. No result may depend on it.
    #[inline]
    #[track_caller]
    pub fn take_dirty<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= Arena::ALIGNMENT) };
        if len == 0 {
            return &mut [];
        }
        let bytes = Self::bytes_for::<T>(len);
        if bytes > self.free.len() {
            refuse(len, type_name::<T>(), self.free.len());
        }
        let (taken, rest) = mem::take(&mut self.free).split_at_mut(bytes);
        self.free = rest;
        bytemuck::cast_slice_mut(&mut taken[..len * size_of::<T>()])
    }

    /// One zeroed value, which may be an array.
    #[inline]
    #[track_caller]
    pub fn take_one<T: Pod>(&mut self) -> &'a mut T {
        &mut self.take(1)[0]
    }

    /// One value, left as [`take_dirty`](Self::take_dirty) leaves it.
    #[inline]
    #[track_caller]
    pub fn take_one_dirty<T: Pod>(&mut self) -> &'a mut T {
        &mut self.take_dirty(1)[0]
    }
}

impl fmt::Debug for Arena<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arena").field("remaining", &self.remaining()).finish()
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn refuse(len: usize, element: &str, remaining: usize) -> ! {
    panic!("the arena has {remaining} bytes left, too few for {len} of `{element}`")
}
