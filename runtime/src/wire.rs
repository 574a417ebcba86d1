//! The envelope of every saved format: magic, version, little-endian body, checksum.
//!
//! | bytes | content |
//! |---|---|
//! | 8 | magic, which names the format |
//! | 4 | version |
//! | n | body |
//! | 8 | XXH3-64 of all that precedes it |

use alloc::vec::Vec;

use xxhash_rust::xxh3::xxh3_64;

const _: () = assert!(cfg!(target_endian = "little"), "buffers are hashed and saved as little-endian bytes");

/// Why saved bytes were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The bytes are of some other format.
    #[error("not a {0}: the first 8 bytes are wrong")]
    WrongMagic(&'static str),
    /// A later release wrote them.
    #[error("{format} version {found} is not supported; this release reads up to version {newest}")]
    Version {
        /// The format's name.
        format: &'static str,
        /// The version in the bytes.
        found: u32,
        /// The newest version that this release reads.
        newest: u32,
    },
    /// They are cut short, or changed since they were written.
    #[error("the {0} is truncated or damaged")]
    Damaged(&'static str),
}

/// Names a saved format.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What error messages call it.
    pub name: &'static str,
    /// The first bytes of every file.
    pub magic: [u8; 8],
    /// The version that is written. Versions start at 1.
    pub version: u32,
}

/// Builds a file in the envelope.
pub struct Writer(Vec<u8>);

impl Writer {
    /// Starts a file.
    pub fn new(format: &Format) -> Self {
        let mut writer = Self(format.magic.to_vec());
        writer.u32(format.version);
        writer
    }

    /// Appends 4 bytes.
    pub fn u32(&mut self, value: u32) {
        self.0.extend_from_slice(&value.to_le_bytes());
    }

    /// Appends 8 bytes.
    pub fn u64(&mut self, value: u64) {
        self.0.extend_from_slice(&value.to_le_bytes());
    }

    /// Appends a 64-bit length and the bytes.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.u64(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    /// Appends a 64-bit count and each item.
    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.u64(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }

    /// Appends the checksum and returns the file.
    pub fn finish(mut self) -> Vec<u8> {
        self.u64(xxh3_64(&self.0));
        self.0
    }
}

/// Reads the body of a file whose envelope has been checked.
pub struct Reader<'a> {
    rest: &'a [u8],
    name: &'static str,
    version: u32,
}

impl<'a> Reader<'a> {
    /// Checks magic, checksum and version.
    pub fn open(format: &Format, bytes: &'a [u8]) -> Result<Self, FormatError> {
        let name = format.name;
        if !format.magic.starts_with(&bytes[..bytes.len().min(8)]) {
            return Err(FormatError::WrongMagic(name));
        }
        let (covered, checksum) = bytes.split_last_chunk::<8>().ok_or(FormatError::Damaged(name))?;
        if xxh3_64(covered) != u64::from_le_bytes(*checksum) {
            return Err(FormatError::Damaged(name));
        }
        let mut reader = Self { rest: covered, name, version: 0 };
        reader.array::<8>()?;
        let found = reader.u32()?;
        if !(1..=format.version).contains(&found) {
            return Err(FormatError::Version { format: name, found, newest: format.version });
        }
        Ok(Self { version: found, ..reader })
    }

    /// The version that wrote the file.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The error for a body that makes no sense.
    pub fn damaged(&self) -> FormatError {
        FormatError::Damaged(self.name)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], FormatError> {
        let (head, rest) = self.rest.split_first_chunk().ok_or(self.damaged())?;
        self.rest = rest;
        Ok(*head)
    }

    /// Reads 4 bytes.
    pub fn u32(&mut self) -> Result<u32, FormatError> {
        self.array().map(u32::from_le_bytes)
    }

    /// Reads 8 bytes.
    pub fn u64(&mut self) -> Result<u64, FormatError> {
        self.array().map(u64::from_le_bytes)
    }

    /// A length or count, which cannot exceed the bytes that are left.
    fn length(&mut self) -> Result<usize, FormatError> {
        usize::try_from(self.u64()?).ok().filter(|&length| length <= self.rest.len()).ok_or(self.damaged())
    }

    /// Reads what [`Writer::bytes`] wrote.
    pub fn bytes(&mut self) -> Result<&'a [u8], FormatError> {
        let length = self.length()?;
        let (head, rest) = self.rest.split_at(length);
        self.rest = rest;
        Ok(head)
    }

    /// Reads UTF-8 that [`Writer::bytes`] wrote.
    pub fn text(&mut self) -> Result<&'a str, FormatError> {
        core::str::from_utf8(self.bytes()?).map_err(|_| self.damaged())
    }

    /// Reads what [`Writer::list`] wrote.
    pub fn list<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<T, FormatError>,
    ) -> Result<Vec<T>, FormatError> {
        (0..self.length()?).map(|_| read(self)).collect()
    }

    /// Checks that nothing is left over.
    pub fn finish(self) -> Result<(), FormatError> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.damaged()) }
    }
}
