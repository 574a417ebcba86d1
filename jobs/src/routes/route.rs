//! What is stored about one body's route, and how a row of corners becomes its path.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3Swizzles};

use super::links::Crossing;
use crate::base::AgentId;
use crate::movement::{MovementEvent, MovementEventKind, PathEnd};
use crate::nav::{End, Ground, Spot, distance};

/// The corners that a reader of a field is given at a time.
pub(super) const WINDOW: usize = 4;
/// The same for a lone route.
pub(super) const MOST_CORNERS: usize = 32;
/// A goal has moved once it is off by this many metres, or by this share of its distance.
const NUDGE: f32 = 0.1;
/// Metres between a follower and the body that it has caught up with.
pub(super) const GAP: f32 = 0.2;
/// Metres off the mesh beyond which a body first goes back to it.
const STRAYED: f32 = 0.5;

/// The world's time in milliseconds. It wraps, and is never 0.
pub(super) fn millisecond(time: f64) -> u32 {
    ((time * 1000.0) as u64 as u32).max(1)
}

/// Milliseconds from one to another.
pub(super) fn since(earlier: u32, later: u32) -> i32 {
    later.wrapping_sub(earlier) as i32
}

/// What routes with one field have in common.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Key {
    /// The agent that is followed, or else the point.
    pub target: AgentId,
    pub point: Vec3,
    /// Of the mesh.
    pub size: u32,
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
    #[repr(transparent)]
    pub(super) struct Marks: u32 {
        /// Its path, if it has one, is not for this goal, or not from here.
        const LOST = 1;
        const WANTS_SEARCH = 1 << 1;
        const ARRIVED = 1 << 2;
        /// No way leads to the goal, and it has said so.
        const UNREACHABLE = 1 << 3;
        const SHARES_FIELD = 1 << 4;
        /// Where its path ends. With none of these, more is to come.
        const ENDS_AT_GOAL = 1 << 5;
        const ENDS_SHORT = 1 << 6;
        const ENDS_AT_LINK = 1 << 7;
        const ENDS = Self::ENDS_AT_GOAL.bits() | Self::ENDS_SHORT.bits() | Self::ENDS_AT_LINK.bits();
        const ON_LINK = 1 << 8;
    }
}

/// All zeros if there is none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Route {
    pub agent: AgentId,
    pub key: Key,
    pub marks: Marks,
    /// Where the goal was when its path was found; the ground's epoch then; and when that was.
    pub aimed_at: Vec3,
    pub epoch: u32,
    pub aimed_when: u32,
    /// Metres from the goal at which it came to rest.
    pub rest: f32,
    /// That of the ground where its path began, plus one; or 0 if it may have left that for good.
    pub region: u32,
    /// The [numbering](super::state::Control::numbering) that `region` is of.
    pub numbering: u32,
    pub crossing: Crossing,
}

impl Route {
    pub fn follows(&self) -> bool {
        self.key.target != AgentId::NONE
    }

    /// Whether a goal that is now at `goal` needs another path, for a body at `feet`.
    pub fn is_outdated(&self, feet: Vec3, goal: Vec3) -> bool {
        let share = if self.marks.contains(Marks::ARRIVED) { 0.0 } else { NUDGE * NUDGE };
        goal.distance_squared(self.aimed_at) > (NUDGE * NUDGE).max(share * goal.distance_squared(feet))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Action(u8);

impl Action {
    pub const WALK: Self = Self(0);
    pub const SEARCH: Self = Self(1);
    /// Its route is over.
    pub const STOP: Self = Self(2);
    /// The host has given it another order.
    pub const FORGET: Self = Self(3);
    /// Go to `corners[0]` at the velocity `corners[1]`; and the same, and then walk again.
    pub const CROSS: Self = Self(4);
    pub const LAND: Self = Self(5);
}

/// What a look at a route, or a search, has decided. Points are in the world.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Update {
    pub agent: AgentId,
    pub goal: Vec3,
    /// A search's are in `found_corners`, from `first`.
    pub corners: [Vec3; WINDOW + 2],
    pub first: u32,
    pub len: u8,
    pub action: Action,
    pub end: PathEnd,
    /// A bit for each of [`EVENTS`].
    pub events: u8,
}

const EVENTS: [MovementEventKind; 3] =
    [MovementEventKind::LinkStarted, MovementEventKind::LinkEnded, MovementEventKind::Unreachable];

impl Update {
    pub fn new(agent: AgentId, action: Action) -> Self {
        Self { agent, action, ..Self::zeroed() }
    }

