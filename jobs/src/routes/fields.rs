//! Shared fields: for one goal, an arrow in every cell to the next on the way there.
//!
//! When a goal moves, the cells round it are flooded at once, and the rest keep their arrows. Those lead to where the goal
//! was, and so into the new ones. A sweep of the whole mesh follows, over many frames, once the goal has gone far.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Arena, JobContext};

use super::route::{Key, millisecond, since};
use super::{RouteStats, Routes};
use crate::base::AgentId;
use crate::inputs::{StageFrame, StageJob};
use crate::nav::{Corridor, Flow, Ground, Progress, Search, Spot, miss};

/// The fields take turns in `arrows`, this many cells at a time, so that more cells change no place.
pub(super) const FIELD_BLOCK: usize = 64;
/// The cells round a goal that are flooded at once.
const NEAR_CELLS: usize = 256;
/// Metres that a goal goes before its field is swept again.
const FAR: f32 = 8.0;
/// Milliseconds after its last reader at which a field is given up.
const UNREAD: i32 = 5000;
/// Metres that one who cannot get to the goal will walk to be a metre nearer.
const DETOUR: f32 = 50.0;
/// In an arrow: it leads only as near to the goal as can be.
const SHORT: u32 = 1 << 31;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Field {
    pub key: Key,
    /// When it was last read, or 0 if it is free.
    read: u32,
    /// The goal's cell plus one, with [`SHORT`]; and the height there.
    root: u32,
    pub floor: f32,
    /// Where the goal was when its last sweep began, and the ground's epoch then.
    swept_from: Vec3,
    swept_epoch: u32,
    /// 0 if a sweep is wanted, 1 while one is under way, and 2 after it.
    sweep: u32,
    /// The `swept_epoch` of the last that was finished.
    finished_epoch: u32,
}

impl Field {
    pub fn new(key: Key, now: u32) -> Self {
        Self { key, read: now, ..Self::zeroed() }
    }

    pub fn is_live(&self) -> bool {
        self.read != 0
    }

    /// The epoch of the ground that an arrow is right for. A reader looks again until that is the present one.
    pub fn known_epoch(&self, falls_short: bool, epoch: u32) -> u32 {
        if falls_short && self.is_on_its_way(epoch) { epoch.wrapping_sub(1) } else { self.finished_epoch }
    }

    /// Whether a sweep will soon give arrows to cells that have none.
    pub fn is_on_its_way(&self, epoch: u32) -> bool {
        self.is_live() && (self.sweep < 2 || self.swept_epoch != epoch)
    }
}

/// One field's arrows: for each cell, the next plus one, with [`SHORT`]. The last cell names itself, and 0 is none.
#[derive(Clone, Copy)]
pub(super) struct Arrows<'a> {
    all: &'a [u32],
    place: Place,
}

#[derive(Clone, Copy)]
struct Place {
    fields: usize,
    field: usize,
}

impl Place {
    #[inline]
    fn of(self, cell: u32) -> usize {
        (cell as usize / FIELD_BLOCK * self.fields + self.field) * FIELD_BLOCK + cell as usize % FIELD_BLOCK
    }
}

impl<'a> Arrows<'a> {
    pub fn new(all: &'a [u32], fields: usize, field: usize) -> Self {
        Self { all, place: Place { fields, field } }
    }

    /// `None` if the cell has no arrow.
    pub fn falls_short(&self, cell: u32) -> Option<bool> {
        let arrow = self.all[self.place.of(cell)];
        (arrow != 0).then_some(arrow & SHORT != 0)
    }
}

impl Corridor for Arrows<'_> {
    #[inline]
    fn cell(&self, place: u32) -> u32 {
        place
    }

    #[inline]
    fn next(&self, cell: u32) -> Option<u32> {
        (self.all[self.place.of(cell)] & !SHORT).checked_sub(1).filter(|&next| next != cell)
    }
}

/// The sweep that is under way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sweep {
    /// That of the last, if none is.
    field: u32,
    settled: u32,
    /// Once all that leads to the goal is settled: the next polygon to start from, if it is not.
    seeded: u32,
    goal: Vec3,
    floor: f32,
}

