//! Keeps a piece in the level for each mesh below a `LevelMesh`. A task edits a copy of the level, which is then swapped in.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bevy_asset::{AssetEvent, AssetId};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_mesh::{Mesh, Mesh3d};
use bevy_tasks::Task;
use bevy_tasks::futures::check_ready;
use bevy_transform::components::Transform;
use glam::Affine3A;
use throng::{Error, Level, Piece, PieceId, PieceInfo};

use super::meshes::{Apart, Node, find, has_meshes, make_obstacles, stands_apart, triangles};
use super::{BuildError, LevelMesh, MeshObstacle, NotLevel, in_background, report};
use crate::changes::{query_all, watch_disablers};
use crate::placement::{ancestors, local, parent_space};
use crate::{Agent, Obstacle, Throng};

/// A change to this entity may change the level.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
struct Watched;

/// Set by observers, for what change ticks do not show.
#[derive(Resource, Default)]
struct Restructured(bool);

/// What a piece is made from.
#[derive(Clone, Copy)]
struct Source {
    mesh: AssetId<Mesh>,
    /// Into the level's own space.
    space: Affine3A,
    layers: u32,
}

impl Source {
    /// To a millimetre, since a shift of the origin rounds.
    fn is_like(&self, other: &Self) -> bool {
        self.mesh == other.mesh
            && self.layers == other.layers
            && self.space.matrix3.abs_diff_eq(other.space.matrix3, 1e-6)
            && self.space.translation.abs_diff_eq(other.space.translation, 1e-3)
    }
}

struct Placed {
    source: Source,
    /// `None` if it was refused.
    piece: Option<PieceInfo>,
}

struct Edit {
    /// The hash of the level that was copied.
    base: u64,
    level: Level,
    removed: Vec<Entity>,
    added: Vec<(Entity, Source, Result<PieceInfo, BuildError>)>,
}

type Triangles = Result<Arc<throng::Mesh>, BuildError>;

fn edit(
    mut level: Level,
    removed: Vec<(Entity, Option<PieceId>)>,
    added: Vec<(Entity, Source, Triangles)>,
) -> Edit {
    let base = level.hash();
    let mut pieces = Vec::new();
    let mut make = |source: &Source, triangles: Triangles| -> Result<usize, BuildError> {
        let mesh = triangles?.transformed(source.space).map_err(Error::from)?;
        pieces.push(Piece::new(&mesh, source.layers));
        Ok(pieces.len() - 1)
    };
    let made: Vec<_> =
        added.into_iter().map(|(entity, source, mesh)| (entity, source, make(&source, mesh))).collect();
    let stale: Vec<_> = removed.iter().filter_map(|&(_, piece)| piece).collect();
    let ids = level.replace_pieces(&stale, pieces).map_err(Error::from);
    if ids.is_err() {
        // There were too many.
        _ = level.replace_pieces(&stale, Vec::new());
    }
    let info = |index: usize| {
        let id = ids.as_ref().map_err(Error::clone)?[index];
        Ok(*level.piece(id).expect("it was added just now"))
    };
    let added =
        made.into_iter().map(|(entity, source, index)| (entity, source, index.and_then(info))).collect();
    Edit { base, level, removed: removed.into_iter().map(|(entity, _)| entity).collect(), added }
}

type Touched = Or<(Changed<Transform>, Changed<Children>, Changed<ChildOf>, Changed<Mesh3d>)>;
type Together = (Without<NotLevel>, Without<Agent>, Without<Obstacle>, Without<MeshObstacle>);

