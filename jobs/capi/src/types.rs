//! Small types that the whole API shares.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ffi::{c_char, c_void};

use bytemuck::{Pod, Zeroable};
use throng::{AgentId, Vec3};

/// Changes when a struct's layout does. Source that was written for an older one still compiles.
pub const THRONG_ABI_VERSION: u32 = 2;

/// In a count or an index: no value.
pub const THRONG_NONE: u32 = 4_294_967_295;

/// The library's `THRONG_ABI_VERSION`. Compare it with the header's after loading the shared library.
#[unsafe(no_mangle)]
pub extern "C" fn throng_abi_version() -> u32 {
    THRONG_ABI_VERSION
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ThrongVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl From<ThrongVec3> for Vec3 {
    fn from(vector: ThrongVec3) -> Self {
        bytemuck::cast(vector)
    }
}

/// A unit quaternion.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ThrongQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// Names an agent until it is despawned. 0 names none. The low 32 bits are its slot, an index
/// below the world's capacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct ThrongAgent {
    pub bits: u64,
}

impl From<ThrongAgent> for AgentId {
    fn from(agent: ThrongAgent) -> Self {
        Self::from_bits(agent.bits)
    }
}

/// UTF-8 that is not NUL-terminated. Print it with `%.*s`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ThrongText {
    pub chars: *const c_char,
    pub length: usize,
}

impl From<&str> for ThrongText {
    fn from(text: &str) -> Self {
        Self { chars: text.as_ptr().cast(), length: text.len() }
    }
}

/// The host's pointer, which is handed back to its callbacks.
#[derive(Clone, Copy)]
pub(crate) struct Context(pub(crate) *mut c_void);

// SAFETY: the header requires callbacks to be callable from any thread, and we never read through it.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

/// Bytes that the library made. Free them with `throng_bytes_destroy`.
pub struct ThrongBytes(pub(crate) Vec<u8>);

/// The first byte, valid until the bytes are destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_bytes_data(bytes: Option<&ThrongBytes>) -> *const u8 {
    bytes.map_or(core::ptr::null(), |bytes| bytes.0.as_ptr())
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_bytes_size(bytes: Option<&ThrongBytes>) -> usize {
    bytes.map_or(0, |bytes| bytes.0.len())
}

/// Like every `*_destroy`, it accepts NULL.
#[unsafe(no_mangle)]
pub extern "C" fn throng_bytes_destroy(bytes: Option<Box<ThrongBytes>>) {
    drop(bytes);
}
