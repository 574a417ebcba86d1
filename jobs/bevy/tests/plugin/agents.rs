//! Agents and their parts.

use crate::*;

#[test]
fn a_walker_is_drawn_smoothly_faces_its_way_and_arrives() {
    let mut app = app();
    let walker = app.world_mut().spawn((Agent::default(), Body::default(), Path(vec![Vec3::X * 3.0]))).id();
    let transform = |app: &App| *app.world().get::<Transform>(walker).unwrap();
    assert_eq!(run::<MovementMessage>(&mut app, 40), []);
    for _ in 0..16 {
        let before = transform(&app).translation.x;
        app.update();
        assert!((transform(&app).translation.x - before - 1.5 / 256.0).abs() < 1e-3);
    }
    assert!(transform(&app).forward().distance(Vec3::X) < 1e-3);
    let messages = run::<MovementMessage>(&mut app, 128);
    assert_eq!(
        messages.iter().map(|it| (it.entity, it.kind)).collect::<Vec<_>>(),
        [(walker, MovementEventKind::Arrived)]
    );
    assert!(transform(&app).translation.distance(Vec3::X * 3.0) < 0.01);
}

#[test]
fn sight_follows_transforms_parts_and_despawns() {
    let mut app = app();
    let guard = app.world_mut().spawn((Agent::default(), Perceiver::default())).id();
    let thief = || (Agent { faction: Faction(1) }, Target::default(), Transform::from_xyz(0.0, 0.0, -5.0));
    let first = app.world_mut().spawn(thief()).id();
    let next = |app: &mut App| -> Vec<_> {
        let messages = run::<SightMessage>(app, 14);
        assert!(messages.iter().all(|message| message.observer == guard));
        messages.iter().map(|message| (message.target, message.kind)).collect()
    };
    assert_eq!(next(&mut app), [(first, SightEventKind::Seen)]);
    app.world_mut().get_mut::<Transform>(first).unwrap().translation.z = 5.0;
    assert_eq!(next(&mut app), [(first, SightEventKind::Lost(LostReason::OutOfCone))]);
    app.world_mut().get_mut::<Transform>(guard).unwrap().look_to(Vec3::Z, Vec3::Y);
    assert_eq!(next(&mut app), [(first, SightEventKind::Seen)]);

    // The newcomer takes the slot, behind the guard. The message must still name the old entity.
    app.world_mut().despawn(first);
    let second = app.world_mut().spawn(thief()).id();
    assert_eq!(next(&mut app), [(first, SightEventKind::Lost(LostReason::Despawned))]);
    app.world_mut().entity_mut(guard).remove::<Perceiver>();
    app.world_mut().get_mut::<Transform>(second).unwrap().translation.z = 5.0;
    assert_eq!(next(&mut app), []);
    app.world_mut().entity_mut(second).remove::<Agent>();
    app.update();
    assert_eq!(
        (app.world().resource::<Throng>().agent_count(), app.world().get::<AgentHandle>(second)),
        (1, None)
    );
}

#[test]
fn a_target_in_the_dark_is_not_seen_and_a_stone_is_heard() {
    let mut app = app();
    app.world_mut().spawn((Agent::default(), Perceiver::default()));
    let thief = (Agent { faction: Faction(1) }, Target::default(), Transform::from_xyz(0.0, 0.0, -20.0));
    let thief = app.world_mut().spawn((thief, VisibilityFactor(0.5))).id();
    let next = |app: &mut App| -> Vec<_> {
        run::<SightMessage>(app, 14).iter().map(|it| (it.target, it.kind)).collect()
    };
    assert_eq!(next(&mut app), []);
    app.world_mut().entity_mut(thief).remove::<VisibilityFactor>();
    assert_eq!(next(&mut app), [(thief, SightEventKind::Seen)]);
    app.world_mut().resource_mut::<Throng>().report_noise(throng::AgentId::NONE, Vec3::X, 5.0).unwrap();
    assert_eq!(next(&mut app), [(Entity::PLACEHOLDER, SightEventKind::Heard)]);
}

#[test]
fn a_bad_component_is_reported_with_its_entity_and_the_rest_go_on() {
    let mut app = app();
    let bad = app.world_mut().spawn((Agent::default(), Body(BodyDef::default().size(-1.0, 1.8)))).id();
    let good = app.world_mut().spawn((Agent::default(), Body::default(), DesiredVelocity(Vec3::Z))).id();
    let refusals = run::<Refused>(&mut app, 64);
    assert_eq!(refusals.iter().map(|refusal| refusal.entity).collect::<Vec<_>>(), [Some(bad)]);
    assert!(refusals[0].error.to_string().contains("radius"));
    assert!(app.world().get::<Transform>(good).unwrap().translation.z > 0.9);
}

