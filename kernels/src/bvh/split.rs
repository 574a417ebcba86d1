//! Builds a binary tree by the binned surface area heuristic.
//!
//! Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007. Here a side's cost counts whole
//! leaves, since eight triangles are tested for the price of one.

use alloc::vec::Vec;

use bytemuck::cast;
use wide::{f32x4, i32x4};

use super::Bounds;
use super::memory::{self, OutOfMemory};

const BINS: usize = 32;
/// Sight lines are nearly level, so they cross a box's top and bottom far less often than its sides.
const LEVEL_FACE_WEIGHT: f32 = 0.5;
/// Up to this many leaves' worth of items, a split that needs one more leaf pays [`EXTRA_LEAF_COST`].
const PACKED_LEAVES: usize = 16;
/// In areas of the parent. It keeps leaves full, and so memory low.
const EXTRA_LEAF_COST: f32 = 0.25;

/// A box in SIMD registers. The fourth lanes are zero.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    min: f32x4,
    max: f32x4,
}

impl Extent {
    const EMPTY: Self = Self { min: f32x4::splat(f32::MAX), max: f32x4::splat(f32::MIN) };

    pub fn new(Bounds { min, max }: Bounds) -> Self {
        // Adding zero turns -0 into +0, the one tie on which CPUs' min and max disagree.
        let row = |[x, y, z]: [f32; 3]| f32x4::from_array([x, y, z, 0.0]) + f32x4::splat(0.0);
        Self { min: row(min), max: row(max) }
    }

    pub fn bounds(self) -> Bounds {
        let [x0, y0, z0, _] = self.min.to_array();
        let [x1, y1, z1, _] = self.max.to_array();
        Bounds { min: [x0, y0, z0], max: [x1, y1, z1] }
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self { min: self.min.fast_min(other.min), max: self.max.fast_max(other.max) }
    }

    /// Twice the centre.
    #[inline(always)]
    fn centre(self) -> f32x4 {
        self.min + self.max
    }

    /// In proportion to the chance that a ray meets the box.
    #[inline(always)]
    pub fn area(self) -> f32 {
        let [x, y, z, _] = (self.max - self.min).to_array();
        (x + z) * y + LEVEL_FACE_WEIGHT * x * z
    }
}

/// A triangle's area on the scale of [`Extent::area`]: a box's own twelve triangles add up to twice its area.
pub(super) fn blocking_area([a, b, c]: [[f32; 3]; 3]) -> f32 {
    let u = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
    let v = [c[0] - a[0], c[1] - a[1], c[2] - a[2]];
    let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    0.5 * (normal[0].abs() + LEVEL_FACE_WEIGHT * normal[1].abs() + normal[2].abs())
}

/// A node of the binary tree. Its first child follows it directly.
pub(super) struct Branch {
    pub extent: Extent,
    /// Where its items start in the order.
    pub start: u32,
    pub len: u32,
    /// The second child, or 0 in a leaf.
    pub second: u32,
}

/// What to build.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// A leaf holds up to two to the power of this many items.
    pub leaf_shift: u32,
    /// The most branches above a leaf. Halving must be able to reach a leaf within it.
    pub max_depth: u32,
}

impl Shape {
    #[inline(always)]
    fn leaves(self, items: usize) -> usize {
        (items + (1 << self.leaf_shift) - 1) >> self.leaf_shift
    }
}

/// Returns the branches, root first, and the order of the items under them. There must be at least one item.
pub(super) fn split(extents: Vec<Extent>, shape: Shape) -> Result<(Vec<Branch>, Vec<u32>), OutOfMemory> {
    let len = extents.len();
    let mut splitter = Splitter {
        shape,
        extents,
        order: memory::collect(0..len as u32)?,
        branches: memory::with_capacity(3 * shape.leaves(len))?,
        bins: [[Extent::EMPTY; BINS]; 3],
        counts: [[0; BINS]; 3],
    };
    splitter.branch(0, len, 0)?;
    Ok((splitter.branches, splitter.order))
}

struct Splitter {
    shape: Shape,
    extents: Vec<Extent>,
    order: Vec<u32>,
    branches: Vec<Branch>,
    bins: [[Extent; BINS]; 3],
    counts: [[u32; BINS]; 3],
}

