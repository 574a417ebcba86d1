//! Doors, obstacles, costs and streaming open and close ways.

use throng::MovementEventKind::{Arrived, Stuck, Unreachable};
use throng::{
    BodyDef, Level, Mesh, NavMesh, NavMeshDef, ObstacleDef, ObstacleId, Piece, Quat, Shape, Vec3, WorldDef,
};

use crate::plan::{Plan, Rect, corners, send, send_some};
use crate::rig::{Rig, at};

/// A wall across x = 0, with doors at z = 0 and z = 12.
const TWO_DOORS: [Rect; 3] = [[-0.1, -21.0, 0.1, -1.0], [-0.1, 1.0, 0.1, 11.0], [-0.1, 13.0, 0.1, 21.0]];

fn door(rig: &mut Rig, z: f32, is_mesh: bool) -> ObstacleId {
    let half = Vec3::new(0.05, 1.0, 1.0);
    let shape =
        if is_mesh { Shape::from_mesh(&Mesh::cuboid(-half, half).unwrap()) } else { Shape::cuboid(half) };
    let shape = rig.world.add_shape(shape.unwrap());
    rig.world.add_obstacle(&ObstacleDef::new(shape, Vec3::new(0.0, 1.0, z))).unwrap()
}

#[test]
fn a_door_that_shuts_sends_them_round_and_one_that_opens_lets_them_on() {
    for count in [1, 12] {
        let mut rig = Plan::new(20.0, &TWO_DOORS).rig();
        send_some(&mut rig, count, at(-12.0, -9.0), at(10.0, -6.0));
        rig.run(1.0);
        door(&mut rig, 0.0, count > 1);
        rig.run_until(30.0, |rig| rig.all_feet().iter().any(|feet| feet.z > 8.0));
        let far = door(&mut rig, 12.0, false);
        rig.run(30.0);
        assert_eq!([Unreachable, Arrived].map(|kind| rig.count(kind)), [count, 0]);
        rig.world.set_obstacle_pose(far, Vec3::new(0.0, 4.0, 12.0), Quat::IDENTITY).unwrap();
        rig.run_until_all_arrive(130.0);
        assert_eq!(rig.count(Unreachable), count);
    }
}

#[test]
fn routes_round_obstacles_are_as_short_as_those_round_walls() {
    let mut ratios = Vec::new();
    for seed in 0..6 {
        let plan = Plan::random(seed, 24.0, 40);
        let mut rig = Plan::new(24.0, &plan.walls[..10]).rig();
        for &[x0, z0, x1, z1] in &plan.walls[10..] {
            // Turned a quarter, so that the shape's own box is not the answer.
            let shape =
                rig.world.add_shape(Shape::cuboid(0.5 * Vec3::new(z1 - z0, 2.0, x1 - x0) - 0.01).unwrap());
            let mut def = ObstacleDef::new(shape, 0.5 * Vec3::new(x0 + x1, 2.0, z0 + z1));
            def.rotation = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
            rig.world.add_obstacle(&def).unwrap();
        }
        rig.run(0.1);
        rig.world.overflows(|overflow| panic!("{overflow}"));
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..15 {
            let [from, to] = [(); 2].map(|()| plan.spot(&mut random));
            let route = rig.world.find_route(from, to, &BodyDef::default()).unwrap();
            ratios.extend(plan.judge(from, to, &route, seed));
        }
    }
    let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
    assert!(mean < 1.03, "{mean}");
}

#[test]
fn a_kerb_a_lintel_and_an_arch_close_nothing() {
    let mut rig = Plan::new(20.0, &TWO_DOORS).rig();
    let mut arch = Mesh::cuboid(Vec3::new(-0.2, 2.2, -1.2), Vec3::new(0.2, 2.5, 1.2)).unwrap();
    for z in [-1.2, 1.0] {
        arch.append(&Mesh::cuboid(Vec3::new(-0.2, 0.0, z), Vec3::new(0.2, 2.2, z + 0.2)).unwrap()).unwrap();
    }
    let slab = Shape::cuboid(Vec3::new(0.5, 0.1, 1.0)).unwrap();
    for (shape, y) in [(slab.clone(), 0.1), (slab, 2.1 + 0.2), (Shape::from_mesh(&arch).unwrap(), 0.0)] {
        let shape = rig.world.add_shape(shape);
        rig.world.add_obstacle(&ObstacleDef::new(shape, Vec3::Y * y)).unwrap();
    }
    send(&mut rig, at(-3.0, 0.0), at(3.0, 0.0));
    rig.run_until_all_arrive(5.0);
}

#[test]
fn a_dear_area_is_gone_round_if_that_costs_less() {
    let mut def = NavMeshDef::default();
    for (rect, area) in [
        ([-20.0, -20.0, -2.0, 20.0], 0),
        ([2.0, -20.0, 20.0, 20.0], 0),
        ([-2.0, -20.0, 2.0, 6.0], 1),
        ([-2.0, 6.0, 2.0, 20.0], 0),
    ] {
        def.push_polygon(&corners(rect, 0.0), area);
    }
    // Straight on is 12 + 4 × cost, and round is 21.
    for (count, cost, goes_round) in
        [(1, 1.5, false), (1, 4.0, true), (12, 4.0, true), (1, f32::INFINITY, true)]
    {
        let mut rig = Rig::open();
        rig.world.add_nav_mesh(&NavMesh::new(&def).unwrap()).unwrap();
        rig.world.set_area_cost(1, cost).unwrap();
        send_some(&mut rig, count, at(-8.0, 0.0), at(8.0, 0.0));
        rig.run(0.3);
        let path: Vec<_> = rig.world.path(rig.agents[0]).unwrap().collect();
        assert_eq!(
            path.iter().filter(|corner| corner.z >= 6.0).count(),
            2 * usize::from(goes_round),
            "{cost}: {path:?}"
        );
        rig.run_until_all_arrive(40.0);
    }
}

#[test]
fn a_streamed_piece_brings_its_ground_and_takes_it_away() {
    let mut rig = Rig::new(&WorldDef::default(), Level::default());
    let stream_in = |rig: &mut Rig, x: f32| {
        let slab = Mesh::cuboid(Vec3::new(x, -1.0, -5.0), Vec3::new(x + 10.0, 0.0, 5.0)).unwrap();
        let piece = rig.world.add_piece(Piece::new(&slab, u32::MAX)).unwrap();
        let mut def = NavMeshDef::default();
        def.push_polygon(&corners([x, -4.7, x + 10.0, 4.7], 0.0), 0);
        rig.world.add_piece_nav_mesh(piece, &NavMesh::new(&def).unwrap()).unwrap();
        piece
    };
    let [_, middle, _] = [0.0, 10.0, 20.0].map(|x| stream_in(&mut rig, x));
    let agent = send(&mut rig, at(2.0, 0.0), at(28.0, 0.0));
    rig.run(1.0);
    rig.world.remove_piece(middle).unwrap();
    rig.run(10.0);
    assert_eq!((rig.world.nav_meshes().len(), rig.count(Unreachable)), (2, 1));
    assert!(rig.feet(agent).distance(at(10.0, 0.0)) < 0.4, "{}", rig.feet(agent));
    stream_in(&mut rig, 10.0);
    rig.run_until_all_arrive(30.0);
    assert_eq!(rig.count(Stuck), 0);
}
