//! Small convex polygons, cut by planes. Areas and sides are as seen from above.

use glam::{DVec2, DVec3, Vec3Swizzles};

const CAPACITY: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Polygon {
    corners: [DVec3; CAPACITY],
    len: usize,
}

impl Polygon {
    const EMPTY: Self = Self { corners: [DVec3::ZERO; CAPACITY], len: 0 };

    pub fn triangle(corners: [DVec3; 3]) -> Self {
        let mut polygon = Self { len: 3, ..Self::EMPTY };
        polygon.corners[..3].copy_from_slice(&corners);
        polygon
    }

    pub fn corners(&self) -> &[DVec3] {
        &self.corners[..self.len]
    }

    pub fn corners_mut(&mut self) -> &mut [DVec3] {
        &mut self.corners[..self.len]
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether this many more cuts are sure to fit.
    pub fn has_room_for(&self, cuts: usize) -> bool {
        self.len + cuts <= CAPACITY
    }

    pub fn sides(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let next = self.corners().iter().skip(1).chain(self.corners().first());
        self.corners().iter().zip(next).map(|(from, to)| (from.xz(), to.xz()))
    }

    /// Keeps the part where the linear function `inside` is not negative.
    #[inline]
    pub fn cut(&mut self, inside: impl Fn(DVec3) -> f64) {
        if self.corners().iter().all(|&corner| inside(corner) >= 0.0) {
            return;
        }
        let whole = *self;
        self.len = 0;
        let mut from = whole.corners[whole.len - 1];
        let mut from_inside = inside(from);
        for &to in whole.corners() {
            let to_inside = inside(to);
            if (from_inside > 0.0 && to_inside < 0.0) || (from_inside < 0.0 && to_inside > 0.0) {
                self.push(from + (to - from) * (from_inside / (from_inside - to_inside)));
            }
            if to_inside >= 0.0 {
                self.push(to);
            }
            from = to;
            from_inside = to_inside;
        }
    }

    fn push(&mut self, corner: DVec3) {
        if let Some(place) = self.corners.get_mut(self.len) {
            *place = corner;
            self.len += 1;
        }
    }

    /// Positive when the inside lies to the left of each side, as `perp_dot` sees it.
    pub fn signed_area(&self) -> f64 {
        0.5 * self.sides().map(|(from, to)| from.perp_dot(to)).sum::<f64>()
    }

    /// The two corners farthest apart along x or z, whichever is longer.
    pub fn extremes(&self) -> (DVec2, DVec2) {
        let first = self.corners[0].xz();
        let mut along_x = (first, first);
        let mut along_z = (first, first);
        for corner in self.corners().iter().map(|corner| corner.xz()) {
            for (axis, (low, high)) in [&mut along_x, &mut along_z].into_iter().enumerate() {
                if corner[axis] < low[axis] {
                    *low = corner;
                } else if corner[axis] > high[axis] {
                    *high = corner;
                }
            }
        }
        if along_x.1.x - along_x.0.x >= along_z.1.y - along_z.0.y { along_x } else { along_z }
    }

    /// Whether the polygon is at most a few times `width` across.
    pub fn is_thinner_than(&self, width: f64) -> bool {
        let (low, high) = self.extremes();
        let area = self.signed_area();
        let span = (high - low).abs().max_element();
        // A polygon shrunk to a point can still have the area of a rounding error.
        span <= width || area.abs() <= width * span
    }
}
