//! What 10,000 obstacles add to the frame of a town of 10,000, as a multiple of the plain frame.

use std::sync::Arc;

use fastrand::Rng;
use throng::{ObstacleDef, Quat, Ray, Serial, Shape, Vec3};
use throng_bench::run::{percentile, seconds, size};
use throng_profiling::FrameStats;
use throng_scenes::{SceneOptions, Simulation, builtin};

/// A town with crates on its ground, of which `moving` turn.
struct Town {
    simulation: Simulation,
    moving: usize,
    stats: Arc<FrameStats>,
    frames: Vec<f64>,
}

impl Town {
    fn new(crates: usize, moving: usize) -> Result<Self, Box<dyn std::error::Error>> {
        let mut scene = builtin("town", &SceneOptions::default().agents(size(10_000, 200)))?;
        scene.world.capacity.obstacles = crates as u32;
        let mut simulation = Simulation::new(scene)?;
        let world = simulation.world_mut();
        let shape = world.add_shape(Shape::cuboid(Vec3::splat(0.4))?);
        let bounds = world.level().bounds().ok_or("no level")?;
        let mut rng = Rng::with_seed(1);
        while world.obstacle_ids().len() < crates {
            let above = bounds.min + (bounds.max - bounds.min) * Vec3::new(rng.f32(), 1.1, rng.f32());
            let down = Ray::new(above, above.with_y(bounds.min.y - 1.0));
            if let Some(hit) = world.level().cast_ray(&down) {
                let mut def = ObstacleDef::new(shape, above + Vec3::Y * (0.4 - hit.distance));
                def.rotation = Quat::from_rotation_y(rng.f32() * 6.0);
                world.add_obstacle(&def)?;
            }
        }
        let stats = Arc::new(FrameStats::default());
        world.set_profiler(Some(stats.clone()));
        Ok(Self { simulation, moving, stats, frames: Vec::new() })
    }

    fn step(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        let world = self.simulation.world_mut();
        for index in 0..self.moving {
            let id = world.obstacle_ids()[index];
            let def = world.obstacle(id)?;
            world.set_obstacle_pose(id, def.position, def.rotation * Quat::from_rotation_y(0.02))?;
        }
        self.simulation.prepare()?;
        self.frames.push(seconds(|| self.simulation.step(&Serial).expect("a frame")));
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let crates = size(10_000, 200);
    let mut towns = [
        ("plain", Town::new(0, 0)?),
        ("still", Town::new(crates, 0)?),
        ("a hundredth moving", Town::new(crates, crates / 100)?),
        ("all moving", Town::new(crates, crates)?),
    ];
    // In turns, so that all meet the same noise.
    for _ in 0..size(10, 1) {
        for (_, town) in &mut towns {
            (0..size(24, 2)).try_for_each(|_| town.step())?;
        }
    }
    let plain = percentile(&towns[0].1.frames, 50);
    for (name, town) in &towns {
        let frame = percentile(&town.frames, 50);
        let jobs = town.stats.summary().jobs.into_iter().map(|job| (job.name, job.mean.as_secs_f64()));
        let large: Vec<_> = jobs
            .filter(|job| job.1 > 0.03 * frame)
            .map(|(name, mean)| format!("{name} {:.2}", mean * 1e3))
            .collect();
        println!("{name}: {:.2} ms, {:.2} times\n  {}", frame * 1e3, frame / plain, large.join(", "));
    }
    Ok(())
}
