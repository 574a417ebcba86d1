//! Checks of the host's numbers. Each refuses NaN.

use core::ops::RangeInclusive;

use glam::Vec3;

use super::error::Error;

/// Metres. No coordinate may be further from the origin. Movement is tested to 5 km, where an `f32`
/// still resolves half a millimetre; past that, [shift the origin](crate::World::shift_origin).
pub const MAX_COORDINATE: f32 = 100_000.0;

/// Seconds. The longest frame.
pub const MAX_DT: f32 = 10.0;

/// Metres a second.
const MAX_VELOCITY: f32 = 10_000.0;

/// `expected` completes "must be ...", for instance "from 0 to 360 degrees".
#[inline]
pub(crate) fn range(
    field: &'static str,
    value: f32,
    range: RangeInclusive<f32>,
    expected: &'static str,
) -> Result<(), Error> {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(Error::InvalidValue { agent: None, field, value, expected })
    }
}

/// As [`range`], for a count.
pub(crate) fn count(
    field: &'static str,
    value: u32,
    range: RangeInclusive<u32>,
    expected: &'static str,
) -> Result<(), Error> {
    let refusal = || Error::InvalidValue { agent: None, field, value: value as f32, expected };
    range.contains(&value).then_some(()).ok_or_else(refusal)
}

#[inline]
fn components(field: &'static str, vector: Vec3, limit: f32, expected: &'static str) -> Result<(), Error> {
    vector.to_array().into_iter().try_for_each(|value| range(field, value, -limit..=limit, expected))
}

#[inline]
pub(crate) fn position(field: &'static str, position: Vec3) -> Result<(), Error> {
    components(field, position, MAX_COORDINATE, "within 100000 m of the origin on each axis")
}

#[inline]
pub(crate) fn velocity(field: &'static str, velocity: Vec3) -> Result<(), Error> {
    components(field, velocity, MAX_VELOCITY, "within 10000 m/s on each axis")
}

/// Returns the direction at unit length.
#[inline]
pub(crate) fn direction(field: &'static str, direction: Vec3) -> Result<Vec3, Error> {
    let length = libm::sqrtf(direction.length_squared());
    range(field, length, 1e-6..=1e12, "a direction: a finite vector whose length is not zero")?;
    Ok(direction / length)
}

pub(crate) fn same_length(field: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::LengthMismatch { field, found, expected }) }
}
