//! Profilers for throng: Tracy, frame statistics and timelines.
//!
//! Each is a [`Profiler`](throng_runtime::Profiler), to be given to `World::set_profiler`.
//! A [`Recorder`] needs no viewer: it gives a [`Summary`] of every frame and a [`Timeline`] of the
//! latest ones. [`Both`] feeds two profilers at once.

mod both;
mod chrome;
mod histogram;
mod history;
mod predict;
mod recorder;
mod shape;
mod summary;
mod timeline;
mod totals;
mod zone_log;

pub use both::Both;
pub use chrome::write_chrome_trace;
pub use recorder::{Recorder, RecorderDef};
pub use summary::{JobSummary, Percentiles, Summary, WorkerSummary};
pub use timeline::{Span, Timeline, predicted_speedup};
