//! Adding, changing and removing perceivers and targets, and the settings that can change.

use glam::Vec3;
use throng_runtime::Store;

use super::events::StoredEvent;
use super::moment::Moment;
use super::profiles::{Eyes, Outline};
use super::records::{Perceiver, Watch};
use super::schedule::StoredBudget;
use super::search::USUAL_RADIUS;
use super::targets::MAX_PRIORITY_TARGETS;
use super::{LostReason, Sight, SightBudget, SightDef, SightEventKind, Stature, TargetDef};
use crate::base::{AgentId, Capacity, Error, Faction, check};

impl Sight {
    pub fn sight(&self, store: &Store, agent: AgentId) -> Result<SightDef, Error> {
        Ok(self.knowledge(store, self.perceiver_row(store, agent)?).eyes.def.get())
    }

    pub fn target(&self, store: &Store, agent: AgentId) -> Result<TargetDef, Error> {
        self.agents.part_row(store, &self.agents.targets, agent)?;
        Ok(self.subjects(store).target(agent).map_or_else(TargetDef::default, |(_, outline)| outline.def()))
    }

    pub fn eye(&self, store: &Store, agent: AgentId) -> Result<Vec3, Error> {
        let eyes = self.knowledge(store, self.perceiver_row(store, agent)?).eyes;
        Ok(self.subjects(store).eye(self.agents.row(store, agent)?, eyes))
    }

    pub fn visibility(&self, store: &Store, agent: AgentId) -> Result<f32, Error> {
        Ok(store.get(self.state.visibilities)[self.agents.part_row(store, &self.agents.targets, agent)?])
    }

    #[inline]
    pub fn set_visibility(&self, store: &mut Store, agent: AgentId, factor: f32) -> Result<(), Error> {
        let row = self.agents.part_row(store, &self.agents.targets, agent)?;
        check::range("visibility", factor, 0.0..=1.0, "from 0 to 1")
            .map_err(|error| error.for_agent(agent))?;
        store.get_mut(self.state.visibilities)[row] = factor;
        Ok(())
    }

    /// Fits the eye and the points of the agent in this row to a new body. There must be room for definitions.
    pub fn fit_to_body(&self, store: &mut Store, agent: usize, stature: Stature) -> Result<(), Error> {
        let id = self.agents.ids(store)[agent];
        self.sight(store, id).iter().try_for_each(|def| self.write_sight(store, agent, def, stature))?;
        self.target(store, id).iter().try_for_each(|def| self.write_target(store, agent, def, stature))
    }

    pub fn remove_target(&self, store: &mut Store, agent: AgentId) -> Result<(), Error> {
        self.agents.part_row(store, &self.agents.targets, agent)?;
        self.erase_target(store, self.agents.row(store, agent)?);
        Ok(())
    }

    pub fn set_sight_boost(&self, store: &mut Store, agent: AgentId, boosted: bool) -> Result<(), Error> {
        let row = self.perceiver_row(store, agent)?;
        store.get_mut(self.state.perceivers)[row].set(Perceiver::BOOSTED, boosted);
        if boosted {
            store.get_mut(self.state.turns)[row].set_priority(true);
        }
        Ok(())
    }

    pub fn sight_boost(&self, store: &Store, agent: AgentId) -> Result<bool, Error> {
        Ok(store.get(self.state.perceivers)[self.perceiver_row(store, agent)?].is(Perceiver::BOOSTED))
    }

    pub fn set_wants_to_see(
        &self,
        store: &mut Store,
        observers: Faction,
        targets: Faction,
        wanted: bool,
    ) -> Result<(), Error> {
        observers.check("observers")?;
        targets.check("targets")?;
        let wants = &mut store.get_mut(self.state.wants)[observers.index()];
        *wants = *wants & !(1 << targets.0) | u64::from(wanted) << targets.0;
        Ok(())
    }

