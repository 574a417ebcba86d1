//! Queries on agents, against brute force and parry3d.

mod allocation;
#[path = "../support/allocators.rs"]
mod allocators;
mod batches;
mod casts;
mod contacts;
mod crowd;
mod frame;
mod memory;
mod refusals;
mod searches;
