//! A batch of rays in which identical segments are traced once.

use bytemuck::Zeroable;

use crate::{Blocker, Ray};

/// Room for a chunk of 64 looks at 8 points each, and for the largest look: 80 targets of 6 points.
pub(super) const BATCH_RAYS: usize = 560;
const HASH_BITS: u32 = 12;

/// Requests are numbered from 0 in the order in which they are pushed. All zeros is an empty batch.
#[derive(Zeroable)]
pub(super) struct Batch {
    rays: [Ray; BATCH_RAYS],
    hints: [Blocker; BATCH_RAYS],
    blockers: [Blocker; BATCH_RAYS],
    hashes: [u32; BATCH_RAYS],
    distinct: usize,
    /// The ray that answers each request.
    answers: [u16; BATCH_RAYS],
    requests: usize,
    /// By the top bits of a hash, the first ray to try. Collisions take the following places. 0 is none, and
    /// others are one more than the ray's index.
    table: [u16; 1 << HASH_BITS],
}

/// What tracing a batch took.
pub(super) struct Traced {
    pub rays: usize,
    pub shared: usize,
    pub cache_hits: usize,
    pub field_hits: usize,
}

/// The same in both directions.
#[inline]
fn hash(ray: &Ray) -> u32 {
    let [x, y, z] = (ray.from + ray.to).to_array().map(f32::to_bits);
    (x ^ y.rotate_left(11) ^ z.rotate_left(21)).wrapping_mul(0x9e37_79b1)
}

fn same_segment(a: &Ray, b: &Ray) -> bool {
    let reversed = Ray { from: b.to, to: b.from, ignore: [b.ignore[1], b.ignore[0]], ..*b };
    a == b || *a == reversed
}

impl Batch {
    #[inline]
    pub fn requests(&self) -> usize {
        self.requests
    }

    /// There must be room: fewer than [`BATCH_RAYS`] requests.
    #[inline(always)]
    pub fn push(&mut self, ray: Ray, hint: Blocker) {
        let (hash, new) = (hash(&ray), self.distinct);
        self.rays[new] = ray;
        let mut place = (hash >> (32 - HASH_BITS)) as usize;
        let answer = loop {
            let Some(other) = usize::from(self.table[place]).checked_sub(1) else {
                (self.hints[new], self.hashes[new]) = (hint, hash);
                (self.table[place], self.distinct) = (new as u16 + 1, new + 1);
                break new;
            };
            if self.hashes[other] == hash && same_segment(&self.rays[other], &self.rays[new]) {
                break other;
            }
            place = (place + 1) % self.table.len();
        };
        self.answers[self.requests] = answer as u16;
        self.requests += 1;
    }

    /// Answers every request through `any_hits`, which has the contract of [`crate::Frame::trace`].
    pub fn trace(&mut self, any_hits: impl FnOnce(&[Ray], &mut [Blocker]) -> usize) -> Traced {
        let (hints, blockers) = (&self.hints[..self.distinct], &mut self.blockers[..self.distinct]);
        blockers.copy_from_slice(hints);
        let field_hits = if self.distinct > 0 { any_hits(&self.rays[..self.distinct], blockers) } else { 0 };
        let settled = |&(&hint, &blocker): &(&Blocker, &Blocker)| {
            (hint == blocker) & hint.is_blocked() & (hint != Blocker::UNKNOWN)
        };
        let cache_hits = hints.iter().zip(&*blockers).filter(settled).count();
        Traced { rays: self.distinct, shared: self.requests - self.distinct, cache_hits, field_hits }
    }

    #[inline]
    pub fn answer(&self, request: usize) -> Blocker {
        self.blockers[usize::from(self.answers[request])]
    }

    pub fn clear(&mut self) {
        (self.distinct, self.requests) = (0, 0);
        self.table.fill(0);
    }
}
