//! The assets of a small game: rolling ground, a wall, and somewhere to walk.

use throng::fields::Field;
use throng::{Mesh, NavMeshDef, Vec3};

/// `side` by `side` squares of a metre, from `corner`.
pub fn terrain(corner: Vec3, side: usize) -> Mesh {
    let heights: Vec<_> = (0..(side + 1) * (side + 1)).map(|index| (index * 7 % 11) as f32 * 0.003).collect();
    Mesh::from_height_field(corner, 1.0, side + 1, &heights).unwrap()
}

/// The same squares.
pub fn walkable(corner: Vec3, side: usize) -> NavMeshDef {
    let mut def = NavMeshDef::default();
    for index in 0..side * side {
        let first = corner + Vec3::new((index % side) as f32, 0.0, (index / side) as f32);
        def.push_polygon(&[Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Z, Vec3::Z].map(|step| first + step), 0);
    }
    def
}

pub fn wall() -> Mesh {
    Mesh::cuboid(Vec3::new(5.0, 0.0, -4.0), Vec3::new(6.0, 4.0, 4.0)).unwrap()
}

/// Baked for the wall alone, from 1.6 m above x = 0 and x = 20.
pub const FIELD: &[u8] = include_bytes!("../data/wall-compact-v1.field");

pub fn field() -> Field {
    Field::from_bytes(FIELD).unwrap()
}
