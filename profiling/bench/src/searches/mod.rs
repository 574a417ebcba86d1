//! Searches from point to point, by throng and its peers, over the same polygons.

#[cfg(feature = "detour")]
pub mod detour;
#[cfg(feature = "nav-peers")]
pub mod landmass;
#[cfg(feature = "nav-peers")]
pub mod oracle;
mod polygons;

use fastrand::Rng;
use glam::Vec3Swizzles;
use throng::{NavMesh, RouteFinder, Vec3};

pub use polygons::Polygons;

/// Metres around a point within which a peer looks for its polygon. The points are on the mesh, so it can be tight.
pub const REACH: Vec3 = Vec3::new(0.05, 0.5, 0.05);

/// One library's way to a route.
pub trait Searcher {
    /// Locates both ends, searches, and pulls the string. Appends the waypoints, and returns whether it got there.
    fn find(&mut self, from: Vec3, to: Vec3, waypoints: &mut Vec<Vec3>) -> bool;
}

impl Searcher for (NavMesh, RouteFinder) {
    fn find(&mut self, from: Vec3, to: Vec3, waypoints: &mut Vec<Vec3>) -> bool {
        let route = self.1.find(&self.0, from, to);
        waypoints.extend(&route.waypoints);
        route.reaches_goal
    }
}

/// Pairs of points spread evenly over the largest region, the same each time.
pub fn pairs(polygons: &Polygons, count: usize) -> Vec<[Vec3; 2]> {
    let mut total = 0.0;
    let mut triangles = Vec::new();
    for outline in polygons.largest_region() {
        for pair in outline[1..].windows(2) {
            let [a, b, c] = [outline[0], pair[0], pair[1]].map(|vertex| polygons.vertices[vertex]);
            total += f64::from((b - a).xz().perp_dot((c - a).xz()).abs());
            triangles.push((total, [a, b, c]));
        }
    }
    let mut rng = Rng::with_seed(1);
    let mut point = |()| {
        let pick = rng.f64() * total;
        let [a, b, c] = triangles[triangles.partition_point(|triangle| triangle.0 < pick)].1;
        a.lerp(b.lerp(c, rng.f32()), rng.f32().sqrt())
    };
    (0..count).map(|_| [(); 2].map(&mut point)).collect()
}

/// Metres, seen from above. `None` unless the route ends at the goal.
pub fn length(searcher: &mut dyn Searcher, [from, to]: [Vec3; 2]) -> Option<f32> {
    let mut route = vec![from];
    let arrives =
        searcher.find(from, to, &mut route) && (route[route.len() - 1] - to).abs().cmple(REACH).all();
    arrives.then(|| route.windows(2).map(|leg| leg[0].xz().distance(leg[1].xz())).sum())
}
