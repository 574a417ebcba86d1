//! Thousands chase a player whom you steer, while guards patrol and hide.
//!
//! `cargo run --release [-- level.glb]`

mod cast;
mod hud;
mod town;

use bevy::asset::UnapprovedPathMode;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy_throng::prelude::*;

use crate::cast::Player;

/// From the player to the camera.
const CAMERA_OFFSET: Vec3 = Vec3::new(0.0, 31.0, 33.0);

fn main() -> AppExit {
    let window = Window { title: "throng".into(), resolution: (1280, 720).into(), ..default() };
    // The level on the command line may be anywhere.
    let assets = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
    App::new()
        .add_plugins(
            DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }).set(assets),
        )
        .add_plugins((ThrongPlugin::default(), ThrongGizmosPlugin, cast::plugin, town::plugin, hud::plugin))
        .insert_resource(ClearColor(Color::srgb(0.55, 0.68, 0.82)))
        .insert_resource(GlobalAmbientLight {
            color: Color::srgb(0.7, 0.8, 1.0),
            brightness: 1300.0,
            ..default()
        })
        .add_systems(Startup, set_up)
        .add_systems(Update, follow_player)
        .run()
}

fn set_up(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    match std::env::args().nth(1) {
        Some(file) => {
            let file = std::fs::canonicalize(&file).map_err(|error| format!("{file}: {error}"))?;
            let scene = assets.load(GltfAssetLabel::Scene(0).from_asset(file));
            commands.spawn((WorldAssetRoot(scene), LevelMesh::default(), Navigation::default()));
        }
        None => commands.run_system_cached(town::build),
    }
    let view = Transform::from_translation(CAMERA_OFFSET).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted, view));
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.95, 0.85),
            illuminance: 6000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 110.0, ..default() }.build(),
        Transform::from_xyz(-5.0, 8.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    Ok(())
}

fn follow_player(
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
) {
    camera.translation = player.translation + CAMERA_OFFSET;
}
