//! Single rays against the built-in level and obstacles, and what they hit.

use throng::{PieceId, Ray, Surface, TriangleId};

use crate::convert::ToC;
use crate::physics::{ThrongRay, ThrongRayHit};
use crate::space::{Space, spatial};
use crate::status::{ThrongError, ThrongStatus, answer, invalid};
use crate::types::ThrongVec3;
use crate::world::{ThrongWorld, read};

/// At once, against the built-in level and obstacles.
#[unsafe(no_mangle)]
pub extern "C" fn throng_line_of_sight(
    world: Option<&ThrongWorld>,
    ray: ThrongRay,
    clear: Option<&mut bool>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| answer(clear, || Ok(world.line_of_sight(&bytemuck::cast(space.inward(ray)))?)))
}

/// At once, against the built-in level and obstacles.
#[unsafe(no_mangle)]
pub extern "C" fn throng_cast_ray(
    world: Option<&ThrongWorld>,
    ray: ThrongRay,
    hit: Option<&mut ThrongRayHit>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    let cast = |world: &throng::World| {
        let ray: Ray = bytemuck::cast(space.inward(ray));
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
    read(world, error, |world| answer(hit, || cast(world).map(|hit| space.outward(hit))))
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
    /// From the ray's start.
    pub distance: f32,
    pub position: ThrongVec3,
    /// Of unit length, on the side of the ray's start.
    pub normal: ThrongVec3,
}

spatial!(ThrongHit { distance: length, position: vector, normal: direction });

/// As `throng_cast_ray`, and says what was hit: which piece and triangle, or which obstacle.
#[unsafe(no_mangle)]
pub extern "C" fn throng_first_hit(
    world: Option<&ThrongWorld>,
    ray: ThrongRay,
    hit: Option<&mut ThrongHit>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    let cast = |world: &throng::World| {
        let Some(hit) = world.cast_ray(&bytemuck::cast(space.inward(ray)))? else {
            return Ok(ThrongHit::default());
        };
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
    read(world, error, |world| answer(hit, || cast(world).map(|hit| space.outward(hit))))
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
    let space = Space::of(world);
    let id = TriangleId { piece: PieceId::from_bits(piece), index };
    let find = |world: &throng::World| {
        let found = world.level().triangle(id).ok_or_else(|| invalid(format_args!("{id} does not exist")))?;
        Ok(ThrongTriangle {
            corners: found.corners.map(|corner| space.outward(corner.to_c())),
            layers: found.layers,
        })
    };
    read(world, error, |world| answer(triangle, || find(world)))
}

#[cfg(test)]
mod tests {
    use throng::{Mesh, ObstacleDef, Piece, Shape, Vec3, WorldDef};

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
