//! The batch interfaces: bad input, hosts, and the same bits everywhere.

use std::sync::Mutex;

use fastrand::Rng;
use throng::controller::{
    CapsuleSweep, CharacterLimits, FloorQuery, MoveFlags, Moved, Mover, SweepHit, SweepPhysics, capsule_fits,
    find_floor, step_characters,
};
use throng::glam::vec3;
use throng::{Backend, HostPhysics, KernelTable, Level, Mesh, Scene, Vec3};

use crate::{DT, assert_near, cuboid, floor, joined, step, swept};

fn rubble() -> Level {
    let mut rng = Rng::with_seed(1);
    let mut point = |range: Vec3| (vec3(rng.f32(), rng.f32(), rng.f32()) - 0.4) * range;
    let shard = |_| {
        let at = point(vec3(20.0, 2.0, 20.0));
        [(); 3].map(|()| at + point(Vec3::splat(2.0)))
    };
    let shards: Vec<_> = (0..300).map(shard).collect();
    Level::new(&joined([floor(), Mesh::from_triangles(&shards).unwrap()]))
}

fn crowd(level: &Level) -> Vec<Mover> {
    let mut rng = Rng::with_seed(2);
    let mover = |user_data| {
        let feet =
            find_floor(level, &FloorQuery::new(vec3(rng.f32() * 30.0 - 12.0, 9.0, rng.f32() * 30.0 - 12.0)))?;
        let displacement = vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * [0.1, 0.4, 2.0][rng.usize(..3)];
        Some(Mover { feet, displacement, dt: 4.0 * DT, user_data, ..Mover::default() })
    };
    (1..300).filter_map(mover).collect()
}

#[test]
fn every_back_end_and_batch_size_gives_the_same_bits() {
    let level = rubble();
    let run = |kernels: KernelTable, batch: usize| {
        let mut movers = crowd(&level);
        for _ in 0..20 {
            movers.chunks_mut(batch).for_each(|movers| drop(step(&Scene::new(&level, &kernels), movers)));
        }
        assert!(movers.iter().all(|mover| capsule_fits(&level, mover.feet + Vec3::Y * 0.002, 0.298, 1.796)));
        // Floats print every bit, and the sign of zero.
        format!("{movers:?}")
    };
    let expected = run(KernelTable::reference(), 1);
    for backend in Backend::available() {
        assert!(run(KernelTable::new(backend).unwrap(), 1000) == expected, "{backend:?}");
    }
}

struct Recorder<'a>(Scene<'a>, Mutex<Vec<Vec<CapsuleSweep>>>);

impl SweepPhysics for Recorder<'_> {
    fn sweep_capsules(&self, sweeps: &[CapsuleSweep], hits: &mut [SweepHit]) {
        self.1.lock().unwrap().push(sweeps.to_vec());
        self.0.sweep_capsules(sweeps, hits);
    }
}

#[test]
fn a_host_is_asked_in_batches_with_masks_and_user_data() {
    let level = Level::new(&floor());
    let kernels = KernelTable::best();
    let scene = Scene::new(&level, &kernels);
    let host = Recorder(scene, Mutex::default());
    let mover = |user_data| Mover { displacement: Vec3::X * 0.1, layers: 5, user_data, ..Mover::default() };
    let mut movers: Vec<_> = (0..32).map(mover).collect();
    let (_, counts) = step(&scene.host(HostPhysics::default().sweeps(&host)), &mut movers);
    assert_eq!((counts.shortcuts, counts.swept, counts.sweeps), (0, 32, 64));
    let batches = host.1.into_inner().unwrap();
    assert_eq!(batches.len(), 2);
    assert!(batches.iter().all(|batch| {
        batch.iter().map(|sweep| (sweep.layers, sweep.user_data)).eq((0..32).map(|id| (5, id)))
    }));
}

struct Babbler(Mutex<Rng>);

