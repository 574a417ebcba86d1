//! What one odd thing adds to the frame of a town of 10,000, as a multiple of the plain frame. The `cover` benchmark does
//! the same for cover points. `agents=N` takes another town.

use std::error::Error;
use std::sync::Arc;

use fastrand::Rng;
use throng::{
    AgentDef, AgentId, BodyDef, Faction, ObstacleDef, Quat, Ray, Serial, Shape, SightDef, TargetDef, Vec3,
    World,
};
use throng_bench::run::{percentile, seconds, size};
use throng_profiling::FrameStats;
use throng_scenes::{SceneOptions, Simulation, builtin};

type Outcome = Result<(), Box<dyn Error>>;
type Change = fn(&mut World) -> Outcome;

/// A name, what is done once, and what is done before every frame.
const CHANGES: [(&str, Change, Change); 14] = [
    ("plain", nothing, nothing),
    ("one body of radius 8 m", giant, nothing),
    ("half see 2 km", far_sight, nothing),
    ("half see 2 km, and look for 8 targets", few_in_view, nothing),
    ("200 priority targets", priorities, nothing),
    ("10,000 still obstacles", props, nothing),
    ("1,500 spawn on one point", pile, nothing),
    ("one sees 10 km all round", watchtower, nothing),
    ("one is 90 km away", stray, nothing),
    ("one runs at 100 m/s", sprinter, nothing),
    ("one platform of 200 m moves", platform, move_platform),
    ("256 viewers", viewers, nothing),
    ("one spawns and despawns in every frame", nothing, come_and_go),
    ("a noise that all hear in every frame", nothing, shout),
];

fn nothing(_: &mut World) -> Outcome {
    Ok(())
}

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

fn watchtower(world: &mut World) -> Outcome {
    let def = AgentDef::at(first_position(world)? - Vec3::Y * 20.0).sight(SightDef::new(9000.0, 360.0));
    Ok(world.spawn(&def).map(drop)?)
}

fn stray(world: &mut World) -> Outcome {
    let def = AgentDef::at(Vec3::X * 90_000.0).body(BodyDef::host_moved()).target(TargetDef::default());
    Ok(world.spawn(&def.sight(SightDef::default())).map(drop)?)
}

fn sprinter(world: &mut World) -> Outcome {
    let start = first_position(world)?;
    let sprinter = world.spawn(&AgentDef::at(start).body(BodyDef::default().speed(100.0)))?;
    Ok(world.set_path(sprinter, &[start + Vec3::X * 60.0, start].repeat(20))?)
}

fn platform(world: &mut World) -> Outcome {
    let shape = world.add_shape(Shape::cuboid(Vec3::new(100.0, 0.2, 100.0))?);
    Ok(world.add_obstacle(&ObstacleDef::new(shape, Vec3::Y * 30.0)).map(drop)?)
}

fn move_platform(world: &mut World) -> Outcome {
    let place = Vec3::new(0.02 * world.frame() as f32, 30.0, 0.0);
    Ok(world.set_obstacle_pose(world.obstacle_ids()[0], place, Quat::IDENTITY)?)
}

/// They stand where the town's own do, so that the tiers stay the same.
fn viewers(world: &mut World) -> Outcome {
    Ok(world.set_viewers(&world.viewers().repeat(64))?)
}

fn come_and_go(world: &mut World) -> Outcome {
    let def = AgentDef::at(first_position(world)? + Vec3::Y * 50.0).body(BodyDef::default());
    let agent = world.spawn(&def.sight(SightDef::default()).target(TargetDef::default()))?;
    Ok(world.despawn(agent)?)
}

fn shout(world: &mut World) -> Outcome {
    Ok(world.report_noise(AgentId::NONE, Vec3::ZERO, 10_000.0)?)
}

struct Town {
    each_frame: Change,
    simulation: Simulation,
    stats: Arc<FrameStats>,
    frames: Vec<f64>,
}

impl Town {
    fn new((_, change, each_frame): (&str, Change, Change)) -> Result<Self, Box<dyn Error>> {
        let agents = std::env::args().find_map(|argument| argument.strip_prefix("agents=").map(str::parse));
        let agents = agents.transpose()?.unwrap_or(size(10_000, 200));
        let mut scene = builtin("town", &SceneOptions::default().agents(agents))?;
        scene.world.capacity.obstacles = 10_000;
        let mut simulation = Simulation::new(scene)?;
        let world = simulation.world_mut();
        let mut capacity = world.def().capacity;
        capacity.agents += 1500;
        world.grow(capacity)?;
        change(simulation.world_mut())?;
        let stats = Arc::new(FrameStats::default());
        simulation.world_mut().set_profiler(Some(stats.clone()));
        Ok(Self { each_frame, simulation, stats, frames: Vec::new() })
    }

    fn step(&mut self) -> Outcome {
        self.simulation.prepare()?;
        (self.each_frame)(self.simulation.world_mut())?;
        self.frames.push(seconds(|| self.simulation.step(&Serial).expect("a frame")));
        Ok(())
    }
}

fn main() -> Outcome {
    let mut towns = CHANGES.into_iter().map(Town::new).collect::<Result<Vec<_>, _>>()?;
    // In turns, so that all meet the same noise.
    for _ in 0..size(10, 1) {
        for town in &mut towns {
            (0..size(24, 2)).try_for_each(|_| town.step())?;
        }
    }
    let plain = percentile(&towns[0].frames, 50);
    for ((name, ..), town) in CHANGES.iter().zip(&towns) {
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
