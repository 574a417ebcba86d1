//! The agents as sight reads them, in a job or between frames.

use glam::Vec3;
use throng_kernels::cull::{Tag, Verdict, View};
use throng_kernels::lanes::prefetch;
use throng_runtime::{Slot, Source};

use super::profiles::{Eyes, Outline};
use super::{LostReason, Sight};
use crate::base::{AgentId, Faction};
use crate::inputs::StageJob;
use crate::level::Ray;

/// Makes loads that the caller is about to need. A loop with no branch keeps many cache misses in flight, where
/// the caller's own would wait for them one by one.
#[inline]
pub(super) fn warm(loads: impl Iterator<Item = u32>) {
    core::hint::black_box(loads.fold(0, |all, load| all ^ load));
}

/// An `agent` here is a row of the agents table.
pub(super) struct Subjects<'a> {
    pub ids: &'a [AgentId],
    pub slots: &'a [Slot],
    x: &'a [f32],
    y: &'a [f32],
    z: &'a [f32],
    pub facing: &'a [Vec3],
    pub faction: &'a [Faction],
    user_data: &'a [u64],
    target_rows: &'a [u32],
    outline_places: &'a [u32],
    pub outlines: &'a [Outline],
    pub eyes: &'a [Eyes],
    pub wants: &'a [u64],
}

impl Sight {
    /// Declares what [`subjects`](Self::subjects) reads.
    pub(super) fn reads_subjects(&self, job: StageJob) -> StageJob {
        let agents = &self.agents;
        let job = job.reads(agents.keys.handles).reads(agents.keys.slots).reads(agents.user_data);
        let job =
            job.reads(agents.x).reads(agents.y).reads(agents.z).reads(agents.facing).reads(agents.velocity);
        let job =
            job.reads(agents.faction).reads(agents.targets.row_of_agent).reads(self.state.outline_places);
        job.reads(self.state.outlines.values).reads(self.state.eyes.values).reads(self.state.wants)
    }

    #[inline]
    pub(super) fn subjects<'a>(&self, source: &'a impl Source) -> Subjects<'a> {
        let agents = &self.agents;
        let ids = AgentId::from_handles(source.slice(agents.keys.handles));
        // Cut to one length, so that one bounds check serves them all.
        let len = ids.len();
        Subjects {
            ids,
            slots: source.slice(agents.keys.slots),
            x: &source.slice(agents.x)[..len],
            y: &source.slice(agents.y)[..len],
            z: &source.slice(agents.z)[..len],
            facing: &source.slice(agents.facing)[..len],
            faction: &source.slice(agents.faction)[..len],
            user_data: &source.slice(agents.user_data)[..len],
            target_rows: &source.slice(agents.targets.row_of_agent)[..len],
            outline_places: source.slice(self.state.outline_places),
            outlines: source.slice(self.state.outlines.values),
            eyes: source.slice(self.state.eyes.values),
            wants: source.slice(self.state.wants),
        }
    }
}

impl<'a> Subjects<'a> {
    /// Starts to fetch what rays to these targets will read.
    pub fn prefetch(&self, targets: &[u32], velocities: &[Vec3]) {
        // By the low bits of its number, the last group of 8 rows that was listed.
        let (mut recent, mut groups, mut count) = ([u32::MAX; 64], [0; 128], 0);
        for group in targets.iter().map(|agent| agent / 8) {
            groups[count % groups.len()] = group;
            count += usize::from(core::mem::replace(&mut recent[group as usize % 64], group) != group);
        }
        let columns = self.with_one_length();
        for agent in groups
            .iter()
            .take(count)
            .map(|&group| group as usize * 8)
            .filter(|&agent| agent < columns.x.len())
        {
            [columns.x, columns.y, columns.z].iter().for_each(|axis| prefetch(&axis[agent]));
            prefetch(&columns.target_rows[agent]);
            prefetch(&columns.user_data[agent]);
            // Parts usually have the row of their agent.
            self.outline_places.get(agent).into_iter().for_each(prefetch);
            [agent, agent + 5].into_iter().filter_map(|agent| velocities.get(agent)).for_each(prefetch);
        }
    }

