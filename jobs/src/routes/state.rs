//! The buffers of routes. All are empty until the world has a navigation mesh.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Buffer, ChunkList, JobContext, Layout, Source};

use super::carve::Mark;
use super::fields::{FIELD_BLOCK, Field, Sweep};
use super::route::{Route, Update};
use super::search::{Demand, Lone};
use super::{RouteStats, Routes, RoutesDef};
use crate::base::Capacity;
use crate::inputs::StageJob;
use crate::nav::{
    Cell, Cut, Cuts, Edge, Graph, Ground, MAX_AREAS, MOST_RIVALS, Node, PAGE_CELLS, PAGE_EDGES, Progress,
    Search,
};

/// Agents' slots in a chunk of `routes.aim`, and the most of them that it looks at in a frame.
pub(super) const CHUNK_SLOTS: usize = 1024;
pub(super) const MOST_AIMED: usize = 256;
/// The most lone routes, and their corners, that a frame hands over.
pub(super) const MOST_FOUND: usize = 512;
pub(super) const MOST_FOUND_CORNERS: usize = 4096;
const PAGES_PER_OBSTACLE: usize = 8;
const DEMANDS: usize = 256;

/// What the ground's readers share.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Control {
    /// Counts the changes to the ground or its costs.
    pub epoch: u32,
    /// Counts the changes to the meshes, which number their regions anew.
    pub numbering: u32,
    pub cut_polygons: u32,
    /// Obstacles that a polygon had no room for in the last frame.
    pub uncut: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Live {
    /// How many the host has set, and `routes.orders` has not seen end.
    pub routes: u32,
    /// No route has been in a slot from this one on.
    pub slots: u32,
}

/// The memory of one search that goes on from frame to frame.
#[derive(Clone, Copy)]
pub(super) struct SearchBuffers {
    progress: Buffer<Progress>,
    nodes: Buffer<Node>,
    heap: Buffer<u64>,
    table: Buffer<u32>,
}

impl SearchBuffers {
    fn declare(layout: &mut Layout, name: &str, cells: usize) -> Self {
        Self {
            progress: layout.state(alloc::format!("{name}.progress"), 1),
            nodes: layout.state(alloc::format!("{name}.nodes"), cells),
            heap: layout.state(alloc::format!("{name}.heap"), cells),
            table: layout.state(alloc::format!("{name}.table"), cells),
        }
    }

    pub fn written_by(self, job: StageJob) -> StageJob {
        job.writes(self.progress).writes(self.nodes).writes(self.heap).writes(self.table)
    }

