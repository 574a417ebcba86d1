//! The character step on a host's physics, whose sweeps come back in batches.
//!
//! A stride is plain sequential code. To batch it, each round runs every unfinished stride again
//! from its start, feeding it the answers that it has had so far, until it asks something new.
//! Repeating that arithmetic costs far less than one sweep of a general physics engine.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3Swizzles};
use throng_runtime::Arena;

use super::rules::{self, Rules};
use super::stride::{self, MAX_SWEEPS, Probe};
use super::{CapsuleSweep, Course, Moved, Mover, StepCounts, SweepHit, SweepPhysics};

/// The most sweeps in one call of the host.
pub(super) const BATCH: usize = 32;

/// What [`step`] takes from its arena.
pub(super) const BYTES: usize = Arena::bytes_for::<Progress>(BATCH);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Progress {
    strides_left: u32,
    answered: u32,
    answers: [SweepHit; MAX_SWEEPS],
}

struct Replay<'a> {
    answers: core::slice::Iter<'a, SweepHit>,
    question: &'a mut CapsuleSweep,
}

impl Probe for Replay<'_> {
    fn sweep(&mut self, sweep: &CapsuleSweep) -> Option<SweepHit> {
        *self.question = *sweep;
        self.answers.next().copied()
    }
}

/// Steps up to [`BATCH`] movers.
// Not inlined, so that the built-in path does not reserve this function's stack.
#[inline(never)]
pub(super) fn step(
    physics: &dyn SweepPhysics,
    rules: &Rules,
    movers: &[Mover],
    courses: &[Course],
    bodies: &mut [Moved],
    counts: &mut StepCounts,
    mut arena: Arena<'_>,
) {
    let progress = arena.take_dirty::<Progress>(movers.len());
    for ((progress, mover), body) in progress.iter_mut().zip(movers).zip(&mut *bodies) {
        progress.strides_left = 0;
        progress.answered = 0;
        *body = Moved::refusing(mover);
        if mover.is_valid() {
            *body = Moved::starting(mover);
            progress.strides_left = rules::stride_count(mover.displacement.xz());
            counts.swept += 1;
        }
    }
    let mut questions = [CapsuleSweep::new(Vec3::ZERO, Vec3::ZERO, 0.0, 0.0); BATCH];
    let mut askers = [0; BATCH];
    loop {
        let mut asked = 0;
        for (index, (mover, body)) in movers.iter().zip(&mut *bodies).enumerate() {
            if advance(rules, mover, courses[index], body, &mut progress[index], &mut questions[asked]) {
                askers[asked] = index;
                asked += 1;
            }
        }
        if asked == 0 {
            return;
        }
        let mut hits = [SweepHit::MISS; BATCH];
        physics.sweep_capsules(&questions[..asked], &mut hits[..asked]);
        counts.sweeps += asked as u32;
        for ((&asker, hit), question) in askers[..asked].iter().zip(hits).zip(&questions) {
            let progress = &mut progress[asker];
            progress.answers[progress.answered as usize] = sanitized(hit, question);
            progress.answered += 1;
        }
    }
}

/// Runs strides until one has a new `question` (true) or the move is over (false).
fn advance(
    rules: &Rules,
    mover: &Mover,
    course: Course,
    body: &mut Moved,
    progress: &mut Progress,
    question: &mut CapsuleSweep,
) -> bool {
    while progress.strides_left > 0 {
        let share = 1.0 / rules::stride_count(mover.displacement.xz()) as f32;
        let mut replay = Replay { answers: progress.answers[..progress.answered as usize].iter(), question };
        let displacement = mover.displacement.xz() * share;
        match stride::stride(&mut replay, rules, mover, course, body, displacement, mover.dt * share) {
            Some((next, _)) => *body = next,
            None => return true,
        }
        progress.answered = 0;
        progress.strides_left -= 1;
        if progress.strides_left == 0 {
            *body = body.finished();
        }
    }
    false
}

/// A host's answer, made safe: one that is not finite stops the capsule instead of spreading.
fn sanitized(hit: SweepHit, sweep: &CapsuleSweep) -> SweepHit {
    if hit.fraction > 1.0 {
        return SweepHit::MISS;
    }
    let moving = if sweep.fixed_only { 0 } else { hit.moving };
    match hit.normal.try_normalize() {
        Some(normal) if hit.point.is_finite() && hit.depth.is_finite() && !hit.fraction.is_nan() => {
            // Renormalising a unit vector would change its last bits.
            let normal = if hit.normal.is_normalized() { hit.normal } else { normal };
            let depth = hit.depth.clamp(0.0, 1e4);
            SweepHit { normal, fraction: hit.fraction.max(0.0), point: hit.point, depth, moving }
        }
        _ => {
            let normal = (-sweep.motion).normalize_or(Vec3::Y);
            SweepHit { normal, fraction: 0.0, point: sweep.feet, depth: 0.0, moving }
        }
    }
}
