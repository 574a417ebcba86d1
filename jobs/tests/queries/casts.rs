//! Rays and sweeps.

use throng::controller::{CapsuleSweep, SweepHit, SweepPhysics};
use throng::parry3d::math::Pose;
use throng::parry3d::query::PointQuery;
use throng::parry3d::shape::Cylinder;
use throng::{AgentDef, BodyDef, Filter, Hit, ObstacleDef, Ray, Serial, Shape, Surface, Vec3, WorldDef};

use crate::crowd::{Crowd, DT, Known, everyone, yard};

/// Metres.
const TOLERANCE: f32 = 0.002;

/// How far `cast` is from the agent's body when it has gone `metres`: negative inside. A ray is a cast of no size.
fn clearance(agent: &Known, cast: &CapsuleSweep, metres: f32) -> f32 {
    let middle = cast.center() + cast.motion.normalize_or_zero() * metres;
    let centre = agent.feet + Vec3::Y * (0.5 * agent.height());
    let pose = Pose::translation(centre.x, centre.y, centre.z);
    let sum = Cylinder::new(0.5 * (agent.height() + cast.height), agent.radius() + cast.radius);
    sum.distance_to_point(&pose, middle.to_array().into(), false)
}

/// Whether the cast gets well inside the body in its first `metres`, by steps that cannot pass the surface.
fn pierces(agent: &Known, cast: &CapsuleSweep, metres: f32) -> bool {
    let mut gone = 0.0;
    while gone < metres {
        let clearance = clearance(agent, cast, gone);
        if clearance < -TOLERANCE {
            return true;
        }
        gone += clearance.max(TOLERANCE);
    }
    false
}

/// Checks a hit against every body, given the distance to the first wall. Returns 0 for a miss, 1 for a wall and 2 for
/// a body.
fn judge(
    agents: &[Known],
    cast: &CapsuleSweep,
    filter: Filter,
    wall: Option<f32>,
    hit: Option<Hit>,
) -> usize {
    let end = hit.map_or(cast.motion.length(), |hit| hit.distance);
    let mut bodies = agents.iter().filter(|agent| agent.body.is_some() && agent.passes(filter));
    for agent in bodies.clone() {
        assert!(!pierces(agent, cast, end), "{cast:?} passes through {} to give {hit:?}", agent.id);
    }
    let Some(Hit { agent: Some(id), position, normal, surface, .. }) = hit else {
        assert_eq!(hit.is_some(), wall.is_some());
        assert!(wall.is_none_or(|wall| (wall - end).abs() < TOLERANCE));
        return usize::from(hit.is_some());
    };
    let agent = bodies.find(|agent| agent.id == id).expect("a body that passes the filter");
    assert!(end < wall.unwrap_or(cast.motion.length()) + TOLERANCE);
    assert!(clearance(agent, cast, end) < TOLERANCE, "{cast:?} is short of {hit:?}");
    assert!(surface.is_none() && normal.is_normalized());
    if end > 0.0 {
        let point = |feet| CapsuleSweep::new(feet, Vec3::ZERO, 0.0, 0.0);
        assert!(clearance(agent, &point(position), 0.0).abs() < TOLERANCE);
        assert!((clearance(agent, &point(position + normal), 0.0) - 1.0).abs() < TOLERANCE);
        assert!(normal.dot(cast.motion) < TOLERANCE);
    }
    2
}

pub fn any_ray(crowd: &mut Crowd) -> (Ray, Filter) {
    let (from, filter) = crowd.origin_and_filter();
    let metres = [0.0, 2.0, 10.0, 40.0, 300.0][crowd.rng.usize(..5)];
    let layers = if crowd.rng.u8(..4) == 0 { 0 } else { u32::MAX };
    (Ray::new(from, from + crowd.direction() * metres).layers(layers), filter)
}

pub fn any_sweep(crowd: &mut Crowd) -> (CapsuleSweep, Filter) {
    let (ray, filter) = any_ray(crowd);
    let radius = if crowd.rng.u8(..8) == 0 { crowd.between(1.0, 6.0) } else { crowd.between(0.01, 0.6) };
    let mut sweep =
        CapsuleSweep::new(ray.from, ray.to - ray.from, radius, 2.0 * radius + crowd.between(0.0, 2.0));
    sweep.layers = ray.level_layers;
    (sweep, filter)
}

