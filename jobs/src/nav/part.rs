//! Checks a host's polygons, and puts them in one form.

use alloc::vec::Vec;

use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_runtime::{Heap, HeapVec, OutOfMemory};

use super::def::{MAX_AREAS, NavLink, NavMeshDef};
use super::polygon::{Edge, SAME_POINT, WELD, area, bounds, clip, distance, side, sides};
use crate::base::{Error, GeometryError, MAX_COORDINATE, check};

/// The most polygons of all of a world's meshes, once the large ones are cut up.
pub const MAX_POLYGONS: usize = 1 << 22;
const MAX_CORNERS: u32 = 255;
/// Metres. A wider polygon is cut up, so that an obstacle or a search has a small one to deal with.
const WIDEST: f32 = 32.0;

#[derive(Clone, Copy)]
pub(super) struct Polygon<'a> {
    pub edges: &'a [Edge],
    pub area: u8,
}

/// A polygon's place among its part's edges.
#[derive(Clone, Copy)]
struct Span {
    first_edge: u32,
    edges: u16,
    area: u8,
}

/// The body that a mesh is made for, in metres.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Size {
    pub radius: f32,
    pub height: f32,
}

/// A checked [`NavMeshDef`]. Its polygons are convex, counter-clockwise and not yet joined.
pub(super) struct Part {
    spans: HeapVec<Span>,
    edges: HeapVec<Edge>,
    pub links: HeapVec<NavLink>,
    pub size: Size,
    pub climb: f32,
}

fn is_in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

impl Part {
    pub fn new(def: &NavMeshDef) -> Result<Self, Error> {
        check::range("nav_mesh.radius", def.radius, 0.0..=100.0, "from 0 to 100 m")?;
        check::range("nav_mesh.height", def.height, 0.0..=1000.0, "from 0 to 1000 m")?;
        check::range("nav_mesh.climb", def.climb, 0.0..=100.0, "from 0 to 100 m")?;
        let count = if def.corner_counts.is_empty() {
            def.indices.len().div_ceil(3)
        } else {
            def.corner_counts.len()
        };
        if count > MAX_POLYGONS {
            return Err(GeometryError::TooManyPolygons.into());
        }
        if !def.areas.is_empty() && def.areas.len() != count {
            return Err(Error::LengthMismatch {
                field: "nav_mesh.areas",
                found: def.areas.len(),
                expected: count,
            });
        }
        let mut part = Self {
            spans: HeapVec::default(),
            edges: HeapVec::default(),
            links: HeapVec::copy_of(&def.links, &Heap::GLOBAL).map_err(GeometryError::from)?,
            size: Size { radius: def.radius, height: def.height },
            climb: def.climb,
        };
        let mut indices = def.indices.as_slice();
        for polygon in 0..count {
            let refuse = |fault| GeometryError::Polygon { polygon, fault };
            let corners = def.corner_counts.get(polygon).copied().unwrap_or(3);
            if !(3..=MAX_CORNERS).contains(&corners) {
                return Err(refuse("must have from 3 to 255 corners").into());
            }
            let own =
                indices.split_off(..corners as usize).ok_or(refuse("runs past the end of `indices`"))?;
            let area = def.areas.get(polygon).copied().unwrap_or(0);
            if usize::from(area) >= MAX_AREAS {
                return Err(refuse("has an area above 63").into());
            }
            if let Some(edges) = outline(&def.vertices, own).map_err(refuse)? {
                part.cut_up(Polygon { edges: &edges, area })?;
            }
        }
        if !indices.is_empty() {
            let found = def.indices.len();
            return Err(Error::LengthMismatch {
                field: "nav_mesh.indices",
                found,
                expected: found - indices.len(),
            });
        }
        for (index, link) in def.links.iter().enumerate() {
            let refuse = |fault| Err(GeometryError::Link { link: index, fault }.into());
            if !is_in_range(link.from) || !is_in_range(link.to) {
                return refuse("has an end that is not finite, or out of range");
            } else if usize::from(link.area) >= MAX_AREAS {
                return refuse("has an area above 63");
            }
        }
        Ok(part)
    }

    pub fn copy_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        Ok(Self {
            spans: HeapVec::copy_of(&self.spans, heap)?,
            edges: HeapVec::copy_of(&self.edges, heap)?,
            links: HeapVec::copy_of(&self.links, heap)?,
            ..*self
        })
    }

    pub fn polygons(&self) -> impl Iterator<Item = Polygon<'_>> {
        self.spans.iter().map(|span| Polygon {
            edges: &self.edges[span.first_edge as usize..][..span.edges.into()],
            area: span.area,
        })
    }

    fn cut_up(&mut self, polygon: Polygon<'_>) -> Result<(), GeometryError> {
        let [low, high] = bounds(polygon.edges).map(Vec3::xz);
        let extent = high - low;
        if self.spans.len() as f32 + area(polygon.edges) / (WIDEST * WIDEST) >= MAX_POLYGONS as f32 {
            return Err(GeometryError::TooManyPolygons);
        }
        if extent.max_element() <= WIDEST {
            let first_edge = self.edges.len() as u32;
            self.spans.push(Span { first_edge, edges: polygon.edges.len() as u16, area: polygon.area })?;
            self.edges.extend_from_slice(polygon.edges)?;
            return Ok(());
        }
        let middle = 0.5 * (low + high);
        let along = if extent.x > extent.y { Vec2::Y } else { Vec2::X };
        for way in [along, -along] {
            let mut edges = Vec::new();
            clip(polygon.edges, [middle, middle + way], Edge::WALL, |edge| edges.push(edge));
            if edges.len() >= 3 {
                self.cut_up(Polygon { edges: &edges, ..polygon })?;
            }
        }
        Ok(())
    }
}

/// `None` for a sliver with no width. What lies on either side of it is joined without it.
fn outline(vertices: &[Vec3], indices: &[u32]) -> Result<Option<Vec<Edge>>, &'static str> {
    let mut edges = Vec::with_capacity(indices.len());
    for &index in indices {
        let corner = *vertices.get(index as usize).ok_or("uses a vertex that the mesh lacks")?;
        if !is_in_range(corner) {
            return Err("has a corner that is not finite, or out of range");
        }
        edges.push(Edge::wall(corner));
    }
    let is_same = |a: &Edge, b: &Edge| distance(a.from.xz(), b.from.xz()) < SAME_POINT;
    edges.dedup_by(|a, b| is_same(a, b));
    if edges.len() > 1 && is_same(&edges[0], &edges[edges.len() - 1]) {
        edges.pop();
    }
    if area(&edges) < 0.0 {
        edges.reverse();
    }
    for (a, b) in sides(&edges) {
        let [from, to] = [a.from.xz(), b.from.xz()];
        let is_outside = |corner: &Edge| {
            let corner = corner.from.xz();
            // A short edge points only roughly the right way.
            side(from, to, corner) < -WELD * distance(from, to).max(0.1 * distance(from, corner))
        };
        if edges.len() > 3 && edges.iter().any(is_outside) {
            return Err("is not convex, seen from above");
        }
    }
    let [low, high] = bounds(&edges);
    Ok((edges.len() >= 3 && area(&edges) > 0.25 * SAME_POINT * distance(low.xz(), high.xz()))
        .then_some(edges))
}
