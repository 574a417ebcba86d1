//! `hide-and-seek`: 2 guards patrol among 24 obstacles, and 12 hiders keep to 104 cover points.

mod game;

use glam::{Vec2, Vec3, vec3};
use throng::{
    AgentDef, BodyDef, Faction, Level, NavMesh, RouteFinder, SightBudget, SightDef, Stance, TargetDef,
};
use throng_bake::cover::{CoverSearch, find_cover};

use self::game::Game;
use super::cover::thinned;
use crate::trips::length;
use crate::{Geometry, LevelGround, Random, Scene, SceneAgent, SceneError, SceneFaction, SceneOptions};

const GUARDS: Faction = Faction(0);
const HIDERS: Faction = Faction(1);
const GUARD_COUNT: usize = 2;
const HIDER_COUNT: usize = 12;
const COVER_POINTS: usize = 104;
/// Metres between obstacles.
const PITCH: f32 = 8.0;
/// Metres.
const GUARD_RANGE: f32 = 20.0;

pub(super) fn scene(options: &SceneOptions) -> Result<Scene, SceneError> {
    let mut scene = Scene { seed: options.seed.unwrap_or(0), ..Scene::default() };
    scene.geometry = options.level.clone().unwrap_or_else(|| yard(scene.seed));
    let sides = [("guards", HIDERS), ("hiders", GUARDS)];
    scene.factions =
        sides.map(|(name, other)| SceneFaction { name: name.into(), wants_to_see: vec![other] }).into();

    let level = scene.geometry.level()?;
    let ground = LevelGround::new(&level, &BodyDef::default(), &scene.world.movement.limits, 0)?;
    let middle = ground.landmark([0.5, 0.5]);
    let points = cover_points(&level, ground.mesh(), middle)?;
    let corners = [[-1.5, -1.5], [1.5, -1.5], [1.5, 1.5], [-1.5, 1.5]];
    let posts = corners.map(|[x, z]| ground.place_near(middle + vec3(x, 0.0, z) * PITCH));

    let guard = |&post| {
        AgentDef::at(post)
            .faction(GUARDS)
            .sight(SightDef::new(GUARD_RANGE, 120.0))
            .target(TargetDef::default())
    };
    let guards =
        posts.iter().step_by(posts.len() / GUARD_COUNT).map(|post| guard(post).body(BodyDef::default()));
    let (sight, target) = game::hider_parts(Stance::Standing)?;
    let hider = |start| {
        AgentDef::at(start).faction(HIDERS).sight(sight).target(target).body(BodyDef::default().speed(3.5))
    };
    let hiders = thinned(&points, HIDER_COUNT).into_iter().map(hider);
    scene.agents = guards.chain(hiders).map(|def| SceneAgent { def, ..SceneAgent::default() }).collect();
    scene.scale_crowds(options.agents.unwrap_or(scene.agent_count()))?;

    scene.world.capacity.cover_points = points.len() as u32;
    scene.world.perception.budget = SightBudget::MaxAgeFrames(4);
    let rules = &mut scene.world.blackboard.cover;
    rules.factions = 1 << HIDERS.0;
    rules.threat_range = GUARD_RANGE;
    rules.max_age_frames = 12;
    rules.claimed_per_frame = 4;
    rules.nearby_per_frame = 4;
    rules.nearby_radius = 6.0;
    scene.level = Some(level);
    scene.script = Some(Box::new(Game::new(ground.mesh().clone(), posts.into(), points, options.field)));
    Ok(scene)
}

/// Low and tall blocks on a five by five grid with an open middle.
fn yard(seed: u64) -> Geometry {
    let mut geometry = Geometry::default();
    let mut random = Random::new(seed, "obstacles");
    geometry.add_floor(vec3(-3.0, 0.0, -3.0) * PITCH, 6.0 * PITCH, 6.0 * PITCH);
    for place in (0..25).filter(|&place| place != 12) {
        let grid = (Vec2::new((place % 5) as f32, (place / 5) as f32) - 2.0) * PITCH;
        let centre = grid + random.point_in(Vec2::splat(-0.7), Vec2::splat(0.7));
        let half = Vec2::new(random.between(1.9, 2.3), random.between(0.6, 1.1));
        let half = if random.chance(0.5) { half } else { Vec2::new(half.y, half.x) };
        let min = centre - half;
        let max = centre + half;
        let height = if place % 3 == 0 { 1.2 } else { 2.2 };
        geometry.add_box(vec3(min.x, 0.0, min.y), vec3(max.x, height, max.y));
    }
    geometry
}

/// Generated points, from among those with the shortest walk from `middle`.
fn cover_points(level: &Level, mesh: &NavMesh, middle: Vec3) -> Result<Vec<Vec3>, SceneError> {
    let mut finder = RouteFinder::default();
    let mut walk = |point: Vec3| {
        mesh.nearest(point, BodyDef::default().radius)?;
        Some((length(middle, &finder.find(mesh, middle, point).waypoints), point))
    };
    let spots = find_cover(level, &CoverSearch::default())?;
    let mut walks: Vec<_> = spots.iter().filter_map(|spot| walk(spot.position)).collect();
    if walks.len() < HIDER_COUNT {
        let found = walks.len();
        return Err(SceneError::Invalid(format!(
            "{HIDER_COUNT} hiders need cover, but only {found} points can be reached"
        )));
    }
    walks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let near: Vec<Vec3> = walks.iter().take(3 * COVER_POINTS / 2).map(|&(_, point)| point).collect();
    Ok(thinned(&near, COVER_POINTS))
}
