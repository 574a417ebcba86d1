//! From a body's order to its heading, its speed and the circle in which it looks for others.
//!
//! Those behind matter only if they are close, so the circle lies ahead of the body. That halves what it finds.

use alloc::vec;

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use fastrand::Rng;

use super::{AvoidBlock, BLOCK, Circles, Clearance};
use crate::lanes::{F32, Lanes, max, min};
use crate::table::{Case, awkward_f32};

/// Metres. A shorter way is none.
const NOWHERE: f32 = 1e-12;
/// Metres added to a reach. It covers rounding up to the largest coordinate.
const SLACK: f32 = 0.04;
/// A reach is two steps, since whoever has the longer step must find the other, and a little for rounding.
const STEPS: f32 = 2.05;

/// What `aim_bodies` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct AimParams {
    /// Of the bodies that may be found.
    pub largest_radius: f32,
    /// The gap within which a body finds others on every side, however short its step.
    pub least_gap: f32,
    /// Metres a second at which any body may be pushed.
    pub parting_speed: f32,
    /// Metres: the longest step.
    pub longest_step: f32,
}

/// What each body's order asks of one step. Vectors are x and z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Aims {
    /// Where it stands.
    pub feet: [[f32; BLOCK]; 2],
    /// Metres.
    pub radius: [f32; BLOCK],
    /// From the feet to where it is going. It may have any length.
    pub way: [[f32; BLOCK]; 2],
    /// How far it wants to go along the way.
    pub distance: [f32; BLOCK],
    /// Metres from the end of the way to where it stops. It does not look for meetings after that.
    pub rest: [f32; BLOCK],
    /// Nor after this many seconds.
    pub horizon: [f32; BLOCK],
    /// How far ahead it looks, in metres.
    pub look_range: [f32; BLOCK],
    /// Metres that something other than steering may move it.
    pub proposed: [f32; BLOCK],
}

impl Clearance {
    /// The longest step for which a [`reach`](Self::reach) is enough.
    #[inline]
    pub fn longest_step(reach: f32) -> f32 {
        0.5 * (reach - SLACK)
    }

    /// The reach that a step needs.
    #[inline]
    pub fn reach_of(step: f32) -> f32 {
        step * STEPS + SLACK
    }
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(
    params: &AimParams,
    aims: &[Aims],
    blocks: &mut [AvoidBlock],
    circles: &mut [Circles],
    rooms: &mut [Clearance],
) {
    let zero = F32::<L>::splat(0.0);
    for (((aims, block), circles), room) in aims.iter().zip(blocks).zip(circles).zip(rooms) {
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let way_x = F32::<L>::load(&aims.way[0][at..]);
            let way_z = F32::<L>::load(&aims.way[1][at..]);
            let distance = F32::<L>::load(&aims.distance[at..]);
            let seconds = F32::<L>::load(&block.seconds[at..]);
            let length = (way_x * way_x + way_z * way_z).sqrt();
            let goes = distance.gt(NOWHERE) & length.gt(NOWHERE);
            let per_length = goes.select(F32::splat(1.0) / length.max(NOWHERE), zero);
            let heading_x = way_x * per_length;
            let heading_z = way_z * per_length;
            let speed = goes.select(distance / seconds, zero);
            let until_rest = (length + F32::load(&aims.rest[at..])) / speed.max(1e-6);
            heading_x.store(&mut block.heading[0][at..]);
            heading_z.store(&mut block.heading[1][at..]);
            speed.store(&mut block.speed[at..]);
            until_rest.min(F32::load(&aims.horizon[at..])).store(&mut block.horizon[at..]);

            let previous_x = F32::<L>::load(&block.previous[0][at..]);
            let previous_z = F32::<L>::load(&block.previous[1][at..]);
            let fastest =
                (previous_x * previous_x + previous_z * previous_z).sqrt().max(params.parting_speed);
            let step = (fastest * seconds).min(params.longest_step).max(distance);
            let reach = step.max(F32::load(&aims.proposed[at..])) * STEPS + SLACK;
            let behind = reach.max(params.least_gap) + F32::load(&aims.radius[at..]) + params.largest_radius;
            let shift = goes.select((F32::load(&aims.look_range[at..]) - behind).max(0.0) * 0.5, zero);
            reach.store(&mut room.reach[at..]);
            (F32::load(&aims.feet[0][at..]) + heading_x * shift).store(&mut circles.x[at..]);
            (F32::load(&aims.feet[1][at..]) + heading_z * shift).store(&mut circles.z[at..]);
            (behind + shift).store(&mut circles.range[at..]);
        }
    }
}

pub(super) fn reference(
    params: &AimParams,
    aims: &[Aims],
    blocks: &mut [AvoidBlock],
    circles: &mut [Circles],
    rooms: &mut [Clearance],
) {
    let length = |[x, z]: [f32; 2]| libm::sqrtf(x * x + z * z);
    for (((aims, block), circles), room) in aims.iter().zip(blocks).zip(circles).zip(rooms) {
        for lane in 0..BLOCK {
            let way = aims.way.map(|axis| axis[lane]);
            let distance = aims.distance[lane];
            let seconds = block.seconds[lane];
            let goes = distance > NOWHERE && length(way) > NOWHERE;
            let heading = way.map(|part| part * if goes { 1.0 / length(way) } else { 0.0 });
            let speed = if goes { distance / seconds } else { 0.0 };
            [block.heading[0][lane], block.heading[1][lane]] = heading;
            block.speed[lane] = speed;
            block.horizon[lane] = min((length(way) + aims.rest[lane]) / max(speed, 1e-6), aims.horizon[lane]);

            let fastest = max(length(block.previous.map(|axis| axis[lane])), params.parting_speed);
            let step = max(min(fastest * seconds, params.longest_step), distance);
            room.reach[lane] = Clearance::reach_of(max(step, aims.proposed[lane]));
            let behind = max(room.reach[lane], params.least_gap) + aims.radius[lane] + params.largest_radius;
            let shift = if goes { max(aims.look_range[lane] - behind, 0.0) * 0.5 } else { 0.0 };
            circles.x[lane] = aims.feet[0][lane] + heading[0] * shift;
            circles.z[lane] = aims.feet[1][lane] + heading[1] * shift;
            circles.range[lane] = behind + shift;
        }
    }
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let mut aims = vec![Aims::zeroed(); len.div_ceil(BLOCK)];
    let mut blocks = vec![AvoidBlock::zeroed(); aims.len()];
    cast_slice_mut(&mut aims).fill_with(|| awkward_f32(rng, 4.0));
    for block in &mut blocks {
        block.previous.as_flattened_mut().fill_with(|| awkward_f32(rng, 4.0));
        block.seconds.fill_with(|| awkward_f32(rng, 0.5).abs() + 0.01);
    }
    Case::new(&AimParams { largest_radius: 0.4, least_gap: 0.5, parting_speed: 1.0, longest_step: 1.5 })
        .input(&aims)
        .output(&blocks)
        .blank_output::<Circles>(aims.len())
        .blank_output::<Clearance>(aims.len())
}
