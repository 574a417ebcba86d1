//! Choosing the grid of a ground map.
//!
//! A cell is exact when its creases lie on its sides and a diagonal. So if the level's sloping ground
//! is a regular mesh, the grid follows that mesh.

use glam::{DVec2, Vec3, Vec3Swizzles};
use throng_runtime::{HeapVec, OutOfMemory};

use super::Triangles;

/// About this many triangles vote.
const VOTERS: usize = 4096;
/// The preferred side of a cell in metres, without and at most with a regular mesh.
const PLAIN_SIZE: f64 = 2.0;
const LARGEST_PREFERRED: f64 = 4.5;
/// A finer regular mesh is not followed: its cells could not hold a capsule's clearance.
const FINEST: f64 = 0.7;
/// Cells grow until there are at most this many for each triangle, within these limits. A larger level may have a cell a
/// triangle: cells that span several squares of its ground are slow to build, and no use.
const CELLS_PER_TRIANGLE: usize = 4;
const CELL_LIMITS: (usize, usize) = (1 << 13, 1 << 21);

/// Cell (0, 0) starts at `phase`, in the level's own x and z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Lattice {
    pub phase: DVec2,
    pub size: f64,
}

/// A sloping triangle that is half a square when seen from above.
struct Vote {
    corner: DVec2,
    size: f64,
}

impl Lattice {
    /// Depends only on the pieces' contents, never on the order they came in.
    pub fn choose(level: &Triangles<'_>, extent: DVec2) -> Result<Self, OutOfMemory> {
        let triangles: usize = level.parts().map(|part| part.triangles).sum();
        let most_cells =
            triangles.saturating_mul(CELLS_PER_TRIANGLE).clamp(CELL_LIMITS.0, CELL_LIMITS.1).max(triangles);
        let fits = |size: f64| (extent / size + 2.0).element_product() <= most_cells as f64;
        let mut lattice =
            elect(&mut votes(level, triangles)?).unwrap_or(Self { phase: DVec2::ZERO, size: PLAIN_SIZE });
        let mut parts = libm::ceil(lattice.size / LARGEST_PREFERRED);
        while parts > 1.0 && !fits(lattice.size / parts) {
            parts -= 1.0;
        }
        lattice.size /= parts;
        while !fits(lattice.size) {
            lattice.size *= 2.0;
        }
        Ok(lattice)
    }

    /// The first and last cell that the range from `low` to `high` reaches by more than a hair.
    pub fn cells(&self, low: DVec2, high: DVec2) -> [[i32; 2]; 2] {
        let hair = ((high - low) * 0.5).min(DVec2::splat(super::floor::HAIRLINE));
        [low + hair, high - hair]
            .map(|at| ((at - self.phase) / self.size).to_array().map(|cell| libm::floor(cell) as i32))
    }

    pub fn corner(&self, [x, z]: [i32; 2]) -> DVec2 {
        self.phase + DVec2::new(x.into(), z.into()) * self.size
    }
}

fn votes(level: &Triangles<'_>, triangles: usize) -> Result<HeapVec<Vote>, OutOfMemory> {
    let stride = triangles.div_ceil(VOTERS).max(1);
    let mut votes = HeapVec::default();
    for part in level.parts() {
        for leaf in part.leaves.iter().skip((part.hash % stride as u64) as usize).step_by(stride) {
            (0..leaf.len.into())
                .filter_map(|lane| vote(leaf.triangle(lane).map(Vec3::from)))
                .try_for_each(|vote| votes.push(vote))?;
        }
    }
    Ok(votes)
}

fn vote([a, b, c]: [Vec3; 3]) -> Option<Vote> {
    let low = a.min(b).min(c);
    let high = a.max(b).max(c);
    let span = high - low;
    let size = high.x - low.x;
    let tolerance = 0.002 * size;
    let on_corner = |at: &Vec3| (*at - low).min(high - *at).xz().max_element() <= tolerance;
    let is_half_square = (span.z - size).abs() <= tolerance
        && [a, b, c].iter().all(on_corner)
        && (b - a).xz().perp_dot((c - a).xz()).abs() > 0.5 * size * size;
    (is_half_square && span.y > 0.001 && (FINEST..=64.0).contains(&size.into()))
        .then(|| Vote { corner: low.xz().as_dvec2(), size: size.into() })
}

/// The lattice of the size of square that covers the most ground.
fn elect(votes: &mut [Vote]) -> Option<Lattice> {
    let key = |vote: &Vote| [vote.size, vote.corner.x, vote.corner.y];
    votes.sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(core::cmp::Ordering::Equal));
    let area = |group: &[Vote]| group.len() as f64 * group[0].size * group[0].size;
    let groups = votes.chunk_by_mut(|a, b| b.size - a.size < 0.002 * a.size);
    let winners = groups.filter(|group| group.len() >= 8).max_by(|a, b| area(a).total_cmp(&area(b)))?;
    let Vote { corner: anchor, mut size } = winners[winners.len() / 2];

    // One rounded square gives a rough size. Ever farther squares refine it.
    let distance = |vote: &Vote| (vote.corner - anchor).abs().max_element();
    winners.sort_unstable_by(|a, b| distance(a).total_cmp(&distance(b)));
    for distance in winners.iter().map(distance) {
        let squares = libm::round(distance / size);
        if squares >= 1.0 && (distance - squares * size).abs() < 0.01 * size {
            size = distance / squares;
        }
    }
    let phase = anchor.to_array().map(|at| at - libm::floor(at / size) * size);
    Some(Lattice { phase: phase.into(), size })
}
