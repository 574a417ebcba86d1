//! Goals, and how bodies stand with them.

use throng::{Convention, LinkState, RouteState, RouteStats, RouteStatus};

use crate::convert::{ToC, mirror_enum, mirror_result};
use crate::nav::ThrongLinkKind;
use crate::space::{Space, spatial};
use crate::status::{ThrongError, ThrongStatus, answer, array};
use crate::types::{ThrongAgent, ThrongVec3};
use crate::world::{ThrongWorld, edit, edit_with_vectors, read};

/// Sends the agent to `goal` by the shortest way, in place of any other order. The height chooses the floor.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_goal(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    goal: ThrongVec3,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| Ok(world.set_goal(agent.into(), space.inward(goal).into())?))
}

/// Bad rows are refused alone, and the message names the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_goals(
    world: Option<&mut ThrongWorld>,
    agents: *const ThrongAgent,
    goals: *const ThrongVec3,
    count: usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    unsafe {
        edit_with_vectors(world, (goals, count, "goals"), Convention::vector_in, error, |world, goals| {
            Ok(world.set_goals(bytemuck::cast_slice(array(agents, count, "agents")?), goals)?)
        })
    }
}

/// Sends the agent after `other`, until it has another order.
#[unsafe(no_mangle)]
pub extern "C" fn throng_follow(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    other: ThrongAgent,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.follow(agent.into(), other.into())?))
}

/// Bad rows are refused alone, and the message names the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_follow_each(
    world: Option<&mut ThrongWorld>,
    agents: *const ThrongAgent,
    others: *const ThrongAgent,
    count: usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        // SAFETY: the header's contract.
        let agents = unsafe { array(agents, count, "agents") }?;
        // SAFETY: the header's contract.
        let others = unsafe { array(others, count, "others") }?;
        Ok(world.follow_each(bytemuck::cast_slice(agents), bytemuck::cast_slice(others))?)
    })
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub enum ThrongRouteStatus {
    /// A status that this header has no name for.
    Other = 0,
    #[default]
    NoGoal = 1,
    Searching = 2,
    Walking = 3,
    Arrived = 4,
    /// It goes as near as it can, and sets out again if a way opens.
    Unreachable = 5,
}

mirror_enum!(RouteStatus => ThrongRouteStatus { Searching, Walking, Arrived, Unreachable });

/// A link that a body is on, for the host to animate.
#[derive(Default)]
#[repr(C)]
pub struct ThrongLinkState {
    pub kind: ThrongLinkKind,
    pub user_data: u64,
    /// Where the body set out, and where it will land.
    pub from: ThrongVec3,
    pub to: ThrongVec3,
    /// Seconds since it set out.
    pub elapsed: f32,
    /// Seconds that the whole takes.
    pub seconds: f32,
}

spatial!(ThrongLinkState { from: vector, to: vector });

mirror_result!(LinkState => ThrongLinkState { kind, user_data, from, to, elapsed, seconds });

#[derive(Default)]
#[repr(C)]
pub struct ThrongRouteState {
    /// With `THRONG_ROUTE_STATUS_NO_GOAL`, the rest is zero.
    pub status: ThrongRouteStatus,
    /// The point, or where the agent that it follows is.
    pub goal: ThrongVec3,
    /// 0 if its goal is a point.
    pub following: ThrongAgent,
    pub shares_field: bool,
    /// If not, `link` is zero.
    pub on_link: bool,
    pub link: ThrongLinkState,
}

spatial!(ThrongRouteState { goal: vector, link: nested });

impl ToC<ThrongRouteState> for RouteState {
    fn to_c(&self) -> ThrongRouteState {
        ThrongRouteState {
            status: self.status.to_c(),
            goal: self.goal.to_c(),
            following: self.following.to_c(),
            shares_field: self.shares_field,
            on_link: self.link.is_some(),
            link: self.link.map(|link| link.to_c()).unwrap_or_default(),
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_route_state(
    world: Option<&ThrongWorld>,
    agent: ThrongAgent,
    state: Option<&mut ThrongRouteState>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        answer(state, || {
            Ok(world.route_state(agent.into())?.map(|route| space.outward(route.to_c())).unwrap_or_default())
        })
    })
}

/// The work of the last frame's routes.
#[repr(C)]
pub struct ThrongRouteStats {
    /// Routes that were looked at.
    pub aims: u32,
    /// Those that took their corners from a shared field.
    pub field_reads: u32,
    /// Lone searches that ended.
    pub searches: u32,
    /// What lone searches took of `routes.search_budget`.
    pub searched: u32,
    /// Lone searches that are under way, or wait their turn.
    pub waiting: u32,
    /// Goals that have a shared field.
    pub fields: u32,
    /// Polygons that those took up.
    pub flooded: u32,
}

mirror_result!(RouteStats => ThrongRouteStats { aims, field_reads, searches, searched, waiting, fields, flooded });

#[unsafe(no_mangle)]
pub extern "C" fn throng_route_stats(
    world: Option<&ThrongWorld>,
    stats: Option<&mut ThrongRouteStats>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| answer(stats, || Ok(world.route_stats().to_c())))
}
