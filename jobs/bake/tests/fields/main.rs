//! Baking, storing and querying visibility fields.

mod baking;
mod exact;
mod files;
mod jobs;
mod other_units;
mod paper;
mod queries;
mod world;

use std::sync::LazyLock;

use glam::Vec3;
use throng::fields::{Field, FieldAnswer, FieldKind, FieldQuery};
use throng::{KernelTable, Level, Mesh};
use throng_bake::fields::{BakeDef, bake};

/// A 60 m floor with 25 boxes on it, none of them where the sources stand.
static YARD: LazyLock<Level> = LazyLock::new(|| {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut mesh = Mesh::cuboid(Vec3::new(-30.0, -1.0, -30.0), Vec3::new(30.0, 0.0, 30.0)).unwrap();
    for cell in 0..25 {
        let corner = Vec3::new((cell % 5) as f32 * 12.0 - 28.0, 0.0, (cell / 5) as f32 * 12.0 - 28.0);
        let size = Vec3::new(1.0 + rng.f32() * 4.0, 0.5 + rng.f32() * 4.0, 1.0 + rng.f32() * 4.0);
        mesh.append(&Mesh::cuboid(corner, corner + size).unwrap()).unwrap();
    }
    Level::new(&mesh)
});

/// In two partitions of three, interleaved.
fn sources() -> Vec<Vec3> {
    [(3.0, 2.0), (-7.0, 3.0), (6.0, 13.5), (-10.0, 6.0), (14.5, 5.0), (-5.5, 14.0)]
        .map(|(x, z)| Vec3::new(x, 1.6, z))
        .into()
}

/// Settings that bake in a fraction of a second.
fn quick(kind: FieldKind) -> BakeDef {
    let mut def = BakeDef::new(kind).range(50.0);
    def.threads = 1;
    match kind {
        FieldKind::Paper => (def.width, def.rays, def.epochs) = (Some(32), Some(16_385), Some(16)),
        FieldKind::Compact => (def.rays, def.epochs) = (Some(8192), Some(24)),
        _ => def.resolution = Some(31),
    }
    def
}

/// One field of each kind, baked once.
static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    FieldKind::ALL.iter().map(|&kind| bake(&YARD, &sources(), &quick(kind)).unwrap()).collect()
});

fn ask(field: &Field, queries: &[FieldQuery]) -> Vec<FieldAnswer> {
    let mut answers = vec![FieldAnswer::Clear; queries.len()];
    field.query(&KernelTable::best(), queries, &mut answers).unwrap();
    answers
}
