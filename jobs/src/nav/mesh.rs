//! A navigation mesh, checked and joined up.

use alloc::sync::Arc;

use glam::Vec3;
use throng_runtime::{Heap, OutOfMemory};

use super::def::{NavLink, NavMeshDef};
use super::graph::Graph;
use super::ground::Ground;
use super::part::Part;
use super::polygon::{Edge, area};
use crate::base::{Error, GeometryError, standard_floats};

/// Where bodies of one size can walk. Build it on any thread; a clone is cheap.
#[derive(Clone)]
pub struct NavMesh {
    pub(super) part: Arc<Part>,
    pub(super) graph: Arc<Graph>,
}

/// One convex polygon of a [`NavMesh`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct NavPolygon<'a> {
    /// Polygons that walks join have the same one. Links do not count. Regions are numbered from 0.
    pub region: u32,
    /// As in [`NavMeshDef::areas`].
    pub area: u8,
    edges: &'a [Edge],
}

impl NavPolygon<'_> {
    /// Counter-clockwise in x and z. Some may lie on a straight edge.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone + '_ {
        self.edges.iter().map(|edge| edge.from)
    }

    /// For the edge from each corner to the next, the polygon beyond it.
    pub fn neighbours(&self) -> impl ExactSizeIterator<Item = Option<usize>> + '_ {
        self.edges.iter().map(|edge| (edge.neighbour() != Edge::WALL).then_some(edge.neighbour() as usize))
    }

    /// Seen from above.
    pub fn square_metres(&self) -> f32 {
        standard_floats(|| area(self.edges))
    }
}

impl NavMesh {
    /// Holes, slivers, T-junctions and either winding are fine. An error names the polygon or the link.
    pub fn new(def: &NavMeshDef) -> Result<Self, Error> {
        standard_floats(|| {
            let part = Part::new(def)?;
            let graph = Graph::new(&[&part]).map_err(GeometryError::from)?;
            if let Some(link) = graph.stray_link() {
                return Err(GeometryError::Link {
                    link,
                    fault: "has neither end within a metre of a polygon",
                }
                .into());
            }
            Ok(Self { part: Arc::new(part), graph: Arc::new(graph) })
        })
    }

    /// The same mesh, held in `heap`.
    pub(super) fn held_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        if !heap.must_copy_from(self.graph.cells.heap()) {
            return Ok(self.clone());
        }
        Ok(Self { part: Arc::new(self.part.copy_in(heap)?), graph: Arc::new(self.graph.copy_in(heap)?) })
    }

    pub(super) fn ground(&self) -> Ground<'_> {
        Ground::new(&self.graph)
    }

    /// The radius and the height of the body that it is for.
    pub fn body_size(&self) -> (f32, f32) {
        (self.part.size.radius, self.part.size.height)
    }

    /// Its links, as they were given.
    pub fn links(&self) -> &[NavLink] {
        &self.part.links
    }

    /// Its polygons, in an order of its own. Those over 32 m wide have been cut up, and those with no width dropped.
    pub fn polygons(&self) -> impl ExactSizeIterator<Item = NavPolygon<'_>> + Clone {
        (0..self.graph.cells.len()).map(|index| self.polygon(index))
    }

    /// One of [`polygons`](Self::polygons). It panics if there are not so many.
    pub fn polygon(&self, index: usize) -> NavPolygon<'_> {
        let cell = &self.graph.cells[index];
        NavPolygon { region: self.graph.regions[index], area: cell.area, edges: self.graph.edges_of(cell) }
    }

    /// The nearest place on it within about `reach` metres, and that place's polygon.
    pub fn nearest(&self, point: Vec3, reach: f32) -> Option<(Vec3, usize)> {
        standard_floats(|| {
            let spot =
                (point.is_finite() && reach >= 0.0).then(|| self.ground().nearest(0, point, reach))??;
            Some((spot.at, spot.cell as usize))
        })
    }
}

impl core::fmt::Debug for NavMesh {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("NavMesh")
            .field("size", &self.part.size)
            .field("polygons", &self.graph.cells.len())
            .finish()
    }
}
