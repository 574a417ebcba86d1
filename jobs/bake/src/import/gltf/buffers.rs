//! Fetches a glTF buffer: from the GLB chunk, a data URI, or a file beside or below the document.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::super::error::{ImportError, ImportErrorKind, quoted};
use super::super::limits::MAX_FILE_BYTES;
use super::super::text::read_file;

pub(super) struct BufferSource<'a> {
    embedded: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    /// Bytes that may still be read from files.
    allowance: u64,
    pub files_read: Vec<PathBuf>,
}

impl<'a> BufferSource<'a> {
    pub fn new(embedded: Option<&'a [u8]>, folder: Option<&'a Path>) -> Self {
        Self { embedded, folder, allowance: MAX_FILE_BYTES, files_read: Vec::new() }
    }

    pub fn has_embedded(&self) -> bool {
        self.embedded.is_some()
    }

    pub fn fetch(&mut self, uri: Option<&str>) -> Result<Cow<'a, [u8]>, ImportError> {
        let Some(uri) = uri else {
            return self
                .embedded
                .map(Cow::Borrowed)
                .ok_or_else(|| ImportError::malformed("no uri, and no GLB chunk"));
        };
        let bytes = match uri.split_once(':') {
            Some((scheme, data)) if scheme.eq_ignore_ascii_case("data") => decode_data(data),
            _ => self.read_beside(uri),
        };
        bytes.map(Cow::Owned).map_err(|error| ImportError { file: None, ..error }.within(quoted(uri)))
    }

    fn read_beside(&mut self, uri: &str) -> Result<Vec<u8>, ImportError> {
        let outside = || ImportError::unsupported("a buffer must be a file beside the glTF file or below it");
        let name = percent_decode(uri).replace('\\', "/");
        let stays_below = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if name.contains(':') || !Path::new(&name).components().all(stays_below) {
            return Err(outside());
        }
        let folder = self.folder.ok_or_else(|| ImportError::unsupported("there is no folder to look in"))?;
        let resolve = |path: &Path| {
            let cause = |error| ImportError::new(ImportErrorKind::Io, format!("cannot be read: {error}"));
            Path::new(".").join(path).canonicalize().map_err(cause)
        };
        // Resolved, so that a link cannot lead outside.
        let path = resolve(&folder.join(name))?;
        let folder = resolve(folder)?;
        if !path.starts_with(folder) || !path.is_file() {
            return Err(outside());
        }
        let bytes = read_file(&path, self.allowance)?;
        self.allowance -= bytes.len() as u64;
        self.files_read.push(path);
        Ok(bytes)
    }
}

fn decode_data(data: &str) -> Result<Vec<u8>, ImportError> {
    let (_, digits) = data
        .split_once(',')
        .filter(|(kind, _)| kind.to_ascii_lowercase().ends_with(";base64"))
        .ok_or_else(|| ImportError::unsupported("a data URI must be base64"))?;
    let digits =
        if digits.contains('%') { Cow::Owned(percent_decode(digits)) } else { Cow::Borrowed(digits) };
    STANDARD_NO_PAD
        .decode(digits.trim_end_matches('='))
        .map_err(|error| ImportError::malformed(format!("invalid base64: {error}")))
}

/// A `%` that no two hex digits follow stands for itself, since some exporters do not encode names.
fn percent_decode(uri: &str) -> String {
    let mut pieces = uri.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let code = piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'%'));
        bytes.extend(&piece.as_bytes()[if code.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
