//! Cuts a level into columns, and records the ranges of height in each that its triangles touch.

use glam::Vec3;

use super::window::Window;
use super::{NONE, WalkDef};
use crate::error::SceneError;
use crate::geometry::Geometry;

/// The most pieces that a level may be cut into: some seconds of work.
const MAX_PIECES: u64 = 200_000_000;
/// Surfaces closer than this, in metres, are one.
const TOUCHING: f32 = 0.02;

/// A range of height in one column that is solid.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub bottom: f32,
    pub top: f32,
    /// The range of the highest surface in the span that is flat enough to walk on.
    pub floor: Option<(f32, f32)>,
    /// Whether that surface's front is on top.
    pub floor_faces_up: bool,
    /// Whether the lowest surface shows its back to the space below, as a solid's lid does from inside.
    pub bottom_faces_up: bool,
    above: u32,
}

impl Span {
    fn merged(self, other: Self) -> Self {
        let height = |span: &Self| span.floor.map_or(f32::MIN, |(_, top)| top);
        let higher = if height(&self) > height(&other) { self } else { other };
        let lower = if self.bottom < other.bottom { self } else { other };
        let same_floor = (height(&self) - height(&other)).abs() < TOUCHING;
        let same_bottom = (self.bottom - other.bottom).abs() < TOUCHING;
        Self {
            bottom: lower.bottom,
            top: self.top.max(other.top),
            floor: higher.floor,
            floor_faces_up: if same_floor {
                self.floor_faces_up || other.floor_faces_up
            } else {
                higher.floor_faces_up
            },
            bottom_faces_up: if same_bottom {
                self.bottom_faces_up && other.bottom_faces_up
            } else {
                lower.bottom_faces_up
            },
            above: NONE,
        }
    }
}

/// Per column, a list of spans from the bottom up.
pub(super) struct Spans {
    lowest: Vec<u32>,
    pool: Vec<Span>,
}

impl Spans {
    pub fn new(geometry: &Geometry, window: &Window, def: &WalkDef) -> Result<Self, SceneError> {
        let mut spans = Self { lowest: vec![NONE; window.columns()], pool: Vec::new() };
        let flattest = libm::cosf(def.max_slope_degrees.to_radians()) - 1e-6;
        let origin = Vec3::new(window.corner.x, 0.0, window.corner.y);
        let scale = Vec3::new(window.cell, 1.0, window.cell);
        let up = winding(geometry);
        let mut pieces = 0;
        for corners @ [a, b, c] in geometry.corners() {
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
            let is_floor = normal.y.abs() >= flattest;
            let faces_up = normal.y * up > 0.0;
            Polygon::new(corners.map(|corner| (corner - origin) / scale)).slice(
                2,
                window.size[1],
                |z, strip| {
                    strip.slice(0, window.size[0], |x, piece| {
                        let (bottom, top) = piece.range(1);
                        let floor = is_floor.then_some((bottom, top));
                        let span = Span {
                            bottom,
                            top,
                            floor,
                            floor_faces_up: faces_up,
                            bottom_faces_up: faces_up,
                            above: NONE,
                        };
                        pieces += spans.insert((z * window.size[0] + x) as usize, span);
                    });
                },
            );
            if pieces > MAX_PIECES || spans.pool.len() as u64 > MAX_PIECES / 8 {
                return Err(SceneError::Invalid(
                    "the level has too many layers of surface to find walkable ground in".into(),
                ));
            }
        }
        Ok(spans)
    }

    pub fn in_column(&self, column: usize) -> impl Iterator<Item = &Span> {
        std::iter::successors(self.pool.get(self.lowest[column] as usize), |span| {
            self.pool.get(span.above as usize)
        })
    }

    /// Gives the number of spans that it visited.
    fn insert(&mut self, column: usize, mut span: Span) -> u64 {
        let mut below = NONE;
        let mut next = self.lowest[column];
        let mut slot = NONE;
        let mut visited = 1;
        while let Some(&other) =
            self.pool.get(next as usize).filter(|other| other.bottom <= span.top + TOUCHING)
        {
            if other.top + TOUCHING < span.bottom {
                below = next;
                visited += 1;
            } else {
                span = span.merged(other);
                slot = next;
            }
            next = other.above;
        }
        if slot == NONE {
            slot = self.pool.len() as u32;
            self.pool.push(span);
        }
        self.pool[slot as usize] = Span { above: next, ..span };
        *self.pool.get_mut(below as usize).map_or(&mut self.lowest[column], |span| &mut span.above) = slot;
        visited
    }
}

/// 1 if fronts are anticlockwise, as usual, or -1 if far more of the level would then face down than up.
fn winding(geometry: &Geometry) -> f32 {
    let rises =
        geometry.corners().map(|[a, b, c]| f64::from((b - a).cross(c - a).y)).filter(|rise| rise.is_finite());
    let (up, down) = rises.fold((0.0, 0.0), |(up, down), rise| (up + rise.max(0.0), down - rise.min(0.0)));
    if down > 1.5 * up { -1.0 } else { 1.0 }
}

/// A convex piece of a triangle, with X and Z in columns.
#[derive(Clone, Copy, Default)]
struct Polygon {
    /// Each of a column's four sides adds at most one corner to the three. Rounding may add more.
    corners: [Vec3; 10],
    count: usize,
}

impl Polygon {
    fn new(corners: [Vec3; 3]) -> Self {
        let mut polygon = Self::default();
        corners.into_iter().for_each(|corner| polygon.push(corner));
        polygon
    }

    fn push(&mut self, corner: Vec3) {
        if let Some(slot) = self.corners.get_mut(self.count) {
            *slot = corner;
            self.count += 1;
        }
    }

    fn range(&self, axis: usize) -> (f32, f32) {
        let values = self.corners[..self.count].iter().map(|corner| corner[axis]);
        values.fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)))
    }

    /// Visits the part between each whole number in `0..count` and the next.
    fn slice(&self, axis: usize, count: i32, mut visit: impl FnMut(i32, &Self)) {
        let (low, high) = self.range(axis);
        let first = (libm::floorf(low) as i32).max(0);
        let last = (libm::floorf(high) as i32).min(count - 1);
        let mut rest = if low < 0.0 { self.split(axis, 0.0).1 } else { *self };
        for step in first..=last {
            let part;
            (part, rest) = rest.split(axis, (step + 1) as f32);
            if part.count >= 3 {
                visit(step, &part);
            }
        }
    }

    /// The parts below and above `at`.
    fn split(&self, axis: usize, at: f32) -> (Self, Self) {
        let mut below = Self::default();
        let mut above = Self::default();
        let mut previous = self.corners[self.count.saturating_sub(1)];
        for &corner in &self.corners[..self.count] {
            if (previous[axis] < at) != (corner[axis] < at) {
                let crossing = previous
                    + (corner - previous) * ((at - previous[axis]) / (corner[axis] - previous[axis]));
                below.push(crossing);
                above.push(crossing);
            }
            if corner[axis] < at {
                below.push(corner)
            } else {
                above.push(corner)
            }
            previous = corner;
        }
        (below, above)
    }
}