    /// The same, in a form that shows the compiler that one bounds check serves every column that is read for a target.
    #[inline(always)]
    pub fn with_one_length(&self) -> Self {
        let len = self.target_rows.len();
        Self {
            x: &self.x[..len],
            y: &self.y[..len],
            z: &self.z[..len],
            user_data: &self.user_data[..len],
            faction: &self.faction[..len],
            ..*self
        }
    }

    #[inline]
    pub fn feet(&self, agent: usize) -> Vec3 {
        Vec3::new(self.x[agent], self.y[agent], self.z[agent])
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
        Vec3::new(self.x[agent], self.y[agent] + eyes.def.eye_height, self.z[agent])
    }

    #[inline]
    pub fn view(&self, agent: usize, eyes: &Eyes) -> View {
        let factions = self.wants[self.faction[agent].index()];
        View {
            eye: self.eye(agent, eyes).to_array(),
            facing: self.heading(agent),
            cone: eyes.cone,
            elevations: eyes.elevations(self.facing[agent]),
            first_radius: eyes.cone.range,
            own_key: agent as u32,
            factions: [factions as u32, (factions >> 32) as u32],
            kinds: eyes.def.kinds,
        }
    }

    /// `None` if the agent is not a target.
    #[inline]
    pub fn outline(&self, agent: usize) -> Option<&'a Outline> {
        let place = self.outline_places.get(*self.target_rows.get(agent)? as usize)?;
        Some(&self.outlines[*place as usize])
    }

    /// The agent and its outline, if it lives and is a target.
    #[inline]
    pub fn target(&self, id: AgentId) -> Option<(usize, &'a Outline)> {
        let agent = id.0.row_in(self.slots)?;
        Some((agent, self.outline(agent)?))
    }

    #[inline]
    pub fn tag(&self, agent: usize, outline: &Outline) -> Tag {
        Tag::new(self.faction[agent].0.into(), outline.kind.into())
    }

    /// The point to which range and angles are measured.
    #[inline]
    pub fn aim(&self, agent: usize, outline: &Outline) -> [f32; 3] {
        [self.x[agent], self.y[agent] + outline.offsets[0].y, self.z[agent]]
    }

    #[inline(always)]
    pub fn point(&self, agent: usize, outline: &Outline, point: usize) -> Vec3 {
        let (feet, offset) = (self.feet(agent), outline.offsets[point]);
        if !outline.turns() {
            return feet.with_y(feet.y + offset.y);
        }
        let [x, z] = self.heading(agent);
        feet + Vec3::new(offset.x * x - offset.z * z, offset.y, offset.x * z + offset.z * x)
    }

    /// A ray from the observer's eye that ends where it starts.
    #[inline]
    pub fn ray_from(&self, observer: usize, eyes: &Eyes) -> Ray {
        let eye = self.eye(observer, eyes);
        Ray::new(eye, eye).layers(eyes.def.layers).ignoring([self.user_data[observer], 0])
    }

    /// Points such a ray at a target.
    #[inline(always)]
    pub fn ray_to(&self, from: &Ray, target: usize, outline: &Outline, point: usize) -> Ray {
        Ray {
            to: self.point(target, outline, point),
            ignore: [from.ignore[0], self.user_data[target]],
            ..*from
        }
    }

    /// For a seen target: its agent and squared distance if the view may go on following it, or else why not.
    pub fn follow(&self, view: &View, eyes: &Eyes, target: AgentId) -> Result<(usize, f32), LostReason> {
        let (agent, outline) = self.target(target).ok_or(LostReason::Despawned)?;
        if !view.wants(self.tag(agent, outline)) {
            return Err(LostReason::NoLongerWanted);
        }
        let mut view = *view;
        view.cone.range = eyes.lose_range;
        match view.judge(self.aim(agent, outline)) {
            (Verdict::Covered, squared) => Ok((agent, squared)),
            (Verdict::OutOfRange, _) => Err(LostReason::OutOfRange),
            (Verdict::Beside | Verdict::AboveOrBelow, _) => Err(LostReason::OutOfCone),
        }
    }
}
