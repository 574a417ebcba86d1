//! Keeps a navigation mesh for each `Navigation`, and bakes again the districts in which the level has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_tasks::Task;
use bevy_tasks::futures::check_ready;
use glam::{IVec2, Vec3Swizzles};
use throng::{Aabb, BodyDef, Level, NavLink, NavMesh, NavMeshDef, NavMeshId, Vec3};
use throng_bake::nav::{NavBakeDef, NavBakeError, bake_nav_mesh};

use super::{BuildError, in_background, report};
use crate::Throng;
#[cfg(feature = "reflect")]
use crate::reflect::*;

/// Metres: a whole number of the baker's tiles, so that no polygon lies in two districts.
const DISTRICT: f32 = 128.0;
/// A square of 4 km, as in one bake, wherever it lies on the lattice.
const MAX_DISTRICTS: usize = 33 * 33;

/// Bakes a navigation mesh from the level, however that was made, and keeps it up with the level's changes. Put it on any
/// entity, once for each size of body.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
pub struct Navigation {
    /// Its radius, height and layers count. Steps and slopes are those of the `WorldDef`.
    pub body: BodyDef,
    /// The width of a voxel, from 0.025 to 0.5 m. `None` is a third of the radius. Halving it takes four times as long.
    pub cell_size: Option<f32>,
    /// Jumps, drops and ladders, in the level's own space.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub links: Vec<NavLink>,
}

/// The ground of one state of the level. It depends on that alone, and not on the states before.
#[derive(Clone, Default)]
struct Ground {
    def: Option<NavBakeDef>,
    /// The box of each piece, by its hash.
    pieces: BTreeMap<u64, Aabb>,
    districts: BTreeMap<[i32; 2], Arc<NavMeshDef>>,
}

/// Metres from which a wall can change the ground.
fn margin(def: &NavBakeDef) -> f32 {
    2.0 * def.radius + 1.5
}

fn district_of(point: Vec3) -> IVec2 {
    (point.xz() / DISTRICT).floor().as_ivec2()
}

fn polygons(mesh: &NavMeshDef) -> impl Iterator<Item = &[Vec3]> {
    // The baker gives each polygon corners of its own.
    let mut rest = &mesh.vertices[..];
    mesh.corner_counts.iter().map_while(move |&count| rest.split_off(..count as usize))
}

/// With no polygons.
fn like(other: &NavMeshDef) -> NavMeshDef {
    let mut mesh = NavMeshDef::default();
    mesh.radius = other.radius;
    mesh.height = other.height;
    mesh.climb = other.climb;
    mesh
}

fn bake_district(level: &Level, def: &NavBakeDef, district: IVec2) -> Result<NavMeshDef, NavBakeError> {
    // The baker takes ground that reaches its bounds to go on, so those lie beyond the district.
    let min = district.as_vec2() * DISTRICT - margin(def);
    let max = min + DISTRICT + 2.0 * margin(def);
    let bounds = Aabb { min: Vec3::new(min.x, -1e9, min.y), max: Vec3::new(max.x, 1e9, max.y) };
    let wider = bake_nav_mesh(level, &def.clone().bounds(bounds))?;
    let mut mesh = like(&wider);
    let is_inside =
        |corners: &&[Vec3]| district_of(corners.iter().sum::<Vec3>() / corners.len() as f32) == district;
    polygons(&wider).filter(is_inside).for_each(|corners| mesh.push_polygon(corners, 0));
    Ok(mesh)
}

