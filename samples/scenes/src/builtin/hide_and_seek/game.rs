//! The behaviours. A hider never asks for a ray: it reads the blackboard, and runs when told that it is exposed.

use glam::Vec3;
use throng::fields::FieldKind;
use throng::{
    AgentId, MovementEventKind, NavMesh, RouteStatus, SightDef, Stance, TargetDef, TargetPoints, World,
};
use throng_bake::fields::BakeDef;

use super::{GUARD_COUNT, HIDERS};
use crate::builtin::cover::add_cover;
use crate::{SceneError, Script};

const FOOTSTEP_FRAMES: u64 = 20;
/// Metres.
const FOOTSTEP_RADIUS: f32 = 15.0;

pub(super) struct Game {
    mesh: NavMesh,
    posts: Vec<Vec3>,
    next_posts: [usize; GUARD_COUNT],
    cover: Vec<Vec3>,
    field: Option<FieldKind>,
}

pub(super) fn hider_parts(stance: Stance) -> Result<(SightDef, TargetDef), SceneError> {
    let mut sight = SightDef::new(30.0, 360.0);
    let heights: &[f32] = if stance == Stance::Crouched { &[0.9] } else { &[1.6, 0.9] };
    sight.eye_height = heights[0] + 0.05;
    Ok((sight, TargetDef::new(TargetPoints::heights(heights)?)))
}

fn take_stance(world: &mut World, hider: AgentId, stance: Stance) -> Result<(), SceneError> {
    let (sight, target) = hider_parts(stance)?;
    world.set_sight(hider, &sight)?;
    Ok(world.set_target(hider, &target)?)
}

impl Game {
    pub(super) fn new(mesh: NavMesh, posts: Vec<Vec3>, cover: Vec<Vec3>, field: Option<FieldKind>) -> Self {
        let next_posts = std::array::from_fn(|guard| guard * posts.len() / GUARD_COUNT);
        Self { mesh, posts, next_posts, cover, field }
    }

    fn patrol(&mut self, world: &mut World, guards: &[AgentId], frame: u64) -> Result<(), SceneError> {
        for (number, &guard) in guards.iter().enumerate() {
            let state = world.body_state(guard)?;
            let status = world.route_state(guard)?.map(|route| route.status);
            if state.stuck || !matches!(status, Some(RouteStatus::Searching | RouteStatus::Walking)) {
                self.next_posts[number] = (self.next_posts[number] + 1) % self.posts.len();
                world.set_goal(guard, self.posts[self.next_posts[number]])?;
            }
            if frame.is_multiple_of(FOOTSTEP_FRAMES) {
                world.report_noise(guard, world.position(guard)?, FOOTSTEP_RADIUS)?;
            }
        }
        Ok(())
    }

    fn hide(&mut self, world: &mut World, hiders: &[AgentId]) -> Result<(), SceneError> {
        let exposed: Vec<AgentId> = world.cover_events().map(|event| event.agent).collect();
        let moves: Vec<_> = world.movement_events().map(|event| (event.agent, event.kind)).collect();
        for &hider in hiders {
            let is_stuck = moves.contains(&(hider, MovementEventKind::Stuck));
            if exposed.contains(&hider) || is_stuck || world.claimed_cover(hider)?.is_none() {
                self.seek(world, hider)?;
            } else if moves.contains(&(hider, MovementEventKind::Arrived)) {
                take_stance(world, hider, Stance::Crouched)?;
            }
        }
        Ok(())
    }

    /// With no cover to be had, the hider tries again in the next frame.
    fn seek(&mut self, world: &mut World, hider: AgentId) -> Result<(), SceneError> {
        let Some(cover) = world.nearest_cover(HIDERS, Stance::Crouched, world.position(hider)?, 30.0)? else {
            world.release_cover(hider)?;
            return Ok(());
        };
        world.claim_cover(hider, cover, Stance::Crouched)?;
        take_stance(world, hider, Stance::Standing)?;
        Ok(world.set_goal(hider, world.cover(cover)?.position)?)
    }
}

impl Script for Game {
    fn start(&mut self, world: &mut World, agents: &[AgentId]) -> Result<(), SceneError> {
        world.add_nav_mesh(&self.mesh)?;
        for &hider in &agents[GUARD_COUNT..] {
            world.set_seeks_cover(hider, true)?;
        }
        let field = self.field.map(|kind| {
            let mut def = BakeDef::new(kind);
            match kind {
                // Short training, to start in seconds. The doubtful queries go to rays.
                FieldKind::Paper | FieldKind::Compact => {
                    (def.rays, def.epochs, def.hybrid) = (Some(4096), Some(8), true)
                }
                _ => def.resolution = Some(31),
            }
            def
        });
        add_cover(world, &self.cover, field)
    }

    fn before_frame(&mut self, world: &mut World, agents: &[AgentId], frame: u64) -> Result<(), SceneError> {
        let (guards, hiders) = agents.split_at(GUARD_COUNT);
        self.patrol(world, guards, frame)?;
        self.hide(world, hiders)
    }
}
