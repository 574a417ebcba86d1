//! Proving a port: kernels against their references and against a PC's vectors, and whole frames against a PC's.

use core::ffi::c_char;

use throng::kernels::conform::{self, Failure, Passed};
use throng::{KernelTable, Recording, Serial};

use crate::executor::{ThrongExecutor, executor_of};
use crate::porting::ThrongKernels;
use crate::status::{
    Outcome, ThrongError, ThrongStatus, answer, array, bad_data, call, call_in_hosts_mode, give, invalid,
    need, nonconforming, text,
};
use crate::trial;
use crate::types::ThrongBytes;

fn verdict(checked: Result<Passed, Failure>) -> Outcome<Passed> {
    checked.map_err(|failure| match failure {
        Failure::UnknownKernel(_) => invalid(failure),
        Failure::Vectors(_) => bad_data(failure),
        _ => nonconforming(failure),
    })
}

/// Checks every kernel against its reference, bit for bit. A failure's message names the kernel,
/// the lane and the smallest input.
#[unsafe(no_mangle)]
pub extern "C" fn throng_conform(
    kernels: Option<&ThrongKernels>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || verdict(conform::check(&need(kernels, "kernels")?.0)).map(drop))
}

/// As `throng_conform`, for the one kernel called `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_conform_kernel(
    kernels: Option<&ThrongKernels>,
    name: *const c_char,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || {
        // SAFETY: the header's contract.
        let name = unsafe { text(name, "name") }?;
        verdict(conform::check_kernel(&need(kernels, "kernels")?.0, name)).map(drop)
    })
}

/// The suite's inputs and expected outputs, in the form that docs/porting.md describes.
#[unsafe(no_mangle)]
pub extern "C" fn throng_conform_vectors(
    bytes: Option<&mut *mut ThrongBytes>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || give(bytes, || Ok(ThrongBytes(conform::export_vectors()))))
}

/// What `throng_check_vectors` replayed.
#[repr(C)]
pub struct ThrongPassed {
    pub kernels: usize,
    pub calls: usize,
}

/// Replays vectors that `throng_conform_vectors` or `throng conform --export` made on a PC. A failure's message is
/// as for `throng_conform`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_check_vectors(
    kernels: Option<&ThrongKernels>,
    vectors: *const u8,
    size: usize,
    passed: Option<&mut ThrongPassed>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let check = || {
        // SAFETY: the header's contract.
        let vectors = unsafe { array(vectors, size, "vectors") }?;
        match verdict(conform::check_vectors(&need(kernels, "kernels")?.0, vectors))? {
            Passed { cases: 0, .. } => Err(bad_data("the vectors have no call to a kernel of this release")),
            Passed { kernels, cases, .. } => Ok(ThrongPassed { kernels, calls: cases }),
        }
    };
    call(error, || answer(passed, check))
}

/// Runs a built-in scene on the scalar references, and records a hash of what each job wrote in each frame.
#[unsafe(no_mangle)]
pub extern "C" fn throng_conform_frames(
    bytes: Option<&mut *mut ThrongBytes>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let record = || Ok(ThrongBytes(trial::record(&KernelTable::reference(), &Serial)?.to_bytes()));
    call(error, || give(bytes, record))
}

/// Runs that scene on `kernels` and `executor`, which may be NULL, and compares it with what the same release's
/// `throng_conform_frames` made on a PC. A failure's message names the first frame, job and buffer that differ.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_check_frames(
    kernels: Option<&ThrongKernels>,
    executor: Option<&ThrongExecutor>,
    frames: *const u8,
    size: usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call_in_hosts_mode(error, || {
        // SAFETY: the header's contract.
        let expected = Recording::from_bytes(unsafe { array(frames, size, "frames") }?)?;
        if expected.state_hashes().len() != trial::FRAMES {
            return Err(bad_data("`frames` is not from this release's `throng_conform_frames`"));
        }
        let actual = trial::record(&need(kernels, "kernels")?.0, executor_of(executor))?;
        expected.diff(&actual)?.map_or(Ok(()), |parted| Err(nonconforming(parted)))
    })
}
