//! A world of every kind of agent, which a seeded host keeps changing.

use fastrand::Rng;
use throng::{
    AgentDef, AgentId, BodyDef, Faction, Filter, Level, Mesh, Search, Serial, Snapshot, Vec3, World, WorldDef,
};

pub const DT: f32 = 1.0 / 60.0;
/// Metres from the middle to the crowd's edge. The smallest grid is 32 m across, so it wraps.
const HALF: f32 = 24.0;
/// 1 and 33 share a bit in a cell's mask, and 63 is rare.
const FACTIONS: [u8; 4] = [0, 1, 33, 63];

/// A world with queries, and a floor 400 m across at height 0 with boxes on it.
pub fn yard(def: &WorldDef, boxes: &[[[f32; 3]; 2]]) -> World {
    let mut mesh = Mesh::cuboid(Vec3::new(-200.0, -1.0, -200.0), Vec3::new(200.0, 0.0, 200.0)).unwrap();
    for &[min, max] in boxes {
        mesh.append(&Mesh::cuboid(min.into(), max.into()).unwrap()).unwrap();
    }
    let mut world = World::new(def).unwrap();
    world.set_level(Level::new(&mesh));
    world.enable_queries().unwrap();
    world
}

/// An agent, as the world's other calls give it.
#[derive(Clone, Copy)]
pub struct Known {
    pub id: AgentId,
    pub feet: Vec3,
    pub faction: Faction,
    pub body: Option<BodyDef>,
}

impl Known {
    pub fn radius(&self) -> f32 {
        self.body.map_or(0.0, |body| body.radius)
    }

    pub fn height(&self) -> f32 {
        self.body.map_or(0.0, |body| body.height)
    }

    pub fn passes(&self, filter: Filter) -> bool {
        filter.factions >> self.faction.0 & 1 == 1 && filter.ignore != self.id
    }
}

pub fn everyone(world: &World) -> Vec<Known> {
    let know = |&id| Known {
        id,
        feet: world.position(id).unwrap(),
        faction: world.faction(id).unwrap(),
        body: world.body(id).ok(),
    };
    world.agent_ids().iter().map(know).collect()
}

pub struct Crowd {
    pub world: World,
    pub rng: Rng,
    saved: Snapshot,
}

impl Crowd {
    pub fn new(seed: u64) -> Self {
        let boxes = [[[4.0, 0.0, -9.0], [5.0, 3.0, 9.0]], [[-20.0, 2.5, -20.0], [-5.0, 2.7, -5.0]]];
        let world = yard(&WorldDef::with_capacity(64), &boxes);
        let mut crowd = Self { saved: world.snapshot().unwrap(), world, rng: Rng::with_seed(seed) };
        (0..150).for_each(|_| crowd.spawn());
        let pile = AgentDef::at(crowd.point()).body(BodyDef::default());
        (0..80).for_each(|_| _ = crowd.add(&pile));
        crowd.saved = crowd.world.snapshot().unwrap();
        crowd
    }