/// Maps an item's centre to a bin on each axis.
#[derive(Clone, Copy)]
struct Binning {
    origin: f32x4,
    scale: f32x4,
}

impl Binning {
    fn new(centres: Extent, bins: usize) -> Self {
        let size = (centres.max - centres.min).fast_max(f32x4::splat(1e-20));
        Self { origin: centres.min, scale: f32x4::splat(bins as f32 - 0.01) / size }
    }

    #[inline(always)]
    fn bins(self, item: Extent) -> [u32; 4] {
        cast::<i32x4, _>(((item.centre() - self.origin) * self.scale).fast_trunc_int())
    }
}

impl Splitter {
    fn branch(&mut self, start: usize, end: usize, depth: u32) -> Result<(), OutOfMemory> {
        let mut extent = Extent::EMPTY;
        let mut centres = Extent::EMPTY;
        for &item in &self.extents[start..end] {
            extent = extent.union(item);
            centres = centres.union(Extent { min: item.centre(), max: item.centre() });
        }
        let index = self.branches.len();
        let branch = Branch { extent, start: start as u32, len: (end - start) as u32, second: 0 };
        memory::push(&mut self.branches, branch)?;
        let leaves = self.shape.leaves(end - start);
        if leaves == 1 {
            return Ok(());
        }
        let bins = (end - start).clamp(4, BINS);
        let binning = Binning::new(centres, bins);
        let may_be_lopsided = depth + leaves.next_power_of_two().ilog2() < self.shape.max_depth;
        let plane =
            may_be_lopsided.then(|| self.best_plane(start, end, binning, bins, extent.area())).flatten();
        let middle = match plane {
            Some((axis, bin)) => self.partition(start, end, binning, axis, bin),
            None => start + ((leaves / 2) << self.shape.leaf_shift),
        };
        self.branch(start, middle, depth + 1)?;
        self.branches[index].second = self.branches.len() as u32;
        self.branch(middle, end, depth + 1)
    }

    /// The axis and the first bin of the second side. `None` if all the centres coincide.
    fn best_plane(
        &mut self,
        start: usize,
        end: usize,
        binning: Binning,
        bins: usize,
        area: f32,
    ) -> Option<(usize, u32)> {
        for axis in 0..3 {
            self.bins[axis][..bins].fill(Extent::EMPTY);
            self.counts[axis] = [0; BINS];
        }
        for &item in &self.extents[start..end] {
            for (axis, &bin) in binning.bins(item)[..3].iter().enumerate() {
                let bin = bin as usize % BINS;
                self.bins[axis][bin] = self.bins[axis][bin].union(item);
                self.counts[axis][bin] += 1;
            }
        }
        let len = end - start;
        let shape = self.shape;
        let extra_leaf = if shape.leaves(len) <= PACKED_LEAVES { EXTRA_LEAF_COST * area } else { 0.0 };
        let mut best = None;
        let mut best_cost = f32::INFINITY;
        for axis in 0..3 {
            let extents = &self.bins[axis][..bins];
            let counts = &self.counts[axis][..bins];
            let mut areas_above = [0.0; BINS];
            let mut side = Extent::EMPTY;
            for bin in (1..bins).rev() {
                side = side.union(extents[bin]);
                areas_above[bin] = side.area();
            }
            let mut side = Extent::EMPTY;
            let mut below = 0;
            for bin in 1..bins {
                side = side.union(extents[bin - 1]);
                below += counts[bin - 1] as usize;
                let first = shape.leaves(below) as i32;
                let second = shape.leaves(len - below) as i32;
                let cost = side.area() * first as f32
                    + areas_above[bin] * second as f32
                    + extra_leaf * (first + second) as f32;
                if (cost < best_cost) & (below != 0) & (below != len) {
                    best = Some((axis, bin as u32));
                    best_cost = cost;
                }
            }
        }
        best
    }

    /// Moves the items below `bin` to the front, with no branch on the data, and returns where the rest start.
    fn partition(&mut self, start: usize, end: usize, binning: Binning, axis: usize, bin: u32) -> usize {
        let extents = &mut self.extents[start..end];
        let order = &mut self.order[start..end];
        let mut below = 0;
        for i in 0..extents.len() {
            let is_below = binning.bins(extents[i])[axis] < bin;
            extents.swap(below, i);
            order.swap(below, i);
            below += usize::from(is_below);
        }
        start + below
    }
}
