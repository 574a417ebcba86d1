//! The peers and workloads that the benchmarks share.

pub mod avoidance;
pub mod baselines;
pub mod characters;
#[cfg(feature = "detour")]
pub mod detour;
#[cfg(feature = "embree")]
pub mod embree;
pub mod fields;
pub mod levels;
pub mod rapier;
pub mod rays;
pub mod run;
pub mod searches;
pub mod sight;
pub mod trips;
