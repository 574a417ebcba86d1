//! Bodies that are given only a goal.

use throng::MovementEventKind::{Arrived, Stuck, Unreachable};
use throng::{AgentDef, BodyDef, Error, NavMesh, RouteStatus, Vec3, WorldDef};

use crate::plan::{Plan, Rect, send, send_some};
use crate::rig::{DT, Rig, at};

/// Open towards -x.
const POCKET: [Rect; 3] = [[4.0, -8.0, 4.2, 8.0], [-4.0, -8.2, 4.2, -8.0], [-4.0, 8.0, 4.2, 8.2]];
const ROOM: [Rect; 4] =
    [[4.0, -4.0, 4.2, 4.0], [12.0, -4.0, 12.2, 4.0], [4.0, -4.2, 12.2, -4.0], [4.0, 4.0, 12.2, 4.2]];

fn status(rig: &Rig, agent: usize) -> RouteStatus {
    rig.world.route_state(rig.agents[agent]).unwrap().unwrap().status
}

fn metres_until_all_arrive(rig: &mut Rig) -> f32 {
    let mut walked = 0.0;
    let mut last = rig.all_feet();
    rig.run_until(120.0, |rig| {
        let feet = rig.all_feet();
        walked += feet.iter().zip(&last).map(|(a, b)| a.distance(*b)).sum::<f32>();
        last = feet;
        rig.count(Arrived) == rig.agents.len()
    });
    walked
}

#[test]
fn one_walks_the_shortest_way_in_any_tier_and_on_any_budget() {
    let plan = Plan::new(20.0, &POCKET);
    let [from, goal] = [at(2.0, 1.0), at(8.0, 0.0)];
    for (tier, budget) in [(0, 8192), (3, 8192), (0, 64)] {
        let mut def = WorldDef::default();
        def.routes.search_budget = budget;
        let mut rig = plan.rig_with(&def);
        let agent = send(&mut rig, from, goal);
        rig.pin_all(tier);
        assert_eq!(status(&rig, 0), RouteStatus::Searching);
        let ratio = metres_until_all_arrive(&mut rig) / plan.shortest(from, goal).unwrap();
        assert!((ratio - 1.0).abs() < 0.03, "{ratio}");
        assert!(rig.feet(agent).distance(goal) < 0.01);
        rig.run(2.0);
        assert_eq!((status(&rig, 0), rig.events.len()), (RouteStatus::Arrived, 1));
    }
}

#[test]
fn a_crowd_with_goals_of_its_own_arrives() {
    let plan = Plan::random(3, 24.0, 40);
    let mut rig = plan.rig();
    let mut random = fastrand::Rng::with_seed(3);
    let mut goals: Vec<Vec3> = Vec::new();
    while goals.len() < 80 {
        let [from, goal] = [(); 2].map(|()| plan.spot(&mut random));
        let is_apart = |point: Vec3, others: &[Vec3]| others.iter().all(|other| other.distance(point) > 1.0);
        if is_apart(from, &rig.all_feet()) && is_apart(goal, &goals) && plan.shortest(from, goal).is_some() {
            send(&mut rig, from, goal);
            goals.push(goal);
        }
    }
    rig.run_until_all_arrive(120.0);
    rig.run(5.0);
    assert_eq!(rig.count(Unreachable), 0);
    rig.all_feet()
        .iter()
        .zip(goals)
        .for_each(|(feet, goal)| assert!(feet.distance(goal) < 1.0, "{feet} for {goal}"));
}

#[test]
fn many_with_one_goal_share_a_field_and_gather_there() {
    let plan = Plan::new(20.0, &POCKET);
    let mut rig = plan.rig();
    let goal = at(12.0, 0.0);
    (0..5).for_each(|column| send_some(&mut rig, 12, at(-2.0 + column as f32, -6.0), goal));
    let mut searches = 0;
    rig.run_until(90.0, |rig| {
        searches += rig.world.route_stats().searches;
        assert!(rig.world.route_stats().fields <= 1);
        rig.count(Arrived) == 60
    });
    assert_eq!(searches, 0);
    assert!(rig.all_feet().iter().all(|feet| feet.distance(goal) < 5.0));
}

