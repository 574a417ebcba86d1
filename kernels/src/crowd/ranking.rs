//! The distance from each agent to its nearest viewer.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use crate::lanes::{F32, I32, Lanes};
use crate::table::{Case, awkward_f32};

/// What `nearest_viewer` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct RankingParams {
    /// How many of the viewers count, from the first.
    pub viewers: u32,
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(
    params: &RankingParams,
    viewers: &[[f32; 3]],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    distance: &mut [f32],
    viewer: &mut [u32],
) {
    for i in (0..x.len()).step_by(L::WIDTH) {
        let x = F32::<L>::load_partial(&x[i..]);
        let y = F32::load_partial(&y[i..]);
        let z = F32::load_partial(&z[i..]);
        let mut least = F32::<L>::splat(f32::INFINITY);
        let mut nearest = I32::<L>::splat(0);
        for (index, at) in viewers[..params.viewers as usize].iter().enumerate() {
            let dx = x - at[0];
            let dy = y - at[1];
            let dz = z - at[2];
            let squared = dx * dx + dy * dy + dz * dz;
            nearest = squared.lt(least).select(I32::splat(index as i32), nearest);
            least = squared.min(least);
        }
        least.sqrt().store_partial(&mut distance[i..]);
        nearest.store_partial(&mut viewer[i..]);
    }
}

pub(super) fn reference(
    params: &RankingParams,
    viewers: &[[f32; 3]],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    distance: &mut [f32],
    viewer: &mut [u32],
) {
    for i in 0..x.len() {
        let mut least = f32::INFINITY;
        let mut nearest = 0;
        for (index, at) in viewers[..params.viewers as usize].iter().enumerate() {
            let dx = x[i] - at[0];
            let dy = y[i] - at[1];
            let dz = z[i] - at[2];
            let squared = dx * dx + dy * dy + dz * dz;
            if squared < least {
                least = squared;
                nearest = index as u32;
            }
        }
        distance[i] = libm::sqrtf(least);
        viewer[i] = nearest;
    }
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let mut viewers: Vec<[f32; 3]> = (0..6).map(|_| [(); 3].map(|()| awkward_f32(rng, 4.0))).collect();
    viewers[3] = viewers[1];
    let mut case = Case::new(&RankingParams { viewers: rng.u32(..=6) }).input(&viewers);
    for _ in 0..3 {
        case = case.input(&(0..len).map(|_| awkward_f32(rng, 4.0)).collect::<Vec<_>>());
    }
    case.blank_output::<f32>(len).blank_output::<u32>(len)
}
