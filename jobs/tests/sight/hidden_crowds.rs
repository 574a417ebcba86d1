//! Those who are hidden never crowd out one who is not, whatever hides them and whatever the budget.

use throng::SightEventKind::*;
use throng::{
    AgentId, Decision, HostPhysics, KernelTable, Level, LostReason, Mesh, ObstacleDef, Quat, Serial, Shape,
    SightBudget, SightDef, Vec3, Visibility, World,
};

use crate::stage::*;

/// A wall 3 m ahead that hides the left half of the cone.
const WALL: [Vec3; 2] = [Vec3::new(3.0, -1.0, 0.2), Vec3::new(3.2, 4.0, 40.0)];

/// A guard, `count` thieves 4 to 12 m away behind the wall, and one in the open at 15 m.
fn ambush(budget: SightBudget, count: u32) -> (World, AgentId, AgentId) {
    let mut world = world_with(budget, |def| def.capacity.agents = count + 20);
    let guard = guard(&mut world);
    let mut rng = fastrand::Rng::with_seed(count.into());
    (0..count).for_each(|_| _ = thief(&mut world, bearing(10.0 + rng.f32() * 25.0, 4.5 + rng.f32() * 7.0)));
    let open = thief(&mut world, bearing(-20.0, 15.0));
    (world, guard, open)
}

fn wall() -> Level {
    Level::new(&Mesh::cuboid(WALL[0], WALL[1]).unwrap())
}

#[test]
fn a_crowd_behind_a_wall_hides_nobody_and_costs_no_rays() {
    for count in [9, 100, 3000] {
        let (mut world, guard, open) = ambush(SightBudget::default(), count);
        world.set_level(wall());
        assert_eq!(run(&mut world, 12), [(Seen, open)]);
        let listed: Vec<_> = world.sightings(guard).unwrap().map(|sighting| sighting.visibility).collect();
        assert_eq!(listed, [&[Visibility::Seen][..], &[Visibility::Hidden; 7]].concat());
        run(&mut world, 24);
        let before = world.sight_totals().rays;
        assert_eq!(run(&mut world, 12), []);
        // One for him, and any that pass along the diagonal between the wall's two triangles.
        assert!(world.sight_totals().rays - before <= 1 + u64::from(count) / 100);
    }
}

/// A ray may report any of the walls that it crosses, and a guard has room to remember only a few.
#[test]
fn the_nearest_wall_is_the_one_that_is_remembered() {
    let (mut world, _, open) = ambush(SightBudget::default(), 3000);
    let mut mesh = Mesh::cuboid(WALL[0], WALL[1]).unwrap();
    for slat in 0..100 {
        let corner = Vec3::new(3.4, -1.0, 0.3 + slat as f32 * 0.03);
        mesh.append(&Mesh::cuboid(corner, corner + Vec3::new(0.02, 5.0, 0.03)).unwrap()).unwrap();
    }
    world.set_level(Level::new(&mesh));
    assert_eq!(run(&mut world, 60), [(Seen, open)]);
    let before = world.sight_totals().rays;
    assert_eq!(run(&mut world, 12), []);
    assert!(world.sight_totals().rays - before <= 1 + 3000 / 100);
}

#[test]
fn so_does_a_crowd_behind_a_moving_door() {
    let (mut world, _, open) = ambush(SightBudget::default(), 300);
    let shape = world.add_shape(Shape::cuboid((WALL[1] - WALL[0]) / 2.0).unwrap());
    let door = world.add_obstacle(&ObstacleDef::new(shape, WALL[0].midpoint(WALL[1]))).unwrap();
    assert_eq!(run(&mut world, 36), [(Seen, open)]);
    world.set_obstacle_pose(door, Vec3::Y * 50.0, Quat::IDENTITY).unwrap();
    let events = run(&mut world, 12);
    assert_eq!((events[0], events.len()), ((Lost(LostReason::Displaced), open), 9));
}

#[test]
fn so_does_a_crowd_behind_the_hosts_wall() {
    let (mut world, guard, open) = ambush(SightBudget::default(), 700);
    // The level has a wall that the host's physics lacks, and it has blocked the guard before.
    build_wall(&mut world, 1.0, 9.0);
    assert_eq!(run(&mut world, 24), []);
    let level = wall();
    let kernels = KernelTable::best();
    let physics = level.rays(&kernels);
    (0..12)
        .for_each(|_| world.step_with_physics(DT, &Serial, HostPhysics::default().rays(&physics)).unwrap());
    assert_eq!(visibility(&world, guard, open), Visibility::Seen);
    assert_eq!(world.memories(guard).unwrap().count(), 1);
}

#[test]
fn under_a_budget_of_rays_he_is_seen_later_and_nobody_starves() {
    for rays in [1, 7, 50] {
        let (mut world, _, open) = ambush(SightBudget::RaysPerFrame(rays), 200);
        let shape = world.add_shape(Shape::cuboid((WALL[1] - WALL[0]) / 2.0).unwrap());
        world.add_obstacle(&ObstacleDef::new(shape, WALL[0].midpoint(WALL[1]))).unwrap();
        let other = guard_with(&mut world, at(0.0, -200.0), SightDef::default());
        let walker = thief(&mut world, at(5.0, -200.0));
        let mut seen = Vec::new();
        // Three rounds of 202 rays, at half speed.
        for frame in 0..2 * 3 * 202u32.div_ceil(rays) {
            world.set_position(walker, at(5.0 + frame as f32 * 0.01, -200.0)).unwrap();
            seen.extend(run(&mut world, 1));
            assert!(world.sight_stats().rays <= rays.into());
        }
        seen.sort_by_key(|event| event.1);
        assert_eq!(seen, [(Seen, open), (Seen, walker)], "with {rays} rays");
        assert!(world.sighting(other, walker).unwrap().age_frames <= Some(2 * 202u32.div_ceil(rays)));
    }
}

#[test]
fn every_guard_in_a_tower_sees_those_on_his_own_floor() {
    let mut world = world(SightBudget::default());
    let mut floors = Mesh::default();
    let mut storeys = Vec::new();
    for storey in 0..20 {
        let floor = Vec3::Y * 3.0 * storey as f32;
        floors
            .append(&Mesh::cuboid(floor + Vec3::new(-30.0, -0.2, -30.0), floor + at(30.0, 30.0)).unwrap())
            .unwrap();
        let guard = guard_with(&mut world, floor, SightDef::default());
        let metres = if storey % 4 == 0 { 18.0 } else { 4.0 };
        storeys.push((
            guard,
            [-30.0, -10.0, 10.0, 30.0].map(|degrees| thief(&mut world, floor + bearing(degrees, metres))),
        ));
    }
    world.set_level(Level::new(&floors));
    assert_eq!(run(&mut world, 36).len(), 80);
    for (guard, thieves) in storeys {
        assert_eq!(thieves.map(|thief| visibility(&world, guard, thief)), [Visibility::Seen; 4]);
    }
}

#[test]
fn explain_counts_only_the_visible_as_nearer() {
    let (mut world, guard, open) = ambush(EVERY_FRAME, 30);
    world.set_level(wall());
    run(&mut world, 1);
    assert_eq!(world.explain(guard, open).unwrap().decision, Decision::Visible { visible: 1, points: 1 });
    (0..9).for_each(|metres| _ = thief(&mut world, bearing(-40.0, 2.0 + metres as f32)));
    assert_eq!(world.explain(guard, open).unwrap().decision, Decision::Displaced { nearer: 9, slots: 8 });
}
