//! Each viewer's nearest agents in order, and the distances at which the tiers' counts run out.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::crowd::Circle;
use throng_runtime::{JobContext, LANE_PADDING};

use super::state::Ranking;
use super::{BLOCK_ROWS, Lod, RankedAgent};
use crate::base::AgentId;
use crate::inputs::StageJob;

impl Lod {
    pub fn rank_job(&self) -> StageJob {
        let Lod { agents, state: lod, .. } = *self;
        let stage = self.clone();
        [agents.x, agents.y, agents.z, lod.distance]
            .into_iter()
            .fold(StageJob::default(), StageJob::reads)
            .reads(agents.keys.handles)
            .reads(lod.control)
            .reads(lod.viewers)
            .reads(lod.blocks)
            .writes_chunks(lod.rankings, 1)
            .writes_chunks(lod.nearest, lod.list_len)
            .writes_chunks(lod.candidates, 2 * lod.list_len)
            .chunked(
                move |job, _| job.read(lod.control)[0].viewers as usize,
                move |job, frame| rank(job, frame.kernels, &stage),
            )
    }
}

fn rank(job: &JobContext<'_>, kernels: &KernelTable, stage: &Lod) {
    let lod = &stage.state;
    let ranking = &mut job.write(lod.rankings)[0];
    let list = job.write(lod.nearest);
    let keys = job.write(lod.candidates);
    let wanted = list.len().min(job.rows(stage.agents.table()));
    // The last frame's list says how far to look. If that proves too short, look everywhere.
    let guess = list[..ranking.len as usize].last().map_or(f32::INFINITY, |last| last.distance * 1.1 + 0.5);
    let mut found = 0;
    for reach in [guess, f32::INFINITY] {
        if found < wanted {
            let _zone = job.zone("lod.collect").with_items(job.rows(stage.agents.table()));
            found = collect(job, kernels, stage, reach, keys);
        }
    }
    let _zone = job.zone("lod.sort").with_items(found);
    keys[..found].sort_unstable();
    let ids = AgentId::from_handles(job.read(stage.agents.keys.handles));
    let list = &mut list[..wanted];
    for (entry, &key) in list.iter_mut().zip(&*keys) {
        *entry = RankedAgent { agent: ids[key as u32 as usize], distance: distance_of(key) };
    }
    job.set_items(wanted);

    *ranking = Ranking { len: wanted as u32, ..Ranking::EMPTY };
    let mut counted = 0;
    for (tier, edge) in stage.def.bounded_tiers().iter().zip(&mut ranking.count_edges) {
        let Some(count) = tier.count else { continue };
        counted += count as usize;
        *edge = match counted.checked_sub(1) {
            Some(last) => list.get(last).map_or(f32::INFINITY, |entry| entry.distance),
            None => f32::NEG_INFINITY,
        };
    }
}

fn distance_of(key: u64) -> f32 {
    f32::from_bits((key >> 32) as u32)
}

/// Fills `keys` with the distance and row of agents within `reach` of this chunk's viewer, and returns how many.
/// When it is full the further half is dropped, so the nearest half always survives.
fn collect(
    job: &JobContext<'_>,
    kernels: &KernelTable,
    stage: &Lod,
    mut reach: f32,
    keys: &mut [u64],
) -> usize {
    let Lod { agents, state: lod, .. } = stage;
    let viewer = job.read(lod.viewers)[job.chunk()];
    let [x, y, z] = [agents.x, agents.y, agents.z].map(|axis| job.read(axis));
    let mut found = 0;
    let mut near = [0; BLOCK_ROWS + LANE_PADDING];
    // No agent is nearer to this viewer than to its nearest viewer, so the scan's distances rule most out.
    for (number, (block, distances)) in
        job.read(lod.blocks).iter().zip(job.read(lod.distance).chunks(BLOCK_ROWS)).enumerate()
    {
        if block.least_distance > reach {
            continue;
        }
        // Among many viewers most blocks are near some other one. The circle is wider than any rounding.
        let first = number * BLOCK_ROWS;
        let circle = Circle { x: viewer.x, z: viewer.z, range: reach * 1.001 + 0.02 };
        let [block_x, block_z] = [x, z].map(|axis| &axis[first..][..distances.len()]);
        let count = kernels.crowd.points_in_circle(&circle, block_x, block_z, &mut near) as usize;
        for row in near[..count].iter().map(|&index| first + index as usize) {
            let distance = libm::sqrtf(Vec3::new(x[row], y[row], z[row]).distance_squared(viewer));
            keys[found] = u64::from(distance.to_bits()) << 32 | row as u64;
            found += usize::from(distance <= reach);
            if found == keys.len() {
                found /= 2;
                reach = distance_of(*keys.select_nth_unstable(found - 1).1);
            }
        }
    }
    found
}
