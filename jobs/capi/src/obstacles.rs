//! Shapes, and the moving obstacles that have them.

use throng::{ObstacleDef, ObstacleId, Quat, Shape, ShapeId};

use crate::convert::{FromC, ToC};
use crate::pieces::{ThrongMesh, mesh_from};
use crate::space::{Space, spatial};
use crate::status::{Outcome, ThrongError, ThrongStatus, answer, need};
use crate::types::{ThrongQuat, ThrongVec3};
use crate::world::{ThrongWorld, edit};

/// Names a shape that obstacles can share.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongShape {
    pub index: u32,
}

fn add_shape(
    world: Option<&mut ThrongWorld>,
    out: Option<&mut ThrongShape>,
    error: Option<&mut ThrongError>,
    make: impl FnOnce(Space) -> Outcome<Shape>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        answer(out, || Ok(ThrongShape { index: world.try_add_shape(&make(space)?)?.0 }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_add_cuboid(
    world: Option<&mut ThrongWorld>,
    half_extents: ThrongVec3,
    shape: Option<&mut ThrongShape>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    add_shape(world, shape, error, |space| Ok(Shape::cuboid(space.0.size_in(half_extents.into()))?))
}

/// Upright. A `half_height` of 0 is a ball.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_capsule(
    world: Option<&mut ThrongWorld>,
    half_height: f32,
    radius: f32,
    shape: Option<&mut ThrongShape>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    add_shape(world, shape, error, |space| {
        let half_height = space.inward(half_height);
        let radius = space.inward(radius);
        Ok(if half_height == 0.0 { Shape::ball(radius) } else { Shape::capsule(half_height, radius) }?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_add_mesh_shape(
    world: Option<&mut ThrongWorld>,
    mesh: Option<&ThrongMesh>,
    shape: Option<&mut ThrongShape>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    add_shape(world, shape, error, |space| Ok(Shape::from_mesh(&unsafe { mesh_from(space, mesh) }?)?))
}

/// Names a moving obstacle: a door, a vehicle.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongObstacle {
    pub bits: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongObstacleDef {
    pub shape: ThrongShape,
    pub position: ThrongVec3,
    pub rotation: ThrongQuat,
    pub layers: u32,
    /// An agent with the same non-zero user data sees and moves through it.
    pub user_data: u64,
}

spatial!(ThrongObstacleDef { position: vector, rotation: rotation });

#[unsafe(no_mangle)]
pub extern "C" fn throng_obstacle_def(shape: ThrongShape, position: ThrongVec3) -> ThrongObstacleDef {
    let ObstacleDef { rotation, layers, user_data, .. } =
        ObstacleDef::new(ShapeId(shape.index), position.into());
    ThrongObstacleDef { shape, position, rotation: rotation.to_c(), layers, user_data }
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_add_obstacle(
    world: Option<&mut ThrongWorld>,
    def: Option<&ThrongObstacleDef>,
    obstacle: Option<&mut ThrongObstacle>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        let given = space.inward(*need(def, "def")?);
        let mut def = ObstacleDef::new(ShapeId(given.shape.index), given.position.into());
        def.rotation = Quat::from_c(&given.rotation)?;
        def.layers = given.layers;
        def.user_data = given.user_data;
        answer(obstacle, || Ok(ThrongObstacle { bits: world.add_obstacle(&def)?.to_bits() }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_set_obstacle_pose(
    world: Option<&mut ThrongWorld>,
    obstacle: ThrongObstacle,
    position: ThrongVec3,
    rotation: ThrongQuat,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    let obstacle = ObstacleId::from_bits(obstacle.bits);
    edit(world, error, |world| {
        Ok(world.set_obstacle_pose(
            obstacle,
            space.inward(position).into(),
            Quat::from_c(&space.inward(rotation))?,
        )?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_remove_obstacle(
    world: Option<&mut ThrongWorld>,
    obstacle: ThrongObstacle,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.remove_obstacle(ObstacleId::from_bits(obstacle.bits))?))
}

/// Frees a shape that no obstacle has. Its number is never used again.
#[unsafe(no_mangle)]
pub extern "C" fn throng_remove_shape(
    world: Option<&mut ThrongWorld>,
    shape: u32,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.remove_shape(throng::ShapeId(shape)).map(drop)?))
}
