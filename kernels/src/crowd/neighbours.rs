//! Reads each body's neighbours from their records into the lanes that avoidance works on.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable, cast_slice};
use fastrand::Rng;

use super::{AvoidBlock, BLOCK, NEIGHBOURS};
use crate::lanes::{F32, I32, Lanes, min};
use crate::table::{Case, awkward_f32};

/// Square metres. Bodies nearer than this stand on one spot.
const SAME_SPOT: f32 = 1e-10;
/// Metres. Each such body is taken to stand this many times two parts of its seniority away, so that they can part.
const SCATTER: f32 = 16e-8;
const PER_PRESSURE: f32 = 1.0 / 128.0;
/// The bit of a claim that is set while the body rests on the heads of others.
const FROM_ABOVE: i32 = 128;
/// Metres above a body's head within which one that rests on others presses on it.
pub const HEADROOM: f32 = 0.5;
/// It is taken to touch the body, not to overlap it: this is the most that their radii are of their distance.
const TOUCHING: f32 = 0.999;

/// What `gather_bodies` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct NeighbourParams {
    /// The [`seniority`](super::NeighbourLanes::seniority) of a neighbour with a greater claim. It is negated for one
    /// with a lesser.
    pub senior: f32,
    /// That of a neighbour with no heading.
    pub still: f32,
}

/// What other bodies see of a body: 32 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    /// Metres.
    pub radius: f32,
    /// Metres.
    pub height: f32,
    /// Its groups in the low half, and those that it collides with in the high half.
    pub groups: u32,
    /// Its seniority, above a byte that holds its pressure in 128ths, plus 128 if it rests on others.
    pub claim: i32,
    /// Its last x and z.
    pub velocity: [f32; 2],
    /// The unit direction in which it wants to go, or zero.
    pub heading: [f32; 2],
}

/// One body in each lane.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct BodyLanes {
    /// Where it stands.
    pub feet: [[f32; BLOCK]; 3],
    /// Twice its index among the records, plus 1 if it moves in this frame.
    pub key: [u32; BLOCK],
}

/// Bodies that look round, one a lane, and those that each has found.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lookers {
    /// The lookers.
    pub own: BodyLanes,
    /// Metres by which a body above or below still counts as level.
    pub vertical_slack: [f32; BLOCK],
    /// How many it has found.
    pub count: [u32; BLOCK],
    /// Those bodies.
    pub found: [BodyLanes; NEIGHBOURS],
}

/// How much room each looker has.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Clearance {
    /// Read, not written: the level gap, in metres, within which its step and another's could meet.
    pub reach: [f32; BLOCK],
    /// Bit `i` is set if it collides with the `i`th that it found, and that one is within reach, on any floor.
    pub close: [u32; BLOCK],
    /// How many neighbours it has.
    pub neighbours: [u32; BLOCK],
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(
    params: &NeighbourParams,
    lookers: &[Lookers],
    bodies: &[Body],
    blocks: &mut [AvoidBlock],
    rooms: &mut [Clearance],
) {
    let words = cast_slice::<_, u32>(bodies);
    let zero = I32::<L>::splat(0);
    for ((lookers, block), room) in lookers.iter().zip(blocks).zip(rooms) {
        let most = lookers.count.into_iter().fold(0, u32::max) as usize;
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let [radius, height, groups, claim] =
                I32::gather_quads(words, (I32::<L>::load(&lookers.own.key[at..]) >> 1) << 3);
            let count = I32::<L>::load(&lookers.count[at..]);
            let slack = F32::<L>::load(&lookers.vertical_slack[at..]);
            let reach = F32::<L>::load(&room.reach[at..]);
            let mut close = zero;
            let mut neighbours = zero;
            let mut present = zero;
            for (slot, (found, out)) in lookers.found[..most].iter().zip(&mut block.neighbours).enumerate() {
                let key = I32::<L>::load(&found.key[at..]);
                let [their_radius, their_height, their_groups, their_claim] =
                    I32::gather_quads(words, (key >> 1) << 3);
                let motion = I32::<L>::gather_quads(words, ((key >> 1) << 3) + 4);
                let mut dx = F32::<L>::load(&found.feet[0][at..]) - F32::load(&lookers.own.feet[0][at..]);
                let rise = F32::<L>::load(&found.feet[1][at..]) - F32::load(&lookers.own.feet[1][at..]);
                let mut dz = F32::<L>::load(&found.feet[2][at..]) - F32::load(&lookers.own.feet[2][at..]);
                let squared = dx * dx + dz * dz;

                let collides = count.gt(slot as i32)
                    & (groups & their_groups.shr_unsigned(16)).ne(0)
                    & (their_groups & groups.shr_unsigned(16)).ne(0);
                let level = rise.lt(F32::from_bits(height) + slack)
                    & (-rise).lt(F32::from_bits(their_height) + slack);
                let mut radii = F32::from_bits(radius) + F32::from_bits(their_radius);
                let touching = radii + reach;
                close = (collides & squared.lt(touching * touching)).select(close | 1 << slot, close);
                let mut near = level;
                let hovers = (their_claim & FROM_ABOVE).ne(0);
                if hovers.any() {
                    let above = hovers & !level & rise.gt(0.0) & rise.lt(F32::from_bits(height) + HEADROOM);
                    radii = above.select((squared.sqrt() * TOUCHING).min(radii), radii);
                    near |= above;
                }
                present = (collides & near).select(present | 1 << slot, present);
                neighbours = (collides & near).select(neighbours + 1, neighbours);

                let same_spot = squared.lt(SAME_SPOT);
                if same_spot.any() {
                    dx = same_spot.select(((their_claim >> 20) - (claim >> 20)).to_f32() * SCATTER, dx);
                    dz = same_spot.select(
                        (((their_claim >> 8) & 0xfff) - ((claim >> 8) & 0xfff)).to_f32() * SCATTER,
                        dz,
                    );
                }
                dx.store(&mut out.offset[0][at..]);
                dz.store(&mut out.offset[1][at..]);
                for axis in 0..2 {
                    F32::from_bits(motion[axis]).store(&mut out.velocity[axis][at..]);
                    F32::from_bits(motion[2 + axis]).store(&mut out.heading[axis][at..]);
                }
                radii.store(&mut out.radii[at..]);
                ((their_claim & 127).to_f32() * PER_PRESSURE).store(&mut out.pressure[at..]);
                (key & 1).to_f32().store(&mut out.moving[at..]);
                let seniority =
                    their_claim.gt(claim).select(F32::splat(params.senior), F32::splat(-params.senior));
                let still = ((motion[2] | motion[3]) << 1).eq(0);
                still.select(F32::splat(params.still), seniority).store(&mut out.seniority[at..]);
            }
            present.store(&mut block.present[at..]);
            close.store(&mut room.close[at..]);
            neighbours.store(&mut room.neighbours[at..]);
        }
    }
}

