//! A crowd on a plane, steered by throng or by dodgy_2d's ORCA.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions};
use fastrand::Rng;
use glam::{Vec2, Vec3};
use throng::{AgentDef, AgentId, BodyDef, LodDef, MovementEventKind, Serial, World, WorldDef};

/// Seconds a frame.
pub const DT: f32 = 1.0 / 60.0;
/// Metres a second.
pub const SPEED: f32 = 1.5;
/// How far ahead both look, in seconds: throng's default.
pub const HORIZON: f32 = 2.0;
/// The most neighbours that dodgy_2d steers by. throng takes up to 12.
pub const NEIGHBOURS: usize = 8;

/// Where each agent starts, and where it is going.
pub struct Errands {
    /// Everyone's radius.
    pub radius: f32,
    /// Start and goal, in spatial order.
    pub trips: Vec<[Vec2; 2]>,
}

impl Errands {
    /// Agents on a jittered lattice, each bound for the start of another up to `reach` metres away on each axis.
    pub fn shuffled(count: usize, per_square_metre: f32, radius: f32, reach: f32) -> Self {
        let mut rng = Rng::with_seed(1);
        let side = count.isqrt();
        let spacing = per_square_metre.recip().sqrt();
        let jitter = 0.95 * (spacing - 2.0 * radius) * if spacing > 2.0 { 0.7 } else { 1.0 };
        let place = |index: usize| {
            Vec2::new((index % side) as f32, (index / side) as f32) * spacing
                + Vec2::new(rng.f32(), rng.f32()) * jitter
        };
        let mut starts: Vec<Vec2> = (0..side * side).map(place).collect();
        let tile = |start: &Vec2| ((start.y / reach) as u32, (start.x / reach) as u32);
        starts.sort_by_key(tile);
        let mut goals = starts.clone();
        goals.chunk_by_mut(|a, b| tile(a) == tile(b)).for_each(|tile| rng.shuffle(tile));
        Self { radius, trips: starts.into_iter().zip(goals).map(Into::into).collect() }
    }

    /// Agents on a circle, each bound for the opposite point.
    pub fn ring(count: usize, radius: f32) -> Self {
        let mut rng = Rng::with_seed(1);
        let trip = |index: usize| {
            // ORCA locks in a perfectly symmetric ring.
            let angle = (index as f32 + 0.1 * rng.f32()) / count as f32 * std::f32::consts::TAU;
            let start = Vec2::from_angle(angle) * (count as f32 * radius / 2.0 + 0.1 * rng.f32());
            [start, -start]
        };
        Self { radius, trips: (0..count).map(trip).collect() }
    }
}

/// Something that moves a crowd.
pub trait Steering {
    /// One frame.
    fn step(&mut self);
    /// The host's work between frames: it sends back whoever has arrived, so that the crowd never rests.
    fn turn_back(&mut self);
    /// Where everyone is, in the order of the errands.
    fn positions(&self) -> Vec<Vec2>;
}

/// A world with no level and no LOD: every job of movement runs for every agent.
pub struct Throng {
    /// For its counters, or a profiler.
    pub world: World,
    agents: Vec<AgentId>,
    trips: Vec<[Vec2; 2]>,
}

fn flat(point: Vec2) -> Vec3 {
    Vec3::new(point.x, 0.0, point.y)
}

impl Throng {
    /// Spawns the crowd.
    pub fn new(errands: &Errands) -> Self {
        let mut def = WorldDef::with_capacity(errands.trips.len() as u32);
        def.lod = LodDef::off();
        let mut world = World::new(&def).expect("valid settings");
        let body = BodyDef::default().size(errands.radius, 1.8).speed(SPEED);
        let spawn = |&[start, goal]: &[Vec2; 2]| {
            let agent = world.spawn(&AgentDef::at(flat(start)).body(body)).expect("room");
            world.set_path(agent, &[flat(goal)]).expect("room");
            agent
        };
        Self { agents: errands.trips.iter().map(spawn).collect(), world, trips: errands.trips.clone() }
    }
}

impl Steering for Throng {
    fn step(&mut self) {
        self.world.step(DT, &Serial).expect("a frame");
    }

    fn turn_back(&mut self) {
        let arrivals = self.world.movement_events().filter(|event| event.kind == MovementEventKind::Arrived);
        for agent in arrivals.map(|event| event.agent).collect::<Vec<_>>() {
            let trip = &mut self.trips[agent.slot()];
            trip.reverse();
            self.world.set_path(agent, &[flat(trip[1])]).expect("room");
        }
    }

    fn positions(&self) -> Vec<Vec2> {
        let feet = self.agents.iter().map(|&agent| self.world.position(agent).expect("alive"));
        feet.map(|feet| Vec2::new(feet.x, feet.z)).collect()
    }
}

