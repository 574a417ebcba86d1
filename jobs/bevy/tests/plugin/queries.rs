//! Questions by entity.

use bevy_throng::QueryError;

use crate::*;

#[test]
fn searches_agree_with_a_scan_of_the_transforms() {
    let mut app = app();
    let feet = |n: u32| Vec3::new((n % 12) as f32 * 1.1, 0.0, (n / 12) as f32 * 1.3);
    let crowd: Vec<_> = (0..144).map(|n| spawn(&mut app, thief(feet(n)))).collect();
    steps(&mut app, 1);
    let centre = Vec3::new(5.03, 0.0, 6.21);
    let distance = |entity: &Entity| translation(&app, *entity).distance(centre);
    let mut expected: Vec<_> = crowd.iter().copied().filter(|entity| distance(entity) < 5.0).collect();
    expected.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    assert!(expected.len() > 32, "more than the first try has room for");

    let search = Search::sphere(centre, 5.0);
    let found = ask(&mut app, |crowd| crowd.within(&search).unwrap());
    assert_eq!(found.iter().map(|&(entity, _)| entity).collect::<Vec<_>>(), expected);
    app.world_mut().despawn(expected[0]);
    let next = ask(&mut app, |crowd| crowd.nearest(&search.filter(crowd.ignoring(Filter::ALL, expected[1]))));
    assert_eq!(next.unwrap().unwrap().0, expected[2]);
}

#[test]
fn shots_contacts_and_knowledge_name_entities() {
    let mut app = yard();
    let guard = walker(&mut app, Vec3::ZERO, Perceiver::default());
    let enemy = spawn(&mut app, (thief(Vec3::NEG_Z * 0.61), Body(BodyDef::host_moved())));
    let door = spawn(&mut app, (Obstacle::cuboid(0.2, 3.0, 2.0), Transform::from_xyz(4.0, 1.5, 0.0)));
    steps(&mut app, 64);
    ask(&mut app, |crowd| {
        let shoot = |direction: Vec3| {
            let ray = Ray::new(Vec3::Y, Vec3::Y + direction * 9.0);
            crowd.cast_ray(&ray, crowd.ignoring(Filter::ALL, guard)).unwrap().map(|hit| hit.entity)
        };
        assert_eq!(
            [Vec3::NEG_Z, Vec3::X, Vec3::NEG_Y, Vec3::Z].map(shoot),
            [Some(Some(enemy)), Some(Some(door)), Some(None), None]
        );
        let sweep = throng::controller::CapsuleSweep::new(Vec3::new(-3.0, 0.1, 0.4), Vec3::X * 5.0, 0.2, 1.0);
        assert_eq!(crowd.sweep(&sweep, Filter::ALL).unwrap().unwrap().entity, Some(guard));
        assert_eq!(crowd.touching(guard, Filter::ALL).unwrap()[0].0, enemy);
        assert!(crowd.sees(guard, enemy) && !crowd.sees(enemy, guard));
        assert_eq!(crowd.memories(guard).unwrap().map(|it| it.0).collect::<Vec<_>>(), [enemy]);
        assert_eq!(crowd.threats(Faction(0)).unwrap().map(|it| it.0).collect::<Vec<_>>(), [enemy]);
        assert_eq!(crowd.velocity(door), Err(QueryError::NoAgent(door)));
    });
}
