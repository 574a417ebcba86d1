//! The frame: every stage, every built-in job, and what each waits for.

mod access;
mod def;
mod environment;
mod query_access;

use alloc::vec::Vec;

use throng_runtime::Layout;

use crate::agents::{Agents, RowOrder};
use crate::base::{Error, Stage, WorldClock};
use crate::blackboard::{Blackboard, CoverLines};
use crate::inputs::{StageEnvironment, StageJob};
use crate::lod::Lod;
use crate::movement::Movement;
use crate::obstacles::Obstacles;
use crate::queries::QueryStage;
use crate::routes::Routes;
use crate::sight::{Sight, SightLines};

pub use access::{SceneAccess, SightAccess, SightResults};
pub use def::WorldDef;
pub use environment::{Frame, FrameEnvironment, JobDef};
pub use query_access::QueryAccess;

/// The last of the jobs that move rows and bodies before the frame proper. Every other job comes after it.
pub(crate) const OPENING_JOB: &str = "movement.carry";

/// What a world has made room for since it began. These add only scratch, so they are no part of its definition or of a
/// snapshot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extras {
    pub queries: bool,
    pub field: bool,
}

/// Each stage holds its settings and the ids of its buffers, and those of the lower stages that it reads.
pub(crate) struct Stages {
    pub clock: WorldClock,
    pub agents: Agents,
    pub order: RowOrder,
    pub obstacles: Obstacles,
    pub lod: Lod,
    pub movement: Movement,
    pub routes: Routes,
    pub sight: Sight,
    pub blackboard: Blackboard,
    pub queries: QueryStage,
    /// What the field's jobs hand to the rays'.
    sight_lines: SightLines,
    cover_lines: CoverLines,
    has_field_room: bool,
}

impl Stages {
    fn declare(layout: &mut Layout, def: &WorldDef, extras: Extras) -> Result<Self, Error> {
        let capacity = &def.capacity;
        let clock = WorldClock::declare(layout);
        let agents = Agents::declare(layout, capacity);
        let obstacles = Obstacles::declare(layout, capacity);
        let lod = Lod::declare(layout, &def.lod, capacity, clock, agents)?;
        let order = RowOrder::declare(layout, capacity, agents, clock);
        let movement = Movement::declare(layout, &def.movement, capacity, agents, obstacles, &lod)?;
        let routes = Routes::declare(layout, &def.routes, capacity, clock, agents, obstacles, movement)?;
        let sight = Sight::declare(layout, &def.perception, capacity, clock, agents, obstacles, &lod)?;
        let blackboard =
            Blackboard::declare(layout, &def.blackboard, capacity, &order, obstacles, &lod, &sight)?;
        let sight_lines = SightLines::declare(layout, &sight, extras.field);
        let cover_lines = CoverLines::declare(layout, capacity, extras.field);
        let queries = QueryStage::declare(layout, extras.queries, agents, movement);
        let has_field_room = extras.field;
        Ok(Self {
            clock,
            agents,
            order,
            obstacles,
            lod,
            movement,
            routes,
            sight,
            blackboard,
            queries,
            sight_lines,
            cover_lines,
            has_field_room,
        })
    }

    pub fn extras(&self) -> Extras {
        Extras { queries: self.queries.is_enabled, field: self.has_field_room }
    }

    /// In the order in which their hooks are called.
    pub fn each(&self) -> impl Iterator<Item = &dyn Stage> {
        let Self {
            clock, agents, order, obstacles, lod, movement, routes, sight, blackboard, queries, ..
        } = self;
        [clock as &dyn Stage, agents, order, obstacles, lod, movement, routes, sight, blackboard, queries]
            .into_iter()
    }

