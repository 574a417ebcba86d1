//! `crossing`: four crowds meet in the middle of a square, pass through each other, and come back.

use glam::Vec3;
use throng::Faction;

use super::shuttle::{self, Trip, formation};
use crate::{Random, Scene, SceneError, SceneOptions};

const DEFAULT_AGENTS: usize = 400;
/// Metres between marks. Latecomers can walk between those who have arrived.
const SPACING: f32 = 1.5;

pub(super) fn scene(options: &SceneOptions) -> Result<Scene, SceneError> {
    let count = options.agents.unwrap_or(DEFAULT_AGENTS);
    let mut random = Random::new(options.seed.unwrap_or(0), "crossing");
    let each = count.div_ceil(4);
    let trip = |index: usize| {
        let side = index % 4;
        let (rank, file) = formation(index / 4, each);
        let ahead = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z][side];
        let front = 3.0 - formation(0, each).1 * SPACING;
        let start = ahead.cross(Vec3::Y) * (file * SPACING + random.between(-0.1, 0.1))
            - ahead * (front + rank * SPACING);
        let end = start + ahead * (2.0 * front + formation(each - 1, each).0 * SPACING);
        Trip { faction: Faction(side as u8), points: vec![start, end] }
    };
    Ok(shuttle::scene(options, &["west", "north", "east", "south"], (0..count).map(trip).collect()))
}
