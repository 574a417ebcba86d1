//! Error codes and messages, and the guard that stops unwinding at the boundary.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ffi::{CStr, c_char};

use throng::fields::FieldError;
use throng::runtime::{FloatMode, StoreError};
use throng::{Error, GeometryError};

/// How a call ended. Later releases may add codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum ThrongStatus {
    Ok = 0,
    /// A null pointer, a NaN, a number out of range, or a call that makes no sense now.
    InvalidArgument = 1,
    /// The agent does not exist, or lacks the part that the call needs.
    NoSuchAgent = 2,
    /// A capacity is used up. The message names the setting.
    Full = 3,
    /// A bulk write took its good rows and refused the rest.
    RowsRefused = 4,
    OutOfMemory = 5,
    /// The edited graph has a cycle or a conflict.
    BadGraph = 6,
    /// Saved bytes are damaged, or belong to another world.
    BadData = 7,
    /// A job failed. The world refuses to step until it is restored.
    JobFailed = 8,
    /// A fault in throng. Restore the world or destroy it.
    Internal = 9,
    /// A kernel does not match its reference.
    Nonconforming = 10,
    /// The world has no navigation mesh, or not the one that was named.
    NoNavMesh = 11,
}

/// Why a call failed. Untouched by one that succeeds.
#[repr(C)]
pub struct ThrongError {
    pub status: ThrongStatus,
    /// NUL-terminated UTF-8.
    pub message: [c_char; 508],
}

pub(crate) struct Failure(ThrongStatus, String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

pub(crate) fn invalid(message: impl ToString) -> Failure {
    Failure(ThrongStatus::InvalidArgument, message.to_string())
}

pub(crate) fn bad_data(message: impl ToString) -> Failure {
    Failure(ThrongStatus::BadData, message.to_string())
}

pub(crate) fn rows_refused(message: impl ToString) -> Failure {
    Failure(ThrongStatus::RowsRefused, message.to_string())
}

pub(crate) fn nonconforming(message: impl ToString) -> Failure {
    Failure(ThrongStatus::Nonconforming, message.to_string())
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::StaleAgent(_) | Error::MissingPart { .. } => ThrongStatus::NoSuchAgent,
            Error::NoNavMesh | Error::UnknownNavMesh(_) => ThrongStatus::NoNavMesh,
            Error::Full { .. } => ThrongStatus::Full,
            Error::Rows(_) => ThrongStatus::RowsRefused,
            _ if error.is_out_of_memory() => ThrongStatus::OutOfMemory,
            Error::Graph(_) | Error::UnknownJob(_) | Error::BuiltInJob(_) => ThrongStatus::BadGraph,
            Error::Format(_)
            | Error::Field(_)
            | Error::OtherWorld { .. }
            | Error::Store(StoreError::Mismatch(_)) => ThrongStatus::BadData,
            Error::JobPanicked(_) | Error::Poisoned | Error::BrokenInvariant(_) => ThrongStatus::JobFailed,
            _ => ThrongStatus::InvalidArgument,
        };
        Self(status, error.to_string())
    }
}

impl From<GeometryError> for Failure {
    fn from(error: GeometryError) -> Self {
        Error::from(error).into()
    }
}

impl From<FieldError> for Failure {
    fn from(error: FieldError) -> Self {
        if matches!(error, FieldError::OutOfMemory(_)) { Error::from(error).into() } else { bad_data(error) }
    }
}

/// Runs the body of an exported function, in the standard floating-point mode.
#[inline]
pub(crate) fn call(error: Option<&mut ThrongError>, body: impl FnOnce() -> Outcome) -> ThrongStatus {
    FloatMode::STANDARD.run(|| call_in_hosts_mode(error, body))
}

/// For a function that runs a frame, whose callbacks must find the host's mode.
#[inline]
pub(crate) fn call_in_hosts_mode(
    error: Option<&mut ThrongError>,
    body: impl FnOnce() -> Outcome,
) -> ThrongStatus {
    match guarded(body).flatten() {
        Ok(()) => ThrongStatus::Ok,
        Err(failure) => report(error, failure),
    }
}

/// Turns a panic into a failure.
#[cfg(feature = "std")]
#[inline]
pub(crate) fn guarded<T>(body: impl FnOnce() -> T) -> Outcome<T> {
    std::panic::catch_unwind(core::panic::AssertUnwindSafe(body)).map_err(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Failure(ThrongStatus::Internal, alloc::format!("panic: {}", text.unwrap_or("no message")))
    })
}

