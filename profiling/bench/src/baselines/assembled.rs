//! rayon, a uniform grid, Embree rays, dodgy_2d avoidance and rapier3d's controller, with throng's budgets, LOD
//! schedule and height-map shortcut. Without the `embree` feature its rays are parry3d's.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use throng_scenes::{Building, Town};

use super::grid::Grid;
use super::{Baseline, COS_HALF_FOV, LOOK_FRAMES, Npc, RANGE, Strolls, TRACKED, keep_nearest};
use crate::avoidance::{DT, HORIZON, NEIGHBOURS, SPEED};
use crate::rapier::{CENTRE, RapierLevel};

const RADIUS: f32 = 0.3;
const AVOIDANCE_RANGE: f32 = 3.0;
/// Neighbours in memory take their turns together.
const BLOCK: usize = 32;
/// Metres between the samples of the terrain's height, and of the distance to a wall.
const HEIGHT_SPACING: f32 = 4.0;
const WALL_SPACING: f32 = 0.25;

/// The shortcut: the terrain's height, and where it is safe to trust it.
struct GroundMap {
    half_side: f32,
    heights: Vec<Vec<f32>>,
    /// Centimetres from the middle of each square to the nearest wall.
    clearance: Vec<Vec<u8>>,
}

impl GroundMap {
    fn new(town: &Town) -> Self {
        let half_side = town.side() / 2.0;
        let squares = (town.side() / WALL_SPACING) as usize;
        let lattice = || {
            (0..=(town.side() / HEIGHT_SPACING) as usize).map(|step| step as f32 * HEIGHT_SPACING - half_side)
        };
        let heights = lattice().map(|z| lattice().map(|x| town.ground_at(x, z).y).collect()).collect();
        let mut clearance = vec![vec![u8::MAX; squares]; squares];
        for building in town.buildings() {
            let square = |point: Vec2| {
                ((point + half_side) / WALL_SPACING).to_array().map(|at| (at as usize).min(squares - 1))
            };
            let around = building.footprint(2.6);
            let (min, max) = building.footprint(0.0);
            let [x0, z0] = square(around.0);
            let [x1, z1] = square(around.1);
            for (x, z) in (z0..=z1).flat_map(|z| (x0..=x1).map(move |x| (x, z))) {
                let point = (Vec2::new(x as f32, z as f32) + 0.5) * WALL_SPACING - half_side;
                let outside = (min - point).max(point - max).max_element();
                let metres = outside.max(-outside - Building::WALL_THICKNESS);
                clearance[z][x] = clearance[z][x].min((metres * 100.0) as u8);
            }
        }
        Self { half_side, heights, clearance }
    }

    /// The feet at the end of a step, unless a wall or the town's edge is too near for that.
    fn walk(&self, from: Vec2, step: Vec2) -> Option<Vec3> {
        let square = ((from + self.half_side) / WALL_SPACING).floor();
        let middle = (square + 0.5) * WALL_SPACING - self.half_side;
        let to = from + step;
        let room = f32::from(*self.clearance.get(square.y as usize)?.get(square.x as usize)?) / 100.0;
        if room < RADIUS + middle.distance(from).max(middle.distance(to)) {
            return None;
        }
        let at = (to + self.half_side) / HEIGHT_SPACING;
        let [x, z] = at.to_array().map(|steps| steps as usize);
        let Vec2 { x: u, y: v } = at.fract();
        let start = self.heights[z][x];
        let end = *self.heights.get(z + 1)?.get(x + 1)?;
        let corner = if u >= v { self.heights[z][x + 1] } else { self.heights[z + 1][x] };
        Some(Vec3::new(to.x, start + (corner - start) * u.max(v) + (end - corner) * u.min(v), to.y))
    }
}

/// What every agent's update reads.
struct Shared {
    grid: Grid,
    ground: GroundMap,
    level: RapierLevel,
    #[cfg(feature = "embree")]
    embree: crate::embree::Scene,
    viewers: [Vec3; 4],
}

#[derive(Default)]
struct Scratch {
    enemies: Vec<(f32, Vec3)>,
    near: Vec<(f32, Agent)>,
    neighbours: Vec<Cow<'static, Agent>>,
}

fn orca_agent(npc: &Npc) -> Agent {
    let position = npc.feet.xz().to_array().into();
    let velocity = npc.velocity.to_array().into();
    Agent { position, velocity, radius: RADIUS, avoidance_responsibility: 1.0 }
}

impl Shared {
    fn is_blocked(&self, from: Vec3, to: Vec3) -> bool {
        #[cfg(feature = "embree")]
        return self.embree.occluded(&throng::Ray::new(from, to));
        #[cfg(not(feature = "embree"))]
        self.level.shape().intersects_local_ray(&parry3d::query::Ray::new(from, to - from), 1.0)
    }

