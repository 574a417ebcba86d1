//! The agents as sight reads them, in a job or between frames.

use bytemuck::cast_slice;
use glam::Vec3;
use throng_kernels::lanes::prefetch;
use throng_kernels::sight::{PackedVelocity, Rank, Tag, Target, Verdict, View};
use throng_runtime::{Slot, Source};

use super::profiles::{Eyes, Outline};
use super::{LostReason, Sight};
use crate::base::{AgentId, Faction};
use crate::inputs::StageJob;

/// An `agent` here is a row of the agents table.
pub(super) struct Subjects<'a> {
    pub ids: &'a [AgentId],
    pub slots: &'a [Slot],
    axes: [&'a [f32]; 3],
    pub facing: &'a [Vec3],
    velocity: &'a [Vec3],
    pub faction: &'a [Faction],
    user_data: &'a [u64],
    target_rows: &'a [u32],
    outline_places: &'a [u32],
    visibilities: &'a [f32],
    outlines: &'a [Outline],
    pub eyes: &'a [Eyes],
    pub wants: &'a [u64],
}

impl Sight {
    /// Declares what [`subjects`](Self::subjects) reads.
    pub(super) fn reads_subjects(&self, job: StageJob) -> StageJob {
        let Self { agents, state, .. } = self;
        let job = job.reads(agents.keys.handles).reads(agents.keys.slots).reads(agents.user_data);
        let job =
            job.reads(agents.x).reads(agents.y).reads(agents.z).reads(agents.facing).reads(agents.velocity);
        let job = job.reads(agents.faction).reads(agents.targets.row_of_agent).reads(state.outline_places);
        job.reads(state.visibilities).reads(state.outlines.values).reads(state.eyes.values).reads(state.wants)
    }

    #[inline]
    pub(super) fn subjects<'a>(&self, source: &'a impl Source) -> Subjects<'a> {
        let Self { agents, state, .. } = self;
        let ids = agents.ids(source);
        // Cut to one length, so that one bounds check serves them all.
        let len = ids.len();
        Subjects {
            ids,
            slots: source.slice(agents.keys.slots),
            axes: [agents.x, agents.y, agents.z].map(|axis| &source.slice(axis)[..len]),
            facing: &source.slice(agents.facing)[..len],
            velocity: &source.slice(agents.velocity)[..len],
            faction: &source.slice(agents.faction)[..len],
            user_data: &source.slice(agents.user_data)[..len],
            target_rows: &source.slice(agents.targets.row_of_agent)[..len],
            outline_places: source.slice(state.outline_places),
            visibilities: source.slice(state.visibilities),
            outlines: source.slice(state.outlines.values),
            eyes: source.slice(state.eyes.values),
            wants: source.slice(state.wants),
        }
    }
}

impl<'a> Subjects<'a> {
    /// Starts to fetch what [`follow`](Self::follow) reads of a target, or all that [`describe`](Self::describe) does.
    #[inline(always)]
    pub fn prefetch(&self, agent: usize, all: bool) {
        self.axes.iter().for_each(|axis| prefetch(&axis[agent]));
        prefetch(&self.ids[agent]);
        prefetch(&self.faction[agent]);
        prefetch(&self.target_rows[agent]);
        // Parts usually have the row of their agent.
        self.outline_places.get(agent).into_iter().for_each(prefetch);
        self.visibilities.get(agent).into_iter().for_each(prefetch);
        if all {
            prefetch(&self.velocity[agent]);
        }
    }

    #[inline]
    pub fn feet(&self, agent: usize) -> Vec3 {
        Vec3::new(self.axes[0][agent], self.axes[1][agent], self.axes[2][agent])
    }

