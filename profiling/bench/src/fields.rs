//! The workload for visibility fields: one partition of 100 sources.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use throng::{Level, Mesh, Ray, Vec3};

use crate::levels::eyes;

const SOURCES: usize = 100;
const PARTITION_SIZE: f32 = 16.0;

/// 100 eyes in one voxel: the one where a guess is hardest, because it sees closest to half of the level.
pub fn sources(mesh: &Mesh, level: &Level) -> Vec<Vec3> {
    let eyes = eyes(mesh, 40_000, &mut Rng::with_seed(1));
    let mut voxels = BTreeMap::<[i32; 3], Vec<Vec3>>::new();
    for &eye in &eyes {
        voxels
            .entry((eye / PARTITION_SIZE).floor().to_array().map(|side| side as i32))
            .or_default()
            .push(eye);
    }
    let lopsidedness = |voxel: &Vec<Vec3>| {
        let pairs =
            voxel[..SOURCES].iter().cycle().zip(&eyes).filter(|(from, to)| from.distance(**to) < 100.0);
        pairs
            .take(1000)
            .filter(|(from, to)| level.line_of_sight(&Ray::new(**from, **to)))
            .count()
            .abs_diff(500)
    };
    let full = voxels.into_values().filter(|voxel| voxel.len() >= SOURCES);
    full.min_by_key(lopsidedness).expect("a voxel with 100 eyes")[..SOURCES].to_vec()
}

/// Over a million triangles on 200 x 200 m: rolling ground meshed at 40 cm, and 1,000 boulders.
pub fn boulders() -> Mesh {
    const SIDE: usize = 501;
    const SEGMENTS: u32 = 16;
    let ground =
        |x: f32, z: f32| 0.6 * (x * 0.11).sin() * (z * 0.07).cos() + 0.03 * (x * 2.1 + z * 1.3).sin();
    let heights: Vec<f32> =
        (0..SIDE * SIDE).map(|i| ground((i % SIDE) as f32 * 0.4, (i / SIDE) as f32 * 0.4)).collect();
    let mut mesh = Mesh::from_height_field(Vec3::ZERO, 0.4, SIDE, &heights).expect("a valid height field");

    let mut rng = Rng::with_seed(1);
    let corner = |ring: u32, step: u32| ring * SEGMENTS + step % SEGMENTS;
    let faces: Vec<[u32; 3]> = (0..SEGMENTS * SEGMENTS)
        .map(|quad| (quad / SEGMENTS, quad % SEGMENTS))
        .map(|(ring, step)| {
            [corner(ring, step), corner(ring, step + 1), corner(ring + 1, step + 1), corner(ring + 1, step)]
        })
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
        .collect();
    for _ in 0..1000 {
        let x = rng.f32() * 200.0;
        let z = rng.f32() * 200.0;
        let radii = Vec3::new(0.4 + rng.f32(), 0.5 + rng.f32() * 2.5, 0.4 + rng.f32());
        let vertex = |vertex: u32| {
            let (across, up) = ((vertex / SEGMENTS) as f32 * PI / SEGMENTS as f32).sin_cos();
            let (sin, cos) = ((vertex % SEGMENTS) as f32 * TAU / SEGMENTS as f32).sin_cos();
            let rough = across * (0.9 + 0.2 * rng.f32());
            Vec3::new(x, ground(x, z), z) + radii * Vec3::new(cos * rough, up, sin * rough)
        };
        let boulder = Mesh::new((0..(SEGMENTS + 1) * SEGMENTS).map(vertex).collect(), faces.clone());
        boulder.and_then(|boulder| mesh.append(&boulder)).expect("a valid boulder");
    }
    mesh
}
