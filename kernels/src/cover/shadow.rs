//! Many segments from one point against a few triangles.
//!
//! A triangle's shadow is bounded by four planes. Each is moved inwards by more than any rounding of this test and
//! of the [watertight one](crate::rays), so a segment that ends in a shadow is one that `any_hit` finds blocked.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use crate::lanes::{F32, I32, Lanes, MAX_WIDTH, Vec3s, min};
use crate::table::{Case, awkward_f32};

/// About radians. Both tests' edge functions together are out by under 60 roundings of 2^-24, relative to the
/// lengths that they multiply, and their volumes by under 200. This is 512.
const MARGIN: f32 = 1.0 / 32_768.0;
/// Metres. With the corners and the segment's end no nearer than this, the watertight test cannot underflow.
const NEAREST: f32 = 0.01;

/// What `outside_shadows` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ShadowParams {
    /// Added to each point's y first, which makes it a segment's end.
    pub lift: f32,
    /// Then subtracted, as in [`RayParams`](crate::rays::RayParams).
    pub offset: [f32; 3],
    /// Then subtracted: where every segment starts, less `offset`.
    pub from: [f32; 3],
}

/// The space that a triangle hides from a point, relative to that point.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Shadow {
    /// The inward normals of the planes through the point and each edge.
    pub edges: [[f32; 3]; 3],
    /// The triangle's normal, away from the point.
    pub normal: [f32; 3],
    /// Where the shadow starts, in units of `normal`.
    pub start: f32,
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The sum of the sizes, which is at least the length.
fn extent(a: [f32; 3]) -> f32 {
    a[0].abs() + a[1].abs() + a[2].abs()
}

impl Shadow {
    /// `None` if the triangle is seen so nearly edge-on, or from so near a corner, that rounding could decide.
    #[inline]
    pub fn new(from: [f32; 3], corners: [[f32; 3]; 3]) -> Option<Self> {
        let [a, b, c] = corners.map(|[x, y, z]| [x - from[0], y - from[1], z - from[2]]);
        let [to_a, to_b, to_c] = [extent(a), extent(b), extent(c)];
        let edges = [cross(a, b), cross(b, c), cross(c, a)];
        let sizes = [to_a * to_b, to_b * to_c, to_c * to_a];
        let volume = dot(edges[0], c);
        let doubt = MARGIN * sizes[0] * to_c;
        (volume.abs() > 2.0 * doubt && min(min(to_a, to_b), to_c) > NEAREST).then(|| {
            let side = 1.0f32.copysign(volume);
            let scale = side / (sizes[0] + sizes[1] + sizes[2]);
            Self {
                edges: core::array::from_fn(|edge| {
                    let scale = side / sizes[edge];
                    edges[edge].map(|value| value * scale)
                }),
                normal: core::array::from_fn(|axis| {
                    (edges[0][axis] + edges[1][axis] + edges[2][axis]) * scale
                }),
                start: (volume.abs() + doubt) * scale.abs(),
            }
        })
    }
}

/// A vector of segments, and how deep in a shadow each must end.
#[derive(Clone, Copy)]
struct Steps<L: Lanes> {
    step: Vec3s<L>,
    margin: F32<L>,
}

impl<L: Lanes> Steps<L> {
    #[inline(always)]
    fn load(params: &ShadowParams, x: &[f32], y: &[f32], z: &[f32]) -> Self {
        let end = Vec3s::<L> {
            x: F32::load_partial(x),
            y: F32::<L>::load_partial(y) + params.lift,
            z: F32::load_partial(z),
        };
        let step = end - Vec3s::splat(params.offset) - Vec3s::splat(params.from);
        let extent = step.x.abs() + step.y.abs() + step.z.abs();
        Self { step, margin: extent.gt(NEAREST).select(extent * MARGIN, F32::splat(f32::INFINITY)) }
    }

    /// A bit for each that ends in `shadow`.
    #[inline(always)]
    fn inside(self, shadow: &Shadow) -> u32 {
        let [a, b, c] = shadow.edges;
        let step = self.step;
        let within = step.dot(Vec3s::splat(a)).min(step.dot(Vec3s::splat(b))).min(step.dot(Vec3s::splat(c)));
        within.min(step.dot(Vec3s::splat(shadow.normal)) - shadow.start).gt(self.margin).bits()
    }
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(
    params: &ShadowParams,
    shadows: &[Shadow],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    found: &mut [u32],
) -> u32 {
    let mut count = 0;
    // Neighbours in the list are mostly in one shadow, so each search starts where the last ended.
    let mut next = 0;
    // Two vectors at a time share each shadow's loads, and the branch that ends the search.
    for at in (0..x.len()).step_by(2 * L::WIDTH) {
        let second = x.len().min(at + L::WIDTH);
        let low = Steps::<L>::load(params, &x[at..], &y[at..], &z[at..]);
        let high = Steps::<L>::load(params, &x[second..], &y[second..], &z[second..]);
        let mut outside = u32::MAX >> (32 - (x.len() - at).min(2 * L::WIDTH));
        for _ in 0..shadows.len() {
            outside &= !(low.inside(&shadows[next]) | high.inside(&shadows[next]) << L::WIDTH);
            if outside == 0 {
                break;
            }
            next = if next + 1 == shadows.len() { 0 } else { next + 1 };
        }
        if outside != 0 {
            let index = I32::<L>::iota() + at as i32;
            count += index.compress_store_bits(outside & ((1 << L::WIDTH) - 1), &mut found[count..]);
            count += (index + L::WIDTH as i32).compress_store_bits(outside >> L::WIDTH, &mut found[count..]);
        }
    }
    count as u32
}

pub(super) fn reference(
    params: &ShadowParams,
    shadows: &[Shadow],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    found: &mut [u32],
) -> u32 {
    let mut count = 0;
    for i in 0..x.len() {
        let end = [x[i], y[i] + params.lift, z[i]];
        let step = core::array::from_fn(|axis| end[axis] - params.offset[axis] - params.from[axis]);
        let hides = |&Shadow { edges: [a, b, c], normal, start }: &Shadow| {
            let within = min(min(dot(step, a), dot(step, b)), dot(step, c));
            min(within, dot(step, normal) - start) > extent(step) * MARGIN
        };
        if !(extent(step) > NEAREST && shadows.iter().any(hides)) {
            found[count] = i as u32;
            count += 1;
        }
    }
    count as u32
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let triangles = rng.u32(..12);
    let lift = awkward_f32(rng, 2.0);
    let mut point = |range| [(); 3].map(|()| awkward_f32(rng, range));
    let params = ShadowParams { lift, offset: point(1.0), from: point(1.0) };
    let shadows: Vec<_> =
        (0..triangles).filter_map(|_| Shadow::new(params.from, [(); 3].map(|()| point(4.0)))).collect();
    let mut case = Case::new(&params).input(&shadows);
    for _ in 0..3 {
        case = case.input(&(0..len).map(|_| awkward_f32(rng, 8.0)).collect::<Vec<_>>());
    }
    case.blank_output::<u32>(len + MAX_WIDTH)
}
