//! Random worlds with churn, against a model that keeps beliefs in a map and tests every line in `f64`.

use std::collections::BTreeMap;

use fastrand::Rng;
use throng::glam::vec3;
use throng::{
    AgentDef, AgentId, Backend, CoverDef, CoverId, Executor, Faction, KernelTable, Serial, SightBudget,
    SightDef, Stance, TargetDef, Threaded, Validity, Vec3, Visibility, World, WorldDef,
};

use crate::level_of;

const FACTIONS: [Faction; 6] = [Faction(0), Faction(1), Faction(5), Faction(31), Faction(32), Faction(63)];
const DT: f32 = 0.125;
const MEMORY_FRAMES: u64 = 8;
const MAX_AGE: u32 = 5;
const RANGE: f32 = 18.0;

struct Game {
    world: World,
    rng: Rng,
    half_side: f32,
    boxes: Vec<(Vec3, Vec3)>,
    /// Each belief's position, and the frame that formed it.
    beliefs: BTreeMap<(Faction, AgentId), (Vec3, u64)>,
    added_in: BTreeMap<CoverId, u64>,
}

impl Game {
    fn new(seed: u64, agents: u32, half_side: f32, spare: u32) -> Self {
        let mut def = WorldDef::with_capacity(agents + spare);
        def.perception.aware_at = 0.0;
        def.capacity.cover_points = 150 + spare;
        def.perception.budget = SightBudget::MaxAgeFrames(3);
        def.blackboard.memory_seconds = MEMORY_FRAMES as f32 * DT;
        def.blackboard.factions_per_threat = 1 + spare % 64;
        def.blackboard.cover.max_age_frames = MAX_AGE;
        def.blackboard.cover.threat_range = RANGE;
        def.blackboard.cover.nearby_per_frame = 3;
        let world = World::new(&def).unwrap();
        let rng = Rng::with_seed(seed);
        let mut game = Self {
            world,
            rng,
            half_side,
            boxes: vec![],
            beliefs: BTreeMap::new(),
            added_in: BTreeMap::new(),
        };
        for _ in 0..(half_side * half_side / 12.0) as usize {
            let size =
                vec3(game.rng.f32() * 6.0 + 0.3, game.rng.f32() * 2.0 + 1.0, game.rng.f32() * 6.0 + 0.3);
            let corner = game.point().with_y(-0.2);
            game.boxes.push((corner, corner + size));
        }
        game.world.set_level(level_of(&game.boxes));
        for (observer, target) in FACTIONS.into_iter().flat_map(|a| FACTIONS.map(|b| (a, b))) {
            game.world.set_wants_to_see(observer, target, observer != target).unwrap();
        }
        (0..agents).for_each(|_| game.spawn());
        (0..150).for_each(|_| game.add_cover());
        game
    }

    fn point(&mut self) -> Vec3 {
        let [x, y, z] = [(); 3].map(|()| self.rng.f32());
        vec3((2.0 * x - 1.0) * self.half_side, y * 0.2, (2.0 * z - 1.0) * self.half_side)
    }

    fn faction(&mut self) -> Faction {
        FACTIONS[self.rng.u8(..6) as usize]
    }

    fn agent(&mut self) -> AgentId {
        self.world.agent_ids()[self.rng.u32(..self.world.agent_count() as u32) as usize]
    }

    fn spawn(&mut self) {
        let def = AgentDef::at(self.point()).faction(self.faction()).target(TargetDef::default());
        self.world.spawn(&def.sight(SightDef::new(14.0, 200.0))).unwrap();
    }

    fn add_cover(&mut self) {
        let def = CoverDef::at(self.point());
        self.added_in.insert(self.world.add_cover(&def).unwrap(), self.world.frame());
    }

    fn churn(&mut self) {
        for _ in 0..4 {
            let leaver = self.agent();
            let faction = self.faction();
            let position = self.point();
            self.world.despawn(leaver).unwrap();
            self.beliefs.retain(|&(_, target), _| target != leaver);
            self.spawn();
            let turncoat = self.agent();
            let jumper = self.agent();
            self.world.set_faction(turncoat, faction).unwrap();
            self.beliefs.remove(&(faction, turncoat));
            self.world.set_position(jumper, position).unwrap();
            self.world.set_seeks_cover(jumper, true).unwrap();
            let [removed, claimed] =
                [0, 75].map(|first| self.world.cover_ids()[first + self.rng.u8(..75) as usize]);
            self.world.remove_cover(removed).unwrap();
            self.add_cover();
            if self.world.cover(claimed).unwrap().claim.is_none() {
                self.world.claim_cover(turncoat, claimed, Stance::Standing).unwrap();
            }
        }
        for agent in self.world.agent_ids().to_vec() {
            let step = vec3(self.rng.f32() - 0.5, 0.0, self.rng.f32() - 0.5);
            self.world.set_position(agent, self.world.position(agent).unwrap() + step).unwrap();
        }
        if self.world.frame() % 7 == 3 {
            self.world.sort_rows();
        }
    }

    fn step(&mut self, executor: &dyn Executor) {
        self.world.step(DT, executor).unwrap();
        let world = &self.world;
        let frame = self.world.frame();
        for &observer in world.agent_ids() {
            let sightings = world.sightings(observer).unwrap();
            for seen in sightings.filter(|it| it.visibility == Visibility::Seen && it.age_frames == Some(0)) {
                let key = (world.faction(observer).unwrap(), seen.target);
                self.beliefs.insert(key, (world.position(seen.target).unwrap(), frame));
            }
        }
        self.beliefs.retain(|_, &mut (_, formed)| frame - formed < MEMORY_FRAMES);
    }

