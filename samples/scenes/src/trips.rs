//! Given routes across a level, for measuring how a crowd follows them.

use glam::Vec3;
use throng::Level;
use throng::controller::{FloorQuery, find_floor};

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

impl Trip {
    /// The map to find routes on. A body's own limits would lead it along rails narrower than itself, and up
    /// the sides of rocks that only the map's squares can climb.
    pub fn walk_def() -> WalkDef {
        WalkDef { radius: 0.45, max_slope_degrees: 35.0, ..WalkDef::default() }
    }

    /// Trips between places drawn evenly from `map`. No two start, or end, within a metre of each other.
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
        let mut trips = Vec::new();
        while trips.len() < count {
            let no_room = SceneError::NoRoom { placed: trips.len(), wanted: count, area: map.area() };
            let (start, goal) = place(&mut starts).zip(place(&mut goals)).ok_or(no_room)?;
            let mut route = Vec::new();
            field.aim(map, &[goal]);
            if field.route(map, start, &mut route) {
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
