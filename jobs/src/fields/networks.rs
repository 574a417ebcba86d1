//! Queries of the kinds that keep a network for each partition: paper and compact.

use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::fields::{BATCH_STEP, BEYOND_RANGE, COMPACT_FEATURES, DenseParams, paper};
use throng_runtime::Arena;

use super::groups::{GROUP_BLOCK, for_each_partition};
use super::layout::{COMPACT_OUTPUTS, Layout, MAX_WIDTH};
use super::{Field, FieldAnswer, FieldKind, FieldQuery};
use crate::base::Scratch;

const MAX_BATCH: usize = 128;
/// Floats in a layer.
const SMALL_LAYER: usize = 512;
const LARGE_LAYER: usize = 4096;
/// The paper's hybrid doubts a target from `depth / PAPER_DOUBT` to `depth * PAPER_DOUBT` away.
const PAPER_DOUBT: f32 = 1.6;
/// A depth above this share of the range means that nothing was hit.
const NOTHING_HIT: f32 = 0.95;

/// Queries from one partition.
struct Batch<'a> {
    len: usize,
    /// From source to target.
    offsets: &'a mut [[f32; MAX_BATCH]; 3],
    /// Where each source's own words start.
    starts: &'a mut [u32; MAX_BATCH],
    /// To each target, in the unit that the network predicts, where 1 is the range. Negative if not finite.
    distances: &'a mut [f32; MAX_BATCH],
    /// A layer's inputs and outputs, `[neuron][query]`.
    layers: [&'a mut [f32]; 2],
}

/// What a [`Batch`] takes from its arena.
const fn batch_bytes(layer_len: usize) -> usize {
    5 * Arena::bytes_for::<f32>(MAX_BATCH) + 2 * Arena::bytes_for::<f32>(layer_len)
}

pub(super) fn answer(
    field: &Field,
    kernels: &KernelTable,
    queries: &[FieldQuery],
    answers: &mut [FieldAnswer],
    mut scratch: Scratch<'_>,
) {
    // Clearing the larger buffers on the stack would cost a short batch more than its queries do.
    if queries.len() <= 64 && widest_layer(field) * BATCH_STEP <= SMALL_LAYER {
        scratch.with::<{ batch_bytes(SMALL_LAYER) }, _>(|arena, rest| {
            answer_with(field, kernels, queries, answers, Batch::new(arena, SMALL_LAYER), rest);
        });
    } else {
        scratch.with::<{ batch_bytes(LARGE_LAYER) }, _>(|arena, rest| {
            answer_with(field, kernels, queries, answers, Batch::new(arena, LARGE_LAYER), rest);
        });
    }
}

fn widest_layer(field: &Field) -> usize {
    if field.kind() == FieldKind::Paper { MAX_WIDTH } else { field.index.layout.width as usize }
}

#[inline(never)]
fn answer_with(
    field: &Field,
    kernels: &KernelTable,
    queries: &[FieldQuery],
    answers: &mut [FieldAnswer],
    mut batch: Batch<'_>,
    mut scratch: Scratch<'_>,
) {
    let layout = &field.index.layout;
    let sources = &field.index.sources[..];
    let shared = layout.shared_words();
    let stride = layout.source_words();
    let is_paper = field.kind() == FieldKind::Paper;
    let batch_len = MAX_BATCH.min(batch.layers[0].len() / widest_layer(field) / BATCH_STEP * BATCH_STEP);
    answers.fill(FieldAnswer::Undecided);

    for (queries, answers) in queries.chunks(GROUP_BLOCK).zip(answers.chunks_mut(GROUP_BLOCK)) {
        for_each_partition(sources, queries, &mut scratch, |partition, members| {
            let Some(words) = field.words.get(partition).filter(|words| !words.is_empty()) else { return };
            for members in members.chunks(batch_len) {
                batch.len = members.len();
                let [x, y, z] = &mut *batch.offsets;
                for (i, &member) in (0..MAX_BATCH).zip(members) {
                    let query = &queries[usize::from(member)];
                    let source = &sources[query.source.0 as usize];
                    [x[i], y[i], z[i]] = (query.target - source.position).to_array();
                    batch.starts[i] = (shared + source.slot as usize * stride) as u32;
                }
                let mut put = |i: usize, answer| answers[usize::from(members[i])] = answer;
                if is_paper {
                    batch.answer_paper(field, kernels, bytemuck::cast_slice(words), &mut put);
                } else {
                    batch.answer_compact(field, kernels, words, &mut put);
                }
            }
        });
    }
}

