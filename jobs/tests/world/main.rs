//! The world's core: agents, the host's own jobs, and rollback.

mod agents;
mod alone;
mod arenas;
mod host_jobs;
mod random_calls;
mod removal;
mod rollback;
