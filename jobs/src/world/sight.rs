//! Perceivers, targets, noises and the budget of sight.

use glam::Vec3;

use super::World;
use crate::base::{AgentId, Error, Faction, check, standard_floats, write_each};
use crate::movement::BodyDef;
use crate::sight::{SightBudget, SightDef, Stature, TargetDef};

pub(super) fn stature(body: Option<&BodyDef>) -> Stature {
    body.map_or(Stature::HUMAN, |body| Stature {
        radius: body.radius,
        height: body.height.max(2.0 * body.radius),
    })
}

impl World {
    /// Gives the agent sight, or changes it: a new stance, say. What it knows is kept, and the change shows at
    /// its next look.
    pub fn set_sight(&mut self, agent: AgentId, def: &SightDef) -> Result<(), Error> {
        standard_floats(|| {
            let row = self.row(agent)?;
            self.stages
                .sight
                .check_sight(&self.store, Some(row), def)
                .map_err(|error| error.for_agent(agent))?;
            self.make_room(self.stages.sight.room_for_definitions(&self.store, self.def.capacity))?;
            let stature = stature(self.body(agent).ok().as_ref());
            self.stages.sight.write_sight(&mut self.store, row, def, stature)
        })
    }

    /// The agent's sight.
    pub fn sight(&self, agent: AgentId) -> Result<SightDef, Error> {
        standard_floats(|| self.stages.sight.sight(&self.store, agent))
    }

    /// Where the perceiver's eye is.
    pub fn eye(&self, agent: AgentId) -> Result<Vec3, Error> {
        standard_floats(|| self.stages.sight.eye(&self.store, agent))
    }

    /// Takes the agent's sight and memories away. The next frame reports what it saw as lost.
    pub fn remove_sight(&mut self, agent: AgentId) -> Result<(), Error> {
        standard_floats(|| {
            self.stages.sight.perceiver_row(&self.store, agent)?;
            let row = self.row(agent)?;
            self.make_room_for_departure(row);
            self.stages.sight.erase_sight(&mut self.store, row);
            Ok(())
        })
    }

    /// Makes the agent a target, or changes its points, kind or priority.
    pub fn set_target(&mut self, agent: AgentId, def: &TargetDef) -> Result<(), Error> {
        standard_floats(|| {
            let row = self.row(agent)?;
            self.stages
                .sight
                .check_target(&self.store, Some(row), def)
                .map_err(|error| error.for_agent(agent))?;
            self.make_room(self.stages.sight.room_for_definitions(&self.store, self.def.capacity))?;
            let stature = stature(self.body(agent).ok().as_ref());
            self.stages.sight.write_target(&mut self.store, row, def, stature)
        })
    }

    /// How the agent can be seen.
    pub fn target(&self, agent: AgentId) -> Result<TargetDef, Error> {
        standard_floats(|| self.stages.sight.target(&self.store, agent))
    }

    /// Sets how easy the target is to see, for light, camouflage or a crouch: from 0, for never, to 1, which it starts
    /// with. It multiplies the ranges within which the target is seen, and how fast awareness of it rises.
    pub fn set_visibility(&mut self, agent: AgentId, factor: f32) -> Result<(), Error> {
        standard_floats(|| self.stages.sight.set_visibility(&mut self.store, agent, factor))
    }

    /// [`set_visibility`](Self::set_visibility) for many. Bad rows are refused alone, in [`Error::Rows`].
    pub fn set_visibilities(&mut self, agents: &[AgentId], factors: &[f32]) -> Result<(), Error> {
        write_each(agents, ("factors", factors), |agent, factor| {
            self.stages.sight.set_visibility(&mut self.store, agent, factor)
        })
    }

    /// The target's [factor](Self::set_visibility).
    pub fn visibility(&self, agent: AgentId) -> Result<f32, Error> {
        standard_floats(|| self.stages.sight.visibility(&self.store, agent))
    }

    /// Changes the agent's body through `change`, and fits its eye and its points to the result.
    pub(super) fn change_body(
        &mut self,
        agent: AgentId,
        change: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        standard_floats(|| {
            let row = self.row(agent)?;
            self.make_room(self.stages.sight.room_for_definitions(&self.store, self.def.capacity))?;
            change(self)?;
            self.stages.queries.refile(&mut self.store, row);
            let stature = stature(self.body(agent).ok().as_ref());
            self.stages.sight.fit_to_body(&mut self.store, row, stature)
        })
    }

