//! Paths, goals, following and cover.

use MovementEventKind::{Arrived, Unreachable};

use crate::*;

#[test]
fn swapping_one_order_for_another_works_either_way_round() {
    for removes_first in [false, true] {
        for steps_between in [0, 1] {
            let mut app = app();
            let entity = walker(&mut app, Vec3::ZERO, Path(vec![Vec3::X * 50.0]));
            steps(&mut app, 5);
            for is_removal in [removes_first, !removes_first] {
                match is_removal {
                    true => remove::<Path>(&mut app, entity),
                    false => insert(&mut app, entity, DesiredVelocity(Vec3::Z)),
                }
                steps(&mut app, steps_between);
            }
            steps(&mut app, 32);
            assert_near(throng(&app).velocity(agent(&app, entity)).unwrap(), Vec3::Z, 0.01);
            remove::<DesiredVelocity>(&mut app, entity);
            steps(&mut app, 32);
            assert_eq!(throng(&app).velocity(agent(&app, entity)), Ok(Vec3::ZERO));
        }
    }
}

#[test]
fn the_last_order_to_change_counts_even_within_one_step() {
    let mut app = app();
    let entity = walker(&mut app, Vec3::ZERO, Path(vec![Vec3::X * 50.0]));
    app.update();
    insert(&mut app, entity, DesiredVelocity(Vec3::Z));
    steps(&mut app, 32);
    assert_near(throng(&app).velocity(agent(&app, entity)).unwrap(), Vec3::Z, 0.01);
}

#[test]
fn a_goal_with_no_mesh_is_refused_once_and_walked_to_when_there_is_one() {
    let mut app = yard();
    let (id, mesh) = throng(&app).nav_meshes().map(|(id, mesh)| (id, mesh.clone())).next().unwrap();
    throng_mut(&mut app).remove_nav_mesh(id).unwrap();
    let entity = walker(&mut app, Vec3::ZERO, Goal(Vec3::X * 2.0));
    let errors: Vec<_> = run::<Refused>(&mut app, 10).into_iter().map(|it| it.error).collect();
    assert_eq!(errors, [throng::Error::NoNavMesh]);
    throng_mut(&mut app).add_nav_mesh(&mesh).unwrap();
    assert_eq!(movements(&mut app, 128), [(entity, Arrived)]);
    assert_near(position(&app, entity), Vec3::X * 2.0, 0.1);
}

#[test]
fn followers_keep_up_with_agents_and_with_plain_entities_until_those_go() {
    let mut app = yard();
    let leader = spawn(&mut app, Transform::from_xyz(3.0, 0.0, 0.0));
    let beacon = spawn(&mut app, Transform::from_xyz(3.0, 0.0, 8.0));
    let dog = walker(&mut app, Vec3::ZERO, Follow(leader));
    let moth = walker(&mut app, Vec3::Z * 8.0, Follow(beacon));
    insert(&mut app, leader, (Agent::default(), Body(BodyDef::host_moved())));
    assert_eq!(movements(&mut app, 192), [(dog, Arrived), (moth, Arrived)]);

    place(&mut app, leader, Vec3::X * 6.0);
    place(&mut app, beacon, Vec3::new(6.0, 0.0, 8.0));
    steps(&mut app, 256);
    // Two radii, and the gap that a follower leaves.
    assert_near(position(&app, dog), Vec3::X * (6.0 - 0.8), 0.15);
    assert_near(position(&app, moth), Vec3::new(6.0, 0.0, 8.0), 0.15);

    app.world_mut().despawn(leader);
    app.world_mut().despawn(beacon);
    let mut lost = movements(&mut app, 192);
    lost.sort_by_key(|&(entity, _)| entity != dog);
    assert_eq!(lost, [(dog, Unreachable), (moth, Unreachable)]);
}

