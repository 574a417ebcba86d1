//! Local avoidance for one body at a time: the definition that the lanes match.
//!
//! 1. **Look.** Sidestep each neighbour that the wanted velocity would meet within the horizon. A body that overlaps
//!    another drops its errand and parts instead.
//! 2. **Give way.** Of two walkers, the one with less pressure, or else the one further from where their headings
//!    cross, keeps its personal space from the other, and backs out of its line if that one is coming at it. That
//!    order has no cycles in a crowd bound for one door, so arches dissolve. Both veer right if they are in each
//!    other's way. A body under more pressure than it is firm against makes room.
//! 3. **Accelerate.** Go as far from the last velocity towards that one as the body can.
//! 4. **Slide.** Take out of the velocity whatever would close more than the body's share of a gap.

use super::BLOCK;
use super::avoid_layout::*;
use crate::lanes::{max, min};

#[derive(Clone, Copy, Default)]
struct Side {
    normal: [f32; 2],
    gap: f32,
    /// Whether it is near enough for its pressure to count, and the gap that it would then be given.
    is_close: bool,
    room: f32,
    /// The greatest speed along `normal` that is safe, and that is polite.
    safe: f32,
    polite: f32,
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

fn at(vector: &[[f32; BLOCK]; 2], lane: usize) -> [f32; 2] {
    [vector[0][lane], vector[1][lane]]
}

fn add_scaled(a: [f32; 2], b: [f32; 2], scale: f32) -> [f32; 2] {
    [a[0] + b[0] * scale, a[1] + b[1] * scale]
}

fn no_longer_than(vector: [f32; 2], length: f32) -> [f32; 2] {
    let scale = min(length / libm::sqrtf(dot(vector, vector) + TINY), 1.0);
    [vector[0] * scale, vector[1] * scale]
}

fn slide(velocity: [f32; 2], normal: [f32; 2], limit: f32) -> [f32; 2] {
    let excess = dot(velocity, normal) - limit;
    if excess > 0.0 { add_scaled(velocity, normal, -excess) } else { velocity }
}

pub(super) fn reference(params: &AvoidParams, blocks: &[AvoidBlock], avoided: &mut [Avoided]) {
    for (block, avoided) in blocks.iter().zip(avoided) {
        for lane in 0..BLOCK {
            steer(params, block, lane, avoided);
        }
    }
}

fn steer(params: &AvoidParams, block: &AvoidBlock, lane: usize, avoided: &mut Avoided) {
    let slots = (0..NEIGHBOURS).filter(|slot| block.present[lane] >> slot & 1 == 1);
    let neighbours = slots.map(|slot| &block.neighbours[slot]);
    let mut sides = [Side::default(); NEIGHBOURS];
    let sides = &mut sides[..neighbours.clone().count()];
    let heading = at(&block.heading, lane);
    let speed = block.speed[lane];
    let seconds = block.seconds[lane];
    let horizon = block.horizon[lane];
    let space = params.personal_space;
    let wanted = [heading[0] * speed, heading[1] * speed];
    let firmness = block.firmness[lane];
    let passed_on = if speed > 0.0 { min(firmness, params.impatience) } else { firmness };
    let notice = if firmness > 0.0 { 0.0 } else { NOTICE };
    let wall = at(&block.wall, lane);

    let mut dodge = [0.0; 2];
    let mut parting = [0.0; 2];
    let mut overlap = 0.0;
    let mut pressure = block.urge[lane];
    let mut haste = 0.0;
    for (other, side) in neighbours.clone().zip(&mut *sides) {
        let offset = at(&other.offset, lane);
        let radii = other.radii[lane];
        let distance = libm::sqrtf(dot(offset, offset) + TINY);
        side.normal = [offset[0] * (1.0 / distance), offset[1] * (1.0 / distance)];
        side.gap = distance - radii;
        if side.gap < 0.0 {
            parting = add_scaled(parting, side.normal, side.gap - SKIN);
            overlap = max(-side.gap, overlap);
        }
        if dot(at(&block.heading, lane), at(&other.heading, lane)) > FILE_COSINE {
            haste = max(dot(wanted, side.normal).abs() / max(side.gap, SKIN), haste);
        }
        let coming = -dot(at(&other.heading, lane), side.normal);
        side.room = 2.0 * space + notice * max(coming, 0.0);
        side.is_close = side.gap < side.room;
        if side.is_close && other.pressure[lane] > passed_on {
            pressure = max(other.pressure[lane] - PRESSURE_DROP, pressure);
        }
        let closing = add_scaled(wanted, at(&other.velocity, lane), -1.0);
        let slowness = 1.0 / libm::sqrtf(dot(closing, closing) + TINY);
        let right = [-closing[1] * slowness, closing[0] * slowness];
        let when = dot(offset, closing) * slowness * slowness;
        let aside = dot(offset, right);
        let from_wall = dot(right, wall);
        let leftwards = from_wall < -WALL_SIDE || (aside > KEEP_RIGHT && from_wall <= WALL_SIDE);
        let lacking = radii + space + if leftwards { -aside } else { aside };
        if when > 0.0 && when < horizon && lacking > 0.0 {
            let share =
                DODGE_SHARE - max(dot(heading, at(&other.heading, lane)), 0.0) * (DODGE_SHARE * QUEUEING);
            let urge =
                lacking * share * (horizon - when) / (max(when, max(seconds, DODGE_SECONDS)) * horizon);
            dodge = add_scaled(dodge, right, if leftwards { -urge } else { urge });
        }
    }
    let rate = 1.0 / seconds;
    let overlapping = overlap > 0.0;
    let mut velocity = no_longer_than(add_scaled(wanted, no_longer_than(dodge, speed), 1.0), speed);
    if overlapping {
        velocity = no_longer_than([parting[0] * rate, parting[1] * rate], params.parting_speed);
        pressure = 1.0;
    }

    let spacing_rate = min(rate, 1.0 / SPACING_SECONDS);
    let per_space = 1.0 / (space + TINY);
    let change = block.change[lane];
    let trust = if params.following > 0.0 { 1.0 } else { 0.0 };
    let mut sidestep = [0.0; 2];
    let mut veer = 0.0;
    let mut retreat = 0.0;
    let mut threat = [0.0; 2];
    for (other, side) in neighbours.clone().zip(&mut *sides) {
        let receding = max(dot(at(&other.velocity, lane), side.normal), 0.0);
        let moving = other.moving[lane];
        let theirs = at(&other.heading, lane);
        let counted = max(receding - change, receding * params.following) * trust;
        side.safe = max(side.gap - SKIN, -SKIN) * rate * (1.0 - moving * 0.5) + counted * moving;
        if side.gap < other.radii[lane] * -ENTANGLED {
            side.safe = f32::MAX;
        }
        side.polite = side.safe;
        if overlapping {
            continue;
        }
        side.polite = min(side.gap * BRAKING_RATE + receding, side.safe);
        let in_my_way = dot(heading, side.normal);
        let coming = -dot(theirs, side.normal);
        if side.gap < VEER_GAP && (horizon > 0.0 || dot(theirs, theirs) > 0.0) {
            veer = max(max(VEER_COSINE - dot(heading, theirs), 0.0) * in_my_way, veer);
        }
        let right = [-theirs[1], theirs[0]];
        let towards_line = if dot(right, side.normal) > 0.0 { right } else { [-right[0], -right[1]] };
        let need = max(other.pressure[lane], params.impatience) - max(pressure, params.impatience);
        let precedence = other.seniority[lane] + need * PRECEDENCE;
        if other.pressure[lane] > max(pressure, firmness) {
            side.polite = min((side.gap - side.room) * spacing_rate, side.polite);
            if side.is_close && coming > 0.0 {
                sidestep = add_scaled(sidestep, towards_line, -coming);
            }
        } else if speed > 0.0 && in_my_way + precedence > coming {
            side.polite = min((side.gap - space) * spacing_rate + receding, side.polite);
            let urgency = min(max(1.5 - side.gap * per_space, 0.0), 1.0) * min(coming * 2.0, 1.0);
            if urgency > retreat {
                retreat = urgency;
                threat = add_scaled(side.normal, towards_line, RETREAT_ASIDE);
            }
        }
    }
    if !overlapping {
        let right = [-heading[1], heading[0]];
        let veer = if dot(right, wall) < -0.25 * WALL_SIDE { 0.0 } else { veer };
        let veered = no_longer_than(add_scaled(velocity, right, veer * speed), speed);
        velocity = add_scaled(veered, add_scaled(veered, threat, speed), -retreat);
        velocity = add_scaled(velocity, no_longer_than(sidestep, 1.0), SIDESTEP);
    }

    for _ in 0..2 {
        for side in &*sides {
            velocity = slide(velocity, side.normal, side.polite);
        }
        velocity = slide(velocity, [-wall[0], -wall[1]], 0.0);
    }
    let fastest = if speed > 0.0 || pressure > 0.0 { max(speed, params.parting_speed) } else { 0.0 };
    velocity = no_longer_than(velocity, fastest);
    let previous = at(&block.previous, lane);
    let lacking = add_scaled(velocity, previous, -1.0);
    let parts = overlapping && dot(previous, previous) < 2.0 * fastest * fastest;
    if !parts && dot(lacking, lacking) > change * change * CHANGE_SLACK {
        velocity = add_scaled(previous, no_longer_than(lacking, change), 1.0);
    }
    let before = libm::sqrtf(dot(velocity, velocity));
    for side in &*sides {
        velocity = slide(velocity, side.normal, side.safe);
    }
    velocity = slide(velocity, [-wall[0], -wall[1]], 0.0);
    velocity = no_longer_than(velocity, max(before, fastest));

    // Sliding off one neighbour can run into another. Shortening the step satisfies all at once.
    let mut scale = 1.0;
    for side in &*sides {
        let along = dot(velocity, side.normal);
        let allowed = max(side.safe + rate * (0.25 * SKIN), 0.0);
        if along > allowed {
            scale = min(allowed / along, scale);
        }
    }
    avoided.velocity[0][lane] = velocity[0] * scale;
    avoided.velocity[1][lane] = velocity[1] * scale;
    avoided.pressure[lane] = pressure;
    avoided.overlap[lane] = overlap;
    avoided.haste[lane] = haste;
}
