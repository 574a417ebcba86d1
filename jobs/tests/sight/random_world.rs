//! A world that changes at random, beside a plain copy of its agents for the oracle to read.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use throng::{
    AgentDef, AgentId, Executor, Faction, Level, Mesh, SightBudget, SightDef, SightEventKind, TargetDef,
    TargetPoints, Vec3, World, WorldDef,
};

use crate::stage::{DT, at, bearing};

pub const FACTIONS: [Faction; 4] = [Faction(0), Faction(1), Faction(31), Faction(63)];
pub type Pair = (AgentId, AgentId);

pub struct RandomWorld {
    pub world: World,
    pub agents: BTreeMap<AgentId, AgentDef>,
    pub wants: BTreeSet<(Faction, Faction)>,
    /// The level: the least and greatest corners of closed boxes.
    pub boxes: Vec<[Vec3; 2]>,
    /// The pairs that the events say are seen.
    pub seen: BTreeSet<Pair>,

    pub rng: Rng,
    side: f32,
}

impl RandomWorld {
    pub fn new(seed: u64, agents: u32, budget: SightBudget) -> Self {
        let mut rng = Rng::with_seed(seed);
        let side = (agents as f32 * 12.0).sqrt();
        let mut def = WorldDef::with_capacity(2 * agents);
        // Small, so that they have to grow.
        def.capacity.sight_definitions = 4;
        def.capacity.departure_events = 4;
        def.perception.budget = budget;
        def.perception.tracked_targets = rng.u32(2..9);
        def.perception.priority_targets = rng.u32(..3);
        def.perception.remembered_targets = rng.u32(1..4);
        def.perception.cell_size = 1.0 + rng.f32() * 9.0;
        let world = World::new(&def).unwrap();
        let (agents_by_id, wants, boxes, seen) = Default::default();
        let mut this = Self { world, agents: agents_by_id, wants, boxes, seen, rng, side };
        let mut mesh = Mesh::default();
        for _ in 0..agents / 8 {
            let min = this.place().with_y(-1.0);
            let max =
                min + Vec3::new(this.rng.f32() * 4.0, 1.0 + this.rng.f32() * 3.0, this.rng.f32() * 4.0) + 0.1;
            mesh.append(&Mesh::cuboid(min, max).unwrap()).unwrap();
            this.boxes.push([min, max]);
        }
        this.world.set_level(Level::new(&mesh));
        (0..40).for_each(|_| this.change_wants());
        (0..agents).for_each(|_| this.spawn());
        this
    }

    fn place(&mut self) -> Vec3 {
        (at(self.rng.f32() - 0.5, self.rng.f32() - 0.5) * self.side).with_y(self.rng.f32())
    }

    pub fn faction(&mut self) -> Faction {
        FACTIONS[self.rng.u32(..4) as usize]
    }

    fn facing(&mut self) -> Vec3 {
        bearing(self.rng.f32() * 360.0, 1.0).with_y(if self.rng.bool() { 0.0 } else { self.rng.f32() - 0.5 })
    }

    fn sight(&mut self) -> SightDef {
        let rng = &mut self.rng;
        let mut def = SightDef::new(4.0 + rng.f32() * 20.0, (40.0 + rng.f32() * 360.0).min(360.0));
        def.lose_range = rng.bool().then(|| def.range * (1.0 + rng.f32()));
        def.vertical_fov_degrees = rng.bool().then(|| 10.0 + rng.f32() * 170.0);
        def.near_radius = rng.f32() * 3.0;
        def.eye_height = 0.5 + rng.f32() * 2.0;
        def.kinds = rng.u16(..) | rng.u16(..);
        def.memory_seconds = rng.f32() * 0.3;
        def
    }

