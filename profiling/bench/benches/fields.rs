//! Batched queries of each kind of field, beside the ray batch. The `fields` example has the full comparison.

use std::cell::LazyCell;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use throng::fields::{FieldAnswer, FieldKind, FieldQuery};
use throng::{Blocker, KernelTable, Level, Ray, RayPhysics};
use throng_bake::fields::{BakeDef, bake, test_pairs};
use throng_bench::{fields, levels};

const PAIRS: usize = 16_384;

fn queries(criterion: &mut Criterion) {
    let mesh = levels::town(2_000);
    let kernels = KernelTable::best();
    let level = Level::new(&mesh);
    let sources = fields::sources(&mesh, &level);
    let mut group = criterion.benchmark_group("fields");
    group.throughput(Throughput::Elements(PAIRS as u64));
    for &kind in FieldKind::ALL {
        let baked = LazyCell::new(|| {
            // A network's speed does not depend on how well it is trained.
            let mut def = BakeDef::new(kind);
            def.rays = Some(1024);
            def.epochs = Some(1);
            let field = bake(&level, &sources, &def).expect("valid settings");
            let queries = test_pairs(&level, &field, PAIRS, 1).expect("the baked level");
            (field, queries)
        });
        group.bench_function(kind.name(), |bencher| {
            let (field, queries) = &*baked;
            let mut answers = vec![FieldAnswer::Undecided; PAIRS];
            bencher.iter(|| field.query(&kernels, queries, &mut answers));
        });
        if kind == FieldKind::Depth {
            group.bench_function("ray batch", |bencher| {
                let ray = |query: &FieldQuery| Ray::new(sources[query.source.0 as usize], query.target);
                let (rays, mut blockers): (Vec<_>, _) =
                    (baked.1.iter().map(ray).collect(), vec![Blocker::NONE; PAIRS]);
                bencher.iter(|| {
                    blockers.fill(Blocker::NONE);
                    level.rays(&kernels).any_hits(&rays, &mut blockers);
                });
            });
        }
    }
}

criterion_group!(benches, queries);
criterion_main!(benches);
