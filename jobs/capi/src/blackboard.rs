//! What each faction knows, and its cover.

use throng::{CoverDef, CoverEvent, CoverEventKind, CoverId, CoverStatus, Faction, Stance, Threat, Validity};

use crate::convert::{ToC, mirror_enum, mirror_result};
use crate::sightings::ThrongSource;
use crate::space::{Space, spatial};
use crate::status::{Listing, Outcome, ThrongError, ThrongStatus, answer, invalid};
use crate::types::{ThrongAgent, ThrongVec3};
use crate::world::{ThrongWorld, edit, read};

/// Where a faction believes a target to be.
#[repr(C)]
pub struct ThrongThreat {
    pub target: ThrongAgent,
    pub position: ThrongVec3,
    pub velocity: ThrongVec3,
    pub source: ThrongSource,
    pub age_seconds: f32,
}

spatial!(ThrongThreat { position: vector, velocity: vector });

mirror_result!(Threat => ThrongThreat { target, position, velocity, source, age_seconds });

/// The faction's threats that it believes to be within `radius` of `point`. A negative radius lists all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_threats(
    world: Option<&ThrongWorld>,
    faction: u8,
    point: ThrongVec3,
    radius: f32,
    threats: *mut ThrongThreat,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        // SAFETY: the header's contract.
        let listing = unsafe { Listing::new(threats, capacity) }?;
        let faction = Faction(faction);
        if radius < 0.0 {
            return listing.finish(world.threats(faction)?.map(|threat| space.outward(threat.to_c())), count);
        }
        listing.finish(
            world
                .threats_near(faction, space.inward(point).into(), space.inward(radius))?
                .map(|threat| space.outward(threat.to_c())),
            count,
        )
    })
}

/// Names a cover point. 0 names none.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongCover {
    pub bits: u64,
}

impl From<ThrongCover> for CoverId {
    fn from(cover: ThrongCover) -> Self {
        Self::from_bits(cover.bits)
    }
}

impl From<CoverId> for ThrongCover {
    fn from(cover: CoverId) -> Self {
        Self { bits: cover.to_bits() }
    }
}

#[repr(C)]
pub enum ThrongStance {
    Crouched = 0,
    Standing = 1,
}

fn stance_from(stance: u32) -> Outcome<Stance> {
    let known = [Stance::Crouched, Stance::Standing].get(stance as usize);
    known.copied().ok_or_else(|| invalid(format_args!("there is no stance {stance}")))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_add_cover(
    world: Option<&mut ThrongWorld>,
    position: ThrongVec3,
    cover: Option<&mut ThrongCover>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        answer(cover, || Ok(world.add_cover(&CoverDef::at(space.inward(position).into()))?.into()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_remove_cover(
    world: Option<&mut ThrongWorld>,
    cover: ThrongCover,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.remove_cover(cover.into()).map(drop)?))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum ThrongValidity {
    Other = 0,
    NotCheckedYet = 1,
    Valid = 2,
    Exposed = 3,
}

mirror_enum!(Validity => ThrongValidity { NotCheckedYet, Valid, Exposed });

#[repr(C)]
pub struct ThrongCoverStatus {
    pub position: ThrongVec3,
    /// 0 if it is free.
    pub claimed_by: ThrongAgent,
    pub validity: ThrongValidity,
    /// `THRONG_NONE` if it has not been checked.
    pub age_frames: u32,
    pub exposed_to: ThrongAgent,
}

/// `stance` is a `ThrongStance`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_cover_status(
    world: Option<&ThrongWorld>,
    cover: ThrongCover,
    faction: u8,
    stance: u32,
    status: Option<&mut ThrongCoverStatus>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        let point = world.cover(cover.into())?;
        let CoverStatus { validity, age_frames, exposed_to, .. } =
            world.cover_status(point.id, Faction(faction), stance_from(stance)?)?;
        let position = space.outward(point.position.to_c());
        let claimed_by = point.claim.map(|claim| claim.0).to_c();
        let validity = validity.to_c();
        let age_frames = age_frames.to_c();
        let exposed_to = exposed_to.to_c();
        answer(status, || Ok(ThrongCoverStatus { position, claimed_by, validity, age_frames, exposed_to }))
    })
}

