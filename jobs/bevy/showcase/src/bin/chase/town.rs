//! The built-in level: houses round a square, low walls to hide behind, and a turnstile.

use bevy::prelude::*;
use bevy_throng::prelude::*;

/// Metres from the middle of one block to the next, and how many there are to each side of the square.
const BLOCK: f32 = 18.0;
const BLOCKS: i32 = 3;

#[derive(Component)]
struct Turnstile;

pub fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, turn.before(ThrongSystems::Inputs));
}

pub fn build(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let cube = meshes.add(Cuboid::default());
    let mut paint = |color: Srgba| {
        materials.add(StandardMaterial { perceptual_roughness: 0.9, ..Color::from(color).into() })
    };
    let paving = paint(Srgba::rgb(0.36, 0.38, 0.40));
    let stone = paint(Srgba::rgb(0.62, 0.60, 0.56));
    let slate = paint(Srgba::rgb(0.25, 0.29, 0.36));
    let wood = paint(Srgba::rgb(0.75, 0.45, 0.15));
    let plasters = [[0.80, 0.72, 0.58], [0.72, 0.52, 0.42], [0.60, 0.66, 0.62]]
        .map(Srgba::from_f32_array_no_alpha)
        .map(paint);
    let block = |base: Vec3, size: Vec3, material: &Handle<StandardMaterial>| {
        let place = Transform::from_translation(base + Vec3::Y * size.y / 2.0).with_scale(size);
        (Mesh3d(cube.clone()), MeshMaterial3d(material.clone()), place)
    };

    let mut random = fastrand::Rng::with_seed(7);
    let side = BLOCK * (2 * BLOCKS + 1) as f32;
    let mut level = commands.spawn((LevelMesh::default(), Navigation::default(), Visibility::default()));
    level.with_child(block(Vec3::NEG_Y, Vec3::new(side, 1.0, side), &paving));
    for (column, row) in
        (-BLOCKS..=BLOCKS).flat_map(|column| (-BLOCKS..=BLOCKS).map(move |row| (column, row)))
    {
        let middle = BLOCK * Vec3::new(column as f32, 0.0, row as f32);
        if column == 0 && row == 0 {
            let bar = block(Vec3::new(0.0, 0.0, -6.0), Vec3::new(6.0, 1.6, 0.4), &wood);
            level.with_child((bar, Obstacle::default(), Turnstile));
        } else if (column + row) % 2 == 0 || random.u8(..3) == 0 {
            let size = Vec3::new(7.0, 3.0, 7.0) + 4.0 * Vec3::new(random.f32(), random.f32(), random.f32());
            level.with_child(block(middle, size, &plasters[random.usize(..plasters.len())]));
            level.with_child(block(middle + Vec3::Y * size.y, (size + 0.6).with_y(0.3), &slate));
        } else {
            level.with_child(block(middle, Vec3::new(6.0, 1.3, 0.6), &stone));
            for [x, z] in [[-2.0, -0.9], [2.0, -0.9], [-2.0, 0.9], [2.0, 0.9]] {
                level.with_child((CoverPoint, Transform::from_translation(middle + Vec3::new(x, 0.0, z))));
            }
        }
    }
}

fn turn(mut turnstile: Single<&mut Transform, With<Turnstile>>, time: Res<Time>) {
    turnstile.rotate_y(0.6 * time.delta_secs());
}
