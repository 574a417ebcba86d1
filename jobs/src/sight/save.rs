//! Writes sight's tables of a save.

use throng_runtime::Store;

use super::Sight;
use super::answers::Knowledge;
use super::events::{LostReason, SightEvent, SightEventKind, StoredEvent};
use super::records::{AWARENESS_STEPS, Perceiver};
use super::saved::{
    SavedAges, SavedLoss, SavedMemory, SavedPerceiver, SavedPoint, SavedQuery, SavedReport, SavedSight,
    SavedSighting, SavedTarget, SavedWants,
};

use crate::base::{Columns, Faction};
use crate::level::Ray;

impl Sight {
    pub(super) fn save_rows(&self, store: &Store, columns: &mut Columns) {
        let sight = &self.state;
        let history = &store.get(sight.history)[0];
        let budget = store.get(sight.budget)[0];
        columns.push(SavedSight {
            max_age_frames: Some(budget.frames).filter(|&frames| frames > 0),
            max_age_milliseconds: Some(budget.milliseconds).filter(|&milliseconds| milliseconds > 0),
            rays_per_frame: budget.rays,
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
        for (row, &agent_row) in store.get(self.agents.targets.agent_row).iter().enumerate() {
            let agent = self.agents.ids(store)[agent_row as usize];
            let outline = &store.get(sight.outlines.values)[store.get(sight.outline_places)[row] as usize];
            let def = outline.def();
            columns.push(SavedTarget {
                agent,
                kind: def.kind,
                priority: def.priority,
                body_radius: def.points.follows_body.then_some(outline.stature.radius),
                body_height: def.points.follows_body.then_some(outline.stature.height),
                visibility: Some(store.get(sight.visibilities)[row]),
            });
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
        let knowledge @ Knowledge { perceiver, eyes, remembered, now, .. } = self.knowledge(store, row);
        let saved = SavedPerceiver {
            agent: observer,
            boosted: perceiver.is(Perceiver::BOOSTED),
            has_looked: perceiver.is(Perceiver::HAS_LOOKED),
            frames_since_look: (self.clock.frame(store) as u32).wrapping_sub(perceiver.looked_frame),
            seconds_since_look: now.exact_seconds_since(perceiver.looked_at),
            body_height: Some(eyes.stature.height),
        };
        columns.push((saved, eyes.def.get()));
        columns.extend(knowledge.watches().map(|watch| SavedSighting {
            observer,
            target: watch.target,
            points: watch.state.points,
            visible_points: watch.state.visible,
            position: watch.position,
            velocity: watch.velocity.get().into(),
            awareness: f32::from(watch.state.awareness) / AWARENESS_STEPS,
        }));
        columns.extend(remembered.iter().filter(|memory| !memory.is_empty()).map(|memory| SavedMemory {
            observer,
            target: memory.target,
            position: memory.position,
            velocity: memory.velocity.get().into(),
            age_seconds: now.exact_seconds_since(memory.since),
            awareness: f32::from(memory.awareness) / AWARENESS_STEPS,
            source: memory.source,
            priority: memory.priority != 0,
        }));
    }
}
