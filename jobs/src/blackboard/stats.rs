//! The blackboard's counters.

use throng_runtime::Store;

use super::Blackboard;
use super::state::BlackboardState;

/// What the blackboard did in the last frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlackboardStats {
    /// Threats known at its end, over all factions.
    pub threats: u64,
    /// Cover points checked, each for every faction and both stances.
    pub cover_checks: u64,
    /// Lines of sight that those checks traced. Those in the shadow of a known wall need not be.
    pub cover_queries: u64,
    /// How many of them a baked field answered.
    pub answered_by_field: u64,
}

impl Blackboard {
    pub fn blackboard_stats(&self, store: &Store, stamp: u64) -> BlackboardStats {
        let BlackboardState { threats, cover } = &self.state;
        let known = threats.known.iter(store, stamp).copied().map(u64::from);
        let mut stats = BlackboardStats { threats: known.sum(), ..BlackboardStats::default() };
        for tally in cover.tallies.iter(store, stamp) {
            stats.cover_checks += tally.checks;
            stats.cover_queries += tally.queries;
            stats.answered_by_field += tally.answered_by_field;
        }
        stats
    }

    pub(super) fn report_counters(
        &self,
        store: &Store,
        stamp: u64,
        report: &mut dyn FnMut(&'static str, f64),
    ) {
        let stats = self.blackboard_stats(store, stamp);
        report("blackboard.threats", stats.threats as f64);
        report("blackboard.cover_checks", stats.cover_checks as f64);
        report("blackboard.cover_queries", stats.cover_queries as f64);
        report("blackboard.answered_by_field", stats.answered_by_field as f64);
    }
}
