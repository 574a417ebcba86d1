//! Adding, changing and removing perceivers and targets, and the settings that can change.

use super::events::StoredEvent;
use super::packed::Moment;
use super::profiles::{Eyes, Outline};
use super::ration::Progress;
use super::records::Perceiver;
use super::schedule::StoredBudget;
use super::targets::MAX_PRIORITY_TARGETS;
use super::{LostReason, SightBudget, SightDef, SightEventKind, TargetDef};
use crate::{AgentId, Capacity, Error, Faction, World, check};

impl World {
    /// Gives the agent sight, or changes it: a new stance, say. What it knows is kept, and the change shows at
    /// its next look.
    pub fn set_sight(&mut self, agent: AgentId, def: &SightDef) -> Result<(), Error> {
        let row = self.row(agent)?;
        self.check_sight(Some(row), def).map_err(|error| error.for_agent(agent))?;
        self.make_room_for_definitions()?;
        self.write_sight(row, def)
    }

    /// The agent's sight.
    pub fn sight(&self, agent: AgentId) -> Result<SightDef, Error> {
        let (sight, row) = (&self.buffers.sight, self.perceiver_row(agent)?);
        Ok(self.store.get(sight.eyes.values)[self.store.get(sight.perceivers)[row].eyes as usize].def())
    }

    /// Takes the agent's sight and memories away. The next frame reports what it saw as lost.
    pub fn remove_sight(&mut self, agent: AgentId) -> Result<(), Error> {
        self.perceiver_row(agent)?;
        let row = self.row(agent)?;
        self.make_room_for_departure(row)?;
        self.erase_sight(row);
        Ok(())
    }

    /// Makes the agent a target, or changes its points, kind or priority.
    pub fn set_target(&mut self, agent: AgentId, def: &TargetDef) -> Result<(), Error> {
        let row = self.row(agent)?;
        self.check_target(Some(row), def).map_err(|error| error.for_agent(agent))?;
        self.make_room_for_definitions()?;
        self.write_target(row, def)
    }

    /// How the agent can be seen.
    pub fn target(&self, agent: AgentId) -> Result<TargetDef, Error> {
        let (sight, row) = (&self.buffers.sight, self.part_row(&self.buffers.agents.targets, agent)?);
        Ok(self.store.get(sight.outlines.values)[self.store.get(sight.outline_places)[row] as usize].def())
    }

    /// Stops the agent being a target. Those who see it lose it at their next look.
    pub fn remove_target(&mut self, agent: AgentId) -> Result<(), Error> {
        self.part_row(&self.buffers.agents.targets, agent)?;
        self.erase_target(self.row(agent)?);
        Ok(())
    }

    /// Gives the perceiver [priority](crate::SightPriority), or takes it back from its next look.
    pub fn set_sight_boost(&mut self, agent: AgentId, boosted: bool) -> Result<(), Error> {
        let (sight, row) = (&self.buffers.sight, self.perceiver_row(agent)?);
        let flags = &mut self.store.get_mut(sight.perceivers)[row].flags;
        *flags = *flags & !Perceiver::BOOSTED | if boosted { Perceiver::BOOSTED } else { 0 };
        if boosted {
            self.store.get_mut(sight.turns)[row].set_priority(true);
        }
        Ok(())
    }

    /// Sets whether perceivers of one faction look for, and hear, those of another. At first none does.
    pub fn set_wants_to_see(
        &mut self,
        observers: Faction,
        targets: Faction,
        wanted: bool,
    ) -> Result<(), Error> {
        observers.check("observers")?;
        targets.check("targets")?;
        let wants = &mut self.store.get_mut(self.buffers.sight.wants)[observers.index()];
        *wants = *wants & !(1 << targets.0) | u64::from(wanted) << targets.0;
        Ok(())
    }

    /// Whether perceivers of one faction look for those of another.
    pub fn wants_to_see(&self, observers: Faction, targets: Faction) -> bool {
        let wants = self.store.get(self.buffers.sight.wants).get(observers.index());
        wants.is_some_and(|wants| wants.unbounded_shr(targets.0.into()) & 1 == 1)
    }

    /// The budget in force.
    pub fn sight_budget(&self) -> SightBudget {
        self.store.get(self.buffers.sight.budget)[0].get()
    }

    /// Changes the budget. A new greatest age holds from this call. A larger budget may grow the world's scratch.
    pub fn set_sight_budget(&mut self, budget: SightBudget) -> Result<(), Error> {
        budget.validate()?;
        if budget != self.sight_budget() {
            self.make_room_for_looks(budget)?;
            self.write_sight_budget(budget);
        }
        Ok(())
    }

    pub(super) fn write_sight_budget(&mut self, budget: SightBudget) {
        let (sight, store) = (&self.buffers.sight, &mut self.store);
        store.get_mut(sight.budget)[0] = StoredBudget::new(budget);
        let mut rota = store.get(sight.rota)[0];
        if let SightBudget::MaxAgeFrames(frames) = budget {
            store.get_mut(sight.progress)[0] = Progress::default();
            rota.deal(frames, store.get_mut(sight.turns));
        } else if rota.turns() == 0 {
            rota.deal(1, &mut []);
        }
        store.get_mut(sight.rota)[0] = rota;
    }

    pub(super) fn perceiver_row(&self, agent: AgentId) -> Result<usize, Error> {
        self.part_row(&self.buffers.agents.perceivers, agent)
    }

    /// `agent` is a row of the agents table, or `None` for one that is about to spawn.
    pub(super) fn check_sight(&self, agent: Option<usize>, def: &SightDef) -> Result<(), Error> {
        def.validate()?;
        let part = &self.buffers.agents.perceivers;
        agent
            .and_then(|agent| part.row(&self.store, agent))
            .map_or_else(|| part.check_room(&self.store), |_| Ok(()))
    }

