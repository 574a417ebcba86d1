//! Conformance cases: small scenes full of shared edges, and segments aimed at them.

use alloc::vec::Vec;
use core::array::from_fn;

use fastrand::Rng;

use super::{Nearest, RayParams, Segment};
use crate::bvh::{Arena, Tree};
use crate::table::{Case, awkward_f32};

type Triangle = [[f32; 3]; 3];

/// A strip, so that neighbours share edges. A wide spread makes it overlap itself, and so the stacks deep.
fn strip(rng: &mut Rng, len: usize, spread: f32) -> Vec<Triangle> {
    let mut corners = [[0.0; 3]; 3];
    let next = |index: usize| {
        if index.is_multiple_of(6) {
            corners = [from_fn(|_| awkward_f32(rng, 8.0)); 3];
        }
        corners = [corners[1], corners[2], corners[2].map(|value| value + awkward_f32(rng, spread))];
        corners
    };
    (0..len).map(next).collect()
}

/// The inputs, and the number of leaves.
fn scene(rng: &mut Rng, len: usize) -> (Case, u32) {
    let spread = if rng.u32(..4) == 0 { 12.0 } else { 3.0 };
    let pieces: Vec<_> = (0..rng.u32(1..4)).map(|_| strip(rng, 4 * len, spread)).collect();
    let build = |(piece, slot): (&Vec<_>, u32)| Tree::build(piece.len(), |index| piece[index], 1 << slot);
    let mut arena = Arena::of(&pieces.iter().zip(0..).map(build).collect::<Vec<_>>());
    if pieces.len() == 3 && rng.bool() {
        arena.edit(&[1], &[]).expect("no memory for a case");
    }

    let offset = if rng.bool() { [0.0; 3] } else { from_fn(|_| awkward_f32(rng, 4.0)) };
    let mut segments: Vec<_> = (0..len).map(|_| segment(rng, &pieces[0], offset)).collect();
    if rng.u32(..4) == 0 {
        // Short segments in one corner of the scene, which can skip the top of the tree.
        let centre: [f32; 3] = from_fn(|_| awkward_f32(rng, 8.0));
        for end in segments.iter_mut().flat_map(|segment| [&mut segment.from, &mut segment.to]) {
            *end = from_fn(|i| centre[i] + 0.0625 * end[i]);
        }
    }
    let bvh = arena.bvh();
    (
        Case::new(&RayParams { offset }).input(bvh.nodes).input(bvh.leaves).input(&segments),
        bvh.leaves.len() as u32,
    )
}

fn segment(rng: &mut Rng, triangles: &[Triangle], offset: [f32; 3]) -> Segment {
    let [a, b, c] = triangles[rng.u32(..triangles.len() as u32) as usize];
    let start: [f32; 3] = from_fn(|_| awkward_f32(rng, 10.0));
    let through = |from: [f32; 3], point: [f32; 3]| (from, from_fn(|i| 2.0 * point[i] - from[i]));
    let (from, to) = match rng.u32(..16) {
        0 | 1 => through(start, a),
        2 | 3 => through(start, from_fn(|i| 0.5 * (a[i] + b[i]))),
        4 => through(c, from_fn(|i| 0.5 * (a[i] + b[i]))),
        5 => through([a[0], start[1], a[2]], a),
        6 => (start, a),
        7 => (start, start),
        8 => (start, [0.0, [f32::NAN, f32::INFINITY, -2e7][rng.u32(..3) as usize], 0.0]),
        _ => (start, from_fn(|_| awkward_f32(rng, 10.0))),
    };
    let layers = if rng.u32(..4) == 0 { rng.u32(..8) } else { u32::MAX };
    Segment {
        from: from_fn(|i| from[i] + offset[i]),
        to: from_fn(|i| to[i] + offset[i]),
        layers,
        spare: [0; 5],
    }
}

pub(super) fn any_hit(rng: &mut Rng, len: usize) -> Case {
    let (case, leaves) = scene(rng, len);
    let hint = |_| [0, rng.u32(..leaves + 3), rng.u32(..=leaves), rng.u32(..)][rng.u32(..4) as usize];
    case.output(&(0..len).map(hint).collect::<Vec<_>>())
}

pub(super) fn closest_hit(rng: &mut Rng, len: usize) -> Case {
    scene(rng, len).0.blank_output::<Nearest>(len)
}
