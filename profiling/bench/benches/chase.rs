//! The town with every agent chasing one of four players, beside the town that wanders.

use std::error::Error;
use std::sync::Arc;

use throng::{NavMesh, RouteStatus, Serial, Vec3, World};
use throng_bake::nav::{NavBakeDef, bake_nav_mesh};
use throng_bench::run::{percentile, seconds, size};
use throng_profiling::FrameStats;
use throng_scenes::{SceneOptions, Simulation, builtin};

/// Metres a second.
const RUN: f32 = 5.0;

/// The agents nearest to the viewers run across the town, and each of the others follows one of them.
fn start_chase(world: &mut World) -> Result<(), Box<dyn Error>> {
    let mesh = NavMesh::new(&bake_nav_mesh(world.level(), &NavBakeDef::default())?)?;
    println!("{} polygons", mesh.polygons().len());
    world.add_nav_mesh(&mesh)?;
    let mut capacity = world.def().capacity;
    capacity.waypoints = Some(16 * capacity.agents + 8192);
    world.grow(capacity)?;

    let agents = world.agent_ids().to_vec();
    let viewers = world.viewers().to_vec();
    let nearest = |point: &Vec3| {
        let rows = agents.iter().zip(world.positions());
        rows.min_by_key(|(_, feet)| feet.distance(*point).to_bits()).map(|(&agent, _)| agent)
    };
    let players: Vec<_> = viewers.iter().filter_map(nearest).collect();
    for (&player, &goal) in players.iter().zip(viewers.iter().rev()) {
        world.set_speed(player, RUN)?;
        world.set_goal(player, goal)?;
    }
    let mut horde = agents.iter().filter(|agent| !players.contains(agent));
    Ok(horde.try_for_each(|&agent| world.follow(agent, players[agent.slot() % players.len()]))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let town = || Simulation::new(builtin("town", &SceneOptions::default().agents(size(100_000, 200)))?);
    let mut plain = town()?;
    let mut chase = town()?;
    let dt = chase.dt();
    let chase = chase.world_mut();
    start_chase(chase)?;
    let stats = [plain.world_mut(), chase].map(|world| {
        let stats = Arc::new(FrameStats::default());
        world.set_profiler(Some(stats.clone()));
        stats
    });

    let mut frames = [Vec::new(), Vec::new()];
    let mut all_set_out = None;
    // In turns, so that both meet the same noise.
    for _ in 0..size(50, 1) {
        for _ in 0..24 {
            plain.prepare()?;
            frames[0].push(seconds(|| plain.step(&Serial).expect("a frame")));
        }
        for _ in 0..24 {
            frames[1].push(seconds(|| chase.step(dt, &Serial).expect("a frame")));
            chase.overflows(|overflow| panic!("{overflow}"));
        }
        let waits = |&agent| {
            chase
                .route_state(agent)
                .is_ok_and(|route| route.is_some_and(|route| route.status == RouteStatus::Searching))
        };
        all_set_out = all_set_out.or((!chase.agent_ids().iter().any(waits)).then(|| chase.time()));
    }
    println!("all had a route within {all_set_out:.1?} s");
    println!("| town | mean, ms | p50 | p99 | routes' jobs | movement's |\n|---|--:|--:|--:|--:|--:|");
    for ((name, frames), stats) in ["wandering", "chasing"].into_iter().zip(&frames).zip(stats) {
        let mean = 1e3 * frames.iter().sum::<f64>() / frames.len() as f64;
        let [p50, p99] = [50, 99].map(|rank| 1e3 * percentile(frames, rank));
        let jobs = stats.summary().jobs;
        let [routes, movement] = ["routes.", "movement."].map(|stage| {
            jobs.iter()
                .filter(|job| job.name.starts_with(stage))
                .map(|job| 1e3 * job.mean.as_secs_f64())
                .sum::<f64>()
        });
        println!("| {name} | {mean:.2} | {p50:.2} | {p99:.2} | {routes:.2} | {movement:.2} |");
    }
    Ok(())
}