    pub fn reporting(mut self, kind: MovementEventKind, happened: bool) -> Self {
        self.events |=
            EVENTS.iter().position(|&listed| listed == kind).map_or(0, |bit| u8::from(happened) << bit);
        self
    }

    pub fn events(&self) -> impl Iterator<Item = MovementEvent> + Clone + use<> {
        let Self { agent, events, .. } = *self;
        let kinds = EVENTS.into_iter().enumerate().filter(move |(bit, _)| events >> bit & 1 == 1);
        kinds.map(move |(_, kind)| MovementEvent { agent, kind })
    }
}

/// A body and its goal, in the level's own space.
#[derive(Clone, Copy)]
pub(super) struct Trip {
    pub feet: Vec3,
    pub goal: Vec3,
    /// Metres from the goal at which it stops.
    pub keep: f32,
    pub size: u8,
    pub region: Option<u32>,
    pub numbering: u32,
    /// Of the level.
    pub offset: Vec3,
}

impl Trip {
    pub fn start(&self, ground: &Ground<'_>) -> Option<Spot> {
        ground.place_of_body(self.size, self.feet, self.region)
    }
}

/// Corners as the funnel has left them.
pub(super) struct Pulled<'a> {
    pub from: Spot,
    /// The corners start at 1, and there is room for one after them.
    pub corners: &'a mut [Vec3],
    pub len: usize,
    pub end: End,
    /// The height of the goal's floor.
    pub floor: f32,
    /// It is known that no way leads there.
    pub falls_short: bool,
}

impl Route {
    /// Books a path, and leaves it at the front of the corners, in the world.
    pub fn take_path(
        &mut self,
        ground: &Ground<'_>,
        trip: &Trip,
        pulled: Pulled<'_>,
        epoch: u32,
        now: u32,
    ) -> Update {
        let Pulled { from, corners, mut len, end, floor, falls_short } = pulled;
        if distance(from.at.xz(), trip.feet.xz()) > STRAYED {
            corners[0] = from.at;
            len += 1;
        } else {
            corners.copy_within(1..=len, 0);
        }
        let ends = match end {
            End::Link(portal, _) => {
                let link = &ground.graph.links[portal.link.unwrap_or(0) as usize];
                self.crossing = Crossing::new(link, portal.right + trip.offset, portal.left + trip.offset);
                Marks::ENDS_AT_LINK
            }
            End::Last(_) if falls_short => Marks::ENDS_SHORT,
            End::Last(spot) if ground.is_on_fringe(trip.size, spot.at, trip.goal, floor) => {
                len += usize::from(distance(spot.at.xz(), trip.goal.xz()) > NUDGE);
                corners[len - 1] = if self.follows() { trip.goal.with_y(spot.at.y) } else { trip.goal };
                len = stop_short(&mut corners[..len], trip);
                Marks::ENDS_AT_GOAL
            }
            _ => Marks::empty(),
        };
        corners[..len].iter_mut().for_each(|corner| *corner += trip.offset);
        let is_news = falls_short && !self.marks.contains(Marks::UNREACHABLE);
        self.marks = (self.marks & Marks::SHARES_FIELD) | ends;
        self.marks.set(Marks::UNREACHABLE, falls_short);
        self.aimed_at = trip.goal + trip.offset;
        self.epoch = epoch;
        self.region = ground.region(from.cell) + 1;
        self.numbering = trip.numbering;
        self.aimed_when = now;
        let (end, goal) = match ends {
            Marks::ENDS_AT_GOAL if self.follows() => {
                (PathEnd::GOAL, self.aimed_at.with_y(corners[len - 1].y))
            }
            Marks::ENDS_AT_GOAL => (PathEnd::GOAL, self.aimed_at),
            Marks::ENDS_SHORT => (PathEnd::SHORT, corners[len - 1]),
            _ => (PathEnd::OPEN, self.aimed_at),
        };
        let update = Update { goal, len: len as u8, end, ..Update::new(self.agent, Action::WALK) };
        update.reporting(MovementEventKind::Unreachable, is_news)
    }
}

/// Ends a path where it comes within `keep` of its last corner, and returns its new length.
fn stop_short(corners: &mut [Vec3], trip: &Trip) -> usize {
    let mut len = corners.len();
    let goal = corners[len - 1];
    let left = |point: Vec3| distance(point.xz(), goal.xz());
    if trip.keep == 0.0 {
        return len;
    }
    while len > 1 && left(corners[len - 2]) < trip.keep {
        len -= 1;
    }
    let before = len.checked_sub(2).map_or(trip.feet, |index| corners[index]);
    corners[len - 1] =
        if left(before) > trip.keep { goal.lerp(before, trip.keep / left(before)) } else { before };
    len
}
