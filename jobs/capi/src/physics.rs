//! The host's physics, answering rays and sweeps in batches.

use core::ffi::c_void;
use core::mem::offset_of;

use arrayvec::ArrayVec;
use throng::controller::{CapsuleSweep, SweepHit, SweepPhysics};
use throng::runtime::FloatMode;
use throng::{Blocker, HostPhysics, Ray, RayHit, RayPhysics, Surface};

use crate::convert::{ToC, mirror_result};
use crate::space::{Space, spatial};
use crate::types::{Context, ThrongVec3};

/// What lies strictly between the ends blocks it.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ThrongRay {
    pub from: ThrongVec3,
    /// The layers of static geometry that block it. 0 skips the level.
    pub level_layers: u32,
    pub to: ThrongVec3,
    /// The layers of moving things that block it.
    pub obstacle_layers: u32,
    /// A thing with one of these as its user data does not block it. 0 matches nothing.
    pub ignore: [u64; 2],
}

spatial!(ThrongRay { from: vector, to: vector });

/// A ray that everything blocks.
#[unsafe(no_mangle)]
pub extern "C" fn throng_ray(from: ThrongVec3, to: ThrongVec3) -> ThrongRay {
    bytemuck::cast(Ray::new(from.into(), to.into()))
}

/// The first thing along a ray.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ThrongRayHit {
    /// The share of the ray before the hit, 0 to 1. Anything else is a miss.
    pub fraction: f32,
    pub normal: ThrongVec3,
    /// From the host: any number. From `throng_cast_ray`: the piece or the obstacle. `throng_first_hit` says which.
    pub surface: u64,
}

spatial!(ThrongRayHit { normal: direction });

/// An upright capsule moved along a line. With no motion it is an overlap test.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ThrongSweep {
    pub feet: ThrongVec3,
    pub motion: ThrongVec3,
    pub radius: f32,
    /// From the feet to the top.
    pub height: f32,
    pub layers: u32,
    /// Leave out whatever would be reported as `moving`.
    pub fixed_only: bool,
    /// Of the agent that sweeps, whose own collider must not be hit.
    pub user_data: u64,
}

spatial!(ThrongSweep { feet: vector, motion: vector, radius: length, height: length });

mirror_result!(CapsuleSweep => ThrongSweep { feet, motion, radius, height, layers, fixed_only, user_data });

/// The first thing that a sweep touches, or the deepest that it overlaps at its start.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ThrongSweepHit {
    /// A unit vector from the contact towards the capsule's axis.
    pub normal: ThrongVec3,
    /// The share of the motion before the contact, 0 to 1. Anything above 1 is a miss.
    pub fraction: f32,
    pub point: ThrongVec3,
    /// For a sweep that starts overlapping, how far to move along `normal` to get out. Otherwise 0.
    pub depth: f32,
    /// Not 0 if the thing can move, like a door.
    pub moving: u32,
}

spatial!(ThrongSweepHit { normal: direction, point: vector, depth: length });

// These two cross the boundary without being copied.
const _: () =
    assert!(size_of::<Ray>() == size_of::<ThrongRay>() && offset_of!(Ray, to) == offset_of!(ThrongRay, to));
const _: () = assert!(size_of::<SweepHit>() == size_of::<ThrongSweepHit>());
const _: () = assert!(offset_of!(SweepHit, depth) == offset_of!(ThrongSweepHit, depth));

/// Jobs call these from several threads at once. Hits start as misses. With no ray callback, or no
/// sweep callback, the built-in geometry answers those.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongPhysics {
    pub context: *mut c_void,
    /// Optional, and faster than `closest_hits`. Writes 0 for a clear ray and anything else for a
    /// blocked one. On entry each is an earlier answer for a similar ray, as a hint, or 0.
    pub any_hits: Option<
        unsafe extern "C" fn(context: *mut c_void, rays: *const ThrongRay, blockers: *mut u32, count: usize),
    >,
    pub closest_hits: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            rays: *const ThrongRay,
            hits: *mut ThrongRayHit,
            count: usize,
        ),
    >,
    pub sweep_capsules: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            sweeps: *const ThrongSweep,
            hits: *mut ThrongSweepHit,
            count: usize,
        ),
    >,
}

/// How many rays or sweeps are converted on the stack at a time.
const BATCH: usize = 64;

type AnyHits = unsafe extern "C" fn(*mut c_void, *const ThrongRay, *mut u32, usize);

