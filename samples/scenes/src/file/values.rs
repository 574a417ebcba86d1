//! Typed access to a scene file's TOML, with errors that name the line and the key.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use glam::Vec3;
use throng::MAX_COORDINATE;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::parts::Part;
use crate::error::{SceneError, suggest};

/// A scene file's name and text.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl File<'_> {
    pub fn error(&self, offset: usize, cause: String) -> SceneError {
        let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        SceneError::File { file: self.path.to_owned(), line, cause }
    }
}

/// A part of the file, and its text.
pub(super) struct Source<'a> {
    file: File<'a>,
    part: &'a Part,
    text: String,
}

impl<'a> Source<'a> {
    pub fn new(file: File<'a>, part: &'a Part) -> Self {
        Self { file, part, text: part.text(file.text) }
    }

    fn error(&self, offset: usize, cause: String) -> SceneError {
        self.file.error(self.part.in_file(offset), cause)
    }

    /// The whole part, as a table.
    pub fn parse(&self) -> Result<Spanned<DeValue<'_>>, SceneError> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let start =
                self.text.bytes().take(offset).rposition(|byte| byte == b'\n').map_or(0, |end| end + 1);
            let line: String = self.text[start..].chars().take_while(|&c| c != '\n').take(80).collect();
            self.error(
                offset,
                format!("{} in `{}`{}", error.message(), printable(line.trim()), syntax_hint(&line)),
            )
        })?;
        Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }
}

fn syntax_hint(line: &str) -> &'static str {
    let decimal_comma =
        |three: &[u8]| three[0].is_ascii_digit() && three[1] == b',' && three[2].is_ascii_digit();
    if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes"
    } else if line.contains('\u{A0}') {
        "; replace the no-break space with a plain one"
    } else if line.contains('\\') {
        "; write a path with `/`, or in single quotes"
    } else if line.contains(';') || (!line.contains('[') && line.as_bytes().windows(3).any(decimal_comma)) {
        "; write numbers with a decimal point, and commas between them"
    } else {
        ""
    }
}

fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    source: &'a Source<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub fn root(source: &'a Source<'a>, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { source, key: "", value }
    }

    pub fn error(&self, cause: impl Display) -> SceneError {
        self.source.error(self.value.span().start, format!("`{}`: {cause}", printable(self.key)))
    }

    pub fn expected(&self, what: impl Display) -> SceneError {
        let written = self.source.text.get(self.value.span()).unwrap_or_default();
        let written: String = written.chars().take_while(|&c| c != '\n').take(60).collect();
        self.error(format_args!("expected {what}, found `{}`", printable(&written)))
    }

    /// Points the world's refusal at the key that it names, or else at the nearest table round it.
    pub fn refused(&self, error: throng::Error) -> SceneError {
        let throng::Error::InvalidValue { field, value, expected, .. } = error else {
            return self.error(error);
        };
        let blamed = field.split('.').fold(*self, |outer, key| {
            // In a list of tables, prefer the one that has the refused value.
            let tables = outer.list("").unwrap_or_else(|_| vec![outer]);
            let found = tables.iter().filter_map(|table| table.get(key));
            found
                .max_by_key(|it| it.real().map(|real| (real as f32).to_bits()) == Some(value.to_bits()))
                .unwrap_or(outer)
        });
        let subject = if field.ends_with(blamed.key) { "it".to_owned() } else { format!("`{field}`") };
        blamed.error(format_args!("{subject} is {value}, but must be {expected}"))
    }

    pub fn toml(&self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    /// `None` too if this is not a table.
    pub fn get(&self, key: &str) -> Option<Self> {
        let (key, value) = self.toml().as_table()?.get_key_value(key)?;
        Some(Self { key: key.get_ref(), value, ..*self })
    }

    /// A table's values, in the file's order.
    pub fn entries(&self) -> Result<Vec<Self>, SceneError> {
        let table = self.toml().as_table().ok_or_else(|| self.expected("a table"))?;
        let mut entries: Vec<Self> =
            table.iter().map(|(key, value)| Self { key: key.get_ref(), value, ..*self }).collect();
        entries.sort_by_key(|entry| entry.value.span().start);
        Ok(entries)
    }

    /// A table that has no keys but `known`.
    pub fn table(&self, known: &[&str]) -> Result<Self, SceneError> {
        let entries = self.entries()?;
        let Some(unknown) = entries.iter().find(|entry| !known.contains(&entry.key)) else {
            return Ok(*self);
        };
        let place =
            if self.key.is_empty() { String::new() } else { format!(" in `{}`", printable(self.key)) };
        let hint = suggest(unknown.key, known.iter().copied());
        let cause = format!("unknown key `{}`{place}; {hint}", printable(unknown.key));
        Err(self.source.error(unknown.value.span().start, cause))
    }

    /// Each `[[key]]` table.
    pub fn tables(&self, key: &str, known: &[&str]) -> Result<Vec<Self>, SceneError> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        value.list(format_args!("tables headed `[[{key}]]`"))?.iter().map(|item| item.table(known)).collect()
    }

    /// An array's items. `what` describes the array.
    pub fn list(&self, what: impl Display) -> Result<Vec<Self>, SceneError> {
        let items = self.toml().as_array().ok_or_else(|| self.expected(what))?;
        Ok(items.iter().map(|value| Self { value, ..*self }).collect())
    }

    pub fn text(&self) -> Result<&'a str, SceneError> {
        self.toml().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn flag(&self) -> Option<bool> {
        self.toml().as_bool()
    }

    pub fn real(&self) -> Option<f64> {
        match self.toml() {
            DeValue::Integer(whole) => {
                i128::from_str_radix(whole.as_str(), whole.radix()).ok().map(|whole| whole as f64)
            }
            DeValue::Float(real) => real.as_str().parse().ok(),
            _ => None,
        }
    }

    pub fn number(&self, range: RangeInclusive<f32>) -> Result<f32, SceneError> {
        let number = self.real().map(|real| real as f32).filter(|number| range.contains(number));
        number
            .ok_or_else(|| self.expected(format_args!("a number from {} to {}", range.start(), range.end())))
    }

    pub fn whole(&self, range: RangeInclusive<u64>) -> Result<u64, SceneError> {
        let whole = match self.toml() {
            DeValue::Integer(whole) => u64::from_str_radix(whole.as_str(), whole.radix()).ok(),
            _ => self.real().filter(|&real| real as u32 as f64 == real).map(|real| real as u64),
        };
        let whole = whole.filter(|whole| range.contains(whole));
        whole.ok_or_else(|| {
            self.expected(format_args!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn point(&self) -> Result<Vec3, SceneError> {
        const POINT: &str = "three numbers, `[x, y, z]`";
        let [x, y, z] = self.list(POINT)?.try_into().map_err(|_| self.expected(POINT))?;
        let coordinate = |value: Self| value.number(-MAX_COORDINATE..=MAX_COORDINATE);
        Ok(Vec3::new(coordinate(x)?, coordinate(y)?, coordinate(z)?))
    }
}