/// A panic goes to `throng_host_panic`, and does not come back.
#[cfg(not(feature = "std"))]
#[inline]
pub(crate) fn guarded<T>(body: impl FnOnce() -> T) -> Outcome<T> {
    Ok(body())
}

#[cold]
fn report(error: Option<&mut ThrongError>, Failure(status, text): Failure) -> ThrongStatus {
    if let Some(error) = error {
        *error = ThrongError { status, message: [0; _] };
        write_text(&mut error.message, &text);
    }
    status
}

/// Writes as many whole characters as fit, and a NUL.
pub(crate) fn write_text(out: &mut [c_char], text: &str) {
    let Some(room) = out.len().checked_sub(1) else { return };
    let bytes = text[..text.floor_char_boundary(room)].bytes().chain([0]);
    out.iter_mut().zip(bytes).for_each(|(out, byte)| *out = byte as c_char);
}

#[inline]
pub(crate) fn need<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| invalid(format_args!("`{name}` is null")))
}

fn check_array<T>(items: *const T, count: usize, name: &str) -> Outcome {
    let plausible = !items.is_null() && items.is_aligned() && count <= isize::MAX as usize / size_of::<T>();
    plausible
        .then_some(())
        .ok_or_else(|| invalid(format_args!("`{name}` is null or misaligned, or its count is too large")))
}

pub(crate) unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(items, count, name)?;
    // SAFETY: the header's contract.
    Ok(unsafe { core::slice::from_raw_parts(items, count) })
}

/// A copy of the items, or an error if there is no memory for one.
pub(crate) fn copy_of<T>(items: impl ExactSizeIterator<Item = T>) -> Outcome<Vec<T>> {
    let mut copy = Vec::new();
    refill(&mut copy, items)?;
    Ok(copy)
}

pub(crate) fn refill<T>(vec: &mut Vec<T>, items: impl ExactSizeIterator<Item = T>) -> Outcome {
    vec.clear();
    let refused = |_| Failure(ThrongStatus::OutOfMemory, "no memory for a copy of the input".into());
    vec.try_reserve(items.len()).map_err(refused)?;
    vec.extend(items);
    Ok(())
}

/// The caller's array for results, set to defaults since it may be uninitialised.
pub(crate) unsafe fn array_to_fill<'a, T: Default>(
    items: *mut T,
    count: usize,
    name: &str,
) -> Outcome<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(items, count, name)?;
    // SAFETY: the header's contract.
    unsafe {
        (0..count).for_each(|index| items.add(index).write(T::default()));
        Ok(core::slice::from_raw_parts_mut(items, count))
    }
}

pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    check_array(text, 1, name)?;
    // SAFETY: the header's contract.
    unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| invalid(format_args!("`{name}` is not UTF-8")))
}

/// The caller's array for results, which may be uninitialised.
pub(crate) struct Listing<'a, T> {
    room: &'a mut [core::mem::MaybeUninit<T>],
    count: usize,
}

impl<T> Listing<'_, T> {
    pub(crate) unsafe fn new(items: *mut T, capacity: usize) -> Outcome<Self> {
        if capacity == 0 {
            return Ok(Self { room: &mut [], count: 0 });
        }
        check_array(items, capacity, "the array for results")?;
        // SAFETY: the header's contract.
        Ok(Self { room: unsafe { core::slice::from_raw_parts_mut(items.cast(), capacity) }, count: 0 })
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        if let Some(place) = self.room.get_mut(self.count) {
            place.write(item);
        }
        self.count += 1;
    }

    /// Appends `items`, and reports how many there have been in all.
    pub(crate) fn finish(mut self, items: impl IntoIterator<Item = T>, count: Option<&mut usize>) -> Outcome {
        let count = need(count, "count")?;
        items.into_iter().for_each(|item| self.push(item));
        *count = self.count;
        Ok(())
    }
}

/// Hands a new object to the caller.
pub(crate) fn give<T>(out: Option<&mut *mut T>, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    let out = need(out, "the pointer for the result")?;
    *out = Box::into_raw(Box::new(make()?));
    Ok(())
}

/// Writes a result. The pointer is checked first, so that a null one changes nothing.
#[inline]
pub(crate) fn answer<T>(out: Option<&mut T>, make: impl FnOnce() -> Outcome<T>) -> Outcome {
    let out = need(out, "the pointer for the result")?;
    *out = make()?;
    Ok(())
}
