//! The blackboard, through the public API.

mod cover;
mod oracle;
mod schedule;
mod shadows;
mod threats;

use throng::{
    AgentDef, AgentId, Faction, Level, Mesh, Serial, SightBudget, SightDef, TargetDef, Vec3, World, WorldDef,
};

const HIDERS: Faction = Faction(0);
const GUARDS: Faction = Faction(1);
const DT: f32 = 1.0 / 60.0;

/// A world of boxes in which the hiders have one blind lookout, who listens for guards.
struct Yard {
    world: World,
    lookout: AgentId,
}

impl Yard {
    fn new(boxes: &[(Vec3, Vec3)], edit: impl FnOnce(&mut WorldDef)) -> Self {
        let mut def = WorldDef::with_capacity(64);
        def.perception.aware_at = 0.0;
        def.perception.budget = SightBudget::MaxAgeFrames(1);
        edit(&mut def);
        let mut world = World::new(&def).unwrap();
        world.set_level(level_of(boxes));
        world.set_wants_to_see(HIDERS, GUARDS, true).unwrap();
        let lookout = world.spawn(&AgentDef::at(Vec3::Y * 50.0).sight(SightDef::new(0.0, 0.0))).unwrap();
        Self { world, lookout }
    }

    /// A guard whom the hiders will believe to be at `position` after the next frame.
    fn guard(&mut self, position: Vec3) -> AgentId {
        let guard =
            self.world.spawn(&AgentDef::at(position).faction(GUARDS).target(TargetDef::default())).unwrap();
        self.hear(guard, position);
        guard
    }

    fn hear(&mut self, guard: AgentId, position: Vec3) {
        self.world.report_noise(guard, position, 10_000.0).unwrap();
    }

    fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.world.step(DT, &Serial).unwrap());
    }
}

fn level_of(boxes: &[(Vec3, Vec3)]) -> Level {
    let corners =
        boxes.iter().flat_map(|&(min, max)| Mesh::cuboid(min, max).unwrap().corners().collect::<Vec<_>>());
    let corners: Vec<_> = corners.collect();
    if corners.is_empty() { Level::default() } else { Level::new(&Mesh::from_triangles(&corners).unwrap()) }
}

/// Across x = 1.
fn wall(height: f32) -> (Vec3, Vec3) {
    (Vec3::new(0.9, 0.0, -5.0), Vec3::new(1.1, height, 5.0))
}
