//! The components that tell a body where to go.
//!
//! The last of them to change is in force, and removing that one stops the body. An order waits for what it needs: a body
//! that walks, a navigation mesh, or the entity that it names.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use throng::{AgentId, CoverId, Error, MovementEventKind, Stance, Vec3};

use crate::agents::walks;
use crate::changes::Changes;
use crate::inputs::{Inputs, Subject};
use crate::placement::Pose;
#[cfg(feature = "reflect")]
use crate::reflect::*;
use crate::{Agent, MovementMessage};

/// Metres a second for a [`Body`](crate::Body) to walk at.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
pub struct DesiredVelocity(pub Vec3);

/// Waypoints for a [`Body`](crate::Body), in world space. Changing it starts the walk again.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
pub struct Path(pub Vec<Vec3>);

/// A point in world space to which a [`Body`](crate::Body) finds its own way, over a navigation mesh.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component, Default))]
#[component(summary_tick)]
pub struct Goal(pub Vec3);

/// An entity that a [`Body`](crate::Body) keeps up with, over a navigation mesh: an agent, or anything with a transform.
/// The follower stands while that agent sleeps, and reports `Unreachable` then and when the entity is despawned.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component))]
#[component(summary_tick)]
pub struct Follow(#[entities] pub Entity);

/// Claims a [`CoverPoint`](crate::CoverPoint) for as long as this order is in force, and walks to it: over the navigation
/// mesh, or straight if there is none. It is refused if another agent holds the point.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Component))]
#[component(summary_tick)]
pub struct TakeCover {
    /// The point.
    #[entities]
    pub point: Entity,
    /// How the agent hides there.
    pub stance: Stance,
}

/// Of orders that change in the same tick, the last of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum OrderKind {
    DesiredVelocity,
    Path,
    Goal,
    Follow,
    TakeCover,
}

impl OrderKind {
    const ALL: [(Self, Changes); 5] = [
        (Self::DesiredVelocity, Changes::DESIRED_VELOCITY),
        (Self::Path, Changes::PATH),
        (Self::Goal, Changes::GOAL),
        (Self::Follow, Changes::FOLLOW),
        (Self::TakeCover, Changes::TAKE_COVER),
    ];

    fn named(self, entity: EntityRef) -> Option<Named> {
        match self {
            Self::Follow => entity.get().map(|&Follow(leader)| Named::Leader(leader)),
            Self::TakeCover => entity.get().copied().map(Named::Cover),
            _ => None,
        }
    }

    /// Ticks since the component changed, if the entity has it.
    fn age(self, ecs: &World, entity: EntityRef) -> Option<u32> {
        let ticks = match self {
            Self::DesiredVelocity => entity.get_change_ticks::<DesiredVelocity>(),
            Self::Path => entity.get_change_ticks::<Path>(),
            Self::Goal => entity.get_change_ticks::<Goal>(),
            Self::Follow => entity.get_change_ticks::<Follow>(),
            Self::TakeCover => entity.get_change_ticks::<TakeCover>(),
        };
        Some(ecs.read_change_tick().get().wrapping_sub(ticks?.changed.get()))
    }
}

/// The value of an order that names an entity.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Named {
    Leader(Entity),
    Cover(TakeCover),
}

impl Named {
    pub fn entity_mut(&mut self) -> &mut Entity {
        match self {
            Self::Leader(entity) | Self::Cover(TakeCover { point: entity, .. }) => entity,
        }
    }
}

/// An entity's orders from the oldest to the newest, if it has several. A snapshot holds it, since ticks cannot be saved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct OrderAges(Vec<OrderKind>);

impl OrderAges {
    pub fn of(ecs: &World, entity: EntityRef) -> Self {
        let present = || {
            OrderKind::ALL.into_iter().map(|(kind, _)| kind).filter(|kind| kind.age(ecs, entity).is_some())
        };
        let mut kinds: Vec<_> = if present().count() > 1 { present().collect() } else { Vec::new() };
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.age(ecs, entity)));
        Self(kinds)
    }

    /// Marks each as changed in a tick of its own.
    pub fn write(&self, ecs: &mut World, entity: Entity) {
        for kind in &self.0 {
            match kind {
                OrderKind::DesiredVelocity => touch::<DesiredVelocity>(ecs, entity),
                OrderKind::Path => touch::<Path>(ecs, entity),
                OrderKind::Goal => touch::<Goal>(ecs, entity),
                OrderKind::Follow => touch::<Follow>(ecs, entity),
                OrderKind::TakeCover => touch::<TakeCover>(ecs, entity),
            }
            ecs.increment_change_tick();
        }
    }
}

fn touch<C: Component<Mutability = Mutable>>(ecs: &mut World, entity: Entity) {
    ecs.get_mut::<C>(entity).into_iter().for_each(|mut order| order.set_changed());
}

/// What became of an order that was not refused.
#[derive(PartialEq)]
enum Outcome {
    Given,
    /// It is given again in the next step, because what it leads to can move unseen.
    Tracking,
    Waiting,
}

