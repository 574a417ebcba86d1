//! Each stage by itself, on positions that the host owns and writes in bulk.

use throng::{
    AgentDef, AgentId, BodyDef, Faction, MovementEventKind, Serial, SightBudget, SightDef, TargetDef, Vec3,
    Visibility, World, WorldDef,
};

const DT: f32 = 1.0 / 60.0;

fn world_of<const N: usize>(defs: [AgentDef; N]) -> (World, [AgentId; N]) {
    let mut world = World::new(&WorldDef::with_capacity(N as u32)).unwrap();
    let agents = defs.map(|def| world.spawn(&def).unwrap());
    (world, agents)
}

#[test]
fn perception_needs_no_bodies_viewers_or_level() {
    let guard = AgentDef::default().sight(SightDef::new(10.0, 90.0));
    let (mut world, agents) = world_of([guard, AgentDef::default().target(TargetDef::default())]);
    world.set_wants_to_see(Faction(0), Faction(0), true).unwrap();
    world.set_sight_budget(SightBudget::MaxAgeFrames(1)).unwrap();
    world.set_positions(&agents, &[Vec3::ZERO, Vec3::Z * 5.0]).unwrap();
    let seen = [Vec3::Z, Vec3::NEG_Z].map(|facing| {
        world.set_facings(&agents, &[facing; 2]).unwrap();
        world.step(DT, &Serial).unwrap();
        world.sighting(agents[0], agents[1]).unwrap().visibility == Visibility::Seen
    });
    assert_eq!(seen, [true, false]);
}

#[test]
fn the_ranking_needs_no_bodies_or_sight() {
    let (mut world, agents) = world_of([(); 4].map(|()| AgentDef::default()));
    world.set_viewers(&[Vec3::ZERO]).unwrap();
    world.set_positions(&agents, &[150.0, 10.0, 70.0, 30.0].map(|x| Vec3::X * x)).unwrap();
    world.step(DT, &Serial).unwrap();
    assert_eq!(agents.map(|agent| world.lod(agent).unwrap().tier), [3, 0, 2, 1]);
    assert_eq!(world.nearest_agents(0).unwrap().next().map(|nearest| nearest.agent), Some(agents[1]));
}

#[test]
fn collision_judges_the_hosts_own_moves() {
    let starts = [0.0, 1.0, 5.0].map(|x| Vec3::X * x);
    let (mut world, agents) = world_of(starts.map(|start| AgentDef::at(start).body(BodyDef::host_moved())));
    world.propose_positions(&agents, &[Vec3::X * 0.9, starts[1], Vec3::X * 6.0]).unwrap();
    world.step(DT, &Serial).unwrap();
    let [stopped, others @ ..] = agents.map(|agent| world.position(agent).unwrap().x);
    assert!((0.39..=0.4).contains(&stopped) && others == [1.0, 6.0], "{stopped}, {others:?}");
    let events: Vec<_> = world.movement_events().map(|event| (event.agent, event.kind)).collect();
    assert_eq!(events, [(agents[0], MovementEventKind::SentBack)]);
}
