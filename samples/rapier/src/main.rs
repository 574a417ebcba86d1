//! A game whose physics is rapier3d: throng has no level, and rapier answers its rays and sweeps.
//!
//! A guard watches through a window while a thief walks up to a door. The door opens, and the thief climbs
//! the step behind it and walks on into the glass. Run it with `cargo run -p throng-rapier-host`.

use rapier3d::parry::query::{self, ShapeCastOptions};
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::{
    Capsule, Collider, ColliderBuilder, ColliderHandle, Group, InteractionGroups, PhysicsWorld, Pose,
    QueryFilter, RigidBodyBuilder, RigidBodyHandle,
};
use throng::controller::{CapsuleSweep, SweepHit, SweepPhysics};
use throng::glam::vec3;
use throng::{
    AgentDef, BodyDef, Error, Faction, HostPhysics, Ray, RayHit, RayPhysics, Serial, SightDef,
    SightEventKind, Surface, TargetDef, Vec3, World, WorldDef,
};

const SOLID: u32 = 1;
const GLASS: u32 = 2;

/// A collider's groups are its layers, its user data is its agent's, and it can move if it has a rigid body.
struct Rapier(PhysicsWorld);

fn is_on(collider: &Collider, layers: u32) -> bool {
    collider.collision_groups().memberships.bits() & layers != 0
}

impl RayPhysics for Rapier {
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
        for (ray, hit) in rays.iter().zip(hits) {
            let blocks = |_: ColliderHandle, collider: &Collider| {
                let layers = if collider.parent().is_some() { ray.obstacle_layers } else { ray.level_layers };
                is_on(collider, layers) && !ray.ignores(collider.user_data as u64)
            };
            let queries = self.0.query_pipeline_with_filter(QueryFilter::new().predicate(&blocks));
            let found =
                queries.cast_ray_and_get_normal(&query::Ray::new(ray.from, ray.to - ray.from), 1.0, true);
            *hit = found.map(|(collider, found)| {
                RayHit::new(
                    ray,
                    found.time_of_impact,
                    found.normal,
                    Surface::Host(collider.into_raw_parts().0.into()),
                )
            });
        }
    }
}

impl Rapier {
    fn sweep(&self, sweep: &CapsuleSweep) -> Option<SweepHit> {
        let blocks = |_: ColliderHandle, collider: &Collider| {
            let is_own = sweep.user_data != 0 && collider.user_data == u128::from(sweep.user_data);
            is_on(collider, sweep.layers) && !is_own && !(sweep.fixed_only && collider.parent().is_some())
        };
        let queries = self.0.query_pipeline_with_filter(QueryFilter::new().predicate(&blocks));
        let capsule = Capsule::new_y(sweep.half_segment(), sweep.radius);
        let pose = Pose::from_translation(sweep.center());
        let hit = |collider: &Collider, normal, fraction, point, depth| SweepHit {
            normal,
            fraction,
            point,
            depth,
            moving: collider.parent().is_some().into(),
        };

        // An overlap at the start comes before any contact, and a cast does not measure its depth.
        let overlaps =
            queries.intersect_aabb_conservative(capsule.compute_aabb(&pose)).filter_map(|(_, collider)| {
                let contact =
                    query::contact(collider.position(), collider.shape(), &pose, &capsule, 0.0).ok()??;
                (contact.dist < 0.0)
                    .then(|| hit(collider, contact.normal1, 0.0, contact.point1, -contact.dist))
            });
        overlaps.reduce(SweepHit::or_earlier).or_else(|| {
            let options = ShapeCastOptions {
                stop_at_penetration: false,
                ..ShapeCastOptions::with_max_time_of_impact(1.0)
            };
            let (collider, cast) = queries.cast_shape(&pose, sweep.motion, &capsule, options)?;
            Some(hit(&self.0.colliders[collider], cast.normal1, cast.time_of_impact, cast.witness1, 0.0))
        })
    }

