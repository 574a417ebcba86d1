//! Finds which entities have changed since the last step, and in which components.
//!
//! Only the fact of a change is kept. The step then reads what each entity has by then, so the order in which components
//! came and went cannot matter.

use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryData, QueryFilter};
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};

use crate::state::{insert_state, with_state};
use crate::{
    Agent, Body, CoverPoint, DesiredVelocity, Follow, Goal, Obstacle, Path, Perceiver, SeeksCover, TakeCover,
    Target, Throng, VisibilityFactor, cover, obstacles,
};

bitflags::bitflags! {
    /// A saved game holds these by name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
    pub(crate) struct Changes: u32 {
        const AGENT = 1;
        const BODY = 1 << 1;
        const PERCEIVER = 1 << 2;
        const TARGET = 1 << 3;
        const VISIBILITY = 1 << 4;
        const SEEKS_COVER = 1 << 5;
        const DESIRED_VELOCITY = 1 << 6;
        const PATH = 1 << 7;
        const GOAL = 1 << 8;
        const FOLLOW = 1 << 9;
        const TAKE_COVER = 1 << 10;
        const OBSTACLE = 1 << 11;
        const COVER_POINT = 1 << 12;
        /// An obstacle or a cover point has moved.
        const PLACE = 1 << 13;
        /// The entity has been disabled or enabled.
        const SLEEP = 1 << 14;
        /// Its spawn or its order is waiting for something, and any refusal has been reported.
        const RETRY = 1 << 15;
        /// The world has just reported that it cannot reach its leader.
        const STRANDED = 1 << 16;
    }
}

impl Changes {
    pub const PARTS: Self = Self::from_bits_retain(Self::DESIRED_VELOCITY.bits() - 1);
    /// What a new agent takes from its components.
    pub const OF_AGENT: Self = Self::from_bits_retain(Self::OBSTACLE.bits() - 1);
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Change {
    pub changes: Changes,
    /// Counts the entities as they gain an `Agent`, `Obstacle` or `CoverPoint`, or are enabled. Ids are given in that
    /// order, which does not depend on Bevy's archetypes.
    pub arrival: u64,
}

/// What the next step has to read.
#[derive(Default)]
pub(crate) struct Pending {
    pub by_entity: EntityHashMap<Change>,
    pub arrivals: u64,
}

impl Pending {
    pub fn note(&mut self, entity: Entity, changes: Changes) {
        self.by_entity.entry(entity).or_default().changes |= changes;
    }

