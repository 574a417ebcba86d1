//! A rotation and a translation, in arithmetic that gives the same bits on every CPU.

use glam::Vec3;

#[derive(Clone, Copy)]
pub(crate) struct Rigid {
    /// Where the shape's own x, y and z point.
    pub axes: [Vec3; 3],
    pub origin: Vec3,
}

impl Rigid {
    pub const IDENTITY: Self = Self { axes: Vec3::AXES, origin: Vec3::ZERO };

    /// From a unit quaternion.
    #[inline]
    pub fn new(origin: Vec3, [x, y, z, w]: [f32; 4]) -> Self {
        // Dividing by the squared length leaves no scale, however the quaternion was rounded.
        let two = 2.0 / (x * x + y * y + z * z + w * w);
        let axes = [
            Vec3::new(1.0 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y)),
            Vec3::new(two * (x * y - w * z), 1.0 - two * (x * x + z * z), two * (y * z + w * x)),
            Vec3::new(two * (x * z + w * y), two * (y * z - w * x), 1.0 - two * (x * x + y * y)),
        ];
        Self { axes, origin }
    }

    #[inline]
    pub fn rotate(&self, local: Vec3) -> Vec3 {
        self.axes[0] * local.x + self.axes[1] * local.y + self.axes[2] * local.z
    }

    #[inline]
    pub fn unrotate(&self, world: Vec3) -> Vec3 {
        Vec3::from(self.axes.map(|axis| axis.dot(world)))
    }

    pub fn point(&self, local: Vec3) -> Vec3 {
        self.rotate(local) + self.origin
    }

    pub fn local_point(&self, world: Vec3) -> Vec3 {
        self.unrotate(world - self.origin)
    }

    /// `inner`, and then this.
    pub fn after(&self, inner: &Self) -> Self {
        Self { axes: inner.axes.map(|axis| self.rotate(axis)), origin: self.point(inner.origin) }
    }
}
