//! Moving obstacles, between frames and inside one, against a plain loop over parry3d.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use throng::parry3d::math::Pose;
use throng::parry3d::shape::SharedShape;
use throng::{
    Blocker, Error, HostPhysics, JobDef, Level, Mesh, ObstacleDef, Quat, Ray, RayHit, RayPhysics, Serial,
    Shape, ShapeId, Surface, Vec3, World, WorldDef, parry3d,
};

use crate::point;

#[derive(Debug, Default, PartialEq)]
struct Answers {
    blocked: Vec<bool>,
    hits: Vec<Option<RayHit>>,
}

fn answers(physics: &dyn RayPhysics, rays: &[Ray]) -> Answers {
    let mut blockers = vec![Blocker::NONE; rays.len()];
    let mut hits = vec![None; rays.len()];
    physics.any_hits(rays, &mut blockers);
    physics.closest_hits(rays, &mut hits);
    Answers { blocked: blockers.into_iter().map(Blocker::is_blocked).collect(), hits }
}

/// Adds a job that traces the rays in every frame.
fn trace_each_frame(world: &mut World, rays: &[Ray]) -> Arc<Mutex<Answers>> {
    let access = world.scene_access();
    let rays = rays.to_vec();
    let latest = Arc::<Mutex<Answers>>::default();
    let out = latest.clone();
    let job = access.declare(JobDef::new("test.rays"));
    world
        .add_job(job.once(move |job, frame| *out.lock().unwrap() = answers(&access.scene(job, frame), &rays)))
        .unwrap();
    latest
}

#[test]
fn rays_match_a_loop_over_parry_as_obstacles_come_move_and_go() -> Result<(), Error> {
    let mut rng = Rng::with_seed(1);
    let mut def = WorldDef::default();
    def.capacity.obstacles = 600;
    let mut world = World::new(&def)?;
    let mesh = Mesh::cuboid(Vec3::splat(-0.5), Vec3::new(2.0, 1.0, 0.5))?;
    let shapes = [
        (Shape::cuboid(Vec3::new(0.1, 2.0, 1.0))?, SharedShape::cuboid(0.1, 2.0, 1.0)),
        (Shape::ball(1.0)?, SharedShape::ball(1.0)),
        (Shape::capsule(1.0, 0.5)?, SharedShape::capsule_y(1.0, 0.5)),
        (
            Shape::from_mesh(&mesh)?,
            SharedShape::trimesh(mesh.vertices().to_vec(), mesh.triangles().to_vec()).unwrap(),
        ),
    ];
    let shapes = shapes.map(|(ours, theirs)| (world.add_shape(ours), theirs));
    let mut rays = Vec::new();
    for range in [2.0, 4.0, 20.0].repeat(12) {
        let centre = point(&mut rng, 15.0);
        let ray = |_| Ray::new(centre + point(&mut rng, range), centre + point(&mut rng, range));
        rays.extend((0..32).map(ray));
    }
    rays.iter_mut().for_each(|ray| *ray = ray.layers(rng.u32(1..8)).ignoring([rng.u64(..9), rng.u64(..9)]));
    let in_frame = trace_each_frame(&mut world, &rays);

    let mut hit_count = 0;
    for count in [0, 1, 8, 9, 65, 600, 513, 7] {
        while world.obstacle_ids().len() > count {
            world.remove_obstacle(world.obstacle_ids()[rng.usize(..=count)])?;
        }
        while world.obstacle_ids().len() < count {
            let mut def = ObstacleDef::new(shapes[rng.usize(..4)].0, Vec3::ZERO);
            def.layers = 1 << rng.u32(..3);
            def.user_data = rng.u64(..9);
            world.add_obstacle(&def)?;
        }
        for id in world.obstacle_ids().to_vec() {
            world.set_obstacle_pose(
                id,
                point(&mut rng, 20.0),
                Quat::from_scaled_axis(point(&mut rng, 2.0)),
            )?;
        }
        let between_frames = answers(&world.scene(), &rays);
        world.step(0.1, &Serial)?;
        assert_eq!(*in_frame.lock().unwrap(), between_frames);

        let defs: Vec<_> = world.obstacle_ids().iter().map(|&id| world.obstacle(id).unwrap()).collect();
        for ((ray, hit), blocked) in rays.iter().zip(between_frames.hits).zip(between_frames.blocked) {
            let cast = |def: &ObstacleDef| {
                let ignored = def.user_data != 0 && ray.ignore.contains(&def.user_data);
                let line = parry3d::query::Ray::new(ray.from, ray.to - ray.from);
                let pose = Pose::from_parts(def.position, def.rotation);
                let fraction = shapes[def.shape.0 as usize].1.cast_ray(&pose, &line, 1.0, true)?;
                (!ignored && def.layers & ray.obstacle_layers != 0).then(|| fraction * line.dir.length())
            };
            let expected = defs.iter().filter_map(cast).min_by(f32::total_cmp);
            assert_eq!((blocked, hit.is_some()), (expected.is_some(), expected.is_some()));
            assert_eq!((world.line_of_sight(ray)?, world.cast_ray(ray)?), (!blocked, hit));
            if let Some(RayHit { distance, surface: Surface::Obstacle(id), .. }) = hit {
                assert!((distance - expected.unwrap()).abs() < 0.01);
                assert!((distance - cast(&world.obstacle(id)?).unwrap()).abs() < 0.01);
                hit_count += 1;
            }
        }
    }
    assert!(hit_count > 200, "{hit_count}");
    Ok(())
}

