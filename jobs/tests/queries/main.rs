//! Queries on agents, against brute force and parry3d.

mod allocation;
mod batches;
mod casts;
mod contacts;
mod crowd;
mod frame;
mod memory;
mod refusals;
mod searches;
