//! The field file: safetensors, little-endian.
//!
//! The JSON header describes every tensor for other tools. This reader needs only its length,
//! because the tensors come in a fixed order and the first says how large the rest are:
//! `header`, `sources`, `partitions`, `level` (from version 2), `checksum` (of every byte before it), then the tensors of
//! each partition that is present. Everything before the first partition is the *head*.
//! [`resaved`](super::resaved) reads a file that another tool has put in an order of its own.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use throng_runtime::{Heap, HeapVec};
use xxhash_rust::xxh3::xxh3_64;

use super::FieldError;
use super::fingerprint::Fingerprint;
use super::index::{Index, MAX_SOURCES};
use super::layout::Layout;

const VERSION: u32 = 2;
pub(super) const MAGIC: [u8; 12] = *b"throng-field";
/// How the JSON starts, in this and every later version.
const JSON_START: &str = r#"{"__metadata__":{"format":"throng-field""#;
pub(super) const MAX_JSON: u64 = 1 << 30;
const MAX_TRIANGLES: u64 = 1 << 30;
pub(super) const BAD_CHECKSUM: FieldError = FieldError::Damaged("its head fails its checksum");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 12],
    version: u32,
    sources: u32,
    partitions: u32,
    layout: Layout,
    /// Of the level's fingerprint. The header of version 1 ends before it.
    triangles: u64,
}

impl Header {
    fn len(&self) -> usize {
        if self.version == 1 { core::mem::offset_of!(Self, triangles) } else { size_of::<Self>() }
    }

    fn fingerprint_bytes(&self) -> usize {
        if self.version == 1 { 0 } else { 4 * Fingerprint::buckets(self.triangles) }
    }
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
    let header = parse_header(take(bytes, at, size_of::<Header>())?)?;
    Ok((header, at + header.len()))
}

fn parse_header(bytes: &[u8]) -> Result<Header, FieldError> {
    let mut header = Header::zeroed();
    bytemuck::bytes_of_mut(&mut header).iter_mut().zip(bytes).for_each(|(byte, &read)| *byte = read);
    if header.magic != MAGIC {
        return Err(FieldError::Damaged("its first tensor is not the header"));
    }
    if !(1..=VERSION).contains(&header.version) {
        return Err(FieldError::Version(header.version));
    }
    if header.sources as usize > MAX_SOURCES || header.partitions > header.sources {
        return Err(FieldError::Damaged("it claims too many sources or partitions"));
    }
    if header.version > 1 && header.triangles > MAX_TRIANGLES {
        return Err(FieldError::Damaged("it claims too many triangles"));
    }
    Ok(header)
}

fn read_all<T: Pod>(bytes: &[u8]) -> Result<HeapVec<T>, FieldError> {
    let items = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned);
    Ok(HeapVec::collect(items.map(Ok), &Heap::GLOBAL)?)
}

pub(super) fn read_head(bytes: &[u8]) -> Result<Head, FieldError> {
    let (header, at) = read_header(bytes)?;
    let source_bytes = header.sources as usize * size_of::<Vec3>();
    let entry_bytes = header.partitions as usize * size_of::<Entry>();
    let len = at + source_bytes + entry_bytes + header.fingerprint_bytes() + 8;
    let (checked, checksum) = take(bytes, 0, len)?.split_at(len - 8);
    if xxh3_64(checked).to_le_bytes() != checksum {
        return Err(BAD_CHECKSUM);
    }

    let (sources, rest) = checked[at..].split_at(source_bytes);
    let (entries, level) = rest.split_at(entry_bytes);
    parse_head(&header, [sources, entries, level], len)
}

/// The head that these tensors came from. Its checksum covers our own JSON, so that is written again.
pub(super) fn restore_head(tensors: [&[u8]; 5]) -> Result<Head, FieldError> {
    let [header, sources, entries, level, checksum] = tensors;
    let head = parse_head(&parse_header(header)?, [sources, entries, level], 0)?;
    let written = write_head(&head.index, &head.checksums);
    if written.ends_with(&tensors.concat()) && checksum.len() == 8 {
        Ok(Head { len: written.len(), ..head })
    } else {
        Err(BAD_CHECKSUM)
    }
}

fn parse_head(
    header: &Header,
    [sources, entries, level]: [&[u8]; 3],
    len: usize,
) -> Result<Head, FieldError> {
    if level.len() != header.fingerprint_bytes() {
        return Err(FieldError::Damaged("its `level` tensor does not match its header"));
    }
    let fingerprint =
        (header.version > 1).then_some(Fingerprint { triangles: header.triangles, sums: read_all(level)? });
    let index = Index::new(header.layout, fingerprint, &read_all::<Vec3>(sources)?)?;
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
    let header = Header {
        magic: MAGIC,
        version: if index.fingerprint.is_some() { VERSION } else { 1 },
        sources: index.sources.len() as u32,
        partitions: checksums.len() as u32,
        layout: index.layout,
        triangles: index.fingerprint.as_ref().map_or(0, |fingerprint| fingerprint.triangles),
    };
    let json = describe(&header, index, checksums);
    let mut bytes = Vec::new();
    bytes.extend((json.len() as u64).to_le_bytes());
    bytes.extend(json.bytes());
    bytes.extend(&bytemuck::bytes_of(&header)[..header.len()]);
    index.sources.iter().for_each(|source| bytes.extend(bytemuck::bytes_of(&source.position)));
    for checksum in checksums {
        let entry = Entry { present: checksum.is_some().into(), checksum: checksum.unwrap_or(0) };
        bytes.extend(bytemuck::bytes_of(&entry));
    }
    index
        .fingerprint
        .iter()
        .for_each(|fingerprint| bytes.extend(bytemuck::cast_slice::<_, u8>(&fingerprint.sums)));
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// The safetensors JSON, padded to a multiple of 8 bytes. [`restore_head`] needs it to stay the same to the byte.
fn describe(header: &Header, index: &Index, checksums: &[Option<u64>]) -> String {
    let layout = &index.layout;
    let mut json = format!(
        r#"{JSON_START},"version":"{}","kind":"{}","level_hash":"{:016x}"}}"#,
        header.version,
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
    add("header", "U8", &[header.len()]);
    add("sources", "F32", &[index.sources.len(), 3]);
    add("partitions", "U8", &[checksums.len(), size_of::<Entry>()]);
    if header.version > 1 {
        add("level", "U8", &[header.fingerprint_bytes()]);
    }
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
