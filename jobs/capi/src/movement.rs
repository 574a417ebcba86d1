//! Bodies: orders, state, events and positions for drawing.

use throng::{BodyDef, BodyState, Convention, MovementEvent, MovementEventKind};

use crate::convert::{FromC, ToC, mirror_enum, mirror_result};
use crate::defs::ThrongBodyDef;
use crate::space::Space;
use crate::status::{Listing, ThrongError, ThrongStatus, answer};
use crate::types::{ThrongAgent, ThrongVec3};
use crate::world::{ThrongWorld, edit, edit_with_vectors, read};

/// Adds or changes the agent's body. NULL removes it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_body(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    def: Option<&ThrongBodyDef>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| match def {
        Some(def) => Ok(world.set_body(agent.into(), &BodyDef::from_c(def)?)?),
        None => Ok(world.remove_body(agent.into())?),
    })
}

/// Walks the waypoints once, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_path(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    waypoints: *const ThrongVec3,
    count: usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    unsafe {
        edit_with_vectors(
            world,
            (waypoints, count, "waypoints"),
            Convention::vector_in,
            error,
            |world, waypoints| Ok(world.set_path(agent.into(), waypoints)?),
        )
    }
}

/// The waypoints that the agent has yet to reach. For a route, those that have been found so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_path(
    world: Option<&ThrongWorld>,
    agent: ThrongAgent,
    waypoints: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        // SAFETY: the header's contract.
        unsafe { Listing::new(waypoints, capacity) }?
            .finish(world.path(agent.into())?.map(|waypoint| space.outward(waypoint.to_c())), count)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_stop(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.stop(agent.into())?))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_set_speed(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    speed: f32,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| Ok(world.set_speed(agent.into(), space.inward(speed))?))
}

/// Adds `change` to the velocity of a body that walks. It wears off, and collides on the way.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_impulse(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    change: ThrongVec3,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| Ok(world.add_impulse(agent.into(), space.inward(change).into())?))
}

#[repr(C)]
pub struct ThrongBodyState {
    pub walking: bool,
    pub grounded: bool,
    pub stuck: bool,
    pub overlapping: bool,
    pub squeezed: bool,
    pub fallen: bool,
    pub unreachable: bool,
    pub waypoints_left: u32,
    pub frames_since_move: u32,
}

mirror_result!(BodyState => ThrongBodyState { walking, grounded, stuck, overlapping, squeezed, fallen, unreachable, waypoints_left, frames_since_move });

#[unsafe(no_mangle)]
pub extern "C" fn throng_body_state(
    world: Option<&ThrongWorld>,
    agent: ThrongAgent,
    state: Option<&mut ThrongBodyState>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| answer(state, || Ok(world.body_state(agent.into())?.to_c())))
}

/// Where to draw every agent, in row order, `seconds` after the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_drawn_positions(
    world: Option<&ThrongWorld>,
    seconds: f32,
    positions: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        // SAFETY: the header's contract.
        unsafe { Listing::new(positions, capacity) }?
            .finish(world.drawn_positions(seconds)?.map(|feet| space.outward(feet.to_c())), count)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum ThrongMovementEventKind {
    /// A kind that this header has no name for.
    Other = 0,
    Arrived = 1,
    Stuck = 2,
    ForcedOverlap = 3,
    Squeezed = 4,
    Fell = 5,
    SentBack = 6,
    Unreachable = 7,
    /// `throng_route_state` describes the link.
    LinkStarted = 8,
    LinkEnded = 9,
}

mirror_enum!(MovementEventKind => ThrongMovementEventKind { Arrived, Stuck, ForcedOverlap, Squeezed, Fell, SentBack, Unreachable, LinkStarted, LinkEnded });

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongMovementEvent {
    pub agent: ThrongAgent,
    pub kind: ThrongMovementEventKind,
}

mirror_result!(MovementEvent => ThrongMovementEvent { agent, kind });

/// The last frame's, in a fixed order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_movement_events(
    world: Option<&ThrongWorld>,
    events: *mut ThrongMovementEvent,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| {
        // SAFETY: the header's contract.
        unsafe { Listing::new(events, capacity) }?
            .finish(world.movement_events().map(|event| event.to_c()), count)
    })
}
