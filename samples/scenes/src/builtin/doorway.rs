//! `doorway`: a crowd passes through a door two bodies wide, and back.

use glam::Vec3;
use throng::Faction;

use super::shuttle::{self, Trip, formation};
use crate::{Random, Scene, SceneError, SceneOptions};

const DEFAULT_AGENTS: usize = 100;
const DOOR_WIDTH: f32 = 1.2;
/// Metres between marks. Latecomers can walk between those who have arrived.
const SPACING: f32 = 1.5;

pub(super) fn scene(options: &SceneOptions) -> Result<Scene, SceneError> {
    let count = options.agents.unwrap_or(DEFAULT_AGENTS);
    let mut random = Random::new(options.seed.unwrap_or(0), "doorway");
    let trip = |index| {
        let (rank, file) = formation(index, count);
        let start = Vec3::new(-4.0 - rank * SPACING, 0.0, file * SPACING + random.between(-0.1, 0.1));
        // The first through go furthest.
        let end = Vec3::new(start.x + 8.0 + formation(count - 1, count).0 * SPACING, 0.0, start.z);
        Trip { faction: Faction(0), points: vec![start, Vec3::ZERO, end] }
    };
    let trips: Vec<Trip> = (0..count).map(trip).collect();
    let reach = shuttle::reach(&trips);
    let mut scene = shuttle::scene(options, &["crowd"], trips);
    if options.level.is_none() {
        for [near, far] in [[-reach, -DOOR_WIDTH / 2.0], [DOOR_WIDTH / 2.0, reach]] {
            scene.geometry.add_box(Vec3::new(-0.1, 0.0, near), Vec3::new(0.1, 3.0, far));
        }
    }
    Ok(scene)
}
