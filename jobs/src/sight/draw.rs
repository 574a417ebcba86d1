//! Debug lines: view cones, and lines of sight.

use glam::Vec3;
use throng_runtime::Store;

use super::Sight;
use crate::base::{DebugKind, DebugLine};

const CONE: [u8; 4] = [240, 200, 60, 160];
const SEEN: [u8; 4] = [60, 220, 90, 255];
const HIDDEN: [u8; 4] = [230, 70, 60, 255];
const UNCHECKED: [u8; 4] = [150, 150, 150, 255];
/// The most that one line of an arc spans.
const ARC_DEGREES: f32 = 15.0;

/// A level fan at the height of the eye.
fn cone(eye: Vec3, [x, z]: [f32; 2], range: f32, fov_degrees: f32, line: &mut dyn FnMut(DebugLine)) {
    let steps = (libm::ceilf(fov_degrees / ARC_DEGREES) as u32).max(1);
    let rim = |step: u32| {
        let (sine, cosine) = libm::sincosf(((step as f32 / steps as f32 - 0.5) * fov_degrees).to_radians());
        eye + Vec3::new(x * cosine - z * sine, 0.0, x * sine + z * cosine) * range
    };
    let mut draw = |from, to| line(DebugLine { from, to, color: CONE });
    (0..steps).for_each(|step| draw(rim(step), rim(step + 1)));
    if fov_degrees < 360.0 {
        draw(eye, rim(0));
        draw(eye, rim(steps));
    }
}

impl Sight {
    pub(super) fn draw_lines(&self, store: &Store, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        if !matches!(kind, DebugKind::Cones | DebugKind::Rays) {
            return;
        }
        let subjects = self.subjects(store);
        for (row, &agent) in store.get(self.agents.perceivers.agent_row).iter().enumerate() {
            let knowledge = self.knowledge(store, row);
            let eye = subjects.eye(agent as usize, knowledge.eyes);
            if kind == DebugKind::Cones {
                let def = knowledge.eyes.def.get();
                cone(eye, subjects.heading(agent as usize), def.range, def.fov_degrees, line);
                continue;
            }
            for watch in knowledge.watches() {
                let Some((target, _)) =
                    watch.target.0.row_in(subjects.slots).and_then(|agent| subjects.describe(agent))
                else {
                    continue;
                };
                let color = match (watch.state.points, watch.state.visible) {
                    (0, _) => UNCHECKED,
                    (_, 0) => HIDDEN,
                    _ => SEEN,
                };
                line(DebugLine { from: eye, to: subjects.point(&target, 0), color });
            }
        }
    }
}
