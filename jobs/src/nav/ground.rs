//! The graph as it stands now, less what obstacles cover and with the costs of its areas.
//!
//! Cells are numbered from the polygons, on through those of the cuts.

use core::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_kernels::lanes::{max, min};

use super::cuts::{Cuts, PAGE_CELLS};
use super::def::MAX_AREAS;
use super::graph::{Cell, Graph};
use super::polygon::{Edge, WELD, contains, distance, nearest_point, overlap, side, sides, sides_where};

/// Metres by which a polygon's height may miss the floor's, without that counting as distance.
const HEIGHT_ERROR: f32 = 0.3;
/// What a metre of height counts for, after that.
const HEIGHT_WEIGHT: f32 = 0.7;
/// Metres across, beyond the radius, and in height: a goal that is this near to the mesh may still be reached.
const FRINGE: f32 = 0.5;
const FRINGE_HEIGHT: f32 = 1.0;
/// Metres along each axis within which a body looks for the region that it has left.
const WAY_BACK: Vec3 = Vec3::new(5.0, 0.6, 5.0);
/// A straight line over more cells is taken to be blocked.
const MOST_CROSSED: usize = 64;

/// A place on the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub cell: u32,
    pub at: Vec3,
}

/// A way out of a cell.
#[derive(Clone, Copy)]
pub(crate) struct Portal {
    /// Its ends, as one who leaves sees them. Of a link, the near end and the far.
    pub right: Vec3,
    pub left: Vec3,
    /// For each of those, whether it is in the open.
    pub is_inner: [bool; 2],
    pub to: u32,
    /// An index of the graph's links.
    pub link: Option<u32>,
}

impl Portal {
    /// All of the edge from `a` to `b`.
    #[inline(always)]
    fn along(a: &Edge, b: &Edge) -> Self {
        Self {
            right: a.from,
            left: b.from,
            is_inner: [a.is_inner(), b.is_inner()],
            to: a.neighbour(),
            link: None,
        }
    }
}

/// Whether links are taken the way that they lead, or against it, as from a goal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    Outward,
    Inward,
}

#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    pub graph: &'a Graph,
    pub cuts: Cuts<'a>,
    /// What a metre of each area costs. Infinity closes it.
    pub costs: &'a [f32; MAX_AREAS],
}

/// How far a point is from a place on the ground, squared, with height counting for less.
#[inline]
pub(crate) fn miss(point: Vec3, at: Vec3) -> f32 {
    let height = HEIGHT_WEIGHT * max((point.y - at.y).abs() - HEIGHT_ERROR, 0.0);
    point.xz().distance_squared(at.xz()) + height * height
}

