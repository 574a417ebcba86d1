//! The points of a grid that lie within a circle.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use crate::lanes::{F32, I32, Lanes, MAX_WIDTH, Mask};
use crate::table::{Case, awkward_f32};

/// What `nearby_points` takes besides its slices.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct NearbyParams {
    /// How many of the spans count, from the first.
    pub spans: u32,
}

/// A run of points, such as adjacent cells of a grid, and the circle to test them against.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// The circle's centre.
    pub x: f32,
    /// The circle's centre.
    pub z: f32,
    /// The circle's radius.
    pub range: f32,
    /// The first point.
    pub start: u32,
    /// One past the last point.
    pub end: u32,
}

#[inline(always)]
pub(super) fn lanes<L: Lanes>(
    params: &NearbyParams,
    spans: &[Span],
    x: &[f32],
    z: &[f32],
    found: &mut [u32],
    ends: &mut [u32],
) -> u32 {
    let mut count = 0;
    for (span, end) in spans[..params.spans as usize].iter().zip(ends) {
        let mut at = span.start as usize;
        // The first vector is tested even for an empty span, so that short spans take no data-dependent branch.
        loop {
            let (dx, dz) = (F32::<L>::load(&x[at..]) - span.x, F32::<L>::load(&z[at..]) - span.z);
            let inside =
                (dx * dx + dz * dz).lt(span.range * span.range) & Mask::first(span.end as usize - at);
            count += (I32::<L>::iota() + at as i32).compress_store(inside, &mut found[count..]);
            at += L::WIDTH;
            if at >= span.end as usize {
                break;
            }
        }
        *end = count as u32;
    }
    count as u32
}

pub(super) fn reference(
    params: &NearbyParams,
    spans: &[Span],
    x: &[f32],
    z: &[f32],
    found: &mut [u32],
    ends: &mut [u32],
) -> u32 {
    let mut count = 0;
    for (span, end) in spans[..params.spans as usize].iter().zip(ends) {
        for index in span.start..span.end {
            let (dx, dz) = (x[index as usize] - span.x, z[index as usize] - span.z);
            if dx * dx + dz * dz < span.range * span.range {
                found[count as usize] = index;
                count += 1;
            }
        }
        *end = count;
    }
    count
}

pub(super) fn case(rng: &mut Rng, len: usize) -> Case {
    let span = |_| {
        let (start, x, z) = (rng.u32(..=len as u32), awkward_f32(rng, 3.0), awkward_f32(rng, 3.0));
        Span { x, z, range: awkward_f32(rng, 5.0).abs(), start, end: rng.u32(start..=len as u32) }
    };
    let spans: Vec<Span> = (0..4).map(span).collect();
    let mut case = Case::new(&NearbyParams { spans: rng.u32(2..=4) }).input(&spans);
    for _ in 0..2 {
        case = case.input(&(0..len + MAX_WIDTH).map(|_| awkward_f32(rng, 3.0)).collect::<Vec<_>>());
    }
    case.blank_output::<u32>(4 * len + MAX_WIDTH).blank_output::<u32>(4)
}
