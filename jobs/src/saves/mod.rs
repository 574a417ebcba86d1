//! Snapshots, and their saved form. docs/rollback.md has the format.

mod context;
mod host;
mod snapshot;
mod v1;

pub(crate) use context::{Context, Fingerprints};
pub(crate) use host::load_host_buffers;
pub use snapshot::Snapshot;
