//! The scenes that need no file. Each is a module with one function, listed in [`BUILTINS`].

mod town;

use crate::error::{SceneError, suggest};
use crate::scene::{Scene, SceneOptions, check_agent_count};

/// A built-in scene.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    /// What [`builtin`] and the command call it.
    pub name: &'static str,
    /// One line on what it shows.
    pub about: &'static str,
    scene: fn(&SceneOptions) -> Result<Scene, SceneError>,
}

/// Every built-in scene.
pub const BUILTINS: &[Builtin] = &[Builtin {
    name: "town",
    about: "The reference workload: two factions wander among houses",
    scene: town::scene,
}];

/// Describes the built-in scene called `name`.
pub fn builtin(name: &str, options: &SceneOptions) -> Result<Scene, SceneError> {
    let found =
        BUILTINS.iter().find(|builtin| builtin.name == name).ok_or_else(|| SceneError::UnknownScene {
            name: name.to_owned(),
            hint: suggest(name, BUILTINS.iter().map(|builtin| builtin.name)),
        })?;
    check_agent_count(options.agents.unwrap_or(0))?;
    (found.scene)(options)
}
