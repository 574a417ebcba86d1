//! The C API of throng. `include/throng.h` is generated from this crate, and states the contract that
//! every function here relies on: pointers are null, or aligned and valid for their counts.
//!
//! Safe Rust could break that contract, so the modules are private. Rust sees only the opaque [`ThrongWorld`],
//! and calls the functions as C does, through an `unsafe extern "C"` block.
//!
//! ```compile_fail,E0603
//! let dangling = throng_c::pool::throng_pool_executor(None);
//! ```
#![no_std]
#![allow(unsafe_code, clippy::too_many_arguments)]
#![allow(dead_code, reason = "some enums and constants exist only for the header")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod agents;
mod blackboard;
mod conformance;
mod convert;
mod debug;
mod defs;
mod executor;
mod fields;
mod geometry;
mod host;
mod jobs;
mod level_edit;
mod lod;
mod movement;
mod nav;
mod obstacles;
mod physics;
mod pieces;
mod pool;
mod porting;
mod profiler;
mod queries;
mod rollback;
mod routes;
mod settings;
mod sight;
mod sightings;
mod space;
mod status;
mod trial;
mod types;
mod world;

pub use world::ThrongWorld;
