//! Writes sight's tables of a save.

use glam::Vec3;
use throng_runtime::Store;

use super::Sight;
use super::answers::Knowledge;
use super::events::{LostReason, SightEvent, SightEventKind, StoredEvent};
use super::records::Perceiver;
use super::saved::{
    SavedAges, SavedLoss, SavedMemory, SavedPerceiver, SavedPoint, SavedQuery, SavedReport, SavedSight,
    SavedSighting, SavedTarget, SavedWants,
};
use super::settings::SightBudget;
use crate::base::{Columns, Faction};
use crate::level::Ray;

impl Sight {
    pub(super) fn save_rows(&self, store: &Store, columns: &mut Columns) {
        let sight = &self.state;
        let history = &store.get(sight.history)[0];
        let (max_age_frames, rays_per_frame) = match self.sight_budget(store) {
            SightBudget::MaxAgeFrames(frames) => (Some(frames), 0),
            SightBudget::RaysPerFrame(rays) => (None, rays),
        };
        columns.push(SavedSight {
            max_age_frames,
            rays_per_frame,
            pairs_checked: history.pairs,
            rays: history.rays,
            longest_standing_frames: history.longest,
        });
        let ages = (0..).zip(history.stood).map(|(frames, results)| SavedAges { frames, results });
        columns.extend(ages.filter(|ages| ages.results > 0));
        let wants = (0..).map(Faction).zip(store.get(sight.wants));
        columns.extend(wants.map(|(faction, &targets)| SavedWants { faction, targets }));

        (0..store.rows(self.agents.perceivers.table))
            .for_each(|row| self.save_perceiver(store, row, columns));
        for (&agent_row, &place) in
            store.get(self.agents.targets.agent_row).iter().zip(store.get(sight.outline_places))
        {
            let agent = self.agents.ids(store)[agent_row as usize];
            let def = store.get(sight.outlines.values)[place as usize].def();
            columns.push(SavedTarget { agent, kind: def.kind, priority: def.priority });
            columns.extend(def.points.as_slice().iter().map(|&offset| SavedPoint { agent, offset }));
        }

        columns.extend(sight.reports.list.items(store).iter().map(|report| SavedReport {
            source: report.source,
            victim: report.victim,
            position: report.position,
            radius: report.radius,
            source_kinds: report.kinds,
            source_faction: Faction(report.faction),
            source_priority: report.priority != 0,
        }));
        for &Ray { from, to, level_layers, obstacle_layers, ignore } in sight.queries.list.items(store) {
            let [first_ignored, second_ignored] = ignore;
            columns.push(SavedQuery {
                from,
                to,
                level_layers,
                obstacle_layers,
                first_ignored,
                second_ignored,
            });
        }
        for SightEvent { observer, target, kind } in
            sight.departures.items(store).iter().map(StoredEvent::get)
        {
            columns.push(SavedLoss {
                observer,
                target,
                displaced: kind == SightEventKind::Lost(LostReason::Displaced),
            });
        }
    }

    fn save_perceiver(&self, store: &Store, row: usize, columns: &mut Columns) {
        let observer = self.agents.ids(store)[store.get(self.agents.perceivers.agent_row)[row] as usize];
        let Knowledge { perceiver, eyes, watches, remembered, now, .. } = self.knowledge(store, row);
        let saved = SavedPerceiver {
            agent: observer,
            boosted: perceiver.is(Perceiver::BOOSTED),
            has_looked: perceiver.is(Perceiver::HAS_LOOKED),
            frames_since_look: (self.clock.frame(store) as u32).wrapping_sub(perceiver.looked_frame),
            seconds_since_look: now.exact_seconds_since(perceiver.looked_at),
        };
        columns.push((saved, eyes.def.get()));
        columns.extend(watches.iter().filter(|watch| !watch.is_empty()).map(|watch| SavedSighting {
            observer,
            target: watch.target,
            points: watch.points,
            visible_points: watch.visible,
            position: if watch.is_seen() { watch.position() } else { Vec3::ZERO },
            velocity: watch.velocity.get().into(),
            awareness: watch.awareness.get(),
        }));
        columns.extend(remembered.iter().filter(|memory| !memory.is_empty()).map(|memory| SavedMemory {
            observer,
            target: memory.target,
            position: memory.position,
            velocity: memory.velocity.get().into(),
            age_seconds: now.exact_seconds_since(memory.since),
            awareness: memory.awareness.get(),
            source: memory.source,
            priority: memory.priority != 0,
        }));
    }
}
