//! Snapshots, recordings and the search for where two runs part.

mod context;
mod recorder;
mod recording;
mod snapshot;

pub use recorder::Recorder;
pub use recording::{Divergence, Recording};
pub use snapshot::Snapshot;
