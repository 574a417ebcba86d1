//! Finds the tops of spans that have head room, links them, and drops those too near an edge.

use super::spans::Spans;
use super::window::Window;
use super::{Cell, NONE, STEPS, WalkDef};

/// Metres of slack beyond a walker's size.
const SLACK: f32 = 0.05;
/// Metres more that a crowd keeps from a fall out of the level, since neighbours jostle.
const BRINK: f32 = 0.5;

/// What ends the floor near a cell.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edge {
    #[default]
    None,
    Wall,
    /// A drop on to some lower surface.
    Ledge,
    /// A drop on to nothing.
    Void,
}

/// A cell, with what is known about its surroundings.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub cell: Cell,
    /// The lowest point of a sloping floor.
    low: f32,
    /// Infinite under the open sky.
    pub ceiling: f32,
    pub shows_back: bool,
    pub ceiling_shows_back: bool,
    pub edge: Edge,
    pub kept: bool,
}

/// Ordered by column, then upwards.
pub(super) struct Floors(pub Vec<Floor>);

impl Floors {
    pub fn new(spans: &Spans, window: &Window, def: &WalkDef) -> Self {
        let mut floors = Vec::new();
        let mut starts = vec![0];
        for column in 0..window.columns() {
            let mut column_spans = spans.in_column(column).peekable();
            while let Some(span) = column_spans.next() {
                let Some((low, high)) = span.floor else { continue };
                let above = column_spans.peek();
                let ceiling = above.map_or(f32::INFINITY, |above| above.bottom);
                if span.top - high <= def.step_height && ceiling - span.top >= def.height + SLACK {
                    floors.push(Floor {
                        cell: Cell { column: column as u32, y: span.top, links: [NONE; 4] },
                        low,
                        ceiling,
                        shows_back: !span.floor_faces_up,
                        ceiling_shows_back: above.is_some_and(|above| above.bottom_faces_up),
                        edge: Edge::None,
                        kept: true,
                    });
                }
            }
            starts.push(floors.len());
        }
        for index in 0..floors.len() {
            let floor = floors[index];
            for (direction, step) in STEPS.into_iter().enumerate() {
                let column = window.beside(floor.cell.column, step);
                let mut beside = column.map_or(0..0, |column| starts[column]..starts[column + 1]);
                match beside.find(|&other| joins(&floor, &floors[other], def)) {
                    Some(other) => floors[index].cell.links[direction] = other as u32,
                    None => floors[index].edge = floors[index].edge.max(edge(spans, column, &floor, def)),
                }
            }
        }
        Self(floors)
    }

    /// Drops every cell at whose middle a walker would touch a wall or overhang a drop.
    pub fn erode(&mut self, window: &Window, def: &WalkDef) {
        let rings = |metres: f32| libm::ceilf(metres / window.cell - 0.5) as usize;
        let for_walls = rings(def.radius + SLACK);
        let for_voids = rings(def.radius + SLACK + BRINK);
        for ring in 0..for_voids {
            let doomed: Vec<(usize, Edge)> = (0..self.0.len())
                .filter(|&index| self.0[index].kept)
                .map(|index| (index, self.edge_around(index)))
                .filter(|&(_, edge)| edge == Edge::Void || (edge != Edge::None && ring < for_walls))
                .collect();
            for (index, edge) in doomed {
                self.0[index] = Floor { kept: false, edge, ..self.0[index] };
            }
        }
        // The new rim learns what lies beyond it.
        for index in 0..self.0.len() {
            if self.0[index].kept {
                self.0[index].edge = self.edge_around(index);
            }
        }
    }

    /// The worst reason why one of a cell's eight neighbours is missing or dropped.
    fn edge_around(&self, index: usize) -> Edge {
        let Floor { cell, edge, .. } = self.0[index];
        let around = (0..4).filter_map(|direction| {
            let side = self.0.get(cell.links[direction] as usize)?;
            let corner = self.0.get(side.cell.links[(direction + 1) % 4] as usize);
            let missing = |floor: &Floor| if floor.kept { Edge::None } else { floor.edge };
            Some(missing(side).max(corner.map_or(side.edge, missing)))
        });
        around.fold(edge, Edge::max)
    }

    /// The kept cells, linked among themselves.
    pub fn into_cells(self) -> Vec<Cell> {
        let mut numbers = 0..;
        let renumbered: Vec<u32> =
            self.0.iter().map(|floor| floor.kept.then(|| numbers.next()).flatten().unwrap_or(NONE)).collect();
        let relink = |link: u32| renumbered.get(link as usize).copied().unwrap_or(NONE);
        let kept = self.0.iter().filter(|floor| floor.kept);
        kept.map(|floor| Cell { links: floor.cell.links.map(relink), ..floor.cell }).collect()
    }
}

fn joins(a: &Floor, b: &Floor, def: &WalkDef) -> bool {
    let step = (a.low - b.cell.y).max(b.low - a.cell.y);
    step <= def.step_height + 1e-3 && a.ceiling.min(b.ceiling) - a.cell.y.max(b.cell.y) >= def.height + SLACK
}

/// Why `floor` does not go on into the next column.
fn edge(spans: &Spans, column: Option<usize>, floor: &Floor, def: &WalkDef) -> Edge {
    let under_head = column.into_iter().flat_map(|column| spans.in_column(column));
    match under_head.take_while(|span| span.bottom < floor.cell.y + def.height + SLACK).last() {
        Some(span) if span.top >= floor.low => Edge::Wall,
        Some(_) => Edge::Ledge,
        None => Edge::Void,
    }
}
