//! The character step on the built-in level: the ground map first, then glides, then sweeps for the rest.

use core::ops::Range;

use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_kernels::ground::{BLOCK, GroundMoves, GroundRests};
use throng_kernels::lanes::max;
use throng_kernels::sweep::{Area, Glide, Landing, MAX_AREAS};
use throng_runtime::JobContext;

use super::mover::Footing;
use super::nearby::Nearby;
use super::rules::{self, Rules};
use super::{CharacterState, Characters, Course, MoveFlags, Moved, Mover, StepCounts, obstacles, stride};
use crate::base::{Scratch, set_bits};
use crate::obstacles::Scene;

/// Movers that share a call of the look-up: one for each bit of a `u64`.
pub(super) const BATCH: usize = 64;

/// Writes a mover into one lane of the look-up.
#[inline(always)]
pub(crate) fn stage(moves: &mut GroundMoves, at: usize, mover: &Mover) {
    [moves.feet[0][at], moves.feet[1][at], moves.feet[2][at]] = mover.feet.into();
    moves.move_x[at] = mover.displacement.x;
    moves.move_z[at] = mover.displacement.z;
    moves.radius[at] = mover.radius;
    moves.height[at] = max(mover.height, 2.0 * mover.radius);
    moves.layers[at] = if mover.floating == 0 && mover.state.fall_speed() >= 0.0 { mover.layers } else { 0 };
}

#[inline(always)]
fn rested(moves: &GroundMoves, rests: &GroundRests, at: usize) -> (Vec3, CharacterState) {
    let [x, z] = [moves.feet[0][at] + moves.move_x[at], moves.feet[2][at] + moves.move_z[at]];
    let slope = Vec2::new(rests.slope_x[at], rests.slope_z[at]);
    (Vec3::new(x, rests.feet_y[at], z), CharacterState::standing(slope, rests.contact_height[at]))
}

fn look_up(scene: &Scene<'_>, rules: &Rules, moves: &[GroundMoves], rests: &mut [GroundRests]) {
    let map = scene.level.ground_map();
    if !map.is_empty() {
        map.walk(scene.kernels, scene.level.offset(), rules.max_rise, moves, rests);
    }
}

