//! Polygons joined into a graph: edges that lie along each other, whoever owns their vertices, and links.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_runtime::{Heap, HeapVec, OutOfMemory};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::def::NavLink;
use super::ground::{Flow, Ground};
use super::part::{Part, Polygon, Size};
use super::polygon::{Edge, SAME_POINT, WELD, bounds, distance, overlap, share_nearest, sides};
use super::tree::Tree;

/// Metres from a polygon within which a link's end belongs to it.
const LINK_REACH: f32 = 1.0;

/// A convex piece of ground: a polygon, or what an obstacle has left of one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cell {
    pub centre: Vec2,
    /// Metres from there to its furthest corner.
    pub reach: f32,
    pub first_edge: u32,
    /// The polygon that it is, or is part of.
    pub polygon: u32,
    /// That polygon's first [`LinkEnd`], if it has any.
    pub(super) first_link: u32,
    pub edges: u32,
    pub area: u8,
    /// An index of [`Graph::sizes`].
    pub size: u8,
    padding: u16,
}

impl Cell {
    /// The same cell with another outline.
    pub(super) fn outlined(self, edges: &[Edge], first_edge: usize) -> Self {
        let [low, high] = bounds(edges).map(Vec3::xz);
        let mean = edges.iter().map(|edge| edge.from.xz() - low).sum::<Vec2>() / edges.len() as f32;
        let centre = low + mean;
        let reach = distance(Vec2::ZERO, (high - centre).max(mean));
        Self { centre, reach, first_edge: first_edge as u32, edges: edges.len() as u32, ..self }
    }
}

/// A link, as one of its two polygons sees it.
#[derive(Clone, Copy)]
pub(super) struct LinkEnd {
    pub polygon: u32,
    pub other: u32,
    /// An index of [`Graph::links`].
    pub link: u32,
    pub near: Vec3,
    pub far: Vec3,
    is_start: bool,
    pub leaves: bool,
    pub enters: bool,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub cells: HeapVec<Cell>,
    pub edges: HeapVec<Edge>,
    pub links: HeapVec<NavLink>,
    /// Smallest first.
    pub sizes: Vec<Size>,
    /// By polygon: the same for all that walks join, obstacles aside.
    pub regions: HeapVec<u32>,
    pub hash: u64,
    /// One for each size.
    pub(super) trees: Vec<Tree>,
    /// In order of polygon.
    pub(super) link_ends: HeapVec<LinkEnd>,
}

type Placed<'a> = ([Vec3; 2], (Polygon<'a>, f32));

impl Graph {
    pub(super) fn new(parts: &[&Part]) -> Result<Self, OutOfMemory> {
        let mut graph = Self { sizes: parts.iter().map(|part| part.size).collect(), ..Self::default() };
        graph.sizes.sort_by(|a, b| a.radius.total_cmp(&b.radius).then(a.height.total_cmp(&b.height)));
        graph.sizes.dedup();
        for (index, size) in graph.sizes.clone().into_iter().enumerate() {
            let parts = parts.iter().filter(|part| part.size == size);
            let mut placed = HeapVec::default();
            for part in parts.clone() {
                part.polygons()
                    .try_for_each(|polygon| placed.push((bounds(polygon.edges), (polygon, part.climb))))?;
            }
            graph.add_polygons(&mut placed, index as u8)?;
            parts.flat_map(|part| &*part.links).try_for_each(|link| graph.add_link(link, index as u8))?;
            graph.hash = xxh3_64_with_seed(cast_slice(&[size.radius, size.height]), graph.hash);
        }
        graph.regions = regions(&graph)?;
        graph.link_ends.sort_unstable_by_key(|end| (end.polygon, end.link, !end.is_start));
        for (index, end) in graph.link_ends.iter().enumerate().rev() {
            graph.cells[end.polygon as usize].first_link = index as u32;
            let link = &graph.links[end.link as usize];
            let rules = [link.kind as u8, link.area, end.leaves.into()];
            graph.hash =
                xxh3_64_with_seed(&rules, xxh3_64_with_seed(cast_slice(&[end.near, end.far]), graph.hash));
        }
        graph.hash = xxh3_64_with_seed(
            cast_slice(&graph.edges),
            xxh3_64_with_seed(cast_slice(&graph.cells), graph.hash),
        );
        Ok(graph)
    }

