//! `sight.queries`: one-off lines of sight, queued into the next frame's batches.

use throng_runtime::{Buffer, JobContext, Layout};

use super::batch::Batch;
use super::list::List;
use super::stats::Tally;
use super::{PerceptionDef, Sight};
use crate::{Blocker, Error, Frame, JobDef, Ray, World, check};

const CHUNK_QUERIES: usize = 512;

/// Names a [queued query](World::queue_line_of_sight).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct QueryId {
    /// The frame that answers it.
    frame: u64,
    index: u32,
}

impl QueryId {
    /// The id as a number, for the host to store.
    pub fn to_bits(self) -> u64 {
        self.frame << 24 | u64::from(self.index)
    }

    /// The reverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self { frame: bits >> 24, index: bits as u32 & 0x00ff_ffff }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Queries {
    pub list: List<Ray>,
    blockers: Buffer<Blocker>,
    pub tallies: Buffer<Tally>,
}

impl Queries {
    pub fn declare(layout: &mut Layout, def: &PerceptionDef) -> Self {
        let capacity = def.queries_per_frame;
        Self {
            list: List::declare(layout, "sight.queries", capacity),
            blockers: layout.scratch("sight.queries.blockers", capacity as usize),
            tallies: layout.scratch("sight.queries.tallies", chunks(capacity as usize)),
        }
    }
}

pub(super) fn chunks(queries: usize) -> usize {
    queries.div_ceil(CHUNK_QUERIES)
}

impl Sight {
    pub(crate) fn queries_job(self) -> JobDef {
        let Queries { list, blockers, tallies } = self.queries;
        let job = list.read_by(self.obstacles.read_by(JobDef::new("sight.queries")));
        job.writes_chunks(blockers, CHUNK_QUERIES)
            .writes_chunks(tallies, 1)
            .chunked(move |job, _| chunks(list.items(job).len()), move |job, frame| self.answer(job, frame))
    }

    fn answer(&self, job: &JobContext, frame: &Frame) {
        let rays = self.queries.list.items(job);
        let rays = &rays[job.range(CHUNK_QUERIES, rays.len())];
        job.set_items(rays.len());
        let (mut batch, tally) = (Batch::new(), &mut job.write(self.queries.tallies)[0]);
        tally.clear();
        rays.iter().for_each(|&ray| batch.push(ray, Blocker::NONE));
        self.trace_batch(job, frame, &mut batch, tally);
        job.write(self.queries.blockers)[..rays.len()].copy_from_slice(batch.answers());
    }
}

impl World {
    /// Queues a ray for the next frame, which traces such rays in batches on all threads. They do not count
    /// against the sight budget. For an answer at once, see [`line_of_sight`](Self::line_of_sight).
    ///
    /// ```
    /// use throng::{Ray, Serial, Vec3, World, WorldDef};
    ///
    /// let mut world = World::new(&WorldDef::default())?;
    /// let query = world.queue_line_of_sight(&Ray::new(Vec3::ZERO, Vec3::X))?;
    /// assert_eq!(world.queued_line_of_sight(query), None);
    /// world.step(0.1, &Serial)?;
    /// assert_eq!(world.queued_line_of_sight(query), Some(true));
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn queue_line_of_sight(&mut self, ray: &Ray) -> Result<QueryId, Error> {
        check::position("ray.from", ray.from)?;
        check::position("ray.to", ray.to)?;
        let index =
            self.buffers.sight.queries.list.push(&mut self.store, *ray, "perception.queries_per_frame")?;
        Ok(QueryId { frame: self.frame(), index })
    }

    /// Whether a queued ray was clear. `None` except between the frame that traced it and the next.
    pub fn queued_line_of_sight(&self, query: QueryId) -> Option<bool> {
        let answered = query.frame + 1 == self.frame() && query.index < self.sight_summary()?.queries;
        answered
            .then(|| !self.store.get(self.buffers.sight.queries.blockers)[query.index as usize].is_blocked())
    }
}
