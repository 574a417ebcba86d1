//! Says why one agent does or does not see another.

use core::fmt;

use glam::Vec3;
use throng_kernels::cull::{Verdict, View};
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
    /// `limit` is the lose-sight range for a seen target, and otherwise the range.
    OutOfRange { distance: f32, limit: f32 },
    /// Too far to one side.
    OutOfCone { degrees: f32, limit: f32 },
    /// Too far above or below.
    OutOfVerticalLimit { degrees: f32, limit: f32 },
    /// Nearer targets take all the slots.
    Displaced { nearer: u32, slots: u32 },
    /// Every ray is blocked. `hit` is what the first one meets.
    Blocked { points: u32, hit: RayHit },
    /// Rays reach `visible` of the points.
    Visible { visible: u32, points: u32 },
}

impl Decision {
    /// The stage that decides it: `wants`, `cone`, `nearest` or `rays`.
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
                write!(f, "displaced: {nearer} targets are nearer, and it follows {slots}")
            }
            Self::Blocked { points, hit } => {
                let what = match hit.surface {
                    Surface::Level(_) => "the level",
                    Surface::Obstacle(_) => "an obstacle",
                    Surface::Host(_) => "the host's physics",
                };
                let (Vec3 { x, y, z }, distance) = (hit.position, hit.distance);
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
        self.sighting.visibility
            == match self.decision {
                Decision::Visible { .. } => Visibility::Seen,
                Decision::Blocked { .. } => Visibility::Hidden,
                _ => Visibility::NotTracked,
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
    /// The squared distance of a target that is wanted and covered, or else why it is not.
    fn cull(&self, agent: usize, outline: &Outline) -> Result<f32, Decision> {
        let (subjects, eyes, mut view) = (&self.subjects, self.knowledge.eyes, self.view);
        let [observer, target] = [self.observer, agent].map(|agent| subjects.faction[agent]);
        if agent == self.observer {
            return Err(Decision::Itself);
        } else if subjects.wants[observer.index()] >> target.0 & 1 == 0 {
            return Err(Decision::FactionNotWanted { observer, target });
        } else if !view.wants(subjects.tag(agent, outline)) {
            return Err(Decision::KindNotWanted { kind: outline.kind });
        }
        if self.knowledge.watches.iter().any(|watch| watch.is_seen() && watch.target == subjects.ids[agent]) {
            view.cone.range = eyes.lose_range;
        }
        let aim = subjects.aim(agent, outline);
        let (to, [x, z]) = (Vec3::from(aim) - Vec3::from(view.eye), view.facing);
        let pitch = |along: Vec3| libm::atan2f(along.y, libm::hypotf(along.x, along.z));
        Err(match view.judge(aim) {
            (Verdict::Covered, squared) => return Ok(squared),
            (Verdict::OutOfRange, _) => {
                Decision::OutOfRange { distance: to.length(), limit: view.cone.range }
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

    fn decide(
        &self,
        def: &PerceptionDef,
        physics: &dyn RayPhysics,
        target: usize,
    ) -> Result<Decision, Decision> {
        let subjects = &self.subjects;
        let outline = subjects.outline(target).ok_or(Decision::NotATarget)?;
        let squared = self.cull(target, outline)?;

        let special = |outline: &Outline| outline.has_priority() && def.priority_targets > 0;
        let slots = if special(outline) { def.priority_targets } else { def.tracked_targets };
        let rivals = (0..subjects.ids.len()).filter_map(|agent| {
            let rival = subjects.outline(agent).filter(|&rival| special(rival) == special(outline))?;
            Some((self.cull(agent, rival).ok()?, agent))
        });
        let nearer = rivals.filter(|&rival| rival < (squared, target)).count() as u32;
        if nearer >= slots {
            return Err(Decision::Displaced { nearer, slots });
        }

        let (from, points) =
            (subjects.ray_from(self.observer, self.knowledge.eyes), usize::from(outline.points));
        let rays: [Ray; TargetPoints::MAX] =
            core::array::from_fn(|point| subjects.ray_to(&from, target, outline, point));
        let mut hits = [None; TargetPoints::MAX];
        physics.closest_hits(&rays[..points], &mut hits[..points]);
        let (visible, points) =
            (hits[..points].iter().filter(|hit| hit.is_none()).count() as u32, points as u32);
        Ok(match hits[0] {
            Some(hit) if visible == 0 => Decision::Blocked { points, hit },
            _ => Decision::Visible { visible, points },
        })
    }
}

impl Sight {
    pub fn explain_with_physics(
        &self,
        store: &Store,
        observer: AgentId,
        target: AgentId,
        physics: &dyn RayPhysics,
    ) -> Result<Explanation, Error> {
        let (knowledge, subjects) =
            (self.knowledge(store, self.perceiver_row(store, observer)?), self.subjects(store));
        let (observer, sighting) = (self.agents.row(store, observer)?, knowledge.sighting(target));
        let inquiry =
            Inquiry { view: subjects.view(observer, knowledge.eyes), subjects, knowledge, observer };
        let (Ok(decision) | Err(decision)) =
            inquiry.decide(&self.def, physics, self.agents.row(store, target)?);
        Ok(Explanation { decision, sighting })
    }
}
