//! Definitions of an agent's eyes, and of how others can see it.

use glam::Vec3;

use crate::base::{Error, check, settings};

/// Metres.
pub(super) const MAX_RANGE: f32 = 10_000.0;
/// Metres from the feet, on each axis.
const MAX_OFFSET: f32 = 1000.0;
/// Seconds: a day.
pub(super) const MAX_SECONDS: f32 = 86_400.0;

settings! {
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
    #[derive(Copy)]
    #[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
    pub struct SightDef in "sight.", stored as StoredSight {
        /// Within this a target can come into sight.
        range: f32 = 30.0, from 0 to 10000 "m";
        /// Beyond this a seen target is lost. It is at least `range`, and `None` is a tenth more.
        lose_range: Option<f32> = None, from 0 to 20000 "m";
        /// The full horizontal angle.
        fov_degrees: f32 = 120.0, from 0 to 360 "degrees";
        /// The full vertical angle, centred on the pitch of the agent's facing. `None` is no limit.
        vertical_fov_degrees: Option<f32> = None, from 0 to 180 "degrees";
        /// Within this, which is at most `range`, targets are sensed all round. Walls still block.
        near_radius: f32 = 0.0, from 0 to 10000 "m";
        /// Above the feet. The default is [`EYE_OF_BODY`](Self::EYE_OF_BODY).
        eye_height: f32 = SightDef::EYE_OF_BODY, from -1000 to 1000 "m";
        /// Bit `n` is set to want targets of [kind](TargetDef::kind) `n`.
        kinds: u16 = u16::MAX;
        /// The layers of the level and of obstacles that block its sight.
        layers: u32 = u32::MAX;
        /// From a loss or a noise to `Forgotten`.
        memory_seconds: f32 = 5.0, from 0 to 86400 "seconds";
        /// For awareness to go from 0 to 1, of a target that is close, dead ahead and fully visible.
        notice_seconds: f32 = 1.0, from 0 to 86400 "seconds";
        /// For awareness to fall from 1 to 0 once the target is lost.
        calm_seconds: f32 = 5.0, from 0 to 86400 "seconds";
        /// Multiplies the radius of noises. 0 is deaf.
        hearing: f32 = 1.0, from 0 to 100;
    }
}

impl SightDef {
    /// As an `eye_height`: 1.6 m on a body of 1.8 m or with no body, and in proportion on any other. It is the float
    /// just above 1.6, so a plain `1.6` stays 1.6 m on every body.
    pub const EYE_OF_BODY: f32 = 1.6f32.next_up();

    /// The defaults, with this range in metres and this full angle.
    pub fn new(range: f32, fov_degrees: f32) -> Self {
        Self { range, fov_degrees, ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        self.check_ranges()?;
        check::range("sight.near_radius", self.near_radius, 0.0..=self.range, "from 0 to `range`")?;
        check::range(
            "sight.lose_range",
            self.lose_range.unwrap_or(self.range),
            self.range..=f32::MAX,
            "`range` or more",
        )
    }
}

fn check_offset(field: &'static str, metres: f32) -> Result<(), Error> {
    check::range(field, metres, -MAX_OFFSET..=MAX_OFFSET, "within 1000 m of the feet")
}

/// The points of a target at which rays are aimed. The default is [`of_body(&[1.6])`](Self::of_body).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub struct TargetPoints {
    pub(super) offsets: [Vec3; Self::MAX],
    pub(super) len: usize,
    pub(super) follows_body: bool,
}

impl Default for TargetPoints {
    fn default() -> Self {
        let mut offsets = [Vec3::ZERO; Self::MAX];
        offsets[0].y = 1.6;
        Self { offsets, len: 1, follows_body: true }
    }
}

impl TargetPoints {
    /// The most points of one target.
    pub const MAX: usize = 6;

    /// From 1 to 6 points, in metres straight above the feet.
    pub fn heights(heights: &[f32]) -> Result<Self, Error> {
        Self::collect(heights.iter().map(|&height| Vec3::new(0.0, height, 0.0)))
    }

    /// One or two heights on a body of 1.8 m, which follow the agent's body in proportion. A body of more than 0.5 m in
    /// radius gets four more points round its middle, so that it shows on either side of a thin pillar.
    pub fn of_body(heights: &[f32]) -> Result<Self, Error> {
        check::count(
            "target.points",
            heights.len().min(3) as u32,
            1..=2,
            "1 or 2 in number, to follow a body",
        )?;
        Ok(Self { follows_body: true, ..Self::heights(heights)? })
    }

    /// From 1 to 6 points, in metres from the feet of an agent that faces +X. They turn with it about Y.
    pub fn offsets(offsets: &[Vec3]) -> Result<Self, Error> {
        Self::collect(offsets.iter().copied())
    }

    /// Each point's offset. For those [of a body](Self::of_body), as they were given.
    pub fn as_slice(&self) -> &[Vec3] {
        &self.offsets[..self.len.min(Self::MAX)]
    }

    /// Reflection can write the fields.
    fn validate(&self) -> Result<(), Error> {
        let most = if self.follows_body { 2 } else { Self::MAX as u32 };
        let len = self.len.try_into().unwrap_or(u32::MAX);
        check::count("target.points", len, 1..=most, "from 1 to 6 in number, or to 2 to follow a body")?;
        Self::offsets(self.as_slice()).map(drop)
    }

    fn collect(points: impl ExactSizeIterator<Item = Vec3>) -> Result<Self, Error> {
        let field = "target.points";
        let len = points.len();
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
        Ok(Self { offsets, len, follows_body: false })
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
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct TargetDef {
    /// It is seen if a ray reaches any of them.
    #[cfg_attr(feature = "serde", serde(skip))]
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
        self.points.validate()?;
        check::count("target.kind", self.kind.into(), 0..=15, "below 16")
    }
}
