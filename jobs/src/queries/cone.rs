//! Whether any part of a body is in a cone. The body is its capsule here, for which the test has a closed form.

use glam::{Vec3, Vec3Swizzles};
use throng_kernels::lanes::{max, min};

use super::Search;
use super::cylinder::Cylinder;

/// A cone with no end.
pub(super) struct Cone {
    apex: Vec3,
    axis: Vec3,
    /// Of half the angle.
    sine: f32,
    cosine: f32,
}

impl Cone {
    /// `search` has been checked.
    pub(super) fn of(search: &Search) -> Self {
        let (sine, cosine) = libm::sincosf(0.5 * search.fov_degrees.to_radians());
        let axis = search.direction / libm::sqrtf(search.direction.length_squared());
        Self { apex: search.centre, axis, sine, cosine }
    }

    /// The ball of the capsule that is nearest to the cone is at an end, level with the apex, or where the distance
    /// from the cone's side is least.
    pub(super) fn touches(&self, body: &Cylinder) -> bool {
        let feet = body.feet - self.apex;
        let radius = body.extent.radius;
        let bottom = feet.y + radius;
        let top = feet.y + body.extent.height - radius;
        let touches_at = |y: f32| self.touches_ball(feet.with_y(min(max(y, bottom), top)), radius);
        [0.0, bottom, top].into_iter().any(touches_at) || self.nearest_height(feet).is_some_and(touches_at)
    }

    /// `centre` is from the apex.
    fn touches_ball(&self, centre: Vec3, radius: f32) -> bool {
        let along = centre.dot(self.axis);
        let aside = libm::sqrtf(centre.cross(self.axis).length_squared());
        let apex_is_nearest = along * self.cosine + aside * self.sine < 0.0;
        if apex_is_nearest && self.cosine > 0.0 {
            centre.length_squared() <= radius * radius
        } else {
            aside * self.cosine - along * self.sine <= radius
        }
    }

    /// Where, on the upright line through `point`, the signed distance from the side has a minimum, if anywhere.
    fn nearest_height(&self, point: Vec3) -> Option<f32> {
        let level = self.axis.xz().length_squared();
        let slope = self.sine * self.axis.y;
        let bend = level * self.cosine * self.cosine - slope * slope;
        (self.cosine > 0.0 && bend > 0.0).then(|| {
            let crossing = point.xz().dot(self.axis.xz()) * self.axis.y;
            let aside = point.xz().perp_dot(self.axis.xz()).abs();
            (crossing + slope * aside / libm::sqrtf(bend)) / level
        })
    }
}
