//! CSV tables of points and segments, as scripts and spreadsheets write them.

use std::array::from_fn;

use csv::{ReaderBuilder, StringRecord};

use super::error::{ImportError, ImportErrorKind, quoted};
use super::limits::MAX_TITLE_ROWS;
use super::number::{self, NumberReader, coordinate};
use super::text::decode_text;

/// The rows of a table with `N` coordinates in each.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rows<const N: usize> {
    /// Finite coordinates, in the file's order.
    pub rows: Vec<[f32; N]>,
    /// What was assumed, for a person to read.
    pub warnings: Vec<String>,
}

/// Reads segments (`ax,ay,az,bx,by,bz`) from memory.
///
/// ```
/// let pairs = throng_bake::import::parse_pairs(b"ax;ay;az;bx;by;bz\r\n0;1,6;0;10;1,6;0\r\n")?;
/// assert_eq!(pairs.rows, [[0.0, 1.6, 0.0, 10.0, 1.6, 0.0]]);
/// # Ok::<(), throng_bake::import::ImportError>(())
/// ```
pub fn parse_pairs(bytes: &[u8]) -> Result<Rows<6>, ImportError> {
    const HEADERS: &[[&str; 6]] = &[
        ["ax", "ay", "az", "bx", "by", "bz"],
        ["xa", "ya", "za", "xb", "yb", "zb"],
        ["x1", "y1", "z1", "x2", "y2", "z2"],
        ["x0", "y0", "z0", "x1", "y1", "z1"],
        ["fromx", "fromy", "fromz", "tox", "toy", "toz"],
        ["startx", "starty", "startz", "endx", "endy", "endz"],
    ];
    parse(bytes, HEADERS)
}

/// Reads points (`x,y,z`) from memory.
pub fn parse_sources(bytes: &[u8]) -> Result<Rows<3>, ImportError> {
    parse(bytes, &[["x", "y", "z"], ["posx", "posy", "posz"]])
}

/// `headers` are spelled as [`plain_name`] gives them. The first is the documented one.
fn parse<const N: usize>(bytes: &[u8], headers: &[[&str; N]]) -> Result<Rows<N>, ImportError> {
    let text = decode_text(bytes)?;
    let names = headers[0];
    let expected = names.join(",");
    let separator = separator(&text, headers.as_flattened());
    let mut records = records(&text, separator);
    let top: Vec<Record> = records.by_ref().take(MAX_TITLE_ROWS + 1).collect::<Result<_, _>>()?;
    let mut table = Rows::default();
    let Some(last) = top.last() else { return Ok(table) };

    let header = (0..top.len()).find_map(|at| Some((at, top[at].places(headers)?)));
    let (start, places, width) = if let Some((at, places)) = header {
        top[at].check_names(&places, None)?;
        if let Some(row) = top[..at].iter().find(|title| title.count(is_number) >= N) {
            return Err(ImportError::malformed("a row stands above the header").at_line(row.line));
        }
        (at, places, top[at].cells.len())
    } else {
        let at = top.iter().position(|record| record.is_row(separator)).ok_or_else(|| {
            let cause = format!("{} is neither a row of numbers nor the header {expected}", last.shown());
            ImportError::malformed(cause).at_line(last.line)
        })?;
        // A sheet's table may start to the right of its first column.
        let margin = top[at].cells.iter().take_while(|cell| cell.is_empty()).count();
        let margin = margin.min(top[at].cells.len().saturating_sub(N));
        let places = from_fn(|column| margin + column);
        if let Some(above) = top[..at].last() {
            if above.cells.len() == margin + N {
                above.check_names(&places, Some(&names))?;
            }
            let warning = format!("skipped {}, and took the columns as {expected}", above.shown());
            table.warnings.push(format!("line {}: {warning}", above.line));
        }
        (at, places, margin + N)
    };

    let header = header.map(|(at, _)| top[at].cells.clone());
    let mut numbers = NumberReader::default();
    for record in top.into_iter().skip(start).map(Ok).chain(records) {
        let Record { line, cells } = record?;
        // Files that were joined repeat their header.
        if header.as_ref() == Some(&cells) {
            continue;
        }
        let found = cells.len();
        if found > width || places.iter().any(|&place| place >= found) {
            let mut cause = format!("the row has {found} cells where {width} were expected ({expected})");
            if found > width && separator == b',' {
                cause += "; name the columns in a header, \
                    and if commas are decimal marks, put semicolons between cells";
            }
            return Err(ImportError::malformed(cause).at_line(line));
        }
        let mut row = [0.0; N];
        for (column, value) in row.iter_mut().enumerate() {
            let read = match &cells[places[column]] {
                "" => Err(ImportError::malformed("the cell is empty")),
                cell => numbers.read(cell, line).and_then(coordinate),
            };
            *value = read.map_err(|error| error.within(format!("column {}", names[column])).at_line(line))?;
        }
        table.rows.push(row);
    }
    numbers.finish(separator == b';')?;
    Ok(table)
}

/// The one that yields the most numbers and column names at the top of the file. The last wins a tie.
fn separator(text: &str, names: &[&str]) -> u8 {
    let text = &text[..text.floor_char_boundary(1 << 20)];
    let known = |cell: &str| is_number(cell) || names.contains(&plain_name(cell).as_str());
    let score = |&separator: &u8| -> usize {
        records(text, separator).take(2 * MAX_TITLE_ROWS).flatten().map(|record| record.count(known)).sum()
    };
    b" |\t;,".iter().copied().max_by_key(score).unwrap_or(b',')
}

