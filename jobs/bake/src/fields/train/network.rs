//! A multilayer perceptron with rectified hidden layers, and its gradients.
//!
//! Every matrix product is the `field_dense` kernel, whose sums have a fixed order, so training
//! gives the same bits on every back end.

use throng::fields::raw::Layout;
use throng_kernels::KernelTable;
use throng_kernels::fields::{BATCH_STEP, DenseParams};

use super::adam::Parameters;

/// Samples in one pass. An odd multiple of 16, so that rows do not collide in the cache.
pub const BATCH: usize = 272;
const ZERO_BIASES: [f32; 256] = [0.0; 256];

#[derive(Clone, Copy)]
struct Layer {
    inputs: usize,
    outputs: usize,
    /// Where it starts among the parameters.
    start: usize,
    /// Where it starts in a [`Gradient`].
    gradient_start: usize,
}

impl Layer {
    fn weights(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    fn biases(&self) -> std::ops::Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }

    fn padded_outputs(&self) -> usize {
        self.outputs.next_multiple_of(BATCH_STEP)
    }

    fn gradient_len(&self) -> usize {
        (self.inputs + 1) * self.padded_outputs()
    }
}

/// Summed over samples. For each layer `[input][padded output]`, with the biases as a last row.
#[derive(Clone)]
pub struct Gradient(Vec<f32>);

/// One thread's buffers. Each is `[neuron][sample]`.
pub struct Workspace {
    /// Each layer's inputs, followed by a row of ones for its biases; then the outputs.
    activations: Vec<Vec<f32>>,
    /// The loss's gradient at one layer's outputs, and at its inputs.
    deltas: [Vec<f32>; 2],
    transposed: Vec<f32>,
    product: Vec<f32>,
}

impl Workspace {
    /// Fill these before a pass.
    pub fn inputs(&mut self) -> &mut [[f32; BATCH]] {
        let rows = self.activations[0].as_chunks_mut().0;
        let count = rows.len() - 1;
        &mut rows[..count]
    }

    /// After a forward pass: the outputs, and where to put the loss's gradient at them.
    pub fn outputs(&mut self) -> (&[[f32; BATCH]], &mut [[f32; BATCH]]) {
        let outputs = &self.activations[self.activations.len() - 1];
        (outputs.as_chunks().0, self.deltas[0].as_chunks_mut().0)
    }

    /// After a backward pass: the loss's gradient at the learned inputs.
    pub fn input_gradients(&self) -> &[[f32; BATCH]] {
        self.deltas[0].as_chunks().0
    }
}

pub struct Network<'a> {
    kernels: &'a KernelTable,
    layers: Vec<Layer>,
    /// How many of the first inputs need gradients.
    learned_inputs: usize,
    /// As a field stores them.
    pub parameters: Parameters,
    /// The weights as `[input][output]`, at the same offsets.
    transposed: Vec<f32>,
}

impl<'a> Network<'a> {
    pub fn new(
        kernels: &'a KernelTable,
        layout: &Layout,
        learned_inputs: usize,
        rng: &mut fastrand::Rng,
    ) -> Self {
        let mut layers = Vec::new();
        let mut values = Vec::new();
        let mut gradient_start = 0;
        for (inputs, outputs) in layout.dense_layers() {
            let layer = Layer { inputs, outputs, start: values.len(), gradient_start };
            let spread = (3.0 / inputs as f32).sqrt();
            values.extend(Parameters::random(inputs * outputs, spread, rng).values);
            values.extend((0..outputs).map(|_| 0.1));
            gradient_start += layer.gradient_len();
            layers.push(layer);
        }
        let transposed = values.clone();
        let parameters = Parameters::new(values);
        let mut network = Self { kernels, layers, learned_inputs, parameters, transposed };
        network.transpose_weights();
        network
    }

    pub fn gradient(&self) -> Gradient {
        Gradient(vec![0.0; self.layers.iter().map(Layer::gradient_len).sum()])
    }

    pub fn workspace(&self) -> Workspace {
        let last = self.layers[self.layers.len() - 1];
        let rows = self.layers.iter().map(|layer| layer.inputs + 1).chain([last.outputs]);
        let widest = self.layers.iter().map(|l| l.inputs.max(l.padded_outputs())).max().unwrap_or(0);
        let buffer = || vec![0.0; widest * BATCH];
        Workspace {
            activations: rows.map(|rows| vec![1.0; rows * BATCH]).collect(),
            deltas: [buffer(), buffer()],
            transposed: buffer(),
            product: buffer(),
        }
    }

