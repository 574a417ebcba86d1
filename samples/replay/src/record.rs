//! Numbers as page/stream.js reads them: variable-length integers, deflated, in base64.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::DeflateEncoder;
use throng::Vec3;

/// Bytes. A shorter section is not worth a Huffman code of its own.
const LEAST_SECTION: usize = 600;
/// An empty block that is marked as the last.
const END_OF_STREAM: [u8; 2] = [3, 0];

/// Numbers on their way to the page.
#[derive(Default)]
pub struct Record {
    bytes: Vec<u8>,
    section_ends: Vec<usize>,
}

impl Record {
    /// Zigzag, then seven bits a byte, lowest first.
    pub fn int(&mut self, value: i64) {
        let mut rest = (value << 1 ^ value >> 63) as u64;
        while rest >= 128 {
            self.bytes.push(rest as u8 | 128);
            rest >>= 7;
        }
        self.bytes.push(rest as u8);
    }

    /// Its length, then its values, which should be of one kind so that they compress well.
    pub fn list(&mut self, values: impl IntoIterator<Item = i64, IntoIter: ExactSizeIterator>) {
        let values = values.into_iter();
        self.int(values.len() as i64);
        self.section(values);
    }

    /// As [`list`](Self::list), for a reader that knows the length.
    pub fn section(&mut self, values: impl IntoIterator<Item = i64>) {
        values.into_iter().for_each(|value| self.int(value));
        if self.bytes.len() >= self.section_ends.last().unwrap_or(&0) + LEAST_SECTION {
            self.section_ends.push(self.bytes.len());
        }
    }

    /// A list of millimetres, each as the change from the same axis of the point before.
    pub fn points(&mut self, points: &[Vec3]) {
        let values: Vec<i64> = points.iter().flat_map(|&point| fixed_point(point, 1e3)).collect();
        self.list((0..values.len()).map(|at| values[at] - at.checked_sub(3).map_or(0, |at| values[at])));
    }

    /// Whole blocks that refer to nothing before them, so that any sequence of records is one stream.
    pub fn deflate(&self) -> Vec<u8> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(4));
        let mut start = 0;
        for end in self.section_ends.iter().copied().chain([self.bytes.len()]) {
            let written = encoder.write_all(&self.bytes[start..end]).and_then(|()| encoder.flush());
            written.expect("a vector takes any bytes");
            start = end;
        }
        std::mem::take(encoder.get_mut())
    }

    pub fn to_base64(&self) -> String {
        stream([&self.deflate()[..]])
    }
}

/// Joins deflated records.
pub fn stream<'a>(records: impl IntoIterator<Item = &'a [u8]>) -> String {
    STANDARD.encode(records.into_iter().chain([&END_OF_STREAM[..]]).collect::<Vec<_>>().concat())
}

/// `value` in `parts` to the unit, rounded as Rust prints it.
pub fn fixed(value: f32, parts: f64) -> i64 {
    (f64::from(value) * parts).round_ties_even() as i64
}

pub fn fixed_point(point: Vec3, parts: f64) -> [i64; 3] {
    point.to_array().map(|value| fixed(value, parts))
}

/// Each value less the one before.
pub fn gaps(values: impl IntoIterator<Item = i64>) -> Vec<i64> {
    values.into_iter().scan(0, |last, value| Some(value - std::mem::replace(last, value))).collect()
}
