//! What `doorway` and `crossing` share: agents who walk to and fro between two marks.

use glam::Vec3;
use throng::{AgentDef, AgentId, BodyDef, Faction, MovementEventKind, World};

use crate::{Crowd, Scene, SceneAgent, SceneError, SceneFaction, SceneOptions, Script};

/// One agent's way out. It comes back by the same points.
pub(super) struct Trip {
    pub faction: Faction,
    pub points: Vec<Vec3>,
}

/// A scene of `trips` on a floor that covers them. Given a level, the same number of agents wander on it instead.
pub(super) fn scene(options: &SceneOptions, factions: &[&str], trips: Vec<Trip>) -> Scene {
    let mut scene = Scene { seed: options.seed.unwrap_or(0), ..Scene::default() };
    let faction = |&name: &&str| SceneFaction { name: name.into(), wants_to_see: Vec::new() };
    scene.factions = factions.iter().map(faction).collect();
    let walker = AgentDef::default().body(BodyDef::default());
    if let Some(level) = &options.level {
        scene
            .warnings
            .push("this scene's routes belong to its own level, so the agents wander instead".into());
        scene.geometry = level.clone();
        scene.crowds = vec![Crowd { def: walker, count: trips.len(), goal: None }];
        return scene;
    }
    let reach = reach(&trips);
    scene.geometry.add_floor(Vec3::new(-reach, 0.0, -reach), 2.0 * reach, 2.0 * reach);
    scene.viewers = vec![Vec3::ZERO];
    for Trip { faction, points } in &trips {
        let mut def = walker.clone().faction(*faction).facing(points[1] - points[0]);
        def.position = points[0];
        scene.agents.push(SceneAgent { def, path: points[1..].to_vec(), goal: None });
    }
    scene.script = Some(Box::new(Shuttle { walking: trips.len(), trips }));
    scene
}

/// Half the side of a floor that holds every trip, with room for a crowd to spread.
pub(super) fn reach(trips: &[Trip]) -> f32 {
    let points = trips.iter().flat_map(|trip| &trip.points);
    points.map(|point| point.abs().max_element()).fold(0.0, f32::max) + 10.0
}

/// Turns everyone round once the last has arrived, and sends the lost back to the door.
struct Shuttle {
    trips: Vec<Trip>,
    walking: usize,
}

impl Script for Shuttle {
    fn before_frame(&mut self, world: &mut World, agents: &[AgentId], _: u64) -> Result<(), SceneError> {
        for event in world.movement_events().collect::<Vec<_>>() {
            self.walking = self.walking.saturating_sub(usize::from(event.kind == MovementEventKind::Arrived));
            // A crush can carry a walker past the door on the wrong side of the wall.
            if event.kind == MovementEventKind::Stuck
                && let Some(&[start, door, end]) =
                    self.trips.get(event.agent.slot()).map(|trip| &trip.points[..])
                && (world.position(event.agent)?.x - door.x) * (start.x - door.x) > 0.0
            {
                world.set_path(event.agent, &[door, end])?;
            }
        }
        if self.walking == 0 {
            self.walking = self.trips.len();
            for (trip, &agent) in self.trips.iter_mut().zip(agents) {
                trip.points.reverse();
                world.set_path(agent, &trip.points[1..])?;
            }
        }
        Ok(())
    }
}

/// The place of one of `count` agents in a square block, as ranks behind the front and files from the middle.
pub(super) fn formation(index: usize, count: usize) -> (f32, f32) {
    let width = count.saturating_sub(1).isqrt() + 1;
    ((index / width) as f32, (index % width) as f32 - (width - 1) as f32 / 2.0)
}
