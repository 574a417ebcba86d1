//! Structure-of-arrays tables, an explicit job graph and its executors.
#![no_std]
