//! Queries in a host's job, and what they leave alone.

use std::sync::{Arc, Mutex};

use throng::{
    AgentDef, BodyDef, Contact, Error, Filter, Hit, JobDef, Neighbour, Queries, Ray, Recorder, Search,
    Serial, Vec3, World, WorldDef,
};

use crate::casts::any_ray;
use crate::crowd::{Crowd, DT, yard};

type Answers = (Vec<Neighbour>, Option<Hit>, Vec<Contact>);

fn ask(queries: Queries<'_>, search: &Search, ray: &Ray) -> Answers {
    (
        queries.within(search, &mut [Neighbour::default(); 64]).unwrap().to_vec(),
        queries.cast_ray(ray, Filter::ALL).unwrap(),
        queries.contacts(Filter::ALL, Filter::ALL, &mut [Contact::default(); 512]).unwrap().to_vec(),
    )
}

#[test]
fn a_job_gets_what_the_world_gives_after_the_frame() {
    let mut crowd = Crowd::new(9);
    let search = Search::sphere(crowd.point(), 12.0);
    let ray = any_ray(&mut crowd).0;
    let access = crowd.world.query_access().unwrap();
    let answers = Arc::new(Mutex::new(None));
    let shared = answers.clone();
    let job = access.declare(JobDef::new("game.ask")).once(move |job, frame| {
        *shared.lock().unwrap() = Some(ask(access.queries(job, frame), &search, &ray));
    });
    let world = &mut crowd.world;
    world.add_job(job).unwrap();
    for _ in 0..20 {
        let mut capacity = world.def().capacity;
        capacity.agents += 40;
        world.grow(capacity).unwrap();
        world.step(DT, &Serial).unwrap();
        assert_eq!(answers.lock().unwrap().take(), Some(ask(world.queries().unwrap(), &search, &ray)));
    }
}

#[test]
fn agents_that_a_job_moves_are_found_where_it_left_them() {
    for (axis, is_added_first) in [(0, true), (0, false), (1, true), (1, false)] {
        let mut world = World::new(&WorldDef::default()).unwrap();
        let column = [world.agent_columns().x, world.agent_columns().y][axis];
        let mut job = JobDef::new("game.move").after("movement.commit").writes(column);
        if !is_added_first {
            world.enable_queries().unwrap();
            job = job.after("queries.stops");
        }
        world.add_job(job.once(move |job, _| job.write(column)[0] += 10.0)).unwrap();
        world.enable_queries().unwrap();
        world.spawn(&AgentDef::at(Vec3::ZERO)).unwrap();
        world.step(DT, &Serial).unwrap();
        let there = Search::sphere(Vec3::AXES[axis] * 10.0, 1.0);
        assert_eq!(world.queries().unwrap().within(&there, &mut []).unwrap().total(), 1);
    }
}

#[test]
fn queries_change_no_state_and_cost_no_job_until_enabled() {
    let mut with = Crowd::new(4).world;
    let mut without = World::new(with.def()).unwrap();
    without.set_level(with.level().clone());
    without.restore(&with.snapshot().unwrap()).unwrap();
    assert!(without.jobs().iter().all(|job| !job.name.starts_with("queries.")));
    assert_eq!(with.remove_job("queries.index"), Err(Error::BuiltInJob("queries.index".into())));
    let mut recorder = Recorder::new(&with).unwrap();
    for _ in 0..10 {
        recorder.step(&mut with, DT, &Serial).unwrap();
        without.step(DT, &Serial).unwrap();
        assert_eq!(with.state_hash(), without.state_hash());
    }
    assert_eq!(recorder.finish().replay(&mut without, &Serial), Ok(None));
}

#[test]
fn a_cleared_world_has_nobody() {
    let mut world = yard(&WorldDef::default(), &[]);
    let def = AgentDef::at(Vec3::ZERO).body(BodyDef::default());
    let count = |world: &World| {
        world.queries().unwrap().within(&Search::sphere(Vec3::ZERO, 1.0), &mut []).unwrap().total()
    };
    (0..300).for_each(|_| _ = world.spawn(&def).unwrap());
    assert_eq!(count(&world), 300);
    world.clear();
    assert_eq!(count(&world), 0);
    world.spawn(&def).unwrap();
    assert_eq!(count(&world), 1);
}
