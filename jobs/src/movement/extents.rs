//! What higher stages can see of a body.

use glam::Vec2;
use throng_runtime::Source;

use super::Movement;
use super::body::Presence;
use crate::inputs::StageJob;

/// An upright cylinder in metres, where it heads and whom it meets. All zeros stands for no body.
#[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Extent {
    pub radius: f32,
    pub height: f32,
    /// The unit direction in which it wanted to go in its last move, or zero.
    pub heading: Vec2,
    groups: u16,
    collides_with: u16,
}

impl Extent {
    #[inline]
    pub fn collides(&self, other: &Self) -> bool {
        self.groups & other.collides_with != 0 && other.groups & self.collides_with != 0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Extents<'a> {
    body_rows: &'a [u32],
    presence: &'a [Presence],
}

impl Extents<'_> {
    #[inline]
    pub fn of(&self, agent_row: usize) -> Extent {
        // The link of an agent with no body is past the end.
        let body = self.presence.get(self.body_rows[agent_row] as usize);
        let Some(&Presence { radius, height, groups, collides_with, heading, .. }) = body else {
            return Extent::default();
        };
        Extent { radius, height, heading, groups, collides_with }
    }
}

impl Movement {
    pub fn extents_read_by(&self, job: StageJob) -> StageJob {
        job.reads(self.agents.bodies.row_of_agent).reads(self.state.presence)
    }

    pub fn extents<'a>(&self, source: &'a impl Source) -> Extents<'a> {
        Extents {
            body_rows: source.slice(self.agents.bodies.row_of_agent),
            presence: source.slice(self.state.presence),
        }
    }
}
