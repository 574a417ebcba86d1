//! `horde`: bots chase players through buildings and over open land.
//!
//! The players are host-moved bodies and the viewers. Each bot follows the nearest of them.

use glam::Vec3;
use throng::controller::{FloorQuery, find_floor};
use throng::{AgentDef, AgentId, BodyDef, Faction, Level, SightDef, TargetDef, World};

use crate::{
    Crowd, Ground, LevelGround, Random, Scene, SceneAgent, SceneError, SceneFaction, SceneOptions, Script,
    Town,
};

const DEFAULT_BOTS: usize = 1000;
const PLAYERS: usize = 4;
/// Metres a second.
const PLAYER_SPEED: f32 = 3.0;
const BOT_SPEED: f32 = 2.0;
/// Frames between a bot's choices of whom to follow. They choose in turn.
const AIM_FRAMES: u64 = 60;

pub(super) fn scene(options: &SceneOptions) -> Result<Scene, SceneError> {
    let total = options.agents.unwrap_or(DEFAULT_BOTS + PLAYERS);
    let mut scene = Scene { seed: options.seed.unwrap_or(0), ..Scene::default() };
    scene.geometry = options.level.clone().unwrap_or_else(|| Town::new(2 * total, scene.seed).geometry());
    let level = scene.geometry.level()?;
    let ground = LevelGround::new(&level, &BodyDef::default(), &scene.world.movement.limits, total)?;
    let mut random = Random::new(scene.seed, "horde");

    scene.factions = vec![
        SceneFaction { name: "players".into(), wants_to_see: Vec::new() },
        SceneFaction { name: "bots".into(), wants_to_see: vec![Faction(0)] },
    ];
    for _ in 0..PLAYERS.min(total) {
        let mut def = AgentDef::at(on_floor(&level, ground.spot(&mut random))).body(BodyDef::host_moved());
        def.target = Some(TargetDef::default());
        scene.viewers.push(def.position);
        scene.agents.push(SceneAgent { def, ..SceneAgent::default() });
    }
    let mut bot = AgentDef::default().faction(Faction(1)).body(BodyDef::default().speed(BOT_SPEED));
    bot.sight = Some(SightDef::default());
    scene.crowds.push(Crowd { def: bot, count: total - scene.agents.len(), goal: None });

    scene.level = Some(level);
    scene.ground = Some(Box::new(ground.clone()));
    scene.script = Some(Box::new(Chase {
        ground,
        random,
        dt: scene.dt,
        players: scene.viewers.clone(),
        strolls: vec![Vec::new(); scene.viewers.len()],
    }));
    Ok(scene)
}

struct Chase {
    ground: LevelGround,
    random: Random,
    dt: f32,
    players: Vec<Vec3>,
    /// Each player's waypoints, the next one last.
    strolls: Vec<Vec<Vec3>>,
}

impl Chase {
    /// Does what a game's own character controller would, without regard for the bots in the way.
    fn move_player(&mut self, index: usize, world: &mut World, player: AgentId) -> Result<(), SceneError> {
        let feet = &mut self.players[index];
        let stroll = &mut self.strolls[index];
        if stroll.is_empty() {
            self.ground.wander(*feet, &mut self.random, stroll);
            stroll.reverse();
        }
        let Some(&goal) = stroll.last() else { return Ok(()) };
        let before = *feet;
        let way = (goal - *feet).with_y(0.0);
        let left = libm::sqrtf(way.length_squared());
        let step = PLAYER_SPEED * self.dt;
        if left > step {
            *feet += way * (step / left);
            feet.y = self.ground.mesh().nearest(*feet, 1.0).map_or(feet.y, |(place, _)| place.y);
            world.set_facing(player, way)?;
        } else {
            *feet = goal;
            stroll.pop();
        }
        *feet = on_floor(world.level(), *feet);
        world.set_position(player, *feet)?;
        Ok(world.set_velocity(player, (*feet - before).with_y(0.0) / self.dt)?)
    }

    fn follow_nearest(&self, world: &mut World, bot: AgentId, players: &[AgentId]) -> Result<(), SceneError> {
        let feet = world.position(bot)?;
        let nearest =
            self.players.iter().zip(players).min_by_key(|(at, _)| at.distance_squared(feet).to_bits());
        Ok(nearest.map_or(Ok(()), |(_, &player)| world.follow(bot, player))?)
    }
}

/// A navigation mesh is only near the floor.
fn on_floor(level: &Level, feet: Vec3) -> Vec3 {
    find_floor(level, &FloorQuery::new(feet + Vec3::Y * 0.5).depth(1.0)).unwrap_or(feet)
}

impl Script for Chase {
    fn start(&mut self, world: &mut World, agents: &[AgentId]) -> Result<(), SceneError> {
        world.add_nav_mesh(self.ground.mesh())?;
        let (players, bots) = agents.split_at(self.players.len());
        bots.iter().try_for_each(|&bot| self.follow_nearest(world, bot, players))
    }

    fn before_frame(&mut self, world: &mut World, agents: &[AgentId], frame: u64) -> Result<(), SceneError> {
        let (players, bots) = agents.split_at(self.players.len());
        for (index, &player) in players.iter().enumerate() {
            self.move_player(index, world, player)?;
        }
        world.set_viewers(&self.players)?;
        let mut due = bots.iter().skip((frame % AIM_FRAMES) as usize).step_by(AIM_FRAMES as usize);
        due.try_for_each(|&bot| self.follow_nearest(world, bot, players))
    }
}
