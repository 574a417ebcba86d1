//! The world's core: agents, the host's own jobs, and rollback.

mod agents;
mod host_jobs;
mod rollback;
