//! What goes into a character step, and what comes out.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::base::{Error, record, settings};

/// A number that the controller cannot work with.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{field} is {value}, but must be {expected}")]
#[non_exhaustive]
pub struct ControllerError {
    /// The name of the field.
    pub field: &'static str,
    /// Its value; for a vector, the offending component.
    pub value: f32,
    /// The values that are allowed.
    pub expected: &'static str,
}

#[inline(always)]
pub(super) fn require(
    field: &'static str,
    value: f32,
    range: core::ops::RangeInclusive<f32>,
    expected: &'static str,
) -> Result<(), ControllerError> {
    if range.contains(&value) { Ok(()) } else { Err(ControllerError { field, value, expected }) }
}

settings! {
    /// What every character may climb, and how it falls.
    #[derive(Copy, Pod, Zeroable)]
    #[repr(C)]
    pub struct CharacterLimits in "" {
        /// The steepest ground that can be walked on.
        max_slope_degrees: f32 = 45.0, from 0 to 85 "degrees";
        /// The highest step that can be climbed, and the deepest that is walked down.
        step_height: f32 = 0.3, from 0 to 10 "m";
        /// Downward acceleration.
        gravity: f32 = 9.81, from 0 to 1000 "m/s²";
    }
}

impl CharacterLimits {
    /// Names the first field that is out of range.
    pub fn validate(&self) -> Result<(), ControllerError> {
        match self.check() {
            Err(Error::InvalidValue { field, value, expected, .. }) => {
                Err(ControllerError { field, value, expected })
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.check_ranges()
    }
}

/// What a character remembers between steps. The default, all zeros, is for a spawn or a teleport.
///
/// It is relative to the feet: keep or restore it together with the position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CharacterState {
    /// Rise of the ground per metre of x and of z.
    pub(super) slope: Vec2,
    /// Height of the last walkable contact above the feet. Steps are measured from it.
    pub(super) floor_offset: f32,
    /// The bits of the fall speed, with a [`Footing`] in place of the lowest two.
    fall: u32,
}

record! {
    pub struct FootingParts in "bodies" {
        slope: Vec2,
        floor_offset: f32,
        fall_speed: f32,
        climbing: bool,
        airborne: bool,
    }
}

impl CharacterState {
    /// Whether the character stood on something after its last step.
    pub fn is_grounded(&self) -> bool {
        self.footing() != Footing::AIRBORNE
    }

    /// Downward speed in m/s; 0 on the ground.
    pub fn fall_speed(&self) -> f32 {
        f32::from_bits(self.fall & !3)
    }

    /// The footing, as a save holds it.
    pub(crate) fn parts(&self) -> FootingParts {
        FootingParts {
            slope: self.slope,
            floor_offset: self.floor_offset,
            fall_speed: self.fall_speed(),
            climbing: self.footing() == Footing::CLIMBING,
            airborne: !self.is_grounded(),
        }
    }

    pub(crate) fn from_parts(parts: FootingParts) -> Self {
        let mut state = Self::standing(parts.slope, parts.floor_offset);
        let on_foot = if parts.climbing { Footing::CLIMBING } else { Footing::STANDING };
        state.set_fall(if parts.airborne { Footing::AIRBORNE } else { on_foot }, parts.fall_speed);
        state
    }

    #[inline]
    pub(super) fn standing(slope: Vec2, floor_offset: f32) -> Self {
        Self { slope, floor_offset, fall: Footing::STANDING.0 }
    }

    pub(super) fn footing(&self) -> Footing {
        Footing(self.fall & 3)
    }

