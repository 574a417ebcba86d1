//! A navigation mesh in a form that every peer takes: shared vertices, no T-junctions, and six corners at most.

use std::collections::HashMap;

use glam::Vec3Swizzles;
use throng::{NavMesh, NavMeshDef, Vec3};

/// Convex polygons, counter-clockwise in x and z.
pub struct Polygons {
    /// Two polygons are joined where they share two of these.
    pub vertices: Vec<Vec3>,
    /// The vertices of each.
    pub outlines: Vec<Vec<usize>>,
    /// By polygon.
    regions: Vec<u32>,
    largest: u32,
}

impl Polygons {
    /// Detour's limit.
    pub const MOST_CORNERS: usize = 6;

    /// Joined as they are in `mesh`.
    pub fn new(mesh: &NavMesh) -> Self {
        let (vertices, outlines) = weld(mesh);
        let mut areas = vec![0.0; outlines.len()];
        mesh.polygons().for_each(|polygon| areas[polygon.region as usize] += polygon.square_metres());
        let largest = (0..areas.len()).max_by(|&a, &b| f32::total_cmp(&areas[a], &areas[b])).unwrap_or(0);
        let mut polygons =
            Self { vertices, outlines: Vec::new(), regions: Vec::new(), largest: largest as u32 };
        for (outline, polygon) in outlines.into_iter().zip(mesh.polygons()) {
            polygons.add(outline, polygon.region);
        }
        polygons
    }

    /// Cuts it along diagonals if it must: into few pieces, and then along short ones.
    fn add(&mut self, outline: Vec<usize>, region: u32) {
        let count = outline.len();
        if self.dents(&outline) == 0 && (3..=Self::MOST_CORNERS).contains(&count) {
            self.outlines.push(outline);
            self.regions.push(region);
            return;
        }
        let diagonals = (0..count).flat_map(|a| (a + 2..count - usize::from(a == 0)).map(move |b| (a, b)));
        let halves =
            diagonals.map(|(a, b)| [outline[a..=b].to_vec(), [&outline[b..], &outline[..=a]].concat()]);
        let best = halves.min_by_key(|halves| {
            let dents: usize = halves.iter().map(|half| self.dents(half)).sum();
            let pieces: usize =
                halves.iter().map(|half| (half.len() - 2).div_ceil(Self::MOST_CORNERS - 2)).sum();
            let [a, b] = [halves[0][0], halves[0][halves[0].len() - 1]].map(|vertex| self.vertices[vertex]);
            (halves.iter().any(|half| self.is_sliver(half)), dents, pieces, a.distance(b).to_bits())
        });
        best.into_iter().flatten().for_each(|half| self.add(half, region));
    }

    /// The corners that landmass would refuse, if only for rounding.
    fn dents(&self, outline: &[usize]) -> usize {
        let is_dent = |&index: &usize| {
            let [a, b, c] = [0, 1, 2].map(|step| self.vertices[outline[(index + step) % outline.len()]].xz());
            let turn = (c - b).perp_dot(a - b);
            turn < 0.0 || turn == 0.0 && (c - b).dot(a - b) >= 0.0
        };
        (0..outline.len()).filter(is_dent).count()
    }

    /// Whether a corner of a half is within a centimetre of the diagonal that cuts it off.
    fn is_sliver(&self, half: &[usize]) -> bool {
        let at = |vertex: usize| self.vertices[vertex].xz();
        let along = (at(half[half.len() - 1]) - at(half[0])).normalize_or_zero();
        half.iter().any(|&vertex| {
            vertex != half[0]
                && vertex != half[half.len() - 1]
                && along.perp_dot(at(vertex) - at(half[0])).abs() < 0.01
        })
    }

    /// The outlines in the region with the most ground.
    pub fn largest_region(&self) -> impl Iterator<Item = &Vec<usize>> {
        self.outlines.iter().zip(&self.regions).filter(|pair| *pair.1 == self.largest).map(|pair| pair.0)
    }

    /// The polygon to the left of each edge.
    pub fn owners(&self) -> HashMap<[usize; 2], usize> {
        let outlines = self.outlines.iter().enumerate();
        outlines.flat_map(|(polygon, outline)| edges(outline).map(move |edge| (edge, polygon))).collect()
    }

    /// As throng takes them.
    pub fn nav_mesh(&self) -> NavMesh {
        let mut def = NavMeshDef::default();
        def.vertices = self.vertices.clone();
        def.indices = self.outlines.iter().flatten().map(|&vertex| vertex as u32).collect();
        def.corner_counts = self.outlines.iter().map(|outline| outline.len() as u32).collect();
        NavMesh::new(&def).expect("convex polygons")
    }
}

pub(super) fn edges(outline: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    (0..outline.len()).map(|index| [outline[index], outline[(index + 1) % outline.len()]])
}

/// Makes one vertex of the corners that meet at each end of a common edge.
fn weld(mesh: &NavMesh) -> (Vec<Vec3>, Vec<Vec<usize>>) {
    let mut corners = Vec::new();
    let mut outlines: Vec<Vec<usize>> = Vec::new();
    for polygon in mesh.polygons() {
        outlines.push((corners.len()..).take(polygon.corners().len()).collect());
        corners.extend(polygon.corners());
    }
    let sides = |polygon: usize| -> Vec<_> {
        edges(&outlines[polygon]).zip(mesh.polygon(polygon).neighbours()).collect()
    };
    let mut same: Vec<usize> = (0..corners.len()).collect();
    let root = |same: &[usize], mut corner: usize| {
        while same[corner] != corner {
            corner = same[corner];
        }
        corner
    };
    for polygon in 0..outlines.len() {
        for ([a, b], beyond) in sides(polygon) {
            for ([c, d], _) in beyond.into_iter().flat_map(sides).filter(|side| side.1 == Some(polygon)) {
                for ends in [[a, d], [b, c]] {
                    let [own, other] = ends.map(|end| root(&same, end));
                    same[own.max(other)] = own.min(other);
                }
            }
        }
    }
    let mut vertices = Vec::new();
    let mut numbers = HashMap::new();
    for outline in &mut outlines {
        for corner in outline.iter_mut() {
            *corner = *numbers.entry(root(&same, *corner)).or_insert_with_key(|&root| {
                vertices.push(corners[root]);
                vertices.len() - 1
            });
        }
        *outline = edges(outline).filter(|[a, b]| a != b).map(|[a, _]| a).collect();
    }
    (vertices, outlines)
}
