//! Viewers, tiers and the ranking by distance.

use throng::{AgentLod, Convention, RankedAgent};

use crate::convert::{FromC, ToC, mirror_result};
use crate::space::{Space, spatial};
use crate::status::{Listing, ThrongError, ThrongStatus, answer};
use crate::types::{ThrongAgent, ThrongVec3};
use crate::world::{ThrongWorld, edit, edit_with_vectors, read};

/// The players or cameras that LOD is measured from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_viewers(
    world: Option<&mut ThrongWorld>,
    viewers: *const ThrongVec3,
    count: usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    // SAFETY: the header's contract.
    unsafe {
        edit_with_vectors(
            world,
            (viewers, count, "viewers"),
            Convention::vector_in,
            error,
            |world, viewers| Ok(world.set_viewers(viewers)?),
        )
    }
}

#[repr(C)]
pub struct ThrongAgentLod {
    /// 0 is the fastest.
    pub tier: u8,
    pub pinned: bool,
    /// The nearest viewer, or `THRONG_NONE`.
    pub viewer: u32,
    pub distance: f32,
}

spatial!(ThrongAgentLod { distance: length });

mirror_result!(AgentLod => ThrongAgentLod { tier, pinned, viewer, distance });

#[unsafe(no_mangle)]
pub extern "C" fn throng_lod(
    world: Option<&ThrongWorld>,
    agent: ThrongAgent,
    lod: Option<&mut ThrongAgentLod>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| answer(lod, || Ok(space.outward(world.lod(agent.into())?.to_c()))))
}

/// `THRONG_NONE` unpins it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_pin_tier(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    tier: u32,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        let tier = Option::<u32>::from_c(&tier)?.map(|tier| u8::try_from(tier).unwrap_or(u8::MAX));
        Ok(world.pin_tier(agent.into(), tier)?)
    })
}

/// How many bodies may move in a frame; `THRONG_NONE` for any number. A host with a quota of
/// milliseconds times its frames and turns that into this count.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_move_budget(
    world: Option<&mut ThrongWorld>,
    bodies: u32,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        world.set_move_budget(FromC::from_c(&bodies)?);
        Ok(())
    })
}

#[repr(C)]
pub struct ThrongRankedAgent {
    pub agent: ThrongAgent,
    pub distance: f32,
}

spatial!(ThrongRankedAgent { distance: length });

mirror_result!(RankedAgent => ThrongRankedAgent { agent, distance });

/// The agents nearest a viewer, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_nearest_agents(
    world: Option<&ThrongWorld>,
    viewer: u32,
    agents: *mut ThrongRankedAgent,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        let ranked = world.nearest_agents(viewer as usize)?.map(|ranked| space.outward(ranked.to_c()));
        // SAFETY: the header's contract.
        unsafe { Listing::new(agents, capacity) }?.finish(ranked, count)
    })
}
