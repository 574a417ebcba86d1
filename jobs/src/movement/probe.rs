//! What a walker asks of the level about its path: whether a wall is in the way, and which floor a waypoint means.

use glam::{Vec2, Vec3};
use throng_kernels::lanes::{max, min};
use throng_runtime::Arena;

use super::MovementDef;
use super::body::{Presence, Walker, length, level};
use super::rehearsal::Standing;
use crate::controller::{self, CapsuleSweep, CharacterLimits, Course, Mover, SweepHit, SweepPhysics};
use crate::level::Aabb;
use crate::obstacles::Scene;

/// Metres: the radius of the ball that feels the way.
const BALL: f32 = 0.008;
/// Metres. Surfaces closer than this are one.
const SAME_HEIGHT: f32 = 0.02;
/// The surfaces above and below a waypoint that are looked at: the nearest.
const MAX_SURFACES: usize = 16;

/// The level as one body meets it.
pub(super) struct Probe<'a> {
    scene: &'a Scene<'a>,
    limits: &'a CharacterLimits,
    pub(super) radius: f32,
    pub(super) height: f32,
    layers: u32,
    /// Few probes sweep, and it is a cache miss.
    user_data: &'a u64,
}

/// Where a vertical line meets a triangle.
#[derive(Clone, Copy, Default)]
struct Crossing {
    y: f32,
    /// Of the unit normal that the winding gives.
    up: f32,
}

impl<'a> Probe<'a> {
    #[inline]
    pub(super) fn new(
        scene: &'a Scene<'a>,
        def: &'a MovementDef,
        body: &Presence,
        walker: &Walker,
        user_data: &'a u64,
    ) -> Self {
        Self {
            scene,
            limits: &def.limits,
            radius: body.radius,
            height: body.height,
            layers: walker.layers,
            user_data,
        }
    }

    fn sweep(&self, from: Vec3, motion: Vec3) -> SweepHit {
        let ball = CapsuleSweep::new(from, motion, BALL, 2.0 * BALL);
        let mut hits = [SweepHit::MISS];
        self.scene.sweep_capsules(
            &[CapsuleSweep { layers: self.layers, user_data: *self.user_data, ..ball }],
            &mut hits,
        );
        hits[0]
    }

    /// Where the controller would take the body, at a brisk walk.
    pub(super) fn rehearse(
        &self,
        body: Standing,
        offset: Vec2,
        course: Course,
        arena: Arena<'_>,
    ) -> Standing {
        let mover = Mover {
            feet: body.feet,
            displacement: Vec3::new(offset.x, 0.0, offset.y),
            dt: 0.5 * length(offset),
            radius: self.radius,
            height: self.height,
            layers: self.layers,
            floating: 0,
            state: body.state,
            user_data: *self.user_data,
        };
        let moved = controller::rehearse(self.scene, self.limits, mover, course, arena);
        Standing { feet: moved.feet, state: moved.state }
    }

    /// Whether the box of an obstacle is at the body's side.
    pub(super) fn touches_obstacle(&self, feet: Vec3) -> bool {
        let reach = Vec3::new(1.1, 0.0, 1.1) * self.radius;
        let sides =
            Aabb { min: feet - reach + Vec3::Y * self.radius, max: feet + reach + Vec3::Y * self.height };
        self.scene.obstacles.any_in(sides, self.layers)
    }

    fn is_walkable(&self, up: f32) -> bool {
        up >= libm::cosf(self.limits.max_slope_degrees.to_radians())
    }

