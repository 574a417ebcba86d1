//! From distances to tiers, with hysteresis.

use super::state::Ranking;
use super::{BLOCK_ROWS, CHUNK_ROWS, Lod, LodDef, MAX_TIERS};
use crate::inputs::StageJob;

/// The outer edges of one viewer's tiers.
pub(super) struct Edges {
    /// An agent rises into a tier at this distance.
    enter: [f32; MAX_TIERS],
    /// It drops out again past this one.
    leave: [f32; MAX_TIERS],
}

impl Edges {
    pub(super) fn new(def: &LodDef, ranking: &Ranking) -> Self {
        let mut edges = Self { enter: [f32::INFINITY; MAX_TIERS], leave: [f32::INFINITY; MAX_TIERS] };
        for (index, (tier, &count_edge)) in def.bounded_tiers().iter().zip(&ranking.count_edges).enumerate() {
            edges.enter[index] = tier.distance.min(count_edge);
            edges.leave[index] = (tier.distance + def.hysteresis).min(count_edge + def.hysteresis * 0.25);
        }
        // Edges from counts can be out of order. Raising each to the one before changes nobody's tier.
        for edges in [&mut edges.enter, &mut edges.leave] {
            (1..MAX_TIERS).for_each(|tier| edges[tier] = edges[tier].max(edges[tier - 1]));
        }
        edges
    }

    /// The tier of a newcomer.
    pub(super) fn tier_at(&self, distance: f32) -> u8 {
        first_within(&self.enter, distance)
    }

    #[inline]
    pub(super) fn next_tier(&self, tier: u8, distance: f32) -> u8 {
        // Nearly every agent stays where it is.
        let index = usize::from(tier) % MAX_TIERS;
        if (distance <= self.leave[index]) & ((distance > self.enter[index.saturating_sub(1)]) | (tier == 0))
        {
            return tier;
        }
        tier.min(self.tier_at(distance)).max(first_within(&self.leave, distance))
    }
}

fn first_within(edges: &[f32; MAX_TIERS], distance: f32) -> u8 {
    edges.iter().map(|&edge| u32::from(distance > edge)).sum::<u32>() as u8
}

impl Lod {
    pub fn tiers_job(&self) -> StageJob {
        let Lod { agents, state: lod, .. } = *self;
        let def = self.def.clone();
        StageJob::default()
            .reads(lod.control)
            .reads(lod.rankings)
            .reads(lod.blocks)
            .reads(lod.distance)
            .reads(lod.viewer)
            .reads(lod.pinned)
            .writes_chunks(lod.tier, CHUNK_ROWS)
            .per_rows(agents.table(), CHUNK_ROWS, move |job, _| {
                let first = job.chunk() * CHUNK_ROWS;
                let rankings = &job.read(lod.rankings)[..job.read(lod.control)[0].viewers as usize];
                let distance = job.read(lod.distance);
                let viewer = job.read(lod.viewer);
                let pinned = job.read(lod.pinned);
                let blocks = job
                    .write(lod.tier)
                    .chunks_mut(BLOCK_ROWS)
                    .zip(&job.read(lod.blocks)[first / BLOCK_ROWS..]);
                // Without counts every viewer has the same edges. With them, neighbouring rows nearly always share a viewer.
                let mut edges_of = usize::MAX;
                let mut edges = Edges::new(&def, &Ranking::EMPTY);
                let has_counts =
                    rankings.iter().any(|ranking| ranking.count_edges != Ranking::EMPTY.count_edges);
                for ((tiers, _), start) in
                    blocks.zip((first..).step_by(BLOCK_ROWS)).filter(|((_, block), _)| block.scanned != 0)
                {
                    for (tier, row) in tiers.iter_mut().zip(start..).filter(|&(_, row)| pinned[row] == 0) {
                        let nearest = usize::from(viewer[row]);
                        let Some(ranking) = rankings.get(nearest) else {
                            *tier = def.tier_without_viewers;
                            continue;
                        };
                        if has_counts && nearest != edges_of {
                            edges_of = nearest;
                            edges = Edges::new(&def, ranking);
                        }
                        *tier = edges.next_tier(*tier, distance[row]);
                    }
                }
            })
    }
}
