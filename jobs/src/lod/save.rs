//! What a save holds of level of detail.

use alloc::vec::Vec;

use glam::Vec3;
use throng_runtime::Store;

use super::Lod;
use super::api::RankedAgent;
use crate::base::{AgentId, Columns, Error, Loading, record};

record! {
    pub struct SavedLod in "lod" {
        move_budget: Option<u32>,
    }

    pub struct SavedViewer in "lod.viewers" {
        position: Vec3,
    }

    pub struct SavedRank in "lod.agents" {
        agent: AgentId,
        tier: u8,
        pinned: bool,
        viewer: u32,
        distance: f32,
    }

    /// Each viewer's list, nearest first.
    pub struct SavedNearest in "lod.nearest" {
        viewer: u32,
        agent: AgentId,
        distance: f32,
    }
}

impl Lod {
    pub(super) fn save_rows(&self, store: &Store, columns: &mut Columns) {
        let lod = &self.state;
        columns.push(SavedLod { move_budget: self.move_budget(store) });
        for (viewer, &position) in self.viewers(store).iter().enumerate() {
            columns.push(SavedViewer { position });
            let nearest = self.nearest_agents(store, viewer).into_iter().flatten();
            columns.extend(nearest.map(|RankedAgent { agent, distance }| SavedNearest {
                viewer: viewer as u32,
                agent,
                distance,
            }));
        }
        columns.extend(self.agents.ids(store).iter().enumerate().map(|(row, &agent)| SavedRank {
            agent,
            tier: store.get(lod.tier)[row],
            pinned: store.get(lod.pinned)[row] != 0,
            viewer: store.get(lod.viewer)[row].into(),
            distance: store.get(lod.distance)[row],
        }));
    }

    /// Setting the viewers has the next frame measure every agent afresh.
    pub(super) fn load_rows(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let lod = &self.state;
        let Loading { columns, report, .. } = loading;
        self.set_move_budget(store, columns.one::<SavedLod>()?.move_budget);
        let viewers: Vec<_> = columns.rows::<SavedViewer>()?.iter().map(|viewer| viewer.position).collect();
        Self::check_viewers(&viewers)?;
        self.write_viewers(store, &viewers);

        let last_tier = self.def.tiers.len() as u8 - 1;
        for saved in columns.rows::<SavedRank>()? {
            let row = self.agents.row(store, saved.agent)?;
            let pinned = saved.pinned && saved.tier <= last_tier;
            let has_viewer = (saved.viewer as usize) < viewers.len();
            report.add(usize::from(saved.pinned && !pinned), "pinned tiers", "`lod.tiers`");
            store.get_mut(lod.tier)[row] = saved.tier.min(last_tier);
            store.get_mut(lod.pinned)[row] = pinned.into();
            store.get_mut(lod.viewer)[row] = if has_viewer { saved.viewer as _ } else { 0 };
            store.get_mut(lod.distance)[row] = if has_viewer { saved.distance } else { f32::INFINITY };
        }
        for SavedNearest { viewer, agent, distance } in columns.rows()? {
            let viewer = viewer as usize;
            let len = store.get(lod.rankings).get(viewer).map_or(usize::MAX, |ranking| ranking.len as usize);
            if len < lod.list_len {
                store.get_mut(lod.nearest)[viewer * lod.list_len + len] = RankedAgent { agent, distance };
                store.get_mut(lod.rankings)[viewer].len += 1;
            }
        }
        Ok(())
    }
}
