//! Running the frame on threads of our own.

use alloc::boxed::Box;
use core::ffi::c_void;

use throng::Executor;

use crate::executor::{ThrongExecutor, ThrongRun, run_of};
use crate::status::{Outcome, ThrongError, ThrongStatus, call, call_in_hosts_mode, give, invalid, need};

/// Threads of throng's own, for a host that has no job system.
pub struct ThrongPool(Box<dyn Executor + Send + Sync>);

#[cfg(feature = "std")]
fn start(threads: u32) -> Outcome<ThrongPool> {
    match threads {
        1..=256 => Ok(ThrongPool(Box::new(throng::Threaded::with_threads(threads as usize)))),
        _ => Err(invalid(format_args!("`threads` is {threads}, but must be from 1 to 256"))),
    }
}

#[cfg(not(feature = "std"))]
fn start(_: u32) -> Outcome<ThrongPool> {
    Err(invalid("a library built without std has no threads: give `throng_step` a `ThrongExecutor`"))
}

/// `threads` counts the one that calls `throng_step`: 1 to 256. A library built without std refuses.
#[unsafe(no_mangle)]
pub extern "C" fn throng_pool_create(
    threads: u32,
    pool: Option<&mut *mut ThrongPool>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || give(pool, || start(threads)))
}

/// An executor that is valid while the pool is.
#[unsafe(no_mangle)]
pub extern "C" fn throng_pool_executor(pool: Option<&ThrongPool>) -> ThrongExecutor {
    unsafe extern "C" fn execute(pool: *mut c_void, run: *const ThrongRun) {
        // SAFETY: the context was made from a pool just below, and the host keeps that alive.
        let (pool, run) = unsafe { (pool.cast::<ThrongPool>().as_ref(), run_of(run)) };
        call_in_hosts_mode(None, || {
            need(pool, "pool")?.0.execute(need(run, "run")?);
            Ok(())
        });
    }
    let context = pool.map_or(core::ptr::null(), core::ptr::from_ref).cast_mut().cast();
    ThrongExecutor { context, execute: Some(execute) }
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_pool_destroy(pool: Option<Box<ThrongPool>>) {
    drop(pool);
}
