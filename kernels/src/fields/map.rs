//! The map from directions around a source to a rectangle, and from distances to levels.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use crate::lanes::{F32, Lanes};
use crate::table::awkward_f32;

/// The level of every distance from the range on.
pub const BEYOND_RANGE: u8 = 255;
/// Keeps the divisions defined straight up, straight down and at zero length.
const TINY: f32 = 1e-20;
const MAX_SQUARED_LENGTH: f32 = 1e30;

/// An octahedral map, unrolled like a cylinder and stretched towards the horizon, where agents look.
///
/// With `w = |x| + |z|`, the column follows `z / w` around the four quadrants, starting at -z and turning
/// towards +x. The row follows `stretch * y / (w + stretch * |y|)` from straight down to straight up. It needs
/// no trigonometry, and every texel is a pyramid with flat sides.
///
/// A distance `d` has the *level* `255 * sqrt(d / range)`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DirectionMap {
    /// Cells around the horizon: a multiple of 4.
    pub columns: u32,
    /// Cells from pole to pole.
    pub rows: u32,
    /// 1 or more.
    pub stretch: f32,
    /// Metres.
    pub range: f32,
}

/// A place on a [`DirectionMap`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projected<T> {
    /// From 0 to `columns`.
    pub u: T,
    /// From 0 to `rows`.
    pub v: T,
    /// From 0, and not clamped. -1 if the offset was refused.
    pub level: T,
}

impl DirectionMap {
    /// The level of a distance, not clamped.
    pub fn level(&self, distance: f32) -> f32 {
        libm::sqrtf(distance) * self.level_scale()
    }

    #[inline(always)]
    fn level_scale(&self) -> f32 {
        f32::from(BEYOND_RANGE) / libm::sqrtf(self.range)
    }

    /// Where an offset from the source lands. One that is not finite, or is 10¹⁵ m long, is refused.
    #[inline]
    pub fn project(&self, [x, y, z]: [f32; 3]) -> Projected<f32> {
        let squared = x * x + y * y + z * z;
        let usable = squared < MAX_SQUARED_LENGTH;
        let [x, y, z] = if usable { [x, y, z] } else { [0.0; 3] };
        let across = x.abs() + z.abs() + TINY;
        let side = z / across;
        let up = y * self.stretch;
        let turn = if x < 0.0 { 3.0 - side } else { side + 1.0 };
        Projected {
            u: turn * (self.columns as f32 * 0.25),
            v: (up / (across + up.abs()) + 1.0) * (self.rows as f32 * 0.5),
            level: if usable { self.level(libm::sqrtf(squared)) } else { -1.0 },
        }
    }

    /// [`project`](Self::project), a vector at a time.
    #[inline(always)]
    pub(super) fn project_lanes<L: Lanes>(&self, x: F32<L>, y: F32<L>, z: F32<L>) -> Projected<F32<L>> {
        let squared = x * x + y * y + z * z;
        let usable = squared.lt(MAX_SQUARED_LENGTH);
        let zero = F32::splat(0.0);
        let x = usable.select(x, zero);
        let y = usable.select(y, zero);
        let z = usable.select(z, zero);
        let across = x.abs() + z.abs() + TINY;
        let side = z / across;
        let up = y * self.stretch;
        let turn = x.lt(0.0).select(F32::splat(3.0) - side, side + 1.0);
        Projected {
            u: turn * (self.columns as f32 * 0.25),
            v: (up / (across + up.abs()) + 1.0) * (self.rows as f32 * 0.5),
            level: usable.select(squared.sqrt().sqrt() * self.level_scale(), F32::splat(-1.0)),
        }
    }

    /// The unit vector that lands at `u`, `v`.
    pub fn direction(&self, u: f32, v: f32) -> [f32; 3] {
        let turn = u * 4.0 / self.columns as f32;
        let (side, sign) = if turn > 2.0 { (3.0 - turn, -1.0) } else { (turn - 1.0, 1.0) };
        let elevation = v * 2.0 / self.rows as f32 - 1.0;
        let across = 1.0 - elevation.abs();
        let [x, y, z] = [sign * (1.0 - side.abs()) * across, elevation / self.stretch, side * across];
        let length = libm::sqrtf(x * x + y * y + z * z);
        [x / length, y / length, z / length]
    }
}

/// A small map, and x, y and z of `len` offsets (padded) that include poles, seams and refusals.
pub(super) fn case_offsets(rng: &mut Rng, len: usize) -> (DirectionMap, [Vec<f32>; 3]) {
    let map = DirectionMap { columns: 4 * rng.u32(1..9), rows: rng.u32(2..10), stretch: 6.0, range: 50.0 };
    let mut coordinate = || match rng.u32(..64) {
        0 => f32::NAN,
        1 => f32::NEG_INFINITY,
        2 => 1e20,
        3..12 => 0.0,
        _ => awkward_f32(rng, 40.0),
    };
    (map, [(); 3].map(|()| (0..len.next_multiple_of(super::BATCH_STEP)).map(|_| coordinate()).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: DirectionMap = DirectionMap { columns: 40, rows: 10, stretch: 3.0, range: 100.0 };

    #[test]
    fn offsets_land_where_worked_on_paper() {
        assert_eq!(MAP.project([25.0, 0.0, 0.0]), Projected { u: 10.0, v: 5.0, level: 127.5 });
        let place = MAP.project([-1.0, 4.0, 3.0]);
        assert_eq!((place.u, place.v), (22.5, 8.75));
        assert_eq!(MAP.project([0.0, -1.0, 0.0]).v, 0.0);
        assert_eq!(MAP.project([f32::NAN, 0.0, 0.0]).level, -1.0);
    }

    #[test]
    fn direction_inverts_project() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..1000 {
            let u = 0.01 + rng.f32() * 39.98;
            let v = 0.01 + rng.f32() * 9.98;
            let place = MAP.project(MAP.direction(u, v));
            assert!((place.u - u).abs() < 1e-3 && (place.v - v).abs() < 1e-3, "{u} {v} {place:?}");
        }
    }
}