    fn target(&mut self) -> TargetDef {
        let rng = &mut self.rng;
        let count = rng.u32(1..=6);
        let girth = if rng.bool() { 1.0 } else { 0.0 };
        let point = |_| Vec3::new((rng.f32() - 0.5) * girth, rng.f32() * 2.0, (rng.f32() - 0.5) * girth);
        let mut def =
            TargetDef::new(TargetPoints::offsets(&(0..count).map(point).collect::<Vec<_>>()).unwrap());
        def.kind = rng.u8(..16);
        def.priority = rng.f32() * self.side < 4.0;
        def
    }

    pub fn spawn(&mut self) {
        let mut def = AgentDef::at(self.place()).facing(self.facing()).faction(self.faction());
        def.sight = (self.rng.u32(..5) > 0).then(|| self.sight());
        def.target = (self.rng.u32(..5) > 0).then(|| self.target());
        def.visibility = if def.target.is_some() { (self.rng.f32() * 3.0).min(1.0) } else { 1.0 };
        self.agents.insert(self.world.spawn(&def).unwrap(), def);
    }

    pub fn despawn(&mut self, id: AgentId) {
        self.world.despawn(id).unwrap();
        self.agents.remove(&id);
    }

    pub fn set_faction(&mut self, id: AgentId, faction: Faction) {
        self.world.set_faction(id, faction).unwrap();
        self.agents.get_mut(&id).unwrap().faction = faction;
    }

    fn change_wants(&mut self) {
        let pair = (self.faction(), self.faction());
        let wanted = self.rng.u32(..3) > 0;
        self.world.set_wants_to_see(pair.0, pair.1, wanted).unwrap();
        _ = if wanted { self.wants.insert(pair) } else { self.wants.remove(&pair) };
    }

    /// Everyone walks on, and about `changes` agents in a hundred come, go, turn, or change side, stance or parts.
    pub fn stir(&mut self, changes: u32) {
        if self.rng.u32(..100) < changes {
            self.change_wants();
        }
        for (id, mut def) in self.agents.clone() {
            def.position += def.facing.with_y(0.0) * 0.1;
            let roll = if self.rng.u32(..100) < changes { self.rng.u32(..9) } else { u32::MAX };
            match roll {
                0 => {
                    self.despawn(id);
                    self.spawn();
                    continue;
                }
                1 => def.faction = self.faction(),
                2 => def.facing = self.facing(),
                3 => def.position = self.place(),
                4 => {
                    let sight = def.sight.insert(self.sight());
                    self.world.set_sight(id, sight).unwrap();
                }
                5 => {
                    let target = def.target.insert(self.target());
                    self.world.set_target(id, target).unwrap();
                }
                6 if def.sight.take().is_some() => self.world.remove_sight(id).unwrap(),
                7 if def.target.take().is_some() => {
                    def.visibility = 1.0;
                    self.world.remove_target(id).unwrap();
                }
                8 if def.sight.is_some() => self.world.set_sight_boost(id, self.rng.bool()).unwrap(),
                _ => {}
            }
            self.world.set_position(id, def.position).unwrap();
            self.world.set_facing(id, def.facing).unwrap();
            self.world.set_faction(id, def.faction).unwrap();
            self.agents.insert(id, def);
        }
    }

    /// Runs a frame, and checks that each pair's `Seen` and `Lost` alternate.
    pub fn step(&mut self, executor: &dyn Executor) {
        self.world.step(DT, executor).unwrap();
        for event in self.world.sight_events() {
            let pair = (event.observer, event.target);
            match event.kind {
                SightEventKind::Seen => assert!(self.seen.insert(pair), "seen twice: {event:?}"),
                SightEventKind::Lost(_) => assert!(self.seen.remove(&pair), "never seen: {event:?}"),
                SightEventKind::Forgotten => assert!(!self.seen.contains(&pair), "still seen: {event:?}"),
                _ => {}
            }
        }
    }

    pub fn perceivers(&self) -> impl Iterator<Item = AgentId> + '_ {
        self.agents.iter().filter(|(_, def)| def.sight.is_some()).map(|(&id, _)| id)
    }
}
