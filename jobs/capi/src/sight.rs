//! Perception: who looks for whom, and what they report to each other.

use alloc::string::ToString;
use core::ffi::c_char;

use throng::{Faction, SightBudget, SightDef, TargetDef};

use crate::convert::{FromC, ToC};
use crate::defs::{ThrongSightDef, ThrongTargetDef};
use crate::physics::ThrongRay;
use crate::settings::ThrongSightBudget;
use crate::space::Space;
use crate::status::{ThrongError, ThrongStatus, answer, array, invalid, write_text};
use crate::types::{ThrongAgent, ThrongVec3};
use crate::world::{ThrongWorld, edit, read};

/// Adds or changes the agent's sight. NULL removes it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_sight(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    def: Option<&ThrongSightDef>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| match def {
        Some(def) => Ok(world.set_sight(agent.into(), &SightDef::from_c(def)?)?),
        None => Ok(world.remove_sight(agent.into())?),
    })
}

/// Adds or changes how the agent is seen. NULL makes it invisible.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_target(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    def: Option<&ThrongTargetDef>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| match def {
        Some(def) => Ok(world.set_target(agent.into(), &TargetDef::from_c(def)?)?),
        None => Ok(world.remove_target(agent.into())?),
    })
}

/// Sets how easy each target is to see, from 0 to 1. Bad rows are refused alone, and the message names the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_set_visibilities(
    world: Option<&mut ThrongWorld>,
    agents: *const ThrongAgent,
    factors: *const f32,
    count: usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| {
        // SAFETY: the header's contract.
        let (agents, factors) =
            unsafe { (array(agents, count, "agents")?, array(factors, count, "factors")?) };
        Ok(world.set_visibilities(bytemuck::cast_slice(agents), factors)?)
    })
}

/// Where the perceiver's eye is.
#[unsafe(no_mangle)]
pub extern "C" fn throng_eye(
    world: Option<&ThrongWorld>,
    agent: ThrongAgent,
    eye: Option<&mut ThrongVec3>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| answer(eye, || Ok(space.outward(world.eye(agent.into())?.to_c()))))
}

/// At first no faction wants to see any.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_wants_to_see(
    world: Option<&mut ThrongWorld>,
    observers: u8,
    targets: u8,
    wanted: bool,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.set_wants_to_see(Faction(observers), Faction(targets), wanted)?))
}

/// A boosted perceiver looks more often.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_sight_boost(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    boosted: bool,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.set_sight_boost(agent.into(), boosted)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_set_sight_budget(
    world: Option<&mut ThrongWorld>,
    budget: ThrongSightBudget,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.set_sight_budget(SightBudget::from_c(&budget)?)?))
}

/// A `source` of all zeros is nobody, as for a thrown stone: every perceiver in earshot hears that.
#[unsafe(no_mangle)]
pub extern "C" fn throng_report_noise(
    world: Option<&mut ThrongWorld>,
    source: ThrongAgent,
    position: ThrongVec3,
    radius: f32,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        Ok(world.report_noise(source.into(), space.inward(position).into(), space.inward(radius))?)
    })
}

/// `position` is where the victim believes the attacker to be.
#[unsafe(no_mangle)]
pub extern "C" fn throng_report_damage(
    world: Option<&mut ThrongWorld>,
    victim: ThrongAgent,
    attacker: ThrongAgent,
    position: ThrongVec3,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        Ok(world.report_damage(victim.into(), attacker.into(), space.inward(position).into())?)
    })
}

/// Names a queued line of sight.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ThrongQuery {
    pub bits: u64,
}

/// Adds a ray to the next frame's batch.
#[unsafe(no_mangle)]
pub extern "C" fn throng_queue_line_of_sight(
    world: Option<&mut ThrongWorld>,
    ray: ThrongRay,
    query: Option<&mut ThrongQuery>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        answer(query, || {
            Ok(ThrongQuery { bits: world.queue_line_of_sight(&bytemuck::cast(space.inward(ray)))?.to_bits() })
        })
    })
}

/// Fails unless the query was answered by the last frame.
#[unsafe(no_mangle)]
pub extern "C" fn throng_queued_line_of_sight(
    world: Option<&ThrongWorld>,
    query: ThrongQuery,
    clear: Option<&mut bool>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let unanswered = || invalid("the last frame did not answer this query");
    let query = throng::QueryId::from_bits(query.bits);
    read(world, error, |world| answer(clear, || world.queued_line_of_sight(query).ok_or_else(unanswered)))
}

/// Which stage decided what one agent makes of another, and why, in words.
#[repr(C)]
pub struct ThrongExplanation {
    /// NUL-terminated.
    pub text: [c_char; 512],
}

/// Rays go to the built-in geometry.
#[unsafe(no_mangle)]
pub extern "C" fn throng_explain(
    world: Option<&ThrongWorld>,
    observer: ThrongAgent,
    target: ThrongAgent,
    explanation: Option<&mut ThrongExplanation>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| {
        answer(explanation, || {
            let mut explanation = ThrongExplanation { text: [0; _] };
            write_text(&mut explanation.text, &world.explain(observer.into(), target.into())?.to_string());
            Ok(explanation)
        })
    })
}
