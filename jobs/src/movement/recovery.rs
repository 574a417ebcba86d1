//! The way back to its path, for a walker that a crowd has pushed behind a wall, onto another floor or back round a corner.
//!
//! It rehearses with the character controller: first the straight way on, and then ways by a nearby point of its path. It
//! moves only when one works, so it never paces, and it thinks again only when it stands somewhere else, or once more where it is.
//!
//! | state | the walker |
//! |---|---|
//! | `RETURNING` | heads for `leg_start`, which is now the place that it chose, and goes over no deep drop |
//! | `retries` above 0 | keeps to the line from there, and touches each waypoint, until it is well past the trouble |
//! | `ON_DETOUR` | chose a place off its path, so that line is no order to go over a drop. It thinks again there |

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};
use throng_kernels::lanes::{max, min};
use throng_runtime::Arena;

use super::body::{Flags, Walker, length, level};
use super::drive::Walk;
use super::paths::{Link, Waypoint};
use super::probe::Probe;
use super::route::{HELD_UP, nearest_on};
use crate::controller::{CharacterState, Course};

/// How often in a row it goes back, with nobody near to blame.
pub(super) const MAX_RETRIES: u8 = 8;
/// The legs before its own that it considers.
const EARLIER_LEGS: usize = 6;
/// Metres back along a leg from where it is abreast of it.
const SETBACKS: [f32; 5] = [0.0, 0.7, 2.0, 4.5, 10.0];
/// The most points of its path that it tries, and how far away they may be, in metres.
const MOST_TRIED: usize = 12;
const FURTHEST: f32 = 24.0;
/// What a metre of height adds to the distance of such a point.
const CLIMB: f32 = 4.0;
/// Metres past itself that a rehearsal must get, on a leg that goes on for longer.
const PROOF: f32 = 8.0;
/// Metres past the place that it missed, after which it takes no more care.
const WELL_PAST: f32 = 4.0;
/// After this many seconds of waiting, within this many metres of a waypoint, it tries heading for the next.
const QUEUED: f32 = 1.0;
const NEAR_CORNER: f32 = 1.5;
/// How often a rehearsal takes aim, if it may slide along walls.
const SLIDES: u32 = 4;
/// Radii by which it tries stepping aside, for a path that grazes something. Only the first takes one
/// that is on its leg round a wall: a path into a wall is the host's to mend.
const SIDESTEPS: [f32; 4] = [1.5, 4.0, 9.0, 16.0];
/// The directions of those, from its heading.
const TURNS: [Vec2; 5] = [Vec2::Y, Vec2::NEG_Y, Vec2::new(-0.7, 0.7), Vec2::new(-0.7, -0.7), Vec2::NEG_X];
/// Radii from its leg to which sliding along an obstacle may have taken it.
const BESIDE: f32 = 4.0;
/// Radii from a place within which it is there, and after which it thinks again.
pub(super) const THERE: f32 = 0.3;
const ELSEWHERE: f32 = 1.0;

/// A stretch of its path.
#[derive(Clone, Copy)]
struct Leg {
    from: Vec3,
    to: Waypoint,
}

/// A body on its way through a rehearsal.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub(super) feet: Vec3,
    pub(super) state: CharacterState,
}

struct Rehearsal<'a, 'b> {
    probe: &'a Probe<'a>,
    arena: Arena<'b>,
    start: Standing,
    /// Whether the heights of the waypoints say which floor they are on.
    has_floors: bool,
    is_open: Option<bool>,
    /// How often the body may take aim on one walk.
    aims: u32,
}

impl Rehearsal<'_, '_> {
    /// Heads for `to` until it is there, or gets no nearer.
    fn walk(&mut self, mut body: Standing, to: Vec2, course: Course) -> Option<Standing> {
        let mut left = length(to - level(body.feet));
        for _ in 0..self.aims {
            if left <= THERE * self.probe.radius {
                return Some(body);
            }
            body = self.probe.rehearse(body, to - level(body.feet), course, self.arena.reborrow());
            let before = core::mem::replace(&mut left, length(to - level(body.feet)));
            if left > 0.7 * before {
                break;
            }
        }
        (left <= THERE * self.probe.radius).then_some(body)
    }

    /// Whether `body` gets to the end of `leg`, or well past the walker. Only the leg itself may lead it over a drop.
    fn finishes(&mut self, body: Standing, leg: &Leg) -> bool {
        let course = Course::Leg { from: level(leg.from), to: level(leg.to.at), height: leg.from.y };
        self.gets_on(body, leg, length(level(self.start.feet - body.feet)) + PROOF, course)
    }

    /// Whether `body` gets to the end of `leg`, or `enough` metres towards it.
    fn gets_on(&mut self, body: Standing, leg: &Leg, enough: f32, course: Course) -> bool {
        let end = level(leg.to.at);
        let distance = length(end - level(body.feet));
        let to = level(body.feet).lerp(end, min(enough / max(distance, 1e-6), 1.0));
        self.walk(body, to, course).is_some_and(|body| {
            distance > enough || !self.has_floors || self.probe.shares_floor(body.feet, leg.to.at)
        })
    }

