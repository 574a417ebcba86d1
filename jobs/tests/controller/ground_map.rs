//! The ground map must change nothing but the cost.

use fastrand::Rng;
use throng::controller::{FloorQuery, MoveFlags, Mover, find_floor};
use throng::glam::{Affine3A, vec3};
use throng::{KernelTable, Level, Mesh, Piece, Quat, Scene, Vec3};

use crate::{DT, cuboid, floor, joined, quad, step, swept};

fn hills(corner: Vec3, spacing: f32, vertices: usize) -> Mesh {
    let height = |index: usize| {
        let x = corner.x + (index % vertices) as f32 * spacing;
        let z = corner.z + (index / vertices) as f32 * spacing;
        1.5 * (x / 17.0).sin() + (z / 13.0).cos()
    };
    let heights: Vec<_> = (0..vertices * vertices).map(height).collect();
    Mesh::from_height_field(corner, spacing, vertices, &heights).unwrap()
}

/// Characters standing on every floor within `range` of `center`, with moves of every length.
fn movers(level: &Level, center: Vec3, range: f32, count: usize) -> Vec<Mover> {
    let mut rng = Rng::with_seed(5);
    let mut mover = || {
        let mut signed = || 2.0 * rng.f32() - 1.0;
        let from = center + vec3(signed() * range, 4.0 + signed() * 4.0, signed() * range);
        let displacement = vec3(signed(), 0.0, signed()) * [0.03, 0.2, 0.2, 3.0][rng.usize(..4)];
        let radius = 0.15 + 0.3 * rng.f32();
        let height = 1.0 + 1.5 * rng.f32();
        let feet = find_floor(level, &FloorQuery::new(from).radius(radius).height(height))?;
        Some(Mover { feet, displacement, dt: DT, radius, height, ..Mover::default() })
    };
    std::iter::repeat_with(&mut mover).flatten().take(count).collect()
}

/// Checks every shortcut against sweeps alone, and returns the share of movers that took one.
fn shortcut_share(level: &Level, movers: &[Mover]) -> f32 {
    let kernels = KernelTable::best();
    let scene = Scene::new(level, &kernels);
    let (mapped, counts) = step(&scene, &mut movers.to_vec());
    let (swept, _) = step(&swept(&scene), &mut movers.to_vec());
    for ((mover, mapped), swept) in movers.iter().zip(mapped).zip(swept) {
        if mapped.flags.contains(MoveFlags::SHORTCUT) {
            let apart = mapped.feet - swept.feet;
            // A sweep stops a skin short of a concave crease, and makes up for it afterwards.
            let same = apart.y.abs() < 0.02 * mover.radius + 0.002 && apart.length() < 0.02;
            assert!(same && swept.flags == MoveFlags::GROUNDED, "{mover:?}\n{mapped:?}\n{swept:?}");
        }
    }
    counts.shortcuts as f32 / movers.len() as f32
}

#[test]
fn regular_terrain_is_mapped_whatever_its_spacing_place_and_diagonal() {
    for (corner, spacing, vertices) in [
        (vec3(-40.0, 0.0, -40.0), 4.0, 21),
        (vec3(-41.37, 0.0, -43.1), 1.7, 52),
        (vec3(4950.3, 0.0, -5051.9), 3.3, 32),
        (vec3(-48.0, 0.0, -48.0), 8.0, 13),
    ] {
        for mirror in [1.0, -1.0] {
            let mesh =
                hills(corner, spacing, vertices).transformed(Affine3A::from_scale(vec3(mirror, 1.0, 1.0)));
            let level = Level::new(&mesh.unwrap());
            let center = (corner + vec3(45.0, 0.0, 45.0)) * vec3(mirror, 1.0, 1.0);
            let share = shortcut_share(&level, &movers(&level, center, 28.0, 3000));
            assert!(share > 0.99, "{share} at a spacing of {spacing}");
        }
    }
}

#[test]
fn terrain_that_fits_no_grid_is_still_right() {
    let turned = Affine3A::from_quat(Quat::from_rotation_y(0.5));
    let level = Level::new(&hills(vec3(-48.0, 0.0, -48.0), 8.0, 13).transformed(turned).unwrap());
    let share = shortcut_share(&level, &movers(&level, Vec3::ZERO, 30.0, 5000));
    assert!(share > 0.1, "{share}");
}

#[test]
fn rooms_and_upper_storeys_are_mapped() {
    let walls = [cuboid([-9.0, 0.0, -9.3], [9.0, 6.0, -9.0]), cuboid([9.0, 0.0, -9.0], [9.3, 6.0, 9.0])];
    let slabs = [0.15, 3.2].map(|top| cuboid([-9.0, top - 0.15, -9.0], [9.0, top, 9.0]));
    let level = Level::new(&joined(walls.into_iter().chain(slabs).chain([floor()])));
    let movers = movers(&level, Vec3::ZERO, 6.0, 3000);
    for storey in [0.15, 3.2] {
        let on_it: Vec<_> =
            movers.iter().filter(|mover| (mover.feet.y - storey).abs() < 0.01).copied().collect();
        assert!(on_it.len() > 500 && shortcut_share(&level, &on_it) > 0.95);
    }
}

