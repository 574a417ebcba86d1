//! Local avoidance with a body in each lane. The reference explains the steps.

use super::BLOCK;
use super::avoid_layout::*;
use crate::lanes::{F32, I32, Lanes, Mask};

type Pair<L> = [F32<L>; 2];

struct Side<L: Lanes> {
    normal: Pair<L>,
    gap: F32<L>,
    room: F32<L>,
    safe: F32<L>,
    polite: F32<L>,
}

impl<L: Lanes> Side<L> {
    #[inline(always)]
    fn blank() -> Self {
        let zero = F32::splat(0.0);
        Self { normal: [zero; 2], gap: zero, room: zero, safe: zero, polite: zero }
    }
}

impl<L: Lanes> Clone for Side<L> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<L: Lanes> Copy for Side<L> {}

#[inline(always)]
fn load<L: Lanes>(vector: &[[f32; BLOCK]; 2], at: usize) -> Pair<L> {
    [F32::load(&vector[0][at..]), F32::load(&vector[1][at..])]
}

#[inline(always)]
fn dot<L: Lanes>(a: Pair<L>, b: Pair<L>) -> F32<L> {
    a[0] * b[0] + a[1] * b[1]
}

#[inline(always)]
fn add<L: Lanes>(a: Pair<L>, b: Pair<L>) -> Pair<L> {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline(always)]
fn scaled<L: Lanes>(vector: Pair<L>, scale: F32<L>) -> Pair<L> {
    [vector[0] * scale, vector[1] * scale]
}

#[inline(always)]
fn choose<L: Lanes>(mask: Mask<L>, yes: Pair<L>, no: Pair<L>) -> Pair<L> {
    [mask.select(yes[0], no[0]), mask.select(yes[1], no[1])]
}

#[inline(always)]
fn no_longer_than<L: Lanes>(vector: Pair<L>, length: F32<L>) -> Pair<L> {
    scaled(vector, (length / (dot(vector, vector) + TINY).sqrt()).min(1.0))
}

#[inline(always)]
fn slide<L: Lanes>(velocity: Pair<L>, normal: Pair<L>, limit: F32<L>) -> Pair<L> {
    let excess = dot(velocity, normal) - limit;
    choose(excess.gt(0.0), add(velocity, scaled(normal, -excess)), velocity)
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(params: &AvoidParams, blocks: &[AvoidBlock], avoided: &mut [Avoided]) {
    let mut sides = [Side::<L>::blank(); NEIGHBOURS];
    for (block, avoided) in blocks.iter().zip(avoided) {
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let most = (32 - I32::<L>::load(&block.present[at..]).reduce_max().leading_zeros()) as usize;
            steer(params, block, at, &mut sides[..most], avoided);
        }
    }
}

