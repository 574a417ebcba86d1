//! Rollback and save games: the world's state, with the entities that it belongs to.

mod parts;
mod shapes;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet, EntityMapper};
use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use throng::{Error, LoadReport, ShapeId, Snapshot};
use throng_runtime::wire::{Format, Reader, Writer};

use self::parts::{Parts, put};
use crate::changes::{Change, is_ours, note_changes};
use crate::edits::EditWatch;
use crate::links::Link;
use crate::orders::{Named, OrderAges};
use crate::placement::ancestors;
use crate::state::with_state;
use crate::{Agent, AgentHandle, CoverPoint, Obstacle, Throng, ThrongSettings};

/// What an entity that is left out loses.
#[cfg(feature = "mesh")]
type Roles = (Agent, Obstacle, CoverPoint, crate::MeshObstacle);
#[cfg(not(feature = "mesh"))]
type Roles = (Agent, Obstacle, CoverPoint);

const FORMAT: Format = Format { name: "bevy_throng snapshot", magic: *b"THRNGBVY", version: 1 };

/// The world's state and the [`ThrongSettings`]; and for each agent, obstacle and cover point, its entity, its transform,
/// the plugin's components, and whether it is `Disabled`. The level and the game's own components are not in it.
///
/// ```
/// # use bevy_ecs::{entity::EntityHashMap, prelude::*};
/// # use bevy_throng::prelude::*;
/// fn roll_back(world: &mut World, confirmed: &ThrongSnapshot) -> Result {
///     let restored = confirmed.restore(world, &mut EntityHashMap::new())?;
///     for entity in restored.left_out {
///         world.despawn(entity);
///     }
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct ThrongSnapshot {
    world: Snapshot,
    saved: Saved,
    /// It was read from bytes, so an entity that is alive under one of its numbers may be any other.
    is_foreign: bool,
}

/// Stored as CBOR, which names its fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    entities: Vec<SavedEntity>,
    arrivals: u64,
    /// How many ids of shapes had been given.
    shapes: usize,
    settings: ThrongSettings,
    settings_read: ThrongSettings,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedEntity {
    entity: Entity,
    link: Link,
    /// What the next step had yet to read.
    pending: Option<Change>,
    /// Only where an order may have yet to be read.
    orders: OrderAges,
    parts: Parts,
}

/// What a restore or a load has done to the entities.
#[derive(Clone, Debug, Default)]
#[must_use = "the entities that were left out are still there"]
#[non_exhaustive]
pub struct Restored {
    /// New entities, in place of those that had gone. They have the plugin's components and a transform.
    pub spawned: Vec<Entity>,
    /// Entities that the snapshot does not have. They have lost their `Agent`, `Obstacle` and `CoverPoint`, and are the
    /// game's to despawn.
    pub left_out: Vec<Entity>,
    /// What a [`load`](ThrongSnapshot::load) could not keep.
    pub report: LoadReport,
}

struct Mapper<'a> {
    entities: &'a mut EntityHashMap<Entity>,
    is_foreign: bool,
}

impl EntityMapper for Mapper<'_> {
    fn get_mapped(&mut self, saved: Entity) -> Entity {
        self.entities.get(&saved).copied().unwrap_or(if self.is_foreign {
            Entity::PLACEHOLDER
        } else {
            saved
        })
    }

    fn set_mapped(&mut self, saved: Entity, live: Entity) {
        self.entities.insert(saved, live);
    }
}

impl ThrongSnapshot {
    /// A snapshot of the app's world. To take one in every step, reuse it with [`save`](Self::save).
    pub fn new(ecs: &mut World) -> Result<Self, Error> {
        let mut snapshot = Self::default();
        snapshot.save(ecs)?;
        Ok(snapshot)
    }

    /// Overwrites the snapshot. It may be called at any point of a frame, and changes no result.
    pub fn save(&mut self, ecs: &mut World) -> Result<(), Error> {
        ecs.resource_scope(|ecs, mut throng: Mut<Throng>| {
            throng.save(&mut self.world)?;
            note_changes(ecs, &mut throng);
            let Throng { links, pending, .. } = &*throng;
            let newcomers = pending.by_entity.keys().filter(|entity| !links.by_entity.contains_key(*entity));
            let mut entities: Vec<_> = links.by_entity.keys().chain(newcomers).copied().collect();
            entities.sort_unstable_by_key(|entity| entity.index_u32());
            let entities = entities.into_iter().filter_map(|id| ecs.get_entity(id).ok()).filter(is_ours);
            self.saved.entities.clear();
            self.saved.entities.extend(entities.map(|entity| {
                let link = links.by_entity.get(&entity.id()).cloned().unwrap_or_default();
                let pending = pending.by_entity.get(&entity.id()).copied();
                let is_unread = pending.is_some() || link.agent.is_none();
                let orders = if is_unread { OrderAges::of(ecs, entity) } else { OrderAges::default() };
                SavedEntity { entity: entity.id(), link, pending, orders, parts: Parts::of(ecs, entity) }
            }));
            self.saved.arrivals = pending.arrivals;
            self.saved.shapes = throng.shapes().len();
            self.saved.settings.clone_from(ecs.resource());
            self.saved.settings_read.clone_from(&throng.settings);
            self.is_foreign = false;
            Ok(())
        })
    }