#[test]
fn random_clutter_holes_and_bridges_never_fool_the_map() {
    let mut rng = Rng::with_seed(6);
    for round in 0..12 {
        let ground =
            if round % 2 == 0 { hills(vec3(-20.0, 0.0, -20.0), 4.0, 11) } else { tiles_with_gaps(&mut rng) };
        let mut thing = |_| {
            let mut between = |low: f32, high: f32| low + (high - low) * rng.f32();
            let size = vec3(between(0.02, 7.0), between(0.01, 1.0).powi(3) * 3.0, between(0.02, 2.0).powi(3));
            let tilt = Quat::from_rotation_z(between(-0.6, 0.6).max(0.0));
            let rotation = Quat::from_rotation_y(between(-3.0, 3.0).max(0.0)) * tilt;
            let place = vec3(between(-18.0, 18.0), between(-1.0, 4.0), between(-18.0, 18.0));
            let mesh = Mesh::cuboid(Vec3::ZERO, size).unwrap();
            mesh.transformed(Affine3A::from_rotation_translation(rotation, place)).unwrap()
        };
        let level = Level::new(&joined((0..25).map(&mut thing).chain([ground])));
        let share = shortcut_share(&level, &movers(&level, Vec3::ZERO, 20.0, 8000));
        assert!((0.15..0.95).contains(&share), "{share}");
    }
}

/// Some tiles are missing, some are narrowed by a slot, and some are there twice.
fn tiles_with_gaps(rng: &mut Rng) -> Mesh {
    let tile = |index: usize| {
        let low = vec3((index % 14) as f32, 0.0, (index / 14) as f32) * 3.0 - vec3(21.0, 0.0, 21.0);
        let (width, copies) =
            [(3.0, 0), (2.8, 2), (3.0, 2)].get(rng.usize(..20)).copied().unwrap_or((3.0, 1));
        vec![quad([low, low + Vec3::X * width, low + vec3(width, 0.0, 3.0), low + Vec3::Z * 3.0]); copies]
    };
    joined((0..14 * 14).flat_map(tile))
}

#[test]
fn a_floor_on_other_layers_is_fallen_through() {
    let mut level = Level::default();
    let kernels = KernelTable::best();
    level.add_piece(Piece::new(&floor(), 2)).unwrap();
    let mut movers = [1, 2].map(|layers| Mover { layers, dt: 1.0, ..Mover::default() });
    let (moved, _) = step(&Scene::new(&level, &kernels), &mut movers);
    assert!(moved[0].feet.y < -4.0 && moved[1].flags.contains(MoveFlags::SHORTCUT));
}

#[test]
fn the_map_follows_streamed_pieces_and_the_offset_whatever_the_history() {
    let kernels = KernelTable::best();
    let terrain = |x: f32| Piece::new(&hills(vec3(x, 0.0, -80.0), 4.0, 41), u32::MAX);
    // On the edge between two tiles of the map.
    let wall = || Piece::new(&cuboid([-0.1, -9.0, -30.0], [0.0, 9.0, 30.0]), u32::MAX);
    let mut streamed = Level::default();
    streamed.add_piece(terrain(-160.0)).unwrap();
    let far = streamed.add_piece(terrain(-320.0)).unwrap();
    streamed.add_piece(terrain(0.0)).unwrap();
    let open = streamed.clone();
    let added = streamed.add_piece(wall()).unwrap();
    streamed.remove_piece(far).unwrap();

    let mut whole = Level::default();
    whole.replace_pieces(&[], vec![terrain(0.0), wall(), terrain(-160.0)]).unwrap();
    let mut crowd = movers(&whole, Vec3::ZERO, 8.0, 4000);
    let shortcuts = |level: &Level| {
        let (moved, _) = step(&Scene::new(level, &kernels), &mut crowd.clone());
        moved
            .into_iter()
            .map(|moved| moved.flags.contains(MoveFlags::SHORTCUT).then_some(moved))
            .collect::<Vec<_>>()
    };
    assert!(shortcuts(&streamed) == shortcuts(&whole) && shortcuts(&streamed) != shortcuts(&open));
    assert_eq!(streamed.ground_map_bytes(), whole.ground_map_bytes());
    let beside_wall = shortcut_share(&streamed, &crowd);
    assert!((0.8..0.99).contains(&beside_wall), "{beside_wall}");

    let offset = vec3(1000.5, -20.0, 333.25);
    streamed.set_offset(offset).unwrap();
    crowd.iter_mut().for_each(|mover| mover.feet += offset);
    assert!((shortcut_share(&streamed, &crowd) - beside_wall).abs() < 0.005);
    streamed.remove_piece(added).unwrap();
    assert_eq!(shortcut_share(&streamed, &crowd), 1.0);
}

#[test]
fn memory_is_bounded_by_the_mesh_rather_than_by_its_extent() {
    for scale in [17.0, 1e4] {
        let level = Level::new(&floor().transformed(Affine3A::from_scale(Vec3::splat(scale))).unwrap());
        assert!(level.ground_map_bytes() < 200_000, "{}", level.ground_map_bytes());
        assert!(shortcut_share(&level, &movers(&level, Vec3::ZERO, 900.0, 200)) > 0.99 || scale > 17.0);
    }
    let copies = Level::new(&joined(vec![floor(); 20_000]));
    assert!(copies.ground_map_bytes() < 200_000);
}
