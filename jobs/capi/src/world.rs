//! Creating, growing and stepping a world.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_void;

use throng::{Capacity, Convention, Vec3, World, WorldDef};

use crate::convert::FromC;
use crate::executor::{ThrongExecutor, executor_of};
use crate::physics::{Callbacks, ThrongPhysics};
use crate::settings::{ThrongCapacity, ThrongWorldDef};
use crate::space::{Space, ThrongConvention};
use crate::status::{
    Listing, Outcome, ThrongError, ThrongStatus, answer, array, call, call_in_hosts_mode, give, need, refill,
};
use crate::types::{Context, ThrongText, ThrongVec3};

/// A crowd of agents and the frame that simulates them.
pub struct ThrongWorld {
    pub(crate) inner: World,
    pub(crate) space: Space,
    /// The last array of vectors that the host gave, in throng's axes and units.
    converted: Vec<Vec3>,
}

/// For a Rust host that hands its world to C code.
impl From<World> for ThrongWorld {
    fn from(world: World) -> Self {
        Self { inner: world, space: Space::default(), converted: Vec::new() }
    }
}

/// Runs `body` on the world behind a pointer.
#[inline]
pub(crate) fn read<'a>(
    world: Option<&'a ThrongWorld>,
    error: Option<&mut ThrongError>,
    body: impl FnOnce(&'a World) -> Outcome,
) -> ThrongStatus {
    call(error, || body(&need(world, "world")?.inner))
}

/// As [`read`], for a call that changes the world.
#[inline]
pub(crate) fn edit<'a>(
    world: Option<&'a mut ThrongWorld>,
    error: Option<&mut ThrongError>,
    body: impl FnOnce(&'a mut World) -> Outcome,
) -> ThrongStatus {
    call(error, || body(&mut need(world, "world")?.inner))
}

/// As [`edit`], for a call that takes an array of vectors. `convert` is the method that their kind needs.
pub(crate) unsafe fn edit_with_vectors(
    world: Option<&mut ThrongWorld>,
    (vectors, count, name): (*const ThrongVec3, usize, &str),
    convert: fn(Convention, Vec3) -> Vec3,
    error: Option<&mut ThrongError>,
    body: impl FnOnce(&mut World, &[Vec3]) -> Outcome,
) -> ThrongStatus {
    call(error, || {
        let ThrongWorld { inner, space, converted } = need(world, "world")?;
        // SAFETY: the header's contract.
        let vectors: &[Vec3] = bytemuck::cast_slice(unsafe { array(vectors, count, name) }?);
        if space.is_throngs() {
            return body(inner, vectors);
        }
        refill(converted, vectors.iter().map(|&vector| convert(space.0, vector)))?;
        body(inner, converted)
    })
}

/// Runs one frame on a world, with the host's executor and physics.
pub(crate) type Step<'a> = &'a dyn Fn(&mut World, f32) -> Result<(), throng::Error>;

/// As [`edit`], for a call that runs frames.
pub(crate) fn run_frames(
    world: Option<&mut ThrongWorld>,
    executor: Option<&ThrongExecutor>,
    physics: Option<&ThrongPhysics>,
    error: Option<&mut ThrongError>,
    body: impl FnOnce(&mut World, Step<'_>) -> Outcome,
) -> ThrongStatus {
    call_in_hosts_mode(error, || {
        let world = need(world, "world")?;
        let callbacks = physics.map(|physics| Callbacks::new(physics, world.space));
        let host = callbacks.as_ref().map(Callbacks::host).unwrap_or_default();
        body(&mut world.inner, &|world, dt| world.step_with_physics(dt, executor_of(executor), host))
    })
}

/// Holds a world's buffers, level, navigation meshes, shapes and field. A call that it refuses gives
/// `THRONG_STATUS_OUT_OF_MEMORY`, and changes nothing. No worker calls it, but a step may, before its frame starts, and
/// so does the thread of a `ThrongLevelEdit`. It must outlive the world and its edits.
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

/// Exactly the bytes that a new world of this definition takes from its allocator. Geometry and a field come on top.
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
    call(error, || give(world, || create(Space::default(), def, allocator)))
}

/// As `throng_world_create`, for a host with other axes or units. `allocator` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_world_create_in(
    convention: Option<&ThrongConvention>,
    def: Option<&ThrongWorldDef>,
    allocator: Option<&ThrongAllocator>,
    world: Option<&mut *mut ThrongWorld>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    call(error, || give(world, || create(Space::new(convention)?, def, allocator)))
}

fn create(
    space: Space,
    def: Option<&ThrongWorldDef>,
    allocator: Option<&ThrongAllocator>,
) -> Outcome<ThrongWorld> {
    let def = WorldDef::from_c(need(def, "def")?)?;
    let Some(host) = allocator else {
        return Ok(ThrongWorld { space, ..crate::host::new_world(&def)?.into() });
    };
    let allocate = need(host.allocate, "allocate")?;
    let release = need(host.release, "release")?;
    let allocator = Arc::new(HostAllocator { context: Context(host.context), allocate, release });
    let mut world = World::with_allocator(&def, allocator)?;
    world.keep_allocator_out_of_frames();
    Ok(ThrongWorld { space, ..world.into() })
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

/// Simulates `dt` seconds. A NULL `executor` is the calling thread; NULL `physics` is the built-in level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_step(
    world: Option<&mut ThrongWorld>,
    dt: f32,
    executor: Option<&ThrongExecutor>,
    physics: Option<&ThrongPhysics>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    run_frames(world, executor, physics, error, |world, step| Ok(step(world, dt)?))
}

/// How many frames have run.
#[unsafe(no_mangle)]
pub extern "C" fn throng_frame(world: Option<&ThrongWorld>) -> u64 {
    world.map_or(0, |world| world.inner.frame())
}

/// The same on every thread count, executor, back end and CPU.
#[unsafe(no_mangle)]
pub extern "C" fn throng_state_hash(world: Option<&ThrongWorld>) -> u64 {
    world.map_or(0, |world| world.inner.state_hash())
}

/// Whether one of the host's own jobs ran, in the last frame, on a thread that flushes denormals to zero.
#[unsafe(no_mangle)]
pub extern "C" fn throng_denormals_flushed(world: Option<&ThrongWorld>) -> bool {
    world.is_some_and(|world| world.inner.denormals_flushed())
}

/// Makes the point `origin` the new (0, 0, 0).
#[unsafe(no_mangle)]
pub extern "C" fn throng_shift_origin(
    world: Option<&mut ThrongWorld>,
    origin: ThrongVec3,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| Ok(world.shift_origin(space.inward(origin).into())?))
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
