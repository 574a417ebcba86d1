//! A host that makes every call with any argument, good or bad.

use std::collections::BTreeSet;

use fastrand::Rng;
use throng::{
    AgentDef, AgentId, BodyDef, CollisionMode, CoverDef, CoverId, DebugKind, Error, Executor, Faction,
    KernelTable, Level, Mesh, ObstacleDef, ObstacleId, Quat, Ray, Serial, Shape, ShapeId, SightBudget,
    SightDef, SightEventKind, Snapshot, Stance, TargetDef, TargetPoints, Threaded, Vec3, World, WorldDef,
};

const ODD_NUMBERS: [f32; 10] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1.0, 0.0, -0.0, 1e-40, 1e-7, 99_999.0];

/// Observer and target of each pair whose last event was `Seen`.
type InSight = BTreeSet<[u64; 2]>;

struct Host {
    world: World,
    rng: Rng,
    // Every id ever given, so that many are stale.
    agents: Vec<AgentId>,
    covers: Vec<CoverId>,
    obstacles: Vec<ObstacleId>,
    in_sight: InSight,
    saves: Vec<(Snapshot, u64, InSight)>,
    sightings: usize,
    refusals: usize,
}

impl Host {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut def = WorldDef::with_capacity([0, 1, 7, 40, 40, 40][rng.usize(..6)]);
        def.capacity.obstacles = rng.u32(..3);
        def.capacity.cover_points = rng.u32(..6);
        def.perception.tracked_targets = rng.u32(1..5);
        def.perception.priority_targets = rng.u32(..3);
        def.perception.remembered_targets = rng.u32(1..3);
        def.movement.collision = if rng.bool() { CollisionMode::Simple } else { CollisionMode::Propagate };
        let mut world = World::new(&def).unwrap();
        if rng.u8(..4) > 0 {
            let mut mesh = Mesh::cuboid(Vec3::new(-12.0, -1.0, -12.0), Vec3::new(12.0, 0.0, 12.0)).unwrap();
            mesh.append(&Mesh::cuboid(Vec3::new(-3.0, 0.0, 1.0), Vec3::new(3.0, 2.5, 1.2)).unwrap()).unwrap();
            world.set_level(Level::new(&mesh));
        }
        world.add_shape(Shape::cuboid(Vec3::ONE).unwrap());
        world.set_wants_to_see(Faction(0), Faction(1), true).unwrap();
        world.set_wants_to_see(Faction(1), Faction(0), true).unwrap();
        Self {
            world,
            rng,
            agents: vec![AgentId::NONE, AgentId::from_bits(u64::MAX)],
            covers: vec![CoverId::from_bits(0), CoverId::from_bits(u64::MAX)],
            obstacles: vec![ObstacleId::from_bits(0), ObstacleId::from_bits(u64::MAX)],
            in_sight: InSight::new(),
            saves: Vec::new(),
            sightings: 0,
            refusals: 0,
        }
    }

    fn number(&mut self, low: f32, high: f32) -> f32 {
        match self.rng.usize(..ODD_NUMBERS.len() * 40) {
            index if index < ODD_NUMBERS.len() => ODD_NUMBERS[index],
            _ => low + self.rng.f32() * (high - low),
        }
    }

    fn point(&mut self) -> Vec3 {
        Vec3::new(self.number(-8.0, 8.0), self.number(0.0, 0.1), self.number(-8.0, 8.0))
    }

    fn faction(&mut self) -> Faction {
        Faction(if self.rng.u8(..20) == 0 { self.rng.u8(..) } else { self.rng.u8(..2) })
    }

    fn agent(&mut self) -> AgentId {
        let living = self.rng.choice(self.world.agent_ids()).filter(|_| self.rng.u8(..6) > 0);
        *living.or(self.rng.choice(&self.agents)).unwrap()
    }

    fn body(&mut self) -> BodyDef {
        let body = if self.rng.u8(..8) == 0 { BodyDef::host_moved() } else { BodyDef::default() };
        body.size(self.number(0.1, 0.7), self.number(1.4, 2.5)).speed(self.number(0.0, 6.0))
    }

    fn sight(&mut self) -> SightDef {
        let mut sight = SightDef::new(self.number(1.0, 20.0), self.number(30.0, 360.0));
        sight.near_radius = self.number(0.0, 1.0);
        sight.memory_seconds = self.number(0.0, 1.0);
        sight.notice_seconds = self.number(0.0, 1.0);
        sight.eye_height = self.number(0.5, 2.0);
        sight
    }

    fn target(&mut self) -> Result<TargetDef, Error> {
        let heights: Vec<_> = (0..self.rng.u8(..8)).map(|_| self.number(0.2, 2.0)).collect();
        let mut target = TargetDef::new(TargetPoints::heights(&heights)?);
        target.priority = self.rng.u8(..5) == 0;
        target.kind = self.rng.u8(..17);
        Ok(target)
    }

    fn spawn(&mut self) -> Result<(), Error> {
        let mut def = AgentDef::at(self.point()).facing(self.point()).faction(self.faction());
        def.body = (self.rng.u8(..5) > 0).then(|| self.body());
        def.sight = (self.rng.u8(..5) > 0).then(|| self.sight());
        def.target = self.target().ok();
        self.agents.push(self.world.spawn(&def)?);
        Ok(())
    }

    /// Makes one call that is either done or refused whole.
    fn call(&mut self) -> Result<(), Error> {
        let agent = self.agent();
        let other = self.agent();
        let point = self.point();
        let goal = self.point();
        let faction = self.faction();
        let enemy = self.faction();
        let number = self.number(0.0, 9.0);
        let body = self.body();
        let sight = self.sight();
        let target = self.target();
        let cover = *self.rng.choice(&self.covers).unwrap();
        let obstacle = *self.rng.choice(&self.obstacles).unwrap();
        let flag = self.rng.bool();
        let count = self.rng.u32(..12);
        let world = &mut self.world;
        match self.rng.u8(..42) {
            0 => world.despawn(agent),
            1 => world.set_position(agent, point),
            2 => world.set_facing(agent, point),
            3 => world.set_velocity(agent, point),
            4 => world.set_faction(agent, faction),
            5 => world.set_body(agent, &body),
            6 => world.remove_body(agent),
            7 => world.set_sight(agent, &sight),
            8 => world.remove_sight(agent),
            9 => world.set_target(agent, &target?),
            10 => world.remove_target(agent),
            11..=13 => world.set_path(agent, &[point, goal, point][..count as usize % 4]),
            14 => world.set_desired_velocity(agent, point),
            15 => world.stop(agent),
            16 => world.set_speed(agent, number),
            17 => world.propose_position(agent, point),
            18 => world.set_viewers(&[point, goal][..count as usize % 3]),
            19 => world.pin_tier(agent, flag.then_some(count as u8)),
            20 => world.set_wants_to_see(faction, enemy, count > 1),
            21 if flag => world.set_sight_budget(SightBudget::MaxAgeFrames(count)),
            21 => world.set_sight_budget(SightBudget::RaysPerFrame(count * count)),
            22 => world.set_sight_boost(agent, flag),
            23 => world.report_noise(agent, point, number),
            24 => world.report_damage(agent, other, point),
            25 => world.queue_line_of_sight(&Ray::new(point, goal)).map(drop),
            26 => world.add_cover(&CoverDef::at(point)).map(|id| self.covers.push(id)),
            27 => world.remove_cover(cover).map(drop),
            28 => world.claim_cover(agent, cover, if flag { Stance::Standing } else { Stance::Crouched }),
            29 => world.release_cover(agent).map(drop),
            30 => world.set_seeks_cover(agent, flag),
            31 => world
                .add_obstacle(&ObstacleDef::new(ShapeId(count / 10), point))
                .map(|id| self.obstacles.push(id)),
            32 => {
                world.set_obstacle_pose(obstacle, point, Quat::from_xyzw(0.0, number, 0.0, 1.0).normalize())
            }
            33 => world.remove_obstacle(obstacle),
            34 => world.shift_origin(point * 0.1),
            35 => {
                let mut capacity = world.def().capacity;
                capacity.agents = (capacity.agents + count).saturating_sub(9);
                world.grow(capacity)
            }
            36 => {
                world.set_move_budget(flag.then_some(count));
                world.sort_rows();
                Ok(())
            }
            _ => self.spawn(),
        }
    }

    /// Asks every question. Any may be refused, and none may panic.
    fn ask(&mut self) {
        let agent = self.agent();
        let other = self.agent();
        let point = self.point();
        let goal = self.point();
        let faction = self.faction();
        let number = self.number(0.0, 20.0);
        let world = &self.world;
        _ = (world.explain(agent, other).map(|why| why.to_string()), world.sighting(agent, other));
        _ = (world.memories(agent).map(Iterator::count), world.body_state(agent), world.lod(agent));
        _ = (world.line_of_sight(&Ray::new(point, goal)), world.cast_ray(&Ray::new(point, goal)));
        _ = world.threats_near(faction, point, number).map(Iterator::count);
        _ = world.nearest_cover(faction, Stance::Crouched, point, number);
        _ = (world.nearest_agents(number as usize).map(Iterator::count), world.claimed_cover(agent));
        assert!(world.drawn_positions(number).into_iter().flatten().all(Vec3::is_finite));
        for &kind in DebugKind::ALL {
            world.debug_lines(kind, |line| assert!(line.from.is_finite() && line.to.is_finite()));
        }
    }

    /// Pairs of bodies that are clear of each other by more than `margin` metres.
    fn pairs_apart(&self, margin: f32) -> BTreeSet<[u64; 2]> {
        let world = &self.world;
        let placed = |&id: &AgentId| Some((id.to_bits(), world.position(id).ok()?, world.body(id).ok()?));
        let bodies: Vec<_> = world.agent_ids().iter().filter_map(placed).collect();
        let pairs = bodies.iter().flat_map(|a| bodies.iter().map(move |b| (a, b)));
        let apart = pairs.filter(|((_, a, one), (_, b, two))| {
            let across = a.with_y(0.0).distance(b.with_y(0.0)) - one.radius - two.radius;
            across.max(b.y - a.y - one.height).max(a.y - b.y - two.height) > margin
        });
        apart.map(|(a, b)| [a.0, b.0]).collect()
    }

    fn step(&mut self, executor: &dyn Executor) {
        let dt =
            [self.number(0.0, 0.05), self.number(0.0, 0.05), self.number(0.0, 12.0)][self.rng.usize(..3)];
        let apart = self.pairs_apart(0.0);
        if self.world.step(dt, executor).is_err() {
            return assert!(!(0.0..=throng::MAX_DT).contains(&dt), "a frame of {dt} s failed");
        }
        assert!(self.world.positions().all(Vec3::is_finite));
        assert!(!self.world.obstacle_ids().is_empty() || apart.is_subset(&self.pairs_apart(-1e-4)));
        for event in self.world.sight_events() {
            let pair = [event.observer.to_bits(), event.target.to_bits()];
            match event.kind {
                SightEventKind::Seen => assert!(self.in_sight.insert(pair), "seen twice"),
                SightEventKind::Lost(_) => assert!(self.in_sight.remove(&pair), "lost but never seen"),
                _ => continue,
            }
            self.sightings += 1;
        }
    }

    /// Returns the state hash after each action.
    fn play(&mut self, executor: &dyn Executor) -> Vec<u64> {
        let mut hashes = vec![self.world.state_hash()];
        for _ in 0..600 {
            match self.rng.u8(..100) {
                0..2 => self.saves.push((
                    self.world.snapshot().unwrap(),
                    self.world.state_hash(),
                    self.in_sight.clone(),
                )),
                2 if !self.saves.is_empty() => {
                    let (snapshot, hash, in_sight) = self.rng.choice(&self.saves).unwrap();
                    self.world.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
                    assert_eq!(self.world.state_hash(), *hash);
                    self.in_sight.clone_from(in_sight);
                }
                2..5 => {
                    let agents = [self.agent(), self.agent()];
                    let points = [self.point(), self.point()];
                    _ = self.world.set_positions(&agents, &points[self.rng.usize(..8) / 7..]);
                    _ = self.world.set_desired_velocities(&agents, &points);
                }
                5..12 => self.ask(),
                12..40 => self.step(executor),
                _ => {
                    if let Err(error) = self.call() {
                        assert_eq!(
                            Some(&self.world.state_hash()),
                            hashes.last(),
                            "{error} changed the world"
                        );
                        self.refusals += 1;
                    }
                }
            }
            hashes.push(self.world.state_hash());
        }
        hashes
    }
}

#[test]
fn no_call_panics_or_breaks_an_invariant_and_any_machine_agrees() {
    let seeds = std::env::var("THRONG_TEST_SEEDS").map_or(40, |seeds| seeds.parse().unwrap());
    let pool = Threaded::with_threads(2);
    let mut sightings = 0;
    let mut refusals = 0;
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut host = Host::new(seed);
        let mut twin = Host::new(seed);
        twin.world.set_kernels(KernelTable::reference());
        assert!(host.play(&Serial) == twin.play(&pool), "the twins parted");
        sightings += host.sightings;
        refusals += host.refusals;
    }
    assert!(sightings > 1000 && refusals > 1000, "only {sightings} sightings and {refusals} refusals");
}
