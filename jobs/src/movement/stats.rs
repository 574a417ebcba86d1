//! Movement's counters.

use bytemuck::{Pod, Zeroable};
use throng_runtime::Store;

use super::Movement;
use crate::base::Overflow;

/// The work of one frame's movement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct MovementStats {
    /// Bodies whose turn it was.
    pub moves: u32,
    /// Those that only looked up the ground's height.
    pub ground_shortcuts: u32,
    /// Capsule sweeps that the others took.
    pub sweeps: u32,
    /// Pairs of bodies tested for contact.
    pub pairs_tested: u32,
    /// Bodies that the parallel test sent back.
    pub collisions: u32,
    /// Steps into a place that another body was leaving.
    pub dependencies: u32,
    /// Bodies that the sequential pass sent back.
    pub propagated: u32,
    /// The longest chain of those.
    pub propagation_depth: u32,
    /// Bodies held still by [`search_limit`](crate::MovementDef::search_limit).
    pub over_search_limit: u32,
    /// Bodies sent back by [`dependencies_per_body`](crate::MovementDef::dependencies_per_body).
    pub over_dependency_limit: u32,
}

impl Movement {
    pub fn movement_stats(&self, store: &Store, stamp: u64) -> MovementStats {
        let (movement, mut total) = (&self.state, MovementStats::default());
        let sums: &mut [u32] = bytemuck::cast_slice_mut(core::slice::from_mut(&mut total));
        for list in [movement.swept, movement.collided, movement.propagated] {
            for part in list.iter(store, stamp) {
                let counts: &[u32] = bytemuck::cast_slice(core::slice::from_ref(part));
                sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum = sum.saturating_add(count));
            }
        }
        total
    }

    pub(super) fn report_counters(
        &self,
        store: &Store,
        stamp: u64,
        report: &mut dyn FnMut(&'static str, f64),
    ) {
        let counters = self.movement_stats(store, stamp);
        for (name, count) in [
            ("movement.moves", counters.moves),
            ("movement.ground_shortcuts", counters.ground_shortcuts),
            ("movement.sweeps", counters.sweeps),
            ("movement.collisions", counters.collisions),
            ("movement.propagated", counters.propagated),
            ("movement.propagation_depth", counters.propagation_depth),
        ] {
            report(name, count.into());
        }
    }

    pub(super) fn report_overflows(&self, store: &Store, stamp: u64, report: &mut dyn FnMut(Overflow)) {
        let counters = self.movement_stats(store, stamp);
        report(Overflow {
            what: "bodies had too many others round them to move",
            count: counters.over_search_limit.into(),
            setting: "movement.search_limit",
        });
        report(Overflow {
            what: "bodies were sent back for lack of room to note whom they follow",
            count: counters.over_dependency_limit.into(),
            setting: "movement.dependencies_per_body",
        });
    }
}