    /// Whether its own leg can be walked from its start. If not, an earlier one leads nowhere.
    fn is_open(&mut self, own: &Leg) -> bool {
        let first = Standing { feet: own.from, state: CharacterState::default() };
        let aims = core::mem::replace(&mut self.aims, SLIDES);
        let is_open = self.is_open.unwrap_or_else(|| !self.has_floors || self.finishes(first, own));
        self.aims = aims;
        *self.is_open.insert(is_open)
    }

    /// A point of its path that `body` can go on from, and that point's leg. It tries the `count` that are next beyond
    /// `nearest` metres.
    fn rejoin(&mut self, body: Standing, legs: &[Leg], nearest: f32, count: usize) -> Option<(Vec3, usize)> {
        let feet = level(body.feet);
        let mut points = ArrayVec::<(f32, Vec2, usize), { (EARLIER_LEGS + 1) * SETBACKS.len() }>::new();
        for (index, leg) in legs.iter().enumerate() {
            let abreast = length(nearest_on(level(leg.from), level(leg.to.at), feet) - level(leg.from));
            let span = max(length(level(leg.to.at - leg.from)), 1e-6);
            for metres in SETBACKS {
                let point = leg.from.lerp(leg.to.at, max(abreast - metres, 0.0) / span);
                let distance = length(level(point) - feet);
                let climb = if self.has_floors { CLIMB * (point.y - body.feet.y).abs() } else { 0.0 };
                if (nearest..FURTHEST).contains(&distance) {
                    points.push((distance + climb + index as f32 * self.probe.radius, level(point), index));
                }
                if metres >= abreast {
                    break;
                }
            }
        }
        points.sort_unstable_by_key(|&(cost, via, index)| {
            (cost.to_bits(), index, via.x.to_bits(), via.y.to_bits())
        });
        points.iter().take(count).find_map(|&(_, via, index)| {
            let there =
                (index == 0 || self.is_open(&legs[0])).then(|| self.walk(body, via, Course::Back))??;
            self.finishes(there, &legs[index]).then_some((there.feet, index))
        })
    }

    /// A place off its path from which it can go on; or, for one that `is_lost`, get back.
    fn detour(&mut self, legs: &[Leg], is_lost: bool) -> Option<Vec3> {
        let own = &legs[0];
        let Self { probe, start, .. } = *self;
        let feet = level(start.feet);
        let heading = (level(own.to.at) - feet).normalize_or(Vec2::X);
        let is_astray = length(nearest_on(level(own.from), level(own.to.at), feet) - feet) > probe.radius;
        let chest = start.feet + Vec3::Y * (0.5 * probe.height - probe.radius);
        let is_low =
            || probe.is_clear(chest, chest + Vec3::new(heading.x, 0.0, heading.y) * (3.0 * probe.radius));
        let sidesteps = &SIDESTEPS[..if is_astray || is_low() { SIDESTEPS.len() } else { 1 }];
        let mut ways = sidesteps
            .iter()
            .flat_map(|radii| TURNS.map(|turn| heading.rotate(turn) * (radii * probe.radius)));
        ways.find_map(|way| {
            let there = self.walk(start, feet + way, Course::Back)?;
            let works = self.gets_on(there, own, length(way) + PROOF, Course::Back)
                || (is_lost && self.is_open(own) && self.rejoin(there, legs, 0.0, MOST_TRIED / 4).is_some());
            works.then_some(there.feet)
        })
    }
}

impl Walker {
    /// Its present leg, and then a few before that, of a path that was given at `origin`.
    fn legs(&self, origin: Vec3, waypoints: &[Waypoint]) -> ArrayVec<Leg, { EARLIER_LEGS + 1 }> {
        let mut legs = ArrayVec::<Leg, { EARLIER_LEGS + 1 }>::new();
        for to in self.path.walk(waypoints).map(|index| waypoints[index]) {
            let from = legs.first().map_or(origin, |leg| leg.to.at);
            legs.truncate(EARLIER_LEGS);
            legs.insert(0, Leg { from, to });
            if to.next == self.following {
                break;
            }
        }
        legs
    }

    /// Metres of its path.
    fn left(&self, feet: Vec3) -> f32 {
        length(level(self.target - feet)) + self.rest
    }

    /// Whether it has thought about its way from about here.
    #[inline]
    pub(super) fn has_thought_at(&self, feet: Vec3, radius: f32) -> bool {
        self.flags.contains(Flags::THOUGHT) && length(level(feet) - self.thought_at) < ELSEWHERE * radius
    }

    /// Whether a walker that is held up has cause to [think](Self::recover), given whether it has `met_wall`.
    #[inline]
    pub(super) fn doubts_way(&self, feet: Vec3, met_wall: bool) -> bool {
        let is_queueing = self.waited > QUEUED && self.is_near_corner(feet);
        max(self.stall, self.waited) > HELD_UP && (met_wall || self.retries > 0 || is_queueing)
    }

    fn is_near_corner(&self, feet: Vec3) -> bool {
        self.following != Link::NONE && level(self.target - feet).length_squared() < NEAR_CORNER * NEAR_CORNER
    }

