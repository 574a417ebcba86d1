//! Reads components into the world, in an order that does not depend on Bevy's archetypes.

use bevy_ecs::prelude::*;
use throng::{AgentDef, AgentId, Error, MAX_AGENTS, Vec3, World};

use crate::messages::{Refused, report};
use crate::transforms::{Placement, Simulated, TurnedByHost};
use crate::{
    Agent, AgentHandle, Body, DesiredVelocity, Path, Perceiver, Target, Throng, Viewer, VisibilityFactor,
};

/// A component that is copied into the world whenever it changes.
pub(crate) trait Part: Component {
    fn apply(&self, world: &mut World, agent: AgentId) -> Result<(), Error>;
    fn remove(world: &mut World, agent: AgentId) -> Result<(), Error>;
    /// Keeps the entity's markers in step with the part, or with its absence.
    fn mark(_part: Option<&Self>, _entity: &mut EntityCommands) {}
}

macro_rules! part {
    ($Part:ty, |$world:ident, $agent:ident, $part:ident| $apply:expr, $remove:expr $(, $mark:item)?) => {
        impl Part for $Part {
            fn apply(&self, $world: &mut World, $agent: AgentId) -> Result<(), Error> {
                let $part = self;
                $apply
            }

            fn remove(world: &mut World, agent: AgentId) -> Result<(), Error> {
                $remove(world, agent)
            }

            $($mark)?
        }
    };
}

part!(Agent, |world, agent, part| world.set_faction(agent, part.faction), World::despawn);
part!(Perceiver, |world, agent, part| world.set_sight(agent, &part.0), World::remove_sight);
part!(Target, |world, agent, part| world.set_target(agent, &part.0), World::remove_target);
part!(
    VisibilityFactor,
    |world, agent, part| world.set_visibility(agent, part.0),
    |world: &mut World, agent| { world.set_visibility(agent, 1.0) }
);
part!(Path, |world, agent, part| world.set_path(agent, &part.0), World::stop);
part!(DesiredVelocity, |world, agent, part| world.set_desired_velocity(agent, part.0), World::stop);
part!(
    Body,
    |world, agent, part| world.set_body(agent, &part.0),
    World::remove_body,
    fn mark(body: Option<&Self>, entity: &mut EntityCommands) {
        match body.filter(|body| !body.0.host_moved) {
            Some(body) if body.0.turn_degrees_per_second == 0.0 => {
                entity.try_insert((Simulated, TurnedByHost))
            }
            Some(_) => entity.try_insert(Simulated).try_remove::<TurnedByHost>(),
            None => entity.try_remove::<(Simulated, TurnedByHost)>(),
        };
    }
);

pub(crate) fn read_viewers(
    mut throng: ResMut<Throng>,
    viewers: Query<(Entity, Placement), With<Viewer>>,
    mut positions: Local<Vec<Vec3>>,
    mut refusals: MessageWriter<Refused>,
) {
    positions.clear();
    positions.extend(viewers.iter().sort::<Entity>().map(|(_, placement)| placement.pose().0));
    if throng.viewers() != *positions {
        report(&mut refusals, None, throng.set_viewers(&positions));
    }
}

pub(crate) fn queue_spawn(added: On<Add<Agent>>, mut throng: ResMut<Throng>) {
    throng.waiting.push(added.entity);
}

type Newcomer =
    (&'static Agent, Placement, Option<&'static Body>, Option<&'static Perceiver>, Option<&'static Target>);

pub(crate) fn spawn_agents(
    mut throng: ResMut<Throng>,
    newcomers: Query<Newcomer, Without<AgentHandle>>,
    mut commands: Commands,
    mut refusals: MessageWriter<Refused>,
) {
    // An entity is queued twice if its `Agent` was removed and added again since the last step.
    let mut spawned = bevy_ecs::entity::EntityHashSet::new();
    for entity in std::mem::take(&mut throng.waiting) {
        let Ok((agent, placement, body, perceiver, target)) = newcomers.get(entity) else { continue };
        if !spawned.insert(entity) {
            continue;
        }
        let (position, facing) = placement.pose();
        let mut def = AgentDef::at(position).facing(facing).faction(agent.faction);
        def.body = body.map(|it| it.0);
        def.sight = perceiver.map(|it| it.0);
        def.target = target.map(|it| it.0);
        let outcome = spawn_growing(&mut throng, &def).map(|id| {
            throng.link(id, entity);
            Body::mark(body, commands.entity(entity).try_insert(AgentHandle(id)));
        });
        report(&mut refusals, Some(entity), outcome);
    }
}

fn spawn_growing(world: &mut World, def: &AgentDef) -> Result<AgentId, Error> {
    let mut capacity = world.def().capacity;
    if world.agent_count() == capacity.agents as usize {
        capacity.agents = (2 * capacity.agents).clamp(64, MAX_AGENTS);
        world.grow(capacity)?;
    }
    world.spawn(def)
}

type Touched<P> = Or<(Changed<P>, Added<AgentHandle>)>;

pub(crate) fn read_changes<P: Part>(
    mut throng: ResMut<Throng>,
    changed: Query<(Entity, &AgentHandle, &P), Touched<P>>,
    mut commands: Commands,
    mut refusals: MessageWriter<Refused>,
) {
    let mut changed: Vec<_> = changed.iter().collect();
    changed.sort_unstable_by_key(|(_, handle, _)| handle.0);
    for (entity, handle, part) in changed {
        let outcome =
            part.apply(&mut throng, handle.0).map(|()| P::mark(Some(part), &mut commands.entity(entity)));
        report(&mut refusals, Some(entity), outcome);
    }
}

pub(crate) fn remove_part<P: Part>(
    removed: On<Remove<P>>,
    mut throng: ResMut<Throng>,
    handles: Query<&AgentHandle>,
    mut commands: Commands,
) {
    // This is refused, harmlessly, if the whole agent has just gone or the part was never accepted.
    if handles.get(removed.entity).is_ok_and(|handle| P::remove(&mut throng, handle.0).is_ok()) {
        P::mark(None, &mut commands.entity(removed.entity));
    }
}

pub(crate) fn despawn_agent(
    removed: On<Remove<Agent>>,
    mut throng: ResMut<Throng>,
    handles: Query<&AgentHandle>,
    mut commands: Commands,
    mut refusals: MessageWriter<Refused>,
) {
    let Ok(&AgentHandle(agent)) = handles.get(removed.entity) else { return };
    report(&mut refusals, Some(removed.entity), Agent::remove(&mut throng, agent));
    throng.unlink(agent, removed.entity);
    commands.entity(removed.entity).try_remove::<(AgentHandle, Simulated, TurnedByHost)>();
}
