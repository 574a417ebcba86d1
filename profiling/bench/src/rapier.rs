//! rapier3d's character controller on a level, with throng's default limits and body.

use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose, Shape};
use throng::{Mesh, Vec3};

/// The gap that rapier's controller keeps, in metres.
const OFFSET: f32 = 0.01;
/// From the feet to the centre of a capsule that is about to settle on the ground.
pub const CENTRE: Vec3 = Vec3::new(0.0, 0.9 + 1.5 * OFFSET, 0.0);

/// A level of one fixed collider.
pub struct RapierLevel {
    world: PhysicsWorld,
    controller: KinematicCharacterController,
    /// The default body: 0.3 m by 1.8 m.
    pub capsule: Capsule,
}

impl RapierLevel {
    /// Builds the collider.
    pub fn new(mesh: &Mesh) -> Self {
        let mut world = PhysicsWorld::new();
        let collider = ColliderBuilder::trimesh(mesh.vertices().to_vec(), mesh.triangles().to_vec());
        world.insert_collider(collider.expect("a valid mesh"), None);
        world.step();
        let autostep = CharacterAutostep {
            max_height: CharacterLength::Absolute(0.3),
            min_width: CharacterLength::Absolute(0.1),
            include_dynamic_bodies: false,
        };
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(OFFSET),
            autostep: Some(autostep),
            snap_to_ground: Some(CharacterLength::Absolute(0.3)),
            ..KinematicCharacterController::default()
        };
        Self { world, controller, capsule: Capsule::new_y(0.6, 0.3) }
    }

    /// The level's triangles.
    pub fn shape(&self) -> &dyn Shape {
        self.world.all_colliders().next().expect("the level").1.shape()
    }

    /// Where a capsule's centre ends after a level move, under gravity.
    pub fn step(&self, centre: Vec3, displacement: Vec3, dt: f32) -> Vec3 {
        let pose = Pose::from_translation(centre);
        let wanted = displacement.with_y(-9.81 * dt * dt);
        let queries = self.world.query_pipeline();
        centre + self.controller.move_shape(dt, &queries, &self.capsule, &pose, wanted, |_| {}).translation
    }
}
