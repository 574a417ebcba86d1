//! Writes the transforms of bodies that throng moves: each as often as its tier's `draw_interval` says.

use bevy_ecs::change_detection::ContiguousMut;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use glam::{Vec2, Vec3Swizzles};
use throng::{AgentId, Error, MAX_DT, MAX_TIERS, Quat, Vec3};

use crate::changes::query_all;
use crate::edits::{EditWatch, Simulated};
use crate::inputs::Clock;
use crate::placement::{ancestors, parent_space};
use crate::state::with_state;
use crate::{AgentHandle, Throng, ThrongSettings};

/// Slots that take their turns together. Entities that were spawned together lie together, so whole cache lines are skipped.
const BLOCK: usize = 64;

/// An agent as it is to be drawn.
#[derive(Clone, Copy)]
struct Drawn {
    agent: AgentId,
    position: Vec3,
    /// The y and w of its turn about Y.
    yaw: Vec2,
}

impl Drawn {
    #[inline]
    fn rotation(&self) -> Quat {
        rotation_of(self.yaw)
    }
}

#[inline]
fn rotation_of(yaw: Vec2) -> Quat {
    Quat::from_xyzw(0.0, yaw.x, 0.0, yaw.y)
}

/// The rotation that a walker is drawn with.
pub(crate) fn rotation_towards(facing: Vec3) -> Quat {
    rotation_of(yaw_towards(facing.xz()))
}

/// The y and w of the turn about Y that takes -Z to the direction of this x and z.
#[inline]
fn yaw_towards(facing: Vec2) -> Vec2 {
    let yaw = Vec2::new(-facing.x, facing.length() - facing.y);
    let length = yaw.length();
    if length > 1e-4 { yaw / length } else { Vec2::X }
}

/// The agents whose turn it is. Rows are in spatial order and entities are not, and one pass over the rows is cheaper than
/// a look-up for each entity.
#[derive(Default)]
pub(crate) struct Due {
    rows: Vec<u32>,
    agents: Vec<Drawn>,
    /// By slot, the place in `agents`, or `u32::MAX`.
    places: Vec<u32>,
    /// How often transforms have been written.
    count: u32,
    /// After the last step. It stands still in a pause.
    seconds: f32,
}

impl Due {
    fn list(&mut self, world: &throng::World) -> Result<(), Error> {
        // For each tier, a bit for each of 64 blocks.
        let mut turns = [0u64; MAX_TIERS];
        for (bits, tier) in turns.iter_mut().zip(&world.def().lod.tiers) {
            let blocks = (self.count % tier.draw_interval..64).step_by(tier.draw_interval as usize);
            *bits = blocks.fold(0, |bits, block| bits | 1 << block);
        }
        let ids = world.agent_ids();
        self.rows.resize(ids.len(), 0);
        let mut len = 0;
        for (row, (agent, &tier)) in ids.iter().zip(world.tiers()).enumerate() {
            // With no branch, which could not be predicted.
            self.rows[len] = row as u32;
            len += (turns[usize::from(tier) % MAX_TIERS] >> (agent.slot() / BLOCK % 64) & 1) as usize;
        }

        let position = world.drawn_rows(self.seconds)?;
        let facings = world.buffer(world.agent_columns().facing)?;
        self.agents.clear();
        self.agents.extend(self.rows[..len].iter().map(|&row| row as usize).map(|row| Drawn {
            agent: ids[row],
            position: position(row).unwrap_or_default(),
            yaw: facings[row].xz(),
        }));
        self.places.clear();
        self.places.resize(world.def().capacity.agents as usize, u32::MAX);
        // In a short loop of their own, the roots and divisions overlap.
        for (place, drawn) in (0..).zip(&mut self.agents) {
            self.places[drawn.agent.slot()] = place;
            drawn.yaw = yaw_towards(drawn.yaw);
        }
        Ok(())
    }

    #[inline]
    fn of(&self, handle: &AgentHandle) -> Option<&Drawn> {
        self.agents.get(*self.places.get(handle.0.slot())? as usize).filter(|drawn| drawn.agent == handle.0)
    }
}

type Walker = (&'static AgentHandle, &'static mut Simulated, &'static mut Transform);

pub(crate) struct Bodies {
    roots: QueryState<Walker, Without<ChildOf>>,
    children: QueryState<(Entity, &'static AgentHandle), (With<Simulated>, With<ChildOf>)>,
}

impl FromWorld for Bodies {
    fn from_world(ecs: &mut World) -> Self {
        Self { roots: query_all(ecs), children: query_all(ecs) }
    }
}

impl Bodies {
    fn draw_roots(&mut self, ecs: &mut World, due: &Due) {
        let tables = self.roots.contiguous_iter_mut(ecs).expect("these are stored in tables");
        for (handles, mut simulated, transforms) in tables {
            let (transforms, mut ticks) = ContiguousMut::bypass_change_detection_split(transforms);
            let now = ticks.this_run();
            let walkers = simulated.bypass_change_detection().iter_mut().zip(transforms);
            for ((handle, tick), (simulated, transform)) in
                handles.iter().zip(ticks.changed_mut()).zip(walkers)
            {
                if due
                    .of(handle)
                    .is_some_and(|drawn| simulated.draw(transform, drawn.position, drawn.rotation()))
                {
                    *tick = now;
                }
            }
        }
    }

    /// A body with a parent keeps its place in the world, wherever the parent goes.
    fn draw_children(&mut self, ecs: &mut World, due: &Due) {
        let drawn = self.children.iter(ecs).filter_map(|(entity, handle)| Some((entity, *due.of(handle)?)));
        let mut drawn: Vec<_> = drawn.collect();
        // A parent may be such a body too.
        drawn.sort_by_cached_key(|&(entity, _)| ancestors(ecs, entity).count());
        for (entity, drawn) in drawn {
            let parent = parent_space(ecs, entity).unwrap_or_default();
            let translation = parent.inverse().transform_point3(drawn.position);
            let rotation = parent.to_scale_rotation_translation().1.inverse() * drawn.rotation();
            // A parent with no size has no inverse.
            if translation.is_finite()
                && let Ok((mut simulated, mut transform)) =
                    ecs.entity_mut(entity).get_components_mut::<(&mut Simulated, &mut Transform)>()
                && simulated.draw(transform.bypass_change_detection(), translation, rotation)
            {
                transform.set_changed();
            }
        }
    }
}

pub(crate) fn draw_bodies(ecs: &mut World, mut due: Local<Due>, mut bodies: Local<Bodies>) {
    let throng = ecs.resource::<Throng>();
    let (seconds, count) = match ecs.resource::<Clock>() {
        Clock::Fixed => {
            (ecs.resource::<Time<Fixed>>().overstep().as_secs_f32().min(MAX_DT), due.count.wrapping_add(1))
        }
        // So that a rollback gives the same transforms again.
        Clock::Schedule => (throng.step_seconds, throng.frame() as u32),
    };
    due.count = count;
    if !ecs.resource::<ThrongSettings>().paused && !throng.awaits_ground {
        due.seconds = seconds;
    }
    due.list(throng).expect("the seconds are in range");
    with_state(ecs, |ecs, watch: &mut EditWatch| {
        watch.look(ecs);
        bodies.draw_roots(ecs, &due);
        watch.skip_to_now(ecs);
    });
    bodies.draw_children(ecs, &due);
}