/// The nearest free cover within `radius` that is valid for the faction, or 0: by a default body's walk where
/// there is a navigation mesh, and otherwise as the crow flies.
#[unsafe(no_mangle)]
pub extern "C" fn throng_nearest_cover(
    world: Option<&ThrongWorld>,
    faction: u8,
    stance: u32,
    point: ThrongVec3,
    radius: f32,
    cover: Option<&mut ThrongCover>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        let nearest = world.nearest_cover(
            Faction(faction),
            stance_from(stance)?,
            space.inward(point).into(),
            space.inward(radius),
        )?;
        answer(cover, || Ok(nearest.map(ThrongCover::from).unwrap_or_default()))
    })
}

/// All that `throng_nearest_cover` chooses from, for a game that scores them itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_free_cover_near(
    world: Option<&ThrongWorld>,
    faction: u8,
    stance: u32,
    point: ThrongVec3,
    radius: f32,
    covers: *mut ThrongCover,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        let free = world.free_cover_near(
            Faction(faction),
            stance_from(stance)?,
            space.inward(point).into(),
            space.inward(radius),
        )?;
        // SAFETY: the header's contract.
        unsafe { Listing::new(covers, capacity) }?.finish(free.map(|cover| cover.id.into()), count)
    })
}

/// As `throng_free_cover_near`, whether or not a way leads there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_free_cover_in_radius(
    world: Option<&ThrongWorld>,
    faction: u8,
    stance: u32,
    point: ThrongVec3,
    radius: f32,
    covers: *mut ThrongCover,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        let free = world.free_cover_in_radius(
            Faction(faction),
            stance_from(stance)?,
            space.inward(point).into(),
            space.inward(radius),
        )?;
        // SAFETY: the header's contract.
        unsafe { Listing::new(covers, capacity) }?.finish(free.map(|cover| cover.id.into()), count)
    })
}

#[repr(C)]
pub struct ThrongCoverInReach {
    pub cover: ThrongCover,
    pub position: ThrongVec3,
    /// The walk's length, times the costs of its areas.
    pub cost: f32,
}

spatial!(ThrongCoverInReach { position: vector, cost: length });

/// The valid, free cover within `radius` of the agent that its body can walk to, at a cost of up to four times
/// `radius`. With no navigation mesh, all of it, as the crow flies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_cover_in_reach(
    world: Option<&ThrongWorld>,
    agent: ThrongAgent,
    stance: u32,
    radius: f32,
    covers: *mut ThrongCoverInReach,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        let found = world.cover_in_reach(agent.into(), stance_from(stance)?, space.inward(radius))?.map(
            |(cover, cost)| {
                space.outward(ThrongCoverInReach {
                    cover: cover.id.into(),
                    position: cover.position.to_c(),
                    cost,
                })
            },
        );
        // SAFETY: the header's contract.
        unsafe { Listing::new(covers, capacity) }?.finish(found, count)
    })
}

/// The cheapest of `throng_cover_in_reach`, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn throng_nearest_cover_for(
    world: Option<&ThrongWorld>,
    agent: ThrongAgent,
    stance: u32,
    radius: f32,
    cover: Option<&mut ThrongCover>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        let nearest = world.nearest_cover_for(agent.into(), stance_from(stance)?, space.inward(radius))?;
        answer(cover, || Ok(nearest.map(ThrongCover::from).unwrap_or_default()))
    })
}

/// A `cover` of 0 releases whatever the agent holds.
#[unsafe(no_mangle)]
pub extern "C" fn throng_claim_cover(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    cover: ThrongCover,
    stance: u32,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| match cover.bits {
        0 => Ok(world.release_cover(agent.into()).map(drop)?),
        _ => Ok(world.claim_cover(agent.into(), cover.into(), stance_from(stance)?)?),
    })
}

/// Cover near a seeker is checked more often.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_seeks_cover(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    seeks: bool,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.set_seeks_cover(agent.into(), seeks)?))
}

/// Claimed cover has been exposed.
#[repr(C)]
pub struct ThrongCoverEvent {
    pub agent: ThrongAgent,
    pub cover: ThrongCover,
    pub exposed_to: ThrongAgent,
}

/// The last frame's, in a fixed order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_cover_events(
    world: Option<&ThrongWorld>,
    events: *mut ThrongCoverEvent,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let convert = |CoverEvent { agent, cover, kind, .. }| {
        let CoverEventKind::Exposed(threat) = kind else { return None };
        Some(ThrongCoverEvent { agent: agent.to_c(), cover: cover.into(), exposed_to: threat.to_c() })
    };
    read(world, error, |world| {
        // SAFETY: the header's contract.
        unsafe { Listing::new(events, capacity) }?.finish(world.cover_events().filter_map(convert), count)
    })
}