/// The records that are neither blank nor comments.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Result<Record, ImportError>> {
    let reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    reader.into_records().filter_map(move |raw| {
        let raw = raw.expect("flexible records of a string cannot fail");
        let position = raw.position().expect("the reader sets it");
        // The position lies before any empty lines.
        let rest = &text[position.byte() as usize..];
        let line = position.line() as usize + rest.bytes().take_while(|&byte| byte == b'\n').count();
        // A stray quote would swallow the rows below it.
        if raw.as_slice().contains('\n') {
            return Some(Err(ImportError::malformed("a quote is not closed on its line").at_line(line)));
        }
        let mut cells = StringRecord::with_capacity(raw.as_slice().len(), raw.len());
        cells.extend(raw.iter().map(unpadded).filter(|cell| separator != b' ' || !cell.is_empty()));
        cells.truncate(cells.len() - cells.iter().rev().take_while(|cell| cell.is_empty()).count());
        let first = cells.get(0)?;
        // `#N/A`, `#DIV/0!` and `#####` are a spreadsheet's failed cells.
        let code = first.starts_with("#N") || first.starts_with("###") || first.ends_with(['!', '?']);
        let value = |cell: &str| cell.starts_with('#') || is_number(cell);
        let failed = code && !first.contains(char::is_lowercase) && cells.iter().skip(1).any(value);
        (failed || !rest.trim_start().starts_with('#')).then_some(Ok(Record { line, cells }))
    })
}

struct Record {
    line: usize,
    /// Without padding, and without the empty ones at the end.
    cells: StringRecord,
}

impl Record {
    fn count(&self, test: impl Fn(&str) -> bool) -> usize {
        self.cells.iter().filter(|cell| test(cell)).count()
    }

    fn shown(&self) -> String {
        quoted(&self.cells.iter().collect::<Vec<_>>().join(","))
    }

    /// A mistyped row counts, so that it is reported and not skipped as a title.
    fn is_row(&self, separator: u8) -> bool {
        let numeric = self.count(|cell| cell.trim_start_matches(['-', '.']).starts_with(char::is_numeric));
        // Between spaces, one number may be a word of a title.
        2 * numeric > self.count(|cell| !cell.is_empty()) || (separator != b' ' && self.count(is_number) > 0)
    }

    /// The cell of each column, if this is one of the `headers`.
    fn places<const N: usize>(&self, headers: &[[&str; N]]) -> Option<[usize; N]> {
        let names: Vec<String> = self.cells.iter().map(plain_name).collect();
        let place = |wanted: &&str| names.iter().position(|name| name == wanted);
        headers.iter().find_map(|header| header.iter().filter_map(place).collect::<Vec<_>>().try_into().ok())
    }

    /// Refuses another unit or a repeated name. An unknown header must not hint against the `assumed` order.
    fn check_names(&self, places: &[usize], assumed: Option<&[&str]>) -> Result<(), ImportError> {
        for (column, &place) in places.iter().enumerate() {
            let cell = &self.cells[place];
            let name = plain_name(cell);
            let axes: Vec<&str> = name.matches(['x', 'y', 'z']).collect();
            let other_axis = axes.len() == 1 && axes[0] != ["x", "y", "z"][column % 3];
            let misplaced =
                |names: &[&str]| other_axis || (names.contains(&name.as_str()) && names[column] != name);
            let cell_shown = quoted(cell);
            let (kind, cause) = match assumed {
                _ if !in_metres(cell) => {
                    (ImportErrorKind::Unsupported, format!("column {cell_shown} must be in metres"))
                }
                None if self.count(|other| plain_name(other) == name) > 1 => {
                    (ImportErrorKind::Ambiguous, format!("two columns are called {cell_shown}"))
                }
                Some(names) if misplaced(names) => (
                    ImportErrorKind::Ambiguous,
                    format!(
                        "cannot tell what column {cell_shown} holds; name the columns {}",
                        names.join(",")
                    ),
                ),
                _ => continue,
            };
            return Err(ImportError::new(kind, cause).at_line(self.line));
        }
        Ok(())
    }
}

/// `csv` leaves the quotes on a cell that starts with a space.
fn unpadded(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}

fn is_number(cell: &str) -> bool {
    number::parse(cell).is_some()
}

fn letters(text: Option<&str>) -> String {
    text.unwrap_or_default().replace(|c: char| !c.is_alphanumeric(), "").to_lowercase()
}

/// `A_x (m)` gives `ax`.
fn plain_name(cell: &str) -> String {
    letters(cell.split(['(', '[']).next())
}

/// False for `x (cm)` and `x_cm`.
fn in_metres(cell: &str) -> bool {
    let in_brackets = letters(cell.split(['(', '[']).nth(1));
    let last_word = letters(cell.rsplit(['_', ' ', '/']).next());
    ["", "m", "metre", "metres", "meter", "meters"].contains(&in_brackets.as_str())
        && !["mm", "cm", "km", "in", "inches", "ft", "feet"].contains(&last_word.as_str())
}
