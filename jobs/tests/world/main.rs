//! The world's core: agents, the host's own jobs, and rollback.

mod agents;
#[path = "../support/allocators.rs"]
mod allocators;
mod alone;
mod arenas;
mod float_modes;
mod host_jobs;
mod level_edits;
mod memory;
mod random_calls;
mod removal;
mod rollback;
mod yard;
