//! The invariants of routes.

use throng_runtime::Store;

use super::Routes;
use crate::base::{AgentId, Error, ensure};

impl Routes {
    pub(super) fn check_invariants(&self, store: &Store) -> Result<(), Error> {
        let state = &self.state;
        let mut live = 0;
        for (slot, (route, &due)) in store.get(state.routes).iter().zip(store.get(state.due)).enumerate() {
            let is_live = route.agent != AgentId::NONE;
            live += u32::from(is_live);
            ensure(is_live || due == 0, "only a route is ever due")?;
            let is_own = route.agent.slot() == slot && self.agents.row(store, route.agent).is_ok();
            ensure(is_own || !is_live, "every route is in the slot of a living agent")?;
        }
        ensure(live == store.get(state.live)[0].routes, "the routes are counted")?;
        let queued = store.get(state.queue).iter().filter(|&&next| next != 0).count();
        let lone = &store.get(state.lone)[0];
        ensure(
            queued == lone.waiting as usize && (queued == 0) == (lone.head == 0),
            "the queue for searches is whole",
        )?;
        let cuts = store.get(state.cuts).iter().filter(|cut| cut.pages > 0);
        let pages = store.get(state.pages).iter().filter(|&&used| used != 0).count();
        ensure(
            cuts.clone().count() == store.get(state.control)[0].cut_polygons as usize,
            "the cut polygons are counted",
        )?;
        ensure(
            cuts.map(|cut| usize::from(cut.pages)).sum::<usize>() == pages,
            "the cut polygons hold the pages in use",
        )
    }
}