#[test]
fn a_thousand_viewers_all_count() {
    let mut app = app();
    for x in 0..1000 {
        app.world_mut().spawn((bevy_throng::Viewer, Transform::from_xyz(x as f32 * 10.0, 0.0, 0.0)));
    }
    app.world_mut().spawn((Agent::default(), Transform::from_xyz(7770.0, 0.0, 3.0)));
    run::<MovementMessage>(&mut app, 2);
    let throng = app.world().resource::<Throng>();
    assert_eq!((throng.viewers().len(), throng.lod(throng.agent_ids()[0]).unwrap().distance), (1000, 3.0));
}

/// Each order of the numbers below `count`.
fn permutations(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![vec![]], |shorter, new| {
        let insertions = |order: &Vec<usize>| {
            (0..=order.len()).map(|at| [&order[..at], &[new], &order[at..]].concat()).collect::<Vec<_>>()
        };
        shorter.iter().flat_map(insertions).collect()
    })
}

#[test]
fn the_order_in_which_components_arrive_does_not_matter() {
    let goal = Vec3::new(1.0, 0.0, 0.5);
    for steps_between in [0, 2] {
        let mut app = app();
        let orders = permutations(5);
        let place = |index: usize| Vec3::Z * 5.0 * index as f32;
        let entities: Vec<_> =
            (0..orders.len()).map(|n| spawn(&mut app, Transform::from_translation(place(n)))).collect();
        for turn in 0..5 {
            for (index, order) in orders.iter().enumerate() {
                let mut entity = app.world_mut().entity_mut(entities[index]);
                match order[turn] {
                    0 => entity.insert(Agent::default()),
                    1 => entity.insert(Body::default()),
                    2 => entity.insert(Path(vec![place(index) + goal])),
                    3 => entity.insert(Target::default()),
                    _ => entity.insert(VisibilityFactor(0.25)),
                };
            }
            assert_eq!(run::<Refused>(&mut app, steps_between), []);
        }
        assert_eq!(run::<Refused>(&mut app, 90), []);
        for (index, &entity) in entities.iter().enumerate() {
            assert_near(position(&app, entity), place(index) + goal, 0.02);
            assert_eq!(throng(&app).visibility(agent(&app, entity)), Ok(0.25), "{:?}", orders[index]);
        }
    }
}

#[test]
fn archetypes_do_not_change_the_hash() {
    #[derive(Component)]
    struct Hat;
    let hash = |has_hat: fn(usize) -> bool| {
        let mut app = app();
        let crowd: Vec<_> =
            (0..30).map(|n| walker(&mut app, Vec3::X * n as f32, Path(vec![Vec3::Z * 5.0]))).collect();
        for round in 0..3 {
            for (_, &entity) in crowd.iter().enumerate().filter(|(index, _)| has_hat(index + round)) {
                insert(&mut app, entity, Hat);
            }
            steps(&mut app, 10);
            for &entity in &crowd {
                app.world_mut().entity_mut(entity).insert(Path(vec![Vec3::X * round as f32, Vec3::Z]));
            }
        }
        throng(&app).state_hash()
    };
    assert_eq!(hash(|_| false), hash(|index| index % 4 == 1));
}

#[test]
fn a_mended_component_is_taken() {
    let mut app = app();
    let bad_body = walker(&mut app, Vec3::ZERO, DesiredVelocity(Vec3::X));
    app.world_mut().get_mut::<Body>(bad_body).unwrap().0.radius = -1.0;
    let nowhere = walker(&mut app, Vec3::NAN, DesiredVelocity(Vec3::X));
    let refusals = run::<Refused>(&mut app, 8);
    assert_eq!(refusals.iter().map(|it| it.entity).collect::<Vec<_>>(), [Some(bad_body), Some(nowhere)]);

    app.world_mut().get_mut::<Body>(bad_body).unwrap().0.radius = 0.4;
    app.world_mut().get_mut::<Transform>(nowhere).unwrap().translation = Vec3::Z * 9.0;
    assert_eq!(run::<Refused>(&mut app, 64), []);
    assert_near(position(&app, bad_body), Vec3::X * 0.95, 0.05);
    assert_near(position(&app, nowhere), Vec3::new(0.95, 0.0, 9.0), 0.05);
}

#[test]
fn an_inspector_can_edit_parts_and_settings() {
    use bevy_ecs::reflect::AppTypeRegistry;
    use bevy_reflect::GetPath;
    let mut app = app();
    let entity = walker(&mut app, Vec3::ZERO, (Perceiver::default(), Target::default()));
    steps(&mut app, 1);
    let registry = app.world().resource::<AppTypeRegistry>().clone();
    fn edit<T: bevy_reflect::Reflect>(
        app: &mut App,
        registry: &AppTypeRegistry,
        entity: Entity,
        path: &str,
        value: T,
    ) {
        let (name, path) = path.split_at(path.find('.').unwrap());
        let registry = registry.read();
        let component = registry.get_with_short_type_path(name).unwrap().data::<ReflectComponent>().unwrap();
        let mut entity = app.world_mut().entity_mut(entity);
        *component.reflect_mut(&mut entity).unwrap().path_mut::<T>(path).unwrap() = value;
    }
    edit(&mut app, &registry, entity, "Body.0.speed", 4.0f32);
    edit(&mut app, &registry, entity, "Perceiver.0.range", 12.0f32);
    edit(&mut app, &registry, entity, "Agent.faction.0", 3u8);
    *app.world_mut().resource_mut::<ThrongSettings>().path_mut(".move_budget").unwrap() = Some(77u32);
    steps(&mut app, 1);
    let id = agent(&app, entity);
    assert_eq!(throng(&app).body(id).unwrap().speed, 4.0);
    assert_eq!(throng(&app).sight(id).unwrap().range, 12.0);
    assert_eq!(throng(&app).faction(id), Ok(Faction(3)));
    assert_eq!(throng(&app).move_budget(), Some(77));

    edit(&mut app, &registry, entity, "Target.0.points.len", 9usize);
    assert!(run::<Refused>(&mut app, 1)[0].error.to_string().contains("target.points"));
}

