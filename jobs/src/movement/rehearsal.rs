//! Ways back to a path, tried out with the character controller before a walker takes one.

use core::iter::successors;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2, Vec3};
use throng_kernels::lanes::{max, min};
use throng_runtime::Arena;

use super::body::{length, level};
use super::paths::Waypoint;
use super::probe::Probe;
use super::route::nearest_on;
use crate::controller::{CharacterState, Course};

/// The legs before its own that it considers.
pub(super) const EARLIER_LEGS: usize = 6;
/// Metres back along a leg from where it is abreast of it.
pub(super) const SETBACKS: [f32; 5] = [0.0, 0.7, 2.0, 4.5, 10.0];
/// The most points of its path that it tries, and how far away they may be, in metres.
const MOST_TRIED: usize = 12;
const FURTHEST: f32 = 24.0;
/// What a metre of height adds to the distance of such a point.
const CLIMB: f32 = 4.0;
/// Metres past itself that a rehearsal must get, on a leg that goes on for longer.
pub(super) const PROOF: f32 = 8.0;
/// How often a rehearsal takes aim, if it may slide along walls.
pub(super) const SLIDES: u32 = 4;
/// Radii by which it tries stepping aside, for a path that grazes something.
const SIDESTEPS: [f32; 4] = [1.5, 4.0, 9.0, 16.0];
/// The directions of those, from its heading.
const TURNS: [Vec2; 5] = [Vec2::Y, Vec2::NEG_Y, Vec2::new(-0.7, 0.7), Vec2::new(-0.7, -0.7), Vec2::NEG_X];
/// Radii from a place within which it is there.
pub(super) const THERE: f32 = 0.3;
/// Radii in a stride of an exact rehearsal.
const SHORT_STRIDE: f32 = 0.15;
/// The places on a side of the lattice of a search, the radii between them, and how many it goes on from.
const LATTICE: usize = 25;
const SPACINGS: [f32; 2] = [1.5, 0.7];
const MOST_EXPANDED: usize = 160;
const AROUND: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// A stretch of its path.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub(super) from: Vec3,
    pub(super) to: Waypoint,
}

/// A body on its way through a rehearsal.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Standing {
    pub(super) feet: Vec3,
    pub(super) state: CharacterState,
}

pub(super) struct Rehearsal<'a, 'b> {
    pub(super) probe: &'a Probe<'a>,
    pub(super) arena: Arena<'b>,
    pub(super) start: Standing,
    /// Whether the heights of the waypoints say which floor they are on.
    pub(super) has_floors: bool,
    pub(super) is_open: Option<bool>,
    /// How often the body may take aim on one walk.
    pub(super) aims: u32,
    /// Whether it takes strides as short as a walk's, and so cannot slip past what a walker cannot.
    pub(super) is_exact: bool,
}