/// dodgy_2d over a counting-sort grid. Its own `Simulator` tests every pair, which would not be a fair peer.
pub struct Dodgy {
    agents: Vec<Agent>,
    trips: Vec<[Vec2; 2]>,
    /// The search range of dodgy_2d's `Simulator`, and the side of a cell.
    range: f32,
    /// The grid wraps round after this many cells: a power of two.
    side: usize,
    cell_starts: Vec<u32>,
    sorted: Vec<(dodgy_2d::Vec2, u32)>,
    velocities: Vec<dodgy_2d::Vec2>,
}

impl Dodgy {
    /// Places the crowd.
    pub fn new(errands: &Errands) -> Self {
        let agent = |&[start, _]: &[Vec2; 2]| Agent {
            position: start.to_array().into(),
            velocity: dodgy_2d::Vec2::ZERO,
            radius: errands.radius,
            avoidance_responsibility: 1.0,
        };
        let count = errands.trips.len();
        let side = count.isqrt().next_power_of_two().max(16);
        Self {
            agents: errands.trips.iter().map(agent).collect(),
            trips: errands.trips.clone(),
            range: SPEED * HORIZON + 2.0 * errands.radius,
            side,
            cell_starts: vec![0; side * side + 1],
            sorted: vec![Default::default(); count],
            velocities: Vec::with_capacity(count),
        }
    }

    fn cell(&self, position: dodgy_2d::Vec2, [dx, dy]: [i32; 2]) -> usize {
        let wrapped =
            |metres: f32, by: i32| ((metres / self.range + 4096.0) as i32 + by) as usize & (self.side - 1);
        wrapped(position.y, dy) * self.side + wrapped(position.x, dx)
    }

    fn build_grid(&mut self) {
        self.cell_starts.fill(0);
        for index in 0..self.agents.len() {
            let cell = self.cell(self.agents[index].position, [0, 0]);
            self.cell_starts[cell] += 1;
        }
        (1..self.cell_starts.len()).for_each(|cell| self.cell_starts[cell] += self.cell_starts[cell - 1]);
        for index in 0..self.agents.len() {
            let cell = self.cell(self.agents[index].position, [0, 0]);
            self.cell_starts[cell] -= 1;
            self.sorted[self.cell_starts[cell] as usize] = (self.agents[index].position, index as u32);
        }
    }
}

impl Steering for Dodgy {
    fn step(&mut self) {
        self.build_grid();
        let options =
            AvoidanceOptions { obstacle_margin: 0.0, time_horizon: HORIZON, obstacle_time_horizon: 1.0 };
        let mut near = Vec::<(f32, u32)>::new();
        let mut neighbours = Vec::new();
        self.velocities.clear();
        for (index, (agent, trip)) in self.agents.iter().zip(&self.trips).enumerate() {
            near.clear();
            for dy in -1..=1 {
                let [first, middle, last] = [-1, 0, 1].map(|dx| self.cell(agent.position, [dx, dy]));
                let mut scan = |first: usize, last: usize| {
                    for &(position, other) in
                        &self.sorted[self.cell_starts[first] as usize..self.cell_starts[last + 1] as usize]
                    {
                        let squared = position.distance_squared(agent.position);
                        if squared < self.range * self.range && other as usize != index {
                            near.push((squared, other));
                        }
                    }
                };
                if first < last {
                    scan(first, last)
                } else {
                    [first, middle, last].into_iter().for_each(|cell| scan(cell, cell))
                }
            }
            if near.len() > NEIGHBOURS {
                near.select_nth_unstable_by_key(NEIGHBOURS - 1, |&(squared, _)| squared.to_bits());
            }
            neighbours.clear();
            neighbours.extend(
                near.iter().take(NEIGHBOURS).map(|&(_, other)| Cow::Borrowed(&self.agents[other as usize])),
            );
            let wanted =
                ((dodgy_2d::Vec2::from(trip[1].to_array()) - agent.position) / DT).clamp_length_max(SPEED);
            self.velocities.push(agent.compute_avoiding_velocity(
                &neighbours,
                &[],
                wanted,
                SPEED,
                DT,
                &options,
            ));
        }
        for (agent, &velocity) in self.agents.iter_mut().zip(&self.velocities) {
            agent.velocity = velocity;
            agent.position += velocity * DT;
        }
    }

    fn turn_back(&mut self) {
        for (agent, trip) in self.agents.iter().zip(&mut self.trips) {
            if agent.position.distance_squared(trip[1].to_array().into()) < 1e-4 {
                trip.reverse();
            }
        }
    }

    fn positions(&self) -> Vec<Vec2> {
        self.agents.iter().map(|agent| agent.position.to_array().into()).collect()
    }
}
