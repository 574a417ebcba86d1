//! Spawning agents, and reading and writing where they are.

use throng::{AgentDef, AgentId, Convention, Error, Faction, Vec3, World};

use crate::convert::{FromC, ToC};
use crate::defs::ThrongAgentDef;
use crate::space::{Space, spatial};
use crate::status::{Listing, ThrongError, ThrongStatus, answer, array, need};
use crate::types::{ThrongAgent, ThrongVec3};
use crate::world::{ThrongWorld, edit, edit_with_vectors, read};

#[unsafe(no_mangle)]
pub extern "C" fn throng_spawn(
    world: Option<&mut ThrongWorld>,
    def: Option<&ThrongAgentDef>,
    agent: Option<&mut ThrongAgent>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world.as_deref());
    edit(world, error, |world| {
        answer(agent, || Ok(world.spawn(&AgentDef::from_c(&space.inward(*need(def, "def")?))?)?.to_c()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_despawn(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.despawn(agent.into())?))
}

/// Every agent, in row order, which holds until the next step, despawn, sort or restore.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_agents(
    world: Option<&ThrongWorld>,
    agents: *mut ThrongAgent,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    read(world, error, |world| {
        // SAFETY: the header's contract.
        unsafe { Listing::new(agents, capacity) }?.finish(world.agent_ids().iter().map(ToC::to_c), count)
    })
}

/// Every agent's feet, in row order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_positions(
    world: Option<&ThrongWorld>,
    positions: *mut ThrongVec3,
    capacity: usize,
    count: Option<&mut usize>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    read(world, error, |world| {
        // SAFETY: the header's contract.
        unsafe { Listing::new(positions, capacity) }?
            .finish(world.positions().map(|feet| space.outward(feet.to_c())), count)
    })
}

#[derive(Default)]
#[repr(C)]
pub struct ThrongAgentState {
    /// Its place in every column.
    pub row: usize,
    pub position: ThrongVec3,
    pub facing: ThrongVec3,
    pub velocity: ThrongVec3,
    pub faction: u8,
    pub user_data: u64,
}

spatial!(ThrongAgentState { position: vector, facing: direction, velocity: vector });

#[unsafe(no_mangle)]
pub extern "C" fn throng_agent_state(
    world: Option<&ThrongWorld>,
    agent: ThrongAgent,
    state: Option<&mut ThrongAgentState>,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let space = Space::of(world);
    let describe = |world: &World, agent| {
        Ok(ThrongAgentState {
            row: world.row(agent)?,
            position: world.position(agent)?.to_c(),
            facing: world.facing(agent)?.to_c(),
            velocity: world.velocity(agent)?.to_c(),
            faction: world.faction(agent)?.0,
            user_data: world.user_data(agent)?,
        })
    };
    read(world, error, |world| {
        answer(state, || describe(world, agent.into()).map(|state| space.outward(state)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn throng_set_faction(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    faction: u8,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.set_faction(agent.into(), Faction(faction))?))
}

/// User data is state, so a pointer here makes hashes differ between machines.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_user_data(
    world: Option<&mut ThrongWorld>,
    agent: ThrongAgent,
    user_data: u64,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    edit(world, error, |world| Ok(world.set_user_data(agent.into(), user_data)?))
}

/// What `throng_write_vectors` writes.
#[repr(C)]
pub enum ThrongVector {
    /// A teleport, or a move that the host made.
    Position = 0,
    Facing = 1,
    /// Of an agent that the host moves. It moves nothing.
    Velocity = 2,
    /// For a body to walk at, in place of a path.
    DesiredVelocity = 3,
    /// Where a host-moved body would like to be. It is sent back if it would collide.
    ProposedPosition = 4,
}

type BulkWrite = fn(&mut World, &[AgentId], &[Vec3]) -> Result<(), Error>;

const WRITES: [BulkWrite; 5] = [
    World::set_positions,
    World::set_facings,
    World::set_velocities,
    World::set_desired_velocities,
    World::propose_positions,
];

/// Writes a `ThrongVector` of each agent. Bad rows are refused alone, and the message names the first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_write_vectors(
    world: Option<&mut ThrongWorld>,
    vector: u32,
    agents: *const ThrongAgent,
    values: *const ThrongVec3,
    count: usize,
    error: Option<&mut ThrongError>,
) -> ThrongStatus {
    let convert =
        if vector == ThrongVector::Facing as u32 { Convention::direction_in } else { Convention::vector_in };
    let write = |world: &mut World, values: &[Vec3]| {
        let write = WRITES
            .get(vector as usize)
            .ok_or_else(|| crate::status::invalid(format_args!("there is no vector {vector}")))?;
        // SAFETY: the header's contract.
        let agents = unsafe { array(agents, count, "agents") }?;
        Ok(write(world, bytemuck::cast_slice(agents), values)?)
    };
    // SAFETY: the header's contract.
    unsafe { edit_with_vectors(world, (values, count, "values"), convert, error, write) }
}
