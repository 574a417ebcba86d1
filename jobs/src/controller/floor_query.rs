//! Finding places where a capsule can stand.

use glam::Vec3;
use throng_kernels::KernelTable;

use super::mover::require;
use super::rules::{self, Rules};
use super::{CapsuleSweep, CharacterLimits, ControllerError, Mover, SweepHit, nearby};
use crate::base::standard_floats;
use crate::level::Level;

/// A capsule to lower onto the ground. See [`find_floor`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FloorQuery {
    /// Where the feet start.
    pub from: Vec3,
    /// How many metres they may be lowered: 100 unless set.
    pub depth: f32,
    /// 0.3 m unless set.
    pub radius: f32,
    /// 1.8 m unless set.
    pub height: f32,
    /// The layers of the level that count: all unless set.
    pub layers: u32,
    /// Decides what is walkable.
    pub limits: CharacterLimits,
}

impl FloorQuery {
    /// A default character, lowered from `from`.
    pub fn new(from: Vec3) -> Self {
        let Mover { radius, height, layers, .. } = Mover::default();
        Self { from, depth: 100.0, radius, height, layers, limits: CharacterLimits::default() }
    }

    /// Sets [`depth`](Self::depth).
    #[must_use]
    pub fn depth(self, depth: f32) -> Self {
        Self { depth, ..self }
    }

    /// Sets [`radius`](Self::radius).
    #[must_use]
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets [`height`](Self::height).
    #[must_use]
    pub fn height(self, height: f32) -> Self {
        Self { height, ..self }
    }

    /// Sets [`layers`](Self::layers).
    #[must_use]
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets [`limits`](Self::limits).
    #[must_use]
    pub fn limits(self, limits: CharacterLimits) -> Self {
        Self { limits, ..self }
    }

    /// Names the first field for which the query finds nothing, whatever the level.
    pub fn validate(&self) -> Result<(), ControllerError> {
        Mover { feet: self.from, radius: self.radius, height: self.height, ..Mover::default() }.validate()?;
        require("depth", self.depth, 0.0..=1e6, "from 0 to 1e6")?;
        self.limits.validate()
    }

    fn sweep(&self, level: &Level, feet: Vec3, drop: f32, height: f32) -> SweepHit {
        let skin = rules::skin(feet, self.radius);
        let height = height.max(2.0 * self.radius) - 2.0 * skin;
        let sweep = CapsuleSweep::new(feet + Vec3::Y * skin, Vec3::Y * -drop, self.radius - skin, height);
        nearby::sweep_level(level, &KernelTable::best(), &CapsuleSweep { layers: self.layers, ..sweep })
    }
}

/// Where the feet rest on the first thing below `query.from`, if that is walkable and the capsule has
/// room there. Only the capsule's lower end needs room at the start.
///
/// ```
/// use throng::controller::{FloorQuery, find_floor};
/// use throng::{Level, Mesh, Vec3};
///
/// let level = Level::new(&Mesh::cuboid(Vec3::splat(-5.0), Vec3::new(5.0, 1.0, 5.0))?);
/// let feet = find_floor(&level, &FloorQuery::new(Vec3::Y * 20.0)).unwrap();
/// assert!(feet.distance(Vec3::Y) < 1e-3);
/// assert_eq!(find_floor(&level, &FloorQuery::new(Vec3::new(9.0, 20.0, 0.0))), None);
/// # Ok::<(), throng::GeometryError>(())
/// ```
pub fn find_floor(level: &Level, query: &FloorQuery) -> Option<Vec3> {
    standard_floats(|| {
        query.validate().ok()?;
        let skin = rules::skin(query.from, query.radius);
        let drop = query.depth + 2.0 * skin;
        let hit = query.sweep(level, query.from, drop, 0.0);
        if hit.depth > 0.0 || !Rules::new(&query.limits, true).is_walkable(hit.normal) {
            return None;
        }
        let feet = query.from + Vec3::Y * (skin / hit.normal.y - drop * hit.fraction);
        (!query.sweep(level, feet, 0.0, query.height).is_hit()).then_some(feet)
    })
}

/// Whether a capsule overlaps no triangle of the level; touching is allowed. False for numbers that a
/// [`Mover`] may not have.
pub fn capsule_fits(level: &Level, feet: Vec3, radius: f32, height: f32) -> bool {
    standard_floats(|| {
        let query = FloorQuery::new(feet).radius(radius).height(height);
        query.validate().is_ok() && !query.sweep(level, feet, 0.0, height).is_hit()
    })
}
