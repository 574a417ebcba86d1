//! Statistics over every recorded frame, and their table.

use std::fmt;
use std::time::Duration;

/// The spread of a time over all frames. `mean` and `max` are exact, the others within 0.2%.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Percentiles {
    /// The average.
    pub mean: Duration,
    /// The median.
    pub p50: Duration,
    /// The time that 99% of frames did not exceed.
    pub p99: Duration,
    /// The worst.
    pub max: Duration,
}

/// One job, over the frames in which it was in the graph.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JobSummary {
    /// The job's name.
    pub name: String,
    /// Its time in an average frame, summed over all workers.
    pub mean: Duration,
    /// The same in its worst frame.
    pub max: Duration,
    /// Which frame that was.
    pub max_frame: u64,
    /// From the start of its first chunk to the end of its last, in an average frame.
    pub mean_elapsed: Duration,
    /// The longest chunk of any frame.
    pub longest_chunk: Duration,
    /// Chunks a frame. A frame in which it had nothing to do counts as one.
    pub mean_chunks: f64,
    /// Agents, rays or other things a frame, or 0 if the job does not say.
    pub mean_items: f64,
    /// The share of frames, from 0 to 1, whose critical path it was on.
    pub critical_share: f64,
}

/// One worker, over all frames.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorkerSummary {
    /// The executor's number for it. The built-in executors call the caller 0.
    pub worker: u32,
    /// The share of the frames' time, from 0 to 1, that it spent inside chunks.
    pub utilisation: f64,
}

/// What a [`FrameStats`](crate::FrameStats) knows of all its frames. It displays as a table of jobs,
/// the critical path and the workers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many frames ran.
    pub frames: u64,
    /// The wall time of a frame's graph.
    pub frame_time: Percentiles,
    /// Every job, in the graph's order. Jobs that have been taken out of the graph come last.
    pub jobs: Vec<JobSummary>,
    /// The chain of dependent jobs whose [`JobSummary::mean_elapsed`] add up to the most.
    pub critical_path: Vec<String>,
    /// Every worker that took part in a frame, by number.
    pub workers: Vec<WorkerSummary>,
    /// [`Timeline::serial_share`](crate::Timeline::serial_share) over all frames.
    pub serial_share: f64,
    /// Spans past [`FrameStatsDef::spans_per_frame`](crate::FrameStatsDef::spans_per_frame).
    /// Their time is missing from the jobs and workers, and counts as serial.
    pub dropped_spans: u64,
}

/// Where the critical path's names wrap.
const LINE_WIDTH: usize = 96;

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl Summary {
    fn write_jobs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.jobs.iter().map(|job| job.name.chars().count()).fold(3, usize::max);
        let work: f64 = self.jobs.iter().map(|job| millis(job.mean)).sum();
        writeln!(f, "{:width$}   mean ms   share    max ms  at frame   chunks     items  critical", "job")?;
        for job in &self.jobs {
            writeln!(
                f,
                "{:width$} {:9.3} {:6.1}% {:9.3} {:9} {:8.1} {:9.0} {:8.0}%",
                job.name,
                millis(job.mean),
                100.0 * millis(job.mean) / work.max(f64::MIN_POSITIVE),
                millis(job.max),
                job.max_frame,
                job.mean_chunks,
                job.mean_items,
                100.0 * job.critical_share,
            )?;
        }
        Ok(())
    }

    fn write_critical_path(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let on_path = self.jobs.iter().filter(|job| self.critical_path.contains(&job.name));
        write!(f, "critical path, {:.3} ms:", millis(on_path.map(|job| job.mean_elapsed).sum()))?;
        let mut column = LINE_WIDTH;
        for (place, name) in self.critical_path.iter().enumerate() {
            if column + name.len() > LINE_WIDTH {
                write!(f, "\n ")?;
                column = 1;
            }
            write!(f, "{} {name}", if place == 0 { "" } else { " >" })?;
            column += name.len() + 3;
        }
        writeln!(f)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_jobs(f)?;
        writeln!(f)?;
        self.write_critical_path(f)?;
        write!(f, "worker utilisation:")?;
        for worker in &self.workers {
            write!(f, " {:.0}%", 100.0 * worker.utilisation)?;
        }
        write!(f, "\nwork that cannot run in parallel: {:.1}%", 100.0 * self.serial_share)?;
        if self.dropped_spans > 0 {
            write!(f, "\n{} spans were not recorded: raise `spans_per_frame`", self.dropped_spans)?;
        }
        Ok(())
    }
}
