//! Other engines' axes and units.

use fastrand::Rng;
use throng::{Axes, Convention, Quat, Vec3};

use crate::point;

const AXES: [(Axes, [f32; 3]); 4] = [
    (Axes::YUpRightHanded, [1.0, 2.0, 3.0]),
    (Axes::YUpLeftHanded, [-1.0, 2.0, 3.0]),
    (Axes::ZUpRightHanded, [1.0, 3.0, -2.0]),
    (Axes::ZUpLeftHanded, [1.0, 3.0, 2.0]),
];

#[test]
fn each_convention_maps_as_it_says_and_back() {
    for (axes, expected) in AXES {
        let convention = Convention::new(axes, 100.0).unwrap();
        let given = Vec3::new(100.0, 200.0, 300.0);
        assert_eq!(convention.vector_in(given), expected.into());
        assert_eq!(convention.vector_out(expected.into()), given);
        assert_eq!(convention.size_in(given), Vec3::from(expected).abs());
    }
    assert!(
        Convention::new(Axes::default(), 0.0).is_err() && Convention::new(Axes::default(), f32::NAN).is_err()
    );
}

#[test]
fn turning_and_then_converting_is_converting_and_then_turning() {
    let mut rng = Rng::with_seed(1);
    for (axes, _) in AXES.into_iter().cycle().take(40) {
        let convention = Convention::new(axes, 39.37).unwrap();
        let rotation = Quat::from_scaled_axis(point(&mut rng, 2.0));
        let vector = point(&mut rng, 100.0);
        let turned = convention.rotation_in(rotation) * convention.vector_in(vector);
        assert!(turned.distance(convention.vector_in(rotation * vector)) < 1e-5, "{axes:?}");
        assert_eq!(convention.rotation_out(convention.rotation_in(rotation)), rotation);
    }
}
