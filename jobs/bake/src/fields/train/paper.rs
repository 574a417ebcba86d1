//! Trains the network of "Efficient Visibility Approximation for Game AI using Neural Omnidirectional Distance
//! Fields": a direction grid and an encoded position feed an MLP, which regresses distance by squared error.

use glam::Vec3;
use throng_kernels::fields::paper::{self, FEATURES, GRID_LEN};

use super::adam::{Parameters, schedule};
use super::network::{BATCH, Gradient, Network, Workspace};
use super::positions::Positions;
use super::{BakeError, SHARES, Task, below};
use crate::fields::PositionEncoding;

const NETWORK_RATE: f32 = 0.008;
const GRID_RATE: f32 = 0.03;
const WEIGHT_DECAY: f32 = 1e-5;
/// Each sampled direction is tried from this many sources, which share its grid look-up.
const SOURCES_PER_DIRECTION: usize = 4;
const STEP_SAMPLES: usize = SHARES * BATCH;

/// The `2n + 1` directions of a Fibonacci lattice.
pub(super) fn fibonacci_lattice(n: usize) -> Vec<Vec3> {
    let golden = (1.0 + 5f64.sqrt()) / 2.0;
    let direction = |i: i64| {
        let up = 2.0 * i as f64 / (2 * n + 1) as f64;
        let across = (1.0 - up * up).sqrt();
        let longitude = std::f64::consts::TAU * (i as f64 / golden).fract();
        Vec3::new((across * libm::cos(longitude)) as f32, up as f32, (across * libm::sin(longitude)) as f32)
    };
    (-(n as i64)..=n as i64).map(direction).collect()
}

/// Everything that is trained, and what it is trained on.
pub(super) struct Model<'a> {
    pub network: Network<'a>,
    pub grid: Parameters,
    pub positions: Positions,
    /// Each ray's place on the grid.
    pub places: Vec<[f32; 2]>,
    /// `[source][ray]`, as shares of the range.
    pub labels: Vec<f32>,
    /// Turns squared shares of the range into the mean of squared metres.
    pub loss_scale: f32,
}

pub(super) struct Share {
    rng: fastrand::Rng,
    gradient: Gradient,
    /// Each ray that was tried, and the gradient at its grid features.
    rays: Vec<(usize, [f32; FEATURES])>,
    /// The gradient at each source's position code, if those are learned.
    codes: Vec<f32>,
}

