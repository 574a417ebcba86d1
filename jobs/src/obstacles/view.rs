//! Queries against the moving obstacles.

use core::ops::ControlFlow;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use glam::Vec3;
use throng_kernels::KernelTable;
use throng_kernels::bvh::{Bounds, BoxProbe, Child, Node, Probe, SegmentProbe};
use throng_kernels::lanes::{Wide, prefetch};
use throng_kernels::sweep::{Area, IndexList, MAX_AREAS, SweepParams};
use throng_runtime::Handle;

use super::part::Part;
use super::rigid::Rigid;
use super::shapes::Shapes;
use super::state::ObstacleRow;
use crate::base::ObstacleId;
use crate::level::{Aabb, Blocker, Ray, RayHit, Surface, in_range};

/// Rays that share one walk of the tree. Neighbours in a batch are usually neighbours in space.
const GROUP: usize = MAX_AREAS;
/// With no more obstacles near a group than these hold, its rays test them all.
const NEAR_NODES: usize = 4;
/// Square metres. A ray whose box covers more ground is near too many obstacles that it does not cross.
const SMALL_BOX: f32 = 100.0;

/// The moving obstacles, where they stand now.
#[derive(Clone, Copy)]
pub(crate) struct ObstacleView<'a> {
    pub(super) shapes: &'a Shapes,
    pub(super) rows: &'a [ObstacleRow],
    pub(super) handles: &'a [Handle],
    /// `None` between frames, when poses may have changed since it was built.
    pub(super) tree: Option<&'a [Node]>,
}

/// An obstacle that a query came near.
#[derive(Clone, Copy)]
pub(crate) struct NearObstacle<'a> {
    pub(super) row: &'a ObstacleRow,
    pub(crate) index: usize,
    pub(crate) parts: &'a [Part],
}

impl NearObstacle<'_> {
    pub(crate) fn place(&self) -> Rigid {
        self.row.now.rigid()
    }

    /// Whether it is in the way of an agent with this user data.
    pub(crate) fn blocks(&self, user_data: u64) -> bool {
        self.row.user_data == 0 || self.row.user_data != user_data
    }

    #[inline]
    pub(crate) fn touches(&self, area: Aabb) -> bool {
        self.row.now.bounds.overlaps(&Bounds { min: area.min.into(), max: area.max.into() })
    }

    /// Whether it moves in the frame that is running.
    pub(crate) fn has_moved(&self) -> bool {
        self.row.moved != 0
    }
}

/// The slots that a probe picks, lowest first.
#[inline(always)]
fn picked(probe: &impl Probe, node: &Node) -> impl Iterator<Item = usize> {
    let mut bits = probe.test::<Wide>(node).bits();
    core::iter::from_fn(move || {
        let slot = (bits != 0).then(|| bits.trailing_zeros() as usize % 8);
        bits &= bits.wrapping_sub(1);
        slot
    })
}

pub(super) fn descend(
    nodes: &[Node],
    index: usize,
    probe: &impl Probe,
    visit: &mut impl FnMut(usize) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let node = &nodes[index];
    picked(probe, node).try_for_each(|slot| {
        let child = Child(node.children[slot]);
        if child.is_leaf() { visit(child.index()) } else { descend(nodes, child.index(), probe, visit) }
    })
}

fn ray_box(ray: &Ray) -> BoxProbe {
    BoxProbe { bounds: Bounds::around([ray.from.into(), ray.to.into()]), layers: ray.obstacle_layers }
}

/// `None` for a ray that is out of range, and so clear.
fn segment(ray: &Ray) -> Option<SegmentProbe> {
    let valid = in_range(ray.from) && in_range(ray.to);
    valid.then(|| SegmentProbe::new(ray.from.into(), ray.to.into(), ray.obstacle_layers))
}

impl<'a> ObstacleView<'a> {
    pub(crate) const NONE: Self = Self { shapes: Shapes::NONE, rows: &[], handles: &[], tree: None };

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Calls `visit` for each obstacle on `layers` whose box overlaps `area`, in any order.
    pub(crate) fn for_each_in(&self, area: Aabb, layers: u32, mut visit: impl FnMut(NearObstacle<'a>)) {
        let probe = BoxProbe { bounds: Bounds { min: area.min.into(), max: area.max.into() }, layers };
        let _ = self.search(&probe, |row| {
            self.get(row).into_iter().for_each(&mut visit);
            ControlFlow::Continue(())
        });
    }

    /// As [`for_each_in`](Self::for_each_in) for up to [`MAX_AREAS`] areas, whose walks share a kernel. `visit` gets
    /// each area's place, and an obstacle's row.
    #[inline(never)]
    pub(crate) fn for_each_in_each(
        &self,
        kernels: &KernelTable,
        areas: &[Area],
        mut visit: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) {
        let [mut found, mut queues] = [[IndexList::zeroed(); MAX_AREAS]; 2];
        let (found, queues) = (&mut found[..areas.len()], &mut queues[..areas.len()]);
        if let Some(nodes) = self.tree {
            kernels.sweeps.find_leaves(&SweepParams::zeroed(), nodes, &[], areas, found, queues);
        }
        for rows in found.iter().filter_map(|found| found.indices.get(..found.len as usize)) {
            rows.iter().for_each(|&row| prefetch(&self.rows[row as usize]));
        }
        for (place, (&Area { min, max, layers }, found)) in areas.iter().zip(&*found).enumerate() {
            let bounds = Bounds { min, max };
            // The kernel widens an area a little.
            let overlaps = |&row: &usize| self.rows[row].now.bounds.overlaps(&bounds);
            let _ = match self.tree.and(found.indices.get(..found.len as usize)) {
                Some(rows) => rows
                    .iter()
                    .map(|&row| row as usize)
                    .filter(overlaps)
                    .try_for_each(|row| visit(place, row)),
                None => self.search(&BoxProbe { bounds, layers }, |row| visit(place, row)),
            };
        }
    }

    /// Whether the box of any obstacle on `layers` overlaps `area`.
    pub(crate) fn any_in(&self, area: Aabb, layers: u32) -> bool {
        let probe = BoxProbe { bounds: Bounds { min: area.min.into(), max: area.max.into() }, layers };
        !self.is_empty() && self.search(&probe, |_| ControlFlow::Break(())).is_break()
    }

    pub(crate) fn get(&self, index: usize) -> Option<NearObstacle<'a>> {
        let row = &self.rows[index];
        Some(NearObstacle { row, index, parts: &self.shapes.get(row.shape)?.parts })
    }

