//! The latest frames' timelines and the slowest one's, in memory that is set aside once.

use std::collections::VecDeque;

use crate::timeline::{Counter, Header};
use crate::{FrameStatsDef, InnerSpan, Span, Timeline};

/// A frame's further counters are left out.
const COUNTERS_PER_FRAME: usize = 64;

#[derive(Debug)]
struct Kept {
    header: Header,
    spans: usize,
    inner_spans: usize,
    counters: usize,
}

#[derive(Debug)]
pub(crate) struct History {
    max_frames: usize,
    max_spans: usize,
    max_inner_spans: usize,
    frames: VecDeque<Kept>,
    spans: VecDeque<Span>,
    inner_spans: VecDeque<InnerSpan>,
    /// So many of the oldest frames have given up their inner spans.
    stripped: usize,
    counters: VecDeque<Counter>,
    slowest: Option<Header>,
    slowest_spans: Vec<Span>,
    slowest_inner_spans: Vec<InnerSpan>,
    slowest_counters: Vec<Counter>,
    latest_is_slowest: bool,
}

impl History {
    pub(crate) fn new(def: &FrameStatsDef) -> Self {
        Self {
            max_frames: def.timeline_frames,
            max_spans: def.timeline_spans,
            max_inner_spans: def.timeline_inner_spans,
            frames: VecDeque::with_capacity(def.timeline_frames),
            spans: VecDeque::with_capacity(def.timeline_spans),
            inner_spans: VecDeque::with_capacity(def.timeline_inner_spans),
            stripped: 0,
            counters: VecDeque::with_capacity(def.timeline_frames * COUNTERS_PER_FRAME),
            slowest: None,
            slowest_spans: Vec::with_capacity(def.spans_per_frame),
            slowest_inner_spans: Vec::with_capacity(def.inner_spans_per_frame),
            slowest_counters: Vec::with_capacity(COUNTERS_PER_FRAME),
            latest_is_slowest: false,
        }
    }

    /// There are no more `spans` than `max_spans`, nor `inner_spans` than `max_inner_spans`.
    pub(crate) fn add_frame(&mut self, header: Header, spans: &[Span], inner_spans: &[InnerSpan]) {
        self.latest_is_slowest = self.slowest.as_ref().is_none_or(|slowest| header.nanos > slowest.nanos);
        if self.latest_is_slowest {
            self.slowest = Some(header.clone());
            spans.clone_into(&mut self.slowest_spans);
            inner_spans.clone_into(&mut self.slowest_inner_spans);
            self.slowest_counters.clear();
        }
        while (self.frames.len() >= self.max_frames || self.spans.len() + spans.len() > self.max_spans)
            && let Some(oldest) = self.frames.pop_front()
        {
            self.spans.drain(..oldest.spans);
            self.counters.drain(..oldest.counters);
            self.inner_spans.drain(..oldest.inner_spans);
            self.stripped = self.stripped.saturating_sub(1);
        }
        // Inner spans never cost a frame its place.
        while self.inner_spans.len() + inner_spans.len() > self.max_inner_spans {
            let oldest = &mut self.frames[self.stripped];
            self.inner_spans.drain(..oldest.inner_spans);
            oldest.header.dropped_inner_spans += std::mem::take(&mut oldest.inner_spans);
            self.stripped += 1;
        }
        self.inner_spans.extend(inner_spans);
        self.spans.extend(spans);
        self.frames.push_back(Kept {
            header,
            spans: spans.len(),
            inner_spans: inner_spans.len(),
            counters: 0,
        });
    }

    /// Counters arrive after their frame has ended.
    pub(crate) fn add_counter(&mut self, counter: Counter) {
        let Some(latest) = self.frames.back_mut().filter(|kept| kept.counters < COUNTERS_PER_FRAME) else {
            return;
        };
        latest.counters += 1;
        self.counters.push_back(counter);
        if self.latest_is_slowest {
            self.slowest_counters.push(counter);
        }
    }

    pub(crate) fn timelines(&self) -> Vec<Timeline> {
        let mut spans = self.spans.iter().copied();
        let mut inner_spans = self.inner_spans.iter().copied();
        let mut counters = self.counters.iter().copied();
        let timeline = |kept: &Kept| Timeline {
            header: kept.header.clone(),
            spans: spans.by_ref().take(kept.spans).collect(),
            inner_spans: inner_spans.by_ref().take(kept.inner_spans).collect(),
            counters: counters.by_ref().take(kept.counters).collect(),
        };
        self.frames.iter().map(timeline).collect()
    }

    pub(crate) fn latest(&self) -> Option<Timeline> {
        self.frames.back().map(|kept| Timeline {
            header: kept.header.clone(),
            spans: self.spans.range(self.spans.len() - kept.spans..).copied().collect(),
            inner_spans: self
                .inner_spans
                .range(self.inner_spans.len() - kept.inner_spans..)
                .copied()
                .collect(),
            counters: self.counters.range(self.counters.len() - kept.counters..).copied().collect(),
        })
    }

    pub(crate) fn slowest(&self) -> Option<Timeline> {
        self.slowest.clone().map(|header| Timeline {
            header,
            spans: self.slowest_spans.clone(),
            inner_spans: self.slowest_inner_spans.clone(),
            counters: self.slowest_counters.clone(),
        })
    }
}
