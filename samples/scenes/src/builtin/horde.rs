//! `horde`: bots chase players through buildings and over open land.
//!
//! The players are host-moved bodies and the viewers. One flow field leads every bot to the nearest of them.

use glam::Vec3;
use throng::{AgentDef, AgentId, BodyDef, Faction, MovementEventKind, SightDef, TargetDef, World};

use crate::{
    Crowd, FlowField, Ground, Random, Scene, SceneAgent, SceneError, SceneFaction, SceneOptions, Script,
    Town, WalkDef, WalkMap,
};

const DEFAULT_BOTS: usize = 1000;
const PLAYERS: usize = 4;
/// Metres a second.
const PLAYER_SPEED: f32 = 3.0;
const BOT_SPEED: f32 = 2.0;
/// Frames between aims of the flow field. Each bot takes a new route as often, in turn.
const AIM_FRAMES: u64 = 60;
/// A route is cut to this many waypoints, which outlast it.
const ROUTE_POINTS: usize = 6;

pub(super) fn scene(options: &SceneOptions) -> Result<Scene, SceneError> {
    let total = options.agents.unwrap_or(DEFAULT_BOTS + PLAYERS);
    let mut scene = Scene { seed: options.seed.unwrap_or(0), ..Scene::default() };
    scene.geometry = options.level.clone().unwrap_or_else(|| Town::new(2 * total, scene.seed).geometry());
    let map = WalkMap::new(&scene.geometry, &WalkDef { walkers: total, ..WalkDef::default() })?;
    let mut random = Random::new(scene.seed, "horde");

    scene.factions = vec![
        SceneFaction { name: "players".into(), wants_to_see: Vec::new() },
        SceneFaction { name: "bots".into(), wants_to_see: vec![Faction(0)] },
    ];
    for _ in 0..PLAYERS.min(total) {
        let mut def = AgentDef::at(map.spot(&mut random)).body(BodyDef::host_moved());
        def.target = Some(TargetDef::default());
        scene.viewers.push(def.position);
        scene.agents.push(SceneAgent { def, path: Vec::new() });
    }
    let mut bot = AgentDef::default().faction(Faction(1)).body(BodyDef::default().speed(BOT_SPEED));
    bot.sight = Some(SightDef::default());
    scene.crowds.push(Crowd { def: bot, count: total - scene.agents.len() });

    scene.world.capacity.waypoints = Some((total * ROUTE_POINTS) as u32);
    scene.ground = Some(Box::new(map.clone()));
    scene.script = Some(Box::new(Chase {
        field: FlowField::new(&map),
        map,
        random,
        dt: scene.dt,
        players: scene.viewers.clone(),
        strolls: vec![Vec::new(); scene.viewers.len()],
        route: Vec::new(),
        chasing: Vec::new(),
    }));
    Ok(scene)
}

struct Chase {
    map: WalkMap,
    field: FlowField,
    random: Random,
    dt: f32,
    players: Vec<Vec3>,
    /// Each player's waypoints, the next one last.
    strolls: Vec<Vec<Vec3>>,
    route: Vec<Vec3>,
    /// The bots that need a route in this frame.
    chasing: Vec<AgentId>,
}

impl Chase {
    /// Does what a game's own character controller would, without regard for the bots in the way.
    fn move_player(&mut self, index: usize, world: &mut World, player: AgentId) -> Result<(), SceneError> {
        let feet = &mut self.players[index];
        let stroll = &mut self.strolls[index];
        if stroll.is_empty() {
            self.map.wander(*feet, &mut self.random, stroll);
            stroll.reverse();
        }
        let Some(&goal) = stroll.last() else { return Ok(()) };
        let before = *feet;
        let way = (goal - *feet).with_y(0.0);
        let left = libm::sqrtf(way.length_squared());
        let step = PLAYER_SPEED * self.dt;
        if left > step {
            *feet += way * (step / left);
            feet.y = self.map.nearest(*feet).map_or(feet.y, |ground| ground.y);
            world.set_facing(player, way)?;
        } else {
            *feet = goal;
            stroll.pop();
        }
        world.set_position(player, *feet)?;
        Ok(world.set_velocity(player, (*feet - before).with_y(0.0) / self.dt)?)
    }
}

impl Script for Chase {
    fn before_frame(&mut self, world: &mut World, agents: &[AgentId], frame: u64) -> Result<(), SceneError> {
        let (players, bots) = agents.split_at(self.players.len());
        let stopped = world.movement_events().filter(|event| event.kind == MovementEventKind::Arrived);
        self.chasing.extend(stopped.map(|event| event.agent));
        self.chasing.extend(bots.iter().skip((frame % AIM_FRAMES) as usize).step_by(AIM_FRAMES as usize));

        for (index, &player) in players.iter().enumerate() {
            self.move_player(index, world, player)?;
        }
        world.set_viewers(&self.players)?;
        if frame.is_multiple_of(AIM_FRAMES) {
            self.field.aim(&self.map, &self.players);
        }
        // A bot with no way to any player goes on wandering.
        for bot in self.chasing.drain(..) {
            if self.field.route(&self.map, world.position(bot)?, &mut self.route) {
                world.set_path(bot, &self.route[..self.route.len().min(ROUTE_POINTS)])?;
            }
        }
        Ok(())
    }
}
