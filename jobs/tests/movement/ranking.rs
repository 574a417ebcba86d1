//! The distance ranking, on agents without bodies.

use fastrand::Rng;
use throng::{AgentDef, AgentId, DebugKind, LodTier, Serial, Vec3, World, WorldDef};

use crate::rig::{DT, at};

fn point(rng: &mut Rng, side: f32) -> Vec3 {
    Vec3::new(rng.f32() * side, rng.f32() * 5.0, rng.f32() * side)
}

fn scattered(def: &WorldDef, count: usize, side: f32, rng: &mut Rng) -> (World, Vec<AgentId>) {
    let mut world = World::new(def).unwrap();
    let agents = (0..count).map(|_| world.spawn(&AgentDef::at(point(rng, side))).unwrap()).collect();
    (world, agents)
}

fn by_distance(world: &World, viewer: Vec3) -> Vec<AgentId> {
    let mut agents = world.agent_ids().to_vec();
    agents.sort_by_cached_key(|&agent| world.position(agent).unwrap().distance(viewer).to_bits());
    agents
}

#[test]
fn the_ranking_is_that_of_brute_force_with_none_one_or_1000_viewers() {
    let mut rng = Rng::with_seed(5);
    let mut def = WorldDef::with_capacity(5000);
    def.lod.hysteresis = 0.0;
    let (mut world, agents) = scattered(&def, 5000, 600.0, &mut rng);
    for count in [1, 100, 0, 1000, 3] {
        let viewers: Vec<Vec3> = (0..count).map(|_| point(&mut rng, 600.0)).collect();
        world.set_viewers(&viewers).unwrap();
        world.step(DT, &Serial).unwrap();
        for &agent in &agents {
            let feet = world.position(agent).unwrap();
            let lod = world.lod(agent).unwrap();
            let nearest = (0..count).min_by_key(|&viewer| feet.distance(viewers[viewer]).to_bits());
            let distance = nearest.map_or(f32::INFINITY, |viewer| feet.distance(viewers[viewer]));
            let tier = [20.0, 50.0, 100.0].iter().filter(|&&edge| count > 0 && distance > edge).count();
            assert_eq!((lod.viewer, lod.distance, usize::from(lod.tier)), (nearest, distance, tier));
        }
        let mut own = Vec::new();
        let mut listed = 0;
        for (index, &viewer) in viewers.iter().enumerate() {
            let nearest: Vec<AgentId> =
                world.nearest_agents(index).unwrap().map(|entry| entry.agent).collect();
            assert!(index % 16 != 0 || nearest == by_distance(&world, viewer)[..16]);
            world.agents_by_distance(index, &mut own).unwrap();
            assert!(own.is_sorted_by_key(|entry| entry.distance));
            listed += own.len();
        }
        assert_eq!(listed, if count == 0 { 0 } else { 5000 });
        assert!(world.nearest_agents(count).is_err());
    }
}

#[test]
fn near_agents_are_exact_and_far_ones_are_scanned_in_turn() {
    let mut rng = Rng::with_seed(6);
    let (mut world, agents) = scattered(&WorldDef::with_capacity(20_000), 20_000, 1000.0, &mut rng);
    let viewer = |frame: usize| at(500.0 + 0.1 * frame as f32, 500.0);
    for frame in 0..40 {
        world.set_viewers(&[viewer(frame)]).unwrap();
        world.step(DT, &Serial).unwrap();
        let mut fresh = 0;
        for &agent in &agents {
            let feet = world.position(agent).unwrap();
            let distance = world.lod(agent).unwrap().distance;
            // A row that moves to another block can miss one turn.
            let age = (0..=frame.min(32)).find(|age| feet.distance(viewer(frame - age)) == distance).unwrap();
            assert!(age == 0 || distance > 24.0);
            fresh += usize::from(age == 0);
        }
        assert!(frame == 0 || fresh < 20_000 / 5, "frame {frame} measured {fresh}");
        let nearest: Vec<AgentId> = world.nearest_agents(0).unwrap().map(|entry| entry.agent).collect();
        assert_eq!(nearest, by_distance(&world, viewer(frame))[..16]);
    }
}

