//! The calls of Tracy's C API that tracy-client does not wrap.
//!
//! They exist only if the program has turned on tracy-client's `enable`, which no `cfg` here can see. So this module
//! has a stand-in for each, which does nothing, and a block that imports `sys::*` finds the real one first.
#![allow(unsafe_code, unused_imports)]

use std::ffi::{CString, c_char, c_void};
use std::marker::PhantomData;
use std::num::NonZeroU64;

use stand_ins::*;
use tracy_client::{Client, sys};

#[allow(dead_code, non_camel_case_types, clippy::missing_safety_doc)]
mod stand_ins {
    use std::ffi::{c_char, c_void};

    #[derive(Clone, Copy)]
    pub struct ___tracy_c_zone_context {
        pub active: i32,
    }
    type Context = ___tracy_c_zone_context;

    pub unsafe fn ___tracy_emit_zone_begin(_: *const c_void, _: i32) -> Context {
        Context { active: 0 }
    }
    pub unsafe fn ___tracy_emit_zone_value(_: Context, _: u64) {}
    pub unsafe fn ___tracy_emit_zone_end(_: Context) {}
    pub unsafe fn ___tracy_emit_memory_alloc_named(_: *const c_void, _: usize, _: *const c_char) {}
    pub unsafe fn ___tracy_emit_memory_free_named(_: *const c_void, _: *const c_char) {}
}

/// Carries the name of the context's type out of the block that can see it.
trait HasContext {
    type Context;
}

const _: () = {
    use sys::*;
    impl HasContext for Span {
        type Context = ___tracy_c_zone_context;
    }
};

type Context = <Span as HasContext>::Context;

/// Text that is kept for good, since the viewer asks for it by its address at any later time.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

// SAFETY: it points to leaked text that nothing writes.
unsafe impl Send for Text {}
// SAFETY: as above.
unsafe impl Sync for Text {}

impl Text {
    pub fn leak(text: &str) -> Self {
        Self(CString::new(text.replace('\0', " ")).unwrap_or_default().into_raw())
    }
}

/// Tracy's `___tracy_source_location_data`.
#[repr(C)]
pub struct SourceLocation {
    pub name: Text,
    pub function: Text,
    pub file: Text,
    pub line: u32,
    pub color: u32,
}

/// Tells one viewer from the next.
pub type Viewer = NonZeroU64;

/// An open zone, which closes when it is dropped. It stays on its thread.
pub struct Span {
    context: Context,
    _on_one_thread: PhantomData<*mut ()>,
}

impl Span {
    pub fn begin(_: &Client, location: &'static SourceLocation) -> Self {
        use sys::*;
        // SAFETY: the client is running, and the location is never freed.
        let context = unsafe { ___tracy_emit_zone_begin(std::ptr::from_ref(location).cast(), 1) };
        Self { context, _on_one_thread: PhantomData }
    }

    /// Who is sent the zone. A client that is not on demand keeps everything for the one viewer of its life.
    pub fn viewer(&self) -> Option<Viewer> {
        if self.context.active == 0 {
            return None;
        }
        let is_on_demand = size_of::<Context>() >= size_of::<[u64; 2]>();
        // SAFETY: on demand, an active context has the number of its connection after two 32-bit fields.
        let connection =
            is_on_demand.then(|| unsafe { (&raw const self.context).cast::<u64>().add(1).read() });
        Some(Viewer::MIN.saturating_add(connection.unwrap_or(0)))
    }

    pub fn emit_value(&self, value: u64) {
        use sys::*;
        // SAFETY: the zone is open, on this thread.
        unsafe { ___tracy_emit_zone_value(self.context, value) }
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        use sys::*;
        // SAFETY: the zone is open, on this thread, and is closed only here.
        unsafe { ___tracy_emit_zone_end(self.context) }
    }
}

/// The viewer gives up on a capture in which a pool has an address twice.
pub fn emit_allocation(_: &Client, pool: Text, address: usize, bytes: usize) {
    use sys::*;
    // SAFETY: the client is running, never reads the address, and can read the name for good.
    unsafe { ___tracy_emit_memory_alloc_named(address as *const c_void, bytes, pool.0) }
}

pub fn emit_free(_: &Client, pool: Text, address: usize) {
    use sys::*;
    // SAFETY: as for an allocation.
    unsafe { ___tracy_emit_memory_free_named(address as *const c_void, pool.0) }
}
