//! The field file: safetensors, little-endian.
//!
//! The JSON header describes every tensor for other tools. This reader needs only its length,
//! because the tensors come in a fixed order and the first says how large the rest are:
//! `header`, `sources`, `partitions`, `checksum` (of every byte before it), then the tensors of
//! each partition that is present. Everything before the first partition is the *head*.
//! [`resaved`](super::resaved) reads a file that another tool has put in an order of its own.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64;

use super::FieldError;
use super::index::{Index, MAX_SOURCES};
use super::layout::Layout;

const VERSION: u32 = 1;
pub(super) const MAGIC: [u8; 12] = *b"throng-field";
/// How the JSON starts, in this and every later version.
const JSON_START: &str = r#"{"__metadata__":{"format":"throng-field""#;
pub(super) const MAX_JSON: u64 = 1 << 30;
pub(super) const BAD_CHECKSUM: FieldError = FieldError::Damaged("its head fails its checksum");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 12],
    version: u32,
    sources: u32,
    partitions: u32,
    layout: Layout,
}

/// A row of the `partitions` tensor.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    present: u64,
    checksum: u64,
}

/// What a file's head says.
pub(super) struct Head {
    pub index: Index,
    /// For each partition, its checksum if the file holds it.
    pub checksums: Vec<Option<u64>>,
    pub len: usize,
}

pub(super) fn take(bytes: &[u8], start: usize, len: usize) -> Result<&[u8], FieldError> {
    let needed = start as u64 + len as u64;
    bytes.get(start..start + len).ok_or(FieldError::Truncated { found: bytes.len() as u64, needed })
}

/// The header, and where it ends.
fn read_header(bytes: &[u8]) -> Result<(Header, usize), FieldError> {
    let json = bytes.get(8..).unwrap_or_default();
    if !json.iter().zip(JSON_START.bytes()).all(|(&found, expected)| found == expected) {
        return Err(FieldError::NotAField);
    }
    let start = take(bytes, 0, 8 + JSON_START.len())?;
    let json_len = u64::from_le_bytes(bytemuck::pod_read_unaligned(&start[..8]));
    if json_len > MAX_JSON {
        return Err(FieldError::Damaged("its header is too long"));
    }
    let at = 8 + json_len as usize;
    Ok((parse_header(take(bytes, at, size_of::<Header>())?)?, at + size_of::<Header>()))
}

fn parse_header(bytes: &[u8]) -> Result<Header, FieldError> {
    let header: Header = bytemuck::pod_read_unaligned(take(bytes, 0, size_of::<Header>())?);
    if header.magic != MAGIC {
        return Err(FieldError::Damaged("its first tensor is not the header"));
    }
    if header.version != VERSION {
        return Err(FieldError::Version(header.version));
    }
    if header.sources as usize > MAX_SOURCES || header.partitions > header.sources {
        return Err(FieldError::Damaged("it claims too many sources or partitions"));
    }
    Ok(header)
}

pub(super) fn read_head(bytes: &[u8]) -> Result<Head, FieldError> {
    let (header, at) = read_header(bytes)?;
    let source_bytes = header.sources as usize * size_of::<Vec3>();
    let entry_bytes = header.partitions as usize * size_of::<Entry>();
    let len = at + source_bytes + entry_bytes + 8;
    let (checked, checksum) = take(bytes, 0, len)?.split_at(len - 8);
    if xxh3_64(checked).to_le_bytes() != checksum {
        return Err(BAD_CHECKSUM);
    }

    let (sources, entries) = checked[at..].split_at(source_bytes);
    parse_head(&header, sources, entries, len)
}

/// The head that these tensors came from. Its checksum covers our own JSON, so that is written again.
pub(super) fn restore_head(tensors: [&[u8]; 4]) -> Result<Head, FieldError> {
    let [header, sources, entries, checksum] = tensors;
    let head = parse_head(&parse_header(header)?, sources, entries, 0)?;
    let written = write_head(&head.index, &head.checksums);
    if written.ends_with(&tensors.concat()) && checksum.len() == 8 {
        Ok(Head { len: written.len(), ..head })
    } else {
        Err(BAD_CHECKSUM)
    }
}

fn parse_head(header: &Header, sources: &[u8], entries: &[u8], len: usize) -> Result<Head, FieldError> {
    let positions: Vec<Vec3> =
        sources.chunks_exact(size_of::<Vec3>()).map(bytemuck::pod_read_unaligned).collect();
    let index = Index::new(header.layout, &positions)?;
    let partitions = header.partitions as usize;
    if index.partition_count() != partitions || entries.len() != partitions * size_of::<Entry>() {
        return Err(FieldError::Damaged("its partitions do not match its sources"));
    }
    let checksums = entries
        .chunks_exact(size_of::<Entry>())
        .map(bytemuck::pod_read_unaligned::<Entry>)
        .map(|entry| (entry.present != 0).then_some(entry.checksum))
        .collect();
    Ok(Head { index, checksums, len })
}

/// The head of a file that holds the partitions which have a checksum.
pub(super) fn write_head(index: &Index, checksums: &[Option<u64>]) -> Vec<u8> {
    let json = describe(index, checksums);
    let header = Header {
        magic: MAGIC,
        version: VERSION,
        sources: index.sources.len() as u32,
        partitions: checksums.len() as u32,
        layout: index.layout,
    };
    let mut bytes = Vec::new();
    bytes.extend((json.len() as u64).to_le_bytes());
    bytes.extend(json.bytes());
    bytes.extend(bytemuck::bytes_of(&header));
    index.sources.iter().for_each(|source| bytes.extend(bytemuck::bytes_of(&source.position)));
    for checksum in checksums {
        let entry = Entry { present: checksum.is_some().into(), checksum: checksum.unwrap_or(0) };
        bytes.extend(bytemuck::bytes_of(&entry));
    }
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// The safetensors JSON, padded to a multiple of 8 bytes. [`restore_head`] needs it to stay the same to the byte.
fn describe(index: &Index, checksums: &[Option<u64>]) -> String {
    let layout = &index.layout;
    let mut json = format!(
        r#"{JSON_START},"version":"{VERSION}","kind":"{}","level_hash":"{:016x}"}}"#,
        layout.kind(),
        layout.level_hash
    );
    let mut offset = 0;
    let mut add = |name: &str, dtype: &str, shape: &[usize]| {
        let element = if dtype == "F32" { 4 } else { 1 };
        let end = offset + shape.iter().map(|&side| side as u64).product::<u64>() * element;
        json +=
            &format!(r#","{name}":{{"dtype":"{dtype}","shape":{shape:?},"data_offsets":[{offset},{end}]}}"#);
        offset = end;
    };
    add("header", "U8", &[size_of::<Header>()]);
    add("sources", "F32", &[index.sources.len(), 3]);
    add("partitions", "U8", &[checksums.len(), size_of::<Entry>()]);
    add("checksum", "U8", &[8]);
    for partition in (0..checksums.len()).filter(|&p| checksums[p].is_some()) {
        for tensor in layout.tensors(index.positions(partition).len()) {
            add(&format!("{partition}.{}", tensor.name), tensor.dtype, &tensor.shape);
        }
    }
    json.push('}');
    while !json.len().is_multiple_of(8) {
        json.push(' ');
    }
    json
}
