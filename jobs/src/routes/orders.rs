//! Hands movement what the frame's looks and searches have decided.

use glam::Vec3;
use throng_runtime::Store;

use super::Routes;
use super::route::{Action, MOST_CORNERS, Marks, Update};
use crate::inputs::StageJob;

impl Routes {
    pub fn orders_job(self) -> StageJob {
        StageJob::default().exclusive(move |store, frame| {
            let state = &self.state;
            store.get_mut(state.refused)[0] = 0;
            if store.get(state.live)[0].routes == 0 {
                return;
            }
            for chunk in 0..store.get(state.cursors).len() {
                for index in 0..state.aimed.segment(store, frame.stamp, chunk).len() {
                    let update = state.aimed.segment(store, frame.stamp, chunk)[index];
                    self.obey(store, &update, &update.corners[..update.len.into()]);
                }
            }
            let mut corners = [Vec3::ZERO; MOST_CORNERS + 2];
            for index in 0..state.found.segment(store, frame.stamp, 0).len() {
                let update = state.found.segment(store, frame.stamp, 0)[index];
                let corners = &mut corners[..update.len.into()];
                corners.copy_from_slice(
                    &store.get(state.found_corners)[update.first as usize..][..corners.len()],
                );
                self.obey(store, &update, corners);
            }
        })
    }

    fn obey(&self, store: &mut Store, update: &Update, corners: &[Vec3]) {
        let Self { movement, state, .. } = self;
        let agent = update.agent;
        match update.action {
            Action::WALK if !movement.set_route(store, agent, corners, update.end, update.goal) => {
                store.get_mut(state.refused)[0] += 1;
                store.get_mut(state.routes)[agent.slot()].marks.insert(Marks::LOST);
            }
            Action::CROSS | Action::LAND if !corners.is_empty() => {
                movement.cross_link(
                    store,
                    agent,
                    update.corners[0],
                    update.corners[1],
                    update.action == Action::LAND,
                );
            }
            Action::STOP | Action::FORGET => {
                store.get_mut(state.live)[0].routes -= 1;
                if update.action == Action::STOP {
                    // It was there a moment ago.
                    let _ = movement.stop(store, agent);
                }
            }
            _ => {}
        }
    }
}
