//! The peers and workloads that the benchmarks share.

pub mod characters;

pub mod avoidance;
#[cfg(feature = "embree")]
pub mod embree;
pub mod fields;
pub mod levels;
pub mod rays;
pub mod sight;
