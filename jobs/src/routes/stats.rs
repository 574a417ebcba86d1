//! The counters of routes.

use bytemuck::{Pod, Zeroable};
use throng_runtime::Store;

use super::Routes;
use crate::base::Overflow;

/// The work of one frame's routes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct RouteStats {
    /// Routes that were looked at.
    pub aims: u32,
    /// Those that took their corners from a shared field.
    pub field_reads: u32,
    /// Lone searches that ended.
    pub searches: u32,
    /// What lone searches took of [`search_budget`](crate::RoutesDef::search_budget).
    pub searched: u32,
    /// Lone searches that are under way, or wait their turn.
    pub waiting: u32,
    /// Goals that have a shared field.
    pub fields: u32,
    /// Polygons that those took up.
    pub flooded: u32,
}

impl Routes {
    pub fn stats(&self, store: &Store, stamp: u64) -> RouteStats {
        let mut total = [0; size_of::<RouteStats>() / 4];
        for &part in self.state.stats.iter().flat_map(|list| list.iter(store, stamp)) {
            let counts: [u32; size_of::<RouteStats>() / 4] = bytemuck::cast(part);
            total.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
        bytemuck::cast::<[u32; _], _>(total)
    }

    pub(super) fn report_counters(
        &self,
        store: &Store,
        stamp: u64,
        report: &mut dyn FnMut(&'static str, f64),
    ) {
        if store.get(self.state.routes).is_empty() {
            return;
        }
        let stats = self.stats(store, stamp);
        report("routes.aims", stats.aims.into());
        report("routes.searches", stats.searches.into());
        report("routes.waiting", stats.waiting.into());
        report("routes.fields", stats.fields.into());
        report("routes.flooded", stats.flooded.into());
    }

    pub(super) fn report_overflows(&self, store: &Store, report: &mut dyn FnMut(Overflow)) {
        let overflows = [
            (
                "routes found no room for their corners, and will be tried again",
                store.get(self.state.refused)[0],
                "capacity.waypoints",
            ),
            (
                "obstacles were not cut out of a polygon, so routes may lead into them",
                store.get(self.state.control)[0].uncut,
                "capacity.obstacles",
            ),
        ];
        for (what, count, setting) in overflows.into_iter().filter(|overflow| overflow.1 > 0) {
            report(Overflow { what, count: count.into(), setting });
        }
    }
}
