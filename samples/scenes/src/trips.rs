//! Given routes across a level, for measuring how a crowd follows them.

use glam::Vec3;
use throng::controller::{CharacterLimits, FloorQuery, Moved, Mover, find_floor, step_characters};
use throng::{KernelTable, Level, Scene};

use crate::error::SceneError;
use crate::ground::Ground;
use crate::occupancy::{Footprint, Occupancy};
use crate::random::Random;
use crate::walk_map::{FlowField, WalkDef, WalkMap};

/// Metres kept free round each start and each goal.
const ROOM: f32 = 0.5;
const TRIES_PER_TRIP: usize = 200;

/// One walk of a default body.
#[derive(Clone, Debug)]
pub struct Trip {
    /// Its feet, on the ground.
    pub start: Vec3,
    /// The waypoints of the shortest way to its goal, which is the last.
    pub route: Vec<Vec3>,
}

/// Whether the bare controller, heading for each waypoint in turn, gets there on the ground. The map's squares also
/// join up the sides of rocks that no capsule can climb.
fn can_be_walked(scene: &Scene<'_>, start: Vec3, route: &[Vec3]) -> bool {
    const STRIDE: f32 = 0.05;
    let mut mover = Mover { feet: start, ..Mover::default() };
    let mut moved = [Moved::default()];
    route.iter().all(|&waypoint| {
        let left = |feet: Vec3| (waypoint - feet).with_y(0.0);
        for _ in 0..(2.0 * left(mover.feet).length() / STRIDE) as u32 {
            mover.displacement = left(mover.feet).clamp_length_max(STRIDE);
            step_characters(scene, &CharacterLimits::default(), &[mover], &mut moved);
            mover.feet = moved[0].feet;
            mover.state = moved[0].state;
            if left(mover.feet).length() < 0.5 * STRIDE {
                break;
            }
        }
        mover.state.is_grounded()
            && left(mover.feet).length() < STRIDE
            && (waypoint.y - mover.feet.y).abs() < 0.5
    })
}

impl Trip {
    /// The map to find routes on. With only a body's own radius, they would lead along rails narrower than the body.
    pub fn walk_def() -> WalkDef {
        WalkDef { radius: 0.45, ..WalkDef::default() }
    }

    /// Trips between places drawn evenly from `map`. No two start, or end, within a metre of each other, and a lone
    /// capsule can walk each.
    pub fn across(level: &Level, map: &WalkMap, count: usize, seed: u64) -> Result<Vec<Self>, SceneError> {
        let mut random = Random::new(seed, "trips");
        let mut tries = 0..TRIES_PER_TRIP * count;
        let mut place = |taken: &mut Occupancy| {
            let free = tries.find_map(|_| {
                let query = FloorQuery::new(map.spot(&mut random) + Vec3::Y * 0.5).depth(1.0);
                let footprint = Footprint { feet: find_floor(level, &query)?, radius: ROOM, height: 1.8 };
                taken.is_free(&footprint).then_some(footprint)
            })?;
            taken.add(free);
            Some(free.feet)
        };
        let mut starts = Occupancy::new(count, ROOM);
        let mut goals = Occupancy::new(count, ROOM);
        let mut field = FlowField::new(map);
        let kernels = KernelTable::best();
        let mut trips = Vec::new();
        while trips.len() < count {
            let no_room = SceneError::NoRoom { placed: trips.len(), wanted: count, area: map.area() };
            let (start, goal) = place(&mut starts).zip(place(&mut goals)).ok_or(no_room)?;
            let mut route = Vec::new();
            field.aim(map, &[goal]);
            if field.route(map, start, &mut route)
                && can_be_walked(&Scene::new(level, &kernels), start, &route)
            {
                trips.push(Self { start, route });
            }
        }
        Ok(trips)
    }

    /// Metres along the route.
    pub fn length(&self) -> f32 {
        let from = std::iter::once(&self.start).chain(&self.route);
        from.zip(&self.route).map(|(from, to)| from.distance(*to)).sum()
    }
}