#[test]
fn settings_are_live_and_leave_direct_calls_alone() {
    let mut app = app();
    let entity = walker(&mut app, Vec3::ZERO, DesiredVelocity(Vec3::X));
    let mut settings = app.world_mut().resource_mut::<ThrongSettings>();
    settings.wants_to_see = vec![(Faction(2), Faction(3))];
    settings.sight_budget = Some(throng::SightBudget::RaysPerFrame(500));
    settings.area_costs = vec![(4, 9.0), (5, f32::NAN)];
    assert_eq!(run::<Refused>(&mut app, 20).len(), 1);
    let state = |app: &App| {
        let throng = throng(app);
        assert!(throng.wants_to_see(Faction(0), Faction(1)));
        (throng.wants_to_see(Faction(2), Faction(3)), throng.sight_budget(), throng.area_cost(4).unwrap())
    };
    assert_eq!(state(&app), (true, throng::SightBudget::RaysPerFrame(500), 9.0));

    *app.world_mut().resource_mut() = ThrongSettings { paused: true, ..ThrongSettings::default() };
    let before = translation(&app, entity);
    for _ in 0..40 {
        app.update();
        assert_eq!(translation(&app, entity), before);
    }
    assert_eq!(state(&app), (false, throng::SightBudget::default(), 1.0));
}

#[test]
fn observers_hear_what_the_messages_say() {
    #[derive(Resource, Default)]
    struct Heard(Vec<SightMessage>, Vec<Entity>);
    let mut app = app();
    app.init_resource::<Heard>();
    app.add_observer(|event: On<SightMessage>, mut heard: ResMut<Heard>| heard.0.push(*event));
    spawn(&mut app, (Agent::default(), Perceiver::default()));
    let thief = walker(&mut app, Vec3::NEG_Z * 2.0, Path(vec![Vec3::X * 2.0]));
    insert(&mut app, thief, (Agent { faction: Faction(1) }, Target::default()));
    walker(&mut app, Vec3::X * 9.0, Path(vec![Vec3::X * 10.0]));
    app.world_mut().entity_mut(thief).observe(|event: On<MovementMessage>, mut heard: ResMut<Heard>| {
        heard.1.push(event.entity);
    });
    let messages = run::<SightMessage>(&mut app, 160);
    assert_eq!(messages.len(), 2, "seen, and then lost to one side");
    assert_eq!(app.world().resource::<Heard>().0, messages);
    assert_eq!(app.world().resource::<Heard>().1, [thief]);
}

#[test]
fn it_steps_in_a_schedule_of_the_games_with_the_games_physics() {
    struct Fog;
    impl throng::RayPhysics for Fog {
        fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<throng::RayHit>]) {
            for (ray, hit) in rays.iter().zip(hits) {
                let is_far = ray.from.distance(ray.to) > 6.0;
                *hit = is_far.then(|| throng::RayHit::new(ray, 0.5, Vec3::Z, throng::Surface::Host(0)));
            }
        }
    }
    let step = |mut step: ThrongStep| step.run(throng::HostPhysics::default().rays(&Fog));
    let mut app = App::new();
    // Before the plugin is there to notice.
    let guard = spawn(&mut app, (Agent::default(), Perceiver::default()));
    let thief = walker(&mut app, Vec3::NEG_Z * 9.0, (Target::default(), DesiredVelocity(Vec3::Z * 2.0)));
    app.add_plugins((TimePlugin, ThrongPlugin::default().in_schedule(PostUpdate).with_own_step()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(50)))
        .add_systems(PostUpdate, step.in_set(ThrongSystems::Simulate));
    app.world_mut().resource_mut::<ThrongSettings>().wants_to_see.push((Faction(0), Faction(0)));
    for _ in 0..=20 {
        app.update();
    }
    assert!((throng(&app).time() - 1.0).abs() < 1e-6);
    assert_near(translation(&app, thief), position(&app, thief), 1e-4);
    assert!(!ask(&mut app, move |crowd| crowd.sees(guard, thief)));
    for _ in 0..20 {
        app.update();
    }
    assert!(ask(&mut app, move |crowd| crowd.sees(guard, thief)));
}
