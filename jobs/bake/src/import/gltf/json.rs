//! JSON as glTF asks it to be read: a whole number may be written `3.0`, and the last of a repeated key holds.
//!
//! What is not asked for is passed over without being kept, so memory follows the geometry and not the file.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Unexpected, Visitor};

use super::super::error::ImportError;
use super::super::limits::MAX_LIST_ITEMS;

/// Declares structs that are read from objects. A member is required unless it has a default, and `null` is absence.
macro_rules! objects {
    ($($(#[$attribute:meta])* $Name:ident { $($key:literal => $field:ident: $Type:ty $(= $default:expr)?,)* })*) => {$(
        $(#[$attribute])*
        pub struct $Name {
            $(pub $field: $Type,)*
        }

        impl<'de> serde::Deserialize<'de> for $Name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Members;
                impl<'de> serde::de::Visitor<'de> for Members {
                    type Value = $Name;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str("an object")
                    }

                    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<$Name, A::Error> {
                        $(let mut $field: Option<$Type> = None;)*
                        while let Some(key) = map.next_key::<String>()? {
                            match key.as_str() {
                                $($key => $field = map.next_value()?,)*
                                _ => _ = map.next_value::<serde::de::IgnoredAny>()?,
                            }
                        }
                        let missing = <A::Error as serde::de::Error>::missing_field;
                        Ok($Name { $($field: $field $(.or(Some($default)))?.ok_or_else(|| missing($key))?,)* })
                    }
                }
                deserializer.deserialize_map(Members)
            }
        }
    )*};
}
pub(super) use objects;

/// A count, an offset or an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Whole(pub u64);

impl Whole {
    pub fn index(self) -> usize {
        usize::try_from(self.0).unwrap_or(usize::MAX)
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        let real = number.as_f64().unwrap_or(f64::NAN);
        let whole = number.as_u64().or(Some(real as u64).filter(|&whole| whole as f64 == real));
        whole.map(Self).ok_or_else(|| Error::invalid_value(Unexpected::Float(real), &"a whole number from 0"))
    }
}

/// An array of no more than [`MAX_LIST_ITEMS`].
pub struct List<T>(Box<[T]>);

impl<T> List<T> {
    pub fn empty() -> Self {
        Self(Box::default())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

fn too_long() -> ImportError {
    ImportError::past_limit("items in a list", MAX_LIST_ITEMS)
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
            type Value = List<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<List<T>, A::Error> {
                let mut items = Vec::new();
                while let Some(item) = list.next_element()? {
                    if items.len() == MAX_LIST_ITEMS {
                        return Err(Error::custom(too_long()));
                    }
                    items.push(item);
                }
                Ok(List(items.into()))
            }
        }
        deserializer.deserialize_seq(Items(PhantomData))
    }
}

/// Reads a whole document. An error names the member at fault.
pub fn parse<'de, T: Deserialize<'de>>(text: &'de str) -> Result<T, ImportError> {
    let invalid = |error: &serde_json::Error| ImportError::malformed(format!("invalid JSON: {error}"));
    let mut reader = serde_json::Deserializer::from_str(text);
    let document = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let cause = error.inner().to_string();
        match error.inner().is_data() {
            true if cause.starts_with(&too_long().cause) => too_long().within(error.path()),
            true => ImportError::malformed(cause).within(error.path()),
            false => invalid(error.inner()),
        }
    })?;
    reader.end().map_err(|error| invalid(&error))?;
    Ok(document)
}
