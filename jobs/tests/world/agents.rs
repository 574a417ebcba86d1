//! Spawning, bad input, growth and the order of rows.

use std::collections::BTreeMap;

use throng::{AgentDef, AgentId, Error, Faction, Serial, Vec3, World, WorldDef};

fn scattered(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32() * 300.0, 0.0, rng.f32() * 300.0)
}

#[test]
fn a_stale_id_names_nothing_even_when_its_slot_is_reused() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let old = world.spawn(&AgentDef::at(Vec3::X).user_data(1)).unwrap();
    world.despawn(old).unwrap();
    let new = world.spawn(&AgentDef::at(Vec3::Z).user_data(2)).unwrap();
    assert_eq!((old.slot(), AgentId::from_bits(new.to_bits())), (new.slot(), new));
    assert_eq!(world.despawn(old), Err(Error::StaleAgent(old)));
    assert_eq!(world.position(AgentId::NONE), Err(Error::StaleAgent(AgentId::NONE)));
    assert_eq!(world.user_data(new), Ok(2));
}

#[test]
fn one_nan_position_names_its_agent_and_the_others_go_on() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let agents = [0; 3].map(|_| world.spawn(&AgentDef::at(Vec3::ZERO)).unwrap());
    let error = world.set_positions(&agents, &[Vec3::X, Vec3::new(0.0, f32::NAN, 0.0), Vec3::Z]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "1 of the rows refused, the first at index 1: \
         agent 1v1: `position` is NaN, but must be within 100000 m of the origin on each axis"
    );
    world.step(0.1, &Serial).unwrap();
    assert_eq!(agents.map(|agent| world.position(agent).unwrap()), [Vec3::X, Vec3::ZERO, Vec3::Z]);
}

#[test]
fn refused_calls_change_nothing() {
    let mut world = World::new(&WorldDef::with_capacity(1)).unwrap();
    let hash = world.state_hash();
    let at_origin = AgentDef::at(Vec3::ZERO);
    for def in [
        AgentDef::at(Vec3::INFINITY),
        at_origin.clone().facing(Vec3::ZERO),
        at_origin.clone().faction(Faction(64)),
    ] {
        assert!(matches!(world.spawn(&def), Err(Error::InvalidValue { .. })));
    }
    for dt in [-0.1, f32::NAN, 11.0] {
        assert!(matches!(world.step(dt, &Serial), Err(Error::InvalidValue { field: "dt", .. })));
    }
    assert_eq!(world.state_hash(), hash);

    let agent = world.spawn(&AgentDef::at(Vec3::splat(90_000.0))).unwrap();
    let hash = world.state_hash();
    assert_eq!(
        world.spawn(&at_origin).unwrap_err().to_string(),
        "the world is full: raise `capacity.agents` from 1"
    );
    assert!(matches!(world.set_positions(&[agent], &[]), Err(Error::LengthMismatch { .. })));
    assert!(world.shift_origin(Vec3::splat(-20_000.0)).is_err());
    assert!(world.grow(WorldDef::with_capacity(0).capacity).is_err());
    assert!(world.grow(WorldDef::with_capacity(u32::MAX).capacity).is_err());
    assert_eq!(world.state_hash(), hash);

    world.grow(WorldDef::with_capacity(2).capacity).unwrap();
    assert_eq!(world.state_hash(), hash);
    assert!(world.spawn(&at_origin).is_ok() && world.contains(agent));
}

/// The mean distance from each row's agent to the next row's.
fn mean_stride(world: &World) -> f32 {
    let strides = world.positions().zip(world.positions().skip(1)).map(|(a, b)| a.distance(b));
    strides.sum::<f32>() / world.agent_count() as f32
}

#[test]
fn rows_drift_into_spatial_order_and_ids_follow_them() {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut world = World::new(&WorldDef::with_capacity(9000)).unwrap();
    let tag = world.add_column::<u64>("game.tag").unwrap();
    world.step(0.0, &Serial).unwrap();
    let mut expected = BTreeMap::new();
    for frame in 0..100 {
        for _ in 0..if frame == 0 { 8000 } else { 2 } {
            let position = scattered(&mut rng);
            let agent = world.spawn(&AgentDef::at(position)).unwrap();
            let row = world.row(agent).unwrap();
            world.buffer_mut(tag).unwrap()[row] = agent.to_bits();
            expected.insert(agent, position);
        }
        let doomed = world.agent_ids()[rng.usize(..world.agent_count())];
        world.despawn(doomed).unwrap();
        expected.remove(&doomed);
        world.step(0.01, &Serial).unwrap();
        // Two random points of a 300 m square are 156 m apart on average.
        assert!(frame > 0 || mean_stride(&world) > 140.0);
    }
    assert!(mean_stride(&world) < 15.0, "{}", mean_stride(&world));
    assert_eq!(
        world.agent_ids().iter().copied().zip(world.positions()).collect::<BTreeMap<_, _>>(),
        expected
    );
    assert!(world.agent_ids().iter().zip(world.buffer(tag).unwrap()).all(|(id, &tag)| id.to_bits() == tag));
    world.sort_rows();
    assert!(mean_stride(&world) < 7.0, "{}", mean_stride(&world));
    assert!(expected.iter().all(|(&agent, &position)| world.position(agent) == Ok(position)));
}
