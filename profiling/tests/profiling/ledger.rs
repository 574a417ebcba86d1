//! A profiler that writes down every call, so that a test can balance them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard};
use std::thread::{self, ThreadId};

use throng_runtime::{JobInfo, Profiler, Zone, ZoneToken};

#[derive(Default)]
pub struct Entries {
    next_token: u64,
    in_frame: bool,
    /// Each open zone's job (`None` for a wait) and thread, by its token.
    pub open: BTreeMap<u64, (Option<String>, ThreadId)>,
    /// For each job, each zone that closed in the last frame: its chunk, the job's chunks, its items.
    pub closed: BTreeMap<String, Vec<(u32, u32, u32)>>,
    pub plots: BTreeMap<&'static str, f64>,
    pub messages: Vec<String>,
    /// A panic here would be taken for the job's own.
    pub faults: Vec<String>,
}

pub struct Ledger(Mutex<Entries>);

impl Ledger {
    pub fn counting_from(next_token: u64) -> Self {
        Self(Mutex::new(Entries { next_token, ..Entries::default() }))
    }

    pub fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap()
    }

    fn open(&self, job: Option<&str>) -> ZoneToken {
        let entries = &mut *self.entries();
        entries.next_token += 1;
        entries.open.insert(entries.next_token, (job.map(String::from), thread::current().id()));
        ZoneToken(entries.next_token)
    }

    fn close(&self, job: Option<&str>, token: ZoneToken) {
        let mut entries = self.entries();
        let opened = entries.open.remove(&token.0);
        if !entries.in_frame || opened != Some((job.map(String::from), thread::current().id())) {
            entries.faults.push(format!("{job:?} closed {opened:?}"));
        }
    }
}

impl Profiler for Ledger {
    fn begin_frame(&self, _: &[JobInfo]) {
        let mut entries = self.entries();
        entries.in_frame = true;
        entries.closed.clear();
    }

    fn end_frame(&self) {
        self.entries().in_frame = false;
    }

    fn begin_zone(&self, zone: &Zone<'_>) -> ZoneToken {
        self.open(Some(&zone.job.name))
    }

    fn end_zone(&self, zone: &Zone<'_>, token: ZoneToken, items: u32) {
        self.close(Some(&zone.job.name), token);
        self.entries().closed.entry(zone.job.name.clone()).or_default().push((
            zone.chunk,
            zone.chunks,
            items,
        ));
    }

    fn begin_wait(&self, _: u32) -> ZoneToken {
        self.open(None)
    }

    fn end_wait(&self, _: u32, token: ZoneToken) {
        self.close(None, token);
    }

    fn plot(&self, name: &'static str, value: f64) {
        self.entries().plots.insert(name, value);
    }

    fn message(&self, text: fmt::Arguments<'_>) {
        self.entries().messages.push(text.to_string());
    }
}
