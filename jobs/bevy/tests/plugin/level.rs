//! Levels and navigation meshes from entities.

use bevy_asset::{AssetApp, AssetPlugin, Assets, Handle, RenderAssetUsages};
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_shape::Cuboid;
use bevy_throng::{BuildError, BuildFailed};

use crate::*;

fn app() -> App {
    let mut app = crate::app();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default())).init_asset::<Mesh>();
    app
}

fn meshes(app: &mut App) -> Mut<'_, Assets<Mesh>> {
    app.world_mut().resource_mut()
}

/// A box between two corners.
fn block(app: &mut App, parent: Entity, min: [f32; 3], max: [f32; 3]) -> Entity {
    let [min, max] = [min, max].map(Vec3::from);
    let mesh = Mesh3d(meshes(app).add(Cuboid::from_size(max - min)));
    spawn(app, (mesh, Transform::from_translation(min.midpoint(max)), ChildOf(parent)))
}

/// Runs whole steps until the background has nothing left to do, and returns what failed.
fn settle(app: &mut App) -> Vec<BuildFailed> {
    let mut failures = run(app, 1);
    while throng(app).is_building() {
        std::thread::sleep(Duration::from_millis(5));
        failures.extend(run(app, 1));
    }
    failures
}

/// What is first below a point, and its height.
fn below(app: &App, x: f32, z: f32) -> Option<(Entity, f32)> {
    let hit = throng(app).cast_ray(&Ray::new(Vec3::new(x, 9.0, z), Vec3::new(x, -9.0, z))).unwrap()?;
    Some((throng(app).surface_entity(hit.surface).unwrap(), (hit.position.y * 100.0).round() / 100.0))
}

#[test]
fn the_level_follows_spawns_moves_edits_and_despawns() {
    let mut app = app();
    let root = spawn(&mut app, (LevelMesh::default(), Transform::from_xyz(10.0, 0.0, 0.0)));
    let floor = block(&mut app, root, [-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]);
    let bush = block(&mut app, root, [-1.0, 0.0, -1.0], [1.0, 1.0, 1.0]);
    insert(&mut app, bush, NotLevel);
    let guard = spawn(&mut app, (Agent::default(), ChildOf(root)));
    block(&mut app, guard, [-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]);
    let mut expect = |change: &dyn Fn(&mut App), x, expected| {
        change(&mut app);
        assert_eq!(settle(&mut app), []);
        assert_eq!(below(&app, x, 0.0), expected);
    };
    expect(&|_| {}, 10.0, Some((floor, 0.0)));
    expect(&|app| remove::<NotLevel>(app, bush), 10.0, Some((bush, 1.0)));
    expect(&|app| place(app, root, Vec3::Y), 0.0, Some((bush, 2.0)));
    let enlarge = |app: &mut App| {
        let id = app.world().get::<Mesh3d>(bush).unwrap().id();
        meshes(app).get_mut(id).unwrap().scale_by(Vec3::splat(3.0));
    };
    expect(&enlarge, 0.0, Some((bush, 3.0)));
    expect(&|app| insert(app, bush, Disabled), 0.0, Some((floor, 1.0)));
    expect(&|app| remove::<Disabled>(app, bush), 0.0, Some((bush, 3.0)));
    expect(&|app| insert(app, bush, LevelMesh { layers: 0 }), 0.0, Some((floor, 1.0)));
    expect(&|app| throng_mut(app).set_level(throng::Level::default()), 0.0, Some((floor, 1.0)));
    expect(&|app| _ = app.world_mut().despawn(root), 0.0, None);
    assert_eq!(throng(&app).level().triangle_count(), 0);
}

#[test]
fn a_body_that_is_spawned_with_its_scene_waits_for_the_floor() {
    let mut app = app();
    let cellar = spawn(&mut app, LevelMesh::default());
    block(&mut app, cellar, [-5.0, -9.0, -5.0], [5.0, -8.0, 5.0]);
    settle(&mut app);
    app.world_mut().resource_mut::<Messages<LevelReady>>().clear();

    // As a glTF scene comes: the root, then its entities, then their assets.
    let scene = spawn(&mut app, LevelMesh::default());
    let entity = walker(&mut app, Vec3::ZERO, Path(vec![Vec3::X]));
    assert_eq!(run::<LevelReady>(&mut app, 64), []);
    let handle: Handle<Mesh> = meshes(&mut app).reserve_handle();
    spawn(&mut app, (Mesh3d(handle.clone()), Transform::from_xyz(0.0, -0.5, 0.0), ChildOf(scene)));
    assert_eq!(run::<LevelReady>(&mut app, 64), []);
    meshes(&mut app).insert(&handle, Cuboid::new(6.0, 1.0, 6.0).into()).unwrap();
    while run::<LevelReady>(&mut app, 1).is_empty() {}
    steps(&mut app, 96);
    assert_near(position(&app, entity), Vec3::X, 0.02);

    insert(&mut app, scene, Disabled);
    settle(&mut app);
    steps(&mut app, 64);
    assert_near(position(&app, entity), Vec3::X, 0.02);
    remove::<Disabled>(&mut app, scene);
    settle(&mut app);
    app.world_mut().despawn(scene);
    settle(&mut app);
    steps(&mut app, 128);
    assert_near(position(&app, entity), Vec3::new(1.0, -8.0, 0.0), 0.02);
}

