//! Definitions of an agent's eyes, and of how others can see it.

use glam::Vec3;

use crate::base::{Error, check};

/// Metres.
pub(super) const MAX_RANGE: f32 = 10_000.0;
/// Metres from the feet, on each axis.
const MAX_OFFSET: f32 = 1000.0;
/// Seconds: a day.
pub(super) const MAX_SECONDS: f32 = 86_400.0;

/// Makes an agent a perceiver.
///
/// Distances and angles are measured from the eye to the spot above a target's feet at the height of its
/// first point.
///
/// ```
/// use throng::{AgentDef, SightDef, Vec3};
///
/// let mut lens = SightDef::new(40.0, 60.0);
/// lens.vertical_fov_degrees = Some(40.0);
/// lens.eye_height = 0.0;
/// let camera = AgentDef::at(Vec3::new(0.0, 4.0, 0.0)).facing(Vec3::new(1.0, -0.3, 0.0)).sight(lens);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightDef {
    /// Metres, up to 10,000, within which a target can come into sight. 30 by default.
    pub range: f32,
    /// Metres, from `range` up, beyond which a seen target is lost. `None` is a tenth more than `range`.
    pub lose_range: Option<f32>,
    /// The full horizontal angle, from 0 to 360. 120 by default.
    pub fov_degrees: f32,
    /// The full vertical angle, from 0 to 180, centred on the pitch of the agent's facing. `None` is no limit.
    pub vertical_fov_degrees: Option<f32>,
    /// Metres, up to `range`, within which targets are sensed all round. Walls still block. 0 by default.
    pub near_radius: f32,
    /// Metres above the feet. 1.6 by default.
    pub eye_height: f32,
    /// Bit `n` is set to want targets of [kind](TargetDef::kind) `n`. All by default.
    pub kinds: u16,
    /// The layers of the level and of obstacles that block its sight. All by default.
    pub layers: u32,
    /// Seconds, up to a day, from a loss or a noise to `Forgotten`. 5 by default.
    pub memory_seconds: f32,
    /// Seconds for awareness to go from 0 to 1, of a target that is close, dead ahead and fully visible.
    /// 1 by default.
    pub notice_seconds: f32,
    /// Seconds for awareness to fall from 1 to 0 once the target is lost. 5 by default.
    pub calm_seconds: f32,
    /// Multiplies the radius of noises, from 0 (deaf) to 100. 1 by default.
    pub hearing: f32,
}

impl Default for SightDef {
    fn default() -> Self {
        Self {
            range: 30.0,
            lose_range: None,
            fov_degrees: 120.0,
            vertical_fov_degrees: None,
            near_radius: 0.0,
            eye_height: 1.6,
            kinds: u16::MAX,
            layers: u32::MAX,
            memory_seconds: 5.0,
            notice_seconds: 1.0,
            calm_seconds: 5.0,
            hearing: 1.0,
        }
    }
}

impl SightDef {
    /// The defaults, with this range in metres and this full angle.
    pub fn new(range: f32, fov_degrees: f32) -> Self {
        Self { range, fov_degrees, ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        check::range("sight.range", self.range, 0.0..=MAX_RANGE, "from 0 to 10000 m")?;
        if let Some(metres) = self.lose_range {
            check::range(
                "sight.lose_range",
                metres,
                self.range..=2.0 * MAX_RANGE,
                "from `range` to 20000 m",
            )?;
        }
        check::range("sight.fov_degrees", self.fov_degrees, 0.0..=360.0, "from 0 to 360 degrees")?;
        if let Some(degrees) = self.vertical_fov_degrees {
            check::range("sight.vertical_fov_degrees", degrees, 0.0..=180.0, "from 0 to 180 degrees")?;
        }
        check::range("sight.near_radius", self.near_radius, 0.0..=self.range, "from 0 to `range`")?;
        check_offset("sight.eye_height", self.eye_height)?;
        check::range("sight.hearing", self.hearing, 0.0..=100.0, "from 0 to 100")?;
        let times = [
            ("sight.memory_seconds", self.memory_seconds),
            ("sight.notice_seconds", self.notice_seconds),
            ("sight.calm_seconds", self.calm_seconds),
        ];
        let expected = "from 0 to 86400 seconds";
        times.into_iter().try_for_each(|(field, time)| check::range(field, time, 0.0..=MAX_SECONDS, expected))
    }
}

fn check_offset(field: &'static str, metres: f32) -> Result<(), Error> {
    check::range(field, metres, -MAX_OFFSET..=MAX_OFFSET, "within 1000 m of the feet")
}

/// The points of a target at which rays are aimed. One point, 1.6 m up, by default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TargetPoints {
    pub(super) offsets: [Vec3; Self::MAX],
    pub(super) len: usize,
}

impl Default for TargetPoints {
    fn default() -> Self {
        let mut offsets = [Vec3::ZERO; Self::MAX];
        offsets[0].y = 1.6;
        Self { offsets, len: 1 }
    }
}

impl TargetPoints {
    /// The most points of one target.
    pub const MAX: usize = 6;

    /// From 1 to 6 points, in metres straight above the feet.
    pub fn heights(heights: &[f32]) -> Result<Self, Error> {
        Self::collect(heights.iter().map(|&height| Vec3::new(0.0, height, 0.0)))
    }

    /// From 1 to 6 points, in metres from the feet of an agent that faces +X. They turn with it about Y.
    pub fn offsets(offsets: &[Vec3]) -> Result<Self, Error> {
        Self::collect(offsets.iter().copied())
    }

    /// Each point's offset.
    pub fn as_slice(&self) -> &[Vec3] {
        &self.offsets[..self.len]
    }

    fn collect(points: impl ExactSizeIterator<Item = Vec3>) -> Result<Self, Error> {
        let (field, len) = ("target.points", points.len());
        check::count(
            field,
            len.try_into().unwrap_or(u32::MAX),
            1..=Self::MAX as u32,
            "from 1 to 6 in number",
        )?;
        let mut offsets = [Vec3::ZERO; Self::MAX];
        for (offset, point) in offsets.iter_mut().zip(points) {
            point.to_array().into_iter().try_for_each(|metres| check_offset(field, metres))?;
            *offset = point;
        }
        Ok(Self { offsets, len })
    }
}

/// Makes an agent something that perceivers can see.
///
/// ```
/// use throng::{AgentDef, TargetDef, TargetPoints, Vec3};
///
/// let mut player = TargetDef::new(TargetPoints::heights(&[1.7, 1.1, 0.4])?);
/// player.priority = true;
/// let def = AgentDef::at(Vec3::ZERO).target(player);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TargetDef {
    /// It is seen if a ray reaches any of them.
    pub points: TargetPoints,
    /// What it is, such as a person or a mine: from 0 to 15. See [`SightDef::kinds`].
    pub kind: u8,
    /// Whether it takes the [slots kept for players](crate::PerceptionDef::priority_targets). At most 256
    /// targets of a world can.
    pub priority: bool,
}

impl TargetDef {
    /// An ordinary target of kind 0.
    pub fn new(points: TargetPoints) -> Self {
        Self { points, ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        check::count("target.kind", self.kind.into(), 0..=15, "below 16")
    }
}