    /// Stops the agent being a target. Those who see it lose it at their next look.
    pub fn remove_target(&mut self, agent: AgentId) -> Result<(), Error> {
        standard_floats(|| self.stages.sight.remove_target(&mut self.store, agent))
    }

    /// Gives the perceiver [priority](crate::SightPriority), or takes it back from its next look.
    pub fn set_sight_boost(&mut self, agent: AgentId, boosted: bool) -> Result<(), Error> {
        self.stages.sight.set_sight_boost(&mut self.store, agent, boosted)
    }

    /// See [`set_sight_boost`](Self::set_sight_boost).
    pub fn sight_boost(&self, agent: AgentId) -> Result<bool, Error> {
        self.stages.sight.sight_boost(&self.store, agent)
    }

    /// Gives `observer` a memory of `target` at `position`, as if it had just lost sight of it with this `awareness`, from
    /// 0 to 1. There is no event. Returns false, and changes nothing, if it knows of the target or has no free slot.
    pub fn remember(
        &mut self,
        observer: AgentId,
        target: AgentId,
        position: Vec3,
        awareness: f32,
    ) -> Result<bool, Error> {
        standard_floats(|| {
            check::position("position", position)?;
            check::range("awareness", awareness, 0.0..=1.0, "from 0 to 1")?;
            self.row(target)?;
            if self.memory(observer, target)?.is_some() {
                return Ok(false);
            }
            let priority = self.target(target).is_ok_and(|def| def.priority);
            self.stages.sight.remember(&mut self.store, observer, target, position, awareness, priority)
        })
    }

    /// Sets whether perceivers of one faction look for, and hear, those of another. At first none does.
    /// The world grows if more factions now want `targets` than it had room for.
    pub fn set_wants_to_see(
        &mut self,
        observers: Faction,
        targets: Faction,
        wanted: bool,
    ) -> Result<(), Error> {
        observers.check("observers")?;
        targets.check("targets")?;
        if wanted {
            let wish = Some((observers, targets));
            self.make_room(self.stages.blackboard.room_for_beliefs(&self.store, self.def.capacity, wish))?;
        }
        self.stages.sight.set_wants_to_see(&mut self.store, observers, targets, wanted)
    }

    /// Whether perceivers of one faction look for those of another.
    pub fn wants_to_see(&self, observers: Faction, targets: Faction) -> bool {
        self.stages.sight.wants_to_see(&self.store, observers, targets)
    }

    /// The budget in force.
    pub fn sight_budget(&self) -> SightBudget {
        self.stages.sight.sight_budget(&self.store)
    }

    /// Changes the budget. A new greatest age holds from this call. A larger budget may grow the world's scratch.
    pub fn set_sight_budget(&mut self, budget: SightBudget) -> Result<(), Error> {
        standard_floats(|| {
            budget.validate()?;
            if budget != self.sight_budget() {
                self.make_room(self.stages.sight.room_for_looks(
                    &self.store,
                    self.def.capacity,
                    budget,
                    0.0,
                ))?;
                self.stages.sight.write_sight_budget(&mut self.store, budget);
            }
            Ok(())
        })
    }

    /// Reports that `source` made a noise at `position`. In the next frame, each perceiver that wants `source` and
    /// whose eye is within `radius` metres, times its hearing, gets `Heard`, remembers the place and grows more
    /// aware of the source. Walls do not muffle it. With [`AgentId::NONE`] as the source, as for a thrown stone, every
    /// perceiver in earshot hears it.
    pub fn report_noise(&mut self, source: AgentId, position: Vec3, radius: f32) -> Result<(), Error> {
        standard_floats(|| self.stages.sight.report_noise(&mut self.store, source, position, radius))
    }

    /// Reports that `attacker` hurt the perceiver `victim` from `position`. In the next frame, if it wants the
    /// attacker, the victim gets `Hurt`, remembers the place and is fully aware. The attacker may be [`AgentId::NONE`].
    pub fn report_damage(&mut self, victim: AgentId, attacker: AgentId, position: Vec3) -> Result<(), Error> {
        standard_floats(|| self.stages.sight.report_damage(&mut self.store, victim, attacker, position))
    }
}
