//! Runs the examples in the README and the manual as tests.
#![cfg(doctest)]

#[doc = include_str!("../../../README.md")]
mod readme {}
#[doc = include_str!("../../../docs/baking-ground.md")]
mod baking_ground {}
#[doc = include_str!("../../../docs/extending.md")]
mod extending {}
#[doc = include_str!("../../../docs/fields.md")]
mod fields {}
#[doc = include_str!("../../../docs/host-jobs.md")]
mod host_jobs {}
#[doc = include_str!("../../../docs/levels.md")]
mod levels {}
#[doc = include_str!("../../../docs/perception.md")]
mod perception {}
#[doc = include_str!("../../../docs/porting.md")]
mod porting {}
#[doc = include_str!("../../../docs/profiling.md")]
mod profiling {}
#[doc = include_str!("../../../docs/queries.md")]
mod queries {}
#[doc = include_str!("../../../docs/replay.md")]
mod replay {}
#[doc = include_str!("../../../docs/rollback.md")]
mod rollback {}
#[doc = include_str!("../../../docs/routes.md")]
mod routes {}
