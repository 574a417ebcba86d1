//! Debug lines: bodies that collided.

use glam::Vec3;
use throng_runtime::Store;

use super::Movement;
use super::body::Flags;
use crate::base::{DebugKind, DebugLine};

impl Movement {
    /// A ring round the feet of each body that was sent back (orange) or overlaps another (red).
    pub(super) fn draw_lines(&self, store: &Store, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        const D: f32 = core::f32::consts::FRAC_1_SQRT_2;
        const RING: [[f32; 2]; 8] =
            [[1.0, 0.0], [D, D], [0.0, 1.0], [-D, D], [-1.0, 0.0], [-D, -D], [0.0, -1.0], [D, -D]];
        if kind != DebugKind::Contacts {
            return;
        }
        let Self { agents, state: movement, .. } = self;
        for (row, walker) in store.get(movement.walkers).iter().enumerate() {
            let color = match walker.flags {
                flags if flags.contains(Flags::OVERLAPPING) => [230, 40, 40, 255],
                flags if flags.contains(Flags::SENT_BACK) && store.get(movement.clocks)[row].frames == 0 => {
                    [250, 150, 30, 255]
                }
                _ => continue,
            };
            let feet = agents.position(store, store.get(agents.bodies.agent_row)[row] as usize);
            let corners =
                RING.map(|[x, z]| feet + Vec3::new(x, 0.0, z) * store.get(movement.presence)[row].radius);
            for (index, &from) in corners.iter().enumerate() {
                line(DebugLine { from, to: corners[(index + 1) % RING.len()], color });
            }
        }
    }
}
