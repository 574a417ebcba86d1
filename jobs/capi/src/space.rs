//! The host's axes and units, which every call converts from and to.

use throng::{Axes, Convention, Quat};

use crate::convert::ToC;
use crate::status::{Outcome, invalid, need};
use crate::types::{ThrongQuat, ThrongVec3};
use crate::world::ThrongWorld;

#[repr(C)]
#[allow(clippy::enum_variant_names, reason = "they are the names in C")]
pub enum ThrongAxes {
    /// throng's own, as in glTF and Godot.
    YUpRightHanded = 0,
    /// As in Unity.
    YUpLeftHanded = 1,
    /// As in Blender and Source.
    ZUpRightHanded = 2,
    /// As in Unreal.
    ZUpLeftHanded = 3,
}

/// The axes and units of every position, direction, rotation, distance and speed that a world's calls take and give,
/// its physics callbacks included. Settings stay in metres with Y up, so that their defaults hold: `ThrongWorldDef`,
/// the definitions of bodies, sight and targets, and a navigation mesh's body size. So do buffers and messages.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThrongConvention {
    /// A `ThrongAxes`.
    pub axes: u32,
    /// 100 for centimetres.
    pub units_per_metre: f32,
}

/// A checked convention.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Space(pub Convention);

impl Space {
    pub fn new(given: Option<&ThrongConvention>) -> Outcome<Self> {
        let ThrongConvention { axes, units_per_metre } = *need(given, "convention")?;
        let known = [Axes::YUpRightHanded, Axes::YUpLeftHanded, Axes::ZUpRightHanded, Axes::ZUpLeftHanded];
        let axes =
            known.get(axes as usize).ok_or_else(|| invalid(format_args!("there are no axes {axes}")))?;
        Ok(Self(Convention::new(*axes, units_per_metre)?))
    }

    #[inline]
    pub fn of(world: Option<&ThrongWorld>) -> Self {
        world.map_or_else(Self::default, |world| world.space)
    }

    #[inline]
    pub fn is_throngs(self) -> bool {
        self == Self::default()
    }

    /// From the host's axes and units to throng's.
    #[inline]
    pub fn inward<T: Spatial>(self, value: T) -> T {
        if self.is_throngs() { value } else { value.mapped(Mapping { convention: self.0, is_inward: true }) }
    }

    /// From throng's axes and units to the host's.
    #[inline]
    pub fn outward<T: Spatial>(self, value: T) -> T {
        if self.is_throngs() { value } else { value.mapped(Mapping { convention: self.0, is_inward: false }) }
    }

    /// Refuses geometry that was made with another convention, which is most likely a forgotten one.
    pub fn check_origin(self, origin: Option<Self>, what: &str) -> Outcome {
        let message = "was made with other axes or units than the world's: give its `_create_in` function the same convention";
        if origin.is_none_or(|origin| origin == self) {
            Ok(())
        } else {
            Err(invalid(format_args!("the {what} {message}")))
        }
    }
}

/// One way across the edge. Each method maps one kind of field.
#[derive(Clone, Copy)]
pub(crate) struct Mapping {
    convention: Convention,
    is_inward: bool,
}

impl Mapping {
    #[inline]
    pub fn length(self, length: f32) -> f32 {
        if self.is_inward { self.convention.length_in(length) } else { self.convention.length_out(length) }
    }

    #[inline]
    pub fn vector(self, vector: ThrongVec3) -> ThrongVec3 {
        let map = if self.is_inward { Convention::vector_in } else { Convention::vector_out };
        map(self.convention, vector.into()).to_c()
    }

    #[inline]
    pub fn direction(self, direction: ThrongVec3) -> ThrongVec3 {
        let map = if self.is_inward { Convention::direction_in } else { Convention::direction_out };
        map(self.convention, direction.into()).to_c()
    }

    pub fn rotation(self, ThrongQuat { x, y, z, w }: ThrongQuat) -> ThrongQuat {
        let map = if self.is_inward { Convention::rotation_in } else { Convention::rotation_out };
        map(self.convention, Quat::from_xyzw(x, y, z, w)).to_c()
    }

    pub fn nested<T: Spatial>(self, value: T) -> T {
        value.mapped(self)
    }
}

/// A value that depends on axes or units. A bare `f32` is a length, and a bare vector has one.
pub(crate) trait Spatial {
    fn mapped(self, by: Mapping) -> Self;
}

impl Spatial for f32 {
    #[inline]
    fn mapped(self, by: Mapping) -> Self {
        by.length(self)
    }
}

impl Spatial for ThrongVec3 {
    #[inline]
    fn mapped(self, by: Mapping) -> Self {
        by.vector(self)
    }
}

impl Spatial for ThrongQuat {
    fn mapped(self, by: Mapping) -> Self {
        by.rotation(self)
    }
}

/// Implements [`Spatial`] for a struct, from the method of [`Mapping`] that each such field needs.
macro_rules! spatial {
    ($C:ty { $($field:ident: $kind:ident),* }) => {
        impl $crate::space::Spatial for $C {
            #[inline]
            fn mapped(mut self, by: $crate::space::Mapping) -> Self {
                $(self.$field = by.$kind(self.$field);)*
                self
            }
        }
    };
}

pub(crate) use spatial;