/// A flood that writes a field.
struct Flood<'a, 'b> {
    ground: &'a Ground<'a>,
    search: &'a mut Search<'b>,
    arrows: &'a mut [u32],
    place: Place,
    goal: Vec3,
    floor: f32,
    size: u8,
}

impl Flood<'_, '_> {
    /// Settles one cell, if there is one.
    #[inline]
    fn step(&mut self) -> bool {
        let Some(index) = self.search.settle(self.ground, Flow::Inward) else { return false };
        let node = &self.search.nodes[index];
        let next = self.search.nodes[node.parent as usize].cell;
        let short = if next == node.cell {
            let spot = self.ground.nearest_in(next, self.goal);
            if spot.is_some_and(|spot| self.ground.is_on_fringe(self.size, spot.at, self.goal, self.floor)) {
                0
            } else {
                SHORT
            }
        } else {
            self.arrows[self.place.of(next)] & SHORT
        };
        self.arrows[self.place.of(node.cell)] = (next + 1) | short;
        true
    }

    /// Starts from the cells of a polygon that no way joins to the goal, at a cost for how far they are from it.
    fn seed_apart(&mut self, polygon: u32) {
        let goal = self.goal.with_y(self.floor);
        for cell in self.ground.cells_of(polygon) {
            if !self.search.has_settled(cell)
                && let Some(spot) = self.ground.nearest_in(cell, goal)
            {
                let is_closed = self.ground.cost(self.ground.cell(cell).0) == f32::INFINITY;
                if is_closed {
                    self.arrows[self.place.of(cell)] = 0;
                } else {
                    self.search.seed(spot, DETOUR * libm::sqrtf(miss(goal, spot.at)));
                }
            }
        }
    }
}

impl Routes {
    pub fn fields_job(self) -> StageJob {
        let state = self.state;
        let job = state
            .sweep_search
            .written_by(self.ground_read_by(self.movement.walking_read_by(StageJob::default())))
            .reads(state.live)
            .reads_list(state.fields_read)
            .writes(state.fields)
            .writes(state.arrows)
            .writes(state.sweep)
            .appends(state.stats[2]);
        job.once(move |job, frame| {
            if self.is_busy(job, frame) {
                self.flood_fields(job, frame);
            }
        })
    }

    fn flood_fields(&self, job: &JobContext<'_>, frame: &StageFrame<'_>) {
        let state = &self.state;
        let now = millisecond(frame.time);
        let ground = self.ground(job, frame.nav);
        let epoch = job.read(state.control)[0].epoch;
        let fields = job.write(state.fields);
        let arrows = job.write(state.arrows);
        let sweep = &mut job.write(state.sweep)[0];
        let read = state.fields_read.iter(job, frame.stamp).fold(0, |all, bits| all | bits);
        let count = fields.len();
        let goal_of = |key: &Key| {
            let goal = if key.target == AgentId::NONE {
                key.point
            } else {
                self.movement.footprint(job, key.target)?.0
            };
            let goal = goal - frame.level.offset();
            Some((goal, ground.place_of_goal(key.size as u8, goal)?))
        };
        let mut stats = RouteStats::default();
        let mut arena = job.arena();
        for (index, field) in fields.iter_mut().enumerate().filter(|(_, field)| field.is_live()) {
            field.read = if read >> index & 1 == 1 { now } else { field.read };
            let Some((goal, spot)) = goal_of(&field.key).filter(|_| since(field.read, now) < UNREAD) else {
                *field = Field::zeroed();
                continue;
            };
            let zone = job.zone("routes.near");
            stats.fields += 1;
            // The start of a sweep would write over the flood.
            if field.sweep != 1 || sweep.settled as usize > 4 * NEAR_CELLS {
                let place = Place { fields: count, field: index };
                let flooded = field.follow(&ground, arrows, place, (goal, spot), arena.reborrow());
                zone.set_items(flooded as usize);
                stats.flooded += flooded;
            }
        }

        let zone = job.zone("routes.sweep");
        let mut search = state.sweep_search.in_job(job);
        let mut budget = self.def.field_budget;
        while budget > 0 && count > 0 {
            if fields[sweep.field as usize].sweep != 1 {
                let mut turns = (1..=count).map(|turn| (sweep.field as usize + turn) % count);
                let Some(next) = turns.find(|&field| fields[field].is_on_its_way(epoch)) else { break };
                let Some((goal, spot)) = goal_of(&fields[next].key) else { break };
                let first = ground.graph.polygons(fields[next].key.size as u8).start;
                *sweep = Sweep { field: next as u32, settled: 0, seeded: first, goal, floor: spot.at.y };
                fields[next] = Field { sweep: 1, swept_from: goal, swept_epoch: epoch, ..fields[next] };
                search.start_flood();
                search.seed_open(&ground, spot);
            }
            let field = &mut fields[sweep.field as usize];
            let place = Place { fields: count, field: sweep.field as usize };
            let size = field.key.size as u8;
            let mut flood = Flood {
                ground: &ground,
                search: &mut search,
                arrows,
                place,
                goal: sweep.goal,
                floor: sweep.floor,
                size,
            };
            // What is cut off is known only if the ground has not changed meanwhile.
            let is_over = sweep.resume(&mut flood, field.swept_epoch == epoch, &mut budget);
            if is_over {
                field.sweep = 2;
                field.finished_epoch = field.swept_epoch;
            }
        }
        drop(zone.with_items((self.def.field_budget - budget) as usize));
        stats.flooded += self.def.field_budget - budget;
        job.set_items(stats.flooded as usize);
        state.stats[2].writer(job, frame.stamp).push(stats);
    }
}

