//! A field file that a safetensors library has loaded and saved again: the same tensors in any order, with or without
//! the metadata. They are found by name.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use hifijson::str::LexAlloc;
use hifijson::token::Lex;
use hifijson::value::{Value, parse_bounded};
use hifijson::{Expect, SliceLexer};

use super::FieldError;
use super::file::{BAD_CHECKSUM, Head, MAGIC, MAX_JSON, restore_head, take};
use super::index::Index;

/// A tensor's entry holds lists of numbers.
const ENTRY_DEPTH: usize = 3;

pub(super) struct Resaved<'a> {
    bytes: &'a [u8],
    /// Where the tensors start.
    data: u64,
    offsets: BTreeMap<Cow<'a, str>, [u64; 2]>,
}

impl<'a> Resaved<'a> {
    /// For a file whose head gave `error`, which stands unless the JSON names a field's tensors. It reads only the JSON.
    pub fn explaining(error: FieldError, bytes: &'a [u8]) -> Result<Self, FieldError> {
        let Some((&len, [b'{', ..])) = bytes.split_first_chunk() else { return Err(error) };
        let len = u64::from_le_bytes(len);
        if len > MAX_JSON || matches!(error, FieldError::Truncated { .. } | FieldError::OutOfMemory(_)) {
            return Err(error);
        }
        let offsets = data_offsets(take(bytes, 8, len as usize)?).unwrap_or_default();
        let is_field = ["header", "partitions", "checksum"].iter().all(|&name| offsets.contains_key(name));
        if is_field { Ok(Self { bytes, data: 8 + len, offsets }) } else { Err(error) }
    }

    pub fn is_reordered(&self) -> bool {
        self.offsets["header"][0] != 0
    }

    fn tensor(&self, name: &str) -> Result<&'a [u8], FieldError> {
        let offsets = self.offsets.get(name).ok_or(FieldError::Damaged("one of its tensors is missing"))?;
        let [start, needed] = offsets.map(|offset| offset.saturating_add(self.data));
        let found = self.bytes.len() as u64;
        if needed > found {
            return Err(FieldError::Truncated { found, needed });
        }
        Ok(&self.bytes[start.min(needed) as usize..needed as usize])
    }

    pub fn head(&self) -> Result<Head, FieldError> {
        let [header, sources, partitions, checksum] =
            ["header", "sources", "partitions", "checksum"].map(|name| self.tensor(name));
        if !header.clone()?.starts_with(&MAGIC) {
            return Err(FieldError::NotAField);
        }
        let level = if self.offsets.contains_key("level") { self.tensor("level")? } else { &[] };
        let head = restore_head([header?, sources?, partitions?, level, checksum?])?;
        // With every byte of the head in its place, this is our own file, and it is the JSON that has changed.
        if !self.is_reordered() && self.offsets["checksum"][1].saturating_add(self.data) == head.len as u64 {
            return Err(BAD_CHECKSUM);
        }
        Ok(head)
    }

    /// A partition's tensors, joined in our own order.
    pub fn partition(&self, index: &Index, partition: usize) -> Result<Vec<u8>, FieldError> {
        let tensors = index.layout.tensors(index.positions(partition).len());
        let parts = tensors.iter().map(|tensor| self.tensor(&format!("{partition}.{}", tensor.name)));
        Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

fn data_offsets(json: &[u8]) -> Result<BTreeMap<Cow<'_, str>, [u64; 2]>, hifijson::Error> {
    let mut offsets = BTreeMap::new();
    SliceLexer::new(json).discarded().seq(b'}', SliceLexer::ws_peek, |next, lexer| {
        lexer.expect(|_| Some(next), b'"').ok_or(Expect::String)?;
        let name = lexer.str_string()?;
        lexer.expect(SliceLexer::ws_peek, b':').ok_or(Expect::Colon)?;
        let entry = parse_bounded(ENTRY_DEPTH, lexer.ws_peek().ok_or(Expect::Value)?, lexer)?;
        offsets.extend(offsets_of(&entry).map(|found| (name, found)));
        Ok::<_, hifijson::Error>(())
    })?;
    Ok(offsets)
}

fn offsets_of(entry: &Value<&str, Cow<'_, str>>) -> Option<[u64; 2]> {
    let Value::Object(members) = entry else { return None };
    let (_, Value::Array(pair)) = members.iter().find(|(key, _)| key == "data_offsets")? else { return None };
    let [Value::Number((start, _)), Value::Number((end, _))] = pair[..] else { return None };
    Some([start.parse().ok()?, end.parse().ok()?])
}
