//! What follows from a finished move: the body's velocity, its facing, and the line along which it is drawn.

use alloc::vec;

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use fastrand::Rng;

use super::BLOCK;
use crate::lanes::{F32, I32, Lanes, Mask, max, min};
use crate::table::{Case, awkward_f32};

/// Square metres, or square metres a second. A smaller vector has no direction.
const TINY: f32 = 1e-12;
/// How much faster than it walked a body may be drawn, while it catches up after moving to a faster tier.
const CATCH_UP: f32 = 1.25;

/// What `commit_moves` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CommitParams {
    /// Seconds. A shorter move has no velocity.
    pub instant: f32,
    /// A move is eventful if it covers less than this part of what was wanted,
    pub slowed: f32,
    /// or comes within this many metres of its waypoint, or goes past it.
    pub waypoint_distance: f32,
}

/// The lines along which bodies are drawn until their next moves.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Trails {
    /// From the feet back to where it was drawn when it last moved.
    pub behind: [[f32; BLOCK]; 3],
    /// The seconds of walking that `behind` stands for.
    pub lag: [f32; BLOCK],
    /// The seconds over which it is drawn.
    pub span: [f32; BLOCK],
}

/// Moves that have been made, one a lane. Vectors of two are x and z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Moves {
    /// From the old feet to the new.
    pub moved: [[f32; BLOCK]; 3],
    /// How long that took.
    pub seconds: [f32; BLOCK],
    /// The velocity that steering chose.
    pub chosen: [[f32; BLOCK]; 2],
    /// A move that is within this many metres of the chosen one has that velocity: the rest is rounding. Below 0, none is.
    pub rounding: [f32; BLOCK],
    /// The velocity that its order asked for.
    pub wanted: [[f32; BLOCK]; 2],
    /// Where it faced.
    pub facing: [[f32; BLOCK]; 2],
    /// The radians by which it may turn.
    pub turn: [f32; BLOCK],
    /// From the new feet to its waypoint.
    pub ahead: [[f32; BLOCK]; 2],
    /// The direction of the leg that leads there, of any length.
    pub leg: [[f32; BLOCK]; 2],
    /// Seconds until its next move.
    pub wait: [f32; BLOCK],
    /// The old trail.
    pub trails: Trails,
}

/// The outcome of [`Moves`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Committed {
    /// Metres a second.
    pub velocity: [[f32; BLOCK]; 3],
    /// The unit direction of the wanted velocity, or zero.
    pub heading: [[f32; BLOCK]; 2],
    /// A unit vector, if it has [`TURNED`](Self::TURNED), and otherwise zero.
    pub facing: [[f32; BLOCK]; 2],
    /// It starts where the old one had got to, so nothing jumps.
    pub trails: Trails,
    /// [`TURNED`](Self::TURNED) and [`EVENTFUL`](Self::EVENTFUL).
    pub flags: [u32; BLOCK],
}

impl Committed {
    /// It has a new facing.
    pub const TURNED: u32 = 1;
    /// See [`CommitParams::slowed`].
    pub const EVENTFUL: u32 = 2;
}

type Pair<L> = [F32<L>; 2];

#[inline(always)]
fn load<L: Lanes>(vector: &[[f32; BLOCK]], at: usize) -> Pair<L> {
    [F32::load(&vector[0][at..]), F32::load(&vector[vector.len() - 1][at..])]
}

#[inline(always)]
fn dot<L: Lanes>(a: Pair<L>, b: Pair<L>) -> F32<L> {
    a[0] * b[0] + a[1] * b[1]
}

