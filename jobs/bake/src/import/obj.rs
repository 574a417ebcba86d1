//! Wavefront OBJ. Only positions and faces matter to a level.

use super::error::{ImportError, quoted};
use super::level::{ImportOptions, ImportedLevel};
use super::limits::{MAX_FACE_CORNERS, MAX_TRIANGLES, MAX_VERTICES};
use super::number::{self, NumberReader};
use super::polygon::Triangulator;
use super::text::decode_text;

/// Statements that add no surface.
const IGNORED: &str = "vt vn vp vc vw g o s l p mg usemtl mtllib usemap maplib lod bevel c_interp d_interp \
    shadow_obj trace_obj ctech stech cstype deg bmat step curv curv2 parm trim hole scrv sp end con";

/// Reads an OBJ level from memory.
pub fn parse_obj(bytes: &[u8], options: &ImportOptions) -> Result<ImportedLevel, ImportError> {
    options.check()?;
    let text = decode_text(bytes)?;
    let mut reader = Reader { options: *options, ..Reader::default() };
    let mut continued = String::new();
    let mut first_line = 1;
    // The empty line at the end closes a statement that the last line leaves open.
    for (number, line) in (1..).zip(text.lines().chain([""])) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        if let Some(start) = line.strip_suffix('\\').filter(|_| !names_something(line)) {
            continued.extend([start, " "]);
            continue;
        }
        let statement = if continued.is_empty() {
            line
        } else {
            continued.push_str(line);
            &continued
        };
        reader.statement(statement, first_line).map_err(|error| error.at_line(first_line))?;
        continued.clear();
        first_line = number + 1;
    }
    reader.finish()
}

/// A name may be a Windows path that ends in a backslash, which must not swallow the next line.
fn names_something(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("o" | "g" | "usemtl" | "mtllib"))
}

#[derive(Default)]
struct Reader {
    options: ImportOptions,
    numbers: NumberReader,
    vertices: Vec<[f32; 3]>,
    /// Faces wait until the end, because one may name a vertex that comes later.
    corners: Vec<u32>,
    face_sizes: Vec<u16>,
    /// The highest vertex number that a face names, and that face's line.
    highest: (usize, usize),
    skipped: usize,
    first_skipped: Option<String>,
}

impl Reader {
    fn statement(&mut self, statement: &str, line: usize) -> Result<(), ImportError> {
        let mut words = statement.split_whitespace();
        match words.next() {
            None => Ok(()),
            Some("v" | "V") => self.vertex(words, line),
            Some("f" | "F" | "fo") => self.face(words, line),
            Some("vt" | "vn") => Ok(()),
            Some(word) if IGNORED.split(' ').any(|known| word.eq_ignore_ascii_case(known)) => Ok(()),
            // Skipping a damaged vertex would silently renumber all that follow it.
            Some(word) if looks_like_geometry(word) => Err(ImportError::malformed(format!(
                "{} is a damaged vertex or face",
                quoted(statement.trim())
            ))),
            Some(_) => {
                self.skipped += 1;
                self.first_skipped
                    .get_or_insert_with(|| format!("line {line}: {}", quoted(statement.trim())));
                Ok(())
            }
        }
    }

    fn vertex<'a>(&mut self, words: impl Iterator<Item = &'a str>, line: usize) -> Result<(), ImportError> {
        let mut position = [0.0; 3];
        let mut count = 0;
        for word in words {
            match position.get_mut(count) {
                Some(value) => *value = self.numbers.read(word, line)?,
                None if number::parse(word).is_some() => {}
                None => return Err(ImportError::malformed(format!("{} follows a vertex", quoted(word)))),
            }
            count += 1;
        }
        // A weight or a colour may follow the position.
        if !matches!(count, 3 | 4 | 6 | 7) {
            return Err(ImportError::malformed(format!("a vertex needs 3 coordinates, but has {count}")));
        }
        if self.vertices.len() == MAX_VERTICES {
            return Err(ImportError::past_limit("vertices", MAX_VERTICES));
        }
        self.vertices.push(self.options.to_metres(position)?);
        Ok(())
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>, line: usize) -> Result<(), ImportError> {
        let start = self.corners.len();
        for word in words.take(MAX_FACE_CORNERS + 1) {
            let number = self.vertex_number(word)?;
            if number > self.highest.0 {
                self.highest = (number, line);
            }
            self.corners.push((number - 1) as u32);
        }
        let size = self.corners.len() - start;
        if size < 3 {
            return Err(ImportError::malformed(format!("a face needs at least 3 corners, but has {size}")));
        }
        if size > MAX_FACE_CORNERS {
            return Err(ImportError::past_limit("corners in a face", MAX_FACE_CORNERS));
        }
        self.face_sizes.push(size as u16);
        if self.triangle_count() > MAX_TRIANGLES {
            return Err(ImportError::past_limit("triangles", MAX_TRIANGLES));
        }
        Ok(())
    }

    /// Counted from 1. In the file, a negative number counts back from the latest vertex.
    fn vertex_number(&self, corner: &str) -> Result<usize, ImportError> {
        let count = self.vertices.len();
        let digits = corner.bytes().position(|byte| byte == b'/').map_or(corner, |end| &corner[..end]);
        let cause = match digits.parse::<i32>() {
            Ok(number @ 1..) => return Ok(number as usize),
            Ok(0) => "a face names vertex 0, but OBJ counts from 1".to_owned(),
            Ok(back) => match count.checked_sub(back.unsigned_abs() as usize) {
                Some(index) => return Ok(index + 1),
                None => format!("a face names vertex {back}, but only {count} come before it"),
            },
            Err(_) => format!("{} is not a vertex number", quoted(corner)),
        };
        Err(ImportError::malformed(cause))
    }

    fn triangle_count(&self) -> usize {
        self.corners.len() - 2 * self.face_sizes.len()
    }

    fn finish(self) -> Result<ImportedLevel, ImportError> {
        let mut triangles = Vec::with_capacity(self.triangle_count());
        // No exporter groups thousands in an OBJ, so a comma on its own is a decimal mark.
        self.numbers.finish(true)?;
        let (highest, line) = self.highest;
        if highest > self.vertices.len() {
            let cause = format!("a face names vertex {highest}, but the file has {}", self.vertices.len());
            return Err(ImportError::malformed(cause).at_line(line));
        }
        let mut triangulator = Triangulator::default();
        let mut rest = self.corners.as_slice();
        for size in self.face_sizes {
            let face;
            (face, rest) = rest.split_at(size.into());
            triangulator.cut(&self.vertices, face, &mut triangles);
        }
        let warning = self.first_skipped.map(|first| {
            format!(
                "skipped {} line(s) that are not OBJ vertices or faces, the first at {first}",
                self.skipped
            )
        });
        ImportedLevel::new(self.vertices, triangles, warning.into_iter().collect())
    }
}

/// Whether an unknown first word is a vertex or face that lost a space, or the tail of a wrapped line.
fn looks_like_geometry(word: &str) -> bool {
    let word = word.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    let tail = word.strip_prefix(['v', 'V', 'f', 'F']);
    tail.is_some_and(|tail| !tail.starts_with(char::is_alphabetic))
        || word.split('/').next().is_some_and(|start| number::parse(start).is_some())
}
