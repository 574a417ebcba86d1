//! Trains the compact kind: a coarse feature grid for each source, and one small decoder for the partition.
//!
//! Sources a few metres apart see very different things, so a byte buys more in a source's own grid than in a
//! shared one. The decoder turns the smoothly interpolated features into sharp edges.

use glam::Vec3;
use throng::fields::raw::COMPACT_OUTPUTS;
use throng_kernels::fields::{COMPACT_FEATURES, DirectionMap, corners};

use super::adam::{Parameters, schedule};
use super::network::{BATCH, Gradient, Network, Workspace};
use super::{BakeError, SHARES, Task, shuffle};

const NETWORK_RATE: f32 = 0.006;
const GRID_RATE: f32 = 0.04;
const PASSES_PER_SHARE: usize = 4;
/// The label of a ray that hits nothing: clearly past the range, which is 1.
const MISS: f32 = 1.05;
/// For each output, the quantile of the depth that it learns and its weight in the loss. The median gets the
/// most answers right; the other two bracket it for the hybrid.
const QUANTILES: [(f32, f32); COMPACT_OUTPUTS] = [(0.5, 1.0), (0.04, 0.3), (0.96, 0.3)];

/// A training ray's four grid nodes, and their weights.
pub(super) type Taps = [(u32, f32); 4];

pub(super) struct Source<'a> {
    pub grid: Parameters,
    /// For each ray, the square root of its depth as a share of the range.
    pub labels: &'a [f32],
    pub next_ray: usize,
}

impl Source<'_> {
    /// Takes the next batch of rays, and adds its gradients to the grid's and to `gradient`. Returns its loss.
    pub fn pass(
        &mut self,
        taps: &[Taps],
        network: &Network<'_>,
        space: &mut Workspace,
        gradient: &mut Gradient,
    ) -> f32 {
        let rays = self.next_ray..self.next_ray + BATCH;
        self.next_ray = rays.end % taps.len();
        let taps = &taps[rays.clone()];
        let labels = &self.labels[rays];

        let nodes = self.grid.values.as_chunks::<COMPACT_FEATURES>().0;
        let inputs = space.inputs();
        for (sample, taps) in taps.iter().enumerate() {
            let mut features = [0.0; COMPACT_FEATURES];
            taps.iter().for_each(|&(node, weight)| add_scaled(&mut features, nodes[node as usize], weight));
            (0..COMPACT_FEATURES).for_each(|feature| inputs[feature][sample] = features[feature]);
        }

        network.forward(space);
        let (outputs, deltas) = space.outputs();
        let mut losses = [0.0; BATCH];
        for ((outputs, deltas), (quantile, weight)) in outputs.iter().zip(deltas).zip(QUANTILES) {
            for sample in 0..BATCH {
                let error = outputs[sample] - labels[sample];
                deltas[sample] = weight * (f32::from(u8::from(error > 0.0)) - quantile);
                losses[sample] += deltas[sample] * error;
            }
        }
        network.backward(space, gradient);

        let nodes = self.grid.gradients.as_chunks_mut().0;
        let deltas = space.input_gradients();
        for (sample, taps) in taps.iter().enumerate() {
            let delta = std::array::from_fn(|feature| deltas[feature][sample]);
            taps.iter().for_each(|&(node, weight)| add_scaled(&mut nodes[node as usize], delta, weight));
        }
        losses.iter().sum()
    }
}

#[inline(always)]
fn add_scaled(sum: &mut [f32; COMPACT_FEATURES], value: [f32; COMPACT_FEATURES], weight: f32) {
    *sum = std::array::from_fn(|feature| sum[feature] + value[feature] * weight);
}

/// Places spread evenly over the map, by the R2 sequence, in random order.
fn training_places(map: &DirectionMap, count: usize, rng: &mut fastrand::Rng) -> Vec<[f32; 2]> {
    const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
    let place = |i: usize| STEPS.map(|step| (0.5 + step * i as f64).fract() as f32);
    let mut places: Vec<_> =
        (0..count).map(place).map(|[u, v]| [u * map.columns as f32, v * map.rows as f32]).collect();
    shuffle(&mut places, rng);
    places
}

/// The partition's words.
pub fn train(task: &Task<'_, '_>, mut rng: fastrand::Rng) -> Result<Vec<u32>, BakeError> {
    let map = task.layout.map();
    let (rays, epochs) = task.def.training();
    let places = training_places(&map, rays.next_multiple_of(BATCH), &mut rng);
    let directions: Vec<Vec3> = places.iter().map(|&[u, v]| map.direction(u, v).into()).collect();
    let taps: Vec<Taps> = places.iter().map(|&[u, v]| corners(map.columns, map.rows, u, v)).collect();
    let labels = task.labels(&directions, |depth| depth.map_or(MISS, f32::sqrt))?;

    let mut network = Network::new(&task.probe.kernels, task.layout, COMPACT_FEATURES, &mut rng);
    let grid_len = COMPACT_FEATURES * task.layout.source_words();
    let source = |labels| Source { grid: Parameters::random(grid_len, 0.01, &mut rng), labels, next_ray: 0 };
    let mut sources: Vec<_> = labels.chunks(taps.len()).map(source).collect();
    let mut gradients = vec![network.gradient(); SHARES];
    let mut spaces = task.workspaces(&network);

    // A share is one source, so each grid has one writer. A round visits every source once.
    let rounds = (epochs * taps.len()).div_ceil(PASSES_PER_SHARE * BATCH);
    let steps = rounds * sources.len().div_ceil(SHARES);
    for round in 0..rounds {
        let rate = schedule(round, rounds);
        for sources in sources.chunks_mut(SHARES) {
            let mut shares: Vec<_> = sources.iter_mut().zip(&mut gradients).collect();
            task.run_shares(&mut shares, &mut spaces, steps, |(source, gradient), space| {
                for _ in 0..PASSES_PER_SHARE {
                    source.pass(&taps, &network, space, gradient);
                }
                source.grid.step(rate * GRID_RATE);
                source.grid.values.iter_mut().for_each(|value| *value = value.clamp(-1.0, 1.0));
            })?;
            network.gather(gradients.iter_mut());
            network.step(rate * NETWORK_RATE, 0.0);
        }
    }

    let quantise = |node: &[f32; COMPACT_FEATURES]| {
        u32::from_le_bytes(node.map(|value| (value * 127.0).round() as i8 as u8))
    };
    let grids = sources.iter().flat_map(|source| source.grid.values.as_chunks().0).map(quantise);
    Ok(network.parameters.values.iter().map(|value| value.to_bits()).chain(grids).collect())
}
