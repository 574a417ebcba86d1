//! `town`, the reference workload. Bodies, sight and LOD keep the library's defaults, which are the workload's.

use glam::{Vec2, Vec3, Vec3Swizzles};
use throng::{AgentDef, BodyDef, Faction, SightBudget, SightDef, TargetDef};

use crate::{Crowd, Scene, SceneError, SceneFaction, SceneOptions, Town, WalkDef, WalkMap};

pub(super) const DEFAULT_AGENTS: usize = 10_000;

pub(super) fn scene(options: &SceneOptions) -> Result<Scene, SceneError> {
    let agents = options.agents.unwrap_or(DEFAULT_AGENTS);
    let mut scene = Scene { seed: options.seed.unwrap_or(0), ..Scene::default() };
    for (side, name) in (0..).zip(["blue", "orange"]) {
        scene.factions.push(SceneFaction { name: name.into(), wants_to_see: vec![Faction(1 - side)] });
        let mut def = AgentDef::default().faction(Faction(side));
        def.body = Some(BodyDef::default());
        def.sight = Some(SightDef::default());
        def.target = Some(TargetDef::default());
        scene.crowds.push(Crowd { def, count: 1 });
    }
    scene.scale_crowds(agents)?;

    let perception = &mut scene.world.perception;
    perception.budget = SightBudget::MaxAgeFrames(12);
    perception.tracked_targets = 8;
    perception.priority_targets = 0;
    perception.remembered_targets = 2;

    scene.world.movement.dependencies_per_body = 1;

    if let Some(level) = &options.level {
        let map = WalkMap::new(level, &WalkDef { walkers: agents, ..WalkDef::default() })?;
        scene.geometry = level.clone();
        scene.viewers = viewers_on(&map);
        scene.ground = Some(Box::new(map));
    } else {
        let town = Town::new(agents, scene.seed);
        scene.geometry = town.geometry();
        scene.viewers = town.viewers().into();
        scene.ground = Some(Box::new(town));
    }
    Ok(scene)
}

/// The walkable points nearest to 30% and 70% of each side of the walkable ground.
fn viewers_on(map: &WalkMap) -> Vec<Vec3> {
    let grow = |(min, max): (Vec2, Vec2), point: Vec3| (min.min(point.xz()), max.max(point.xz()));
    let (min, max) = map.points().fold((Vec2::INFINITY, Vec2::NEG_INFINITY), grow);
    let marks =
        [[0.3, 0.3], [0.7, 0.3], [0.3, 0.7], [0.7, 0.7]].map(|share| min + (max - min) * Vec2::from(share));
    marks
        .iter()
        .filter_map(|&mark| map.points().min_by_key(|point| point.xz().distance_squared(mark).to_bits()))
        .collect()
}
