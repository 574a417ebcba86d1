//! Shadows against the watertight ray.

use fastrand::Rng;
use throng_kernels::KernelTable;
use throng_kernels::bvh::{Bounds, Bvh, Child, Leaf, Node};
use throng_kernels::cover::{Shadow, ShadowParams};
use throng_kernels::rays::{RayParams, Segment, one_any_hit};

/// Ends are put near the shadow's four faces, at distances from a rounding error up.
#[test]
fn whatever_ends_in_a_shadow_is_blocked_and_most_that_is_blocked_does() {
    let kernels = KernelTable::best();
    let mut rng = Rng::with_seed(1);
    let mut blocked = 0;
    let mut settled = 0;
    for _ in 0..3000 {
        let mut point = |range: f32| [(); 3].map(|()| (rng.f32() - 0.5) * range);
        let [far, size, flat] = point(2.0).map(|share| 100f32.powf(share));
        let offset = point(far * 50.0);
        let from = point(far * 50.0);
        let local: [f32; 3] = std::array::from_fn(|axis| from[axis] - offset[axis]);
        let corners = [size, size, size * flat.min(1.0)]
            .map(&mut point)
            .map(|step| [0, 1, 2].map(|axis| local[axis] + step[axis]));
        let Some(shadow) = Shadow::new(local, corners) else { continue };
        let lanes = corners.map(|corner| corner.map(|value| [value; 8]));
        let leaves = [Leaf { corners: lanes, layers: 1, len: 8, ..bytemuck::Zeroable::zeroed() }];
        let mut nodes = [Node::EMPTY];
        nodes[0].set(0, Child::leaf(0), Bounds::around(corners).padded(), 1);

        for _ in 0..60 {
            let mut small = || 10f32.powf(-8.0 * rng.f32()) * if rng.u8(..4) == 0 { -1.0 } else { 1.0 };
            let weights = [small(), small().abs(), 1.0];
            let beyond = 1.0 + small() * 4.0;
            let turn = rng.usize(..3);
            let to = [0, 1, 2].map(|axis| {
                let sum = (0..3).map(|it| weights[it] * (corners[(it + turn) % 3][axis] - local[axis]));
                from[axis] + sum.sum::<f32>() * beyond / weights.iter().sum::<f32>()
            });
            let segment = Segment { from, to, layers: 1, ..Segment::default() };
            let hit =
                one_any_hit(&RayParams { offset }, Bvh { nodes: &nodes, leaves: &leaves }, &segment) != 0;
            let params = ShadowParams { lift: 0.0, offset, from: local };
            let [x, y, z] = to.map(|value| [value]);
            let hidden = kernels.cover.outside_shadows(&params, &[shadow], &x, &y, &z, &mut [0; 17]) == 0;
            assert!(hit || !hidden, "{corners:?} {segment:?}");
            let is_plain = weights.iter().all(|&weight| weight > 0.03) && beyond > 1.1;
            blocked += u32::from(hit && is_plain);
            settled += u32::from(hidden && is_plain);
        }
    }
    assert!(blocked > 500 && settled > blocked / 2, "{settled} of {blocked}");
}
