//! Random arguments for the cull.

use alloc::vec::Vec;

use fastrand::Rng;

use super::{Cone, CullParams, Found, MAX_KEPT, Tag, View};
use crate::cells::GridParams;
use crate::lanes::MAX_WIDTH;
use crate::table::{Case, awkward_f32};

const FACTIONS: [u32; 5] = [0, 1, 31, 32, 63];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize]
}

fn point(rng: &mut Rng, spread: f32) -> [f32; 3] {
    [spread, 2.0, spread].map(|range| awkward_f32(rng, range))
}

fn view(rng: &mut Rng, spread: f32, targets: u32) -> View {
    let (sine, cosine) = libm::sincosf(awkward_f32(rng, 3.2));
    let range = pick(rng, &[0.0, 2.0, 7.5, 30.0, 1000.0]);
    let near_radius = range * pick(rng, &[0.0, 0.0, 0.25]);
    let fov = pick(rng, &[0.0, 45.0, 90.0, 120.0, 180.0, 270.0, 360.0]);
    View {
        eye: point(rng, spread),
        facing: [cosine, sine],
        cone: Cone::new(range, near_radius, fov),
        elevations: pick(rng, &[[-0.1, 0.0], [0.02, 0.5], View::ALL_ELEVATIONS, View::ALL_ELEVATIONS]),
        first_radius: awkward_f32(rng, 12.0).abs(),
        own_key: rng.u32(..=targets),
        factions: [(); 2].map(|()| rng.u32(..) | rng.u32(..)),
        kinds: u32::from(rng.u16(..) | rng.u16(..)),
    }
}

/// `len` views of a few times `len` targets.
pub(super) fn cull(rng: &mut Rng, len: usize) -> Case {
    let params = CullParams {
        grid: GridParams {
            cells_per_metre: pick(rng, &[0.125, 0.3, 1.0]),
            columns: 1 << rng.u32(..5),
            rows: 1 << rng.u32(..5),
        },
        cell_limit: pick(rng, &[5, 4096, 4096]),
        keep: pick(rng, &[1, 3, 8, 8, MAX_KEPT as u32]),
    };
    let spread = pick(rng, &[1.5, 10.0, 40.0]);
    let count = len as u32 * pick(rng, &[1, 6]);
    let cell = |[x, _, z]: [f32; 3]| params.grid.cell(x, z);
    let mut targets: Vec<_> = (0..count)
        .map(|key| (point(rng, spread), Tag::new(pick(rng, &FACTIONS), rng.u32(..16)).0, key))
        .collect();
    targets.sort_by_key(|target| cell(target.0));
    let cell_start: Vec<u32> = (0..=params.grid.columns * params.grid.rows)
        .map(|first| targets.partition_point(|target| cell(target.0) < first) as u32)
        .collect();
    // Padding that would pass the tests if it were read as a target.
    targets.extend((0..MAX_WIDTH).map(|_| ([0.0; 3], Tag::new(0, 0).0, count + 1)));

    let views: Vec<View> = (0..len).map(|_| view(rng, spread, count)).collect();
    let mut case = Case::new(&params).input(&views).input(&cell_start);
    for axis in 0..3 {
        case = case.input(&targets.iter().map(|target| target.0[axis]).collect::<Vec<_>>());
    }
    case.input(&targets.iter().map(|target| target.1).collect::<Vec<_>>())
        .input(&targets.iter().map(|target| target.2).collect::<Vec<_>>())
        .blank_output::<u32>(len * params.keep as usize)
        .blank_output::<Found>(len)
}
