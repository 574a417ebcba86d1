//! The frame: every built-in job, and what it waits for.
//!
//! The movement branch and the sight branch both read the positions that the frame started with,
//! so they overlap. Among ready jobs the one listed first runs first.

use alloc::vec;
use alloc::vec::Vec;

use crate::stages::Buffers;
use crate::{JobDef, blackboard, lod, movement};

/// Runs alone, before every other job, because it moves rows.
pub(crate) const FIRST_JOB: &str = "rows.reorder";

pub(crate) fn jobs(buffers: &Buffers) -> Vec<JobDef> {
    let mut jobs = vec![crate::agents::reorder_job(FIRST_JOB, buffers)];
    jobs.push(buffers.obstacles.refit_job().after(FIRST_JOB));

    jobs.extend([
        lod::scan_job("lod.scan", buffers).after(FIRST_JOB),
        lod::rank_job("lod.rank", buffers).after("lod.scan"),
        lod::tiers_job("lod.tiers", buffers).after("lod.rank"),
        movement::plan_job("movement.plan", buffers).after("lod.tiers"),
        movement::select_job("movement.select", buffers).after("movement.plan"),
    ]);
    jobs.extend(movement::grid_jobs(buffers, &[FIRST_JOB]));
    jobs.extend([
        movement::steer_job("movement.steer", buffers).after("movement.select").after("movement.grid"),
        movement::sweep_job("movement.sweep", buffers).after("movement.steer"),
        movement::collide_job("movement.collide", buffers).after("movement.sweep"),
        movement::propagate_job("movement.propagate", buffers).after("movement.collide"),
    ]);

    let sight = buffers.sight;
    jobs.extend(sight.target_jobs(FIRST_JOB));
    jobs.extend([
        sight.schedule_job().after(FIRST_JOB),
        sight.cull_job().after("sight.targets").after("sight.schedule"),
        sight.budget_job().after("sight.cull"),
        sight.rays_job().after("sight.budget").after("lod.scan"),
        sight.memory_job().after("sight.rays"),
        sight.queries_job(),
        sight.finish_job().after("sight.memory").after("sight.queries"),
    ]);

    jobs.extend([
        blackboard::mark_job("blackboard.mark", buffers).after("sight.rays"),
        blackboard::alerts_job("blackboard.alerts", buffers).after("sight.finish"),
        blackboard::merge_job("blackboard.merge", buffers)
            .after("blackboard.mark")
            .after("blackboard.alerts")
            .before("movement.commit"),
        blackboard::boost_job("blackboard.boost", buffers).after(FIRST_JOB).before("movement.commit"),
        blackboard::schedule_job("blackboard.schedule", buffers).after("blackboard.boost"),
        blackboard::check_job("blackboard.cover", buffers)
            .after("blackboard.schedule")
            .after("blackboard.merge"),
    ]);

    jobs.push(
        movement::commit_job("movement.commit", buffers).after("movement.propagate").after("sight.finish"),
    );

    jobs.shrink_to_fit();
    jobs
}
