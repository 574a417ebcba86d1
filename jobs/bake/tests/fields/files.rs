//! The file format.

use glam::Vec3;
use throng::fields::{Field, FieldAnswer, FieldError, FieldKind, FieldQuery, PartitionId, SourceId};
use throng::{Level, Mesh};
use throng_bake::fields::{BakeDef, bake, read_field, test_pairs, write_field};
use xxhash_rust::xxh3::xxh3_64;

use crate::{FIELDS, YARD, ask};

const KEPT: [(FieldKind, &[u8]); 4] = [
    (FieldKind::Compact, include_bytes!("../../../tests/data/wall-compact-v1.field")),
    (FieldKind::Depth, include_bytes!("../../../tests/data/wall-depth-v1.field")),
    (FieldKind::Exact, include_bytes!("../../../tests/data/wall-exact-v1.field")),
    (FieldKind::Exact, include_bytes!("../../../tests/data/wall-exact-v2.field")),
];

/// The level of the kept files. Their sources are 1.6 m above x = 0 and x = 20.
fn wall() -> Level {
    Level::new(&Mesh::cuboid(Vec3::new(5.0, 0.0, -4.0), Vec3::new(6.0, 4.0, 4.0)).unwrap())
}

#[test]
fn files_of_each_version_load_and_answer() {
    use FieldAnswer::{Blocked, Clear};
    for (kind, bytes) in KEPT {
        let field = Field::from_bytes(bytes).unwrap();
        assert_eq!((field.kind(), field.check_level(&wall())), (kind, Ok(())));
        let queries = [(0, 3.0), (0, 12.0), (0, -12.0), (1, 12.0), (1, 0.0)]
            .map(|(source, x)| FieldQuery { source: SourceId(source), target: Vec3::new(x, 1.6, 0.0) });
        assert_eq!(ask(&field, &queries), [Clear, Blocked, Clear, Clear, Blocked], "{kind}");
    }
}

#[test]
fn a_round_trip_keeps_every_byte_and_answer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("yard.field");
    for field in FIELDS.iter() {
        write_field(&path, field).unwrap();
        let read = read_field(&path).unwrap();
        let queries = test_pairs(&YARD, field, 300, 1).unwrap();
        assert!(read.to_bytes() == field.to_bytes() && read.hash() == field.hash());
        assert_eq!(ask(&read, &queries), ask(field, &queries));
    }
}

#[test]
fn the_safetensors_crate_reads_them() {
    for (field, name) in FIELDS.iter().zip(["1.positions", "1.grid", "1.depth", "1.bounds"]) {
        let bytes = field.to_bytes();
        let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
        assert_eq!(file.tensor(name).unwrap().shape()[0], 3);
        assert_eq!(file.tensor("sources").unwrap().data(), bytemuck::cast_slice::<_, u8>(&crate::sources()));
        let metadata = safetensors::SafeTensors::read_metadata(&bytes).unwrap().1.metadata().clone().unwrap();
        assert_eq!([&metadata["version"], &metadata["kind"]], ["2", field.kind().name()]);
        assert_eq!(metadata["level_hash"], format!("{:016x}", YARD.hash()));
    }
}

/// Loads a file with the safetensors crate, and saves those of its tensors that `keeps` picks.
fn resaved(bytes: &[u8], with_metadata: bool, keeps: impl Fn(&str) -> bool) -> Vec<u8> {
    let metadata = safetensors::SafeTensors::read_metadata(bytes).unwrap().1.metadata().clone();
    let mut tensors = safetensors::SafeTensors::deserialize(bytes).unwrap().tensors();
    tensors.retain(|(name, _)| keeps(name));
    safetensors::serialize(tensors, metadata.filter(|_| with_metadata)).unwrap()
}

#[test]
fn one_that_the_safetensors_crate_has_saved_again_is_the_same_field() {
    let mut shard = FIELDS[0].clone();
    shard.unload_partition(PartitionId(0));
    let baked = FIELDS.iter().chain([&shard]).map(Field::to_bytes);
    for original in baked.chain(KEPT.map(|(_, bytes)| bytes.to_vec())) {
        for with_metadata in [true, false] {
            let bytes = resaved(&original, with_metadata, |_| true);
            assert!(Field::from_bytes(&bytes).unwrap().to_bytes() == original);
            assert_eq!(Field::from_head(&bytes).unwrap_err(), FieldError::Reordered);
        }
    }
}

#[test]
fn a_reader_that_streams_one_that_was_saved_again_is_told_why_not() {
    for with_metadata in [true, false] {
        let bytes = resaved(KEPT[0].1, with_metadata, |_| true);
        let outcome = (0..3).fold(Field::from_head(&[]), |outcome, _| match outcome {
            Err(FieldError::Truncated { needed, .. }) => Field::from_head(&bytes[..needed as usize]),
            settled => settled,
        });
        assert_eq!(outcome.unwrap_err(), FieldError::Reordered);
    }
}

