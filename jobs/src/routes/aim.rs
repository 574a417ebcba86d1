//! Looks at each route that is due, and says when it is due next: sooner, the nearer its goal.

use bytemuck::Zeroable;
use glam::{Vec3, Vec3Swizzles};
use throng_runtime::JobContext;

use super::fields::{Arrows, Field};
use super::route::{Action, GAP, Marks, Pulled, Route, Trip, Update, WINDOW, millisecond, since};
use super::state::{CHUNK_SLOTS, MOST_AIMED};
use super::{RouteStats, Routes};
use crate::inputs::{StageFrame, StageJob};
use crate::movement::{MovementEventKind as Kind, Walking};
use crate::nav::{End, Ground, Spot, distance, pull};

/// Seconds between looks: the least, the most, and the most for a lone route.
const SOONEST: f32 = 0.1;
const LATEST: f32 = 2.0;
const LATEST_ALONE: f32 = 0.5;
/// A look is due after this share of the time to the goal.
const SHARE_OF_TRIP: f32 = 0.1;
/// Milliseconds between two searches for one who is held up, or whose ground has changed.
const PATIENCE: i32 = 750;
/// Seconds before the end of a path that goes on, at which it is renewed.
const RUNNING_OUT: f32 = 2.0;
/// Metres within which a straight line to the goal is tried.
const IN_SIGHT: f32 = 32.0;
/// The cells of a field that are read at a time.
const MOST_CELLS: u32 = 24;
/// Metres by which a follower at rest falls behind before it sets out again.
const SLACK: f32 = 0.4;
/// Metres beyond its radius, across and in height, within which a body is at the start of a link.
const AT_LINK: [f32; 2] = [0.2, 1.0];

struct Aiming<'a> {
    stage: &'a Routes,
    job: &'a JobContext<'a>,
    frame: &'a StageFrame<'a>,
    ground: Ground<'a>,
    fields: &'a [Field],
    arrows: &'a [u32],
    epoch: u32,
    now: u32,
    least_cost: f32,
    fields_read: u64,
    stats: RouteStats,
}

/// What is to be done, and the seconds until the next look.
type Verdict = (Option<Update>, Option<f32>);

impl Routes {
    pub fn aim_job(self) -> StageJob {
        let state = self.state;
        let job = self
            .ground_read_by(self.movement.walking_read_by(StageJob::default()))
            .reads(state.live)
            .reads(state.fields)
            .reads(state.arrows)
            .writes_chunks(state.routes, CHUNK_SLOTS)
            .writes_chunks(state.due, CHUNK_SLOTS)
            .writes_chunks(state.cursors, 1)
            .appends(state.aimed)
            .appends(state.fields_read)
            .appends(state.stats[0]);
        job.chunked(move |job, frame| self.aim_chunks(job, frame), move |job, frame| self.aim(job, frame))
    }

    /// Whether there is anything to search on, and for.
    pub(super) fn is_busy(&self, job: &JobContext<'_>, frame: &StageFrame<'_>) -> bool {
        job.read(self.state.live)[0].routes > 0 && frame.dt > 0.0 && !frame.nav.cells.is_empty()
    }

    fn aim_chunks(&self, job: &JobContext<'_>, frame: &StageFrame<'_>) -> usize {
        if self.is_busy(job, frame) {
            (job.read(self.state.live)[0].slots as usize).div_ceil(CHUNK_SLOTS)
        } else {
            0
        }
    }

    fn aim(&self, job: &JobContext<'_>, frame: &StageFrame<'_>) {
        let state = &self.state;
        let ground = self.ground(job, frame.nav);
        let now = millisecond(frame.time);
        let mut aiming = Aiming {
            stage: self,
            job,
            frame,
            ground,
            fields: job.read(state.fields),
            arrows: job.read(state.arrows),
            epoch: job.read(state.control)[0].epoch,
            now,
            least_cost: ground.least_cost(),
            fields_read: 0,
            stats: RouteStats::default(),
        };
        let routes = job.write(state.routes);
        let due = job.write(state.due);
        let cursor = &mut job.write(state.cursors)[0];
        let mut updates = state.aimed.writer(job, frame.stamp);
        let share = (self.def.aims_per_frame as usize / self.aim_chunks(job, frame)).clamp(16, MOST_AIMED);
        let start = (*cursor as usize).min(due.len());
        for slot in (start..due.len()).chain(0..start) {
            if due[slot] == 0 || since(due[slot], now) < 0 {
                continue;
            }
            if aiming.stats.aims as usize == share {
                *cursor = slot as u32;
                break;
            }
            aiming.stats.aims += 1;
            let (update, seconds) = aiming.look(&mut routes[slot]);
            // Those who set out together drift apart in time.
            let spread = 1.0 - (slot % 32) as f32 / 128.0;
            due[slot] =
                seconds.map_or(0, |seconds| now.wrapping_add((1000.0 * seconds * spread) as u32).max(1));
            update.map(|update| updates.push(update));
        }
        job.set_items(aiming.stats.aims as usize);
        state.fields_read.writer(job, frame.stamp).push(aiming.fields_read);
        state.stats[0].writer(job, frame.stamp).push(aiming.stats);
    }