    /// The agents within `range` of `eye` across the ground. It reads them all.
    pub fn within(&self, eye: [f32; 3], range: f32) -> impl Iterator<Item = usize> + use<'a> {
        let [xs, _, zs] = self.axes;
        let offsets = xs.iter().zip(zs).map(move |(x, z)| (x - eye[0], z - eye[2]));
        offsets.enumerate().filter(move |(_, (x, z))| x * x + z * z <= range * range).map(|(agent, _)| agent)
    }

    /// The x and z of the agent's facing, levelled. +X if it faces straight up or down.
    #[inline(always)]
    pub fn heading(&self, agent: usize) -> [f32; 2] {
        let Vec3 { x, y, z } = self.facing[agent];
        if y == 0.0 {
            return [x, z];
        }
        let length = libm::sqrtf(x * x + z * z);
        if length < 1e-6 { [1.0, 0.0] } else { [x / length, z / length] }
    }

    #[inline]
    pub fn eye(&self, agent: usize, eyes: &Eyes) -> Vec3 {
        let feet = self.feet(agent);
        feet.with_y(feet.y + eyes.height)
    }

    /// Its range is the lose-sight range.
    #[inline]
    pub fn view(&self, agent: usize, eyes: &Eyes) -> View {
        let factions = self.wants[self.faction[agent].index()];
        View {
            eye: self.eye(agent, eyes).to_array(),
            facing: self.heading(agent),
            cone: eyes.cone,
            elevations: eyes.elevations(self.facing[agent]),
            own_key: self.ids[agent].0.slot,
            factions: [factions as u32, (factions >> 32) as u32],
            kinds: eyes.def.kinds,
        }
    }

    /// `None` if the agent is not a target.
    #[inline]
    pub fn outline(&self, agent: usize) -> Option<&'a Outline> {
        Some(&self.outlines[*self.outline_places.get(self.target_rows[agent] as usize)? as usize])
    }

    /// The agent and its outline, if it lives and is a target.
    #[inline]
    pub fn target(&self, id: AgentId) -> Option<(usize, &'a Outline)> {
        let agent = id.0.row_in(self.slots)?;
        Some((agent, self.outline(agent)?))
    }

    /// `None` if the agent is not a target.
    #[inline(always)]
    pub fn describe(&self, agent: usize) -> Option<(Target, &'a Outline)> {
        let row = self.target_rows[agent] as usize;
        let place = *self.outline_places.get(row)?;
        let outline = &self.outlines[place as usize];
        let is_plain = outline.points == 1 && !outline.turns() && self.visibilities[row] == 1.0;
        let target = Target {
            aim: self.aim(agent, outline),
            marked_key: self.ids[agent].0.slot | (Target::PLAIN * u32::from(is_plain)),
            feet: self.feet(agent).into(),
            visibility: self.visibilities[row],
            id: bytemuck::cast(self.ids[agent]),
            velocity: PackedVelocity::new(self.velocity[agent].into()),
            row: agent as u32,
            heading: if outline.turns() { self.heading(agent) } else { [1.0, 0.0] },
            first_offset: place * Outline::WORDS,
            points: outline.points.into(),
        };

        Some((target, outline))
    }

    #[inline]
    pub fn tag(&self, agent: usize, outline: &Outline) -> Tag {
        Tag::new(self.faction[agent].0.into(), outline.kind.into())
    }

    /// The point to which range and angles are measured.
    #[inline]
    pub fn aim(&self, agent: usize, outline: &Outline) -> [f32; 3] {
        let feet = self.feet(agent);
        [feet.x, feet.y + outline.offsets[0].y, feet.z]
    }

    /// The agent must be a target.
    #[inline]
    pub fn visibility(&self, agent: usize) -> f32 {
        self.visibilities[self.target_rows[agent] as usize]
    }

    #[inline(always)]
    pub fn point(&self, target: &Target, point: usize) -> Vec3 {
        Vec3::from(if target.is_plain() {
            target.aim
        } else {
            target.point(cast_slice(self.outlines), point)
        })
    }

    /// Whatever has the observer's or the target's user data does not block a ray between them.
    #[inline(always)]
    pub fn ignored(&self, observer: usize, target: &Target) -> [u64; 2] {
        [self.user_data[observer], self.user_data[target.row as usize]]
    }

    /// Where a seen [target](Self::target) ranks if the view may go on following it, or else why it may not.
    #[inline]
    pub fn follow(&self, view: &View, target: Option<(usize, &Outline)>) -> Result<Rank, LostReason> {
        let (agent, outline) = target.ok_or(LostReason::Despawned)?;
        if !view.wants(self.tag(agent, outline)) {
            return Err(LostReason::NoLongerWanted);
        }
        let visibility = self.visibility(agent);
        match view.judge(self.aim(agent, outline), visibility) {
            (Verdict::Covered, squared) if visibility > 0.0 => Ok(Rank::new(squared, self.ids[agent].0.slot)),
            (Verdict::Covered | Verdict::OutOfRange, _) => Err(LostReason::OutOfRange),
            (Verdict::Beside | Verdict::AboveOrBelow, _) => Err(LostReason::OutOfCone),
        }
    }
}
