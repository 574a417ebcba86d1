//! Reads sight's tables of a save. The schedule starts afresh.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use bytemuck::Pod;
use throng_kernels::cull::PackedVelocity;
use throng_runtime::Store;

use super::Sight;
use super::def::{SightDef, TargetDef, TargetPoints};
use super::events::{LostReason, SightEventKind, StoredEvent};
use super::memory::Report;
use super::packed::{Awareness, Moment};
use super::profiles::{Eyes, Outline, Pool};
use super::records::{Perceiver, Remembered, Watch};
use super::saved::*;
use super::settings::SightBudget;
use crate::base::{Capacity, Columns, DAMAGED, Error, LoadReport, Loading};
use crate::level::Ray;

/// The places of the definitions loaded so far, so that equal ones take one place.
#[derive(Default)]
struct Places(BTreeMap<Vec<u8>, u32>);

impl Places {
    fn share<T: Pod>(&mut self, store: &mut Store, pool: Pool<T>, value: &T) -> Result<u32, Error> {
        if let Some(&place) = self.0.get(bytemuck::bytes_of(value)) {
            pool.share_place(store, place);
            return Ok(place);
        }
        let place = (!pool.is_full(store)).then(|| pool.share(store, value)).ok_or(DAMAGED)?;
        self.0.insert(bytemuck::bytes_of(value).into(), place);
        Ok(place)
    }
}

impl Sight {
    pub(super) fn room_for_rows(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        capacity.perceivers = Some(columns.count::<SavedPerceiver>());
        capacity.targets = Some(columns.count::<SavedTarget>());
        let sightings: Vec<SavedSighting> = columns.rows()?;
        let lists = sightings.chunk_by(|a, b| a.observer == b.observer);
        let displaced: usize = lists.map(|list| list.len().saturating_sub(self.def.watch_slots())).sum();
        capacity.departure_events = columns.count::<SavedLoss>() + displaced as u32;
        Ok(())
    }

    pub(super) fn load_rows(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let sight = &self.state;
        let columns = loading.columns;
        let saved: SavedSight = columns.one()?;
        let history = &mut store.get_mut(sight.history)[0];
        history.pairs = saved.pairs_checked;
        history.rays = saved.rays;
        history.longest = saved.longest_standing_frames;
        for SavedAges { frames, results } in columns.rows()? {
            *history.stood.get_mut(frames as usize).ok_or(DAMAGED)? = results;
        }
        for SavedWants { faction, targets } in columns.rows()? {
            *store.get_mut(sight.wants).get_mut(faction.index()).ok_or(DAMAGED)? = targets;
        }
        self.load_targets(store, columns)?;
        self.load_perceivers(store, columns)?;
        self.load_pending(store, loading)?;
        self.load_memories(store, loading)?;
        for list in columns.rows::<SavedSighting>()?.chunk_by_mut(|a, b| a.observer == b.observer) {
            self.load_sightings(store, list, &mut loading.report)?;
        }

        let budget = saved
            .max_age_frames
            .map_or(SightBudget::RaysPerFrame(saved.rays_per_frame), SightBudget::MaxAgeFrames);
        budget.validate()?;
        self.write_sight_budget(store, if loading.new_settings { self.def.budget } else { budget });
        Ok(())
    }

    fn load_targets(&self, store: &mut Store, columns: &Columns) -> Result<(), Error> {
        let points: Vec<SavedPoint> = columns.rows()?;
        let mut places = Places::default();
        for (target, points) in
            columns.rows::<SavedTarget>()?.iter().zip(points.chunk_by(|a, b| a.agent == b.agent))
        {
            let offsets: Vec<_> = points.iter().map(|point| point.offset).collect();
            let def = TargetDef {
                points: TargetPoints::offsets(&offsets)?,
                kind: target.kind,
                priority: target.priority,
            };
            self.check_target(store, None, &def)?;
            let outline = places.share(store, self.state.outlines, &Outline::new(&def))?;
            self.attach_target(store, self.agents.row(store, target.agent)?, outline)?;
        }
        Ok(())
    }

