//! Gradients against central differences.

use glam::Vec3;
use throng::fields::FieldKind;
use throng_kernels::KernelTable;
use throng_kernels::fields::{COMPACT_FEATURES, DirectionMap, paper::GRID_LEN};

use super::adam::Parameters;
use super::network::{BATCH, Network};
use super::positions::Positions;
use super::{compact, paper};
use crate::fields::{BakeDef, PositionEncoding};

/// Checks 40 of the gradients that are not zero, given the loss after nudging one value. The loss has kinks and
/// f32 noise, so they are judged together: the error must be under 2% of their length.
fn assert_agree(name: &str, gradients: &[f32], nudge: f32, mut loss: impl FnMut(usize, f32) -> f32) {
    let touched: Vec<usize> = (0..gradients.len()).filter(|&i| gradients[i] != 0.0).collect();
    assert!(touched.len() >= 40, "{name}");
    let mut error = 0.0;
    let mut length = 0.0;
    for i in (0..40).map(|pick| touched[pick * (touched.len() - 1) / 39]) {
        let difference = (loss(i, nudge) - loss(i, -nudge)) / (2.0 * nudge);
        error += (difference - gradients[i]).powi(2);
        length += difference.powi(2);
    }
    assert!(error.sqrt() < 0.02 * length.sqrt(), "{name}: error {} of {}", error.sqrt(), length.sqrt());
}

#[test]
fn paper_gradients_match_finite_differences() {
    let kernels = KernelTable::best();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut def = BakeDef::new(FieldKind::Paper);
    def.width = Some(32);
    def.hidden_layers = 3;
    def.position_encoding = PositionEncoding::Hash;
    let mut model = paper::Model {
        network: Network::new(&kernels, &def.layout(0).unwrap(), 64, &mut rng),
        grid: Parameters::random(GRID_LEN, 1.0, &mut rng),
        positions: Positions::hashed(
            &[Vec3::splat(0.2), Vec3::new(0.3, 0.1, 0.9), Vec3::splat(0.7)],
            &mut rng,
        ),
        places: (0..10).map(|_| [rng.f32(), rng.f32()]).collect(),
        labels: (0..30).map(|_| rng.f32()).collect(),
        loss_scale: 0.5,
    };
    let mut space = model.network.workspace();
    let mut shares = [model.share(rng.clone())];
    model.pass(&mut shares[0], &mut space);
    model.gather(&mut shares);

    type Part = for<'m> fn(&'m mut paper::Model<'_>) -> &'m mut Parameters;
    let parts: [(&str, f32, Part); 3] = [
        ("network", 1e-3, |model| &mut model.network.parameters),
        ("grid", 3e-3, |model| &mut model.grid),
        ("hash table", 2e-3, |model| &mut model.positions.table),
    ];
    for (name, nudge, part) in parts {
        assert_agree(name, &part(&mut model).gradients.clone(), nudge, |i, nudge| {
            let value = part(&mut model).values[i];
            part(&mut model).values[i] += nudge;
            model.positions.interpolate();
            let loss = model.pass(&mut model.share(rng.clone()), &mut space);
            part(&mut model).values[i] = value;
            loss
        });
    }
}

#[test]
fn compact_gradients_match_finite_differences() {
    let kernels = KernelTable::best();
    let mut rng = fastrand::Rng::with_seed(1);
    let layout = BakeDef::new(FieldKind::Compact).layout(0).unwrap();
    let mut network = Network::new(&kernels, &layout, COMPACT_FEATURES, &mut rng);
    let map = DirectionMap { columns: 4, rows: 3, ..layout.map() };
    let sample = |index| compact::Sample {
        place: [rng.f32() * 4.0, rng.f32() * 3.0],
        depth: rng.f32(),
        target: rng.f32() * (index % 2) as f32,
    };
    let samples: Vec<_> = (0..BATCH).map(sample).collect();
    let mut source =
        compact::Source { grid: Parameters::random(64, 1.0, &mut rng), samples: &samples, next_sample: 0 };
    let mut space = network.workspace();
    let mut gradient = network.gradient();
    source.pass(&map, &network, &mut space, &mut gradient);
    network.gather([&mut gradient].into_iter());

    assert_agree("grid", &source.grid.gradients.clone(), 5e-3, |i, nudge| {
        source.grid.values[i] += nudge;
        let loss = source.pass(&map, &network, &mut space, &mut gradient);
        source.grid.values[i] -= nudge;
        loss
    });
    assert_agree("network", &network.parameters.gradients.clone(), 1e-3, |i, nudge| {
        network.parameters.values[i] += nudge;
        let loss = source.pass(&map, &network, &mut space, &mut gradient);
        network.parameters.values[i] -= nudge;
        loss
    });
}

#[test]
fn the_lattice_is_even_and_follows_its_formula() {
    let lattice = paper::fibonacci_lattice(1000);
    assert_eq!((lattice.len(), lattice[1000]), (2001, Vec3::X));
    // One step on is 222.49 degrees around, and 2 / 2001 up.
    assert!(lattice[1001].abs_diff_eq(Vec3::new(-0.73737, 0.0009995, -0.67549), 1e-5));
    // A cap of half-angle 60 degrees is a quarter of the sphere.
    for axis in [Vec3::X, Vec3::NEG_Y, Vec3::ONE.normalize()] {
        assert!(lattice.iter().filter(|direction| direction.dot(axis) > 0.5).count().abs_diff(500) < 10);
    }
}
