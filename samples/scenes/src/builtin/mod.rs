//! The scenes that need no file. Each is a module with one function, listed in [`BUILTINS`].

mod cover;
mod crossing;
mod doorway;
mod hide_and_seek;
mod horde;
mod shuttle;
mod town;
mod town_full;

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
pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "town",
        about: "The reference workload: two factions wander among houses",
        scene: town::scene,
    },
    Builtin {
        name: "town-full",
        about: "The town with cover points, a baked field for them, and moving doors",
        scene: town_full::scene,
    },
    Builtin {
        name: "hide-and-seek",
        about: "12 hiders keep to 104 cover points while 2 guards patrol",
        scene: hide_and_seek::scene,
    },
    Builtin { name: "horde", about: "Bots chase players through houses and open land", scene: horde::scene },
    Builtin { name: "doorway", about: "A crowd passes a door two bodies wide", scene: doorway::scene },
    Builtin { name: "crossing", about: "Four crowds pass through each other", scene: crossing::scene },
];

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
