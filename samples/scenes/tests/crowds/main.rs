//! Whole crowds on whole levels, audited by brute force and by parry3d.

mod audit;
mod builtins;
#[cfg(feature = "files")]
mod levels;
#[cfg(feature = "files")]
mod routes;
#[cfg(feature = "files")]
mod sight;