    /// Goes back to the snapshot, so that the same inputs give the same bits again. The level and the `WorldDef` must be the
    /// snapshot's; if not, nothing changes. Restore the game's own components first, and give late inputs afterwards.
    ///
    /// `entities` leads from the snapshot's entities to the present ones, as a scene's or a rollback library's map does.
    /// One that is not in it stands for itself, unless the snapshot came [from bytes](Self::from_bytes). Where there is no
    /// entity, one is spawned and added to the map.
    pub fn restore(&self, ecs: &mut World, entities: &mut EntityHashMap<Entity>) -> Result<Restored, Error> {
        let shapes = self.restore_world(&mut ecs.resource_mut())?;
        Ok(self.restore_entities(ecs, entities, shapes))
    }

    /// As [`restore`](Self::restore), for a saved game whose level or settings may have been patched since. See
    /// [`throng::World::load`].
    pub fn load(&self, ecs: &mut World, entities: &mut EntityHashMap<Entity>) -> Result<Restored, Error> {
        let (shapes, report) = self.load_world(&mut ecs.resource_mut())?;
        let restored = self.restore_entities(ecs, entities, shapes);
        let mut throng = ecs.resource_mut::<Throng>();
        // A load takes the budget of the `WorldDef`.
        throng.settings.sight_budget = None;
        throng.was_loaded = true;
        Ok(Restored { report, ..restored })
    }

    /// `new_shapes` has an id for each obstacle.
    fn restore_entities(
        &self,
        ecs: &mut World,
        entities: &mut EntityHashMap<Entity>,
        new_shapes: Vec<ShapeId>,
    ) -> Restored {
        let mut mapper = Mapper { entities, is_foreign: self.is_foreign };
        let mut restored = Restored::default();
        let mut live = Vec::with_capacity(self.saved.entities.len());
        let mut taken = EntityHashSet::new();
        for saved in &self.saved.entities {
            let mut entity = mapper.get_mapped(saved.entity);
            if ecs.get_entity(entity).is_err() || !taken.insert(entity) {
                entity = ecs.spawn_empty().id();
                mapper.set_mapped(saved.entity, entity);
                taken.insert(entity);
                restored.spawned.push(entity);
            }
            live.push(entity);
        }
        let pairs = || live.iter().copied().zip(&self.saved.entities);

        let mut new_shapes = new_shapes.into_iter();
        let links = pairs().map(|(entity, saved)| {
            let mut link = saved.link.clone();
            link.sleeper.iter_mut().for_each(|sleeper| sleeper.map_entities(|it| mapper.get_mapped(it)));
            link.named.iter_mut().map(Named::entity_mut).for_each(|it| *it = mapper.get_mapped(*it));
            link.obstacle.iter_mut().zip(&mut new_shapes).for_each(|(placed, shape)| placed.shape = shape);
            (entity, link)
        });
        let links: EntityHashMap<Link> = links.collect();
        ecs.resource_scope(|ecs, mut throng: Mut<Throng>| {
            note_changes(ecs, &mut throng);
            let known = throng.links.by_entity.keys().chain(throng.pending.by_entity.keys());
            let left_out = known
                .filter(|it| !links.contains_key(*it) && ecs.get_entity(**it).is_ok_and(|it| is_ours(&it)));
            restored.left_out.extend(left_out);
            // So that the observers of what is removed below find nothing to take out of the world.
            throng.links.replace(EntityHashMap::new());
        });
        restored.left_out.sort_unstable_by_key(|entity| entity.index_u32());
        restored.left_out.dedup();
        for &entity in &restored.left_out {
            _ = ecs.get_entity_mut(entity).map(|mut entity| _ = entity.remove::<Roles>());
        }
        // Parents first, since a child may be placed through them.
        let mut outermost_first: Vec<_> = pairs().collect();
        outermost_first.sort_by_cached_key(|&(entity, _)| ancestors(ecs, entity).count());
        for (entity, saved) in outermost_first {
            saved.parts.write(ecs, entity, &mut mapper);
            saved.orders.write(ecs, entity);
            if let Ok(mut entity) = ecs.get_entity_mut(entity) {
                put(&mut entity, saved.link.agent.map(AgentHandle));
            }
        }
        ecs.flush();

        let paused = ecs.resource::<ThrongSettings>().paused;
        *ecs.resource_mut() = ThrongSettings { paused, ..self.saved.settings.clone() };
        with_state(ecs, |_, watch: &mut EditWatch| watch.is_raised = true);
        ecs.resource_scope(|ecs, mut throng: Mut<Throng>| {
            throng.links.replace(links);
            // What was written just now is no news to the world.
            note_changes(ecs, &mut throng);
            throng.pending.by_entity.retain(|entity, _| !taken.contains(entity));
            throng
                .pending
                .by_entity
                .extend(pairs().filter_map(|(entity, saved)| Some((entity, saved.pending?))));
            throng.pending.arrivals = throng.pending.arrivals.max(self.saved.arrivals);
            throng.settings.clone_from(&self.saved.settings_read);
        });
        restored
    }

    /// The saved form: versioned, checksummed, and open to every later release.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut saved = Vec::new();
        ciborium::into_writer(&self.saved, &mut saved).expect("a vector takes any bytes");
        let mut writer = Writer::new(&FORMAT);
        writer.bytes(&self.world.to_bytes());
        writer.bytes(&saved);
        writer.finish()
    }

    /// Reads the saved form. The checksum catches damage, not forgery: restore only what you trust.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let mut reader = Reader::open(&FORMAT, bytes)?;
        let world = Snapshot::from_bytes(reader.bytes()?)?;
        let saved = ciborium::from_reader(reader.bytes()?).or(Err(reader.damaged()))?;
        reader.finish()?;
        Ok(Self { world, saved, is_foreign: true })
    }
}
