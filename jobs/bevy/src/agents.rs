//! Spawns and despawns agents, and keeps their parts as their components say.

use bevy_ecs::prelude::*;
use throng::{AgentDef, AgentId, Error, Ray, Vec3};

use crate::changes::{Change, Changes};
use crate::edits::Simulated;
use crate::host_moves::HostMoved;
use crate::inputs::{Inputs, Subject};
use crate::placement::{Pose, local, stepped_parent_space, stepped_transform, within};
use crate::{Agent, AgentHandle, Body, Perceiver, SeeksCover, Target, Throng, VisibilityFactor};

/// Metres below its feet within which a body finds ground, and need not wait for a level that is being built.
const GROUND_REACH: f32 = 2.0;

impl Inputs<'_> {
    /// Returns whether the entity has an agent now.
    pub fn read_agent(&mut self, subject: &mut Subject) -> bool {
        let agent = match subject.agent.filter(|&agent| self.throng.contains(agent)) {
            Some(agent) if !subject.changed(Changes::PARTS) => {
                subject.agent = Some(agent);
                return true;
            }
            Some(agent) => agent,
            None => match self.spawn(subject) {
                Some(agent) => agent,
                None => return false,
            },
        };
        let is_new = subject.agent.replace(agent) != Some(agent);
        let walked = walks(self.throng, agent);
        self.read_parts(subject, agent, if is_new { Changes::PARTS } else { subject.change.changes });
        if walks(self.throng, agent) && !walked {
            // An order that it could not take is due now.
            subject.change.changes |= Changes::RETRY;
        }
        if is_new || subject.changed(Changes::BODY) {
            self.mark_mover(subject, agent, is_new);
        }
        true
    }

    fn spawn(&mut self, subject: &mut Subject) -> Option<AgentId> {
        let entity = subject.entity;
        let body = entity.get::<Body>().map(|body| body.0);
        let is_simulated = body.is_some_and(|body| !body.host_moved);
        let sleeper = self.throng.links.by_entity.get(&entity.id()).and_then(|link| link.sleeper.as_deref());
        let is_waking = sleeper.is_some();
        let is_unedited = entity.get::<Simulated>().is_some_and(|it| it.is_at(&local(self.ecs, entity.id())));
        let Pose { position, facing } =
            match self.throng.pose_of(entity.id(), entity.get().map(ChildOf::parent)) {
                Some(pose) if is_simulated && is_unedited => pose,
                _ => Pose::stepped(self.ecs, self.throng, entity.id()),
            };
        let old_parts = sleeper.map(|sleeper| (sleeper.faction, sleeper.body, sleeper.sight, sleeper.target));

        if is_simulated && self.throng.lacks_ground_at(position) {
            self.throng.pending.by_entity.insert(entity.id(), subject.change);
            return None;
        }

        let bare = AgentDef::at(position).facing(facing);
        let mut whole = bare.clone().faction(entity.get::<Agent>()?.faction);
        whole.body = body;
        whole.sight = entity.get::<Perceiver>().map(|it| it.0);
        whole.target = entity.get::<Target>().map(|it| it.0);
        // A bad part is refused alone, by `read_parts`, as it would be if it had come later. A sleeper keeps its old one.
        let outcome = self.growing(|world| world.spawn(&whole)).or_else(|_| {
            let mut bare = bare.faction(whole.faction);
            if let Some(parts) = old_parts {
                (bare.faction, bare.body, bare.sight, bare.target) = parts;
            }
            self.growing(|world| world.spawn(&bare))
        });
        let Ok(agent) = outcome else {
            if !subject.changed(Changes::RETRY) {
                self.check(entity.id(), outcome);
            }
            let changes = subject.change.changes | Changes::RETRY;
            self.throng.pending.by_entity.insert(entity.id(), Change { changes, ..subject.change });
            return None;
        };
        self.throng.links.of(entity.id()).agent = Some(agent);
        self.throng.links.agents.insert(agent, entity.id());
        if !is_waking {
            subject.change.changes |= Changes::OF_AGENT;
        }
        Some(agent)
    }

    /// A value that the world has already is not set again, so that writing one back changes no hash.
    fn read_parts(&mut self, subject: &Subject, agent: AgentId, changes: Changes) {
        type Read = fn(&mut throng::World, AgentId, EntityRef) -> Result<(), Error>;
        const PARTS: [(Changes, Read); 6] = [
            (Changes::AGENT, |world, agent, entity| {
                entity.get::<Agent>().map_or(Ok(()), |it| world.set_faction(agent, it.faction))
            }),
            (Changes::BODY, |world, agent, entity| match (entity.get(), world.body(agent).ok()) {
                (Some(Body(def)), old) if Some(*def) != old => world.set_body(agent, def),
                (None, Some(_)) => world.remove_body(agent),
                _ => Ok(()),
            }),
            (Changes::PERCEIVER, |world, agent, entity| match (entity.get(), world.sight(agent).ok()) {
                (Some(Perceiver(def)), old) if Some(*def) != old => world.set_sight(agent, def),
                (None, Some(_)) => world.remove_sight(agent),
                _ => Ok(()),
            }),
            (Changes::TARGET, |world, agent, entity| match (entity.get(), world.target(agent).ok()) {
                (Some(Target(def)), old) if Some(*def) != old => world.set_target(agent, def),
                (None, Some(_)) => world.remove_target(agent),
                _ => Ok(()),
            }),
            (Changes::VISIBILITY, |world, agent, entity| {
                let VisibilityFactor(factor) = entity.get().copied().unwrap_or_default();
                world.visibility(agent).map_or(Ok(()), |_| world.set_visibility(agent, factor))
            }),
            (Changes::SEEKS_COVER, |world, agent, entity| {
                world.set_seeks_cover(agent, entity.contains::<SeeksCover>())
            }),
        ];
        let mut changes = changes;
        if changes.contains(Changes::TARGET) && subject.entity.contains::<VisibilityFactor>() {
            changes |= Changes::VISIBILITY;
        }
        for (_, read) in PARTS.iter().filter(|(flag, _)| changes.contains(*flag)) {
            let outcome = read(self.throng, agent, subject.entity);
            self.check(subject.id(), outcome);
        }
    }

    /// Gives the entity its handle, and the component that says who moves it.
    fn mark_mover(&mut self, subject: &Subject, agent: AgentId, is_new: bool) {
        let body = self.throng.body(agent).ok().filter(|body| !body.host_moved);
        let mut commands = self.commands.entity(subject.id());
        match (body, subject.entity.get::<Simulated>().filter(|_| !is_new)) {
            (Some(body), Some(&old)) => _ = commands.try_insert(old.of_body(&body)),
            (Some(body), None) => {
                let simulated = Simulated::at(&local(self.ecs, subject.id())).of_body(&body);
                commands.try_remove::<HostMoved>().try_insert((AgentHandle(agent), simulated));
                if !is_new {
                    // The game's last move, which may have come with the body.
                    let Pose { position, facing } = Pose::of(self.ecs, subject.id());
                    let moved = self.throng.set_position(agent, position);
                    let outcome = moved.and_then(|()| self.throng.set_facing(agent, facing));
                    self.check(subject.id(), outcome);
                }
            }
            (None, None) if !is_new => {}
            (None, _) => {
                let id = subject.id();
                if subject.entity.contains::<Simulated>() {
                    // Its transform takes over, and was only drawn.
                    let global = stepped_transform(self.ecs, self.throng, id);
                    let parent = stepped_parent_space(self.ecs, self.throng, id);
                    let place = parent.map_or(global, |parent| within(parent, &global));
                    commands.try_insert(place.with_scale(local(self.ecs, id).scale));
                }
                let moved = HostMoved::at(Pose::stepped(self.ecs, self.throng, id));
                commands.try_remove::<Simulated>().try_insert((AgentHandle(agent), moved));
                // It may have been walking.
                _ = self.throng.set_velocity(agent, Vec3::ZERO);
            }
        }
    }
}

