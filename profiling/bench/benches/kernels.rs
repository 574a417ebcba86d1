//! How far each kernel is from the CPU's limit on vector operations, in the calls that real frames make.
//!
//! A back end that counts gives each kernel's 8-lane arithmetic; loads, stores and constants are left out. The limit is
//! that count at the rate of a loop of independent additions and multiplications.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use throng::fields::FieldKind;
use throng::{Backend, KernelTable, Serial};
use throng_bench::run::{seconds, size};
use throng_kernels::lanes::{Lanes, Wide};
use throng_scenes::{SceneOptions, Simulation, builtin};

thread_local!(static OPERATIONS: Cell<u64> = const { Cell::new(0) });

#[derive(Clone, Copy)]
struct Counting;

type F = <Wide as Lanes>::Floats;
type I = <Wide as Lanes>::Ints;
type M = <Wide as Lanes>::Flags;

/// Passes each function on to `Wide`, at a cost of `$count` operations.
macro_rules! counted {
    ($count:literal: $([$($name:ident)+] $arguments:tt -> $result:ty;)*) => {
        $($(counted!(@one $count $name $arguments $result);)+)*
    };
    (@one $count:literal $name:ident ($($argument:ident: $type:ty),*) $result:ty) => {
        #[inline(never)]
        fn $name($($argument: $type),*) -> $result {
            OPERATIONS.set(OPERATIONS.get() + $count);
            Wide::$name($($argument),*)
        }
    };
}

impl Lanes for Counting {
    const NAME: &'static str = "counting";
    const WIDTH: usize = 8;
    type Eight = Self;
    type Floats = F;
    type Ints = I;
    type Flags = M;

    counted! { 0:
        [splat_f32](a: f32) -> F;
        [splat_i32](a: i32) -> I;
        [load_f32](from: &[f32]) -> F;
        [load_i32](from: &[i32]) -> I;
        [store_f32](a: F, to: &mut [f32]) -> ();
        [store_i32](a: I, to: &mut [i32]) -> ();
        [to_bits](a: F) -> I;
        [from_bits](a: I) -> F;
    }
    counted! { 1:
        [add_f32 sub_f32 mul_f32 div_f32 min_f32 max_f32](a: F, b: F) -> F;
        [sqrt_f32 floor_f32](a: F) -> F;
        [lt_f32 le_f32 eq_f32](a: F, b: F) -> M;
        [select_f32](flags: M, a: F, b: F) -> F;
        [to_i32](a: F) -> I;
        [to_f32](a: I) -> F;
        [add_i32 sub_i32 mul_i32 and_i32 or_i32 xor_i32 min_i32 max_i32 dot_i16 permute](a: I, b: I) -> I;
        [shl_i32 shr_i32 shr_u32](a: I, bits: u32) -> I;
        [lt_i32 eq_i32](a: I, b: I) -> M;
        [select_i32](flags: M, a: I, b: I) -> I;
        [and_flags or_flags](a: M, b: M) -> M;
        [not_flags](a: M) -> M;
        [flag_bits](a: M) -> u32;
        [compress_store](a: I, bits: u32, to: &mut [i32]) -> ();
    }
    counted! { 3: [dot_i8](sum: I, a: I, b: I) -> I; }
    counted! { 8: [gather](from: &[i32], indices: I) -> I; [gather_quads](from: &[i32], indices: I) -> [I; 4]; }
}

/// 8-lane operations a nanosecond, if the CPU has AVX2.
fn peak_rate() -> Option<f64> {
    #[cfg(target_arch = "x86_64")]
    if Backend::Avx2.is_available() {
        use std::arch::x86_64::{_mm256_add_ps, _mm256_mul_ps, _mm256_set1_ps};
        const TURNS: usize = 1_000_000;
        #[target_feature(enable = "avx2")]
        fn spin() {
            let one = black_box(_mm256_set1_ps(1.0));
            let [mut sums, mut products] = black_box([[one; 7]; 2]);
            for _ in 0..TURNS {
                for chain in 0..7 {
                    sums[chain] = _mm256_add_ps(sums[chain], one);
                    products[chain] = _mm256_mul_ps(products[chain], one);
                }
            }
            black_box([sums, products]);
        }
        #[allow(unsafe_code)]
        // SAFETY: the CPU has AVX2.
        let times = (0..size(2000, 1)).map(|_| seconds(|| unsafe { spin() }));
        return Some(14.0 * TURNS as f64 / times.fold(f64::MAX, f64::min) / 1e9);
    }
    None
}

