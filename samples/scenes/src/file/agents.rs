//! The `[[agent]]` and `[[crowd]]` tables of a scene file.

use glam::Vec3;
use throng::{AgentDef, BodyDef, MAX_AGENTS, SightDef, TargetDef, TargetPoints, World};

use super::factions::Factions;
use super::parts::Parts;
use super::settings::keys;
use super::values::{File, Source, Value};
use crate::error::SceneError;
use crate::scene::{Crowd, Scene, SceneAgent};

/// On a body of the default height: the head and the waist.
const TARGET_POINTS: [f32; 2] = [1.7, 1.0];
const DEFAULT_COUNT: u64 = 100;

/// Reads the factions, agents and crowds. `trial` is an empty world in which each definition is tried.
pub(super) fn read(
    root: Value<'_>,
    file: File<'_>,
    parts: &Parts,
    scene: &mut Scene,
    trial: &mut World,
) -> Result<(), SceneError> {
    let mut factions = Factions::read(root.get("factions"))?;
    let shared =
        [&["faction", "facing", "sight", "target", "target_points", "visibility", "goal"], keys::<BodyDef>()]
            .concat();
    if let Some(inline) = root.get("agent").filter(|_| parts.agent_count > 0) {
        return Err(inline.error("it is defined here, and again by `[[agent]]` tables"));
    }
    if parts.agent_count > MAX_AGENTS as usize {
        return Err(file.error(0, format!("more than the limit of {MAX_AGENTS} agents")));
    }
    let no_room = |_| file.error(0, format!("there is no memory for {} agents", parts.agent_count));
    scene.agents.try_reserve_exact(parts.agent_count).map_err(no_room)?;
    let known = [&["position", "path"], &shared[..]].concat();
    let mut read_agents = |root: Value<'_>| {
        for table in root.tables("agent", &known)? {
            scene.agents.push(agent(table, &mut factions, trial)?);
        }
        Ok::<_, SceneError>(())
    };
    read_agents(root)?;
    for batch in &parts.agents {
        let source = Source::new(file, batch);
        read_agents(Value::root(&source, &source.parse()?))?;
    }
    for table in root.tables("crowd", &[&["count"], &shared[..]].concat())? {
        let def = definition(table, trial)?.faction(factions.of(table)?);
        let count =
            table.get("count").map_or(Ok(DEFAULT_COUNT), |count| count.whole(0..=MAX_AGENTS.into()))?;
        scene.crowds.push(Crowd { goal: goal(table, &def)?, def, count: count as usize });
    }
    scene.factions = factions.finish()?;
    Ok(())
}

fn agent(table: Value<'_>, factions: &mut Factions<'_>, trial: &mut World) -> Result<SceneAgent, SceneError> {
    let def = definition(table, trial)?.faction(factions.of(table)?);
    let path = table.get("path").map_or(Ok(Vec::new()), |path| path.list("a list of points"))?;
    if let Some(first) = path.first().filter(|_| def.body.is_some_and(|body| body.host_moved)) {
        return Err(first.error("a `host_moved` body does not walk"));
    }
    let goal = goal(table, &def)?;
    let path = path.iter().map(Value::point).collect::<Result<_, _>>()?;
    Ok(SceneAgent { def, path, goal })
}

fn definition(table: Value<'_>, trial: &mut World) -> Result<AgentDef, SceneError> {
    let refused = |error| table.refused(error);
    let body: BodyDef = table.pick()?;
    let mut def = AgentDef::default().body(body);
    def.position = table.get("position").map_or(Ok(def.position), |position| position.point())?;
    def.facing = table.get("facing").map_or(Ok(def.facing), |facing| facing.point())?;
    def.visibility = table.get("visibility").map_or(Ok(def.visibility), Value::read)?;
    let agent = trial.spawn(&def).map_err(refused)?;

    def.sight = sight(table.get("sight"))?;
    def.target = target(table)?;
    def.sight.map_or(Ok(()), |sight| trial.set_sight(agent, &sight)).map_err(refused)?;
    def.target.map_or(Ok(()), |target| trial.set_target(agent, &target)).map_err(refused)?;
    trial.despawn(agent)?;
    Ok(def)
}

fn goal(table: Value<'_>, def: &AgentDef) -> Result<Option<Vec3>, SceneError> {
    let Some(goal) = table.get("goal") else { return Ok(None) };
    if table.get("path").is_some() {
        return Err(goal.error("give `path` or `goal`, not both"));
    }
    if def.body.is_some_and(|body| body.host_moved) {
        return Err(goal.error("a `host_moved` body does not walk"));
    }
    goal.point().map(Some)
}

fn sight(value: Option<Value<'_>>) -> Result<Option<SightDef>, SceneError> {
    Ok(match value.map(|value| (value, value.flag())) {
        Some((_, Some(false))) => None,
        Some((table, None)) => Some(table.read()?),
        _ => Some(SightDef::default()),
    })
}

fn target(table: Value<'_>) -> Result<Option<TargetDef>, SceneError> {
    let points = table.get("target_points");
    let heights = points.map_or(Ok(TARGET_POINTS.to_vec()), Value::read)?;
    let settings = table.get("target");
    if heights.is_empty() {
        return settings.map_or(Ok(None), |it| Err(it.error("there is none with `target_points = []`")));
    }
    let mut target = settings.map_or(Ok(TargetDef::default()), Value::read)?;
    let place = if points.is_some() { TargetPoints::heights } else { TargetPoints::of_body };
    target.points = place(&heights).map_err(|error| points.unwrap_or(table).error(error))?;
    Ok(Some(target))
}
