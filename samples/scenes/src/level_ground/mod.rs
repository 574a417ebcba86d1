//! The ground of any level that a crowd takes: the part of a baked navigation mesh where the game seems to be played.

mod regions;
mod strolls;
mod window;

use glam::Vec3;
use throng::controller::CharacterLimits;
use throng::{BodyDef, Level, NavMesh, RouteFinder};
use throng_bake::nav::{NavBakeDef, bake_nav_mesh};

use crate::error::SceneError;
use crate::ground::Ground;
use crate::random::Random;

/// Metres that a crowd keeps from walls and ledges beyond its radius. This pays for coarse cells, which bake quickly.
const SLACK: f32 = 0.1;
/// Cells are 0.2 m wide up to this many along a side, and then widen to 0.5 m.
const MAX_CELLS: f32 = 2048.0;

/// Where a crowd stands and strolls on a level.
///
/// ```
/// use glam::vec3;
/// use throng::RouteFinder;
/// use throng_scenes::{Geometry, LevelGround};
///
/// let mut yard = Geometry::default();
/// yard.add_floor(vec3(-10.0, 0.0, -10.0), 20.0, 20.0);
/// yard.add_box(vec3(-5.0, 0.0, -0.1), vec3(5.0, 2.0, 0.1));
/// let ground = LevelGround::new(&yard.level()?, &Default::default(), &Default::default(), 50)?;
///
/// let mut finder = RouteFinder::default();
/// let route = finder.find(ground.mesh(), vec3(0.0, 0.0, -3.0), vec3(0.0, 0.0, 3.0));
/// assert!(route.waypoints[0].x.abs() > 5.0); // round the end of the wall
/// # Ok::<(), throng_scenes::SceneError>(())
/// ```
#[derive(Clone, Debug)]
pub struct LevelGround {
    mesh: NavMesh,
    /// The polygons as fans, each triangle with the m² up to and including it.
    triangles: Vec<(f64, [Vec3; 3])>,
    finder: RouteFinder,
}

impl LevelGround {
    /// Bakes the ground for so many `walkers`, of which `body` is the largest. It is an error if there is none.
    pub fn new(
        level: &Level,
        body: &BodyDef,
        limits: &CharacterLimits,
        walkers: usize,
    ) -> Result<Self, SceneError> {
        let window = window::choose(level, walkers).ok_or(SceneError::NoGround)?;
        let side = (window.max - window.min).with_y(0.0).max_element();
        let mut bake = NavBakeDef::for_body(body, limits).bounds(window);
        bake.radius = (body.radius + SLACK).clamp(0.0, body.radius.max(8.0));
        bake.layers = u32::MAX;
        bake.cell_size = Some((side / MAX_CELLS).clamp(0.2, 0.5));
        let whole = bake_nav_mesh(level, &bake)?;
        let mesh = NavMesh::new(&regions::inhabited(level, &whole, walkers)?)?;

        let mut triangles = Vec::new();
        let mut total = 0.0;
        for polygon in mesh.polygons() {
            let corners: Vec<Vec3> = polygon.corners().collect();
            for pair in corners[1..].windows(2) {
                total += f64::from((pair[0] - corners[0]).cross(pair[1] - corners[0]).y.abs()) / 2.0;
                triangles.push((total, [corners[0], pair[0], pair[1]]));
            }
        }
        if triangles.is_empty() {
            return Err(SceneError::NoGround);
        }
        Ok(Self { mesh, triangles, finder: RouteFinder::default() })
    }

    /// Only the regions that the crowd takes.
    pub fn mesh(&self) -> &NavMesh {
        &self.mesh
    }

    /// The place that is nearest, seen from above, to a share of the ground's extent along X and Z.
    pub(crate) fn landmark(&self, share: [f32; 2]) -> Vec3 {
        let corners = || self.triangles.iter().flat_map(|(_, corners)| *corners);
        let min = corners().fold(Vec3::INFINITY, Vec3::min);
        let max = corners().fold(Vec3::NEG_INFINITY, Vec3::max);
        self.place_near(min + (max - min) * Vec3::new(share[0], 0.0, share[1]))
    }

    /// The place that is nearest to `mark` seen from above, on any floor.
    pub(crate) fn place_near(&self, mark: Vec3) -> Vec3 {
        let mut heights: Vec<i32> = self.triangles.iter().map(|(_, corners)| corners[0].y as i32).collect();
        heights.sort_unstable();
        heights.dedup();
        let places = heights.iter().filter_map(|&y| self.mesh.nearest(mark.with_y(y as f32), f32::INFINITY));
        let miss = |place: &Vec3| (*place - mark).with_y(0.0).length_squared().to_bits();
        places.map(|(place, _)| place).min_by_key(miss).unwrap_or(mark)
    }
}

impl Ground for LevelGround {
    fn area(&self) -> f32 {
        self.triangles.last().map_or(0.0, |&(total, _)| total as f32)
    }

    fn spot(&self, random: &mut Random) -> Vec3 {
        let drawn = f64::from(random.between(0.0, self.area()));
        let index = self.triangles.partition_point(|&(total, _)| total <= drawn);
        let (_, [a, b, c]) = self.triangles[index.min(self.triangles.len() - 1)];
        let one = random.between(0.0, 1.0);
        let other = random.between(0.0, 1.0);
        a + (b - a) * one.max(other) + (c - b) * one.min(other)
    }

    fn wander(&mut self, from: Vec3, random: &mut Random, route: &mut Vec<Vec3>) {
        strolls::choose(&self.mesh, &mut self.finder, from, random, route);
    }
}
