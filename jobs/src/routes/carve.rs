//! Keeps the mesh cut round the obstacles that stand still.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Arena, JobContext};

use super::Routes;
use super::state::Control;
use crate::base::ObstacleId;
use crate::inputs::{StageFrame, StageJob};
use crate::level::Aabb;
use crate::nav::{Cell, Cut, Cutter, Edge, Graph, Outline, PAGE_CELLS, bounds, nearest_point};
use crate::obstacles::ObstacleView;

/// Polygons that are cut anew in a frame. The obstacle in hand is finished.
const POLYGONS_PER_FRAME: u32 = 256;
/// Metres that a corner of an obstacle's box may stray, as under a physics engine, and still count as standing still.
const JITTER: f32 = 0.05;

/// What is known of an obstacle.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mark {
    obstacle: ObstacleId,
    /// Where it came to a stop, in the level's own space: its box, and two points that turn with it.
    low: Vec3,
    high: Vec3,
    pins: [Vec3; 2],
    /// Seconds since then.
    still: f32,
    is_cut_out: u32,
}

struct Carver<'a> {
    graph: &'a Graph,
    obstacles: ObstacleView<'a>,
    offset: Vec3,
    layers: u32,
    step_height: f32,
    marks: &'a mut [Mark],
    control: &'a mut Control,
    cuts: &'a mut [Cut],
    pages: &'a mut [u8],
    cells: &'a mut [Cell],
    edges: &'a mut [Edge],
    arena: Arena<'a>,
    polygons: u32,
}

impl Routes {
    pub fn carve_job(self) -> StageJob {
        let state = self.state;
        let job = self
            .obstacles
            .read_by(StageJob::default().reads(self.obstacles.slots()))
            .writes(state.marks)
            .writes(state.control)
            .writes(state.cuts)
            .writes(state.pages)
            .writes(state.cut_cells)
            .writes(state.cut_edges);
        job.once(move |job, frame| {
            if !frame.nav.cells.is_empty() {
                self.carve(job, frame);
            }
        })
    }

    fn carve(&self, job: &JobContext<'_>, frame: &StageFrame<'_>) {
        let state = &self.state;
        let obstacles = self.obstacles.in_job(job, frame.shapes);
        let mut carver = Carver {
            graph: frame.nav,
            obstacles,
            offset: frame.level.offset(),
            layers: self.def.obstacle_layers,
            step_height: self.movement.step_height(),
            marks: job.write(state.marks),
            control: &mut job.write(state.control)[0],
            cuts: job.write(state.cuts),
            pages: job.write(state.pages),
            cells: job.write(state.cut_cells),
            edges: job.write(state.cut_edges),
            arena: job.arena(),
            polygons: 0,
        };
        carver.control.uncut = 0;
        let offset = carver.offset;
        let sighted = |row: usize| {
            let (obstacle, Aabb { min, max }, pins) = obstacles.pose_of(row);
            Mark {
                obstacle,
                low: min - offset,
                high: max - offset,
                pins: pins.map(|pin| pin - offset),
                ..Mark::zeroed()
            }
        };
        // What has gone or moved is taken out first, since a polygon is cut by the obstacles as they stand now.
        for slot in 0..carver.marks.len() {
            let mark = carver.marks[slot];
            if mark.obstacle == ObstacleId::default() {
                continue;
            }
            let now = self.obstacles.find(job, mark.obstacle).map(sighted);
            let has_moved = |now: Mark| {
                now.pins.iter().zip(mark.pins).any(|(a, b)| a.distance_squared(b) > JITTER * JITTER)
            };
            if !now.is_none_or(has_moved) {
                carver.marks[slot].still = (mark.still + frame.dt).min(self.def.settle_seconds);
            } else if mark.is_cut_out == 0 || carver.polygons < POLYGONS_PER_FRAME {
                carver.marks[slot] = now.unwrap_or(Mark::zeroed());
                if mark.is_cut_out != 0 {
                    carver.cut_under(&mark);
                }
            }
        }
        for (row, obstacle) in obstacles.ids().iter().enumerate() {
            let mark = &mut carver.marks[obstacle.0.slot as usize];
            if mark.obstacle == ObstacleId::default() {
                *mark = Mark { still: self.def.settle_seconds, ..sighted(row) };
            }
            if mark.is_cut_out == 0
                && mark.still >= self.def.settle_seconds
                && carver.polygons < POLYGONS_PER_FRAME
            {
                mark.is_cut_out = 1;
                let mark = *mark;
                carver.cut_under(&mark);
            }
        }
        job.set_items(carver.polygons as usize);
    }
}

impl Carver<'_> {
    fn cut_under(&mut self, mark: &Mark) {
        let graph = self.graph;
        for (index, size) in graph.sizes.iter().enumerate() {
            // A mitred corner reaches further than the radius.
            let margin = Vec3::new(2.0, 0.0, 2.0) * (size.radius + JITTER);
            let area = [mark.low - margin - Vec3::Y * size.height, mark.high + margin];
            graph.for_each_in(index as u8, area, |polygon| self.cut(polygon));
        }
    }

    /// Cuts a polygon anew, by all that is cut out.
    fn cut(&mut self, polygon: u32) {
        self.polygons += 1;
        let old = core::mem::replace(&mut self.cuts[polygon as usize], Cut::zeroed());
        let pages = old.first_page as usize..old.first_page as usize + usize::from(old.pages);
        self.cells[pages.start * PAGE_CELLS..pages.end * PAGE_CELLS].fill(Cell::zeroed());
        self.pages[pages].fill(0);
        self.control.cut_polygons -= u32::from(old.pages > 0);
        self.control.epoch = self.control.epoch.wrapping_add(u32::from(old.pages > 0));

        let cell = self.graph.cells[polygon as usize];
        let edges = self.graph.edges_of(&cell);
        let size = self.graph.sizes[usize::from(cell.size)];
        let [low, high] = bounds(edges).map(|corner| corner + self.offset);
        let margin = Vec3::new(2.0, 0.0, 2.0) * size.radius;
        let area = Aabb { min: low - margin, max: high + margin + Vec3::Y * size.height };
        let Some(mut cutter) = Cutter::new(cell, edges, self.arena.reborrow()) else { return };
        self.obstacles.for_each_in(area, self.layers, |obstacle| {
            let id = self.obstacles.ids()[obstacle.index];
            let mark = &self.marks[id.0.slot as usize];
            for corners in obstacle.solid_boxes().filter(|_| mark.obstacle == id && mark.is_cut_out != 0) {
                let corners = corners.map(|corner| corner - self.offset);
                let middle = 0.5 * (corners[0] + corners[7]);
                let floor = nearest_point(edges, glam::Vec2::new(middle.x, middle.z)).y;
                let is_over_a_step = corners.iter().any(|corner| corner.y > floor + self.step_height);
                if is_over_a_step && corners.iter().any(|corner| corner.y < floor + size.height) {
                    self.control.uncut +=
                        u32::from(cutter.cut(&Outline::around(corners), size.radius).is_none());
                }
            }
        });
        if !cutter.is_cut {
            return;
        }
        let needed = cutter.pages();
        let Some(first) = self.pages.windows(needed).position(|pages| pages.iter().all(|&used| used == 0))
        else {
            self.control.uncut += 1;
            return;
        };
        self.pages[first..first + needed].fill(1);
        self.cuts[polygon as usize] = cutter.write(first, self.cells, self.edges);
        self.control.cut_polygons += 1;
        self.control.epoch = self.control.epoch.wrapping_add(1);
    }
}
