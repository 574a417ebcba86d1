//! Random worlds: the invariant against brute force, and one hash for every executor and back end.

use fastrand::Rng;
use throng::{
    Backend, BodyDef, CollisionMode, Executor, KernelTable, Level, Serial, Threaded, Vec3, WorldDef,
};

use crate::rig::{DT, Rig, yard};

fn point(rng: &mut Rng, side: f32) -> Vec3 {
    Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * side
}

/// Steps, platforms and walls.
fn clutter(rng: &mut Rng, side: f32) -> Level {
    let mut block = |_| {
        let min = point(rng, side);
        let height = [0.2, 0.25, 1.0, 2.5][rng.usize(..4)];
        [min, min + Vec3::new(0.1 + 4.0 * rng.f32(), height, 0.1 + 4.0 * rng.f32())].map(Vec3::into)
    };
    yard(&(0..10).map(&mut block).collect::<Vec<_>>())
}

fn add_random_body(rig: &mut Rig, rng: &mut Rng, side: f32) {
    let radius = if rng.u32(..40) == 0 { 1.5 } else { 0.1 + 0.4 * rng.f32() };
    let mut body = BodyDef::default().size(radius, 0.5 + 2.0 * rng.f32()).speed(12.0 * rng.f32() * rng.f32());
    body.host_moved = rng.u32(..4) == 0;
    body.makes_way = rng.bool();
    body.groups = rng.u16(1..4);
    body.collides_with = rng.u16(1..8) | 1;
    let agent = rig.add(point(rng, side) + Vec3::Y * 4.0 * rng.f32() * rng.f32(), body);
    rig.world.pin_tier(agent, rng.bool().then(|| rng.u8(..4))).unwrap();
}

/// What a host might do between two frames.
fn meddle(rig: &mut Rig, rng: &mut Rng, side: f32) {
    for &agent in &rig.agents {
        let world = &mut rig.world;
        if world.body(agent).unwrap().host_moved {
            let step =
                (point(rng, 1.0) + Vec3::Y * 0.3 * (rng.f32() - 0.5)) * [0.1, 1.0, 6.0][rng.usize(..3)];
            world.propose_position(agent, world.position(agent).unwrap() * 0.99 + step).unwrap();
            continue;
        }
        match rng.u32(..200) {
            0..6 => world.set_path(agent, &[point(rng, side), point(rng, side * 0.2)]).unwrap(),
            6..9 => world.set_desired_velocity(agent, point(rng, 16.0)).unwrap(),
            9 => world.stop(agent).unwrap(),
            10 => world.set_position(agent, point(rng, side) + Vec3::Y * 3.0).unwrap(),
            _ => {}
        }
    }
    rig.world.despawn(rig.agents.swap_remove(rng.usize(..rig.agents.len()))).unwrap();
    add_random_body(rig, rng, side);
}

fn random_world(def: &WorldDef, rng: &mut Rng, bodies: usize, side: f32) -> Rig {
    let mut rig = Rig::new(def, clutter(rng, side));
    rig.world.set_viewers(&[Vec3::X * 25.0]).unwrap();
    (0..bodies).for_each(|_| add_random_body(&mut rig, rng, side));
    rig
}

#[test]
fn bodies_that_were_apart_never_overlap_or_pass_through() {
    let mut collisions = 0;
    let mut propagated = 0;
    let mut overflowed = 0;
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let mut def = WorldDef::default();
        def.movement.collision = if seed % 3 == 0 { CollisionMode::Simple } else { CollisionMode::Propagate };
        def.movement.cell_size = [1.0, 4.0, 9.0][rng.usize(..3)];
        def.movement.longest_step = [0.5, 16.0][rng.usize(..2)];
        def.movement.search_limit = if seed % 8 == 1 { 24 } else { 2048 };
        let (bodies, side) = if seed % 8 == 2 { (600, 30.0) } else { (120, 8.0 + 12.0 * rng.f32()) };
        let mut rig = random_world(&def, &mut rng, bodies, side);
        for _ in 0..120 {
            meddle(&mut rig, &mut rng, side);
            rig.step([DT, DT, DT, 0.1, 0.5, 0.0][rng.usize(..6)]);
            let counters = rig.world.movement_stats();
            collisions += counters.collisions;
            propagated += counters.propagated;
            overflowed += counters.over_search_limit;
        }
    }
    assert!(
        collisions > 10_000 && propagated > 100 && overflowed > 100,
        "{collisions} {propagated} {overflowed}"
    );
}

#[test]
fn every_executor_and_back_end_gives_one_hash() {
    let hash = |backend: Backend, executor: &dyn Executor| {
        let mut rng = Rng::with_seed(99);
        let mut rig = random_world(&WorldDef::with_capacity(1500), &mut rng, 1500, 45.0);
        rig.world.set_kernels(KernelTable::new(backend).unwrap());
        for _ in 0..30 {
            meddle(&mut rig, &mut rng, 45.0);
            rig.world.step(DT, executor).unwrap();
        }
        rig.world.state_hash()
    };
    let expected = hash(Backend::Scalar, &Serial);
    for backend in Backend::available() {
        assert_eq!(hash(backend, &Serial), expected, "{backend:?}");
    }
    for threads in [2, 3, 8] {
        assert_eq!(hash(Backend::best(), &Threaded::with_threads(threads)), expected, "{threads} threads");
    }
}
