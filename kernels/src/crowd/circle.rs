//! The points of a plain list that lie within one circle.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use crate::lanes::{F32, I32, Lanes, MAX_WIDTH, Mask};
use crate::table::{Case, awkward_f32};

/// What `points_in_circle` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Circle {
    /// The centre.
    pub x: f32,
    /// The centre.
    pub z: f32,
    /// The radius.
    pub range: f32,
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(circle: &Circle, x: &[f32], z: &[f32], found: &mut [u32]) -> u32 {
    let mut count = 0;
    for at in (0..x.len()).step_by(L::WIDTH) {
        let dx = F32::<L>::load_partial(&x[at..]) - circle.x;
        let dz = F32::<L>::load_partial(&z[at..]) - circle.z;
        let inside = (dx * dx + dz * dz).lt(circle.range * circle.range) & Mask::first(x.len() - at);
        count += (I32::<L>::iota() + at as i32).compress_store(inside, &mut found[count..]);
    }
    count as u32
}

pub(super) fn reference(circle: &Circle, x: &[f32], z: &[f32], found: &mut [u32]) -> u32 {
    let mut count = 0;
    for (index, (x, z)) in (0..).zip(x.iter().zip(z)) {
        let dx = x - circle.x;
        let dz = z - circle.z;
        if dx * dx + dz * dz < circle.range * circle.range {
            found[count as usize] = index;
            count += 1;
        }
    }
    count
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let circle =
        Circle { x: awkward_f32(rng, 3.0), z: awkward_f32(rng, 3.0), range: awkward_f32(rng, 5.0).abs() };
    let [x, z] = [(); 2].map(|()| (0..len).map(|_| awkward_f32(rng, 3.0)).collect::<Vec<_>>());
    Case::new(&circle).input(&x).input(&z).blank_output::<u32>(len + MAX_WIDTH)
}
