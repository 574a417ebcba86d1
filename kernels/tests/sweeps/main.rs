//! The sweep kernels against values worked on paper, and against parry3d.

mod oracle;
mod worked;

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::bvh::Tree;
use throng_kernels::sweep::{Impact, Sweep, SweepParams};

type Triangle = [Vec3; 3];

fn tree(triangles: &[Triangle]) -> Tree {
    Tree::build(triangles.len(), |index| triangles[index].map(Vec3::into), 1)
}

fn capsule(feet: Vec3, motion: Vec3) -> Sweep {
    Sweep { feet: feet.into(), radius: 0.5, motion: motion.into(), height: 2.0, layers: 1 }
}

fn sweep(tree: &Tree, sweep: Sweep) -> Impact {
    let bvh = tree.bvh();
    let mut impact = [Impact::NONE];
    KernelTable::best().sweeps.sweep_capsules(
        &SweepParams::default(),
        bvh.nodes,
        bvh.leaves,
        &[sweep],
        &mut impact,
    );
    impact[0]
}
