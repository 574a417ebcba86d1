//! What a save holds of movement.

use alloc::vec::Vec;

use glam::{Vec2, Vec3};
use throng_runtime::Store;

use super::Movement;
use super::arrival::{Goal, GoalKind};
use super::body::{Flags, Order, level};
use super::def::BodyDef;
use super::drawn::Trail;
use crate::base::{AgentId, Capacity, Columns, Error, Loading, record};
use crate::controller::{CharacterState, FootingParts};

record! {
    pub struct SavedMovement in "movement" {
        kill_height: f32,
        /// How far shifts of the origin have moved it from its setting.
        kill_height_shift: f32,
    }

    pub struct SavedBody in "bodies" {
        agent: AgentId,
        /// 0 to stand, 1 for a path, 2 for a velocity and 3 for a proposal.
        order: u8,
        /// The velocity, or the proposed position.
        wanted: Vec3,
        /// The x and z of the last waypoint that it passed.
        leg_start: Vec2,
        owed_seconds: f32,
        stalled_seconds: f32,
        seconds_since_move: f32,
        frames_since_move: u16,
        stuck: bool,
        overlapping: bool,
        squeezed: bool,
        fallen: bool,
        /// The line along which it is drawn.
        trail_offset: Vec3,
        trail_lag: f32,
        trail_span: f32,
        /// The height of the feet at `leg_start`.
        leg_height: Option<f32>,
        /// The velocity that its orders alone have given it, and the one that it last chose.
        drive: Option<Vec2>,
        motion: Option<Vec2>,
        /// Metres that it has yet to be moved.
        earned: Vec2,
        remainder: Vec2,
        /// From the place that it left to make way.
        aside: Option<Vec2>,
        waited_seconds: f32,
        knocked: bool,
        unreachable: bool,
        /// The end of the path that it has finished, round which others gather.
        reached: bool,
        goal: Vec3,
        /// It is going back to `leg_start`; and that is off its path.
        returning: bool,
        on_detour: bool,
    }

    /// What is left of each path, in order.
    pub struct SavedWaypoint in "waypoints" {
        agent: AgentId,
        x: f32,
        /// Without one, any floor will do.
        y: Option<f32>,
        z: f32,
    }
}

pub(crate) type BodyRow = ((SavedBody, BodyDef), FootingParts);

impl Movement {
    pub(super) fn save_rows(&self, store: &Store, columns: &mut Columns) {
        let movement = &self.state;
        let kill_height = store.get(movement.shared)[0].kill_height;
        columns.push(SavedMovement { kill_height, kill_height_shift: kill_height - self.def.kill_height });
        for (row, &agent_row) in store.get(self.agents.bodies.agent_row).iter().enumerate() {
            let agent = self.agents.ids(store)[agent_row as usize];
            let walker = &store.get(movement.walkers)[row];
            let clock = store.get(movement.clocks)[row];
            let trail = store.get(movement.trails)[row];
            let goal = store.get(movement.goals)[row];
            let body = SavedBody {
                agent,
                order: walker.order.0,
                wanted: if matches!(walker.order, Order::VELOCITY | Order::PROPOSAL) {
                    walker.target
                } else {
                    Vec3::ZERO
                },
                leg_start: walker.leg_start,
                owed_seconds: walker.owed,
                stalled_seconds: walker.stall,
                seconds_since_move: clock.seconds,
                frames_since_move: clock.frames,
                stuck: walker.flags.contains(Flags::STUCK),
                overlapping: walker.flags.contains(Flags::OVERLAPPING),
                squeezed: walker.flags.contains(Flags::SQUEEZED),
                fallen: walker.flags.contains(Flags::FALLEN),
                trail_offset: trail.behind,
                trail_lag: trail.lag,
                trail_span: trail.span,
                leg_height: Some(walker.leg_height),
                drive: Some(walker.drive),
                motion: Some(walker.motion),
                earned: walker.earned,
                remainder: walker.remainder,
                aside: walker.flags.contains(Flags::ASIDE).then_some(walker.aside),
                waited_seconds: walker.waited,
                returning: walker.flags.contains(Flags::RETURNING),
                on_detour: walker.flags.contains(Flags::ON_DETOUR),
                knocked: walker.flags.contains(Flags::KNOCKED),
                unreachable: walker.flags.contains(Flags::UNREACHABLE),
                reached: goal.kind == GoalKind::REACHED,
                goal: if goal.kind == GoalKind::REACHED { goal.at } else { Vec3::ZERO },
            };
            columns.push::<BodyRow>((
                (body, self.def_of(store, row)),
                store.get(movement.characters)[row].parts(),
            ));
            if walker.order == Order::PATH {
                let waypoints = store.get(movement.waypoints);
                let following = walker.following.walk(waypoints).map(|index| waypoints[index].at);
                let path = core::iter::once(walker.target).chain(following);
                let has_heights = !walker.flags.contains(Flags::ANY_FLOOR);
                columns.extend(path.map(|at| SavedWaypoint {
                    agent,
                    x: at.x,
                    y: has_heights.then_some(at.y),
                    z: at.z,
                }));
            }
        }
    }