impl<'a> Ground<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, cuts: Cuts::default(), costs: &[1.0; MAX_AREAS] }
    }

    /// More than the number of any cell.
    pub fn cell_count(&self) -> usize {
        self.graph.cells.len() + self.cuts.cells.len()
    }

    /// A cell that an obstacle's move has done away with has no edges.
    #[inline(always)]
    pub fn cell(&self, cell: u32) -> (&'a Cell, &'a [Edge]) {
        if let Some(whole) = self.graph.cells.get(cell as usize) {
            return (whole, self.graph.edges_of(whole));
        }
        match self.cuts.cells.get(cell as usize - self.graph.cells.len()) {
            Some(part) => (part, &self.cuts.edges[part.first_edge as usize..][..part.edges as usize]),
            None => (&self.graph.cells[0], &[]),
        }
    }

    #[inline]
    pub fn cost(&self, cell: &Cell) -> f32 {
        self.costs[usize::from(cell.area) % MAX_AREAS]
    }

    /// Of any area.
    #[inline]
    pub fn least_cost(&self) -> f32 {
        self.costs.iter().fold(f32::MAX, |least, &cost| min(least, cost))
    }

    #[inline]
    fn is_cut(&self, polygon: u32) -> bool {
        self.cuts.cuts.get(polygon as usize).is_some_and(|cut| cut.pages > 0)
    }

    #[inline]
    pub fn cells_of(&self, polygon: u32) -> Range<u32> {
        if !self.is_cut(polygon) {
            return polygon..polygon + 1;
        }
        let cut = self.cuts.cuts[polygon as usize];
        let first = self.graph.cells.len() as u32 + cut.first_page * PAGE_CELLS as u32;
        first..first + u32::from(cut.cells)
    }

    /// The point of a cell that is nearest in x and z. `None` if the cell has gone.
    pub fn nearest_in(&self, cell: u32, point: Vec3) -> Option<Spot> {
        let (_, edges) = self.cell(cell);
        (!edges.is_empty()).then(|| Spot { cell, at: nearest_point(edges, point.xz()) })
    }

    /// Calls `visit` for each way out of a cell. Those into closed areas are among them.
    #[inline]
    pub fn for_each_portal(&self, from: u32, flow: Flow, visit: impl FnMut(Portal)) {
        self.for_each_portal_to(from, flow, |_| true, visit);
    }

    /// The same, but it may leave out the ways into polygons that `is_wanted` refuses. That is asked of walls too.
    #[inline(always)]
    pub fn for_each_portal_to(
        &self,
        from: u32,
        flow: Flow,
        is_wanted: impl Fn(u32) -> bool,
        mut visit: impl FnMut(Portal),
    ) {
        let (cell, edges) = self.cell(from);
        let is_whole = cell.polygon == from;
        for (a, b) in
            sides_where(edges, |edge| (edge.neighbour() != Edge::WALL) & is_wanted(edge.neighbour()))
        {
            let to = a.neighbour();
            if self.is_cut(to) {
                self.for_each_part(from, Portal::along(a, b), &mut visit);
            } else if is_whole || to != cell.polygon {
                visit(Portal::along(a, b));
            }
        }
        if cell.first_link != u32::MAX && !edges.is_empty() {
            self.for_each_link(from, flow, &mut visit);
        }
    }

    /// The parts of a portal that lead into the cells of a cut polygon.
    #[cold]
    fn for_each_part(&self, from: u32, whole: Portal, visit: &mut dyn FnMut(Portal)) {
        let polygon = self.cell(from).0.polygon;
        let own = [whole.right, whole.left];
        for to in self.cells_of(whole.to).filter(|&to| to != from) {
            for (a, b) in sides(self.cell(to).1).filter(|(edge, _)| edge.neighbour() == polygon) {
                if let Some((stretch, _)) = overlap(own, [a.from, b.from]) {
                    let [right, left] = stretch.map(|share| own[0].lerp(own[1], share));
                    visit(Portal { right, left, is_inner: [true; 2], to, link: None });
                }
            }
        }
    }

    #[cold]
    fn for_each_link(&self, from: u32, flow: Flow, visit: &mut dyn FnMut(Portal)) {
        let (cell, _) = self.cell(from);
        let holder = |polygon: u32, point: Vec3| {
            let holds = |spot: Spot| distance(spot.at.xz(), point.xz()) < WELD;
            self.cells_of(polygon).find(|&cell| self.nearest_in(cell, point).is_some_and(holds))
        };
        let ends = self.graph.link_ends[cell.first_link as usize..].iter();
        for end in ends.take_while(|end| end.polygon == cell.polygon) {
            let is_open = self.costs[usize::from(self.graph.links[end.link as usize].area)].is_finite();
            if is_open
                && if flow == Flow::Outward { end.leaves } else { end.enters }
                && holder(end.polygon, end.near) == Some(from)
                && let Some(to) = holder(end.other, end.far)
            {
                visit(Portal {
                    right: end.near,
                    left: end.far,
                    is_inner: [false; 2],
                    to,
                    link: Some(end.link),
                });
            }
        }
    }

    /// The way from one cell into an open one: all of their common edge, or else a link.
    #[inline(always)]
    pub fn portal(&self, from: u32, to: u32) -> Option<Portal> {
        if !self.cost(self.cell(to).0).is_finite() {
            return None;
        }
        let (cell, edges) = self.cell(from);
        let mut common = sides_where(edges, |edge| edge.neighbour() == to);
        match (common.next(), common.next()) {
            (Some((a, b)), None) if cell.polygon == from && !self.is_cut(to) => Some(Portal::along(a, b)),
            _ => {
                // Were this returned, the common case would go through memory too.
                let mut found = None;
                self.join_portals(from, to, &mut found);
                found
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn join_portals(&self, from: u32, to: u32, found: &mut Option<Portal>) {
        self.for_each_portal(from, Flow::Outward, |portal| match found {
            _ if portal.to != to => {}
            None => *found = Some(portal),
            Some(found) if portal.link.is_none() => {
                let along = (found.left - found.right).xz();
                if (portal.left - found.left).xz().dot(along) > 0.0 {
                    found.left = portal.left;
                    found.is_inner[1] = portal.is_inner[1];
                } else {
                    found.right = portal.right;
                    found.is_inner[0] = portal.is_inner[0];
                }
            }
            Some(_) => {}
        });
    }

    /// The nearest place within `reach` metres, by [`miss`]. It may be in a closed area.
    pub fn nearest(&self, size: u8, point: Vec3, reach: f32) -> Option<Spot> {
        let within = |across: f32| Vec3::new(across, across / HEIGHT_WEIGHT + HEIGHT_ERROR, across);
        if let Some(spot) = self.under(size, point) {
            return Some(spot);
        }
        let mut across = min(0.5, reach);
        loop {
            let found = self.nearest_in_box(size, point, within(across));
            let found = found.filter(|spot| miss(point, spot.at) <= across * across);
            if found.is_some() || across >= reach || across > 1e7 {
                return found;
            }
            across = min(4.0 * across, reach);
        }
    }

    /// The first place that the point does not [`miss`] at all. Most points have one, and it is far quicker to find.
    fn under(&self, size: u8, point: Vec3) -> Option<Spot> {
        let mut found = None;
        self.graph.trees.get(usize::from(size))?.search(point, Vec3::Y * HEIGHT_ERROR, |polygon, reach| {
            for cell in self.cells_of(polygon) {
                if found.is_none() && contains(self.cell(cell).1, point.xz()) {
                    found = self.nearest_in(cell, point).filter(|spot| miss(point, spot.at) == 0.0);
                }
            }
            if found.is_some() {
                *reach = Vec3::NEG_INFINITY;
            }
        });
        found
    }

    fn nearest_in_box(&self, size: u8, point: Vec3, reach: Vec3) -> Option<Spot> {
        let mut best = None;
        let mut least = f32::INFINITY;
        self.graph.trees.get(usize::from(size))?.search(point, reach, |polygon, within| {
            for spot in self.cells_of(polygon).filter_map(|cell| self.nearest_in(cell, point)) {
                let squared = miss(point, spot.at);
                if squared < least && (spot.at - point).xz().abs().max_element() <= reach.x {
                    best = Some(spot);
                    least = squared;
                    let across = libm::sqrtf(squared);
                    *within = within.min(Vec3::new(across, across / HEIGHT_WEIGHT + HEIGHT_ERROR, across));
                }
            }
        });
        best
    }

    pub fn region(&self, cell: u32) -> u32 {
        self.graph.regions[self.cell(cell).0.polygon as usize]
    }

    /// Where a body starts from. A crowd can push it over a corner that the mesh leaves out, onto ground from which the
    /// mesh shows no way. So the region that it was `last` in comes first, if that is near and about level.
    pub fn place_of_body(&self, size: u8, feet: Vec3, last: Option<u32>) -> Option<Spot> {
        let nearest = self.nearest(size, feet, f32::INFINITY)?;
        let Some(last) = last.filter(|&last| last != self.region(nearest.cell)) else { return Some(nearest) };
        let mut best = (f32::INFINITY, nearest);
        self.graph.for_each_in(size, [feet - WAY_BACK, feet + WAY_BACK], |polygon| {
            let cells = self.cells_of(polygon).filter(|_| self.graph.regions[polygon as usize] == last);
            for spot in cells.filter_map(|cell| self.nearest_in(cell, feet)) {
                if (spot.at - feet).abs().cmple(WAY_BACK).all() && miss(feet, spot.at) < best.0 {
                    best = (miss(feet, spot.at), spot);
                }
            }
        });
        Some(best.1)
    }

    /// The place that a goal means: the nearest floor at about its x and z, however loose its height. Failing that,
    /// the nearest of all.
    pub fn place_of_goal(&self, size: u8, goal: Vec3) -> Option<Spot> {
        let across = self.graph.sizes.get(usize::from(size))?.radius + FRINGE;
        self.nearest(size, goal, 0.5)
            .or_else(|| self.nearest_in_box(size, goal, Vec3::new(across, f32::INFINITY, across)))
            .or_else(|| self.nearest(size, goal, f32::INFINITY))
    }

    /// Whether a body may get from `at` to a goal that is just off the mesh, as by a wall. `floor` is its place's height.
    pub fn is_on_fringe(&self, size: u8, at: Vec3, goal: Vec3, floor: f32) -> bool {
        distance(at.xz(), goal.xz()) <= self.graph.sizes[usize::from(size)].radius + FRINGE
            && (at.y - floor).abs() <= FRINGE_HEIGHT
    }

    /// The cell in which a straight line from `from` ends, if it stays on ground that costs what it does there.
    pub fn line(&self, from: Spot, to: Vec2) -> Option<u32> {
        let cost = self.cost(self.cell(from.cell).0);
        // From a point on an edge or a corner, the line might never enter the cell.
        let start = from.at.xz() + (self.cell(from.cell).0.centre - from.at.xz()).clamp_length_max(0.002);
        let mut cell = from.cell;
        for _ in 0..MOST_CROSSED {
            let edges = sides(self.cell(cell).1).map(|(a, b)| [a.from.xz(), b.from.xz()]);
            let crosses =
                |&[right, left]: &[Vec2; 2]| side(start, to, right) <= 0.0 && side(start, to, left) > 0.0;
            let [right, left] = edges.into_iter().find(crosses)?;
            if side(right, left, to) >= -0.002 * distance(right, left) {
                return Some(cell);
            }
            let mut next = None;
            self.for_each_portal(cell, Flow::Outward, |portal| {
                if portal.link.is_none() && crosses(&[portal.right.xz(), portal.left.xz()]) {
                    next = Some(portal.to);
                }
            });
            cell = next.filter(|&next| self.cost(self.cell(next).0) == cost)?;
        }
        None
    }

    /// The place of `to`, if a straight line leads there, on its floor.
    pub fn sees(&self, from: Spot, to: Vec3) -> Option<Spot> {
        let end = self.line(from, to.xz()).and_then(|cell| self.nearest_in(cell, to));
        end.filter(|end| (end.at.y - to.y).abs() <= FRINGE_HEIGHT)
    }
}
