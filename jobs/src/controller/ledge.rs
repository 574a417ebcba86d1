//! Keeps a character from a drop that its order does not lead over. Such a ledge is a wall.
//!
//! A stride is made as usual and then judged, so one that ends on the plane where it started costs nothing more.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::stride::{Probe, RUN_SWEEPS, Stop, Stride};
use super::{MoveFlags, Moved, SweepHit};

/// A character this many radii from its leg is on it. The round bottom holds it that far past an edge.
const ON_THE_LEG: f32 = 0.25;
/// The cosine beyond which an order points out over an edge, rather than along it.
const OUTWARDS: f32 = 0.1;
/// A slide along a ledge leans in by this share of its length, so that rounding does not take it out.
const LEAN: f32 = 0.01;
/// One that goes on to ground beside a drop leans in by this share.
const SWERVE: f32 = 0.3;
/// A drop of up to this many steps is shallow. Navigation meshes lead over such ones at the sides of ramps.
const SHALLOW: f32 = 1.8;
/// Radius of the ball that feels for the ground under the axis, beyond the skin.
const FEELER_RADIUS: f32 = 0.001;

/// Where a character has been told to go, in x and z.
#[derive(Clone, Copy)]
pub(crate) enum Course {
    /// Wherever its move leads.
    Free,
    /// Nowhere.
    Stay,
    /// Back to its path, by a way that has been rehearsed. Only a deep drop holds it.
    Back,
    /// Not off the ground, even if there is none: the level here has been streamed out.
    Wait,
    /// Along this unit vector, from wherever it is.
    Heading(Vec2),
    /// Along a leg of a path, which the feet started at `height`.
    Leg { from: Vec2, to: Vec2, height: f32 },
}

/// The edge of a drop, in x and z.
#[derive(Clone, Copy)]
struct Ledge {
    point: Vec2,
    height: f32,
    /// A unit vector.
    outward: Vec2,
    /// Ground that goes on beside the drop, as at the corner of a tread.
    beside: Option<Vec2>,
}

/// What lies past an edge.
#[derive(PartialEq)]
enum Beyond {
    Ground,
    Drop,
    /// A drop, with ground next to it at this x and z.
    GroundBeside(Vec2),
}

