//! Trains the compact kind: a coarse feature grid for each source, and one small decoder for the partition.
//!
//! Sources a few metres apart see very different things, so a byte buys more in a source's own grid than in a
//! shared one. The decoder turns the smoothly interpolated features into sharp edges.

use glam::Vec3;
use throng::fields::raw::COMPACT_OUTPUTS;
use throng_kernels::fields::{COMPACT_FEATURES, DirectionMap, Projected, corners};

use super::adam::{Parameters, schedule};
use super::network::{BATCH, Gradient, Network, Workspace};
use super::{BakeError, CASTING, SHARES, Task, shuffle};

const NETWORK_RATE: f32 = 0.006;
const GRID_RATE: f32 = 0.04;
const PASSES_PER_SHARE: usize = 4;
/// The label of a ray that hits nothing: clearly past the range, which is 1.
const MISS: f32 = 1.05;
/// For each output, the quantile of the depth that it learns and its weight in the loss. The median gets the
/// most answers right; the other two bracket it for the hybrid.
const QUANTILES: [(f32, f32); COMPACT_OUTPUTS] = [(0.5, 1.0), (0.04, 0.3), (0.96, 0.3)];
/// The share of rays that are aimed at a place where somebody could stand.
const AIMED_SHARE: f32 = 0.75;
/// The weight in the loss of a wrong answer about such a place, and by how much an answer must be right to cost nothing.
const ANSWER_WEIGHT: f32 = 6.0;
const ANSWER_MARGIN: f32 = 0.03;

/// A training ray. Distances are square roots of shares of the range.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    /// On the map.
    pub place: [f32; 2],
    pub depth: f32,
    /// To the point that it is aimed at, or 0 if there is none.
    pub target: f32,
}

pub(super) struct Source<'a> {
    pub grid: Parameters,
    pub samples: &'a [Sample],
    pub next_sample: usize,
}

impl Source<'_> {
    /// Takes the next batch of rays, and adds its gradients to the grid's and to `gradient`. Returns its loss.
    pub fn pass(
        &mut self,
        map: &DirectionMap,
        network: &Network<'_>,
        space: &mut Workspace,
        gradient: &mut Gradient,
    ) -> f32 {
        let samples = &self.samples[self.next_sample..][..BATCH];
        self.next_sample = (self.next_sample + BATCH) % self.samples.len();
        let taps: [_; BATCH] =
            std::array::from_fn(|i| corners(map.columns, map.rows, samples[i].place[0], samples[i].place[1]));
        let depths: [f32; BATCH] = std::array::from_fn(|i| samples[i].depth);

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
        for ((outputs, deltas), (quantile, weight)) in outputs.iter().zip(&mut *deltas).zip(QUANTILES) {
            for sample in 0..BATCH {
                let error = outputs[sample] - depths[sample];
                deltas[sample] = weight * (f32::from(u8::from(error > 0.0)) - quantile);
                losses[sample] += deltas[sample] * error;
            }
        }
        for (i, &Sample { depth, target, .. }) in samples.iter().enumerate() {
            let side = 1.0f32.copysign(depth - target);
            let shortfall = ANSWER_MARGIN - side * (outputs[0][i] - target);
            let weight = ANSWER_WEIGHT * f32::from(u8::from((target > 0.0) & (shortfall > 0.0)));
            deltas[0][i] -= weight * side;
            losses[i] += weight * shortfall;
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

/// `[source][ray]`, in random order. Some are spread evenly over the map, by the R2 sequence. The others are aimed at
/// places where somebody could stand, which is what a game asks about.
fn samples(task: &Task<'_, '_>, count: usize, rng: &mut fastrand::Rng) -> Result<Vec<Sample>, BakeError> {
    const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
    let map = task.layout.map();
    let aimed = (count as f32 * AIMED_SHARE) as usize;
    let centres: Vec<Vec3> = task.sources.iter().copied().cycle().take(aimed).collect();
    let points = task.probe.standing_points(&centres, map.range, rng);
    let mut order: Vec<usize> = (0..count).collect();
    shuffle(&mut order, rng);

    let mut samples = vec![Sample::default(); count * task.sources.len()];
    task.work.each(samples.chunks_mut(count).zip(task.sources), |(samples, &source)| {
        let mut directions = Vec::with_capacity(count);
        for (sample, &index) in samples.iter_mut().zip(&order) {
            if let Some(&point) = points.get(index) {
                let Projected { u, v, .. } = map.project((point - source).into());
                let target = (point.distance(source) / map.range).sqrt();
                *sample =
                    Sample { place: [u, v], depth: 0.0, target: if target < 1.0 { target } else { 0.0 } };
            } else {
                let [u, v] = STEPS.map(|step| (0.5 + step * index as f64).fract() as f32);
                sample.place = [u * map.columns as f32, v * map.rows as f32];
            }
            directions.push(map.direction(sample.place[0], sample.place[1]).into());
        }
        for (sample, depth) in samples.iter_mut().zip(task.probe.depths(source, &directions, map.range)) {
            sample.depth = depth.map_or(MISS, |depth| (depth / map.range).sqrt());
        }
        task.work.advance(CASTING)
    })?;
    Ok(samples)
}

/// The partition's words.
pub fn train(task: &Task<'_, '_>, mut rng: fastrand::Rng) -> Result<Vec<u32>, BakeError> {
    let map = task.layout.map();
    let (rays, epochs) = task.def.training();
    let rays = rays.next_multiple_of(BATCH);
    let samples = samples(task, rays, &mut rng)?;

    let mut network = Network::new(&task.probe.kernels, task.layout, COMPACT_FEATURES, &mut rng);
    let grid_len = COMPACT_FEATURES * task.layout.source_words();
    let source =
        |samples| Source { grid: Parameters::random(grid_len, 0.01, &mut rng), samples, next_sample: 0 };
    let mut sources: Vec<_> = samples.chunks(rays).map(source).collect();
    let mut gradients = vec![network.gradient(); SHARES];
    let mut spaces = task.workspaces(&network);

    // A share is one source, so each grid has one writer. A round visits every source once.
    let rounds = (epochs * rays).div_ceil(PASSES_PER_SHARE * BATCH);
    let steps = rounds * sources.len().div_ceil(SHARES);
    for round in 0..rounds {
        let rate = schedule(round, rounds);
        for sources in sources.chunks_mut(SHARES) {
            let mut shares: Vec<_> = sources.iter_mut().zip(&mut gradients).collect();
            task.run_shares(&mut shares, &mut spaces, steps, |(source, gradient), space| {
                for _ in 0..PASSES_PER_SHARE {
                    source.pass(&map, &network, space, gradient);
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