/// For each kernel that the scene calls, how far `meter` moves inside it in an average frame.
fn meter_kernels(
    scene: &str,
    options: &SceneOptions,
    inner: KernelTable,
    meter: impl Fn() -> u64 + Copy + Send + Sync + 'static,
) -> BTreeMap<&'static str, f64> {
    let frames = size(48, 2);
    let totals = Arc::new(Mutex::new(BTreeMap::new()));
    let mut table = inner.clone();
    let inner = Arc::new(inner);
    for kernel in KernelTable::signatures() {
        let inner = inner.clone();
        let totals = totals.clone();
        let metered = move |params: &[u8], inputs: &[&[u8]], outputs: &mut [&mut [u8]]| {
            let start = meter();
            let count = inner.call_untyped(kernel.name, params, inputs, outputs).expect("a typed call");
            let spent = meter() - start;
            *totals.lock().unwrap().entry(kernel.name).or_insert(0.0) += spent as f64 / f64::from(frames);
            count
        };
        table.replace_untyped(kernel.name, Arc::new(metered)).expect("a name from the table");
    }
    let mut simulation = Simulation::new(builtin(scene, options).expect("a scene")).expect("a scene");
    (0..size(240, 0)).for_each(|_| simulation.step(&Serial).expect("a frame"));
    simulation.world_mut().set_kernels(table);
    (0..frames).for_each(|_| simulation.step(&Serial).expect("a frame"));
    totals.lock().unwrap().clone()
}

fn main() {
    let rate = peak_rate();
    let start = Instant::now();
    let backends: Vec<_> = Backend::available().filter(|&backend| backend != Backend::Scalar).collect();
    let names: Vec<_> = backends.iter().map(|backend| format!("{backend} µs")).collect();
    println!("Peak: {:.1} operations a nanosecond\n", rate.unwrap_or(f64::NAN));
    println!(
        "| kernel | scene | operations a frame | limit µs | {} | avx2 over its limit |",
        names.join(" | ")
    );
    println!("|---|---|--:|--:|{}--:|", "--:|".repeat(names.len()));

    let town = SceneOptions::default().agents(size(10_000, 100));
    let mut scenes = vec![("town", town.clone()), ("town-full", town)];
    let networks = [FieldKind::Compact, FieldKind::Paper]
        .map(|kind| ("hide-and-seek", SceneOptions::default().field(kind)));
    scenes.extend(networks.into_iter().take(size(2, 0)));
    let mut listed = Vec::new();
    for (scene, options) in scenes {
        let counts =
            meter_kernels(scene, &options, KernelTable::from_lanes::<Counting>(), || OPERATIONS.get());
        let time = |&backend| {
            let table = KernelTable::new(backend).expect("an available back end");
            meter_kernels(scene, &options, table, move || start.elapsed().as_nanos() as u64)
        };
        // The back ends take turns, and each kernel keeps its best time.
        let mut times: Vec<_> = backends.iter().map(time).collect();
        for _ in 0..if scene == "town" { size(6, 0) } else { 0 } {
            for (best, again) in times.iter_mut().zip(backends.iter().map(time)) {
                best.iter_mut().for_each(|(kernel, best)| *best = best.min(again[kernel]));
            }
        }
        for (kernel, count) in counts {
            if listed.contains(&kernel) || count == 0.0 {
                continue;
            }
            listed.push(kernel);
            let limit = count / rate.unwrap_or(f64::NAN);
            let avx2 = backends.iter().position(|&backend| backend == Backend::Avx2);
            let distance = avx2.map_or(f64::NAN, |place| times[place][kernel] / limit);
            let cells: Vec<_> = times.iter().map(|times| format!("{:.1}", times[kernel] / 1e3)).collect();
            println!(
                "| `{kernel}` | {scene} | {count:.0} | {:.1} | {} | {distance:.1} |",
                limit / 1e3,
                cells.join(" | ")
            );
        }
    }
    assert!(listed.len() >= 5, "the scenes called only {listed:?}");
}
