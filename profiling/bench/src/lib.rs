//! The peers and workloads that the benchmarks share.

pub mod avoidance;
pub mod characters;
#[cfg(feature = "embree")]
pub mod embree;
pub mod fields;
pub mod levels;
pub mod rays;
pub mod sight;
