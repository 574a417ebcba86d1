//! Queries, counters, explanations and debug lines.

use throng::{
    AgentDef, DebugKind, HostPhysics, KernelTable, Level, Mesh, Piece, Ray, Serial, SightBudget, SightDef,
    TargetDef, Vec3, Visibility,
};

use crate::stage::*;

#[test]
fn queued_queries_equal_immediate_ones() {
    let mut world = world_with(SightBudget::RaysPerFrame(0), |def| def.perception.queries_per_frame = 1300);
    build_wall(&mut world, 5.0, 2.0);
    let mut rng = fastrand::Rng::with_seed(3);
    let mut point = || Vec3::new(rng.f32() * 10.0, rng.f32() * 4.0, rng.f32());
    let rays: Vec<_> = (0..650)
        .map(|_| Ray::new(point(), point()))
        .flat_map(|ray| [ray, Ray::new(ray.to, ray.from)])
        .collect();
    let queries: Vec<_> = rays.iter().map(|ray| world.queue_line_of_sight(ray).unwrap()).collect();
    run(&mut world, 1);
    let answers: Vec<_> = queries.iter().map(|&query| world.queued_line_of_sight(query)).collect();
    assert_eq!(answers, rays.iter().map(|ray| world.line_of_sight(ray).ok()).collect::<Vec<_>>());
    assert!(answers.contains(&Some(true)) && answers.contains(&Some(false)));
    assert_eq!((world.sight_stats().query_rays, world.sight_stats().shared_segments), (650, 650));
    world.queue_line_of_sight(&rays[0]).unwrap();
    run(&mut world, 1);
    assert_eq!(world.queued_line_of_sight(queries[0]), None);
}

#[test]
fn two_who_look_each_other_in_the_eye_share_one_ray_of_the_hosts() {
    let mut world = world(EVERY_FRAME);
    world.set_wants_to_see(GUARDS, GUARDS, true).unwrap();
    for side in [-1.0, 1.0] {
        let def = AgentDef::at(Vec3::X * side).facing(Vec3::X * -side);
        world.spawn(&def.sight(SightDef::default()).target(TargetDef::default())).unwrap();
    }
    let level = Level::default();
    let kernels = KernelTable::best();
    world.step_with_physics(DT, &Serial, HostPhysics::default().rays(&level.rays(&kernels))).unwrap();
    assert_eq!(world.sight_events().count(), 2);
    let stats = world.sight_stats();
    assert_eq!((stats.pairs_checked, stats.rays, stats.shared_segments), (2, 1, 1));
}

#[test]
fn a_kept_triangle_settles_a_pair_until_its_piece_goes() {
    let mut world = world(EVERY_FRAME);
    let wall = Mesh::cuboid(Vec3::new(4.0, 0.0, -3.0), Vec3::new(4.2, 3.0, 3.0)).unwrap();
    let piece = world.add_piece(Piece::new(&wall, 2)).unwrap();
    let mut through_glass = SightDef::default();
    through_glass.layers = !2;
    let guard = guard(&mut world);
    let other = guard_with(&mut world, Vec3::ZERO, through_glass);
    let thief = thief(&mut world, at(9.0, 0.0));
    for hits in [0, 1, 1] {
        run(&mut world, 1);
        assert_eq!(world.sight_stats().cache_hits, hits);
    }
    assert_eq!(
        [guard, other].map(|id| visibility(&world, id, thief)),
        [Visibility::Hidden, Visibility::Seen]
    );
    world.remove_piece(piece).unwrap();
    run(&mut world, 1);
    assert_eq!(visibility(&world, guard, thief), Visibility::Seen);
}

#[test]
fn an_explanation_gives_the_numbers_and_says_when_it_is_ahead_of_the_schedule() {
    let mut world = world(SightBudget::default());
    build_wall(&mut world, 5.0, 3.0);
    let guard = guard(&mut world);
    let thief = thief(&mut world, at(9.0, 0.0));
    run(&mut world, 3);
    assert_eq!(
        world.explain(guard, thief).unwrap().to_string(),
        "blocked: 0 of 1 points in view; the level is in the way 5.00 m from the eye, at (5.00, 1.60, 0.00) \
         (stage: rays). Standing answer: hidden, age 2 frames."
    );
    world.set_position(thief, at(40.0, 0.0)).unwrap();
    assert_eq!(
        world.explain(guard, thief).unwrap().to_string(),
        "out of range: 40.00 m away, and the limit is 30.00 m (stage: cone). \
         Standing answer: hidden, age 2 frames. The next look will change that."
    );
}

#[test]
fn debug_lines_trace_the_cone_and_the_rays() {
    let mut world = world(EVERY_FRAME);
    build_wall(&mut world, 5.0, 3.0);
    guard_with(&mut world, Vec3::ZERO, SightDef::new(10.0, 90.0));
    [3.0, 8.0].into_iter().for_each(|x| _ = thief(&mut world, at(x, 0.0)));
    run(&mut world, 1);
    let lines = |kind| {
        let mut lines = Vec::new();
        world.debug_lines(kind, |line| lines.push(line));
        lines
    };
    let eye = Vec3::Y * 1.6;
    let cone = lines(DebugKind::Cones);
    let rays = lines(DebugKind::Rays);
    assert!(cone.iter().all(|line| (line.to.distance(eye) - 10.0).abs() < 1e-4));
    let edges: Vec<_> = cone.iter().filter(|line| line.from == eye).map(|line| line.to - eye).collect();
    assert!(
        edges[0].abs_diff_eq(bearing(-45.0, 10.0), 1e-4) && edges[1].abs_diff_eq(bearing(45.0, 10.0), 1e-4)
    );
    let rays: Vec<_> =
        rays.iter().map(|line| (line.from, line.to.x, line.color[1] > line.color[0])).collect();
    assert_eq!(rays, [(eye, 3.0, true), (eye, 8.0, false)]);
}
