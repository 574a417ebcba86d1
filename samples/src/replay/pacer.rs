//! Spreads a budget of bytes over a run, by choosing the frames to record.

use serde_json::Value;

/// Room is left for records to grow by this factor.
const HEADROOM: f64 = 1.1;

pub struct Pacer {
    bytes_left: usize,
    last_frame: u64,
    next_frame: u64,
}

impl Pacer {
    pub fn new(bytes: usize, frames: u64) -> Self {
        Self { bytes_left: bytes, last_frame: frames.saturating_sub(1), next_frame: 0 }
    }

    pub fn is_due(&self, frame: u64) -> bool {
        frame >= self.next_frame
    }

    /// Gives `record` back if it fits, and plans the next so that the budget ends with the last frame.
    pub fn admit(&mut self, frame: u64, record: Value) -> Option<Value> {
        // A comma goes with it.
        let bytes = record.to_string().len() + 1;
        let fits = bytes <= self.bytes_left;
        if fits {
            self.bytes_left -= bytes;
        }
        let affordable = (self.bytes_left as f64 / (bytes as f64 * HEADROOM)) as u64;
        self.next_frame = frame + self.last_frame.saturating_sub(frame).div_ceil(affordable.max(1));
        fits.then_some(record)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames that are kept, and their bytes.
    fn run(budget: usize, frames: u64, bytes_at: impl Fn(u64) -> usize) -> (Vec<u64>, usize) {
        let mut pacer = Pacer::new(budget, frames);
        let mut kept = Vec::new();
        let mut bytes = 0;
        for frame in 0..frames {
            if pacer.is_due(frame) && pacer.admit(frame, "x".repeat(bytes_at(frame) - 3).into()).is_some() {
                kept.push(frame);
                bytes += bytes_at(frame);
            }
        }
        (kept, bytes)
    }

    #[test]
    fn a_run_that_fits_is_kept_whole() {
        assert!(run(10_000, 90, |_| 100).0.into_iter().eq(0..90));
    }

    #[test]
    fn a_long_run_is_thinned_evenly_from_first_frame_to_last() {
        let (kept, bytes) = run(10_000, 100_000, |_| 100);
        assert!((9000..=10_000).contains(&bytes), "{bytes}");
        assert_eq!((kept[0], kept[kept.len() - 1]), (0, 99_999));
        assert!(kept.windows(2).all(|pair| pair[1] - pair[0] < 1200));
    }

    #[test]
    fn records_that_keep_growing_stay_within_the_budget() {
        let (kept, bytes) = run(10_000, 5000, |frame| 10 + frame as usize);
        assert!(kept.len() > 10 && bytes <= 10_000);
    }
}
