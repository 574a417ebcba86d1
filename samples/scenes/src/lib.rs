//! Scene files, generated levels and routes, shared by throng's command, tests and benchmarks.
//!
//! A [`Scene`] comes from [`builtin`] or from a file, and a [`Simulation`] runs it. Without the default
//! `files` feature the crate reads no scene files and needs no TOML parser.

mod builtin;
mod courtyard;
mod crowds;
mod error;
#[cfg(feature = "files")]
mod file;
mod geometry;
mod goals;
mod ground;
mod level_ground;
mod occupancy;
mod random;
mod scene;
mod simulation;
mod town;
mod trips;

pub use builtin::{BUILTINS, Builtin, builtin};
pub use courtyard::Courtyard;
pub use error::SceneError;
#[cfg(feature = "files")]
pub use file::{MAX_SCENE_BYTES, SCENE_VERSION, load_scene, parse_scene};
pub use geometry::Geometry;
pub use ground::Ground;
pub use level_ground::LevelGround;
pub use random::Random;
pub use scene::{Crowd, Scene, SceneAgent, SceneFaction, SceneOptions, Script};
pub use simulation::Simulation;
pub use town::{Building, Doorway, Town};
pub use trips::Trip;
