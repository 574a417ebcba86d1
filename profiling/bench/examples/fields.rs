//! Compares the four kinds of visibility field with rays, and prints the tables of docs/fields.md.
//!
//! `fields bake FOLDER [LEVEL or KIND...]` bakes on one thread and scores the result, which takes minutes.
//! `fields time FOLDER [LEVEL or KIND...]` times the fields that it left in the folder.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use throng::fields::{Field, FieldAnswer, FieldKind, FieldQuery};
use throng::{Backend, Blocker, KernelTable, Level, Mesh, Ray, RayPhysics, Vec3};
use throng_bake::fields::{BakeDef, bake, read_field, report, test_pairs, write_field};
use throng_bench::{fields, levels};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TIMED_PAIRS: usize = 32_768;
const BATCH: usize = 512;
const COLD_BATCH: usize = 128;

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [mode, folder, filters @ ..] = &args[..] else {
        return Err("usage: fields bake|time FOLDER [NAME...]".into());
    };
    let chosen = |name: &str, all: &[&str]| {
        filters.iter().any(|f| f == name) || !filters.iter().any(|f| all.contains(&&**f))
    };
    let kind_names: Vec<_> = FieldKind::ALL.iter().map(|kind| kind.name()).collect();
    let kinds: Vec<_> =
        FieldKind::ALL.iter().copied().filter(|kind| chosen(kind.name(), &kind_names)).collect();
    let names = ["nav_test", "pandora", "tdm_yard", "town", "boulders"];
    let mut meshes = levels::levels();
    meshes.extend(chosen("boulders", &names).then(|| ("boulders".into(), fields::boulders())));
    meshes.retain(|(name, _)| names.contains(&&**name) && chosen(name, &names));

    std::fs::create_dir_all(folder)?;
    for (name, mesh) in &meshes {
        let paths: Vec<_> =
            kinds.iter().map(|kind| Path::new(folder).join(format!("{name}-{kind}.field"))).collect();
        let level = Level::new(mesh);
        println!("\n{name}: {} triangles, {} KB", level.triangle_count(), level.bvh_bytes() / 1000);
        if mode == "bake" {
            println!(
                "| kind | KB | bake, CPU s | baseline | accuracy / F1 | hybrid accuracy | hybrid's rays | its wrong answers |"
            );
            let sources = fields::sources(mesh, &level);
            kinds
                .iter()
                .zip(&paths)
                .try_for_each(|(&kind, path)| bake_and_score(&level, &sources, kind, path))?;
        } else {
            time(
                mesh,
                &level,
                &paths.iter().map(|path| read_field(path)).collect::<std::result::Result<Vec<_>, _>>()?,
            )?;
        }
    }
    Ok(())
}

/// This process's CPU time, which other programs do not disturb. Only on Linux.
fn cpu_seconds() -> Option<f64> {
    let nanoseconds: f64 =
        std::fs::read_to_string("/proc/self/schedstat").ok()?.split(' ').next()?.parse().ok()?;
    Some(nanoseconds / 1e9)
}

fn bake_and_score(level: &Level, sources: &[Vec3], kind: FieldKind, path: &Path) -> Result<()> {
    let mut def = BakeDef::new(kind);
    def.threads = 1;
    let wall = Instant::now();
    let cpu = cpu_seconds();
    let field = bake(level, sources, &def)?;
    let seconds = cpu_seconds().zip(cpu).map_or(wall.elapsed().as_secs_f64(), |(end, start)| end - start);
    write_field(path, &field)?;

    let pairs = if kind == FieldKind::Exact { 10_000_000 } else { 200_000 };
    let report = report(level, &field, &test_pairs(level, &field, pairs, 1)?)?;
    let alone = report.alone.unwrap_or(report.hybrid);
    let hybrid = report.hybrid;
    println!(
        "| {kind} | {} | {seconds:.2} | {:.1} | {:.1} / {:.1} | {:.2} | {:.0}% | {} in {pairs} |",
        field.to_bytes().len() / 1000,
        100.0 * alone.majority_baseline(),
        100.0 * alone.accuracy(),
        100.0 * alone.f1(),
        100.0 * hybrid.accuracy(),
        100.0 * hybrid.ray_rate(),
        hybrid.false_clear + hybrid.false_blocked,
    );
    Ok(())
}

type Trace<'a> = Box<dyn Fn(&[Ray], &mut [Blocker]) + 'a>;
/// Answers the queries in a range.
type Method<'a> = Box<dyn FnMut(std::ops::Range<usize>) + 'a>;

