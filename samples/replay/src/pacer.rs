//! Spreads a budget of bytes over frames: a token bucket.

use crate::FrameNumber;

/// The part of the budget that can be spent at once, on the first record, which has no earlier one to lean on.
const ADVANCE: f64 = 0.08;
/// The part that is earned frame by frame. The rest is for a last record that cannot wait.
const EARNED: f64 = 0.88;

pub struct Pacer {
    advance: f64,
    per_frame: f64,
    most: f64,
    credit: f64,
    last_cost: f64,
    last_frame: Option<FrameNumber>,
}

impl Pacer {
    pub fn new(bytes: usize, frames: u64) -> Self {
        let advance = ADVANCE * bytes as f64;
        let per_frame = EARNED * bytes as f64 / frames as f64;
        let most = (bytes as f64 / 2.0).max(advance + per_frame);
        Self { advance, per_frame, most, credit: advance, last_cost: 0.0, last_frame: None }
    }

    /// Adds what the frames up to this one have earned, and returns it.
    pub fn earn(&mut self, frame: FrameNumber) -> f64 {
        let frames = self.last_frame.replace(frame).map_or(1, |last| frame - last);
        let earned = self.per_frame * frames as f64;
        self.credit = (self.credit + earned).min(self.most);
        earned
    }

    /// Whether another record like the last can be paid for.
    pub fn is_due(&self) -> bool {
        self.credit >= self.last_cost.min(self.most)
    }

    /// Bytes that can be spent without touching the advance.
    pub fn surplus(&self) -> f64 {
        self.credit - self.advance
    }

    pub fn spend(&mut self, bytes: usize) {
        self.last_cost = bytes as f64;
        self.credit -= self.last_cost;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames that are kept, and their bytes.
    fn run(budget: usize, frames: i64, bytes_at: impl Fn(i64) -> usize) -> (Vec<i64>, usize) {
        let mut pacer = Pacer::new(budget, frames as u64);
        let is_kept = |&frame: &i64| {
            pacer.earn(frame);
            pacer.is_due().then(|| pacer.spend(bytes_at(frame))).is_some()
        };
        let kept: Vec<i64> = (0..frames).filter(is_kept).collect();
        let bytes = kept.iter().map(|&frame| bytes_at(frame)).sum();
        (kept, bytes)
    }

    #[test]
    fn a_run_that_fits_is_kept_whole() {
        assert!(run(10_000, 90, |_| 100).0.into_iter().eq(0..90));
    }

    #[test]
    fn a_long_run_is_thinned_evenly() {
        let (kept, bytes) = run(10_000, 100_000, |_| 100);
        assert!((9000..=10_000).contains(&bytes), "{bytes}");
        assert!(kept.windows(2).all(|pair| pair[1] - pair[0] < 1200));
    }

    #[test]
    fn records_that_keep_growing_stay_within_the_budget() {
        let (kept, bytes) = run(100_000, 5000, |frame| 10 + frame as usize);
        assert!(kept.len() > 10 && bytes <= 100_000);
    }
}