/// Whether the agent has a body that takes orders.
pub(crate) fn walks(world: &throng::World, agent: AgentId) -> bool {
    world.body(agent).is_ok_and(|body| !body.host_moved)
}

impl Throng {
    /// Whether there is no ground below these feet, and more of the level is to come.
    fn lacks_ground_at(&self, feet: Vec3) -> bool {
        let below = Ray::new(feet + Vec3::Y, feet - Vec3::Y * GROUND_REACH);
        self.is_building_level && self.line_of_sight(&below) == Ok(true)
    }

    /// Has steps wait while a game that has just been loaded lacks ground for a body. Its level may not even have been asked for yet.
    pub(crate) fn await_ground(&mut self) {
        let agents = || self.agent_ids().iter().zip(self.positions());
        let lacks_ground = |(&agent, feet)| walks(self, agent) && self.lacks_ground_at(feet);
        self.awaits_ground = self.was_loaded && self.is_building_level && agents().any(lacks_ground);
        self.was_loaded = self.was_loaded && (self.awaits_ground || self.level().pieces().next().is_none());
    }

    /// Takes the entity's agent out of the world, if it has one.
    pub(crate) fn despawn_agent_of(&mut self, entity: Entity) {
        if let Some(agent) = self.links.by_entity.get_mut(&entity).and_then(|link| link.agent.take()) {
            // The game may have despawned it by its id.
            _ = self.despawn(agent);
            let now = self.time();
            self.links.agents.depart(agent, entity, now);
        }
    }
}

/// At once, so that no query finds an entity that has gone.
pub(crate) fn remove_agent(
    removed: On<Remove<Agent>>,
    throng: Option<ResMut<Throng>>,
    mut commands: Commands,
) {
    let Some(mut throng) = throng else { return };
    throng.despawn_agent_of(removed.entity);
    if let Some(link) = throng.links.by_entity.get_mut(&removed.entity) {
        link.order = None;
        link.sleeper = None;
    }
    commands.entity(removed.entity).try_remove::<(AgentHandle, Simulated, HostMoved)>();
}
