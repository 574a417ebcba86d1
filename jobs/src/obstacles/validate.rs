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
            in_range(row.now.position)
                && (0..3).all(|axis| row.now.bounds.min[axis] < row.now.bounds.max[axis])
        };
        ensure(store.get(self.rows).iter().all(placed), "every obstacle is in range, and has bounds")?;
        let upkeep = store.get(self.upkeep)[0];
        let rests = |row: &ObstacleRow| row.moved == 0 && row.now.has_pose_of(&row.last);
        let all_rest = upkeep.at_rest == 0 || store.get(self.rows).iter().all(rests);
        ensure(all_rest, "no obstacle's move goes unnoticed")?;
        ensure(in_range(store.get(self.level_offset)[0]), "the level's offset is in range")
    }
}
