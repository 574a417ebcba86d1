//! Snapshots, and their saved form.

mod context;
mod snapshot;

pub(crate) use context::Context;
pub use snapshot::Snapshot;
