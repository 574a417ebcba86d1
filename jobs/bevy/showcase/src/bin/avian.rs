//! A game whose physics is Avian: throng has no level, and Avian's colliders answer its rays and sweeps.
//!
//! A crate drops in front of a thief, who is walking up a step towards a guard. It hides him and stops him, until it is
//! taken away. There is no window: `cargo run --bin avian`.

use avian3d::collision::collider::contact_query::contact;
use avian3d::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_throng::ThrongStep;
use bevy_throng::prelude::*;
use bevy_throng::throng::controller::{CapsuleSweep, SweepHit, SweepPhysics};
use bevy_throng::throng::{HostPhysics, Ray, RayHit, RayPhysics, Surface};

/// Avian's layers serve as throng's. Agents' own colliders are on one that their sight and bodies leave out, since throng
/// collides agents with each other itself.
const SCENERY: u32 = 1;
const CHARACTERS: u32 = 2;

#[derive(SystemParam)]
struct Avian<'w, 's> {
    queries: SpatialQuery<'w, 's>,
    colliders:
        Query<'w, 's, (&'static Collider, &'static Position, &'static Rotation, &'static CollisionLayers)>,
    owners: Query<'w, 's, &'static ColliderOf>,
    bodies: Query<'w, 's, &'static RigidBody>,
}

impl Avian<'_, '_> {
    fn can_move(&self, collider: Entity) -> bool {
        self.owners
            .get(collider)
            .and_then(|owner| self.bodies.get(owner.body))
            .is_ok_and(|body| !body.is_static())
    }

    fn is_on(&self, collider: Entity, layers: u32) -> bool {
        self.colliders.get(collider).is_ok_and(|(.., own)| own.memberships.0 & layers != 0)
    }

    fn cast(&self, ray: &Ray) -> Option<RayHit> {
        let (direction, length) = Dir3::new_and_length(ray.to - ray.from).ok()?;
        let blocks = |collider| {
            self.is_on(collider, if self.can_move(collider) { ray.obstacle_layers } else { ray.level_layers })
        };
        let hit = self.queries.cast_ray_predicate(ray.from, direction, length, true, &default(), &blocks)?;
        Some(RayHit::new(ray, hit.distance / length, hit.normal, Surface::Host(hit.entity.to_bits())))
    }

    fn sweep(&self, sweep: &CapsuleSweep) -> Option<SweepHit> {
        let capsule = Collider::capsule(sweep.radius, 2.0 * sweep.half_segment());
        let centre = sweep.center();
        let blocks =
            |collider| self.is_on(collider, sweep.layers) && !(sweep.fixed_only && self.can_move(collider));

        // An overlap at the start comes before any contact, and a cast does not measure its depth.
        let near = self.queries.aabb_intersections_with_aabb(capsule.aabb(centre, Quat::IDENTITY, 0.0));
        let overlaps = near.into_iter().filter(|&entity| blocks(entity)).filter_map(|entity| {
            let (collider, position, rotation, _) = self.colliders.get(entity).ok()?;
            let contact =
                contact(collider, position.0, rotation.0, &capsule, centre, Quat::IDENTITY, 0.0).ok()??;
            (contact.penetration > 0.0).then(|| SweepHit {
                normal: rotation.0 * contact.local_normal1,
                fraction: 0.0,
                point: position.0 + rotation.0 * contact.local_point1,
                depth: contact.penetration,
                moving: self.can_move(entity).into(),
            })
        });
        overlaps.reduce(SweepHit::or_earlier).or_else(|| {
            let (direction, length) = Dir3::new_and_length(sweep.motion).ok()?;
            let config =
                ShapeCastConfig { max_distance: length, ignore_origin_penetration: true, ..default() };
            let hit = self.queries.cast_shape_predicate(
                &capsule,
                centre,
                Quat::IDENTITY,
                direction,
                &config,
                &default(),
                &blocks,
            )?;
            let moving = self.can_move(hit.entity).into();
            Some(SweepHit {
                normal: hit.normal1,
                fraction: hit.distance / length,
                point: hit.point1,
                depth: 0.0,
                moving,
            })
        })
    }
}

