//! What one perceiver wants and covers, and the scalar form of both tests.

use bytemuck::{Pod, Zeroable};

/// A target's faction and kind, laid out so that lanes can test both without a variable shift.
///
/// Bits 0 to 15 hold `1 << kind`. Bits 23 to 30, read as a float, are `1 << faction % 32`. Bit 31 is set for
/// factions from 32 up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tag(pub u32);

impl Tag {
    pub(super) const EXPONENT: i32 = 0x7f80_0000;

    /// `faction` is below 64 and `kind` below 16.
    #[inline]
    pub const fn new(faction: u32, kind: u32) -> Self {
        Self(1 << (kind & 15) | (127 + (faction & 31)) << 23 | (faction >> 5) << 31)
    }
}

/// The shape of what a perceiver covers, in the form that the tests use.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Cone {
    /// Metres.
    pub range: f32,
    /// Metres, at most `range`. Within it, no angle is tested.
    pub near_radius: f32,
    /// Cosine of half the horizontal field of view. -2 for all round, so that rounding leaves no gap.
    pub cosine: f32,
    /// Sine of half the horizontal field of view.
    pub sine: f32,
}

impl Cone {
    /// From metres, and the full angle: up to 360 degrees.
    pub fn new(range: f32, near_radius: f32, fov_degrees: f32) -> Self {
        let (sine, cosine) = libm::sincosf((fov_degrees * 0.5).to_radians());
        Self {
            range,
            near_radius,
            cosine: if fov_degrees >= 360.0 { -2.0 } else { cosine },
            sine: sine.abs(),
        }
    }
}

/// One perceiver at one moment.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct View {
    /// Where it looks from.
    pub eye: [f32; 3],
    /// The x and z of a horizontal unit vector.
    pub facing: [f32; 2],
    /// What it covers.
    pub cone: Cone,
    /// The lowest and the highest angle above the horizon, each as its sine times the size of that sine.
    pub elevations: [f32; 2],
    /// The key of the perceiver itself.
    pub own_key: u32,
    /// A bit for each wanted faction: 0 to 31, then 32 to 63.
    pub factions: [u32; 2],
    /// A bit for each wanted kind, from 0 to 15.
    pub kinds: u32,
}

/// Where a point lies for a [`View`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Within range, and within the angles or the near radius.
    Covered,
    /// Farther than the range.
    OutOfRange,
    /// In range, but outside the horizontal field of view.
    Beside,
    /// In range and in front, but outside the vertical field of view.
    AboveOrBelow,
}

impl View {
    /// [`elevations`](Self::elevations) that leave nothing out, whatever the rounding.
    pub const ALL_ELEVATIONS: [f32; 2] = [-2.0, 2.0];

    /// Whether both the faction and the kind are wanted.
    #[inline]
    pub fn wants(&self, tag: Tag) -> bool {
        let faction = (tag.0 >> 23 & 255).wrapping_sub(127) & 31;
        self.factions[(tag.0 >> 31) as usize] >> faction & 1 == 1 && tag.0 & self.kinds != 0
    }

    /// Where `point` lies, and its squared distance. `visibility` multiplies the range. The order of these
    /// operations is the kernel's rounding.
    #[inline]
    pub fn judge(&self, point: [f32; 3], visibility: f32) -> (Verdict, f32) {
        let [dx, dy, dz] = [point[0] - self.eye[0], point[1] - self.eye[1], point[2] - self.eye[2]];
        let level_squared = dx * dx + dz * dz;
        let squared = level_squared + dy * dy;
        let ahead = dx * self.facing[0] + dz * self.facing[1];
        let cone = &self.cone;
        let rise = dy * dy.abs();
        let verdict = if squared > cone.range * cone.range * (visibility * visibility) {
            Verdict::OutOfRange
        } else if squared <= cone.near_radius * cone.near_radius {
            Verdict::Covered
        } else if ahead * ahead.abs() < level_squared * (cone.cosine * cone.cosine.abs()) {
            Verdict::Beside
        } else if rise < squared * self.elevations[0] || rise > squared * self.elevations[1] {
            Verdict::AboveOrBelow
        } else {
            Verdict::Covered
        };
        (verdict, squared)
    }
}
