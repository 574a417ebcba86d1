//! A batch of rays, in which identical segments can be traced once.

use bytemuck::{Pod, Zeroable};
use throng_runtime::{Arena, JobContext};

use super::stats::Tally;
use crate::fields::{FieldAnswer, trace_rest};
use crate::level::{Blocker, Ray};
use crate::obstacles::Scene;

pub(super) const BATCH_RAYS: usize = 512;
const HASH_BITS: u32 = 12;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Batch {
    rays: [Ray; BATCH_RAYS],
    /// Each ray's hint, and then its answer.
    blockers: [Blocker; BATCH_RAYS],
    /// Each ray's [`FieldAnswer`].
    by_field: [u8; BATCH_RAYS],
    /// Each request's ray.
    requests: [u16; BATCH_RAYS],
    /// By hash, one more than the first ray to try, or 0. Collisions take the following places.
    table: [u16; 1 << HASH_BITS],
    ray_count: u32,
    request_count: u32,
    shares: u32,
    spare: u32,
}

/// The same in both directions.
#[inline]
fn hash(ray: &Ray) -> usize {
    let [x, y, z] = (ray.from + ray.to).to_array().map(f32::to_bits);
    ((x ^ y.rotate_left(11) ^ z.rotate_left(21)).wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS)) as usize
}

#[inline]
fn same_segment(a: &Ray, b: &Ray) -> bool {
    let reversed = Ray { from: b.to, to: b.from, ignore: [b.ignore[1], b.ignore[0]], ..*b };
    (a.to.x == b.to.x && a == b) || (a.to.x == b.from.x && *a == reversed)
}

impl Batch {
    /// Finding the repeats of looks costs more than the built-in level takes to trace them, so `shares` is a choice.
    pub fn clear(&mut self, shares: bool) {
        if shares {
            self.table.fill(0);
        }
        self.by_field.fill(FieldAnswer::Undecided as u8);
        self.shares = shares.into();
        self.ray_count = 0;
        self.request_count = 0;
    }

    #[inline]
    pub fn requests(&self) -> usize {
        self.request_count as usize
    }

    /// There must be fewer than [`BATCH_RAYS`] requests.
    #[inline(always)]
    pub fn push(&mut self, ray: Ray, hint: Blocker, by_field: FieldAnswer) {
        let next = self.ray_count as usize;
        self.rays[next] = ray;
        self.blockers[next] = hint;
        let own = if self.shares == 0 { next } else { self.first_like(next) };
        if by_field != FieldAnswer::Undecided {
            self.by_field[own] = by_field as u8;
        }
        self.ray_count += u32::from(own == next);
        self.requests[self.request_count as usize] = own as u16;
        self.request_count += 1;
    }

    /// As [`push`](Self::push) for each, with no hint, no answer and no search for repeats.
    #[inline(always)]
    pub fn extend(&mut self, rays: impl ExactSizeIterator<Item = Ray>) {
        let len = rays.len();
        let slots = self.rays[self.ray_count as usize..][..len]
            .iter_mut()
            .zip(&mut self.blockers[self.ray_count as usize..]);
        let requests = self.requests[self.request_count as usize..].iter_mut().zip(self.ray_count as u16..);
        for (((slot, blocker), (request, index)), ray) in slots.zip(requests).zip(rays) {
            *slot = ray;
            *blocker = Blocker::NONE;
            *request = index;
        }
        self.ray_count += len as u32;
        self.request_count += len as u32;
    }

    /// The first ray that is the same segment as this one.
    #[inline(never)]
    fn first_like(&mut self, ray: usize) -> usize {
        let mut place = hash(&self.rays[ray]);
        while let Some(earlier) = usize::from(self.table[place]).checked_sub(1) {
            if same_segment(&self.rays[earlier], &self.rays[ray]) {
                return earlier;
            }
            place = (place + 1) % self.table.len();
        }
        self.table[place] = ray as u16 + 1;
        ray
    }

    /// Answers every request. Every ray of the stage goes through here.
    pub fn trace(&mut self, job: &JobContext, scene: &Scene, arena: Arena, tally: &mut Tally) {
        let count = self.ray_count as usize;
        if count > 0 {
            let _zone = job.block_zone("sight.trace").with_items(count);
            let blockers = &mut self.blockers[..count];
            tally.field_hits +=
                trace_rest(scene, &self.rays[..count], &self.by_field[..count], blockers, arena) as u32;
        }
        tally.rays += self.ray_count;
        tally.shared += self.request_count - self.ray_count;
    }

    /// A request's ray, which may be reversed, and its answer.
    #[inline]
    pub fn answer(&self, request: usize) -> (&Ray, Blocker) {
        let ray = usize::from(self.requests[request]) % BATCH_RAYS;
        (&self.rays[ray], self.blockers[ray])
    }
}
