//! Finds where a table starts, what separates its cells and which column is which.

use super::super::error::{ImportError, ImportErrorKind, quoted};
use super::super::number;
use super::cells::{SEPARATORS, split};

/// Lines of title and notes that may stand above the table.
const MAX_TITLE_LINES: usize = 100;

/// The spellings of a table's header, in lower case without punctuation. The first is the documented one.
#[derive(Clone, Copy)]
pub(super) struct Columns<const N: usize>(pub &'static [[&'static str; N]]);

impl<const N: usize> Columns<N> {
    pub fn names(self) -> [&'static str; N] {
        self.0[0]
    }

    pub fn wrong_width(self, found: usize, wanted: usize, separator: char) -> ImportError {
        let hint = if separator == ',' && found > wanted {
            "; name the columns in a header, and if commas are decimal marks, put semicolons between cells"
        } else {
            ""
        };
        let names = self.names().join(",");
        ImportError::malformed(format!(
            "the row has {found} cells where {wanted} were expected ({names}){hint}"
        ))
    }

    /// Where each column stands, if `cells` name them all.
    fn places_in(self, cells: &[&str]) -> Result<Option<[usize; N]>, ImportError> {
        let names: Vec<String> = cells.iter().map(|cell| plain_name(cell)).collect();
        let place = |wanted: &str| names.iter().position(|name| name == wanted);
        let Some(spelling) = self.0.iter().find(|spelling| spelling.iter().all(|name| place(name).is_some()))
        else {
            return Ok(None);
        };
        let places = spelling.map(|name| place(name).unwrap_or_default());
        for place in places {
            let cell = quoted(cells[place]);
            if names[place + 1..].contains(&names[place]) {
                return Err(ImportError::new(
                    ImportErrorKind::Ambiguous,
                    format!("two columns are called {cell}"),
                ));
            }
            check_unit(cells[place])?;
        }
        Ok(Some(places))
    }

