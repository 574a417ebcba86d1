//! The settings of a body, and of movement as a whole.

use crate::base::{Error, check, settings};
use crate::controller::CharacterLimits;

/// Metres. No step is longer: it bounds the search for contacts.
pub(super) const MAX_STEP: f32 = 16.0;
/// Metres a second squared: a brisk start for a person, and the rate at which the ground slows a thrown body.
pub(super) const NATURAL_ACCELERATION: f32 = 10.0;
pub(super) const MAX_SEARCH_LIMIT: usize = 8192;

settings! {
    /// Defines a body: an upright capsule against the level, and a cylinder of the same size against other bodies.
    ///
    /// ```
    /// use throng::{AgentDef, BodyDef, Serial, Vec3, World, WorldDef};
    ///
    /// let mut world = World::new(&WorldDef::default())?;
    /// let agent = world.spawn(&AgentDef::at(Vec3::ZERO).body(BodyDef::default().speed(2.0)))?;
    /// world.set_path(agent, &[Vec3::new(10.0, 0.0, 0.0)])?;
    /// world.step(0.5, &Serial)?;
    /// assert!((world.position(agent)?.x - 1.0).abs() < 1e-4);
    /// # Ok::<(), throng::Error>(())
    /// ```
    #[derive(Copy)]
    #[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
    pub struct BodyDef in "body.", stored as StoredBody {
        /// From the axis to the side.
        radius: f32 = 0.3, from 0.01 to 8 "m";
        /// It is raised to twice the radius.
        height: f32 = 1.8, from 0.02 to 100 "m";
        /// The speed along a path.
        speed: f32 = 1.5, from 0 to 100 "m/s";
        /// How fast its velocity may change, unless a wall or another body stops it. `None` is 10 m/s², or for a
        /// body faster than 5 m/s, what brings it to its speed in half a second.
        acceleration: Option<f32> = None, from 0.1 to 1000000 "m/s²";
        /// How fast the agent turns to face where it walks. 0 leaves its facing to the host.
        turn_degrees_per_second: f32 = 720.0, from 0 to 1000000;
        /// The groups that it belongs to.
        groups: u16 = 1;
        /// Two bodies collide and avoid each other if each has a group that the other lists here.
        collides_with: u16 = u16::MAX;
        /// The layers of the level and of obstacles that stop it.
        layers: u32 = u32::MAX;
        /// The host moves it, with [`set_position`](crate::World::set_position) or
        /// [`propose_position`](crate::World::propose_position). Nothing else does: no path, gravity, wall or push.
        host_moved: bool = false;
        /// While standing, it steps aside for a walker that is held up, and then goes back.
        makes_way: bool = true;
    }
}

impl BodyDef {
    /// A body that the host moves, such as a player's.
    pub fn host_moved() -> Self {
        Self { host_moved: true, ..Self::default() }
    }

    /// Sets the radius and the height.
    #[must_use]
    pub fn size(self, radius: f32, height: f32) -> Self {
        Self { radius, height, ..self }
    }

    /// Sets the speed along a path.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        self.check_ranges()
    }
}

pub(super) fn check_speed(field: &'static str, speed: f32) -> Result<(), Error> {
    check::range(field, speed, 0.0..=100.0, "from 0 to 100 m/s")
}

/// How a step is tested against other bodies. Both modes keep bodies apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum CollisionMode {
    /// A body may step into a place that another is leaving. If that one is sent back, a sequential pass sends this
    /// one back too.
    #[default]
    Propagate,
    /// A step must clear both the old and the new position of every other body, so nothing is sequential. A queue
    /// needs a step's length between its members.
    Simple,
}

settings! {
    /// How bodies move.
    #[derive(Copy)]
    pub struct MovementDef in "movement." {
        /// Slopes, steps and gravity.
        limits: CharacterLimits = CharacterLimits::default();
        /// How steps are tested against other bodies.
        collision: CollisionMode = CollisionMode::Propagate;
        /// How far a walker looks for others. It looks less far where it is crowded.
        avoidance_range: f32 = 3.0, from 0 to 32 "m";
        /// How early it starts to dodge. With 0 it only gives way and slides.
        avoidance_seconds: f32 = 2.0, from 0 to 60 "s";
        /// The gap that it keeps from those it gives way to.
        personal_space: f32 = 0.1, from 0 to 4 "m";
        /// The speed at which bodies part when they have been forced to overlap.
        parting_speed: f32 = 1.0, from 0 to 100 "m/s";
        /// A waypoint counts as passed at this distance. The last is walked to exactly if it can be.
        waypoint_distance: f32 = 0.3, from 0.01 to 100 "m";
        /// A walker that gets nowhere for this long is stuck.
        stuck_seconds: f32 = 2.0, from 0.1 to 3600 "s";
        /// A body whose feet fall below this stops, and is reported. It moves with the origin.
        kill_height: f32 = -1000.0, from -100000 to 100000 "m";
        /// A body moves ahead of its tier's turn rather than save up a longer step than this.
        longest_step: f32 = 2.0, from 0 to 16 "m";
        /// The side of a cell of the grid in which bodies find each other. Lower it for tiny, dense bodies.
        cell_size: f32 = 4.0, from 1 to 64 "m";
        /// A body with more than this many others in range, and not in a pile, stays where it is.
        search_limit: u32 = 2048, from 16 to 8192;
        /// Room, on average, for each body to follow this many others into the places that they leave.
        dependencies_per_body: u32 = 2, from 0 to 16;
    }
}

impl MovementDef {
    pub(super) fn validate(&self) -> Result<(), Error> {
        self.limits.check()?;
        self.check_ranges()
    }
}
