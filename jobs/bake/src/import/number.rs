//! Numbers as any locale writes them, refusing those that could mean two things.

use super::error::{ImportError, ImportErrorKind, quoted};
use super::limits::MAX_COORDINATE;

const MARKS: [char; 2] = ['.', ','];
const GROUPING: [char; 8] = ['.', ',', ' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];

/// Reads the numbers of one file. `1,234` may be a fraction or over a thousand, so the verdict on such
/// numbers waits for [`NumberReader::finish`], when the rest of the file has shown its habits.
#[derive(Default)]
pub(super) struct NumberReader {
    /// Per mark: whether some number can only be using it as the decimal mark.
    proven: [bool; 2],
    /// Per mark: the first number in which it might group thousands, and its line.
    doubtful: [Option<(String, usize)>; 2],
}

impl NumberReader {
    /// Reads a finite number.
    pub fn read(&mut self, text: &str, line: usize) -> Result<f64, ImportError> {
        let value = parse(text).filter(|value| value.is_finite());
        let value = value
            .ok_or_else(|| ImportError::malformed(format!("{} is not a finite number", quoted(text))))?;
        if let Some(at) = text.bytes().rposition(|byte| byte == b'.' || byte == b',') {
            let mark = usize::from(text.as_bytes()[at] == b',');
            if !self.proven[mark] && !might_group_thousands(&text[..at], &text[at + 1..]) {
                self.proven[mark] = true;
            }
            if self.doubtful[mark].is_none() && might_group_thousands(&text[..at], &text[at + 1..]) {
                self.doubtful[mark] = Some((text.to_owned(), line));
            }
        }
        Ok(value)
    }

    /// Refuses the file if one of its numbers stayed ambiguous. `commas_expected` says that the layout
    /// itself points to decimal commas, as semicolons between cells do.
    pub fn finish(self, commas_expected: bool) -> Result<(), ImportError> {
        let [points, commas] = [0, 1].map(|mark| self.proven[mark] || self.doubtful[mark].is_some());
        let [doubtful_point, doubtful_comma] = self.doubtful;
        let comma_is_decimal = !points && (self.proven[1] || commas_expected);
        match doubtful_comma.filter(|_| !comma_is_decimal).or(doubtful_point.filter(|_| commas)) {
            None => Ok(()),
            Some((text, line)) => Err(ImportError::new(
                ImportErrorKind::Ambiguous,
                format!(
                    "{} could be a fraction or a number of thousands; \
                     write every number with a decimal point and no thousands separator",
                    quoted(&text)
                ),
            )
            .at_line(line)),
        }
    }
}

fn might_group_thousands(whole: &str, fraction: &str) -> bool {
    fraction.len() == 3 && all_digits(fraction) && is_leading_group(whole.trim_start_matches(['-', '+', '−']))
}

fn is_leading_group(digits: &str) -> bool {
    (1..=3).contains(&digits.len()) && all_digits(digits) && !digits.starts_with('0')
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The value of `text`, taking its last point or comma as the decimal mark.
pub(super) fn parse(text: &str) -> Option<f64> {
    if let Ok(value) = text.parse() {
        return Some(value);
    }
    let (sign, digits) = text.strip_prefix(['-', '−']).map_or((1.0, text), |digits| (-1.0, digits));
    let (whole, fraction) = match digits.rfind(MARKS) {
        Some(at) if digits[..at].contains(&digits[at..=at]) || at + 1 == digits.len() => return None,
        Some(at) => (&digits[..at], &digits[at + 1..]),
        None => (digits, "0"),
    };
    let mut groups = whole.split(GROUPING);
    let first = groups.next()?;
    let well_grouped = is_leading_group(first) && groups.all(|group| group.len() == 3 && all_digits(group));
    if !(well_grouped || all_digits(whole)) || digits.is_empty() {
        return None;
    }
    format!("{}.{fraction}", whole.replace(GROUPING, "")).parse().ok().map(|value: f64| sign * value)
}

/// Narrows a coordinate in metres, refusing one past the limit.
pub(super) fn coordinate(value: f64) -> Result<f32, ImportError> {
    if value.abs() <= MAX_COORDINATE {
        Ok(value as f32)
    } else if value.is_finite() {
        let cause =
            format!("the coordinate {value:e} is past the limit of {MAX_COORDINATE} m from the origin");
        Err(ImportError::new(ImportErrorKind::Limit, cause))
    } else {
        Err(ImportError::malformed(format!("the coordinate {value} is not a finite number")))
    }
}
