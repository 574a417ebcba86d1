//! How long each frame took. Where frames are merged to save room the slowest stays, with its own number.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::{Value, json};

use crate::FrameNumber;
use crate::def::Limits;
use crate::record::{Record, gaps};

pub struct FrameTimes {
    frames_per_bar: FrameNumber,
    bars: VecDeque<(FrameNumber, Duration)>,
}

impl FrameTimes {
    pub fn new(limits: &Limits) -> Self {
        Self { frames_per_bar: limits.frames.div_ceil(limits.bars) as FrameNumber, bars: VecDeque::new() }
    }

    pub fn record(&mut self, frame: FrameNumber, time: Duration) {
        match self
            .bars
            .back_mut()
            .filter(|(other, _)| other / self.frames_per_bar == frame / self.frames_per_bar)
        {
            Some(bar) if time > bar.1 => *bar = (frame, time),
            Some(_) => {}
            None => self.bars.push_back((frame, time)),
        }
    }

    pub fn forget_before(&mut self, frame: FrameNumber) {
        while self.bars.pop_front_if(|&mut (oldest, _)| oldest < frame).is_some() {}
    }

    pub fn to_json(&self) -> Value {
        let mut record = Record::default();
        record.list(gaps(self.bars.iter().map(|&(frame, _)| frame)));
        record.section(self.bars.iter().map(|(_, time)| time.as_nanos() as i64));
        json!({ "frames_per_bar": self.frames_per_bar, "bars": record.to_base64() })
    }
}
