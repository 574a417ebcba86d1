//! The C API of throng. `include/throng.h` is generated from this crate, and states the contract that
//! every function here relies on: pointers are null, or aligned and valid for their counts.
#![allow(unsafe_code, clippy::missing_safety_doc, clippy::too_many_arguments)]
// Fields that mirror a Rust type are documented there, and the header says so.
#![allow(missing_docs)]

mod convert;

pub mod agents;
pub mod blackboard;
pub mod debug;
pub mod defs;
pub mod executor;
pub mod fields;
pub mod geometry;
pub mod jobs;
pub mod lod;
pub mod movement;
pub mod physics;
pub mod porting;
pub mod profiler;
pub mod rollback;
pub mod settings;
pub mod sight;
pub mod sightings;
pub mod status;
pub mod types;
pub mod world;
