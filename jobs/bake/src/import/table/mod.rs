//! CSV tables of points and segments, as scripts and spreadsheets write them.

mod cells;
mod layout;

use self::layout::{Columns, Layout};
use super::error::ImportError;
use super::number::{NumberReader, coordinate};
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
    const NAMES: &[[&str; 6]] = &[
        ["ax", "ay", "az", "bx", "by", "bz"],
        ["xa", "ya", "za", "xb", "yb", "zb"],
        ["x1", "y1", "z1", "x2", "y2", "z2"],
        ["x0", "y0", "z0", "x1", "y1", "z1"],
        ["fromx", "fromy", "fromz", "tox", "toy", "toz"],
        ["startx", "starty", "startz", "endx", "endy", "endz"],
    ];
    parse(bytes, Columns(NAMES))
}

/// Reads points (`x,y,z`) from memory.
pub fn parse_sources(bytes: &[u8]) -> Result<Rows<3>, ImportError> {
    parse(bytes, Columns(&[["x", "y", "z"], ["posx", "posy", "posz"]]))
}

fn parse<const N: usize>(bytes: &[u8], columns: Columns<N>) -> Result<Rows<N>, ImportError> {
    let text = decode_text(bytes)?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !cells::is_blank_or_comment(line));
    let mut table = Rows::default();
    let Some(layout) = Layout::find(lines.clone(), columns, &mut table.warnings)? else {
        return Ok(table);
    };
    let mut numbers = NumberReader::default();
    let mut cells = Vec::new();
    for (number, line) in lines.filter(|&(number, _)| number >= layout.first_row) {
        // Files that were joined repeat their header.
        if Some(line) != layout.header {
            cells::split(line, layout.separator, &mut cells);
            let row = read_row(&cells, &layout, columns, &mut numbers, number);
            table.rows.push(row.map_err(|error| error.at_line(number))?);
        }
    }
    numbers.finish(layout.separator == ';')?;
    Ok(table)
}

fn read_row<const N: usize>(
    cells: &[&str],
    layout: &Layout<'_, N>,
    columns: Columns<N>,
    numbers: &mut NumberReader,
    line: usize,
) -> Result<[f32; N], ImportError> {
    if cells.len() > layout.width || layout.places.iter().any(|&place| place >= cells.len()) {
        return Err(columns.wrong_width(cells.len(), layout.width, layout.separator));
    }
    let mut row = [0.0; N];
    for ((value, &place), name) in row.iter_mut().zip(&layout.places).zip(columns.names()) {
        let read = match cells[place] {
            "" => Err(ImportError::malformed("the cell is empty")),
            cell => numbers.read(cell, line).and_then(coordinate),
        };
        *value = read.map_err(|error| error.within(format_args!("column {name}")))?;
    }
    Ok(row)
}