impl RayPhysics for Avian<'_, '_> {
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
        rays.iter().zip(hits).for_each(|(ray, hit)| *hit = self.cast(ray));
    }
}

impl SweepPhysics for Avian<'_, '_> {
    fn sweep_capsules(&self, sweeps: &[CapsuleSweep], hits: &mut [SweepHit]) {
        sweeps.iter().zip(hits).for_each(|(sweep, hit)| *hit = self.sweep(sweep).unwrap_or(SweepHit::MISS));
    }
}

fn step_crowd(mut step: ThrongStep, avian: Avian) {
    step.run(HostPhysics::default().rays(&avian).sweeps(&avian));
}

fn character(faction: Faction, place: Transform) -> impl Bundle {
    let mut body = BodyDef::default();
    body.layers = SCENERY;
    // A child, so that Avian does not write the agent's own transform.
    let collider = (
        RigidBody::Kinematic,
        Collider::capsule(0.3, 1.2),
        CollisionLayers::new(CHARACTERS, LayerMask::NONE),
    );
    (Agent { faction }, Body(body), place, children![(collider, Transform::from_xyz(0.0, 0.9, 0.0))])
}

fn main() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default()))
        // Straight after Avian's step, while its colliders are up to date.
        .add_plugins(ThrongPlugin::default().in_schedule(FixedPostUpdate).with_own_step())
        .configure_sets(FixedPostUpdate, ThrongSystems::Inputs.after(PhysicsSystems::Writeback))
        .add_systems(FixedPostUpdate, step_crowd.in_set(ThrongSystems::Simulate))
        .insert_resource(ThrongSettings { wants_to_see: vec![(Faction(0), Faction(1))], ..default() })
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();

    let world = app.world_mut();
    world.spawn((RigidBody::Static, Collider::cuboid(20.0, 1.0, 20.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    world.spawn((RigidBody::Static, Collider::cuboid(8.0, 0.25, 6.0), Transform::from_xyz(5.0, 0.125, 0.0)));
    let falling = (RigidBody::Dynamic, Collider::cuboid(1.0, 2.5, 3.0), Transform::from_xyz(3.0, 6.0, 0.0));
    let falling = world.spawn(falling).id();
    let mut eyes = SightDef::default();
    eyes.layers = SCENERY;
    let post = Transform::from_xyz(8.0, 0.25, 0.0).looking_to(Vec3::NEG_X, Vec3::Y);
    world.spawn((character(Faction(0), post), Perceiver(eyes)));
    let thief = character(Faction(1), Transform::from_xyz(-2.0, 0.0, 0.0));
    let thief = world.spawn((thief, Target::default(), Path(vec![Vec3::new(6.0, 0.25, 0.0)]))).id();

    let play = |app: &mut App, steps: u32| {
        let mut news = Vec::new();
        for _ in 0..steps {
            app.update();
            news.extend(
                app.world_mut().resource_mut::<Messages<SightMessage>>().drain().map(|it| it.kind.name()),
            );
        }
        let feet = app.world().get::<Transform>(thief).expect("it has one").translation;
        println!("the guard: {news:?}. The thief is at {feet:.2}");
        (news, feet)
    };
    let (news, feet) = play(&mut app, 256);
    assert_eq!(news, ["seen", "lost"], "the crate hides the thief");
    assert!(feet.abs_diff_eq(Vec3::new(2.2, 0.25, 0.0), 0.05), "he climbs the step, and the crate stops him");
    app.world_mut().despawn(falling);
    let (news, feet) = play(&mut app, 256);
    assert_eq!(news, ["seen"]);
    assert!(feet.abs_diff_eq(Vec3::new(6.0, 0.25, 0.0), 0.05), "he arrives");
}
