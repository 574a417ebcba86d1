//! What a game would get from its editor: a level, its navigation mesh, and places to put people.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use throng::{Level, Mesh, NavMesh, Vec3};
use throng_bake::import::{ImportOptions, load_level};
use throng_bake::nav::{NavBakeDef, bake_nav_mesh};

/// Metres between places, and from the middle one to the last along each axis.
const SPACING: usize = 2;
const REACH: i16 = 20;

pub struct Setting {
    pub level: Level,
    pub ground: NavMesh,
    /// Within walking reach of each other, and at least a metre apart. The most central comes first.
    pub places: Vec<Vec3>,
}

impl Setting {
    /// From an OBJ, glTF or GLB file. Without one, a yard.
    pub fn new(file: Option<&Path>) -> Result<Self> {
        let level = Level::new(&file.map_or_else(yard, read)?);
        let ground = NavMesh::new(&bake_nav_mesh(&level, &NavBakeDef::default())?)?;
        let places = places(&ground).context("the level has no walkable ground")?;
        ensure!(places.len() >= 20, "the level has room for only {} people", places.len());
        Ok(Self { level, ground, places })
    }

    /// From 0, the most central, to 1, the furthest out.
    pub fn place(&self, share: f32) -> Vec3 {
        self.places[(share * (self.places.len() - 1) as f32) as usize]
    }
}

fn read(file: &Path) -> Result<Mesh> {
    let level = load_level(file, &ImportOptions::default())?;
    Ok(Mesh::new(level.vertices.into_iter().map(Vec3::from).collect(), level.triangles)?)
}

/// 40 m square, with a wall round it and eight more inside.
fn yard() -> Result<Mesh> {
    let mut yard = Mesh::from_height_field(Vec3::new(-20.0, 0.0, -20.0), 40.0, 2, &[0.0; 4])?;
    for [x, z, length] in [[-20.0, 19.5, 40.0], [-3.0, 12.0, 14.0], [1.0, 5.0, 5.0]] {
        let mut near = Vec3::new(x, 0.0, z);
        let mut far = Vec3::new(x + length, 2.5, z + 0.5);
        for _ in 0..4 {
            yard.append(&Mesh::cuboid(near.min(far), near.max(far))?)?;
            [near, far] = [near, far].map(|corner| Vec3::new(-corner.z, corner.y, corner.x));
        }
    }
    Ok(yard)
}

/// A lattice on the region with the most polygons. Roofs and the tops of walls have few.
fn places(ground: &NavMesh) -> Option<Vec<Vec3>> {
    let mut polygons: Vec<_> = ground.polygons().collect();
    polygons.sort_by_key(|polygon| polygon.region);
    let region = polygons.chunk_by(|a, b| a.region == b.region).max_by_key(|region| region.len())?;
    let centres = region.iter().map(|it| it.corners().sum::<Vec3>() / it.corners().len() as f32);
    let mean = centres.clone().sum::<Vec3>() / region.len() as f32;
    let middle = centres.min_by(|a, b| a.distance(mean).total_cmp(&b.distance(mean)))?;

    let steps = || (-REACH..=REACH).step_by(SPACING).map(f32::from);
    let lattice = steps().flat_map(|x| steps().map(move |z| middle + Vec3::new(x, 0.0, z)));
    let on_region = |point: Vec3| {
        let (place, polygon) = ground.nearest(point, 6.0)?;
        let is_close = (place - point).with_y(0.0).length() < 0.5;
        (is_close && ground.polygon(polygon).region == region[0].region).then_some(place)
    };
    let mut places: Vec<Vec3> = lattice.filter_map(on_region).collect();
    places.sort_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)));
    Some(places)
}
