//! Searches that run at once, between frames.

use alloc::vec::Vec;

use bytemuck::Zeroable;
use glam::Vec3;
use throng_runtime::OutOfMemory;

use super::NavMesh;
use super::funnel::{Corridor, End, pull};
use super::ground::{Ground, Spot};
use super::search::{MOST_RIVALS, Node, Progress, Search};
use crate::base::standard_floats;

/// A way over a navigation mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The corners after the start, and then the end. Both ends of each link are among them.
    pub waypoints: Vec<Vec3>,
    /// If not, it ends as near to the goal as it can.
    pub reaches_goal: bool,
}

/// Finds routes without a world. It keeps its memory from one to the next.
///
/// ```
/// use throng::{NavMesh, NavMeshDef, RouteFinder, Vec3};
///
/// let square = |x: f32, z: f32| [[0.0, 0.0], [4.0, 0.0], [4.0, 4.0], [0.0, 4.0]].map(|[a, b]| Vec3::new(x + a, 0.0, z + b));
/// let mut def = NavMeshDef::default();
/// for [x, z] in [[0.0, 0.0], [4.0, 0.0], [4.0, 4.0]] {
///     def.push_polygon(&square(x, z), 0);
/// }
/// let mut finder = RouteFinder::default();
/// let route = finder.find(&NavMesh::new(&def)?, Vec3::new(1.0, 0.0, 3.0), Vec3::new(5.0, 0.0, 7.0));
/// assert!(route.reaches_goal && route.waypoints[0].distance(Vec3::new(4.0, 0.0, 4.0)) < 0.05);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone)]
pub struct RouteFinder {
    progress: Progress,
    nodes: Vec<Node>,
    heap: Vec<u64>,
    table: Vec<u32>,
    route: Route,
}

impl Default for RouteFinder {
    fn default() -> Self {
        let route = Route::default();
        Self { progress: Progress::zeroed(), nodes: Vec::new(), heap: Vec::new(), table: Vec::new(), route }
    }
}

fn filled<T: Clone>(item: T, len: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = crate::base::vec_with_capacity(len)?;
    items.resize(len, item);
    Ok(items)
}

impl core::fmt::Debug for RouteFinder {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("RouteFinder").finish_non_exhaustive()
    }
}

/// The nodes of a search that has been [reversed](Search::reverse).
impl Corridor for Search<'_> {
    #[inline]
    fn cell(&self, place: u32) -> u32 {
        self.nodes[place as usize].cell
    }

    #[inline]
    fn next(&self, place: u32) -> Option<u32> {
        Some(self.nodes[place as usize].parent).filter(|&next| next != place)
    }
}

impl RouteFinder {
    /// The way from the place on the mesh that is nearest to `from`. It has no waypoints if the mesh is empty, or a
    /// point is not finite.
    pub fn find(&mut self, mesh: &NavMesh, from: Vec3, to: Vec3) -> &Route {
        standard_floats(|| self.find_on(&mesh.ground(), 0, from, to))
    }

    /// One that can search `ground` without allocating more than its route.
    pub(crate) fn with_room_for(ground: &Ground<'_>) -> Result<Self, OutOfMemory> {
        Self::with_room(ground.cell_count() + MOST_RIVALS, ground.cell_count())
    }

    pub(super) fn with_room(nodes: usize, table: usize) -> Result<Self, OutOfMemory> {
        Ok(Self {
            nodes: filled(Node::zeroed(), nodes)?,
            heap: filled(0, nodes)?,
            table: filled(0, table)?,
            ..Self::default()
        })
    }

    pub(super) fn search(&mut self, nodes: usize, table: usize) -> Search<'_> {
        if self.nodes.len() < nodes || self.table.len() < table {
            self.nodes = alloc::vec![Node::zeroed(); nodes];
            self.heap = alloc::vec![0; nodes];
            self.table = alloc::vec![0; table];
        }
        Search {
            progress: &mut self.progress,
            nodes: &mut self.nodes,
            heap: &mut self.heap,
            table: &mut self.table,
        }
    }

    pub(crate) fn find_on(&mut self, ground: &Ground<'_>, size: u8, from: Vec3, to: Vec3) -> &Route {
        let mut waypoints = core::mem::take(&mut self.route.waypoints);
        waypoints.clear();
        let mut reaches_goal = false;
        if from.is_finite()
            && to.is_finite()
            && let Some(start) = ground.nearest(size, from, f32::INFINITY)
            && let Some(goal) = ground.place_of_goal(size, to)
        {
            let mut search = self.search(ground.cell_count() + MOST_RIVALS, ground.cell_count());
            search.start(ground, start, goal);
            if search.approach(ground, &mut { u32::MAX }) != Some(true) {
                search.progress.goal = to.with_y(goal.at.y);
                search.find_nearest(ground, &mut 0, &mut { u32::MAX });
            }
            search.reverse();
            let mut start = (start, 0);
            let mut room = 64;
            loop {
                let first = waypoints.len();
                waypoints.resize(first + room, Vec3::ZERO);
                let (len, end) = pull(ground, &search, start, to, u32::MAX, &mut waypoints[first..]);
                if matches!(end, End::Early) && len == room {
                    waypoints.truncate(first);
                    room *= 8;
                    continue;
                }
                waypoints.truncate(first + len);
                let End::Link(link, place) = end else {
                    reaches_goal = ground.is_on_fringe(size, waypoints[first + len - 1], to, goal.at.y);
                    break;
                };
                waypoints.push(link.left);
                start = (Spot { cell: link.to, at: link.left }, place);
            }
        }
        self.route = Route { waypoints, reaches_goal };
        &self.route
    }
}
