//! A horde's queries beside a plain scan of every agent, and beside the step that they follow.

use std::error::Error;
use std::hint::black_box;

use fastrand::Rng;
use throng::{
    AgentDef, BodyDef, Contact, Faction, Filter, Level, Mesh, Neighbour, Ray, Search, Serial, Vec3, World,
    WorldDef,
};
use throng_bench::run::{percentile, seconds, size};

const HORDE: Faction = Faction(0);
const PLAYERS: Faction = Faction(1);
const RADIUS: f32 = 0.3;
/// Metres from a chest to the surface of a body.
const REACH: f32 = 1.5;
const DT: f32 = 1.0 / 60.0;

/// One agent a square metre, of whom the first four are players.
fn horde(agents: u32) -> Result<World, Box<dyn Error>> {
    let side = agents.isqrt() + 1;
    let mut world = World::new(&WorldDef::with_capacity(agents))?;
    world.set_level(Level::new(&Mesh::cuboid(Vec3::new(-20.0, -1.0, -20.0), Vec3::new(400.0, 0.0, 400.0))?));
    let mut rng = Rng::with_seed(1);
    let mut cells: Vec<_> = (0..agents).collect();
    rng.shuffle(&mut cells);
    for (index, cell) in cells.into_iter().enumerate() {
        let feet = Vec3::new((cell % side) as f32, 0.0, (cell / side) as f32);
        let mut def = AgentDef::at(feet).body(BodyDef::default().size(RADIUS, 1.8));
        def.faction = if index < 4 { PLAYERS } else { HORDE };
        let agent = world.spawn(&def)?;
        world.set_desired_velocity(agent, Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 3.0)?;
    }
    Ok(world)
}

/// Prints the median of several runs of `work`, which makes `count` queries.
fn report(name: &str, count: usize, step: f64, mut work: impl FnMut() -> usize) {
    let mut found = 0;
    let times: Vec<_> = (0..size(15, 1)).map(|_| seconds(|| found = black_box(work()))).collect();
    let time = percentile(&times, 50);
    let each = time * 1e9 / count as f64;
    println!("  {name}: {count} at {each:.0} ns, {:.2}% of the step, {found} found", 100.0 * time / step);
}

/// What a game without queries does, on this level floor.
fn scan(world: &World, chest: Vec3) -> usize {
    world
        .positions()
        .filter(|feet| feet.with_y(chest.y).distance_squared(chest) <= (REACH + RADIUS).powi(2))
        .count()
}

fn measure(agents: u32) -> Result<(), Box<dyn Error>> {
    let mut plain = horde(agents)?;
    let mut world = horde(agents)?;
    world.enable_queries()?;
    let mut frames = [Vec::new(), Vec::new()];
    for _ in 0..size(60, 2) {
        for (world, frames) in [&mut plain, &mut world].into_iter().zip(&mut frames) {
            frames.push(seconds(|| world.step(DT, &Serial).expect("a frame")));
        }
    }
    let [step, indexed] = frames.map(|frames| percentile(&frames, 50));
    println!(
        "{agents} agents: a step takes {:.2} ms, and {:.3} times that with queries",
        step * 1e3,
        indexed / step
    );

    let queries = world.queries()?;
    let chests: Vec<_> = world.positions().map(|feet| feet + Vec3::Y).collect();
    let some: Vec<_> = chests.iter().copied().step_by(chests.len() / 100).collect();
    let room = &mut [Neighbour::default(); 32];
    let mut within = |name, chests: &[Vec3], search: &dyn Fn(Vec3) -> Search| {
        let mut total = |&chest: &Vec3| queries.within(&search(chest), room).expect("a search").total();
        report(name, chests.len(), step, || chests.iter().map(&mut total).sum());
    };
    within("each looks for a player in reach", &chests, &|at| {
        Search::sphere(at, REACH).filter(Filter::only(PLAYERS))
    });
    within("a swing", &some, &|at| Search::cone(at, Vec3::X, REACH, 120.0));
    within("all in reach", &some, &|at| Search::sphere(at, REACH));
    report("all in reach, by a plain scan", some.len(), step, || {
        some.iter().map(|&at| scan(&world, at)).sum()
    });

    let nearest = |&at: &Vec3| {
        queries
            .nearest(&Search::sphere(at, f32::INFINITY), &mut [Neighbour::default(); 8])
            .expect("a search")
            .len()
    };
    report("the nearest 8", some.len(), step, || some.iter().map(nearest).sum());
    let hits = |&&at: &&Vec3| {
        let ray = Ray::new(at + Vec3::Y, at + Vec3::new(40.0, -1.0, 30.0));
        queries.cast_ray(&ray, Filter::ALL).expect("a ray").is_some()
    };
    report("a shot of 50 m", some.len(), step, || some.iter().filter(hits).count());
    let contacts = &mut vec![Contact::default(); 3 * chests.len()];
    for (name, filter) in [("the players' contacts", Filter::only(PLAYERS)), ("all contacts", Filter::ALL)] {
        report(name, 1, step, || queries.contacts(filter, Filter::ALL, contacts).expect("contacts").total());
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    size(&[10_000, 100_000][..], &[200]).iter().copied().try_for_each(measure)
}
