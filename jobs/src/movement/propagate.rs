//! The sequential pass: a body that goes back takes with it everyone who was stepping into its place.
//!
//! It visits each dependency at most twice, and threads its work lists through the dependencies themselves. So it
//! takes linear time, with no recursion, no memory of its own and no cap.

use super::collide::{Dependency, Outcome};
use super::{Movement, MovementStats};
use crate::inputs::StageJob;

/// Lists hold an index plus one.
const END: u32 = 0;

impl Movement {
    pub fn propagate_job(self) -> StageJob {
        let movement = self.state;
        StageJob::default()
            .reads_list(movement.collided)
            .writes(movement.outcomes)
            .writes(movement.dependencies)
            .appends(movement.propagated)
            .once(move |job, frame| {
                let counts = movement.collided.segments(job, frame.stamp);
                let used = counts.enumerate().flat_map(|(chunk, counters)| {
                    let first = chunk * movement.dependencies_per_chunk;
                    first..first + counters.first().map_or(0, |counters| counters.dependencies as usize)
                });
                let counters =
                    propagate(job.write(movement.outcomes), job.write(movement.dependencies), used);
                job.set_items(counters.propagated as usize);
                movement.propagated.writer(job, frame.stamp).push(counters);
            })
    }
}

fn propagate(
    outcomes: &mut [Outcome],
    dependencies: &mut [Dependency],
    used: impl Iterator<Item = usize>,
) -> MovementStats {
    // A dependency on a body that has gone back is broken already. The others wait in their leader's list.
    let mut broken = END;
    for index in used {
        let (dependency, entry) = (&mut dependencies[index], index as u32 + 1);
        let leader = &mut outcomes[dependency.link as usize];
        if leader.has(Outcome::SENT_BACK) {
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
            let outcome = &mut outcomes[follower as usize];
            if outcome.has(Outcome::SENT_BACK) {
                continue;
            }
            counters.propagated += 1;
            let mut waiting = core::mem::replace(&mut outcome.0, Outcome::SENT_BACK) & Outcome::LIST;
            while waiting != END {
                let next = core::mem::replace(&mut dependencies[waiting as usize - 1].link, broken);
                (broken, waiting) = (waiting, next);
            }
        }
        counters.propagation_depth += u32::from(counters.propagated > before);
    }
    counters
}
