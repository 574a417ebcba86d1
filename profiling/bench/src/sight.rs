//! Crowds that the host walks through a town, so that sight can be timed alone, and the per-agent loop to beat.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fastrand::Rng;
use parry3d::query::RayCast;
use parry3d::shape::TriMesh;
use throng::runtime::{Zone, ZoneToken};
use throng::{
    AgentDef, AgentId, Faction, Level, Mesh, Profiler, Ray, Serial, SightDef, TargetDef, Vec3, World,
    WorldDef,
};
use throng_scenes::Town;

const DT: f32 = 1.0 / 60.0;
const SPEED: f32 = 1.5;
/// Frames for which a walker keeps its heading.
const LEG_FRAMES: usize = 600;
const EYE: Vec3 = Vec3::new(0.0, 1.6, 0.0);

/// Who looks for whom.
#[derive(Clone, Copy, Debug)]
pub enum Cast {
    /// This many NPCs look for 8 players.
    Hunt(u32),
    /// This many agents in two hostile factions, as in the town, each following this many.
    Feud(u32, u32),
}

/// Adds up the time in each of sight's jobs.
struct JobClock {
    start: Instant,
    jobs: Mutex<Vec<(String, Duration)>>,
}

impl Profiler for JobClock {
    fn begin_zone(&self, _: &Zone<'_>) -> ZoneToken {
        ZoneToken(self.start.elapsed().as_nanos() as u64)
    }

    fn end_zone(&self, zone: &Zone<'_>, token: ZoneToken, _: u32) {
        let time = self.start.elapsed() - Duration::from_nanos(token.0);
        let name = zone.job.name.as_str();
        let mut jobs = self.jobs.lock().expect("no job panics");
        match jobs.iter_mut().find(|job| job.0 == name) {
            Some(job) => job.1 += time,
            None if name.starts_with("sight.") => jobs.push((name.into(), time)),
            None => {}
        }
    }
}

/// A world without bodies, one agent per 10 m², in which everyone walks and turns now and then.
pub struct Patrol {
    /// The world.
    pub world: World,
    /// Its level.
    pub mesh: Mesh,
    town: Town,
    ids: Vec<AgentId>,
    agents: Vec<AgentDef>,
    rng: Rng,
    frames: usize,
}

fn heading(rng: &mut Rng) -> Vec3 {
    let (sine, cosine) = (rng.f32() * std::f32::consts::TAU).sin_cos();
    Vec3::new(cosine, 0.0, sine)
}

impl Patrol {
    /// With the greatest age at its default of 12 frames, after 24 frames.
    pub fn new(cast: Cast) -> Self {
        let (count, tracked) = match cast {
            Cast::Hunt(npcs) => (npcs + 8, 8),
            Cast::Feud(agents, tracked) => (agents, tracked),
        };
        let mut def = WorldDef::with_capacity(count);
        def.capacity.bodies = Some(0);
        let perception = &mut def.perception;
        perception.tracked_targets = tracked;
        perception.priority_targets = 0;
        perception.remembered_targets = 2;
        let mut world = World::new(&def).expect("a valid definition");
        let mesh = crate::levels::town(count);
        let town = Town::new(count as usize, 1);
        let mut rng = Rng::with_seed(1);
        world.set_level(Level::new(&mesh));
        for faction in [0, 1] {
            world.set_wants_to_see(Faction(faction), Faction(1 - faction), true).expect("valid factions");
        }
        let agent = |index: u32| {
            let [x, z] = [(); 2].map(|()| (rng.f32() - 0.5) * town.side());
            let def =
                AgentDef::at(town.ground_at(x, z)).facing(heading(&mut rng)).target(TargetDef::default());
            match cast {
                Cast::Hunt(npcs) if index >= npcs => def.faction(Faction(1)),
                Cast::Hunt(_) => def.sight(SightDef::default()),
                Cast::Feud(..) => def.faction(Faction(index as u8 % 2)).sight(SightDef::default()),
            }
        };
        let mut agents: Vec<_> = (0..count).map(agent).collect();
        // The host's own loop over them should not take longer than the frame.
        agents.sort_by_key(|agent| ((agent.position.z / 32.0) as i32, agent.position.x as i32));
        let ids = agents.iter().map(|def| world.spawn(def).expect("room")).collect();
        let mut patrol = Self { world, mesh, town, ids, agents, rng, frames: 0 };
        patrol.run(24);
        patrol
    }

