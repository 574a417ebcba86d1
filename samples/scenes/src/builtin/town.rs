//! `town`, the reference workload. Bodies, sight and LOD keep the library's defaults, which are the workload's.

use throng::{AgentDef, BodyDef, Faction, SightBudget, SightDef, TargetDef};

use crate::{Crowd, LevelGround, Scene, SceneError, SceneFaction, SceneOptions, Town};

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
        scene.crowds.push(Crowd { def, count: 1, goal: None });
    }
    scene.scale_crowds(agents)?;

    let perception = &mut scene.world.perception;
    perception.budget = SightBudget::MaxAgeFrames(12);
    perception.tracked_targets = 8;
    perception.priority_targets = 0;
    perception.remembered_targets = 2;

    scene.world.movement.dependencies_per_body = 1;

    if let Some(geometry) = &options.level {
        let level = geometry.level()?;
        let ground = LevelGround::new(&level, &BodyDef::default(), &scene.world.movement.limits, agents)?;
        scene.geometry = geometry.clone();
        scene.level = Some(level);
        scene.viewers =
            [[0.3, 0.3], [0.7, 0.3], [0.3, 0.7], [0.7, 0.7]].map(|share| ground.landmark(share)).into();
        scene.ground = Some(Box::new(ground));
    } else {
        let town = Town::new(agents, scene.seed);
        scene.geometry = town.geometry();
        scene.viewers = town.viewers().into();
        scene.ground = Some(Box::new(town));
    }
    Ok(scene)
}
