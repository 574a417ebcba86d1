//! Random arguments for sight's kernels.

use alloc::vec::Vec;

use bytemuck::Zeroable;
use fastrand::Rng;

use super::{
    Answer, Changes, ChooseParams, Cone, MAX_CHOSEN, MergeParams, Observer, Occluder, PackedVelocity, Rank,
    SUMMED_PLACES, Search, Shortlist, Tag, Target, View, WatchBlock, WatchState,
};
use crate::bvh::Leaf;
use crate::cells::GridParams;
use crate::lanes::MAX_WIDTH;
use crate::table::{Case, awkward_f32};

const FACTIONS: [u32; 5] = [0, 1, 31, 32, 63];
const BLOCKS: u32 = 2;
const POINTS: u32 = 6;

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize]
}

fn point(rng: &mut Rng, spread: f32) -> [f32; 3] {
    [spread, 2.0, spread].map(|range| awkward_f32(rng, range))
}

fn heading(rng: &mut Rng) -> [f32; 2] {
    libm::sincosf(awkward_f32(rng, 3.2)).into()
}

fn target(rng: &mut Rng, spread: f32, key: u32) -> Target {
    let feet = point(rng, spread);
    let plain = rng.bool();
    Target {
        aim: feet,
        marked_key: key | (Target::PLAIN * u32::from(plain)),
        feet,
        visibility: if plain { 1.0 } else { pick(rng, &[1.0, 0.4, 0.0]) },
        id: [key, 1],
        velocity: PackedVelocity(rng.u32(..)),
        row: rng.u32(..),
        heading: heading(rng),
        first_offset: 3 * rng.u32(..POINTS),
        points: if plain { 1 } else { pick(rng, &[1, 2, POINTS]) },
    }
}

/// Different numbers below `count`, no more than a watch list holds.
fn some_of(rng: &mut Rng, count: u32) -> Vec<u32> {
    let first = rng.u32(..count);
    (0..rng.u32(..=count.min(8 * BLOCKS))).map(|step| (first + step) % count).collect()
}

/// Appends a watch list, and returns its first block and its length.
fn watch_list(rng: &mut Rng, targets: u32, watches: &mut Vec<WatchBlock>) -> [u32; 2] {
    let first = watches.len();
    watches.resize(first + BLOCKS as usize, WatchBlock::default());
    let keys = some_of(rng, targets);
    for (entry, &key) in keys.iter().rev().enumerate() {
        let block = &mut watches[first + entry / 8];
        let lane = entry % 8;
        let visible = rng.u8(..3);
        block.id[0][lane] = key;
        block.id[1][lane] = pick(rng, &[1, 1, 1, 2]);
        block.state[lane] =
            WatchState { awareness: rng.u16(..) * u16::from(visible > 0), visible, points: 2 };
        block.feet.iter_mut().for_each(|axis| axis[lane] = awkward_f32(rng, 9.0));
        block.velocity[lane] = PackedVelocity(rng.u32(..));
    }
    [first as u32, keys.len() as u32]
}

fn search(rng: &mut Rng, spread: f32, targets: u32, watches: &mut Vec<WatchBlock>) -> Search {
    let range = pick(rng, &[0.0, 2.0, 7.5, 30.0, 1000.0]);
    let near_radius = range * pick(rng, &[0.0, 0.0, 0.25]);
    let fov = pick(rng, &[0.0, 45.0, 90.0, 120.0, 180.0, 270.0, 360.0]);
    let keep = pick(rng, &[1, 3, 8, 16, MAX_CHOSEN as u32]);
    let later = Rank::new(pick(rng, &[0.0, 1.0, 9.0]), rng.u32(..targets));
    Search {
        view: View {
            eye: point(rng, spread),
            facing: heading(rng),
            cone: Cone::new(range, near_radius, fov),
            elevations: pick(rng, &[[-0.1, 0.0], [0.02, 0.5], View::ALL_ELEVATIONS, View::ALL_ELEVATIONS]),
            own_key: rng.u32(..=targets),
            factions: [(); 2].map(|()| rng.u32(..) | rng.u32(..)),
            kinds: u32::from(rng.u16(..) | rng.u16(..)),
        },
        open_range: pick(rng, &[range, range * 0.7, -1.0]),
        after: pick(rng, &[Rank::FIRST, Rank::FIRST, later]),
        radius: awkward_f32(rng, 12.0).abs(),
        wanted: rng.u32(1..=keep),
        keep,
        layers: rng.u32(1..4),
        watched: watch_list(rng, targets, watches),
        occluders: [(); 8].map(|()| Occluder::new(rng.u32(..4), rng.u32(..8))),
    }
}

