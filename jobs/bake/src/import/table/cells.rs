//! Splits one line of a table into cells.

/// In the order in which they are tried. A comma may be a decimal mark, so it comes late. The space
/// stands for any run of white space.
pub(super) const SEPARATORS: [char; 5] = [';', '\t', '|', ',', ' '];

/// Whether the line starts with `#N/A`, `#DIV/0!`, `#NAME?` or the like in any language, or with a cell too narrow for
/// its number.
fn is_spreadsheet_error(line: &str) -> bool {
    let Some((cell, rest)) = line.split_once(SEPARATORS) else { return false };
    let is_code =
        !cell.contains(char::is_lowercase) && (cell.ends_with(['!', '?']) || cell.starts_with("#N"));
    let is_overflow = cell.len() > 2 && cell.bytes().all(|byte| byte == b'#');
    (is_code || is_overflow)
        && rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || "+-.#\"".contains(c))
}

pub(super) fn is_blank_or_comment(line: &str) -> bool {
    let content = line.trim_start_matches(|c: char| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c));
    let line = line.trim_start();
    content.is_empty() || (line.starts_with('#') && !is_spreadsheet_error(line))
}

/// Replaces `cells` with those of `line`, without their quotes and padding. Empty cells at the end are dropped.
pub(super) fn split<'a>(line: &'a str, separator: char, cells: &mut Vec<&'a str>) {
    let mut in_quotes = false;
    let ends_cell = |c: char| {
        in_quotes ^= c == '"';
        !in_quotes && (c == separator || (separator == ' ' && c.is_whitespace()))
    };
    cells.clear();
    cells.extend(line.split(ends_cell).filter(|cell| separator != ' ' || !cell.is_empty()).map(unquote));
    while cells.last() == Some(&"") {
        cells.pop();
    }
}

fn unquote(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}
