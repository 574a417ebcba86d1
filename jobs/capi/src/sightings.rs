//! What perception found: events, sightings and memories.

use throng::{LostReason, Memory, MemorySource, SightEvent, SightEventKind, Sighting, Visibility};

use crate::convert::{ToC, mirror_enum, mirror_result};
use crate::space::{Space, spatial};
use crate::status::{Listing, ThrongError, ThrongStatus, answer};
use crate::types::{ThrongAgent, ThrongVec3};
use crate::world::{ThrongWorld, read};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum ThrongSightEventKind {
    /// A kind that this header has no name for.
    Other = 0,
    Seen = 1,
    Lost = 2,
    Forgotten = 3,
    Heard = 4,
    Hurt = 5,
}

mirror_enum!(SightEventKind => ThrongSightEventKind { Seen, Lost, Forgotten, Heard, Hurt });

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum ThrongLostReason {
    /// Also for an event that is not a loss.
    Other = 0,
    Blocked = 1,
    OutOfCone = 2,
    OutOfRange = 3,
    Despawned = 4,
    NoLongerWanted = 5,
    Displaced = 6,
    ObserverRemoved = 7,
}

mirror_enum!(LostReason => ThrongLostReason { Blocked, OutOfCone, OutOfRange, Despawned, NoLongerWanted, Displaced, ObserverRemoved });

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongSightEvent {
    pub observer: ThrongAgent,
    pub target: ThrongAgent,
    pub kind: ThrongSightEventKind,
    pub reason: ThrongLostReason,
}

impl ToC<ThrongSightEvent> for SightEvent {
    fn to_c(&self) -> ThrongSightEvent {
        let reason = if let SightEventKind::Lost(reason) = self.kind {
            reason.to_c()
        } else {
            ThrongLostReason::Other
        };
        ThrongSightEvent {
            observer: self.observer.to_c(),
            target: self.target.to_c(),
            kind: self.kind.to_c(),
            reason,
        }
    }
}

/// The last frame's, in a fixed order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_sight_events(
    world: Option<&ThrongWorld>,
    events: *mut ThrongSightEvent,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| {
        // SAFETY: the header's contract.
        unsafe { Listing::new(events, capacity) }?
            .finish(world.sight_events().map(|event| event.to_c()), count)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum ThrongVisibility {
    Other = 0,
    NotCheckedYet = 1,
    Seen = 2,
    Hidden = 3,
    NotTracked = 4,
}

mirror_enum!(Visibility => ThrongVisibility { NotCheckedYet, Seen, Hidden, NotTracked });

#[repr(C)]
pub struct ThrongSighting {
    pub target: ThrongAgent,
    pub visibility: ThrongVisibility,
    /// `THRONG_NONE` if it has not been checked.
    pub age_frames: u32,
    pub visible_fraction: f32,
    /// 0 to 1.
    pub awareness: f32,
}

mirror_result!(Sighting => ThrongSighting { target, visibility, age_frames, visible_fraction, awareness });

#[unsafe(no_mangle)]
pub extern "C" fn throng_sighting(
    world: Option<&ThrongWorld>,
    observer: ThrongAgent,
    target: ThrongAgent,
    sighting: Option<&mut ThrongSighting>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| {
        answer(sighting, || Ok(world.sighting(observer.into(), target.into())?.to_c()))
    })
}

/// Every target that the observer follows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_sightings(
    world: Option<&ThrongWorld>,
    observer: ThrongAgent,
    sightings: *mut ThrongSighting,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| {
        // SAFETY: the header's contract.
        unsafe { Listing::new(sightings, capacity) }?
            .finish(world.sightings(observer.into())?.map(|it| it.to_c()), count)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum ThrongSource {
    Other = 0,
    Sight = 1,
    Noise = 2,
    Damage = 3,
}

mirror_enum!(MemorySource => ThrongSource { Sight, Noise, Damage });

/// Where a target was last known to be.
#[repr(C)]
pub struct ThrongMemory {
    pub target: ThrongAgent,
    pub position: ThrongVec3,
    pub velocity: ThrongVec3,
    pub source: ThrongSource,
    /// Whether it is in sight now.
    pub seen: bool,
    pub age_seconds: f32,
    pub awareness: f32,
}

spatial!(ThrongMemory { position: vector, velocity: vector });

mirror_result!(Memory => ThrongMemory { target, position, velocity, source, seen, age_seconds, awareness });

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_memories(
    world: Option<&ThrongWorld>,
    observer: ThrongAgent,
    memories: *mut ThrongMemory,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        // SAFETY: the header's contract.
        unsafe { Listing::new(memories, capacity) }?
            .finish(world.memories(observer.into())?.map(|it| space.outward(it.to_c())), count)
    })
}
