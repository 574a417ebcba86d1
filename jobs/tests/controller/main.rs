//! The character controller, through its public interface.

mod batches;
mod ground_map;
mod obstacles;
mod walking;

use throng::controller::{CharacterLimits, Moved, Mover, StepCounts, step_characters};
use throng::glam::vec3;
use throng::{HostPhysics, KernelTable, Level, Mesh, Scene, Vec3};

const DT: f32 = 1.0 / 60.0;

fn cuboid(min: [f32; 3], max: [f32; 3]) -> Mesh {
    Mesh::cuboid(min.into(), max.into()).unwrap()
}

fn quad([a, b, c, d]: [Vec3; 4]) -> Mesh {
    Mesh::from_triangles(&[[a, b, c], [a, c, d]]).unwrap()
}

fn floor() -> Mesh {
    quad([vec3(-60.0, 0.0, -60.0), vec3(60.0, 0.0, -60.0), vec3(60.0, 0.0, 60.0), vec3(-60.0, 0.0, 60.0)])
}

fn joined(meshes: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut all = Mesh::from_triangles(&[]).unwrap();
    meshes.into_iter().for_each(|mesh| all.append(&mesh).unwrap());
    all
}

/// The same geometry without the ground map: the scene answers as a host's physics would.
fn swept<'a>(scene: &'a Scene<'a>) -> Scene<'a> {
    scene.host(HostPhysics::default().sweeps(scene))
}

fn step(scene: &Scene<'_>, movers: &mut [Mover]) -> (Vec<Moved>, StepCounts) {
    let mut moved = vec![Moved::default(); movers.len()];
    let counts = step_characters(scene, &CharacterLimits::default(), movers, &mut moved);
    for (mover, moved) in movers.iter_mut().zip(&moved) {
        mover.feet = moved.feet;
        mover.state = moved.state;
    }
    (moved, counts)
}

/// One character in a level that may lie far from the origin. Positions are relative to the level.
struct Walker<'a> {
    scene: Scene<'a>,
    origin: Vec3,
    mover: Mover,
}

impl Walker<'_> {
    fn place(&mut self, feet: Vec3) {
        self.mover.feet = feet + self.origin;
        self.mover.state = Default::default();
    }

    fn feet(&self) -> Vec3 {
        self.mover.feet - self.origin
    }

    /// Every step's outcome.
    fn walk(&mut self, velocity: Vec3, dt: f32, seconds: f32) -> Vec<Moved> {
        self.mover.displacement = velocity * dt;
        self.mover.dt = dt;
        let one = |_| {
            let mut moved = step(&self.scene, std::slice::from_mut(&mut self.mover)).0[0];
            moved.feet -= self.origin;
            moved
        };
        (0..(seconds / dt).round() as usize).map(one).collect()
    }
}

/// Runs a check on the built-in path and in batched rounds, at the origin and 5 km from it.
fn on_every_path(meshes: impl IntoIterator<Item = Mesh>, check: impl Fn(&mut Walker<'_>)) {
    let mesh = joined(meshes);
    let kernels = KernelTable::best();
    for origin in [Vec3::ZERO, vec3(5000.0, 200.0, -5000.0)] {
        let level = Level::new(&mesh.transformed(throng::glam::Affine3A::from_translation(origin)).unwrap());
        let scene = Scene::new(&level, &kernels);
        for (name, scene) in [("built in", scene), ("in rounds", swept(&scene))] {
            println!("{name}, at {origin}");
            check(&mut Walker { scene, origin, mover: Mover { feet: origin, ..Mover::default() } });
        }
    }
}

#[track_caller]
fn assert_near(feet: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(feet.abs_diff_eq(expected.into(), tolerance), "at {feet}, not {expected:?}");
}
