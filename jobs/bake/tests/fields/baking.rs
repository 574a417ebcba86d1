//! Quality, reproducibility, shards, resuming and limits.

use std::ops::ControlFlow;

use glam::Vec3;
use throng::Level;
use throng::fields::{FieldError, FieldKind, SourceId};
use throng_bake::fields::*;

use crate::{FIELDS, YARD, quick, sources};

/// Too short to learn much, for tests of the machinery.
fn tiny(kind: FieldKind) -> BakeDef {
    let mut def = quick(kind);
    def.rays = Some(2000);
    def.epochs = Some(2);
    def
}

#[test]
fn every_kind_beats_the_majority_baseline_on_unseen_pairs() {
    for (field, least) in FIELDS.iter().zip([0.75, 0.9, 0.94, 1.0]) {
        let report = report(&YARD, field, &test_pairs(&YARD, field, 10_000, 1).unwrap()).unwrap();
        let score = report.alone.unwrap_or(report.hybrid);
        assert!(score.majority_baseline() < 0.7 && score.accuracy() >= least, "\n{report}");
        // A hybrid mends at least half of the mistakes, and still saves rays.
        assert!(1.0 - report.hybrid.accuracy() <= (1.0 - score.accuracy()) / 2.0, "\n{report}");
        assert!(report.hybrid.ray_rate() < 0.6, "\n{report}");
    }
}

#[test]
fn the_papers_options_learn_too() {
    let mut def = quick(FieldKind::Paper);
    def.mapping = Mapping::Mercator;
    def.position_encoding = PositionEncoding::Hash;
    def.hidden_layers = 4;
    def.shard = (1, 2);
    let field = bake(&YARD, &sources(), &def).unwrap();
    let report = report(&YARD, &field, &test_pairs(&YARD, &field, 10_000, 1).unwrap()).unwrap();
    assert!(report.alone.unwrap().accuracy() > report.rays.majority_baseline() + 0.05, "\n{report}");
}

#[test]
fn bytes_depend_on_the_seed_and_not_on_threads() {
    for &kind in FieldKind::ALL {
        let bytes = |threads, seed| {
            let mut def = tiny(kind);
            def.threads = threads;
            def.seed = seed;
            bake(&YARD, &sources(), &def).unwrap().to_bytes()
        };
        let serial = bytes(1, 7);
        assert!(serial == bytes(3, 7), "{kind}");
        assert_eq!(serial != bytes(1, 8), matches!(kind, FieldKind::Paper | FieldKind::Compact), "{kind}");
    }
}

#[test]
fn merged_shards_equal_one_bake() {
    let shard = |shard, seed| {
        let mut def = tiny(FieldKind::Compact);
        def.shard = shard;
        def.seed = seed;
        throng::fields::Field::from_bytes(&bake(&YARD, &sources(), &def).unwrap().to_bytes()).unwrap()
    };
    // The third shard has no partitions.
    let [first, second, third] = [0, 1, 2].map(|i| shard((i, 3), 0));
    assert_eq!(third.loaded_bytes(), 0);
    assert!(third.merge(&second).unwrap().merge(&first).unwrap().to_bytes() == shard((0, 1), 0).to_bytes());
    assert_eq!(first.merge(&shard((1, 3), 1)).unwrap_err(), FieldError::DifferentBakes);
}

#[test]
fn an_interrupted_bake_leaves_the_old_file_and_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let def = tiny(FieldKind::Compact);
    let out = folder.join("yard.field");
    let run = |def: &BakeDef, stop_at: f64| {
        let mut shares = Vec::new();
        let result = bake_to_file(&YARD, &sources(), def, &out, &mut |share| {
            shares.push(share);
            if share > stop_at { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        (result, shares)
    };
    std::fs::write(&out, "old").unwrap();
    assert!(matches!(run(&def, 0.7).0, Err(BakeError::Stopped)));
    assert_eq!(std::fs::read(&out).unwrap(), b"old");

    let (_, shares) = run(&def, 2.0);
    assert_eq!(shares[0], 0.5, "the first partition is taken whole");
    assert!(shares.is_sorted() && shares[shares.len() - 1] > 0.999);
    assert!(std::fs::read(&out).unwrap() == bake(&YARD, &sources(), &def).unwrap().to_bytes());
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 1);

    // What another seed left behind is not used, and neither is a file cut short.
    let mut other = def.clone();
    other.seed = 1;
    assert!(run(&other, 0.7).0.is_err());
    assert!(run(&def, 0.7).1[0] < 0.1);
    let saved = std::fs::read_dir(folder.join("yard.field.partial")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(&saved, &std::fs::read(&saved).unwrap()[..100]).unwrap();
    assert!(run(&def, 2.0).1[0] < 0.1);
}

#[test]
fn bad_settings_and_sources_are_named() {
    type Change = fn(&mut BakeDef);
    let changes: [(&str, Change); 9] = [
        ("range", |def| def.range = f32::NAN),
        ("partition_size", |def| def.partition_size = 0.0),
        ("resolution", |def| def.resolution = Some(u32::MAX)),
        ("width", |def| def.width = Some(20)),
        ("hidden_layers", |def| def.hidden_layers = 0),
        ("rays", |def| def.rays = Some(0)),
        ("epochs", |def| def.epochs = Some(0)),
        ("threads", |def| def.threads = 1 << 20),
        ("shard", |def| def.shard = (2, 2)),
    ];
    for (name, change) in changes {
        let mut def = tiny(FieldKind::Compact);
        change(&mut def);
        let message = bake(&YARD, &sources(), &def).unwrap_err().to_string();
        assert!(message.starts_with(&format!("`{name}` must be")), "{message}");
    }
    let refusal = |sources: &[Vec3], def| bake(&YARD, sources, &def).unwrap_err().to_string();
    assert!(refusal(&[], BakeDef::default()).contains("`sources`"));
    assert!(refusal(&[Vec3::ZERO, Vec3::NAN], BakeDef::default()).starts_with("source 1 "));
    assert!(refusal(&[Vec3::ONE; 5000], BakeDef::default()).contains("partition_size"));
    let row: Vec<_> = (0..10_000).map(|x| Vec3::X * x as f32).collect();
    assert!(refusal(&row, BakeDef::default().resolution(511)).contains("8 GiB"));
}

#[test]
fn an_empty_level_is_clear() {
    let level = Level::default();
    let field = bake(&level, &sources(), &quick(FieldKind::Exact)).unwrap();
    let score = report(&level, &field, &test_pairs(&level, &field, 500, 1).unwrap()).unwrap().hybrid;
    assert_eq!((score.true_clear, score.rays), (500, 0));
}

#[test]
fn the_picture_shows_the_floor_the_sky_and_a_small_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("depth.png");
    assert!(write_picture(&path, &YARD, &FIELDS[2], SourceId(6)).is_err());
    write_picture(&path, &YARD, &FIELDS[2], SourceId(0)).unwrap();
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width as usize;
    let pixels = bytes.as_chunks::<3>().0;
    // 45 degrees down from 1.6 m is 2.27 m, and 255 x (1 - sqrt(2.27 / 50)) is 200.
    assert_eq!(pixels[255 * width], [200; 3]);
    assert!(pixels[515 * width][0].abs_diff(200) < 12);
    assert_eq!(pixels[0], pixels[260 * width]);
    let errors = &pixels[520 * width..];
    let large = errors.iter().filter(|pixel| pixel[1] < 128).count();
    assert!(large > 0 && large < errors.len() / 10, "{large}");
}