    /// Refuses a header that is only partly known, unless the known part agrees with the documented order.
    fn check_order(self, cells: &[&str]) -> Result<(), ImportError> {
        for (place, cell) in cells.iter().enumerate() {
            check_unit(cell)?;
            let name = plain_name(cell);
            let mut axes = name.matches(['x', 'y', 'z']);
            let other_axis = matches!((axes.next(), axes.next()), (Some(axis), None) if axis != ["x", "y", "z"][place % 3]);
            let other_place =
                self.names().iter().position(|&known| known == name).is_some_and(|at| at != place);
            if other_axis || other_place {
                let cause = format!(
                    "cannot tell what column {} holds; name the columns {}",
                    quoted(cell),
                    self.names().join(",")
                );
                return Err(ImportError::new(ImportErrorKind::Ambiguous, cause));
            }
        }
        Ok(())
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `A_x (m)` gives `ax`.
fn plain_name(cell: &str) -> String {
    letters(cell.split(['(', '[']).next().unwrap_or_default())
}

/// Refuses a column whose name ends in another unit, as `x (cm)` and `x_cm` do.
fn check_unit(cell: &str) -> Result<(), ImportError> {
    const METRES: [&str; 6] = ["", "m", "metre", "metres", "meter", "meters"];
    const OTHERS: [&str; 7] = ["mm", "cm", "km", "in", "inches", "ft", "feet"];
    let in_brackets = letters(cell.split(['(', '[']).nth(1).unwrap_or_default());
    let last_word = letters(cell.rsplit(['_', ' ', '/']).next().unwrap_or_default());
    if METRES.contains(&in_brackets.as_str()) && !OTHERS.contains(&last_word.as_str()) {
        return Ok(());
    }
    Err(ImportError::unsupported(format!("column {} must be in metres", quoted(cell))))
}

pub(super) struct Layout<'a, const N: usize> {
    pub separator: char,
    /// The cell that holds each column.
    pub places: [usize; N],
    /// The most cells that a row may have.
    pub width: usize,
    pub header: Option<&'a str>,
    /// No row stands above this line.
    pub first_row: usize,
}

impl<'a, const N: usize> Layout<'a, N> {
    /// `None` if there are no lines.
    pub fn find(
        lines: impl Iterator<Item = (usize, &'a str)>,
        columns: Columns<N>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>, ImportError> {
        let mut above: Vec<(usize, &str)> = Vec::new();
        for (number, line) in lines.take(MAX_TITLE_LINES) {
            if let Some(layout) =
                Self::from_header(line, number, columns).map_err(|error| error.at_line(number))?
            {
                // Under a title the header is certain, but a row above it would be lost.
                return match above.iter().find(|(_, line)| best_split(line).1 >= N) {
                    Some(&(row, _)) => {
                        Err(ImportError::malformed("a row stands above the header").at_line(row))
                    }
                    None => Ok(Some(layout)),
                };
            }
            above.push((number, line));
        }
        // With no known header, the first line that holds a number is a row, so a mistyped one is reported.
        let Some(first) = above.iter().position(|(_, line)| starts_rows(line)) else {
            let Some(&(number, line)) = above.last() else { return Ok(None) };
            let cause = format!(
                "{} is neither a row of numbers nor the header {}",
                quoted(line),
                columns.names().join(",")
            );
            return Err(ImportError::malformed(cause).at_line(number));
        };
        let (first_row, line) = above[first];
        let (separator, _) = best_split(line);
        let mut cells = Vec::new();
        split(line, separator, &mut cells);
        // A sheet's table may start in its second column.
        let margin =
            cells.iter().take_while(|cell| cell.is_empty()).count().min(cells.len().saturating_sub(N));
        if let Some(&(number, line)) = above[..first].last() {
            split(line, separator, &mut cells);
            if cells.len() == margin + N {
                columns.check_order(&cells[margin..]).map_err(|error| error.at_line(number))?;
            }
            let names = columns.names().join(",");
            warnings
                .push(format!("line {number}: skipped {}, and took the columns as {names}", quoted(line)));
        }
        let places = std::array::from_fn(|column| margin + column);
        Ok(Some(Self { separator, places, width: margin + N, header: None, first_row }))
    }

    fn from_header(line: &'a str, number: usize, columns: Columns<N>) -> Result<Option<Self>, ImportError> {
        let mut cells = Vec::new();
        for separator in SEPARATORS {
            split(line, separator, &mut cells);
            // A title may mention the columns in a sentence.
            if separator == ' ' && cells.iter().any(|cell| cell.contains(',')) {
                continue;
            }
            if let Some(places) = columns.places_in(&cells)? {
                return Ok(Some(Self {
                    separator,
                    places,
                    width: cells.len(),
                    header: Some(line),
                    first_row: number + 1,
                }));
            }
        }
        Ok(None)
    }
}

/// The separator that leaves the fewest cells that are not numbers, and how many numbers it finds.
fn best_split(line: &str) -> (char, usize) {
    let mut cells = Vec::new();
    let splits = SEPARATORS.map(|separator| {
        split(line, separator, &mut cells);
        let numbers = cells.iter().filter(|cell| number::parse(cell).is_some()).count();
        let words = cells.iter().filter(|cell| !cell.is_empty()).count() - numbers;
        // Words between spaces are prose, such as a title with a year in it.
        let usable = numbers > 0 && cells.len() > 1 && (separator != ' ' || numbers > words);
        (!usable, words, separator, if usable { numbers } else { 0 })
    });
    let best = splits.into_iter().min_by_key(|&(unusable, words, ..)| (unusable, words));
    let any = || SEPARATORS.into_iter().find(|&separator| line.contains(separator)).unwrap_or(',');
    best.filter(|&(unusable, ..)| !unusable)
        .map_or_else(|| (any(), 0), |(_, _, separator, numbers)| (separator, numbers))
}

fn starts_rows(line: &str) -> bool {
    let unsigned = |cell: &str| {
        cell.trim_start_matches(['"', ' ', '-', '−', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
    };
    let mut cells = line.split(&SEPARATORS[..4]).filter(|cell| !cell.trim().is_empty());
    // Cells such as `1m` are no numbers, but their line is no title either.
    best_split(line).1 > 0
        || (cells.clone().count() > 1 && cells.all(unsigned))
        || number::parse(line.trim()).is_some()
}
