//! landmass's `sample_point` and `find_path`, on one island.

use std::collections::HashMap;
use std::sync::Arc;

use landmass::{
    Archipelago, ArchipelagoOptions, FromAgentRadius, Island, NavigationMesh, PathStep,
    PermittedAnimationLinks, PointSampleDistance3d, Transform, XYZ,
};
use throng::Vec3;

use super::{Polygons, REACH, Searcher};

/// An archipelago with no agents.
pub struct Landmass {
    archipelago: Archipelago<XYZ>,
    reach: PointSampleDistance3d,
    costs: HashMap<usize, f32>,
}

fn z_up(point: Vec3) -> landmass::Vec3 {
    landmass::Vec3::new(point.x, point.z, point.y)
}

impl Landmass {
    /// It panics if landmass refuses the polygons.
    pub fn new(polygons: &Polygons) -> Self {
        let mesh = NavigationMesh {
            vertices: polygons.vertices.iter().copied().map(z_up).collect(),
            polygons: polygons.outlines.clone(),
            polygon_type_indices: vec![0; polygons.outlines.len()],
            height_mesh: None,
        };
        let mesh = mesh.validate().expect("polygons that landmass takes");
        let mut archipelago = Archipelago::new(ArchipelagoOptions::from_agent_radius(0.3));
        archipelago.add_island(Island::new(Transform::default(), Arc::new(mesh)));
        archipelago.update(0.0);
        let reach = PointSampleDistance3d {
            horizontal_distance: REACH.x,
            distance_above: REACH.y,
            distance_below: REACH.y,
            ..PointSampleDistance3d::from_agent_radius(0.3)
        };
        Self { archipelago, reach, costs: HashMap::new() }
    }
}

impl Searcher for Landmass {
    fn find(&mut self, from: Vec3, to: Vec3, waypoints: &mut Vec<Vec3>) -> bool {
        let ends = [from, to].map(|end| self.archipelago.sample_point(z_up(end), &self.reach));
        let [Ok(from), Ok(to)] = ends else { return false };
        let Ok(steps) = self.archipelago.find_path(&from, &to, &self.costs, PermittedAnimationLinks::All)
        else {
            return false;
        };
        for step in steps {
            if let PathStep::Waypoint(point) = step {
                waypoints.push(Vec3::new(point.x, point.z, point.y));
            }
        }
        true
    }
}