    pub fn wants_to_see(&self, store: &Store, observers: Faction, targets: Faction) -> bool {
        let wants = store.get(self.state.wants).get(observers.index());
        wants.is_some_and(|wants| wants.unbounded_shr(targets.0.into()) & 1 == 1)
    }

    pub fn sight_budget(&self, store: &Store) -> SightBudget {
        store.get(self.state.budget)[0].get()
    }

    pub fn write_sight_budget(&self, store: &mut Store, budget: SightBudget) {
        let sight = &self.state;
        store.get_mut(sight.budget)[0] = StoredBudget::new(budget);
        let mut phase_table = store.get(sight.phase_table)[0];
        phase_table.deal(budget, store.get_mut(sight.turns));
        store.get_mut(sight.phase_table)[0] = phase_table;
    }

    pub fn perceiver_row(&self, store: &Store, agent: AgentId) -> Result<usize, Error> {
        self.agents.part_row(store, &self.agents.perceivers, agent)
    }

    /// `agent` is a row of the agents table, or `None` for one that is about to spawn.
    pub fn check_sight(&self, store: &Store, agent: Option<usize>, def: &SightDef) -> Result<(), Error> {
        def.validate()?;
        let part = &self.agents.perceivers;
        agent.and_then(|agent| part.row(store, agent)).map_or_else(|| part.check_room(store), |_| Ok(()))
    }

    pub fn check_target(&self, store: &Store, agent: Option<usize>, def: &TargetDef) -> Result<(), Error> {
        def.validate()?;
        let sight = &self.state;
        let old = agent.and_then(|agent| self.subjects(store).outline(agent));
        if def.priority && !old.is_some_and(Outline::has_priority) {
            let count = store.get(sight.targets.priority)[0].ids().len() as u32 + 1;
            check::count(
                "target.priority",
                count,
                0..=MAX_PRIORITY_TARGETS as u32,
                "set on 256 targets at most",
            )?;
        }
        old.map_or_else(|| self.agents.targets.check_room(store), |_| Ok(()))
    }

    pub fn write_sight(
        &self,
        store: &mut Store,
        agent: usize,
        def: &SightDef,
        stature: Stature,
    ) -> Result<(), Error> {
        let eyes = self.state.eyes.share(store, &Eyes::new(def, stature));
        self.attach_sight(store, agent, eyes)
    }

    /// `eyes` is a place in the pool, of which it has been counted as a user.
    pub(super) fn attach_sight(&self, store: &mut Store, agent: usize, eyes: u32) -> Result<(), Error> {
        let id = self.agents.ids(store)[agent];
        let frame = self.clock.frame(store);
        let now = Moment::at(self.clock.time(store));
        let sight = &self.state;
        let is_new = self.agents.perceivers.row(store, agent).is_none();
        let row = self.agents.perceivers.attach(store, agent)?;
        let perceiver = &mut store.get_mut(sight.perceivers)[row];
        let old_eyes = core::mem::replace(&mut perceiver.eyes, eyes);
        if is_new {
            perceiver.looked_frame = frame as u32;
            perceiver.looked_at = now;
            perceiver.radius = USUAL_RADIUS;
            store.get_mut(sight.turns)[row] = store.get_mut(sight.phase_table)[0].join(row);
            let cursor = &mut store.get_mut(sight.cursor)[0];
            cursor.slots_used = cursor.slots_used.max(id.0.slot + 1);
        } else {
            sight.eyes.release(store, old_eyes);
        }
        // Its memories may now last another time.
        store.get_mut(sight.next_expiry)[row] = now;
        Ok(())
    }

    pub fn write_target(
        &self,
        store: &mut Store,
        agent: usize,
        def: &TargetDef,
        stature: Stature,
    ) -> Result<(), Error> {
        self.release_outline(store, agent);
        let outline = self.state.outlines.share(store, &Outline::new(def, stature));
        self.attach_target(store, agent, outline)
    }

