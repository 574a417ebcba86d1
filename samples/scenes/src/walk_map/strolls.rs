//! Wandering on a [`WalkMap`]. Most strolls are straight lines, which keep a crowd evenly spread; shortest
//! paths to far goals would draw it into the corridors. The rest go round corners and through doors.

use glam::{Vec3, Vec3Swizzles};

use super::{NONE, WalkMap};
use crate::ground::Ground;
use crate::random::Random;

const WINDING_SHARE: f32 = 0.15;
/// The cells that a winding stroll searches: about 150 m².
const WINDING_CELLS: usize = 2400;
const STRAIGHT_TRIES: usize = 8;
/// Metres.
const SHORTEST_LINE: f32 = 3.0;
const LONGEST_LINE: f32 = 25.0;

impl WalkMap {
    fn straight_stroll(&self, start: u32, random: &mut Random) -> Option<Vec3> {
        let here = self.point(start).xz();
        (0..STRAIGHT_TRIES).find_map(|_| {
            let (end, _) = self.march(start, random.direction() * LONGEST_LINE);
            let open = self.point(end).xz() - here;
            if open.length() < SHORTEST_LINE {
                return None;
            }
            let (stop, reached) = self.march(start, open * random.between(0.6, 0.95));
            reached.then(|| self.point(stop))
        })
    }

    fn winding_stroll(&mut self, start: u32, random: &mut Random, route: &mut Vec<Vec3>) {
        let mut search = std::mem::take(&mut self.search);
        let reached = search.search(self, [start].into_iter(), WINDING_CELLS);
        let goal = reached[reached.len() - 1 - random.below(reached.len() as u32 / 3) as usize];
        let mut chain = search.chain(goal);
        chain.reverse();
        self.straighten(&chain, route);
        self.search = search;
    }
}

impl Ground for WalkMap {
    fn area(&self) -> f32 {
        self.cells.len() as f32 * self.window.cell * self.window.cell
    }

    fn spot(&self, random: &mut Random) -> Vec3 {
        let cell = random.below(self.cells.len() as u32);
        let is_inland = (0..4).all(|direction| self.link(self.link(cell, direction), direction + 1) != NONE);
        let play = if is_inland { self.window.cell / 2.0 } else { 0.0 };
        self.point(cell) + Vec3::new(random.between(-play, play), 0.0, random.between(-play, play))
    }

    fn wander(&mut self, from: Vec3, random: &mut Random, route: &mut Vec<Vec3>) {
        let Some(start) = self.locate(from) else { return };
        match (!random.chance(WINDING_SHARE)).then(|| self.straight_stroll(start, random)).flatten() {
            Some(goal) => route.push(goal),
            None => self.winding_stroll(start, random, route),
        }
    }
}
