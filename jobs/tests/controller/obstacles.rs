//! Moving obstacles block and push, and walls win.

use throng::controller::{MoveFlags, Moved, Mover};
use throng::glam::vec3;
use throng::{Level, Mesh, ObstacleDef, ObstacleId, Quat, Shape, Vec3, World, WorldDef};

use crate::{DT, assert_near, cuboid, floor, joined, step, swept};

struct Yard {
    world: World,
    obstacle: ObstacleId,
    mover: Mover,
    in_rounds: bool,
}

impl Yard {
    fn step(&mut self, velocity: Vec3) -> Moved {
        self.mover.displacement = velocity * DT;
        self.mover.dt = DT;
        let scene = self.world.scene();
        step(&if self.in_rounds { swept(&scene) } else { scene }, std::slice::from_mut(&mut self.mover)).0[0]
    }

    fn walk(&mut self, velocity: Vec3, frames: usize) -> Vec3 {
        (0..frames).map(|_| self.step(velocity)).last().unwrap().feet
    }

    /// Moves the obstacle in a straight line while the character stands.
    fn drive(&mut self, from: Vec3, to: Vec3, frames: usize) -> Vec<Moved> {
        let frame = |frame| {
            let position = from.lerp(to, frame as f32 / frames as f32);
            self.world.set_obstacle_pose(self.obstacle, position, Quat::IDENTITY).unwrap();
            self.step(Vec3::ZERO)
        };
        (1..=frames).map(frame).collect()
    }
}

/// The obstacle is a box, both as a primitive and as a mesh.
fn in_yard(level: &Mesh, half_extents: Vec3, position: Vec3, check: impl Fn(&mut Yard)) {
    let as_mesh = Shape::from_mesh(&Mesh::cuboid(-half_extents, half_extents).unwrap()).unwrap();
    for (kind, shape) in [("box", Shape::cuboid(half_extents).unwrap()), ("mesh", as_mesh)] {
        for in_rounds in [false, true] {
            println!("{kind}, in rounds: {in_rounds}");
            let mut world = World::new(&WorldDef::default()).unwrap();
            world.set_level(Level::new(level));
            let mut def = ObstacleDef::new(world.add_shape(shape.clone()), position);
            def.layers = 2;
            def.user_data = 7;
            let obstacle = world.add_obstacle(&def).unwrap();
            check(&mut Yard { world, obstacle, mover: Mover::default(), in_rounds });
        }
    }
}

const DOOR: Vec3 = vec3(0.05, 1.5, 3.0);

#[test]
fn a_closed_door_on_open_ground_blocks_and_is_slid_along() {
    in_yard(&floor(), DOOR, vec3(2.0, 1.5, 0.0), |yard| {
        assert_near(yard.walk(Vec3::X * 600.0, 1), [1.65, 0.0, 0.0], 0.01);
        assert_near(yard.walk(vec3(1.5, 0.0, 1.0), 120), [1.65, 0.0, 2.0], 0.03);
        yard.world.remove_obstacle(yard.obstacle).unwrap();
        assert_near(yard.walk(Vec3::X, 60), [2.65, 0.0, 2.0], 0.03);
    });
}

#[test]
fn an_obstacle_on_other_layers_or_with_the_movers_user_data_is_ignored() {
    in_yard(&floor(), DOOR, vec3(2.0, 1.5, 0.0), |yard| {
        for mover in [Mover { layers: 1, ..Mover::default() }, Mover { user_data: 7, ..Mover::default() }] {
            yard.mover = mover;
            assert_near(yard.walk(Vec3::X * 4.0, 60), [4.0, 0.0, 0.0], 1e-3);
        }
    });
}

#[test]
fn a_moving_door_pushes_a_standing_character() {
    in_yard(&floor(), DOOR, vec3(-1.0, 1.5, 0.0), |yard| {
        let steps = yard.drive(vec3(-1.0, 1.5, 0.0), vec3(2.0, 1.5, 0.0), 60);
        assert_near(yard.mover.feet, [2.35, 0.0, 0.0], 0.02);
        assert!(steps[20..].iter().all(|step| step.flags.contains(MoveFlags::PUSHED | MoveFlags::GROUNDED)));
    });
}

#[test]
fn a_door_never_pushes_a_character_through_a_wall() {
    let level = joined([floor(), cuboid([1.0, 0.0, -9.0], [1.05, 3.0, 9.0])]);
    for frames in [8, 200] {
        in_yard(&level, DOOR.with_x(1.0), vec3(-2.0, 1.5, 0.0), |yard| {
            let steps = yard.drive(vec3(-2.0, 1.5, 0.0), vec3(0.2, 1.5, 0.0), frames);
            assert!(steps.iter().all(|step| step.feet.x < 0.705 && step.feet.y.abs() < 0.01));
            assert!(steps.iter().any(|step| step.flags.contains(MoveFlags::SQUEEZED)));
        });
    }
}

#[test]
fn a_press_never_pushes_a_character_through_the_floor() {
    in_yard(&floor(), vec3(4.0, 0.5, 4.0), Vec3::Y * 3.0, |yard| {
        let steps = yard.drive(Vec3::Y * 3.0, Vec3::Y * 1.5, 60);
        assert!(steps.iter().all(|step| step.feet.y.abs() < 0.01));
        assert!(steps[59].flags.contains(MoveFlags::SQUEEZED));
    });
}

#[test]
fn a_platform_is_stepped_onto_and_carries_a_character_up_and_down() {
    let low = vec3(3.0, 0.1, 0.0);
    in_yard(&floor(), vec3(2.0, 0.1, 2.0), low, |yard| {
        assert_near(yard.walk(Vec3::X * 1.5, 120), [3.0, 0.2, 0.0], 0.05);
        let up = yard.drive(low, low + Vec3::Y * 4.0, 120);
        assert_near(yard.mover.feet, [3.0, 4.2, 0.0], 0.05);
        let down = yard.drive(low + Vec3::Y * 4.0, low, 120);
        assert_near(yard.mover.feet, [3.0, 0.2, 0.0], 0.05);
        assert!(up.iter().chain(&down).all(|step| step.state.is_grounded()));
    });
}

#[test]
fn without_a_level_heights_are_kept_and_obstacles_still_block() {
    in_yard(&joined([]), DOOR, vec3(2.0, 8.0, 0.0), |yard| {
        yard.in_rounds = false;
        yard.mover.feet = vec3(-20.0, 7.0, 0.0);
        assert_near(yard.walk(Vec3::X * 6.0, 300), [1.65, 7.0, 0.0], 0.01);
        assert!(yard.mover.state.is_grounded());
    });
}
