//! Debug lines: cover points and claims.

use throng_runtime::Store;

use super::Blackboard;
use super::def::Stance;
use crate::base::{DebugKind, DebugLine};

impl Blackboard {
    /// A post on each point, with a part for each stance, and a line to its claimant.
    pub(super) fn draw_lines(&self, store: &Store, kind: DebugKind, line: &mut dyn FnMut(DebugLine)) {
        const UNCHECKED: [u8; 4] = [150, 150, 150, 255];
        const VALID: [u8; 4] = [60, 200, 90, 255];
        const EXPOSED_FOR_SOME: [u8; 4] = [230, 70, 60, 255];
        const CLAIM: [u8; 4] = [80, 150, 240, 255];
        if kind != DebugKind::Cover {
            return;
        }
        let cover = &self.state.cover;
        let rows = store.get(cover.points).iter().zip(store.get(cover.answers)).zip(store.get(cover.claims));
        for ((point, answer), claim) in rows {
            let color = |stance: Stance| match (answer.frames_run, answer.exposed[stance as usize]) {
                (0, _) => UNCHECKED,
                (_, 0) => VALID,
                _ => EXPOSED_FOR_SOME,
            };
            let [crouched, standing] = self.def.cover.sources(point.position);
            line(DebugLine { from: point.position, to: crouched, color: color(Stance::Crouched) });
            line(DebugLine { from: crouched, to: standing, color: color(Stance::Standing) });
            if let Ok(claimant) = self.agents.row(store, claim.agent) {
                let claimant = self.agents.position(store, claimant);
                line(DebugLine { from: point.position, to: claimant, color: CLAIM });
            }
        }
    }
}
