//! Pulls a string tight through a corridor of cells, which gives the corners to walk.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::ground::{Ground, Portal, Spot};
use super::polygon::{distance, side};

/// Metres by which a route passes outside a corner of the mesh.
const CLEARANCE: f32 = 0.03;

/// A chain of cells. A place in it is any number that the chain can go on from.
pub(crate) trait Corridor {
    fn cell(&self, place: u32) -> u32;
    /// `None` at the end.
    fn next(&self, place: u32) -> Option<u32>;
}

/// Why the corners end where they do.
#[derive(Clone, Copy)]
pub(crate) enum End {
    /// In the corridor's last cell, as near to the goal as that allows.
    Last(Spot),
    /// At the start of a link, and the place in the corridor that follows it.
    Link(Portal, u32),
    /// There is more, but no room for it; or an obstacle has since closed the way.
    Early,
}

/// One side of the funnel.
#[derive(Clone, Copy)]
struct Side {
    at: Vec3,
    is_inner: bool,
    /// Where the corridor goes on from if the string turns here, and how many cells in that is.
    place: u32,
    depth: u32,
}

/// Fills `corners` from `from`, which is at `place`, looking no more than `most_cells` ahead. Returns how many there are:
/// at least one.
pub(crate) fn pull(
    ground: &Ground<'_>,
    corridor: &impl Corridor,
    (from, place): (Spot, u32),
    goal: Vec3,
    most_cells: u32,
    corners: &mut [Vec3],
) -> (usize, End) {
    let mut string = Taut { ground, corners, len: 0, from, pending: None };
    let mut apex = Side { at: from.at, is_inner: false, place, depth: 0 };
    while string.len < string.corners.len() {
        let mut here = apex;
        let mut view = View { origin: apex.at.xz(), right: apex, left: apex };
        let turn = loop {
            let cell = corridor.cell(here.place);
            let next = corridor.next(here.place);
            let place = next.unwrap_or(here.place);
            let (at, end) = match next.and_then(|next| ground.portal(cell, corridor.cell(next))) {
                Some(link) if link.link.is_some() => (link.right, End::Link(link, place)),
                Some(portal) if here.depth >= most_cells => {
                    (view.middle_of(portal.right, portal.left), End::Early)
                }
                Some(Portal { right, left, is_inner, .. }) => {
                    here = Side { place, depth: here.depth + 1, ..here };
                    let is_unbounded = view.right.depth == apex.depth && view.left.depth == apex.depth;
                    // A portal that the apex lies on bounds nothing.
                    if is_unbounded && lies_on(view.origin, right.xz(), left.xz()) {
                        continue;
                    }
                    if let Some(turn) = view.turn_to(right.xz(), left.xz()) {
                        break turn;
                    }
                    if side(view.origin, view.right.at.xz(), right.xz()) >= 0.0 {
                        view.right = Side { at: right, is_inner: is_inner[0], ..here };
                    }
                    if side(view.origin, view.left.at.xz(), left.xz()) <= 0.0 {
                        view.left = Side { at: left, is_inner: is_inner[1], ..here };
                    }
                    continue;
                }
                None => match ground.nearest_in(cell, goal) {
                    Some(spot) if next.is_none() => (spot.at, End::Last(spot)),
                    spot => {
                        let centre = ground.cell(cell).0.centre;
                        (spot.map_or(apex.at, |spot| Vec3::new(centre.x, spot.at.y, centre.y)), End::Early)
                    }
                },
            };
            if let Some(turn) = view.turn_to(at.xz(), at.xz()) {
                break turn;
            }
            string.push(at, false);
            return (string.len, end);
        };
        apex = turn.bound;
        string.push(apex.at + Vec3::new(turn.out.x, 0.0, turn.out.y), apex.is_inner);
    }
    (string.len, End::Early)
}

#[inline]
fn lies_on(point: Vec2, a: Vec2, b: Vec2) -> bool {
    (point - a).dot(point - b) <= 1e-6 && side(a, b, point) <= 1e-3 * distance(a, b)
}

/// What can be seen down the corridor from the last turn.
#[derive(Clone, Copy)]
struct View {
    origin: Vec2,
    right: Side,
    left: Side,
}

struct Turn {
    bound: Side,
    /// From the mesh's corner to the route's.
    out: Vec2,
}

impl View {
    /// Where the string turns, if the portal with these ends is out of view.
    #[inline(always)]
    fn turn_to(self, right: Vec2, left: Vec2) -> Option<Turn> {
        let (bound, beyond, clearance) = if side(self.origin, self.right.at.xz(), left) < 0.0 {
            (self.right, left, CLEARANCE)
        } else if side(self.origin, self.left.at.xz(), right) > 0.0 {
            (self.left, right, -CLEARANCE)
        } else {
            return None;
        };
        let inward = (bound.at.xz() - self.origin).normalize_or_zero();
        let onward = (beyond - bound.at.xz()).normalize_or_zero();
        Some(Turn { bound, out: (inward + onward).perp().normalize_or_zero() * clearance })
    }

    /// The point of a portal in the middle of the view, or the nearest to that.
    #[inline(always)]
    fn middle_of(self, right: Vec3, left: Vec3) -> Vec3 {
        let towards = |bound: Side| (bound.at.xz() - self.origin).normalize_or_zero();
        let middle = towards(self.right) + towards(self.left);
        let [low, high] = [right, left].map(|end| middle.perp_dot(end.xz() - self.origin));
        right.lerp(left, if high > low { (low / (low - high)).clamp(0.05, 0.95) } else { 0.5 })
    }
}

/// The corners so far.
struct Taut<'a> {
    ground: &'a Ground<'a>,
    corners: &'a mut [Vec3],
    len: usize,
    from: Spot,
    /// If the last corner is in the open: the place before it.
    pending: Option<Spot>,
}

impl Taut<'_> {
    /// A corner in the open is only where cells meet, so it gives way to the next if a straight line gets there.
    fn push(&mut self, corner: Vec3, is_inner: bool) {
        let skips = self.pending.is_some_and(|before| self.ground.sees(before, corner).is_some());
        self.len -= usize::from(skips);
        if !is_inner {
            self.pending = None;
        } else if !skips {
            let size = self.ground.cell(self.from.cell).0.size;
            let before = self.len.checked_sub(1).map(|last| self.corners[last]);
            self.pending = before.map_or(Some(self.from), |before| self.ground.nearest(size, before, 0.5));
        }
        self.corners[self.len] = corner;
        self.len += 1;
    }
}
