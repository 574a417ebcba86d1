//! The progressive scan: near blocks of agents are measured every frame, far ones in turn.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::crowd::RankingParams;

use super::state::Block;
use super::{BLOCK_ROWS, CHUNK_ROWS, Lod};
use crate::inputs::StageJob;

/// Frames. No distance is older.
const LONGEST_PERIOD: u64 = 16;

impl Lod {
    pub fn scan_job(&self) -> StageJob {
        let Lod { agents, state: lod, .. } = *self;
        let exact_distance = self.def.exact_distance;
        [agents.x, agents.y, agents.z]
            .into_iter()
            .fold(StageJob::default(), StageJob::reads)
            .reads(lod.control)
            .reads(lod.viewers)
            .writes_chunks(lod.distance, CHUNK_ROWS)
            .writes_chunks(lod.viewer, CHUNK_ROWS)
            .writes_chunks(lod.blocks, CHUNK_ROWS / BLOCK_ROWS)
            .per_rows(agents.table(), CHUNK_ROWS, move |job, frame| {
                let control = job.read(lod.control)[0];
                let viewers = &job.read(lod.viewers)[..control.viewers as usize];
                let axes = [agents.x, agents.y, agents.z].map(|axis| job.read(axis));
                let columns = job
                    .write(lod.distance)
                    .chunks_mut(BLOCK_ROWS)
                    .zip(job.write(lod.viewer).chunks_mut(BLOCK_ROWS));
                let numbers = job.chunk() * (CHUNK_ROWS / BLOCK_ROWS)..;
                for (((distance, viewer), block), number) in columns.zip(job.write(lod.blocks)).zip(numbers) {
                    let mut least_distance = least(distance);
                    let turn = (frame.number + number as u64) & (period(least_distance, exact_distance) - 1);
                    let scanned = turn == 0 || frame.number == control.full_scan_frame;
                    if scanned {
                        let points = axes.map(|axis| &axis[number * BLOCK_ROWS..][..distance.len()]);
                        measure::<BLOCK_ROWS>(frame.kernels, viewers, points, distance, viewer);
                        least_distance = least(distance);
                    }
                    *block = Block { least_distance, scanned: scanned.into() };
                }
            })
    }
}

/// Measures up to `MOST` points.
#[inline]
pub(super) fn measure<const MOST: usize>(
    kernels: &KernelTable,
    viewers: &[Vec3],
    [x, y, z]: [&[f32]; 3],
    distance: &mut [f32],
    viewer: &mut [u16],
) {
    let params = RankingParams { viewers: viewers.len() as u32 };
    let mut nearest = [0; MOST];
    kernels.crowd.nearest_viewer(
        &params,
        bytemuck::cast_slice(viewers),
        x,
        y,
        z,
        distance,
        &mut nearest[..x.len()],
    );
    viewer.iter_mut().zip(nearest).for_each(|(viewer, nearest)| *viewer = nearest as u16);
}

/// Distances are never negative, so their bits sort as they do, and an integer minimum vectorises.
fn least(distances: &[f32]) -> f32 {
    f32::from_bits(
        distances.iter().fold(i32::MAX, |least, distance| least.min(distance.to_bits() as i32)) as u32
    )
}

/// Frames between scans: a power of two.
fn period(distance: f32, exact_distance: f32) -> u64 {
    let passed =
        (0..LONGEST_PERIOD.ilog2()).filter(|doublings| distance > exact_distance * (1 << doublings) as f32);
    1 << passed.count()
}
