//! Declares a setting once: its name, type, default, range and unit.

use super::error::Error;

/// A value that may have a range.
pub(crate) trait Setting {
    /// `None` if there is nothing to check.
    fn number(&self) -> Option<f64>;
}

macro_rules! numbers {
    ($($Number:ty),*) => {$(
        impl Setting for $Number {
            fn number(&self) -> Option<f64> {
                Some(f64::from(*self))
            }
        }
    )*};
}
numbers!(u8, u32, f32);

impl<T: Setting> Setting for Option<T> {
    fn number(&self) -> Option<f64> {
        self.as_ref()?.number()
    }
}

/// Refuses NaN too. The limits are rounded as an `f32` setting is, so that a limit is itself allowed.
pub(crate) fn check_setting(
    field: &'static str,
    setting: &impl Setting,
    [least, most]: [f32; 2],
    expected: &'static str,
) -> Result<(), Error> {
    match setting.number() {
        Some(value) if !(f64::from(least)..=f64::from(most)).contains(&value) => {
            Err(Error::InvalidValue { agent: None, field, value: value as f32, expected })
        }
        _ => Ok(()),
    }
}

/// Declares a struct of settings, with its defaults, its documentation, serde and `check_ranges`.
///
/// ```text
/// settings! {
///     pub struct SightDef in "sight.", stored as StoredSight {
///         /// How far it sees.
///         range: f32 = 30.0, from 0 to 10000 "m";
///         hearing: f32 = 1.0, from 0;
///         layers: u32 = u32::MAX;
///     }
/// }
/// ```
///
/// `in` gives what precedes a field's name in an error. `stored as` is for the settings of an agent, which are state:
/// it adds a twin that can lie in a buffer, and makes each field a column of a save.
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        pub struct $Name:ident in $prefix:literal $(, stored as $Twin:ident)? {$(
            $(#[$doc:meta])*
            $field:ident: $Type:ty = $default:expr $(, from $least:literal $(to $most:literal)? $($unit:literal)?)?;
        )*}
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
        #[non_exhaustive]
        pub struct $Name {$(
            $(#[$doc])*
            ///
            $(#[doc = concat!("It must be ", settings!(@range $least $(to $most)? $($unit)?), ".")])?
            #[doc = concat!("The default is `", stringify!($default), "`.")]
            pub $field: $Type,
        )*}

        impl Default for $Name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $Name {
            fn check_ranges(&self) -> Result<(), $crate::base::Error> {
                $($($crate::base::check_setting(
                    concat!($prefix, stringify!($field)),
                    &self.$field,
                    [$least as f32, [$($most as f32,)? f32::INFINITY][0]],
                    settings!(@range $least $(to $most)? $($unit)?),
                )?;)?)*
                Ok(())
            }
        }

        settings!(@twin $Name $($Twin)? { $($field: $Type),* });
    };
    (@range $least:literal to $most:literal $($unit:literal)?) => {
        concat!("from ", $least, " to ", $most $(, " ", $unit)?)
    };
    (@range $least:literal $($unit:literal)?) => {
        concat!($least $(, " ", $unit)?, " or more")
    };
    (@twin $Name:ident $fields:tt) => {};
    (@twin $Name:ident $Twin:ident { $($field:ident: $Type:ty),* }) => {
        #[doc = concat!("A [`", stringify!($Name), "`] as plain data.")]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub(crate) struct $Twin {
            $(pub $field: <$Type as $crate::base::Stored>::Plain,)*
        }

        #[allow(dead_code, reason = "a stage may keep its settings in columns of its own")]
        impl $Twin {
            pub fn new(def: &$Name) -> Self {
                Self { $($field: $crate::base::Stored::to_plain(def.$field)),* }
            }

            pub fn get(&self) -> $Name {
                $Name { $($field: $crate::base::Stored::from_plain(self.$field)),* }
            }
        }

        impl $crate::base::Record for $Name {
            fn visit(&mut self, visitor: &mut impl $crate::base::Visitor) {
                $(visitor.field(stringify!($field), &mut self.$field);)*
            }
        }
    };
}
pub(crate) use settings;
