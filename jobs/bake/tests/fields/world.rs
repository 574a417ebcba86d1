//! A field in the frame, answering for guards at baked posts.

use std::sync::Mutex;

use glam::Vec3;
use throng::fields::{Field, FieldError, PartitionId};
use throng::*;
use throng_bake::fields::test_pairs;

use crate::{FIELDS, YARD, sources};

/// A guard under each source and one elsewhere, who see all round, and thieves all over the yard.
pub fn watched_yard(field: Option<&Field>) -> World {
    let mut world = World::new(&WorldDef::with_capacity(200)).unwrap();
    world.set_level(YARD.clone());
    field.into_iter().for_each(|field| world.set_field(field.clone()).unwrap());
    world.set_wants_to_see(Faction(0), Faction(1), true).unwrap();
    for eye in sources().into_iter().chain([Vec3::new(-20.0, 1.6, -20.0)]) {
        world.spawn(&AgentDef::at(eye.with_y(0.0)).sight(SightDef::new(40.0, 360.0))).unwrap();
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut thief = AgentDef::at(Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 58.0)
            .target(TargetDef::default());
        thief.faction = Faction(1);
        world.spawn(&thief).unwrap();
    }
    world
}

/// The sight events of 13 frames, in which every guard looks, and how many rays the field answered.
pub fn watch(world: &mut World, host: HostPhysics<'_>) -> (Vec<SightEvent>, u64) {
    let mut events = Vec::new();
    let mut field_hits = 0;
    for _ in 0..13 {
        world.step_with_physics(0.02, &Serial, host).unwrap();
        events.extend(world.sight_events());
        field_hits += world.sight_stats().field_hits;
    }
    (events, field_hits)
}

#[test]
fn an_exact_field_changes_no_event_through_doors_shifts_and_edits() {
    let mut worlds = [watched_yard(None), watched_yard(Some(&FIELDS[3]))];
    // Returns the number of events and of field hits.
    let mut compare = |change: &dyn Fn(&mut World)| {
        let [by_rays, by_field] = worlds.each_mut().map(|world| {
            change(world);
            watch(world, HostPhysics::default())
        });
        assert_eq!((&by_rays.0, by_rays.1), (&by_field.0, 0));
        (by_field.0.len(), by_field.1)
    };
    let (seen, hits) = compare(&|_| {});
    assert!(seen > 15 && hits > 25, "{seen} {hits}");

    let (lost, hits) = compare(&|world| {
        let door = world.add_shape(Shape::cuboid(Vec3::new(0.1, 3.0, 30.0)).unwrap());
        world.add_obstacle(&ObstacleDef::new(door, Vec3::X)).unwrap();
    });
    assert!(lost > 3 && hits > 25, "{lost} {hits}");

    let (events, hits) = compare(&|world| world.shift_origin(Vec3::new(512.0, 8.0, -64.0)).unwrap());
    assert!(events == 0 && hits > 25, "{events} {hits}");

    let wall = Mesh::cuboid(Vec3::new(-30.0, 0.0, 8.0), Vec3::new(30.0, 5.0, 8.2)).unwrap();
    let (lost, hits) = compare(&|world| _ = world.add_piece(Piece::new(&wall, u32::MAX)).unwrap());
    assert!(lost > 0 && hits == 0, "{lost} {hits}");
}

#[test]
fn every_kind_gives_one_hash_on_every_back_end() {
    for field in FIELDS.iter() {
        let run = |backend| {
            let mut world = watched_yard(Some(field));
            world.set_kernels(KernelTable::new(backend).unwrap());
            assert!(watch(&mut world, HostPhysics::default()).1 > 25);
            world.state_hash()
        };
        let hashes: Vec<_> = Backend::available().map(run).collect();
        assert!(hashes.iter().all(|&hash| hash == hashes[0]), "{field:?}");
    }
}

#[test]
fn another_level_or_another_field_is_refused() {
    let mut world = watched_yard(Some(&FIELDS[2]));
    let snapshot = world.snapshot().unwrap();
    world.field_mut().unwrap().unload_partition(PartitionId(0));
    assert_eq!(world.restore(&snapshot), Err(Error::OtherWorld { what: "visibility field" }));
    world.set_field(FIELDS[2].clone()).unwrap();
    world.restore(&snapshot).unwrap();

    world.remove_field();
    world.set_level(Level::new(&Mesh::cuboid(Vec3::ZERO, Vec3::ONE).unwrap()));
    let refused = world.set_field(FIELDS[2].clone());
    assert!(matches!(refused, Err(Error::Field(FieldError::LevelChanged { .. }))) && world.field().is_none());
}

/// The yard as a host's physics, which keeps the rays that it is asked.
#[derive(Default)]
struct Host(Mutex<Vec<Ray>>);

impl RayPhysics for Host {
    fn closest_hits(&self, rays: &[Ray], hits: &mut [Option<RayHit>]) {
        self.0.lock().unwrap().extend(rays);
        YARD.rays(&KernelTable::best()).closest_hits(rays, hits);
    }
}

#[test]
fn a_world_with_no_level_puts_the_field_in_front_of_the_hosts_physics() {
    let mut world = watched_yard(None);
    let host = Host::default();
    world.set_level(Level::default());
    world.set_field(FIELDS[3].clone()).unwrap();
    let (events, hits) = watch(&mut world, HostPhysics::default().rays(&host));
    assert_eq!(events, watch(&mut watched_yard(None), HostPhysics::default()).0);
    assert!(hits > 25 && host.0.lock().unwrap().iter().any(|ray| ray.level_layers == 0));
    assert_eq!(watch(&mut world, HostPhysics::default()).1, 0);
}

#[test]
fn a_long_mixed_batch_matches_rays_and_passes_on_only_what_it_must() {
    let field = &FIELDS[3];
    let kernels = KernelTable::best();
    let host = Host::default();
    let pairs = test_pairs(&YARD, field, 3000, 1).unwrap();
    let ray = |(i, pair): (usize, &fields::FieldQuery)| {
        let ray = Ray { obstacle_layers: 0, ..Ray::new(sources()[pair.source.0 as usize], pair.target) };
        // The field must leave the second and third alone.
        [ray, Ray { from: ray.from + 0.5, ..ray }, Ray { level_layers: 0, ..ray }][i % 3]
    };
    let rays: Vec<Ray> = pairs.iter().enumerate().map(ray).collect();
    let mut blockers = vec![Blocker(7); rays.len()];
    let answered = field.rays(&kernels, &YARD, &host).unwrap().trace(&rays, &mut blockers);
    assert!((600..=1000).contains(&answered), "{answered}");
    assert_eq!(host.0.lock().unwrap().len(), 3000 - answered);
    assert!(rays.iter().zip(blockers).all(|(ray, blocker)| YARD.line_of_sight(ray) != blocker.is_blocked()));
}
