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

/// Decodes UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, or else Windows-1252.
/// Every line of the result ends in `\n` alone. A binary file is refused.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, ImportError> {
    refuse_known_containers(bytes)?;
    let text = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [1..=255, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes)?.into(),
        [0, 0, 0xFE, 0xFF, ..] | [0, 0, 0, 1..=255, ..] => utf32(bytes, u32::from_be_bytes)?.into(),
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes)?.into(),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes)?.into(),
        [0xEF, 0xBB, 0xBF, rest @ ..] => eight_bit(rest),
        _ => eight_bit(bytes),
    };
    let text = tidy(text);
    match text.find('\0') {
        None => Ok(text),
        Some(at) => Err(ImportError::malformed("a NUL byte: this is a binary or damaged file, not text")
            .at_line(text[..at].matches('\n').count() + 1)),
    }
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

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, ImportError> {
    let (units, rest) = bytes.as_chunks();
    let text = char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<String, _>>();
    text.ok().filter(|_| rest.is_empty()).ok_or_else(|| broken("UTF-16"))
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, ImportError> {
    let (units, rest) = bytes.as_chunks();
    let text: Option<String> = units.iter().map(|&bytes| char::from_u32(unit(bytes))).collect();
    text.filter(|_| rest.is_empty()).ok_or_else(|| broken("UTF-32"))
}

fn broken(encoding: &str) -> ImportError {
    ImportError::malformed(format!("the file starts as {encoding} text, but is binary, cut short or damaged"))
}

fn eight_bit(bytes: &[u8]) -> Cow<'_, str> {
    // Windows-1252 differs from Latin-1 only in 0x80..0xA0.
    const HIGH: [char; 32] = [
        '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8D}', 'Ž', '\u{8F}',
        '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9D}', 'ž', 'Ÿ',
    ];
    let windows_1252 = |&byte: &u8| match byte {
        0x80..0xA0 => HIGH[usize::from(byte - 0x80)],
        _ => char::from(byte),
    };
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(windows_1252).collect(), Cow::Borrowed)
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
