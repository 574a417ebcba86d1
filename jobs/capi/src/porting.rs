//! Choosing and replacing kernels.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::ffi::{c_char, c_void};

use throng::kernels::UntypedKernel;
use throng::{Backend, KernelTable};

use crate::jobs::ThrongSpan;
use crate::status::{ThrongError, ThrongStatus, call, give, invalid, need, text};
use crate::types::Context;
use crate::world::{ThrongWorld, edit};

/// Every kernel, compiled for one back end. Any entry can be replaced.
pub struct ThrongKernels(pub(crate) KernelTable);

/// `backend` is "scalar", "wide", "avx2" or "avx512", or NULL for the best that this CPU has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_kernels_create(
    backend: *const c_char,
    kernels: Option<&mut *mut ThrongKernels>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let create = || {
        // SAFETY: the header's contract.
        let backend = if backend.is_null() {
            Backend::best()
        } else {
            // SAFETY: the header's contract.
            unsafe { text(backend, "backend") }?.parse().map_err(invalid)?
        };
        KernelTable::new(backend).map(ThrongKernels).map_err(invalid)
    };
    call(error, || give(kernels, create))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_kernels_destroy(kernels: Option<Box<ThrongKernels>>) {
    drop(kernels);
}

/// One call of a kernel. throng_kernels.h names and types its parts. Only the outputs may be written.
#[repr(C)]
pub struct ThrongKernelCall {
    pub params: *const c_void,
    pub inputs: *const ThrongSpan,
    pub input_count: usize,
    pub outputs: *const ThrongSpan,
    pub output_count: usize,
}

/// Returns the kernel's count, or 0 if it has none. Called from any thread, several at once.
pub type ThrongKernelFn =
    Option<unsafe extern "C" fn(context: *mut c_void, call: *const ThrongKernelCall) -> u32>;

struct HostKernel(Context, unsafe extern "C" fn(*mut c_void, *const ThrongKernelCall) -> u32);

/// More than any kernel has of inputs, or of outputs.
const MAX_ARGUMENTS: usize = 32;

impl UntypedKernel for HostKernel {
    fn call(&self, params: &[u8], inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> u32 {
        let [mut ins, mut outs] = [[ThrongSpan::from(&[0u8; 0][..]); MAX_ARGUMENTS]; 2];
        ins[..inputs.len()].iter_mut().zip(inputs).for_each(|(span, &bytes)| *span = bytes.into());
        outs[..outputs.len()]
            .iter_mut()
            .zip(&mut *outputs)
            .for_each(|(span, bytes)| *span = (&mut **bytes).into());
        let params = params.as_ptr().cast();
        let input_count = inputs.len();
        let output_count = outputs.len();
        let call = ThrongKernelCall {
            params,
            inputs: ins.as_ptr(),
            input_count,
            outputs: outs.as_ptr(),
            output_count,
        };
        // SAFETY: the header's contract.
        unsafe { (self.1)(self.0.0, &call) }
    }
}

/// Puts a hand-written function in place of the kernel called `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_kernels_replace(
    kernels: Option<&mut ThrongKernels>,
    name: *const c_char,
    function: ThrongKernelFn,
    context: *mut c_void,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || {
        let kernel = Arc::new(HostKernel(Context(context), need(function, "function")?));
        // SAFETY: the header's contract.
        need(kernels, "kernels")?.0.replace_untyped(unsafe { text(name, "name") }?, kernel).map_err(invalid)
    })
}

/// Copies the table into the world.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_kernels(
    world: Option<&mut ThrongWorld>,
    kernels: Option<&ThrongKernels>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| need(kernels, "kernels").map(|kernels| world.set_kernels(kernels.0.clone())))
}