    /// Movement and sight both read the positions that the frame started with, so they overlap. Among ready jobs the
    /// one listed first runs first.
    #[rustfmt::skip]
    pub fn jobs(&self) -> Vec<JobDef> {
        let Self { order, obstacles, ref lod, movement, routes, sight, blackboard, sight_lines, cover_lines, .. } = *self;
        let mut frame = JobList(Vec::new());

        let reorder = frame.add("rows.reorder", order.reorder_job(), &[]);
        let refit = frame.add("obstacles.refit", obstacles.refit_job::<StageEnvironment>(|frame| frame.dt), &[reorder]);

        let carve = frame.add("routes.carve", routes.carve_job(), &[refit]);
        let aim = frame.add("routes.aim", routes.aim_job(), &[carve]);
        let search = frame.add("routes.search", routes.search_job(), &[aim]);
        let fields = frame.add("routes.fields", routes.fields_job(), &[search]);
        let orders = frame.add("routes.orders", routes.orders_job(), &[fields]);
        let carry = frame.add(OPENING_JOB, movement.carry_job(), &[refit, orders]);

        let scan = frame.add("lod.scan", lod.scan_job(), &[carry]);
        let rank = frame.add("lod.rank", lod.rank_job(), &[scan]);
        let tiers = frame.add("lod.tiers", lod.tiers_job(), &[rank]);

        let plan = frame.add("movement.plan", movement.plan_job(), &[tiers]);
        let select = frame.add("movement.select", movement.select_job(), &[plan]);
        let turns = frame.add("movement.turns", movement.turns_job(), &[select]);
        let upkeep = frame.add("movement.grid_upkeep", movement.grid_upkeep_job(&order), &[carry]);
        let bin = frame.add("movement.grid_bin", movement.grid().bin_job(), &[upkeep]);
        let offsets = frame.add("movement.grid_offsets", movement.grid().offsets_job(), &[bin]);
        let bodies = frame.add("movement.grid", movement.grid().fill_job(), &[offsets]);
        let outliers = frame.add("movement.outliers", movement.outliers_job(), &[carry]);
        let steer = frame.add("movement.steer", movement.steer_job(), &[turns, bodies, outliers]);
        let sweep = frame.add("movement.sweep", movement.sweep_job(), &[steer, refit]);
        let collide = frame.add("movement.collide", movement.collide_job(), &[sweep]);
        let propagate = frame.add("movement.propagate", movement.propagate_job(), &[collide]);

        let schedule = frame.add("sight.schedule", sight.schedule_job(), &[carry]);
        let bin = frame.add("sight.grid_bin", sight.grid().bin_job(), &[schedule]);
        let offsets = frame.add("sight.grid_offsets", sight.grid().offsets_job(), &[bin]);
        let cells = frame.add("sight.grid", sight.grid().fill_job(), &[offsets]);
        let targets = frame.add("sight.targets", sight.targets_job(), &[cells]);
        let field = frame.add("fields.sight", sight.field_looks_job(sight_lines), &[targets]);
        let rays = frame.add("sight.rays", sight.looks_job(sight_lines), &[field, scan, refit]);
        let memory = frame.add("sight.memory", sight.memory_job(), &[rays]);
        let field = frame.add("fields.queries", sight.field_queries_job(), &[carry]);
        let queries = frame.add("sight.queries", sight.queries_job(), &[field]);
        let finish = frame.add("sight.finish", sight.finish_job(), &[memory, queries]);

        let mark = frame.add("blackboard.mark", blackboard.mark_job(), &[rays]);
        let alerts = frame.add("blackboard.alerts", blackboard.alerts_job(), &[finish]);
        let merge = frame.add("blackboard.merge", blackboard.merge_job(), &[mark, alerts]);
        let boost = frame.add("blackboard.boost", blackboard.boost_job(), &[carry]);
        let checks = frame.add("blackboard.schedule", blackboard.schedule_job(), &[boost]);
        let field = frame.add("fields.cover", blackboard.field_job(cover_lines), &[checks, merge]);
        frame.add("blackboard.cover", blackboard.check_job(cover_lines), &[field, refit]);

        // It writes the agents' columns, so it waits for every branch that reads them.
        let commit = frame.add("movement.commit", movement.commit_job(), &[propagate, finish, merge, boost]);

        // These come last in the list, where `enable_queries` looks for them.
        if self.queries.is_enabled {
            let index = frame.add("queries.index", self.queries.index_job(), &[commit]);
            frame.add("queries.stops", self.queries.stops_job(), &[index]);
        }
        frame.0
    }
}

/// A job that has been listed. A later job can wait only for those, so the list holds no cycle.
#[derive(Clone, Copy)]
struct JobHandle(usize);

struct JobList(Vec<JobDef>);

impl JobList {
    fn add(&mut self, name: &str, job: StageJob, after: &[JobHandle]) -> JobHandle {
        let job = job.named(name).standard_floats().within::<FrameEnvironment>();
        self.0.push(after.iter().fold(job, |job, earlier| job.after(self.0[earlier.0].name())));
        JobHandle(self.0.len() - 1)
    }
}
