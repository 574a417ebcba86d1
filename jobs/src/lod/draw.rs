//! Debug lines: a mark on each agent, coloured by its tier.

use glam::Vec3;
use throng_runtime::Store;

use super::Lod;
use super::def::MAX_TIERS;
use crate::base::{DebugKind, DebugLine};

/// From hot to cold.
const COLORS: [[u8; 4]; MAX_TIERS] = [
    [230, 60, 50, 255],
    [240, 170, 40, 255],
    [90, 190, 90, 255],
    [60, 150, 230, 255],
    [110, 100, 220, 255],
    [160, 100, 190, 255],
    [150, 150, 150, 255],
    [90, 90, 90, 255],
];

impl Lod {
    pub(super) fn draw_lines(&self, store: &Store, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        if kind == DebugKind::Tiers {
            for (feet, &tier) in self.agents.positions(store).zip(store.get(self.state.tier)) {
                line(DebugLine { from: feet, to: feet + Vec3::Y * 2.0, color: COLORS[usize::from(tier)] });
            }
        }
    }
}
