//! Deflated records in the order of their frames, of which the oldest can be dropped.

use std::collections::VecDeque;

use crate::FrameNumber;

/// Records that need none before them.
struct Segment {
    first_frame: FrameNumber,
    bytes: Vec<u8>,
}

pub struct Track {
    segments: VecDeque<Segment>,
    bytes: usize,
    budget: usize,
}

impl Track {
    pub fn new(budget: usize) -> Self {
        Self { segments: VecDeque::new(), bytes: 0, budget }
    }

    pub fn start_segment(&mut self, first_frame: FrameNumber) {
        self.segments.push_back(Segment { first_frame, bytes: Vec::new() });
    }

    /// Whether the next record should start a segment, so that dropping one never takes most of the track.
    pub fn is_segment_full(&self, frame: FrameNumber, frames: u64) -> bool {
        self.segments.back().is_none_or(|last| {
            last.bytes.len() > self.budget / 4 || frame - last.first_frame >= frames as FrameNumber
        })
    }

    pub fn append(&mut self, record: &[u8]) {
        self.bytes += record.len();
        self.segments.back_mut().expect("a segment is started first").bytes.extend(record);
    }

    /// Drops what is not needed from `frame` on, and more if that does not fit.
    pub fn forget_before(&mut self, frame: FrameNumber) {
        while self.segments.get(1).is_some_and(|next| next.first_frame <= frame || self.bytes > self.budget) {
            self.bytes -= self.segments.pop_front().map_or(0, |oldest| oldest.bytes.len());
        }
    }

    pub fn first_frame(&self) -> Option<FrameNumber> {
        self.segments.front().map(|oldest| oldest.first_frame)
    }

    pub fn records(&self) -> impl Iterator<Item = &[u8]> {
        self.segments.iter().map(|segment| &segment.bytes[..])
    }
}
