//! The pairs of some looks on their way through one batch of rays.

use core::ops::Range;

use arrayvec::ArrayVec;
use throng_kernels::cull::Glimpse;

use super::batch::{BATCH_RAYS, Batch};
use super::records::Watch;
use super::subjects::Subjects;
use crate::level::Ray;

/// A watch whose rays are in the batch.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub slot: u8,
    /// The target's points, and how many of them have been traced once this batch has.
    pub points: u8,
    pub traced: u8,
    /// Its requests in the batch, which follow those of the pair before.
    pub rays: u8,
}

pub(super) struct Pairs {
    pub batch: Batch,
    pub list: ArrayVec<Pair, BATCH_RAYS>,
    /// One for each of the list. Its key holds the target's agent row and the look.
    pub glimpses: ArrayVec<Glimpse, BATCH_RAYS>,
}

/// Some consecutive watches of one look.
pub(super) struct Watched<'a> {
    pub look: usize,
    /// A ray from the eye that ends where it starts.
    pub eye: Ray,
    pub first_slot: usize,
    pub watches: &'a [Watch],
    /// The agent row of each watch's target.
    pub targets: &'a [u32],
}

impl Pairs {
    #[inline(always)]
    pub fn new() -> Self {
        Self { batch: Batch::new(), list: ArrayVec::new(), glimpses: ArrayVec::new() }
    }

    /// Asks for the rays to each target. `choose` picks its points, given the slot, the watch, how many points
    /// there are, and the requests so far.
    #[inline(never)]
    pub fn ask(
        &mut self,
        subjects: &Subjects,
        watched: &Watched,
        choose: impl Fn(usize, &Watch, u8, usize) -> Range<usize>,
    ) {
        let Watched { look, eye, first_slot, watches, targets } = *watched;
        let (all, subjects) = (subjects, subjects.with_one_length());
        for (slot, (watch, &agent)) in (first_slot..).zip(watches.iter().zip(targets)) {
            let Some(outline) = subjects.outline(agent as usize) else { continue };
            let points = choose(slot, watch, outline.points, self.batch.requests());
            if points.is_empty() {
                continue;
            }
            let (traced, rays) = (points.end as u8, points.len() as u8);
            self.list.push(Pair { slot: slot as u8, points: outline.points, traced, rays });
            let feet = subjects.feet(agent as usize).into();
            self.glimpses.push(Glimpse { feet, key: agent << 8 | look as u32 });
            let (batch, hint) = (&mut self.batch, watch.last_blocker());
            // Most targets have one point, and this spares them a loop.
            batch.push(subjects.ray_to(&eye, agent as usize, outline, points.start), hint);
            if points.len() > 1 {
                ask_more(batch, all, &watched.eye, agent as usize, points.start + 1..points.end, watch);
            }
        }
    }

    pub fn clear(&mut self) {
        self.batch.clear();
        self.list.clear();
        self.glimpses.clear();
    }
}

#[inline(never)]
fn ask_more(
    batch: &mut Batch,
    subjects: &Subjects,
    eye: &Ray,
    agent: usize,
    points: Range<usize>,
    watch: &Watch,
) {
    let Some(outline) = subjects.outline(agent) else { return };
    points.for_each(|point| batch.push(subjects.ray_to(eye, agent, outline, point), watch.last_blocker()));
}
