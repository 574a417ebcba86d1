//! Bakes a navigation mesh from a level, one tile at a time.
//!
//! A tile's triangles become `voxels`, whose walkable tops are grouped into `sheets`. Each sheet's `outline` is
//! filled with `triangles`, which merge into `polygons`. A `plain` tile skips all that. Last, what lies in `solids` goes.

mod def;
mod outline;
mod plain;
mod plan;
mod polygons;
mod sheets;
mod solids;
mod triangles;
mod voxels;

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use glam::Vec3;
use throng::{Level, NavMeshDef};

pub use self::def::{NavBakeDef, NavBakeError};
use self::plan::{Plan, TILE, Tile};
use self::voxels::Voxels;

/// The most tiles of 16 m that one bake covers: a square of 4,096 m.
pub const MAX_TILES: usize = 1 << 16;

/// Finds where a body can walk. The same level gives the same mesh on every platform. It has no polygons if the body
/// can stand nowhere.
///
/// ```
/// use throng::{Level, Mesh, Vec3};
/// use throng_bake::nav::{NavBakeDef, bake_nav_mesh};
///
/// let yard = Mesh::from_height_field(Vec3::ZERO, 10.0, 2, &[0.0; 4])?;
/// let ground = bake_nav_mesh(&Level::new(&yard), &NavBakeDef::default())?;
/// assert_eq!(ground.corner_counts, [4]); // one square, a radius in from the edges
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn bake_nav_mesh(level: &Level, def: &NavBakeDef) -> Result<NavMeshDef, NavBakeError> {
    def.validate()?;
    let mut level = level.clone();
    level.set_offset(Vec3::ZERO).expect("zero is in range");
    let plan = Plan::new(def);
    let tiles = plan.tiles(&level)?;

    let mut mesh = NavMeshDef::default();
    mesh.radius = def.radius;
    mesh.height = plan.height;
    // Edges on the two sides of a seam each stray by a sag. Other floors are a body's height away.
    mesh.climb = 2.5 * plan.sag;
    let baked = in_parallel(&tiles, def.threads, |tile| bake_tile(&level, &plan, tile));
    for (tile, polygons) in tiles.iter().zip(baked) {
        let Vec3 { x, z, .. } = tile.corner + TILE / 2.0;
        for mut polygon in polygons.map_err(|cause| NavBakeError::Tile { x, z, cause })? {
            polygon.iter_mut().for_each(|corner| *corner += tile.corner);
            mesh.push_polygon(&polygon, 0);
        }
    }
    Ok(solids::remove(&level, &plan, mesh)?)
}

/// Its polygons, measured from its corner.
fn bake_tile(level: &Level, plan: &Plan, tile: &Tile) -> Result<Vec<Vec<Vec3>>, String> {
    let triangles = plan.triangles(level, tile);
    if let Some(floors) = plain::floors(plan, tile, &triangles) {
        return Ok(floors);
    }
    let mut polygons = Vec::new();
    sheets::for_each(plan, tile, &Voxels::new(plan, tile, &triangles)?, |sheet| {
        let triangles = triangles::triangulate(plan, sheet, &outline::outlines(plan, sheet))?;
        polygons.extend(polygons::merge(plan, &triangles));
        Ok(())
    })?;
    Ok(polygons)
}

/// The calling thread works too, so this also serves where no thread can be started.
fn in_parallel<T: Send + Sync>(tiles: &[Tile], threads: usize, bake: impl Fn(&Tile) -> T + Sync) -> Vec<T> {
    let threads =
        NonZero::new(threads).or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let results: Vec<OnceLock<T>> = tiles.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in claims.take_while(|&index| index < tiles.len()) {
            results[index].get_or_init(|| bake(&tiles[index]));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(tiles.len()) {
            _ = thread::Builder::new().name("throng bake".into()).spawn_scoped(scope, work);
        }
        work();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