/// Stores the unit vector, or zero outside `mask`.
#[inline(always)]
fn store_unit<L: Lanes>(vector: Pair<L>, mask: Mask<L>, to: &mut [[f32; BLOCK]; 2], at: usize) {
    let per_length = F32::splat(1.0) / dot(vector, vector).max(TINY).sqrt();
    mask.select(vector[0] * per_length, F32::splat(0.0)).store(&mut to[0][at..]);
    mask.select(vector[1] * per_length, F32::splat(0.0)).store(&mut to[1][at..]);
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(params: &CommitParams, moves: &[Moves], committed: &mut [Committed]) {
    let zero = F32::<L>::splat(0.0);
    let one = F32::<L>::splat(1.0);
    for (moves, out) in moves.iter().zip(committed) {
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let moved = load::<L>(&moves.moved, at);
            let rise = F32::<L>::load(&moves.moved[1][at..]);
            let seconds = F32::<L>::load(&moves.seconds[at..]);
            let rate = seconds.ge(params.instant).select(one / seconds.max(params.instant), zero);
            let chosen = load::<L>(&moves.chosen, at);
            let miss = [moved[0] - chosen[0] * seconds, moved[1] - chosen[1] * seconds];
            let rounding = F32::<L>::load(&moves.rounding[at..]);
            let as_chosen = dot(miss, miss).le(rounding * rounding.abs());
            let velocity =
                [as_chosen.select(chosen[0], moved[0] * rate), as_chosen.select(chosen[1], moved[1] * rate)];
            velocity[0].store(&mut out.velocity[0][at..]);
            (rise * rate).store(&mut out.velocity[1][at..]);
            velocity[1].store(&mut out.velocity[2][at..]);

            let wanted = load::<L>(&moves.wanted, at);
            let walks = dot(wanted, wanted).gt(TINY);
            store_unit(wanted, walks, &mut out.heading, at);
            let towards = [velocity[0] + wanted[0], velocity[1] + wanted[1]];
            let facing = load::<L>(&moves.facing, at);
            let angle = F32::<L>::load(&moves.turn[at..]);
            let tangent = angle * 0.5 * (angle * angle * (1.0 / 12.0) + 1.0);
            let cos = one - tangent * tangent;
            let sin = tangent * 2.0;
            let aside = facing[0] * towards[1] - facing[1] * towards[0];
            let signed = aside.lt(0.0).select(-sin, sin);
            let rotated = [cos * facing[0] - signed * facing[1], signed * facing[0] + cos * facing[1]];
            let falls_short = angle.lt(core::f32::consts::PI)
                & (aside.abs() * cos).gt(dot(facing, towards) * sin)
                & dot(rotated, rotated).gt(TINY);
            let turns = walks & angle.gt(0.0) & dot(towards, towards).gt(TINY);
            let facing =
                [falls_short.select(rotated[0], towards[0]), falls_short.select(rotated[1], towards[1])];
            store_unit(facing, turns, &mut out.facing, at);

            let ahead = load::<L>(&moves.ahead, at);
            let near = dot(moved, moved).sqrt() + params.waypoint_distance;
            let eventful = dot(velocity, wanted).lt(dot(wanted, wanted) * params.slowed)
                | dot(ahead, ahead).le(near * near)
                | dot(ahead, load(&moves.leg, at)).lt(0.0);
            let none = I32::<L>::splat(0);
            let flags = turns.select(I32::splat(Committed::TURNED as i32), none)
                | eventful.select(I32::splat(Committed::EVENTFUL as i32), none);
            flags.store(&mut out.flags[at..]);

            let left = (one - seconds / F32::load(&moves.trails.span[at..])).max(0.0);
            let behind = load::<L>(&moves.trails.behind, at);
            let behind = [behind[0] * left - moved[0], behind[1] * left - moved[1]];
            let below = F32::<L>::load(&moves.trails.behind[1][at..]) * left - rise;
            let shows = (dot(behind, behind) + below * below).ge(TINY);
            shows.select(behind[0], zero).store(&mut out.trails.behind[0][at..]);
            shows.select(below, zero).store(&mut out.trails.behind[1][at..]);
            shows.select(behind[1], zero).store(&mut out.trails.behind[2][at..]);
            let lag = F32::<L>::load(&moves.trails.lag[at..]) * left + seconds;
            lag.store(&mut out.trails.lag[at..]);
            (lag * (1.0 / CATCH_UP)).max(F32::load(&moves.wait[at..])).store(&mut out.trails.span[at..]);
        }
    }
}

