//! `explain_movement` names what the scene has put in a walker's way.

use throng::{Activity, Barrier, BodyDef, ObstacleDef, Shape, Surface, Vec3, WorldDef};

use crate::rig::{Rig, at, yard};

/// One body wide, along x.
fn corridor() -> Rig {
    let walls = [[[-9.0, 0.0, 0.35], [9.0, 3.0, 1.0]], [[-9.0, 0.0, -1.0], [9.0, 3.0, -0.35]]];
    Rig::new(&WorldDef::default(), yard(&walls))
}

#[test]
fn a_free_walker_starts_walks_and_stands() {
    let mut rig = Rig::open();
    let walker = rig.walker(at(0.0, 0.0), &[at(3.0, 0.0)]);
    assert_eq!(rig.world.explain_movement(walker).unwrap().activity, Activity::Starting);
    rig.run(1.0);
    assert_eq!(rig.world.explain_movement(walker).unwrap().to_string(), "walking: 1.50 of 1.50 m/s");
    rig.run(3.0);
    assert_eq!(rig.world.explain_movement(walker).unwrap().activity, Activity::Standing);
}

#[test]
fn each_member_of_a_queue_is_held_up_by_the_one_ahead_and_the_first_by_the_door() {
    let mut rig = corridor();
    let slab = rig.world.add_shape(Shape::cuboid(Vec3::new(0.05, 1.0, 1.0)).unwrap());
    let door = rig.world.add_obstacle(&ObstacleDef::new(slab, Vec3::new(1.0, 1.0, 0.0))).unwrap();
    let queue = [0.0, -1.0, -2.0].map(|x| rig.add(at(x, 0.0), BodyDef::default()));
    queue.iter().for_each(|&agent| rig.world.set_desired_velocity(agent, Vec3::X).unwrap());
    let mut ghost = BodyDef::host_moved();
    ghost.collides_with = 0;
    rig.add(at(0.4, 0.0), ghost);
    rig.add(Vec3::new(0.4, 4.0, 0.0), BodyDef::host_moved());
    rig.run(5.0);

    let reasons = queue.map(|agent| rig.world.explain_movement(agent).unwrap());
    assert_eq!(reasons.map(|why| why.body), [None, Some(queue[0]), Some(queue[1])]);
    assert_eq!(reasons[0].barrier, Some(Barrier::Surface(Surface::Obstacle(door))));
    for why in reasons {
        assert!(why.activity == Activity::Stuck && why.progress < 0.2 && why.wanted_speed == 1.0, "{why}");
    }
}

#[test]
fn overlapping_bodies_name_each_other() {
    let mut rig = Rig::open();
    let pair = [0.0, 0.1].map(|x| rig.add(at(x, 0.0), BodyDef::default()));
    rig.add(at(-1.0, 0.0), BodyDef::default());
    rig.run(0.05);
    let reasons = pair.map(|agent| rig.world.explain_movement(agent).unwrap());
    assert_eq!(reasons.map(|why| why.activity), [Activity::Parting; 2]);
    assert_eq!(reasons.map(|why| why.body), [Some(pair[1]), Some(pair[0])]);
}

#[test]
fn neither_one_of_no_speed_nor_one_that_falls_is_said_to_have_no_order() {
    let mut rig = Rig::open();
    let mut body = BodyDef::default();
    body.speed = 0.0;
    let lame = rig.add(at(0.0, 0.0), body);
    rig.world.set_path(lame, &[at(3.0, 0.0)]).unwrap();
    let faller = rig.add(Vec3::new(5.0, 20.0, 0.0), BodyDef::default());
    let activities =
        |rig: &Rig| [lame, faller].map(|agent| rig.world.explain_movement(agent).unwrap().activity);
    rig.run(1.0);
    assert_eq!(activities(&rig), [Activity::NoSpeed, Activity::Falling]);
    rig.run(2.0);
    assert_eq!(activities(&rig), [Activity::NoSpeed, Activity::Standing]);
}