#[test]
fn a_bad_mesh_is_reported_once_and_the_rest_are_built() {
    let mut app = app();
    let root = spawn(&mut app, LevelMesh::default());
    let mesh = |topology| Mesh::new(topology, RenderAssetUsages::all());
    let square = vec![[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [2.0, 0.0, 0.0], [2.0f32, 0.0, 2.0]];
    let with =
        |mesh: Mesh, corners: Vec<[f32; 3]>| mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners);
    let [strip, _lines, empty, not_finite] = [
        with(mesh(PrimitiveTopology::TriangleStrip), square.clone()),
        with(mesh(PrimitiveTopology::LineList), square),
        mesh(PrimitiveTopology::TriangleList),
        with(mesh(PrimitiveTopology::TriangleList), vec![[f32::NAN; 3]; 3]),
    ]
    .map(|mesh| {
        let mesh = Mesh3d(meshes(&mut app).add(mesh));
        spawn(&mut app, (mesh, ChildOf(root)))
    });
    let missing = Mesh3d(app.world().resource::<bevy_asset::AssetServer>().load("no such file.obj"));
    let missing = spawn(&mut app, (missing, ChildOf(root)));
    let failures = settle(&mut app);
    let error = |entity| failures.iter().find(|it| it.entity == entity).unwrap().error.clone();
    assert_eq!(
        (failures.len(), error(empty), error(missing)),
        (3, BuildError::NoPositions, BuildError::NotLoaded)
    );
    assert!(error(not_finite).to_string().contains("NaN"));
    assert_eq!((throng(&app).level().triangle_count(), below(&app, 1.9, 1.8)), (2, Some((strip, 0.0))));
    block(&mut app, root, [5.0; 3], [6.0; 3]);
    assert_eq!(settle(&mut app), []);
}

#[test]
fn a_door_of_the_scene_becomes_an_obstacle_and_not_level() {
    let mut app = app();
    let root = spawn(&mut app, LevelMesh::default());
    let floor = block(&mut app, root, [-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]);
    let door = spawn(&mut app, (MeshObstacle::default(), ChildOf(root)));
    block(&mut app, door, [1.0, 0.0, -0.1], [2.0, 2.0, 0.1]);
    settle(&mut app);
    assert_eq!((throng(&app).level().triangle_count(), below(&app, 1.5, 0.0)), (12, Some((door, 2.0))));
    place(&mut app, door, Vec3::X * 2.0);
    steps(&mut app, 1);
    assert!(!throng(&app).is_building());
    assert_eq!([below(&app, 1.5, 0.0), below(&app, 3.5, 0.0)], [Some((floor, 0.0)), Some((door, 2.0))]);
}

#[test]
fn goals_lead_round_walls_as_they_come_and_go() {
    let mut app = app();
    let navigation = Navigation { cell_size: Some(0.25), ..Navigation::default() };
    // Four districts meet at the origin.
    let root = spawn(&mut app, (LevelMesh::default(), navigation));
    block(&mut app, root, [-6.0, -1.0, -6.0], [6.0, 0.0, 6.0]);
    let [from, to] = [-4.0, 4.0].map(|x| Vec3::new(x, 0.0, -1.0));
    let widest = |app: &mut App| {
        assert_eq!(settle(app), []);
        let route = throng(app).find_route(from, to, &BodyDef::default()).unwrap();
        route.waypoints.iter().map(|at| at.z).fold(f32::MIN, f32::max)
    };
    assert!(widest(&mut app) < -0.9);
    let open = throng(&app).geometry_hash();

    let wall = block(&mut app, root, [1.0, 0.0, -6.0], [1.5, 3.0, 3.0]);
    let entity = walker(&mut app, from, Goal(to));
    assert!((3.2..3.8).contains(&widest(&mut app)));
    steps(&mut app, 900);
    assert_near(position(&app, entity), to, 0.1);

    app.world_mut().despawn(wall);
    assert!(widest(&mut app) < -0.9);
    assert_eq!(throng(&app).geometry_hash(), open, "so that a save fits, however the level came about");
    app.world_mut().get_mut::<Navigation>(root).unwrap().cell_size = Some(9.0);
    assert!(settle(&mut app)[0].error.to_string().contains("cell_size"));
    remove::<Navigation>(&mut app, root);
    settle(&mut app);
    assert_eq!(throng(&app).nav_meshes().len(), 0);
}

