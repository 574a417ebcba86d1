//! The description of a scene: what a scene file or a built-in scene gives, and a [`Simulation`](crate::Simulation) takes.

use std::path::PathBuf;

use glam::Vec3;
use throng::fields::FieldKind;
use throng::{AgentDef, AgentId, Faction, Level, MAX_AGENTS, NavLink, World, WorldDef};

use crate::error::SceneError;
use crate::geometry::Geometry;
use crate::ground::Ground;

/// What a caller may change about any scene.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SceneOptions {
    /// The number of agents in all. Crowds are scaled to reach it.
    pub agents: Option<usize>,
    /// Seeds generated levels, placing and wandering. By default 0, or the scene file's own.
    pub seed: Option<u64>,
    /// Replaces the scene's level.
    pub level: Option<Geometry>,
    /// The kind of field to bake for the cover points, in a scene that has them.
    pub field: Option<FieldKind>,
}

impl SceneOptions {
    /// Sets [`agents`](Self::agents).
    #[must_use]
    pub fn agents(self, agents: usize) -> Self {
        Self { agents: Some(agents), ..self }
    }

    /// Sets [`seed`](Self::seed).
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Sets [`level`](Self::level).
    #[must_use]
    pub fn level(self, level: Geometry) -> Self {
        Self { level: Some(level), ..self }
    }

    /// Sets [`field`](Self::field).
    #[must_use]
    pub fn field(self, kind: FieldKind) -> Self {
        Self { field: Some(kind), ..self }
    }
}

/// A side in a scene. Its [`Faction`] is its place in [`Scene::factions`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SceneFaction {
    /// Any text.
    pub name: String,
    /// Those whom its perceivers look for.
    pub wants_to_see: Vec<Faction>,
}

/// An agent that starts where its definition says.
#[derive(Clone, Debug, Default)]
pub struct SceneAgent {
    /// Its place and parts.
    pub def: AgentDef,
    /// Walked once. With no waypoints and no goal the agent stands.
    pub path: Vec<Vec3>,
    /// Instead of a path: it finds its own way here.
    pub goal: Option<Vec3>,
}

/// Agents that are placed on free ground, and keep wandering if they have bodies that the host does not move.
#[derive(Clone, Debug, Default)]
pub struct Crowd {
    /// Each member's parts. The position and facing are not used.
    pub def: AgentDef,
    /// How many.
    pub count: usize,
    /// Instead of wandering: each member finds its own way here.
    pub goal: Option<Vec3>,
}

/// A scene's own game logic. `agents` lists the scene's agents, then its crowds' members.
pub trait Script: Send {
    /// Called once, when every agent has been spawned.
    fn start(&mut self, _world: &mut World, _agents: &[AgentId]) -> Result<(), SceneError> {
        Ok(())
    }

    /// Called before each frame, while the last frame's events can still be read.
    fn before_frame(&mut self, world: &mut World, agents: &[AgentId], frame: u64) -> Result<(), SceneError>;
}

/// Everything needed to start a [`Simulation`](crate::Simulation).
pub struct Scene {
    /// The level. It may be empty.
    pub geometry: Geometry,
    /// What `geometry` builds, if that has been needed already. Clear it if you change `geometry`.
    pub level: Option<Level>,
    /// The world's settings. Its room for agents, paths and beliefs is raised to fit.
    pub world: WorldDef,
    /// Seconds a frame.
    pub dt: f32,
    /// Seeds placing and wandering.
    pub seed: u64,
    /// Names, and who looks for whom.
    pub factions: Vec<SceneFaction>,
    /// The points that LOD is measured from.
    pub viewers: Vec<Vec3>,
    /// Numbered from 0.
    pub agents: Vec<SceneAgent>,
    /// Their members are numbered after `agents`.
    pub crowds: Vec<Crowd>,
    /// Where the crowds go. If `None`, it is found from the level.
    pub ground: Option<Box<dyn Ground>>,
    /// Jumps, drops and ladders, for the meshes that are baked for goals.
    pub links: Vec<NavLink>,
    /// Runs between frames.
    pub script: Option<Box<dyn Script>>,
    /// The files that the scene was read from.
    pub sources: Vec<PathBuf>,
    /// What looked wrong, for a person to read.
    pub warnings: Vec<String>,
}

impl Default for Scene {
    fn default() -> Self {
        let mut world = WorldDef::with_capacity(0);
        world.capacity.cover_points = 0;
        world.blackboard.factions_per_threat = 1;
        Self {
            geometry: Geometry::default(),
            level: None,
            world,
            dt: 1.0 / 60.0,
            seed: 0,
            factions: Vec::new(),
            viewers: Vec::new(),
            agents: Vec::new(),
            crowds: Vec::new(),
            ground: None,
            links: Vec::new(),
            script: None,
            sources: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl Scene {
    /// Agents and crowd members together.
    pub fn agent_count(&self) -> usize {
        self.crowds.iter().fold(self.agents.len(), |sum, crowd| sum.saturating_add(crowd.count))
    }

    /// Scales the crowds, keeping their proportions, so that the scene has `total` agents.
    pub fn scale_crowds(&mut self, total: usize) -> Result<(), SceneError> {
        check_agent_count(total)?;
        check_agent_count(self.agent_count())?;
        let fixed = self.agents.len();
        if self.crowds.is_empty() {
            if total != fixed {
                self.warnings
                    .push(format!("the scene has no crowd to scale, so it keeps its {fixed} agent(s)"));
            }
            return Ok(());
        }
        let too_few = || {
            SceneError::Invalid(format!(
                "{total} agents were asked for, but the scene lists {fixed} outside its crowds"
            ))
        };
        let wanted = total.checked_sub(fixed).ok_or_else(too_few)? as u64;
        if self.agent_count() == fixed {
            self.crowds.iter_mut().for_each(|crowd| crowd.count = 1);
        }
        // Rounding the running sum makes the counts add up exactly.
        let present = (self.agent_count() - fixed) as u64;
        let mut sum = 0;
        let mut given = 0;
        for crowd in &mut self.crowds {
            sum += crowd.count as u64;
            crowd.count = ((sum * wanted).div_ceil(present) - given) as usize;
            given += crowd.count as u64;
        }
        Ok(())
    }
}

pub(crate) fn check_agent_count(agents: usize) -> Result<(), SceneError> {
    if agents <= MAX_AGENTS as usize {
        return Ok(());
    }
    Err(SceneError::Invalid(format!("{agents} agents are more than the limit of {MAX_AGENTS}")))
}