    fn load_perceivers(&self, store: &mut Store, columns: &Columns) -> Result<(), Error> {
        let frame = self.clock.frame(store) as u32;
        let now = Moment::at(self.clock.time(store));
        let mut places = Places::default();
        for (saved, def) in columns.rows::<(SavedPerceiver, SightDef)>()? {
            def.validate()?;
            let eyes = places.share(store, self.state.eyes, &Eyes::new(&def))?;
            self.attach_sight(store, self.agents.row(store, saved.agent)?, eyes)?;
            self.set_sight_boost(store, saved.agent, saved.boosted)?;
            let row = self.perceiver_row(store, saved.agent)?;
            let perceiver = &mut store.get_mut(self.state.perceivers)[row];
            perceiver.flags |= if saved.has_looked { Perceiver::HAS_LOOKED } else { 0 };
            perceiver.looked_frame = frame.wrapping_sub(saved.frames_since_look);
            perceiver.looked_at = now.back(saved.seconds_since_look);
        }
        Ok(())
    }

    /// With too few slots, those that it is least aware of are lost.
    fn load_sightings(
        &self,
        store: &mut Store,
        list: &mut [SavedSighting],
        report: &mut LoadReport,
    ) -> Result<(), Error> {
        let slots = self.def.watch_slots();
        let first = self.perceiver_row(store, list[0].observer)? * slots;
        list.sort_by_key(|saved| (saved.visible_points == 0, core::cmp::Reverse(saved.awareness.to_bits())));
        for saved in list {
            let priority =
                self.subjects(store).target(saved.target).is_some_and(|(_, outline)| outline.has_priority());
            let watches = &mut store.get_mut(self.state.watches)[first..first + slots];
            let mut free = watches.iter_mut().filter(|watch| watch.is_empty());
            let Some(watch) = (if priority { free.next_back() } else { free.next() }) else {
                report.add(1, "sightings", "`perception.tracked_targets`");
                if saved.visible_points > 0 {
                    self.push_loss(
                        store,
                        SavedLoss { observer: saved.observer, target: saved.target, displaced: true },
                    )?;
                }
                continue;
            };
            *watch = Watch::unchecked(saved.target);
            watch.set_position(saved.position);
            watch.velocity = PackedVelocity::new(saved.velocity.into());
            watch.awareness = Awareness::new(saved.awareness);
            watch.visible = saved.visible_points;
            watch.points = saved.points;
        }
        Ok(())
    }

    /// With too few slots, the oldest ordinary ones are forgotten.
    fn load_memories(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let now = Moment::at(self.clock.time(store));
        let slots = self.def.memory_slots();
        for list in loading.columns.rows::<SavedMemory>()?.chunk_by_mut(|a, b| a.observer == b.observer) {
            list.sort_by_key(|saved| (!saved.priority, saved.age_seconds.to_bits()));
            loading.report.add(
                list.len().saturating_sub(slots),
                "memories",
                "`perception.remembered_targets`",
            );
            let first = self.perceiver_row(store, list[0].observer)? * slots;
            for (memory, saved) in
                store.get_mut(self.state.memories)[first..first + slots].iter_mut().zip(list)
            {
                *memory = Remembered {
                    target: saved.target,
                    position: saved.position,
                    velocity: PackedVelocity::new(saved.velocity.into()),
                    since: now.back(saved.age_seconds),
                    awareness: Awareness::new(saved.awareness),
                    source: saved.source,
                    priority: saved.priority.into(),
                };
            }
        }
        Ok(())
    }

    fn load_pending(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let Loading { columns, report, .. } = loading;
        for saved in columns.rows::<SavedReport>()? {
            let SavedReport { source, victim, position, radius, source_kinds: kinds, .. } = saved;
            saved.source_faction.check("faction")?;
            let pending = Report {
                source,
                victim,
                position,
                radius,
                kinds,
                faction: saved.source_faction.0,
                priority: saved.source_priority.into(),
            };
            let pushed = self.state.reports.list.push(store, pending, "");
            report.add(pushed.is_err().into(), "pending noises and damage", "`perception.reports_per_frame`");
        }
        for SavedQuery { from, to, level_layers, obstacle_layers, first_ignored, second_ignored } in
            columns.rows()?
        {
            let ray =
                Ray { from, to, level_layers, obstacle_layers, ignore: [first_ignored, second_ignored] };
            let pushed = self.state.queries.list.push(store, ray, "");
            report.add(pushed.is_err().into(), "queued lines of sight", "`perception.queries_per_frame`");
        }
        columns.rows()?.into_iter().try_for_each(|loss| self.push_loss(store, loss))
    }

    fn push_loss(&self, store: &mut Store, loss: SavedLoss) -> Result<(), Error> {
        let reason = if loss.displaced { LostReason::Displaced } else { LostReason::ObserverRemoved };
        let event = StoredEvent::new(loss.observer, loss.target, SightEventKind::Lost(reason));
        self.state.departures.push(store, event, "capacity.departure_events").map(drop)
    }
}
