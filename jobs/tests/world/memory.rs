//! What a world holds lies in the host's allocator, and a refusal loses nothing.

use std::sync::Arc;

use throng::fields::PartitionId;
use throng::{
    AgentDef, BodyDef, Convention, Error, Level, Mesh, NavMesh, Piece, Ray, Serial, Shape, Snapshot, Vec3,
    World, WorldDef,
};

use crate::allocators::{Budget, GLOBAL_BYTES, LARGE_BLOCKS_LEFT};
use crate::yard::{FIELD, field, terrain, walkable, wall};

fn world_in(budget: &Arc<Budget>) -> World {
    World::with_allocator(&WorldDef::with_capacity(16), budget.clone()).unwrap()
}

fn piece(corner: Vec3, side: usize) -> Piece {
    Piece::new(&terrain(corner, side), u32::MAX)
}

fn nav_mesh(corner: Vec3, side: usize) -> NavMesh {
    NavMesh::new(&walkable(corner, side)).unwrap()
}

/// The bytes that a world with assets of this size holds in the global allocator, and in its own.
fn held(side: usize) -> (isize, usize) {
    let budget = Budget::of(usize::MAX);
    let before = GLOBAL_BYTES.get();
    let mut world = world_in(&budget);
    let next = Vec3::X * side as f32;
    world.set_level(Level::new(&terrain(Vec3::ZERO, side)));
    world.add_nav_mesh(&nav_mesh(Vec3::ZERO, side)).unwrap();
    world.add_shape(Shape::from_mesh(&terrain(Vec3::ZERO, side)).unwrap());
    let mut edit = world.begin_level_edit();
    let added = edit.add_piece(piece(next, side)).unwrap();
    edit.add_piece_nav_mesh(added, &nav_mesh(next, side)).unwrap();
    world.apply_level_edit(&edit).unwrap();
    drop(edit);
    let held = (GLOBAL_BYTES.get() - before, budget.held() - world.memory_used());
    drop(world);
    assert_eq!(budget.held(), 0);
    held
}

#[test]
fn levels_meshes_and_shapes_of_any_size_lie_in_the_allocator() {
    // Both sizes need as many levels of boxes over their polygons.
    let (small_global, _) = held(24);
    let (large_global, large_own) = held(45);
    assert_eq!(large_global, small_global);
    assert!(large_own > 3 * 2 * 45 * 45 * size_of::<[Vec3; 3]>());
}

#[test]
fn a_field_lies_there_too_and_so_do_partitions_that_come_later() {
    let budget = Budget::of(usize::MAX);
    let mut world = world_in(&budget);
    world.set_field(field()).unwrap();
    let whole = budget.held();
    assert!(whole - world.memory_used() > field().loaded_bytes());

    let field = world.field_mut().unwrap();
    let range = field.partition_range(PartitionId(0)).unwrap();
    let bytes = &FIELD[range.start as usize..range.end as usize];
    field.unload_partition(PartitionId(0));
    assert_eq!(budget.held(), whole - bytes.len());
    field.load_partition(PartitionId(0), bytes).unwrap();
    assert_eq!(budget.held(), whole);
}

/// All that a refused call must leave alone.
fn outline(world: &World) -> impl PartialEq + std::fmt::Debug + use<> {
    let down = |x: f32| world.cast_ray(&Ray::new(Vec3::new(x, 9.0, 0.5), Vec3::new(x, -9.0, 0.5))).unwrap();
    let counts =
        [world.nav_meshes().len(), world.level().triangles().count(), world.level().ground_map_bytes()];
    (world.state_hash(), world.geometry_hash(), world.field().is_some(), counts, [0.5, 5.5, 70.5].map(down))
}

