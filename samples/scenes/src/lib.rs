//! Scene files, generated levels and routes.

mod geometry;
mod random;
mod town;

pub use geometry::Geometry;
pub use random::Random;
pub use town::{Building, Doorway, Town};
