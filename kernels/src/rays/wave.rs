//! The segments of one wave, prepared across lanes and kept a row for each quantity.

use core::ops::Range;

use super::triangle::Sheared;
use super::{MAX_COORDINATE, RayParams, Segment};
use crate::bvh::{Bounds, Node, SegmentProbe};
use crate::lanes::{F32, I32, Lanes, Mask, Mask8, Vec3s};

/// Segments in flight. Each takes about 230 bytes of stack, and a job that traces must fit a 64 KB fiber.
pub(super) const WAVE: usize = 128;

const WORDS: i32 = (size_of::<Segment>() / 4) as i32;

/// A row is one cache line longer than a wave, so that one segment's values fall in different cache sets.
pub(super) type Row<T> = [T; WAVE + 16];

/// What [`prepare`](super::triangle::prepare) gives, for a whole wave.
#[repr(C, align(64))]
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Wave {
    from: [Row<f32>; 3],
    to: [Row<f32>; 3],
    inverse: [Row<f32>; 3],
    /// The sign bits of `inverse`, from bit 0.
    backwards: Row<u32>,
    /// 0 for a segment that is out of range.
    pub layers: Row<u32>,
    pub reach: Row<f32>,
    /// The axis along which the segment is longest.
    axis: Row<u32>,
    sheared_from: [Row<f32>; 3],
    slopes: [Row<f32>; 2],
    length: Row<f32>,
}

#[inline(always)]
fn inverse<L: Lanes>(step: F32<L>) -> F32<L> {
    let size = step.abs().max(SegmentProbe::LEAST_STEP);
    F32::splat(1.0) / F32::from_bits(size.to_bits() | (step.to_bits() & i32::MIN))
}

#[inline(always)]
fn store<L: Lanes>(vector: Vec3s<L>, [x, y, z]: &mut [Row<f32>; 3], at: usize) {
    vector.x.store(&mut x[at..]);
    vector.y.store(&mut y[at..]);
    vector.z.store(&mut z[at..]);
}

/// Turns the components so that `axis` comes last.
#[inline(always)]
fn turned<L: Lanes>(vector: Vec3s<L>, axis: I32<L>) -> Vec3s<L> {
    let Vec3s { x, y, z } = vector;
    axis.eq(2).select(vector, axis.eq(1).select(Vec3s { x: z, y: x, z: y }, Vec3s { x: y, y: z, z: x }))
}

impl Wave {
    /// Takes up to [`WAVE`] segments.
    #[inline(always)]
    pub fn prepare<L: Lanes>(&mut self, params: &RayParams, segments: &[Segment]) {
        let offset = Vec3s::<L>::splat(params.offset);
        let words = bytemuck::cast_slice::<_, u32>(segments);
        for at in (0..segments.len().min(WAVE)).step_by(L::WIDTH) {
            // Lanes past the end repeat the last segment.
            let first_word = (I32::<L>::iota() + at as i32).min(segments.len() as i32 - 1) * WORDS;
            let [x, y, z, mut layers] = I32::gather_quads(words, first_word);
            let from = Vec3s { x: F32::from_bits(x), y: F32::from_bits(y), z: F32::from_bits(z) } - offset;
            let [x, y, z, _] = I32::gather_quads(words, first_word + 4);
            let to = Vec3s { x: F32::from_bits(x), y: F32::from_bits(y), z: F32::from_bits(z) } - offset;
            for value in [from.x, from.y, from.z, to.x, to.y, to.z] {
                layers = value.abs().le(MAX_COORDINATE).select(layers, I32::splat(0));
            }
            layers.store(&mut self.layers[at..]);

            let step = to - from;
            let inverse = Vec3s { x: inverse(step.x), y: inverse(step.y), z: inverse(step.z) };
            store(from, &mut self.from, at);
            store(to, &mut self.to, at);
            store(inverse, &mut self.inverse, at);
            let [x, y, z] = [
                step.x.to_bits().shr_unsigned(31),
                step.y.to_bits().shr_unsigned(31),
                step.z.to_bits().shr_unsigned(31),
            ];
            (x | y << 1 | z << 2).store(&mut self.backwards[at..]);
            F32::<L>::splat(1.0).store(&mut self.reach[at..]);

            let x = step.x.abs();
            let y = step.y.abs();
            let z = step.z.abs();
            let axis = z.gt(x.max(y)).select(I32::splat(2), y.gt(x).select(I32::splat(1), I32::splat(0)));
            let step = turned(step, axis);
            let inverse = turned(inverse, axis);
            axis.store(&mut self.axis[at..]);
            store(turned(from, axis), &mut self.sheared_from, at);
            (step.x * inverse.z).store(&mut self.slopes[0][at..]);
            (step.y * inverse.z).store(&mut self.slopes[1][at..]);
            step.z.store(&mut self.length[at..]);
        }
    }

    /// The box around those of the segments that have layers.
    #[inline(always)]
    pub fn bounds<L: Lanes>(&self, slots: Range<usize>) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for axis in 0..3 {
            let mut min = F32::<L>::splat(f32::MAX);
            let mut max = F32::<L>::splat(f32::MIN);
            for at in slots.clone().step_by(L::WIDTH) {
                let live = I32::<L>::load(&self.layers[at..]).ne(0) & Mask::first(slots.end - at);
                let from = F32::<L>::load(&self.from[axis][at..]);
                let to = F32::<L>::load(&self.to[axis][at..]);
                min = live.select(min.min(from.min(to)), min);
                max = live.select(max.max(from.max(to)), max);
            }
            for step in 0..L::WIDTH.ilog2() {
                let partners = I32::iota() ^ (1 << step);
                min = min.min(min.permute(partners));
                max = max.max(max.permute(partners));
            }
            bounds.min[axis] = min.to_array()[0];
            bounds.max[axis] = max.to_array()[0];
        }
        bounds
    }

    /// The children of `node` that a segment enters within `reach`.
    #[inline(always)]
    pub fn enters<L: Lanes>(&self, slot: usize, reach: f32, node: &Node) -> Mask8<L> {
        let probe = SegmentProbe {
            from: [self.from[0][slot], self.from[1][slot], self.from[2][slot]],
            inverse: [self.inverse[0][slot], self.inverse[1][slot], self.inverse[2][slot]],
            reach,
            layers: self.layers[slot],
        };
        probe.test_facing::<L>(node, self.backwards[slot])
    }

    #[inline(always)]
    pub fn sheared(&self, slot: usize) -> Sheared {
        const AXES: [[usize; 3]; 4] = [[1, 2, 0], [2, 0, 1], [0, 1, 2], [0, 1, 2]];
        Sheared {
            axes: AXES[self.axis[slot] as usize % 4],
            from: [self.sheared_from[0][slot], self.sheared_from[1][slot], self.sheared_from[2][slot]],
            slopes: [self.slopes[0][slot], self.slopes[1][slot]],
            length: self.length[slot],
        }
    }
}
