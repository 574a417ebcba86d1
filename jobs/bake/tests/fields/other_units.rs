//! A field suits its level as another engine hands it over, and no level that was really changed.

use glam::Vec3;
use throng::fields::{Field, FieldError, FieldKind};
use throng::{Axes, Convention, HostPhysics, Level, Mesh, Piece};
use throng_bake::fields::bake;

use crate::world::{watch, watched_yard};
use crate::{FIELDS, YARD, quick, sources};

fn conventions() -> [Convention; 3] {
    [(Axes::ZUpLeftHanded, 100.0), (Axes::ZUpRightHanded, 39.37), (Axes::YUpLeftHanded, 0.3)]
        .map(|(axes, units)| Convention::new(axes, units).unwrap())
}

/// Rounded to the host's units and back, in the other winding, and cut into three pieces.
fn through(level: &Level, convention: Convention) -> Level {
    let corners: Vec<_> =
        level.triangles().flat_map(|it| it.corners).map(|at| convention.vector_out(at)).collect();
    let triangles: Vec<_> =
        (0..corners.len() as u32).step_by(3).map(|at| [at, at + 2, at + 1]).rev().collect();
    let piece = |triangles| Piece::new(&Mesh::from_host(&corners, triangles, convention).unwrap(), 1);
    let mut other = Level::default();
    other.replace_pieces(&[], triangles.chunks(triangles.len().div_ceil(3)).map(piece).collect()).unwrap();
    other
}

#[test]
fn it_answers_for_the_same_level_in_other_axes_and_units() {
    let field = Field::from_bytes(&FIELDS[3].to_bytes()).unwrap();
    let usual = watch(&mut watched_yard(Some(&field)), HostPhysics::default());
    assert!(usual.1 > 0);
    for convention in conventions() {
        for is_level_first in [true, false] {
            let mut world = watched_yard(Some(&field).filter(|_| !is_level_first));
            world.set_level(through(&YARD, convention));
            if is_level_first {
                world.set_field(field.clone()).unwrap();
            }
            let (events, field_hits) = watch(&mut world, HostPhysics::default());
            assert!(events == usual.0 && field_hits > 0, "{convention:?}");
        }
    }
}

#[test]
fn a_centimetre_on_any_one_corner_is_another_level() {
    let triangles: Vec<_> = YARD.triangles().map(|triangle| triangle.corners).collect();
    for (index, step) in (0..3 * triangles.len()).step_by(5).zip(Vec3::AXES.into_iter().cycle()) {
        let mut changed = triangles.clone();
        changed.as_flattened_mut()[index] += step * 0.01;
        let outcome = FIELDS[3].check_level(&Level::new(&Mesh::from_triangles(&changed).unwrap()));
        assert!(matches!(outcome, Err(FieldError::LevelChanged { .. })), "corner {index}");
    }
}

#[test]
fn dense_ground_far_from_the_origin_is_matched_and_a_bump_in_it_is_not() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut heights: Vec<_> = (0..101 * 101).map(|_| rng.f32()).collect();
    let corner = Vec3::new(3000.1, -40.0, -2000.7);
    let ground = |heights: &[f32]| Level::new(&Mesh::from_height_field(corner, 0.685, 101, heights).unwrap());
    let level = ground(&heights);
    let field = bake(&level, &sources()[..1], &quick(FieldKind::Depth)).unwrap();
    for convention in conventions() {
        assert_eq!(field.check_level(&through(&level, convention)), Ok(()));
    }
    heights[5050] += 0.25;
    assert!(field.check_level(&ground(&heights)).is_err());
}
