//! The level's triangles, as many as the page has room for, and the frames in which each piece was there.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use throng::glam::{Vec2, Vec3Swizzles};
use throng::{Level, Vec3};

use crate::FrameNumber;
use crate::record::Record;

/// Metres. A triangle this far outside the agents' area counts for a quarter of its size.
const NEARBY: f32 = 30.0;

/// A piece, from its arrival to its removal.
struct Stay {
    hash: u64,
    from: FrameNumber,
    until: Option<FrameNumber>,
    /// In the level's own space.
    triangles: Vec<[Vec3; 3]>,
}

pub struct LevelHistory {
    limit: usize,
    hash: Option<u64>,
    stays: Vec<Stay>,
    dropped: usize,
}

impl LevelHistory {
    pub fn new(limit: usize) -> Self {
        Self { limit, hash: None, stays: Vec::new(), dropped: 0 }
    }

    pub fn record(&mut self, frame: FrameNumber, level: &Level, area: Option<[Vec2; 2]>) {
        if self.hash.replace(level.hash()) == Some(level.hash()) {
            return;
        }
        let mut arrivals: HashSet<u64> = level.pieces().map(|piece| piece.hash).collect();
        for stay in self.stays.iter_mut().filter(|stay| stay.until.is_none()) {
            stay.until = (!arrivals.remove(&stay.hash)).then_some(frame);
        }
        let mut places = HashMap::new();
        for piece in level.pieces().filter(|piece| arrivals.remove(&piece.hash)) {
            places.insert(piece.id, self.stays.len());
            self.stays.push(Stay { hash: piece.hash, from: frame, until: None, triangles: Vec::new() });
        }
        for triangle in level.triangles() {
            if let Some(&place) = places.get(&triangle.id.piece) {
                self.stays[place].triangles.push(triangle.corners.map(|corner| corner - level.offset()));
            }
        }
        self.keep_largest_near(area);
    }

    fn keep_largest_near(&mut self, area: Option<[Vec2; 2]>) {
        let importance = |&[a, b, c]: &[Vec3; 3]| {
            let low = a.min(b).min(c).xz();
            let high = a.max(b).max(c).xz();
            let gap = area.map_or(0.0, |[min, max]| (low - max).max(min - high).max(Vec2::ZERO).length());
            (b - a).cross(c - a).length() / (1.0 + gap / NEARBY).powi(2)
        };
        let mut all: Vec<f32> = self.stays.iter().flat_map(|stay| &stay.triangles).map(importance).collect();
        if all.len() <= self.limit {
            return;
        }
        self.dropped += all.len() - self.limit;
        let (kept, &mut least, _) = all.select_nth_unstable_by(self.limit, |a, b| b.total_cmp(a));
        let mut ties = 0..kept.iter().filter(|&&kept| kept == least).count();
        for stay in &mut self.stays {
            stay.triangles
                .retain(|it| importance(it) > least || (importance(it) == least && ties.next().is_some()));
        }
    }

    pub fn forget_before(&mut self, frame: FrameNumber) {
        self.stays.retain(|stay| stay.until.is_none_or(|until| until > frame));
    }

    pub fn note(&self) -> Option<String> {
        (self.dropped > 0)
            .then(|| format!("{} small or far triangles of the level are not drawn.", self.dropped))
    }

    pub fn to_json(&self) -> Value {
        let mut record = Record::default();
        for stay in self.stays.iter().filter(|stay| !stay.triangles.is_empty()) {
            record.section([stay.from, stay.until.map_or(0, |until| until - stay.from)]);
            record.points(stay.triangles.as_flattened());
        }
        json!(record.to_base64())
    }
}
