//! Bad input is an error that names the field.

use throng::controller::CapsuleSweep;
use throng::{
    AgentDef, Error, Faction, Filter, JobDef, Neighbour, Ray, Search, Serial, Vec3, World, WorldDef,
};

use crate::crowd::{DT, yard};

fn field<T: std::fmt::Debug>(outcome: Result<T, Error>) -> &'static str {
    match outcome {
        Err(Error::InvalidValue { field, .. } | Error::LengthMismatch { field, .. }) => field,
        other => panic!("{other:?}"),
    }
}

#[test]
fn bad_numbers() {
    let world = yard(&WorldDef::default(), &[]);
    let queries = world.queries().unwrap();
    let nobody = Filter::except(Faction(64));
    for (search, name) in [
        (Search::sphere(Vec3::NAN, 1.0), "search.centre"),
        (Search::sphere(Vec3::ZERO, -1.0), "search.radius"),
        (Search::sphere(Vec3::ZERO, f32::NAN), "search.radius"),
        (Search::cone(Vec3::ZERO, Vec3::ZERO, 1.0, 90.0), "search.direction"),
        (Search::cone(Vec3::ZERO, Vec3::X, 1.0, 361.0), "search.fov_degrees"),
        (Search::sphere(Vec3::ZERO, 1.0).filter(nobody), "filter.factions"),
    ] {
        assert_eq!(field(queries.within(&search, &mut [])), name);
        assert_eq!(field(queries.nearest(&search, &mut [])), name);
    }
    assert_eq!(field(queries.cast_ray(&Ray::new(Vec3::ZERO, Vec3::INFINITY), Filter::ALL)), "ray.to");
    assert_eq!(field(queries.contacts(Filter::ALL, nobody, &mut [])), "filter.factions");
    for (sweep, name) in [
        (CapsuleSweep::new(Vec3::NAN, Vec3::X, 0.5, 2.0), "sweep.feet"),
        (CapsuleSweep::new(Vec3::ZERO, Vec3::NAN, 0.5, 2.0), "sweep.feet + sweep.motion"),
        (CapsuleSweep::new(Vec3::ZERO, Vec3::X, 0.0, 2.0), "sweep.radius"),
        (CapsuleSweep::new(Vec3::ZERO, Vec3::X, 0.5, 0.9), "sweep.height"),
    ] {
        assert_eq!(field(queries.sweep(&sweep, Filter::ALL)), name);
    }
}

#[test]
fn slices_that_do_not_go_together() {
    let world = yard(&WorldDef::default(), &[]);
    let queries = world.queries().unwrap();
    let searches = [Search::sphere(Vec3::ZERO, 1.0); 2];
    let room = &mut [Neighbour::default(); 4];
    assert_eq!(field(queries.within_each(&searches, usize::MAX, room, &mut [0; 2])), "room");
    assert_eq!(field(queries.within_each(&searches, 2, room, &mut [0])), "totals");
    assert_eq!(field(queries.nearest_each(&searches, 2, room, &mut [0])), "counts");
    assert_eq!(field(queries.cast_rays(&[Ray::default()], &[], &mut [None])), "filters");
    assert_eq!(field(queries.cast_rays(&[Ray::default()], &[Filter::ALL], &mut [])), "hits");
}

#[test]
fn agents_that_cannot_touch() {
    let mut world = yard(&WorldDef::default(), &[]);
    let agent = world.spawn(&AgentDef::at(Vec3::ZERO)).unwrap();
    let ask = |world: &World| world.queries().unwrap().touching(agent, Filter::ALL, &mut []).err();
    assert_eq!(ask(&world), Some(Error::MissingPart { agent, part: "body" }));
    world.despawn(agent).unwrap();
    assert_eq!(ask(&world), Some(Error::StaleAgent(agent)));
}

#[test]
fn worlds_that_cannot_answer() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    assert_eq!(world.queries().err(), Some(Error::QueriesDisabled));
    assert_eq!(world.query_access().err(), Some(Error::QueriesDisabled));
    world.enable_queries().unwrap();
    let saved = world.snapshot().unwrap();
    world.add_job(JobDef::new("game.fail").once(|_, _| panic!("a fault of the host's"))).unwrap();
    world.step(DT, &Serial).unwrap_err();
    assert_eq!(world.queries().err(), Some(Error::Poisoned));
    world.restore(&saved).unwrap();
    assert!(world.queries().is_ok());
}
