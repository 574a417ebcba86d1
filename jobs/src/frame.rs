//! The frame: every built-in job, and what it waits for.
//!
//! The movement branch and the sight branch both read the positions that the frame started with,
//! so they overlap. Among ready jobs the one listed first runs first.

use alloc::vec;
use alloc::vec::Vec;

use crate::JobDef;
use crate::stages::Buffers;

/// Runs alone, before every other job, because it moves rows.
pub(crate) const FIRST_JOB: &str = "rows.reorder";

pub(crate) fn jobs(buffers: &Buffers) -> Vec<JobDef> {
    let mut jobs = vec![crate::agents::reorder_job(FIRST_JOB, buffers)];
    jobs.push(buffers.obstacles.refit_job().after(FIRST_JOB));

    // lod, movement

    let sight = buffers.sight;
    jobs.extend(sight.target_jobs(FIRST_JOB));
    jobs.extend([
        sight.schedule_job().after(FIRST_JOB),
        sight.cull_job().after("sight.targets").after("sight.schedule"),
        sight.budget_job().after("sight.cull"),
        sight.rays_job().after("sight.budget"),
        sight.memory_job().after("sight.rays"),
        sight.queries_job(),
        sight.finish_job().after("sight.memory").after("sight.queries"),
    ]);

    // blackboard

    // commit

    jobs.shrink_to_fit();
    jobs
}
