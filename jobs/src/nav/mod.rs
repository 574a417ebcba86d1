//! Walkable ground.

mod def;

pub use def::{LinkKind, MAX_AREAS, NavLink, NavMeshDef};
