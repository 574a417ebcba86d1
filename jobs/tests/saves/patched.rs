//! Loading a saved game after a patch, and clearing a world.

use std::collections::HashSet;

use throng::{
    AgentDef, Level, LoadReport, LodTier, Mesh, Serial, Shape, SightBudget, SightEventKind, Snapshot, Stance,
    Validity, Vec3, Visibility, World,
};

use crate::busy::{self, DT, FACTIONS};
use crate::describe::{assert_same, describe};

fn saved() -> (World, Vec<String>, Snapshot) {
    let (world, host) = busy::busy(&busy::def(), SightBudget::default());
    let snapshot = Snapshot::from_bytes(&world.snapshot().unwrap().to_bytes()).unwrap();
    let lines = describe(&world, host);
    (world, lines, snapshot)
}

fn dropped(report: &LoadReport, what: &str) -> usize {
    report.dropped.iter().filter(|dropped| dropped.what == what).map(|dropped| dropped.count as usize).sum()
}

fn seen_pairs(world: &World) -> HashSet<(throng::AgentId, throng::AgentId)> {
    let of = |&observer| {
        let seen =
            world.sightings(observer).into_iter().flatten().filter(|it| it.visibility == Visibility::Seen);
        seen.map(move |it| (observer, it.target))
    };
    world.agent_ids().iter().flat_map(of).collect()
}

#[test]
fn roomier_settings_keep_everything() {
    let (old, lines, snapshot) = saved();
    let mut def = busy::def();
    def.capacity.agents = 5;
    def.capacity.waypoints = None;
    def.perception.tracked_targets = 11;
    def.perception.remembered_targets = 20;
    def.movement.personal_space = 0.2;
    def.blackboard.cover.factions = 3 | 1 << 40;
    def.lod.listed_agents = 30;
    for snapshot in [snapshot, old.snapshot().unwrap()] {
        let (mut world, host) = busy::empty(&def);
        assert!(world.restore(&snapshot).is_err());
        assert_eq!(world.load(&snapshot), Ok(LoadReport::default()));
        assert_same(&describe(&world, host), &lines);
        assert!(world.nearest_agents(0).unwrap().eq(old.nearest_agents(0).unwrap()));
        busy::run(&mut world, 30);
    }
}

#[test]
fn tighter_settings_drop_what_they_report_and_every_seen_gets_its_lost() {
    let (old, _, snapshot) = saved();
    let mut def = busy::def();
    def.perception.budget = SightBudget::MaxAgeFrames(3);
    def.perception.tracked_targets = 2;
    def.perception.priority_targets = 0;
    def.perception.remembered_targets = 1;
    def.perception.queries_per_frame = 0;
    def.lod.tiers = vec![LodTier::every(1).within(5.0), LodTier::every(2)];
    let (mut world, _) = busy::empty(&def);
    let report = world.load(&snapshot).unwrap();
    assert_eq!(world.sight_budget(), SightBudget::MaxAgeFrames(3));

    let count = |world: &World| {
        let ids = || world.agent_ids().iter();
        let sightings = ids().flat_map(|&id| world.sightings(id).into_iter().flatten()).count();
        [
            sightings,
            ids().flat_map(|&id| world.memories(id).into_iter().flatten()).filter(|it| !it.seen).count(),
        ]
    };
    let [before, after] = [&old, &world].map(count);
    assert!(before[0] > after[0] && before[1] > after[1]);
    assert_eq!(
        [dropped(&report, "sightings"), dropped(&report, "memories")],
        [0, 1].map(|it| before[it] - after[it])
    );
    assert_eq!([dropped(&report, "pinned tiers"), dropped(&report, "queued lines of sight")], [1, 1]);
    assert!(report.to_string().contains("dropped 1 of pinned tiers: the save had a different `lod.tiers`"));

    let mut seen = seen_pairs(&old);
    for _ in 0..10 {
        world.step(DT, &Serial).unwrap();
        for event in world.sight_events().filter(|event| old.contains(event.observer)) {
            match event.kind {
                SightEventKind::Seen => assert!(seen.insert((event.observer, event.target))),
                // No query lists a target that has despawned, but it is still to be lost.
                SightEventKind::Lost(_) => {
                    assert!(seen.remove(&(event.observer, event.target)) || !old.contains(event.target))
                }
                _ => {}
            }
        }
    }
    assert_eq!(seen, seen_pairs(&world));
}

#[test]
fn a_new_level_and_other_shapes_and_buffers_keep_the_agents() {
    let (old, _, snapshot) = saved();
    let mut def = busy::def();
    def.movement.kill_height = -5.0;
    let mut world = World::new(&def).unwrap();
    let half = Mesh::cuboid(Vec3::new(-60.0, -1.0, -60.0), Vec3::new(0.0, 0.0, 60.0)).unwrap();
    world.set_level(Level::new(&half));
    // The ball has taken the door's id, and the door is gone.
    let ball = world.add_shape(Shape::ball(0.8).unwrap());
    let ammunition = world.add_wide_column::<u16>("game.ammunition", 2).unwrap();
    let armour = world.add_column::<f32>("game.armour").unwrap();
    world.add_column::<f64>("game.health").unwrap();

    let report = world.load(&snapshot).unwrap();
    let agents = old.agent_count();
    assert!(report.geometry_changed && world.positions().eq(old.positions()));
    let counts = ["obstacles", "cover checks", "game.ammunition", "game.health", "game.score"];
    assert_eq!(counts.map(|what| dropped(&report, what)), [1, 4, agents, agents, 2]);
    assert_eq!(world.obstacle(world.obstacle_ids()[0]).unwrap().shape, ball);
    assert_eq!(world.buffer(ammunition).unwrap()[..4], [1, 2, 4, 5]);
    assert!(world.buffer(armour).unwrap().iter().all(|&armour| armour == 0.0));
    let cover = world.cover_ids()[0];
    assert_eq!(
        world.cover_status(cover, FACTIONS[0], Stance::Crouched).unwrap().validity,
        Validity::NotCheckedYet
    );

    // Those whose floor has gone fall to the new kill height, which the shift of the origin has lowered by 2 m.
    busy::run(&mut world, 120);
    let faller = world.agent_ids().iter().find(|&&id| world.user_data(id) == Ok(101)).unwrap();
    assert!(world.body_state(*faller).unwrap().fallen);
    assert!((-9.0..=-7.0).contains(&world.position(*faller).unwrap().y));
}

#[test]
fn a_cleared_world_is_empty_and_its_old_ids_stay_stale() {
    let (mut world, ..) = saved();
    let agents = world.agent_ids().to_vec();
    let obstacle = world.obstacle_ids()[0];
    let cover = world.cover_ids()[0];
    world.clear();
    assert_eq!(world.level().triangle_count() + world.viewers().len(), 0);
    assert_eq!(world.level().offset(), Vec3::ZERO);
    assert_eq!(world.sight_events().count() + world.threats(FACTIONS[0]).unwrap().count(), 0);
    world.step(DT, &Serial).unwrap();
    assert_eq!(world.sight_events().count() + world.agent_count(), 0);

    for _ in 0..48 {
        world.spawn(&AgentDef::default()).unwrap();
    }
    assert!(agents.iter().all(|&agent| !world.contains(agent)));
    assert!(world.obstacle(obstacle).is_err() && world.cover(cover).is_err());
    assert!(world.wants_to_see(FACTIONS[0], FACTIONS[1]));
}
