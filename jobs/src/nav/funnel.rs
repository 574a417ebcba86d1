//! Pulls a string tight through a corridor of cells, which gives the corners to walk.

use core::hint::select_unpredictable;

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
    'turn: while string.len < string.corners.len() {
        let mut here = apex;
        let [mut right, mut left] = [apex; 2];
        let origin = apex.at.xz();
        loop {
            let cell = corridor.cell(here.place);
            let next = corridor.next(here.place);
            let portal = next.and_then(|next| ground.portal(cell, corridor.cell(next)));
            let ahead = Side { place: next.unwrap_or(here.place), depth: here.depth + 1, ..here };
            let point = |at: Vec3, end: End| ([Side { at, is_inner: false, ..here }; 2], Some(end));
            let ([next_right, next_left], end) = match portal {
                Some(link) if link.link.is_some() => point(link.right, End::Link(link, ahead.place)),
                Some(portal) if here.depth >= most_cells => {
                    point(in_view(origin, [right, left], portal), End::Early)
                }
                Some(portal) => {
                    let ends = [(portal.right, portal.is_inner[0]), (portal.left, portal.is_inner[1])];
                    (ends.map(|(at, is_inner)| Side { at, is_inner, ..ahead }), None)
                }
                None => match ground.nearest_in(cell, goal) {
                    Some(spot) if next.is_none() => point(spot.at, End::Last(spot)),
                    spot => {
                        let centre = ground.cell(cell).0.centre;
                        let middle = spot.map_or(apex.at, |spot| Vec3::new(centre.x, spot.at.y, centre.y));
                        point(middle, End::Early)
                    }
                },
            };
            // A portal that the apex lies on bounds nothing.
            let [a, b] = [next_right.at.xz(), next_left.at.xz()];
            let is_unbounded = right.depth == apex.depth && left.depth == apex.depth;
            if end.is_none()
                && is_unbounded
                && side(a, b, origin) <= 1e-3 * distance(a, b)
                && (origin - a).dot(origin - b) <= 1e-6
            {
                here = ahead;
                continue;
            }
            for (bound, sign, crossing) in [(right, -1.0, b), (left, 1.0, a)] {
                if sign * side(origin, bound.at.xz(), crossing) > 0.0 {
                    let inward = (bound.at.xz() - origin).normalize_or_zero();
                    let onward = (crossing - bound.at.xz()).normalize_or_zero();
                    let out = (inward + onward).perp().normalize_or_zero() * (-sign * CLEARANCE);
                    string.push(bound.at + Vec3::new(out.x, 0.0, out.y), bound.is_inner);
                    apex = bound;
                    continue 'turn;
                }
            }
            if let Some(end) = end {
                string.push(next_right.at, false);
                return (string.len, end);
            }
            right = *select_unpredictable(side(origin, right.at.xz(), a) >= 0.0, &next_right, &right);
            left = *select_unpredictable(side(origin, left.at.xz(), b) <= 0.0, &next_left, &left);
            here = ahead;
        }
    }
    (string.len, End::Early)
}

/// The point of a portal in the middle of the view, or the nearest to that.
fn in_view(origin: Vec2, bounds: [Side; 2], portal: Portal) -> Vec3 {
    let middle = bounds.map(|bound| (bound.at.xz() - origin).normalize_or_zero()).iter().sum::<Vec2>();
    let [right, left] = [portal.right, portal.left].map(|end| middle.perp_dot(end.xz() - origin));
    portal
        .right
        .lerp(portal.left, if left > right { (right / (right - left)).clamp(0.05, 0.95) } else { 0.5 })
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
