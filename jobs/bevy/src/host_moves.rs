//! The poses and velocities of agents that the game moves.
//!
//! A game may move one in `Update`, once a frame, or in the fixed loop, once a step, and frames and steps do not come in
//! turns. So each move is set against the time of the schedule that made it, and the two velocities are added.

use bevy_ecs::prelude::*;
use bevy_time::Time;
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};
use throng::{AgentId, Error, Vec3};

use crate::placement::Pose;
use crate::{AgentHandle, Refused, Throng};

/// Metres a second. Anything faster is taken for a teleport.
const FASTEST: f32 = 200.0;

/// The game moves this entity.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
#[serde(default)]
pub(crate) struct HostMoved {
    /// Where it was last seen to be.
    position: Vec3,
    /// How far the fixed loop has moved it since the last step.
    in_steps: Vec3,
    /// How far the other schedules have moved it in this frame.
    in_this_frame: Vec3,
    /// The same in the frames that have ended since the last step, and their seconds.
    in_frames: Vec3,
    seconds: f32,
    /// From the last such frames.
    frame_velocity: Vec3,
    /// What the world was last told.
    sent: Option<Pose>,
    was_moving: bool,
}

impl HostMoved {
    pub fn at(pose: Pose) -> Self {
        Self { position: pose.position, ..Self::default() }
    }

    fn advance(&mut self, pose: Pose) -> Vec3 {
        pose.position - std::mem::replace(&mut self.position, pose.position)
    }

    fn send(&mut self, throng: &mut Throng, agent: AgentId, pose: Pose) -> Result<(), Error> {
        let in_steps = self.advance(pose) + std::mem::take(&mut self.in_steps);
        if self.seconds > 0.0 {
            self.frame_velocity = std::mem::take(&mut self.in_frames) / std::mem::take(&mut self.seconds);
        }
        let velocity = self.frame_velocity + in_steps / throng.step_seconds;
        let velocity = if velocity.length() < FASTEST { velocity } else { Vec3::ZERO };
        let was_moving = std::mem::replace(&mut self.was_moving, velocity != Vec3::ZERO);
        if self.sent.replace(pose) == Some(pose) && !was_moving && !self.was_moving {
            return Ok(());
        }
        if throng.position(agent)? != pose.position {
            throng.set_position(agent, pose.position)?;
        }
        throng.set_velocity(agent, velocity)?;
        throng.set_facing(agent, pose.facing)
    }

    /// Has the next step tell the world, whether or not it has moved.
    pub fn resend(&mut self) {
        self.sent = None;
    }
}

type Moved = (Entity, &'static AgentHandle, &'static Transform, &'static mut HostMoved);

pub(crate) struct HostMoves {
    roots: QueryState<Moved, Without<ChildOf>>,
    children: QueryState<(Entity, &'static AgentHandle), (With<HostMoved>, With<ChildOf>)>,
    /// Reused for the children's poses, which cannot be worked out while any component is being written.
    poses: Vec<(Entity, AgentId, Pose)>,
}

impl FromWorld for HostMoves {
    fn from_world(ecs: &mut World) -> Self {
        Self { roots: ecs.query_filtered(), children: ecs.query_filtered(), poses: Vec::new() }
    }
}

impl HostMoves {
    fn place_children(&mut self, ecs: &World, throng: &Throng) {
        let placed =
            |(entity, handle): (_, &AgentHandle)| (entity, handle.0, Pose::stepped(ecs, throng, entity));
        self.poses.extend(self.children.iter(ecs).map(placed));
    }

    /// While the resource is in the ECS world.
    fn each(&mut self, ecs: &mut World, visit: impl FnMut(Entity, AgentId, Pose, &mut HostMoved)) {
        self.place_children(ecs, ecs.resource());
        self.each_placed(ecs, visit);
    }

    fn each_placed(&mut self, ecs: &mut World, mut visit: impl FnMut(Entity, AgentId, Pose, &mut HostMoved)) {
        self.roots.iter_mut(ecs).for_each(|(entity, handle, transform, mut moved)| {
            visit(entity, handle.0, Pose::new(transform, None), moved.bypass_change_detection());
        });
        for (entity, agent, pose) in self.poses.drain(..) {
            if let Some(mut moved) = ecs.get_mut::<HostMoved>(entity) {
                visit(entity, agent, pose, &mut moved);
            }
        }
    }

    pub fn read(&mut self, ecs: &mut World, throng: &mut Throng) {
        let mut refusals = Vec::new();
        let must_resend = std::mem::take(&mut throng.was_rewound);
        self.place_children(ecs, throng);
        self.each_placed(ecs, |entity, agent, pose, moved| {
            if must_resend {
                moved.resend();
            }
            if let Err(error) = moved.send(throng, agent, pose) {
                refusals.push(Refused::logged(Some(entity), error));
            }
        });
        ecs.write_message_batch(refusals);
    }
}

pub(crate) fn before_fixed_step(ecs: &mut World, mut moves: Local<HostMoves>) {
    moves.each(ecs, |_, _, pose, moved| {
        let step = moved.advance(pose);
        moved.in_this_frame += step;
    });
}

pub(crate) fn after_fixed_step(ecs: &mut World, mut moves: Local<HostMoves>) {
    moves.each(ecs, |_, _, pose, moved| {
        let step = moved.advance(pose);
        moved.in_steps += step;
    });
}

pub(crate) fn end_frame(ecs: &mut World, mut moves: Local<HostMoves>) {
    let seconds = ecs.resource::<Time>().delta_secs();
    moves.each(ecs, |_, _, pose, moved| {
        let step = moved.advance(pose) + std::mem::take(&mut moved.in_this_frame);
        moved.in_frames += step;
        moved.seconds += seconds;
    });
}
