//! The flags that choose and adjust a scene.

use std::path::PathBuf;

use anyhow::Context;
use throng::fields::FieldKind;
use throng_scenes::{BUILTINS, Scene, SceneOptions, Simulation, builtin, load_scene};

use crate::output::Files;
use crate::{console, flags};

#[derive(clap::Args)]
pub struct SceneFlags {
    /// A built-in scene or a scene file
    #[arg(default_value = "town", long_help = scene_help())]
    scene: PathBuf,
    /// Use this level (OBJ, glTF or GLB) in place of the scene's
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    #[command(flatten)]
    import: flags::Import,
    /// Scale the crowds so that there are this many agents in all
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    /// Seeds the generated level, placing and wandering [default: 0, or the scene file's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Bake a visibility field of this kind for the scene's cover points
    #[arg(long, value_name = "KIND", value_parser = flags::field_kind())]
    field: Option<FieldKind>,
}

fn scene_help() -> String {
    let lines = BUILTINS.iter().map(|scene| format!("\n  {:<15}{}", scene.name, scene.about));
    format!("A scene file, or a built-in scene:{}", lines.collect::<String>())
}

impl SceneFlags {
    pub fn name(&self) -> String {
        self.scene.display().to_string()
    }

    /// The scene and its level, without their folders.
    pub fn title(&self) -> String {
        let files = [Some(&self.scene), self.level.as_ref()].into_iter().flatten();
        files
            .map(|file| file.file_name().unwrap_or_default().to_string_lossy())
            .collect::<Vec<_>>()
            .join(" on ")
    }

    /// The arguments that give the same scene again, for a shell.
    pub fn arguments(&self) -> String {
        let flags = [
            ("--level", self.level.as_ref().map(|level| level.display().to_string())),
            ("--scale", self.import.scale.map(|scale| scale.to_string())),
            ("--up", self.import.up.map(|up| format!("{up:?}").to_lowercase())),
            ("--agents", self.agents.map(|agents| agents.to_string())),
            ("--seed", self.seed.map(|seed| seed.to_string())),
            ("--field", self.field.map(|field| field.name().to_owned())),
        ];
        let words = flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        let words: Vec<String> = [self.name()].into_iter().chain(words).collect();
        // Only a zero byte cannot be quoted, and no argument holds one.
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }

    /// Describes the scene, prints its warnings, and tells `files` what was read.
    pub fn load(&self, files: &mut Files) -> anyhow::Result<Scene> {
        let mut options = SceneOptions::default();
        options.agents = self.agents;
        options.seed = self.seed;
        options.field = self.field;
        if let Some(file) = &self.level {
            let level = self.import.load(file)?;
            files.reads(level.companions.iter().chain([file]));
            options.level = Some(level.into());
        }
        let name = self.name();
        let looks_like_a_file = self.scene.exists() || name.contains(['.', '/', '\\']);
        let scene = if looks_like_a_file && BUILTINS.iter().all(|scene| scene.name != name) {
            self.refuse_a_level_as_scene()?;
            load_scene(&self.scene, &options)?
        } else {
            builtin(&name, &options).with_context(|| self.label())?
        };
        files.reads(&scene.sources);
        scene.warnings.iter().for_each(console::warn);
        Ok(scene)
    }

    pub fn start(&self, scene: Scene) -> anyhow::Result<Simulation> {
        let simulation = Simulation::new(scene).with_context(|| self.label())?;
        let baked = self.field.is_none() || simulation.world().field().is_some();
        anyhow::ensure!(baked, "{}: --field needs cover points, and the scene has none", self.label());
        Ok(simulation)
    }

    fn label(&self) -> String {
        self.level
            .as_ref()
            .map_or_else(|| self.name(), |level| format!("{} on {}", self.name(), level.display()))
    }

    fn refuse_a_level_as_scene(&self) -> anyhow::Result<()> {
        let extension = self.scene.extension().unwrap_or_default();
        let is_level = ["obj", "gltf", "glb"].iter().any(|level| extension.eq_ignore_ascii_case(level));
        anyhow::ensure!(!is_level, "{0} is a level, not a scene; use --level {0}", self.name());
        Ok(())
    }
}