pub(super) struct PieceBuilder {
    placed: EntityHashMap<Placed>,
    task: Option<Task<Edit>>,
    /// The entities have to be compared with the pieces.
    is_stale: bool,
    /// The level's hash when they last were.
    level_hash: u64,
    /// The assets that the level uses, those of them that have changed, and those that have yet to load.
    used: HashSet<AssetId<Mesh>>,
    modified: HashSet<AssetId<Mesh>>,
    awaited: Vec<AssetId<Mesh>>,
    /// Each `LevelMesh` that has never had a mesh below it, as when its scene has yet to load.
    unfilled: Vec<Entity>,
    has_disabled: bool,
    /// Pieces have been removed, and bodies still wait where they were.
    has_gaps: bool,
    disablers: usize,
    last_run: Tick,
    events: MessageCursor<AssetEvent<Mesh>>,
    roots: QueryState<Entity, With<LevelMesh>>,
    new_roots: QueryState<(), Changed<LevelMesh>>,
    touched: QueryState<(), (With<Watched>, Together, Touched)>,
    mesh_obstacles: QueryState<(Entity, &'static MeshObstacle)>,
}

fn restructure(ecs: &mut DeferredWorld, entity: Entity) {
    if ecs.get::<Watched>(entity).is_some() {
        ecs.resource_mut::<Restructured>().0 = true;
    }
}

impl PieceBuilder {
    pub fn new(ecs: &mut World) -> Self {
        ecs.insert_resource(Restructured(true));
        ecs.add_observer(|added: On<Add<Apart>>, mut ecs: DeferredWorld| {
            restructure(&mut ecs, added.entity);
        });
        ecs.add_observer(
            |removed: On<Remove<(Apart, LevelMesh, Mesh3d, ChildOf)>>, mut ecs: DeferredWorld| {
                restructure(&mut ecs, removed.entity);
            },
        );
        Self {
            placed: EntityHashMap::new(),
            task: None,
            is_stale: false,
            level_hash: 0,
            used: HashSet::new(),
            modified: HashSet::new(),
            awaited: Vec::new(),
            unfilled: Vec::new(),
            has_disabled: false,
            has_gaps: false,
            disablers: 0,
            last_run: ecs.increment_change_tick(),
            events: MessageCursor::default(),
            roots: query_all(ecs),
            new_roots: query_all(ecs),
            touched: ecs.query_filtered(),
            mesh_obstacles: query_all(ecs),
        }
    }

    pub fn update(&mut self, ecs: &mut World) {
        watch_disablers(ecs, &mut self.disablers, restructure);
        make_obstacles(ecs, &mut self.mesh_obstacles);
        if let Some(edit) = self.task.as_mut().and_then(check_ready) {
            self.task = None;
            self.swap_in(ecs, edit);
        }
        let more_may_come =
            self.task.is_some() || self.has_disabled || self.is_loading() || !self.modified.is_empty();
        if self.has_gaps && !more_may_come {
            self.has_gaps = false;
            ecs.resource_mut::<Throng>().forget_unloaded_pieces();
        }
        self.is_stale |= self.has_changed(ecs);
        if self.is_stale && self.task.is_none() {
            self.is_stale = false;
            let wanted = self.find_sources(ecs);
            self.start_edit(ecs, wanted);
        }
        let is_building = self.task.is_some() || self.is_loading();
        if ecs.resource::<Throng>().is_building_level != is_building {
            ecs.resource_mut::<Throng>().is_building_level = is_building;
        }
    }

    fn is_loading(&self) -> bool {
        !self.awaited.is_empty() || !self.unfilled.is_empty()
    }

    fn has_changed(&mut self, ecs: &mut World) -> bool {
        for event in ecs.get_resource().map(|events| self.events.read(events)).into_iter().flatten() {
            if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = event {
                self.modified.extend(self.used.get(id));
            }
        }
        let is_touched = ecs.last_change_tick_scope(self.last_run, |ecs| {
            self.new_roots.iter(ecs).next().is_some() || self.touched.iter(ecs).next().is_some()
        });
        self.last_run = ecs.increment_change_tick();
        std::mem::take(&mut ecs.resource_mut::<Restructured>().0)
            || is_touched
            || !self.modified.is_empty()
            || self.level_hash != ecs.resource::<Throng>().level().hash()
            || self.unfilled.iter().any(|&root| has_meshes(ecs, root))
            || self.awaited.iter().any(|&id| find(ecs, id).is_some())
    }

