//! Batched queries of every kind.

use glam::Vec3;
use throng::fields::{Field, FieldAnswer, FieldError, FieldKind, FieldQuery, PartitionId, SourceId};
use throng::{Backend, KernelTable};
use throng_bake::fields::{bake, test_pairs};

use crate::{FIELDS, YARD, ask, quick, sources};

/// Every kind, guessing and as a hybrid.
fn every_mode() -> impl Iterator<Item = Field> {
    FIELDS.iter().flat_map(|field| {
        [false, true].map(|hybrid| {
            let mut field = field.clone();
            field.set_hybrid(hybrid);
            field
        })
    })
}

#[test]
fn answers_are_the_same_on_every_back_end_and_in_any_batch() {
    for field in every_mode() {
        let queries = test_pairs(&YARD, &field, 1203, 5).unwrap();
        let alone: Vec<_> = queries.iter().map(|&query| ask(&field, &[query])[0]).collect();
        for backend in Backend::available() {
            let mut answers = vec![FieldAnswer::Undecided; queries.len()];
            field.query(&KernelTable::new(backend).unwrap(), &queries, &mut answers).unwrap();
            assert!(answers == alone, "{field:?} on {backend:?}");
        }
    }
}

#[test]
fn a_batch_over_many_partitions_is_grouped_correctly() {
    let posts: Vec<_> =
        (0..600).map(|i| Vec3::new((i % 25) as f32 - 12.3, 1.6, (i / 25) as f32 - 12.3)).collect();
    let mut def = quick(FieldKind::Compact).resolution(3);
    def.partition_size = 1.0;
    def.rays = Some(64);
    def.epochs = Some(1);
    let field = bake(&YARD, &posts, &def).unwrap();
    let queries = test_pairs(&YARD, &field, 2000, 1).unwrap();
    let alone: Vec<_> = queries.iter().map(|&query| ask(&field, &[query])[0]).collect();
    assert_eq!(field.partitions().len(), 600);
    assert!(alone.contains(&FieldAnswer::Clear) && ask(&field, &queries) == alone);
}

#[test]
fn what_a_field_cannot_know_is_undecided() {
    let from = |source, target| FieldQuery { source: SourceId(source), target };
    let unknowable = [
        from(6, Vec3::ONE),
        from(SourceId::NONE.0, Vec3::ONE),
        from(0, Vec3::NAN),
        from(0, Vec3::new(1.0, f32::NEG_INFINITY, 0.0)),
        from(0, Vec3::MAX),
        // Open sky, past the range.
        from(0, Vec3::new(3.0, 80.0, 22.0)),
    ];
    for field in every_mode() {
        assert_eq!(ask(&field, &unknowable), [FieldAnswer::Undecided; 6], "{field:?}");
        assert_eq!(ask(&field, &[from(0, Vec3::new(3.0, -80.0, 22.0))]), [FieldAnswer::Blocked], "{field:?}");
        assert_eq!(ask(&field, &[from(0, sources()[0])]), [FieldAnswer::Clear], "{field:?}");
        assert_eq!(ask(&field, &[]), []);
        let refused = field.query(&KernelTable::best(), &unknowable, &mut []);
        assert_eq!(refused, Err(FieldError::BatchLength { queries: 6, answers: 0 }));
    }
}

#[test]
fn partitions_load_and_unload_separately() {
    for whole in FIELDS.iter() {
        let bytes = whole.to_bytes();
        let queries = test_pairs(&YARD, whole, 300, 5).unwrap();
        let mut read = 0;
        let mut tries = 0;
        let mut field = loop {
            match Field::from_head(&bytes[..read]) {
                Err(FieldError::Truncated { needed, .. }) => (read, tries) = (needed as usize, tries + 1),
                other => break other.unwrap(),
            }
        };
        assert_eq!((tries, field.loaded_bytes()), (3, 0));

        let id = PartitionId(1);
        assert_eq!(field.partition_bounds(id), Some((Vec3::ZERO, Vec3::splat(16.0))));
        assert_eq!(field.partition_range(id), whole.partition_range(id));
        let range = field.partition_range(id).unwrap();
        let part = &bytes[range.start as usize..range.end as usize];
        assert_eq!(
            field.load_partition(PartitionId(0), part),
            Err(FieldError::DamagedPartition(PartitionId(0)))
        );
        assert_eq!(
            field.load_partition(PartitionId(2), part),
            Err(FieldError::NoSuchPartition(PartitionId(2)))
        );
        field.load_partition(id, part).unwrap();
        for ((query, answer), expected) in queries.iter().zip(ask(&field, &queries)).zip(ask(whole, &queries))
        {
            assert_eq!(answer, if query.source.0 % 2 == 0 { expected } else { FieldAnswer::Undecided });
        }
        assert_ne!(field.hash(), whole.hash());
        field.unload_partition(id);
        assert_eq!((field.loaded_bytes(), ask(&field, &queries)), (0, vec![FieldAnswer::Undecided; 300]));
    }
}

#[test]
fn sources_are_found_within_a_millimetre() {
    let mut rng = fastrand::Rng::with_seed(2);
    // Half of them lie on a face of the look-up's cubes.
    let posts: Vec<_> = (0..400)
        .map(|i| Vec3::new((i - 200) as f32 * 0.25 - 0.125 * (i % 2) as f32, rng.f32(), rng.f32()))
        .collect();
    let field = bake(&YARD, &posts, &quick(FieldKind::Depth).resolution(3)).unwrap();
    for (id, &post) in (0..).map(SourceId).zip(&posts) {
        for direction in [Vec3::X, Vec3::NEG_X, Vec3::ONE.normalize()] {
            assert_eq!(field.source_at(post + direction * 0.0009), Some(id));
            assert_eq!(field.source_at(post + direction * 0.0011), None);
        }
    }
    assert_eq!([Vec3::NAN, Vec3::MAX].map(|point| field.source_at(point)), [None; 2]);
}