/// `len` searches of a few times `len` targets.
pub(super) fn choose(rng: &mut Rng, len: usize) -> Case {
    let params = ChooseParams {
        grid: GridParams {
            cells_per_metre: pick(rng, &[0.125, 0.3, 1.0]),
            columns: 1 << rng.u32(..5),
            rows: 1 << rng.u32(..5),
        },
        planes: rng.u32(1..=2),
        cell_limit: pick(rng, &[5, 4096, 4096]),
        first_place: 1,
        level_offset: point(rng, 1.0),
    };
    let spread = pick(rng, &[1.5, 10.0, 40.0]);
    let count = 1 + len as u32 * pick(rng, &[1, 6]);
    let cells = params.grid.columns * params.grid.rows;
    let faction = |target: &Target| FACTIONS[target.row as usize % FACTIONS.len()];
    let cell = |target: &Target| {
        params.grid.cell(target.feet[0], target.feet[2]) + faction(target) % params.planes * cells
    };
    let mut targets: Vec<Target> = (0..count).map(|key| target(rng, spread, key)).collect();
    targets[1..].sort_by_key(cell);
    let cell_start: Vec<u32> = (0..=params.planes * cells)
        .map(|first| targets[1..].partition_point(|target| cell(target) < first) as u32)
        .collect();
    // Padding that would pass the tests if it were read as a target.
    let column = |value: &dyn Fn(&Target) -> f32| -> Vec<f32> {
        targets.iter().map(value).chain([1.0; MAX_WIDTH]).collect()
    };
    let tags: Vec<u32> = targets
        .iter()
        .map(faction)
        .chain([1; MAX_WIDTH])
        .map(|faction| Tag::new(faction, rng.u32(..16)).0)
        .collect();
    let sum = |tags: &[u32]| tags.iter().fold(0, |bits, &tag| bits | Tag(tag).faction_bit());
    let factions: Vec<u32> = tags.chunks(SUMMED_PLACES).map(sum).chain([0]).collect();
    let offsets: Vec<f32> = (0..6 * POINTS).map(|_| awkward_f32(rng, 1.0)).collect();
    let leaves = [1, 2].map(|layers| {
        let corners = [(); 3].map(|()| [(); 3].map(|()| [(); 8].map(|()| awkward_f32(rng, spread))));
        Leaf { corners, layers, len: 8, ..Leaf::zeroed() }
    });
    let mut watches = Vec::new();
    let searches: Vec<Search> = (0..len).map(|_| search(rng, spread, count, &mut watches)).collect();
    let order: Vec<u32> = (0..len as u32).rev().filter(|index| index % 7 != 3).collect();

    let case = Case::new(&params).input(&searches).input(&order).input(&cell_start);
    (0..3)
        .fold(case, |case, axis| case.input(&column(&|target| target.feet[axis])))
        .input(&tags)
        .input(&factions)
        .input(&targets)
        .input(&offsets)
        .input(&leaves)
        .input(&watches)
        .blank_output::<Shortlist>(len)
}

/// `len` observers of a few targets.
pub(super) fn merge(rng: &mut Rng, len: usize) -> Case {
    let targets: Vec<Target> = (0..20).map(|key| target(rng, 3.0, key)).collect();
    let mut watches = Vec::new();
    let mut answers = Vec::new();
    let mut observers = Vec::new();
    for _ in 0..len {
        let places = some_of(rng, targets.len() as u32);
        observers.push(Observer {
            feet: point(rng, 3.0),
            gain: awkward_f32(rng, 1e5).abs(),
            heading: heading(rng),
            fading: awkward_f32(rng, 0.3).abs(),
            watched: watch_list(rng, targets.len() as u32, &mut watches),
            answers: places.len() as u32,
        });
        answers.extend((0..8 * BLOCKS as usize).map(|entry| match places.get(entry) {
            Some(&place) if rng.u32(..4) == 0 => Answer::unchecked(place),
            Some(&place) => Answer::new(place, rng.u32(..=3), rng.u32(3..=POINTS)),
            None => Answer(rng.u32(..)),
        }));
    }
    Case::new(&MergeParams { blocks: BLOCKS, least_share: 0.25, aware_at: pick(rng, &[0, 30_000]) })
        .input(&observers)
        .input(&answers)
        .input(&targets)
        .output(&watches)
        .blank_output::<WatchBlock>(watches.len())
        .blank_output::<Changes>(watches.len())
}
