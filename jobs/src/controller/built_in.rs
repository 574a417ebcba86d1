//! A world's own geometry as a [`SweepPhysics`].

use bytemuck::Zeroable;
use throng_kernels::sweep::{Impact, Sweep, SweepParams, TriangleSet};

use super::nearby::{kernel_sweep, level_hit};
use super::obstacles::Sweeper;
use super::{CapsuleSweep, Mover, SweepHit, SweepPhysics};
use crate::base::standard_floats;
use crate::obstacles::Scene;

const BATCH: usize = 64;

fn is_valid(&CapsuleSweep { feet, motion, radius, height, .. }: &CapsuleSweep) -> bool {
    let mover = Mover { feet, displacement: motion, height, ..Mover::default() };
    mover.is_valid() && motion.y.abs() <= 1e9 && radius > 0.0 && radius <= 100.0
}

/// A sweep with a NaN, a radius outside 0 to 100 m or a height outside 0 to 1,000 m hits nothing.
impl SweepPhysics for Scene<'_> {
    fn sweep_capsules(&self, sweeps: &[CapsuleSweep], hits: &mut [SweepHit]) {
        match self.host.sweeps {
            Some(host) => self.host_float_mode.run(|| host.sweep_capsules(sweeps, hits)),
            None => standard_floats(|| self.sweep_own_geometry(sweeps, hits)),
        }
    }
}

impl Scene<'_> {
    fn sweep_own_geometry(&self, sweeps: &[CapsuleSweep], hits: &mut [SweepHit]) {
        let bvh = self.level.bvh();
        let params = SweepParams { offset: self.level.offset().into() };
        let mut staged = [Sweep::zeroed(); BATCH];
        let mut impacts = [Impact::zeroed(); BATCH];
        for (sweeps, hits) in sweeps.chunks(BATCH).zip(hits.chunks_mut(BATCH)) {
            for (staged, sweep) in staged.iter_mut().zip(sweeps) {
                *staged = if is_valid(sweep) {
                    kernel_sweep(sweep)
                } else {
                    Sweep { radius: 1.0, ..Sweep::zeroed() }
                };
            }
            let staged = &staged[..sweeps.len()];
            self.kernels.sweeps.sweep_capsules(
                &params,
                bvh.nodes,
                bvh.leaves,
                staged,
                &mut impacts[..sweeps.len()],
            );
            hits.iter_mut()
                .zip(impacts)
                .take(sweeps.len())
                .for_each(|(hit, impact)| *hit = level_hit(impact));
        }
        if !self.obstacles.is_empty() {
            add_obstacles(self, sweeps, hits);
        }
    }
}

/// Not inlined, so that a scene with no obstacles does not reserve this stack.
#[inline(never)]
fn add_obstacles(scene: &Scene<'_>, sweeps: &[CapsuleSweep], hits: &mut [SweepHit]) {
    let mut sweeper = Sweeper { kernels: scene.kernels, set: &mut [TriangleSet::zeroed()] };
    for (sweep, hit) in sweeps.iter().zip(hits).filter(|(sweep, _)| is_valid(sweep)) {
        *hit = sweeper.all(&scene.obstacles, sweep, *hit, |_| true);
    }
}