#[test]
fn damage_to_one_that_was_saved_again_is_found() {
    for (_, original) in KEPT {
        let bytes = resaved(original, true, |_| true);
        for at in 0..bytes.len() {
            assert!(Field::from_bytes(&bytes[..at]).is_err(), "{at}");
            let mut changed = bytes.clone();
            changed[at] ^= 1 << (at % 8);
            // No checksum covers another tool's JSON.
            let read = Field::from_bytes(&changed);
            assert!(
                read.is_err() || (at < header_start(&bytes) && read.unwrap().to_bytes() == original),
                "{at}"
            );
        }
        let partial = Field::from_bytes(&resaved(original, true, |name| !name.starts_with("1.")));
        assert_eq!(partial.unwrap_err(), FieldError::Damaged("one of its tensors is missing"));
        let foreign = Field::from_bytes(&resaved(original, false, |name| name == "sources"));
        assert_eq!(foreign.unwrap_err(), FieldError::NotAField);
    }
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    for (_, bytes) in KEPT {
        for len in 0..bytes.len() {
            assert!(matches!(Field::from_bytes(&bytes[..len]), Err(FieldError::Truncated { .. })), "{len}");
            let mut changed = bytes.to_vec();
            changed[len] ^= 1 << (len % 8);
            assert!(Field::from_bytes(&changed).is_err(), "{len}");
        }
        assert!(matches!(Field::from_bytes(&[bytes, &[0]].concat()), Err(FieldError::Damaged(_))));
    }
    assert_eq!(Field::from_bytes(b"v 0 0 0\nv 1 0 0\n").unwrap_err(), FieldError::NotAField);
}

fn header_start(bytes: &[u8]) -> usize {
    8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize
}

#[test]
fn a_later_version_and_a_changed_level_are_named() {
    let mut bytes = KEPT[2].1.to_vec();
    let version = header_start(&bytes) + 12;
    bytes[version] = 3;
    assert_eq!(Field::from_bytes(&bytes).unwrap_err(), FieldError::Version(3));
    let message = test_pairs(&wall(), &FIELDS[3], 1, 0).unwrap_err().to_string();
    assert!(message.contains("another level"), "{message}");
}

/// Checksums stop accidents, so this mends them after each change, to reach the code behind.
#[test]
fn nonsense_with_good_checksums_never_panics() {
    let mut rng = fastrand::Rng::with_seed(1);
    let queries: Vec<_> = (0..40)
        .map(|i| FieldQuery { source: SourceId(i % 3), target: Vec3::new(i as f32, rng.f32(), -3.0) })
        .collect();
    let mut paper = BakeDef::new(FieldKind::Paper);
    paper.width = Some(16);
    paper.rays = Some(64);
    paper.epochs = Some(1);
    let paper = bake(&wall(), &[Vec3::ZERO, Vec3::X * 20.0], &paper).unwrap().to_bytes();
    let mut accepted = 0;
    for (original, rounds) in KEPT.map(|(_, bytes)| (bytes, 4000)).into_iter().chain([(&paper[..], 200)]) {
        let field = Field::from_bytes(original).unwrap();
        let ranges: Vec<_> = field.partitions().map(|id| field.partition_range(id).unwrap()).collect();
        let head = ranges[0].start as usize;
        for _ in 0..rounds {
            let mut bytes = original.to_vec();
            for _ in 0..rng.u32(1..4) {
                let end = if rng.bool() { head } else { bytes.len() };
                let at = rng.usize(header_start(original) / 4..end / 4) * 4;
                let values = [
                    0,
                    1,
                    2,
                    3,
                    16,
                    128,
                    4096,
                    u32::MAX,
                    f32::NAN.to_bits(),
                    f32::MAX.to_bits(),
                    rng.u32(..),
                ];
                bytes[at..at + 4].copy_from_slice(&rng.choice(values).unwrap().to_le_bytes());
            }
            for (range, at) in ranges.iter().zip([head - 32, head - 16]) {
                let checksum = xxh3_64(&bytes[range.start as usize..range.end as usize]);
                bytes[at..at + 8].copy_from_slice(&checksum.to_le_bytes());
            }
            let checksum = xxh3_64(&bytes[..head - 8]);
            bytes[head - 8..head].copy_from_slice(&checksum.to_le_bytes());
            for field in [Field::from_bytes(&bytes), Field::from_head(&bytes)].into_iter().flatten() {
                assert_eq!(ask(&field, &queries)[2], FieldAnswer::Undecided);
                accepted += 1;
            }
        }
    }
    assert!(accepted > 5000, "{accepted}");
}
