//! Scene files. docs/scenes.md describes the format.

mod agents;
mod factions;
mod values;

use std::path::Path;

use throng::{MAX_DT, SightBudget, World, WorldDef};
use throng_bake::import::{ImportError, ImportOptions, UpAxis, decode_text, load_level, read_file};

use self::values::{Source, Table, Value};
use crate::error::SceneError;
use crate::scene::{Scene, SceneOptions};

/// The newest version of the scene format.
pub const SCENE_VERSION: u64 = 1;
/// The largest scene file.
pub const MAX_SCENE_BYTES: u64 = 64 << 20;

const KEYS: [&str; 12] = [
    "version",
    "level",
    "level_scale",
    "level_up",
    "dt",
    "seed",
    "perception",
    "movement",
    "factions",
    "viewer",
    "agent",
    "crowd",
];

/// Reads a scene file, and the level that it names unless `options` has one.
pub fn load_scene(path: impl AsRef<Path>, options: &SceneOptions) -> Result<Scene, SceneError> {
    let path = path.as_ref();
    parse_scene(&read_file(path, MAX_SCENE_BYTES)?, path, options)
}

/// Reads a scene from memory. `file` names it in errors, and its level is looked for beside `file`.
///
/// ```
/// use throng_scenes::{SceneOptions, parse_scene};
///
/// let read = |text: &str| parse_scene(text.as_bytes(), "yard.toml".as_ref(), &SceneOptions::default());
/// assert_eq!(read("[[crowd]]\ncount = 50")?.agent_count(), 50);
/// let error = read("[[crowd]]\ncuont = 50").err().unwrap().to_string();
/// assert!(error.starts_with("yard.toml: line 2: unknown key `cuont` in `crowd`; did you mean `count`?"));
/// # Ok::<(), throng_scenes::SceneError>(())
/// ```
pub fn parse_scene(bytes: &[u8], file: &Path, options: &SceneOptions) -> Result<Scene, SceneError> {
    let text = decode_text(bytes).map_err(|mut error: ImportError| {
        error.file = Some(file.to_owned());
        error
    })?;
    let source = Source { file, text: &text };
    let document = source.parse()?;
    let root = Value::root(source, &document);
    check_version(&root)?;
    let root = root.table(&KEYS)?;

    let mut scene = Scene { sources: vec![file.to_owned()], ..Scene::default() };
    root.set(&mut scene.dt, "dt", 1.0e-6..=MAX_DT)?;
    let seed = root.get("seed").map_or(Ok(0), |seed| seed.whole(0..=u64::MAX))?;
    scene.seed = options.seed.unwrap_or(seed);
    root.get("perception").map_or(Ok(()), |table| read_perception(table, &mut scene.world))?;
    root.get("movement").map_or(Ok(()), |table| read_movement(table, &mut scene.world))?;

    let mut trial = scene.world.clone();
    trial.capacity.agents = 1;
    let mut trial = World::new(&trial)?;
    for viewer in root.tables("viewer", &["position"])? {
        scene.viewers.push(viewer.get("position").map_or(Ok(glam::Vec3::ZERO), |position| position.point())?);
        trial.set_viewers(&scene.viewers).map_err(|error| viewer.refused(error))?;
    }
    agents::read(&root, &mut scene, &mut trial)?;
    options.agents.map_or(Ok(()), |total| scene.scale_crowds(total))?;
    read_level(&root, file, options, &mut scene)?;
    Ok(scene)
}

/// Comes first, because a later version may have keys that this one does not know.
fn check_version(root: &Value<'_>) -> Result<(), SceneError> {
    match root.entries()?.into_iter().find(|entry| entry.key == "version") {
        Some(version) if version.whole(1..=u32::MAX.into())? > SCENE_VERSION => Err(version.error(
            format_args!("the file needs a newer throng; this one reads up to version {SCENE_VERSION}"),
        )),
        _ => Ok(()),
    }
}

fn read_perception(value: Value<'_>, world: &mut WorldDef) -> Result<(), SceneError> {
    let table =
        value.table(&["max_age_frames", "rays_per_frame", "tracked_targets", "remembered_targets"])?;
    let count = |key| {
        table.get(key).map(|value| value.whole(0..=u32::MAX.into()).map(|count| count as u32)).transpose()
    };
    let perception = &mut world.perception;
    perception.budget = match (count("max_age_frames")?, count("rays_per_frame")?) {
        (Some(_), Some(_)) => return Err(value.error("give `max_age_frames` or `rays_per_frame`, not both")),
        (Some(frames), None) => SightBudget::MaxAgeFrames(frames),
        (None, Some(rays)) => SightBudget::RaysPerFrame(rays),
        (None, None) => perception.budget,
    };
    perception.tracked_targets = count("tracked_targets")?.unwrap_or(perception.tracked_targets);
    perception.remembered_targets = count("remembered_targets")?.unwrap_or(perception.remembered_targets);
    world.memory_needs().map(drop).map_err(|error| table.refused(error))
}

fn read_movement(value: Value<'_>, world: &mut WorldDef) -> Result<(), SceneError> {
    let table = value.table(&["max_slope_degrees", "step_height", "gravity"])?;
    let limits = &mut world.movement.limits;
    table.set(&mut limits.max_slope_degrees, "max_slope_degrees", 0.0..=90.0)?;
    table.set(&mut limits.step_height, "step_height", 0.0..=1000.0)?;
    table.set(&mut limits.gravity, "gravity", 0.0..=1000.0)?;
    world.memory_needs().map(drop).map_err(|error| table.refused(error))
}

fn read_level(
    root: &Table<'_>,
    file: &Path,
    options: &SceneOptions,
    scene: &mut Scene,
) -> Result<(), SceneError> {
    let mut import = ImportOptions::default();
    if let Some(scale) = root.get("level_scale") {
        let positive = scale.real().filter(|&scale| scale > 0.0 && scale.is_finite());
        import.scale = positive.ok_or_else(|| scale.expected("a positive number"))?;
    }
    if let Some(up) = root.get("level_up") {
        import.up = up.text()?.parse::<UpAxis>().map_err(|_| up.expected("\"y\" or \"z\""))?;
    }
    if let Some(level) = &options.level {
        scene.geometry = level.clone();
    }
    let Some(name) = root.get("level") else { return Ok(()) };
    let path = file.with_file_name("").join(name.text()?.replace('\\', "/"));
    if options.level.is_none() {
        let mut level = load_level(&path, &import).map_err(|error| name.error(error))?;
        scene.warnings.extend(level.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        scene.sources.append(&mut level.companions);
        scene.geometry = level.into();
    }
    scene.sources.push(path);
    Ok(())
}
