//! Says why one agent does or does not see another.

use alloc::vec::Vec;
use core::fmt;

use glam::Vec3;
use throng_kernels::sight::{Rank, Verdict, View};
use throng_runtime::Store;

use super::answers::Knowledge;
use super::profiles::Outline;
use super::settings::PerceptionDef;
use super::subjects::Subjects;
use super::{Sight, Sighting, TargetPoints, Visibility};
use crate::base::{AgentId, Error, Faction};
use crate::level::{Ray, RayHit, RayPhysics, Surface};

/// Where a look would stop, for one pair. Distances are metres, and angles are degrees from the facing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Decision {
    /// Nobody looks at itself.
    Itself,
    /// The other agent is not a target.
    NotATarget,
    /// The faction matrix says no.
    FactionNotWanted { observer: Faction, target: Faction },
    /// The observer's mask of kinds says no.
    KindNotWanted { kind: u8 },
    /// `limit` is the lose-sight range for a seen target, and otherwise the range, times the target's visibility.
    OutOfRange { distance: f32, limit: f32 },
    /// Too far to one side.
    OutOfCone { degrees: f32, limit: f32 },
    /// Too far above or below.
    OutOfVerticalLimit { degrees: f32, limit: f32 },
    /// It is visible, but nearer visible targets take all the slots.
    Displaced { nearer: u32, slots: u32 },
    /// Every ray is blocked. `hit` is what the first one meets.
    Blocked { points: u32, hit: RayHit },
    /// Rays reach `visible` of the points.
    Visible { visible: u32, points: u32 },
}

impl Decision {
    /// The stage that decides it: `wants`, `cone`, `rays` or `nearest`.
    pub fn stage(&self) -> &'static str {
        match self {
            Self::Itself | Self::NotATarget | Self::FactionNotWanted { .. } | Self::KindNotWanted { .. } => {
                "wants"
            }
            Self::OutOfRange { .. } | Self::OutOfCone { .. } | Self::OutOfVerticalLimit { .. } => "cone",
            Self::Displaced { .. } => "nearest",
            Self::Blocked { .. } | Self::Visible { .. } => "rays",
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Itself => write!(f, "an agent does not look at itself"),
            Self::NotATarget => write!(f, "the agent is not a target"),
            Self::FactionNotWanted { observer, target } => {
                write!(f, "{observer} does not want to see {target}")
            }
            Self::KindNotWanted { kind } => write!(f, "the observer does not want targets of kind {kind}"),
            Self::OutOfRange { distance, limit } => {
                write!(f, "out of range: {distance:.2} m away, and the limit is {limit:.2} m")
            }
            Self::OutOfCone { degrees, limit } => {
                write!(f, "out of the cone: {degrees:.1} degrees to one side, and the limit is {limit:.1}")
            }
            Self::OutOfVerticalLimit { degrees, limit } => {
                write!(f, "out of the cone: {degrees:.1} degrees up or down, and the limit is {limit:.1}")
            }
            Self::Displaced { nearer, slots } => {
                write!(f, "displaced: {nearer} visible targets are nearer, and it follows {slots}")
            }
            Self::Blocked { points, hit } => {
                let what = match hit.surface {
                    Surface::Level(_) => "the level",
                    Surface::Obstacle(_) => "an obstacle",
                    Surface::Host(_) => "the host's physics",
                };
                let RayHit { position: Vec3 { x, y, z }, distance, .. } = hit;
                write!(
                    f,
                    "blocked: 0 of {points} points in view; {what} is in the way {distance:.2} m from the eye"
                )?;
                write!(f, ", at ({x:.2}, {y:.2}, {z:.2})")
            }
            Self::Visible { visible, points } => write!(f, "visible: {visible} of {points} points in view"),
        }
    }
}

/// The result of [`World::explain`](crate::World::explain). It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// What a look would find now.
    pub decision: Decision,
    /// What the last look found.
    pub sighting: Sighting,
}