/// Steps up to [`BATCH`] movers.
pub(super) fn step<C: Characters>(
    scene: &Scene<'_>,
    rules: &Rules,
    job: Option<&JobContext<'_>>,
    scratch: &mut Scratch<'_>,
    characters: &mut C,
    batch: Range<usize>,
    counts: &mut StepCounts,
) {
    let mut moves = [GroundMoves::zeroed(); BATCH / BLOCK];
    let mut rests = [GroundRests::zeroed(); BATCH / BLOCK];
    let places = || (0..BATCH).zip(batch.clone());
    if let Some(staged) = characters.staged() {
        let blocks = batch.len().div_ceil(BLOCK);
        moves[..blocks].copy_from_slice(&staged[batch.start / BLOCK..][..blocks]);
    } else {
        places().for_each(|(place, index)| {
            stage(&mut moves[place / BLOCK], place % BLOCK, &characters.mover(index))
        });
    }
    if rules.has_ground {
        let _zone = job.map(|job| job.block_zone("controller.ground_map").with_items(batch.len()));
        look_up(scene, rules, &moves[..batch.len().div_ceil(BLOCK)], &mut rests);
    }
    let mut unanswered = [0; BATCH];
    let mut len = 0;
    let is_valid = |characters: &C, index| C::VALID || characters.mover(index).is_valid();
    let valid = places().filter(|place| is_valid(characters, place.1));
    let lanes = valid.map(|(place, _)| (&moves[place / BLOCK], place % BLOCK));
    // For one mover, ruling obstacles out costs as much as finding them.
    let among_obstacles = !scene.obstacles.is_empty()
        && (batch.len() == 1 || obstacles::any_near(&scene.obstacles, lanes, rules.max_rise));
    let is_mapped = |place: usize| rests[place / BLOCK].found[place % BLOCK] != 0 || !rules.has_ground;
    let rest = |place: usize| {
        let (moves, at) = (&moves[place / BLOCK], place % BLOCK);
        let (feet, state) = rested(moves, &rests[place / BLOCK], at);
        (if rules.has_ground { feet } else { feet.with_y(moves.feet[1][at]) }, state)
    };
    // A bit for each place whose open ground has an obstacle on it.
    let mut obstructed = 0;
    if among_obstacles {
        let open = places().filter(|&(place, index)| {
            !characters.skips(index) && is_valid(characters, index) && is_mapped(place)
        });
        obstructed =
            obstacles::in_the_way(scene, open.fold(0, |bits, (place, _)| bits | 1 << place), |place| {
                obstacles::way_of(&characters.mover(batch.start + place), rest(place).0)
            });
    }
    for (place, index) in places() {
        if characters.skips(index) || obstructed >> place & 1 == 1 {
            continue;
        }
        let is_valid = is_valid(characters, index);
        if is_valid && is_mapped(place) {
            let (feet, state) = rest(place);
            let flags = MoveFlags::GROUNDED | MoveFlags::SHORTCUT;
            characters.finish(index, Moved { feet, state, wall_normal: Vec3::ZERO, flags });
            counts.shortcuts += 1;
        } else if is_valid {
            unanswered[len] = place as u8;
            len += 1;
        } else {
            characters.finish(index, Moved::refusing(&characters.mover(index)));
        }
    }
    // The obstructed come last, so that no glide is tried for them.
    for place in set_bits(obstructed) {
        unanswered[len] = place as u8;
        len += 1;
    }
    if len == 0 {
        return;
    }
    let _zone = job.map(|job| job.zone("controller.sweeps").with_items(len));
    scratch.with::<{ Nearby::BYTES }, _>(|arena, _| {
        let nearby = &mut Nearby::new(scene, arena);
        for group in unanswered[..len].chunks(MAX_AREAS) {
            let movers = group.iter().map(|&place| characters.mover(batch.start + usize::from(place)));
            nearby.find(0, movers.map(|mover| stride_area(rules, &mover, &Moved::starting(&mover))));
            let mut glides = [Glide::zeroed(); MAX_AREAS];
            let mut landings = [Landing::NONE; MAX_AREAS];
            let gliders = group.partition_point(|&place| obstructed >> place & 1 == 0);
            for (glide, &place) in glides.iter_mut().zip(&group[..gliders]) {
                *glide = glide_of(&characters.mover(batch.start + usize::from(place)));
            }
            nearby.glide(rules.min_up, &glides[..gliders], &mut landings[..gliders]);
            let mut hindered = 0;
            if among_obstacles {
                let mover = |area: usize| characters.mover(batch.start + usize::from(group[area]));
                let gliding =
                    (0..gliders).fold(0, |bits, area| bits | u64::from(landings[area].found != 0) << area);
                hindered = obstacles::in_the_way(scene, gliding, |area| {
                    obstacles::way_of(&mover(area), glide_end(&mover(area), &landings[area]))
                });
            }
            for (area, &place) in group.iter().enumerate() {
                let index = batch.start + usize::from(place);
                let mover = characters.mover(index);
                if let Some(moved) = glided(&mover, &landings[area])
                    && hindered >> area & 1 == 0
                {
                    characters.finish(index, moved);
                    counts.shortcuts += 1;
                    continue;
                }
                let _zone = job.map(|job| job.block_zone("controller.walk").with_items(1));
                let course = characters.course(index);
                let moved = walk(scene, rules, nearby, area, &mover, course, counts);
                characters.finish(index, moved);
            }
        }
    });
}