    fn search(&self, probe: &impl Probe, mut visit: impl FnMut(usize) -> ControlFlow<()>) -> ControlFlow<()> {
        if let Some(nodes) = self.tree {
            return descend(nodes, 0, probe, &mut visit);
        }
        self.rows.chunks(8).enumerate().try_for_each(|(block, rows)| {
            let mut node = Node::EMPTY;
            rows.iter()
                .enumerate()
                .for_each(|(slot, row)| node.set(slot, Child(0), row.now.bounds, row.layers));
            picked(probe, &node).try_for_each(|slot| visit(8 * block + slot))
        })
    }

    fn cast(&self, row: usize, ray: &Ray) -> Option<(f32, Vec3)> {
        let row = Some(&self.rows[row]).filter(|row| !ray.ignores(row.user_data))?;
        self.shapes.get(row.shape)?.cast(&row.now.rigid(), ray)
    }

    /// Fills `nodes` with the obstacles near any of the rays, and returns whether they fit.
    fn near(&self, rays: &[Ray], nodes: &mut ArrayVec<Node, NEAR_NODES>) -> bool {
        let mut probe = BoxProbe { bounds: Bounds::EMPTY, layers: 0 };
        for ray in rays.iter().map(ray_box) {
            probe = BoxProbe { bounds: probe.bounds.union(ray.bounds), layers: probe.layers | ray.layers };
        }
        let mut rows = ArrayVec::<usize, { 8 * NEAR_NODES }>::new();
        let list = |row| rows.try_push(row).map_or(ControlFlow::Break(()), ControlFlow::Continue);
        if self.search(&probe, list).is_break() {
            return false;
        }
        for rows in rows.chunks(8) {
            let mut node = Node::EMPTY;
            for (slot, &row) in rows.iter().enumerate() {
                node.set(slot, Child::leaf(row as u32), self.rows[row].now.bounds, self.rows[row].layers);
            }
            nodes.push(node);
        }
        true
    }

    /// Marks the rays that are still clear and that an obstacle blocks.
    pub(crate) fn block(&self, kernels: &KernelTable, rays: &[Ray], blockers: &mut [Blocker]) {
        for (rays, blockers) in rays.chunks(GROUP).zip(blockers.chunks_mut(GROUP)) {
            let mut near = ArrayVec::new();
            if !self.near(rays, &mut near) {
                self.block_each(kernels, rays, blockers);
                continue;
            }
            for node in &near {
                for (ray, blocker) in rays.iter().zip(&mut *blockers) {
                    if ray_box(ray).test::<Wide>(node).any() & !blocker.is_blocked()
                        && let Some(probe) = segment(ray)
                    {
                        let stop = &mut |row| self.stop_at(row, ray);
                        *blocker = descend(core::slice::from_ref(node), 0, &probe, stop).is_break().into();
                    }
                }
            }
        }
    }

    /// As [`block`](Self::block) for one group, with a walk of the tree for each ray.
    fn block_each(&self, kernels: &KernelTable, rays: &[Ray], blockers: &mut [Blocker]) {
        let mut boxes = ArrayVec::<Area, GROUP>::new();
        let mut boxed = [0; GROUP];
        for (index, (ray, blocker)) in rays.iter().zip(&mut *blockers).enumerate() {
            let span = ray.to - ray.from;
            if blocker.is_blocked() {
                continue;
            }
            if (span.x * span.z).abs() < SMALL_BOX && in_range(ray.from) && in_range(ray.to) {
                let BoxProbe { bounds: Bounds { min, max }, layers } = ray_box(ray);
                boxed[boxes.len()] = index;
                boxes.push(Area { min, max, layers });
            } else if let Some(probe) = segment(ray) {
                *blocker = self.search(&probe, |row| self.stop_at(row, ray)).is_break().into();
            }
        }
        self.for_each_in_each(kernels, &boxes, |place, row| {
            let flow = self.stop_at(row, &rays[boxed[place]]);
            blockers[boxed[place]] = flow.is_break().into();
            flow
        });
    }

    fn stop_at(&self, row: usize, ray: &Ray) -> ControlFlow<()> {
        self.cast(row, ray).map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
    }

    /// The first obstacle along the ray. Of equally near ones, the lowest row.
    pub(crate) fn first_hit(&self, ray: &Ray) -> Option<RayHit> {
        let mut best: Option<(f32, usize, Vec3)> = None;
        let _ = self.search(&segment(ray)?, |row| {
            if let Some((fraction, normal)) = self.cast(row, ray)
                && best.is_none_or(|best| (fraction, row) < (best.0, best.1))
            {
                best = Some((fraction, row, normal));
            }
            ControlFlow::Continue(())
        });
        let (fraction, row, normal) = best?;
        Some(RayHit::along(ray, fraction, normal, Surface::Obstacle(ObstacleId(self.handles[row]))))
    }
}