    pub(super) fn check_target(&self, agent: Option<usize>, def: &TargetDef) -> Result<(), Error> {
        def.validate()?;
        let (sight, store) = (&self.buffers.sight, &self.store);
        let old = agent.and_then(|agent| sight.subjects(store).outline(agent));
        if def.priority && !old.is_some_and(Outline::has_priority) {
            let count = store.get(sight.priority_targets)[0].ids().len() as u32 + 1;
            check::count(
                "target.priority",
                count,
                0..=MAX_PRIORITY_TARGETS as u32,
                "set on 256 targets at most",
            )?;
        }
        old.map_or_else(|| sight.agents.targets.check_room(store), |_| Ok(()))
    }

    pub(super) fn write_sight(&mut self, agent: usize, def: &SightDef) -> Result<(), Error> {
        let (id, frame, now) = (self.agent_ids()[agent], self.frame(), Moment::at(self.time()));
        let (sight, store) = (&self.buffers.sight, &mut self.store);
        let is_new = sight.agents.perceivers.row(store, agent).is_none();
        let row = sight.agents.perceivers.attach(store, agent)?;
        let eyes = sight.eyes.share(store, &Eyes::new(def));
        let perceiver = &mut store.get_mut(sight.perceivers)[row];
        let old_eyes = core::mem::replace(&mut perceiver.eyes, eyes);
        if is_new {
            (perceiver.looked_frame, perceiver.looked_at) = (frame as u32, now);
            store.get_mut(sight.turns)[row] = store.get_mut(sight.rota)[0].join(row);
            let cursor = &mut store.get_mut(sight.cursor)[0];
            cursor.slots_used = cursor.slots_used.max(id.0.slot + 1);
        } else {
            sight.eyes.release(store, old_eyes);
        }
        // Its memories may now last another time.
        store.get_mut(sight.next_expiry)[row] = now;
        Ok(())
    }

    pub(super) fn write_target(&mut self, agent: usize, def: &TargetDef) -> Result<(), Error> {
        self.release_outline(agent);
        let id = self.agent_ids()[agent];
        let (sight, store) = (&self.buffers.sight, &mut self.store);
        let row = sight.agents.targets.attach(store, agent)?;
        store.get_mut(sight.outline_places)[row] = sight.outlines.share(store, &Outline::new(def));
        if def.priority {
            store.get_mut(sight.priority_targets)[0].push(id);
        }
        Ok(())
    }

    /// There must be [room for the events](Self::make_room_for_departure).
    pub(super) fn erase_sight(&mut self, agent: usize) {
        let (observer, slots) = (self.agent_ids()[agent], self.def.perception.watch_slots());
        let (sight, store) = (&self.buffers.sight, &mut self.store);
        let Some(row) = sight.agents.perceivers.row(store, agent) else { return };
        for slot in row * slots..(row + 1) * slots {
            let watch = store.get(sight.watches)[slot];
            if watch.is_seen() {
                let event = StoredEvent::new(
                    observer,
                    watch.target,
                    SightEventKind::Lost(LostReason::ObserverRemoved),
                );
                let pushed = sight.departures.push(store, event, "capacity.departure_events");
                debug_assert!(pushed.is_ok());
            }
        }
        if store.get(sight.progress)[0].observer == observer {
            store.get_mut(sight.progress)[0] = Progress::default();
        }
        let (turn, eyes) = (store.get(sight.turns)[row], store.get(sight.perceivers)[row].eyes);
        store.get_mut(sight.rota)[0].leave(turn);
        sight.eyes.release(store, eyes);
        sight.agents.perceivers.detach(store, agent);
    }

    pub(super) fn erase_target(&mut self, agent: usize) {
        self.release_outline(agent);
        self.buffers.agents.targets.detach(&mut self.store, agent);
    }

    fn release_outline(&mut self, agent: usize) {
        let id = self.agent_ids()[agent];
        let (sight, store) = (&self.buffers.sight, &mut self.store);
        let Some(row) = sight.agents.targets.row(store, agent) else { return };
        let place = store.get(sight.outline_places)[row];
        if store.get(sight.outlines.values)[place as usize].has_priority() {
            store.get_mut(sight.priority_targets)[0].remove(id);
        }
        sight.outlines.release(store, place);
    }

    pub(super) fn make_room_for_definitions(&mut self) -> Result<(), Error> {
        let (sight, capacity) = (&self.buffers.sight, &self.def.capacity);
        if !sight.eyes.is_full(&self.store) && !sight.outlines.is_full(&self.store) {
            return Ok(());
        }
        self.grow(Capacity { sight_definitions: (2 * capacity.sight_definitions).max(16), ..*capacity })
    }

    pub(super) fn make_room_for_departure(&mut self, agent: usize) -> Result<(), Error> {
        let (sight, capacity) = (&self.buffers.sight, &self.def.capacity);
        let needed = (sight.departures.items(&self.store).len() + self.def.perception.watch_slots()) as u32;
        if needed <= capacity.departure_events || sight.agents.perceivers.row(&self.store, agent).is_none() {
            return Ok(());
        }
        self.grow(Capacity { departure_events: 2 * needed, ..*capacity })
    }

    pub(super) fn make_room_for_looks(&mut self, budget: SightBudget) -> Result<(), Error> {
        let capacity = &self.def.capacity;
        let needed = self.def.perception.most_looks(budget, capacity.perceiver_rows() as usize);
        if needed <= self.store.get(self.buffers.sight.looks.rows).len() {
            return Ok(());
        }
        self.grow(Capacity { looks_per_frame: needed as u32, ..*capacity })
    }
}
