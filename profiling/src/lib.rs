//! Profilers for throng: Tracy, frame statistics and timelines.
//!
//! Each is a [`Profiler`](throng_runtime::Profiler), to be given to `World::set_profiler`.
//! A [`FrameStats`] needs no viewer: it gives a [`Summary`] of every frame and a [`Timeline`] of the
//! latest ones. `Tracy`, behind the `tracy`, `tracy-remote` or `tracy-shared` feature, streams to Tracy's viewer.
//! [`Both`] feeds two profilers at once.

mod both;
mod chrome;
mod color;
mod frame_stats;
mod histogram;
mod history;
mod inner_spans;
mod predict;
mod shape;
mod summary;
mod timeline;
mod totals;
#[cfg(feature = "tracy-shared")]
mod tracy;
#[cfg(test)]
mod worked_example;
mod zone_log;

pub use both::Both;
pub use chrome::write_chrome_trace;
pub use color::stage_color;
pub use frame_stats::{FrameStats, FrameStatsDef};
pub use inner_spans::InnerSpan;
pub use summary::{JobSummary, Percentiles, Summary, WorkerSummary};
pub use throng_runtime::Detail;
pub use timeline::{Span, Timeline, predicted_speedup};
#[cfg(feature = "tracy-shared")]
pub use tracy::Tracy;
