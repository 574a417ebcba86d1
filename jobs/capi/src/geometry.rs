//! The built-in level, moving obstacles, and rays against them.

use throng::{Mesh, ObstacleDef, ObstacleId, Piece, PieceId, Quat, Ray, Shape, ShapeId, Surface};

use crate::convert::{FromC, ToC};
use crate::physics::{ThrongRay, ThrongRayHit};
use crate::status::{Outcome, ThrongError, ThrongStatus, answer, array, call, give, invalid, need};
use crate::types::{ThrongQuat, ThrongVec3};
use crate::world::{ThrongWorld, edit, read};

/// Two-sided triangles. They are copied.
#[repr(C)]
pub struct ThrongMesh {
    pub vertices: *const ThrongVec3,
    pub vertex_count: usize,
    /// Three for each triangle.
    pub indices: *const u32,
    pub triangle_count: usize,
}

unsafe fn mesh_from(mesh: Option<&ThrongMesh>) -> Outcome<Mesh> {
    let mesh = need(mesh, "mesh")?;
    // SAFETY: the header's contract.
    let (vertices, triangles) = unsafe {
        let triangles = array(mesh.indices.cast::<[u32; 3]>(), mesh.triangle_count, "indices")?;
        (array(mesh.vertices, mesh.vertex_count, "vertices")?, triangles)
    };
    Mesh::new(bytemuck::cast_slice(vertices).to_vec(), triangles.to_vec()).map_err(invalid)
}

/// Part of a level, ready to be added to a world.
pub struct ThrongPiece(Piece);

/// Builds a piece's BVH. It is slow, touches no world, and can run on a loading thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_piece_create(
    mesh: Option<&ThrongMesh>,
    layers: u32,
    piece: Option<&mut *mut ThrongPiece>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    call(error, || give(piece, || Ok(ThrongPiece(Piece::new(&unsafe { mesh_from(mesh) }?, layers)))))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_piece_destroy(piece: Option<Box<ThrongPiece>>) {
    drop(piece);
}

/// Names a piece in a world's level.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongPieceId {
    pub bits: u64,
}

/// Copies `piece` into the level. The caller still destroys it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_piece(
    world: Option<&mut ThrongWorld>,
    piece: Option<&ThrongPiece>,
    id: Option<&mut ThrongPieceId>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        answer(id, || Ok(ThrongPieceId { bits: world.add_piece(need(piece, "piece")?.0.clone())?.to_bits() }))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_remove_piece(
    world: Option<&mut ThrongWorld>,
    id: ThrongPieceId,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.remove_piece(PieceId::from_bits(id.bits))?))
}

/// Says that the pieces removed so far will not be back. Bodies that wait on them fall.
#[unsafe(no_mangle)]
pub extern "C" fn throng_forget_unloaded_pieces(
    world: Option<&mut ThrongWorld>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        world.forget_unloaded_pieces();
        Ok(())
    })
}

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
    make: impl FnOnce() -> Outcome<Shape>,
) -> ThrongStatus {
    edit(world, error, |world| answer(out, || Ok(ThrongShape { index: world.add_shape(make()?).0 })))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_add_cuboid(
    world: Option<&mut ThrongWorld>,
    half_extents: ThrongVec3,
    shape: Option<&mut ThrongShape>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    add_shape(world, shape, error, || Ok(Shape::cuboid(half_extents.into())?))
}

/// Along Y. A `half_height` of 0 is a ball.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_capsule(
    world: Option<&mut ThrongWorld>,
    half_height: f32,
    radius: f32,
    shape: Option<&mut ThrongShape>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    add_shape(world, shape, error, || {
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
    add_shape(world, shape, error, || Ok(Shape::from_mesh(&unsafe { mesh_from(mesh) }?)?))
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
    edit(world, error, |world| {
        let given = need(def, "def")?;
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
    let obstacle = ObstacleId::from_bits(obstacle.bits);
    edit(world, error, |world| {
        Ok(world.set_obstacle_pose(obstacle, position.into(), Quat::from_c(&rotation)?)?)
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

/// At once, against the built-in level and obstacles.
#[unsafe(no_mangle)]
pub extern "C" fn throng_line_of_sight(
    world: Option<&ThrongWorld>,
    ray: ThrongRay,
    clear: Option<&mut bool>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| answer(clear, || Ok(world.line_of_sight(&bytemuck::cast(ray))?)))
}

/// At once, against the built-in level and obstacles.
#[unsafe(no_mangle)]
pub extern "C" fn throng_cast_ray(
    world: Option<&ThrongWorld>,
    ray: ThrongRay,
    hit: Option<&mut ThrongRayHit>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let ray: Ray = bytemuck::cast(ray);
    let cast = |world: &throng::World| {
        let Some(hit) = world.cast_ray(&ray)? else {
            return Ok(ThrongRayHit { fraction: f32::INFINITY, normal: ThrongVec3::default(), surface: 0 });
        };
        let surface = match hit.surface {
            Surface::Level(triangle) => triangle.piece.to_bits(),
            Surface::Obstacle(obstacle) => obstacle.to_bits(),
            _ => 0,
        };
        Ok(ThrongRayHit {
            fraction: (hit.distance / ray.from.distance(ray.to)).min(1.0),
            normal: hit.normal.to_c(),
            surface,
        })
    };
    read(world, error, |world| answer(hit, || cast(world)))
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
