//! A batch of rays in which identical segments are traced once.

use arrayvec::ArrayVec;

use crate::level::{Blocker, Ray};

/// Room for a chunk of 64 looks at 8 points each, and for the largest look: 80 targets of 6 points.
pub(super) const BATCH_RAYS: usize = 560;
const HASH_BITS: u32 = 12;

/// Requests, in the order in which they are pushed.
pub(super) struct Batch {
    rays: ArrayVec<Ray, BATCH_RAYS>,
    /// Each ray's hint, and then its answer.
    blockers: ArrayVec<Blocker, BATCH_RAYS>,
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
fn hash(ray: &Ray) -> usize {
    let (x, z) = ((ray.from.x + ray.to.x).to_bits(), (ray.from.z + ray.to.z).to_bits());
    let y = (ray.from.y + ray.to.y).to_bits();
    ((x ^ y.rotate_left(11) ^ z.rotate_left(21)).wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS)) as usize
}

fn same_segment(a: &Ray, b: &Ray) -> bool {
    let reversed = Ray { from: b.to, to: b.from, ignore: [b.ignore[1], b.ignore[0]], ..*b };
    (a.to.x == b.to.x && a == b) || (a.to.x == b.from.x && *a == reversed)
}

impl Batch {
    #[inline(always)]
    pub fn new() -> Self {
        Self { rays: ArrayVec::new(), blockers: ArrayVec::new() }
    }

    #[inline]
    pub fn requests(&self) -> usize {
        self.rays.len()
    }

    /// There must be room: fewer than [`BATCH_RAYS`] requests.
    #[inline(always)]
    pub fn push(&mut self, ray: Ray, hint: Blocker) {
        // Pushing the ray itself would build it on the stack first, and copying it from there stalls.
        self.rays.push(Ray::default());
        self.rays[self.blockers.len()] = ray;
        self.blockers.push(hint);
    }

    /// Lists each request that repeats an earlier one, with that one.
    #[inline(never)]
    fn find_repeats(&self, repeats: &mut ArrayVec<[u16; 2], BATCH_RAYS>) {
        // By hash, one more than the first request to try, or 0. Collisions take the following places.
        let mut table = [0u16; 1 << HASH_BITS];
        for (request, ray) in (0..).zip(&self.rays) {
            let mut place = hash(ray);
            loop {
                let Some(earlier) = table[place].checked_sub(1) else { break table[place] = request + 1 };
                if same_segment(&self.rays[usize::from(earlier)], ray) {
                    break repeats.push([request, earlier]);
                }
                place = (place + 1) % table.len();
            }
        }
    }

    /// Answers every request through `any_hits`, which has the contract of [`crate::Frame::trace`].
    pub fn trace(&mut self, any_hits: impl FnOnce(&[Ray], &mut [Blocker]) -> usize) -> Traced {
        let mut repeats = ArrayVec::new();
        self.find_repeats(&mut repeats);
        let (requests, distinct) = (self.rays.len(), self.rays.len() - repeats.len());
        // The requests after each repeat and before the next, which close up over the repeats so far.
        let following = |repeat: usize| {
            usize::from(repeats[repeat][0]) + 1
                ..repeats.get(repeat + 1).map_or(requests, |next| next[0].into())
        };
        for (repeat, run) in (0..repeats.len()).map(following).enumerate() {
            self.rays.copy_within(run.clone(), run.start - repeat - 1);
            self.blockers.copy_within(run.clone(), run.start - repeat - 1);
        }

        let (hints, blockers) = (self.blockers.clone(), &mut self.blockers[..distinct]);
        let field_hits = if distinct > 0 { any_hits(&self.rays[..distinct], blockers) } else { 0 };
        let settled = |(&hint, &blocker): (&Blocker, &Blocker)| {
            u32::from((hint == blocker) & hint.is_blocked() & (hint != Blocker::UNKNOWN))
        };
        let cache_hits = hints.iter().zip(&*blockers).map(settled).sum::<u32>() as usize;

        for (repeat, run) in (0..repeats.len()).map(following).enumerate().rev() {
            self.blockers.copy_within(run.start - repeat - 1..run.end - repeat - 1, run.start);
        }
        for [request, earlier] in repeats {
            self.blockers[usize::from(request)] = self.blockers[usize::from(earlier)];
        }
        Traced { rays: distinct, shared: requests - distinct, cache_hits, field_hits }
    }

    /// One for each request, once the batch is traced.
    #[inline]
    pub fn answers(&self) -> &[Blocker] {
        &self.blockers
    }

    pub fn clear(&mut self) {
        self.rays.clear();
        self.blockers.clear();
    }
}