    /// Looks for a way back, unless the way on is open, to its waypoint or the next. Returns whether it has set out on one.
    #[cold]
    pub(super) fn recover(
        &mut self,
        start: Standing,
        origin: Vec3,
        walk: &Walk<'_>,
        probe: &Probe<'_>,
        arena: Arena<'_>,
    ) -> bool {
        let is_alone = !self.flags.contains(Flags::CROWDED);
        let is_on_its_way = self.flags.contains(Flags::RETURNING) && is_alone && self.stall <= HELD_UP;
        if self.retries >= MAX_RETRIES || !start.state.is_grounded() || is_on_its_way {
            return false;
        }
        // A rehearsal takes longer strides than a walk, and can slip past what the walker cannot.
        let is_second_thought = self.has_thought_at(start.feet, probe.radius);
        let is_baffled = self.stall >= 3.0 * HELD_UP && (is_alone || self.wall != [0; 2]);
        if is_second_thought && (!is_baffled || self.flags.contains(Flags::THOUGHT_TWICE)) {
            return false;
        }
        // An obstacle across its leg is a door to wait at, or the host's to route round.
        let feet = level(start.feet);
        let astray = length(nearest_on(self.leg_start, level(self.target), feet) - feet);
        let may_wait = self.retries == 0 && (astray < BESIDE * probe.radius || self.stall < 3.0 * HELD_UP);
        self.thought_at = feet;
        self.flags.insert(Flags::THOUGHT);
        self.flags.set(Flags::THOUGHT_TWICE, is_second_thought);
        if may_wait && probe.touches_obstacle(start.feet) {
            return false;
        }
        let has_floors = !self.flags.intersects(Flags::ANY_FLOOR | Flags::LOOSE_HEIGHTS);
        let mut rehearsal = Rehearsal { probe, arena, start, has_floors, is_open: None, aims: SLIDES };
        let legs = self.legs(origin, walk.waypoints);
        let Some(own) = legs.first() else { return false };
        // In a crowd not everyone can touch the same corner.
        if !is_alone
            && self.is_near_corner(start.feet)
            && let Some(next) = self.following.index()
        {
            let next = Leg { from: own.to.at, to: walk.waypoints[next] };
            let proof = length(level(own.to.at) - feet) + PROOF;
            if probe.shares_floor(start.feet, own.to.at)
                && rehearsal.gets_on(start, &next, proof, Course::Stay)
            {
                self.retries = 0;
                self.aim_at(&next.to, own.to.at.with_y(start.feet.y));
                return false;
            }
        }
        // One that has failed here before trusts only a way that meets nothing.
        rehearsal.aims = if self.retries > 0 && is_alone { 1 } else { SLIDES };
        if !is_second_thought && rehearsal.finishes(start, own) {
            if self.flags.contains(Flags::ON_DETOUR) {
                self.aim_at(&own.to, own.from);
                self.flags.insert(Flags::THOUGHT);
            }
            self.retries *= u8::from(is_alone);
            self.flags.remove(Flags::RETURNING);
            return false;
        }

        // Each try goes further back than the last.
        let tries = usize::from(self.retries) + usize::from(is_second_thought);
        let nearest = 0.9 * SETBACKS[tries % SETBACKS.len()];
        // A way that meets nothing is surer than one that slides along walls.
        let by_path = [1, SLIDES].into_iter().find_map(|aims| {
            rehearsal.aims = aims;
            rehearsal.rejoin(start, &legs, nearest, MOST_TRIED)
        });
        let is_lost = is_alone && self.stall >= 3.0 * HELD_UP;
        rehearsal.aims = if self.retries == 0 { SLIDES } else { 1 };
        let found = by_path.or_else(|| Some((rehearsal.detour(&legs, is_lost)?, 0)));
        let Some((via, index)) = found else { return false };
        let left = self.left(start.feet);
        self.missed_at = if self.retries == 0 { left } else { min(left, self.missed_at) };
        self.retries += 1;
        self.aim_at(&legs[index].to, via);
        self.flags.insert(Flags::RETURNING | Flags::THOUGHT);
        self.flags.set(Flags::ON_DETOUR, by_path.is_none());
        self.flags.remove(Flags::THOUGHT_TWICE);
        self.stall = min(self.stall, HELD_UP);
        true
    }

    /// Books the step of a walker that is on its way back, to `leg_start`, or keeps to its leg from there. Returns
    /// whether it has come to the end of a detour, and must think again.
    pub(super) fn book_return(&mut self, feet: Vec3, radius: f32) -> bool {
        let from_start = length(self.leg_start - level(feet));
        if !self.flags.contains(Flags::RETURNING) {
            self.retries *= u8::from(self.left(feet) > self.missed_at - WELL_PAST);
        } else if from_start < THERE * radius {
            self.flags.remove(Flags::RETURNING | Flags::THOUGHT);
            self.flags.insert(Flags::TURNING);
            return self.flags.contains(Flags::ON_DETOUR);
        }
        false
    }
}
