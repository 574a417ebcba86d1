//! A world whose every step is checked against the invariant by brute force.

use throng::{
    AgentDef, AgentId, BodyDef, Level, Mesh, MovementEvent, MovementEventKind, Serial, Vec3, World, WorldDef,
};

pub const DT: f32 = 1.0 / 60.0;

/// The seconds that a default body at `speed` loses by starting at 10 m/s², a frame at a time.
pub fn start_lag(speed: f32) -> f32 {
    0.5 * (speed / 10.0f32.max(2.0 * speed) - DT)
}

/// The same for starting, and stopping at four fifths of that rate.
pub fn trip_lag(speed: f32) -> f32 {
    start_lag(speed) + 0.5 * (speed / 8.0f32.max(1.6 * speed) - DT)
}

pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// A floor 400 m across at height 0, with boxes on it.
pub fn yard(boxes: &[[[f32; 3]; 2]]) -> Level {
    let mut mesh = Mesh::cuboid(Vec3::new(-200.0, -1.0, -200.0), Vec3::new(200.0, 0.0, 200.0)).unwrap();
    for &[min, max] in boxes {
        mesh.append(&Mesh::cuboid(min.into(), max.into()).unwrap()).unwrap();
    }
    Level::new(&mesh)
}

/// A wall across x = 0, with a door at z = 0.
pub fn wall_with_door(width: f32, depth: f32) -> Level {
    let x = depth / 2.0;
    yard(&[[[-x, 0.0, -50.0], [x, 3.0, -width / 2.0]], [[-x, 0.0, width / 2.0], [x, 3.0, 50.0]]])
}

pub struct Rig {
    pub world: World,
    pub agents: Vec<AgentId>,
    /// Every event so far, with its time.
    pub events: Vec<(f32, MovementEvent)>,
    /// Whether something in the scene, such as an obstacle, may force an overlap during a step.
    pub unchecked: bool,
}

impl Rig {
    pub fn new(def: &WorldDef, level: Level) -> Self {
        let mut world = World::new(def).unwrap();
        world.set_level(level);
        Self { world, agents: Vec::new(), events: Vec::new(), unchecked: false }
    }

    pub fn open() -> Self {
        Self::new(&WorldDef::default(), yard(&[]))
    }

    pub fn add(&mut self, position: Vec3, body: BodyDef) -> AgentId {
        let agent = self.world.spawn(&AgentDef::at(position).body(body)).unwrap();
        self.agents.push(agent);
        agent
    }

    pub fn walker(&mut self, from: Vec3, path: &[Vec3]) -> AgentId {
        let agent = self.add(from, BodyDef::default());
        self.world.set_path(agent, path).unwrap();
        agent
    }

    pub fn pin_all(&mut self, tier: u8) {
        self.agents.iter().for_each(|&agent| self.world.pin_tier(agent, Some(tier)).unwrap());
    }

    pub fn feet(&self, agent: AgentId) -> Vec3 {
        self.world.position(agent).unwrap()
    }

    pub fn all_feet(&self) -> Vec<Vec3> {
        self.agents.iter().map(|&agent| self.feet(agent)).collect()
    }

    pub fn step(&mut self, dt: f32) {
        let before = self.all_feet();
        self.world.step(dt, &Serial).unwrap();
        let time = self.world.time() as f32;
        self.events.extend(self.world.movement_events().map(|event| (time, event)));
        if !self.unchecked {
            self.check_invariant(&before);
        }
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / DT).round() as u32).for_each(|_| self.step(DT));
    }

    /// Steps until `done`, and returns the time. Fails after `limit` seconds.
    #[track_caller]
    pub fn run_until(&mut self, limit: f32, mut done: impl FnMut(&Self) -> bool) -> f32 {
        while !done(self) {
            let arrived = self.count(MovementEventKind::Arrived);
            assert!(self.world.time() < limit.into(), "not done after {limit} s; {arrived} have arrived");
            self.step(DT);
        }
        self.world.time() as f32
    }

    #[track_caller]
    pub fn run_until_all_arrive(&mut self, limit: f32) -> f32 {
        self.run_until(limit, |rig| rig.count(MovementEventKind::Arrived) == rig.agents.len())
    }

    pub fn count(&self, kind: MovementEventKind) -> usize {
        self.events.iter().filter(|(_, event)| event.kind == kind).count()
    }

    pub fn times(&self, agent: AgentId, kind: MovementEventKind) -> Vec<f32> {
        let matching = self.events.iter().filter(|(_, event)| event.agent == agent && event.kind == kind);
        matching.map(|&(time, _)| time).collect()
    }

    fn bodies(&self) -> Vec<BodyDef> {
        self.agents.iter().map(|&agent| self.world.body(agent).unwrap()).collect()
    }

    pub fn overlapping_pairs(&self) -> usize {
        let feet = self.all_feet();
        let bodies = self.bodies();
        let pairs = (0..feet.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs.filter(|&(a, b)| gap(offset(feet[a], feet[b]), &bodies[a], &bodies[b]) < 0.0).count()
    }

    /// No pair that was apart overlaps, at the end of the step or on the way.
    fn check_invariant(&self, before: &[Vec3]) {
        let after = self.all_feet();
        let bodies = self.bodies();
        let reach: Vec<f32> =
            (0..after.len()).map(|a| bodies[a].radius + before[a].distance(after[a])).collect();
        for a in (0..after.len()).filter(|&a| after[a] != before[a]) {
            for b in (0..after.len()).filter(|&b| b != a) {
                let apart = before[b] - before[a];
                if apart.x.abs().max(apart.z.abs()) > reach[a] + reach[b] + 0.01 {
                    continue;
                }
                let start = offset(before[a], before[b]);
                let end = offset(after[a], after[b]);
                if gap(start, &bodies[a], &bodies[b]) < 0.0 {
                    continue;
                }
                let way = [0, 1, 2].map(|axis| end[axis] - start[axis]);
                let nearest =
                    -(start[0] * way[0] + start[2] * way[2]) / (way[0] * way[0] + way[2] * way[2]).max(1e-30);
                for time in [nearest.clamp(0.0, 1.0), 0.25, 0.5, 0.75, 1.0] {
                    let gap =
                        gap([0, 1, 2].map(|axis| start[axis] + way[axis] * time), &bodies[a], &bodies[b]);
                    let frame = self.world.frame();
                    assert!(gap > -1e-6, "frame {frame}: {a} and {b} overlap by {gap} at {time} of the step");
                }
            }
        }
    }
}

fn offset(a: Vec3, b: Vec3) -> [f64; 3] {
    [0, 1, 2].map(|axis| f64::from(b[axis]) - f64::from(a[axis]))
}

/// Negative by as much as two cylinders overlap.
fn gap([x, y, z]: [f64; 3], a: &BodyDef, b: &BodyDef) -> f64 {
    let collide = a.groups & b.collides_with != 0 && b.groups & a.collides_with != 0;
    let across = (x * x + z * z).sqrt() - f64::from(a.radius) - f64::from(b.radius);
    if collide { across.max(y - f64::from(a.height)).max(-y - f64::from(b.height)) } else { f64::INFINITY }
}
