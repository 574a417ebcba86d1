//! A save on its way into a world, and the report of what did not fit.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::columns::Columns;

/// Something of a save that has no place in the world that loaded it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// What it was, such as `memories`, or the name of one of the host's buffers.
    pub what: String,
    /// How many: for a buffer, its elements.
    pub count: u64,
    /// What differs, such as `perception.remembered_targets`.
    pub cause: &'static str,
}

impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "dropped {} of {}: the save had a different {}", self.count, self.what, self.cause)
    }
}

/// What [`World::load`](crate::World::load) could not keep. It prints a line for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadReport {
    /// Empty if everything was kept.
    pub dropped: Vec<Dropped>,
    /// The level or the shapes differ from the saved world's. Agents stand where they stood.
    pub geometry_changed: bool,
}

impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.dropped.iter().try_for_each(|dropped| writeln!(f, "{dropped}"))
    }
}

impl LoadReport {
    pub(crate) fn add(&mut self, count: usize, what: &str, cause: &'static str) {
        match self.dropped.iter_mut().find(|dropped| dropped.what == what && dropped.cause == cause) {
            _ if count == 0 => {}
            Some(dropped) => dropped.count += count as u64,
            None => self.dropped.push(Dropped { what: what.into(), count: count as u64, cause }),
        }
    }
}

pub(crate) struct Loading<'a> {
    pub columns: &'a Columns,
    /// Whether state that starts from a setting follows this world's, and not the saved one's.
    pub new_settings: bool,
    pub report: LoadReport,
}
