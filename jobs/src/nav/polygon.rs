//! Convex polygons seen from above. They run counter-clockwise in x and z, so the inside is to the left of each edge.

use core::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_kernels::lanes::{max, min};

/// Metres. Edges this near to each other lie along each other.
pub(super) const WELD: f32 = 0.02;
/// Metres. Two corners this near are one, and a shorter overlap of edges is no way through.
pub(super) const SAME_POINT: f32 = 0.001;

/// A corner of a polygon, and the edge from it to the next.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Edge {
    pub from: Vec3,
    /// The polygon beyond or [`WALL`](Self::WALL), with [`INNER`](Self::INNER).
    pub beyond: u32,
}

impl Edge {
    pub const WALL: u32 = u32::MAX >> 1;
    /// No wall touches the corner.
    pub(super) const INNER: u32 = 1 << 31;

    pub(super) fn wall(from: Vec3) -> Self {
        Self { from, beyond: Self::WALL }
    }

    #[inline]
    pub fn neighbour(&self) -> u32 {
        self.beyond & Self::WALL
    }

    #[inline]
    pub(super) fn is_inner(&self) -> bool {
        self.beyond & Self::INNER != 0
    }
}

/// Each edge, with the one that starts where it ends.
#[inline]
pub(crate) fn sides(edges: &[Edge]) -> impl Iterator<Item = (&Edge, &Edge)> + Clone {
    edges.iter().enumerate().map(|(index, edge)| (edge, edges.get(index + 1).unwrap_or(&edges[0])))
}

/// The [`sides`] that pass a test. Up to 32 are tested at once, so that none has a branch to mispredict.
#[inline(always)]
pub(super) fn sides_where(
    edges: &[Edge],
    test: impl Fn(&Edge) -> bool,
) -> impl Iterator<Item = (&Edge, &Edge)> {
    let mut first = 0;
    let mut tested = 0;
    let mut passed = 0u32;
    core::iter::from_fn(
        #[inline(always)]
        move || {
            while passed == 0 {
                if tested == edges.len() {
                    return None;
                }
                first = tested;
                tested = edges.len().min(first + u32::BITS as usize);
                passed = edges[first..tested].iter().rfold(0, |bits, edge| bits << 1 | u32::from(test(edge)));
            }
            let index = first + passed.trailing_zeros() as usize;
            passed &= passed - 1;
            Some((&edges[index], &edges[select_unpredictable(index + 1 == edges.len(), 0, index + 1)]))
        },
    )
}

#[inline]
pub(crate) fn distance(a: Vec2, b: Vec2) -> f32 {
    libm::sqrtf(a.distance_squared(b))
}

/// Above 0 if `point` is to the left of the line from `from` through `to`.
#[inline]
pub(super) fn side(from: Vec2, to: Vec2, point: Vec2) -> f32 {
    (to - from).perp_dot(point - from)
}

/// How far along a segment, from 0 to 1, it is nearest to `point`.
#[inline]
pub(super) fn share_nearest(from: Vec2, to: Vec2, point: Vec2) -> f32 {
    let line = to - from;
    min(max((point - from).dot(line) / (line.length_squared() + 1e-20), 0.0), 1.0)
}

/// Square metres; negative if it runs clockwise.
pub(super) fn area(edges: &[Edge]) -> f32 {
    0.5 * sides(edges).map(|(a, b)| side(edges[0].from.xz(), a.from.xz(), b.from.xz())).sum::<f32>()
}

/// The least and the greatest of each coordinate.
pub(crate) fn bounds(edges: &[Edge]) -> [Vec3; 2] {
    edges.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], edge| [low.min(edge.from), high.max(edge.from)])
}

#[inline]
pub(super) fn contains(edges: &[Edge], point: Vec2) -> bool {
    sides(edges).fold(true, |is_inside, (a, b)| is_inside & (side(a.from.xz(), b.from.xz(), point) >= 0.0))
}

/// The point of the polygon that is nearest in x and z, at the polygon's height there.
pub(crate) fn nearest_point(edges: &[Edge], point: Vec2) -> Vec3 {
    let hub = edges[0].from;
    if contains(edges, point) {
        for pair in edges[1..].windows(2) {
            let [b, c] = [pair[0].from, pair[1].from];
            let whole = side(hub.xz(), b.xz(), c.xz());
            let towards_b = side(c.xz(), hub.xz(), point);
            if whole > 1e-6 && towards_b >= 0.0 {
                let towards_c = side(hub.xz(), b.xz(), point);
                let rise = ((b.y - hub.y) * towards_b + (c.y - hub.y) * towards_c) / whole;
                return Vec3::new(point.x, hub.y + rise, point.y);
            }
        }
    }
    let on_edges =
        sides(edges).map(|(a, b)| a.from.lerp(b.from, share_nearest(a.from.xz(), b.from.xz(), point)));
    on_edges.min_by_key(|on_edge| on_edge.xz().distance_squared(point).to_bits()).unwrap_or(hub)
}

/// The stretch of `own`, as shares of it, that `other` runs back along. Also how far apart they are, in metres.
#[inline]
pub(super) fn overlap(own: [Vec3; 2], other: [Vec3; 2]) -> Option<([f32; 2], f32)> {
    let line = (own[1] - own[0]).xz();
    let [last, first] = other.map(|end| (end - own[0]).xz());
    let squared = line.length_squared();
    let [from, to] = [first, last].map(|end| end.dot(line) / squared);
    let stretch = [max(from, 0.0), min(to, 1.0)];
    if stretch[1] <= stretch[0] {
        return None;
    }
    let length = libm::sqrtf(squared);
    let [apart_first, apart_last] = [first, last].map(|end| line.perp_dot(end) / length);
    let apart =
        stretch.map(|at| (apart_first + (apart_last - apart_first) * (at - from) / (to - from)).abs());
    let widest = max(apart[0], apart[1]);
    let is_long = (stretch[1] - stretch[0]) * length > max(SAME_POINT, 2.0 * (apart[0] - apart[1]).abs());
    (widest <= WELD && is_long).then_some((stretch, widest))
}

/// Hands `keep` the corners of the part to the left of a line. The edge along that line leads to `beyond`.
pub(super) fn clip(edges: &[Edge], [from, to]: [Vec2; 2], beyond: u32, mut keep: impl FnMut(Edge)) {
    let scale = 1.0 / distance(from, to);
    let depth = |edge: &Edge| {
        let depth = side(from, to, edge.from.xz()) * scale;
        if depth.abs() < SAME_POINT { 0.0 } else { depth }
    };
    for (a, b) in sides(edges) {
        let [here, next] = [a, b].map(depth);
        if here >= 0.0 {
            keep(Edge {
                from: a.from,
                beyond: if here == 0.0 && next < 0.0 { beyond } else { a.neighbour() },
            });
        }
        if here * next < 0.0 {
            let crossing = a.from.lerp(b.from, here / (here - next));
            keep(Edge { from: crossing, beyond: if here > 0.0 { beyond } else { a.neighbour() } });
        }
    }
}