    fn add_box(&mut self, min: Vec3, max: Vec3, layers: u32) {
        let half = 0.5 * (max - min);
        let groups = InteractionGroups::all().with_memberships(Group::from_bits_retain(layers));
        let collider = ColliderBuilder::cuboid(half.x, half.y, half.z).translation(min + half);
        self.0.insert_collider(collider.collision_groups(groups), None);
    }

    fn add_moving(&mut self, collider: ColliderBuilder, position: Vec3) -> RigidBodyHandle {
        self.0.insert(RigidBodyBuilder::kinematic_position_based().translation(position), collider).0
    }
}

impl SweepPhysics for Rapier {
    fn sweep_capsules(&self, sweeps: &[CapsuleSweep], hits: &mut [SweepHit]) {
        for (sweep, hit) in sweeps.iter().zip(hits) {
            *hit = self.sweep(sweep).unwrap_or(SweepHit::MISS);
        }
    }
}

fn main() -> Result<(), Error> {
    let mut rapier = Rapier(PhysicsWorld::new());
    rapier.add_box(vec3(-10.0, -1.0, -10.0), vec3(10.0, 0.0, 10.0), SOLID);
    rapier.add_box(vec3(1.0, 0.0, -3.0), vec3(9.0, 0.25, 3.0), SOLID);
    rapier.add_box(vec3(5.0, 0.0, -3.0), vec3(5.1, 3.0, 3.0), GLASS);
    let closed = vec3(0.0, 1.5, 0.0);
    let door = rapier.add_moving(ColliderBuilder::cuboid(0.05, 1.5, 2.0), closed);

    let mut world = World::new(&WorldDef::default())?;
    world.set_wants_to_see(Faction(0), Faction(1), true)?;
    let mut eyes = SightDef::default();
    eyes.layers = SOLID;
    let guard = AgentDef::at(vec3(8.0, 0.25, 0.0)).facing(Vec3::NEG_X).sight(eyes).user_data(1);
    let thief =
        AgentDef::at(vec3(-3.0, 0.0, 0.0)).faction(Faction(1)).target(TargetDef::default()).user_data(2);
    // Each agent has a collider in the game's physics too, which its own rays and sweeps must not hit.
    let mut agents = Vec::new();
    for def in [guard, thief] {
        let collider = ColliderBuilder::capsule_y(0.6, 0.3).user_data(def.user_data.into());
        let body = rapier.add_moving(collider, def.position + Vec3::Y * 0.9);
        agents.push((world.spawn(&def.body(BodyDef::default()))?, body));
    }
    let thief = agents[1].0;
    world.set_desired_velocity(thief, Vec3::X * 1.5)?;

    let mut seen_at = None;
    let mut waited_at = Vec3::NAN;
    for frame in 0..480 {
        if frame == 180 {
            waited_at = world.position(thief)?;
            rapier.0.bodies[door].set_next_kinematic_translation(closed + Vec3::Z * 5.0);
        }
        for &(agent, body) in &agents {
            rapier.0.bodies[body].set_next_kinematic_translation(world.position(agent)? + Vec3::Y * 0.9);
        }
        rapier.0.step();
        world.step_with_physics(1.0 / 60.0, &Serial, HostPhysics::default().rays(&rapier).sweeps(&rapier))?;
        if world.sight_events().any(|event| event.kind == SightEventKind::Seen) {
            seen_at.get_or_insert(frame);
        }
    }

    let ended_at = world.position(thief)?;
    println!("waited at {waited_at:.2}, seen in frame {seen_at:?}, ended at {ended_at:.2}");
    assert!(waited_at.abs_diff_eq(vec3(-0.35, 0.0, 0.0), 0.03), "the door stops the thief");
    assert!(matches!(seen_at, Some(180..=193)), "the door hides the thief, and the glass does not");
    assert!(
        ended_at.abs_diff_eq(vec3(4.7, 0.25, 0.0), 0.03),
        "the thief climbs the step, and the glass stops him"
    );
    Ok(())
}

#[test]
fn rapier_answers_rays_and_sweeps() -> Result<(), Error> {
    main()
}