#[inline(always)]
fn steer<L: Lanes>(
    params: &AvoidParams,
    block: &AvoidBlock,
    at: usize,
    sides: &mut [Side<L>],
    avoided: &mut Avoided,
) {
    let zero = F32::<L>::splat(0.0);
    let one = F32::<L>::splat(1.0);
    let unlimited = F32::<L>::splat(f32::MAX);
    let has = I32::<L>::load(&block.present[at..]);
    let heading = load::<L>(&block.heading, at);
    let speed = F32::<L>::load(&block.speed[at..]);
    let seconds = F32::<L>::load(&block.seconds[at..]);
    let horizon = F32::<L>::load(&block.horizon[at..]);
    let firmness = F32::<L>::load(&block.firmness[at..]);
    let space = params.personal_space;
    let wanted = scaled(heading, speed);
    let wall = load::<L>(&block.wall, at);
    let passed_on = speed.gt(0.0).select(firmness.min(params.impatience), firmness);
    let notice = firmness.gt(0.0).select(zero, F32::splat(NOTICE));

    // Look.
    let mut dodge = [zero; 2];
    let mut parting = [zero; 2];
    let mut overlap = zero;
    let mut pressure = F32::<L>::load(&block.urge[at..]);
    let mut haste = zero;
    for (index, (other, side)) in block.neighbours.iter().zip(&mut *sides).enumerate() {
        let present = (has & 1 << index).ne(0);
        let offset = load::<L>(&other.offset, at);
        let radii = F32::<L>::load(&other.radii[at..]);
        let distance = (dot(offset, offset) + TINY).sqrt();
        side.normal = scaled(offset, one / distance);
        side.gap = distance - radii;
        let inside = present & side.gap.lt(0.0);
        parting = choose(inside, add(parting, scaled(side.normal, side.gap - SKIN)), parting);
        overlap = inside.select((-side.gap).max(overlap), overlap);
        let theirs = F32::<L>::load(&other.pressure[at..]);
        let coming = -dot(load(&other.heading, at), side.normal);
        side.room = notice * coming.max(0.0) + 2.0 * space;
        let pressed = present & side.gap.lt(side.room) & theirs.gt(passed_on);
        pressure = pressed.select((theirs - PRESSURE_DROP).max(pressure), pressure);

        let velocity = load::<L>(&other.velocity, at);
        let closing = [wanted[0] - velocity[0], wanted[1] - velocity[1]];
        let slowness = one / (dot(closing, closing) + TINY).sqrt();
        let right = [-closing[1] * slowness, closing[0] * slowness];
        let when = dot(offset, closing) * slowness * slowness;
        let aside = dot(offset, right);
        let from_wall = dot(right, wall);
        let leftwards = from_wall.lt(-WALL_SIDE) | (aside.gt(KEEP_RIGHT) & from_wall.le(WALL_SIDE));
        let lacking = radii + space + leftwards.select(-aside, aside);
        let meets = present & when.gt(0.0) & when.lt(horizon) & lacking.gt(0.0);
        let alike = dot(heading, load(&other.heading, at)).max(0.0);
        let in_file = present & alike.gt(FILE_COSINE);
        haste = in_file.select((dot(wanted, side.normal).abs() / side.gap.max(SKIN)).max(haste), haste);
        let share = F32::splat(DODGE_SHARE) - alike * (DODGE_SHARE * QUEUEING);
        let urge = lacking * share * (horizon - when) / (when.max(seconds.max(DODGE_SECONDS)) * horizon);
        dodge = choose(meets, add(dodge, scaled(right, leftwards.select(-urge, urge))), dodge);
    }
    let rate = one / seconds;
    let parting_speed = F32::splat(params.parting_speed);
    let overlapping = overlap.gt(0.0);
    let walking = no_longer_than(add(wanted, no_longer_than(dodge, speed)), speed);
    let mut velocity = choose(overlapping, no_longer_than(scaled(parting, rate), parting_speed), walking);
    pressure = overlapping.select(one, pressure);

    // Give way.
    let spacing_rate = rate.min(1.0 / SPACING_SECONDS);
    let per_space = 1.0 / (space + TINY);
    let change = F32::<L>::load(&block.change[at..]);
    let trust = if params.following > 0.0 { 1.0 } else { 0.0 };
    let mut sidestep = [zero; 2];
    let mut veer = zero;
    let mut retreat = zero;
    let mut threat = [zero; 2];
    for (index, (other, side)) in block.neighbours.iter().zip(&mut *sides).enumerate() {
        let present = (has & 1 << index).ne(0);
        let receding = dot(load(&other.velocity, at), side.normal).max(0.0);
        let moving = F32::<L>::load(&other.moving[at..]);
        let theirs = load::<L>(&other.heading, at);
        let counted = (receding - change).max(receding * params.following) * trust;
        let safe = (side.gap - SKIN).max(-SKIN) * rate * (one - moving * 0.5) + counted * moving;
        let entangled = side.gap.lt(F32::load(&other.radii[at..]) * -ENTANGLED);
        side.safe = (entangled | !present).select(unlimited, safe);

        let in_my_way = dot(heading, side.normal);
        let coming = -dot(theirs, side.normal);
        let crossing = (F32::splat(VEER_COSINE) - dot(heading, theirs)).max(0.0) * in_my_way;
        let counts = horizon.gt(0.0) | dot(theirs, theirs).gt(0.0);
        veer = (present & side.gap.lt(VEER_GAP) & counts).select(crossing.max(veer), veer);
        let right = [-theirs[1], theirs[0]];
        let towards_line = choose(dot(right, side.normal).gt(0.0), right, [-right[0], -right[1]]);
        let their_pressure = F32::<L>::load(&other.pressure[at..]);
        let precedence = F32::<L>::load(&other.seniority[at..])
            + (their_pressure.max(params.impatience) - pressure.max(params.impatience)) * PRECEDENCE;
        let pressed = their_pressure.gt(pressure.max(firmness));
        let behind = !pressed & speed.gt(0.0) & (in_my_way + precedence).gt(coming);
        let braked = (side.gap * BRAKING_RATE + receding).min(side.safe);
        let polite = pressed
            .select((side.gap - side.room) * spacing_rate, (side.gap - space) * spacing_rate + receding);
        let polite = (pressed | behind).select(polite.min(braked), braked);
        side.polite = (present & !overlapping).select(polite, side.safe);
        let steps_aside = present & pressed & side.gap.lt(side.room) & coming.gt(0.0);
        sidestep = choose(steps_aside, add(sidestep, scaled(towards_line, -coming)), sidestep);
        let urgency = (F32::splat(1.5) - side.gap * per_space).max(0.0).min(1.0) * (coming * 2.0).min(1.0);
        let most_urgent = present & behind & urgency.gt(retreat);
        retreat = most_urgent.select(urgency, retreat);
        threat =
            choose(most_urgent, add(side.normal, scaled(towards_line, F32::splat(RETREAT_ASIDE))), threat);
    }
    let right = [-heading[1], heading[0]];
    let veer = dot(right, wall).lt(-0.25 * WALL_SIDE).select(zero, veer);
    let veered = no_longer_than(add(velocity, scaled(right, veer * speed)), speed);
    let yielded = add(veered, scaled(add(veered, scaled(threat, speed)), -retreat));
    let yielded = add(yielded, scaled(no_longer_than(sidestep, one), F32::splat(SIDESTEP)));
    velocity = choose(overlapping, velocity, yielded);
    for _ in 0..2 {
        for side in &*sides {
            velocity = slide(velocity, side.normal, side.polite);
        }
        velocity = slide(velocity, [-wall[0], -wall[1]], zero);
    }

    // Accelerate.
    let fastest = (speed.gt(0.0) | pressure.gt(0.0)).select(speed.max(parting_speed), zero);
    velocity = no_longer_than(velocity, fastest);
    let previous = load::<L>(&block.previous, at);
    let lacking = [velocity[0] - previous[0], velocity[1] - previous[1]];
    let parts = overlapping & dot(previous, previous).lt(fastest * 2.0 * fastest);
    let limited = !parts & dot(lacking, lacking).gt(change * change * CHANGE_SLACK);
    velocity = choose(limited, add(previous, no_longer_than(lacking, change)), velocity);

    // Slide.
    let before = dot(velocity, velocity).sqrt();
    for side in &*sides {
        velocity = slide(velocity, side.normal, side.safe);
    }
    velocity = slide(velocity, [-wall[0], -wall[1]], zero);
    velocity = no_longer_than(velocity, before.max(fastest));
    let mut scale = one;
    for side in &*sides {
        let along = dot(velocity, side.normal);
        let allowed = (side.safe + rate * (0.25 * SKIN)).max(0.0);
        let too_fast = along.gt(allowed);
        if too_fast.any() {
            scale = too_fast.select((allowed / along).min(scale), scale);
        }
    }
    (velocity[0] * scale).store(&mut avoided.velocity[0][at..]);
    (velocity[1] * scale).store(&mut avoided.velocity[1][at..]);
    pressure.store(&mut avoided.pressure[at..]);
    haste.store(&mut avoided.haste[at..]);
    overlap.store(&mut avoided.overlap[at..]);
}
