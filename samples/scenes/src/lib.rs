//! Scene files, generated levels and routes, shared by throng's command, tests and benchmarks.

mod error;
mod geometry;
mod ground;
mod random;
mod town;
mod walk_map;

pub use error::SceneError;
pub use geometry::Geometry;
pub use ground::Ground;
pub use random::Random;
pub use town::{Building, Doorway, Town};
pub use walk_map::{FlowField, WalkDef, WalkMap};
