//! The sight stage, through the public API.

mod budgets;
mod cases;
mod determinism;
mod inspection;
mod oracle;
mod random_world;
mod refusals;
mod senses;
mod stage;
