//! Offline work for throng: level import, and baking and training of visibility fields.

pub mod cover;
pub mod fields;
pub mod import;
