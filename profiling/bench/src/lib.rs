//! The peers and workloads that the benchmarks share.

#[cfg(feature = "embree")]
pub mod embree;
pub mod levels;
pub mod rays;
