//! What the host defines in place of Rust's standard library.

use core::ffi::{c_char, c_void};

use throng::{Error, World, WorldDef};

unsafe extern "C" {
    /// The host defines the three `throng_host_*` functions if it links a library built without std. They may be
    /// called from any thread. This one is the heap for all that no `ThrongAllocator` covers. `size` is never 0,
    /// `alignment` is a power of two, and NULL means that there is no room.
    pub fn throng_host_allocate(size: usize, alignment: usize) -> *mut c_void;

    /// Takes back a block, with the size and the alignment that were asked for.
    pub fn throng_host_release(memory: *mut c_void, size: usize, alignment: usize);

    /// Reports a fault in throng, with its place in the source. It must not return.
    pub fn throng_host_panic(message: *const c_char);
}

/// A world that was given no allocator of its own.
pub(crate) fn new_world(def: &WorldDef) -> Result<World, Error> {
    #[cfg(not(feature = "std"))]
    return World::with_allocator(def, alloc::sync::Arc::new(without_std::HostHeap));
    #[cfg(feature = "std")]
    World::new(def)
}

#[cfg(not(feature = "std"))]
mod without_std {
    use core::alloc::{GlobalAlloc, Layout};
    use core::fmt::Write;

    use arrayvec::ArrayString;
    use linked_list_allocator::LockedHeap;

    use super::{throng_host_allocate, throng_host_panic, throng_host_release};

    /// Names, lists of jobs and error messages cannot report a refusal. When the host has no room for a block of up
    /// to `SMALL` bytes, it comes from the reserve, which holds that bookkeeping for a whole world.
    const SMALL: usize = 128 * 1024;
    const RESERVE_BYTES: usize = 1024 * 1024;

    static mut RESERVE: [u8; RESERVE_BYTES] = [0; _];

    struct HeapWithReserve(LockedHeap);

    #[global_allocator]
    static HEAP: HeapWithReserve = HeapWithReserve(LockedHeap::empty());

    // SAFETY: a block's address tells which of the two heaps it goes back to.
    unsafe impl GlobalAlloc for HeapWithReserve {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            // SAFETY: the caller's promises are passed on.
            let memory = unsafe { HostHeap.alloc(layout) };
            if !memory.is_null() || layout.size() > SMALL {
                return memory;
            }
            let mut reserve = self.0.lock();
            if reserve.size() == 0 {
                // SAFETY: this happens once, under the lock, and nothing else uses the bytes.
                unsafe { reserve.init((&raw mut RESERVE).cast(), RESERVE_BYTES) };
            }
            reserve.allocate_first_fit(layout).map_or(core::ptr::null_mut(), |block| block.as_ptr())
        }

        unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
            let is_reserved = memory.addr().wrapping_sub((&raw const RESERVE).addr()) < RESERVE_BYTES;
            // SAFETY: it came from that heap, with this layout.
            unsafe {
                if is_reserved { self.0.dealloc(memory, layout) } else { HostHeap.dealloc(memory, layout) }
            }
        }
    }

    pub(super) struct HostHeap;

    // SAFETY: the header asks the same of the host's functions.
    unsafe impl GlobalAlloc for HostHeap {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            // SAFETY: the header's contract.
            let memory = unsafe { throng_host_allocate(layout.size(), layout.align()) };
            assert!(
                memory.addr().is_multiple_of(layout.align()),
                "`throng_host_allocate` misaligned a block"
            );
            memory.cast()
        }

        unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
            // SAFETY: the header's contract.
            unsafe { throng_host_release(memory.cast(), layout.size(), layout.align()) }
        }
    }

    #[panic_handler]
    fn panic(panic: &core::panic::PanicInfo<'_>) -> ! {
        // On the stack, since the heap may be what failed. A message that is too long is cut short.
        let mut message = ArrayString::<512>::new();
        let _ = write!(message, "{panic}");
        if message.is_full() {
            message.pop();
        }
        message.push('\0');
        loop {
            // SAFETY: the message ends in a NUL.
            unsafe { throng_host_panic(message.as_ptr().cast()) }
        }
    }

    /// A prebuilt `core` names this in its unwinding tables. Nothing unwinds, so nothing calls it.
    /// cbindgen:ignore
    #[unsafe(no_mangle)]
    extern "C" fn rust_eh_personality() {}
}