    pub(super) fn set_fall(&mut self, footing: Footing, speed: f32) {
        self.fall = speed.to_bits() & !3 | footing.0;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Footing(u32);

impl Footing {
    pub const STANDING: Self = Self(0);
    /// Part of the way up a step, resting on its edge.
    pub const CLIMBING: Self = Self(1);
    pub const AIRBORNE: Self = Self(2);
}

/// One upright capsule and the move that it wants to make.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
pub struct Mover {
    /// The lowest point of the capsule.
    pub feet: Vec3,
    /// The wanted move in metres. `y` is ignored: the ground and gravity decide it.
    pub displacement: Vec3,
    /// The seconds that the move takes, which only falling needs.
    pub dt: f32,
    /// 0.01 to 100 m.
    pub radius: f32,
    /// From the feet to the top, up to 1,000 m. Less than twice the radius counts as twice the radius.
    pub height: f32,
    /// The capsule collides with whatever shares one of these layers.
    pub layers: u32,
    /// Not 0 to keep the height, with no gravity, steps or ground. Walls still block.
    pub floating: u32,
    /// The state that the previous step returned.
    pub state: CharacterState,
    /// Passed on to a host's physics, so that it can ignore the character's own collider.
    pub user_data: u64,
}

impl Default for Mover {
    fn default() -> Self {
        Self { radius: 0.3, height: 1.8, layers: u32::MAX, ..Self::zeroed() }
    }
}

impl Mover {
    #[inline(always)]
    pub(super) fn is_valid(&self) -> bool {
        self.validate().is_ok()
    }

    /// Names the first field for which a step would refuse this mover.
    #[inline(always)]
    pub fn validate(&self) -> Result<(), ControllerError> {
        const FAR: f32 = 1e9;
        for value in self.feet.to_array() {
            require("feet", value, -FAR..=FAR, "within 1e9 of zero")?;
        }
        for value in [self.displacement.x, self.displacement.z] {
            require("displacement", value, -FAR..=FAR, "within 1e9 of zero")?;
        }
        require("dt", self.dt, 0.0..=f32::MAX, "finite and not negative")?;
        let CharacterState { slope, floor_offset, .. } = self.state;
        let size = slope.x.abs() + slope.y.abs() + floor_offset.abs() + self.state.fall_speed().abs();
        require("state", size, 0.0..=f32::MAX, "one that a step returned")?;
        require("radius", self.radius, 0.01..=100.0, "from 0.01 to 100")?;
        require("height", self.height, 0.0..=1000.0, "from 0 to 1000")
    }
}

bitflags! {
    /// What happened during a step.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct MoveFlags: u32 {
        /// The character ends the step standing on something.
        const GROUNDED = 1;
        /// A wall, a steep slope or an obstacle took away part of the move.
        const BLOCKED = 1 << 1;
        /// A moving obstacle pushed the character.
        const PUSHED = 1 << 2;
        /// The character overlaps something and has no room to get out.
        const SQUEEZED = 1 << 3;
        /// The character climbed a step.
        const STEPPED = 1 << 4;
        /// The whole move was plainly clear, and needed no sweep.
        const SHORTCUT = 1 << 5;
        /// The mover or the limits failed `validate`, and nothing moved.
        const REFUSED = 1 << 6;
    }
}

impl MoveFlags {
    /// Ground that has been streamed out held the character up. Only a world's bodies get it.
    pub(crate) const WAITING: Self = Self::from_bits_retain(1 << 31);
}

/// The outcome of one mover's step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Moved {
    /// Where the feet are now.
    pub feet: Vec3,
    /// The level unit vector away from the last wall that blocked the move, or zero.
    pub wall_normal: Vec3,
    /// To be passed to the next step.
    pub state: CharacterState,
    /// What happened on the way.
    pub flags: MoveFlags,
}

impl Moved {
    pub(super) fn starting(mover: &Mover) -> Self {
        Self { feet: mover.feet, state: mover.state, ..Self::default() }
    }

    pub(super) fn refusing(mover: &Mover) -> Self {
        Self { flags: MoveFlags::REFUSED, ..Self::starting(mover) }
    }

    pub(super) fn finished(mut self) -> Self {
        if self.state.is_grounded() {
            self.flags |= MoveFlags::GROUNDED;
        }
        self
    }
}

/// The work that a batch of steps took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepCounts {
    /// Movers that needed no sweep.
    pub shortcuts: u32,
    /// Movers that needed sweeps.
    pub swept: u32,
    /// The sweeps that those took.
    pub sweeps: u32,
}
