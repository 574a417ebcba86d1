//! The peers and workloads that the benchmarks share.

pub mod characters;

#[cfg(feature = "embree")]
pub mod embree;
pub mod levels;
pub mod rays;
