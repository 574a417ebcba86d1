//! The paper's network runs in 16 bits. Here its file's floats are run in f64.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3};
use throng::fields::{FieldAnswer, FieldKind, FieldQuery, SourceId};
use throng_bake::fields::bake;

use crate::{YARD, ask, quick, sources};

/// What rounding may move a depth by, as a share of the range: the step of an 8-bit depth map.
const TOLERANCE: f64 = 1.0 / 255.0;

/// Two from each level, interpolated. Longitude wraps.
fn features(grid: &[f64], direction: DVec3) -> Vec<f64> {
    let (u, v) = (direction.z.atan2(direction.x) / TAU + 0.5, direction.y.asin() / PI + 0.5);
    let mut rest = grid;
    let mut features = Vec::new();
    for (columns, rows) in (1..=16).map(|level| (16 * level, 8 * level)) {
        let level = rest.split_off(..2 * columns * rows).unwrap();
        let (x, y) = (u * columns as f64, v * (rows - 1) as f64);
        let tent = |node: usize, at: f64| 1.0 - (node as f64 - at).abs();
        for feature in 0..2 {
            let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| (x as usize + dx, y as usize + dy));
            let term = |(i, j)| tent(i, x) * tent(j, y) * level[2 * (j * columns + i % columns) + feature];
            features.push(corners.into_iter().map(term).sum());
        }
    }
    features
}

fn run(mut weights: &[f64], mut neurons: Vec<f64>, width: usize, hidden_layers: u32) -> f64 {
    for layer in 0..=hidden_layers {
        let (outputs, floor) = if layer < hidden_layers { (width, 0.0) } else { (1, f64::MIN) };
        let rows = weights.split_off(..outputs * neurons.len()).unwrap().chunks(neurons.len());
        let biases = weights.split_off(..outputs).unwrap();
        let dot = |row: &[f64]| row.iter().zip(&neurons).map(|(weight, input)| weight * input).sum::<f64>();
        neurons = rows.zip(biases).map(|(row, bias)| (dot(row) + bias).max(floor)).collect();
    }
    assert!(weights.is_empty());
    neurons[0]
}

#[test]
fn its_depths_are_those_of_the_stored_floats() {
    let sources = [0, 2, 4].map(|index| sources()[index]);
    for (width, hidden_layers) in [(16, 1), (48, 4), (128, 2)] {
        let mut def = quick(FieldKind::Paper);
        (def.width, def.hidden_layers) = (Some(width), hidden_layers);
        (def.rays, def.epochs) = (Some(4097), Some(4));
        let field = bake(&YARD, &sources, &def).unwrap();
        let bytes = field.to_bytes();
        let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
        let [weights, grid, positions] = ["0.weights", "0.grid", "0.positions"].map(|name| {
            let floats: Vec<f32> = bytemuck::pod_collect_to_vec(file.tensor(name).unwrap().data());
            floats.into_iter().map(f64::from).collect::<Vec<_>>()
        });

        let mut rng = fastrand::Rng::with_seed(width.into());
        let (mut queries, mut expected) = (Vec::new(), Vec::new());
        for _ in 0..500 {
            let source = rng.usize(..sources.len());
            let direction = (DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5).normalize();
            let position = positions.chunks(positions.len() / sources.len()).nth(source).unwrap();
            let inputs = [&features(&grid, direction), position].concat();
            let depth = run(&weights, inputs, width as usize, hidden_layers);
            for (share, answer) in
                [(depth - TOLERANCE, FieldAnswer::Clear), (depth + TOLERANCE, FieldAnswer::Blocked)]
            {
                if (0.01..0.99).contains(&share) {
                    let offset: Vec3 = (direction * share).as_vec3() * def.range;
                    queries.push(FieldQuery {
                        source: SourceId(source as u32),
                        target: sources[source] + offset,
                    });
                    expected.push(answer);
                }
            }
        }
        assert!(queries.len() > 200, "{}", queries.len());
        assert_eq!(ask(&field, &queries), expected, "{width} x {hidden_layers}");
    }
}
