//! Recordings, and the search for where two runs part.

mod recorder;
mod recording;

pub use recorder::Recorder;
pub use recording::{Divergence, Recording};
