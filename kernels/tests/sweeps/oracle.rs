//! Random soups, checked triangle by triangle with parry3d.

use bytemuck::Zeroable;
use fastrand::Rng;
use glam::Vec3;
use parry3d::math::Pose;
use parry3d::query::{self, ShapeCastOptions};
use parry3d::shape::{Capsule, Segment};
use throng_kernels::KernelTable;
use throng_kernels::sweep::{Area, GatherParams, Impact, IndexList, SetSweep, Sweep, TOO_MANY, TriangleSet};

use crate::{Triangle, sweep, tree};

fn point(rng: &mut Rng, range: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * range
}

fn soup(rng: &mut Rng, center: Vec3, slivers: bool) -> Vec<Triangle> {
    let triangle = |_| {
        let a = center + point(rng, 5.0);
        let b = a + point(rng, 2.0);
        let c = a + point(rng, 2.0);
        match rng.u32(..5) {
            0 => [a, b.with_y(a.y), c.with_y(a.y)],
            1 => [a, b, b.with_y(c.y)],
            2 if slivers => [a, a + (b - a) * 20.0, a + (b - a) * 9.0 + point(rng, 1e-4)],
            _ => [a, b, c],
        }
    };
    (0..40).map(triangle).collect()
}

fn random_sweep(rng: &mut Rng, center: Vec3) -> Sweep {
    let radius = 0.1 + 0.5 * rng.f32();
    let motion = if rng.u32(..4) == 0 { Vec3::Y * -6.0 } else { point(rng, 6.0) };
    let feet = (center + point(rng, 5.0)).into();
    Sweep { feet, radius, motion: motion.into(), height: 2.0 * radius + 1.5 * rng.f32(), layers: 1 }
}

/// The distance from the capsule's surface to the nearest triangle, at `fraction` of the sweep.
/// Exact features stand in for GJK, which is too rough on slivers.
fn gap(triangles: &[Triangle], sweep: &Sweep, fraction: f32) -> f32 {
    use query::{PointQuery, RayCast};
    let low = Vec3::from(sweep.motion) * fraction + Vec3::Y * sweep.radius;
    let axis = Segment::new(low, low + Vec3::Y * (sweep.height - 2.0 * sweep.radius));
    let distance = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| corner - Vec3::from(sweep.feet));
        let sides = [Segment::new(a, b), Segment::new(b, c), Segment::new(c, a)];
        let to_side = |side| query::details::distance_segment_segment(&Pose::IDENTITY, &axis, &side);
        let to_sides = sides.map(to_side).into_iter().fold(f32::MAX, f32::min);
        let face = parry3d::shape::Triangle::new(a, b, c);
        if face.area() < 1e-3 * face.perimeter() {
            to_sides
        } else if face.intersects_local_ray(&query::Ray::new(axis.a, axis.b - axis.a), 1.0) {
            0.0
        } else {
            to_sides
                .min(face.distance_to_local_point(axis.a, true))
                .min(face.distance_to_local_point(axis.b, true))
        }
    };
    triangles.iter().map(distance).fold(f32::MAX, f32::min) - sweep.radius
}

