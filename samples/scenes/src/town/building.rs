//! One building: four walls, a flat roof, and a doorway in each of two opposite walls.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::terrain::Terrain;
use crate::geometry::Geometry;
use crate::random::Random;

/// The share of a block that a building covers, on average.
const COVERAGE: f32 = 0.2;
const DOOR_WIDTH: f32 = 2.0;
const DOOR_HEIGHT: f32 = 2.4;
/// From the highest ground under a building to its ceiling.
const ROOM_HEIGHT: f32 = 3.2;

/// An opening in a wall.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Doorway {
    /// On the ground, in the middle of the opening and of the wall's thickness.
    pub position: Vec3,
    /// Unit length, along X or Z, pointing out of the building.
    pub outward: Vec3,
    /// Metres between the jambs.
    pub width: f32,
    /// Metres from `position` up to the lintel.
    pub height: f32,
}

/// A one-room building, square to the axes. The terrain is its floor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Building {
    /// The least corner of the box around it. The walls reach below the ground.
    pub min: Vec3,
    /// The greatest corner of the box around it.
    pub max: Vec3,
    /// Its two ways in.
    pub doorways: [Doorway; 2],
}

impl Building {
    /// Of the walls and the roof, in metres.
    pub const WALL_THICKNESS: f32 = 0.3;

    /// Keeps at least an eighth of `pitch` free on every side, as a street.
    pub(super) fn in_block(centre: Vec2, pitch: f32, terrain: &Terrain, random: &mut Random) -> Self {
        let width = pitch * libm::sqrtf(COVERAGE) * random.between(0.85, 1.18);
        let half = Vec2::new(width, COVERAGE * pitch * pitch / width * random.between(0.95, 1.05)) / 2.0;
        let centre = centre + Vec2::new(random.between(-0.09, 0.09), random.between(-0.09, 0.09)) * pitch;
        let min = centre - half;
        let max = centre + half;
        let (low, high) = terrain.height_range(min, max);
        let (through, along) = if random.chance(0.5) { (Vec2::X, Vec2::Y) } else { (Vec2::Y, Vec2::X) };
        let doorways = [-through, through].map(|outward| {
            let play = half.dot(along) - DOOR_WIDTH;
            let middle =
                centre + outward * (half - Self::WALL_THICKNESS / 2.0) + along * random.between(-play, play);
            Doorway {
                position: Vec3::new(middle.x, terrain.height(middle), middle.y),
                outward: Vec3::new(outward.x, 0.0, outward.y),
                width: DOOR_WIDTH,
                height: DOOR_HEIGHT,
            }
        });
        let top = high + ROOM_HEIGHT + Self::WALL_THICKNESS;
        Self { min: Vec3::new(min.x, low - 0.5, min.y), max: Vec3::new(max.x, top, max.y), doorways }
    }

    /// Nine closed boxes: the roof, two blank walls, and two jambs and a lintel for each doorway.
    pub(super) fn mesh(&self, out: &mut Geometry) {
        let (through, along) = if self.doorways[0].outward.x == 0.0 { (2, 0) } else { (0, 2) };
        let ceiling = self.max.y - Self::WALL_THICKNESS;
        out.add_box(self.min.with_y(ceiling), self.max);
        let wall = |axis: usize, side: usize| {
            let mut min = self.min;
            let mut max = self.max.with_y(ceiling);
            match side {
                0 => max[axis] = min[axis] + Self::WALL_THICKNESS,
                _ => min[axis] = max[axis] - Self::WALL_THICKNESS,
            }
            (min, max)
        };
        let at = |mut corner: Vec3, value: f32| {
            corner[along] = value;
            corner
        };
        for (side, doorway) in self.doorways.iter().enumerate() {
            let (min, max) = wall(along, side);
            out.add_box(min, max);
            let (min, max) = wall(through, side);
            let [left, right] = [-0.5, 0.5].map(|half| doorway.position[along] + half * doorway.width);
            out.add_box(min, at(max, left));
            out.add_box(at(min, right), max);
            out.add_box(at(min, left).with_y(doorway.position.y + doorway.height), at(max, right));
        }
    }

    /// The outside of the walls in X and Z, grown by `margin`, which may be negative.
    pub fn footprint(&self, margin: f32) -> (Vec2, Vec2) {
        (self.min.xz() - margin, self.max.xz() + margin)
    }
}
