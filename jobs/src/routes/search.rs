//! The searches of lone routes, first come, first served; and the count that gives a popular goal a field.

use bytemuck::{Pod, Zeroable, bytes_of};
use glam::Vec3;
use throng_runtime::JobContext;
use xxhash_rust::xxh3::xxh3_64;

use super::fields::Field;
use super::route::{Action, Key, MOST_CORNERS, Marks, Pulled, Route, Trip, Update, millisecond, since};
use super::{RouteStats, Routes};
use crate::base::AgentId;
use crate::inputs::{StageFrame, StageJob};
use crate::nav::{Corridor, End, Ground, Search, Spot, pull};

/// A goal gets a field when this many searches are asked for it, within this many milliseconds.
const POPULAR: u32 = 8;
const LATELY: i32 = 1000;
/// What finding a search's ends and pulling its string count for, in polygons.
const OVERHEAD: u32 = 16;

/// How often a goal has been asked for of late.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Demand {
    key: Key,
    count: u32,
    since: u32,
}

impl Demand {
    /// Returns whether the goal is popular. Of those that share a place, the more popular keeps it.
    fn count(&mut self, key: Key, now: u32) -> bool {
        if self.count == 0 || since(self.since, now) > LATELY {
            *self = Self { key, count: 0, since: now };
        }
        self.count = if self.key == key { self.count + 1 } else { self.count - 1 };
        self.key == key && self.count >= POPULAR
    }
}

/// The queue, and the search that is under way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Lone {
    /// Slots plus one.
    pub head: u32,
    tail: u32,
    pub waiting: u32,
    /// Whose search it is, if there is one.
    pub agent: AgentId,
    /// As they were when it began, in the level's own space.
    feet: Vec3,
    from: Vec3,
    goal: Vec3,
    epoch: u32,
    /// Not 0 once it has failed; and how many nodes it has since looked through for the nearest.
    has_failed: u32,
    looked: u32,
}

impl Lone {
    fn push(&mut self, queue: &mut [u32], slot: usize) {
        let link = slot as u32 + 1;
        if queue[slot] == 0 {
            queue[slot] = link;
            *(if self.head == 0 { &mut self.head } else { &mut queue[self.tail as usize - 1] }) = link;
            self.tail = link;
            self.waiting += 1;
        }
    }

    fn pop(&mut self, queue: &mut [u32]) -> Option<usize> {
        let slot = (self.head as usize).checked_sub(1)?;
        let next = core::mem::take(&mut queue[slot]);
        self.head = if next == self.head { 0 } else { next };
        self.waiting -= 1;
        Some(slot)
    }

    fn start(
        &mut self,
        search: &mut Search<'_>,
        ground: &Ground<'_>,
        agent: AgentId,
        trip: &Trip,
    ) -> Option<()> {
        let from = trip.start(ground)?;
        search.start(ground, from, ground.place_of_goal(trip.size, trip.goal)?);
        *self = Self {
            agent,
            feet: trip.feet,
            from: from.at,
            goal: trip.goal,
            has_failed: 0,
            looked: 0,
            ..*self
        };
        Some(())
    }

    /// Whether the body or its goal has since moved by half of the way.
    fn is_outdated(&self, trip: &Trip) -> bool {
        let drift = trip.goal.distance_squared(self.goal).max(trip.feet.distance_squared(self.feet));
        drift > 0.25 * self.goal.distance_squared(self.feet)
    }

    /// Returns whether it is over.
    fn resume(&mut self, search: &mut Search<'_>, ground: &Ground<'_>, budget: &mut u32) -> bool {
        if self.has_failed == 0 {
            match search.approach(ground, budget) {
                Some(false) => self.has_failed = 1,
                outcome => return outcome.is_some(),
            }
            search.progress.goal = self.goal.with_y(search.progress.goal.y);
        }
        search.find_nearest(ground, &mut self.looked, budget)
    }

    /// The corners of a search that is over.
    fn pull<'a>(
        &self,
        search: &mut Search<'_>,
        ground: &Ground<'_>,
        trip: &Trip,
        epoch: u32,
        corners: &'a mut [Vec3],
    ) -> Pulled<'a> {
        let floor = search.progress.goal.y;
        let last = ground.nearest_in(search.cell(search.progress.nearest), trip.goal);
        let falls_short = !last.is_some_and(|last| ground.is_on_fringe(trip.size, last.at, trip.goal, floor));
        search.reverse();
        let from = Spot { cell: search.cell(0), at: self.from };
        let (len, end) = pull(ground, search, (from, 0), trip.goal, u32::MAX, &mut corners[1..=MOST_CORNERS]);
        // A search on ground that has changed under it proves nothing, but its path is a start.
        let is_doubtful = falls_short && epoch != self.epoch;
        Pulled {
            from,
            corners,
            len,
            end: if is_doubtful && matches!(end, End::Last(_)) { End::Early } else { end },
            floor,
            falls_short: falls_short && !is_doubtful,
        }
    }
}

