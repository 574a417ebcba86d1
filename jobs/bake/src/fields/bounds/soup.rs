//! A level's triangles, welded and clustered for the rasteriser.

use std::collections::HashMap;

use glam::Vec3;

const CLUSTER: usize = 32;

/// Triangles in an order that keeps neighbours together.
pub struct Soup {
    pub corners: Vec<[Vec3; 3]>,
    /// Numbers that are equal exactly where the corners are.
    pub vertices: Vec<[u32; 3]>,
    /// The bounds of each run of `CLUSTER` triangles.
    clusters: Vec<(Vec3, Vec3)>,
}

impl Soup {
    pub fn new(mut corners: Vec<[Vec3; 3]>) -> Self {
        split_at_medians(&mut corners);
        let mut numbers = HashMap::new();
        let mut number = |corner: Vec3| {
            let next = numbers.len() as u32;
            // Adding zero makes -0 and +0 one vertex.
            *numbers.entry((corner + 0.0).to_array().map(f32::to_bits)).or_insert(next)
        };
        let vertices = corners.iter().map(|triangle| triangle.map(&mut number)).collect();
        let clusters =
            corners.chunks(CLUSTER).map(|run| bounds(run.as_flattened().iter().copied())).collect();
        Self { corners, vertices, clusters }
    }

    /// Every triangle within `range` of `point`, and some beyond; roughly nearest first.
    pub fn near(&self, point: Vec3, range: f32) -> impl Iterator<Item = usize> + '_ {
        let mut found: Vec<_> = (self.clusters.iter().enumerate())
            .map(|(cluster, &(min, max))| (point.clamp(min, max).distance_squared(point), cluster))
            .filter(|&(squared, _)| squared <= range * range)
            .collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
            .into_iter()
            .flat_map(|(_, cluster)| cluster * CLUSTER..((cluster + 1) * CLUSTER).min(self.corners.len()))
    }
}

fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

fn split_at_medians(triangles: &mut [[Vec3; 3]]) {
    if triangles.len() <= CLUSTER {
        return;
    }
    let (min, max) = bounds(triangles.iter().map(|triangle| triangle[0]));
    let axis = (max - min).max_position();
    let middle = (triangles.len() / 2).next_multiple_of(CLUSTER);
    triangles.select_nth_unstable_by(middle, |a, b| a[0][axis].total_cmp(&b[0][axis]));
    let (low, high) = triangles.split_at_mut(middle);
    split_at_medians(low);
    split_at_medians(high);
}
