//! What the scenes with cover points share.

use glam::Vec3;
use throng::{CoverDef, World};
use throng_bake::fields::{BakeDef, bake};

use crate::SceneError;

/// `count` of the points, taken at even steps; all of them if there are fewer.
pub(super) fn thinned(points: &[Vec3], count: usize) -> Vec<Vec3> {
    let count = count.min(points.len()) as u64;
    (0..count).map(|step| points[(step * points.len() as u64 / count) as usize]).collect()
}

/// Adds cover points, and bakes a field for them if one is defined.
pub(super) fn add_cover(
    world: &mut World,
    points: &[Vec3],
    field: Option<BakeDef>,
) -> Result<(), SceneError> {
    for &point in points {
        world.add_cover(&CoverDef::at(point))?;
    }
    let Some(mut def) = field.filter(|_| !points.is_empty()) else { return Ok(()) };
    if cfg!(target_family = "wasm") {
        def.threads = 1;
    }
    let rules = &world.def().blackboard.cover;
    let sources: Vec<Vec3> = points.iter().flat_map(|&point| rules.sources(point)).collect();
    // The range is measured between feet, and the lines run between heads.
    let field = bake(world.level(), &sources, &def.range(rules.threat_range + 2.0)).map_err(|error| {
        SceneError::Invalid(format!("the cover points' field could not be baked: {error}"))
    })?;
    Ok(world.set_field(field)?)
}