    /// What the level should be made of.
    fn find_sources(&mut self, ecs: &mut World) -> EntityHashMap<Source> {
        let to_level = Affine3A::from_translation(-ecs.resource::<Throng>().level().offset());
        let mut wanted = EntityHashMap::new();
        let mut watched = Vec::new();
        let were_unfilled = std::mem::take(&mut self.unfilled);
        self.has_disabled = false;
        for root in self.roots.iter(ecs) {
            if ancestors(ecs, root).any(|ancestor| ecs.get::<LevelMesh>(ancestor).is_some()) {
                continue;
            }
            watched.extend(ancestors(ecs, root));
            let space = parent_space(ecs, root).unwrap_or_default() * local(ecs, root).compute_affine();
            let top = Node::root(ecs, root, to_level * space);
            let is_empty = !top.is_disabled && !stands_apart(top.entity) && !has_meshes(ecs, root);
            for node in (Node { is_apart: stands_apart(top.entity), ..top }).tree(ecs) {
                watched.push(node.entity.id());
                let Some(mesh) = node.mesh() else { continue };
                self.has_disabled |= node.is_disabled;
                if !node.is_disabled {
                    wanted.insert(node.entity.id(), Source { mesh, space: node.space, layers: node.layers });
                }
            }
            if is_empty && (!top.entity.contains::<Watched>() || were_unfilled.contains(&root)) {
                self.unfilled.push(root);
            }
        }
        watched.retain(|&entity| ecs.get::<Watched>(entity).is_none());
        _ = ecs.try_insert_batch(watched.into_iter().map(|entity| (entity, Watched)));
        wanted
    }

    fn start_edit(&mut self, ecs: &World, wanted: EntityHashMap<Source>) {
        let level = ecs.resource::<Throng>().level();
        self.level_hash = level.hash();
        self.used = wanted.values().map(|source| source.mesh).collect();
        let modified = std::mem::take(&mut self.modified);
        // The game may have set another level.
        let is_there = |piece: &PieceInfo| level.piece(piece.id) == Some(piece);
        let is_current = |entity: &Entity| {
            self.placed.get(entity).zip(wanted.get(entity)).is_some_and(|(placed, source)| {
                placed.source.is_like(source)
                    && !modified.contains(&source.mesh)
                    && placed.piece.is_none_or(|piece| is_there(&piece))
            })
        };
        let removed = self.placed.iter().filter(|(entity, _)| !is_current(entity));
        let removed: Vec<_> = removed
            .map(|(&entity, placed)| (entity, placed.piece.filter(is_there).map(|piece| piece.id)))
            .collect();

        let mut read = HashMap::new();
        let mut added = Vec::new();
        let mut awaited = Vec::new();
        for (&entity, &source) in wanted.iter().filter(|(entity, _)| !is_current(entity)) {
            let copy = || Some(find(ecs, source.mesh)?.and_then(triangles).map(Arc::new));
            match read.entry(source.mesh).or_insert_with(copy) {
                Some(triangles) => added.push((entity, source, triangles.clone())),
                None => awaited.push(source.mesh),
            }
        }
        added.sort_unstable_by_key(|(entity, ..)| entity.index_u32());
        self.awaited = awaited;
        if !removed.is_empty() || !added.is_empty() {
            let level = level.clone();
            self.task = Some(in_background(async move { edit(level, removed, added) }));
        }
    }

    fn swap_in(&mut self, ecs: &mut World, Edit { base, mut level, removed, added }: Edit) {
        let mut throng = ecs.resource_mut::<Throng>();
        if throng.level().hash() != base {
            // The game has edited the level meanwhile, so this is done again.
            self.modified.extend(added.iter().map(|(_, source, _)| source.mesh));
            return;
        }
        level.set_offset(throng.level().offset()).expect("a level has this offset");
        self.level_hash = level.hash();
        throng.set_level(level);
        self.has_gaps |= !removed.is_empty();
        removed.iter().for_each(|entity| _ = self.placed.remove(entity));
        for (entity, source, piece) in &added {
            self.placed.insert(*entity, Placed { source: *source, piece: piece.as_ref().ok().copied() });
        }
        throng.links.pieces =
            self.placed.iter().filter_map(|(&entity, placed)| Some((placed.piece?.id, entity))).collect();
        for (entity, _, piece) in added {
            piece.err().into_iter().for_each(|error| report(ecs, entity, error));
        }
    }
}