    /// Whether nothing higher than a step stands between two places for the feet.
    #[inline(never)]
    pub(super) fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let distance = length(level(to - from));
        if distance <= 2.0 * BALL {
            return true;
        }
        let lift = min(self.limits.step_height + SAME_HEIGHT, self.height - 2.0 * BALL);
        let hit = self.sweep(from + Vec3::Y * lift, (to - from) * (1.0 - 2.0 * BALL / distance));
        !hit.is_hit() || self.is_walkable(hit.normal.y)
    }

    /// [`is_clear`](Self::is_clear) for a place whose height may be loose.
    pub(super) fn reaches(&self, feet: Vec3, place: Vec3) -> bool {
        let on_a_slope = (place.y - feet.y).abs() <= length(level(place - feet));
        self.is_clear(feet, place.with_y(feet.y)) || (on_a_slope && self.is_clear(feet, place))
    }

    /// Whether the floor nearest to `waypoint`, at its x and z, is the one that `feet` stand on.
    #[inline]
    pub(super) fn shares_floor(&self, feet: Vec3, waypoint: Vec3) -> bool {
        (waypoint.y - feet.y).abs() <= 0.5 * self.height || !self.has_nearer_floor(feet, waypoint)
    }

    #[inline(never)]
    fn has_nearer_floor(&self, feet: Vec3, waypoint: Vec3) -> bool {
        let miss = |y: f32| (y - waypoint.y).abs();
        let mut crossings = [Crossing::default(); MAX_SURFACES];
        let crossings = self.crossings(waypoint, &mut crossings);
        let floors = crossings.iter().filter(|floor| self.is_floor(floor, crossings)).map(|floor| floor.y);
        // One who has stopped short of the waypoint may be on a slope that leads to it.
        let within = length(level(waypoint - feet)) + self.limits.step_height;
        let own = floors.clone().min_by(|a, b| (a - feet.y).abs().total_cmp(&(b - feet.y).abs()));
        let own = own.filter(|own| (own - feet.y).abs() <= within).unwrap_or(feet.y);
        let is_nearer = |y: f32| miss(y) < miss(own) && (y - own).abs() > 0.5 * self.height;

        // Only a sweep finds an obstacle's deck, or the floors of a host's physics.
        let drop = self.limits.step_height + miss(own);
        let hit = self.sweep(waypoint + Vec3::Y * self.limits.step_height, Vec3::Y * -drop);
        let unlisted = hit.moving != 0 || self.scene.host.sweeps.is_some();
        let landed = hit.is_hit() && hit.depth == 0.0 && self.is_walkable(hit.normal.y);
        floors.clone().any(is_nearer) || (unlisted && landed && is_nearer(hit.point.y))
    }

    fn crossings<'b>(&self, point: Vec3, nearest: &'b mut [Crossing; MAX_SURFACES]) -> &'b [Crossing] {
        let column = Aabb { min: point.with_y(f32::MIN), max: point.with_y(f32::MAX) };
        let miss = |crossing: &Crossing| (crossing.y - point.y).abs();
        let mut count = 0;
        for triangle in self.scene.level.triangles_in(column, self.layers) {
            let Some(crossing) = cross(triangle.corners, level(point)) else { continue };
            if count < MAX_SURFACES {
                nearest[count] = crossing;
                count += 1;
            } else if let Some(furthest) = nearest.iter_mut().max_by(|a, b| miss(a).total_cmp(&miss(b)))
                && miss(&crossing) < miss(furthest)
            {
                *furthest = crossing;
            }
        }
        &nearest[..count]
    }

    /// A floor is gentle, has room for the body, and is not the inside of a solid.
    fn is_floor(&self, floor: &Crossing, all: &[Crossing]) -> bool {
        let above = all.iter().filter(|other| other.y > floor.y + SAME_HEIGHT);
        let underside = all.iter().any(|other| (other.y - floor.y).abs() <= SAME_HEIGHT && other.up < 0.0);
        self.is_walkable(floor.up.abs())
            && above
                .min_by(|a, b| a.y.total_cmp(&b.y))
                .is_none_or(|next| next.y - floor.y >= self.height && !(underside && next.up > 0.0))
    }
}

fn cross([a, b, c]: [Vec3; 3], point: Vec2) -> Option<Crossing> {
    let [to_a, to_b, to_c] = [a, b, c].map(|corner| level(corner) - point);
    let areas = Vec3::new(to_b.perp_dot(to_c), to_c.perp_dot(to_a), to_a.perp_dot(to_b));
    let total = areas.x + areas.y + areas.z;
    let weights = areas / total;
    let normal = (b - a).cross(c - a);
    (total != 0.0 && weights.min_element() >= -1e-5).then(|| Crossing {
        y: a.y + (b.y - a.y) * weights.y + (c.y - a.y) * weights.z,
        up: normal.y / max(libm::sqrtf(normal.length_squared()), 1e-20),
    })
}
