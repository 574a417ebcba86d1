//! What each faction knows: its threats, and which cover hides from them.

mod def;

pub use def::{CoverRules, Stance};
