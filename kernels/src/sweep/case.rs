//! Conformance cases: triangle soups with shared edges, floors, walls, slivers and points.

use alloc::vec::Vec;
use core::array::from_fn;

use bytemuck::Zeroable;
use fastrand::Rng;

use super::{
    Area, GatherParams, Glide, GlideParams, Impact, IndexList, Landing, MAX_AREAS, SET_CAPACITY, SetSweep,
    Sweep, SweepParams, TOO_MANY, TriangleSet,
};
use crate::bvh::{Arena, Tree};
use crate::table::{Case, awkward_f32};

type Triangle = [[f32; 3]; 3];

fn point(rng: &mut Rng, range: f32) -> [f32; 3] {
    from_fn(|_| awkward_f32(rng, range))
}

fn soup(rng: &mut Rng, len: usize, range: f32) -> Vec<Triangle> {
    let mut corners = [[0.0; 3]; 3];
    let next = |index: usize| {
        if index.is_multiple_of(5) {
            corners = [point(rng, range); 3];
        }
        let [_, a, b] = corners;
        let step = point(rng, 2.0);
        let c = match rng.u32(..6) {
            0 => [b[0] + step[0], b[1], b[2] + step[2]],
            1 => [b[0], b[1] + step[1], b[2]],
            2 => from_fn(|axis| 2.0 * b[axis] - a[axis] + 1e-4 * step[axis]),
            _ => from_fn(|axis| b[axis] + step[axis]),
        };
        corners = [a, b, c];
        corners
    };
    (0..len).map(next).collect()
}

fn sweep(rng: &mut Rng) -> Sweep {
    let motion = match rng.u32(..6) {
        0 => [0.0; 3],
        1 => [0.0, -awkward_f32(rng, 9.0).abs(), 0.0],
        2 => point(rng, 0.5),
        _ => point(rng, 12.0),
    };
    let radius = 0.05 + awkward_f32(rng, 0.5).abs();
    let height = awkward_f32(rng, 2.5).abs();
    let layers = if rng.u32(..4) == 0 { rng.u32(..4) } else { u32::MAX };
    Sweep { feet: point(rng, 7.0), radius, motion, height, layers }
}

fn with_bvh(case: Case, rng: &mut Rng, len: usize) -> Case {
    let tree = |slot: u16| {
        let triangles = soup(rng, 2 * len.min(200), 7.0);
        Tree::build(triangles.len(), |index| triangles[index], 1 << slot)
    };
    let arena = Arena::of(&[0, 1].map(tree));
    case.input(arena.bvh().nodes).input(arena.bvh().leaves)
}

pub(super) fn sweep_capsules(rng: &mut Rng, len: usize) -> Case {
    let params = SweepParams { offset: point(rng, 2.0) };
    let sweeps: Vec<_> = (0..len).map(|_| sweep(rng)).collect();
    with_bvh(Case::new(&params), rng, len).input(&sweeps).blank_output::<Impact>(len)
}

fn area(rng: &mut Rng) -> Area {
    let center = point(rng, 6.0);
    let size = [1.0, 4.0, 16.0][rng.u32(..3) as usize];
    let min = center.map(|at| at - awkward_f32(rng, size).abs());
    Area { min, max: center.map(|at| at + awkward_f32(rng, size).abs()), layers: rng.u32(1..4) }
}

pub(super) fn find_leaves(rng: &mut Rng, len: usize) -> Case {
    let areas: Vec<_> = (0..len.min(MAX_AREAS)).map(|_| area(rng)).collect();
    let case = with_bvh(Case::new(&SweepParams { offset: point(rng, 2.0) }), rng, len).input(&areas);
    case.blank_output::<IndexList>(areas.len()).blank_output::<IndexList>(areas.len())
}

pub(super) fn gather_triangles(rng: &mut Rng, len: usize) -> Case {
    let triangles = soup(rng, 64, 7.0);
    let tree = Tree::build(triangles.len(), |index| triangles[index], 1);
    let leaves = tree.bvh().leaves;
    let listed: Vec<_> = (0..len).map(|_| rng.u32(..leaves.len() as u32)).collect();
    let params = GatherParams { area: area(rng), offset: point(rng, 2.0) };
    Case::new(&params).input(leaves).input(&listed).blank_output::<TriangleSet>(1)
}

/// Capsules on a slope of 18 triangles, some of them wound the other way, with a soup over part of it.
pub(super) fn glide_capsules(rng: &mut Rng, len: usize) -> Case {
    let slope = [awkward_f32(rng, 0.6), awkward_f32(rng, 0.6)];
    let on_slope = |x: f32, z: f32| [x, x * slope[0] + z * slope[1], z];
    let mut triangles = soup(rng, 20, 4.0);
    for square in 0..9 {
        let x = (square % 3) as f32 * 4.0 - 6.0;
        let z = (square / 3) as f32 * 4.0 - 6.0;
        let diagonal = [on_slope(x, z), on_slope(x + 4.0, z + 4.0)];
        triangles.extend(
            [on_slope(x + 4.0, z), on_slope(x, z + 4.0)].map(|apex| [diagonal[0], diagonal[1], apex]),
        );
    }
    let tree = Tree::build(triangles.len(), |index| triangles[index], 1);
    let leaves = tree.bvh().leaves;
    let params = GlideParams { offset: point(rng, 2.0), min_up: 0.8 };
    let secant = libm::sqrtf(1.0 + slope[0] * slope[0] + slope[1] * slope[1]);
    let glide = |_| {
        let Sweep { radius, height, .. } = sweep(rng);
        let mut feet = on_slope(awkward_f32(rng, 7.0), awkward_f32(rng, 7.0));
        feet[1] += radius * (secant - 1.0) + awkward_f32(rng, 0.001);
        let feet = from_fn(|axis| feet[axis] + params.offset[axis]);
        Glide { feet, radius, height, motion: from_fn(|_| awkward_f32(rng, 0.5)), slope, tolerance: 0.001 }
    };
    let glides: Vec<_> = (0..len).map(glide).collect();
    let list = |_| IndexList {
        len: if rng.u32(..16) == 0 { TOO_MANY } else { leaves.len() as u32 },
        indices: from_fn(|index| (index % leaves.len()) as u32),
    };
    let lists: Vec<_> = (0..len).map(list).collect();
    Case::new(&params).input(leaves).input(&glides).input(&lists).blank_output::<Landing>(len)
}

pub(super) fn sweep_set(rng: &mut Rng, len: usize) -> Case {
    let mut set = TriangleSet::zeroed();
    for (index, triangle) in soup(rng, SET_CAPACITY, 4.0).iter().enumerate() {
        for (row, &value) in set.corners.as_flattened_mut().iter_mut().zip(triangle.as_flattened()) {
            row[index] = value;
        }
    }
    let params = SetSweep { sweep: sweep(rng), count: len.min(SET_CAPACITY) as u32 };
    Case::new(&params).input(&[set]).blank_output::<Impact>(1)
}
