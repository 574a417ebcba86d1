//! The runtime, through its public API.

mod executors;
mod graphs;
mod snapshots;
mod tables;
