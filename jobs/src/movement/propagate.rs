//! The sequential pass: a body that goes back takes with it everyone who was stepping into its place.
//!
//! It visits each dependency at most twice, and threads its work lists through the dependencies themselves. So it
//! takes linear time, with no recursion, no memory of its own and no cap.

use super::MovementStats;
use super::collide::{Dependency, Fate};
use crate::JobDef;
use crate::stages::Buffers;

/// Lists hold an index plus one.
const END: u32 = 0;

pub(crate) fn propagate_job(name: &str, buffers: &Buffers) -> JobDef {
    let movement = buffers.movement;
    JobDef::new(name)
        .reads_list(movement.collided)
        .writes(movement.fates)
        .writes(movement.dependencies)
        .appends(movement.propagated)
        .once(move |job, frame| {
            let counts = movement.collided.segments(job, frame.stamp);
            let used = counts.enumerate().flat_map(|(chunk, counters)| {
                let first = chunk * movement.dependencies_per_chunk;
                first..first + counters.first().map_or(0, |counters| counters.dependencies as usize)
            });
            let counters = propagate(job.write(movement.fates), job.write(movement.dependencies), used);
            job.set_items(counters.propagated as usize);
            movement.propagated.writer(job, frame.stamp).push(counters);
        })
}

fn propagate(
    fates: &mut [Fate],
    dependencies: &mut [Dependency],
    used: impl Iterator<Item = usize>,
) -> MovementStats {
    // A dependency on a body that has gone back is broken already. The others wait in their leader's list.
    let mut broken = END;
    for index in used {
        let (dependency, entry) = (&mut dependencies[index], index as u32 + 1);
        let leader = &mut fates[dependency.link as usize];
        if leader.has(Fate::SENT_BACK) {
            dependency.link = core::mem::replace(&mut broken, entry);
        } else {
            dependency.link = core::mem::replace(&mut leader.0, entry);
        }
    }

    let mut counters = MovementStats::default();
    while broken != END {
        let (mut wave, before) = (core::mem::replace(&mut broken, END), counters.propagated);
        while wave != END {
            let Dependency { follower, link } = dependencies[wave as usize - 1];
            wave = link;
            let fate = &mut fates[follower as usize];
            if fate.has(Fate::SENT_BACK) {
                continue;
            }
            counters.propagated += 1;
            let mut waiting = core::mem::replace(&mut fate.0, Fate::SENT_BACK) & Fate::LIST;
            while waiting != END {
                let next = core::mem::replace(&mut dependencies[waiting as usize - 1].link, broken);
                (broken, waiting) = (waiting, next);
            }
        }
        counters.propagation_depth += u32::from(counters.propagated > before);
    }
    counters
}
