//! Crowds on given routes across a level: who arrives, who falls, and what it costs.

use throng::{AgentDef, AgentId, BodyDef, Level, MovementEventKind, NavMesh, Serial, Vec3, World, WorldDef};
use throng_scenes::Trip;

use crate::run::seconds;

/// Seconds a frame.
pub const DT: f32 = 1.0 / 60.0;
/// Metres. A longer drop through the air is a fall.
const FALL: f32 = 0.6;

/// A crowd with an agent for each trip.
pub trait Walkers {
    /// Runs a frame. Only this is timed.
    fn step(&mut self);
    /// Does the game's work for an agent. Returns its feet, and whether they are on the ground.
    fn look(&mut self, agent: usize) -> (Vec3, bool);
    /// Whether it has reached the end of its route.
    fn has_arrived(&self, agent: usize) -> bool;
}

/// A world with default settings and no viewer, so that every body moves in every frame.
pub struct Throng {
    world: World,
    agents: Vec<AgentId>,
    arrived: Vec<bool>,
}

impl Throng {
    /// Spawns an agent on each trip. With a mesh, they are given only their goals.
    pub fn new(level: Level, mesh: Option<&NavMesh>, trips: &[Trip]) -> Self {
        let def = WorldDef::with_capacity(trips.len() as u32);
        let mut world = World::new(&def).expect("valid settings");
        world.set_level(level);
        mesh.map(|mesh| world.add_nav_mesh(mesh).expect("room"));
        let start = |trip: &Trip| {
            let agent = world.spawn(&AgentDef::at(trip.start).body(BodyDef::default())).expect("room");
            let order = match mesh {
                Some(_) => world.set_goal(agent, trip.goal()),
                None => world.set_path(agent, &trip.route),
            };
            order.expect("room");
            agent
        };
        let agents = trips.iter().map(start).collect();
        Self { world, agents, arrived: vec![false; trips.len()] }
    }
}

impl Walkers for Throng {
    fn step(&mut self) {
        self.world.step(DT, &Serial).expect("a frame");
        for event in self.world.movement_events().filter(|event| event.kind == MovementEventKind::Arrived) {
            self.arrived[event.agent.slot()] = true;
        }
    }

    fn look(&mut self, agent: usize) -> (Vec3, bool) {
        let agent = self.agents[agent];
        (self.world.position(agent).expect("alive"), self.world.body_state(agent).expect("a body").grounded)
    }

    fn has_arrived(&self, agent: usize) -> bool {
        self.arrived[agent]
    }
}

/// How a crowd fared.
#[derive(Debug)]
pub struct Outcome {
    /// Agents that reached their goals.
    pub arrived: usize,
    /// Agents that fell.
    pub fell: usize,
    /// The seconds by which half had arrived.
    pub median_seconds: f32,
    /// Nanoseconds an agent a frame, until then.
    pub nanoseconds: f64,
}

/// Runs until all have arrived, or for a minute more than the longest route takes at half speed.
pub fn run(walkers: &mut impl Walkers, trips: &[Trip]) -> Outcome {
    let limit = 60.0 + 2.0 * trips.iter().map(Trip::length).fold(0.0, f32::max) / BodyDef::default().speed;
    let mut footholds: Vec<f32> = trips.iter().map(|trip| trip.start.y).collect();
    let mut fallen = vec![false; trips.len()];
    let mut arrived = 0;
    let mut timed_frames = 0;
    let mut spent = 0.0;
    for _ in 0..(limit / DT) as u32 {
        let frame = seconds(|| walkers.step());
        if 2 * arrived < trips.len() {
            timed_frames += 1;
            spent += frame;
        }
        for (agent, foothold) in footholds.iter_mut().enumerate() {
            let (feet, grounded) = walkers.look(agent);
            *foothold = if grounded { feet.y } else { *foothold };
            fallen[agent] |= *foothold - feet.y > FALL;
        }
        arrived = (0..trips.len()).filter(|&agent| walkers.has_arrived(agent)).count();
        if arrived == trips.len() {
            break;
        }
    }
    Outcome {
        arrived,
        fell: fallen.iter().filter(|&&fell| fell).count(),
        median_seconds: timed_frames as f32 * DT,
        nanoseconds: spent * 1e9 / (timed_frames * trips.len()) as f64,
    }
}
