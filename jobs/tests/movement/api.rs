//! Bad input is refused by name, and changes nothing.

use throng::{AgentDef, AgentId, BodyDef, Error, LodTier, Serial, Vec3, World, WorldDef};

use crate::rig::{DT, at};

#[test]
fn bad_calls_name_their_cause_and_change_nothing() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let [walker, player] = [BodyDef::default(), BodyDef::host_moved()]
        .map(|body| world.spawn(&AgentDef::default().body(body)).unwrap());
    let bare = world.spawn(&AgentDef::default()).unwrap();
    world.set_path(walker, &[Vec3::X]).unwrap();
    let hash = world.state_hash();
    for (result, message) in [
        (world.set_path(walker, &[Vec3::X, Vec3::NAN]), "agent 0v1: `waypoint` is NaN"),
        (world.add_impulse(walker, Vec3::X * 200.0), "agent 0v1: `speed after the impulse` is 200"),
        (world.add_impulse(player, Vec3::X), "host-moved"),
        (world.set_path(player, &[Vec3::X]), "host-moved"),
        (world.set_path(bare, &[Vec3::X]), "agent 2v1 has no body"),
        (world.stop(AgentId::NONE), "does not exist"),
        (world.set_speed(walker, -1.0), "agent 0v1: `speed` is -1"),
        (world.set_desired_velocity(walker, Vec3::X * 101.0), "`desired velocity` is 101"),
        (world.set_body(walker, &BodyDef::default().size(-0.3, 1.0)), "agent 0v1: `body.radius` is -0.3"),
        (
            world.spawn(&AgentDef::default().body(BodyDef::default().speed(f32::NAN))).map(drop),
            "`body.speed` is NaN",
        ),
        (world.propose_position(walker, Vec3::X), "has no host-moved body"),
        (world.propose_position(player, Vec3::X * 17.0), "`proposed step` is 17"),
        (world.pin_tier(walker, Some(4)), "agent 0v1: `tier` is 4"),
        (world.set_viewers(&[Vec3::INFINITY]), "`viewer` is inf"),
        (world.set_viewers(&vec![Vec3::X; throng::MAX_VIEWERS + 1]), "16384 at most"),
        (world.drawn_position(walker, -1.0).map(drop), "`seconds` is -1"),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn bad_settings_are_refused() {
    let refusal = |change: fn(&mut WorldDef)| {
        let mut def = WorldDef::default();
        change(&mut def);
        match World::new(&def) {
            Err(Error::InvalidValue { field, .. }) => field,
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(refusal(|def| def.lod.tiers.clear()), "lod.tiers.len()");
    assert_eq!(refusal(|def| def.lod.tiers[1] = LodTier::every(0)), "lod.tiers.interval");
    assert_eq!(refusal(|def| def.lod.tiers[1].distance = 5.0), "lod.tiers.distance");
    assert_eq!(refusal(|def| def.lod.tiers[0].count = Some(u32::MAX)), "lod.tiers.count");
    assert_eq!(refusal(|def| def.movement.cell_size = f32::NAN), "movement.cell_size");
    assert_eq!(refusal(|def| def.movement.limits.step_height = -1.0), "step_height");
}

#[test]
fn a_bulk_write_refuses_its_bad_rows_alone() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    let agents = [0.0, 5.0].map(|z| world.spawn(&AgentDef::at(at(0.0, z)).body(BodyDef::default())).unwrap());
    let error = world.set_desired_velocities(&agents, &[Vec3::NAN, Vec3::X]).unwrap_err();
    assert!(error.to_string().contains("index 0: agent 0v1"), "{error}");
    world.step(DT, &Serial).unwrap();
    assert_eq!(agents.map(|agent| world.position(agent).unwrap().x > 0.0), [false, true]);
}

#[test]
fn waypoints_return_to_the_pool() {
    let mut def = WorldDef::default();
    def.capacity.waypoints = Some(10);
    let mut world = World::new(&def).unwrap();
    let [a, b, c] = [(); 3].map(|()| world.spawn(&AgentDef::default().body(BodyDef::default())).unwrap());
    let path = [Vec3::X; 11];
    world.set_path(a, &path[..6]).unwrap();
    world.set_path(b, &path[..4]).unwrap();
    assert!(world.set_path(c, &path[..1]).is_err() && world.set_path(a, &path[..7]).is_err());
    world.set_path(a, &path[..6]).unwrap();
    world.despawn(a).unwrap();
    world.set_path(b, &path[..10]).unwrap();
    world.remove_body(b).unwrap();
    world.set_path(c, &path[..10]).unwrap();

    def.capacity.waypoints = Some(11);
    world.grow(def.capacity).unwrap();
    world.set_path(c, &path).unwrap();
    assert_eq!(world.body_state(c).unwrap().waypoints_left, 11);
}
