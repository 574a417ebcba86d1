//! Turns the bytes of a text file into a string, whichever editor or spreadsheet saved them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::error::{ImportError, ImportErrorKind};

/// Reads a whole file, or a pipe, of at most `max_bytes`.
pub fn read_file(path: &Path, max_bytes: u64) -> Result<Vec<u8>, ImportError> {
    let read = || -> io::Result<Option<Vec<u8>>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > max_bytes {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
        Ok((bytes.len() as u64 <= max_bytes).then_some(bytes))
    };
    match read() {
        Ok(Some(bytes)) => Ok(bytes),
        Ok(None) => Err(ImportError::past_limit("bytes", max_bytes as usize)),
        Err(error) => Err(ImportError::new(ImportErrorKind::Io, format!("cannot be read: {error}"))),
    }
    .map_err(|error| error.in_file(path))
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Any other byte becomes U+FFFD, which is harmless in a
/// comment or a name. Every line of the result ends in `\n` alone. A binary file is refused.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, ImportError> {
    refuse_known_containers(bytes)?;
    let text = tidy(encoding_rs::UTF_8.decode(bytes).0);
    let Some(at) = text.find('\0') else { return Ok(text) };
    let cause = "a NUL byte: the file is binary, UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8";
    Err(ImportError::malformed(cause).at_line(text[..at].matches('\n').count() + 1))
}

fn refuse_known_containers(bytes: &[u8]) -> Result<(), ImportError> {
    const KNOWN: [(&[u8], &str); 4] = [
        (b"PK\x03\x04", "a zip archive or a spreadsheet workbook; unpack it, or save the sheet as CSV"),
        (b"\xD0\xCF\x11\xE0", "a binary spreadsheet; save the sheet as CSV"),
        (b"\x1F\x8B", "compressed with gzip; unpack it first"),
        (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to get the file itself"),
    ];
    match KNOWN.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        Some((_, what)) => Err(ImportError::unsupported(format!("the file is {what}"))),
        None => Ok(()),
    }
}

/// Unifies line ends. Drops byte-order marks, which joined files have in the middle too, and DOS's end mark.
fn tidy(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains('\r') && !text.contains('\u{FEFF}') && !text.ends_with('\x1A') {
        return text;
    }
    let mut tidied = String::with_capacity(text.len());
    for line in text.trim_end_matches('\x1A').split_inclusive('\n') {
        let (line, end) =
            line.strip_suffix('\n').map_or((line, ""), |line| (line.trim_end_matches('\r'), "\n"));
        tidied.extend(line.chars().filter(|&c| c != '\u{FEFF}').map(|c| if c == '\r' { '\n' } else { c }));
        tidied.push_str(end);
    }
    tidied.into()
}
