//! Smooth positions for drawing. They are worked out when asked for, so a frame pays nothing for bodies that wait.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_kernels::crowd::Trails;
use throng_kernels::lanes::max;
use throng_runtime::Store;

use super::Movement;
use super::body::Clock;
use crate::agents::NO_ROW;
use crate::base::{Error, MAX_DT, check};

/// The line along which a body is drawn until its next move.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Trail {
    /// From the feet back to where it was drawn when it last moved.
    pub behind: Vec3,
    /// The seconds of walking that `behind` stands for.
    pub lag: f32,
    /// The seconds over which it is drawn.
    pub span: f32,
}

impl Trail {
    /// The part of the trail that is left `seconds` after the move.
    #[inline]
    fn left(&self, seconds: f32) -> f32 {
        // A trail of no time gives a NaN or minus infinity, and `max` turns both into 0.
        max(1.0 - seconds / self.span, 0.0)
    }

    #[inline(always)]
    pub(super) fn put(&self, trails: &mut Trails, lane: usize) {
        [trails.behind[0][lane], trails.behind[1][lane], trails.behind[2][lane]] = self.behind.into();
        trails.lag[lane] = self.lag;
        trails.span[lane] = self.span;
    }

    #[inline(always)]
    pub(super) fn of(trails: &Trails, lane: usize) -> Self {
        let behind = trails.behind.each_ref().map(|axis| axis[lane]).into();
        Self { behind, lag: trails.lag[lane], span: trails.span[lane] }
    }
}

/// What a drawn position is made from.
#[derive(Clone, Copy)]
pub(crate) struct Drawing<'a> {
    body_rows: &'a [u32],
    trails: &'a [Trail],
    clocks: &'a [Clock],
    seconds: f32,
}

impl Drawing<'_> {
    #[inline]
    pub fn position(&self, agent_row: usize, feet: Vec3) -> Vec3 {
        match self.body_rows[agent_row] {
            NO_ROW => feet,
            row => {
                let trail = &self.trails[row as usize];
                feet + trail.behind * trail.left(self.clocks[row as usize].seconds + self.seconds)
            }
        }
    }
}

impl Movement {
    pub fn drawing<'a>(&'a self, store: &'a Store, seconds: f32) -> Result<Drawing<'a>, Error> {
        check::range("seconds", seconds, 0.0..=MAX_DT, "from 0 to 10")?;
        Ok(Drawing {
            body_rows: store.get(self.agents.bodies.row_of_agent),
            trails: store.get(self.state.trails),
            clocks: store.get(self.state.clocks),
            seconds,
        })
    }
}
