//! The sight stage, through the public API.

mod cases;
mod stage;
