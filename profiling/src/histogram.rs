//! Percentiles of any number of times, in constant memory.

use std::time::Duration;

use crate::Percentiles;

/// Each doubling has `1 << STEP_BITS` buckets, so a bucket's middle is within 0.2% of its values.
const STEP_BITS: u32 = 8;
/// About 18 minutes. Longer times share the last bucket.
const MAX_NANOS: u64 = (1 << 40) - 1;

#[derive(Debug)]
pub(crate) struct Histogram {
    buckets: Box<[u64]>,
    count: u64,
    sum: u64,
    max: u64,
}

fn bucket(nanos: u64) -> usize {
    let nanos = nanos.min(MAX_NANOS);
    let shift = (nanos | 1).ilog2().saturating_sub(STEP_BITS);
    ((u64::from(shift) << STEP_BITS) + (nanos >> shift)) as usize
}

fn middle(bucket: usize) -> u64 {
    let shift = (bucket >> STEP_BITS).saturating_sub(1);
    (((bucket - (shift << STEP_BITS)) as u64) << shift) + (1 << shift >> 1)
}

impl Histogram {
    pub(crate) fn new() -> Self {
        Self { buckets: vec![0; bucket(MAX_NANOS) + 1].into(), count: 0, sum: 0, max: 0 }
    }

    pub(crate) fn add(&mut self, nanos: u64) {
        self.buckets[bucket(nanos)] += 1;
        self.count += 1;
        self.sum += nanos;
        self.max = self.max.max(nanos);
    }

    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn sum(&self) -> u64 {
        self.sum
    }

    pub(crate) fn percentiles(&self) -> Percentiles {
        Percentiles {
            mean: Duration::from_nanos(self.sum / self.count.max(1)),
            p50: self.percentile(50),
            p99: self.percentile(99),
            max: Duration::from_nanos(self.max),
        }
    }

    /// The least time that `percent` of the times do not exceed.
    fn percentile(&self, percent: u64) -> Duration {
        let rank = (self.count * percent).div_ceil(100);
        let mut seen = 0;
        let reached = self.buckets.iter().position(|count| {
            seen += count;
            seen >= rank
        });
        Duration::from_nanos(reached.map_or(0, middle).min(self.max))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_match_a_sorted_list() {
        let mut rng = fastrand::Rng::with_seed(7);
        for count in [1, 2, 3, 99, 100, 101, 5000] {
            let mut times: Vec<u64> = (0..count).map(|_| rng.u64(..1 << 38) >> rng.u32(..38)).collect();
            let mut histogram = Histogram::new();
            times.iter().for_each(|&nanos| histogram.add(nanos));
            times.sort_unstable();
            for percent in [1, 50, 99, 100] {
                let exact = times[(count as f64 * percent as f64 / 100.0).ceil() as usize - 1] as f64;
                let found = histogram.percentile(percent).as_nanos() as f64;
                assert!(
                    (found - exact).abs() <= exact * 0.002,
                    "p{percent} of {count}: {found}, not {exact}"
                );
            }
            assert_eq!(histogram.percentiles().max.as_nanos(), u128::from(times[count - 1]));
        }
    }
}