impl Rehearsal<'_, '_> {
    /// Heads for `to` until it is there, or gets no nearer.
    fn walk(&mut self, mut body: Standing, to: Vec2, course: Course) -> Option<Standing> {
        let mut left = length(to - level(body.feet));
        while self.is_exact && left > THERE * self.probe.radius {
            let stride = (to - level(body.feet)).clamp_length_max(SHORT_STRIDE * self.probe.radius);
            body = self.probe.rehearse(body, stride, course, self.arena.reborrow());
            let before = core::mem::replace(&mut left, length(to - level(body.feet)));
            if before - left < 0.25 * length(stride) || !body.state.is_grounded() {
                return None;
            }
        }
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
    pub(super) fn finishes(&mut self, body: Standing, leg: &Leg) -> bool {
        let course = Course::Leg { from: level(leg.from), to: level(leg.to.at), height: leg.from.y };
        self.gets_on(body, leg, length(level(self.start.feet - body.feet)) + PROOF, course)
    }

    /// Whether `body` gets to the end of `leg`, or `enough` metres towards it.
    pub(super) fn gets_on(&mut self, body: Standing, leg: &Leg, enough: f32, course: Course) -> bool {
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
        let was_exact = self.is_exact;
        let is_open = self.is_open.unwrap_or_else(|| {
            // Long strides can also fail where short ones do not.
            !self.has_floors
                || [false, true].into_iter().any(|is_exact| {
                    self.is_exact = is_exact;
                    self.finishes(first, own)
                })
        });
        self.is_exact = was_exact;
        self.aims = aims;
        *self.is_open.insert(is_open)
    }

    /// A point of its path that it can go on from, and that point's leg. It tries those that are next beyond `nearest` metres.
    pub(super) fn rejoin(&mut self, legs: &[Leg], nearest: f32) -> Option<(Vec3, usize)> {
        let body = self.start;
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
        points.iter().take(MOST_TRIED).find_map(|&(_, via, index)| {
            let there =
                (index == 0 || self.is_open(&legs[0])).then(|| self.walk(body, via, Course::Back))??;
            self.finishes(there, &legs[index]).then_some((there.feet, index))
        })
    }

    fn is_astray(&self, leg: &Leg) -> bool {
        let feet = level(self.start.feet);
        length(nearest_on(level(leg.from), level(leg.to.at), feet) - feet) > self.probe.radius
    }

    /// Whether what stops it is low, or a ledge. A path into a wall is the host's to mend.
    fn is_in_the_open(&self, leg: &Leg) -> bool {
        let Self { probe, start, .. } = *self;
        let way = level(leg.to.at - start.feet).normalize_or(Vec2::X) * (3.0 * probe.radius);
        let chest = start.feet + Vec3::Y * (0.5 * probe.height - probe.radius);
        probe.is_clear(chest, chest + Vec3::new(way.x, 0.0, way.y))
    }

    /// A place off its path from which it can go on.
    pub(super) fn detour(&mut self, legs: &[Leg]) -> Option<Vec3> {
        let own = &legs[0];
        let Self { probe, start, .. } = *self;
        let feet = level(start.feet);
        let heading = (level(own.to.at) - feet).normalize_or(Vec2::X);
        let may_go_round = self.is_astray(own) || self.is_in_the_open(own);
        let sidesteps = &SIDESTEPS[..if may_go_round { SIDESTEPS.len() } else { 1 }];
        let mut ways = sidesteps
            .iter()
            .flat_map(|radii| TURNS.map(|turn| heading.rotate(turn) * (radii * probe.radius)));
        ways.find_map(|way| {
            let there = self.walk(start, feet + way, Course::Back)?;
            self.gets_on(there, own, length(way) + PROOF, Course::Back).then_some(there.feet)
        })
    }

    /// The first stretch of a winding way back to `leg`, from a best-first search over a lattice round the walker.
    pub(super) fn search(&mut self, leg: &Leg) -> Option<Vec3> {
        if !(self.is_in_the_open(leg) || (self.is_astray(leg) && self.is_open(leg))) {
            return None;
        }
        let spacings = &SPACINGS[..1 + usize::from(self.is_exact)];
        spacings.iter().find_map(|radii| self.search_lattice(leg, radii * self.probe.radius))
    }

    fn search_lattice(&mut self, leg: &Leg, spacing: f32) -> Option<Vec3> {
        let Self { probe, start, has_floors, is_exact, .. } = *self;
        let mut arena = self.arena.reborrow();
        let nodes = arena.take::<Node>(LATTICE * LATTICE);
        let mut walks = Rehearsal { probe, arena, start, has_floors, is_open: Some(true), aims: 1, is_exact };
        let astray = |feet: Vec2| length(nearest_on(level(leg.from), level(leg.to.at), feet) - feet);
        let centre = nodes.len() / 2;
        nodes[centre] = Node { body: start, parent: centre as u16, mark: Node::OPEN, cost: 0.0 };

        for _ in 0..MOST_EXPANDED {
            let open = (0..nodes.len()).filter(|&index| nodes[index].mark == Node::OPEN);
            let index = open.min_by_key(|&index| nodes[index].cost.to_bits())?;
            nodes[index].mark = Node::CLOSED;
            let body = nodes[index].body;
            if index != centre && astray(level(body.feet)) < spacing && walks.finishes(body, leg) {
                let back = |&index: &usize| {
                    Some(usize::from(nodes[index].parent)).filter(|&parent| parent != centre)
                };
                let mut way = successors(Some(index), back).map(|index| nodes[index].body.feet);
                return way.find(|&via| {
                    let there = walks.walk(start, level(via), Course::Back);
                    there.is_some_and(|there| (there.feet.y - via.y).abs() < probe.radius)
                });
            }
            let cell = IVec2::new((index % LATTICE) as i32, (index / LATTICE) as i32);
            for next in AROUND.map(|step| cell + IVec2::from(step)) {
                let place = (next.y * LATTICE as i32 + next.x) as usize;
                if next.min_element() < 0 || next.max_element() >= LATTICE as i32 || nodes[place].mark != 0 {
                    continue;
                }
                let offset = (next - LATTICE as i32 / 2).as_vec2() * spacing;
                let to = level(start.feet) + offset;
                if let Some(body) = walks.walk(body, to, Course::Back).filter(|body| body.state.is_grounded())
                {
                    let cost = astray(to) + 0.25 * length(offset);
                    nodes[place] = Node { body, parent: index as u16, mark: Node::OPEN, cost };
                }
            }
        }
        None
    }
}

/// A place of the lattice.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    body: Standing,
    parent: u16,
    /// 0 until it is reached.
    mark: u16,
    cost: f32,
}

impl Node {
    const OPEN: u16 = 1;
    const CLOSED: u16 = 2;
}
