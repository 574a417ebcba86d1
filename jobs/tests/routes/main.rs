//! Navigation meshes, and bodies that find their own way over them.

mod changes;
mod cover;
mod goals;
mod links;
mod meshes;
mod plan;
#[allow(dead_code)]
#[path = "../movement/rig.rs"]
mod rig;
mod state;