#[test]
fn a_field_leads_by_about_the_shortest_way() {
    let plan = Plan::random(5, 40.0, 120);
    let mut random = fastrand::Rng::with_seed(5);
    let mut rig = plan.rig();
    let goal = plan.spot(&mut random);
    let mut ghost = BodyDef::default();
    ghost.collides_with = 0;
    let starts = std::iter::repeat_with(|| plan.spot(&mut random))
        .filter_map(|from| Some((from, plan.shortest(from, goal)?)));
    let mut shortest = 0.0;
    for (from, metres) in starts.take(12) {
        let agent = rig.add(from, ghost);
        rig.world.set_goal(agent, goal).unwrap();
        shortest += metres;
    }
    let walked = metres_until_all_arrive(&mut rig);
    assert!(walked < 1.03 * shortest, "{walked} for {shortest}");
}

#[test]
fn with_no_way_in_they_say_so_once_and_wait_as_near_as_they_can() {
    for count in [1, 12] {
        let mut rig = Plan::new(20.0, &ROOM).rig();
        send_some(&mut rig, count, at(-10.0, -5.0), at(10.0, 0.0));
        rig.run(0.5);
        assert_eq!((rig.count(Unreachable), status(&rig, 0)), (count, RouteStatus::Unreachable));
        rig.run(45.0);
        let resting = rig.all_feet();
        rig.run(5.0);
        assert_eq!(rig.all_feet(), resting);
        assert_eq!([Unreachable, Arrived].map(|kind| rig.count(kind)), [count, 0]);
        let misses = resting.iter().map(|feet| feet.distance(at(12.5, 0.0)));
        assert!(
            misses.clone().any(|miss| miss < 0.35) && misses.clone().all(|miss| miss < 0.7 * count as f32),
            "{resting:?}"
        );
    }
}

#[test]
fn a_goal_by_a_wall_is_reached_and_one_just_behind_it_is_not() {
    for (x, event) in [(3.8, Arrived), (4.3, Unreachable)] {
        let mut rig = Plan::new(20.0, &ROOM).rig();
        let agent = send(&mut rig, at(0.0, 2.0), at(x, 0.0));
        rig.run(10.0);
        let events: Vec<_> =
            rig.events.iter().map(|(_, event)| event.kind).filter(|&kind| kind != Stuck).collect();
        assert_eq!(events, [event]);
        assert!(rig.feet(agent).distance(at(3.7, 0.0)) < 0.2, "{}", rig.feet(agent));
    }
}

#[test]
fn one_that_is_thrown_or_moved_off_its_route_finds_another() {
    for is_thrown in [false, true] {
        let mut rig = Plan::new(20.0, &POCKET).rig();
        let agent = send(&mut rig, at(-8.0, 9.0), at(10.0, 9.0));
        rig.run(1.0);
        if is_thrown {
            rig.world.add_impulse(agent, Vec3::new(2.0, 6.0, -5.0)).unwrap();
            rig.run(2.0);
            assert!(rig.feet(agent).z < 4.0);
        } else {
            rig.world.set_position(agent, at(3.0, 0.0)).unwrap();
        }
        rig.run_until_all_arrive(30.0);
        assert_eq!(rig.count(Stuck), 0);
    }
}

#[test]
fn followers_keep_up_with_one_who_runs_round_walls_and_leave_him_room() {
    for count in [1, 12] {
        let mut rig = Plan::new(20.0, &POCKET).rig();
        let runner =
            rig.walker(at(8.0, 0.0), &[at(8.0, 12.0), at(-10.0, 12.0), at(-10.0, -12.0), at(12.0, -12.0)]);
        rig.world.set_speed(runner, 4.0).unwrap();
        let horde: Vec<_> =
            (0..count).map(|row| rig.add(at(2.0, row as f32 - 6.0), BodyDef::default())).collect();
        rig.world.follow_each(&horde, &vec![runner; count]).unwrap();
        rig.run(70.0);
        assert!(rig.feet(runner).distance(at(12.0, -12.0)) < 0.3, "{}", rig.feet(runner));
        let gaps = horde.iter().map(|&agent| rig.feet(agent).distance(rig.feet(runner)));
        assert!(
            gaps.clone().any(|gap| gap < 0.9) && gaps.clone().all(|gap| gap < 3.0),
            "{:?}",
            rig.all_feet()
        );
        assert!((1..=count).all(|agent| status(&rig, agent) == RouteStatus::Arrived));
        assert_eq!(rig.count(Unreachable), 0);

        rig.world.set_position(runner, at(0.0, 0.0)).unwrap();
        rig.run_until(120.0, |rig| horde.iter().all(|&agent| rig.feet(agent).length() < 3.0));
        rig.world.despawn(rig.agents.remove(0)).unwrap();
        rig.run(1.0);
        assert_eq!(rig.count(Unreachable), count);
        assert!(horde.iter().all(|&agent| rig.world.route_state(agent) == Ok(None)));
    }
}

