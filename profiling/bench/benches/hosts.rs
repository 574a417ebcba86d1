//! What it costs to host throng: a snapshot and restore beside `memcpy`, and a frame through the C API and through
//! Bevy beside the same frame in plain Rust. Each pair takes turns, and the interval is at 95%.

use std::ffi::c_void;
use std::hint::black_box;
use std::ptr::{from_mut, null, null_mut};

use bevy_app::{App, TaskPoolOptions, TaskPoolPlugin};
use bevy_throng::{Agent, Body, Path, Perceiver, Target, Throng, ThrongPlugin, Viewer};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use throng::{Serial, Vec3, World};
use throng_bench::run::{mean_and_margin, seconds, size};
use throng_c::ThrongWorld;
use throng_scenes::{Courtyard, SceneOptions, Simulation, builtin};

/// Prints the time of `ours` over that of `plain`.
fn compare(name: &str, mut ours: impl FnMut(), mut plain: impl FnMut()) {
    let turn = |work: &mut dyn FnMut()| seconds(|| (0..size(12, 1)).for_each(|_| work())) / size(12.0, 1.0);
    let round = |_| {
        let times = [turn(&mut ours), turn(&mut plain), turn(&mut plain), turn(&mut ours)];
        [(times[0] + times[3]) / 2.0, (times[1] + times[2]) / 2.0]
    };
    let times: Vec<_> = (0..size(41, 3)).map(round).skip(1).collect();
    let (ratio, margin) =
        mean_and_margin(&times.iter().map(|[ours, plain]| ours / plain).collect::<Vec<_>>());
    let milliseconds = 1e3 * times.iter().map(|[_, plain]| plain).sum::<f64>() / times.len() as f64;
    println!("{name}: {ratio:.3} ± {margin:.3} times {milliseconds:.3} ms");
}

fn rollback(agents: usize) {
    let mut town =
        Simulation::new(builtin("town", &SceneOptions::default().agents(agents)).unwrap()).unwrap();
    (0..24).for_each(|_| town.step(&Serial).unwrap());
    let world = town.world_mut();
    let mut snapshot = world.snapshot().unwrap();
    let [mut live, mut saved] = [1u8, 2].map(|byte| vec![byte; snapshot.state_bytes()]);
    compare(
        &format!(
            "save and restore, {agents} agents, {:.1} MB, over memcpy there and back",
            live.len() as f64 / 1e6
        ),
        || world.save(&mut snapshot).and_then(|()| world.restore(&snapshot)).unwrap(),
        || {
            black_box(&mut saved).copy_from_slice(&live);
            black_box(&mut live).copy_from_slice(&saved);
        },
    );
}

/// A step, then every position and sight event read out.
fn plain_frame(world: &mut World, positions: &mut Vec<Vec3>, events: &mut Vec<throng::SightEvent>) {
    world.step(Courtyard::DT, &Serial).unwrap();
    positions.clear();
    positions.extend(world.positions());
    events.clear();
    events.extend(world.sight_events());
    black_box((positions, events));
}

/// The size and alignment of `ThrongSightEvent`.
type SightEvent = [u64; 3];

// As in throng.h.
#[allow(unsafe_code)]
unsafe extern "C" {
    fn throng_step(
        world: *mut c_void,
        dt: f32,
        executor: *const c_void,
        physics: *const c_void,
        error: *mut c_void,
    ) -> u32;
    fn throng_positions(
        world: *const c_void,
        positions: *mut [f32; 3],
        capacity: usize,
        count: *mut usize,
        error: *mut c_void,
    ) -> u32;
    fn throng_sight_events(
        world: *const c_void,
        events: *mut SightEvent,
        capacity: usize,
        count: *mut usize,
        error: *mut c_void,
    ) -> u32;
    fn throng_state_hash(world: *const c_void) -> u64;
}

#[allow(unsafe_code)]
fn c_api(scene: Courtyard) {
    let mut world = scene.world().unwrap();
    let mut positions = Vec::new();
    let mut events = Vec::new();
    let mut handle = ThrongWorld::from(scene.world().unwrap());
    let handle: *mut c_void = from_mut(&mut handle).cast();
    let agents = world.agent_count();
    let mut c_positions = Vec::with_capacity(agents);
    let mut c_events = Vec::with_capacity(16 * agents);
    // SAFETY: each pointer is to a buffer of the capacity given with it.
    let through_c = || unsafe {
        let mut count = 0;
        let statuses = [
            throng_step(handle, Courtyard::DT, null(), null(), null_mut()),
            throng_positions(handle, c_positions.as_mut_ptr(), agents, &mut count, null_mut()),
            throng_sight_events(handle, c_events.as_mut_ptr(), 16 * agents, &mut count, null_mut()),
        ];
        assert_eq!(statuses, [0; 3]);
    };
    compare(&format!("C API, {agents} agents"), through_c, || {
        plain_frame(&mut world, &mut positions, &mut events)
    });
    // SAFETY: the handle's world is still alive.
    assert_eq!(unsafe { throng_state_hash(handle) }, world.state_hash());
}

/// A whole `App::update` on one thread, with transforms and messages, beside a bare step.
fn bevy(scene: Courtyard) {
    let mut app = App::new();
    let pools = TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(1) };
    app.add_plugins((pools, TimePlugin, ThrongPlugin::new(scene.def())));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    scene.furnish(&mut app.world_mut().resource_mut::<Throng>()).unwrap();
    app.world_mut().spawn((Viewer, Transform::from_translation(Courtyard::VIEWER)));
    app.world_mut().spawn_batch(scene.agents().map(|agent| {
        let parts = (Body::default(), Perceiver::default(), Target::default(), Path(agent.path));
        (Agent { faction: agent.def.faction }, Transform::from_translation(agent.def.position), parts)
    }));
    // The first update only starts the clock.
    app.update();
    let mut world = scene.world().unwrap();
    let name = format!("Bevy, {} agents", world.agent_count());
    compare(&name, || app.update(), || world.step(Courtyard::DT, &Serial).unwrap());
    assert_eq!(app.world().resource::<Throng>().state_hash(), world.state_hash());
}

fn main() {
    size([10_000, 100_000], [100, 200]).into_iter().for_each(rollback);
    let scene = Courtyard { side: size(100, 8) };
    c_api(scene);
    bevy(scene);
}
