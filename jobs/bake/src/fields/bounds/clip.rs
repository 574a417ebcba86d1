//! Convex polygons clipped by planes through the origin, remembering which sides are original.

use super::point::Point;

#[derive(Clone, Copy)]
struct Corner {
    point: Point,
    /// Bit `i` if the side that starts here lies on the triangle's edge `i`; otherwise 0.
    edge: u8,
}

/// What is left of a triangle.
#[derive(Default)]
pub struct Polygon(Vec<Corner>);

impl Polygon {
    /// Edge `i` runs from corner `i` to the next.
    pub fn set_triangle(&mut self, corners: [Point; 3]) {
        self.0.clear();
        self.0.extend((0..3).map(|i| Corner { point: corners[i], edge: 1 << i }));
    }

    /// Becomes the part of `from` where `normal · p + slack >= 0`.
    fn set_clipped(&mut self, from: &Self, normal: Point, slack: f64) {
        self.0.clear();
        let Some(&(mut previous)) = from.0.last() else { return };
        let mut before = normal.dot(previous.point) + slack;
        for &corner in &from.0 {
            let height = normal.dot(corner.point) + slack;
            if (before >= 0.0) != (height >= 0.0) {
                let point = previous.point + (corner.point - previous.point) * (before / (before - height));
                self.0.push(Corner { point, edge: if height >= 0.0 { previous.edge } else { 0 } });
            }
            if height >= 0.0 {
                self.0.push(corner);
            }
            previous = corner;
            before = height;
        }
    }

    /// Becomes the part of `from` inside both planes. Returns whether anything is left.
    pub fn set_between(&mut self, from: &Self, normals: [Point; 2], slack: f64, spare: &mut Self) -> bool {
        spare.set_clipped(from, normals[0], slack);
        self.set_clipped(spare, normals[1], slack);
        !self.0.is_empty()
    }

    pub fn points(&self) -> impl Iterator<Item = Point> + '_ {
        self.0.iter().map(|corner| corner.point)
    }

    /// A bit for each of the triangle's edges of which some part is left.
    pub fn edges(&self) -> u8 {
        self.0.iter().fold(0, |edges, corner| edges | corner.edge)
    }
}
