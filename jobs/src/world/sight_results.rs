//! What sight has found.

use alloc::vec::Vec;

use super::World;
use crate::base::{AgentId, Error, StandardItems, standard_floats};
use crate::frame::SightAccess;
use crate::level::{Ray, RayPhysics};
use crate::obstacles::HostPhysics;
use crate::sight::{Decision, Explanation, Memory, QueryId, SightEvent, SightStats, SightTotals, Sighting};

impl World {
    /// The last frame's events, in an order that is the same on every machine. Those of one pair are in the order
    /// in which they happened.
    ///
    /// ```
    /// use throng::{AgentDef, Faction, Serial, SightDef, SightEventKind, TargetDef, Vec3, World, WorldDef};
    ///
    /// let (guards, thieves) = (Faction(0), Faction(1));
    /// let mut world = World::new(&WorldDef::default())?;
    /// world.set_wants_to_see(guards, thieves, true)?;
    /// let guard = world.spawn(&AgentDef::at(Vec3::ZERO).faction(guards).sight(SightDef::default()))?;
    /// let thief = world.spawn(&AgentDef::at(Vec3::X * 9.0).faction(thieves).target(TargetDef::default()))?;
    ///
    /// let mut events = Vec::new();
    /// for _ in 0..12 {
    ///     world.step(1.0 / 60.0, &Serial)?;
    ///     events.extend(world.sight_events().map(|event| (event.observer, event.kind, event.target)));
    /// }
    /// assert_eq!(events, [(guard, SightEventKind::Seen, thief)]);
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn sight_events(&self) -> impl Iterator<Item = SightEvent> + '_ {
        self.stages.sight.results(&self.store, self.stamp).events()
    }

    /// What a job of the host's needs to read these results.
    pub fn sight_access(&self) -> SightAccess {
        SightAccess(self.stages.sight)
    }

    /// What `observer` makes of `target`. A target that has despawned can still be asked about.
    pub fn sighting(&self, observer: AgentId, target: AgentId) -> Result<Sighting, Error> {
        standard_floats(|| {
            Ok(self.stages.sight.results(&self.store, self.stamp).of(observer)?.sighting(target))
        })
    }

    /// The targets that `observer` sees, nearest first, and in the slots that they leave the nearest hidden ones. Priority
    /// targets come before the rest. None has despawned.
    pub fn sightings(&self, observer: AgentId) -> Result<impl Iterator<Item = Sighting> + '_, Error> {
        standard_floats(|| Ok(self.stages.sight.results(&self.store, self.stamp).of(observer)?.sightings()))
            .map(StandardItems::new)
    }

    /// Where `observer` last knew `target` to be. `None` if it never did, or has forgotten.
    pub fn memory(&self, observer: AgentId, target: AgentId) -> Result<Option<Memory>, Error> {
        Ok(self.memories(observer)?.find(|memory| memory.target == target))
    }

    /// Every living target that `observer` sees or remembers.
    pub fn memories(&self, observer: AgentId) -> Result<impl Iterator<Item = Memory> + '_, Error> {
        standard_floats(|| Ok(self.stages.sight.results(&self.store, self.stamp).of(observer)?.memories()))
            .map(StandardItems::new)
    }

    /// Queues a ray for the next frame, which traces such rays in batches on all threads. They do not count
    /// against the sight budget. For an answer at once, see [`line_of_sight`](Self::line_of_sight).
    ///
    /// ```
    /// use throng::{Ray, Serial, Vec3, World, WorldDef};
    ///
    /// let mut world = World::new(&WorldDef::default())?;
    /// let query = world.queue_line_of_sight(&Ray::new(Vec3::ZERO, Vec3::X))?;
    /// assert_eq!(world.queued_line_of_sight(query), None);
    /// world.step(0.1, &Serial)?;
    /// assert_eq!(world.queued_line_of_sight(query), Some(true));
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn queue_line_of_sight(&mut self, ray: &Ray) -> Result<QueryId, Error> {
        standard_floats(|| self.stages.sight.queue_line_of_sight(&mut self.store, ray))
    }

    /// Whether a queued ray was clear. `None` except between the frame that traced it and the next.
    pub fn queued_line_of_sight(&self, query: QueryId) -> Option<bool> {
        self.stages.sight.queued_line_of_sight(&self.store, self.stamp, query)
    }

    /// What sight did in the last frame.
    pub fn sight_stats(&self) -> SightStats {
        standard_floats(|| self.stages.sight.sight_stats(&self.store, self.stamp))
    }

    /// What sight has done in all frames. It takes time in proportion to the perceivers.
    pub fn sight_totals(&self) -> SightTotals {
        self.stages.sight.sight_totals(&self.store)
    }

    /// Says which stage decides whether `observer` sees `target`, and why. It is for debugging, and takes time in
    /// proportion to the agents.
    ///
    /// ```
    /// use throng::{AgentDef, Faction, SightDef, TargetDef, Vec3, World, WorldDef};
    ///
    /// let mut world = World::new(&WorldDef::default())?;
    /// world.set_wants_to_see(Faction(0), Faction(0), true)?;
    /// let guard = world.spawn(&AgentDef::at(Vec3::ZERO).sight(SightDef::default()))?;
    /// let thief = world.spawn(&AgentDef::at(Vec3::Z).target(TargetDef::default()))?;
    /// assert_eq!(
    ///     world.explain(guard, thief)?.to_string(),
    ///     "out of the cone: 90.0 degrees to one side, and the limit is 60.0 (stage: cone). Not checked yet."
    /// );
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn explain(&self, observer: AgentId, target: AgentId) -> Result<Explanation, Error> {
        self.explain_with_physics(observer, target, &self.scene())
    }

    /// As [`explain`](Self::explain), for a host that answers the rays.
    pub fn explain_with_physics(
        &self,
        observer: AgentId,
        target: AgentId,
        physics: &dyn RayPhysics,
    ) -> Result<Explanation, Error> {
        let scene = self.scene().host(HostPhysics::default().rays(physics));
        standard_floats(|| self.stages.sight.explain_with_physics(&self.store, observer, target, &scene))
    }

    /// The decision of [`explain`](Self::explain) for every agent within the observer's lose-sight range across the
    /// ground, for about the cost of one. `physics` is [`scene`](Self::scene), or the host's. The call allocates.
    pub fn explain_in_range(
        &self,
        observer: AgentId,
        physics: &dyn RayPhysics,
    ) -> Result<Vec<(AgentId, Decision)>, Error> {
        let scene = self.scene().host(HostPhysics::default().rays(physics));
        standard_floats(|| self.stages.sight.explain_in_range(&self.store, observer, &scene))
    }
}
