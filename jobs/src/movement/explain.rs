//! Says what a body is doing, and who or what is in its way.

use alloc::vec::Vec;
use core::fmt;

use glam::{Vec2, Vec3};
use throng_runtime::Store;

use super::Movement;
use super::body::{Flags, Order, Walker, length, level};
use super::making_way::SLOWED;
use crate::base::{AgentId, Error, standard_floats};
use crate::level::{Ray, RayPhysics, Surface};
use crate::obstacles::Scene;

/// A walker that makes this part of its wanted progress is not hindered.
const UNHINDERED: f32 = 0.9;
/// Metres beyond a body's side in which the wall that it has met is looked for.
const WALL_REACH: f32 = 0.25;

/// What a body was doing at its last move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activity {
    /// It has no order.
    Standing,
    /// It has a path or a goal, and a speed of 0.
    NoSpeed,
    /// It has an order, and has not had a turn to act on it.
    Starting,
    /// It makes nine tenths of its wanted progress, or more.
    Walking,
    /// It makes half of it, or more.
    Slowed,
    /// It makes less.
    HeldUp,
    /// It has been [stuck](crate::MovementEventKind::Stuck), and has not yet made up for it.
    Stuck,
    /// It has left its place for a walker, or is going back there.
    MakingWay,
    /// It waits as near as it can get to an end that is [unreachable](crate::MovementEventKind::Unreachable).
    Waiting,
    /// It is being moved out of other bodies.
    Parting,
    /// An impulse has not worn off.
    Thrown,
    /// It is off the ground, and going down.
    Falling,
    /// It is on a link of its route.
    OnLink,
    /// It is below the kill height.
    Fallen,
    /// The host moves it.
    HostMoved,
}

impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Standing => "standing, with no order to move",
            Self::NoSpeed => "standing, as its speed is 0",
            Self::Starting => "waiting for its turn to set out",
            Self::Walking => "walking",
            Self::Slowed => "slowed",
            Self::HeldUp => "held up",
            Self::Stuck => "stuck",
            Self::MakingWay => "making way",
            Self::Waiting => "waiting, as it cannot reach its goal",
            Self::Parting => "parting from an overlap",
            Self::Thrown => "thrown",
            Self::Falling => "falling",
            Self::OnLink => "on a link",
            Self::Fallen => "fallen out of the world",
            Self::HostMoved => "moved by the host",
        })
    }
}

/// What a step has run into, other than a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Barrier {
    /// A wall, a steep slope or an obstacle.
    Surface(Surface),
    /// The step was stopped where a ray finds nothing: at a ledge, a corner, or ground that is not loaded.
    Edge,
}

impl fmt::Display for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Surface(Surface::Level(_)) => f.write_str("the level"),
            Self::Surface(Surface::Obstacle(obstacle)) => obstacle.fmt(f),
            Self::Surface(Surface::Host(_)) => f.write_str("the host's physics"),
            Self::Edge => f.write_str("a ledge or a corner"),
        }
    }
}

/// The result of [`World::explain_movement`](crate::World::explain_movement). It prints as a sentence.
///
/// A walker that is slowed with nothing in its way is turning or gathering speed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MovementExplanation {
    /// What it is doing.
    pub activity: Activity,
    /// The speed that its order alone would give it, after braking for corners, in m/s.
    pub wanted_speed: f32,
    /// The speed of its last move across the ground, in m/s.
    pub speed: f32,
    /// The part of that which goes the way that it wants, in m/s. It is negative for a body that is pushed back.
    pub progress: f32,
    /// If it is slowed, held up or stuck: the first body in its way, within the avoidance range. If it is parting: the
    /// one that it overlaps most.
    pub body: Option<AgentId>,
    /// In the same cases: what else its steps have run into.
    pub barrier: Option<Barrier>,
}

impl fmt::Display for MovementExplanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns -0 into 0.
        write!(f, "{}: {:.2} of {:.2} m/s", self.activity, self.progress + 0.0, self.wanted_speed)?;
        self.body.iter().try_for_each(|body| write!(f, "; {body} is in the way"))?;
        self.barrier.iter().try_for_each(|barrier| write!(f, "; {barrier} is in the way"))
    }
}

/// Explains any number of bodies, for the cost of sorting them once.
/// [`World::movement_explainer`](crate::World::movement_explainer) makes it.
pub struct MovementExplainer<'a> {
    movement: &'a Movement,
    store: &'a Store,
    scene: Scene<'a>,
    /// Each body's feet and row, by x.
    bodies: Vec<(Vec3, u32)>,
    largest_radius: f32,
}

impl fmt::Debug for MovementExplainer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MovementExplainer").field("bodies", &self.bodies.len()).finish_non_exhaustive()
    }
}

impl<'a> MovementExplainer<'a> {
    pub(crate) fn new(movement: &'a Movement, store: &'a Store, scene: Scene<'a>) -> Self {
        let agent_rows = store.get(movement.agents.bodies.agent_row);
        let feet = agent_rows.iter().map(|&row| movement.agents.position(store, row as usize));
        let mut bodies: Vec<_> = feet.zip(0..).collect();
        bodies.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let radii = store.get(movement.state.presence).iter().map(|body| body.radius);
        Self { movement, store, scene, bodies, largest_radius: radii.fold(0.0, f32::max) }
    }

    /// As [`World::explain_movement`](crate::World::explain_movement).
    pub fn explain(&self, agent: AgentId) -> Result<MovementExplanation, Error> {
        standard_floats(|| self.inquire(agent))
    }

