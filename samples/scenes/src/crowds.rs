//! Places a scene's crowds, and keeps them wandering.

use glam::Vec3;
use throng::controller::{FloorQuery, find_floor};
use throng::{AgentDef, AgentId, BodyDef, MovementEventKind, World};

use crate::error::SceneError;
use crate::ground::{Ground, OpenGround};
use crate::level_ground::LevelGround;
use crate::occupancy::{Footprint, Occupancy};
use crate::random::Random;
use crate::scene::Scene;

/// The ground counts as full after this many spots in a row are taken.
const MOST_MISSES: usize = 5000;
/// The most waypoints in one stroll. A longer one is cut short.
const STROLL_POINTS: usize = 4;
/// The room to start with for each walker. The pool grows if the strolls need more.
pub(crate) const USUAL_STROLL_POINTS: usize = 2;
/// An agent that had nowhere to go tries again after at most this many frames.
const RETRY_FRAMES: u64 = 8;

pub(crate) struct Crowds {
    ground: Box<dyn Ground>,
    random: Random,
    /// By slot: the agent, if it is a crowd's member with a body that walks, and no goal.
    walkers: Vec<AgentId>,
    /// Those who need a stroll.
    waiting: Vec<AgentId>,
    idle: Vec<AgentId>,
    route: Vec<Vec3>,
}

impl Crowds {
    /// Spawns the members, and adds them to `agents`. `None` if there are none.
    pub fn spawn(
        scene: &mut Scene,
        world: &mut World,
        agents: &mut Vec<AgentId>,
    ) -> Result<Option<Self>, SceneError> {
        let wanted = scene.agent_count() - scene.agents.len();
        if wanted == 0 {
            return Ok(None);
        }
        let largest = largest_body(scene);
        let ground = match scene.ground.take() {
            Some(ground) => ground,
            None if scene.geometry.triangles.is_empty() => Box::new(OpenGround::with_area(
                wanted as f32 * (16.0 * largest.radius * largest.radius).max(10.0),
            )),
            None => {
                Box::new(LevelGround::new(world.level(), &largest, &scene.world.movement.limits, wanted)?)
            }
        };
        let mut occupancy = Occupancy::new(scene.agent_count(), largest.radius);
        scene.agents.iter().for_each(|agent| occupancy.add(footprint(&agent.def)));

        let mut random = Random::new(scene.seed, "crowds");
        let mut walkers = vec![AgentId::NONE; scene.agent_count()];
        for crowd in &scene.crowds {
            let mut def = crowd.def.clone();
            for _ in 0..crowd.count {
                let no_room = || SceneError::NoRoom {
                    placed: agents.len() - scene.agents.len(),
                    wanted,
                    area: ground.area(),
                };
                let mut tries =
                    (0..MOST_MISSES).map(|_| Footprint { feet: ground.spot(&mut random), ..footprint(&def) });
                let place = tries.find_map(|place| settle(place, &occupancy, world)).ok_or_else(no_room)?;
                occupancy.add(place);
                let heading = random.direction();
                def.position = place.feet;
                def.facing = Vec3::new(heading.x, 0.0, heading.y);
                let agent = world.spawn(&def)?;
                agents.push(agent);
                if crowd.goal.is_none() && def.body.is_some_and(|body| !body.host_moved) {
                    walkers[agent.slot()] = agent;
                }
            }
        }
        let waiting = walkers.iter().copied().filter(|&agent| agent != AgentId::NONE).collect();
        Ok(Some(Self { ground, random, walkers, waiting, idle: Vec::new(), route: Vec::new() }))
    }

    /// Gives a new stroll to each member who arrived or got stuck in the last frame.
    pub fn keep_walking(&mut self, world: &mut World) -> Result<(), SceneError> {
        let stopped = world.movement_events().filter(|event| {
            matches!(
                event.kind,
                MovementEventKind::Arrived | MovementEventKind::Stuck | MovementEventKind::Unreachable
            ) && self.walkers.get(event.agent.slot()) == Some(&event.agent)
        });
        self.waiting.extend(stopped.map(|event| event.agent));
        if world.frame().is_multiple_of(RETRY_FRAMES) {
            self.waiting.append(&mut self.idle);
        }
        for agent in self.waiting.drain(..) {
            // A script may have despawned it.
            let Ok(position) = world.position(agent) else { continue };
            // Or given it a goal.
            if world.route_state(agent)?.is_some() {
                continue;
            }
            self.route.clear();
            self.ground.wander(position, &mut self.random, &mut self.route);
            self.route.truncate(STROLL_POINTS);
            if self.route.is_empty() {
                world.stop(agent)?;
                self.idle.push(agent);
            } else {
                set_path_with_room(world, agent, &self.route)?;
            }
        }
        Ok(())
    }
}

/// Sets a path, and makes the pool of waypoints half as large again if it is full.
fn set_path_with_room(world: &mut World, agent: AgentId, path: &[Vec3]) -> Result<(), throng::Error> {
    match world.set_path(agent, path) {
        Err(throng::Error::Full { capacity: held, .. }) => {
            let mut capacity = world.def().capacity;
            capacity.waypoints = Some(held + held / 2 + path.len() as u32);
            world.grow(capacity)?;
            world.set_path(agent, path)
        }
        outcome => outcome,
    }
}

/// An agent with no body still gets a usual body's room.
fn footprint(def: &AgentDef) -> Footprint {
    let body = def.body.unwrap_or_default();
    Footprint { feet: def.position, radius: body.radius, height: body.height.max(2.0 * body.radius) }
}

/// As wide as the crowds' widest member, and as tall as their tallest.
fn largest_body(scene: &Scene) -> BodyDef {
    let bodies = scene.crowds.iter().filter(|crowd| crowd.count > 0).map(|crowd| footprint(&crowd.def));
    let mut largest = BodyDef::default();
    largest.radius = bodies.clone().map(|body| body.radius).fold(0.0, f32::max);
    largest.height = bodies.map(|body| body.height).fold(0.0, f32::max);
    largest
}

/// Lowers a body exactly on to the level, unless it would touch another or not fit there.
fn settle(place: Footprint, occupancy: &Occupancy, world: &World) -> Option<Footprint> {
    /// Metres by which a spot may differ from where the body comes to rest.
    const REACH: f32 = 0.5;
    if !occupancy.is_free(&place) {
        return None;
    }
    if world.level().triangle_count() == 0 {
        return Some(place);
    }
    let query = FloorQuery::new(place.feet + Vec3::Y * REACH)
        .depth(2.0 * REACH)
        .radius(place.radius)
        .height(place.height);
    let feet = find_floor(world.level(), &query.limits(world.def().movement.limits))?;
    Some(Footprint { feet, ..place }).filter(|place| occupancy.is_free(place))
}
