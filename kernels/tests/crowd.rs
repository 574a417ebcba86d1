//! Contacts against a finely sampled move in f64.

use bytemuck::Zeroable;
use fastrand::Rng;
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::crowd::{BLOCK, ContactBlock, ContactParams, hit};

#[test]
fn contacts_agree_with_sampling_and_from_either_side() {
    let mut rng = Rng::with_seed(3);
    let kernels = KernelTable::best();
    let params = ContactParams { touching: 1.00001, entangled: 0.9 };
    let mut collisions = 0;
    let mut misses = 0;
    for round in 0..3000 {
        // Even rounds stay level, where the test is exact. With a change of height it may only err towards a hit.
        let spread = Vec3::new(4.0, if round % 2 == 0 { 0.0 } else { 4.0 }, 4.0);
        let [a0, a1, b0, b1] = [(); 4].map(|()| Vec3::new(rng.f32(), rng.f32(), rng.f32()) * spread);
        let radii = 0.2 + rng.f32();
        let heights = [0.5 + rng.f32(), 0.5 + rng.f32()];
        let mut block = ContactBlock::zeroed();
        for (lane, body) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            for axis in 0..3 {
                block.start[body ^ lane][axis][lane] = [a0, b0][body][axis];
                block.end[body ^ lane][axis][lane] = [a1, b1][body][axis];
            }
            block.height[body ^ lane][lane] = heights[body];
            block.radii[lane] = radii;
        }
        let mut hits = [[0; BLOCK]];
        kernels.crowd.contacts(&params, &[block], &mut hits);

        let start = b0 - a0;
        let gap = |end: Vec3, time: f64| {
            let [x, y, z] = [0, 1, 2].map(|i| f64::from(start[i]) * (1.0 - time) + f64::from(end[i]) * time);
            if y < heights[0].into() && y > (-heights[1]).into() {
                x.hypot(z) - f64::from(radii)
            } else {
                f64::MAX
            }
        };
        for (bit, mirrored, end) in [
            (hit::BOTH, hit::BOTH, b1 - a1),
            (hit::FIRST_ALONE, hit::SECOND_ALONE, b0 - a1),
            (hit::SECOND_ALONE, hit::FIRST_ALONE, b1 - a0),
        ] {
            let found = hits[0][0] & bit != 0;
            assert_eq!(found, hits[0][1] & mirrored != 0, "round {round}");
            let gaps = (0..=500).map(|step| gap(end, f64::from(step) / 500.0));
            let least = gaps.fold(f64::MAX, f64::min);
            if gap(end, 0.0) > 0.0 && least < 0.0 {
                assert!(found, "round {round}: missed an overlap of {least}");
                collisions += 1;
            } else if least > 1e-3 && spread.y == 0.0 {
                assert!(!found, "round {round}: a hit across a gap of {least}");
                misses += 1;
            }
        }
    }
    assert!(collisions > 500 && misses > 500, "{collisions} collisions, {misses} misses");
}
