//! Given routes across a level, for measuring how a crowd follows them.

use glam::Vec3;
use throng::controller::{CharacterLimits, FloorQuery, Moved, Mover, find_floor, step_characters};
use throng::{BodyDef, KernelTable, Level, RouteFinder, Scene};

use crate::error::SceneError;
use crate::ground::Ground;
use crate::level_ground::LevelGround;
use crate::occupancy::{Footprint, Occupancy};
use crate::random::Random;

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

/// Whether the bare controller, heading for each waypoint in turn, gets there on the ground. The mesh's cells also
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
    /// Trips between places drawn evenly from the level's [ground](LevelGround). No two start, or end, within a metre of each other, and a lone
    /// capsule can walk each.
    pub fn across(level: &Level, count: usize, seed: u64) -> Result<Vec<Self>, SceneError> {
        let ground = LevelGround::new(level, &BodyDef::default(), &CharacterLimits::default(), 0)?;
        let mut random = Random::new(seed, "trips");
        let mut tries = 0..TRIES_PER_TRIP * count;
        let mut place = |taken: &mut Occupancy| {
            let free = tries.find_map(|_| {
                let query = FloorQuery::new(ground.spot(&mut random) + Vec3::Y * 0.5).depth(1.0);
                let footprint = Footprint { feet: find_floor(level, &query)?, radius: ROOM, height: 1.8 };
                taken.is_free(&footprint).then_some(footprint)
            })?;
            taken.add(free);
            Some(free.feet)
        };
        let mut starts = Occupancy::new(count, ROOM);
        let mut goals = Occupancy::new(count, ROOM);
        let mut finder = RouteFinder::default();
        let kernels = KernelTable::best();
        let mut trips = Vec::new();
        while trips.len() < count {
            let no_room = SceneError::NoRoom { placed: trips.len(), wanted: count, area: ground.area() };
            let (start, goal) = place(&mut starts).zip(place(&mut goals)).ok_or(no_room)?;
            let route = &finder.find(ground.mesh(), start, goal).waypoints;
            if can_be_walked(&Scene::new(level, &kernels), start, route) {
                trips.push(Self { start, route: route.clone() });
            }
        }
        Ok(trips)
    }

    /// The last waypoint.
    pub fn goal(&self) -> Vec3 {
        self.route.last().copied().unwrap_or(self.start)
    }

    /// Metres along the route.
    pub fn length(&self) -> f32 {
        length(self.start, &self.route)
    }
}

/// Metres from `start` through each waypoint.
pub(crate) fn length(start: Vec3, route: &[Vec3]) -> f32 {
    std::iter::once(&start).chain(route).zip(route).map(|(from, to)| from.distance(*to)).sum()
}