#[test]
fn the_nearer_of_level_and_obstacle_is_hit_and_each_has_its_own_mask() -> Result<(), Error> {
    let mut world = World::new(&WorldDef::default())?;
    world.set_level(Level::new(&Mesh::cuboid(Vec3::new(4.0, -1.0, -1.0), Vec3::new(5.0, 1.0, 1.0))?));
    let shape = world.add_shape(Shape::cuboid(Vec3::new(1.0, 1.0, 0.25))?);
    let door = world.add_obstacle(&ObstacleDef::new(shape, Vec3::X * 7.0))?;
    let ray = Ray::new(Vec3::ZERO, Vec3::X * 8.0);
    let distance = |world: &World, ray: Ray| world.cast_ray(&ray).unwrap().map(|hit| hit.distance);
    assert_eq!(
        (distance(&world, ray), distance(&world, Ray { level_layers: 0, ..ray })),
        (Some(4.0), Some(6.0))
    );

    world.set_obstacle_pose(door, Vec3::X * 2.0, Quat::from_rotation_y(std::f32::consts::FRAC_PI_2))?;
    let hit = world.cast_ray(&ray)?.unwrap();
    assert_eq!(hit.surface, Surface::Obstacle(door));
    assert!((hit.distance - 1.75).abs() < 1e-5 && hit.normal.abs_diff_eq(-Vec3::X, 1e-5));
    assert_eq!(distance(&world, Ray { obstacle_layers: 0, ..ray }), Some(4.0));
    Ok(())
}

#[test]
fn a_hosts_physics_stands_in_for_level_and_obstacles() -> Result<(), Error> {
    let kernels = throng::KernelTable::best();
    let wall = |x: f32| {
        Mesh::cuboid(Vec3::new(x, -1.0, -1.0), Vec3::new(x + 1.0, 1.0, 1.0)).map(|mesh| Level::new(&mesh))
    };
    let mut world = World::new(&WorldDef::default())?;
    let theirs = wall(-3.0)?;
    world.set_level(wall(2.0)?);
    let in_frame = trace_each_frame(&mut world, &[4.0, -4.0].map(|x| Ray::new(Vec3::ZERO, Vec3::X * x)));
    world.step_with_physics(0.1, &Serial, HostPhysics::default().rays(&theirs.rays(&kernels)))?;
    assert_eq!(in_frame.lock().unwrap().blocked, [false, true]);
    world.step(0.1, &Serial)?;
    assert_eq!(in_frame.lock().unwrap().blocked, [true, false]);
    Ok(())
}

#[test]
fn bad_input_is_refused_and_changes_nothing() -> Result<(), Error> {
    let mut def = WorldDef::default();
    def.capacity.obstacles = 1;
    let mut world = World::new(&def)?;
    assert_eq!(world.add_obstacle(&ObstacleDef::default()), Err(Error::UnknownShape(ShapeId(0))));
    let ball = ObstacleDef::new(world.add_shape(Shape::ball(1.0)?), Vec3::ZERO);
    let gone = world.add_obstacle(&ball)?;
    world.remove_obstacle(gone)?;
    let id = world.add_obstacle(&ball)?;
    let hash = world.state_hash();

    let refusals = [
        (world.add_obstacle(&ball).err(), "capacity.obstacles"),
        (world.remove_obstacle(gone).err(), "obstacle 0v1 does not exist"),
        (world.set_obstacle_pose(id, Vec3::NAN, Quat::IDENTITY).err(), "obstacle.position"),
        (world.set_obstacle_pose(id, Vec3::ZERO, Quat::from_array([0.0; 4])).err(), "obstacle.rotation"),
        (world.line_of_sight(&Ray::new(Vec3::ZERO, Vec3::INFINITY)).err(), "ray.to"),
        (world.cast_ray(&Ray::new(Vec3::NAN, Vec3::ZERO)).err(), "ray.from"),
        (Shape::ball(-1.0).err(), "radius"),
        (Shape::cuboid(Vec3::NAN).err(), "half_extents"),
        (Shape::from_mesh(&Mesh::default()).err(), "mesh.triangles"),
        (Shape::from_parry(SharedShape::halfspace(Vec3::Y)).err(), "shape.bounds"),
    ];
    for (error, cause) in refusals {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(cause)), "{cause}: {error:?}");
    }
    assert_eq!(world.state_hash(), hash);
    Ok(())
}
