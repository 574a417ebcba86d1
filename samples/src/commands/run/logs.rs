//! The CSV files that `run` writes as it goes. They hold only numbers and fixed words.

use std::io::Write;

use throng::World;
use throng_scenes::Simulation;

use crate::output::OutputFile;

/// `--trace`. Numbers are written in full, so that they read back to the simulated bits.
pub struct Trace(OutputFile);

impl Trace {
    pub fn new(mut file: OutputFile) -> anyhow::Result<Self> {
        file.write(|out| writeln!(out, "frame,agent,x,y,z,radius,height"))?;
        Ok(Self(file))
    }

    pub fn record(&mut self, frame: u64, simulation: &Simulation) -> anyhow::Result<()> {
        let world = simulation.world();
        self.0.write(|out| {
            for (number, &agent) in simulation.agents().iter().enumerate() {
                let Ok(feet) = world.position(agent) else { continue };
                let (radius, height) =
                    world.body(agent).map_or((0.0, 0.0), |body| (body.radius, body.height));
                writeln!(out, "{frame},{number},{},{},{},{radius},{height}", feet.x, feet.y, feet.z)?;
            }
            Ok(())
        })
    }

    pub fn finish(self) -> anyhow::Result<()> {
        self.0.finish()
    }
}

/// `--movement-events`.
pub struct MovementLog(OutputFile);

impl MovementLog {
    pub fn new(mut file: OutputFile) -> anyhow::Result<Self> {
        file.write(|out| writeln!(out, "frame,event,agent"))?;
        Ok(Self(file))
    }

    pub fn record(&mut self, frame: u64, world: &World) -> anyhow::Result<()> {
        let mut events = world.movement_events();
        self.0.write(|out| {
            events.try_for_each(|event| writeln!(out, "{frame},{},{}", event.kind.name(), event.agent.slot()))
        })
    }

    pub fn finish(self) -> anyhow::Result<()> {
        self.0.finish()
    }
}

/// `--events`.
pub struct EventLog(OutputFile);

impl EventLog {
    pub fn new(mut file: OutputFile) -> anyhow::Result<Self> {
        file.write(|out| writeln!(out, "frame,event,observer,target"))?;
        Ok(Self(file))
    }

    pub fn record(&mut self, frame: u64, world: &World) -> anyhow::Result<()> {
        self.0.write(|out| {
            world.sight_events().try_for_each(|event| {
                writeln!(
                    out,
                    "{frame},{},{},{}",
                    event.kind.name(),
                    event.observer.slot(),
                    event.target.slot()
                )
            })
        })
    }

    pub fn finish(self) -> anyhow::Result<()> {
        self.0.finish()
    }
}
