//! Conversions between Rust types and the C structs that mirror them.

use throng::{AgentId, Faction, Quat, Vec3};

use crate::status::Outcome;
use crate::types::{THRONG_NONE, ThrongAgent, ThrongQuat, ThrongVec3};

pub(crate) trait ToC<C> {
    fn to_c(&self) -> C;
}

pub(crate) trait FromC<C>: Sized {
    fn from_c(value: &C) -> Outcome<Self>;
}

/// Implements both directions from two expressions.
macro_rules! convert {
    ($Rust:ty, $C:ty, |$rust:ident| $to_c:expr, |$c:ident| $from_c:expr) => {
        impl $crate::convert::ToC<$C> for $Rust {
            #[inline]
            fn to_c(&self) -> $C {
                let $rust = self;
                $to_c
            }
        }

        impl $crate::convert::FromC<$C> for $Rust {
            #[inline]
            fn from_c($c: &$C) -> $crate::status::Outcome<Self> {
                Ok($from_c)
            }
        }
    };
}

/// Implements [`ToC`] for a result, field by field.
macro_rules! mirror_result {
    ($Rust:ty => $C:ident { $($field:ident),* }) => {
        impl $crate::convert::ToC<$C> for $Rust {
            fn to_c(&self) -> $C {
                $C { $($field: $crate::convert::ToC::to_c(&self.$field)),* }
            }
        }
    };
}

/// Implements both directions for a definition, field by field.
macro_rules! mirror_def {
    ($Rust:ty => $C:ident { $($field:ident),* }) => {
        $crate::convert::mirror_result!($Rust => $C { $($field),* });

        impl $crate::convert::FromC<$C> for $Rust {
            fn from_c(value: &$C) -> $crate::status::Outcome<Self> {
                let mut def = Self::default();
                $(def.$field = $crate::convert::FromC::from_c(&value.$field)?;)*
                Ok(def)
            }
        }
    };
}

/// Implements [`ToC`] for an enum whose C form has the same names, and `Other`.
macro_rules! mirror_enum {
    ($Rust:ty => $C:ident { $($variant:ident),* }) => {
        impl $crate::convert::ToC<$C> for $Rust {
            #[inline]
            #[allow(unreachable_patterns)]
            fn to_c(&self) -> $C {
                match self {
                    $(Self::$variant { .. } => $C::$variant,)*
                    _ => $C::Other,
                }
            }
        }
    };
}

pub(crate) use {convert, mirror_def, mirror_enum, mirror_result};

macro_rules! unchanged {
    ($($T:ty),*) => {$(convert!($T, $T, |value| *value, |value| *value);)*};
}

unchanged!(bool, u8, u16, u32, u64, f32);
convert!(Vec3, ThrongVec3, |value| bytemuck::cast(*value), |value| bytemuck::cast(*value));
convert!(Quat, ThrongQuat, |q| ThrongQuat { x: q.x, y: q.y, z: q.z, w: q.w }, |q| Quat::from_xyzw(
    q.x, q.y, q.z, q.w
));
convert!(AgentId, ThrongAgent, |id| ThrongAgent { bits: id.to_bits() }, |id| AgentId::from_bits(id.bits));
convert!(Faction, u8, |faction| faction.0, |faction| Faction(*faction));
convert!(Option<u32>, u32, |count| count.unwrap_or(THRONG_NONE), |count| (*count != THRONG_NONE)
    .then_some(*count));
// NaN stays `Some`, so that it is refused.
convert!(Option<f32>, f32, |value| value.unwrap_or(-1.0), |value| (*value >= 0.0 || value.is_nan())
    .then_some(*value));

impl ToC<u32> for Option<usize> {
    fn to_c(&self) -> u32 {
        self.map_or(THRONG_NONE, |index| index as u32)
    }
}

impl ToC<ThrongAgent> for Option<AgentId> {
    fn to_c(&self) -> ThrongAgent {
        self.unwrap_or(AgentId::NONE).to_c()
    }
}