impl Inputs<'_> {
    pub fn read_order(&mut self, subject: &Subject) {
        let Some(agent) = subject.agent else { return };
        // The newest first, and of a tie the last.
        let mut changed = OrderKind::ALL.map(|(kind, flag)| {
            subject.changed(flag).then(|| Some((kind.age(self.ecs, subject.entity)?, kind))).flatten()
        });
        changed.reverse();
        changed.sort_by_key(|order| order.map(|(age, _)| age));
        let old = self.throng.links.of(subject.id()).order;
        let kept = old.filter(|kind| kind.age(self.ecs, subject.entity).is_some());
        let walks = walks(self.throng, agent);
        let taken = changed
            .into_iter()
            .flatten()
            .map(|(_, kind)| kind)
            .find(|&kind| !walks || self.try_order(subject, agent, kind, true));
        match kept {
            _ if taken.is_some() || !walks => {}
            Some(kind) if subject.changed(Changes::RETRY) => {
                self.try_order(subject, agent, kind, false);
            }
            None if old.is_some() => _ = self.throng.stop(agent),
            _ => {}
        }
        let order = taken.or(kept);
        let link = self.throng.links.of(subject.id());
        link.order = order;
        link.named = taken.map_or(link.named, |kind| kind.named(subject.entity));
        if old == Some(OrderKind::TakeCover) && order != old {
            _ = self.throng.release_cover(agent);
        }
    }

    /// Returns whether the order stands: it has been given, or waits.
    fn try_order(&mut self, subject: &Subject, agent: AgentId, kind: OrderKind, is_new: bool) -> bool {
        let outcome = match self.give(subject, agent, kind, is_new) {
            Err(Error::NoNavMesh) => {
                if is_new && !self.throng.is_building() {
                    self.check::<()>(subject.id(), Err(Error::NoNavMesh));
                }
                Some(Outcome::Waiting)
            }
            other => self.check(subject.id(), other),
        };
        if outcome == Some(Outcome::Waiting) && is_new {
            _ = self.throng.stop(agent);
        }
        if matches!(outcome, Some(Outcome::Tracking | Outcome::Waiting)) {
            self.throng.pending.note(subject.id(), Changes::RETRY);
        }
        outcome.is_some()
    }

    fn give(
        &mut self,
        subject: &Subject,
        agent: AgentId,
        kind: OrderKind,
        is_new: bool,
    ) -> Result<Outcome, Error> {
        const THERE: &str = "the order's component was found just now";
        let entity = subject.entity;
        match kind {
            OrderKind::DesiredVelocity => {
                self.throng.set_desired_velocity(agent, entity.get::<DesiredVelocity>().expect(THERE).0)?;
            }
            OrderKind::Path => self.throng.set_path(agent, &entity.get::<Path>().expect(THERE).0)?,
            OrderKind::Goal => self.throng.set_goal(agent, entity.get::<Goal>().expect(THERE).0)?,
            OrderKind::Follow | OrderKind::TakeCover => {
                let old = self.throng.links.of(entity.id()).named.filter(|_| !is_new);
                let is_reported = !is_new && subject.changed(Changes::STRANDED);
                return match old.or(kind.named(entity)).expect(THERE) {
                    Named::Leader(leader) => self.follow(entity.id(), agent, leader, is_reported),
                    Named::Cover(order) => self.take_cover(agent, order, is_new),
                };
            }
        }
        Ok(Outcome::Given)
    }

    fn follow(
        &mut self,
        entity: Entity,
        agent: AgentId,
        leader: Entity,
        is_reported: bool,
    ) -> Result<Outcome, Error> {
        if let Some(other) = self.throng.agent(leader) {
            return self.throng.follow(agent, other).map(|()| Outcome::Given);
        }
        match self.ecs.get_entity(leader) {
            Ok(leader) if leader.contains::<Agent>() => Ok(Outcome::Waiting),
            Ok(_) => {
                let goal = Pose::stepped(self.ecs, self.throng, leader).position;
                self.throng.set_goal(agent, goal).map(|()| Outcome::Tracking)
            }
            Err(_) => {
                if !is_reported {
                    self.commands
                        .write_message(MovementMessage { entity, kind: MovementEventKind::Unreachable });
                }
                self.throng.stop(agent).map(|()| Outcome::Given)
            }
        }
    }

    fn take_cover(&mut self, agent: AgentId, order: TakeCover, is_new: bool) -> Result<Outcome, Error> {
        let Some(cover) = self.throng.cover_id(order.point) else {
            let may_come = self.ecs.get_entity(order.point).is_ok();
            if may_come || !is_new {
                self.throng.release_cover(agent)?;
                self.throng.stop(agent)?;
            }
            return if may_come { Ok(Outcome::Waiting) } else { Err(Error::StaleCover(CoverId::default())) };
        };
        self.throng.claim_cover(agent, cover, order.stance)?;
        let position = self.throng.cover(cover)?.position;
        match self.throng.set_goal(agent, position) {
            Err(Error::NoNavMesh) if !self.throng.is_building() => {
                self.throng.set_path(agent, &[position])?
            }
            other => other?,
        }
        Ok(Outcome::Given)
    }
}