impl<'a> Batch<'a> {
    fn new(mut arena: Arena<'a>, layer_len: usize) -> Self {
        Self {
            len: 0,
            // Zeroed, since the kernels also work on the padding of a batch.
            offsets: arena.take_one(),
            starts: arena.take_one(),
            distances: arena.take_one_dirty(),
            layers: [(); 2].map(|()| arena.take_dirty(layer_len)),
        }
    }

    fn padded_len(&self) -> usize {
        self.len.next_multiple_of(BATCH_STEP)
    }

    fn answer_paper(
        &mut self,
        field: &Field,
        kernels: &KernelTable,
        words: &[f32],
        put: &mut impl FnMut(usize, FieldAnswer),
    ) {
        let layout = &field.index.layout;
        let n = self.padded_len();
        let grid = &words[layout.weight_count()..layout.shared_words()];
        let inputs = &mut self.layers[0][..(paper::FEATURES + layout.source_words()) * n];
        inputs.fill(0.0);
        for i in 0..self.len {
            let offset = Vec3::from_array(self.offsets.each_ref().map(|axis| axis[i]));
            let distance = offset.length() / layout.range;
            self.distances[i] = if distance.is_finite() { distance } else { -1.0 };
            if distance.is_finite() {
                let direction =
                    paper::features(grid, paper::project(offset.to_array(), layout.mercator != 0));
                let position = &words[self.starts[i] as usize..][..layout.source_words()];
                for (row, &value) in direction.iter().chain(position).enumerate() {
                    inputs[row * n + i] = value;
                }
            }
        }
        let depths = infer(layout, kernels, words, &mut self.layers, n, 1);
        let doubt = if field.hybrid { PAPER_DOUBT } else { 1.0 };
        for (i, (&distance, &depth)) in self.distances[..self.len].iter().zip(depths).enumerate() {
            put(i, decide(distance, depth / doubt, depth * doubt));
        }
    }

    fn answer_compact(
        &mut self,
        field: &Field,
        kernels: &KernelTable,
        words: &[u32],
        put: &mut impl FnMut(usize, FieldAnswer),
    ) {
        let layout = &field.index.layout;
        let n = self.padded_len();
        let [x, y, z] = self.offsets.each_ref().map(|axis| &axis[..n]);
        let inputs = &mut self.layers[0][..COMPACT_FEATURES * n];
        let levels = &mut self.distances[..n];
        kernels.fields.field_features(&layout.map(), x, y, z, &self.starts[..n], words, inputs, levels);

        let outputs = if field.hybrid { COMPACT_OUTPUTS } else { 1 };
        let depths = infer(layout, kernels, bytemuck::cast_slice(words), &mut self.layers, n, outputs);
        let (near, far) = if field.hybrid { depths[n..].split_at(n) } else { (depths, depths) };
        for (i, ((&level, &near), &far)) in levels[..self.len].iter().zip(near).zip(far).enumerate() {
            put(i, decide(level * (1.0 / f32::from(BEYOND_RANGE)), near, far));
        }
    }
}

/// Runs the network on `layers[0]`, and returns its first `wanted` outputs.
fn infer<'a>(
    layout: &Layout,
    kernels: &KernelTable,
    mut words: &[f32],
    layers: &'a mut [&mut [f32]; 2],
    n: usize,
    wanted: usize,
) -> &'a [f32] {
    let [mut from, mut to] = layers.each_mut();
    for (layer, (inputs, outputs)) in layout.dense_layers().enumerate() {
        let hidden = layer < layout.hidden_layers as usize;
        let rows = if hidden { outputs } else { wanted };
        let weights = &words[..rows * inputs];
        let biases = &words[outputs * inputs..][..rows];
        let params = DenseParams::new(inputs, n, hidden);
        kernels.fields.field_dense(&params, weights, biases, &from[..inputs * n], &mut to[..rows * n]);
        words = &words[(inputs + 1) * outputs..];
        core::mem::swap(&mut from, &mut to);
    }
    &from[..wanted * n]
}

/// The level is believed to lie between `near` and `far`.
#[inline(always)]
fn decide(distance: f32, near: f32, far: f32) -> FieldAnswer {
    let in_range = distance < 1.0;
    let clear = (distance >= 0.0) & in_range & (distance < near);
    FieldAnswer::new(clear, (distance >= 0.0) & (distance >= far) & (in_range | (far < NOTHING_HIT)))
}
