//! Sends a scene's agents to their goals, over a navigation mesh that is baked for each size of body among them.

use glam::Vec3;
use throng::{Aabb, AgentId, NavLink, NavMesh, NavMeshDef, World};
use throng_bake::nav::{NavBakeDef, NavBakeError, bake_nav_mesh};

use crate::error::SceneError;
use crate::scene::Scene;

/// With more sizes of body than this, like ones share a mesh.
const MAX_MESHES: usize = 8;
/// Metres round the agents and their goals that are baked, of a level that is too large to bake whole.
const DETOUR: f32 = 256.0;
/// Metres from a link's end to the ground.
const LINK_REACH: f32 = 1.0;

/// `agents` are the scene's agents, then its crowds' members.
pub(crate) fn set(scene: &Scene, world: &mut World, agents: &[AgentId]) -> Result<(), SceneError> {
    let listed = scene.agents.iter().map(|agent| (&agent.def, agent.goal, 1));
    let groups = listed.chain(scene.crowds.iter().map(|crowd| (&crowd.def, crowd.goal, crowd.count)));
    let mut sizes = Vec::new();
    let mut orders = Vec::new();
    let mut rest = agents;
    for (def, goal, count) in groups {
        let members = rest.split_off(..count).unwrap_or_default();
        let Some(goal) = goal.filter(|_| count > 0) else { continue };
        sizes.extend(def.body.map(|body| [body.radius, body.height.max(2.0 * body.radius)]));
        orders.extend(members.iter().map(|&agent| (agent, goal)));
    }
    if let Some(number) = scene.agents.iter().position(|agent| agent.goal.is_some() && !agent.path.is_empty())
    {
        return Err(SceneError::Invalid(format!("agent {number} has both a path and a goal")));
    }

    if world.level().triangle_count() == 0 {
        for (agent, goal) in orders {
            world.set_path(agent, &[goal.with_y(world.position(agent)?.y)])?;
        }
    } else if !orders.is_empty() {
        let mut places = Aabb { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        for &(agent, goal) in &orders {
            let start = world.position(agent)?;
            places = Aabb { min: places.min.min(start).min(goal), max: places.max.max(start).max(goal) };
        }
        add_meshes(world, &shared_sizes(&sizes), places, &scene.links)?;
        orders.into_iter().try_for_each(|(agent, goal)| world.set_goal(agent, goal))?;
    }
    Ok(())
}

/// The distinct radii and heights, rounded up ever more coarsely until there are few enough.
fn shared_sizes(sizes: &[[f32; 2]]) -> Vec<[f32; 2]> {
    let mut shared = sizes.to_vec();
    let mut step = 1.0 / 64.0;
    loop {
        shared.sort_by_key(|size| size.map(f32::to_bits));
        shared.dedup();
        if shared.len() <= MAX_MESHES {
            return shared;
        }
        let round = |metres: f32, step: f32| libm::ceilf(metres / step) * step;
        let largest = |axis: usize| shared.iter().map(|size| size[axis]).fold(0.0, f32::max);
        let [widest, tallest] = [0, 1].map(largest);
        for [radius, height] in &mut shared {
            *radius = round(*radius, step).min(widest);
            *height = round(*height, 4.0 * step).min(tallest);
        }
        step *= 2.0;
    }
}

fn add_meshes(
    world: &mut World,
    sizes: &[[f32; 2]],
    places: Aabb,
    links: &[NavLink],
) -> Result<(), SceneError> {
    let mut is_used = vec![false; links.len()];
    for &size in sizes {
        let mut def = bake(world, size, places)?;
        let mut mesh = NavMesh::new(&def)?;
        if mesh.polygons().len() == 0 {
            let [radius, height] = size;
            return Err(SceneError::Invalid(format!(
                "the level has no walkable ground for a body of radius {radius} and height {height} that has a goal; \
                 check its scale and up axis"
            )));
        }
        for (link, is_used) in links.iter().zip(&mut is_used) {
            if [link.from, link.to].iter().all(|&end| mesh.nearest(end, LINK_REACH).is_some()) {
                def.links.push(*link);
                *is_used = true;
            }
        }
        if !def.links.is_empty() {
            mesh = NavMesh::new(&def)?;
        }
        world.add_nav_mesh(&mesh)?;
    }
    match links.iter().zip(is_used).find(|(_, is_used)| !is_used) {
        Some((NavLink { from, to, .. }, _)) => Err(SceneError::Invalid(format!(
            "the link from {from} to {to} has an end that is over {LINK_REACH} m from walkable ground"
        ))),
        None => Ok(()),
    }
}

fn bake(world: &World, [radius, height]: [f32; 2], places: Aabb) -> Result<NavMeshDef, NavBakeError> {
    let mut def = NavBakeDef::for_body(&Default::default(), &world.def().movement.limits);
    def.radius = radius;
    def.height = height;
    match bake_nav_mesh(world.level(), &def) {
        Err(NavBakeError::TooLarge) => bake_nav_mesh(
            world.level(),
            &def.bounds(Aabb { min: places.min - DETOUR, max: places.max + DETOUR }),
        ),
        whole => whole,
    }
}