    /// `None` if the agent that it follows has gone.
    pub(super) fn trip(
        &self,
        job: &JobContext<'_>,
        frame: &StageFrame<'_>,
        route: &Route,
        body: &Walking,
    ) -> Option<Trip> {
        let offset = frame.level.offset();
        let numbering = job.read(self.state.control)[0].numbering;
        let mut trip = Trip {
            feet: body.feet - offset,
            goal: route.key.point - offset,
            keep: 0.0,
            size: frame.nav.size_for(body.radius, body.height),
            region: route.region.checked_sub(1).filter(|_| !body.is_stranded && route.numbering == numbering),
            numbering,
            offset,
        };
        if route.follows() {
            let (feet, radius) = self.movement.footprint(job, route.key.target)?;
            trip.goal = feet - offset;
            trip.keep = body.radius + radius + GAP;
        }
        Some(trip)
    }
}

impl Aiming<'_> {
    fn look(&mut self, route: &mut Route) -> Verdict {
        let agent = route.agent;
        let is_crossing = route.marks.contains(Marks::ON_LINK);
        let Some(body) = self.stage.movement.walking(self.job, agent).filter(|body| body.is_routed) else {
            *route = Route::zeroed();
            return (Some(Update::new(agent, Action::FORGET).reporting(Kind::LinkEnded, is_crossing)), None);
        };
        if is_crossing {
            return (Some(self.cross(route, &body)), Some(0.0));
        }
        let Some(trip) = self.stage.trip(self.job, self.frame, route, &body) else {
            *route = Route::zeroed();
            return (Some(Update::new(agent, Action::STOP).reporting(Kind::Unreachable, true)), None);
        };
        route.key.size = trip.size.into();
        let is_lost = route.marks.contains(Marks::LOST);
        let from_link = route.crossing.from - body.feet;
        let is_at_link = distance(from_link.xz(), glam::Vec2::ZERO) < body.radius + AT_LINK[0]
            && from_link.y.abs() < AT_LINK[1];
        if route.marks.contains(Marks::ENDS_AT_LINK)
            && is_at_link
            && !is_lost
            && (route.epoch == self.epoch || since(route.aimed_when, self.now) < 2 * PATIENCE)
            && body.is_grounded
        {
            route.crossing.start(body.feet, body.speed);
            route.marks = (route.marks - Marks::ENDS - Marks::WANTS_SEARCH) | Marks::ON_LINK;
            return (
                Some(
                    self.cross(route, &Walking { is_on_link: true, ..body })
                        .reporting(Kind::LinkStarted, true),
                ),
                Some(0.0),
            );
        }

        let left = libm::sqrtf(trip.feet.distance_squared(trip.goal));
        if body.has_arrived && !is_lost && !route.marks.contains(Marks::ARRIVED) {
            route.marks = (route.marks - Marks::ENDS - Marks::WANTS_SEARCH) | Marks::ARRIVED;
            route.rest = left;
        }
        let is_outdated = route.is_outdated(body.feet, trip.goal + trip.offset);
        if route.marks.contains(Marks::ARRIVED) {
            let is_left_behind = left > trip.keep + SLACK
                && (is_outdated || body.has_room_ahead || left > route.rest + 2.0 * SLACK);
            if !route.follows() || !is_left_behind {
                return (None, route.follows().then_some(2.0 * SOONEST));
            }
            route.marks = Marks::LOST;
        }

        let field = self.fields.iter().position(|field| field.is_live() && field.key == route.key);
        route.marks.set(Marks::SHARES_FIELD, field.is_some());
        self.fields_read |= field.map_or(0, |field| 1 << field);
        let pace = body.speed.max(0.1);
        let wait =
            (SHARE_OF_TRIP * left / pace).clamp(SOONEST, if field.is_some() { LATEST } else { LATEST_ALONE });
        let is_needed = route.marks.contains(Marks::LOST) || is_outdated || self.needs_path(route, &body);
        let update = is_needed.then(|| self.find_path(route, &trip, field)).flatten();
        // It is looked at again before it gets to the end of a path that goes on.
        let path_left = match update.filter(|update| update.action == Action::WALK) {
            Some(update) => {
                let corners = update.corners[..update.len.into()].iter().map(|corner| corner.xz());
                corners.fold((0.0, body.feet.xz()), |(sum, from), to| (sum + distance(from, to), to)).0
            }
            None => body.metres_left,
        };
        let goes_on = !route.marks.intersects(Marks::ENDS_AT_GOAL | Marks::ENDS_SHORT);
        (update, Some(if goes_on { wait.min((0.5 * path_left / pace).max(0.5 * SOONEST)) } else { wait }))
    }

    /// For a route whose goal is where it was.
    fn needs_path(&self, route: &Route, body: &Walking) -> bool {
        let age = since(route.aimed_when, self.now);
        let runs_out = !route.marks.intersects(Marks::ENDS) && body.metres_left < RUNNING_OUT * body.speed;
        let is_troubled = !body.is_idle && (body.is_held_up || body.is_astray);
        let waits_for_link = route.marks.contains(Marks::ENDS_AT_LINK) && body.is_idle;
        let has_changed = route.epoch != self.epoch;
        ((runs_out || waits_for_link) && age > PATIENCE / 3)
            || ((is_troubled || has_changed) && age > PATIENCE)
    }

    fn find_path(&mut self, route: &mut Route, trip: &Trip, field: Option<usize>) -> Option<Update> {
        let ground = &self.ground;
        let from = trip.start(ground)?;
        let mut epoch = self.epoch;
        let mut corners = [Vec3::ZERO; WINDOW + 2];
        let mut pulled = Pulled {
            from,
            corners: &mut corners,
            len: 1,
            end: End::Early,
            floor: trip.goal.y,
            falls_short: false,
        };
        let arrows =
            field.map(|field| (&self.fields[field], Arrows::new(self.arrows, self.fields.len(), field)));
        if let Some(spot) = self.in_sight(from, trip) {
            pulled.corners[1] = spot.at;
            pulled.end = End::Last(spot);
        } else if let Some((field, arrows)) = arrows
            && let Some(falls_short) = arrows.falls_short(from.cell)
        {
            let window = &mut pulled.corners[1..=WINDOW];
            (pulled.len, pulled.end) =
                pull(ground, &arrows, (from, from.cell), trip.goal, MOST_CELLS, window);
            pulled.floor = field.floor;
            epoch = field.known_epoch(falls_short, epoch);
            pulled.falls_short = falls_short;
            self.stats.field_reads += 1;
        } else if arrows.is_some_and(|(field, _)| field.is_on_its_way(self.epoch))
            || route.marks.contains(Marks::WANTS_SEARCH)
        {
            return None;
        } else {
            route.marks.insert(Marks::WANTS_SEARCH);
            return Some(Update::new(route.agent, Action::SEARCH));
        }
        let update = route.take_path(ground, trip, pulled, epoch, self.now);
        Some(Update { corners, ..update })
    }

    /// The goal's place, if no way there can be cheaper than a straight line.
    fn in_sight(&self, from: Spot, trip: &Trip) -> Option<Spot> {
        let ground = &self.ground;
        let is_near = distance(from.at.xz(), trip.goal.xz()) < IN_SIGHT;
        let may_be = is_near && ground.cost(ground.cell(from.cell).0) == self.least_cost;
        may_be.then(|| ground.sees(from, trip.goal)).flatten()
    }

    fn cross(&self, route: &mut Route, body: &Walking) -> Update {
        let agent = route.agent;
        // The host has moved or thrown it.
        let is_cut_short = !body.is_on_link;
        let crossing = &mut route.crossing;
        crossing.elapsed = (crossing.elapsed + self.frame.dt).min(crossing.seconds);
        let feet = crossing.feet();
        let is_over = is_cut_short || crossing.elapsed == crossing.seconds;
        let mut update = Update::new(agent, if is_over { Action::LAND } else { Action::CROSS });
        update.corners[0] = feet;
        update.corners[1] = (feet - body.feet) / self.frame.dt.max(1e-5);
        update.len = u8::from(!is_cut_short);
        if is_over {
            route.marks = (route.marks - Marks::ON_LINK) | Marks::LOST;
            route.region = 0;
        }
        update.reporting(Kind::LinkEnded, is_over)
    }
}
