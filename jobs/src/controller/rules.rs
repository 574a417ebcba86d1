//! The limits in the form that the step uses, and the controller's fixed tolerances.

use glam::{Vec2, Vec3};

use super::CharacterLimits;

/// A move is cut into strides of at most this many metres, and finds the ground after each.
const STRIDE_LENGTH: f32 = 0.5;
/// A longer move takes longer strides, which bounds its work. They are swept like any other.
const MAX_STRIDES: f32 = 64.0;
/// In m/s.
pub(super) const TERMINAL_SPEED: f32 = 55.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    /// The least `y` of a walkable unit normal.
    pub min_up: f32,
    /// The steepest walkable rise per metre.
    pub max_rise: f32,
    pub step_height: f32,
    pub gravity: f32,
    /// False in a world with no level: heights then stay as they are.
    pub has_ground: bool,
}

impl Rules {
    pub fn new(limits: &CharacterLimits, has_ground: bool) -> Self {
        // A slope built at exactly the limit stays walkable whichever way its normal rounds.
        let (sin, cos) = libm::sincosf((limits.max_slope_degrees + 0.1).to_radians());
        let CharacterLimits { step_height, gravity, .. } = *limits;
        Self { min_up: cos, max_rise: sin / cos, step_height, gravity, has_ground }
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        self.has_ground && normal.y >= self.min_up
    }

    /// How far down a character looks for the ground after a stride of this length.
    pub fn snap_distance(&self, stride: f32) -> f32 {
        self.step_height + stride * self.max_rise + 0.02
    }
}

/// Sweeps use a capsule this much thinner than the real one, and stop this far from what they hit,
/// so that rounding never starts a sweep in contact. 2 mm, or a few float steps far from the origin.
pub(super) fn skin(feet: Vec3, radius: f32) -> f32 {
    (feet.abs().max_element() * (1.0 / 2_097_152.0)).max(0.002).min(0.25 * radius)
}

pub(super) fn stride_count(displacement: Vec2) -> u32 {
    if displacement.length_squared() <= STRIDE_LENGTH * STRIDE_LENGTH {
        return 1;
    }
    libm::ceilf(displacement.length() / STRIDE_LENGTH).min(MAX_STRIDES) as u32
}
