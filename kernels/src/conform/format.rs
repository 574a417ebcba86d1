//! The binary form of [`Vectors`], which docs/porting.md lays out for readers in other languages.

use alloc::string::String;
use alloc::vec::Vec;

use super::Vectors;
use super::compare::Outcome;
use super::vectors::Vector;
use crate::table::AlignedBytes;
use crate::{Argument, Case, KernelTable};

const MAGIC: [u8; 8] = *b"THRONGKV";
/// The version that [`Vectors::to_bytes`] writes.
pub const VECTORS_VERSION: u32 = 1;

/// Kernels that a release has had. A kernel whose arguments or results change takes a new name, and the old one goes here.
const RETIRED: &[&str] = &["cull", "notice", "avoid", "gather_neighbours", "nearby_points"];

/// Why bytes are not vectors for this build.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VectorsError {
    /// They are some other kind of file.
    #[error("these are not conformance vectors: they do not start with THRONGKV")]
    NotVectors,
    /// They are of another version.
    #[error("the vectors have format version {0}, but this build reads version {VECTORS_VERSION}")]
    Version(u32),
    /// They are cut short or changed.
    #[error("the vectors are cut short or damaged")]
    Damaged,
    /// They name a kernel that this build lacks, or give it other arguments.
    #[error("the vectors of kernel `{0}` do not fit any kernel of this build")]
    Kernel(String),
}

/// 64-bit FNV-1a over little-endian words, which is short to write in any language.
fn checksum(bytes: &[u8]) -> u64 {
    let words = bytes.as_chunks().0.iter().map(|&word| u64::from(u32::from_le_bytes(word)));
    words.fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ word).wrapping_mul(0x100_0000_01b3))
}

fn put_word(out: &mut Vec<u8>, word: usize) {
    out.extend_from_slice(&(word as u32).to_le_bytes());
}

fn put_blob(out: &mut Vec<u8>, bytes: &[u8]) {
    put_word(out, bytes.len());
    out.extend_from_slice(bytes);
    out.resize(out.len().next_multiple_of(4), 0);
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn word(&mut self) -> Result<u32, VectorsError> {
        let (word, rest) = self.0.split_first_chunk().ok_or(VectorsError::Damaged)?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*word))
    }

    fn blob(&mut self) -> Result<&'a [u8], VectorsError> {
        let len = self.word()? as usize;
        let blob = self.0.get(..len).ok_or(VectorsError::Damaged)?;
        self.0 = self.0.get(len.next_multiple_of(4)..).ok_or(VectorsError::Damaged)?;
        Ok(blob)
    }

    /// Takes the next call, if it is to a retired kernel.
    fn retired(&mut self) -> Result<Option<&'a [u8]>, VectorsError> {
        let mut ahead = Reader(self.0);
        let name = ahead.blob()?;
        if RETIRED.iter().all(|retired| retired.as_bytes() != name) {
            return Ok(None);
        }
        let [inputs, outputs, _count] = [ahead.word()?, ahead.word()?, ahead.word()?].map(u64::from);
        (0..1 + inputs + 2 * outputs).try_for_each(|_| ahead.blob().map(drop))?;
        Ok(self.0.split_off(..self.0.len() - ahead.0.len()))
    }

    fn vector(&mut self) -> Result<Vector, VectorsError> {
        let name = self.blob()?;
        let misfit = || VectorsError::Kernel(String::from_utf8_lossy(&name[..name.len().min(64)]).into());
        let kernel =
            KernelTable::signatures().find(|kernel| kernel.name.as_bytes() == name).ok_or_else(misfit)?;
        let inputs = self.word()? as usize;
        let outputs = self.word()? as usize;
        let count = self.word()?;
        let params = self.blob()?;
        if (inputs, outputs, params.len()) != (kernel.inputs.len(), kernel.outputs.len(), kernel.params.size)
        {
            return Err(misfit());
        }
        let mut slices = |arguments: &[Argument]| -> Result<Vec<_>, VectorsError> {
            let slice = |argument: &Argument| {
                let blob = self.blob()?;
                if blob.len().is_multiple_of(argument.size) {
                    Ok(AlignedBytes::new(blob))
                } else {
                    Err(misfit())
                }
            };
            arguments.iter().map(slice).collect()
        };
        let case = Case {
            params: AlignedBytes::new(params),
            inputs: slices(kernel.inputs)?,
            outputs: slices(kernel.outputs)?,
        };
        let outputs = slices(kernel.outputs)?.iter().map(|output| output.bytes().to_vec()).collect();
        Ok(Vector { kernel, case, expected: Outcome { count, outputs } })
    }
}

impl Vectors {
    /// The vectors as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = MAGIC.to_vec();
        put_word(&mut out, VECTORS_VERSION as usize);
        put_word(&mut out, self.len());
        for Vector { kernel, case, expected } in &self.calls {
            put_blob(&mut out, kernel.name.as_bytes());
            for word in [case.inputs.len(), case.outputs.len(), expected.count as usize] {
                put_word(&mut out, word);
            }
            for slice in [&case.params].into_iter().chain(&case.inputs).chain(&case.outputs) {
                put_blob(&mut out, slice.bytes());
            }
            expected.outputs.iter().for_each(|output| put_blob(&mut out, output));
        }
        self.retired.iter().for_each(|call| out.extend_from_slice(call));
        out.extend_from_slice(&checksum(&out).to_le_bytes());
        out
    }

    /// Reads a file. Damage is caught by a checksum; but kernels trust their arguments, so replay only files that
    /// throng wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, VectorsError> {
        let version = Reader(bytes.strip_prefix(&MAGIC).ok_or(VectorsError::NotVectors)?).word()?;
        if version != VECTORS_VERSION {
            return Err(VectorsError::Version(version));
        }
        let sound =
            bytes.split_last_chunk().filter(|(body, sum)| checksum(body) == u64::from_le_bytes(**sum));
        let mut reader =
            Reader(sound.and_then(|(body, _)| body.get(MAGIC.len() + 4..)).ok_or(VectorsError::Damaged)?);
        let mut vectors = Self::default();
        for _ in 0..reader.word()? {
            match reader.retired()? {
                Some(call) => vectors.retired.push(call.into()),
                None => vectors.calls.push(reader.vector()?),
            }
        }
        if reader.0.is_empty() { Ok(vectors) } else { Err(VectorsError::Damaged) }
    }
}
