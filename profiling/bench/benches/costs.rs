//! What one odd thing adds to the frame of a town of 10,000, as a multiple of the plain frame. The `cover` benchmark does
//! the same for cover points.

use std::error::Error;
use std::sync::Arc;

use fastrand::Rng;
use throng::{
    AgentDef, BodyDef, Faction, ObstacleDef, Quat, Ray, Serial, Shape, SightDef, TargetDef, Vec3, World,
};
use throng_bench::run::{percentile, seconds, size};
use throng_profiling::FrameStats;
use throng_scenes::{SceneOptions, Simulation, builtin};

type Outcome = Result<(), Box<dyn Error>>;
type Change = fn(&mut World) -> Outcome;

const CHANGES: [(&str, Change); 7] = [
    ("plain", |_| Ok(())),
    ("one body of radius 8 m", giant),
    ("half see 2 km", far_sight),
    ("half see 2 km, and look for 8 targets", few_in_view),
    ("200 priority targets", priorities),
    ("10,000 still obstacles", props),
    ("1,500 spawn on one point", pile),
];

fn first_position(world: &World) -> Result<Vec3, throng::Error> {
    world.position(world.agent_ids()[world.agent_ids().len() / 2])
}

fn giant(world: &mut World) -> Outcome {
    let giant =
        world.spawn(&AgentDef::at(first_position(world)?).body(BodyDef::default().size(8.0, 16.0)))?;
    Ok(world.set_desired_velocity(giant, Vec3::X)?)
}

fn far_sight(world: &mut World) -> Outcome {
    for agent in world.agent_ids().to_vec() {
        if world.faction(agent)? == Faction(0) {
            world.set_sight(agent, &SightDef::new(2000.0, 120.0))?;
        }
    }
    Ok(())
}

fn few_in_view(world: &mut World) -> Outcome {
    far_sight(world)?;
    world.set_wants_to_see(Faction(0), Faction(1), false)?;
    world.set_wants_to_see(Faction(0), Faction(2), true)?;
    let agents = world.agent_ids().to_vec();
    Ok(agents[..8].iter().try_for_each(|&agent| world.set_faction(agent, Faction(2)))?)
}

fn priorities(world: &mut World) -> Outcome {
    let agents = world.agent_ids().to_vec();
    for &agent in agents.iter().step_by(50) {
        let mut def: TargetDef = world.target(agent)?;
        def.priority = true;
        world.set_target(agent, &def)?;
    }
    Ok(())
}

fn props(world: &mut World) -> Outcome {
    let shape = world.add_shape(Shape::cuboid(Vec3::splat(0.4))?);
    let bounds = world.level().bounds().ok_or("no level")?;
    let mut rng = Rng::with_seed(1);
    while world.obstacle_ids().len() < size(10_000, 200) {
        let above = bounds.min + (bounds.max - bounds.min) * Vec3::new(rng.f32(), 1.1, rng.f32());
        if let Some(hit) = world.level().cast_ray(&Ray::new(above, above.with_y(bounds.min.y - 1.0))) {
            let mut def = ObstacleDef::new(shape, above + Vec3::Y * (0.4 - hit.distance));
            def.rotation = Quat::from_rotation_y(rng.f32() * 6.0);
            world.add_obstacle(&def)?;
        }
    }
    Ok(())
}

fn pile(world: &mut World) -> Outcome {
    let def = AgentDef::at(first_position(world)?).body(BodyDef::default());
    Ok((0..size(1500, 100)).try_for_each(|_| world.spawn(&def).map(drop))?)
}

struct Town {
    simulation: Simulation,
    stats: Arc<FrameStats>,
    frames: Vec<f64>,
}

impl Town {
    fn new(change: Change) -> Result<Self, Box<dyn Error>> {
        let mut scene = builtin("town", &SceneOptions::default().agents(size(10_000, 200)))?;
        scene.world.capacity.obstacles = 10_000;
        let mut simulation = Simulation::new(scene)?;
        let world = simulation.world_mut();
        let mut capacity = world.def().capacity;
        capacity.agents += 1500;
        world.grow(capacity)?;
        change(simulation.world_mut())?;
        let stats = Arc::new(FrameStats::default());
        simulation.world_mut().set_profiler(Some(stats.clone()));
        Ok(Self { simulation, stats, frames: Vec::new() })
    }

    fn step(&mut self) -> Outcome {
        self.simulation.prepare()?;
        self.frames.push(seconds(|| self.simulation.step(&Serial).expect("a frame")));
        Ok(())
    }
}

fn main() -> Outcome {
    let mut towns = CHANGES.iter().map(|&(_, change)| Town::new(change)).collect::<Result<Vec<_>, _>>()?;
    // In turns, so that all meet the same noise.
    for _ in 0..size(10, 1) {
        for town in &mut towns {
            (0..size(24, 2)).try_for_each(|_| town.step())?;
        }
    }
    let plain = percentile(&towns[0].frames, 50);
    for ((name, _), town) in CHANGES.iter().zip(&towns) {
        let frame = percentile(&town.frames, 50);
        let jobs = town.stats.summary().jobs.into_iter().map(|job| (job.name, job.mean.as_secs_f64()));
        let large: Vec<_> = jobs
            .filter(|job| job.1 > 0.05 * frame)
            .map(|(name, mean)| format!("{name} {:.2}", mean * 1e3))
            .collect();
        println!("{name}: {:.2} ms, {:.2} times\n  {}", frame * 1e3, frame / plain, large.join(", "));
    }
    Ok(())
}
