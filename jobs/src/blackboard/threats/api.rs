//! Looking up what a faction believes.

use glam::Vec3;
use throng_runtime::Store;

use super::belief::{Beliefs, Clock, Place, TICKS_PER_SECOND};
use crate::base::{AgentId, Capacity, Error, Faction, factions_in};
use crate::blackboard::Blackboard;
use crate::blackboard::def::look_up_radius;
use crate::sight::MemorySource;

/// What one faction believes about one agent: the latest that any member saw, heard or suffered.
///
/// ```
/// use throng::{AgentDef, Faction, Serial, SightDef, TargetDef, MemorySource, Vec3, World, WorldDef};
///
/// let (guards, thieves) = (Faction(0), Faction(1));
/// let mut world = World::new(&WorldDef::default())?;
/// world.set_wants_to_see(guards, thieves, true)?;
/// let mut guard = AgentDef::at(Vec3::ZERO);
/// (guard.faction, guard.facing, guard.sight) = (guards, Vec3::X, Some(SightDef::default()));
/// let mut thief = AgentDef::at(Vec3::X * 10.0);
/// (thief.faction, thief.target) = (thieves, Some(TargetDef::default()));
/// let (_, thief) = (world.spawn(&guard)?, world.spawn(&thief)?);
/// // A second: long enough for the guard to become aware of him.
/// for _ in 0..60 {
///     world.step(1.0 / 60.0, &Serial)?;
/// }
///
/// let threat = world.threat(guards, thief)?.unwrap();
/// assert_eq!((threat.position, threat.source), (Vec3::X * 10.0, MemorySource::Sight));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Threat {
    /// Who it is.
    pub target: AgentId,
    /// Where its feet were seen, or where the noise or the damage came from.
    pub position: Vec3,
    /// Its velocity when it was seen. Zero for noise and damage.
    pub velocity: Vec3,
    /// How the faction last learnt of it.
    pub source: MemorySource,
    /// Since the end of the frame in which it did, to 1/4096 s.
    pub age_seconds: f32,
}

impl Blackboard {
    pub fn threat(&self, store: &Store, faction: Faction, target: AgentId) -> Result<Option<Threat>, Error> {
        faction.check("faction")?;
        let beliefs = self.beliefs(store);
        Ok(beliefs
            .find(self.agents.row(store, target)?, faction)
            .map(|place| self.threat_at(store, &beliefs, place)))
    }

    pub fn threats<'a>(
        &'a self,
        store: &'a Store,
        faction: Faction,
    ) -> Result<impl Iterator<Item = Threat> + use<'a>, Error> {
        self.threats_near(store, faction, Vec3::ZERO, f32::INFINITY)
    }

    pub fn threats_near<'a>(
        &'a self,
        store: &'a Store,
        faction: Faction,
        point: Vec3,
        radius: f32,
    ) -> Result<impl Iterator<Item = Threat> + use<'a>, Error> {
        faction.check("faction")?;
        let beliefs = self.beliefs(store);
        let rows = beliefs.rows_near(point, look_up_radius(point, radius)?, 1 << faction.0).flatten();
        Ok(rows.filter_map(move |row| {
            let place = beliefs.find(row, faction)?;
            let near = beliefs.position(place).distance_squared(point) <= radius * radius;
            near.then(|| self.threat_at(store, &beliefs, place))
        }))
    }

    /// `capacity`, with a place in every row for each faction that wants its agent. `extra` is a wish that is about
    /// to be made: who will want to see whom.
    pub fn room_for_beliefs(
        &self,
        store: &Store,
        capacity: Capacity,
        extra: Option<(Faction, Faction)>,
    ) -> Capacity {
        let watchers = |target: Faction| {
            let wants = (0..).map(Faction).zip(store.get(self.sight.wants));
            wants.filter(|&(by, wants)| wants >> target.0 & 1 == 1 || extra == Some((by, target))).count()
                as u32
        };
        let targets = extra.map_or(u64::MAX, |(_, target)| 1 << target.0);
        let needed = factions_in(targets).map(watchers).fold(0, u32::max);
        if needed <= self.def.room(&capacity) {
            capacity
        } else {
            Capacity { factions_per_threat: needed, ..capacity }
        }
    }

    pub(super) fn beliefs<'a>(&self, store: &'a Store) -> Beliefs<'a> {
        Beliefs::new(&self.state.threats, store, store.rows(self.agents.table()))
    }

    pub(super) fn threat_at(&self, store: &Store, beliefs: &Beliefs<'_>, place: Place) -> Threat {
        let tag = beliefs.tag(place);
        Threat {
            target: self.agents.ids(store)[place.row()],
            position: beliefs.position(place),
            velocity: store.get(self.state.threats.shelves[place.shelf()].velocity)[place.index()],
            source: tag.source(),
            age_seconds: tag.age_ticks(Clock::at(self.clock.time(store))) as f32 / TICKS_PER_SECOND,
        }
    }
}