pub(super) fn reference(
    params: &NeighbourParams,
    lookers: &[Lookers],
    bodies: &[Body],
    blocks: &mut [AvoidBlock],
    rooms: &mut [Clearance],
) {
    for ((lookers, block), room) in lookers.iter().zip(blocks).zip(rooms) {
        let most = lookers.count.into_iter().fold(0, u32::max) as usize;
        block.present = [0; BLOCK];
        room.close = [0; BLOCK];
        room.neighbours = [0; BLOCK];
        for (slot, (found, out)) in lookers.found[..most].iter().zip(&mut block.neighbours).enumerate() {
            for lane in 0..BLOCK {
                let [me, other] = [&lookers.own, found].map(|lanes| &bodies[lanes.key[lane] as usize / 2]);
                let [mut dx, rise, mut dz] =
                    [0, 1, 2].map(|axis| found.feet[axis][lane] - lookers.own.feet[axis][lane]);
                let squared = dx * dx + dz * dz;
                let slack = lookers.vertical_slack[lane];
                let level = rise < me.height + slack && -rise < other.height + slack;
                let above =
                    other.claim & FROM_ABOVE != 0 && !level && rise > 0.0 && rise < me.height + HEADROOM;
                if slot < lookers.count[lane] as usize
                    && me.groups & other.groups >> 16 != 0
                    && other.groups & me.groups >> 16 != 0
                {
                    let touching = me.radius + other.radius + room.reach[lane];
                    room.close[lane] |= u32::from(squared < touching * touching) << slot;
                    if level || above {
                        block.present[lane] |= 1 << slot;
                        room.neighbours[lane] += 1;
                    }
                }
                if squared < SAME_SPOT {
                    dx = ((other.claim >> 20) - (me.claim >> 20)) as f32 * SCATTER;
                    dz = ((other.claim >> 8 & 0xfff) - (me.claim >> 8 & 0xfff)) as f32 * SCATTER;
                }
                [out.offset[0][lane], out.offset[1][lane]] = [dx, dz];
                [out.velocity[0][lane], out.velocity[1][lane]] = other.velocity;
                [out.heading[0][lane], out.heading[1][lane]] = other.heading;
                let radii = me.radius + other.radius;
                out.radii[lane] = if above { min(libm::sqrtf(squared) * TOUCHING, radii) } else { radii };
                out.pressure[lane] = (other.claim & 127) as f32 * PER_PRESSURE;
                out.moving[lane] = (found.key[lane] & 1) as f32;
                let seniority = if other.claim > me.claim { params.senior } else { -params.senior };
                out.seniority[lane] = if other.heading == [0.0; 2] { params.still } else { seniority };
            }
        }
    }
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let body = |_| Body {
        radius: awkward_f32(rng, 1.0).abs(),
        height: awkward_f32(rng, 3.0).abs(),
        groups: rng.u32(..) & 0x8003_8003,
        claim: rng.i32(..),
        velocity: [(); 2].map(|()| awkward_f32(rng, 2.0)),
        heading: [(); 2].map(|()| awkward_f32(rng, 1.0)),
    };
    let bodies: Vec<Body> = (0..=len).map(body).collect();
    let mut lookers = alloc::vec![Lookers::zeroed(); len.div_ceil(BLOCK)];
    for lookers in &mut lookers {
        for lanes in lookers.found.iter_mut().chain([&mut lookers.own]) {
            lanes.feet.as_flattened_mut().fill_with(|| awkward_f32(rng, 2.0));
            lanes.key.fill_with(|| rng.u32(..2 * bodies.len() as u32));
        }
        lookers.vertical_slack.fill_with(|| awkward_f32(rng, 0.5).abs());
        let most = rng.u32(..=NEIGHBOURS as u32);
        lookers.count.fill_with(|| rng.u32(..=most));
    }
    let room = Clearance { reach: [0.5; BLOCK], close: [1; BLOCK], neighbours: [1; BLOCK] };
    Case::new(&NeighbourParams { senior: 0.4, still: -4.0 })
        .input(&lookers)
        .input(&bodies)
        .blank_output::<AvoidBlock>(lookers.len())
        .output(&alloc::vec![room; lookers.len()])
}
