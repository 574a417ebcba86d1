//! Each agent loops over all targets, casts parry3d rays, and moves with rapier3d's controller.

use parry3d::query::Ray;

use super::{Baseline, LOOK_FRAMES, Npc, Strolls};
use crate::avoidance::DT;
use crate::rapier::{CENTRE, RapierLevel};

/// On one thread, with no LOD. Its agents walk through each other, which saves it time.
pub struct PerAgent {
    strolls: Strolls,
    npcs: Vec<Npc>,
    level: RapierLevel,
    frame: usize,
}

impl PerAgent {
    /// The town for this many agents.
    pub fn new(agents: usize) -> Self {
        let (strolls, npcs, mesh) = Strolls::new(agents);
        Self { strolls, npcs, level: RapierLevel::new(&mesh), frame: 0 }
    }
}

impl Baseline for PerAgent {
    fn prepare(&mut self) {
        self.strolls.keep_walking(&mut self.npcs);
    }

    fn step(&mut self) {
        let mut enemies = Vec::new();
        let shape = self.level.shape();
        for index in (self.frame % LOOK_FRAMES..self.npcs.len()).step_by(LOOK_FRAMES) {
            let npc = self.npcs[index];
            enemies.clear();
            let noticed = |other: &Npc| Some((npc.notices(other.feet, other.faction)?, other.feet));
            enemies.extend(self.npcs.iter().filter_map(noticed));
            self.npcs[index].seen = 0;
            self.npcs[index].see_nearest(&mut enemies, |eye, head| {
                !shape.intersects_local_ray(&Ray::new(eye, head - eye), 1.0)
            });
        }
        for npc in &mut self.npcs {
            let step = npc.wanted_velocity(DT) * DT;
            npc.move_to(self.level.step(npc.feet + CENTRE, [step.x, 0.0, step.y].into(), DT) - CENTRE, DT);
        }
        self.frame += 1;
    }

    fn npcs(&self) -> &[Npc] {
        &self.npcs
    }
}
