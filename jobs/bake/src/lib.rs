//! Offline work for throng: level import, navigation meshes, cover points and visibility fields.

pub mod cover;
pub mod fields;
pub mod import;
pub mod nav;
