//! What the avoidance kernel reads and writes, and the constants that both its versions use.

use alloc::vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use super::BLOCK;
use crate::table::{Case, awkward_f32};

/// The most neighbours that one body steers by.
pub const NEIGHBOURS: usize = 12;

/// Keeps a square root or a divisor away from zero.
pub(super) const TINY: f32 = 1e-12;
/// The gap that sliding leaves, in metres, so that rounding never turns a slide into a collision.
pub(super) const SKIN: f32 = 0.004;
/// A neighbour this far to the right, in metres, is still passed on the right. It settles exact head-on meetings.
pub(super) const KEEP_RIGHT: f32 = 0.2;
/// A dodge goes the other way if it would lead into the body's wall by more than this.
pub(super) const WALL_SIDE: f32 = 0.09;
/// The shortest time over which a dodge is planned, in seconds.
pub(super) const DODGE_SECONDS: f32 = 0.25;
/// The part of a dodge that a body makes itself. Under 1, so that two who dodge each other settle.
pub(super) const DODGE_SHARE: f32 = 0.8;
/// The part of a dodge that is dropped for a neighbour going the same way, so that queues do not fan out.
pub(super) const QUEUEING: f32 = 0.8;
/// Two bodies are in file if the cosine between their headings is over this.
pub(super) const FILE_COSINE: f32 = 0.9;
/// The shortest time over which personal space is closed or restored, in seconds.
pub(super) const SPACING_SECONDS: f32 = 0.09;
/// A neighbour in the way makes a body veer right if the cosine between their headings is under this,
pub(super) const VEER_COSINE: f32 = 0.6;
/// and the gap is under this many metres. Knots then turn like a roundabout, and counterflows form lanes.
pub(super) const VEER_GAP: f32 = 0.8;
/// The pressure that is lost from one body to the next.
pub(super) const PRESSURE_DROP: f32 = 1.0 / 64.0;
/// A body closes a gap by no more than this many times its width a second, so that it has time to brake.
pub(super) const BRAKING_RATE: f32 = 15.0;
/// Metres a second at which a body steps out of the line of one that presses on it.
pub(super) const SIDESTEP: f32 = 0.7;
/// On the square of the change of velocity, so that rounding does not slow a body that is changing it by its limit.
pub(super) const CHANGE_SLACK: f32 = 1.01;
/// Metres added to the room that a body of no firmness gives to one that comes straight at it.
pub const NOTICE: f32 = 0.3;
/// The weight in right of way of a difference in pressure, where position runs from -2 to 2.
pub(super) const PRECEDENCE: f32 = 100.0;
/// The part of its speed at which a retreating body also leaves the other's line.
pub(super) const RETREAT_ASIDE: f32 = 0.3;
/// Overlaps deeper than this part of the radii do not constrain a body: it parts by any route.
pub(super) const ENTANGLED: f32 = 0.06;

/// What `avoid_bodies` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct AvoidParams {
    /// The gap that a body keeps from those it gives way to, in metres.
    pub personal_space: f32,
    /// The speed at which overlapping bodies part, in m/s.
    pub parting_speed: f32,
    /// The least part of a moving neighbour's speed away from a body that the body counts on, from 0 to 1. Unless it
    /// is 0, the body counts on all that it could not itself lose in one step.
    pub following: f32,
    /// A walker takes on pressure above this from those it touches, however firm it is. Only such
    /// pressure gives right of way.
    pub impatience: f32,
}

/// One neighbour of each body of a block. Vectors are x and z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct NeighbourLanes {
    /// From the body to the neighbour.
    pub offset: [[f32; BLOCK]; 2],
    /// The neighbour's last velocity.
    pub velocity: [[f32; BLOCK]; 2],
    /// The unit direction in which it wants to go, or zero.
    pub heading: [[f32; BLOCK]; 2],
    /// The sum of the two radii.
    pub radii: [f32; BLOCK],
    /// Its last [`Avoided::pressure`].
    pub pressure: [f32; BLOCK],
    /// Added to the body's reason to give way, which runs from -2 (ahead) to 2 (behind). It breaks ties.
    pub seniority: [f32; BLOCK],
    /// 1 if the neighbour moves in this frame too, or else 0.
    pub moving: [f32; BLOCK],
}

/// Bodies, one a lane. Vectors are x and z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct AvoidBlock {
    /// The unit direction in which the body wants to go, or zero.
    pub heading: [[f32; BLOCK]; 2],
    /// The speed at which it wants to go there.
    pub speed: [f32; BLOCK],
    /// The velocity of its last step.
    pub previous: [[f32; BLOCK]; 2],
    /// By how much that may change, unless a neighbour is in the way. Not negative.
    pub change: [f32; BLOCK],
    /// Its own pressure.
    pub urge: [f32; BLOCK],
    /// How long its step lasts. Above zero.
    pub seconds: [f32; BLOCK],
    /// How far ahead it looks for meetings, in seconds. With 0 it goes straight at those who stand.
    pub horizon: [f32; BLOCK],
    /// The unit normal of a wall that it must not head into, or zero. At an eighth of that length it only
    /// turns dodges away from the wall.
    pub wall: [[f32; BLOCK]; 2],
    /// It makes way for pressure above this.
    pub firmness: [f32; BLOCK],
    /// Bit `i` is set if it has the `i`th of the neighbours.
    pub present: [u32; BLOCK],
    /// The neighbours.
    pub neighbours: [NeighbourLanes; NEIGHBOURS],
}

/// The outcome for each body of a block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Avoided {
    /// The velocity to take, as x and z.
    pub velocity: [[f32; BLOCK]; 2],
    /// How much the body needs room: 1 if it overlaps another; or else its urge, or a little less than the
    /// pressure of one that it makes way for.
    pub pressure: [f32; BLOCK],
    /// Its deepest overlap in metres, or 0.
    pub overlap: [f32; BLOCK],
    /// How often in a second its wanted velocity would cross the gap to one in its file, ahead or behind, at most.
    pub haste: [f32; BLOCK],
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let mut blocks = vec![AvoidBlock::zeroed(); len.div_ceil(BLOCK)];
    for block in &mut blocks {
        bytemuck::cast_slice_mut(core::slice::from_mut(block)).fill_with(|| awkward_f32(rng, 1.2));
        let sizes = block.neighbours.iter_mut().flat_map(|neighbour| &mut neighbour.radii);
        sizes.for_each(|radii| *radii = radii.abs() * 0.5);
        block.seconds = block.seconds.map(|seconds| seconds.abs() * 0.3 + 0.01);
        block.speed = block.speed.map(f32::abs);
        block.change = block.change.map(f32::abs);
        block.horizon = block.horizon.map(|horizon| horizon.abs() * 2.0);
        let most = rng.u32(1..=NEIGHBOURS as u32);
        block.present.fill_with(|| rng.u32(..1 << most) | rng.u32(..1 << most));
    }
    Case::new(&AvoidParams { personal_space: 0.1, parting_speed: 1.0, following: 0.5, impatience: 0.125 })
        .input(&blocks)
        .blank_output::<Avoided>(blocks.len())
}