fn dot_one(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

fn unit(vector: [f32; 2]) -> [f32; 2] {
    vector.map(|part| part * (1.0 / libm::sqrtf(max(dot_one(vector, vector), TINY))))
}

/// `facing` turned by about `angle` radians towards `towards`, which may have any length but zero.
fn turned(facing: [f32; 2], towards: [f32; 2], angle: f32) -> [f32; 2] {
    // The series of tan(angle / 2) gives a true rotation with no trigonometry. It falls short by 6% at two radians.
    let tangent = angle * 0.5 * (angle * angle * (1.0 / 12.0) + 1.0);
    let cos = 1.0 - tangent * tangent;
    let sin = tangent * 2.0;
    let aside = facing[0] * towards[1] - facing[1] * towards[0];
    let signed = if aside < 0.0 { -sin } else { sin };
    let rotated = [cos * facing[0] - signed * facing[1], signed * facing[0] + cos * facing[1]];
    let falls_short = angle < core::f32::consts::PI && aside.abs() * cos > dot_one(facing, towards) * sin;
    unit(if falls_short && dot_one(rotated, rotated) > TINY { rotated } else { towards })
}

pub(super) fn reference(params: &CommitParams, moves: &[Moves], committed: &mut [Committed]) {
    for (moves, out) in moves.iter().zip(committed) {
        for lane in 0..BLOCK {
            let pair = |vector: &[[f32; BLOCK]; 2]| vector.map(|axis| axis[lane]);
            let [x, rise, z] = moves.moved.map(|axis| axis[lane]);
            let seconds = moves.seconds[lane];
            let rate = if seconds >= params.instant { 1.0 / seconds } else { 0.0 };
            let chosen = pair(&moves.chosen);
            let miss = [x - chosen[0] * seconds, z - chosen[1] * seconds];
            let as_chosen = dot_one(miss, miss) <= moves.rounding[lane] * moves.rounding[lane].abs();
            let velocity = if as_chosen { chosen } else { [x * rate, z * rate] };
            [out.velocity[0][lane], out.velocity[2][lane]] = velocity;
            out.velocity[1][lane] = rise * rate;

            let wanted = pair(&moves.wanted);
            let walks = dot_one(wanted, wanted) > TINY;
            [out.heading[0][lane], out.heading[1][lane]] = if walks { unit(wanted) } else { [0.0; 2] };
            // A body that is shuffling in a crush looks where it wants to go.
            let towards = [velocity[0] + wanted[0], velocity[1] + wanted[1]];
            let turns = walks && moves.turn[lane] > 0.0 && dot_one(towards, towards) > TINY;
            [out.facing[0][lane], out.facing[1][lane]] =
                if turns { turned(pair(&moves.facing), towards, moves.turn[lane]) } else { [0.0; 2] };

            let ahead = pair(&moves.ahead);
            let near = libm::sqrtf(x * x + z * z) + params.waypoint_distance;
            let eventful = dot_one(velocity, wanted) < dot_one(wanted, wanted) * params.slowed
                || dot_one(ahead, ahead) <= near * near
                || dot_one(ahead, pair(&moves.leg)) < 0.0;
            out.flags[lane] =
                Committed::TURNED * u32::from(turns) + Committed::EVENTFUL * u32::from(eventful);

            // A trail of no time gives a NaN or minus infinity, and `max` turns both into 0.
            let left = max(1.0 - seconds / moves.trails.span[lane], 0.0);
            let [x, y, z] =
                [0, 1, 2].map(|axis| moves.trails.behind[axis][lane] * left - moves.moved[axis][lane]);
            // What is left shrinks geometrically, and would end in denormals.
            let behind = if x * x + z * z + y * y >= TINY { [x, y, z] } else { [0.0; 3] };
            out.trails.behind.iter_mut().zip(behind).for_each(|(axis, part)| axis[lane] = part);
            out.trails.lag[lane] = moves.trails.lag[lane] * left + seconds;
            out.trails.span[lane] = max(out.trails.lag[lane] * (1.0 / CATCH_UP), moves.wait[lane]);
        }
    }
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let mut moves = vec![Moves::zeroed(); len.div_ceil(BLOCK)];
    cast_slice_mut(&mut moves).fill_with(|| awkward_f32(rng, 3.5));
    for moves in &mut moves {
        moves.seconds = moves.seconds.map(f32::abs);
        moves.trails.span = moves.trails.span.map(|span| if span > 0.01 { min(span, 2.0) } else { 0.0 });
    }
    Case::new(&CommitParams { instant: 1e-5, slowed: 0.5, waypoint_distance: 0.3 })
        .input(&moves)
        .blank_output::<Committed>(moves.len())
}