    fn walk(&mut self) {
        let edge = self.town.side() / 2.0;
        for (index, agent) in self.agents.iter_mut().enumerate() {
            let ahead = agent.position + agent.facing * (SPEED * DT);
            if (index + self.frames).is_multiple_of(LEG_FRAMES) || ahead.x.abs().max(ahead.z.abs()) > edge {
                agent.facing = heading(&mut self.rng);
            } else if (index / 64 + self.frames).is_multiple_of(8) {
                agent.position = self.town.ground_at(ahead.x, ahead.z);
            } else {
                agent.position = ahead;
            }
        }
        self.frames += 1;
    }

    /// Runs frames, and returns the time spent in the whole of `World::step`.
    pub fn run(&mut self, frames: u64) -> Duration {
        let frame = |_| {
            self.walk();
            for (&id, agent) in self.ids.iter().zip(&self.agents) {
                self.world.set_position(id, agent.position).expect("inside the town");
                self.world.set_facing(id, agent.facing).expect("a unit vector");
            }
            let start = Instant::now();
            self.world.step(DT, &Serial).expect("a frame");
            start.elapsed()
        };
        (0..frames).map(frame).sum()
    }

    /// Runs frames, and returns the time spent in each of sight's jobs.
    pub fn profile(&mut self, frames: u64) -> Vec<(String, Duration)> {
        let clock = Arc::new(JobClock { start: Instant::now(), jobs: Mutex::default() });
        self.world.set_profiler(Some(clock.clone()));
        self.run(frames);
        self.world.set_profiler(None);
        std::mem::take(&mut clock.jobs.lock().expect("no job panics"))
    }

    /// The line to every target that a perceiver follows.
    pub fn followed_lines(&self) -> Vec<Ray> {
        let eye = |id| self.world.position(id).expect("a living agent") + EYE;
        let pairs = self.world.agent_ids().iter().flat_map(|&id| {
            self.world.sightings(id).into_iter().flatten().map(move |sighting| (id, sighting.target))
        });
        pairs.map(|(observer, target)| Ray::new(eye(observer), eye(target))).collect()
    }

    /// The same crowd under a per-agent loop: once in `interval` frames, each perceiver tests every other agent's
    /// faction and its own cone, and casts a parry3d ray at those that pass. Returns the time that took.
    pub fn run_per_agent_loop(&mut self, level: &TriMesh, interval: usize, frames: u64) -> Duration {
        let mut seen = Vec::new();
        let frame = |_| {
            self.walk();
            let crowd: Vec<_> =
                self.agents.iter().map(|agent| (agent.position + EYE, agent.faction)).collect();
            let due = self.agents.iter().skip(self.frames % interval).step_by(interval);
            let due: Vec<_> = due.filter(|agent| agent.sight.is_some()).collect();
            let start = Instant::now();
            for own in due {
                seen.clear();
                let eye = own.position + EYE;
                for (index, &(point, faction)) in crowd.iter().enumerate() {
                    let to = point - eye;
                    if faction != own.faction
                        && to.length_squared() <= 30.0 * 30.0
                        && to.dot(own.facing) >= 0.5 * to.length()
                        && !level.intersects_local_ray(&parry3d::query::Ray::new(eye, to), 1.0)
                    {
                        seen.push(index);
                    }
                }
                std::hint::black_box(&seen);
            }
            start.elapsed()
        };
        (0..frames).map(frame).sum()
    }
}
