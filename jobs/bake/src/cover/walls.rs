//! Steep triangles, and points spread over them.

use glam::Vec3;
use throng::Aabb;

/// The sine of 30°: a triangle that leans more than this is a slope.
const MAX_LEAN: f32 = 0.5;
/// Metres between points up a wall. A tall wall may pass several floors.
pub(super) const RISE: f32 = 1.0;

pub(super) struct Wall {
    corners: [Vec3; 3],
    /// Level, and of unit length.
    pub(super) outward: Vec3,
    along: Vec3,
}

impl Wall {
    pub(super) fn new(corners: [Vec3; 3]) -> Option<Self> {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize()?;
        let outward = (normal.y.abs() <= MAX_LEAN).then(|| normal.with_y(0.0).normalize())?;
        Some(Self { corners, outward, along: outward.cross(Vec3::Y) })
    }

    /// No fewer than [`points`](Self::points) gives.
    pub(super) fn most_points(&self, step: f32, reach: Aabb) -> f64 {
        let (start, end) = self.extent(reach);
        let (low, high) = span(self.corners.map(|corner| corner.y));
        let height = high.min(reach.max.y) - low.max(reach.min.y);
        f64::from((end - start).max(0.0) / step + 1.0) * f64::from(height.max(0.0) / RISE + 1.0)
    }

    /// Points on the triangle, at most `step` apart along it. Those far outside `reach` are left out.
    pub(super) fn points(&self, step: f32, reach: Aabb) -> impl Iterator<Item = Vec3> {
        let (start, end) = self.extent(reach);
        let sections = spread(start, end, step).filter_map(|station| self.section(station));
        sections.flat_map(move |(low, high)| {
            let heights = spread(low.y.max(reach.min.y), high.y.min(reach.max.y), RISE);
            heights.map(move |y| low.lerp(high, (y - low.y) / (high.y - low.y)))
        })
    }

    /// From where to where it runs, as seen from above.
    fn extent(&self, reach: Aabb) -> (f32, f32) {
        let (start, end) = span(self.corners.map(|corner| corner.dot(self.along)));
        let a = reach.min * self.along;
        let b = reach.max * self.along;
        (start.max(a.min(b).element_sum()), end.min(a.max(b).element_sum()))
    }

    /// The lowest and the highest point at one place along it.
    fn section(&self, station: f32) -> Option<(Vec3, Vec3)> {
        let crossings = [(0, 1), (1, 2), (2, 0)].into_iter().filter_map(|(from, to)| {
            let from = self.corners[from];
            let to = self.corners[to];
            let before = from.dot(self.along) - station;
            let after = to.dot(self.along) - station;
            ((before <= 0.0) != (after <= 0.0)).then(|| from.lerp(to, before / (before - after)))
        });
        let by_height = |a: &Vec3, b: &Vec3| a.y.total_cmp(&b.y);
        Some((crossings.clone().min_by(by_height)?, crossings.max_by(by_height)?))
    }
}

fn span([a, b, c]: [f32; 3]) -> (f32, f32) {
    (a.min(b).min(c), a.max(b).max(c))
}

/// The middles of the fewest equal parts of `start..end` that are no longer than `step`.
fn spread(start: f32, end: f32, step: f32) -> impl Iterator<Item = f32> {
    let parts = ((end - start) / step).ceil();
    (0..parts as u32).map(move |part| start + (part as f32 + 0.5) / parts * (end - start))
}