#[inline(always)]
fn glide_of(mover: &Mover) -> Glide {
    Glide {
        feet: mover.feet.into(),
        radius: mover.radius,
        height: mover.height,
        motion: mover.displacement.xz().into(),
        slope: mover.state.slope.into(),
        tolerance: 0.25 * rules::skin(mover.feet, mover.radius),
    }
}

#[inline(always)]
fn glide_end(mover: &Mover, landing: &Landing) -> Vec3 {
    (mover.feet + mover.displacement).with_y(landing.feet_y)
}

/// The outcome of a glide, if it is all that a stride would have done.
#[inline(always)]
fn glided(mover: &Mover, landing: &Landing) -> Option<Moved> {
    let feet = glide_end(mover, landing);
    let stands = landing.found != 0
        && mover.floating == 0
        && mover.state.footing() == Footing::STANDING
        && rules::stride_count(mover.displacement.xz()) == 1;
    let state = CharacterState::standing(landing.slope.into(), landing.contact_height);
    stands.then_some(Moved {
        feet,
        state,
        wall_normal: Vec3::ZERO,
        flags: MoveFlags::GROUNDED | MoveFlags::SHORTCUT,
    })
}

/// Moves one character stride by stride. The area of its first stride is at `place` in `nearby`.
#[inline(never)]
fn walk(
    scene: &Scene<'_>,
    rules: &Rules,
    nearby: &mut Nearby<'_>,
    place: usize,
    mover: &Mover,
    course: Course,
    counts: &mut StepCounts,
) -> Moved {
    let strides = rules::stride_count(mover.displacement.xz());
    let share = 1.0 / strides as f32;
    let displacement = mover.displacement.xz() * share;
    let dt = mover.dt * share;
    let mut body = Moved::starting(mover);
    let mut sweeps = 0;
    for number in 0..strides {
        let part = Mover { feet: body.feet, displacement: mover.displacement * share, dt, ..*mover };
        if strides > 1 {
            let mut moves = [GroundMoves::zeroed()];
            let mut rests = [GroundRests::zeroed()];
            stage(&mut moves[0], 0, &part);
            look_up(scene, rules, &moves, &mut rests);
            let (end, state) = rested(&moves[0], &rests[0], 0);
            if rests[0].found[0] != 0 && obstacles::is_free(&scene.obstacles, &obstacles::way_of(&part, end))
            {
                (body.feet, body.state) = (end, state);
                continue;
            }
        }
        if !scene.obstacles.is_empty() {
            nearby
                .find_obstacles(obstacles::reach(&Mover { state: body.state, ..part }, rules), mover.layers);
        }
        if number > 0 {
            nearby.find(MAX_AREAS, core::iter::once(stride_area(rules, mover, &body)));
        }
        nearby.gather(if number == 0 { place } else { MAX_AREAS });
        if let Some((next, swept)) = stride::stride(nearby, rules, mover, course, &body, displacement, dt) {
            body = next;
            sweeps += swept;
        }
    }
    if sweeps == 0 {
        counts.shortcuts += 1;
        body.flags |= MoveFlags::SHORTCUT;
    } else {
        counts.swept += 1;
        counts.sweeps = counts.sweeps.saturating_add(sweeps);
    }
    body.finished()
}

/// The box that holds the sweeps of an ordinary stride, a slide along a wall included.
fn stride_area(rules: &Rules, mover: &Mover, body: &Moved) -> Area {
    let displacement = mover.displacement.xz() / rules::stride_count(mover.displacement.xz()) as f32;
    let length = displacement.length();
    let middle = body.feet + Vec3::new(displacement.x, 0.0, displacement.y) * 0.5;
    let aside = mover.radius + 0.5 * length + 0.01;
    let rise = displacement.dot(body.state.slope).abs() + 0.02;
    Area {
        min: (middle - Vec3::new(aside, rules.snap_distance(length) + rise, aside)).into(),
        max: (middle + Vec3::new(aside, mover.height.max(2.0 * mover.radius) + rise, aside)).into(),
        layers: mover.layers,
    }
}