impl<P: Probe> Stride<'_, P> {
    /// [`Self::run`], over no drop that `course` does not lead over.
    pub fn run_guarded(&mut self, course: Course, dt: f32) -> Result<(), Stop> {
        let start = self.body;
        let wanted = self.remaining;
        let outcome = self.run(dt);
        if matches!(course, Course::Free) || !start.state.is_grounded() || !self.rules.has_ground {
            return outcome;
        }
        match outcome.and_then(|()| self.keep_from_ledges(course, &start, wanted, dt)) {
            Err(Stop::OutOfSweeps) if self.sweeps > RUN_SWEEPS => self.restart(&start, Vec2::ZERO),
            outcome => outcome?,
        }
        if matches!(course, Course::Wait) && !self.body.state.is_grounded() {
            self.restart(&start, Vec2::ZERO);
            self.body.flags |= MoveFlags::WAITING;
        }
        Ok(())
    }

    fn keep_from_ledges(&mut self, course: Course, start: &Moved, wanted: Vec2, dt: f32) -> Result<(), Stop> {
        if wanted == Vec2::ZERO || self.body.flags.contains(MoveFlags::PUSHED) {
            return Ok(());
        }
        let course = match course {
            Course::Leg { from, height, .. } if self.is_above_leg(start.feet, from, height) => Course::Stay,
            course => course,
        };
        let motion = (self.body.feet - start.feet).xz();
        if self.is_on_course(course, motion) {
            return Ok(());
        }
        self.allow_more_sweeps();
        let Some(ledge) = self.ledge_crossed(start)? else { return Ok(()) };
        if self.leads_over(course, start, ledge)? {
            return Ok(());
        }
        if let Some(ground) = ledge.beside
            && let Some(way) = (ground - start.feet.xz()).try_normalize()
            && way.dot(motion) > 0.0
        {
            let inward = way.perp() * way.perp().dot(-ledge.outward).signum();
            self.restart(start, (way + inward * SWERVE) * way.dot(motion));
            self.run(dt)?;
            if self.ledge_crossed(start)?.is_none() {
                return Ok(());
            }
        }
        let outward = ledge.outward;
        let along = motion - outward * motion.dot(outward);
        self.restart(start, along - outward * (LEAN * along.length()));
        self.run(dt)?;
        if self.ledge_crossed(start)?.is_some() {
            // It may hang from a corner, where every way but back leads further out.
            let overhang = ledge.point - start.feet.xz();
            let back = if overhang.dot(outward) < 0.0 {
                overhang.clamp_length_max(wanted.length())
            } else {
                Vec2::ZERO
            };
            self.restart(start, back);
            self.run(dt)?;
            if back != Vec2::ZERO
                && (!self.body.state.is_grounded() || self.body.feet.y < start.feet.y - self.skin)
            {
                self.restart(start, Vec2::ZERO);
            }
        }
        self.body.flags |=
            if matches!(course, Course::Wait) { MoveFlags::WAITING } else { MoveFlags::BLOCKED };
        self.body.wall_normal = Vec3::new(-outward.x, 0.0, -outward.y);
        Ok(())
    }

    /// Whether the feet are a storey above any slope from the start of their leg: pushed back up a winding stair.
    fn is_above_leg(&self, feet: Vec3, from: Vec2, height: f32) -> bool {
        feet.y - height > 0.5 * self.height + self.rules.max_rise * feet.xz().distance(from)
    }

    /// Whether the stride is just what was ordered.
    fn is_on_course(&self, course: Course, motion: Vec2) -> bool {
        match course {
            Course::Heading(heading) => motion.perp_dot(heading).abs() < 0.01 * motion.dot(heading),
            Course::Leg { from, to, .. } => {
                let feet = self.body.feet.xz();
                nearest_on_leg(from, to, feet).distance(feet) < ON_THE_LEG * self.mover.radius
            }
            _ => false,
        }
    }

    /// The ledge that the stride has taken the axis over, or further over.
    fn ledge_crossed(&mut self, start: &Moved) -> Result<Option<Ledge>, Stop> {
        let motion = (self.body.feet - start.feet).xz();
        let slope = start.state.slope;
        let floor = start.feet.y + start.state.floor_offset + motion.dot(slope);
        let dropped = self.contact.point.y < floor - self.rules.step_height - 2.0 * self.skin;
        let left_the_ground = !self.body.state.is_grounded() || (self.contact.is_hit() && dropped);
        let edge = if left_the_ground { self.edge_behind(start, floor)? } else { self.contact };
        if !edge.is_hit() || edge.depth > 0.0 || edge.normal.y <= 0.0 {
            let outward = motion.try_normalize().filter(|_| !self.body.state.is_grounded());
            return Ok(outward.map(|outward| Ledge {
                point: start.feet.xz(),
                height: floor,
                outward,
                beside: None,
            }));
        }
        // Both planes hold the edge, so their slopes differ at right angles to it.
        let bend = slope + edge.normal.xz() / edge.normal.y;
        if bend.length_squared() < 1e-10 {
            return Ok(None);
        }
        let outward = bend.normalize() * bend.dot(edge.normal.xz()).signum();
        if motion.dot(outward) <= 0.0 {
            return Ok(None);
        }
        let radius = self.mover.radius;
        if !left_the_ground {
            let axis = self.body.feet.with_y(edge.point.y);
            let near = edge.point.xz().distance(axis.xz());
            if near < FEELER_RADIUS
                || self.beyond(axis, FEELER_RADIUS + self.skin, near, outward)? == Beyond::Ground
            {
                return Ok(None);
            }
        }
        // A crack that the round bottom rolls over is no ledge.
        let beyond = edge.point + Vec3::new(outward.x, 0.0, outward.y) * radius;
        let beside = match self.beyond(beyond, 0.5 * radius, radius, outward)? {
            Beyond::Ground => return Ok(None),
            Beyond::Drop => None,
            Beyond::GroundBeside(ground) => Some(ground),
        };
        Ok(Some(Ledge { point: edge.point.xz(), height: edge.point.y, outward, beside }))
    }

    /// Finds the edge that the character has left, by rolling its round bottom back at the height of the `floor`.
    fn edge_behind(&mut self, start: &Moved, floor: f32) -> Result<SweepHit, Stop> {
        let radius = self.mover.radius;
        let from = self.body.feet.with_y(floor - 0.7 * radius);
        let to = start.feet + Vec3::Y * (start.state.floor_offset - 0.7 * radius);
        self.sweep_shape(from, to - from, radius, 2.0 * radius)
    }

    /// Whether a ball lowered at `point` finds ground within a step of it, or on a slope that runs for `run` metres.
    /// The steep face of a drop that falls away `outward` does not count.
    fn beyond(&mut self, point: Vec3, radius: f32, run: f32, outward: Vec2) -> Result<Beyond, Stop> {
        let step = self.rules.step_height + 2.0 * self.skin;
        let depth = step + run * self.rules.max_rise;
        let down = Vec3::Y * -(depth + step);
        let hit = self.sweep_shape(point + Vec3::Y * step, down, radius, 2.0 * radius)?;
        if !hit.is_hit() || hit.depth > 0.0 {
            return Ok(if hit.is_hit() { Beyond::Ground } else { Beyond::Drop });
        }
        let falls_away = hit.normal.xz().dot(outward);
        let walkable = self.rules.is_walkable(hit.normal);
        let on_slope = if walkable { run * falls_away.max(0.0) / hit.normal.y } else { 0.0 };
        // At an inner corner the ball meets the other edge, which is no way across.
        let is_ahead = (hit.point - point).xz().perp_dot(outward).abs() < 0.15 * self.mover.radius;
        let is_ground = (walkable || falls_away < 0.0) && hit.point.y >= point.y - step - on_slope;
        Ok(match (is_ground, is_ahead) {
            (true, true) => Beyond::Ground,
            (true, false) => Beyond::GroundBeside(hit.point.xz()),
            (false, _) => Beyond::Drop,
        })
    }

    /// The height of the floor at `at`, if that is the first thing from `top` down to `bottom`.
    fn feel(&mut self, at: Vec2, top: f32, bottom: f32) -> Result<Option<f32>, Stop> {
        let radius = FEELER_RADIUS + self.skin;
        let hit =
            self.sweep_shape(Vec3::new(at.x, top, at.y), Vec3::Y * (bottom - top), radius, 2.0 * radius)?;
        Ok((hit.is_hit() && (hit.depth > 0.0 || self.rules.is_walkable(hit.normal))).then_some(hit.point.y))
    }

    /// Whether the order itself goes over the ledge.
    fn leads_over(&mut self, course: Course, start: &Moved, ledge: Ledge) -> Result<bool, Stop> {
        let radius = self.mover.radius;
        let step = self.rules.step_height;
        let below = ledge.point + ledge.outward * (0.5 * radius);
        let shallow = ledge.height - SHALLOW * step;
        let (from, to, height) = match course {
            Course::Heading(heading) => return Ok(heading.dot(ledge.outward) > OUTWARDS),
            Course::Back => return Ok(self.feel(below, ledge.height, shallow)?.is_some()),
            Course::Leg { from, to, height } => (from, to, height),
            _ => return Ok(false),
        };
        let heading = (to - from).normalize_or_zero();
        let feet = self.body.feet.xz();
        let ahead = nearest_on_leg(from, to, feet + heading * (2.0 * radius));
        // The leg's ground may be this much higher or lower than the character's.
        let leeway = start.state.slope.length() * (start.feet.xz() - from).perp_dot(heading).abs();
        let reach = self.rules.snap_distance(2.0 * radius) + leeway;
        let [top, bottom] = [start.feet.y + reach, start.feet.y - reach];
        let leg_ground = self.feel(ahead, top, bottom)?;
        let is_beyond = (ahead - ledge.point).dot(ledge.outward) > 0.0 && ahead.distance(feet) < 5.0 * radius;
        if is_beyond
            && let Some(leg_ground) = leg_ground
            && let Some(landing) = self.feel(below, ledge.height, shallow)?
        {
            return Ok(leg_ground < 0.5 * (landing + ledge.height));
        }

        let closing = heading.dot(ledge.outward);
        // As on the lower flight of a stair, when the character has been pushed back up the other.
        let starts_below = (from - ledge.point).dot(ledge.outward) > 0.0 && start.feet.y - height > step;
        if closing <= OUTWARDS || starts_below {
            return Ok(false);
        }
        let crossing = from + heading * ((ledge.point - from).dot(ledge.outward) / closing);
        if (crossing - to).dot(heading) > 0.0 {
            return Ok(false);
        }
        // It goes over if the leg has ground at this level before the line of the ledge, and none after it.
        let across = ledge.outward * (0.3 * radius);
        let Some(brink) = self.feel(crossing - across, top, bottom)? else {
            let behind = nearest_on_leg(from, to, feet - heading * (3.0 * radius));
            let comes_from_here = if behind == from {
                (height - start.feet.y).abs() <= reach
            } else {
                self.feel(behind, top, bottom)?.is_some_and(|ground| ground > ledge.height - step - leeway)
            };
            return Ok(leg_ground.is_none() && comes_from_here);
        };
        let foot = self.feel(crossing + across, top, bottom)?;
        // One steep facet is no drop, if the leg has ground just after it.
        let goes_on = is_beyond && leg_ground.is_some();
        Ok(brink > ledge.height - step - leeway
            && foot.map_or(!goes_on, |foot| brink - foot > step + 2.0 * self.skin))
    }
}

fn nearest_on_leg(from: Vec2, to: Vec2, point: Vec2) -> Vec2 {
    let leg = to - from;
    from + leg * ((point - from).dot(leg) / leg.length_squared().max(1e-12)).clamp(0.0, 1.0)
}
