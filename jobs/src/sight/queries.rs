//! `fields.queries` and `sight.queries`: one-off lines of sight, queued into the next frame's batches.

use bytemuck::Zeroable;
use throng_runtime::{Buffer, JobContext, Layout, Store};

use super::batch::{BATCH_RAYS, Batch};
use super::list::List;
use super::stats::Tally;
use super::{PerceptionDef, Sight};
use crate::base::{Error, Scratch};
use crate::fields::FieldAnswer;
use crate::inputs::{StageFrame, StageJob};
use crate::level::{Blocker, Ray};

const CHUNK_QUERIES: usize = BATCH_RAYS;

/// Names a [queued query](crate::World::queue_line_of_sight).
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
    /// Each one's [`FieldAnswer`], in a frame that has a field.
    by_field: Buffer<u8>,
    blockers: Buffer<Blocker>,
    pub tallies: Buffer<Tally>,
}

impl Queries {
    pub fn declare(layout: &mut Layout, def: &PerceptionDef) -> Self {
        let capacity = def.queries_per_frame;
        Self {
            list: List::declare(layout, "sight.queries", capacity),
            by_field: layout.scratch("fields.queries", capacity as usize),
            blockers: layout.scratch("sight.queries.blockers", capacity as usize),
            tallies: layout.scratch("sight.queries.tallies", chunks(capacity as usize)),
        }
    }
}

pub(super) fn chunks(queries: usize) -> usize {
    queries.div_ceil(CHUNK_QUERIES)
}

impl Sight {
    pub(crate) fn field_queries_job(self) -> StageJob {
        let Queries { list, by_field, .. } = self.state.queries;
        list.read_by(StageJob::default()).writes_chunks(by_field, CHUNK_QUERIES).chunked(
            move |job, frame| frame.field.map_or(0, |_| chunks(list.items(job).len())),
            move |job, frame| {
                let Some(field) = frame.field else { return };
                let rays = &list.items(job)[job.range(CHUNK_QUERIES, list.items(job).len())];
                job.set_items(rays.len());
                let answers = &mut [FieldAnswer::Undecided; CHUNK_QUERIES][..rays.len()];
                field.look_up(
                    frame.kernels,
                    frame.level.offset(),
                    rays,
                    answers,
                    Scratch::Arena(job.arena()),
                );
                job.write(by_field).iter_mut().zip(answers).for_each(|(code, answer)| *code = *answer as u8);
            },
        )
    }

    pub(crate) fn queries_job(self) -> StageJob {
        let Queries { list, by_field, blockers, tallies } = self.state.queries;
        let job = list.read_by(self.obstacles.read_by(StageJob::default()));
        job.reads(by_field)
            .writes_chunks(blockers, CHUNK_QUERIES)
            .writes_chunks(tallies, 1)
            .chunked(move |job, _| chunks(list.items(job).len()), move |job, frame| self.answer(job, frame))
    }

    fn answer(&self, job: &JobContext, frame: &StageFrame) {
        let rays = self.state.queries.list.items(job);
        let range = job.range(CHUNK_QUERIES, rays.len());
        let by_field = &job.read(self.state.queries.by_field)[range.clone()];
        let rays = &rays[range];
        job.set_items(rays.len());
        let tally = &mut job.write(self.state.queries.tallies)[0];
        *tally = Tally::zeroed();
        let mut arena = job.arena();
        let batch = arena.take_one_dirty::<Batch>();
        batch.clear(true);
        for (&ray, &code) in rays.iter().zip(by_field) {
            let answer = frame.field.map_or(FieldAnswer::Undecided, |_| FieldAnswer::from_code(code));
            batch.push(ray, Blocker::NONE, answer);
        }
        batch.trace(job, &frame.scene(job, self.obstacles), arena, tally);
        for (request, blocker) in job.write(self.state.queries.blockers)[..rays.len()].iter_mut().enumerate()
        {
            *blocker = batch.answer(request).1;
        }
    }
}

impl Sight {
    pub fn queue_line_of_sight(&self, store: &mut Store, ray: &Ray) -> Result<QueryId, Error> {
        ray.check()?;
        let index = self.state.queries.list.push(store, *ray, "perception.queries_per_frame")?;
        Ok(QueryId { frame: self.clock.frame(store), index })
    }

    pub fn queued_line_of_sight(&self, store: &Store, stamp: u64, query: QueryId) -> Option<bool> {
        let answered = query.frame + 1 == self.clock.frame(store)
            && query.index < self.sight_summary(store, stamp)?.queries;
        answered.then(|| !store.get(self.state.queries.blockers)[query.index as usize].is_blocked())
    }
}
