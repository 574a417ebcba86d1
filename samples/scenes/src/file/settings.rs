//! Reads any of the library's settings from a [`Value`], through serde.

use std::fmt::Display;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use toml::de::DeValue;

use super::values::Value;
use crate::error::{SceneError, suggest};

type Names = &'static [&'static str];

#[derive(Debug, thiserror::Error)]
pub(super) enum ReadError {
    #[error(transparent)]
    Located(#[from] SceneError),
    #[error("{0}")]
    Custom(String),
    /// A name that is none of these.
    #[error("`{}` is unknown; {}", .0.escape_debug(), suggest(.0, .1.iter().copied()))]
    Unknown(String, Names),
}

impl de::Error for ReadError {
    fn custom<T: Display>(cause: T) -> Self {
        Self::Custom(cause.to_string())
    }

    fn unknown_field(name: &str, known: Names) -> Self {
        Self::Unknown(name.to_owned(), known)
    }

    fn unknown_variant(name: &str, known: Names) -> Self {
        Self::Unknown(name.to_owned(), known)
    }
}

/// A struct's fields or an enum's variants, which it lists when it refuses an empty name.
pub(super) fn keys<T: DeserializeOwned>() -> Names {
    match T::deserialize(MapAccessDeserializer::new(MapDeserializer::new([("", ())].into_iter()))) {
        Err(ReadError::Unknown(_, known)) => known,
        _ => unreachable!("settings deny unknown fields"),
    }
}

impl<'a> Value<'a> {
    pub fn read<T: DeserializeOwned>(self) -> Result<T, SceneError> {
        T::deserialize(self).map_err(|error| self.locate(error))
    }

    /// Reads a `T` from the keys that it has, in a table that holds others too.
    pub fn pick<T: DeserializeOwned>(self) -> Result<T, SceneError> {
        let entries = keys::<T>().iter().filter_map(|key| self.get(key));
        T::deserialize(MapAccessDeserializer::new(map(entries))).map_err(|error| self.locate(error))
    }

    fn locate(self, error: ReadError) -> SceneError {
        if let ReadError::Located(error) = error { error } else { self.error(error) }
    }
}

fn map<'a>(entries: impl IntoIterator<Item = Value<'a>>) -> impl de::MapAccess<'a, Error = ReadError> {
    MapDeserializer::new(entries.into_iter().map(|entry| (entry.key, entry)))
}

impl<'a> IntoDeserializer<'a, ReadError> for Value<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Each line is a method, and how it hands the value to the visitor.
macro_rules! methods {
    ($value:ident, $visitor:ident; $($method:ident($($name:tt: $Type:ty),*) => $visit:expr;)*) => {$(
        fn $method<V: Visitor<'a>>(self, $($name: $Type,)* $visitor: V) -> Result<V::Value, ReadError> {
            let $value = self;
            $visit.map_err(|error| self.locate(error).into())
        }
    )*};
}

impl<'a> Deserializer<'a> for Value<'a> {
    type Error = ReadError;

    methods! { value, visitor;
        deserialize_bool() => visitor.visit_bool(value.flag().ok_or_else(|| value.expected("true or false"))?);
        deserialize_u8() => visitor.visit_u64(value.whole(0..=u8::MAX.into())?);
        deserialize_u16() => visitor.visit_u64(value.whole(0..=u16::MAX.into())?);
        deserialize_u32() => visitor.visit_u64(value.whole(0..=u32::MAX.into())?);
        deserialize_u64() => visitor.visit_u64(value.whole(0..=u64::MAX)?);
        deserialize_f32() => visitor.visit_f64(value.real().ok_or_else(|| value.expected("a number"))?);
        deserialize_option() => visitor.visit_some(value);
        deserialize_newtype_struct(_: &str) => visitor.visit_newtype_struct(value);
        deserialize_seq() => SeqDeserializer::new(value.list("a list")?.into_iter()).deserialize_any(visitor);
        deserialize_struct(_: &str, fields: Names) => visitor.visit_map(map(value.table(fields)?.entries()?));
        deserialize_enum(_: &str, variants: Names) => match value.toml() {
            DeValue::Table(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(map(value.table(variants)?.entries()?)))
            }
            _ => visitor.visit_enum(value.text()?.into_deserializer()),
        };
        deserialize_any() => match (value.toml(), value.real()) {
            (_, Some(real)) if real as i64 as f64 == real => visitor.visit_i64(real as i64),
            (_, Some(real)) => visitor.visit_f64(real),
            (DeValue::Boolean(flag), _) => visitor.visit_bool(*flag),
            (DeValue::Array(_), _) => value.deserialize_seq(visitor),
            (DeValue::Table(_), _) => visitor.visit_map(map(value.entries()?)),
            _ => visitor.visit_str(value.text()?),
        };
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct map identifier
        ignored_any
    }
}
