//! The player, the horde and the guards.

use bevy::prelude::*;
use bevy_throng::prelude::*;
use bevy_throng::throng::NavMesh;

const PLAYER: Faction = Faction(0);
const HORDE: Faction = Faction(1);
const GUARDS: Faction = Faction(2);

const MOST_CHASERS: usize = 3000;
/// Square metres of ground for each chaser and each guard, at least.
const ROOM_TO_CHASE: f32 = 3.0;
const ROOM_TO_GUARD: f32 = 700.0;

#[derive(Component)]
pub struct Player;

/// Places all over the largest stretch of connected ground.
#[derive(Resource)]
struct Places {
    /// Each with the area of all up to it.
    triangles: Vec<(f32, Triangle3d)>,
    random: fastrand::Rng,
}

impl Places {
    fn on(mesh: &NavMesh) -> Self {
        let mut regions = vec![Vec::<(f32, Triangle3d)>::new(); mesh.polygons().len()];
        for polygon in mesh.polygons() {
            let region = &mut regions[polygon.region as usize];
            let corners: Vec<_> = polygon.corners().collect();
            for edge in corners[1..].windows(2) {
                let triangle = Triangle3d::new(corners[0], edge[0], edge[1]);
                region.push((area(region) + triangle.area(), triangle));
            }
        }
        let triangles = regions.into_iter().max_by(|a, b| area(a).total_cmp(&area(b))).unwrap_or_default();
        Self { triangles, random: fastrand::Rng::with_seed(3) }
    }

    fn any(&mut self) -> Vec3 {
        let share = self.random.f32() * area(&self.triangles);
        let [a, b, c] = self.triangles[self.triangles.partition_point(|&(sum, _)| sum < share)].1.vertices;
        a.lerp(b.lerp(c, self.random.f32()), self.random.f32().sqrt())
    }
}

fn area(triangles: &[(f32, Triangle3d)]) -> f32 {
    triangles.last().map_or(0.0, |&(sum, _)| sum)
}

pub fn plugin(app: &mut App) {
    app.insert_resource(ThrongSettings { wants_to_see: vec![(GUARDS, PLAYER)], ..default() })
        .add_observer(enter)
        .add_systems(Update, (steer, shove));
}

fn enter(
    ready: On<LevelReady>,
    throng: Res<Throng>,
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    commands.entity(ready.observer()).despawn();
    let mut places = Places::on(throng.nav_meshes().next().ok_or("the level has no ground to walk on")?.1);
    let ground = area(&places.triangles);
    let figure = Capsule3d::new(0.3, 1.2).mesh().longitudes(6).latitudes(4).build();
    let figure = meshes.add(figure.translated_by(Vec3::Y * 0.9));
    let mut dress = |color: Color| (Mesh3d(figure.clone()), MeshMaterial3d(materials.add(color)));
    let walker = |faction, speed, feet| {
        (Agent { faction }, Body(BodyDef::default().speed(speed)), Transform::from_translation(feet))
    };

    let spots: Vec<_> = (0..2000).map(|_| places.any()).collect();
    let middle = spots.iter().sum::<Vec3>() / spots.len() as f32;
    let start =
        spots.into_iter().min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle))).unwrap_or(middle);
    let player =
        (Player, Viewer, Target::default(), DesiredVelocity::default(), dress(Color::srgb(1.0, 0.9, 0.1)));
    let player = commands.spawn((walker(PLAYER, 7.0, start), player)).id();

    let skins = [0.0, 12.0, 350.0].map(|hue| dress(Color::hsl(hue, 0.7, 0.42)));
    let chasers = MOST_CHASERS.min((ground / ROOM_TO_CHASE) as usize);
    for index in 0..chasers {
        let feet = (0..20)
            .map(|_| places.any())
            .find(|feet| feet.distance(start) > 25.0)
            .unwrap_or_else(|| places.any());
        let speed = 1.5 + 2.0 * places.random.f32();
        commands.spawn((walker(HORDE, speed, feet), Follow(player), skins[index % skins.len()].clone()));
    }

    let uniform = dress(Color::srgb(0.1, 0.45, 1.0));
    let guards = ((ground / ROOM_TO_GUARD) as usize).clamp(2, 40);
    for _ in 0..guards {
        let guard = (Perceiver(SightDef::new(16.0, 70.0)), SeeksCover, Goal(places.any()), uniform.clone());
        commands.spawn((walker(GUARDS, 2.0, places.any()), guard)).observe(patrol).observe(react);
    }
    commands.insert_resource(places);
    info!("{chasers} chasers and {guards} guards on {ground:.0} square metres");
    Ok(())
}

fn patrol(
    event: On<MovementMessage>,
    hiding: Query<(), With<TakeCover>>,
    mut places: ResMut<Places>,
    mut commands: Commands,
) {
    use MovementEventKind::{Arrived, Stuck, Unreachable};
    if matches!(event.kind, Arrived | Stuck | Unreachable) && !hiding.contains(event.entity) {
        commands.entity(event.entity).insert(Goal(places.any()));
    }
}

/// A guard hides from the player, until it has forgotten them.
fn react(
    event: On<SightMessage>,
    crowd: ThrongQuery,
    mut places: ResMut<Places>,
    mut commands: Commands,
) -> Result {
    let SightMessage { observer, kind, .. } = *event;
    let stance = Stance::Crouched;
    if kind == SightEventKind::Seen
        && let Some(point) = crowd.nearest_cover(observer, stance, 25.0)?
    {
        commands.entity(observer).insert(TakeCover { point, stance });
    } else if kind == SightEventKind::Forgotten {
        commands.entity(observer).remove::<TakeCover>().insert(Goal(places.any()));
    }
    Ok(())
}

fn steer(keys: Res<ButtonInput<KeyCode>>, player: Single<(&mut DesiredVelocity, &Body), With<Player>>) {
    use KeyCode::*;
    let held = |either: [KeyCode; 2]| f32::from(keys.any_pressed(either));
    let right = held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]);
    let back = held([KeyS, ArrowDown]) - held([KeyW, ArrowUp]);
    let (mut velocity, body) = player.into_inner();
    velocity.set_if_neq(DesiredVelocity(Vec3::new(right, 0.0, back).normalize_or_zero() * body.0.speed));
}

/// Throws back the chasers round the player.
fn shove(
    keys: Res<ButtonInput<KeyCode>>,
    player: Single<&Transform, With<Player>>,
    mut world: ParamSet<(ThrongQuery, ResMut<Throng>)>,
) -> Result {
    if keys.just_pressed(KeyCode::Space) {
        let reach = Search::sphere(player.translation + Vec3::Y, 8.0).filter(Filter::only(HORDE));
        let struck = world.p0().within(&reach)?;
        let mut throng = world.p1();
        for (_, chaser) in struck {
            let away = (throng.position(chaser.agent)? - player.translation).with_y(0.0).normalize_or_zero();
            throng.add_impulse(chaser.agent, 9.0 * away + 3.0 * Vec3::Y)?;
        }
    }
    Ok(())
}