    pub fn arrive(&mut self, entity: Entity, changes: Changes) {
        self.arrivals += 1;
        let change = self.by_entity.entry(entity).or_default();
        change.changes |= changes;
        change.arrival = self.arrivals;
    }
}

type Scan = Box<dyn FnMut(&World, &mut Pending) + Send + Sync>;
type Placed = Or<(With<Obstacle>, With<CoverPoint>)>;

struct Watcher {
    scans: Vec<Scan>,
    placed: QueryState<(Entity, Ref<'static, Transform>, Has<ChildOf>), Placed>,
    last_scan: Tick,
    disablers: usize,
}

/// A query that also finds disabled entities, whichever component disables them.
pub(crate) fn query_all<D: QueryData, F: QueryFilter>(ecs: &mut World) -> QueryState<D, F> {
    let filters = std::mem::replace(&mut *ecs.resource_mut(), DefaultQueryFilters::empty());
    let query = QueryState::new(ecs);
    *ecs.resource_mut() = filters;
    query
}

pub(crate) fn is_ours(entity: &EntityRef) -> bool {
    #[cfg(feature = "mesh")]
    if entity.contains::<crate::MeshObstacle>() {
        return true;
    }
    entity.contains::<Agent>() || entity.contains::<Obstacle>() || entity.contains::<CoverPoint>()
}

pub(crate) fn is_disabled(ecs: &World, entity: EntityRef) -> bool {
    ecs.resource::<DefaultQueryFilters>().disabling_ids().any(|id| entity.contains_id(id))
}

/// A table in which `C` has not changed costs one comparison.
fn watch<C: Component>(ecs: &mut World, flag: Changes) -> Scan {
    ecs.add_observer(move |removed: On<Remove<C>>, throng: Option<ResMut<Throng>>| {
        if let Some(mut throng) = throng.filter(|throng| throng.links.by_entity.contains_key(&removed.entity))
        {
            throng.pending.note(removed.entity, flag);
        }
    });
    let mut query = query_all::<(Entity, Ref<C>), ()>(ecs);
    Box::new(move |ecs, pending| {
        for (entities, values) in query.contiguous_iter(ecs).expect("the component is stored in tables") {
            let (_, ticks) = ContiguousRef::split(values);
            if ticks.summary_tick_is_changed() != Some(false) {
                let changed =
                    entities.iter().zip(ticks.is_changed_iter()).filter(|&(_, is_changed)| is_changed);
                changed.for_each(|(&entity, _)| pending.note(entity, flag));
            }
        }
    })
}

pub(crate) fn start_watching(ecs: &mut World) {
    let scans = vec![
        watch::<Agent>(ecs, Changes::AGENT),
        watch::<Body>(ecs, Changes::BODY),
        watch::<Perceiver>(ecs, Changes::PERCEIVER),
        watch::<Target>(ecs, Changes::TARGET),
        watch::<VisibilityFactor>(ecs, Changes::VISIBILITY),
        watch::<SeeksCover>(ecs, Changes::SEEKS_COVER),
        watch::<DesiredVelocity>(ecs, Changes::DESIRED_VELOCITY),
        watch::<Path>(ecs, Changes::PATH),
        watch::<Goal>(ecs, Changes::GOAL),
        watch::<Follow>(ecs, Changes::FOLLOW),
        watch::<TakeCover>(ecs, Changes::TAKE_COVER),
        watch::<Obstacle>(ecs, Changes::OBSTACLE),
        watch::<CoverPoint>(ecs, Changes::COVER_POINT),
        #[cfg(feature = "mesh")]
        watch::<crate::MeshObstacle>(ecs, Changes::OBSTACLE),
    ];
    ecs.add_observer(|added: On<Add<(Agent, Obstacle, CoverPoint)>>, throng: Option<ResMut<Throng>>| {
        throng.into_iter().for_each(|mut throng| throng.pending.arrive(added.entity, Changes::empty()));
    });
    ecs.add_observer(|removed: On<Remove<ChildOf>>, throng: Option<ResMut<Throng>>| {
        note_if_linked(throng.map(Mut::from), removed.entity, Changes::PLACE);
    });
    let placed = ecs.query_filtered();
    let last_scan = ecs.increment_change_tick();
    insert_state(ecs, Watcher { scans, placed, last_scan, disablers: 0 });
}

fn note_if_linked(throng: Option<Mut<Throng>>, entity: Entity, changes: Changes) {
    if let Some(mut throng) = throng.filter(|throng| throng.links.by_entity.contains_key(&entity)) {
        throng.pending.arrive(entity, changes);
    }
}

/// Has `note` called for each entity that is disabled or enabled. A game may register more disabling components at any
/// time, so `watched` counts those that have observers.
pub(crate) fn watch_disablers(ecs: &mut World, watched: &mut usize, note: fn(&mut DeferredWorld, Entity)) {
    let new: Vec<_> = ecs.resource::<DefaultQueryFilters>().disabling_ids().skip(*watched).collect();
    *watched += new.len();
    for id in new {
        let disabled = move |event: On<Add<()>>, mut ecs: DeferredWorld| note(&mut ecs, event.entity);
        let enabled = move |event: On<Remove<()>>, mut ecs: DeferredWorld| note(&mut ecs, event.entity);
        ecs.spawn(Observer::new(disabled).with_component(id));
        ecs.spawn(Observer::new(enabled).with_component(id));
    }
}

/// Adds all that has changed since the last call to what is pending. The simulation is not touched.
pub(crate) fn note_changes(ecs: &mut World, throng: &mut Throng) {
    with_state(ecs, |ecs, watcher: &mut Watcher| {
        watch_disablers(ecs, &mut watcher.disablers, |ecs, entity| {
            note_if_linked(ecs.get_resource_mut(), entity, Changes::SLEEP);
        });
        if std::mem::take(&mut throng.is_new) {
            note_everything(ecs, &mut throng.pending);
        }
        ecs.last_change_tick_scope(watcher.last_scan, |ecs| {
            watcher.scans.iter_mut().for_each(|scan| scan(ecs, &mut throng.pending));
            for (entity, transform, is_child) in watcher.placed.iter(ecs) {
                if (is_child || transform.is_changed())
                    && (obstacles::has_moved(ecs, throng, entity) || cover::has_moved(ecs, throng, entity))
                {
                    throng.pending.note(entity, Changes::PLACE);
                }
            }
        });
        watcher.last_scan = ecs.increment_change_tick();
    });
}

/// For entities that are older than the [`Throng`] resource.
fn note_everything(ecs: &mut World, pending: &mut Pending) {
    let mut entities: Vec<_> = query_all::<Entity, Or<(With<Agent>, Placed)>>(ecs).iter(ecs).collect();
    entities.sort_unstable_by_key(|entity| entity.index_u32());
    for entity in entities {
        if !pending.by_entity.contains_key(&entity) {
            pending.arrive(entity, Changes::empty());
        }
        pending.note(entity, Changes::AGENT | Changes::OBSTACLE | Changes::COVER_POINT);
    }
}