impl Sweep {
    /// Returns whether it is over.
    fn resume(&mut self, flood: &mut Flood<'_, '_>, may_seed: bool, budget: &mut u32) -> bool {
        let polygons = flood.ground.graph.polygons(flood.size);
        while *budget > 0 {
            *budget -= 1;
            let is_seeding = self.seeded > polygons.start && self.seeded < polygons.end;
            if !is_seeding && flood.step() {
                self.settled += 1;
            } else if self.seeded < polygons.end && may_seed {
                // Most are settled, and take next to no time.
                let end = polygons.end.min(self.seeded + 8);
                (self.seeded..end).for_each(|polygon| flood.seed_apart(polygon));
                self.seeded = end;
            } else {
                return true;
            }
        }
        false
    }
}

impl Field {
    /// Floods the cells round a goal that has changed its cell, and returns how many.
    fn follow(
        &mut self,
        ground: &Ground<'_>,
        arrows: &mut [u32],
        place: Place,
        (goal, spot): (Vec3, Spot),
        mut arena: Arena<'_>,
    ) -> u32 {
        let size = self.key.size as u8;
        let root =
            (spot.cell + 1) | if ground.is_on_fringe(size, spot.at, goal, spot.at.y) { 0 } else { SHORT };
        let old = core::mem::replace(&mut self.root, root);
        self.floor = spot.at.y;
        if self.sweep == 2 && goal.distance_squared(self.swept_from) > FAR * FAR {
            self.sweep = 0;
        }
        if root == old {
            return 0;
        }
        if old == 0 {
            let blocks = arrows.chunks_mut(FIELD_BLOCK).skip(place.field).step_by(place.fields);
            blocks.for_each(|block| block.fill(0));
        }
        let mut search = Search {
            progress: arena.take_one::<Progress>(),
            nodes: arena.take_dirty(2 * NEAR_CELLS),
            heap: arena.take_dirty(2 * NEAR_CELLS),
            table: arena.take_dirty(4 * NEAR_CELLS),
        };
        search.start_flood();
        search.seed_open(ground, spot);
        let mut flood = Flood { ground, search: &mut search, arrows, place, goal, floor: spot.at.y, size };
        let flooded = (0..NEAR_CELLS).take_while(|_| flood.step()).count();
        if old == 0 || (old ^ root) & SHORT != 0 || !search.has_settled((old & !SHORT) - 1) {
            self.sweep = 0;
        }
        flooded as u32
    }
}
