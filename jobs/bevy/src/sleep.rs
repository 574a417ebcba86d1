//! A disabled entity's agent leaves the world, so that it costs nothing and nothing meets it. What its components do not
//! say is kept here, and given to the agent that it wakes as.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use throng::runtime::Role;
use throng::{AgentId, BodyDef, Buffer, CoverId, Error, Faction, SightDef, Stance, TargetDef, Vec3};

use crate::changes::Changes;
use crate::inputs::{Inputs, Subject};
use crate::orders::OrderKind;
use crate::placement::Pose;
use crate::{AgentHandle, Throng};

/// Points are in the level's own space, so that they follow a shift of the origin.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sleeper {
    /// What has changed since it fell asleep.
    changes: Changes,
    pose: Pose,
    course: Course,
    pub parent: Option<Entity>,
    pub faction: Faction,
    pub body: Option<BodyDef>,
    pub sight: Option<SightDef>,
    pub target: Option<TargetDef>,
    visibility: Option<f32>,
    claim: Option<(CoverId, Stance)>,
    memories: Vec<KeptMemory>,
    pinned_tier: Option<u8>,
    is_boosted: bool,
    user_data: u64,
    /// Its row of each column that the game has added.
    columns: Vec<(String, Vec<u8>)>,
}

/// What is left of its order, whether a component or a call gave that.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Course {
    #[default]
    Stand,
    Velocity(Vec3),
    Path(Vec<Vec3>),
    Goal(Vec3),
    Follow(Entity),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct KeptMemory {
    target: Entity,
    position: Vec3,
    awareness: f32,
}

impl Course {
    fn of(throng: &Throng, agent: AgentId) -> Result<Self, Error> {
        let offset = throng.level().offset();
        Ok(match (throng.route_state(agent)?, throng.desired_velocity(agent)?) {
            (Some(route), _) => match route.following {
                Some(leader) => throng.entity(leader).map_or(Self::Stand, Self::Follow),
                None => Self::Goal(route.goal - offset),
            },
            (None, Some(velocity)) => Self::Velocity(velocity),
            (None, None) => Self::Path(throng.path(agent)?.map(|waypoint| waypoint - offset).collect()),
        })
    }

    fn resume(&self, throng: &mut Throng, agent: AgentId) -> Result<(), Error> {
        let offset = throng.level().offset();
        match self {
            Self::Stand => Ok(()),
            Self::Velocity(velocity) => throng.set_desired_velocity(agent, *velocity),
            Self::Path(path) => {
                throng.set_path(agent, &path.iter().map(|&at| at + offset).collect::<Vec<_>>())
            }
            Self::Goal(goal) => throng.set_goal(agent, *goal + offset),
            Self::Follow(leader) => {
                throng.agent(*leader).map_or(Ok(()), |leader| throng.follow(agent, leader))
            }
        }
    }
}

/// The columns that the game has added, by name.
fn host_columns(world: &mut throng::World) -> Vec<(String, Buffer<u8>)> {
    let columns = world.buffers().iter().filter(|info| info.role() == Role::Column);
    let mut columns: Vec<_> =
        columns.filter_map(|info| Some((info.name().to_owned(), world.find_buffer(info.name())?))).collect();
    columns.retain(|&(_, buffer)| world.buffer_mut(buffer).is_ok());
    columns
}

fn row_bytes(
    world: &throng::World,
    buffer: Buffer<u8>,
    agent: AgentId,
) -> Result<std::ops::Range<usize>, Error> {
    let width = world.buffer(buffer)?.len() / world.agent_count();
    let start = world.row(agent)? * width;
    Ok(start..start + width)
}

impl Sleeper {
    fn of(
        throng: &Throng,
        agent: AgentId,
        parent: Option<Entity>,
        columns: &[(String, Buffer<u8>)],
    ) -> Result<Self, Error> {
        let offset = throng.level().offset();
        let lod = throng.lod(agent)?;
        let memories = throng.memories(agent).into_iter().flatten().filter_map(|memory| {
            let target = throng.entity(memory.target)?;
            Some(KeptMemory { target, position: memory.position - offset, awareness: memory.awareness })
        });
        let column = |&(ref name, buffer): &(String, _)| {
            Ok((name.clone(), throng.buffer(buffer)?[row_bytes(throng, buffer, agent)?].to_vec()))
        };
        Ok(Self {
            changes: Changes::empty(),
            pose: Pose { position: throng.position(agent)? - offset, facing: throng.facing(agent)? },
            course: Course::of(throng, agent).unwrap_or_default(),
            parent,
            faction: throng.faction(agent)?,
            visibility: throng.visibility(agent).ok(),
            body: throng.body(agent).ok(),
            sight: throng.sight(agent).ok(),
            target: throng.target(agent).ok(),
            claim: throng.claimed_cover(agent)?.and_then(|cover| Some((cover.id, cover.claim?.1))),
            memories: memories.collect(),
            pinned_tier: lod.pinned.then_some(lod.tier),
            is_boosted: throng.sight_boost(agent) == Ok(true),
            user_data: throng.user_data(agent)?,
            columns: columns.iter().map(column).collect::<Result<_, Error>>()?,
        })
    }