/// Makes each call with 0, 1, 2... blocks to be had, until it succeeds. Returns the hash after a walk.
fn load_a_game(side: usize, budget: &Arc<Budget>, allow: &dyn Fn(usize)) -> (u64, u64) {
    let mut world = world_in(budget);
    let mut insist = |name: &str, call: &mut dyn FnMut(&mut World) -> Result<(), Error>| {
        let before = outline(&world);
        for blocks in 0.. {
            allow(blocks);
            let outcome = call(&mut world);
            allow(usize::MAX);
            let Err(error) = outcome else { return };
            assert!(error.is_out_of_memory(), "{name}: {error}");
            assert_eq!(outline(&world), before, "{name}, with {blocks} blocks");
            world.validate().unwrap();
        }
    };
    let next = Vec3::X * side as f32;
    let meshes = [Vec3::ZERO, next].map(|corner| terrain(corner, side));
    let grounds = [Vec3::ZERO, next, -next].map(|corner| walkable(corner, side));
    let build = |mesh: &Mesh| {
        Piece::try_new(&Mesh::from_host(mesh.vertices(), mesh.triangles(), Convention::THRONG)?, 1)
    };
    let stored = piece(-next, side).to_bytes();
    let mut ids = Vec::new();
    let mut snapshot = Snapshot::default();

    insist("level", &mut |world| world.try_set_level(&Level::new(&wall())));
    insist("field", &mut |world| world.set_field(field()));
    insist("shape", &mut |world| world.try_add_shape(&Shape::from_mesh(&meshes[0])?).map(drop));
    insist("pieces", &mut |world| {
        world
            .replace_pieces(&[], vec![build(&meshes[0])?, Piece::from_bytes(&stored)?])
            .map(|added| ids = added)
    });
    insist("mesh", &mut |world| world.add_nav_mesh(&NavMesh::new(&grounds[0])?).map(drop));
    insist("piece's mesh", &mut |world| {
        world.add_piece_nav_mesh(ids[1], &NavMesh::new(&grounds[2])?).map(drop)
    });
    insist("edit", &mut |world| {
        let mut edit = world.begin_level_edit();
        let added = edit.add_piece(build(&meshes[1])?)?;
        edit.add_piece_nav_mesh(added, &NavMesh::new(&grounds[1])?)?;
        world.apply_level_edit(&edit)
    });
    insist("removal", &mut |world| world.remove_piece(ids[1]));
    insist("growth", &mut |world| {
        let mut capacity = world.def().capacity;
        capacity.agents = 20;
        world.grow(capacity)
    });
    insist("queries", &mut World::enable_queries);
    insist("save", &mut |world| world.save(&mut snapshot));
    insist("route", &mut |world| world.find_route(Vec3::ONE, next + 1.0, &BodyDef::default()).map(drop));

    let walker = world.spawn(&AgentDef::at(Vec3::new(1.0, 0.1, 7.0)).body(BodyDef::default())).unwrap();
    world.set_goal(walker, Vec3::new(9.0, 0.0, 7.0)).unwrap();
    (0..80).for_each(|_| world.step(0.1, &Serial).unwrap());
    assert!(world.position(walker).unwrap().x > 8.0);
    (world.state_hash(), world.geometry_hash())
}

#[test]
fn whichever_block_the_worlds_allocator_refuses_the_world_is_as_it_was() {
    let budget = Budget::of(usize::MAX);
    assert_eq!(
        load_a_game(10, &budget, &|blocks| budget.allow_blocks(blocks)),
        load_a_game(10, &budget, &|_| {})
    );
    assert_eq!(budget.held(), 0);
}

#[test]
fn and_so_it_is_whichever_large_block_the_global_one_refuses() {
    let budget = Budget::of(usize::MAX);
    let refusing = load_a_game(64, &budget, &|blocks| LARGE_BLOCKS_LEFT.set(blocks));
    assert_eq!(refusing, load_a_game(64, &budget, &|_| {}));
}

#[test]
fn with_no_room_for_a_level_or_a_shape_the_calls_that_cannot_fail_still_keep_them() {
    let def = WorldDef::default();
    let mut world = World::with_allocator(&def, Budget::of(def.memory_needs().unwrap())).unwrap();
    assert!(world.try_set_level(&Level::new(&wall())).unwrap_err().is_out_of_memory());
    assert!(world.add_piece(Piece::new(&wall(), 1)).unwrap_err().is_out_of_memory());
    world.set_level(Level::new(&wall()));
    let shape = world.add_shape(Shape::ball(1.0).unwrap());
    assert!(world.level().triangle_count() == 12 && world.shape(shape).is_some());
}

/// Hundreds of triangles in a cell, floors above floors, and a long slope whose squares choose the lattice.
#[test]
fn a_dense_level_is_refused_like_any_other() {
    let slab = |low: Vec3, size: Vec3| Mesh::cuboid(low, low + size).unwrap();
    let floors = (0..4).map(|floor| slab(Vec3::Y * 3.0 * floor as f32, Vec3::new(40.0, 0.1, 40.0)));
    let rails = (0..900).map(|rail| slab(Vec3::X * 0.01 * rail as f32, Vec3::new(0.005, 1.0, 8.0)));
    let parts = floors.chain(rails).chain([terrain(Vec3::X * 50.0, 64)]);
    let pieces: Vec<_> = parts.map(|mesh| Piece::new(&mesh, 1)).collect();
    let mut whole = Level::default();
    whole.replace_pieces(&[], pieces.clone()).unwrap();

    let mut level = Level::default();
    let refusals = (0..).position(|blocks| {
        let pieces = pieces.clone();
        LARGE_BLOCKS_LEFT.set(blocks);
        let outcome = level.replace_pieces(&[], pieces);
        LARGE_BLOCKS_LEFT.set(usize::MAX);
        outcome.map_err(|error| assert!(Error::from(error).is_out_of_memory())).is_ok()
    });
    assert!(refusals > Some(0));
    assert_eq!(level.triangle_count(), whole.triangle_count());
    assert_eq!(level.ground_map_bytes(), whole.ground_map_bytes());
}
