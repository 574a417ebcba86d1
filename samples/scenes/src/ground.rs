//! Where a crowd may stand, and where it may stroll.

use glam::{Vec2, Vec3};

use crate::random::Random;

/// Ground for a wandering crowd. Answers must depend only on the arguments, so that runs repeat.
pub trait Ground: Send {
    /// The free area, in m².
    fn area(&self) -> f32;

    /// A point on the ground, drawn evenly, where a body of the crowd is clear of the level.
    fn spot(&self, random: &mut Random) -> Vec3;

    /// Appends the waypoints of a stroll that starts at `from`. None are added if there is nowhere to go.
    fn wander(&mut self, from: Vec3, random: &mut Random, route: &mut Vec<Vec3>);
}

/// A level square around the origin, for a crowd in a scene that has no level.
pub(crate) struct OpenGround {
    half_side: f32,
}

impl OpenGround {
    pub fn with_area(area: f32) -> Self {
        Self { half_side: libm::sqrtf(area).max(10.0) / 2.0 }
    }
}

impl Ground for OpenGround {
    fn area(&self) -> f32 {
        4.0 * self.half_side * self.half_side
    }

    fn spot(&self, random: &mut Random) -> Vec3 {
        let Vec2 { x, y } = random.point_in(Vec2::splat(-self.half_side), Vec2::splat(self.half_side));
        Vec3::new(x, 0.0, y)
    }

    fn wander(&mut self, from: Vec3, random: &mut Random, route: &mut Vec<Vec3>) {
        let leg = random.direction() * random.between(4.0, 20.0);
        // Folding back at the edges keeps the crowd evenly spread.
        let fold = |value: f32| 2.0 * value.clamp(-self.half_side, self.half_side) - value;
        route.push(Vec3::new(fold(fold(from.x + leg.x)), from.y, fold(fold(from.z + leg.y))));
    }
}
