//! A uniform grid over the town, rebuilt by a counting sort.

use glam::{Vec2, Vec3Swizzles};

use super::Npc;

/// Metres.
const CELL: f32 = 4.0;

pub(super) struct Grid {
    /// Cells along a side.
    side: usize,
    starts: Vec<u32>,
    /// A copy of each agent and its index, by cell.
    sorted: Vec<(Npc, u32)>,
}

impl Grid {
    pub fn new(metres: f32, npcs: &[Npc]) -> Self {
        let side = (metres / CELL).ceil() as usize;
        Self { side, starts: vec![0; side * side + 1], sorted: npcs.iter().copied().zip(0..).collect() }
    }

    fn cell(&self, point: Vec2) -> [usize; 2] {
        (point / CELL + self.side as f32 / 2.0).to_array().map(|cell| (cell as usize).min(self.side - 1))
    }

    fn index(&self, npc: &Npc) -> usize {
        let [x, z] = self.cell(npc.feet.xz());
        z * self.side + x
    }

    pub fn rebuild(&mut self, npcs: &[Npc]) {
        self.starts.fill(0);
        for npc in npcs {
            let cell = self.index(npc);
            self.starts[cell] += 1;
        }
        (1..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        for (npc, index) in npcs.iter().zip(0..) {
            let cell = self.index(npc);
            self.starts[cell] -= 1;
            self.sorted[self.starts[cell] as usize] = (*npc, index);
        }
    }

    /// Everyone in the cells that a rectangle touches.
    pub fn within(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &(Npc, u32)> {
        let [x0, z0] = self.cell(min);
        let [x1, z1] = self.cell(max);
        (z0..=z1).flat_map(move |z| {
            &self.sorted
                [self.starts[z * self.side + x0] as usize..self.starts[z * self.side + x1 + 1] as usize]
        })
    }
}
