//! Finding the floors of one cell: surfaces of two planes that meet on a diagonal.
//!
//! Positions are in metres from the cell's corner.

use alloc::vec::Vec;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::polygon::Polygon;

/// A triangle within this many metres of a surface is part of it.
pub(super) const FLUSH: f64 = 0.002;
/// The steepest mapped rise per metre.
const MAX_RISE: f64 = 1.0;
/// A floor must cover this share of its cell.
const MIN_COVER: f64 = 0.09;
const MAX_PLANES: usize = 48;
const MAX_FLOORS: usize = 8;
/// The greatest error in a capsule's height, as a share of its radius, that a crease may cause.
const MAX_ROUGHNESS: f64 = 0.02;

/// A triangle of the level, and its part within the cell.
pub(super) struct Fragment {
    pub triangle: [DVec3; 3],
    pub within: Polygon,
    pub layers: u32,
}

/// Corner heights in the order (0, 0), (1, 0), (0, 1), (1, 1).
#[derive(Clone, Copy)]
pub(super) struct Surface {
    pub heights: [f64; 4],
    pub flipped: bool,
}

/// One of the two planes of a surface.
#[derive(Clone, Copy)]
pub(super) struct Half {
    pub base: f64,
    pub slope: DVec2,
}

impl Half {
    pub fn height(&self, at: DVec2) -> f64 {
        self.base + self.slope.dot(at)
    }

    /// The map rests a capsule on the plane under its axis, while a sweep also feels the plane across
    /// a crease. This bounds the difference.
    pub fn joins_smoothly(&self, other: &Self) -> bool {
        let secant = |half: &Self| libm::sqrt(1.0 + half.slope.length_squared());
        (secant(self) - secant(other)).abs() + self.slope.distance_squared(other.slope) / 8.0 <= MAX_ROUGHNESS
    }
}

impl Surface {
    /// The half along the side z = 0, then the other.
    pub fn halves(&self, size: f64) -> [Half; 2] {
        let [h00, h10, h01, h11] = self.heights;
        let half = |base, x, z| Half { base, slope: DVec2::new(x, z) / size };
        if self.flipped {
            [half(h00, h10 - h00, h01 - h00), half(h01 + h10 - h11, h11 - h01, h11 - h10)]
        } else {
            [half(h00, h10 - h00, h11 - h10), half(h00, h11 - h01, h01 - h00)]
        }
    }

    /// The ends of the diagonal, as indices of corners. The first half lies to its right.
    pub fn diagonal(flipped: bool) -> [usize; 2] {
        if flipped { [2, 1] } else { [0, 3] }
    }
}

pub(super) fn corner(index: usize, size: f64) -> DVec2 {
    DVec2::new((index & 1) as f64, (index >> 1) as f64) * size
}

/// Positive in the first half of a cell, and negative in the second.
pub(super) fn into_first_half(flipped: bool, at: DVec2, size: f64) -> f64 {
    if flipped { size - at.x - at.y } else { at.x - at.y }
}

/// Coplanar fragments, taken together.
pub(super) struct Plane {
    surface: Surface,
    area: f64,
    /// Bit `2 * flipped + half` is set if they all lie in that half of the cell.
    confined: u8,
}

/// Leaves the cell's largest floors in `planes`, and returns them from the lowest up.
pub(super) fn find_floors<'a>(
    fragments: &[Fragment],
    size: f64,
    planes: &'a mut Vec<Plane>,
) -> impl Iterator<Item = Surface> + use<'a> {
    planes.clear();
    for plane in fragments.iter().filter_map(|fragment| plane_of(fragment, size)) {
        let room = planes.len() < MAX_PLANES;
        match planes.iter_mut().find(|known| agree(known, &plane, &[0, 1, 2, 3])) {
            Some(known) => {
                (known.area, known.confined) = (known.area + plane.area, known.confined & plane.confined)
            }
            None if room => planes.push(plane),
            None => {}
        }
    }
    for flipped in [false, true] {
        join_halves(planes, flipped);
    }
    planes.retain(|plane| plane.area >= MIN_COVER * size * size);
    planes.sort_by(|a, b| b.area.total_cmp(&a.area));
    planes.truncate(MAX_FLOORS);
    let level = |plane: &Plane| plane.surface.heights.iter().sum::<f64>();
    planes.sort_by(|a, b| level(a).total_cmp(&level(b)));
    planes.iter().map(|plane| plane.surface)
}

fn agree(a: &Plane, b: &Plane, corners: &[usize]) -> bool {
    corners.iter().all(|&corner| (a.surface.heights[corner] - b.surface.heights[corner]).abs() <= 0.5 * FLUSH)
}

fn plane_of(fragment: &Fragment, size: f64) -> Option<Plane> {
    let [a, b, c] = fragment.triangle;
    let normal = (b - a).cross(c - a);
    if normal.xz().length_squared() > normal.y * normal.y * (MAX_RISE * MAX_RISE) {
        return None;
    }
    let area = fragment.within.signed_area().abs();
    if area < 1e-3 * size * size {
        return None;
    }
    let slope = -normal.xz() / normal.y;
    let heights = core::array::from_fn(|index| a.y + slope.dot(corner(index, size) - a.xz()));
    let mut confined = 0b1111;
    for corner in fragment.within.corners() {
        for (shift, flipped) in [(0, false), (2, true)] {
            let depth = into_first_half(flipped, corner.xz(), size);
            confined &= !((u8::from(depth < -0.05) | u8::from(depth > 0.05) << 1) << shift);
        }
    }
    Some(Plane { surface: Surface { heights, flipped: false }, area, confined })
}

/// Joins each plane in the first half to one in the second that meets it along the diagonal.
fn join_halves(planes: &mut [Plane], flipped: bool) {
    let (first_half, second_half, far_corner) = if flipped { (4, 8, 3) } else { (1, 2, 2) };
    for first in 0..planes.len() {
        if planes[first].confined & first_half == 0 {
            continue;
        }
        let meets = |other: &Plane| agree(&planes[first], other, &Surface::diagonal(flipped));
        let Some(second) = planes.iter().position(|other| other.confined & second_half != 0 && meets(other))
        else {
            continue;
        };
        let area = core::mem::take(&mut planes[second].area);
        let height = planes[second].surface.heights[far_corner];
        planes[second].confined = 0;
        let joined = &mut planes[first];
        joined.surface.heights[far_corner] = height;
        joined.surface.flipped = flipped;
        joined.area += area;
        joined.confined = 0;
    }
}
