//! Queries of the compact kind.

use throng_kernels::KernelTable;
use throng_kernels::fields::{BATCH_STEP, BEYOND_RANGE, COMPACT_FEATURES, DenseParams};
use throng_runtime::Arena;

use super::groups::for_each_batch;
use super::layout::{COMPACT_OUTPUTS, Layout};
use super::{Field, FieldAnswer, FieldQuery};
use crate::base::Scratch;

const MAX_BATCH: usize = 128;
/// Floats in a layer.
const SMALL_LAYER: usize = 512;
const LARGE_LAYER: usize = 4096;

/// Room for queries from one partition.
struct Batch<'a> {
    /// From source to target.
    offsets: &'a mut [[f32; MAX_BATCH]; 3],
    /// Where each source's own words start.
    starts: &'a mut [u32; MAX_BATCH],
    /// Of each target. Negative if it is not finite.
    levels: &'a mut [f32; MAX_BATCH],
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
    let width = field.index.layout.width as usize;
    let mut run = |layer_len: usize, arena: Arena<'_>, mut rest: Scratch<'_>| {
        let mut batch = Batch::new(arena, layer_len);
        let len = MAX_BATCH.min(layer_len / width / BATCH_STEP * BATCH_STEP);
        for_each_batch(field, queries, answers, len, &mut rest, |partition, queries, members, answers| {
            batch.answer(field, kernels, &field.words[partition], queries, members, answers);
        });
    };
    // Clearing the larger buffers on the stack would cost a short batch more than its queries do.
    if queries.len() <= 64 && width * BATCH_STEP <= SMALL_LAYER {
        scratch.with::<{ batch_bytes(SMALL_LAYER) }, _>(|arena, rest| run(SMALL_LAYER, arena, rest));
    } else {
        scratch.with::<{ batch_bytes(LARGE_LAYER) }, _>(|arena, rest| run(LARGE_LAYER, arena, rest));
    }
}

impl<'a> Batch<'a> {
    fn new(mut arena: Arena<'a>, layer_len: usize) -> Self {
        Self {
            // Zeroed, since the kernels also work on the padding of a batch.
            offsets: arena.take_one(),
            starts: arena.take_one(),
            levels: arena.take_one_dirty(),
            layers: [(); 2].map(|()| arena.take_dirty(layer_len)),
        }
    }

    #[inline(never)]
    fn answer(
        &mut self,
        field: &Field,
        kernels: &KernelTable,
        words: &[u32],
        queries: &[FieldQuery],
        members: &[u16],
        answers: &mut [FieldAnswer],
    ) {
        let layout = &field.index.layout;
        let sources = &field.index.sources[..];
        let shared = layout.shared_words();
        let stride = layout.source_words();
        let [x, y, z] = &mut *self.offsets;
        for (i, &member) in (0..MAX_BATCH).zip(members) {
            let query = &queries[usize::from(member)];
            let source = &sources[query.source.0 as usize];
            [x[i], y[i], z[i]] = (query.target - source.position).to_array();
            self.starts[i] = (shared + source.slot as usize * stride) as u32;
        }

        let n = members.len().next_multiple_of(BATCH_STEP);
        let inputs = &mut self.layers[0][..COMPACT_FEATURES * n];
        let (starts, levels) = (&self.starts[..n], &mut self.levels[..n]);
        kernels.fields.field_features(
            &layout.map(),
            &x[..n],
            &y[..n],
            &z[..n],
            starts,
            words,
            inputs,
            levels,
        );

        let outputs = if field.hybrid { COMPACT_OUTPUTS } else { 1 };
        let depths = infer(layout, kernels, bytemuck::cast_slice(words), &mut self.layers, n, outputs);
        let (near, far) = if field.hybrid { depths[n..].split_at(n) } else { (depths, depths) };
        for (((&member, &level), &near), &far) in members.iter().zip(&*levels).zip(near).zip(far) {
            answers[usize::from(member)] =
                FieldAnswer::between(level * (1.0 / f32::from(BEYOND_RANGE)), near, far);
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
