//! The questions that a bake asks of the level.

use glam::Vec3;
use throng::fields::Field;
use throng::{Blocker, KernelTable, Level, Ray, RayPhysics};

use super::BakeError;

const BATCH: usize = 512;
/// Metres above the floor.
const HEIGHTS: std::ops::Range<f32> = 1.0..1.8;
/// The upward part of a floor's normal: 45 degrees.
const FLOOR_NORMAL: f32 = 0.7;
const FLOOR_TRIES: usize = 32;

/// A level in its own space, and the layers of it that block.
pub struct Probe {
    level: Level,
    layers: u32,
    pub kernels: KernelTable,
}

impl Probe {
    pub fn new(level: &Level, layers: u32) -> Self {
        let mut level = level.clone();
        // Zero is always a valid offset.
        let _ = level.set_offset(Vec3::ZERO);
        Self { level, layers, kernels: KernelTable::best() }
    }

    pub fn for_field(level: &Level, field: &Field) -> Result<Self, BakeError> {
        field.check_level(level)?;
        Ok(Self::new(level, field.layers()))
    }

    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let blocking = self.level.triangles().filter(|triangle| triangle.layers & self.layers != 0);
        blocking.map(|triangle| triangle.corners).collect()
    }

    pub fn bytes(&self) -> usize {
        self.level.bvh_bytes()
    }

    fn ray(&self, from: Vec3, to: Vec3) -> Ray {
        Ray::new(from, to).layers(self.layers)
    }

    /// The distance to the level in each direction, if that is within `range`.
    pub fn depths(&self, source: Vec3, directions: &[Vec3], range: f32) -> Vec<Option<f32>> {
        let mut depths = Vec::with_capacity(directions.len());
        let mut rays = Vec::new();
        let mut hits = vec![None; BATCH];
        for directions in directions.chunks(BATCH) {
            rays.clear();
            rays.extend(directions.iter().map(|&direction| self.ray(source, source + direction * range)));
            self.level.rays(&self.kernels).closest_hits(&rays, &mut hits);
            depths.extend(hits[..rays.len()].iter().map(|hit| hit.map(|hit| hit.distance)));
        }
        depths
    }

    pub fn blocked(&self, segments: impl Iterator<Item = (Vec3, Vec3)>) -> impl Iterator<Item = bool> {
        let rays: Vec<Ray> = segments.map(|(from, to)| self.ray(from, to)).collect();
        let mut blockers = vec![Blocker::NONE; rays.len()];
        self.level.rays(&self.kernels).any_hits(&rays, &mut blockers);
        blockers.into_iter().map(Blocker::is_blocked)
    }

    /// For each centre, a point within `range` of it at head or chest height above a floor. Rays are dropped from
    /// random points until one lands on a floor; if none does, the result is a point in the air.
    pub fn standing_points(&self, centres: &[Vec3], range: f32, rng: &mut fastrand::Rng) -> Vec<Vec3> {
        let within = |rng: &mut fastrand::Rng, min: Vec3, max: Vec3| {
            min + (max - min) * Vec3::new(rng.f32(), rng.f32(), rng.f32())
        };
        let mut points: Vec<_> =
            centres.iter().map(|&c| within(rng, c - 0.5 * range, c + 0.5 * range)).collect();
        let Some(bounds) = self.level.bounds() else { return points };
        let mut hits = vec![None; BATCH];
        for (centres, points) in centres.chunks(BATCH).zip(points.chunks_mut(BATCH)) {
            let mut waiting: Vec<usize> = (0..centres.len()).collect();
            for _ in 0..FLOOR_TRIES {
                let drop = |&i: &usize| {
                    let min = bounds.min.max(centres[i] - range);
                    let from = within(rng, min, (bounds.max + Vec3::Y * HEIGHTS.end).min(centres[i] + range));
                    self.ray(from, from.with_y(min.y - 1.0))
                };
                let rays: Vec<Ray> = waiting.iter().map(drop).collect();
                self.level.rays(&self.kernels).closest_hits(&rays, &mut hits);
                let mut hits = hits.iter();
                waiting.retain(|&i| {
                    let height = HEIGHTS.start + rng.f32() * (HEIGHTS.end - HEIGHTS.start);
                    let floor = hits.next().copied().flatten().filter(|hit| hit.normal.y > FLOOR_NORMAL);
                    let point = floor.map(|hit| hit.position + Vec3::Y * height);
                    point
                        .filter(|point| point.distance(centres[i]) < range)
                        .map(|point| points[i] = point)
                        .is_none()
                });
            }
        }
        points
    }
}
