//! What is walkable, on levels whose answer is known.

use glam::{Affine3A, Quat, Vec3, vec3};
use throng::controller::capsule_fits;
use throng::{Level, Mesh};
use throng_bake::nav::NavBakeDef;

use crate::{Ground, cuboid, polygons, quad, walks, yard};

const WEST: Vec3 = vec3(-4.0, 0.0, 0.0);
const EAST: Vec3 = vec3(4.0, 0.0, 0.0);

fn reversed(mesh: &Mesh) -> Mesh {
    Mesh::from_triangles(&mesh.corners().map(|[a, b, c]| [a, c, b]).collect::<Vec<_>>()).unwrap()
}

#[test]
fn a_door_is_open_if_the_body_fits_at_any_angle_and_offset() {
    for (width, open) in [(0.9, true), (0.55, false)] {
        let mut rooms = yard(10.0);
        cuboid(&mut rooms, [-0.1, 0.0, -5.0], [0.1, 3.0, -width / 2.0]);
        cuboid(&mut rooms, [-0.1, 0.0, width / 2.0], [0.1, 3.0, 5.0]);
        for turn in 0..24 {
            let shift = vec3(0.013, 0.0, 0.031) * turn as f32;
            let place = Affine3A::from_translation(shift)
                * Affine3A::from_rotation_y((3.75 * turn as f32).to_radians());
            let ground = Ground::of(&rooms.transformed(place).unwrap());
            let [west, east] = [WEST, EAST].map(|point| place.transform_point3(point));
            assert_eq!(ground.joins(west, east), open, "{width} m, turn {turn}");
        }
    }
}

#[test]
fn corners_keep_a_radius_from_walls_to_within_a_cell() {
    let mut level = yard(20.0);
    for turn in 0..6 {
        let block = Mesh::cuboid(vec3(4.0, 0.0, -1.0), vec3(7.0, 1.0, 1.0)).unwrap();
        level.append(&block.transformed(Affine3A::from_rotation_y(turn as f32)).unwrap()).unwrap();
    }
    for radius in [0.15, 0.3, 0.6] {
        let mut def = NavBakeDef::default();
        def.radius = radius;
        let ground = Ground::new(&level, &def);
        let least = radius * 2.0 / 3.0;
        for polygon in polygons(&ground.def) {
            for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                for point in [a, a.midpoint(b)] {
                    assert!(capsule_fits(&ground.level, point, least, 1.8), "{radius}: {point}");
                    assert!(point.abs().max_element() <= 10.0 - least, "{radius}: {point}");
                }
            }
        }
    }
}

#[test]
fn steps_join_up_to_the_limit_whether_square_or_bevelled() {
    for (rise, joined) in [(0.3, true), (0.33, false)] {
        for run in [0.0, 0.22] {
            let mut level = yard(10.0);
            quad(&mut level, [[0.0, 0.0, -5.0], [0.0, 0.0, 5.0], [run, rise, 5.0], [run, rise, -5.0]]);
            quad(&mut level, [[run, rise, -5.0], [run, rise, 5.0], [5.0, rise, 5.0], [5.0, rise, -5.0]]);
            assert_eq!(Ground::of(&level).joins(WEST, EAST.with_y(rise)), joined, "{rise} in {run}");
        }
    }
}

#[test]
fn slopes_join_up_to_the_limit_in_either_winding() {
    for (degrees, joined) in [(45.0_f32, true), (47.0, false)] {
        let rise = 2.0 * degrees.to_radians().tan();
        let mut level = yard(10.0);
        quad(&mut level, [[0.0, 0.0, -5.0], [0.0, 0.0, 5.0], [2.0, rise, 5.0], [2.0, rise, -5.0]]);
        quad(&mut level, [[2.0, rise, -5.0], [2.0, rise, 5.0], [5.0, rise, 5.0], [5.0, rise, -5.0]]);
        for level in [reversed(&level), level] {
            assert_eq!(Ground::of(&level).joins(WEST, EAST.with_y(rise)), joined, "{degrees}");
        }
    }
}

#[test]
fn a_lintel_needs_headroom() {
    for (underside, joined) in [(1.85, true), (1.75, false)] {
        let mut level = yard(10.0);
        cuboid(&mut level, [-0.5, underside, -5.0], [0.5, 3.0, 5.0]);
        assert_eq!(Ground::of(&level).joins(WEST, EAST), joined, "{underside}");
    }
}

#[test]
fn a_winding_stair_leads_over_itself() {
    let mut level = yard(16.0);
    let tread = |step: u32| {
        Affine3A::from_translation(vec3(4.0, 0.2 * step as f32, 4.0))
            * Affine3A::from_rotation_y(0.3 * step as f32)
    };
    let slab = Mesh::cuboid(vec3(1.0, 0.0, -0.6), vec3(3.5, 0.2, 0.6)).unwrap();
    (0..50).for_each(|step| level.append(&slab.transformed(tread(step)).unwrap()).unwrap());
    let ground = Ground::of(&level);
    assert!(ground.joins(WEST, tread(48).transform_point3(vec3(2.3, 0.2, 0.0))));
    assert_eq!(walks(&ground).1, [[Vec3::ZERO; 2]; 0]);
}

