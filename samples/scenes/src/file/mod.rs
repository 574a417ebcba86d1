//! Scene files. docs/scenes.md describes the format.

mod agents;
mod factions;
mod links;
mod parts;
mod settings;
mod values;

use std::path::Path;

use throng::controller::CharacterLimits;
use throng::{MAX_DT, MovementDef, PerceptionDef, SightBudget, World, WorldDef};
use throng_bake::import::{ImportError, ImportOptions, UpAxis, decode_text, load_level, read_file};

use self::parts::{MAX_PART_BYTES, MAX_PART_TABLES};
use self::settings::keys;
use self::values::{File, Source, Value};
use crate::error::SceneError;
use crate::scene::{Scene, SceneOptions};

/// The newest version of the scene format.
pub const SCENE_VERSION: u64 = 1;
/// The largest scene file.
pub const MAX_SCENE_BYTES: u64 = 64 << 20;

const KEYS: [&str; 11] = [
    "version",
    "level",
    "level_scale",
    "level_up",
    "dt",
    "seed",
    "factions",
    "viewer",
    "agent",
    "crowd",
    "link",
];
/// The tables that are parts of a [`WorldDef`].
const STAGES: [&str; 5] = ["perception", "movement", "routes", "lod", "blackboard"];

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
    let whole = File { path: file, text: &text };
    let parts = parts::split(&text).map_err(|offset| whole.error(offset, part_too_large()))?;
    let source = Source::new(whole, &parts.rest);
    let document = source.parse()?;
    let root = Value::root(&source, &document);
    check_version(&root)?;
    let root = root.table(&[&KEYS[..], &STAGES].concat())?;

    let mut scene = Scene { sources: vec![file.to_owned()], ..Scene::default() };
    scene.dt = root.get("dt").map_or(Ok(scene.dt), |dt| dt.number(1.0e-6..=MAX_DT))?;
    let seed = root.get("seed").map_or(Ok(0), |seed| seed.whole(0..=u64::MAX))?;
    scene.seed = options.seed.unwrap_or(seed);
    for table in STAGES.iter().filter_map(|key| root.get(key)) {
        read_stage(table, &mut scene.world)?;
    }
    if let Some(cover) = root.get("blackboard").and_then(|table| table.get("cover")) {
        scene.warnings.push(cover.error("it has no effect, as the scene has no cover points").to_string());
    }

    let mut trial = scene.world.clone();
    trial.capacity.agents = 1;
    let mut trial = World::new(&trial)?;
    for viewer in root.tables("viewer", &["position"])? {
        scene.viewers.push(viewer.get("position").map_or(Ok(glam::Vec3::ZERO), |position| position.point())?);
        trial.set_viewers(&scene.viewers).map_err(|error| viewer.refused(error))?;
    }
    agents::read(root, whole, &parts, &mut scene, &mut trial)?;
    scene.links = links::read(root)?;
    options.agents.map_or(Ok(()), |total| scene.scale_crowds(total))?;
    read_level(root, file, options, &mut scene)?;
    let has_goals =
        scene.agents.iter().any(|it| it.goal.is_some()) || scene.crowds.iter().any(|it| it.goal.is_some());
    if let Some(links) = root.get("link").filter(|_| !has_goals || scene.geometry.triangles.is_empty()) {
        scene.warnings.push(links.error("it has no effect without a level and a goal").to_string());
    }
    Ok(scene)
}

fn part_too_large() -> String {
    format!(
        "more than the limit of {} MiB or {MAX_PART_TABLES} tables, in one `[[agent]]` or outside them all; \
         give each agent its own `[[agent]]` header, and check that every bracket is closed",
        MAX_PART_BYTES >> 20
    )
}

/// Comes first, because a later version may have keys that this one does not know.
fn check_version(root: &Value<'_>) -> Result<(), SceneError> {
    match root.get("version") {
        Some(version) if version.whole(1..=u32::MAX.into())? > SCENE_VERSION => Err(version.error(
            format_args!("the file needs a newer throng; this one reads up to version {SCENE_VERSION}"),
        )),
        _ => Ok(()),
    }
}

fn read_stage(table: Value<'_>, world: &mut WorldDef) -> Result<(), SceneError> {
    // The keys of `part` stand in the stage's own table.
    let flat = |own: &[&'static str], part: &str, inner: &[&'static str]| {
        table.table(&inner.iter().chain(own).copied().filter(|&key| key != part).collect::<Vec<_>>())
    };
    match table.key {
        "perception" => {
            let budgets = keys::<SightBudget>();
            world.perception = flat(keys::<PerceptionDef>(), "budget", budgets)?.pick()?;
            match budgets.iter().filter(|key| table.get(key).is_some()).collect::<Vec<_>>()[..] {
                [] => {}
                [_] => world.perception.budget = table.pick()?,
                [one, other, ..] => {
                    return Err(table.error(format_args!("give `{one}` or `{other}`, not both")));
                }
            }
        }
        "movement" => {
            world.movement = flat(keys::<MovementDef>(), "limits", keys::<CharacterLimits>())?.pick()?;
            world.movement.limits = table.pick()?;
        }
        "routes" => world.routes = table.read()?,
        "lod" => world.lod = table.read()?,
        _ => world.blackboard = table.read()?,
    }
    world.memory_needs().map(drop).map_err(|error| table.refused(error))
}

fn read_level(
    root: Value<'_>,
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
