//! Strolls through the town. They need no map, so a million agents cost no more each than a thousand.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Building, Doorway, Town};
use crate::ground::Ground;
use crate::random::Random;

/// Metres that a stroll keeps between an agent's centre and a wall, or the town's edge.
const CLEARANCE: f32 = 0.7;
const EDGE_CLEARANCE: f32 = 1.5;
/// Chances per stroll. Together they keep about a fifth of the agents indoors.
const GOING_IN: f32 = 0.08;
const GOING_OUT: f32 = 0.14;
const TRIES: usize = 24;

impl Town {
    fn block_of(&self, point: Vec2) -> [usize; 2] {
        let blocks = (point / self.side() + 0.5) * self.blocks as f32;
        blocks.to_array().map(|block| (block as usize).min(self.blocks as usize - 1))
    }

    fn building_in(&self, [x, z]: [usize; 2]) -> &Building {
        &self.buildings[z * self.blocks as usize + x]
    }

    fn limit(&self) -> Vec2 {
        Vec2::splat(self.side() / 2.0 - EDGE_CLEARANCE)
    }

    /// Whether a straight walk out of doors keeps `clearance` from every building.
    fn is_open(&self, from: Vec2, to: Vec2, clearance: f32) -> bool {
        let [x0, z0] = self.block_of(from.min(to));
        let [x1, z1] = self.block_of(from.max(to));
        let mut blocks = (z0..=z1).flat_map(|z| (x0..=x1).map(move |x| [x, z]));
        blocks.all(|block| !crosses(from, to, self.building_in(block).footprint(clearance)))
    }

    fn stroll_indoors(&self, building: &Building, random: &mut Random, go: &mut impl FnMut(Vec2)) {
        if random.chance(GOING_OUT) {
            let doorway = &building.doorways[random.below(2) as usize];
            passage(doorway, doorway.outward.xz()).into_iter().for_each(go);
        } else {
            go(point_indoors(building, random));
        }
    }

    fn stroll_outdoors(
        &self,
        from: Vec2,
        building: &Building,
        random: &mut Random,
        go: &mut impl FnMut(Vec2),
    ) {
        // An agent that was jostled towards a wall may still walk away from it.
        let (min, max) = building.footprint(0.0);
        let clearance = CLEARANCE.min((min - from).max(from - max).max_element() - 0.01);
        if random.chance(GOING_IN) {
            let mut passages =
                building.doorways.iter().map(|doorway| passage(doorway, -doorway.outward.xz()));
            if let Some(passage) = passages.find(|passage| self.is_open(from, passage[0], clearance)) {
                return passage.into_iter().chain([point_indoors(building, random)]).for_each(go);
            }
        }
        let mut goals = (0..TRIES).map(|_| from + random.direction() * random.between(4.0, 26.0));
        if let Some(goal) =
            goals.find(|&goal| goal.abs().cmplt(self.limit()).all() && self.is_open(from, goal, clearance))
        {
            go(goal);
        }
    }
}

impl Ground for Town {
    fn area(&self) -> f32 {
        4.0 * self.limit().element_product()
    }

    fn spot(&self, random: &mut Random) -> Vec3 {
        loop {
            let point = random.point_in(-self.limit(), self.limit());
            let building = self.building_in(self.block_of(point));
            if !contains(building.footprint(CLEARANCE), point) || contains(room(building), point) {
                return self.ground_at(point.x, point.y);
            }
        }
    }

    fn wander(&mut self, from: Vec3, random: &mut Random, route: &mut Vec<Vec3>) {
        let building = self.building_in(self.block_of(from.xz()));
        let mut go = |point: Vec2| route.push(self.ground_at(point.x, point.y));
        if contains(building.footprint(0.02), from.xz()) {
            self.stroll_indoors(building, random, &mut go);
        } else {
            self.stroll_outdoors(from.xz(), building, random, &mut go);
        }
    }
}

fn room(building: &Building) -> (Vec2, Vec2) {
    building.footprint(-Building::WALL_THICKNESS - CLEARANCE)
}

fn point_indoors(building: &Building, random: &mut Random) -> Vec2 {
    let (min, max) = room(building);
    random.point_in(min, max)
}

/// A point before a doorway and one beyond it. Walkers keep to one side, so that two can pass.
fn passage(doorway: &Doorway, heading: Vec2) -> [Vec2; 2] {
    let middle = doorway.position.xz() + heading.perp() * (0.2 * doorway.width);
    [middle - heading * 1.2, middle + heading * 1.2]
}

fn contains((min, max): (Vec2, Vec2), point: Vec2) -> bool {
    point.cmpgt(min).all() && point.cmplt(max).all()
}

/// Whether a segment meets a rectangle: no axis of either separates them.
fn crosses(from: Vec2, to: Vec2, (min, max): (Vec2, Vec2)) -> bool {
    let half = (max - min) / 2.0;
    let reach = (to - from) / 2.0;
    let apart = from + reach - (min + half);
    apart.abs().cmple(half + reach.abs()).all() && apart.perp_dot(reach).abs() <= half.dot(reach.perp().abs())
}
