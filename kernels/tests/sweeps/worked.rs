//! A capsule of radius 0.5 and height 2, in scenes small enough to work out by hand.

use glam::{Vec3, vec3};
use throng_kernels::sweep::{Impact, Sweep};

use crate::{Triangle, capsule, sweep, tree};

const FLOOR: Triangle = [vec3(-9.0, 0.0, -9.0), vec3(9.0, 0.0, -9.0), vec3(0.0, 0.0, 9.0)];

#[track_caller]
fn assert_impact(impact: Impact, fraction: f32, depth: f32, normal: Vec3) {
    let close = (impact.fraction - fraction).abs() < 1e-4 && (impact.depth - depth).abs() < 1e-4;
    assert!(close && normal.abs_diff_eq(impact.normal.into(), 1e-3), "{impact:?}");
}

#[test]
fn both_sides_of_a_face_stop_a_capsule() {
    let floor = tree(&[FLOOR]);
    let landing = sweep(&floor, capsule(vec3(1.0, 1.0, 0.0), vec3(4.0, -4.0, 0.0)));
    assert_impact(landing, 0.25, 0.0, Vec3::Y);
    assert!(vec3(2.0, 0.0, 0.0).abs_diff_eq(landing.point.into(), 1e-5));
    assert_impact(sweep(&floor, capsule(Vec3::Y * -3.0, Vec3::Y * 2.0)), 0.5, 0.0, Vec3::NEG_Y);
}

#[test]
fn a_triangle_without_area_counts_as_its_edges() {
    let from = vec3(2.0, 0.2, -5.0);
    let to = vec3(2.0, 0.2, 5.0);
    // The lower centre is 0.3 above the line, so it touches from 0.4 away.
    let impact = sweep(&tree(&[[from, to, to]]), capsule(Vec3::ZERO, Vec3::X * 2.0));
    assert_impact(impact, 0.8, 0.0, vec3(-0.8, 0.6, 0.0));
    let impact = sweep(&tree(&[[vec3(2.0, 1.0, 0.3); 3]]), capsule(Vec3::ZERO, Vec3::X * 2.0));
    assert_impact(impact, 0.8, 0.0, vec3(-0.8, 0.0, -0.6));
}

#[test]
fn an_overlap_gives_the_shorter_way_out_whichever_way_the_capsule_moves() {
    let floor = tree(&[FLOOR]);
    assert_impact(sweep(&floor, capsule(Vec3::Y * -0.1, Vec3::Y)), 0.0, 0.1, Vec3::Y);
    assert_impact(sweep(&floor, capsule(Vec3::Y * -0.9, Vec3::ZERO)), 0.0, 0.9, Vec3::Y);
    assert_impact(sweep(&floor, capsule(Vec3::Y * -1.2, Vec3::X)), 0.0, 0.8, Vec3::NEG_Y);
}

#[test]
fn short_parallel_and_masked_moves_miss() {
    let floor = tree(&[FLOOR]);
    assert_eq!(sweep(&floor, capsule(Vec3::Y, Vec3::Y * -0.99)), Impact::NONE);
    assert_eq!(sweep(&floor, capsule(vec3(-20.0, 0.001, 0.0), Vec3::X * 40.0)), Impact::NONE);
    assert_eq!(sweep(&floor, Sweep { layers: 2, ..capsule(Vec3::Y, Vec3::Y * -5.0) }), Impact::NONE);
}

#[test]
fn a_hundred_thousand_copies_of_a_triangle_are_swept() {
    assert_impact(sweep(&tree(&vec![FLOOR; 100_000]), capsule(Vec3::Y, Vec3::Y * -2.0)), 0.5, 0.0, Vec3::Y);
}
