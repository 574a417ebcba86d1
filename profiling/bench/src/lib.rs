//! The peers and workloads that the benchmarks share.