    fn believed_near(&self, faction: Faction, point: Vec3, radius: f32) -> BTreeMap<AgentId, Vec3> {
        let own = self.beliefs.range((faction, AgentId::NONE)..(Faction(faction.0 + 1), AgentId::NONE));
        let near = own.filter(|(_, (at, _))| at.distance(point) <= radius);
        near.map(|(key, (at, _))| (key.1, *at)).collect()
    }

    fn check_look_ups(&mut self) {
        for radius in [3.0, 12.0, 40.0, f32::INFINITY] {
            let faction = self.faction();
            let point = self.point();
            let found =
                self.world.threats_near(faction, point, radius).unwrap().map(|it| (it.target, it.position));
            assert_eq!(found.collect::<BTreeMap<_, _>>(), self.believed_near(faction, point, radius));

            let world = &self.world;
            let valid =
                |id| world.cover_status(id, faction, Stance::Crouched).unwrap().validity == Validity::Valid;
            let points = world.cover_ids().iter().map(|&id| world.cover(id).unwrap());
            let free = points
                .filter(|it| valid(it.id) && it.claim.is_none() && it.position.distance(point) <= radius);
            let nearest = free.clone().min_by_key(|it| it.position.distance_squared(point).to_bits());
            assert_eq!(
                world.nearest_cover(faction, Stance::Crouched, point, radius),
                Ok(nearest.map(|it| it.id))
            );
            assert_eq!(
                world.free_cover_near(faction, Stance::Crouched, point, radius).unwrap().count(),
                free.count()
            );
        }
    }

    /// Counts the fresh answers that were exposed, valid only crouched, and valid.
    fn check_cover(&self, outcomes: &mut [u32; 3]) {
        for (&id, faction) in
            self.world.cover_ids().iter().flat_map(|id| FACTIONS.map(|faction| (id, faction)))
        {
            let statuses = [Stance::Crouched, Stance::Standing]
                .map(|it| self.world.cover_status(id, faction, it).unwrap());
            let waited = (self.world.frame() - self.added_in[&id]) as u32;
            assert!(statuses[0].age_frames.unwrap_or(waited) < MAX_AGE);
            if statuses[0].age_frames != Some(0) {
                continue;
            }
            let feet = self.world.cover(id).unwrap().position;
            let threats = self.believed_near(faction, feet, RANGE);
            for (status, heights) in statuses.iter().zip([&[0.9][..], &[0.9, 1.6]]) {
                let exposes = |threat: &Vec3| {
                    let clear =
                        |from| !self.boxes.iter().any(|&it| crosses(from, threat + Vec3::Y * 1.6, it));
                    heights.iter().any(|&height| clear(feet + Vec3::Y * height))
                };
                assert_eq!(
                    status.validity == Validity::Exposed,
                    threats.values().any(exposes),
                    "{id}, {faction}"
                );
                assert!(status.exposed_to.is_none_or(|threat| exposes(&threats[&threat])));
            }
            outcomes[statuses.iter().filter(|status| status.validity == Validity::Valid).count()] += 1;
        }
    }
}

/// Whether a segment passes through a box's surface.
fn crosses(from: Vec3, to: Vec3, (min, max): (Vec3, Vec3)) -> bool {
    let mut enter = f64::NEG_INFINITY;
    let mut leave = f64::INFINITY;
    for axis in 0..3 {
        let start = f64::from(from[axis]);
        let end = f64::from(to[axis]);
        let [a, b] = [min, max].map(|face| (f64::from(face[axis]) - start) / (end - start));
        enter = enter.max(a.min(b));
        leave = leave.min(a.max(b));
    }
    enter <= leave && [enter, leave].iter().any(|share| (0.0..1.0).contains(share))
}

#[test]
fn beliefs_cover_and_look_ups_equal_brute_force() {
    let mut outcomes = [0; 3];
    for (seed, agents, half_side) in [(1, 12, 15.0), (2, 90, 30.0), (3, 700, 60.0), (4, 2500, 110.0)] {
        let mut game = Game::new(seed, agents, half_side, 0);
        for _ in 0..24 {
            game.churn();
            game.check_look_ups();
            game.step(&Serial);
            assert_eq!(game.world.blackboard_stats().threats, game.beliefs.len() as u64);
            game.check_look_ups();
            game.check_cover(&mut outcomes);
        }
    }
    assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
}

#[test]
fn look_ups_follow_a_shift_of_the_origin() {
    let mut game = Game::new(5, 600, 60.0, 0);
    let origin = vec3(41.0, 1.0, -17.0);
    (0..6).for_each(|_| game.step(&Serial));
    let cover = game.world.cover(game.world.cover_ids()[0]).unwrap();
    game.world.shift_origin(origin).unwrap();
    game.beliefs.values_mut().for_each(|(position, _)| *position -= origin);
    assert_eq!(game.world.cover(cover.id).unwrap().position, cover.position - origin);
    (0..20).for_each(|_| game.check_look_ups());
}

#[test]
fn the_hash_and_events_are_the_same_on_any_threads_back_end_and_capacity() {
    let run = |backend: Backend, executor: &dyn Executor, spare: u32| {
        let mut game = Game::new(6, 4200, 130.0, spare);
        let mut events = Vec::new();
        game.world.set_kernels(KernelTable::new(backend).unwrap());
        for _ in 0..8 {
            game.churn();
            game.world.step(DT, executor).unwrap();
            events.extend(game.world.cover_events());
        }
        (game.world.state_hash(), events)
    };
    let expected = run(Backend::Scalar, &Serial, 0);
    assert!(expected.1.len() > 5);
    for (backend, (threads, spare)) in Backend::available().zip([(2, 0), (3, 5000), (8, 70), (2, 1)]) {
        assert_eq!(run(backend, &Threaded::with_threads(threads), spare), expected, "{backend:?}");
    }
}