    pub(super) fn room_for_rows(&self, columns: &Columns, capacity: &mut Capacity) -> Result<(), Error> {
        capacity.bodies = Some(columns.count::<SavedBody>());
        capacity.waypoints = Some(columns.count::<SavedWaypoint>());
        Ok(())
    }

    pub(super) fn load_rows(&self, store: &mut Store, loading: &mut Loading<'_>) -> Result<(), Error> {
        let movement = &self.state;
        let saved: SavedMovement = loading.columns.one()?;
        store.get_mut(movement.shared)[0].kill_height = if loading.new_settings {
            self.def.kill_height + saved.kill_height_shift
        } else {
            saved.kill_height
        };
        let bodies: Vec<BodyRow> = loading.columns.rows()?;
        for ((body, def), _) in &bodies {
            def.validate()?;
            self.attach_body(store, self.agents.row(store, body.agent)?, def)?;
        }
        for path in loading.columns.rows::<SavedWaypoint>()?.chunk_by(|a, b| a.agent == b.agent) {
            let points: Vec<_> =
                path.iter().map(|point| Vec3::new(point.x, point.y.unwrap_or(0.0), point.z)).collect();
            let row = self.body_row(store, path[0].agent)?;
            self.store_path(store, row, &points);
            store.get_mut(movement.walkers)[row].flags.set(Flags::ANY_FLOOR, path[0].y.is_none());
        }
        for ((body, _), footing) in bodies {
            let row = self.body_row(store, body.agent)?;
            let agent_row = self.agents.row(store, body.agent)?;
            let height = self.agents.position(store, agent_row).y;
            let velocity = level(store.get(self.agents.velocity)[agent_row]);
            if body.reached {
                store.get_mut(movement.goals)[row] = Goal::new(body.goal, GoalKind::REACHED);
            } else if Order(body.order) == Order::PROPOSAL {
                store.get_mut(movement.goals)[row] = Goal::new(body.wanted, GoalKind::PROPOSED);
            }
            let leg_height = body.leg_height.unwrap_or(height);
            store.get_mut(movement.goals)[row].from =
                Vec3::new(body.leg_start.x, leg_height, body.leg_start.y);
            let walker = &mut store.get_mut(movement.walkers)[row];
            let walks = walker.is_simulated() && Order(body.order) != Order::STAND;
            walker.drive = body.drive.unwrap_or(if walks { velocity } else { Vec2::ZERO });
            walker.motion = body.motion.unwrap_or(walker.drive);
            walker.leg_height = leg_height;
            walker.earned = body.earned;
            walker.aside = body.aside.unwrap_or_default();
            walker.waited = body.waited_seconds;
            walker.flags.set(Flags::ASIDE, body.aside.is_some());
            walker.flags.set(Flags::KNOCKED, body.knocked);
            walker.flags.set(Flags::UNREACHABLE, body.unreachable);
            walker.flags.set(Flags::RETURNING, body.returning);
            walker.flags.set(Flags::ON_DETOUR, body.on_detour);
            walker.retries = body.returning.into();
            walker.remainder = body.remainder;
            walker.flags.remove(Flags::NEW_PATH);
            if walker.order != Order::PATH {
                walker.order = Order(body.order);
                walker.target = body.wanted;
            }
            walker.leg_start = body.leg_start;
            walker.owed = body.owed_seconds;
            walker.stall = body.stalled_seconds;
            walker.flags.set(Flags::STUCK, body.stuck);
            walker.flags.set(Flags::OVERLAPPING, body.overlapping);
            walker.flags.set(Flags::SQUEEZED, body.squeezed);
            walker.flags.set(Flags::FALLEN, body.fallen);
            let clock = &mut store.get_mut(movement.clocks)[row];
            clock.seconds = body.seconds_since_move;
            clock.frames = body.frames_since_move;
            store.get_mut(movement.trails)[row] =
                Trail { behind: body.trail_offset, lag: body.trail_lag, span: body.trail_span };
            store.get_mut(movement.characters)[row] = CharacterState::from_parts(footing);
            store.get_mut(movement.presence)[row].velocity = velocity;
            self.renew_patience(store, row);
        }
        Ok(())
    }
}
