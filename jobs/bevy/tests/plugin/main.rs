//! The plugin, driven as a game would drive it.

mod agents;
mod level;
mod obstacles;
mod orders;
mod queries;
mod sleep;
mod snapshots;
mod transforms;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_throng::prelude::*;
use bevy_throng::throng::{self, AgentId, LostReason, Quat, Ray, Vec3};
use bevy_throng::{AgentHandle, Refused, ThrongStep};
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;

/// Four updates for each fixed step, and room for one of everything, so that the world has to grow.
fn app() -> App {
    let mut def = WorldDef::with_capacity(1);
    def.capacity.obstacles = 1;
    def.capacity.cover_points = 1;
    let mut app = App::new();
    app.add_plugins((TimePlugin, ThrongPlugin::new(def)))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 256));
    throng_mut(&mut app).set_wants_to_see(Faction(0), Faction(1), true).unwrap();
    // This only starts the clock.
    app.update();
    app
}

/// With a floor of 40 m, and a navigation mesh on it.
fn yard() -> App {
    let mut app = app();
    let floor = throng::Mesh::cuboid(Vec3::new(-20.0, -1.0, -20.0), Vec3::new(20.0, 0.0, 20.0)).unwrap();
    let mut ground = throng::NavMeshDef::default();
    ground.push_polygon(
        &[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, z]| 19.0 * Vec3::new(x, 0.0, z)),
        0,
    );
    throng_mut(&mut app).set_level(throng::Level::new(&floor));
    throng_mut(&mut app).add_nav_mesh(&throng::NavMesh::new(&ground).unwrap()).unwrap();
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

/// The same, where nothing may be refused.
#[track_caller]
fn steps(app: &mut App, steps: u32) {
    assert_eq!(run::<Refused>(app, steps), []);
}

fn movements(app: &mut App, steps: u32) -> Vec<(Entity, MovementEventKind)> {
    run::<MovementMessage>(app, steps).iter().map(|it| (it.entity, it.kind)).collect()
}

fn throng(app: &App) -> &Throng {
    app.world().resource()
}

fn throng_mut(app: &mut App) -> Mut<'_, Throng> {
    app.world_mut().resource_mut()
}

fn ask<T>(app: &mut App, question: impl FnOnce(ThrongQuery) -> T) -> T {
    question(SystemState::<ThrongQuery>::new(app.world_mut()).get(app.world()).unwrap())
}

fn spawn(app: &mut App, bundle: impl Bundle) -> Entity {
    app.world_mut().spawn(bundle).id()
}

fn insert(app: &mut App, entity: Entity, bundle: impl Bundle) {
    app.world_mut().entity_mut(entity).insert(bundle);
}

fn remove<B: Bundle>(app: &mut App, entity: Entity) {
    app.world_mut().entity_mut(entity).remove::<B>();
}

fn walker(app: &mut App, feet: Vec3, more: impl Bundle) -> Entity {
    spawn(app, (Agent::default(), Body::default(), Transform::from_translation(feet), more))
}

fn thief(feet: Vec3) -> impl Bundle {
    (Agent { faction: Faction(1) }, Target::default(), Transform::from_translation(feet))
}

#[track_caller]
fn agent(app: &App, entity: Entity) -> AgentId {
    let id = app.world().get::<AgentHandle>(entity).expect("it has no agent").id();
    assert_eq!((throng(app).entity(id), throng(app).agent(entity)), (Some(entity), Some(id)));
    id
}

/// As simulated.
#[track_caller]
fn position(app: &App, entity: Entity) -> Vec3 {
    throng(app).position(agent(app, entity)).unwrap()
}

/// As drawn.
fn translation(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).unwrap().translation
}

fn place(app: &mut App, entity: Entity, translation: Vec3) {
    app.world_mut().get_mut::<Transform>(entity).unwrap().translation = translation;
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, metres: f32) {
    assert!(found.distance(expected) <= metres, "{found} is not within {metres} of {expected}");
}
