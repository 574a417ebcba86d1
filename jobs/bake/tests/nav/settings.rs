//! Bounds, layers, threads and refusals.

use glam::{Vec3, vec3};
use throng::{Aabb, Level, Mesh, Piece};
use throng_bake::nav::{NavBakeDef, NavBakeError, bake_nav_mesh};

use crate::{Ground, cuboid, polygons, quad, yard};

#[test]
fn pieces_that_are_baked_alone_join() {
    let piece = |west: f32, east: f32| {
        let mut slope = Mesh::default();
        let corner = |x: f32, z: f32| [x, 0.3 * x, z];
        quad(&mut slope, [corner(west, -5.0), corner(west, 5.0), corner(east, 5.0), corner(east, -5.0)]);
        let bounds = Aabb { min: vec3(west, -50.0, -50.0), max: vec3(east, 50.0, 50.0) };
        bake_nav_mesh(&Level::new(&slope), &NavBakeDef::default().bounds(bounds)).unwrap()
    };
    for seam in [0.0, 3.37, -7.02] {
        let mut both = piece(-20.0, seam);
        assert!(both.vertices.iter().all(|corner| corner.x < seam + 0.051 && corner.z.abs() < 4.81));
        polygons(&piece(seam, 20.0)).for_each(|polygon| both.push_polygon(polygon, 0));
        assert_eq!(Ground::from_def(Level::default(), both).regions(), 1, "{seam}");
    }
}

#[test]
fn bounds_choose_a_storey() {
    let mut level = yard(40.0);
    cuboid(&mut level, [-20.0, 3.0, -20.0], [20.0, 3.2, 20.0]);
    let upstairs = Aabb { min: vec3(-50.0, 2.0, -50.0), max: vec3(50.0, 5.0, 50.0) };
    let ground = Ground::new(&level, &NavBakeDef::default().bounds(upstairs));
    assert_eq!((ground.regions(), ground.region(Vec3::ZERO)), (1, None));
}

#[test]
fn only_the_chosen_layers_count() {
    let mut level = Level::new(&yard(10.0));
    let wall = Mesh::cuboid(vec3(-0.1, 0.0, -5.0), vec3(0.1, 3.0, 5.0)).unwrap();
    level.add_piece(Piece::new(&wall, 0b10)).unwrap();
    for (layers, regions) in [(0b11, 2), (0b01, 1)] {
        let mut def = NavBakeDef::default();
        def.layers = layers;
        assert_eq!(Ground::from_def(level.clone(), bake_nav_mesh(&level, &def).unwrap()).regions(), regions);
    }
}

#[test]
fn threads_and_the_levels_offset_change_nothing() {
    let mut mesh = yard(40.0);
    cuboid(&mut mesh, [-3.0, 0.0, 1.0], [17.0, 1.0, 4.0]);
    let mut level = Level::new(&mesh);
    let mut def = NavBakeDef::default();
    def.threads = 1;
    let alone = bake_nav_mesh(&level, &def).unwrap();
    def.threads = 5;
    level.set_offset(vec3(1000.3, 7.0, -20.0)).unwrap();
    assert_eq!(bake_nav_mesh(&level, &def).unwrap(), alone);
}

#[test]
fn bodies_of_the_least_and_greatest_sizes_get_ground() {
    for (radius, height, side) in [(0.01, 0.02, 2.0), (8.0, 100.0, 30.0)] {
        let mut def = NavBakeDef::default();
        def.radius = radius;
        def.height = height;
        assert_eq!(Ground::new(&yard(side), &def).regions(), 1, "{radius}");
    }
}

#[test]
fn bad_input_is_refused_by_name() {
    type Spoil = fn(&mut NavBakeDef);
    let cases: [(&str, Spoil); 7] = [
        ("radius", |def| def.radius = f32::NAN),
        ("height", |def| def.height = 0.0),
        ("step_height", |def| def.step_height = -1.0),
        ("max_slope_degrees", |def| def.max_slope_degrees = 90.0),
        ("cell_size", |def| def.cell_size = Some(0.001)),
        ("threads", |def| def.threads = 5000),
        ("bounds", |def| def.bounds = Some(Aabb { min: Vec3::ONE, max: Vec3::ZERO })),
    ];
    for (field, spoil) in cases {
        let mut def = NavBakeDef::default();
        spoil(&mut def);
        let message = bake_nav_mesh(&Level::default(), &def).unwrap_err().to_string();
        assert!(message.starts_with(&format!("`{field}` must be")), "{message}");
    }
    let vast = Level::new(&yard(5000.0));
    assert_eq!(bake_nav_mesh(&vast, &NavBakeDef::default()), Err(NavBakeError::TooLarge));
    let part = NavBakeDef::default().bounds(Aabb { min: Vec3::splat(-8.0), max: Vec3::splat(8.0) });
    assert_eq!(bake_nav_mesh(&vast, &part).unwrap().corner_counts, [4; 4]);
}

#[test]
fn a_tower_of_too_many_floors_is_refused_by_place() {
    let mut tower = Mesh::default();
    for y in (0..70).map(|floor| 2.0 * floor as f32) {
        quad(&mut tower, [[17.0, y, 1.0], [17.0, y, 3.0], [19.0, y, 3.0], [19.0, y, 1.0]]);
    }
    let message = bake_nav_mesh(&Level::new(&tower), &NavBakeDef::default()).unwrap_err().to_string();
    assert!(message.contains("x = 24, z = 8") && message.contains("too many layers"), "{message}");
}