#[test]
fn a_ray_meets_what_brute_force_does() {
    let mut kinds = [0; 3];
    Crowd::through_changes(|crowd| {
        let agents = everyone(&crowd.world);
        for _ in 0..15 {
            let (ray, filter) = any_ray(crowd);
            let hit = crowd.world.queries().unwrap().cast_ray(&ray, filter).unwrap();
            let wall = crowd.world.cast_ray(&ray).unwrap().map(|wall| wall.distance);
            kinds[judge(
                &agents,
                &CapsuleSweep::new(ray.from, ray.to - ray.from, 0.0, 0.0),
                filter,
                wall,
                hit,
            )] += 1;
        }
    });
    assert!(!kinds.contains(&0));
}

#[test]
fn a_sweep_meets_what_brute_force_does() {
    let mut kinds = [0; 3];
    Crowd::through_changes(|crowd| {
        let agents = everyone(&crowd.world);
        for _ in 0..15 {
            let (sweep, filter) = any_sweep(crowd);
            let hit = crowd.world.queries().unwrap().sweep(&sweep, filter).unwrap();
            let mut walls = [SweepHit::MISS];
            crowd.world.scene().sweep_capsules(&[sweep], &mut walls);
            let wall = walls[0].is_hit().then(|| walls[0].fraction * sweep.motion.length());
            kinds[judge(&agents, &sweep, filter, wall, hit)] += 1;
        }
    });
    assert!(!kinds.contains(&0));
}

#[test]
fn a_ray_across_the_world_tells_a_centimetre() {
    let mut world = yard(&WorldDef::default(), &[]);
    let agent =
        world.spawn(&AgentDef::at(Vec3::X * 90_000.0).body(BodyDef::default().size(0.25, 2.0))).unwrap();
    let shoot = |z: f32| {
        let ray = Ray::new(Vec3::new(-1e5, 1.0, z), Vec3::new(1e5, 1.0, z));
        world.queries().unwrap().cast_ray(&ray, Filter::ALL).unwrap().and_then(|hit| hit.agent)
    };
    assert_eq!([shoot(0.245), shoot(0.255)], [Some(agent), None]);
}

#[test]
fn an_obstacle_shields_a_body() {
    let mut world = yard(&WorldDef::default(), &[]);
    let agent = world.spawn(&AgentDef::at(Vec3::X * 9.0).body(BodyDef::default())).unwrap();
    let shape = world.add_shape(Shape::cuboid(Vec3::ONE).unwrap());
    let door = world.add_obstacle(&ObstacleDef::new(shape, Vec3::new(5.0, 1.0, 0.0))).unwrap();
    let ray = Ray::new(Vec3::Y, Vec3::new(20.0, 1.0, 0.0));
    let shoot = |ray| world.queries().unwrap().cast_ray(&ray, Filter::ALL).unwrap().unwrap();
    assert_eq!((shoot(ray).agent, shoot(ray).surface), (None, Some(Surface::Obstacle(door))));
    assert_eq!(shoot(ray.layers(0)).agent, Some(agent));
}

#[test]
fn a_standing_body_can_sweep_its_own_shape_along_the_floor() {
    let mut world = yard(&WorldDef::default(), &[]);
    let body = BodyDef::default().size(0.5, 2.0);
    let [me, other] = [0.0, 5.0].map(|x| world.spawn(&AgentDef::at(Vec3::X * x).body(body)).unwrap());
    (0..10).for_each(|_| world.step(DT, &Serial).unwrap());
    let charge = CapsuleSweep::new(world.position(me).unwrap(), Vec3::X * 8.0, 0.5, 2.0);
    let hit = world.queries().unwrap().sweep(&charge, Filter::ALL.ignoring(me)).unwrap().unwrap();
    assert_eq!((hit.agent, hit.distance, hit.normal), (Some(other), 4.0, -Vec3::X));
}