#[test]
fn spawns_teleports_and_pins_take_effect_at_once() {
    let mut world = World::new(&WorldDef::default()).unwrap();
    world.set_viewers(&[Vec3::ZERO, at(1000.0, 0.0)]).unwrap();
    let agent = world.spawn(&AgentDef::at(at(300.0, 0.0))).unwrap();
    let place = |world: &World| world.lod(agent).map(|lod| (lod.tier, lod.viewer, lod.distance)).unwrap();
    assert_eq!(place(&world), (3, Some(0), 300.0));
    world.set_position(agent, at(990.0, 0.0)).unwrap();
    assert_eq!(place(&world), (0, Some(1), 10.0));

    world.pin_tier(agent, Some(2)).unwrap();
    world.shift_origin(at(900.0, 0.0)).unwrap();
    world.step(DT, &Serial).unwrap();
    assert_eq!(place(&world), (2, Some(1), 10.0));
    let mut lines = Vec::new();
    world.debug_lines(DebugKind::Tiers, |line| lines.push(line.from));
    assert_eq!(lines, [at(90.0, 0.0)]);
    world.pin_tier(agent, None).unwrap();
    assert_eq!(place(&world).0, 0);
}

#[test]
fn swaying_across_an_edge_changes_the_tier_at_most_once() {
    for (edge, first, viewer_sways) in
        [(20.0, 0.1, false), (20.0, -0.1, false), (50.0, 0.1, true), (100.0, 0.1, true)]
    {
        let mut world = World::new(&WorldDef::default()).unwrap();
        world.set_viewers(&[Vec3::ZERO]).unwrap();
        let agent = world.spawn(&AgentDef::at(at(edge + first, 0.0))).unwrap();
        let mut tiers = vec![world.lod(agent).unwrap().tier];
        for frame in 0..200 {
            let sway = 0.1 * (frame as f32 * 0.3).sin();
            match viewer_sways {
                true => world.set_viewers(&[at(first + sway, 0.0)]).unwrap(),
                false => world.set_position(agent, at(edge + sway, 0.0)).unwrap(),
            }
            world.step(DT, &Serial).unwrap();
            tiers.push(world.lod(agent).unwrap().tier);
        }
        tiers.dedup();
        assert_eq!(tiers.len(), if first > 0.0 { 2 } else { 1 }, "{tiers:?}");
    }
}

#[test]
fn counts_and_distances_throttle_together() {
    let mut def = WorldDef::default();
    def.lod.tiers =
        vec![LodTier::every(1).nearest(10).within(30.0), LodTier::every(2).nearest(10), LodTier::every(3)];
    let mut world = World::new(&def).unwrap();
    // The first viewer has agents every metre, so the counts bind. The second has one every 7 m.
    let near: Vec<_> =
        (1..=40).map(|step| world.spawn(&AgentDef::at(at(step as f32, 0.0))).unwrap()).collect();
    let sparse: Vec<_> =
        (1..=40).map(|step| world.spawn(&AgentDef::at(at(7.0 * step as f32, 900.0))).unwrap()).collect();
    world.set_viewers(&[Vec3::ZERO, at(0.0, 900.0)]).unwrap();
    world.step(DT, &Serial).unwrap();
    for (agents, sizes) in [(near, [10, 10, 20]), (sparse, [4, 16, 20])] {
        let tiers: Vec<u8> = agents.iter().map(|&agent| world.lod(agent).unwrap().tier).collect();
        assert_eq!(tiers, [vec![0; sizes[0]], vec![1; sizes[1]], vec![2; sizes[2]]].concat());
    }
    assert_eq!(world.agents_per_tier()[..4], [14, 26, 40, 0]);
}