fn methods<'a>(
    level: &'a Level,
    fields: &[Field],
    kernels: &'a KernelTable,
    (queries, rays): (&'a [FieldQuery], &'a [Ray]),
) -> Vec<(String, Method<'a>)> {
    let traced = |trace: Trace<'a>| -> Method<'a> {
        let mut blockers = [Blocker::NONE; BATCH];
        Box::new(move |range| {
            let blockers = &mut blockers[..range.len()];
            blockers.fill(Blocker::NONE);
            trace(&rays[range], black_box(blockers));
        })
    };
    let mut methods =
        vec![("ray batch".into(), traced(Box::new(|rays, out| level.rays(kernels).any_hits(rays, out))))];
    for field in fields {
        let alone = field.clone();
        let mut hybrid = field.clone();
        let kind = field.kind();
        let mut answers = [FieldAnswer::Undecided; BATCH];
        if kind != FieldKind::Exact {
            let query = move |range: std::ops::Range<usize>| {
                alone
                    .query(kernels, &queries[range.clone()], black_box(&mut answers[..range.len()]))
                    .expect("equal lengths");
            };
            methods.push((kind.to_string(), Box::new(query)));
        }
        // This is the frame's path, which also finds each ray's source from its position.
        hybrid.set_hybrid(true);
        let trace = move |rays: &[Ray], out: &mut [Blocker]| {
            hybrid.rays(kernels, level, &level.rays(kernels)).expect("the baked level").any_hits(rays, out);
        };
        methods.push((format!("{kind} with rays"), traced(Box::new(trace))));
    }
    methods
}

fn time(mesh: &Mesh, level: &Level, fields: &[Field]) -> Result<()> {
    let queries = test_pairs(level, &fields[0], TIMED_PAIRS, 2)?;
    let sources: Vec<Vec3> = fields[0].sources().collect();
    let ray = |query: &FieldQuery| Ray {
        obstacle_layers: 0,
        ..Ray::new(sources[query.source.0 as usize], query.target)
    };
    let rays: Vec<Ray> = queries.iter().map(ray).collect();

    let best = KernelTable::best();
    let avx2 = KernelTable::new(Backend::Avx2).ok();
    let mut rows = methods(level, fields, &best, (&queries, &rays));
    let mut avx2_rows =
        avx2.as_ref().map_or(Vec::new(), |avx2| methods(level, fields, avx2, (&queries, &rays)));
    #[cfg(feature = "embree")]
    {
        let scene = throng_bench::embree::Scene::new(mesh);
        let rays = &rays;
        let trace = move |range| {
            _ = black_box(
                rays[range as std::ops::Range<usize>].iter().filter(|ray| scene.occluded(ray)).count(),
            )
        };
        rows.push(("Embree rtcOccluded1".into(), Box::new(trace)));
    }
    #[cfg(not(feature = "embree"))]
    let _ = mesh;

    // Rounds are interleaved. A warm time is the least, and a cold one the median.
    let mut warm = vec![[f64::MAX; 3]; rows.len()];
    let mut cold = vec![Vec::new(); rows.len()];
    let mut evictor = vec![0u64; 12 << 20];
    for round in 0..9 {
        for (row, (_, method)) in rows.iter_mut().enumerate() {
            evictor.iter_mut().step_by(8).for_each(|word| *word += 1);
            black_box(&mut evictor);
            // A game would have just written its queries.
            let batch = round * COLD_BATCH..(round + 1) * COLD_BATCH;
            black_box((rays[batch.clone()].to_vec(), queries[batch.clone()].to_vec()));
            cold[row].push(nanoseconds_each(method, batch, COLD_BATCH));
            if round < 2 {
                for _ in 0..3 {
                    let avx2 =
                        avx2_rows.get_mut(row).map(|row| nanoseconds_each(&mut row.1, 0..TIMED_PAIRS, BATCH));
                    let batched = nanoseconds_each(method, 0..TIMED_PAIRS, BATCH);
                    let times = [batched, avx2.unwrap_or(f64::MAX), nanoseconds_each(method, 0..2048, 1)];
                    warm[row] = std::array::from_fn(|column| warm[row][column].min(times[column]));
                }
            }
        }
    }
    println!("| ns a query | warm, {} | warm, avx2 | one at a time | cold |", best.name());
    for (((name, _), warm), cold) in rows.iter().zip(warm).zip(&mut cold) {
        cold.sort_by(f64::total_cmp);
        let [batched, avx2, single] =
            warm.map(|time| if time < f64::MAX { format!("{time:.1}") } else { String::new() });
        println!("| {name} | {batched} | {avx2} | {single} | {:.0} |", cold[cold.len() / 2]);
    }
    Ok(())
}

fn nanoseconds_each(method: &mut Method<'_>, queries: std::ops::Range<usize>, batch: usize) -> f64 {
    let start = Instant::now();
    queries.clone().step_by(batch).for_each(|first| method(first..first + batch));
    start.elapsed().as_secs_f64() * 1e9 / queries.len() as f64
}
