//! What a bake is asked for, and why it may be refused.

use throng::controller::CharacterLimits;
use throng::{Aabb, BodyDef};

/// The body that [`bake_nav_mesh`](super::bake_nav_mesh) finds ground for, and how it searches.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavBakeDef {
    /// Kept from walls and ledges: 0.01 to 8 m. As in [`BodyDef`] by default.
    pub radius: f32,
    /// Headroom: 0.02 to 100 m, raised to twice the radius. As in [`BodyDef`] by default.
    pub height: f32,
    /// The highest step: 0 to 10 m. As in [`CharacterLimits`] by default.
    pub step_height: f32,
    /// The steepest ground: 0 to 85. As in [`CharacterLimits`] by default.
    pub max_slope_degrees: f32,
    /// The most that a voxel is wide: 0.025 to 0.5 m, and at least a hundredth of the radius. Halving it takes four
    /// times as long. `None` is a third of the radius, kept within 0.05 to 0.25 m.
    pub cell_size: Option<f32>,
    /// The layers of the level that count. All by default.
    pub layers: u32,
    /// Only ground in this box, in the level's own space, is baked. Ground that reaches a side is taken to go on,
    /// so the meshes of boxes that share a side join. `None` is the whole level.
    pub bounds: Option<Aabb>,
    /// Up to 1,024. 1 is the calling thread alone, and 0, the default, is one for each core. The mesh is the same.
    pub threads: usize,
}

impl Default for NavBakeDef {
    fn default() -> Self {
        Self::for_body(&BodyDef::default(), &CharacterLimits::default())
    }
}

impl NavBakeDef {
    /// For a body that moves within these limits.
    pub fn for_body(body: &BodyDef, limits: &CharacterLimits) -> Self {
        Self {
            radius: body.radius,
            height: body.height,
            step_height: limits.step_height,
            max_slope_degrees: limits.max_slope_degrees,
            cell_size: None,
            layers: body.layers,
            bounds: None,
            threads: 0,
        }
    }

    /// Sets [`bounds`](Self::bounds).
    #[must_use]
    pub fn bounds(self, bounds: Aabb) -> Self {
        Self { bounds: Some(bounds), ..self }
    }

    pub(super) fn validate(&self) -> Result<(), NavBakeError> {
        let limits = [
            ("radius", self.radius, 0.01..=8.0, "from 0.01 to 8 m"),
            ("height", self.height, 0.02..=100.0, "from 0.02 to 100 m"),
            ("step_height", self.step_height, 0.0..=10.0, "from 0 to 10 m"),
            ("max_slope_degrees", self.max_slope_degrees, 0.0..=85.0, "from 0 to 85"),
            ("threads", self.threads as f32, 0.0..=1024.0, "at most 1,024"),
        ];
        let cells = (self.radius / 100.0).max(0.025)..=0.5;
        let expected = "from 0.025 to 0.5 m, and at least a hundredth of the radius";
        let cell = self.cell_size.map(|size| ("cell_size", size, cells, expected));
        let sides = self.bounds.into_iter().flat_map(|bounds| (bounds.max - bounds.min).to_array());
        let sides =
            sides.map(|side| ("bounds", side, 0.0..=f32::INFINITY, "a box whose sides are 0 or more"));
        match limits.into_iter().chain(cell).chain(sides).find(|(_, value, range, _)| !range.contains(value))
        {
            Some((field, value, _, expected)) => Err(NavBakeError::InvalidValue { field, value, expected }),
            None => Ok(()),
        }
    }
}

/// Why no navigation mesh was baked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NavBakeError {
    /// A setting is out of range.
    #[error("`{field}` must be {expected}, not {value}")]
    InvalidValue {
        /// Its name in [`NavBakeDef`].
        field: &'static str,
        /// What was given.
        value: f32,
        /// Its range.
        expected: &'static str,
    },
    /// The floors cover more than [`MAX_TILES`](super::MAX_TILES).
    #[error(
        "the level's floors cover more than {} tiles of 16 m; check its scale, or bake a part of it with `bounds`",
        super::MAX_TILES
    )]
    TooLarge,
    /// One tile could not be baked, as when it has more than 62 floors above each other.
    #[error("the ground near x = {x}, z = {z} cannot be baked: {cause}")]
    Tile {
        /// The tile's middle.
        x: f32,
        /// The tile's middle.
        z: f32,
        /// What went wrong there.
        cause: String,
    },
    /// The polygons are more than a [`NavMesh`](throng::NavMesh) holds, or further out.
    #[error(transparent)]
    Mesh(#[from] throng::Error),
}
