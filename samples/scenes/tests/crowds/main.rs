//! Whole crowds on whole levels, audited by brute force and by parry3d.

mod audit;
mod builtins;
mod levels;
mod routes;
mod sight;
