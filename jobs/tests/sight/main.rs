//! The sight stage, through the public API.

mod budgets;
mod cases;
mod defaults;
mod determinism;
mod hidden_crowds;
mod inspection;
mod oracle;
mod random_world;
mod refusals;
mod senses;
mod stage;
mod stealth;