    pub(super) fn copy_in(&self, heap: &Heap) -> Result<Self, OutOfMemory> {
        Ok(Self {
            cells: HeapVec::copy_of(&self.cells, heap)?,
            edges: HeapVec::copy_of(&self.edges, heap)?,
            links: HeapVec::copy_of(&self.links, heap)?,
            sizes: self.sizes.clone(),
            regions: HeapVec::copy_of(&self.regions, heap)?,
            hash: self.hash,
            trees: self.trees.iter().map(|tree| tree.copy_in(heap)).collect::<Result<_, _>>()?,
            link_ends: HeapVec::copy_of(&self.link_ends, heap)?,
        })
    }

    fn add_polygons(&mut self, placed: &mut [Placed<'_>], size: u8) -> Result<(), OutOfMemory> {
        let first = self.cells.len() as u32;
        let first_edge = self.edges.len();
        let tree = Tree::new(placed, first)?;
        let mut near = Vec::new();
        for (polygon, &([low, high], (own, climb))) in (first..).zip(&*placed) {
            near.clear();
            let reach = 0.5 * (high - low) + Vec3::new(WELD, climb + WELD, WELD);
            tree.search(0.5 * (low + high), reach, |other, _| {
                near.extend((other != polygon).then_some((other, placed[(other - first) as usize].1.0)));
            });
            let start = self.edges.len();
            sides(own.edges).try_for_each(|(a, b)| join([a.from, b.from], &near, climb, &mut self.edges))?;
            let cell = Cell { polygon, first_link: u32::MAX, area: own.area, size, ..Cell::zeroed() };
            self.cells.push(cell.outlined(&self.edges[start..], start))?;
        }
        self.trees.push(tree);

        let key = |corner: Vec3| {
            [corner.x / WELD, corner.y / 2.0, corner.z / WELD].map(|steps| libm::roundf(steps) as i32)
        };
        let all = self.cells[first as usize..].iter().flat_map(|cell| sides(self.edges_of(cell)));
        let mut on_walls = HeapVec::default();
        for (a, b) in all.filter(|(edge, _)| edge.neighbour() == Edge::WALL) {
            on_walls.extend_from_slice(&[key(a.from), key(b.from)])?;
        }
        on_walls.sort_unstable();
        let is_inner = |edge: &&mut Edge| on_walls.binary_search(&key(edge.from)).is_err();
        self.edges[first_edge..].iter_mut().filter(is_inner).for_each(|edge| edge.beyond |= Edge::INNER);
        Ok(())
    }

    /// One with an end in the air is left out, until a part is added there.
    fn add_link(&mut self, link: &NavLink, size: u8) -> Result<(), OutOfMemory> {
        let ground = Ground::new(self);
        let ends = [link.from, link.to].map(|end| ground.nearest(size, end, LINK_REACH));
        let index = self.links.len() as u32;
        self.links.push(*link)?;
        let [Some(from), Some(to)] = ends else { return Ok(()) };
        for (here, there, is_start) in [(from, to, true), (to, from, false)] {
            self.link_ends.push(LinkEnd {
                polygon: here.cell,
                other: there.cell,
                link: index,
                near: here.at,
                far: there.at,
                is_start,
                leaves: is_start || link.both_ways,
                enters: !is_start || link.both_ways,
            })?;
        }
        Ok(())
    }

    #[inline]
    pub fn edges_of(&self, cell: &Cell) -> &[Edge] {
        &self.edges[cell.first_edge as usize..][..cell.edges as usize]
    }

    /// The first link that has neither end on a polygon.
    pub(super) fn stray_link(&self) -> Option<usize> {
        let is_on_ground = |end| Ground::new(self).nearest(0, end, LINK_REACH).is_some();
        self.links.iter().position(|link| !is_on_ground(link.from) && !is_on_ground(link.to))
    }

    /// The smallest size that a body fits, or else the largest.
    pub fn size_for(&self, radius: f32, height: f32) -> u8 {
        let fits = |size: &Size| size.radius >= radius - SAME_POINT && size.height >= height - SAME_POINT;
        self.sizes.iter().position(fits).unwrap_or(self.sizes.len().saturating_sub(1)) as u8
    }

    pub fn polygons(&self, size: u8) -> core::ops::Range<u32> {
        self.trees[usize::from(size)].polygons()
    }

    /// Visits the polygons of a size whose boxes may overlap this one.
    pub fn for_each_in(&self, size: u8, [low, high]: [Vec3; 2], mut visit: impl FnMut(u32)) {
        self.trees[usize::from(size)]
            .search(0.5 * (low + high), 0.5 * (high - low), |polygon, _| visit(polygon));
    }
}

/// Appends an edge, cut wherever what lies beyond it changes.
fn join(
    own: [Vec3; 2],
    near: &[(u32, Polygon<'_>)],
    climb: f32,
    edges: &mut HeapVec<Edge>,
) -> Result<(), OutOfMemory> {
    let at = |share: f32| if share == 0.0 { own[0] } else { own[0].lerp(own[1], share) };
    let mut found = Vec::new();
    for &(polygon, other) in near {
        for (a, b) in sides(other.edges) {
            let is_level = |share: f32| {
                let here = at(share);
                let there = a.from.lerp(b.from, share_nearest(a.from.xz(), b.from.xz(), here.xz()));
                (here.y - there.y).abs() <= climb + SAME_POINT
            };
            let stretch = overlap(own, [a.from, b.from])
                .filter(|(stretch, _)| stretch.iter().all(|&end| is_level(end)));
            found.extend(stretch.map(|(stretch, apart)| (stretch, apart, polygon)));
        }
    }
    let least = SAME_POINT / distance(own[0].xz(), own[1].xz());
    let mut cuts: Vec<f32> = found.iter().flat_map(|found| found.0).filter(|&cut| cut > least).collect();
    cuts.retain(|&cut| cut < 1.0 - least);
    cuts.extend([0.0, 1.0]);
    cuts.sort_by(f32::total_cmp);
    cuts.dedup_by(|later, earlier| *later < 1.0 && *later - *earlier < least);
    let mut last = None;
    for pair in cuts.windows(2) {
        let middle = 0.5 * (pair[0] + pair[1]);
        let covering = found.iter().filter(|([from, to], ..)| (*from..=*to).contains(&middle));
        // Of a sliver and what lies past it, the nearer.
        let beyond = covering.min_by_key(|found| found.1.to_bits()).map_or(Edge::WALL, |found| found.2);
        if last.replace(beyond) != Some(beyond) {
            edges.push(Edge { from: at(pair[0]), beyond })?;
        }
    }
    Ok(())
}

fn regions(graph: &Graph) -> Result<HeapVec<u32>, OutOfMemory> {
    let mut regions = HeapVec::filled(u32::MAX, graph.cells.len(), &Heap::GLOBAL)?;
    let mut count = 0;
    let mut open = crate::base::vec_with_capacity(regions.len())?;
    for first in 0..regions.len() {
        if regions[first] != u32::MAX {
            continue;
        }
        regions[first] = count;
        open.push(first as u32);
        while let Some(cell) = open.pop() {
            Ground::new(graph).for_each_portal(cell, Flow::Outward, |portal| {
                if regions[portal.to as usize] == u32::MAX {
                    regions[portal.to as usize] = count;
                    open.push(portal.to);
                }
            });
        }
        count += 1;
    }
    Ok(regions)
}
