//! The rows that a stage writes to a save, field by field.

use bytemuck::Pod;
use glam::{Vec2, Vec3};

use super::ids::{AgentId, CoverId, Faction, ObstacleId, ShapeId};

/// One field of a save, or of an agent's settings.
pub(crate) trait Stored: Copy {
    /// Its bytes, which no release may change. They are whole words, so a struct of them has no padding.
    type Plain: Pod;
    fn to_plain(self) -> Self::Plain;
    fn from_plain(plain: Self::Plain) -> Self;
}

macro_rules! stored {
    ($($Type:ty as $Plain:ty: $to:expr, $from:expr;)*) => {$(
        impl Stored for $Type {
            type Plain = $Plain;

            #[inline]
            fn to_plain(self) -> $Plain {
                ($to)(self)
            }

            #[inline]
            fn from_plain(plain: $Plain) -> Self {
                ($from)(plain)
            }
        }
    )*};
    ($($Type:ty),*) => {
        stored! { $($Type as $Type: |value| value, |plain| plain;)* }
    };
}

stored!(u32, u64, f32, f64, Vec2, Vec3, [f32; 4], AgentId, CoverId, ObstacleId, ShapeId);
stored! {
    bool as u32: u32::from, |plain| plain != 0;
    u8 as u32: u32::from, |plain| plain as u8;
    u16 as u32: u32::from, |plain| plain as u16;
    Faction as u32: |faction: Faction| faction.0.into(), |plain| Faction(plain as u8);
    Option<u32> as u32: |value: Self| value.unwrap_or(u32::MAX), |plain| (plain != u32::MAX).then_some(plain);
    Option<Vec2> as Vec2: |value: Self| value.unwrap_or(Vec2::MIN), |plain| (plain != Vec2::MIN).then_some(plain);
    Option<f32> as f32: |value: Self| value.unwrap_or(f32::MIN), |plain| (plain != f32::MIN).then_some(plain);
}

/// A row of a saved table. A field whose column a file lacks keeps its default.
pub(crate) trait Record: Copy + Default {
    /// Shows every field, always in the same order.
    fn visit(&mut self, visitor: &mut impl Visitor);
}

pub(crate) trait Visitor {
    fn field<T: Stored>(&mut self, name: &'static str, value: &mut T);
}

/// A record with a table of its own.
pub(crate) trait TableRecord: Record {
    const TABLE: &'static str;
}

impl<A: Record, B: Record> Record for (A, B) {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
        self.1.visit(visitor);
    }
}

/// A row, and the settings that go with it.
impl<A: TableRecord, B: Record> TableRecord for (A, B) {
    const TABLE: &'static str = A::TABLE;
}

/// Declares saved tables. The names of a table and of its fields are the format: renaming one needs a migration.
macro_rules! record {
    ($(
        $(#[$attribute:meta])*
        pub struct $Name:ident in $table:literal {$(
            $(#[$doc:meta])*
            $field:ident: $Type:ty
        ),* $(,)?}
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Default)]
        pub(crate) struct $Name {
            $($(#[$doc])* pub $field: $Type,)*
        }

        impl $crate::base::Record for $Name {
            fn visit(&mut self, visitor: &mut impl $crate::base::Visitor) {
                $(visitor.field(stringify!($field), &mut self.$field);)*
            }
        }

        impl $crate::base::TableRecord for $Name {
            const TABLE: &'static str = $table;
        }
    )*};
}
pub(crate) use record;
