//! The settings of a body, and of movement as a whole.

use crate::base::{Error, MAX_COORDINATE, check};
use crate::controller::CharacterLimits;

/// Metres. No step is longer: it bounds the search for contacts.
pub(super) const MAX_STEP: f32 = 16.0;
pub(super) const MAX_SEARCH_LIMIT: usize = 8192;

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
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyDef {
    /// 0.01 to 8 m. Every body searches as far as the largest reaches, so giants are better made obstacles.
    pub radius: f32,
    /// 0.02 to 100 m. It is raised to twice the radius.
    pub height: f32,
    /// The speed along a path: 0 to 100 m/s.
    pub speed: f32,
    /// How fast the agent turns to face where it walks. 0 leaves its facing to the host.
    pub turn_degrees_per_second: f32,
    /// The groups that it belongs to.
    pub groups: u16,
    /// Two bodies collide and avoid each other if each has a group that the other lists here.
    pub collides_with: u16,
    /// The layers of the level and of obstacles that stop it.
    pub layers: u32,
    /// The host moves it, with [`set_position`](crate::World::set_position) or
    /// [`propose_position`](crate::World::propose_position). Nothing else does: no path, gravity, wall or push.
    pub host_moved: bool,
    /// While standing, it steps aside for a walker that is held up.
    pub makes_way: bool,
}

impl Default for BodyDef {
    fn default() -> Self {
        Self {
            radius: 0.3,
            height: 1.8,
            speed: 1.5,
            turn_degrees_per_second: 720.0,
            groups: 1,
            collides_with: u16::MAX,
            layers: u32::MAX,
            host_moved: false,
            makes_way: false,
        }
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
        check::range("body.radius", self.radius, 0.01..=8.0, "from 0.01 to 8 m")?;
        check::range("body.height", self.height, 0.02..=100.0, "from 0.02 to 100 m")?;
        check_speed("body.speed", self.speed)?;
        check::range(
            "body.turn_degrees_per_second",
            self.turn_degrees_per_second,
            0.0..=1e6,
            "from 0 to 1000000",
        )
    }
}

pub(super) fn check_speed(field: &'static str, speed: f32) -> Result<(), Error> {
    check::range(field, speed, 0.0..=100.0, "from 0 to 100 m/s")
}

/// How a step is tested against other bodies. Both modes keep bodies apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CollisionMode {
    /// A body may step into a place that another is leaving. If that one is sent back, a sequential pass sends this
    /// one back too.
    #[default]
    Propagate,
    /// A step must clear both the old and the new position of every other body, so nothing is sequential. A queue
    /// needs a step's length between its members.
    Simple,
}

/// How bodies move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MovementDef {
    /// Slopes, steps and gravity.
    pub limits: CharacterLimits,
    /// How steps are tested against other bodies.
    pub collision: CollisionMode,
    /// How far a walker looks for others: 0 to 32 m. It looks less far where it is crowded.
    pub avoidance_range: f32,
    /// How early it starts to dodge: 0 to 60 s. With 0 it only gives way and slides.
    pub avoidance_seconds: f32,
    /// The gap that it keeps from those it gives way to: 0 to 4 m.
    pub personal_space: f32,
    /// The speed at which bodies part when they have been forced to overlap: 0 to 100 m/s.
    pub parting_speed: f32,
    /// A waypoint counts as passed at this distance: 0.01 to 100 m. The last is walked to exactly if it can be.
    pub waypoint_distance: f32,
    /// A walker that gets nowhere for this long is stuck: 0.1 to 3,600 s.
    pub stuck_seconds: f32,
    /// A body whose feet fall below this stops, and is reported. It moves with the origin.
    pub kill_height: f32,
    /// A body moves ahead of its tier's turn rather than save up a longer step than this: 0 to 16 m.
    pub longest_step: f32,
    /// The side of a cell of the grid in which bodies find each other: 1 to 64 m. Lower it for tiny, dense bodies.
    pub cell_size: f32,
    /// A body with more than this many others in the cells round it stays where it is: 16 to 8,192.
    pub search_limit: u32,
    /// Room, on average, for each body to follow this many others into the places that they leave: 0 to 16.
    pub dependencies_per_body: u32,
}

impl Default for MovementDef {
    fn default() -> Self {
        Self {
            limits: CharacterLimits::default(),
            collision: CollisionMode::Propagate,
            avoidance_range: 3.0,
            avoidance_seconds: 2.0,
            personal_space: 0.1,
            parting_speed: 1.0,
            waypoint_distance: 0.3,
            stuck_seconds: 2.0,
            kill_height: -1000.0,
            longest_step: 2.0,
            cell_size: 4.0,
            search_limit: 2048,
            dependencies_per_body: 2,
        }
    }
}

impl MovementDef {
    pub(super) fn validate(&self) -> Result<(), Error> {
        self.limits.validate().map_err(|error| Error::InvalidValue {
            agent: None,
            field: error.field,
            value: error.value,
            expected: error.expected,
        })?;
        for (field, value, range, expected) in [
            ("movement.avoidance_range", self.avoidance_range, 0.0..=32.0, "from 0 to 32 m"),
            ("movement.avoidance_seconds", self.avoidance_seconds, 0.0..=60.0, "from 0 to 60 s"),
            ("movement.personal_space", self.personal_space, 0.0..=4.0, "from 0 to 4 m"),
            ("movement.waypoint_distance", self.waypoint_distance, 0.01..=100.0, "from 0.01 to 100 m"),
            ("movement.stuck_seconds", self.stuck_seconds, 0.1..=3600.0, "from 0.1 to 3600 s"),
            (
                "movement.kill_height",
                self.kill_height,
                -MAX_COORDINATE..=MAX_COORDINATE,
                "within 100000 m of 0",
            ),
            ("movement.longest_step", self.longest_step, 0.0..=MAX_STEP, "from 0 to 16 m"),
            ("movement.cell_size", self.cell_size, 1.0..=64.0, "from 1 to 64 m"),
        ] {
            check::range(field, value, range, expected)?;
        }
        check_speed("movement.parting_speed", self.parting_speed)?;
        check::count(
            "movement.search_limit",
            self.search_limit,
            16..=MAX_SEARCH_LIMIT as u32,
            "from 16 to 8192",
        )?;
        check::count("movement.dependencies_per_body", self.dependencies_per_body, 0..=16, "16 at most")
    }
}
