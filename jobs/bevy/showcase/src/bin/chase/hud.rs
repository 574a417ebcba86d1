//! Frame times and keys on screen, in the gizmos' stroke font, which spares the build Bevy's text and UI.

use std::time::Instant;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_throng::prelude::*;

type Switch = fn(&mut ThrongGizmos) -> &mut bool;

const SWITCHES: [(KeyCode, &str, Switch); 6] = [
    (KeyCode::Digit1, "1 cones", |gizmos| &mut gizmos.cones),
    (KeyCode::Digit2, "2 rays", |gizmos| &mut gizmos.rays),
    (KeyCode::Digit3, "3 routes", |gizmos| &mut gizmos.routes),
    (KeyCode::Digit4, "4 tiers", |gizmos| &mut gizmos.tiers),
    (KeyCode::Digit5, "5 cover", |gizmos| &mut gizmos.cover),
    (KeyCode::Digit6, "6 ground", |gizmos| &mut gizmos.nav_mesh),
];

/// In metres, on a plane 1 m in front of the camera.
const LETTER: f32 = 0.0135;
const BAR: f32 = 0.072;

/// Milliseconds, smoothed.
#[derive(Resource)]
struct Times {
    step_began: Instant,
    step: f32,
    frame: f32,
}

pub fn plugin(app: &mut App) {
    let begin = |mut times: ResMut<Times>| times.step_began = Instant::now();
    let end = |mut times: ResMut<Times>| {
        times.step = times.step.lerp(1e3 * times.step_began.elapsed().as_secs_f32(), 0.05)
    };
    app.insert_resource(Times { step_began: Instant::now(), step: 0.0, frame: 0.0 })
        .add_systems(Startup, |mut store: ResMut<GizmoConfigStore>| {
            store.config_mut::<ThrongGizmos>().1.routes = false
        })
        .add_systems(FixedUpdate, (begin.before(ThrongSystems::Inputs), end.after(ThrongSystems::Step)))
        .add_systems(Update, read_keys)
        .add_systems(PostUpdate, draw)
        .add_observer(add_bar);
}

/// From the middle of that plane to the top of the window.
fn half_height() -> f32 {
    (PerspectiveProjection::default().fov / 2.0).tan()
}

fn add_bar(
    camera: On<Add<Camera3d>>,
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.entity(camera.entity).with_child((
        Mesh3d(meshes.add(Rectangle::new(9.0, 2.0 * BAR))),
        MeshMaterial3d(
            materials.add(StandardMaterial { unlit: true, ..Color::srgb(0.13, 0.14, 0.17).into() }),
        ),
        Transform::from_xyz(0.0, half_height(), -1.001),
        NotShadowCaster,
    ));
}

fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut store: ResMut<GizmoConfigStore>,
    mut settings: ResMut<ThrongSettings>,
    mut exit: MessageWriter<AppExit>,
) {
    for (_, _, switch) in SWITCHES.into_iter().filter(|&(key, ..)| keys.just_pressed(key)) {
        *switch(store.config_mut::<ThrongGizmos>().1) ^= true;
    }
    settings.paused ^= keys.just_pressed(KeyCode::KeyP);
    if keys.just_pressed(KeyCode::Escape) {
        exit.write(AppExit::Success);
    }
}

fn draw(
    mut gizmos: Gizmos,
    store: Res<GizmoConfigStore>,
    mut times: ResMut<Times>,
    time: Res<Time<Real>>,
    throng: Res<Throng>,
    camera: Single<&Transform, With<Camera>>,
    window: Single<&Window>,
) {
    times.frame = times.frame.lerp(1e3 * time.delta_secs(), (4.0 * time.delta_secs()).min(1.0));
    let state = if throng.is_building() {
        "building the level".into()
    } else {
        format!("{} agents", throng.agent_count())
    };
    let figures = format!("{state}     throng step {:.1} ms     frame {:.1} ms", times.step, times.frame);

    let dim = Color::srgb(0.7, 0.7, 0.7);
    let mut shown = *store.config::<ThrongGizmos>().1;
    let mut keys = vec![("WASD run     Space shove     P pause", dim)];
    for (_, name, switch) in SWITCHES {
        keys.extend([
            ("     ", dim),
            (name, if *switch(&mut shown) { Color::srgb(1.0, 0.8, 0.2) } else { dim }),
        ]);
    }
    let left = LETTER - half_height() * window.width() / window.height();
    for (line, sections) in [vec![(figures.as_str(), Color::WHITE)], keys].iter().enumerate() {
        let corner = Vec3::new(left, half_height() - LETTER * (0.8 + 2.2 * line as f32), -1.0);
        let place = Isometry3d::new(camera.transform_point(corner), camera.rotation);
        gizmos.text_sections(place, sections, LETTER, Vec2::new(-0.5, 0.5));
    }
}
