//! Sweeps against the built-in level and obstacles.

use bytemuck::Zeroable;
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::sweep::{GatherParams, Impact, SetSweep, Sweep, SweepParams, TOO_MANY, TriangleSet};

use super::stride::Probe;
use super::{CapsuleSweep, SweepHit, obstacles};
use crate::{Aabb, Level, Scene};

pub(super) fn kernel_sweep(sweep: &CapsuleSweep) -> Sweep {
    let CapsuleSweep { feet, motion, radius, height, layers, .. } = *sweep;
    Sweep { feet: feet.into(), radius, motion: motion.into(), height, layers }
}

pub(super) fn level_hit(Impact { normal, fraction, point, depth }: Impact) -> SweepHit {
    SweepHit { normal: normal.into(), fraction, point: point.into(), depth, moving: 0 }
}

pub(super) fn sweep_level(level: &Level, kernels: &KernelTable, sweep: &CapsuleSweep) -> SweepHit {
    let (bvh, params, mut impact) =
        (level.bvh(), SweepParams { offset: level.offset().into() }, [Impact::NONE]);
    kernels.sweeps.sweep_capsules(&params, bvh.nodes, bvh.leaves, &[kernel_sweep(sweep)], &mut impact);
    level_hit(impact[0])
}

/// The triangles around one stride, found by one walk of the level and shared by its sweeps.
pub(super) struct Nearby<'a> {
    scene: &'a Scene<'a>,
    set: [TriangleSet; 1],
    count: u32,
    bounds: Aabb,
    obstacles: bool,
}

impl<'a> Nearby<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Self {
        let bounds = Aabb { min: Vec3::ZERO, max: Vec3::ZERO };
        Self { scene, set: [TriangleSet::zeroed()], count: TOO_MANY, bounds, obstacles: true }
    }

    /// Prepares for sweeps on `layers`. One that leaves `bounds` is still right, but slower.
    pub fn gather(&mut self, bounds: Aabb, layers: u32, obstacles: bool) {
        let Scene { level, kernels, .. } = self.scene;
        let (bvh, offset) = (level.bvh(), level.offset().into());
        let params = GatherParams { min: bounds.min.into(), max: bounds.max.into(), offset, layers };
        self.count = kernels.sweeps.gather_triangles(&params, bvh.nodes, bvh.leaves, &mut self.set);
        (self.bounds, self.obstacles) = (bounds, obstacles);
    }
}

impl Probe for Nearby<'_> {
    fn sweep(&mut self, sweep: &CapsuleSweep) -> Option<SweepHit> {
        let Scene { level, kernels, .. } = self.scene;
        let Aabb { min, max } = sweep.bounds();
        let hit = if self.count != TOO_MANY && (min.cmpge(self.bounds.min) & max.cmple(self.bounds.max)).all()
        {
            let mut impact = [Impact::NONE];
            kernels.sweeps.sweep_set(
                &SetSweep { sweep: kernel_sweep(sweep), count: self.count },
                &self.set,
                &mut impact,
            );
            level_hit(impact[0])
        } else {
            sweep_level(level, kernels, sweep)
        };
        Some(if self.obstacles { obstacles::sweep(&self.scene.obstacles, sweep, hit) } else { hit })
    }
}
