//! Sweeps against the built-in level and obstacles.

use arrayvec::ArrayVec;
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::sweep::{
    Area, GatherParams, Glide, GlideParams, Impact, IndexList, Landing, MAX_AREAS, SetSweep, Sweep,
    SweepParams, TOO_MANY, TriangleSet,
};
use throng_runtime::Arena;

use super::obstacles::Sweeper;
use super::stride::Probe;
use super::{CapsuleSweep, SweepHit};
use crate::level::{Aabb, Level};
use crate::obstacles::{NearObstacle, Scene};

/// With more obstacles than this around a stride, each sweep searches for its own.
const MAX_OBSTACLES: usize = 8;

pub(super) fn kernel_sweep(sweep: &CapsuleSweep) -> Sweep {
    let CapsuleSweep { feet, motion, radius, height, layers, .. } = *sweep;
    Sweep { feet: feet.into(), radius, motion: motion.into(), height, layers }
}

pub(super) fn level_hit(Impact { normal, fraction, point, depth }: Impact) -> SweepHit {
    SweepHit { normal: normal.into(), fraction, point: point.into(), depth, moving: 0 }
}

pub(super) fn sweep_level(level: &Level, kernels: &KernelTable, sweep: &CapsuleSweep) -> SweepHit {
    let bvh = level.bvh();
    let params = SweepParams { offset: level.offset().into() };
    let mut impact = [Impact::NONE];
    kernels.sweeps.sweep_capsules(&params, bvh.nodes, bvh.leaves, &[kernel_sweep(sweep)], &mut impact);
    level_hit(impact[0])
}

/// The triangles around one stride, found by one walk of the level and shared by its sweeps.
pub(super) struct Nearby<'a> {
    scene: &'a Scene<'a>,
    /// What [`Self::find`] found, by place. The last place is for a stride that was not foreseen.
    areas: &'a mut [Area; MAX_AREAS + 1],
    found: &'a mut [IndexList; MAX_AREAS + 1],
    queues: &'a mut [IndexList; MAX_AREAS],
    set: &'a mut [TriangleSet; 1],
    count: u32,
    bounds: Aabb,
    /// Every obstacle that touches `reach`.
    obstacles: ArrayVec<NearObstacle<'a>, MAX_OBSTACLES>,
    reach: Aabb,
    sweeper: Sweeper<'a>,
}

impl<'a> Nearby<'a> {
    /// What [`Self::new`] takes from its arena.
    pub const BYTES: usize = Arena::bytes_for::<Area>(MAX_AREAS + 1)
        + Arena::bytes_for::<IndexList>(MAX_AREAS + 1)
        + Arena::bytes_for::<IndexList>(MAX_AREAS)
        + 2 * Arena::bytes_for::<TriangleSet>(1);

    pub fn new(scene: &'a Scene<'a>, mut arena: Arena<'a>) -> Self {
        Self {
            scene,
            areas: arena.take_one_dirty(),
            found: arena.take_one_dirty(),
            queues: arena.take_one_dirty(),
            // Vectors run past the last triangle, and a denormal there would be slow.
            set: arena.take_one(),
            count: TOO_MANY,
            bounds: Aabb { min: Vec3::ZERO, max: Vec3::ZERO },
            obstacles: ArrayVec::new(),
            reach: Aabb { min: Vec3::ZERO, max: Vec3::ZERO },
            sweeper: Sweeper { kernels: scene.kernels, set: arena.take_one() },
        }
    }

    /// Walks the level for several areas at once, and keeps the results from place `first` on.
    pub fn find(&mut self, first: usize, areas: impl Iterator<Item = Area>) {
        let len = self.areas[first..].iter_mut().zip(areas).map(|(place, area)| *place = area).count();
        let Scene { level, kernels, .. } = self.scene;
        let places = first..first + len;
        let bvh = level.bvh();
        let params = SweepParams { offset: level.offset().into() };
        let areas = &self.areas[places.clone()];
        let found = &mut self.found[places];
        kernels.sweeps.find_leaves(&params, bvh.nodes, bvh.leaves, areas, found, &mut self.queues[..len]);
    }

    /// Tries each of `glides` in the area at its place, with no thought for obstacles.
    pub fn glide(&self, min_up: f32, glides: &[Glide], landings: &mut [Landing]) {
        let Scene { level, kernels, .. } = self.scene;
        let params = GlideParams { offset: level.offset().into(), min_up };
        let lists = &self.found[..glides.len()];
        kernels.sweeps.glide_capsules(&params, level.bvh().leaves, glides, lists, landings);
    }

    /// Looks for obstacles in the `reach` of a stride.
    pub fn find_obstacles(&mut self, reach: Aabb, layers: u32) {
        self.obstacles.clear();
        self.reach = reach;
        self.scene.obstacles.for_each_in(reach, layers, |obstacle| {
            if self.obstacles.try_push(obstacle).is_err() {
                self.reach = Aabb { min: Vec3::MAX, max: Vec3::MIN };
            }
        });
    }

    /// Prepares for sweeps in the area at `place`. One that leaves it is still right, but slower.
    pub fn gather(&mut self, place: usize) {
        let Scene { level, kernels, .. } = self.scene;
        let area = self.areas[place];
        let found = &self.found[place];
        let params = GatherParams { area, offset: level.offset().into() };
        self.count = found.indices.get(..found.len as usize).map_or(TOO_MANY, |listed| {
            kernels.sweeps.gather_triangles(&params, level.bvh().leaves, listed, self.set)
        });
        self.bounds = Aabb { min: area.min.into(), max: area.max.into() };
    }
}

impl Probe for Nearby<'_> {
    fn sweep(&mut self, sweep: &CapsuleSweep) -> Option<SweepHit> {
        let Scene { level, kernels, .. } = self.scene;
        let Aabb { min, max } = sweep.bounds();
        let hit = if self.count != TOO_MANY && (min.cmpge(self.bounds.min) & max.cmple(self.bounds.max)).all()
        {
            let mut impact = [Impact::NONE];
            kernels.sweeps.sweep_set(
                &SetSweep { sweep: kernel_sweep(sweep), count: self.count },
                self.set,
                &mut impact,
            );
            level_hit(impact[0])
        } else {
            sweep_level(level, kernels, sweep)
        };
        Some(if self.scene.obstacles.is_empty() {
            hit
        } else if (min.cmpge(self.reach.min) & max.cmple(self.reach.max)).all() {
            self.sweeper.listed(&self.obstacles, sweep, hit)
        } else {
            self.sweeper.all(&self.scene.obstacles, sweep, hit, |_| true)
        })
    }
}