impl Model<'_> {
    pub fn share(&self, rng: fastrand::Rng) -> Share {
        let learned = if self.positions.is_learned() { self.positions.codes.len() } else { 0 };
        Share { rng, gradient: self.network.gradient(), rays: Vec::new(), codes: vec![0.0; learned] }
    }

    /// Draws a batch and adds its gradients to the share. Returns its loss.
    pub fn pass(&self, share: &mut Share, space: &mut Workspace) -> f32 {
        let rays = self.places.len();
        let sources = self.labels.len() / self.places.len();
        let code_len = self.positions.codes.len() / sources;
        let mut labels = [0.0; BATCH];
        let mut sampled = [0; BATCH];
        let first_ray = share.rays.len();
        let (directions, positions) = space.inputs().split_at_mut(FEATURES);
        for first in (0..BATCH).step_by(SOURCES_PER_DIRECTION) {
            let ray = below(&mut share.rng, rays);
            share.rays.push((ray, [0.0; FEATURES]));
            for (row, feature) in
                directions.iter_mut().zip(paper::features(&self.grid.values, self.places[ray]))
            {
                row[first..first + SOURCES_PER_DIRECTION].fill(feature);
            }
            for sample in first..first + SOURCES_PER_DIRECTION {
                let source = below(&mut share.rng, sources);
                sampled[sample] = source;
                labels[sample] = self.labels[source * rays + ray];
                for (row, &code) in positions.iter_mut().zip(&self.positions.codes[source * code_len..]) {
                    row[sample] = code;
                }
            }
        }

        self.network.forward(space);
        let (outputs, deltas) = space.outputs();
        let mut loss = 0.0;
        for ((delta, output), label) in deltas[0].iter_mut().zip(outputs[0]).zip(labels) {
            loss += (output - label) * (output - label) * self.loss_scale;
            *delta = 2.0 * (output - label) * self.loss_scale;
        }
        self.network.backward(space, &mut share.gradient);

        let (directions, positions) = space.input_gradients().split_at(FEATURES);
        for (feature, row) in directions.iter().enumerate() {
            for ((_, sums), same_ray) in
                share.rays[first_ray..].iter_mut().zip(row.chunks_exact(SOURCES_PER_DIRECTION))
            {
                sums[feature] = same_ray.iter().sum();
            }
        }
        if self.positions.is_learned() {
            for (feature, row) in positions[..code_len].iter().enumerate() {
                sampled
                    .iter()
                    .zip(row)
                    .for_each(|(source, delta)| share.codes[source * code_len + feature] += delta);
            }
        }
        loss
    }

    /// Moves the shares' gradients to the parameters.
    pub fn gather(&mut self, shares: &mut [Share]) {
        let nodes = self.grid.gradients.as_chunks_mut::<2>().0;
        for share in shares.iter_mut() {
            for (ray, deltas) in share.rays.drain(..) {
                for (taps, [first, second]) in paper::taps(self.places[ray]).zip(deltas.as_chunks::<2>().0) {
                    for (node, weight) in taps {
                        let sum = &mut nodes[node as usize];
                        *sum = [sum[0] + first * weight, sum[1] + second * weight];
                    }
                }
            }
            self.positions.backward(&share.codes);
            share.codes.fill(0.0);
        }
        self.network.gather(shares.iter_mut().map(|share| &mut share.gradient));
    }
}

/// The partition's words.
pub fn train(task: &Task<'_, '_>, mut rng: fastrand::Rng) -> Result<Vec<u32>, BakeError> {
    let layout = task.layout;
    let (rays, epochs) = task.def.training();
    let directions = fibonacci_lattice(rays / 2);
    let in_voxel: Vec<_> =
        task.sources.iter().map(|&source| (source - task.corner) / layout.partition_size).collect();
    let positions = match task.def.position_encoding {
        PositionEncoding::Frequencies => Positions::frequencies(&in_voxel),
        PositionEncoding::Hash => Positions::hashed(&in_voxel, &mut rng),
    };
    let learned = FEATURES + if positions.is_learned() { layout.source_words() } else { 0 };
    let mut model = Model {
        network: Network::new(&task.probe.kernels, layout, learned, &mut rng),
        grid: Parameters::random(GRID_LEN, 1e-4, &mut rng),
        positions,
        places: directions.iter().map(|d| paper::project(d.to_array(), layout.mercator != 0)).collect(),
        labels: task.labels(&directions)?,
        loss_scale: layout.range * layout.range / STEP_SAMPLES as f32,
    };

    let mut shares: Vec<_> = (0..SHARES).map(|_| model.share(rng.fork())).collect();
    let mut spaces = task.workspaces(&model.network);
    let steps = (epochs * model.labels.len()).div_ceil(STEP_SAMPLES);
    for step in 0..steps {
        task.run_shares(&mut shares, &mut spaces, steps, |share, space| _ = model.pass(share, space))?;
        model.gather(&mut shares);
        let rate = schedule(step, steps);
        model.network.step(rate * NETWORK_RATE, WEIGHT_DECAY);
        model.grid.step(rate * GRID_RATE);
        model.positions.table.step(rate * GRID_RATE);
        model.positions.interpolate();
    }
    let parts = [model.network.parameters.values, model.grid.values, model.positions.codes];
    Ok(parts.into_iter().flatten().map(f32::to_bits).collect())
}