pub(crate) struct Callbacks {
    context: Context,
    space: Space,
    any_hits: Option<AnyHits>,
    closest_hits: Option<unsafe extern "C" fn(*mut c_void, *const ThrongRay, *mut ThrongRayHit, usize)>,
    sweep_capsules: Option<unsafe extern "C" fn(*mut c_void, *const ThrongSweep, *mut ThrongSweepHit, usize)>,
}

impl Callbacks {
    pub(crate) fn new(
        &ThrongPhysics { context, any_hits, closest_hits, sweep_capsules }: &ThrongPhysics,
        space: Space,
    ) -> Self {
        Self { context: Context(context), space, any_hits, closest_hits, sweep_capsules }
    }

    pub(crate) fn host(&self) -> HostPhysics<'_> {
        let mut host = HostPhysics::default();
        host.rays = (self.any_hits.is_some() || self.closest_hits.is_some()).then_some(self);
        host.sweeps = self.sweep_capsules.is_some().then_some(self);
        host
    }

    /// Up to a batch. Callbacks are entered in the host's floating-point mode, which must not round this.
    fn for_host(&self, rays: &[Ray]) -> ArrayVec<ThrongRay, BATCH> {
        FloatMode::STANDARD.run(|| rays.iter().map(|&ray| self.space.outward(bytemuck::cast(ray))).collect())
    }
}

impl RayPhysics for Callbacks {
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
        for (rays, hits) in rays.chunks(BATCH).zip(hits.chunks_mut(BATCH)) {
            let mut found =
                [ThrongRayHit { fraction: f32::INFINITY, normal: ThrongVec3::default(), surface: 0 }; BATCH];
            if let Some(cast) = self.closest_hits {
                // SAFETY: both arrays hold the count, and the rest is the header's contract.
                unsafe { cast(self.context.0, self.for_host(rays).as_ptr(), found.as_mut_ptr(), rays.len()) };
            }
            FloatMode::STANDARD.run(|| {
                for ((ray, hit), &found) in rays.iter().zip(hits).zip(&found) {
                    let ThrongRayHit { fraction, normal, surface } = self.space.inward(found);
                    let describe = || RayHit::new(ray, fraction, normal.into(), Surface::Host(surface));
                    *hit = (0.0..=1.0).contains(&fraction).then(describe);
                }
            });
        }
    }

    fn any_hits(&self, rays: &[Ray], blockers: &mut [Blocker]) {
        let ask = |any_hits: AnyHits, rays: &[ThrongRay], blockers: &mut [Blocker]| {
            let count = rays.len().min(blockers.len());
            // SAFETY: both arrays hold the count, and the rest is the header's contract.
            unsafe { any_hits(self.context.0, rays.as_ptr(), blockers.as_mut_ptr().cast(), count) }
        };
        if let Some(any_hits) = self.any_hits.filter(|_| self.space.is_throngs()) {
            return ask(any_hits, bytemuck::cast_slice(rays), blockers);
        }
        for (rays, blockers) in rays.chunks(BATCH).zip(blockers.chunks_mut(BATCH)) {
            if let Some(any_hits) = self.any_hits {
                ask(any_hits, &self.for_host(rays), blockers);
                continue;
            }
            let hits = &mut [None; BATCH][..rays.len()];
            self.closest_hits(rays, hits);
            blockers.iter_mut().zip(hits).for_each(|(blocker, hit)| *blocker = hit.is_some().into());
        }
    }
}

impl SweepPhysics for Callbacks {
    fn sweep_capsules(&self, sweeps: &[CapsuleSweep], hits: &mut [SweepHit]) {
        let Some(sweep) = self.sweep_capsules else { return };
        let hits: &mut [ThrongSweepHit] = bytemuck::cast_slice_mut(hits);
        for (sweeps, hits) in sweeps.chunks(BATCH).zip(hits.chunks_mut(BATCH)) {
            let converted: ArrayVec<ThrongSweep, BATCH> = FloatMode::STANDARD
                .run(|| sweeps.iter().map(|sweep| self.space.outward(sweep.to_c())).collect());
            let count = sweeps.len().min(hits.len());
            // SAFETY: both arrays hold the count, and the rest is the header's contract.
            unsafe { sweep(self.context.0, converted.as_ptr(), hits.as_mut_ptr(), count) };
            FloatMode::STANDARD.run(|| hits.iter_mut().for_each(|hit| *hit = self.space.inward(*hit)));
        }
    }
}