    pub fn in_job<'a>(self, job: &'a JobContext<'_>) -> Search<'a> {
        Search {
            progress: &mut job.write(self.progress)[0],
            nodes: job.write(self.nodes),
            heap: job.write(self.heap),
            table: job.write(self.table),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct RoutesState {
    pub control: Buffer<Control>,
    pub costs: Buffer<[f32; MAX_AREAS]>,

    // By agent's slot.
    pub routes: Buffer<Route>,
    /// The [`millisecond`](super::route::millisecond) at which it is next looked at, or 0 for never.
    pub due: Buffer<u32>,
    /// The next in the queue for a search, plus one. The last names itself, and one that is not in it has 0.
    pub queue: Buffer<u32>,
    /// By chunk: where its last look through its slots stopped.
    pub cursors: Buffer<u32>,
    pub live: Buffer<Live>,

    /// By obstacle's slot.
    pub marks: Buffer<Mark>,
    /// By polygon.
    pub cuts: Buffer<Cut>,
    /// By page: not 0 if it is in use.
    pub pages: Buffer<u8>,
    pub cut_cells: Buffer<Cell>,
    pub cut_edges: Buffer<Edge>,

    pub lone: Buffer<Lone>,
    pub lone_search: SearchBuffers,
    pub demands: Buffer<Demand>,
    pub fields: Buffer<Field>,
    /// See [`Arrows`](super::fields::Arrows).
    pub arrows: Buffer<u32>,
    pub sweep: Buffer<Sweep>,
    pub sweep_search: SearchBuffers,

    pub aimed: ChunkList<Update>,
    pub found: ChunkList<Update>,
    pub found_corners: Buffer<Vec3>,
    /// By chunk: a bit for each field that it has read.
    pub fields_read: ChunkList<u64>,
    /// What `routes.aim`, `routes.search` and `routes.fields` did.
    pub stats: [ChunkList<RouteStats>; 3],
    /// One element: the paths that found no room in the last frame.
    pub refused: Buffer<u32>,
}

impl RoutesState {
    pub fn declare(layout: &mut Layout, def: &RoutesDef, capacity: &Capacity) -> Self {
        let polygons = capacity.nav_polygons as usize;
        let with_mesh = |count: usize| if polygons > 0 { count } else { 0 };
        let slots = with_mesh(capacity.agents as usize);
        let chunks = slots.div_ceil(CHUNK_SLOTS);
        let obstacles = with_mesh(capacity.obstacles as usize);
        let pages = PAGES_PER_OBSTACLE * obstacles;
        let cells = polygons + pages * PAGE_CELLS;
        Self {
            control: layout.state("routes.control", 1),
            costs: layout.state("routes.costs", 1),
            routes: layout.state("routes.routes", slots),
            due: layout.state("routes.due", slots),
            queue: layout.state("routes.queue", slots),
            cursors: layout.state("routes.cursors", chunks),
            live: layout.state("routes.live", 1),
            marks: layout.state("routes.marks", obstacles),
            cuts: layout.state("routes.cuts", polygons),
            pages: layout.state("routes.pages", pages),
            cut_cells: layout.state("routes.cut_cells", pages * PAGE_CELLS),
            cut_edges: layout.state("routes.cut_edges", pages * PAGE_EDGES),
            lone: layout.state("routes.lone", 1),
            lone_search: SearchBuffers::declare(layout, "routes.lone", cells + with_mesh(MOST_RIVALS)),
            demands: layout.state("routes.demands", with_mesh(DEMANDS)),
            fields: layout.state("routes.fields", with_mesh(def.fields as usize)),
            arrows: layout.state("routes.arrows", cells.next_multiple_of(FIELD_BLOCK) * def.fields as usize),
            sweep: layout.state("routes.sweep", 1),
            sweep_search: SearchBuffers::declare(layout, "routes.sweep", cells),
            aimed: ChunkList::declare(layout, "routes.aimed", chunks, MOST_AIMED),
            found: ChunkList::declare(layout, "routes.found", with_mesh(1), MOST_FOUND),
            found_corners: layout.scratch("routes.found_corners", with_mesh(MOST_FOUND_CORNERS)),
            fields_read: ChunkList::declare(layout, "routes.fields_read", chunks, 1),
            stats: [("aim", chunks), ("search", 1), ("fields", 1)].map(|(job, chunks)| {
                ChunkList::declare(layout, &alloc::format!("routes.{job}_stats"), chunks, 1)
            }),
            refused: layout.state("routes.refused", 1),
        }
    }
}

impl Routes {
    pub(super) fn ground_read_by(&self, job: StageJob) -> StageJob {
        let state = &self.state;
        job.reads(state.control)
            .reads(state.costs)
            .reads(state.cuts)
            .reads(state.cut_cells)
            .reads(state.cut_edges)
    }

    #[inline]
    pub fn ground<'a>(&self, source: &'a impl Source, graph: &'a Graph) -> Ground<'a> {
        let state = &self.state;
        let cuts = match source.slice(state.control)[0].cut_polygons {
            0 => Cuts::default(),
            _ => Cuts {
                cuts: source.slice(state.cuts),
                cells: source.slice(state.cut_cells),
                edges: source.slice(state.cut_edges),
            },
        };
        Ground { graph, cuts, costs: &source.slice(state.costs)[0] }
    }
}
