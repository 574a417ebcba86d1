use glam::{Vec3, Vec3Swizzles};
use throng_scenes::{Ground, Random, Town};

use crate::Oracle;

#[test]
fn the_town_is_the_reference_workload_at_every_size() {
    for agents in [200, 1000, 10_000, 33_333, 1_000_000] {
        let town = Town::new(agents, 3);
        let area = town.side() * town.side();
        let built: f32 = town
            .buildings()
            .iter()
            .map(|building| (building.max - building.min).xz().element_product())
            .sum();
        assert!((area / agents as f32 - 10.0).abs() < 0.5, "{agents}: {area}");
        assert!((built / area - 0.2).abs() < 0.01, "{agents}: {built}");
        assert!(town.geometry().triangles.len() >= 2 * agents, "{agents}");
    }
}

/// Fails on a platform that computes other bits, or when the workload is changed by accident.
#[test]
fn the_town_has_the_same_bits_everywhere() {
    let geometry = Town::new(1000, 0).geometry();
    let bits = geometry.vertices.as_flattened().iter().map(|value| value.to_bits());
    let sum = bits.fold(0u64, |sum, bits| sum.wrapping_mul(31).wrapping_add(bits.into()));
    assert_eq!(sum, 3_274_916_126_108_264_314);
    assert_ne!(Town::new(1000, 1).geometry(), geometry);
}

#[test]
fn doorways_are_open_and_walls_are_not() {
    let town = Town::new(2000, 1);
    let oracle = Oracle::new(&town.geometry());
    for doorway in town.buildings().iter().flat_map(|building| building.doorways) {
        let blocked = |aside: f32, up: f32| {
            let middle = doorway.position + doorway.outward.cross(Vec3::Y) * aside + Vec3::Y * up;
            oracle.blocks(middle - doorway.outward, middle + doorway.outward)
        };
        assert!(!blocked(0.95, 1.0) && !blocked(-0.95, 2.3));
        assert!(blocked(1.05, 1.0) && blocked(-1.05, 1.0) && blocked(0.0, 2.5));
    }
}

#[test]
fn strolls_lie_on_the_ground_avoid_walls_and_keep_a_fifth_indoors() {
    let mut town = Town::new(10_000, 2);
    let oracle = Oracle::new(&town.geometry());
    let mut random = Random::new(0, "test");
    let mut indoors = 0.0;
    let mut walked = 0.0;
    for _ in 0..200 {
        let mut at = town.spot(&mut random);
        for _ in 0..100 {
            let mut route = Vec::new();
            town.wander(at, &mut random, &mut route);
            assert!(oracle.is_open(at, &route), "{at} {route:?}");
            for point in route {
                assert!(oracle.distance(point) < 1e-3);
                let middle = at.midpoint(point);
                let inside = town
                    .buildings()
                    .iter()
                    .any(|building| middle.clamp(building.min, building.max) == middle);
                indoors += f32::from(inside) * at.distance(point);
                walked += at.distance(point);
                at = point;
            }
        }
    }
    assert!((0.16..0.24).contains(&(indoors / walked)), "{}", indoors / walked);
}
