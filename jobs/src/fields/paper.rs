//! Queries of the paper kind.
//!
//! A file holds the network as floats. When a partition is loaded, a copy is made for the `field_layer`
//! kernel: each layer's rounded weights, their scales and its biases. The first layer has biases for each source,
//! which take in all that the source's position adds.

use bytemuck::{cast_slice, cast_slice_mut};
use throng_kernels::KernelTable;
use throng_kernels::fields::paper::{self, FEATURES, GRID_LEN, LEVELS};
use throng_kernels::fields::{BATCH_STEP, LAYER_STEPS, LayerParams, TILE_QUERIES};
use throng_kernels::lanes::max;
use throng_runtime::Arena;

use super::groups::for_each_batch;
use super::layout::{Layout, MAX_WIDTH};
use super::{Field, FieldAnswer, FieldKind, FieldQuery};
use crate::base::Scratch;

const BATCH: usize = 32;
const BYTES: usize = 2 * Arena::bytes_for::<f32>(BATCH * MAX_WIDTH);
/// A hybrid doubts a target from `depth / DOUBT` to `depth * DOUBT` away.
const DOUBT: f32 = 1.6;

/// One layer of the copy. Its sizes are padded as the kernel needs, with zeros.
#[derive(Clone, Copy)]
struct Layer {
    inputs: usize,
    outputs: usize,
    bias_sets: usize,
}

impl Layer {
    fn weight_words(self) -> usize {
        self.inputs / 2 * self.outputs
    }

    fn words(self) -> usize {
        self.weight_words() + (1 + self.bias_sets) * self.outputs
    }
}

fn layers(layout: &Layout, sources: usize) -> impl Iterator<Item = Layer> + use<> {
    let width = (layout.width as usize).next_multiple_of(FEATURES);
    let last = layout.hidden_layers as usize;
    (0..=last).map(move |index| Layer {
        inputs: if index == 0 { FEATURES } else { width },
        outputs: if index == last { BATCH_STEP } else { width },
        bias_sets: if index == 0 { sources } else { 1 },
    })
}

/// The length of the copy: 0 for the other kinds.
pub(super) fn copy_words(layout: &Layout, sources: usize) -> usize {
    if layout.kind() == FieldKind::Paper { layers(layout, sources).map(Layer::words).sum() } else { 0 }
}

/// Fills `copy`, which is zeroed, from a partition's stored words.
pub(super) fn write_copy(layout: &Layout, sources: usize, stored: &[u32], mut copy: &mut [u32]) {
    let (mut network, positions) = cast_slice::<_, f32>(stored).split_at(layout.shared_words());
    for (index, (layer, (inputs, outputs))) in layers(layout, sources).zip(layout.dense_layers()).enumerate()
    {
        let (weights, rest) = copy.split_at_mut(layer.weight_words());
        let (rest, later) = rest.split_at_mut(layer.words() - layer.weight_words());
        let (scales, biases) = cast_slice_mut::<_, f32>(rest).split_at_mut(layer.outputs);
        for (output, row) in network.chunks(inputs).take(outputs).enumerate() {
            let (row, of_position) = row.split_at(if index == 0 { FEATURES } else { inputs });
            let largest = row.iter().fold(1e-20, |largest, weight| max(weight.abs(), largest));
            scales[output] = largest / LAYER_STEPS;
            for (input, weight) in row.iter().enumerate() {
                // The file has a level's two features side by side, and `field_levels` gives them apart.
                let input = if index == 0 { input / 2 + input % 2 * LEVELS } else { input };
                let rounded = libm::roundf(weight / scales[output]) as i16 as u16;
                let half = layer.inputs / 2;
                weights[input % half * layer.outputs + output] |= u32::from(rounded) << (input / half * 16);
            }
            for set in 0..layer.bias_sets {
                let terms = of_position.iter().zip(&positions[set * of_position.len()..]);
                biases[set * layer.outputs + output] =
                    terms.fold(network[outputs * inputs + output], |sum, (weight, code)| sum + weight * code);
            }
        }
        network = &network[(inputs + 1) * outputs..];
        copy = later;
    }
}

pub(super) fn answer(
    field: &Field,
    kernels: &KernelTable,
    queries: &[FieldQuery],
    answers: &mut [FieldAnswer],
    mut scratch: Scratch<'_>,
) {
    scratch.with::<BYTES, _>(|mut arena, mut rest| {
        let mut neurons = [(); 2].map(|()| arena.take_dirty(BATCH * MAX_WIDTH));
        for_each_batch(field, queries, answers, BATCH, &mut rest, |partition, queries, members, answers| {
            answer_batch(field, kernels, partition, queries, members, answers, &mut neurons);
        });
    });
}

#[inline(never)]
fn answer_batch(
    field: &Field,
    kernels: &KernelTable,
    partition: usize,
    queries: &[FieldQuery],
    members: &[u16],
    answers: &mut [FieldAnswer],
    neurons: &mut [&mut [f32]; 2],
) {
    let layout = &field.index.layout;
    let words = &*field.words[partition];
    let len = members.len().next_multiple_of(TILE_QUERIES);
    let sources = field.index.positions(partition).len();
    let first_outputs = layers(layout, sources).next().map_or(0, |layer| layer.outputs as u32);

    let mut offsets = [[0.0; 3]; BATCH];
    let mut distances = [0.0; BATCH];
    let mut bias_starts = [0; BATCH];
    for (i, &member) in (0..BATCH).zip(members) {
        let query = &queries[usize::from(member)];
        let source = &field.index.sources[query.source.0 as usize];
        let offset = query.target - source.position;
        let distance = offset.length() / layout.range;
        (offsets[i], distances[i]) =
            if distance.is_finite() { (offset.into(), distance) } else { ([0.0; 3], -1.0) };
        bias_starts[i] = source.slot * first_outputs;
    }
    let mut places = [[0.0; 2]; BATCH];
    for (place, &offset) in places[..len].iter_mut().zip(&offsets) {
        *place = paper::project(offset, layout.mercator != 0);
    }

    let [mut from, mut to] = neurons.each_mut();
    let grid = cast_slice(&words[layout.weight_count()..][..GRID_LEN + 2]);
    kernels.fields.field_levels(
        &paper::GRID,
        places[..len].as_flattened(),
        grid,
        &mut from[..len * FEATURES],
    );
    let mut copy = words.network();
    for (index, layer) in layers(layout, sources).enumerate() {
        let (weights, rest) = copy[..layer.words()].split_at(layer.weight_words());
        let (scales, biases) = cast_slice(rest).split_at(layer.outputs);
        let params = LayerParams {
            inputs: layer.inputs as u32,
            rectify: (index < layout.hidden_layers as usize).into(),
        };
        let (input, output) = (&from[..len * layer.inputs], &mut to[..len * layer.outputs]);
        kernels.fields.field_layer(
            &params,
            cast_slice(weights),
            scales,
            biases,
            &bias_starts[..len],
            input,
            output,
        );
        bias_starts = [0; BATCH];
        copy = &copy[layer.words()..];
        core::mem::swap(&mut from, &mut to);
    }

    let doubt = if field.hybrid { DOUBT } else { 1.0 };
    for ((&member, &distance), &depth) in members.iter().zip(&distances).zip(from.iter().step_by(BATCH_STEP))
    {
        answers[usize::from(member)] = FieldAnswer::between(distance, depth / doubt, depth * doubt);
    }
}