impl Ground {
    async fn updated(mut self, level: Level, def: NavBakeDef) -> Result<Self, NavBakeError> {
        if self.def.as_ref() != Some(&def) {
            self = Self { def: Some(def.clone()), ..Self::default() };
        }
        let pieces = level.pieces().filter(|piece| piece.layers & def.layers != 0);
        let pieces: BTreeMap<_, _> = pieces.filter_map(|piece| Some((piece.hash, piece.bounds?))).collect();
        let gone = self.pieces.iter().filter(|(hash, _)| !pieces.contains_key(hash));
        let new = pieces.iter().filter(|(hash, _)| !self.pieces.contains_key(hash));
        let mut stale = BTreeSet::new();
        for (_, bounds) in gone.chain(new) {
            let min = district_of(bounds.min - margin(&def));
            let max = district_of(bounds.max + margin(&def));
            let districts = (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |z| [x, z]));
            stale.extend(districts.take(MAX_DISTRICTS + 1));
            if stale.len() > MAX_DISTRICTS {
                return Err(NavBakeError::TooLarge);
            }
        }
        let start = |district: [i32; 2]| {
            let level = level.clone();
            let def = def.clone();
            (district, in_background(async move { bake_district(&level, &def, district.into()) }))
        };
        for (district, task) in stale.into_iter().map(start).collect::<Vec<_>>() {
            self.districts.insert(district, Arc::new(task.await?));
        }
        self.districts.retain(|_, mesh| !mesh.vertices.is_empty());
        Ok(Self { pieces, ..self })
    }

    /// One mesh, since a world joins several on the main thread. `None` if a body can stand nowhere.
    fn mesh(&self, links: Vec<NavLink>) -> Result<Option<NavMesh>, throng::Error> {
        let Some(first) = self.districts.values().next() else { return Ok(None) };
        let mut whole = like(first);
        self.districts
            .values()
            .flat_map(|mesh| polygons(mesh))
            .for_each(|corners| whole.push_polygon(corners, 0));
        whole.links = links;
        NavMesh::new(&whole).map(Some)
    }
}

type Baked = Result<(Ground, Option<NavMesh>), BuildError>;

#[derive(Default)]
struct Bake {
    /// The level's hash when the last task began. `None` asks for another.
    level_hash: Option<u64>,
    ground: Ground,
    task: Option<Task<Baked>>,
    mesh: Option<NavMeshId>,
}

impl Bake {
    fn start(&mut self, throng: &Throng, navigation: &Navigation) {
        let mut def = NavBakeDef::for_body(&navigation.body, &throng.def().movement.limits);
        def.cell_size = navigation.cell_size;
        def.threads = 1;
        let level = throng.level().clone();
        let ground = self.ground.clone();
        let links = navigation.links.clone();
        self.level_hash = Some(level.hash());
        self.task = Some(in_background(async move {
            let ground = ground.updated(level, def).await?;
            let mesh = ground.mesh(links)?;
            Ok((ground, mesh))
        }));
    }

    fn swap_in(&mut self, throng: &mut Throng, baked: Baked) -> Result<(), BuildError> {
        let (ground, mesh) = baked?;
        self.ground = ground;
        _ = self.mesh.take().map(|old| throng.remove_nav_mesh(old));
        self.mesh = mesh.map(|mesh| throng.add_nav_mesh(&mesh)).transpose()?;
        Ok(())
    }
}

pub(super) struct Baker {
    bakes: EntityHashMap<Bake>,
    wanted: QueryState<(Entity, Ref<'static, Navigation>)>,
    last_run: bevy_ecs::change_detection::Tick,
}

impl Baker {
    pub fn new(ecs: &mut World) -> Self {
        Self { bakes: EntityHashMap::new(), wanted: ecs.query(), last_run: ecs.increment_change_tick() }
    }

    pub fn update(&mut self, ecs: &mut World) {
        let last_run = std::mem::replace(&mut self.last_run, ecs.increment_change_tick());
        if self.bakes.is_empty() && self.wanted.iter(ecs).next().is_none() {
            return;
        }
        let mut failures = Vec::new();
        ecs.resource_scope(|ecs, mut throng: Mut<Throng>| {
            let mut old = std::mem::take(&mut self.bakes);
            for (entity, navigation) in self.wanted.iter(ecs) {
                let mut bake = old.remove(&entity).unwrap_or_default();
                if let Some(baked) = bake.task.as_mut().and_then(check_ready) {
                    bake.task = None;
                    failures.extend(bake.swap_in(&mut throng, baked).err().map(|error| (entity, error)));
                }
                // The game may have cleared the world.
                let is_lost =
                    bake.mesh.take_if(|id| throng.nav_meshes().all(|(other, _)| other != *id)).is_some();
                if is_lost || navigation.last_changed().is_newer_than(last_run, self.last_run) {
                    bake.level_hash = None;
                }
                if bake.task.is_none() && bake.level_hash != Some(throng.level().hash()) {
                    bake.start(&throng, &navigation);
                }
                self.bakes.insert(entity, bake);
            }
            old.values().filter_map(|bake| bake.mesh).for_each(|mesh| _ = throng.remove_nav_mesh(mesh));
            throng.is_baking = self.bakes.values().any(|bake| bake.task.is_some());
        });
        failures.into_iter().for_each(|(entity, error)| report(ecs, entity, error));
    }
}
