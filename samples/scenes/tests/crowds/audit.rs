//! Watches a simulation with no help from the library: bodies against each other, and against the level.

use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::TriMesh;
use throng::{BodyDef, MovementEventKind, Serial, Vec3};
use throng_scenes::{Scene, Simulation};

/// Metres by which a capsule may sink into the level.
const TOLERANCE: f32 = 0.02;
/// Each body's depth in the level is measured once in this many frames; its moves are all tested.
const DEPTH_FRAMES: u64 = 16;

pub struct Audit {
    pub simulation: Simulation,
    mesh: TriMesh,
    pub bodies: Vec<BodyDef>,
    pub feet: Vec<Vec3>,
    /// Each agent's level distance so far.
    pub walked: Vec<f32>,
    /// Agents in order of x.
    order: Vec<usize>,
    /// Pairs that overlap after the last frame.
    pub overlaps: Vec<[usize; 2]>,
}

impl Audit {
    /// Sight plays no part in movement, so it is left out.
    pub fn new(mut scene: Scene) -> Self {
        scene.crowds.iter_mut().for_each(|crowd| (crowd.def.sight, crowd.def.target) = (None, None));
        let vertices = scene.geometry.vertices.iter().map(|&vertex| vertex.into()).collect();
        let mesh = TriMesh::new(vertices, scene.geometry.triangles.clone()).unwrap();
        let simulation = Simulation::new(scene).unwrap();
        let world = simulation.world();
        let agents = simulation.agents();
        Self {
            bodies: agents.iter().map(|&agent| world.body(agent).unwrap()).collect(),
            feet: agents.iter().map(|&agent| world.position(agent).unwrap()).collect(),
            walked: vec![0.0; agents.len()],
            order: (0..agents.len()).collect(),
            overlaps: Vec::new(),
            mesh,
            simulation,
        }
    }

    /// Runs a frame. Fails if a walker passes through the level or sinks into it.
    pub fn step(&mut self) {
        self.simulation.step(&Serial).unwrap();
        let world = self.simulation.world();
        let frame = self.simulation.world().frame();
        for (index, &agent) in self.simulation.agents().iter().enumerate() {
            let body = &self.bodies[index];
            let to = world.position(agent).unwrap();
            let from = std::mem::replace(&mut self.feet[index], to);
            self.walked[index] += (to - from).with_y(0.0).length();
            if body.host_moved {
                continue;
            }
            // To pass a wall or a floor, the middle of the body must cross it.
            let middle = Ray::new(from + Vec3::Y * body.height / 2.0, to - from);
            let crossed = from != to && self.mesh.intersects_local_ray(&middle, 1.0);
            assert!(!crossed, "frame {frame}: agent {index} went through the level from {from} to {to}");
            if (frame + index as u64).is_multiple_of(DEPTH_FRAMES) {
                for height in [body.radius, body.height / 2.0, body.height - body.radius] {
                    let centre = to + Vec3::Y * height;
                    let inside =
                        self.mesh.project_local_point_with_max_dist(centre, false, body.radius - TOLERANCE);
                    assert!(
                        inside.is_none(),
                        "frame {frame}: agent {index} at {to} is in the level: {inside:?}"
                    );
                }
            }
        }
        self.find_overlaps();
    }

    pub fn events(&self, kind: MovementEventKind) -> usize {
        self.simulation.world().movement_events().filter(|event| event.kind == kind).count()
    }

    /// Tests every pair that is close enough along x.
    fn find_overlaps(&mut self) {
        let feet = &self.feet;
        let bodies = &self.bodies;
        let widest = 2.0 * bodies.iter().map(|body| body.radius).fold(0.0, f32::max);
        self.order.sort_by(|&a, &b| feet[a].x.total_cmp(&feet[b].x));
        self.overlaps.clear();
        for (place, &a) in self.order.iter().enumerate() {
            for &b in self.order[place + 1..].iter().take_while(|&&b| feet[b].x - feet[a].x <= widest) {
                let [x, y, z] = [0, 1, 2].map(|axis| f64::from(feet[b][axis]) - f64::from(feet[a][axis]));
                let radii = f64::from(bodies[a].radius) + f64::from(bodies[b].radius);
                if x * x + z * z < radii * radii
                    && y < bodies[a].height.into()
                    && -y < bodies[b].height.into()
                {
                    self.overlaps.push([a, b]);
                }
            }
        }
    }
}