    pub fn pose(&self, world: &throng::World) -> Pose {
        Pose { position: self.pose.position + world.level().offset(), ..self.pose }
    }

    pub fn map_entities(&mut self, mut map: impl FnMut(Entity) -> Entity) {
        self.parent = self.parent.map(&mut map);
        self.memories.iter_mut().for_each(|memory| memory.target = map(memory.target));
        if let Course::Follow(leader) = &mut self.course {
            *leader = map(*leader);
        }
    }

    /// A call fails only for a part, a tier or a column that has gone meanwhile, and with it the need.
    fn give_back(&self, throng: &mut Throng, agent: AgentId, changes: Changes) {
        let offset = throng.level().offset();
        _ = throng.set_user_data(agent, self.user_data);
        _ = throng.pin_tier(agent, self.pinned_tier);
        _ = throng.set_sight_boost(agent, self.is_boosted);
        if let Some(body) = self.body.filter(|_| !changes.contains(Changes::BODY)) {
            _ = throng.set_speed(agent, body.speed);
        }
        if let Some(factor) = self.visibility.filter(|_| !changes.contains(Changes::VISIBILITY)) {
            _ = throng.set_visibility(agent, factor);
        }
        for memory in &self.memories {
            if let Some(target) = throng.agent(memory.target) {
                _ = throng.remember(agent, target, memory.position + offset, memory.awareness);
            }
        }
        for (name, bytes) in &self.columns {
            if let Some(buffer) = throng.find_buffer(name)
                && let Ok(row) = row_bytes(throng, buffer, agent)
                && let Ok(column) = throng.buffer_mut(buffer)
            {
                column[row].iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
            }
        }
    }
}

impl Inputs<'_> {
    /// Takes the disabled out of `subjects`, and their agents out of the world.
    pub fn put_to_sleep(&mut self, subjects: &mut Vec<Subject>) {
        let sleepers: Vec<_> = subjects.extract_if(.., |subject| subject.is_disabled).collect();
        if sleepers.is_empty() {
            return;
        }
        let columns = host_columns(self.throng);
        // All are noted before any goes, since they may follow or remember each other.
        for subject in &sleepers {
            let parent = subject.entity.get().map(ChildOf::parent);
            let new = subject.agent.and_then(|agent| Sleeper::of(self.throng, agent, parent, &columns).ok());
            let link = self.throng.links.of(subject.id());
            link.sleeper = new.map(Box::new).or(link.sleeper.take());
            if let Some(sleeper) = &mut link.sleeper {
                sleeper.changes |= subject.change.changes;
            }
        }
        for subject in sleepers.iter().filter(|subject| subject.agent.is_some()) {
            self.throng.despawn_agent_of(subject.id());
            self.commands.entity(subject.id()).try_remove::<AgentHandle>();
        }
    }

    /// Gives an agent that has just been spawned what it had when it fell asleep, if it did.
    pub fn wake(&mut self, subject: &mut Subject) {
        let link = self.throng.links.of(subject.id());
        let (Some(agent), Some(sleeper)) = (link.agent, link.sleeper.take()) else { return };
        let order = link.order;
        subject.change.changes |= sleeper.changes;
        sleeper.give_back(self.throng, agent, subject.change.changes);
        let claimed =
            sleeper.claim.map_or(Ok(()), |(cover, stance)| self.throng.claim_cover(agent, cover, stance));
        let is_due = match order {
            // Its point has moved or been taken, so its way there is no use.
            Some(OrderKind::TakeCover) if claimed.is_err() => true,
            _ => {
                self.check(subject.id(), claimed);
                let is_following =
                    order == Some(OrderKind::Follow) && matches!(sleeper.course, Course::Follow(_));
                let walked = sleeper.body.is_some_and(|body| !body.host_moved);
                sleeper.course.resume(self.throng, agent).is_err() || is_following || !walked
            }
        };
        if is_due {
            subject.change.changes |= Changes::RETRY;
        }
    }
}