#[test]
fn a_floor_that_ends_on_a_districts_side_keeps_bodies_from_its_edge() {
    let mut app = app();
    let root = spawn(&mut app, (LevelMesh::default(), Navigation::default()));
    block(&mut app, root, [0.0, -1.0, 0.0], [4.0, 0.0, 4.0]);
    // It is given before there is a mesh, and waits for it.
    walker(&mut app, Vec3::new(1.0, 0.0, 1.0), Goal(Vec3::new(3.0, 0.0, 3.0)));
    steps(&mut app, 1);
    while throng(&app).is_building() {
        steps(&mut app, 1);
    }
    let nearest = throng(&app).nearest_walkable(Vec3::new(0.0, 0.0, 2.0), 1.0, &BodyDef::default()).unwrap();
    assert_near(nearest.unwrap(), Vec3::new(0.3, 0.0, 2.0), 0.11);
}

/// A body on a floor, with another floor 10 m below. Returns the level's root, the upper floor and the body.
fn two_floors(app: &mut App) -> [Entity; 3] {
    let root = spawn(app, LevelMesh::default());
    let floor = block(app, root, [-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]);
    block(app, root, [-50.0, -11.0, -50.0], [50.0, -10.0, 50.0]);
    settle(app);
    let body = walker(app, Vec3::ZERO, ());
    steps(app, 5);
    [root, floor, body]
}

#[track_caller]
fn assert_rests_at(app: &mut App, body: Entity, height: f32) {
    settle(app);
    steps(app, 150);
    assert_near(position(app, body), Vec3::Y * height, 0.05);
}

#[test]
fn a_body_waits_for_a_disabled_floor_and_falls_when_that_is_despawned() {
    #[derive(Component)]
    struct Unloaded;
    let mut app = app();
    app.world_mut().register_disabling_component::<Unloaded>();
    let [_, floor, body] = two_floors(&mut app);
    insert(&mut app, floor, Unloaded);
    assert_rests_at(&mut app, body, 0.0);
    assert_eq!(throng(&app).level().triangle_count(), 12);
    app.world_mut().despawn(floor);
    assert_rests_at(&mut app, body, -10.0);
}

/// Gives the entity a mesh that is still loading, runs on, and then lets a floor arrive.
fn load_floor_slowly(app: &mut App, floor: Entity) {
    let handle = meshes(app).reserve_handle();
    insert(app, floor, Mesh3d(handle.clone()));
    for _ in 0..60 {
        steps(app, 1);
        std::thread::sleep(Duration::from_millis(2));
    }
    meshes(app).insert(handle.id(), Cuboid::new(10.0, 1.0, 10.0).into()).unwrap();
}

#[test]
fn nobody_falls_through_a_floor_that_is_loading() {
    let mut first = app();
    let [_, floor, body] = two_floors(&mut first);
    load_floor_slowly(&mut first, floor);
    assert_rests_at(&mut first, body, 0.0);

    let file = ThrongSnapshot::new(first.world_mut()).unwrap().to_bytes();
    let mut second = app();
    let root = spawn(&mut second, LevelMesh::default());
    block(&mut second, root, [-50.0, -11.0, -50.0], [50.0, -10.0, 50.0]);
    settle(&mut second);
    let mut map = Default::default();
    _ = ThrongSnapshot::from_bytes(&file).unwrap().load(second.world_mut(), &mut map).unwrap();
    let floor = spawn(&mut second, (Transform::from_xyz(0.0, -0.5, 0.0), ChildOf(root)));
    load_floor_slowly(&mut second, floor);
    assert_rests_at(&mut second, map[&body], 0.0);
}

#[test]
fn a_scene_of_one_door_is_ready_and_the_door_outlives_a_restore_from_before_it_was_made() {
    let mut app = app();
    let root = spawn(&mut app, LevelMesh::default());
    let door = block(&mut app, root, [0.0; 3], [1.0, 2.0, 0.1]);
    insert(&mut app, door, MeshObstacle::default());
    let before = ThrongSnapshot::new(app.world_mut()).unwrap();
    steps(&mut app, 2);
    assert!(!throng(&app).is_building());
    assert_eq!(before.restore(app.world_mut(), &mut Default::default()).unwrap().left_out, []);
    steps(&mut app, 2);
    assert!(throng(&app).obstacle_id(door).is_some() && !throng(&app).is_building());
}

#[test]
fn a_body_waits_for_a_scene_that_replaces_its_floor_even_if_a_door_is_there_first() {
    let mut app = app();
    let [_, floor, body] = two_floors(&mut app);
    app.world_mut().despawn(floor);
    let scene = spawn(&mut app, LevelMesh::default());
    spawn(&mut app, (Obstacle::default(), Transform::from_xyz(9.0, 0.0, 0.0), ChildOf(scene)));
    while throng(&app).level().triangle_count() > 12 {
        steps(&mut app, 1);
    }
    steps(&mut app, 60);
    block(&mut app, scene, [-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]);
    assert_rests_at(&mut app, body, 0.0);
}
