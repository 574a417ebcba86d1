//! Thousands of capsules wander whole levels, and parry3d checks every move.

use glam::DVec3;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::query::details::distance_segment_segment;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Segment, TriMesh, Triangle};
use throng::controller::{MoveFlags, Moved, Mover};
use throng::{KernelTable, Level, Mesh, Scene, Vec3};
use throng_bench::characters::Wanderers;
use throng_bench::levels::{levels, town};

/// The controller's skin 5 km from the origin, and rounding.
const TOLERANCE: f32 = 0.004;

/// The distance from a segment to a triangle, if the nearest point is not on the triangle's sides. It is worked out
/// here in f64, because parry3d's face queries can report a touch at a distance of 0.3 m.
fn to_inside([a, b, c]: [DVec3; 3], [from, to]: [DVec3; 2]) -> f64 {
    let Some(normal) = (b - a).cross(c - a).try_normalize() else { return f64::MAX };
    let is_over = |point: DVec3| {
        [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| (q - p).cross(point - p).dot(normal) > 0.0)
    };
    let [start, end] = [from, to].map(|point| (point - a).dot(normal));
    let crossing = (start * end < 0.0).then(|| (from.lerp(to, start / (start - end)), 0.0));
    let points = [(from, start.abs()), (to, end.abs())].into_iter().chain(crossing);
    points.filter(|point| is_over(point.0)).map(|point| point.1).fold(f64::MAX, f64::min)
}

/// How far a capsule reaches into the mesh. Exact features stand in for GJK, which is too rough on slivers.
fn depth(mesh: &TriMesh, feet: Vec3, radius: f32, height: f32) -> f32 {
    let axis = Segment::new(Vec3::Y * radius, Vec3::Y * (height - radius));
    let distance = |index| {
        let [a, b, c] = mesh.triangle(index).vertices().map(|corner| corner - feet);
        let face = Triangle::new(a, b, c);
        let to_side = |side| distance_segment_segment(&Pose::IDENTITY, &axis, &side);
        let to_sides = face.edges().map(to_side).into_iter().fold(f32::MAX, f32::min);
        to_sides.min(to_inside([a, b, c].map(Vec3::as_dvec3), [axis.a, axis.b].map(Vec3::as_dvec3)) as f32)
    };
    let bounds = Aabb::new(feet + axis.a - radius, feet + axis.b + radius);
    radius - mesh.bvh().intersect_aabb(&bounds).map(distance).fold(radius, f32::min)
}

fn crosses(mesh: &TriMesh, from: Vec3, to: Vec3) -> bool {
    from != to && mesh.intersects_local_ray(&Ray::new(from, to - from), 1.0)
}

#[derive(Default)]
struct Tally {
    commanded: f32,
    covered: f32,
    commanded_with_room: f32,
    covered_with_room: f32,
    deepest: f32,
}

impl Tally {
    fn check(&mut self, mesh: &TriMesh, mover: &Mover, moved: &Moved, thoroughly: bool) {
        let waist = Vec3::Y * 0.9;
        assert!(
            !crosses(mesh, mover.feet + waist, moved.feet + waist),
            "passed through: {mover:?} {moved:?}"
        );
        assert!(!moved.flags.contains(MoveFlags::SQUEEZED), "stuck: {mover:?}");
        if !thoroughly {
            return;
        }
        let depth = depth(mesh, moved.feet, mover.radius, mover.height);
        let allowed =
            TOLERANCE + if moved.flags.contains(MoveFlags::SHORTCUT) { 0.02 * mover.radius } else { 0.0 };
        assert!(depth < allowed, "{depth} m deep: {mover:?} {moved:?}");
        self.deepest = self.deepest.max(depth);

        // Room: nothing above the knee within reach of the move.
        let length = mover.displacement.length();
        let made = (moved.feet - mover.feet).with_y(0.0).length();
        let middle = mover.feet + mover.displacement * 0.5;
        let radius = mover.radius + 0.5 * length + 0.05;
        if self::depth(mesh, middle + Vec3::Y * 0.15, radius, mover.height.max(2.0 * radius)) <= 0.0 {
            self.commanded_with_room += length;
            self.covered_with_room += made;
        }
        self.commanded += length;
        self.covered += made;
    }
}

fn wander(name: &str, mesh: &Mesh, count: usize, steps: usize) {
    let level = Level::new(mesh);
    let kernels = KernelTable::best();
    let oracle = TriMesh::new(mesh.vertices().to_vec(), mesh.triangles().to_vec()).unwrap();
    let mut crowd = Wanderers::new(mesh, &level, count, &[1.0 / 60.0, 1.0 / 30.0, 1.0 / 15.0, 2.0 / 15.0]);
    assert_eq!(crowd.movers.len(), count);
    let mut tally = Tally::default();
    let mut shortcuts = 0;
    for step in 0..steps {
        shortcuts += crowd.step(&Scene::new(&level, &kernels)).shortcuts as usize;
        for (index, (mover, moved)) in crowd.movers.iter().zip(&crowd.moved).enumerate() {
            tally.check(&oracle, mover, moved, (index + step).is_multiple_of(11));
        }
        crowd.advance();
    }
    let overall = tally.covered / tally.commanded;
    let with_room = tally.covered_with_room / tally.commanded_with_room;
    let shortcuts = shortcuts as f32 / (count * steps) as f32;
    println!(
        "{name}: covered {overall:.3}, with room {with_room:.3}, shortcuts {shortcuts:.3}, deepest {} m",
        tally.deepest
    );
    assert!(overall > 0.8 && with_room > 0.98);
}

#[test]
fn characters_wander_the_town() {
    wander("town", &town(2_000), 500, 300);
}

#[test]
#[ignore = "reads the levels in THRONG_TEST_DATA"]
fn characters_wander_real_levels() {
    assert!(std::env::var_os("THRONG_TEST_DATA").is_some(), "set THRONG_TEST_DATA");
    for (name, mesh) in levels() {
        wander(&name, &mesh, 2_000, 600);
    }
}
