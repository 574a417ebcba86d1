//! Taking things out of a world: shapes, jobs, and agents when there is no memory to spare.

use throng::{
    AgentDef, Error, Faction, JobDef, ObstacleDef, Serial, Shape, SightDef, SightEventKind, TargetDef, Vec3,
    World, WorldDef,
};

use crate::allocators::Budget;

#[test]
fn a_shape_goes_once_no_obstacle_has_it() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let kept = world.add_shape(Shape::ball(1.0).unwrap());
    let before = world.snapshot().unwrap();
    let shape = world.add_shape(Shape::ball(2.0).unwrap());
    let obstacle = world.add_obstacle(&ObstacleDef::new(shape, Vec3::ZERO)).unwrap();
    assert_eq!(world.remove_shape(shape).err(), Some(Error::ShapeInUse { shape, obstacle }));
    world.remove_obstacle(obstacle).unwrap();
    assert_eq!(world.remove_shape(shape).unwrap().bounds().max, Vec3::splat(2.0));
    assert_eq!(world.remove_shape(shape).err(), Some(Error::UnknownShape(shape)));
    assert_eq!(world.add_obstacle(&ObstacleDef::new(shape, Vec3::ZERO)), Err(Error::UnknownShape(shape)));
    world.restore(&before).unwrap();
    assert!(world.shape(kept).is_some() && world.add_shape(Shape::ball(3.0).unwrap()) != shape);
}

#[test]
fn a_removed_job_leaves_the_others_in_order() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let digits = world.add_state::<u32>("game.digits", 1).unwrap();
    let job = |name: &str, digit: u32| {
        JobDef::new(name).writes(digits).once(move |job, _| {
            let number = &mut job.write(digits)[0];
            *number = *number * 10 + digit;
        })
    };
    world.add_job(job("game.last", 3)).unwrap();
    world.add_job(job("game.middle", 2).before("game.last")).unwrap();
    world.add_job(job("game.first", 1).before("game.middle")).unwrap();
    world.remove_job("game.middle").unwrap();
    world.step(0.1, &Serial).unwrap();
    assert_eq!(world.buffer(digits).unwrap(), [13]);
    assert_eq!(world.remove_job("game.middle"), Err(Error::UnknownJob("game.middle".into())));
}

#[test]
fn removing_a_replacement_brings_the_built_in_job_back() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let built_in = world.jobs().to_vec();
    assert_eq!(world.remove_job("lod.tiers"), Err(Error::BuiltInJob("lod.tiers".into())));
    world.replace_job("lod.tiers", JobDef::new("idle")).unwrap();
    world.remove_job("lod.tiers").unwrap();
    assert_eq!(world.jobs(), built_in);
}

#[test]
fn a_despawn_needs_no_memory() {
    let def = WorldDef::with_capacity(400);
    let mut world = World::with_allocator(&def, Budget::of(def.memory_needs().unwrap())).unwrap();
    world.set_wants_to_see(Faction(0), Faction(0), true).unwrap();
    for index in 0..400u16 {
        let feet = Vec3::new((index % 20).into(), 0.0, (index / 20).into());
        world
            .spawn(&AgentDef::at(feet).sight(SightDef::new(30.0, 360.0)).target(TargetDef::default()))
            .unwrap();
    }
    (0..12).for_each(|_| world.step(1.0 / 60.0, &Serial).unwrap());
    for agent in world.agent_ids().to_vec() {
        world.despawn(agent).unwrap();
    }
    world.step(1.0 / 60.0, &Serial).unwrap();
    let mut losses =
        world.sight_events().filter(|event| matches!(event.kind, SightEventKind::Lost(_))).count() as u64;
    world.overflows(|overflow| {
        assert_eq!(overflow.setting, "capacity.departure_events");
        losses += overflow.count;
    });
    assert_eq!(losses, 400 * 8);
}