#[test]
fn followers_rest_and_move_up_as_those_in_front_go() {
    let mut rig = Plan::new(20.0, &[]).rig();
    let target = rig.add(Vec3::ZERO, BodyDef::host_moved());
    for index in 0..40 {
        let agent = rig.add(at(6.0 + (index / 8) as f32, (index % 8) as f32), BodyDef::default());
        rig.world.follow(agent, target).unwrap();
    }
    rig.run(40.0);
    let resting = rig.all_feet();
    rig.run(3.0);
    assert_eq!(rig.all_feet(), resting);
    while rig.agents.len() > 1 {
        let (near, far) =
            rig.agents[1..].iter().partition::<Vec<_>, _>(|&&agent| rig.feet(agent).length() < 1.3);
        assert!(!near.is_empty(), "{:?}", rig.all_feet());
        near.into_iter().for_each(|agent| rig.world.despawn(agent).unwrap());
        rig.agents = [vec![target], far].concat();
        rig.run(4.0);
    }
}

#[test]
fn a_goal_that_is_set_in_every_frame_is_reached_once() {
    let mut rig = Plan::new(20.0, &POCKET).rig();
    let agent = rig.add(at(2.0, 1.0), BodyDef::default());
    for frame in 0..2400 {
        let drift = (frame as f32 * DT).min(8.0);
        rig.world.set_goal(agent, at(8.0 + drift, 0.0)).unwrap();
        rig.step(DT);
    }
    assert!(rig.feet(agent).distance(at(16.0, 0.0)) < 0.11);
    assert_eq!(rig.events.iter().map(|(_, event)| event.kind).collect::<Vec<_>>(), [Arrived]);
}

#[test]
fn any_other_order_ends_a_route() {
    let mut rig = Plan::new(20.0, &POCKET).rig();
    send_some(&mut rig, 3, at(-10.0, 0.0), at(10.0, 0.0));
    rig.run(1.0);
    let [stopped, steered, sent] = rig.agents[..].try_into().unwrap();
    rig.world.stop(stopped).unwrap();
    rig.world.set_desired_velocity(steered, Vec3::NEG_X).unwrap();
    rig.world.set_path(sent, &[at(-10.0, 8.0)]).unwrap();
    assert!(rig.agents.iter().all(|&agent| rig.world.route_state(agent) == Ok(None)));
    rig.run(8.0);
    assert!(
        rig.feet(stopped).x < -8.0
            && rig.feet(steered).x < -15.0
            && rig.feet(sent).distance(at(-10.0, 8.0)) < 0.01
    );
}

#[test]
fn a_wide_body_goes_round_by_its_own_mesh() {
    let plan = Plan::new(20.0, &[[0.0, -12.0, 0.2, -0.5], [0.0, 0.5, 0.2, 12.0]]);
    let mut rig = plan.rig();
    rig.world.add_nav_mesh(&NavMesh::new(&plan.def(1.0)).unwrap()).unwrap();
    let small = send(&mut rig, at(-3.0, 0.0), at(3.0, 0.0));
    let wide = rig.add(at(-6.0, 1.0), BodyDef::default().size(0.8, 1.8));
    rig.world.set_goal(wide, at(6.0, 1.0)).unwrap();
    rig.run_until_all_arrive(30.0);
    assert!(rig.times(small, Arrived)[0] < 5.0 && rig.times(wide, Arrived)[0] > 16.0);
}

#[test]
fn bad_goals_are_refused() {
    let mut bare = Rig::open();
    let agent = bare.add(Vec3::ZERO, BodyDef::default());
    assert_eq!(bare.world.set_goal(agent, Vec3::X), Err(Error::NoNavMesh));

    let mut rig = Plan::new(20.0, &[]).rig();
    let agent = rig.add(Vec3::ZERO, BodyDef::default());
    let bodiless = rig.world.spawn(&AgentDef::at(Vec3::X * 5.0)).unwrap();
    let before = rig.world.state_hash();
    assert_eq!(rig.world.follow(agent, agent), Err(Error::FollowsItself(agent)));
    assert!(matches!(rig.world.set_goal(agent, Vec3::NAN), Err(Error::InvalidValue { field: "goal", .. })));
    assert!(matches!(rig.world.set_goal(bodiless, Vec3::X), Err(Error::MissingPart { .. })));
    assert!(rig.world.set_area_cost(64, 1.0).is_err() && rig.world.set_area_cost(0, 0.0).is_err());
    assert_eq!(rig.world.state_hash(), before);
    rig.world.follow(agent, bodiless).unwrap();
    rig.run_until_all_arrive(5.0);
}