    /// Searches the cone's box at half its range first, where enough enemies are usually visible.
    fn look(&self, npc: &mut Npc, enemies: &mut Vec<(f32, Vec3)>) {
        npc.seen = 0;
        for (inner, range) in [(-1.0, RANGE / 2.0), (RANGE * RANGE / 4.0, RANGE)] {
            let middle = npc.feet.xz() + npc.facing * (range * COS_HALF_FOV);
            let min = middle - 0.87 * range;
            let max = middle + 0.87 * range;
            let around = self.grid.within(min.max(npc.feet.xz() - range), max.min(npc.feet.xz() + range));
            enemies.clear();
            for (other, _) in around {
                let near = npc
                    .notices(other.feet, other.faction)
                    .filter(|&squared| inner < squared && squared <= range * range);
                enemies.extend(near.map(|squared| (squared, other.feet)));
            }
            npc.see_nearest(enemies, |eye, head| !self.is_blocked(eye, head));
            if usize::from(npc.seen) == TRACKED {
                break;
            }
        }
    }

    fn walk(&self, npc: &mut Npc, index: usize, dt: f32, Scratch { near, neighbours, .. }: &mut Scratch) {
        let at = npc.feet.xz();
        near.clear();
        for (other, other_index) in self.grid.within(at - AVOIDANCE_RANGE, at + AVOIDANCE_RANGE) {
            let squared = other.feet.xz().distance_squared(at);
            if squared < AVOIDANCE_RANGE * AVOIDANCE_RANGE && *other_index as usize != index {
                near.push((squared, orca_agent(other)));
            }
        }
        keep_nearest(near, NEIGHBOURS);
        neighbours.clear();
        neighbours.extend(near.drain(..).map(|(_, agent)| Cow::Owned(agent)));
        let options =
            AvoidanceOptions { obstacle_margin: 0.0, time_horizon: HORIZON, obstacle_time_horizon: 1.0 };
        let wanted = npc.wanted_velocity(dt).to_array().into();
        let velocity =
            orca_agent(npc).compute_avoiding_velocity(neighbours, &[], wanted, SPEED, dt, &options);
        let step = Vec2::from(velocity.to_array()) * dt;
        let swept = || self.level.step(npc.feet + CENTRE, Vec3::new(step.x, 0.0, step.y), dt) - CENTRE;
        npc.move_to(self.ground.walk(at, step).unwrap_or_else(swept), dt);
    }

    /// Frames between moves.
    fn interval(&self, feet: Vec3) -> u8 {
        let squared =
            self.viewers.iter().map(|viewer| viewer.distance_squared(feet)).fold(f32::MAX, f32::min);
        1 << [20.0f32, 50.0, 100.0].iter().filter(|&&edge| squared > edge * edge).count()
    }
}

/// The town, from well-known parts.
pub struct Assembled {
    strolls: Strolls,
    npcs: Vec<Npc>,
    /// For each agent, the frames between its moves, and since its last.
    clocks: Vec<[u8; 2]>,
    shared: Shared,
    pool: rayon::ThreadPool,
    frame: usize,
}

impl Assembled {
    /// The town for this many agents.
    pub fn new(agents: usize, threads: usize) -> Self {
        let (strolls, npcs, mesh) = Strolls::new(agents);
        let shared = Shared {
            grid: Grid::new(strolls.town.side(), &npcs),
            ground: GroundMap::new(&strolls.town),
            level: RapierLevel::new(&mesh),
            #[cfg(feature = "embree")]
            embree: crate::embree::Scene::new(&mesh),
            viewers: strolls.town.viewers(),
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a pool");
        Self { strolls, npcs, clocks: vec![[1, 0]; agents], shared, pool, frame: 0 }
    }
}

impl Baseline for Assembled {
    fn prepare(&mut self) {
        self.strolls.keep_walking(&mut self.npcs);
    }

    fn step(&mut self) {
        self.shared.grid.rebuild(&self.npcs);
        let shared = &self.shared;
        let frame = self.frame;
        let blocks = self.npcs.par_chunks_mut(BLOCK).zip(self.clocks.par_chunks_mut(BLOCK)).enumerate();
        self.pool.install(|| {
            blocks.for_each_init(Scratch::default, |scratch, (block, (npcs, clocks))| {
                for (index, (npc, [interval, waited])) in (block * BLOCK..).zip(npcs.iter_mut().zip(clocks)) {
                    if (frame + block).is_multiple_of(LOOK_FRAMES) {
                        shared.look(npc, &mut scratch.enemies);
                    }
                    *waited += 1;
                    if (frame + block) & usize::from(*interval - 1) == 0 {
                        shared.walk(npc, index, f32::from(*waited) * DT, scratch);
                        *interval = shared.interval(npc.feet);
                        *waited = 0;
                    }
                }
            });
        });
        self.frame += 1;
    }

    fn npcs(&self) -> &[Npc] {
        &self.npcs
    }
}
