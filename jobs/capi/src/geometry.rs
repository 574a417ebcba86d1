//! The built-in level, moving obstacles, and rays against them.

use alloc::boxed::Box;

use throng::{Mesh, ObstacleDef, ObstacleId, Piece, PieceId, Quat, Ray, Shape, ShapeId, Surface, TriangleId};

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub enum ThrongHitKind {
    /// The ray is clear.
    #[default]
    Nothing = 0,
    Level = 1,
    Obstacle = 2,
}

/// What a ray hit in the built-in geometry. Fields that do not apply to its kind are 0.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ThrongHit {
    pub kind: ThrongHitKind,
    /// The triangle's index in the mesh of `piece`. `throng_level_triangle` has its corners.
    pub triangle: u32,
    pub piece: u64,
    pub obstacle: u64,
    /// Metres from the ray's start.
    pub distance: f32,
    pub position: ThrongVec3,
    /// Of unit length, on the side of the ray's start.
    pub normal: ThrongVec3,
}

/// As `throng_cast_ray`, and says what was hit: which piece and triangle, or which obstacle.
#[unsafe(no_mangle)]
pub extern "C" fn throng_first_hit(
    world: Option<&ThrongWorld>,
    ray: ThrongRay,
    hit: Option<&mut ThrongHit>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let cast = |world: &throng::World| {
        let Some(hit) = world.cast_ray(&bytemuck::cast(ray))? else { return Ok(ThrongHit::default()) };
        let place = ThrongHit {
            distance: hit.distance,
            position: hit.position.to_c(),
            normal: hit.normal.to_c(),
            ..ThrongHit::default()
        };
        Ok(match hit.surface {
            Surface::Level(TriangleId { piece, index }) => {
                ThrongHit { kind: ThrongHitKind::Level, piece: piece.to_bits(), triangle: index, ..place }
            }
            Surface::Obstacle(id) => {
                ThrongHit { kind: ThrongHitKind::Obstacle, obstacle: id.to_bits(), ..place }
            }
            other => unreachable!("the built-in geometry has no {other}"),
        })
    };
    read(world, error, |world| answer(hit, || cast(world)))
}

/// One triangle of the level.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ThrongTriangle {
    /// In the world.
    pub corners: [ThrongVec3; 3],
    /// Its piece's layer mask.
    pub layers: u32,
}

/// The triangle at `index` in a piece's mesh.
#[unsafe(no_mangle)]
pub extern "C" fn throng_level_triangle(
    world: Option<&ThrongWorld>,
    piece: u64,
    index: u32,
    triangle: Option<&mut ThrongTriangle>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let id = TriangleId { piece: PieceId::from_bits(piece), index };
    let find = |world: &throng::World| {
        let found = world.level().triangle(id).ok_or_else(|| invalid(format_args!("{id} does not exist")))?;
        Ok(ThrongTriangle { corners: found.corners.map(|corner| corner.to_c()), layers: found.layers })
    };
    read(world, error, |world| answer(triangle, || find(world)))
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

#[cfg(test)]
mod tests {
    use throng::{Vec3, WorldDef};

    use super::*;

    #[test]
    fn a_hit_names_its_triangle_or_its_obstacle() {
        let mut world = throng::World::new(&WorldDef::default()).unwrap();
        let wall = Mesh::cuboid(Vec3::new(4.0, -1.0, -1.0), Vec3::new(5.0, 2.0, 1.0)).unwrap();
        let piece = world.add_piece(Piece::new(&wall, 2)).unwrap();
        let shape = world.add_shape(Shape::ball(1.0).unwrap());
        let ball = world.add_obstacle(&ObstacleDef::new(shape, Vec3::Z * 3.0)).unwrap();
        let world = ThrongWorld::from(world);
        let cast = |to: Vec3| {
            let mut hit = ThrongHit::default();
            let ray = bytemuck::cast(Ray::new(Vec3::ZERO, to * 8.0));
            assert_eq!(throng_first_hit(Some(&world), ray, Some(&mut hit), None), ThrongStatus::Ok);
            hit
        };
        assert_eq!(cast(Vec3::Y).kind, ThrongHitKind::Nothing);
        let hit = cast(Vec3::Z);
        assert_eq!((hit.kind, hit.obstacle, hit.piece), (ThrongHitKind::Obstacle, ball.to_bits(), 0));
        let hit = cast(Vec3::X);
        assert_eq!((hit.kind, hit.piece, hit.distance), (ThrongHitKind::Level, piece.to_bits(), 4.0));

        let mut triangle = ThrongTriangle { corners: Default::default(), layers: 0 };
        let mut ask =
            |index| throng_level_triangle(Some(&world), hit.piece, index, Some(&mut triangle), None);
        assert_eq!([ask(12), ask(hit.triangle)], [ThrongStatus::InvalidArgument, ThrongStatus::Ok]);
        assert_eq!(Some(triangle.corners.map(Vec3::from)), wall.corners().nth(hit.triangle as usize));
        assert_eq!(triangle.corners.map(|corner| corner.x), [4.0; 3]);
    }
}
