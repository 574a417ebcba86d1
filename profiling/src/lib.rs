//! Profilers for throng: Tracy, frame statistics and timelines.
