//! Pieces that come and go, the level's hash, and origin shifts.

use fastrand::Rng;
use throng::{
    Blocker, Error, GeometryError, KernelTable, Level, Mesh, ObstacleDef, Piece, Ray, RayPhysics, Shape,
    Vec3, World, WorldDef,
};

use crate::{blocked, point, random_rays, soup};

#[test]
fn a_streamed_level_equals_one_built_at_once() {
    let mut rng = Rng::with_seed(1);
    let kernels = KernelTable::best();
    let mut level = Level::default();
    let mut live = Vec::new();
    let mut most_bytes = 0;
    let rays = random_rays(&mut rng, 300, Vec3::ZERO);
    let mut hints = vec![Blocker::NONE; rays.len()];
    for step in 0..80 {
        if live.len() > rng.usize(..24) {
            let (id, _) = live.swap_remove(rng.usize(..live.len()));
            level.remove_piece(id).unwrap();
            assert_eq!(level.remove_piece(id), Err(GeometryError::StalePiece(id)));
        } else {
            let len = rng.usize(..120);
            let centre = point(&mut rng, 10.0);
            let mesh = soup(&mut rng, len, centre, 6.0);
            live.push((level.add_piece(Piece::new(&mesh, 1)).unwrap(), mesh));
        }
        let mut fresh = Level::default();
        fresh.replace_pieces(&[], live.iter().map(|(_, mesh)| Piece::new(mesh, 1)).collect()).unwrap();
        assert_eq!((level.hash(), level.bounds()), (fresh.hash(), fresh.bounds()));
        level.rays(&kernels).any_hits(&rays, &mut hints);
        assert!(hints.iter().map(|hint| hint.is_blocked()).eq(blocked(&fresh, &rays)), "step {step}");

        assert_eq!(
            level.triangles().count(),
            live.iter().map(|(_, mesh)| mesh.triangles().len()).sum::<usize>()
        );
        for triangle in level.triangles() {
            let (_, mesh) = live.iter().find(|(id, _)| *id == triangle.id.piece).unwrap();
            assert_eq!(mesh.corners().nth(triangle.id.index as usize), Some(triangle.corners));
        }
        most_bytes = most_bytes.max(fresh.bvh_bytes());
        assert!(level.bvh_bytes() <= 2 * most_bytes, "freed memory is not used again");
    }
}

#[test]
fn streaming_into_reserved_room_moves_nothing() {
    let mut rng = Rng::with_seed(2);
    let mut level = Level::new(&soup(&mut rng, 100, Vec3::ZERO, 2.0));
    level.reserve(10_000).unwrap();
    let places = |level: &Level| (level.bvh().nodes.as_ptr(), level.bvh().leaves.as_ptr());
    let before = places(&level);
    for _ in 0..10 {
        level.add_piece(Piece::new(&soup(&mut rng, 1000, Vec3::ZERO, 2.0), 1)).unwrap();
    }
    assert_eq!(places(&level), before);
}

#[test]
fn a_refused_change_leaves_the_level_and_a_clone_keeps_its_own() {
    let cube = Mesh::cuboid(Vec3::ZERO, Vec3::ONE).unwrap();
    let mut level = Level::default();
    let first = level.add_piece(Piece::new(&cube, 1)).unwrap();
    let shared = level.clone();
    let second = level.replace_pieces(&[first, first], vec![Piece::new(&cube, 2)]).unwrap()[0];
    assert_ne!(level.hash(), shared.hash());
    assert_eq!(level.replace_pieces(&[second, first], vec![]), Err(GeometryError::StalePiece(first)));
    let too_many = vec![Piece::new(&Mesh::default(), 1); Level::MAX_PIECES];
    assert_eq!(level.replace_pieces(&[], too_many), Err(GeometryError::TooManyPieces));
    assert!(level.set_offset(Vec3::NAN).is_err());
    let layers = |level: &Level| level.pieces().map(|piece| piece.layers).collect::<Vec<_>>();
    assert_eq!((layers(&level), layers(&shared), level.offset()), (vec![2], vec![1], Vec3::ZERO));
}

#[test]
fn an_origin_shift_moves_level_and_obstacles_and_a_restore_takes_it_back() -> Result<(), Error> {
    let mut world = World::new(&WorldDef::default())?;
    world.add_piece(Piece::new(
        &Mesh::cuboid(Vec3::new(4000.0, 0.0, -1.0), Vec3::new(4001.0, 2.0, 1.0))?,
        1,
    ))?;
    let ball = world.add_shape(Shape::ball(1.0)?);
    world.add_obstacle(&ObstacleDef::new(ball, Vec3::new(3990.0, 1.0, 0.0)))?;
    let distances = |world: &World, x: f32| {
        let ray = |step: f32| Ray::new(Vec3::new(x, 1.0, 0.0), Vec3::new(x + step, 1.0, 0.0));
        [16.0, -16.0].map(|step| world.cast_ray(&ray(step)).unwrap().map(|hit| hit.distance))
    };
    let snapshot = world.snapshot()?;
    let hash = world.geometry_hash();
    assert_eq!(distances(&world, 3996.0), [Some(4.0), Some(5.0)]);
    world.shift_origin(Vec3::X * 4000.0)?;
    assert_eq!((distances(&world, -4.0), distances(&world, 3996.0)), ([Some(4.0), Some(5.0)], [None; 2]));
    assert_eq!(world.geometry_hash(), hash);
    world.restore(&snapshot)?;
    assert_eq!(distances(&world, 3996.0), [Some(4.0), Some(5.0)]);
    Ok(())
}
