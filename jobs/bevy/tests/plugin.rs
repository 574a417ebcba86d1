//! The plugin, driven as a game would drive it.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_throng::throng::{BodyDef, Faction, LostReason, MovementEventKind, SightEventKind, Vec3, WorldDef};
use bevy_throng::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;

/// Four updates for each fixed step, and room for one agent, so that the world has to grow.
fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, ThrongPlugin::new(WorldDef::with_capacity(1))))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 256));
    app.world_mut().resource_mut::<Throng>().set_wants_to_see(Faction(0), Faction(1), true).unwrap();
    app
}

/// Runs for `steps` fixed steps, and returns the messages.
fn run<M: Message>(app: &mut App, steps: u32) -> Vec<M> {
    let mut messages = Vec::new();
    for _ in 0..4 * steps {
        app.update();
        messages.extend(app.world_mut().resource_mut::<Messages<M>>().drain());
    }
    messages
}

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