#[test]
fn polygons_are_convex_and_follow_hills_far_from_the_origin() {
    let height = |index: usize| 1.5 * (0.4 * (index % 41) as f32).sin() * (0.3 * (index / 41) as f32).cos();
    let heights: Vec<f32> = (0..41 * 41).map(height).collect();
    let corner = vec3(5000.0, 100.0, -5000.0);
    let ground = Ground::of(&Mesh::from_height_field(corner, 1.0, 41, &heights).unwrap());
    let mut area = 0.0;
    for polygon in polygons(&ground.def) {
        let at = |index: usize| polygon[index % polygon.len()];
        for index in 0..polygon.len() {
            assert!((at(index + 1) - at(index)).cross(at(index + 2) - at(index)).y < 0.01, "{polygon:?}");
            area -= (at(index) - at(0)).cross(at(index + 1) - at(0)).y / 2.0;
            for point in polygon.iter().map(|other| other.midpoint(at(index))) {
                assert!(ground.floor(point).is_some(), "{point}");
            }
        }
    }
    assert!((area - 39.4 * 39.4_f32).abs() < 4.0 * 39.4 * 0.1, "{area}");
    assert!(ground.def.corner_counts.len() < 40 * 40 / 2, "{}", ground.def.corner_counts.len());
    assert_eq!(ground.regions(), 1);
}

#[test]
fn the_floor_inside_a_closed_solid_is_left_out_but_not_that_of_a_house() {
    let mut level = yard(24.0);
    cuboid(&mut level, [-2.0, 0.0, -2.0], [2.0, 3.0, 2.0]);
    cuboid(&mut level, [-9.0, -0.5, 4.0], [-5.0, 3.0, 8.0]);
    // Four thick walls and a roof, with no door.
    for (min, max) in [
        ([5.0, 5.0], [5.2, 9.0]),
        ([8.8, 5.0], [9.0, 9.0]),
        ([5.0, 5.0], [9.0, 5.2]),
        ([5.0, 8.8], [9.0, 9.0]),
    ] {
        cuboid(&mut level, [min[0], 0.0, min[1]], [max[0], 3.0, max[1]]);
    }
    cuboid(&mut level, [5.0, 3.0, 5.0], [9.0, 3.2, 9.0]);
    for level in [reversed(&level), level] {
        let ground = Ground::of(&level);
        assert_eq!(ground.region(Vec3::ZERO), None);
        assert_eq!(ground.region(vec3(-7.0, 0.0, 6.0)), None);
        assert!(ground.region(vec3(7.0, 0.0, 7.0)).is_some() && ground.region(Vec3::Y * 3.0).is_some());
    }
}

#[test]
fn a_room_that_is_one_box_keeps_its_floor() {
    let room = Mesh::cuboid(vec3(-5.0, 0.0, -5.0), vec3(5.0, 3.0, 5.0)).unwrap();
    for room in [reversed(&room), room] {
        assert!(Ground::of(&room).joins(WEST, EAST));
    }
}

#[test]
fn a_plane_has_one_polygon_a_tile_and_keeps_its_holes() {
    let ground = Ground::of(&yard(160.0));
    assert_eq!((ground.def.corner_counts.len(), ground.regions()), (100, 1));
    let mut split = Mesh::default();
    for [west, east] in [[-40.0, 7.0], [9.0, 40.0]] {
        quad(&mut split, [[west, 0.0, -40.0], [west, 0.0, 40.0], [east, 0.0, 40.0], [east, 0.0, -40.0]]);
    }
    assert_eq!(Ground::of(&split).regions(), 2);
    let empty = throng_bake::nav::bake_nav_mesh(&Level::default(), &NavBakeDef::default()).unwrap();
    assert!(empty.indices.is_empty());
}

#[test]
fn any_heap_of_slabs_on_rough_ground_bakes() {
    for seed in 0..24 {
        let mut random = fastrand::Rng::with_seed(seed);
        let heights: Vec<f32> = (0..15 * 15).map(|_| 0.8 * random.f32()).collect();
        let mut level = Mesh::from_height_field(vec3(1.0, 0.0, 1.0), 1.0, 15, &heights).unwrap();
        let mut point = || vec3(random.f32(), random.f32(), random.f32());
        for _ in 0..2 * seed {
            let slab = Mesh::cuboid(Vec3::ZERO, point() * vec3(5.0, 0.5, 3.0)).unwrap();
            let turn = Quat::from_scaled_axis((point() - 0.5) * vec3(1.0, 6.0, 1.0));
            let place = Affine3A::from_rotation_translation(turn, point() * vec3(14.0, 4.0, 14.0));
            level.append(&slab.transformed(place).unwrap()).unwrap();
        }
        let mut def = NavBakeDef::default();
        def.radius = [0.3, 0.2, 0.1][seed as usize % 3];
        def.cell_size = Some(0.1);
        // The runtime refuses a polygon that is not convex.
        assert!(Ground::new(&level, &def).regions() > 0, "seed {seed}");
    }
}
