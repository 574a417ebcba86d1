//! The definition of a moving obstacle.

use glam::{Quat, Vec3};

use super::shapes::Shapes;
use super::state::{ObstacleRow, Placement};
use crate::base::{Error, ShapeId, check};

/// Defines a moving obstacle.
///
/// ```
/// use throng::{ObstacleDef, Quat, Ray, Shape, Vec3, World, WorldDef};
///
/// let mut world = World::new(&WorldDef::default())?;
/// let slab = world.add_shape(Shape::cuboid(Vec3::new(0.05, 1.0, 0.5))?);
/// let door = world.add_obstacle(&ObstacleDef::new(slab, Vec3::new(2.0, 1.0, 0.0)))?;
/// let look = Ray::new(Vec3::new(0.0, 1.6, 0.0), Vec3::new(4.0, 1.6, 0.0));
/// assert!(!world.line_of_sight(&look)?);
/// world.set_obstacle_pose(door, Vec3::new(2.0, 1.0, 1.0), Quat::IDENTITY)?;
/// assert!(world.line_of_sight(&look)?);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObstacleDef {
    /// Its form.
    pub shape: ShapeId,
    /// Where the shape's origin is.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// It blocks the rays and bodies whose masks share one of these bits. All by default.
    pub layers: u32,
    /// If not 0, it blocks nothing for an agent with the same user data, such as a vehicle's driver.
    pub user_data: u64,
}

impl Default for ObstacleDef {
    fn default() -> Self {
        Self::new(ShapeId(0), Vec3::ZERO)
    }
}

impl ObstacleDef {
    /// Unrotated, and on every layer.
    pub fn new(shape: ShapeId, position: Vec3) -> Self {
        Self { shape, position, rotation: Quat::IDENTITY, layers: u32::MAX, user_data: 0 }
    }

    pub(super) fn to_row(self, shapes: &Shapes) -> Result<ObstacleRow, Error> {
        let Self { shape, position, rotation, layers, user_data } = self;
        if shapes.get(shape).is_none() {
            return Err(Error::UnknownShape(shape));
        }
        check::position("obstacle.position", position)?;
        // By hand, since the order of glam's sum differs between its SIMD back ends.
        let [x, y, z, w] = rotation.to_array();
        let length = libm::sqrtf(x * x + y * y + z * z + w * w);
        check::range("obstacle.rotation", length, 0.99..=1.01, "a quaternion of length 1")?;
        let scale = if (length - 1.0).abs() < 1e-6 { 1.0 } else { length };
        let rotation = [x, y, z, w].map(|part| part / scale);
        let mut now = Placement::new(position, rotation);
        now.update_bounds(shapes, shape);
        Ok(ObstacleRow { user_data, now, last: now, shape, layers, moved: 0, padding: 0 })
    }
}
