//! The invariants of obstacles.

use throng_runtime::Store;

use super::Obstacles;
use super::state::ObstacleRow;
use crate::base::{Error, ensure};
use crate::level::in_range;

impl Obstacles {
    pub(super) fn check_invariants(&self, store: &Store) -> Result<(), Error> {
        ensure(self.keys.is_consistent(store), "each obstacle's id leads to its row")?;
        let placed = |row: &ObstacleRow| {
            in_range(row.position) && (0..3).all(|axis| row.bounds.min[axis] < row.bounds.max[axis])
        };
        ensure(store.get(self.rows).iter().all(placed), "every obstacle is in range, and has bounds")?;
        ensure(in_range(store.get(self.level_offset)[0]), "the level's offset is in range")
    }
}
