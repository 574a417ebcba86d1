//! The points of a sparse list that lie between two spheres.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use crate::lanes::{F32, I32, Lanes, MAX_WIDTH, Vec3s};
use crate::table::{Case, awkward_f32};

/// What `points_in_shell` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Shell {
    /// The centre of both spheres.
    pub centre: [f32; 3],
    /// Negative for a solid ball.
    pub inner_squared: f32,
    /// The square of the outer radius.
    pub outer_squared: f32,
    /// The number of the first point. The others count up from it, and wrap.
    pub first: u32,
}

#[inline(always)]
#[allow(clippy::too_many_arguments)]
pub(super) fn lanes<L: Lanes>(
    shell: &Shell,
    tags: &[u32],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    numbers: &mut [u32],
    found_x: &mut [f32],
    found_y: &mut [f32],
    found_z: &mut [f32],
) -> u32 {
    let [x, y, z] = [&x[..tags.len()], &y[..tags.len()], &z[..tags.len()]];
    let mut count = 0;
    for at in (0..tags.len()).step_by(L::WIDTH) {
        let point = Vec3s::<L> {
            x: F32::load_partial(&x[at..]),
            y: F32::load_partial(&y[at..]),
            z: F32::load_partial(&z[at..]),
        };
        let step = point - Vec3s::splat(shell.centre);
        let squared = step.dot(step);
        let held = I32::<L>::load_partial(&tags[at..]).ne(0);
        let inside = held & squared.gt(shell.inner_squared) & squared.le(shell.outer_squared);
        if inside.any() {
            point.x.compress_store(inside, &mut found_x[count..]);
            point.y.compress_store(inside, &mut found_y[count..]);
            point.z.compress_store(inside, &mut found_z[count..]);
            let number = I32::<L>::iota() + shell.first.wrapping_add(at as u32) as i32;
            count += number.compress_store(inside, &mut numbers[count..]);
        }
    }
    count as u32
}

#[allow(clippy::too_many_arguments)]
pub(super) fn reference(
    shell: &Shell,
    tags: &[u32],
    x: &[f32],
    y: &[f32],
    z: &[f32],
    numbers: &mut [u32],
    found_x: &mut [f32],
    found_y: &mut [f32],
    found_z: &mut [f32],
) -> u32 {
    let mut count = 0;
    for (i, &tag) in tags.iter().enumerate() {
        let dx = x[i] - shell.centre[0];
        let dy = y[i] - shell.centre[1];
        let dz = z[i] - shell.centre[2];
        let squared = dx * dx + dy * dy + dz * dz;
        if tag != 0 && squared > shell.inner_squared && squared <= shell.outer_squared {
            numbers[count] = shell.first.wrapping_add(i as u32);
            found_x[count] = x[i];
            found_y[count] = y[i];
            found_z[count] = z[i];
            count += 1;
        }
    }
    count as u32
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let shell = Shell {
        centre: [(); 3].map(|()| awkward_f32(rng, 2.0)),
        inner_squared: awkward_f32(rng, 6.0),
        outer_squared: awkward_f32(rng, 30.0).abs(),
        first: rng.u32(..),
    };
    let mut case = Case::new(&shell).input(&(0..len).map(|_| rng.u32(..4) << 30).collect::<Vec<_>>());
    for _ in 0..3 {
        case = case.input(&(0..len).map(|_| awkward_f32(rng, 3.0)).collect::<Vec<_>>());
    }
    (0..4).fold(case, |case, _| case.blank_output::<u32>(len + MAX_WIDTH))
}
