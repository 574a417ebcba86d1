//! Runs a scene. The command, the tests and the benchmarks all go through here, so they get the same hashes.

use throng::{AgentId, Executor, Faction, World};

use crate::crowds::{Crowds, USUAL_STROLL_POINTS};
use crate::error::SceneError;
use crate::goals;
use crate::scene::{Scene, SceneFaction, Script, check_agent_count};

/// Room for the paths that a script gives, if the scene has not set `capacity.waypoints` higher.
const SPARE_WAYPOINTS: usize = 1024;

/// A world made from a [`Scene`], and the game logic that drives it.
///
/// ```
/// use throng_scenes::{SceneOptions, Simulation, builtin};
///
/// let mut town = Simulation::new(builtin("town", &SceneOptions::default().agents(200))?)?;
/// let start = town.world().position(town.agents()[0])?;
/// for _ in 0..60 {
///     town.step(&throng::Serial)?;
/// }
/// assert_ne!(town.world().position(town.agents()[0])?, start);
/// # Ok::<(), throng_scenes::SceneError>(())
/// ```
pub struct Simulation {
    world: World,
    dt: f32,
    agents: Vec<AgentId>,
    factions: Vec<SceneFaction>,
    crowds: Option<Crowds>,
    script: Option<Box<dyn Script>>,
    /// Whether the game logic for the next frame has run.
    prepared: bool,
}

impl Simulation {
    /// Builds the level, spawns the agents, places the crowds, and bakes the meshes that goals need.
    pub fn new(mut scene: Scene) -> Result<Self, SceneError> {
        make_room(&mut scene)?;
        let mut world = World::new(&scene.world)?;
        world.set_level(scene.level.take().map_or_else(|| scene.geometry.level(), Ok)?);
        world.set_viewers(&scene.viewers)?;
        for (observer, faction) in (0..=u8::MAX).zip(&scene.factions) {
            for &target in &faction.wants_to_see {
                world.set_wants_to_see(Faction(observer), target, true)?;
            }
        }
        let mut agents = Vec::with_capacity(scene.agent_count());
        for agent in &scene.agents {
            let id = world.spawn(&agent.def)?;
            if !agent.path.is_empty() {
                world.set_path(id, &agent.path)?;
            }
            agents.push(id);
        }
        let crowds = Crowds::spawn(&mut scene, &mut world, &mut agents)?;
        goals::set(&scene, &mut world, &agents)?;
        if let Some(script) = &mut scene.script {
            script.start(&mut world, &agents)?;
        }
        world.sort_rows();
        let Scene { dt, factions, script, .. } = scene;
        Ok(Self { world, dt, agents, factions, crowds, script, prepared: false })
    }

    /// Runs the game's part of the next frame: new strolls, then the script. A second call does nothing.
    pub fn prepare(&mut self) -> Result<(), SceneError> {
        if std::mem::replace(&mut self.prepared, true) {
            return Ok(());
        }
        if let Some(crowds) = &mut self.crowds {
            crowds.keep_walking(&mut self.world)?;
        }
        let frame = self.world.frame();
        self.script
            .as_mut()
            .map_or(Ok(()), |script| script.before_frame(&mut self.world, &self.agents, frame))
    }

    /// Runs one frame. To time the library alone, call [`prepare`](Self::prepare) before starting the clock.
    pub fn step(&mut self, executor: &dyn Executor) -> Result<(), SceneError> {
        self.prepare()?;
        self.prepared = false;
        Ok(self.world.step(self.dt, executor)?)
    }

    /// The world, as the last frame left it.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to set its kernels or profiler or to interfere with the scene.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Seconds a frame.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// The scene's agents, then its crowds' members. An agent's place here is its number, and its
    /// [slot](AgentId::slot).
    pub fn agents(&self) -> &[AgentId] {
        &self.agents
    }

    /// The scene's factions, in the order of their numbers.
    pub fn factions(&self) -> &[SceneFaction] {
        &self.factions
    }
}

/// Raises the world's capacity to hold the scene's agents and their paths.
fn make_room(scene: &mut Scene) -> Result<(), SceneError> {
    let count = scene.agent_count();
    check_agent_count(count)?;
    let listed: usize = scene.agents.iter().map(|agent| agent.path.len()).sum();
    let waypoints = u32::try_from(listed + count * USUAL_STROLL_POINTS + SPARE_WAYPOINTS).unwrap_or(u32::MAX);
    let capacity = &mut scene.world.capacity;
    capacity.agents = capacity.agents.max(count as u32);
    capacity.waypoints = capacity.waypoints.max(Some(waypoints));
    Ok(())
}