    pub fn forward(&self, space: &mut Workspace) {
        let values = &self.parameters.values;
        for (index, layer) in self.layers.iter().enumerate() {
            let (before, after) = space.activations.split_at_mut(index + 1);
            self.kernels.fields.field_dense(
                &DenseParams::new(layer.inputs, BATCH, index + 1 < self.layers.len()),
                &values[layer.weights()],
                &values[layer.biases()],
                &before[index][..layer.inputs * BATCH],
                &mut after[0][..layer.outputs * BATCH],
            );
        }
    }

    /// Adds this batch's share to `gradient`.
    pub fn backward(&self, space: &mut Workspace, gradient: &mut Gradient) {
        for (index, layer) in self.layers.iter().enumerate().rev() {
            let inputs = &space.activations[index];
            let padded = layer.padded_outputs();
            let [delta, next] = &mut space.deltas;
            let delta = &delta[..layer.outputs * BATCH];

            // The padding holds stale numbers, whose columns of the product are never read.
            let transposed = &mut space.transposed[..BATCH * padded];
            transpose(delta, BATCH, transposed, padded);
            let product = &mut space.product[..layer.gradient_len()];
            self.multiply(inputs, transposed, padded, product);
            add(&mut gradient.0[layer.gradient_start..], product);

            let rows = if index == 0 { self.learned_inputs } else { layer.inputs };
            let next = &mut next[..rows * BATCH];
            self.multiply(&self.transposed[layer.start..][..rows * layer.outputs], delta, BATCH, next);
            if index > 0 {
                for (delta, &input) in next.iter_mut().zip(inputs) {
                    *delta = if input > 0.0 { *delta } else { 0.0 };
                }
            }
            space.deltas.swap(0, 1);
        }
    }

    /// `right` and `product` have `columns` columns.
    fn multiply(&self, left: &[f32], right: &[f32], columns: usize, product: &mut [f32]) {
        let params = DenseParams::new(right.len() / columns, columns, false);
        self.kernels.fields.field_dense(
            &params,
            left,
            &ZERO_BIASES[..product.len() / columns],
            right,
            product,
        );
    }

    /// Moves the shares' sum into the parameters' gradients, in order, and clears the shares.
    pub fn gather<'g>(&mut self, mut shares: impl Iterator<Item = &'g mut Gradient>) {
        let Some(Gradient(sum)) = shares.next() else { return };
        for share in shares {
            add(sum, &share.0);
            share.0.fill(0.0);
        }
        for layer in &self.layers {
            let mut rows = sum[layer.gradient_start..].chunks_exact(layer.padded_outputs());
            let gradients = &mut self.parameters.gradients;
            for (input, row) in rows.by_ref().take(layer.inputs).enumerate() {
                for (output, &value) in row[..layer.outputs].iter().enumerate() {
                    gradients[layer.start + output * layer.inputs + input] = value;
                }
            }
            let biases = rows.next().unwrap_or_default();
            gradients[layer.biases()].copy_from_slice(&biases[..layer.outputs]);
        }
        sum.fill(0.0);
    }

    /// One step of Adam on the gathered gradients, plus `decay` times each value.
    pub fn step(&mut self, rate: f32, decay: f32) {
        let Parameters { values, gradients, .. } = &mut self.parameters;
        gradients.iter_mut().zip(values).for_each(|(gradient, value)| *gradient += decay * *value);
        self.parameters.step(rate);
        self.transpose_weights();
    }

    fn transpose_weights(&mut self) {
        for layer in &self.layers {
            let from = &self.parameters.values[layer.weights()];
            let to = &mut self.transposed[layer.weights()];
            transpose(from, layer.inputs, to, layer.outputs);
        }
    }
}

fn add(sum: &mut [f32], share: &[f32]) {
    sum.iter_mut().zip(share).for_each(|(sum, share)| *sum += share);
}

/// Rows of `from` are `columns` long, and rows of `to` are `stride` apart.
fn transpose(from: &[f32], columns: usize, to: &mut [f32], stride: usize) {
    let mut fours = from.chunks_exact(4 * columns);
    let mut row = 0;
    for four in &mut fours {
        let [a, b, c, d] = std::array::from_fn(|i| &four[i * columns..][..columns]);
        for (column, to) in (0..columns).zip(to.chunks_exact_mut(stride)) {
            to[row..row + 4].copy_from_slice(&[a[column], b[column], c[column], d[column]]);
        }
        row += 4;
    }
    for (row, values) in (row..).zip(fours.remainder().chunks_exact(columns)) {
        values.iter().zip(to.chunks_exact_mut(stride)).for_each(|(&value, to)| to[row] = value);
    }
}