#[test]
fn cover_is_found_taken_exposed_and_given_up_by_entity() {
    let mut app = yard();
    spawn(&mut app, (Obstacle::cuboid(4.0, 3.0, 0.4), Transform::from_xyz(4.0, 1.5, -2.0)));
    let open = spawn(&mut app, (CoverPoint, Transform::from_xyz(-1.0, 0.0, 0.0)));
    let hidden = spawn(&mut app, (CoverPoint, Transform::from_xyz(4.0, 0.0, -1.0)));
    let enemy = spawn(&mut app, thief(Vec3::NEG_Z * 10.0));
    let soldier = walker(&mut app, Vec3::ZERO, (Perceiver(SightDef::new(30.0, 360.0)), SeeksCover));
    let rival = walker(&mut app, Vec3::Z * 3.0, ());
    steps(&mut app, 64);
    let nearest = |app: &mut App, entity| {
        ask(app, |crowd| crowd.nearest_cover(entity, Stance::Crouched, 10.0).unwrap())
    };
    assert_eq!(nearest(&mut app, soldier), Some(hidden));
    let status = ask(&mut app, |crowd| crowd.cover_status(open, Faction(0), Stance::Crouched).unwrap());
    assert_eq!(status.validity, throng::Validity::Exposed);

    let order = TakeCover { point: hidden, stance: Stance::Crouched };
    insert(&mut app, soldier, order);
    assert_eq!(movements(&mut app, 256), [(soldier, Arrived)]);
    assert_near(position(&app, soldier), Vec3::new(4.0, 0.0, -1.0), 0.1);
    insert(&mut app, rival, order);
    assert!(matches!(
        run::<Refused>(&mut app, 2)[..],
        [Refused { error: throng::Error::CoverTaken { .. }, .. }]
    ));

    place(&mut app, enemy, Vec3::new(8.0, 0.0, 4.0));
    let news: Vec<_> =
        run::<CoverMessage>(&mut app, 64).iter().map(|it| (it.entity, it.point, it.threat)).collect();
    assert_eq!(news, [(soldier, Some(hidden), Some(enemy))]);

    let claimant =
        |app: &App| throng(app).cover(throng(app).cover_id(hidden).unwrap()).unwrap().claim.map(|it| it.0);
    place(&mut app, hidden, Vec3::new(3.0, 0.0, -1.0));
    steps(&mut app, 96);
    assert_eq!(claimant(&app), Some(agent(&app, soldier)));
    assert_near(position(&app, soldier), Vec3::new(3.0, 0.0, -1.0), 0.1);
    insert(&mut app, soldier, Goal(Vec3::ZERO));
    steps(&mut app, 1);
    assert_eq!(claimant(&app), None);
    app.world_mut().despawn(hidden);
    assert_eq!(throng(&app).cover_ids().len(), 1);
}

#[test]
fn a_refused_order_leaves_the_old_one_in_force() {
    let mut app = yard();
    let point = spawn(&mut app, (CoverPoint, Transform::from_xyz(0.0, 0.0, 9.0)));
    let hide = TakeCover { point, stance: Stance::Crouched };
    let hider = walker(&mut app, Vec3::Z * 9.0, hide);
    let runner = walker(&mut app, Vec3::ZERO, DesiredVelocity(Vec3::X));
    steps(&mut app, 5);
    insert(&mut app, hider, Goal(Vec3::NAN));
    insert(&mut app, runner, hide);
    assert_eq!(run::<Refused>(&mut app, 2).len(), 2);
    assert!(throng(&app).claimed_cover(agent(&app, hider)).unwrap().is_some());
    remove::<DesiredVelocity>(&mut app, runner);
    steps(&mut app, 100);
    assert_eq!(throng(&app).velocity(agent(&app, runner)), Ok(Vec3::ZERO));
}

#[test]
fn an_order_that_came_just_before_a_refused_one_counts_and_goes_on_tracking() {
    let mut app = yard();
    let marker = spawn(&mut app, Transform::from_xyz(3.0, 0.0, 0.0));
    let follower = walker(&mut app, Vec3::ZERO, Follow(marker));
    app.world_mut().increment_change_tick();
    insert(&mut app, follower, Path(vec![Vec3::NAN]));
    assert_eq!(run::<Refused>(&mut app, 2).len(), 1);
    insert(&mut app, follower, Follow(follower));
    assert_eq!(run::<Refused>(&mut app, 2).len(), 1);
    place(&mut app, marker, Vec3::X * -3.0);
    steps(&mut app, 300);
    assert_near(position(&app, follower), Vec3::X * -3.0, 0.3);
}