impl Explanation {
    /// Whether the standing answer is what a look would give now. If not, the schedule has yet to get to it.
    pub fn is_up_to_date(&self) -> bool {
        match self.sighting.visibility {
            Visibility::Seen => matches!(self.decision, Decision::Visible { .. }),
            Visibility::Hidden => matches!(self.decision, Decision::Blocked { .. }),
            Visibility::NotTracked => !matches!(self.decision, Decision::Visible { .. }),
            Visibility::NotCheckedYet => false,
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (stage: {}). ", self.decision, self.decision.stage())?;
        let Some(age) = self.sighting.age_frames else { return write!(f, "Not checked yet.") };
        let answer = match self.sighting.visibility {
            Visibility::Seen => "seen",
            Visibility::Hidden => "hidden",
            Visibility::NotTracked | Visibility::NotCheckedYet => "not tracked",
        };
        let pending = if self.is_up_to_date() { "" } else { " The next look will change that." };
        write!(f, "Standing answer: {answer}, age {age} frames.{pending}")
    }
}

/// One observer, now.
struct Inquiry<'a> {
    subjects: Subjects<'a>,
    knowledge: Knowledge<'a>,
    observer: usize,
    view: View,
}

impl Inquiry<'_> {
    /// The rank of a target that is wanted and covered, or else why it is not.
    fn cull(&self, agent: usize, outline: &Outline) -> Result<Rank, Decision> {
        let Self { ref subjects, knowledge: Knowledge { eyes, .. }, mut view, .. } = *self;
        let [observer, target] = [self.observer, agent].map(|agent| subjects.faction[agent]);
        if agent == self.observer {
            return Err(Decision::Itself);
        } else if subjects.wants[observer.index()] >> target.0 & 1 == 0 {
            return Err(Decision::FactionNotWanted { observer, target });
        } else if !view.wants(subjects.tag(agent, outline)) {
            return Err(Decision::KindNotWanted { kind: outline.kind });
        }
        if !self.knowledge.watches().any(|watch| watch.is_seen() && watch.target == subjects.ids[agent]) {
            view.cone.range = eyes.def.range;
        }
        let visibility = subjects.visibility(agent);
        let aim = subjects.aim(agent, outline);
        let to = Vec3::from(aim) - Vec3::from(view.eye);
        let [x, z] = view.facing;
        let pitch = |along: Vec3| libm::atan2f(along.y, libm::hypotf(along.x, along.z));
        Err(match view.judge(aim, visibility) {
            (Verdict::Covered, squared) if visibility > 0.0 => {
                return Ok(Rank::new(squared, subjects.ids[agent].0.slot));
            }
            (Verdict::Covered | Verdict::OutOfRange, _) => {
                Decision::OutOfRange { distance: to.length(), limit: view.cone.range * visibility }
            }
            (Verdict::Beside, _) => Decision::OutOfCone {
                degrees: libm::atan2f(to.z * x - to.x * z, to.x * x + to.z * z).abs().to_degrees(),
                limit: eyes.def.get().fov_degrees / 2.0,
            },
            (Verdict::AboveOrBelow, _) => Decision::OutOfVerticalLimit {
                degrees: (pitch(to) - pitch(subjects.facing[self.observer])).abs().to_degrees(),
                limit: eyes.def.get().vertical_fov_degrees.unwrap_or(180.0) / 2.0,
            },
        })
    }

    /// [`Decision::Visible`], or else [`Decision::Blocked`].
    fn trace(&self, physics: &dyn RayPhysics, agent: usize) -> Result<Decision, Decision> {
        let (target, _) = self.subjects.describe(agent).ok_or(Decision::NotATarget)?;
        let points = target.points;
        let rays: [Ray; TargetPoints::MAX] = core::array::from_fn(|point| {
            let ray = Ray::new(self.view.eye.into(), self.subjects.point(&target, point));
            ray.layers(self.knowledge.eyes.def.layers).ignoring(self.subjects.ignored(self.observer, &target))
        });
        let hits = &mut [None; TargetPoints::MAX][..points as usize];
        physics.closest_hits(&rays[..hits.len()], hits);
        let visible = hits.iter().filter(|hit| hit.is_none()).count() as u32;
        match hits[0] {
            Some(hit) if visible == 0 => Err(Decision::Blocked { points, hit }),
            _ => Ok(Decision::Visible { visible, points }),
        }
    }

    fn decide(
        &self,
        def: &PerceptionDef,
        physics: &dyn RayPhysics,
        target: usize,
    ) -> Result<Decision, Decision> {
        let outline = self.subjects.outline(target).ok_or(Decision::NotATarget)?;
        let rank = self.cull(target, outline)?;
        let visible = self.trace(physics, target)?;
        let group = def.group(outline.has_priority());
        let is_nearer = |&agent: &usize| {
            let rival = self.subjects.outline(agent).filter(|rival| def.group(rival.has_priority()) == group);
            rival.is_some_and(|rival| self.cull(agent, rival).is_ok_and(|other| other < rank))
                && self.trace(physics, agent).is_ok()
        };
        let nearer = (0..self.subjects.ids.len()).filter(is_nearer).count() as u32;
        let slots = def.slots(group);
        Ok(if nearer < slots { visible } else { Decision::Displaced { nearer, slots } })
    }

    /// [`decide`](Self::decide) for all in range, with each ray traced once.
    fn decide_in_range(&self, def: &PerceptionDef, physics: &dyn RayPhysics) -> Vec<(AgentId, Decision)> {
        let mut decisions = Vec::new();
        let mut visible = Vec::new();
        for agent in self.subjects.within(self.view.eye, self.view.cone.range) {
            let outline = self.subjects.outline(agent).ok_or(Decision::NotATarget);
            let (Ok(decision) | Err(decision)) = outline.and_then(|outline| {
                let rank = self.cull(agent, outline)?;
                let decision = self.trace(physics, agent)?;
                visible.push((def.group(outline.has_priority()), rank, decisions.len()));
                Ok(decision)
            });
            decisions.push((self.subjects.ids[agent], decision));
        }
        visible.sort_unstable_by_key(|&(group, rank, _)| (group as u8, rank));
        for rivals in visible.chunk_by(|a, b| a.0 == b.0) {
            let slots = def.slots(rivals[0].0);
            for (nearer, &(_, _, place)) in (0..).zip(rivals).skip(slots as usize) {
                decisions[place].1 = Decision::Displaced { nearer, slots };
            }
        }
        decisions
    }
}

impl Sight {
    fn inquiry<'a>(&'a self, store: &'a Store, observer: AgentId) -> Result<Inquiry<'a>, Error> {
        let knowledge = self.knowledge(store, self.perceiver_row(store, observer)?);
        let subjects = self.subjects(store);
        let observer = self.agents.row(store, observer)?;
        Ok(Inquiry { view: subjects.view(observer, knowledge.eyes), subjects, knowledge, observer })
    }

    pub fn explain_in_range(
        &self,
        store: &Store,
        observer: AgentId,
        physics: &dyn RayPhysics,
    ) -> Result<Vec<(AgentId, Decision)>, Error> {
        Ok(self.inquiry(store, observer)?.decide_in_range(&self.def, physics))
    }

    pub fn explain_with_physics(
        &self,
        store: &Store,
        observer: AgentId,
        target: AgentId,
        physics: &dyn RayPhysics,
    ) -> Result<Explanation, Error> {
        let inquiry = self.inquiry(store, observer)?;
        let sighting = inquiry.knowledge.sighting(target);
        let (Ok(decision) | Err(decision)) =
            inquiry.decide(&self.def, physics, self.agents.row(store, target)?);
        Ok(Explanation { decision, sighting })
    }
}
