//! Splits one line of a table into cells.

/// In the order in which they are tried. A comma may be a decimal mark, so it comes late. The space
/// stands for any run of white space.
pub(super) const SEPARATORS: [char; 5] = [';', '\t', '|', ',', ' '];

pub(super) fn is_blank_or_comment(line: &str) -> bool {
    let content = line.trim_start_matches(|c: char| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c));
    content.is_empty() || line.trim_start().starts_with('#')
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