    fn inquire(&self, agent: AgentId) -> Result<MovementExplanation, Error> {
        let Self { movement, store, .. } = *self;
        let row = movement.body_row(store, agent)?;
        let agent_row = movement.agents.row(store, agent)?;
        let walker = &store.get(movement.state.walkers)[row];
        let feet = movement.agents.position(store, agent_row);
        let velocity = store.get(movement.agents.velocity)[agent_row];
        let is_falling = velocity.y < 0.0 && !store.get(movement.state.characters)[row].is_grounded();
        let velocity = level(velocity);
        let activity = if is_falling && walker.is_simulated() && !walker.flags.contains(Flags::KNOCKED) {
            Activity::Falling
        } else {
            walker.activity(velocity)
        };
        let is_hindered = matches!(activity, Activity::Slowed | Activity::HeldUp | Activity::Stuck);
        let way = if is_hindered { walker.drive.normalize_or_zero() } else { Vec2::ZERO };
        let has_cause = is_hindered || activity == Activity::Parting;
        Ok(MovementExplanation {
            activity,
            wanted_speed: if walker.is_simulated() { length(walker.drive) } else { 0.0 },
            speed: length(velocity),
            progress: velocity.dot(walker.drive.normalize_or_zero()),
            body: has_cause.then(|| self.body_in_way(row, feet, way)).flatten(),
            barrier: has_cause.then(|| self.barrier(row, agent_row, feet)).flatten(),
        })
    }

    /// The first whose personal space it would enter along `way`. With no way, the one that it overlaps most.
    fn body_in_way(&self, row: usize, feet: Vec3, way: Vec2) -> Option<AgentId> {
        let Self { movement: Movement { def, agents, state, .. }, store, .. } = *self;
        let presence = store.get(state.presence);
        let me = &presence[row];
        let reach = me.radius + self.largest_radius + def.personal_space + def.avoidance_range;
        let first = self.bodies.partition_point(|(other, _)| other.x < feet.x - reach);
        let near = self.bodies[first..].iter().take_while(|(other, _)| other.x <= feet.x + reach);
        let near = near.filter(|(other, _)| (other.z - feet.z).abs() <= reach);
        let meetings = near.filter_map(|&(other_feet, other_row)| {
            let other = &presence[other_row as usize];
            let rise = other_feet.y - feet.y;
            if other_row as usize == row || !me.collides(other) || rise >= me.height || -rise >= other.height
            {
                return None;
            }
            let offset = level(other_feet - feet);
            let radii = me.radius + other.radius;
            let (metres, limit) = if way == Vec2::ZERO {
                (length(offset) - radii, 0.0)
            } else {
                (metres_to_meeting(offset, way, radii + def.personal_space)?, def.avoidance_range)
            };
            let agent_row = store.get(agents.bodies.agent_row)[other_row as usize];
            (metres <= limit).then(|| (metres, agents.ids(store)[agent_row as usize]))
        });
        meetings.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, agent)| agent)
    }

    /// The step kept only the wall's normal, so rays find what it belongs to.
    fn barrier(&self, row: usize, agent_row: usize, feet: Vec3) -> Option<Barrier> {
        let Self { movement: Movement { def, agents, state, .. }, store, .. } = *self;
        let walker = &store.get(state.walkers)[row];
        let me = &store.get(state.presence)[row];
        let normal = walker.wall_normal().try_normalize()?;
        let reach = Vec3::new(-normal.x, 0.0, -normal.y) * (me.radius + WALL_REACH);
        let knee = def.limits.step_height.min(0.5 * me.height);
        let rays = [knee, 0.5 * me.height, 0.75 * me.height, me.height].map(|height| {
            let from = feet + Vec3::Y * height;
            Ray::new(from, from + reach)
                .layers(walker.layers)
                .ignoring([store.get(agents.user_data)[agent_row], 0])
        });
        let mut hits = [None; 4];
        self.scene.closest_hits(&rays, &mut hits);
        let nearest = hits.into_iter().flatten().min_by(|a, b| a.distance.total_cmp(&b.distance));
        Some(nearest.map_or(Barrier::Edge, |hit| Barrier::Surface(hit.surface)))
    }
}

/// How far a point goes along the unit vector `way` to come within `radius` of `offset`. Negative if it is there.
fn metres_to_meeting(offset: Vec2, way: Vec2, radius: f32) -> Option<f32> {
    let ahead = offset.dot(way);
    let beside = offset.perp_dot(way);
    (ahead > 0.0 && beside.abs() < radius).then(|| ahead - libm::sqrtf(radius * radius - beside * beside))
}

impl Walker {
    fn activity(&self, velocity: Vec2) -> Activity {
        const STATES: [(Flags, Activity); 8] = [
            (Flags::HOST_MOVED, Activity::HostMoved),
            (Flags::FALLEN, Activity::Fallen),
            (Flags::ON_LINK, Activity::OnLink),
            (Flags::KNOCKED, Activity::Thrown),
            (Flags::OVERLAPPING.union(Flags::PILED), Activity::Parting),
            (Flags::ASIDE, Activity::MakingWay),
            (Flags::UNREACHABLE, Activity::Waiting),
            (Flags::STUCK, Activity::Stuck),
        ];
        if let Some(&(_, state)) = STATES.iter().find(|&&(flags, _)| self.flags.intersects(flags)) {
            return state;
        }
        if self.order == Order::STAND {
            return Activity::Standing;
        }
        if self.order == Order::PATH && self.speed == 0.0 {
            return Activity::NoSpeed;
        }
        if self.drive == Vec2::ZERO {
            return Activity::Starting;
        }
        match velocity.dot(self.drive) / self.drive.length_squared() {
            UNHINDERED.. => Activity::Walking,
            SLOWED.. => Activity::Slowed,
            _ => Activity::HeldUp,
        }
    }
}
