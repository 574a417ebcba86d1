//! Finds the body that stopped each move that was cut short. A fast one is sent back to where it started, so the two
//! may end the frame far apart.

use bytemuck::{Pod, Zeroable};
use glam::Vec3Swizzles;
use throng_runtime::{Buffer, Environment, JobContext, JobDef, Layout, Source};

use super::QueryStage;
use super::cast::first_body;
use super::cylinder::{Impact, Path};
use super::index::{Index, Item};
use crate::base::AgentId;
use crate::inputs::StageJob;

/// Metres added to the mover's radius, since collision sends back a step that all but grazes.
const GRAZE: f32 = 0.001;

/// One of the two was stopped by the other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stop {
    pub(super) agent: AgentId,
    pub(super) other: AgentId,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    /// The frame that wrote the list.
    stamp: u64,
    len: u64,
}

/// A sorted list that holds each pair both ways round. Two that stopped each other are in it twice.
#[derive(Clone, Copy)]
pub(super) struct Stops {
    list: Buffer<Stop>,
    tally: Buffer<Tally>,
}

impl Stops {
    /// With `None`, it takes no memory.
    pub(super) fn declare(layout: &mut Layout, bodies: Option<usize>) -> Self {
        Self {
            list: layout.scratch("queries.stops", 2 * bodies.unwrap_or(0)),
            tally: layout.scratch("queries.stops.count", usize::from(bodies.is_some())),
        }
    }

    pub(super) fn read_by<E: Environment>(&self, job: JobDef<E>) -> JobDef<E> {
        job.reads(self.list).reads(self.tally)
    }

    #[inline]
    pub(super) fn of_frame<'a>(&self, source: &'a impl Source, stamp: u64) -> &'a [Stop] {
        let tally = source.slice(self.tally)[0];
        if tally.stamp == stamp { &source.slice(self.list)[..tally.len as usize] } else { &[] }
    }
}

impl QueryStage {
    pub fn stops_job(self) -> StageJob {
        let job = StageJob::default().reads(self.index).reads(self.agents.keys.handles);
        self.movement.setbacks_read_by(job).writes(self.stops.list).writes(self.stops.tally).once(
            move |job, frame| {
                let len = self.list_stops(job);
                job.write(self.stops.tally)[0] = Tally { stamp: frame.stamp, len: len as u64 };
                job.set_items(len / 2);
            },
        )
    }

    /// Sweeps each move, as it was meant, through the others where they have ended.
    fn list_stops(&self, job: &JobContext<'_>) -> usize {
        let index = Index::open(job.read(self.index));
        let ids = self.agents.ids(job);
        let list = job.write(self.stops.list);
        let mut len = 0;
        self.movement.each_setback(job, |setback| {
            let extent = index.item(setback.agent_row).shape.extent;
            let motion = setback.aim - setback.start;
            let path = Path {
                from: setback.start,
                motion: motion.as_dvec3(),
                radius: extent.radius + GRAZE,
                height: extent.height,
            };
            let blocks = |row: usize, other: &Item, impact: Impact| {
                let is_ahead = (other.shape.feet - setback.start).xz().dot(motion.xz()) > 0.0;
                row != setback.agent_row
                    && extent.collides(&other.shape.extent)
                    && (impact.fraction > 0.0 || is_ahead)
            };
            if let Some((row, _)) = first_body(&index, ids, &path, u64::MAX, blocks) {
                let agent = ids[setback.agent_row];
                list[len] = Stop { agent, other: ids[row] };
                list[len + 1] = Stop { agent: ids[row], other: agent };
                len += 2;
            }
        });
        list[..len].sort_unstable();
        len
    }
}
