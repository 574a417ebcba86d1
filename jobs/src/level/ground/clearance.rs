//! Turning a floor and its neighbours into a patch: how far each sample is from trouble.

use glam::Vec2;
use throng_kernels::ground::{CLEARANCE_BIAS, GroundPatch, SAMPLES};

use super::floor::Floor;
use super::surface::FLUSH;

/// Covers hairlines, and the rounding of positions far from the origin. In metres.
const MARGIN: f32 = 0.01;

/// Squared distances from a cell's samples to the nearest obstruction so far.
struct Distances {
    squared: [[f32; SAMPLES]; SAMPLES],
    places: [f32; SAMPLES],
    size: f32,
    reach: f32,
}

impl Distances {
    fn segment(&mut self, from: Vec2, to: Vec2) {
        let low = from.min(to) - self.reach;
        let high = from.max(to) + self.reach;
        if high.x < 0.0 || low.x > self.size {
            return;
        }
        let along = to - from;
        let towards = along / along.length_squared().max(1e-12);
        for (row, z) in self.squared.iter_mut().zip(self.places) {
            if z < low.y || z > high.y {
                continue;
            }
            for (squared, x) in row.iter_mut().zip(self.places) {
                let x = x - from.x;
                let z = z - from.y;
                let share = (x * towards.x + z * towards.y).clamp(0.0, 1.0);
                let x = x - along.x * share;
                let z = z - along.y * share;
                *squared = throng_kernels::lanes::min(x * x + z * z, *squared);
            }
        }
    }

    /// The side or corner that the cell shares with the one at `step`.
    fn border(&mut self, step: [i32; 2]) {
        let ends = step.map(|step| [f32::from(step > 0), f32::from(step >= 0)]);
        let [from, to] = [0, 1].map(|end| Vec2::new(ends[0][end], ends[1][end]) * self.size);
        self.segment(from, to);
    }
}

/// Whether `other`, a floor of the cell at `step`, has the heights of `floor` where the cells touch.
fn continues(floor: &Floor, other: &Floor, [step_x, step_z]: [i32; 2]) -> bool {
    (0..4).all(|corner| {
        let x = (corner & 1) - step_x;
        let z = (corner >> 1) - step_z;
        let shared = (0..2).contains(&x) && (0..2).contains(&z);
        let height = floor.surface.heights[corner as usize];
        !shared || (other.surface.heights[(x + 2 * z) as usize] - height).abs() <= FLUSH
    })
}

fn steepest(floor: &Floor) -> f64 {
    floor.halves[0].slope.length_squared().max(floor.halves[1].slope.length_squared())
}

/// The patch of `floor`, or `None` if no capsule has room on it. `neighbours` gives the floors of the
/// cell at a step in x and z.
pub(super) fn patch<'a>(
    floor: &Floor,
    neighbours: impl Fn([i32; 2]) -> &'a [Floor],
    outlines: &[[Vec2; 2]],
    size: f32,
    unit: f32,
) -> Option<GroundPatch> {
    if floor.obstructed == u64::MAX {
        return None;
    }
    // Nothing is known beyond the neighbours.
    let reach = ((15 + CLEARANCE_BIAS) as f32 * unit + 2.0 * MARGIN).min(size);
    let places = core::array::from_fn(|index| (index as f32 + 0.5) * (size / SAMPLES as f32));
    let mut distances = Distances { squared: [[reach * reach; SAMPLES]; SAMPLES], places, size, reach };
    let mut headroom = floor.headroom;
    let mut layers = floor.layers;
    let mut steepest_squared = steepest(floor);
    for &[from, to] in &outlines[floor.outlines.clone()] {
        distances.segment(from, to);
    }
    for step in [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]] {
        let offset = Vec2::new(step[0] as f32, step[1] as f32) * size;
        let smooth = |other: &Floor| {
            floor.halves.iter().all(|half| other.halves.iter().all(|other| half.joins_smoothly(other)))
        };
        let joined =
            |other: &&Floor| continues(floor, other, step) && other.layers & layers != 0 && smooth(other);
        let Some(other) = neighbours(step).iter().find(joined) else {
            distances.border(step);
            continue;
        };
        headroom = headroom.min(other.headroom);
        layers &= other.layers;
        steepest_squared = steepest_squared.max(steepest(other));
        for &[from, to] in &outlines[other.outlines.clone()] {
            distances.segment(from + offset, to + offset);
        }
    }

    let mut clearance = [0; SAMPLES];
    let quantize =
        |squared: f32| (((libm::sqrtf(squared) - MARGIN) / unit) as i32 - CLEARANCE_BIAS).clamp(0, 15);
    let open = quantize(reach * reach);
    for (z, (word, row)) in clearance.iter_mut().zip(&distances.squared).enumerate() {
        for (x, &squared) in row.iter().enumerate() {
            if floor.obstructed >> (z * SAMPLES + x) & 1 == 0 {
                *word |= (if squared == reach * reach { open } else { quantize(squared) } as u32) << (4 * x);
            }
        }
    }
    (clearance != [0; SAMPLES]).then(|| GroundPatch {
        heights: floor.surface.heights.map(|height| height as f32),
        clearance,
        headroom: (headroom - FLUSH).min(f32::MAX.into()) as f32,
        steepest: libm::sqrt(steepest_squared) as f32,
        layers,
        flags: if floor.surface.flipped { GroundPatch::FLIPPED } else { 0 },
    })
}
