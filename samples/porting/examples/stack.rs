//! Measures the stack that a step takes, by filling it with a pattern. `stack LIMIT` fails above so many KB.
#![allow(unsafe_code)]

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;

use throng::fields::Field;
use throng::{
    AgentDef, Backend, BodyDef, Faction, HostPhysics, KernelTable, Level, Mesh, Scene, Serial, SightDef,
    TargetDef, Vec3, World, WorldDef,
};
use throng_profiling::FrameStats;
use throng_scenes::{BUILTINS, SceneOptions, Simulation, builtin};

const FILLED: usize = 4 << 20;
const PATTERN: u8 = 0xA5;
const FRAMES: usize = 30;

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// Returns the lowest address that it filled.
#[inline(never)]
fn fill() -> usize {
    let bytes = [PATTERN; FILLED];
    black_box(&bytes).as_ptr().expose_provenance()
}

/// The most bytes of stack that `work` used.
#[inline(never)]
fn depth(work: &mut dyn FnMut() -> Outcome<()>) -> Outcome<usize> {
    let lowest = fill();
    black_box(work)()?;
    // SAFETY: the bytes lie in this thread's stack, below every frame that is in use.
    let read = |at: usize| unsafe { std::ptr::with_exposed_provenance::<u8>(at).read_volatile() };
    // The first page lies next to what `fill` itself called.
    Ok(FILLED - (4096..FILLED).find(|&at| read(lowest + at) != PATTERN).unwrap_or(FILLED))
}

fn scene_depth(name: &str, kernels: &KernelTable) -> Outcome<usize> {
    let mut simulation = Simulation::new(builtin(name, &SceneOptions::default().agents(400))?)?;
    let world = simulation.world_mut();
    world.set_kernels(kernels.clone());
    world.set_profiler(Some(Arc::new(FrameStats::new(&Default::default()))));
    world.enable_queries()?;
    depth(&mut || (0..FRAMES).try_for_each(|_| Ok(simulation.step(&Serial)?)))
}

/// A guard watches a pile of bodies through a neural field, on the built-in level or on the host's sweeps.
fn pile_depth(has_host: bool, kernels: &KernelTable) -> Outcome<usize> {
    let level = Level::new(&Mesh::cuboid(Vec3::new(5.0, 0.0, -4.0), Vec3::new(6.0, 4.0, 4.0))?);
    let scene = Scene::new(&level, kernels);
    let host = if has_host { HostPhysics::default().sweeps(&scene) } else { HostPhysics::default() };
    let mut world = World::new(&WorldDef::default())?;
    world.set_kernels(kernels.clone());
    world.set_level(level.clone());
    world.set_field(Field::from_bytes(include_bytes!("../../../jobs/tests/data/wall-compact-v1.field"))?)?;
    world.set_wants_to_see(Faction(0), Faction(0), true)?;
    world.spawn(&AgentDef::at(Vec3::ZERO).sight(SightDef::new(25.0, 360.0)))?;
    let body = AgentDef::at(Vec3::X * 4.5)
        .body(BodyDef::default())
        .sight(SightDef::default())
        .target(TargetDef::default());
    (0..150).try_for_each(|_| world.spawn(&body).map(drop))?;
    // The first of these frames is long, and so grows the world.
    depth(&mut || (0..FRAMES).try_for_each(|_| Ok(world.step_with_physics(0.1, &Serial, host)?)))
}

/// For each back end, the deepest scene and its bytes.
fn measure() -> Outcome<Vec<(&'static str, &'static str, usize)>> {
    let deepest = |kernels: KernelTable| {
        let mut depths =
            vec![("pile", pile_depth(false, &kernels)?), ("host physics", pile_depth(true, &kernels)?)];
        for scene in BUILTINS {
            depths.push((scene.name, scene_depth(scene.name, &kernels)?));
        }
        let (scene, bytes) = depths.into_iter().max_by_key(|&(_, bytes)| bytes).ok_or("no scenes")?;
        Ok((kernels.name(), scene, bytes))
    };
    let tables = Backend::available().flat_map(KernelTable::new);
    let thread = std::thread::Builder::new().stack_size(4 * FILLED);
    let tables: Vec<_> = tables.collect();
    thread.spawn(move || tables.into_iter().map(deepest).collect())?.join().map_err(|_| "a step panicked")?
}

fn check(limit_kb: usize) -> Outcome<()> {
    let depths = measure()?;
    for (backend, scene, bytes) in &depths {
        println!("{backend}: {:.1} KB, in {scene}", *bytes as f64 / 1024.0);
    }
    let fits = depths.iter().all(|&(.., bytes)| (4096..=limit_kb * 1024).contains(&bytes));
    if fits { Ok(()) } else { Err(format!("a step must take from 4 to {limit_kb} KB of stack").into()) }
}

fn main() -> Outcome<()> {
    check(std::env::args().nth(1).map_or(Ok(FILLED / 1024), |limit| limit.parse())?)
}

#[test]
fn a_step_leaves_a_quarter_of_a_64_kb_fiber_to_the_host() {
    check(48).unwrap();
}