#[test]
fn sweeps_stop_at_the_first_contact_near_and_far_from_the_origin() {
    const TOLERANCE: f32 = 2e-3;
    let mut rng = Rng::with_seed(1);
    let mut outcomes = [0; 3];
    for round in 0..40 {
        let center = if round % 2 == 0 { Vec3::ZERO } else { Vec3::new(5000.0, 100.0, -5000.0) };
        let triangles = soup(&mut rng, center, true);
        let tree = tree(&triangles);
        for _ in 0..100 {
            let capsule = random_sweep(&mut rng, center);
            let impact = sweep(&tree, capsule);
            let gap_at = |fraction| gap(&triangles, &capsule, fraction);
            if impact.depth > 0.0 {
                outcomes[0] += 1;
                assert!((gap_at(0.0) + impact.depth.min(capsule.radius)).abs() < TOLERANCE, "{capsule:?}");
                continue;
            }
            let free = impact.fraction.min(1.0);
            assert!((0..=20).all(|step| gap_at(free * step as f32 / 20.0) > -TOLERANCE), "late: {capsule:?}");
            outcomes[1 + usize::from(impact == Impact::NONE)] += 1;
            if impact != Impact::NONE {
                assert!(gap_at(free) < TOLERANCE, "early: {capsule:?}");
                let on_axis = Vec3::from(impact.point) + Vec3::from(impact.normal) * capsule.radius;
                let feet = Vec3::from(capsule.feet) + Vec3::from(capsule.motion) * free;
                // On a grazing path the last 0.1 mm of the gap takes up to a centimetre.
                assert!((on_axis - feet).with_y(0.0).length() < 0.012, "{capsule:?} {impact:?}");
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 300), "overlaps, hits and misses: {outcomes:?}");
}

#[test]
fn sweeps_agree_with_parry_shape_casts() {
    let mut rng = Rng::with_seed(2);
    let mut hits = 0;
    let mut disagreements = 0;
    for _ in 0..30 {
        let triangles = soup(&mut rng, Vec3::ZERO, false);
        let tree = tree(&triangles);
        for _ in 0..100 {
            let ours = random_sweep(&mut rng, Vec3::ZERO);
            let shape =
                Capsule::new(Vec3::Y * ours.radius, Vec3::Y * (ours.height - ours.radius), ours.radius);
            let pose = Pose::from_translation(ours.feet.into());
            let motion = Vec3::from(ours.motion);
            let cast = |&[a, b, c]: &Triangle| {
                let face = parry3d::shape::Triangle::new(a, b, c);
                let options = ShapeCastOptions::with_max_time_of_impact(1.0);
                query::cast_shapes(&pose, motion, &shape, &Pose::IDENTITY, Vec3::ZERO, &face, options)
                    .unwrap()
            };
            let theirs = triangles.iter().filter_map(cast).map(|hit| hit.time_of_impact).fold(1.0, f32::min);
            let fraction = sweep(&tree, ours).fraction.min(1.0);
            hits += u32::from(fraction > 0.0 && fraction < 1.0);
            disagreements += u32::from((fraction - theirs).abs() * motion.length() > 0.01);
        }
    }
    // A grazing contact is ill-conditioned for both.
    assert!(hits > 500 && disagreements <= 3, "{disagreements} of {hits}");
}

#[test]
fn a_gathered_set_answers_as_the_whole_tree_does() {
    let mut rng = Rng::with_seed(3);
    let kernels = KernelTable::best();
    let mut set = [TriangleSet::zeroed()];
    let tree = tree(&soup(&mut rng, Vec3::ZERO, true));
    for _ in 0..2000 {
        let capsule = random_sweep(&mut rng, Vec3::ZERO);
        let start = Vec3::from(capsule.feet);
        let end = Vec3::from(capsule.feet) + Vec3::from(capsule.motion);
        let min = start.min(end) - 0.7;
        let max = start.max(end) + Vec3::new(0.7, 2.8, 0.7);
        let bvh = tree.bvh();
        let area = Area { min: min.into(), max: max.into(), layers: 1 };
        let [mut found, mut queue] = [[IndexList::zeroed()]; 2];
        kernels.sweeps.find_leaves(
            &Default::default(),
            bvh.nodes,
            bvh.leaves,
            &[area],
            &mut found,
            &mut queue,
        );
        let params = GatherParams { area, offset: [0.0; 3] };
        let listed = &found[0].indices[..found[0].len as usize];
        let count = kernels.sweeps.gather_triangles(&params, bvh.leaves, listed, &mut set);
        assert_ne!(count, TOO_MANY);
        let mut impact = [Impact::NONE];
        kernels.sweeps.sweep_set(&SetSweep { sweep: capsule, count }, &set, &mut impact);
        assert_eq!(impact[0], sweep(&tree, capsule));
    }
}
