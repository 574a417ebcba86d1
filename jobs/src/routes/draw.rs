//! The debug lines of routes, and of the ground that they are found on.

use glam::Vec3;
use throng_runtime::Store;

use super::Routes;
use super::route::Marks;
use crate::base::{DebugKind, DebugLine};
use crate::nav::{Edge, Graph, sides};

const LONE: [u8; 4] = [80, 200, 255, 255];
const SHARED: [u8; 4] = [120, 230, 120, 255];
const UNREACHABLE: [u8; 4] = [240, 70, 60, 255];
const LINK: [u8; 4] = [255, 190, 60, 255];
const BORDER: [u8; 4] = [40, 120, 220, 255];
const SEAM: [u8; 4] = [40, 120, 220, 64];

impl Routes {
    /// `offset` is the level's.
    pub fn draw_lines(
        &self,
        store: &Store,
        graph: &Graph,
        offset: Vec3,
        kind: DebugKind,
        line: &mut dyn FnMut(DebugLine),
    ) {
        if kind == DebugKind::Routes {
            for (&agent, mut from) in self.agents.ids(store).iter().zip(self.agents.positions(store)) {
                let Some(route) = self.route(store, agent) else { continue };
                let usual = if route.marks.contains(Marks::SHARES_FIELD) { SHARED } else { LONE };
                let color = if route.marks.contains(Marks::UNREACHABLE) { UNREACHABLE } else { usual };
                for to in self.movement.path(store, agent).into_iter().flatten() {
                    line(DebugLine { from: core::mem::replace(&mut from, to), to, color });
                }
                if route.marks.intersects(Marks::ENDS_AT_LINK | Marks::ON_LINK) {
                    line(DebugLine { from, to: route.crossing.to, color: LINK });
                }
            }
        } else if kind == DebugKind::NavMesh {
            let ground = self.ground(store, graph);
            for cell in (0..graph.cells.len() as u32).flat_map(|polygon| ground.cells_of(polygon)) {
                for (a, b) in sides(ground.cell(cell).1) {
                    let color = if a.neighbour() == Edge::WALL { BORDER } else { SEAM };
                    line(DebugLine { from: a.from + offset, to: b.from + offset, color });
                }
            }
            graph.links.iter().for_each(|link| {
                line(DebugLine { from: link.from + offset, to: link.to + offset, color: LINK })
            });
        }
    }
}
