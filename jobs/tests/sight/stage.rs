//! A small world of guards who look for thieves.

use throng::{
    AgentDef, AgentId, Faction, Level, Mesh, Serial, SightBudget, SightDef, SightEventKind, TargetDef, Vec3,
    Visibility, World, WorldDef,
};

pub const DT: f32 = 1.0 / 60.0;
pub const GUARDS: Faction = Faction(0);
pub const THIEVES: Faction = Faction(1);
pub const EVERY_FRAME: SightBudget = SightBudget::MaxAgeFrames(1);

pub fn world_with(budget: SightBudget, edit: impl FnOnce(&mut WorldDef)) -> World {
    let mut def = WorldDef::default();
    def.perception.budget = budget;
    edit(&mut def);
    let mut world = World::new(&def).unwrap();
    world.set_wants_to_see(GUARDS, THIEVES, true).unwrap();
    world
}

pub fn world(budget: SightBudget) -> World {
    world_with(budget, |_| {})
}

pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// `metres` from the origin, `degrees` off the +X axis.
pub fn bearing(degrees: f32, metres: f32) -> Vec3 {
    at(degrees.to_radians().cos(), degrees.to_radians().sin()) * metres
}

/// Faces +X.
pub fn guard_with(world: &mut World, position: Vec3, sight: SightDef) -> AgentId {
    world.spawn(&AgentDef::at(position).faction(GUARDS).sight(sight)).unwrap()
}

pub fn guard(world: &mut World) -> AgentId {
    guard_with(world, Vec3::ZERO, SightDef::default())
}

pub fn thief_with(world: &mut World, position: Vec3, target: TargetDef) -> AgentId {
    world.spawn(&AgentDef::at(position).faction(THIEVES).target(target)).unwrap()
}

pub fn thief(world: &mut World, position: Vec3) -> AgentId {
    thief_with(world, position, TargetDef::default())
}

pub fn player() -> TargetDef {
    let mut def = TargetDef::default();
    def.priority = true;
    def
}

/// A wall across the X axis, 20 cm thick.
pub fn build_wall(world: &mut World, x: f32, height: f32) {
    let mesh = Mesh::cuboid(Vec3::new(x, -1.0, -50.0), Vec3::new(x + 0.2, height, 50.0)).unwrap();
    world.set_level(Level::new(&mesh));
}

/// The kind and target of each event.
pub fn run(world: &mut World, frames: u32) -> Vec<(SightEventKind, AgentId)> {
    let mut events = Vec::new();
    for _ in 0..frames {
        world.step(DT, &Serial).unwrap();
        events.extend(world.sight_events().map(|event| (event.kind, event.target)));
    }
    events
}

pub fn visibility(world: &World, observer: AgentId, target: AgentId) -> Visibility {
    world.sighting(observer, target).unwrap().visibility
}
