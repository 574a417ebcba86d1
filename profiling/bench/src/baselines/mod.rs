//! The reference town as an engineer would run it without throng.
//!
//! Both baselines start from throng's own placing, stroll by the same rules, and look as often. Neither keeps
//! memories, awareness, a blackboard or events, and neither promises that bodies never overlap.

mod assembled;
mod grid;
mod per_agent;

pub use assembled::Assembled;
use glam::{Vec2, Vec3, Vec3Swizzles};
pub use per_agent::PerAgent;
use throng::Mesh;
use throng_scenes::{Ground, Random, SceneOptions, Simulation, Town, builtin};

use crate::avoidance::{DT, SPEED};

/// Frames between one agent's looks.
pub const LOOK_FRAMES: usize = 12;
const RANGE: f32 = 30.0;
const COS_HALF_FOV: f32 = 0.5;
const TRACKED: usize = 8;
const EYE: Vec3 = Vec3::new(0.0, 1.6, 0.0);
/// A walker that has not reached a waypoint in this many frames is given another stroll.
const PATIENCE_FRAMES: u32 = 1200;

/// A way to run the town.
pub trait Baseline {
    /// The game's own work, which is not timed: new strolls.
    fn prepare(&mut self);
    /// One frame.
    fn step(&mut self);
    /// Everyone's state.
    fn npcs(&self) -> &[Npc];
}

/// One agent.
#[derive(Clone, Copy)]
pub struct Npc {
    /// Where it stands.
    pub feet: Vec3,
    /// Its last level velocity.
    pub velocity: Vec2,
    /// How many enemies it saw at its last look.
    pub seen: u8,
    facing: Vec2,
    waypoint: Vec2,
    faction: u8,
}

impl Npc {
    /// Casts a ray at each enemy, nearest first, until it sees enough.
    fn see_nearest(&mut self, enemies: &mut [(f32, Vec3)], is_clear: impl Fn(Vec3, Vec3) -> bool) {
        enemies.sort_unstable_by_key(|enemy| enemy.0.to_bits());
        let visible = enemies.iter().filter(|enemy| is_clear(self.feet + EYE, enemy.1 + EYE));
        self.seen += visible.take(TRACKED - usize::from(self.seen)).count() as u8;
    }

    /// The squared distance to `other`, if that is an enemy in the cone.
    #[inline]
    fn notices(&self, other: Vec3, faction: u8) -> Option<f32> {
        let offset = other - self.feet;
        let squared = offset.length_squared();
        let ahead = offset.xz().dot(self.facing);
        let in_cone =
            ahead >= 0.0 && ahead * ahead >= COS_HALF_FOV * COS_HALF_FOV * offset.xz().length_squared();
        (faction != self.faction && squared <= RANGE * RANGE && in_cone).then_some(squared)
    }

    fn wanted_velocity(&self, dt: f32) -> Vec2 {
        ((self.waypoint - self.feet.xz()) / dt).clamp_length_max(SPEED)
    }

    fn move_to(&mut self, feet: Vec3, dt: f32) {
        self.velocity = (feet - self.feet).xz() / dt;
        self.feet = feet;
        self.facing = self.velocity.try_normalize().unwrap_or(self.facing);
    }
}

/// Cuts `candidates` down to the nearest few.
fn keep_nearest<T>(candidates: &mut Vec<(f32, T)>, count: usize) {
    if candidates.len() > count {
        candidates.select_nth_unstable_by_key(count - 1, |candidate| candidate.0.to_bits());
        candidates.truncate(count);
    }
}

/// The town and everyone's routes.
struct Strolls {
    town: Town,
    random: Random,
    /// For each agent, the waypoints to come, last first, and the frames spent on the present one.
    routes: Vec<(Vec<Vec3>, u32)>,
}

impl Strolls {
    /// The agents come in spatial order.
    fn new(agents: usize) -> (Self, Vec<Npc>, Mesh) {
        let scene = builtin("town", &SceneOptions::default().agents(agents)).expect("the town");
        let mesh = scene.geometry.mesh().expect("a valid level");
        let simulation = Simulation::new(scene).expect("the town");
        let world = simulation.world();
        let npc = |(&agent, feet): (_, Vec3)| Npc {
            feet,
            velocity: Vec2::ZERO,
            seen: 0,
            facing: world.facing(agent).expect("alive").xz(),
            waypoint: feet.xz(),
            faction: world.faction(agent).expect("alive").0,
        };
        let npcs = world.agent_ids().iter().zip(world.positions()).map(npc).collect();
        let routes = vec![(Vec::new(), 0); agents];
        (Self { town: Town::new(agents, 0), random: Random::new(0, "strolls"), routes }, npcs, mesh)
    }

    fn keep_walking(&mut self, npcs: &mut [Npc]) {
        for (npc, (route, frames)) in npcs.iter_mut().zip(&mut self.routes) {
            *frames += 1;
            if *frames > PATIENCE_FRAMES {
                route.clear();
            } else if npc.feet.xz().distance(npc.waypoint) > 0.3 + SPEED * DT {
                continue;
            }
            if route.is_empty() {
                self.town.wander(npc.feet, &mut self.random, route);
                route.reverse();
            }
            npc.waypoint = route.pop().map_or(npc.waypoint, Vec3::xz);
            *frames = 0;
        }
    }
}
