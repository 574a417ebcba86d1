//! Creating, growing and stepping a world.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_void;

use throng::{Capacity, World, WorldDef};

use crate::convert::FromC;
use crate::executor::{ThrongExecutor, executor_of};
use crate::physics::{Callbacks, ThrongPhysics};
use crate::settings::{ThrongCapacity, ThrongWorldDef};
use crate::status::{Listing, Outcome, ThrongError, ThrongStatus, answer, call, give, need};
use crate::types::{Context, ThrongText, ThrongVec3};

/// A crowd of agents and the frame that simulates them.
pub struct ThrongWorld(pub(crate) World);

/// For a Rust host that hands its world to C code.
impl From<World> for ThrongWorld {
    fn from(world: World) -> Self {
        Self(world)
    }
}

/// Runs `body` on the world behind a pointer.
#[inline]
pub(crate) fn read<'a>(
    world: Option<&'a ThrongWorld>,
    error: Option<&mut ThrongError>,
    body: impl FnOnce(&'a World) -> Outcome,
) -> ThrongStatus {
    call(error, || body(&need(world, "world")?.0))
}

/// As [`read`], for a call that changes the world.
#[inline]
pub(crate) fn edit<'a>(
    world: Option<&'a mut ThrongWorld>,
    error: Option<&mut ThrongError>,
    body: impl FnOnce(&'a mut World) -> Outcome,
) -> ThrongStatus {
    call(error, || body(&mut need(world, "world")?.0))
}

/// The source of a world's buffers. It is called only while the world is created, grown or destroyed,
/// or gains a buffer, and never by a worker. A step may grow the world before its frame starts.
/// Assets, snapshots and bookkeeping come from the C runtime's heap.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongAllocator {
    pub context: *mut c_void,
    /// Returns NULL if there is no room.
    pub allocate:
        Option<unsafe extern "C" fn(context: *mut c_void, size: usize, alignment: usize) -> *mut c_void>,
    pub release: Option<unsafe extern "C" fn(context: *mut c_void, memory: *mut c_void, size: usize)>,
}

struct HostAllocator {
    context: Context,
    allocate: unsafe extern "C" fn(*mut c_void, usize, usize) -> *mut c_void,
    release: unsafe extern "C" fn(*mut c_void, *mut c_void, usize),
}

// SAFETY: the header asks the same of the host's functions, and a misaligned block is given back.
unsafe impl GlobalAlloc for HostAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the header's contract.
        let memory: *mut u8 =
            unsafe { (self.allocate)(self.context.0, layout.size(), layout.align()) }.cast();
        if !memory.addr().is_multiple_of(layout.align()) {
            // SAFETY: it has just come from this allocator.
            unsafe { self.dealloc(memory, layout) };
            return core::ptr::null_mut();
        }
        memory
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the header's contract.
        unsafe { (self.release)(self.context.0, memory.cast(), layout.size()) }
    }
}

/// Exactly the bytes that a world of this definition takes from its allocator.
#[unsafe(no_mangle)]
pub extern "C" fn throng_memory_needs(
    def: Option<&ThrongWorldDef>,
    bytes: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || answer(bytes, || Ok(WorldDef::from_c(need(def, "def")?)?.memory_needs()?)))
}

/// `allocator` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_create(
    def: Option<&ThrongWorldDef>,
    allocator: Option<&ThrongAllocator>,
    world: Option<&mut *mut ThrongWorld>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let create = || {
        let def = WorldDef::from_c(need(def, "def")?)?;
        let Some(host) = allocator else { return Ok(ThrongWorld(World::new(&def)?)) };
        let allocate = need(host.allocate, "allocate")?;
        let release = need(host.release, "release")?;
        let allocator = Arc::new(HostAllocator { context: Context(host.context), allocate, release });
        let mut world = World::with_allocator(&def, allocator)?;
        world.keep_allocator_out_of_frames();
        Ok(ThrongWorld(world))
    };
    call(error, || give(world, create))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_world_destroy(world: Option<Box<ThrongWorld>>) {
    drop(world);
}

/// Makes room for more. Nothing can shrink.
#[unsafe(no_mangle)]
pub extern "C" fn throng_grow(
    world: Option<&mut ThrongWorld>,
    capacity: Option<&ThrongCapacity>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.grow(Capacity::from_c(need(capacity, "capacity")?)?)?))
}

pub(crate) fn step(
    world: &mut World,
    dt: f32,
    executor: Option<&ThrongExecutor>,
    physics: Option<&ThrongPhysics>,
) -> Result<(), throng::Error> {
    let callbacks = physics.map(Callbacks::new);
    world.step_with_physics(
        dt,
        executor_of(executor),
        callbacks.as_ref().map(Callbacks::host).unwrap_or_default(),
    )
}

/// Simulates `dt` seconds. A NULL `executor` is the calling thread; NULL `physics` is the built-in level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_step(
    world: Option<&mut ThrongWorld>,
    dt: f32,
    executor: Option<&ThrongExecutor>,
    physics: Option<&ThrongPhysics>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(step(world, dt, executor, physics)?))
}

/// How many frames have run.
#[unsafe(no_mangle)]
pub extern "C" fn throng_frame(world: Option<&ThrongWorld>) -> u64 {
    world.map_or(0, |world| world.0.frame())
}

/// The same on every thread count, executor, back end and CPU.
#[unsafe(no_mangle)]
pub extern "C" fn throng_state_hash(world: Option<&ThrongWorld>) -> u64 {
    world.map_or(0, |world| world.0.state_hash())
}

/// Whether part of the last frame ran on a thread that flushes denormals to zero.
#[unsafe(no_mangle)]
pub extern "C" fn throng_denormals_flushed(world: Option<&ThrongWorld>) -> bool {
    world.is_some_and(|world| world.0.denormals_flushed())
}

/// Makes the point `origin` the new (0, 0, 0).
#[unsafe(no_mangle)]
pub extern "C" fn throng_shift_origin(
    world: Option<&mut ThrongWorld>,
    origin: ThrongVec3,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.shift_origin(origin.into())?))
}

/// Puts all rows in spatial order at once, for a loading screen.
#[unsafe(no_mangle)]
pub extern "C" fn throng_sort_rows(
    world: Option<&mut ThrongWorld>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        world.sort_rows();
        Ok(())
    })
}

/// Something did not fit in the last frame.
#[repr(C)]
pub struct ThrongOverflow {
    pub what: ThrongText,
    pub count: u64,
    /// The field of `ThrongWorldDef` to raise.
    pub setting: ThrongText,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_overflows(
    world: Option<&ThrongWorld>,
    overflows: *mut ThrongOverflow,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| {
        // SAFETY: the header's contract.
        let mut listing = unsafe { Listing::new(overflows, capacity) }?;
        world.overflows(|it| {
            listing.push(ThrongOverflow { what: it.what.into(), count: it.count, setting: it.setting.into() })
        });
        listing.finish([], count)
    })
}

/// One of the last frame's counters.
#[repr(C)]
pub struct ThrongCounter {
    pub name: ThrongText,
    pub value: f64,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_counters(
    world: Option<&ThrongWorld>,
    counters: *mut ThrongCounter,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| {
        // SAFETY: the header's contract.
        let mut listing = unsafe { Listing::new(counters, capacity) }?;
        world.counters(|name, value| listing.push(ThrongCounter { name: name.into(), value }));
        listing.finish([], count)
    })
}
