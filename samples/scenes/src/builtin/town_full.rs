//! `town-full`: the town with a cover point per 10 agents, a baked field for them, and a moving door per building.

use glam::{Quat, Vec3};
use throng::fields::FieldKind;
use throng::{AgentId, ObstacleDef, ObstacleId, Shape, World};
use throng_bake::cover::{CoverSearch, find_cover};
use throng_bake::fields::BakeDef;

use super::cover::{add_cover, thinned};
use crate::{Building, Scene, SceneError, SceneOptions, Script, Town};

const AGENTS_PER_COVER_POINT: usize = 10;
/// For a door to open and shut again. Doors never rest.
const DOOR_FRAMES: u64 = 480;

pub(super) fn scene(options: &SceneOptions) -> Result<Scene, SceneError> {
    let mut scene = super::town::scene(options)?;
    let agents = scene.agent_count();
    let mut buildings = Vec::new();
    match options.level {
        None => buildings.extend_from_slice(Town::new(agents, scene.seed).buildings()),
        Some(_) => scene.warnings.push("only the generated town has doorways, so there are no doors".into()),
    }
    let capacity = &mut scene.world.capacity;
    capacity.cover_points = agents.div_ceil(AGENTS_PER_COVER_POINT) as u32;
    capacity.obstacles = buildings.len() as u32;
    scene.world.blackboard.cover.factions = 0b11;
    let field = options.field.unwrap_or(FieldKind::Exact);
    scene.script = Some(Box::new(Furnishings { field, buildings, doors: Vec::new() }));
    Ok(scene)
}

struct Furnishings {
    field: FieldKind,
    buildings: Vec<Building>,
    doors: Vec<Door>,
}

struct Door {
    id: ObstacleId,
    shut: Vec3,
    open: Vec3,
}

impl Door {
    /// Fills the first doorway, and slides into the longer stretch of wall beside it.
    fn add(world: &mut World, building: &Building) -> Result<Self, SceneError> {
        let doorway = building.doorways[0];
        let across = doorway.outward.abs();
        let along = doorway.outward.cross(Vec3::Y).abs();
        let half = (along * doorway.width + Vec3::Y * doorway.height + across * 0.1) / 2.0;
        let shut = doorway.position + Vec3::Y * half.y;
        let inwards = along * (building.min.midpoint(building.max) - shut).dot(along).signum();
        let shape = world.add_shape(Shape::cuboid(half)?);
        Ok(Self {
            id: world.add_obstacle(&ObstacleDef::new(shape, shut))?,
            shut,
            open: shut + inwards * doorway.width,
        })
    }
}

impl Script for Furnishings {
    fn start(&mut self, world: &mut World, _: &[AgentId]) -> Result<(), SceneError> {
        let wanted = world.def().capacity.cover_points as usize;
        let mut points = Vec::new();
        let mut search = CoverSearch::default();
        search.spacing = 4.0;
        while points.len() < wanted && search.spacing >= 1.0 {
            points = find_cover(world.level(), &search)?.iter().map(|spot| spot.position).collect();
            search.spacing /= 2.0;
        }
        let field = match self.field {
            FieldKind::Exact | FieldKind::Depth => BakeDef::new(self.field).resolution(15),
            network => BakeDef::new(network),
        };
        add_cover(world, &thinned(&points, wanted), Some(field))?;
        self.doors =
            self.buildings.iter().map(|building| Door::add(world, building)).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn before_frame(&mut self, world: &mut World, _: &[AgentId], frame: u64) -> Result<(), SceneError> {
        for (door, number) in self.doors.iter().zip(0..) {
            let phase = ((frame + 77 * number) % DOOR_FRAMES) as f32 / DOOR_FRAMES as f32;
            let position = door.open + (door.shut - door.open) * (2.0 * phase - 1.0).abs();
            world.set_obstacle_pose(door.id, position, Quat::IDENTITY)?;
        }
        Ok(())
    }
}
