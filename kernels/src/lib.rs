//! The SIMD kernels of throng, and the layouts they read.
#![no_std]