    /// `outline` is a place in the pool, of which it has been counted as a user.
    pub(super) fn attach_target(&self, store: &mut Store, agent: usize, outline: u32) -> Result<(), Error> {
        let id = self.agents.ids(store)[agent];
        let sight = &self.state;
        let is_new = self.agents.targets.row(store, agent).is_none();
        let row = self.agents.targets.attach(store, agent)?;
        if is_new {
            store.get_mut(sight.visibilities)[row] = 1.0;
        }
        store.get_mut(sight.outline_places)[row] = outline;
        if store.get(sight.outlines.values)[outline as usize].has_priority() {
            store.get_mut(sight.targets.priority)[0].push(id);
        }
        Ok(())
    }

    /// Events for which there is no [room](Self::room_for_departure) are reported as an overflow.
    pub fn erase_sight(&self, store: &mut Store, agent: usize) {
        let sight = &self.state;
        let Some(row) = self.agents.perceivers.row(store, agent) else { return };
        let observer = self.agents.ids(store)[agent];
        let perceiver = store.get(sight.perceivers)[row];
        for entry in 0..perceiver.watched as usize {
            let watch = Watch::read(&store.get(sight.watches)[row * self.def.watch_blocks()..], entry);
            if watch.is_seen() {
                let event = StoredEvent::new(
                    observer,
                    watch.target,
                    SightEventKind::Lost(LostReason::ObserverRemoved),
                );
                let pushed = sight.departures.push(store, event, "capacity.departure_events");
                store.get_mut(sight.departures_left_out)[0] += u32::from(pushed.is_err());
            }
        }
        let turn = store.get(sight.turns)[row];
        store.get_mut(sight.phase_table)[0].leave(turn);
        sight.eyes.release(store, perceiver.eyes);
        self.agents.perceivers.detach(store, agent);
    }

    pub(super) fn erase_target(&self, store: &mut Store, agent: usize) {
        self.release_outline(store, agent);
        self.agents.targets.detach(store, agent);
    }

    fn release_outline(&self, store: &mut Store, agent: usize) {
        let id = self.agents.ids(store)[agent];
        let sight = &self.state;
        let Some(row) = self.agents.targets.row(store, agent) else { return };
        let place = store.get(sight.outline_places)[row];
        if store.get(sight.outlines.values)[place as usize].has_priority() {
            store.get_mut(sight.targets.priority)[0].remove(id);
        }
        sight.outlines.release(store, place);
    }

    /// A capacity with room for one more definition of each kind.
    pub fn room_for_definitions(&self, store: &Store, capacity: Capacity) -> Capacity {
        if !self.state.eyes.is_full(store) && !self.state.outlines.is_full(store) {
            return capacity;
        }
        Capacity { sight_definitions: (2 * capacity.sight_definitions).max(16), ..capacity }
    }

    /// A capacity with room for the losses of the agent in this row.
    pub fn room_for_departure(&self, store: &Store, capacity: Capacity, agent: usize) -> Capacity {
        let row = self.agents.perceivers.row(store, agent);
        let seen = row.map_or(0, |row| self.knowledge(store, row).watches().filter(Watch::is_seen).count());
        let needed = (self.state.departures.items(store).len() + seen) as u32;
        if needed <= capacity.departure_events {
            return capacity;
        }
        Capacity { departure_events: 2 * needed, ..capacity }
    }

    /// A capacity with room for the looks of a frame of `dt` seconds under `budget`.
    pub fn room_for_looks(
        &self,
        store: &Store,
        capacity: Capacity,
        budget: SightBudget,
        dt: f32,
    ) -> Capacity {
        let needed = self.def.most_looks(budget, capacity.perceiver_rows() as usize, dt);
        if needed <= store.get(self.state.looks.scheduled).len() {
            return capacity;
        }
        Capacity { looks_per_frame: needed as u32, ..capacity }
    }
}
