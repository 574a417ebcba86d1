//! The `[[agent]]` and `[[crowd]]` tables of a scene file.

use std::ops::RangeInclusive;

use throng::{AgentDef, BodyDef, MAX_AGENTS, SightDef, TargetDef, TargetPoints, World};

use super::factions::Factions;
use super::values::{Table, Value};
use crate::error::SceneError;
use crate::scene::{Crowd, Scene, SceneAgent};

const SHARED_KEYS: [&str; 6] = ["faction", "speed", "radius", "height", "sight", "target_points"];
const SIGHT_KEYS: [&str; 7] = [
    "range",
    "fov_degrees",
    "eye_height",
    "lose_range",
    "vertical_fov_degrees",
    "near_radius",
    "memory_seconds",
];
/// On a body of the default height: the head and the waist.
const TARGET_POINTS: [f32; 2] = [1.7, 1.0];
const DEFAULT_COUNT: u64 = 100;
/// The world has its own, narrower limits, and is asked too.
const ANY_SIZE: RangeInclusive<f32> = 0.0..=1.0e6;

/// Reads the factions, agents and crowds. `trial` is an empty world in which each definition is tried.
pub(super) fn read(root: &Table<'_>, scene: &mut Scene, trial: &mut World) -> Result<(), SceneError> {
    let mut factions = Factions::read(root.get("factions"))?;
    for table in root.tables("agent", &[&SHARED_KEYS[..], &["position", "facing", "path"]].concat())? {
        let def = definition(&table, &mut factions, trial)?;
        let path = table.get("path").map_or(Ok(Vec::new()), |path| path.list("a list of points"))?;
        scene.agents.push(SceneAgent { def, path: path.iter().map(Value::point).collect::<Result<_, _>>()? });
    }
    for table in root.tables("crowd", &[&SHARED_KEYS[..], &["count", "facing"]].concat())? {
        let count =
            table.get("count").map_or(Ok(DEFAULT_COUNT), |count| count.whole(0..=MAX_AGENTS.into()))?;
        scene.crowds.push(Crowd { def: definition(&table, &mut factions, trial)?, count: count as usize });
    }
    scene.factions = factions.finish()?;
    Ok(())
}

fn definition<'a>(
    table: &Table<'a>,
    factions: &mut Factions<'a>,
    trial: &mut World,
) -> Result<AgentDef, SceneError> {
    let mut def = AgentDef::default().faction(factions.of(table)?);
    def.position = table.get("position").map_or(Ok(def.position), |position| position.point())?;
    def.facing = table.get("facing").map_or(Ok(def.facing), |facing| facing.point())?;

    let mut body = BodyDef::default();
    table.set(&mut body.speed, "speed", ANY_SIZE)?;
    table.set(&mut body.radius, "radius", ANY_SIZE)?;
    table.set(&mut body.height, "height", ANY_SIZE)?;
    // Eyes and target points that the file leaves out move with the height.
    let stature = body.height / BodyDef::default().height;
    def.body = Some(body);
    def.sight = sight(table.get("sight"), stature)?;
    def.target = target(table, stature)?;

    let agent = trial.spawn(&def).map_err(|error| table.refused(error))?;
    trial.despawn(agent)?;
    Ok(def)
}

fn sight(value: Option<Value<'_>>, stature: f32) -> Result<Option<SightDef>, SceneError> {
    let mut sight = SightDef::default();
    sight.eye_height *= stature;
    let Some(value) = value else { return Ok(Some(sight)) };
    if let Some(sees) = value.flag() {
        return Ok(sees.then_some(sight));
    }
    let table = value.table(&SIGHT_KEYS)?;
    table.set(&mut sight.range, "range", ANY_SIZE)?;
    table.set(&mut sight.fov_degrees, "fov_degrees", 0.0..=360.0)?;
    table.set(&mut sight.eye_height, "eye_height", ANY_SIZE)?;
    table.set(&mut sight.near_radius, "near_radius", ANY_SIZE)?;
    table.set(&mut sight.memory_seconds, "memory_seconds", ANY_SIZE)?;
    let optional = |key| table.get(key).map(|value| value.number(ANY_SIZE)).transpose();
    sight.lose_range = optional("lose_range")?;
    sight.vertical_fov_degrees = optional("vertical_fov_degrees")?;
    Ok(Some(sight))
}

fn target(table: &Table<'_>, stature: f32) -> Result<Option<TargetDef>, SceneError> {
    let value = table.get("target_points");
    let heights = match value {
        Some(value) => value
            .list("a list of heights")?
            .iter()
            .map(|height| height.number(ANY_SIZE))
            .collect::<Result<_, _>>()?,
        None => TARGET_POINTS.map(|height| height * stature).to_vec(),
    };
    if heights.is_empty() {
        return Ok(None);
    }
    let mut target = TargetDef::default();
    let blamed = value.or(table.get("height")).unwrap_or(table.whole);
    target.points = TargetPoints::heights(&heights).map_err(|error| blamed.error(error))?;
    Ok(Some(target))
}
