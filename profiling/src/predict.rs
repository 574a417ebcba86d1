//! Schedules a recorded frame again, on another number of cores.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use throng_runtime::JobInfo;

use crate::Span;

/// Nanoseconds until the last chunk ends. As in the runtime, a free core takes the next chunk of
/// the earliest job that is ready.
pub(crate) fn makespan_ns(jobs: &[JobInfo], spans: &[Span], cores: usize) -> u64 {
    // Each job's chunks, last first, so that `pop` gives the next.
    let mut waiting = vec![Vec::new(); jobs.len()];
    let mut by_start: Vec<&Span> = spans.iter().collect();
    by_start.sort_by_key(|span| Reverse(span.start_ns));
    for span in by_start {
        if let Some(chunks) = span.job.and_then(|job| waiting.get_mut(job.index())) {
            chunks.push(span.nanos());
        }
    }
    // A job without a span still passes its predecessors' order on.
    waiting.iter_mut().filter(|chunks| chunks.is_empty()).for_each(|chunks| chunks.push(0));

    let mut unfinished: Vec<usize> = waiting.iter().map(Vec::len).collect();
    let mut running = BinaryHeap::new();
    let mut now = 0;
    loop {
        for (job, chunks) in waiting.iter_mut().enumerate() {
            let is_done = |before: &throng_runtime::JobId| unfinished.get(before.index()) == Some(&0);
            if chunks.is_empty() || !jobs[job].after.iter().all(is_done) {
                continue;
            }
            while running.len() < cores.max(1)
                && let Some(nanos) = chunks.pop()
            {
                running.push(Reverse((now + nanos, job)));
            }
        }
        let Some(Reverse((end, job))) = running.pop() else { return now };
        now = end;
        unfinished[job] -= 1;
    }
}