    /// Calls `check` before the first step, and after each of many changes.
    pub fn through_changes(mut check: impl FnMut(&mut Self)) {
        for seed in 0..4 {
            let mut crowd = Self::new(seed);
            check(&mut crowd);
            for _ in 0..70 {
                crowd.change();
                crowd.world.validate().unwrap();
                check(&mut crowd);
            }
        }
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    pub fn point(&mut self) -> Vec3 {
        let point = Vec3::new(self.between(-HALF, HALF), self.between(0.0, 4.0), self.between(-HALF, HALF));
        point + self.world.level().offset()
    }

    /// Some are level, and some upright.
    pub fn direction(&mut self) -> Vec3 {
        let any = Vec3::from_array([(); 3].map(|()| self.between(-1.0, 1.0)));
        match self.rng.u8(..8) {
            0 => Vec3::Y * any.y.signum(),
            1..4 => any.with_y(0.0).normalize(),
            _ => any.normalize(),
        }
    }

    pub fn agent(&mut self) -> AgentId {
        self.world.agent_ids()[self.rng.usize(..self.world.agent_count())]
    }

    fn faction(&mut self) -> Faction {
        Faction(FACTIONS[if self.rng.u8(..50) == 0 { 3 } else { self.rng.usize(..3) }])
    }

    pub fn filter(&mut self) -> Filter {
        let faction = Faction(FACTIONS[self.rng.usize(..4)]);
        let filter = [Filter::ALL, Filter::only(faction), Filter::except(faction)][self.rng.usize(..3)];
        filter.ignoring(self.agent())
    }

    /// Half start beside an agent, and half of those ignore it.
    pub fn origin_and_filter(&mut self) -> (Vec3, Filter) {
        let filter = self.filter();
        if self.rng.bool() {
            return (self.point(), filter);
        }
        let agent = if self.rng.bool() { filter.ignore } else { self.agent() };
        (self.world.position(agent).unwrap() + self.direction() * self.between(0.0, 2.0), filter)
    }

    pub fn search(&mut self) -> Search {
        let (centre, filter) = self.origin_and_filter();
        let radius = [0.0, 1.0, 3.0, 6.0, 12.0, 50.0, f32::INFINITY][self.rng.usize(..7)];
        let fov = [360.0, 360.0, 0.0, 180.0, self.between(0.0, 90.0), self.between(0.0, 360.0)];
        Search::cone(centre, self.direction() * 3.0, radius, fov[self.rng.usize(..6)]).filter(filter)
    }

    fn body(&mut self) -> BodyDef {
        let radius = if self.rng.u8(..30) == 0 { self.between(1.0, 8.0) } else { self.between(0.1, 1.0) };
        let mut body = BodyDef::default().size(radius, 2.0 * radius + self.between(0.0, 3.0));
        body.groups = self.rng.u16(1..4);
        body.collides_with = self.rng.u16(1..4);
        body
    }

    fn add(&mut self, def: &AgentDef) -> AgentId {
        let mut capacity = self.world.def().capacity;
        if self.world.agent_count() == capacity.agents as usize {
            capacity.agents += 50;
            self.world.grow(capacity).unwrap();
        }
        self.world.spawn(def).unwrap()
    }

    fn spawn(&mut self) {
        let mut def = AgentDef::at(self.point());
        def.faction = self.faction();
        def.body = (self.rng.u8(..5) != 0).then(|| self.body());
        let agent = self.add(&def);
        if def.body.is_some() {
            let velocity = self.direction() * 6.0;
            self.world.set_desired_velocity(agent, velocity).unwrap();
        }
    }

    fn change(&mut self) {
        let kind = self.rng.u8(..14);
        match kind {
            0..3 => (0..3).for_each(|_| self.world.step(3.0 * DT, &Serial).unwrap()),
            3 | 4 => (0..15).for_each(|_| self.spawn()),
            5..10 => (0..15).for_each(|_| self.change_one(kind)),
            10 => self.world.sort_rows(),
            11 => {
                let origin = self.point();
                self.world.shift_origin(origin).unwrap();
            }
            12 => self.saved = self.world.snapshot().unwrap(),
            _ if self.rng.bool() => self.world.restore(&self.saved).unwrap(),
            _ => _ = self.world.load(&self.saved).unwrap(),
        }
    }

    fn change_one(&mut self, kind: u8) {
        let agent = self.agent();
        let point = self.point();
        let faction = self.faction();
        let body = self.body();
        match kind {
            5 => self.world.despawn(agent),
            6 => self.world.set_position(agent, point),
            7 => self.world.set_faction(agent, faction),
            8 if self.world.body(agent).is_ok() => self.world.remove_body(agent),
            _ => self.world.set_body(agent, &body),
        }
        .unwrap();
    }
}
