//! Reads sight's tables of a save. The schedule starts afresh.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use bytemuck::Pod;
use glam::Vec3;
use throng_kernels::sight::{PackedVelocity, WatchState};
use throng_runtime::Store;

use super::Sight;
use super::def::{SightDef, TargetDef, TargetPoints};
use super::events::{LostReason, SightEventKind, StoredEvent};
use super::moment::Moment;
use super::profiles::{Eyes, Outline, Pool, Stature};
use super::records::{Perceiver, Remembered, Watch, awareness_steps};
use super::reports::Report;
use super::saved::*;
use super::schedule::StoredBudget;
use crate::base::{AgentId, Capacity, Columns, DAMAGED, Error, LoadReport, Loading};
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

fn stature(radius: Option<f32>, height: Option<f32>) -> Result<Stature, Error> {
    let stature = Stature {
        radius: radius.unwrap_or(Stature::HUMAN.radius),
        height: height.unwrap_or(Stature::HUMAN.height),
    };
    [stature.radius, stature.height]
        .iter()
        .all(|metres| (0.0..=1000.0).contains(metres))
        .then_some(stature)
        .ok_or(DAMAGED)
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

        let frames = saved.max_age_frames.unwrap_or(0);
        let milliseconds = saved.max_age_milliseconds.unwrap_or(0);
        let budget = StoredBudget { frames, milliseconds, rays: saved.rays_per_frame }.get();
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
            let heights: Vec<_> = offsets.iter().map(|offset| offset.y).collect();
            let follows_body = target.body_height.is_some();
            let def = TargetDef {
                points: if follows_body {
                    TargetPoints::of_body(&heights)?
                } else {
                    TargetPoints::offsets(&offsets)?
                },
                kind: target.kind,
                priority: target.priority,
            };
            self.check_target(store, None, &def)?;
            let outline = places.share(
                store,
                self.state.outlines,
                &Outline::new(&def, stature(target.body_radius, target.body_height)?),
            )?;
            self.attach_target(store, self.agents.row(store, target.agent)?, outline)?;
            self.set_visibility(store, target.agent, target.visibility.unwrap_or(1.0))?;
        }
        Ok(())
    }

    fn load_perceivers(&self, store: &mut Store, columns: &Columns) -> Result<(), Error> {
        let frame = self.clock.frame(store) as u32;
        let now = Moment::at(self.clock.time(store));
        let mut places = Places::default();
        for (saved, def) in columns.rows::<(SavedPerceiver, SightDef)>()? {
            def.validate()?;
            let eyes =
                places.share(store, self.state.eyes, &Eyes::new(&def, stature(None, saved.body_height)?))?;
            self.attach_sight(store, self.agents.row(store, saved.agent)?, eyes)?;
            self.set_sight_boost(store, saved.agent, saved.boosted)?;
            let row = self.perceiver_row(store, saved.agent)?;
            let perceiver = &mut store.get_mut(self.state.perceivers)[row];
            perceiver.set(Perceiver::HAS_LOOKED, saved.has_looked);
            perceiver.looked_frame = frame.wrapping_sub(saved.frames_since_look);
            perceiver.looked_at = now.back(saved.seconds_since_look);
        }
        Ok(())
    }

    /// Whether a query would list this target.
    fn lives(&self, store: &Store, target: AgentId) -> bool {
        target == AgentId::NONE || self.agents.row(store, target).is_ok()
    }

    /// With too few slots, those that it is least aware of are lost.
    fn load_sightings(
        &self,
        store: &mut Store,
        list: &mut [SavedSighting],
        report: &mut LoadReport,
    ) -> Result<(), Error> {
        let row = self.perceiver_row(store, list[0].observer)?;
        let slots = self.def.watch_slots();
        if list.len() > slots {
            list.sort_by_key(|saved| {
                (
                    !self.lives(store, saved.target),
                    saved.visible_points == 0,
                    core::cmp::Reverse(saved.awareness.to_bits()),
                )
            });
        }
        let (kept, displaced) = list.split_at(list.len().min(slots));
        store.get_mut(self.state.perceivers)[row].watched = kept.len() as u32;
        for (entry, saved) in kept.iter().enumerate() {
            let awareness = awareness_steps(saved.awareness);
            let watch = Watch {
                target: saved.target,
                state: WatchState { awareness, visible: saved.visible_points, points: saved.points },
                position: saved.position,
                velocity: PackedVelocity::new(saved.velocity.into()),
            };
            watch.write(&mut store.get_mut(self.state.watches)[row * self.def.watch_blocks()..], entry);
        }
        report.add(
            displaced.iter().filter(|saved| self.lives(store, saved.target)).count(),
            "sightings",
            "`perception.tracked_targets`",
        );
        displaced.iter().filter(|saved| saved.visible_points > 0).try_for_each(|saved| {
            self.push_loss(
                store,
                SavedLoss { observer: saved.observer, target: saved.target, displaced: true },
            )
        })
    }

    /// With too few slots, the oldest ordinary ones are forgotten.
    fn load_memories(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let now = Moment::at(self.clock.time(store));
        let slots = self.def.memory_slots();
        for list in loading.columns.rows::<SavedMemory>()?.chunk_by_mut(|a, b| a.observer == b.observer) {
            list.sort_by_key(|saved| {
                (!self.lives(store, saved.target), !saved.priority, saved.age_seconds.to_bits())
            });
            loading.report.add(
                list.iter().skip(slots).filter(|saved| self.lives(store, saved.target)).count(),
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
                    awareness: awareness_steps(saved.awareness),
                    source: saved.source,
                    priority: saved.priority.into(),
                };
            }
        }
        Ok(())
    }

    /// Returns whether there was a free slot.
    pub fn remember(
        &self,
        store: &mut Store,
        observer: AgentId,
        target: AgentId,
        position: Vec3,
        awareness: f32,
        priority: bool,
    ) -> Result<bool, Error> {
        let since = Moment::at(self.clock.time(store));
        let slots = self.def.memory_slots();
        let row = self.perceiver_row(store, observer)?;
        let first = row * slots;
        let memories = &mut store.get_mut(self.state.memories)[first..first + slots];
        let Some(memory) = memories.iter_mut().find(|memory| memory.is_empty()) else { return Ok(false) };
        *memory = Remembered {
            target,
            position,
            velocity: PackedVelocity::new([0.0; 3]),
            since,
            awareness: awareness_steps(awareness),
            source: 0,
            priority: priority.into(),
        };
        // The next frame works out when it is really due.
        store.get_mut(self.state.next_expiry)[row] = since;
        Ok(true)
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