impl Routes {
    pub fn search_job(self) -> StageJob {
        let state = self.state;
        let job = state
            .lone_search
            .written_by(self.ground_read_by(self.movement.walking_read_by(StageJob::default())))
            .reads(state.live)
            .reads_list(state.aimed)
            .writes(state.routes)
            .writes(state.due)
            .writes(state.queue)
            .writes(state.lone)
            .writes(state.demands)
            .writes(state.fields)
            .writes(state.found_corners)
            .appends(state.found)
            .appends(state.stats[1]);
        job.once(move |job, frame| {
            if self.is_busy(job, frame) {
                self.search(job, frame);
            }
        })
    }

    fn search(&self, job: &JobContext<'_>, frame: &StageFrame<'_>) {
        let state = &self.state;
        let now = millisecond(frame.time);
        let routes = job.write(state.routes);
        let due = job.write(state.due);
        let queue = job.write(state.queue);
        let lone = &mut job.write(state.lone)[0];
        let fields = job.write(state.fields);
        let demands = job.write(state.demands);
        for update in state.aimed.iter(job, frame.stamp).filter(|update| update.action == Action::SEARCH) {
            let key = routes[update.agent.slot()].key;
            let is_popular = demands[xxh3_64(bytes_of(&key)) as u8 as usize].count(key, now);
            if is_popular
                && !fields.iter().any(|field| field.is_live() && field.key == key)
                && let Some(free) = fields.iter_mut().find(|field| !field.is_live())
            {
                *free = Field::new(key, now);
            }
            lone.push(queue, update.agent.slot());
        }

        let ground = self.ground(job, frame.nav);
        let epoch = job.read(state.control)[0].epoch;
        let mut search = state.lone_search.in_job(job);
        let mut found = state.found.writer(job, frame.stamp);
        let corners = job.write(state.found_corners);
        let mut used = 0;
        let mut budget = self.def.search_budget;
        let trip_of = |route: &Route| {
            let body = self.movement.walking(job, route.agent).filter(|body| body.is_routed)?;
            route.marks.contains(Marks::WANTS_SEARCH).then(|| self.trip(job, frame, route, &body))?
        };
        while budget > 0 && !found.spare().is_empty() && used + MOST_CORNERS + 2 <= corners.len() {
            if lone.agent == AgentId::NONE {
                let Some(slot) = lone.pop(queue) else { break };
                let route = &mut routes[slot];
                let has_field =
                    fields.iter().any(|field| field.key == route.key && field.is_on_its_way(epoch));
                let trip = trip_of(route).filter(|_| !has_field);
                lone.epoch = epoch;
                if trip.and_then(|trip| lone.start(&mut search, &ground, route.agent, &trip)).is_none() {
                    route.marks.remove(Marks::WANTS_SEARCH);
                    budget -= 1;
                    continue;
                }
                budget = budget.saturating_sub(OVERHEAD);
            }
            let zone = job.zone("routes.explore");
            let before = budget;
            let is_over = lone.resume(&mut search, &ground, &mut budget);
            drop(zone.with_items((before - budget) as usize));
            if !is_over {
                break;
            }
            let agent = core::mem::take(&mut lone.agent);
            let route = &mut routes[agent.slot()];
            let Some(trip) = trip_of(route).filter(|_| route.agent == agent) else { continue };
            if lone.is_outdated(&trip) {
                lone.push(queue, agent.slot());
                continue;
            }
            let trip = Trip { goal: lone.goal, ..trip };
            let zone = job.zone("routes.pull");
            let pulled =
                lone.pull(&mut search, &ground, &trip, epoch, &mut corners[used..][..MOST_CORNERS + 2]);
            let update = route.take_path(&ground, &trip, pulled, lone.epoch, now);
            found.push(Update { first: used as u32, ..update });
            zone.set_items(update.len.into());
            used += usize::from(update.len);
            due[agent.slot()] = now;
        }
        let stats = RouteStats {
            searches: found.written().len() as u32,
            searched: self.def.search_budget - budget,
            waiting: lone.waiting + u32::from(lone.agent != AgentId::NONE),
            ..RouteStats::default()
        };
        job.set_items(stats.searched as usize);
        state.stats[1].writer(job, frame.stamp).push(stats);
    }
}
