//! The end of a path: being there, gathering round it, or finding that it is on another floor.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use throng_kernels::lanes::max;

use super::body::{Flags, Order, Walker, length, level};
use super::neighbours::Crowd;
use super::paths::Link;
use super::probe::Probe;
use super::route::HELD_UP;
use super::{MovementDef, MovementEventKind};

/// Metres from the end of a path that count as being there.
pub(super) const ARRIVED: f32 = 0.005;
/// Seconds of stall that a walker gives one who stands on its goal to make way.
const ASKED: f32 = 3.0 * HELD_UP;

/// Metres beyond its radius from the end of a route, within which a wall means that it is as near as it can get.
const OFF_MESH: f32 = 0.5;

/// Metres between two bodies that leave room to move up.
const ROOM: f32 = 0.4;
/// The cosine within which a body is ahead, and not beside.
const AHEAD: f32 = 0.4;

/// How far round a gathering a walker goes, at most, before it takes a place at its edge.
const CIRCLED_RADIANS: f32 = 1.5;

/// Where a body is bound. Other bodies read it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Goal {
    pub(super) at: Vec3,
    pub(super) kind: GoalKind,
    /// Where its path was given.
    pub(super) from: Vec3,
}

impl Goal {
    pub(super) fn new(at: Vec3, kind: GoalKind) -> Self {
        Self { at, kind, from: Vec3::ZERO }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct GoalKind(u32);

impl GoalKind {
    pub(super) const NONE: Self = Self(0);
    /// The end of the path that it is on.
    pub(super) const AHEAD: Self = Self(1);
    /// It has come as near as it can to the end of its path, and others may gather behind it.
    pub(super) const REACHED: Self = Self(2);
    /// The position that the host proposes.
    pub(super) const PROPOSED: Self = Self(3);
}

/// What the bodies round a walker mean for its arrival.
#[derive(Clone, Copy, Default)]
pub(super) struct Company {
    /// One of them has reached the same goal.
    pub(super) shares_goal: bool,
    /// It can come no nearer than it is.
    pub(super) gathered: bool,
    /// One of them is near enough to have been in its way.
    is_close: bool,
    /// Metres to the goal, if it shares that.
    distance: f32,
}

impl Crowd<'_> {
    /// Looks at the `neighbours` of a walker that is being held up.
    pub(super) fn company(
        &self,
        row: usize,
        walker: &Walker,
        neighbours: impl Iterator<Item = usize> + Clone,
        def: &MovementDef,
    ) -> Company {
        let me = &self.presence[row];
        let feet = self.starts.feet(row);
        let is_close = |other: usize| {
            length(level(self.starts.feet(other) - feet)) < 1.5 * (me.radius + self.presence[other].radius)
        };
        let mut company = Company { is_close: neighbours.clone().any(is_close), ..Company::default() };
        for other_row in neighbours.filter(|&other| self.presence[other].heading == Vec2::ZERO) {
            let other = &self.presence[other_row];
            let goal = self.goals[row].at;
            let distance = length(level(goal - feet));
            company.distance = distance;
            // A path that ends near here, but first leads somewhere else, is not at its end.
            // A route does not, so those whom it meets may have gathered round a corner.
            let winds = length(level(walker.target - feet)) + walker.rest > 1.5 * distance + me.radius;
            let is_routed = walker.flags.contains(Flags::ROUTED);
            if (winds && !is_routed) || self.goals[row].kind == GoalKind::NONE {
                break;
            }
            let other_feet = self.starts.feet(other_row);
            let other_goal = &self.goals[other_row];
            let radii = me.radius + other.radius;
            let to_goal = length(level(goal - other_feet));
            let same_goal = other_goal.kind == GoalKind::REACHED
                && length(level(other_goal.at - goal)) <= max(def.waypoint_distance, me.radius);
            let occupies = to_goal < radii;
            let touches = length(level(other_feet - feet)) < radii + 2.0 * def.personal_space + 0.05;
            company.shares_goal |= same_goal;
            let is_in_front = match is_routed && walker.following != Link::NONE {
                true => level(other_feet - feet).dot(level(walker.target - feet)) > 0.0,
                false => to_goal < distance,
            };
            let is_taken =
                occupies && walker.stall > ASKED && !winds && !walker.flags.contains(Flags::OPEN_END);
            company.gathered |= touches && is_in_front && (same_goal || is_taken);
        }
        company
    }

    /// Whether none of the `neighbours` of a body at rest is between it and its last waypoint.
    pub(super) fn has_room_ahead(
        &self,
        row: usize,
        walker: &Walker,
        mut neighbours: impl Iterator<Item = usize>,
    ) -> bool {
        let feet = self.starts.feet(row);
        let way = level(walker.target - feet).normalize_or_zero();
        !neighbours.any(|other| {
            let offset = level(self.starts.feet(other) - feet);
            let radii = self.presence[row].radius + self.presence[other].radius;
            length(offset) < radii + ROOM && offset.dot(way) > AHEAD * length(offset)
        })
    }
}

impl Walker {
    /// Takes in what [`Crowd::company`] has found.
    pub(super) fn join(&mut self, company: Company) {
        self.flags.set(Flags::CROWDED, company.is_close);
        // It gives up on its leg only when no crowd can be to blame.
        if company.is_close {
            self.retries = self.retries.min(1);
        }
        let circles = company.gathered || (company.shares_goal && self.flags.contains(Flags::CIRCLING));
        self.flags
            .set(Flags::CIRCLING, circles && self.circled * self.speed < CIRCLED_RADIANS * company.distance);
    }

    /// The way to go round a gathering that lies along `heading`.
    #[inline]
    pub(super) fn circling(heading: Vec2) -> Vec2 {
        Vec2::new(0.6, 0.8).rotate(heading)
    }

    /// Whether the path has come to an end with this step, and how. It must stand on the ground.
    #[inline]
    pub(super) fn arrival(
        &self,
        feet: Vec3,
        goal: &Goal,
        gathered: bool,
        def: &MovementDef,
        probe: &Probe<'_>,
    ) -> Option<MovementEventKind> {
        let squared = level(feet).distance_squared(level(self.target)) + self.rest * self.rest;
        let within = |metres: f32| squared <= metres * metres;
        // A route's goal may be nearer to a wall or an edge than the body can get.
        let is_at_wall = self.flags & (Flags::ROUTED | Flags::CROWDED) == Flags::ROUTED
            && self.stall > ASKED
            && self.wall != [0; 2];
        if is_at_wall && self.following == Link::NONE && within(probe.radius + OFF_MESH) && !self.is_idle() {
            let is_there = within(probe.radius + def.waypoint_distance)
                && probe.reaches(feet, self.target)
                && probe.shares_floor(feet, self.target);
            return Some(if is_there { MovementEventKind::Arrived } else { MovementEventKind::Unreachable });
        }
        // Few walkers are this near, which makes it the one test that can be predicted.
        if !(within(max(def.waypoint_distance, ARRIVED)) | gathered)
            || self.order != Order::PATH
            || self.is_idle()
        {
            return None;
        }
        let is_routed = self.flags.contains(Flags::ROUTED);
        let end = if is_routed { self.target } else { goal.at };
        let joins = is_routed && gathered;
        if !within(ARRIVED) && (self.stall <= HELD_UP || !(joins || probe.reaches(feet, end))) {
            return None;
        }
        let there = joins || self.flags.contains(Flags::ANY_FLOOR) || probe.shares_floor(feet, end);
        Some(if there { MovementEventKind::Arrived } else { MovementEventKind::Unreachable })
    }
}
