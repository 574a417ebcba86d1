//! Level edits made away from the world, and pieces that were built offline.

use throng::{AgentDef, BodyDef, Error, GeometryError, Level, NavMesh, Piece, Serial, Vec3, World, WorldDef};

use crate::allocators::GLOBAL_BYTES;
use crate::yard::{terrain, walkable, wall};

const NEXT: Vec3 = Vec3::new(12.0, 0.0, 0.0);

fn district(corner: Vec3, side: usize) -> (Piece, NavMesh) {
    (Piece::new(&terrain(corner, side), u32::MAX), NavMesh::new(&walkable(corner, side)).unwrap())
}

fn first_district() -> World {
    let mut def = WorldDef::with_capacity(4);
    def.capacity.nav_polygons = 4000;
    let mut world = World::new(&def).unwrap();
    let (piece, mesh) = district(Vec3::ZERO, 12);
    let id = world.add_piece(piece).unwrap();
    world.add_piece_nav_mesh(id, &mesh).unwrap();
    world
}

#[test]
fn an_edit_on_another_thread_gives_the_frames_of_one_in_place() {
    let (piece, mesh) = district(NEXT, 12);
    let run = |is_apart: bool| {
        let mut world = first_district();
        let walker = world.spawn(&AgentDef::at(Vec3::new(9.0, 0.1, 6.0)).body(BodyDef::default())).unwrap();
        let mut edit = world.begin_level_edit();
        let id = std::thread::scope(|scope| {
            let loading = scope.spawn(|| edit.add_piece(piece.clone()).unwrap());
            (0..5).for_each(|_| world.step(0.1, &Serial).unwrap());
            loading.join().unwrap()
        });
        edit.add_piece_nav_mesh(id, &mesh).unwrap();
        world.shift_origin(Vec3::X * 4.0).unwrap();
        if is_apart {
            world.apply_level_edit(&edit).unwrap();
        } else {
            assert_eq!(world.add_piece(piece.clone()), Ok(id));
            world.add_piece_nav_mesh(id, &mesh).unwrap();
        }
        world.set_goal(walker, Vec3::new(13.0, 0.0, 6.0)).unwrap();
        (0..80).for_each(|_| world.step(0.1, &Serial).unwrap());
        assert!(world.position(walker).unwrap().distance(Vec3::new(13.0, 0.0, 6.0)) < 0.5);

        let mut edit = world.begin_level_edit();
        edit.remove_piece(id).unwrap();
        if is_apart { world.apply_level_edit(&edit) } else { world.remove_piece(id) }.unwrap();
        (0..20).for_each(|_| world.step(0.1, &Serial).unwrap());
        assert!(world.position(walker).unwrap().y > -0.1 && world.nav_meshes().len() == 1);
        (world.state_hash(), world.geometry_hash())
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn applying_an_edit_neither_builds_nor_frees_geometry() {
    let change_in_memory = |side: usize| {
        let mut world = first_district();
        let old = world.add_piece(district(-NEXT, side).0).unwrap();
        let (piece, mesh) = district(NEXT, side);
        let mut edit = world.begin_level_edit();
        edit.remove_piece(old).unwrap();
        let id = edit.add_piece(piece).unwrap();
        edit.add_piece_nav_mesh(id, &mesh).unwrap();
        let before = GLOBAL_BYTES.get();
        world.apply_level_edit(&edit).unwrap();
        assert_eq!(world.level().triangle_count(), 2 * (12 * 12 + side * side));
        GLOBAL_BYTES.get() - before
    };
    assert_eq!(change_in_memory(50), change_in_memory(2));
}

#[test]
fn an_edit_of_a_level_that_has_changed_is_refused() {
    let stale = Err(Error::Geometry(GeometryError::StaleEdit));
    let mut world = first_district();
    let mut edit = world.begin_level_edit();
    edit.add_piece(Piece::new(&wall(), 1)).unwrap();
    assert_eq!(first_district().apply_level_edit(&edit), stale);

    let mut rival = world.begin_level_edit();
    rival.add_nav_mesh(&district(NEXT, 2).1).unwrap();
    world.apply_level_edit(&rival).unwrap();
    let hash = world.geometry_hash();
    assert_eq!(world.apply_level_edit(&edit), stale);
    assert_eq!(world.geometry_hash(), hash);
}

fn level_of(piece: Piece) -> (u64, Vec<u8>) {
    let mut level = Level::default();
    level.add_piece(piece).unwrap();
    (
        level.hash(),
        [bytemuck::cast_slice(level.bvh().nodes), bytemuck::cast_slice(level.bvh().leaves)].concat(),
    )
}

#[test]
fn a_stored_piece_is_the_one_that_was_built() {
    for (mesh, layers) in [(terrain(NEXT, 30), 5), (wall(), 0), (Default::default(), 1)] {
        let piece = Piece::new(&mesh, layers);
        assert!(level_of(Piece::from_bytes(&piece.to_bytes()).unwrap()) == level_of(piece));
    }
}

#[test]
fn a_piece_of_version_1_opens_and_a_damaged_one_does_not() {
    let bytes = include_bytes!("../data/wall-v1.piece");
    let mut level = Level::default();
    level.add_piece(Piece::from_bytes(bytes).unwrap()).unwrap();
    assert_eq!(level.hash(), Level::new(&wall()).hash());
    assert!(
        level.triangles().all(|found| wall().corners().nth(found.id.index as usize) == Some(found.corners))
    );

    for at in 0..bytes.len() {
        let mut changed = bytes.to_vec();
        changed[at] ^= 0x40;
        assert!(Piece::from_bytes(&changed).is_err() && Piece::from_bytes(&bytes[..at]).is_err());
    }
}
