//! The runtime, through its public API.

mod arenas;
mod executors;
mod graphs;
mod snapshots;
mod tables;
