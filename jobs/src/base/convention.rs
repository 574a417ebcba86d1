//! A host's axes and units, and the conversions between them and throng's.

use glam::{Quat, Vec3};

use super::{Error, check};

/// Which way is up in an engine, and its handedness. Each says what its `(x, y, z)` is in throng, which is what that
/// engine's glTF exporter writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Axes {
    /// throng's own, as in glTF, Godot and Bevy.
    #[default]
    YUpRightHanded,
    /// As in Unity: `(-x, y, z)`.
    YUpLeftHanded,
    /// As in Blender and Source: `(x, z, -y)`.
    ZUpRightHanded,
    /// As in Unreal: `(x, z, y)`.
    ZUpLeftHanded,
}

/// A host's axes and units. Methods that end in `_in` convert to throng's, and those in `_out` convert back.
///
/// ```
/// use throng::{Axes, Convention, Vec3};
///
/// let unreal = Convention::new(Axes::ZUpLeftHanded, 100.0)?;
/// assert_eq!(unreal.vector_in(Vec3::new(100.0, 200.0, 50.0)), Vec3::new(1.0, 0.5, 2.0));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convention {
    axes: Axes,
    units_per_metre: f32,
}

impl Default for Convention {
    fn default() -> Self {
        Self::THRONG
    }
}

impl Convention {
    /// Y up, right-handed, in metres.
    pub const THRONG: Self = Self { axes: Axes::YUpRightHanded, units_per_metre: 1.0 };

    /// `units_per_metre` is 100 for centimetres, and from 0.001 to 1,000,000.
    pub fn new(axes: Axes, units_per_metre: f32) -> Result<Self, Error> {
        check::range("units_per_metre", units_per_metre, 0.001..=1e6, "from 0.001 to 1000000")?;
        Ok(Self { axes, units_per_metre })
    }

    /// A length or a speed.
    #[inline]
    pub fn length_in(self, length: f32) -> f32 {
        length / self.units_per_metre
    }

    /// A length or a speed.
    #[inline]
    pub fn length_out(self, metres: f32) -> f32 {
        metres * self.units_per_metre
    }

    /// A facing or a normal, whose length stays as it is.
    #[inline]
    pub fn direction_in(self, Vec3 { x, y, z }: Vec3) -> Vec3 {
        // Subtracting from zero gives no -0, which would hash differently.
        match self.axes {
            Axes::YUpRightHanded => Vec3::new(x, y, z),
            Axes::YUpLeftHanded => Vec3::new(0.0 - x, y, z),
            Axes::ZUpRightHanded => Vec3::new(x, z, 0.0 - y),
            Axes::ZUpLeftHanded => Vec3::new(x, z, y),
        }
    }

    /// A facing or a normal, whose length stays as it is.
    #[inline]
    pub fn direction_out(self, direction: Vec3) -> Vec3 {
        match self.axes {
            Axes::ZUpRightHanded => Vec3::new(direction.x, 0.0 - direction.z, direction.y),
            _ => self.direction_in(direction),
        }
    }

    /// A position, an offset or a velocity.
    #[inline]
    pub fn vector_in(self, vector: Vec3) -> Vec3 {
        self.direction_in(vector) / self.units_per_metre
    }

    /// A position, an offset or a velocity.
    #[inline]
    pub fn vector_out(self, vector: Vec3) -> Vec3 {
        self.direction_out(vector) * self.units_per_metre
    }

    /// A box's sides, or half of them.
    pub fn size_in(self, size: Vec3) -> Vec3 {
        self.vector_in(size) * self.direction_in(Vec3::ONE)
    }

    /// A rotation, such as an obstacle's.
    pub fn rotation_in(self, rotation: Quat) -> Quat {
        self.turn(rotation, Self::direction_in)
    }

    /// A rotation, such as an obstacle's.
    pub fn rotation_out(self, rotation: Quat) -> Quat {
        self.turn(rotation, Self::direction_out)
    }

    /// A mirror reverses the sense of a rotation.
    fn turn(self, rotation: Quat, convert: fn(Self, Vec3) -> Vec3) -> Quat {
        let axis = convert(self, rotation.xyz());
        let is_mirrored = matches!(self.axes, Axes::YUpLeftHanded | Axes::ZUpLeftHanded);
        let Vec3 { x, y, z } = if is_mirrored { Vec3::ZERO - axis } else { axis };
        Quat::from_xyzw(x, y, z, rotation.w)
    }
}