impl SweepPhysics for Babbler {
    fn sweep_capsules(&self, _: &[CapsuleSweep], hits: &mut [SweepHit]) {
        let mut rng = self.0.lock().unwrap();
        let values = [0.0, 0.0, 0.0, 0.5, 1.0, -1.0, 2.0, 1e30, f32::NAN, f32::INFINITY];
        for hit in hits {
            *hit = bytemuck::cast([(); 9].map(|()| values[rng.usize(..values.len())]));
        }
    }
}

#[test]
fn nonsense_from_a_host_never_hangs_or_spreads() {
    let level = Level::default();
    let kernels = KernelTable::best();
    let host = Babbler(Mutex::new(Rng::with_seed(3)));
    let scene = Scene::new(&level, &kernels).host(HostPhysics::default().sweeps(&host));
    let mut movers = [Mover { displacement: Vec3::X, dt: DT, ..Mover::default() }; 100];
    for _ in 0..200 {
        let (moved, _) = step(&scene, &mut movers);
        assert!(moved.iter().all(|moved| moved.feet.is_finite() && moved.wall_normal.is_finite()));
    }
}

#[test]
fn a_bad_mover_is_refused_by_name_and_the_others_go_on() {
    let level = Level::new(&floor());
    let kernels = KernelTable::best();
    let scene = Scene::new(&level, &kernels);
    let good = Mover { displacement: Vec3::X, ..Mover::default() };
    for (field, bad) in [
        ("feet", Mover { feet: Vec3::INFINITY, ..good }),
        ("displacement", Mover { displacement: Vec3::NAN, ..good }),
        ("dt", Mover { dt: -1.0, ..good }),
        ("radius", Mover { radius: -0.3, ..good }),
        ("height", Mover { height: f32::NAN, ..good }),
        ("state", Mover { state: bytemuck::cast([f32::NAN; 4]), ..good }),
    ] {
        assert_eq!(bad.validate().unwrap_err().field, field);
        for scene in [scene, swept(&scene)] {
            let (moved, _) = step(&scene, &mut [bad, good]);
            assert_eq!((moved[0].flags, moved[0].feet), (MoveFlags::REFUSED, bad.feet));
            assert_near(moved[1].feet, [1.0, 0.0, 0.0], 1e-4);
        }
    }
    let mut limits = CharacterLimits::default();
    let mut moved = [Moved::default()];
    limits.max_slope_degrees = 90.0;
    assert_eq!(
        limits.validate().unwrap_err().to_string(),
        "max_slope_degrees is 90, but must be from 0 to 85 degrees"
    );
    step_characters(&scene, &limits, &[good], &mut moved);
    assert_eq!(moved[0].flags, MoveFlags::REFUSED);
}

#[test]
fn the_floor_query_wants_walkable_ground_and_room() {
    let table = cuboid([2.0, 1.0, -2.0], [6.0, 1.1, 2.0]);
    let steep =
        Mesh::from_triangles(&[[vec3(-9.0, 0.0, -9.0), vec3(-9.0, 0.0, 9.0), vec3(-3.0, 9.0, 0.0)]]).unwrap();
    let level = Level::new(&joined([floor(), table, steep]));
    let lower = |x, y| FloorQuery::new(vec3(x, y, 0.0));
    assert_near(find_floor(&level, &lower(4.0, 9.0)).unwrap(), [4.0, 1.1, 0.0], 1e-4);
    assert_near(find_floor(&level, &lower(4.0, 0.2).height(0.9)).unwrap(), [4.0, 0.0, 0.0], 1e-4);
    assert_near(find_floor(&level, &lower(0.0, 0.0).depth(0.0)).unwrap(), [0.0; 3], 1e-4);
    for query in [
        lower(4.0, 0.2),
        lower(4.0, 9.0).depth(7.0),
        lower(-6.0, 20.0),
        lower(0.0, 1.0).layers(0),
        lower(f32::NAN, 1.0),
    ] {
        assert_eq!(find_floor(&level, &query), None, "{query:?}");
    }
    assert!(capsule_fits(&level, Vec3::X * 1.7, 0.3, 1.8) && !capsule_fits(&level, Vec3::X * 1.71, 0.3, 1.8));
}
