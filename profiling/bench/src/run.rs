//! What the benchmarks share about how they are run.

/// `cargo test --benches` runs each benchmark without `--bench`, only to check that it works.
pub fn is_smoke_test() -> bool {
    !std::env::args().any(|argument| argument == "--bench")
}

/// The first under `cargo bench`, and the second in a smoke test.
pub fn size<T>(measuring: T, testing: T) -> T {
    if is_smoke_test() { testing } else { measuring }
}

/// The mean, and half the width of its 95% interval by Student's t.
pub fn mean_and_margin(samples: &[f64]) -> (f64, f64) {
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0);
    // Within 0.2% of the tables from 10 samples up.
    let t = 1.96 + 2.37 / (count - 1.0) + 2.82 / (count - 1.0).powi(2);
    (mean, t * (variance / count).sqrt())
}

/// The value that `percent` of the samples do not exceed.
pub fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100).max(1) - 1]
}

/// The seconds that `work` takes.
pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = std::time::Instant::now();
    work();
    start.elapsed().as_secs_f64()
}
