//! Reduces a frame's spans to a few times for each job, and finds its longest chains.

use throng_runtime::{JobId, JobInfo};

use crate::Span;

/// One job in one frame. Times are nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct JobShape {
    pub(crate) chunks: u64,
    pub(crate) items: u64,
    pub(crate) work: u64,
    pub(crate) longest_chunk: u64,
    first_start: u64,
    last_end: u64,
    /// The longest chain that ends with this job, by elapsed time, and the job before it there.
    elapsed_chain: u64,
    previous: Option<JobId>,
    /// The same, were every chunk to have a core of its own.
    chunk_chain: u64,
}

impl JobShape {
    pub(crate) fn elapsed(&self) -> u64 {
        self.last_end.saturating_sub(self.first_start)
    }

    fn add(&mut self, span: &Span) {
        self.first_start = if self.chunks == 0 { span.start_ns } else { self.first_start.min(span.start_ns) };
        self.last_end = self.last_end.max(span.end_ns);
        self.chunks += 1;
        self.items += u64::from(span.items);
        self.work += span.nanos();
        self.longest_chunk = self.longest_chunk.max(span.nanos());
    }
}

#[derive(Debug, Default)]
pub(crate) struct Shape {
    pub(crate) jobs: Vec<JobShape>,
    /// The time in which no worker was inside a chunk.
    pub(crate) idle_ns: u64,
}

impl Shape {
    /// `spans` are sorted by their ends. Allocates only if the graph has grown.
    pub(crate) fn measure(&mut self, jobs: &[JobInfo], spans: &[Span], frame_ns: u64) {
        self.jobs.clear();
        self.jobs.resize(jobs.len(), JobShape::default());
        self.idle_ns = 0;
        let mut busy_from = frame_ns;
        for span in spans.iter().rev() {
            let Some(job) = span.job.and_then(|job| self.jobs.get_mut(job.index())) else { continue };
            job.add(span);
            self.idle_ns += busy_from.saturating_sub(span.end_ns);
            busy_from = busy_from.min(span.start_ns);
        }
        self.idle_ns += busy_from;
        self.find_chains(jobs);
    }

    /// For a frame known only by each job's elapsed time.
    pub(crate) fn measure_elapsed(&mut self, jobs: &[JobInfo], elapsed: impl Iterator<Item = u64>) {
        self.jobs =
            elapsed.take(jobs.len()).map(|last_end| JobShape { last_end, ..JobShape::default() }).collect();
        self.find_chains(jobs);
    }

    fn find_chains(&mut self, jobs: &[JobInfo]) {
        for (place, info) in jobs.iter().enumerate() {
            let (earlier, rest) = self.jobs.split_at_mut(place);
            let before = || info.after.iter().filter_map(|&id| Some((id, earlier.get(id.index())?)));
            let slowest = before().max_by_key(|(_, job)| job.elapsed_chain);
            let job = &mut rest[0];
            job.previous = slowest.map(|(id, _)| id);
            job.elapsed_chain = job.elapsed() + slowest.map_or(0, |(_, job)| job.elapsed_chain);
            job.chunk_chain = job.longest_chunk + before().map(|(_, job)| job.chunk_chain).max().unwrap_or(0);
        }
    }

    pub(crate) fn critical_path_backwards(&self) -> impl Iterator<Item = JobId> {
        let last = (0..).zip(&self.jobs).max_by_key(|(_, job)| job.elapsed_chain).map(|(id, _)| JobId(id));
        std::iter::successors(last, |job| self.jobs[job.index()].previous)
    }

    pub(crate) fn one_core_ns(&self) -> u64 {
        self.idle_ns + self.jobs.iter().map(|job| job.work).sum::<u64>()
    }

    pub(crate) fn unlimited_cores_ns(&self) -> u64 {
        self.idle_ns + self.jobs.iter().map(|job| job.chunk_chain).max().unwrap_or(0)
    }
}
